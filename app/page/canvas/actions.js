// What can be done to the drawing, whether by mouse, touch or keyboard.

/** @import { Point, Selection } from "../types.d.ts" */

import { state, update } from "../state.js";
import { edit } from "../study/editing.js";
import { nodeNamed } from "../study/reading.js";
import { camera, holdStill, keepInView, toDrawing, view } from "./camera.js";
import { boxOf, holds } from "./geometry.js";

const GRID = 10;

/** @param {Selection | null} selection */
export function select(selection) {
  update({ selection, clue: selection?.kind === "node" ? selection.name : null });
}

/**
 * Ask for the name of a new node, which is an effect of `cause` if there is one.
 * @param {Point} [at] by default, a free place
 * @param {string} [cause]
 */
export function startNode(at = freePlace(), cause = undefined) {
  holdStill();
  update({ naming: { ...snapped(at), cause }, linking: null });
}

/** @param {string} name */
export function startRenaming(name) {
  const node = nodeNamed(name);
  if (node) update({ naming: { x: node.x, y: node.y, renames: name } });
}

/** @param {string} typed nothing, to give up */
export async function finishNaming(typed) {
  const { naming } = state;
  const name = typed.trim().replace(/\s+/g, " ");
  update({ naming: null });
  if (!naming || !name) return;
  const { x, y, cause, renames } = naming;
  const refusal = await (renames
    ? edit("rename_node", { name: renames, to: name })
    : edit("add_node", { name, x, y, cause }));
  if (refusal) return update({ naming: { ...naming, typed } });
  keepInView(naming);
  if (!state.naming && nodeNamed(name)) focusOn(name);
}

/**
 * Begin an arrow or a confound: at the selected node, or else at the next one chosen.
 * @param {boolean} confound
 */
export function startLink(confound) {
  const from = state.selection?.kind === "node" ? state.selection.name : null;
  update({ linking: state.linking?.confound === confound ? null : { from, confound } });
}

/**
 * A node was chosen: as an end of the arrow that is being drawn, or else to be looked at.
 * @param {string} name
 */
export function choose(name) {
  const { linking } = state;
  if (!linking) return select({ kind: "node", name });
  const { from, confound } = linking;
  if (from === null) return update({ linking: { from: name, confound } });
  update({ linking: null });
  if (from !== name) edit("link", { cause: from, effect: name, confound });
}

/**
 * Move a node. It is shown there at once, until the study has caught up.
 * @param {string} name
 * @param {Point} to
 */
export async function move(name, to, group = "") {
  const dragged = { name, ...snapped(to) };
  holdStill();
  update({ dragged });
  await edit("move_node", dragged, group);
  if (state.dragged === dragged) update({ dragged: null });
}

export function deleteSelection() {
  const { selection } = state;
  if (!selection) return;
  select(null);
  if (selection.kind === "arrow") {
    const { cause, effect, confound } = selection;
    return edit("unlink", { cause, effect, confound });
  }
  return edit("delete_node", { name: selection.name });
}

export async function tidy() {
  await edit("tidy", {});
  update({ camera: null });
}

/** @param {string} name */
function focusOn(name) {
  select({ kind: "node", name });
  if (document.activeElement !== document.body) return;
  const element = document.querySelector(`[data-node="${CSS.escape(name)}"]`);
  if (element instanceof SVGElement) element.focus();
}

/** @param {Point} point */
function snapped({ x, y }) {
  return { x: GRID * Math.round(x / GRID), y: GRID * Math.round(y / GRID) };
}

/** The first place in view, reading from the middle left, that is clear of every node. */
function freePlace() {
  const boxes = state.outline?.nodes.map(boxOf) ?? [];
  const left = toDrawing({ x: 130, y: 0 }).x;
  const right = toDrawing({ x: view.width - 90, y: 0 }).x;
  for (let row = 0; ; row++) {
    const y = camera().y + 110 * Math.ceil(row / 2) * (row % 2 ? -1 : 1);
    for (let x = left; x <= Math.max(left, right); x += 200) {
      if (!boxes.some((box) => holds(box, { x, y }, 75))) return { x, y };
    }
  }
}
