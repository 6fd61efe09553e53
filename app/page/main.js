// The page as a whole. It is drawn afresh from the state after every change.

import { canvas } from "./canvas/canvas.js";
import { onKey } from "./canvas/keyboard.js";
import { draw, h } from "./dom.js";
import { dataPage } from "./panels/data.js";
import { dialog } from "./panels/dialogs.js";
import { evidencePage } from "./panels/evidence.js";
import { findingsPage } from "./panels/findings.js";
import { banner, header, isSaved, navigation } from "./panels/header.js";
import { inspector } from "./panels/inspector.js";
import { results } from "./panels/results.js";
import { textPage } from "./panels/text.js";
import { theoriesPage } from "./panels/theories.js";
import { isWelcome } from "./panels/welcome.js";
import { working } from "./parts/passages.js";
import { forgetShown } from "./parts/problems.js";
import { isInstalled, messageOf } from "./python.js";
import { onUpdate, state, update } from "./state.js";
import { isCaughtUp } from "./study/editing.js";
import { openSharedLink } from "./study/opening.js";
import { stated } from "./study/reading.js";
import { openStored } from "./study/saving.js";
import { dropUnwanted } from "./study/watching.js";

const PAGES = {
  theory: () => [canvas(), !isWelcome() && inspector()],
  evidence: evidencePage,
  theories: theoriesPage,
  findings: findingsPage,
  data: dataPage,
  text: textPage,
};

const root = document.getElementById("app") ?? document.body;

function workbench() {
  const { job, notice } = state;
  return [
    header(),
    banner(),
    h(
      "main",
      { class: state.page, "aria-busy": !isCaughtUp() },
      navigation(),
      PAGES[state.page](),
      results(),
    ),
    h(
      "div.notices",
      { key: "notices", role: "status" },
      job && working(job.label, job.progress, job.stop),
      notice && h("p.notice", { class: notice.isError && "error" }, notice.text),
    ),
    state.dialog && dialog(state.dialog),
  ];
}

/** @type {string | undefined} */
let failure;

function starting() {
  failure ??= state.notice?.text;
  const words = isInstalled
    ? ""
    : "The first visit takes a little longer. Nothing leaves this browser.";
  return h(
    "div.starting",
    { key: "starting", role: "status" },
    h("img", { src: "icon.svg", alt: "" }),
    h("h1", {}, failure ? "dsep could not start" : "Starting dsep…"),
    failure ? h("p", {}, failure) : [h("progress", {}), h("p.hint", {}, words)],
  );
}

onUpdate(() => {
  forgetShown();
  draw(root, state.outline ? workbench() : starting());
  dropUnwanted();
  document.title = `${stated("title") || state.stored?.name || "Workbench"} · dsep`;
});

addEventListener("keydown", onKey);
addEventListener("hashchange", openSharedLink);
addEventListener("beforeunload", (event) => {
  if (state.outline && !isSaved() && (state.conflict || state.unsaved)) event.preventDefault();
});

update();
try {
  await openStored();
  await openSharedLink();
  if (!isInstalled) navigator.serviceWorker?.register("offline.js");
} catch (error) {
  failure = messageOf(error);
  update();
}
