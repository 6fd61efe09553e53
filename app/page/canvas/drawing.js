// The theory as a picture: nodes shaded by what they teach, and the chosen clue's path lit.

/** @import { Arrow, Node, RankedClue, Reason } from "../protocol.d.ts" */
/** @import { Box, Point } from "../types.d.ts" */

import { h, remembering } from "../dom.js";
import { currentProblem, isAtFault } from "../parts/problems.js";
import { state } from "../state.js";
import { labelOf, ranking, stated, valueInWords } from "../study/reading.js";
import { watch } from "../study/watching.js";
import { select } from "./actions.js";
import { camera, reveal, view } from "./camera.js";
import { LINE_HEIGHT, ROLE_HEIGHT, boxOf, head, line, widthOf } from "./geometry.js";
import { pointerHandlers, selectionAt } from "./pointer.js";
import { scene } from "./scene.js";

/** Below this zoom, signs and figures are too small to read, and are left out. */
const FAR = 0.4;

/** @type {Record<string, string>} */
const SIGNS = { "+": "+", "-": "−" };

/** The reason for the verdict on the chosen clue, if it is in the ranking. */
export function reason() {
  const { clue, text, theory } = state;
  const isRanked = !currentProblem() && ranking()?.value?.clues.some(({ name }) => name === clue);
  return clue && isRanked ? watch("explain", { text, clue, theory }, clue) : null;
}

const [rememberedArrows, rememberedNodes] = [remembering(), remembering()];

export function drawing() {
  const { outline, dragged, selection, linking } = state;
  const { boxes, courses } = scene();
  const [problem, explained] = [currentProblem(), reason()];
  const why = explained?.value ?? null;
  const ranked = problem ? null : ranking()?.value;
  const arrows = rememberedArrows([outline, dragged, selection, why], () =>
    h(
      "g",
      { key: "arrows" },
      outline?.arrows.map((each) => arrow(each, courses.get(each) ?? [], why)),
    ),
  );
  const grounds = [outline, dragged, selection, why, ranked, problem, linking?.from];
  const nodes = rememberedNodes(grounds, () => {
    const clues = Map.groupBy(ranked?.clues ?? [], (clue) => clue.node);
    const shapes = outline?.nodes.map((each) =>
      node(each, boxes.get(each.name) ?? boxOf(each), clues.get(each.name) ?? [], why),
    );
    return h("g", { key: "nodes" }, shapes);
  });

  const { x, y, zoom } = camera();
  const corner = `${view.width / 2 - x * zoom} ${view.height / 2 - y * zoom}`;
  const start = boxes.get(linking?.from ?? "");
  const pointed = start && linking?.to && [start, linking.to];
  return h(
    "svg.drawing",
    {
      role: "group",
      "aria-label": "The theory",
      "aria-busy": Boolean(explained?.busy),
      class: [linking && "linking", zoom < FAR && "far"],
      ...pointerHandlers,
    },
    h(
      "g",
      { transform: `translate(${corner}) scale(${zoom})` },
      arrows,
      pointed && h("path.pointed", { d: line(pointed) + head(pointed) }),
      nodes,
    ),
  );
}

/** @param {FocusEvent} event */
function onfocus({ target }) {
  if (target instanceof Element && target.matches(":focus-visible") && !state.linking) {
    const selection = selectionAt(target);
    select(selection);
    if (selection?.kind === "node") reveal(selection.name);
  }
}

/**
 * @param {Node} each
 * @param {Box} box
 * @param {RankedClue[]} clues the node and the items about it, best first
 * @param {Reason | null} why
 */
