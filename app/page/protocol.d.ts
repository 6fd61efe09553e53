// Generated from app/protocol.py by: python -m tests.app.declarations

export type Edit = { [N in keyof Edits]: { name: N; arguments: Edits[N] } }[keyof Edits];

export interface Requests {
  edit: { arguments: { text: string; edits: Array<Edit>; theory?: string | null }; result: Edited };
  rank: { arguments: { text: string; fit?: string | null }; result: Ranked };
  explain: { arguments: { text: string; clue: string; theory?: string | null }; result: Reason };
  implied: { arguments: { text: string; node: string; theory?: string | null }; result: Implied };
  plan: { arguments: { text: string; terms: Terms; fit?: string | null }; result: Array<Passage> };
  trace: { arguments: { text: string; fit?: string | null }; result: Array<Passage> };
  fit: { arguments: { text: string; data: Upload }; result: Fitted };
  check: { arguments: { text: string; fit: string }; result: Array<Passage> };
  examples: { arguments: Record<string, never>; result: Array<Example> };
  open_text: { arguments: { pasted: string }; result: string };
  open_file: { arguments: { file: Upload }; result: string };
  export: { arguments: { text: string; name: "field-guide.html" | "report.html" | "report.docx" | "report.md" | "theory.svg" | "theory.png" | "theory.pdf" | "ranking.png" | "plan.png" | "ranking.csv" | "graph.dagitty"; terms: Terms; fit?: string | null; theory?: string | null }; result: Upload };
}

export interface Edits {
  add_node: { name: string; x: number; y: number; cause?: string | null };
  move_node: { name: string; x: number; y: number };
  tidy: Record<string, never>;
  set_latent: { name: string; latent: boolean };
  delete_node: { name: string };
  rename_node: { name: string; to: string };
  set_values: { name: string; typed: string };
  link: { cause: string; effect: string; confound?: boolean };
  unlink: { cause: string; effect: string; confound?: boolean };
  reverse: { cause: string; effect: string };
  doubt: { cause: string; effect: string; doubtful: boolean };
  set_sign: { cause: string; effect: string; sign: "+" | "-" | "?" };
  state_beliefs: { name: string; beliefs: "signs" | "chances" | "strengths" };
  take_in: Record<string, never>;
  ask: { form: "raised" | "lowered" | "mattered" | "effect"; cause: string; outcome: string };
  ask_about: { name: string };
  know: { name: string; value: number | string | null };
  offer: { name: string; offered: boolean };
  record: { name: string; found: number | string | null };
  annotate: { name: string; key: "date" | "note"; typed: string };
  add_row: { rows: "evidence" | "trips" | "informants" | "theories"; about?: string | null };
  rename_row: { rows: "evidence" | "trips" | "informants" | "theories"; name: string; to: string };
  delete_row: { rows: "evidence" | "trips" | "informants" | "theories"; name: string };
  set_about: { name: string; about: string };
  enter: { place: Array<string>; typed: string; reading: "text" | "number" | "numbers" | "rate" | "words" | "date" };
}

export interface Arrow {
  cause: string;
  effect: string;
  confound: boolean;
  sign: string;
  doubt: Array<string> | null;
}

export interface Chance {
  name: string;
  shown: string;
  share: number | null;
}

export interface ChanceRow {
  place: Array<string>;
  setting: Record<string, number | string> | null;
}

export interface Edited {
  text: string;
  outline: Outline;
  remarks: Array<string>;
}

export interface Effect {
  cause: string;
  chances: Array<Chance>;
}

export interface Example {
  name: string;
  title: string;
  text: string;
}

export interface Fitted {
  ticket: string;
  passages: Array<Passage>;
}

export interface Implied {
  effects: Array<Effect>;
  base_rates: Array<Chance>;
}

export interface Link {
  ends: Array<string>;
  confound: boolean;
}

export interface Node {
  name: string;
  label: string;
  x: number;
  y: number;
  values: Array<number | string>;
  has_a_yes: boolean;
  latent: boolean;
  parents: Array<string>;
  beliefs: "signs" | "chances" | "strengths";
  rows: Array<ChanceRow>;
  others: Array<string>;
}

export interface Outcome {
  found: string;
  chance: string;
  answer: string;
}

export interface Outline {
  keys: Record<string, unknown>;
  problem: Problem | null;
  theory: string | null;
  filed_in: string | null;
  nodes: Array<Node>;
  arrows: Array<Arrow>;
  query_place: Array<string>;
  question: Question | null;
  known: Record<string, number | string> | null;
  searchable: Array<Searchable>;
  subjects: Array<Subject>;
}

export interface Passage {
  kind: "paragraph" | "heading" | "verbatim" | "table";
  text: string;
  rows: Array<Array<string>>;
  numeric: Array<boolean>;
}

export interface Problem {
  message: string;
  place: Array<string>;
  line: number | null;
}

export interface Question {
  form: "raised" | "lowered" | "mattered" | "effect";
  cause: string;
  outcome: string;
}

export interface Ranked {
  answer: Array<Chance>;
  sentence: string;
  advice: Array<Passage>;
  clues: Array<RankedClue>;
  notes: Array<Passage>;
}

export interface RankedClue {
  name: string;
  title: string;
  node: string;
  verdict: "observed" | "separated" | "uninformative" | "informative";
  learning: string;
  share: number;
  cost: string;
  outcomes: Array<Outcome>;
  reason: string;
}

export interface Reason {
  sentence: string;
  nodes: Array<string>;
  links: Array<Link>;
  types: Array<string>;
  blockers: Array<string>;
}

export interface Searchable {
  name: string;
  label: string;
  reports: Array<number | string>;
  found: string | null;
}

export interface Stored {
  name: string;
  path: string;
  text: string;
  version: string;
}

export interface Subject {
  about: string;
  words: string;
}

export interface Terms {
  budget: string;
  until: string;
}

export interface Upload {
  name: string;
  content: string;
}
