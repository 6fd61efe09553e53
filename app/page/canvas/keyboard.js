// The keyboard: undoing anywhere, and drawing on the theory's page.

import { takesText } from "../dom.js";
import { state, update } from "../state.js";
import { redo, undo } from "../study/editing.js";
import { nodeNamed } from "../study/reading.js";
import * as actions from "./actions.js";
import { pan, zoomBy } from "./camera.js";
import { selectionAt } from "./pointer.js";

const STEP = 20;

/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

/** @type {Record<string, (target: Element) => unknown>} */
const DRAWING_KEYS = {
  n: () => actions.startNode(),
  e: () => selectedNode() && actions.startNode(undefined, selectedNode()),
  a: () => actions.startLink(false),
  c: () => actions.startLink(true),
  t: actions.tidy,
  f2: () => actions.startRenaming(selectedNode() ?? ""),
  delete: actions.deleteSelection,
  backspace: actions.deleteSelection,
  escape: () => (state.linking ? update({ linking: null }) : actions.select(null)),
  "+": () => zoomBy(1.25),
  "=": () => zoomBy(1.25),
  "-": () => zoomBy(0.8),
  0: () => update({ camera: null }),
};

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const target = /** @type {Element} */ (event.target);
  if (takesText(target) || state.dialog || event.altKey) return;
  const action = event.ctrlKey || event.metaKey ? historyKey(event) : drawingKey(event, target);
  if (!action) return;
  event.preventDefault();
  action(target);
}

/** @param {KeyboardEvent} event */
function historyKey({ key, shiftKey }) {
  if (key.toLowerCase() === "z") return shiftKey ? redo : undo;
  return key === "y" ? redo : null;
}

/**
 * @param {KeyboardEvent} event
 * @param {Element} target
 */
function drawingKey(event, target) {
  const isOnDrawing = target === document.body || target.closest(".canvas");
  if (state.page !== "theory" || !isOnDrawing || target.matches("select")) return null;
  const key = event.key.toLowerCase();
  const [direction, on] = [DIRECTIONS[key], selectionAt(target)];
  if (direction) return () => nudge(...direction);
  if ((key === "enter" || key === " ") && on?.kind === "node") return () => actions.choose(on.name);
  return DRAWING_KEYS[key];
}

function selectedNode() {
  return state.selection?.kind === "node" ? state.selection.name : undefined;
}

/**
 * Move the selected node, or else the view.
 * @param {number} dx
 * @param {number} dy
 */
function nudge(dx, dy) {
  const node = nodeNamed(selectedNode() ?? "");
  if (!node) return pan(-3 * STEP * dx, -3 * STEP * dy);
  const { x, y } = state.dragged?.name === node.name ? state.dragged : node;
  actions.move(node.name, { x: x + STEP * dx, y: y + STEP * dy }, `nudge ${node.name}`);
}
