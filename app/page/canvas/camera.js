// Which part of the drawing is in view.

/** @import { Camera, Point } from "../types.d.ts" */

import { state, update } from "../state.js";
import { scene } from "./scene.js";

const MIN_ZOOM = 0.02;
const LEGIBLE = 0.45;
const MAX_ZOOM = 2.5;
/** The room left around the drawing. Above and below are the tools and the key. */
const MARGIN = { x: 36, y: 66 };

/** The window on the drawing, in pixels of the screen. */
export const view = { width: 700, height: 500 };

/** @param {HTMLElement} element */
export function measureView(element) {
  new ResizeObserver(() => {
    if (!element.clientWidth) return;
    const { clientWidth: width, clientHeight: height } = element;
    if (state.camera) pan((view.width - width) / 2, 0); // the left edge stays where it is
    Object.assign(view, { width, height });
    update();
  }).observe(element);
}

/** @returns {Camera} */
export function camera() {
  return state.camera ?? wholeDrawing();
}

/** Keep the view as it is, so that what is drawn next lands where it was put. */
export function holdStill() {
  update({ camera: camera() });
}

/**
 * The point of the drawing at a point of the window.
 * @param {Point} point
 */
export function toDrawing(point) {
  const { x, y, zoom } = camera();
  return { x: x + (point.x - view.width / 2) / zoom, y: y + (point.y - view.height / 2) / zoom };
}

/** @param {Point} point */
export function toWindow(point) {
  const { x, y, zoom } = camera();
  return { x: view.width / 2 + (point.x - x) * zoom, y: view.height / 2 + (point.y - y) * zoom };
}

/**
 * Show all of the drawing again if this point of it is out of view.
 * @param {Point} point
 */
export function keepInView(point) {
  if (!isInView(point)) update({ camera: null });
}

/**
 * Go to a node, unless it can already be read.
 * @param {string} name
 */
export function reveal(name) {
  const box = scene().boxes.get(name);
  const { zoom } = camera();
  if (!box || (isInView(box) && zoom >= LEGIBLE)) return;
  update({ camera: { x: box.x, y: box.y, zoom: Math.max(zoom, 0.8) } });
}

/** @param {Point} point */
function isInView(point) {
  const { x, y } = toWindow(point);
  return x > 40 && x < view.width - 40 && y > 40 && y < view.height - 40;
}

/**
 * Move the drawing by this many pixels of the screen.
 * @param {number} dx
 * @param {number} dy
 */
export function pan(dx, dy) {
  const { x, y, zoom } = camera();
  update({ camera: { x: x - dx / zoom, y: y - dy / zoom, zoom } });
}

/**
 * Zoom about a point of the window, which stays where it is.
 * @param {number} factor
 */
export function zoomBy(factor, about = { x: view.width / 2, y: view.height / 2 }) {
  const fixed = toDrawing(about);
  const zoom = Math.min(Math.max(camera().zoom * factor, MIN_ZOOM), MAX_ZOOM);
  update({ camera: { ...fixed, zoom } });
  pan(about.x - view.width / 2, about.y - view.height / 2);
}

function wholeDrawing() {
  const boxes = [...scene().boxes.values()];
  if (!boxes.length) return { x: 0, y: 0, zoom: 1 };
  const left = Math.min(...boxes.map((box) => box.x - box.width / 2));
  const right = Math.max(...boxes.map((box) => box.x + box.width / 2));
  const top = Math.min(...boxes.map((box) => box.y - box.height / 2));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height / 2));
  const across = (view.width - 2 * MARGIN.x) / (right - left);
  const down = (view.height - 2 * MARGIN.y) / (bottom - top);
  const zoom = Math.max(Math.min(across, down, 1.1), MIN_ZOOM);
  return { x: (left + right) / 2, y: (top + bottom) / 2, zoom };
}
