// A worker of the static site. It starts Pyodide, and answers requests as the server does.

const FOLDER = new URL("../python/", import.meta.url).href;

const START = `
from pathlib import Path
from dsep.app.desk import Desk
from dsep.app.protocol import respond

desk = Desk(Path.cwd())
lambda request, progress: respond(desk.reporting_to(progress), request)
`;

const PROGRESS_MS = 200;
let reported = 0;

/**
 * @param {number} done
 * @param {number} total
 */
function report(done, total) {
  if (performance.now() - reported < PROGRESS_MS) return;
  reported = performance.now();
  postMessage({ progress: total ? done / total : null });
}

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  postMessage({ failure: String(error).trim().split("\n").pop() });
}

async function start() {
  const packages = fetch(`${FOLDER}packages.zip`).then((response) => response.arrayBuffer());
  const { loadPyodide } = await import(`${FOLDER}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL: FOLDER });
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(await packages, "zip", { extractDir });
  const respond = pyodide.runPython(START);
  onmessage = ({ data }) => {
    try {
      postMessage({ reply: respond(data, report) });
    } catch (error) {
      fail(error);
    }
  };
  postMessage({ reply: "" });
}

start().catch(fail);
