// The field guide's form: it shows the ticks, and what they come to.

import { Adviser } from "./advice.js";
import { asToml, isUsed, Ticks } from "./ticks.js";

/** @import { Answer, Clue, Data, Found } from "./advice.js" */

/** @template {Element} T
 * @param {ParentNode} parent @param {string} selector @param {new () => T} kind */
function one(parent, selector, kind) {
  const element = parent.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${selector}.`);
}

/** @param {string} id */
const byId = (id) => one(document, `#${id}`, HTMLElement);

/** @type {Data} */
const data = JSON.parse(byId("guide-data").textContent);
const adviser = new Adviser(data);
const ticks = new Ticks(data.id);
const rows = data.clues.map((clue, place) => {
  const box = byId(`clue${place}`);
  const radios = [...box.querySelectorAll("input")].filter((input) => input.type === "radio");
  const date = one(box, "[type=date]", HTMLInputElement);
  return { clue, box, radios, date, note: one(box, "textarea", HTMLTextAreaElement) };
});
const files = [...document.querySelectorAll("a")]
  .filter((link) => link.download)
  .map((link) => ({ link, study: link.href }));

/** Three digits, as Python prints them. @param {number} figure */
function written(figure) {
  if (figure >= 0.9995 && figure < 1 - 1e-12) return ">0.999";
  if (Math.abs(figure) >= 100) return Math.round(figure).toLocaleString("en");
  const rounded = Number(Number(figure.toFixed(14)).toPrecision(3));
  return rounded && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

/** @param {Answer} answer */
const inWords = ({ value, name }) => (name ? `${name}: ${written(value)}` : written(value));

/** @param {string[]} texts */
const listed = (texts) => new Intl.ListFormat("en-GB").format(texts);

/** The ticks that this report has a place for. @param {[string, import("./ticks.js").Tick][]} all */
function fitting(all) {
  return all.filter(([name, tick]) => {
    const clue = data.clues.find((each) => each.name === name);
    return clue && isUsed(tick) && (!tick.found || Object.hasOwn(clue.findings, tick.found));
  });
}

/** @returns {Found} */
function findings() {
  return new Map(
    [...ticks.now].flatMap(([name, { found }]) => {
      const clue = data.clues.find((each) => each.name === name);
      const finding = clue?.findings[found];
      return clue && finding ? [[clue, finding]] : [];
    }),
  );
}

/** @param {Found} clash */
function clashInWords(clash) {
  const claims = listed([...clash.values()].map(({ claim }) => claim));
  if (data.isSampled) {
    return `In none of the sampled states is it true that ${claims}. These findings clash, or are rare.
      Check them. If they are right, save them and make a new report, which will say which.`;
  }
  const opening = clash.size > 1 ? "These findings clash" : "This finding clashes with the study";
  const given = data.given && `, given ${data.given}`;
  return `${opening}: there is no chance that ${claims}${given}. Check that evidence. If it is right,
    the beliefs that rule it out need loosening.`;
}

/** The advice, and how it was reached. There is no `next` once the answer is sure enough.
 * @param {ReturnType<Adviser["next"]> | null} next @returns {[string, string]} */
function adviceInWords(next) {
  if (!next) return [`Stop: the confidence of ${data.until} is reached`, ""];
  const { clue, isBest } = next;
  const advice = clue ? `Look for ${clue.title}` : "Stop: no clue within reach is worth seeking";
  if (isBest) return [advice, ""];
  const rule = clue ? "This clue teaches most for its cost" : "No clue is worth it on its own";
  return [advice, `The plan does not go this way. ${rule}. For a new plan, save and report again.`];
}

/** @param {Found} found */
function spending(found) {
  const spent = adviser.cost([...found.keys()]);
  if (data.budget === null) return written(spent);
  const over = spent > (data.ceiling ?? Infinity) ? ": over budget" : "";
  return `${written(spent)} of ${written(data.budget)}${over}`;
}

/** Work out the answer and the next clue, and where each finding that is left would lead. */
function showAnswer() {
  const found = findings();
  const { chances, joints } = adviser.chances(found);
  const answer = adviser.answer(chances);
  const isDone = adviser.isConfident(chances);
  const next = answer && !isDone ? adviser.next(found, joints) : null;
  const clash = answer ? new Map() : adviser.clash(found);
  const [advice, why] = answer ? adviceInWords(next) : ["Check the findings", clashInWords(clash)];
  const margin = answer && data.isSampled && found.size && 2 * adviser.error(found, answer);

  byId("belief").textContent = answer ? inWords(answer) : "—";
  byId("margin").textContent = margin ? `± ${Number(margin.toPrecision(1))}` : "";
  byId("spent").textContent = spending(found);
  byId("why").textContent = why;
  byId("next").textContent = advice;
  byId("next").removeAttribute("href");
  for (const { clue, box, radios } of rows) {
    box.className = clue === next?.clue ? "next" : clash.has(clue) ? "clash" : "";
    if (box.className) byId("next").setAttribute("href", `#${box.id}`);
    for (const radio of radios) {
      const outlook = radio.parentElement?.querySelector("small");
      if (outlook) outlook.textContent = leadsTo(clue, radio.value, joints.get(clue));
    }
  }
}

/** @param {Clue} clue @param {string} found @param {number[][] | undefined} joint */
function leadsTo(clue, found, joint) {
  const chances = joint?.[clue.findings[found]?.level ?? -1];
  if (!chances) return "";
  const answer = adviser.answer(chances);
  return `→ ${answer ? inWords(answer) : data.isSampled ? "rare" : "ruled out"}`;
}

/** Put the ticks into the study file, and say whether they are safe. */
function showKeeping() {
  const own = fitting([...ticks.now]);
  for (const { link, study } of files) link.href = study + encodeURIComponent(asToml(own));
  for (const { clue, box } of rows) {
    const tick = ticks.now.get(clue.name);
    one(box, ".details", HTMLElement).hidden = !(tick && isUsed(tick));
    one(box, ".paper", HTMLElement).textContent = [tick?.found && tick.date, tick?.note]
      .filter(Boolean)
      .join(": ");
  }
  byId("unkept").hidden = ticks.isKept;
  byId("undo").hidden = !ticks.cleared.length;
  byId("clear").hidden = !own.length;
  byId("offers").replaceChildren(...(own.length || ticks.cleared.length ? [] : offers()));
}

/** Buttons that bring in the ticks of a report that was moved, or made anew. */
function offers() {
  return ticks.elsewhere().flatMap(({ path, isSameReport, ticks: all }) => {
    const usable = fitting(all);
    const button = document.createElement("button");
    const from = isSameReport ? `the copy at ${decodeURI(path)}` : "an earlier report of this name";
    button.type = "button";
    button.textContent = `Bring in ${usable.length} ${usable[1] ? "ticks" : "tick"} from ${from}`;
    button.addEventListener("click", () => after(() => ticks.add(usable)));
    return usable.length ? [button] : [];
  });
}

/** Change the ticks, and set the whole form by them. @param {() => void} change */
function after(change) {
  change();
  for (const { clue, radios, date, note } of rows) {
    const tick = ticks.now.get(clue.name);
    for (const radio of radios) radio.checked = radio.value === (tick?.found ?? "");
    date.value = tick?.date ?? "";
    note.value = tick?.note ?? "";
  }
  showKeeping();
  showAnswer();
}

for (const { clue, radios, date, note } of rows) {
  for (const radio of radios) {
    radio.addEventListener("change", () =>
      after(() => ticks.set(clue.name, { found: radio.value })),
    );
  }
  for (const field of [date, note]) {
    field.addEventListener("input", () => {
      ticks.set(clue.name, { date: date.value, note: note.value });
      showKeeping();
    });
  }
}
byId("clear").addEventListener("click", () => {
  after(() => ticks.clear());
  byId("undo").focus();
});
byId("undo").addEventListener("click", () => {
  after(() => ticks.undo());
  byId("clear").focus();
});
// The same report may be open in another tab, or come back from the browser's history.
for (const event of ["storage", "pageshow"])
  addEventListener(event, () => after(() => ticks.load()));
after(() => ticks.keep());
