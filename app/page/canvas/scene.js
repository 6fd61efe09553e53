// Where every node and arrow is. This is worked out again only when one of them has moved.

/** @import { Arrow, Outline } from "../protocol.d.ts" */
/** @import { Box, Point } from "../types.d.ts" */

import { state } from "../state.js";
import { boxOf, course } from "./geometry.js";

/** @typedef {{ boxes: Map<string, Box>, courses: Map<Arrow, Point[]> }} Scene */

/** @type {WeakMap<Outline, Scene>} */
const scenes = new WeakMap();

/** @returns {Scene} */
export function scene() {
  const { outline, dragged } = state;
  if (!outline) return { boxes: new Map(), courses: new Map() };
  const still = scenes.get(outline) ?? laidOut(outline);
  scenes.set(outline, still);
  const box = dragged && still.boxes.get(dragged.name);
  if (!box) return still;
  const boxes = new Map(still.boxes).set(dragged.name, { ...box, x: dragged.x, y: dragged.y });
  const moved = outline.arrows.filter(({ cause, effect }) =>
    [cause, effect].includes(dragged.name),
  );
  return { boxes, courses: new Map([...still.courses, ...coursesOf(moved, boxes)]) };
}

/** @param {Outline} outline */
function laidOut({ nodes, arrows }) {
  const boxes = new Map(nodes.map((node) => [node.name, boxOf(node)]));
  return { boxes, courses: coursesOf(arrows, boxes) };
}

/**
 * @param {Arrow[]} arrows
 * @param {Map<string, Box>} boxes
 */
function coursesOf(arrows, boxes) {
  const all = [...boxes.values()];
  /** @type {Scene["courses"]} */
  const courses = new Map();
  for (const arrow of arrows) {
    const [from, to] = [boxes.get(arrow.cause), boxes.get(arrow.effect)];
    if (from && to) courses.set(arrow, course(from, to, all, arrow.confound));
  }
  return courses;
}
