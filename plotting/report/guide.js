// The field guide. Every number was worked out and written by Python; this only looks it up.
"use strict";

const table = JSON.parse(document.getElementById("lookup").textContent);
const form = document.querySelector("#guide form");
const clues = [...form.querySelectorAll("fieldset")];
const choices = clues.map((clue) => [...clue.querySelectorAll("input")]);
// A state has a digit for each clue: which finding, or else this, for "not looked for".
const unseen = choices.map((inputs) => inputs.length - 1);
const steps = table.steps && new Map(table.steps.map((key, row) => [key, row]));

/** The table's row for a state, or undefined if it lies off the plan's tree. */
function rowOf(state) {
  if (!steps) return state.reduce((row, digit, at) => row * (unseen[at] + 1) + digit, 0);
  const seen = state.flatMap((digit, at) => (digit < unseen[at] ? [`${at}:${digit}`] : []));
  return steps.get(seen.join(" "));
}

function text(column, row) {
  return row === undefined ? "" : column.texts[column.at[row]];
}

/** The last row of the plan's tree that these ticks lead to. */
function furthest(state) {
  const path = [...unseen];
  let row = rowOf(path);
  for (let at = table.next[row]; at >= 0 && state[at] < unseen[at]; at = table.next[row]) {
    path[at] = state[at];
    if ((row = rowOf(path)) === undefined) break;
  }
  return row;
}

/** The place of the clue to look for, or -1, and the advice in words. */
function advice(state, row) {
  const title = (at) => clues[at].querySelector("b").textContent;
  if (row === undefined) {
    const at = table.next[furthest(state)];
    if (at === undefined) return [-1, "The guide does not go this way. Ask for a new report."];
    if (at < 0) return [-1, "The plan stops sooner. Clear the ticks that it did not ask for."];
    return [at, `These ticks are off the plan, which asks for ${title(at)}.`];
  }
  if (!text(table.answer, row)) return [-1, "The theory rules out these findings together."];
  const at = table.next[row];
  return [at, at < 0 ? "Stop: no clue within reach is worth seeking" : `Look for ${title(at)}`];
}

function update() {
  const state = choices.map((inputs) => Number(inputs.find((input) => input.checked).value));
  const row = rowOf(state);
  const answer = text(table.answer, row);
  const [next, words] = advice(state, row);
  document.getElementById("belief").textContent = answer || "—";
  document.getElementById("spent").textContent = text(table.spent, row) || "—";
  document.getElementById("next").textContent = words;
  const meter = form.querySelector("meter");
  meter.style.visibility = answer ? "" : "hidden";
  meter.value = Number(answer.replaceAll(",", ""));

  clues.forEach((clue, at) => {
    clue.classList.toggle("next", at === next);
    clue.querySelectorAll("label small").forEach((note, digit) => {
      const after = rowOf(state.map((old, place) => (place === at ? digit : old)));
      const isKnown = after !== undefined && digit !== state[at];
      note.textContent = isKnown ? `→ ${text(table.answer, after) || "ruled out"}` : "";
    });
  });
}

form.addEventListener("change", update);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setTimeout(update)); // the ticks are cleared after this event
window.addEventListener("pageshow", update); // by now a reloaded page has its ticks back
update();
