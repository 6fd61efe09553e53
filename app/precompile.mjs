// Run by Node while the static site is built: node precompile.mjs PYODIDE_FOLDER PACKAGES_FOLDER
//
// Compiling Python's source is most of what a browser would do at each start. Only the Python in
// Pyodide can compile for itself, so it is started here, and writes each module that it loaded.

import { pathToFileURL } from "node:url";

const [runtime, packages] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`).href);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/packages", packages);
try {
  pyodide.runPython(`
import sys
sys.path.append("/packages")
from dsep.app.warming import write_bytecode
write_bytecode("/packages/bytecode.zip")
`);
} catch (error) {
  console.error(error.message); // Python's own traceback; Node's would quote all of Pyodide
  process.exitCode = 1;
}
