// Show the graphs that carry every tag that the form asks for. The address keeps the tags, as in
// ?K=mediator&K=cannot-0, so that a choice can be reloaded, bookmarked and linked to.
"use strict";

const form = document.getElementById("filters");
const cards = Array.from(document.getElementById("graphs").children, (element) => ({
  element,
  tags: new Set(element.dataset.tags.split(" ")),
}));

function filter() {
  const chosen = form.querySelectorAll("input:checked, select");
  const wanted = Array.from(chosen, (control) => control.value).filter(Boolean);
  let shown = 0;
  for (const { element, tags } of cards) {
    element.hidden = !wanted.every((tag) => tags.has(tag));
    shown += element.hidden ? 0 : 1;
  }
  document.getElementById("count").textContent = shown.toLocaleString("en");
  document.getElementById("none").hidden = shown > 0;
  const query = new URLSearchParams(wanted.map((tag) => tag.split(":"))).toString();
  history.replaceState(null, "", location.pathname + (query && `?${query}`) + location.hash);
}

const asked = new Set(Array.from(new URLSearchParams(location.search), (pair) => pair.join(":")));
for (const control of form.querySelectorAll("input, option")) {
  if (asked.has(control.value)) {
    control[control.matches("input") ? "checked" : "selected"] = true;
    control.closest("details").open = true;
  }
}
filter();

form.addEventListener("change", filter);
form.addEventListener("reset", () => setTimeout(filter)); // the controls reset after the event
form.hidden = false;
