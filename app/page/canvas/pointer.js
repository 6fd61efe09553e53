// Mouse, pen and touch on the drawing: tapping, dragging, linking, panning and pinching.

/** @import { Handlers, Point, Selection } from "../types.d.ts" */

import { state, update } from "../state.js";
import { nodeNamed } from "../study/reading.js";
import { choose, move, select, startNode, startRenaming } from "./actions.js";
import { holdStill, pan, toDrawing, zoomBy } from "./camera.js";
import { boxOf, holds } from "./geometry.js";

/**
 * What a pointer went down on, where, and whether it has since been dragged.
 * @typedef {{
 *   on: Selection | null, isHandle: boolean, start: Point, last: Point, isDrag: boolean
 * }} Press
 */

const DRAG_PIXELS = 5;
const DOUBLE_TAP = { ms: 400, pixels: 20 };

/** @type {Map<number, Press>} */
const presses = new Map();
let lastTap = { x: 0, y: 0, time: -Infinity };

/** @type {Handlers} */
export const pointerHandlers = {
  onpointerdown(event) {
    if (event.button !== 0) return;
    const target = /** @type {Element} */ (event.target);
    const start = pointOf(event);
    const isHandle = Boolean(target.closest(".handle"));
    const press = { on: selectionAt(target), isHandle, start, last: start, isDrag: false };
    presses.set(event.pointerId, press);
    /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
  },

  onpointermove(event) {
    const [press, point] = [presses.get(event.pointerId), pointOf(event)];
    const other = [...presses.values()].find((each) => each !== press);
    if (!press) return state.linking && update({ linking: linkingTo(point) });
    press.isDrag ||= distance(press.start, point) > DRAG_PIXELS;
    if (!press.isDrag) return;
    if (other) pinch(press, other, point);
    else drag(press, point);
    press.last = point;
  },

  onpointerup(event) {
    const press = presses.get(event.pointerId);
    presses.delete(event.pointerId);
    if (press?.isDrag) drop(press, toDrawing(pointOf(event)));
    else if (press) tap(press, event.timeStamp);
  },

  onpointercancel(event) {
    presses.delete(event.pointerId);
    update({ dragged: null, linking: null });
  },

  // A tap is followed by mouse events, which would take the focus from a name's field.
  ontouchend(event) {
    if (state.naming && event.cancelable) event.preventDefault();
  },

  onwheel(event) {
    event.preventDefault();
    // A touchpad's pinch comes as small steps with the control key.
    zoomBy(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015)), pointOf(event));
  },
};

/**
 * The node or arrow that an element is a part of.
 * @param {Element} element
 * @returns {Selection | null}
 */
export function selectionAt(element) {
  const part = element.closest("[data-node], [data-cause]");
  if (!(part instanceof SVGElement)) return null;
  const { node, cause = "", effect = "", confound } = part.dataset;
  if (node !== undefined) return { kind: "node", name: node };
  return { kind: "arrow", cause, effect, confound: confound !== undefined };
}

/**
 * @param {Press} press
 * @param {number} time
 */
function tap({ on, isHandle, start }, time) {
  const isSecond =
    time - lastTap.time < DOUBLE_TAP.ms && distance(start, lastTap) < DOUBLE_TAP.pixels;
  const { linking } = state;
  lastTap = { ...start, time: isSecond || linking ? -Infinity : time };
  if (on?.kind === "node") {
    if (isHandle && !linking) update({ linking: { from: on.name, confound: false } });
    else if (isSecond && !linking) startRenaming(on.name);
    else choose(on.name);
  } else if (linking?.from && !linking.confound) {
    startNode(toDrawing(start), linking.from);
  } else if (isSecond && !on) {
    startNode(toDrawing(start));
  } else {
    update({ linking: null });
    select(on);
  }
}

/**
 * @param {Press} press
 * @param {Point} point
 */
function drag({ on, isHandle, start, last }, point) {
  const node = on?.kind === "node" && nodeNamed(on.name);
  if (!node) return pan(point.x - last.x, point.y - last.y);
  if (isHandle || state.linking) return update({ linking: linkingTo(point, node.name) });
  const [from, to] = [toDrawing(start), toDrawing(point)];
  holdStill();
  update({ dragged: { name: node.name, x: node.x + to.x - from.x, y: node.y + to.y - from.y } });
}

/**
 * @param {Press} press
 * @param {Point} point of the drawing
 */
function drop({ on }, point) {
  const { dragged, linking } = state;
  if (on?.kind !== "node") return;
  if (!linking) return dragged && move(dragged.name, dragged);
  const target = state.outline?.nodes.findLast((node) => holds(boxOf(node), point, 10));
  if (target) choose(target.name);
  else if (linking.confound) update({ linking: null });
  else startNode(point, on.name);
}

/**
 * @param {Press} press
 * @param {Press} other
 * @param {Point} point
 */
function pinch(press, other, point) {
  for (const each of [press, other]) Object.assign(each, { on: null, isDrag: true });
  update({ dragged: null });
  zoomBy(distance(point, other.last) / (distance(press.last, other.last) || 1), other.last);
}

/** @param {Point} point */
function linkingTo(point, from = state.linking?.from ?? null) {
  return { from, confound: state.linking?.confound ?? false, to: toDrawing(point) };
}

/** @param {MouseEvent} event */
function pointOf(event) {
  const { left, top } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
