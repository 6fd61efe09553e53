// Line drawings on a grid of 20 by 20.

import { h } from "../dom.js";

const PATHS = {
  plus: "M10 4v12M4 10h12",
  minus: "M4 10h12",
  arrow: "M3 10h13M12 6l4 4-4 4",
  confound: "M4 13a6.2 6.2 0 0 1 12 0M2 10.5l2 3 3-2M18 10.5l-2 3-3-2",
  tidy: "M2.5 8h4v4h-4zM13.5 3h4v4h-4zM13.5 13h4v4h-4zM6.5 10H10V5h3.5M10 10v5h3.5",
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  undo: "M7 4 3 8l4 4M3 8h9a4 4 0 0 1 0 8H9",
  redo: "m13 4 4 4-4 4M17 8H8a4 4 0 0 0 0 8h3",
  close: "m5 5 10 10M15 5 5 15",
  bin: "M4 6h12M8 6V3.5h4V6M5.5 6l.7 10.5h7.6L14.5 6",
  tick: "m4 10.5 4 4 8-9",
  help: "M7.2 7.5a2.8 2.8 0 1 1 4.3 2.4c-1 .6-1.5 1.1-1.5 2.1M10 15.2v.1",
};

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export function icon(name) {
  const path = h("path", { d: PATHS[name] });
  return h("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": true }, path);
}
