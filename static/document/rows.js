// A document's segments as rows: the source, then a cell for each column.

import { button, el, passage, say, SOURCE, TARGET } from "../work/dom.js";
import * as evidence from "../work/evidence.js";
import { mediaFrame } from "../work/media.js";
import { Screen } from "../work/screen.js";

const NEAREST = 2;

export const letter = (column) => String.fromCharCode(65 + column);
export const columnName = (column, count) => (count > 1 ? `${say("output")} ${letter(column)}` : say("output"));

/** `columns` are those that show it where they are tabs; side by side, it stands in the first. */
function cell(selector, columns, ...content) {
  const element = el(`div.cell${selector}`, { "data-columns": columns.join(" ") }, ...content);
  element.style.setProperty("--column", columns[0] + 3);
  return element;
}

const numberOf = (segment, ...more) =>
  el("div.gutter", {}, el("span.place", {}, String(segment.number ?? "")), ...more);
const lacking = (column) => cell(".lacking", [column], "–");

/** A segment that is there to be read: of another part, skipped, or answered already. */
export function contextRow(segment) {
  const cellOf = (text, column) => (text === null ? lacking(column) : cell("", [column], passage({ text }, TARGET)));
  const source = el("div.origin", {}, segment.source && passage({ text: segment.source }, SOURCE));
  return el("div.segment.context", {}, numberOf(segment), source, segment.texts.map(cellOf));
}

/** The rest of the document on one side. All but the nearest segments are folded away. */
export function contextRows(segments, side) {
  const cut = side === "before" ? Math.max(0, segments.length - NEAREST) : NEAREST;
  const [head, tail] = [segments.slice(0, cut), segments.slice(cut)];
  const [far, near] = side === "before" ? [head, tail] : [tail, head];
  const fold = far.length > 0 && el("details.fold", {}, el("summary", {}, `${say(side)} (${far.length})`));
  fold?.addEventListener?.("toggle", () => fold.append(...far.map(contextRow)), { once: true });
  const rows = near.map(contextRow);
  return (side === "before" ? [fold, ...rows] : [...rows, fold]).filter(Boolean);
}

const evidenceOf = (owner) => [...evidence.columns(owner), evidence.passages(owner)].filter(Boolean);

function origin(task, onMedia) {
  const source = task.source && passage({ text: task.source, html: task.source_html }, SOURCE);
  const reference = task.reference &&
    el(
      "div.reference",
      {},
      el("p.label", {}, say("reference")),
      passage({ text: task.reference, html: task.reference_html }, TARGET),
    );
  const notes = task.context.map((turn) =>
    el("div.reference", {}, el("p.label", {}, say("context")), passage(turn, SOURCE))
  );
  const media = task.media.map((file) => mediaFrame(file, onMedia));
  return { source, element: el("div.origin", {}, media, notes, source, reference, evidenceOf(task)) };
}

/** Fills a row as `layOut` fills a page. Identical outputs have one card, which the other columns point to. */
function arrange(task, root, onMedia, gutter, original) {
  const columns = task.lineup;
  const outputs = {};
  const cells = columns.map((key, column) => {
    const output = task.outputs.find((one) => one.key === key);
    if (!output) return lacking(column);
    const sharing = [...columns.keys()].filter((other) => columns[other] === key);
    if (sharing[0] !== column) {
      const pointer = button(
        ".quiet.small",
        () => outputs[key].card.querySelector("[tabindex], textarea").focus(),
        say("sameAs", { column: letter(sharing[0]) }),
      );
      pointer.tabIndex = -1;
      return cell(".same", [column], passage(output, TARGET), pointer);
    }
    const name = columnName(column, columns.length);
    const text = output.text !== null && passage(output, TARGET);
    const shared = sharing.length > 1 &&
      el("p.shared", {}, say("sharedBy", { columns: sharing.map(letter).join(", ") }));
    const media = (output.media ?? []).map((file) => mediaFrame(file, onMedia));
    const card = cell(".output", sharing, media, shared, text, evidenceOf(output));
    Object.assign(card, { role: "group", ariaLabel: name }).dataset.key = key;
    outputs[key] = { card, text, name };
    return card;
  });
  const about = el("div.questions");
  root.replaceChildren(gutter, original.element, ...cells, about);
  const questions = task.outputs.length === 1 ? outputs[task.outputs[0].key].card : about;
  return { source: original.source, outputs, questions };
}

/** A row with questions. Its `cells` are the places that each need answers. */
class Row {
  constructor(element, label) {
    this.element = Object.assign(element, { role: "group", ariaLabel: label, tabIndex: -1 });
  }

  mount(draft, task, gutter, drawOrigin) {
    this.draft = draft;
    const lay = (_task, root, onMedia) => arrange(task, root, onMedia, gutter, drawOrigin(onMedia));
    this.screen = new Screen(draft, this.element, { task, arrange: lay });
    this.cells = [...this.element.querySelectorAll(":scope > :is(.output, .questions:not(:empty))")];
  }

  fieldsIn(place) {
    return this.screen.fields.filter((field) => place.contains(field.element));
  }

  /** Marks what is done, and gives the cells that are not. */
  review() {
    const open = this.screen.fields.filter((field) => field.problem()).map((field) => field.element);
    this.left = this.cells.filter((place) => open.some((field) => place.contains(field)));
    for (const place of this.cells) place.classList.toggle("done", !this.left.includes(place));
    this.element.classList.toggle("done", this.left.length === 0);
  }
}

const isAboutDocument = (question) => question.about === "document";

export class SegmentRow extends Row {
  /** `onFlag` is absent where nothing can be reported. */
  constructor(draft, onFlag) {
    super(el("div.segment", { "data-task": draft.task.id }), say("segment", { number: draft.task.number }));
    this.onFlag = onFlag;
    this.show(draft);
  }

  show(draft) {
    const task = { ...draft.task, questions: draft.task.questions.filter((one) => !isAboutDocument(one)) };
    const flag = this.onFlag && Object.assign(button(".quiet.flag", () => this.onFlag(task.id), "⚑"), {
      ariaLabel: say("flagSegment", task),
      title: say("flagSegment", task),
    });
    this.mount(draft, task, numberOf(task, flag), (onMedia) => origin(task, onMedia));
  }
}

/** The questions about each column's whole document. Their answers go with its last segment. */
export class ClosingRow extends Row {
  static isNeededFor = (task) => task.questions.some(isAboutDocument);

  constructor(draft) {
    super(el("div.segment.closing"), say("wholeDocument"));
    this.show(draft);
  }

  show(draft) {
    const lineup = draft.task.lineup.map((_key, column) => `document-${column + 1}`);
    const outputs = lineup.map((key) => ({ key, text: null }));
    const task = { ...draft.task, lineup, outputs, questions: draft.task.questions.filter(isAboutDocument) };
    const heading = el("div.origin", {}, el("h2", {}, say("wholeDocument")));
    this.mount(draft, task, numberOf({}), () => ({ element: heading }));
  }
}