function node(each, { x, y, width, height, lines, role }, clues, why) {
  const { name, label, latent } = each;
  const { selection, linking } = state;
  const { verdict, tag, share } = standing(each, clues);
  const middle = (role ? ROLE_HEIGHT / 2 : 0) - 1;
  const words = lines.map((text, at) =>
    h("text", { y: middle + LINE_HEIGHT * (at - (lines.length - 1) / 2) }, text),
  );
  /** @param {number} margin */
  const frame = (margin) => ({
    x: -width / 2 - margin,
    y: -height / 2 - margin,
    width: width + 2 * margin,
    height: height + 2 * margin,
    rx: 10 + margin,
  });
  return h(
    "g.node",
    {
      key: name,
      "data-node": name,
      transform: `translate(${x} ${y})`,
      tabindex: 0,
      role: "button",
      "aria-label": [label, role, latent && "cannot be seen", verdict, tag]
        .filter(Boolean)
        .join(", "),
      onfocus,
      class: [
        verdict,
        latent && "latent",
        why?.nodes.includes(name) && "lit",
        why?.blockers.includes(name) && "blocking",
        isAtFault(["nodes", name]) && "faulty",
        ((selection?.kind === "node" && selection.name === name) || linking?.from === name) &&
          "selected",
      ],
    },
    h("title", {}, label === name ? name : `${label} (${name})`),
    h("rect.halo", frame(5)),
    h("rect.body", { ...frame(0), style: { fill: share ? shade(share) : "" } }),
    words,
    role && h("text.role", { y: 12 - height / 2 }, role),
    tag && pill("tag", tag, { x: 0, y: height / 2 + 3 }),
    why?.types.includes(name) && pill("theta", "θ", { x: -width / 2, y: -height / 2 }),
    h(
      "g.handle",
      { key: "handle", transform: `translate(${width / 2 + 2} 0)` },
      h("circle.reach", { r: 18 }),
      h("circle", { r: 10 }),
      h("path", { d: "M-4.5 0h9M1-3.5 4.5 0 1 3.5" }),
    ),
  );
}

/**
 * What is known of a node or, if nothing is, what its best clue would teach.
 * @param {Node} each
 * @param {RankedClue[]} clues
 */
function standing({ name, values }, clues) {
  const known = state.outline?.known;
  const found = stated("findings", name, "found") ?? stated("findings", name);
  if (known && Object.hasOwn(known, name)) {
    return { verdict: "observed", tag: `known: ${valueInWords(known[name], values)}` };
  }
  if (found !== undefined)
    return { verdict: "observed", tag: `found: ${valueInWords(found, values)}` };
  const [best] = clues.filter(({ verdict }) => verdict !== "observed");
  if (best?.verdict !== "informative") return { verdict: best?.verdict };
  return { verdict: best.verdict, tag: best.learning, share: best.share };
}

/** @param {number} share */
function shade(share) {
  return `hsl(203 78% ${94 - 22 * Math.sqrt(share)}%)`;
}

/**
 * @param {string} kind
 * @param {string} text
 * @param {Point} at
 */
function pill(kind, text, { x, y }) {
  const shown = text.length > 24 ? `${text.slice(0, 23)}…` : text;
  const width = Math.max(18, shown.length > 1 ? 0.88 * widthOf(shown) + 14 : 0);
  return h(
    "g.pill",
    { key: kind, class: kind, transform: `translate(${x} ${y})` },
    h("rect", { x: -width / 2, y: -9, width, height: 18, rx: 9 }),
    h("text", {}, shown),
  );
}

/**
 * @param {Arrow} each
 * @param {Point[]} points
 * @param {Reason | null} why
 */
function arrow({ cause, effect, confound, sign, doubt }, points, why) {
  const { selection } = state;
  const isLit = why?.links.some(
    (link) => link.confound === confound && link.ends.includes(cause) && link.ends.includes(effect),
  );
  const isSelected =
    selection?.kind === "arrow" &&
    selection.cause === cause &&
    selection.effect === effect &&
    selection.confound === confound;
  const mark = [SIGNS[sign], doubt && `${stated(...doubt)}?`].filter(Boolean).join(" ");
  const middle = points[Math.floor(points.length / 2)];
  const ends = [labelOf(cause), labelOf(effect)];
  return h(
    "g.arrow",
    {
      key: JSON.stringify([cause, effect, confound]),
      "data-cause": cause,
      "data-effect": effect,
      "data-confound": confound,
      tabindex: 0,
      role: "button",
      "aria-label": confound
        ? `Confound of ${ends.join(" and ")}`
        : `Arrow from ${ends.join(" to ")}`,
      onfocus,
      class: [
        confound && "confound",
        doubt && "doubtful",
        isLit && "lit",
        isSelected && "selected",
      ],
    },
    h("path.reach", { d: line(points) }),
    h("path.shaft", { d: line(points) }),
    h("path.head", { d: head(points) + (confound ? head(points.toReversed()) : "") }),
    mark && middle && pill("sign", mark, middle),
  );
}
