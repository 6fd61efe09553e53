// The page's own types. Those that Python sends and takes are in protocol.d.ts.

import type { Edit, Outline, Passage, Problem, Stored, Terms } from "./protocol.d.ts";

export type Handlers = {
  [E in keyof GlobalEventHandlersEventMap as `on${E}`]?: (
    event: GlobalEventHandlersEventMap[E],
  ) => unknown;
};

/** Attributes and handlers. A `key` tells an element from its siblings between drawings. */
export type Props = Handlers & {
  key?: string;
  style?: Record<string, string>;
  mounted?: (element: HTMLElement) => void;
} & Record<string, unknown>;

export interface Shape {
  tag: string;
  props: Props;
  children: Array<Shape | string>;
}

export type Child = Shape | string | null | undefined | false | Child[];

export interface Point {
  x: number;
  y: number;
}

/** The point of the drawing that is in the middle of the window, and how large it is shown. */
export interface Camera extends Point {
  zoom: number;
}

export interface Box extends Point {
  width: number;
  height: number;
  lines: string[];
  role: "cause" | "outcome" | null;
}

export interface Listening {
  signal?: AbortSignal;
  onProgress?: (share: number | null) => void;
}

/** Where Python runs and the study is kept: on the server, or in this browser. */
export interface Home {
  /** The reply to a request, both as JSON. */
  send(request: string, listening: Listening): Promise<string>;
  read(): Promise<Stored>;
  /** Write the text if the stored version is still this one, and return what is then stored. */
  write(text: string, version: string): Promise<Stored>;
}

export interface Waiting {
  edit: Edit;
  /** Edits of one group that follow each other, as keys typed in a field do, are undone as one. */
  group?: string;
  /** Why Python would not make it. */
  refusal?: string;
}

export interface Watched<T> {
  value: T | null;
  problem: Problem | null;
  busy: boolean;
  stopped: boolean;
  progress: number | null;
}

export interface Job {
  label: string;
  progress: number | null;
  stop: () => void;
}

export interface Data {
  file: { name: string; content: string };
  ticket: string | null;
  used: boolean;
  fit: Passage[];
  checks: Passage[];
  problem: string | null;
}

export type Selection =
  | { kind: "node"; name: string }
  | { kind: "arrow"; cause: string; effect: string; confound: boolean };

/** A name that is being typed: of a new node, which may be an effect of `cause`, or a new name. */
export type Naming = Point & { cause?: string; renames?: string; typed?: string };

export type Dialog =
  | { kind: "open" | "export" | "help" }
  | { kind: "replace"; text: string }
  | { kind: "share"; link: string };

export type Page = "theory" | "evidence" | "theories" | "findings" | "data" | "text";

export interface State {
  text: string;
  outline: Outline | null;
  theory: string | null;
  waiting: Waiting[];
  past: string[];
  future: string[];

  stored: Stored | null;
  /** What someone else has stored, while this page has changes of its own. */
  conflict: Stored | null;
  unsaved: string | null;
  unreachable: boolean;

  page: Page;
  result: "ranking" | "plan";
  selection: Selection | null;
  clue: string | null;
  terms: Terms;
  data: Data | null;
  job: Job | null;
  dialog: Dialog | null;
  notice: { text: string; isError: boolean } | null;

  /** None, while the whole drawing is kept in view. */
  camera: Camera | null;
  naming: Naming | null;
  dragged: (Point & { name: string }) | null;
  linking: { from: string | null; confound: boolean; to?: Point } | null;
}
