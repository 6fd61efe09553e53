// The sizes of nodes, and the courses of arrows.

/** @import { Node } from "../protocol.d.ts" */
/** @import { Box, Point } from "../types.d.ts" */

import { state } from "../state.js";

export const LINE_HEIGHT = 17;
export const ROLE_HEIGHT = 12;

const FONT = "500 14px system-ui, sans-serif";
const MAX_TEXT_WIDTH = 136;
const MAX_LINES = 3;
const STEPS = 24;
const BENDS = [0, 30, -30, 50, -50, 80, -80, 115, -115];

const ruler = document.createElement("canvas").getContext("2d");
if (ruler) ruler.font = FONT;

/** @type {Map<string, Omit<Box, "x" | "y" | "role">>} */
const sizes = new Map();

/**
 * @param {Node} node
 * @returns {Box}
 */
export function boxOf({ name, label, x, y }) {
  let size = sizes.get(label);
  if (!size) {
    const lines = wrapped(label);
    const width = Math.max(76, ...lines.map((line) => widthOf(line) + 26));
    size = { lines, width, height: 25 + LINE_HEIGHT * lines.length };
    sizes.set(label, size);
  }
  const { cause, outcome } = state.outline?.question ?? {};
  const role = name === cause ? "cause" : name === outcome ? "outcome" : null;
  return { x, y, ...size, role, height: size.height + (role ? ROLE_HEIGHT : 0) };
}

/**
 * The course of an arrow: straight, or else the gentlest curve that misses the other nodes.
 * @param {Box} from
 * @param {Box} to
 * @param {Box[]} boxes
 * @param {boolean} isConfound which is always curved
 */
export function course(from, to, boxes, isConfound) {
  const reach = Math.hypot(to.x - from.x, to.y - from.y) / 2 + 150;
  const centre = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  const around = { ...centre, width: 0, height: 0 };
  const near = boxes.filter((box) => holds(around, box, reach) && box !== from && box !== to);
  const away = sideAwayFrom(near, from, to);
  const bends = (isConfound ? BENDS.slice(3) : BENDS).map((bend) => away * bend);
  /** @param {number} bend */
  const misses = (bend) =>
    curve(from, to, bend).every((point) => !near.some((box) => holds(box, point, 10)));
  const bend = (near.length < 60 ? bends.find(misses) : null) ?? bends[0] ?? 0;
  const points = trimmed(curve(from, to, bend), from, to);
  const [start = from, end = to] = [points[0], points.at(-1)];
  return bend ? points : [start, { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 }, end];
}

/**
 * An arrow's head, as the outline of a triangle whose tip is the last of the points.
 * @param {Point[]} points
 */
export function head(points) {
  const [before = { x: 0, y: 0 }, tip = before] = points.slice(-2);
  const angle = Math.atan2(tip.y - before.y, tip.x - before.x);
  const corners = [-0.42, 0.42].map((turn) => ({
    x: tip.x - 11 * Math.cos(angle + turn),
    y: tip.y - 11 * Math.sin(angle + turn),
  }));
  return `${line([tip, ...corners])}Z`;
}

/** @param {Point[]} points */
export function line(points) {
  return `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
}

/**
 * @param {Omit<Box, "lines" | "role">} box
 * @param {Point} point
 * @param {number} margin
 */
export function holds(box, point, margin) {
  return (
    Math.abs(point.x - box.x) < box.width / 2 + margin &&
    Math.abs(point.y - box.y) < box.height / 2 + margin
  );
}

/**
 * Which way to bend, 1 or -1, so as to pass on the side with fewer nodes.
 * @param {Box[]} boxes
 * @param {Point} from
 * @param {Point} to
 */
function sideAwayFrom(boxes, from, to) {
  const sides = boxes.map(({ x, y }) =>
    Math.sign((to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x)),
  );
  return sides.reduce((sum, side) => sum + side, 0) < 0 ? 1 : -1;
}

/**
 * Points along a parabola whose middle is `bend` away from the straight line.
 * @param {Point} from
 * @param {Point} to
 * @param {number} bend
 */
function curve(from, to, bend) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy) || 1;
  return Array.from({ length: STEPS + 1 }, (_, step) => {
    const t = step / STEPS;
    const aside = (4 * t * (1 - t) * bend) / length;
    return { x: from.x + t * dx - aside * dy, y: from.y + t * dy + aside * dx };
  });
}

/**
 * The part of a curve that lies between two boxes.
 * @param {Point[]} points
 * @param {Box} from
 * @param {Box} to
 */
function trimmed(points, from, to) {
  const first = points.findIndex((point) => !holds(from, point, 3));
  const last = points.findLastIndex((point) => !holds(to, point, 3));
  const between = points.slice(first, last + 1);
  const [start, end] = [between[0], between.at(-1)];
  if (first < 0 || !start || !end) return [from, to];
  const inner = [points[first - 1] ?? from, points[last + 1] ?? to];
  return [border(from, inner[0] ?? from, start), ...between, border(to, inner[1] ?? to, end)];
}

/**
 * Where the line from a point inside a box to one outside crosses its border.
 * @param {Box} box
 * @param {Point} inside
 * @param {Point} outside
 */
function border(box, inside, outside) {
  for (let halving = 0; halving < 6; halving++) {
    const middle = { x: (inside.x + outside.x) / 2, y: (inside.y + outside.y) / 2 };
    if (holds(box, middle, 3)) inside = middle;
    else outside = middle;
  }
  return inside;
}

/** @param {string} text */
export function widthOf(text) {
  return ruler?.measureText(text).width ?? 8 * text.length;
}

/** @param {string} label */
function wrapped(label) {
  /** @type {string[]} */
  const lines = [];
  // A long name such as TissueWeakness or state_capacity breaks where its words meet.
  const words = label
    .slice(0, 200)
    .trim()
    .split(/(?<=[\s_])(?=\S)|(?<=\p{Ll})(?=\p{Lu}\p{Ll})/u);
  for (const word of words) {
    const longer = `${lines.at(-1)}${word}`;
    const staysOn = lines.length === MAX_LINES || widthOf(longer.trim()) <= MAX_TEXT_WIDTH;
    if (lines.length && staysOn) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((text) => shortened(text.trim()));
}

/** @param {string} text */
function shortened(text) {
  if (widthOf(text) <= 1.15 * MAX_TEXT_WIDTH) return text;
  const letters = [...text];
  while (widthOf(`${letters.join("")}…`) > MAX_TEXT_WIDTH) letters.pop();
  return `${letters.join("")}…`;
}
