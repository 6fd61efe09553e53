// Describing the page as shapes, and changing the document to match.
// Text is only ever set as text, so nothing that a user types can become markup.

/** @import { Child, Props, Shape } from "./types.d.ts" */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Shape>} */
const drawn = new WeakMap();

/**
 * A shape, as in `h("p.hint", {}, "Some text")`.
 * @param {string} selector a tag, and any classes
 * @param {Props} props
 * @param {Child[]} children
 * @returns {Shape}
 */
export function h(selector, props, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  const names = classes
    .concat(/** @type {string[]} */ (props.class))
    .filter(Boolean)
    .join(" ");
  return { tag, props: { ...props, class: names || null }, children: flattened(children) };
}

/**
 * Make `parent` hold these children. Elements that stay keep their focus and their scrolling.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function draw(parent, ...children) {
  const focused = document.activeElement;
  /** @type {Array<() => void>} */
  const mounts = [];
  fill(parent, flattened(children), mounts);
  if (focused instanceof SVGElement && focused !== document.activeElement) focused.focus();
  for (const mount of mounts) mount();
}

/**
 * A function that makes a shape again only if something that it rests on has changed.
 * Given the very same shape, `draw` then leaves that part of the page alone.
 */
export function remembering() {
  /** @type {{ grounds: unknown[], shape: Shape } | undefined} */
  let last;
  /** @type {(grounds: unknown[], make: () => Shape) => Shape} */
  return (grounds, make) => {
    if (!last?.grounds.every((each, at) => each === grounds[at])) last = { grounds, shape: make() };
    return last.shape;
  };
}

/**
 * What the field or menu of an event now holds.
 * @param {Event} event
 */
export function valueOf(event) {
  return /** @type {HTMLInputElement} */ (event.target).value;
}

/** @param {Element | EventTarget | null} element */
export function takesText(element) {
  return element instanceof Element && element.matches("input:not([type=checkbox]), textarea");
}

/**
 * @param {Child[]} children
 * @param {Array<Shape | string>} flat
 */
function flattened(children, flat = []) {
  for (const child of children) {
    if (Array.isArray(child)) flattened(child, flat);
    else if (child) flat.push(child);
  }
  return flat;
}

/** @param {Shape | string | undefined} shape */
function identity(shape) {
  return typeof shape === "object" ? `${shape.tag} ${shape.props.key ?? ""}` : "";
}

/**
 * @param {Element} parent
 * @param {Array<Shape | string>} shapes
 * @param {Array<() => void>} mounts
 */
function fill(parent, shapes, mounts) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (let node = parent.firstChild; node; node = node.nextSibling) {
    const kind = identity(drawn.get(node));
    if (!spare.get(kind)?.push(node)) spare.set(kind, [node]);
  }
  const nodes = shapes.map((shape) => {
    const node = spare.get(identity(shape))?.shift() ?? created(parent, shape, mounts);
    if (typeof shape !== "string") change(/** @type {HTMLElement} */ (node), shape, mounts);
    else if (node.nodeValue !== shape) node.nodeValue = shape;
    return node;
  });
  for (const unused of spare.values()) for (const node of unused) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Element} parent
 * @param {Shape | string} shape
 * @param {Array<() => void>} mounts
 */
function created(parent, shape, mounts) {
  if (typeof shape === "string") return document.createTextNode(shape);
  const space = shape.tag === "svg" ? SVG : parent.namespaceURI;
  const element = document.createElementNS(space, shape.tag);
  const { mounted } = shape.props;
  if (mounted) mounts.push(() => mounted(/** @type {HTMLElement} */ (element)));
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Shape} shape
 * @param {Array<() => void>} mounts
 */
function change(element, shape, mounts) {
  if (drawn.get(element) === shape) return;
  const before = drawn.get(element)?.props ?? {};
  const { props } = shape;
  drawn.set(element, shape);
  fill(element, shape.children, mounts);
  for (const name in { ...before, ...props }) {
    const value = props[name];
    if (name === "key" || name === "mounted") continue;
    if (name === "value" && "value" in element && shape.tag !== "option") {
      const isSameField = props.name === before.name;
      const isBeingTyped = isSameField && element === document.activeElement && takesText(element);
      if (!isBeingTyped && element.value !== value) element.value = value ?? "";
    } else if (name === "checked" || (name.startsWith("on") && value !== before[name])) {
      Object.assign(element, { [name]: value ?? null });
    } else if (name === "style") {
      Object.assign(element.style, value);
    } else if (value !== before[name]) {
      setAttribute(element, name, value);
    }
  }
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {unknown} value
 */
function setAttribute(element, name, value) {
  const isFlag = typeof value === "boolean" && !name.startsWith("aria-");
  if (isFlag) element.toggleAttribute(name, value);
  else if (value === null || value === undefined) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}
