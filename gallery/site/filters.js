// Show the graphs that carry every tag that the form asks for. The address keeps the tags, as in
// ?K=mediator&K=cannot-0, so that a choice can be reloaded, bookmarked and linked to.
"use strict";

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const form = part("filters");
const boxes = Array.from(form.querySelectorAll("input"));
const options = Array.from(form.querySelectorAll("option"));
const cards = Array.from(part("graphs").querySelectorAll("li"), (element) => ({
  element,
  tags: new Set(element.dataset.tags?.split(" ")),
}));

function filter() {
  const chosen = [...boxes.filter((box) => box.checked), ...options.filter((each) => each.selected)];
  const wanted = chosen.map((control) => control.value).filter(Boolean);
  let shown = 0;
  for (const { element, tags } of cards) {
    element.hidden = !wanted.every((tag) => tags.has(tag));
    shown += element.hidden ? 0 : 1;
  }
  part("count").textContent = shown.toLocaleString("en");
  part("none").hidden = shown > 0;
  const query = new URLSearchParams(wanted.map((tag) => tag.split(":")).sort()).toString();
  history.replaceState(null, "", location.pathname + (query && `?${query}`) + location.hash);
}

const asked = new Set(Array.from(new URLSearchParams(location.search), (pair) => pair.join(":")));
for (const control of [...boxes, ...options].filter((each) => asked.has(each.value))) {
  if (control instanceof HTMLInputElement) control.checked = true;
  else control.selected = true;
  control.closest("details")?.setAttribute("open", "");
}
filter();

form.addEventListener("change", filter);
form.addEventListener("reset", () => setTimeout(filter)); // the controls reset after the event
form.hidden = false;
