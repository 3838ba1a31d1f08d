// A document on the page. To the session it is one screen, which is sent as a whole.

import { request } from "../work/api.js";
import { el, fit, isComposing, say, spaced } from "../work/dom.js";
import { openFlagging } from "../work/flagging.js";
import { keep, recall } from "../work/storage.js";
import { byId, showMessage } from "../work/view.js";
import { Bar, isInColumn } from "./bar.js";
import { canHighlight, Differences } from "./differences.js";
import { DocumentDraft } from "./draft.js";
import { ClosingRow, contextRow, contextRows, SegmentRow } from "./rows.js";

export { deliverUnsent } from "./draft.js";

const tabbed = matchMedia("(max-width: 55.99rem)");
// The browser would give them the keys that move through a document, and so change an answer unseen.
const SIDEWAYS = "[type=range], .scale [type=radio], .yes_no [type=radio]";
/** How many windows each key scrolls. */
const PAGES = { PageUp: -0.8, PageDown: 0.8, Home: -1e4, End: 1e4 };
const isDocumentKey = ([key]) => key.startsWith("document-");

export class DocumentScreen {
  #rows = [];
  #column = 0;
  /** Where an answer by key has just put the focus. */
  #broughtTo = null;
  #differences = canHighlight && new Differences();

  /** `task` is the first open segment, with the `document`. A preview has no `place`. */
  constructor(task, root, place) {
    const { id, segments, columns } = task.document;
    const open = segments.filter((segment) => segment.id);
    Object.assign(this, { task, draft: new DocumentDraft(id, open, place), element: el("div.document") });
    this.element.style.setProperty("--columns", columns);
    root.replaceChildren(this.element);
    this.#layOut(segments, open, place && !task.practice && openFlagging);
    const mayDiffer = this.#differences && this.element.querySelector(".output > .passage") && columns > 1;
    this.bar = new Bar(task.document, this.#rows, {
      next: () => this.#goOn(),
      goTo: (row) => this.#focus(row, row.left[0] ?? row.cells.find((cell) => cell.offsetParent)),
      showColumn: (column) => this.#showColumn(column),
      showDifferences: mayDiffer && ((on) => (keep("differences", on), this.#showDifferences())),
    }, Boolean(recall("differences")));
    this.element.prepend(this.bar.element);
    this.#rows.forEach((row) => this.#follow(row));
    this.bar.showProgress(this.#rows);
    this.#showColumn(0);
    this.#showDifferences();
    this.#listen();
  }

  #layOut(segments, open, onFlag) {
    const [first, last] = [segments.indexOf(open[0]), segments.indexOf(open.at(-1))];
    const add = (row) => (this.#rows.push(row), row.element);
    const draftOf = (segment) => this.draft.segments.get(segment.id);
    const rowOf = (segment) => (segment.id ? add(new SegmentRow(draftOf(segment), onFlag)) : contextRow(segment));
    this.element.append(
      ...contextRows(segments.slice(0, first), "before"),
      ...segments.slice(first, last + 1).map(rowOf),
      ...contextRows(segments.slice(last + 1), "after"),
      ...open.filter(ClosingRow.isNeededFor).map((segment) => add(new ClosingRow(draftOf(segment)))),
    );
    const asked = open[0].questions.filter((question) => question.about !== "document");
    // With one kind of control for each question, the instructions say enough.
    const isPlain = asked.filter((question) => !["spans", "edit"].includes(question.type)).length < 2;
    this.element.classList.toggle("plain", isPlain);
    this.element.prepend(el("p.asked", { dir: "auto" }, asked.map((question) => spaced(question.prompt))));
  }

  #follow(row) {
    row.review();
    row.screen.advance = (field) => this.#advance(row, field);
    row.draft.addEventListener("change", () => (row.review(), this.bar.showProgress(this.#rows)));
  }

  #listen() {
    const { draft, element } = this;
    draft.addEventListener("status", () => this.bar.showStatus(draft.status));
    draft.addEventListener("change", () => (showMessage(""), (this.#broughtTo = null)));
    draft.addEventListener("replaced", ({ detail }) => this.#replace(detail));
    element.addEventListener("keydown", (event) => this.#onKey(event));
    element.addEventListener("paste", ({ target }) => this.#rowAt(target) && (this.#rowAt(target).draft.pasted = true));
    const follow = () => element.style.setProperty("--bar", `${this.bar.element.offsetHeight}px`);
    new ResizeObserver(follow).observe(this.bar.element);
    follow();
  }

  /** Shows what was entered on another device. The row keeps its place. */
  #replace(draft) {
    for (const row of this.#rows.filter((one) => one.draft.task.id === draft.task.id)) {
      const hadFocus = row.element.contains(document.activeElement);
      row.show(draft);
      this.#follow(row);
      if (hadFocus) row.element.focus({ preventScroll: true });
    }
    this.bar.showProgress(this.#rows);
    this.#showDifferences();
    showMessage(say("editedElsewhere"));
  }

  #showDifferences() {
    if (this.#differences) this.#differences.show(recall("differences") ? this.#rows.map((row) => row.element) : []);
  }

  /** The segment at the top of the window stays there, though the texts above it change their length. */
  #showColumn(column) {
    const edge = this.bar.element.getBoundingClientRect().bottom;
    const top = this.#rows.find((row) => row.element.getBoundingClientRect().bottom > edge)?.element;
    const before = top?.getBoundingClientRect().top;
    this.element.dataset.column = this.#column = column;
    this.bar.showColumn(column);
    for (const area of this.element.querySelectorAll("textarea")) if (area.offsetParent) fit(area);
    if (top) scrollBy(0, top.getBoundingClientRect().top - before);
  }

  #rowAt(node) {
    return this.#rows.find((row) => row.element.contains(node));
  }

  get #here() {
    const row = this.#rowAt(document.activeElement);
    return { row, cell: row?.cells.find((cell) => cell.contains(document.activeElement)) };
  }

  #reveal(cell) {
    if (!isInColumn(cell, this.#column)) this.#showColumn(Number(cell.dataset.columns.split(" ")[0]));
  }

  #focus(row, cell = row.cells[0]) {
    this.#reveal(cell);
    const [x, y] = [scrollX, scrollY];
    row.fieldsIn(cell)[0]?.focus();
    scrollTo(x, y);
    row.element.scrollIntoView({ block: "nearest" });
    // A row may be taller than the window.
    document.activeElement.scrollIntoView({ block: "nearest" });
  }

  /** Every cell in the order of work: across the rows, or with tabs down each column. */
  get #order() {
    const all = this.#rows.flatMap((row) => row.cells.map((cell) => ({ row, cell })));
    if (!tabbed.matches) return all;
    const count = this.task.document.columns;
    const columns = [...Array(count).keys()].map((step) => (this.#column + step) % count);
    return [...new Set(columns.flatMap((column) => all.filter(({ cell }) => isInColumn(cell, column))))];
  }

  #nextLeft(from) {
    const order = this.#order;
    const start = order.findIndex(({ cell }) => cell === from) + 1;
    return [...order.slice(start), ...order.slice(0, start)].find(({ row, cell }) => row.left.includes(cell));
  }

  /** To the next cell that lacks an answer, or to the button that sends. */
  #goOn(from) {
    const next = this.#nextLeft(from);
    if (next) this.#focus(next.row, next.cell);
    else byId("submit").focus();
  }

  /** After an answer by one key, at the end of a row too: the next key would replace that answer. */
  #advance(row, field) {
    const cell = row.cells.find((one) => one.contains(field.element));
    const own = row.fieldsIn(cell);
    const following = own[own.indexOf(field) + 1];
    if (following) return following.focus();
    const next = this.#nextLeft(cell);
    if (!next) return;
    this.#focus(next.row, next.cell);
    this.#broughtTo = document.activeElement;
  }

  #onKey(event) {
    const { target, key } = event;
    if (event.defaultPrevented || isComposing(event) || event.altKey) return;
    const { row, cell } = this.#here;
    const chord = event.ctrlKey || event.metaKey;
    if (key === "Enter" && (chord || !target.matches("textarea, button, a, summary, select, audio, video"))) {
      event.preventDefault();
      // Someone who follows each answer with Enter is there already.
      if (!event.repeat && target !== this.#broughtTo) this.#goOn(cell);
      this.#broughtTo = null;
    } else if (PAGES[key] && target.matches(SIDEWAYS)) {
      event.preventDefault();
      scrollBy(0, PAGES[key] * innerHeight);
    } else if (cell && /^Arrow(Up|Down)$/.test(key)) {
      const isSideways = target.matches(SIDEWAYS);
      const goesByRow = isSideways || (!event.shiftKey && target.matches(".markable, .question"));
      const neighbour = goesByRow && this.#rows[this.#rows.indexOf(row) + (key === "ArrowUp" ? -1 : 1)];
      if (isSideways || neighbour) event.preventDefault();
      if (!neighbour) return;
      const column = tabbed.matches ? this.#column : cell.dataset.columns?.split(" ")[0];
      this.#focus(neighbour, neighbour.cells.find((one) => isInColumn(one, column)));
    }
  }

  /** Where the work is left off. A new document is read from its top. */
  start() {
    const isBegun = this.#rows.some((row) => row.draft.editedAt > 0);
    if (isBegun) return this.#goOn();
    const [{ screen, element }] = this.#rows;
    element.focus({ preventScroll: true });
    const [x, y] = [scrollX, scrollY];
    if (matchMedia("(hover: hover)").matches) screen.fields[0].focus();
    scrollTo(x, y);
  }

  /** A number goes to the cell in focus. It changes an answer only where the focus is on that very answer. */
  press(key) {
    const { row, cell } = this.#here;
    const keyed = (cell ? row.fieldsIn(cell) : []).filter((field) => field.press && (field.takesKeys?.(key) ?? true));
    const usable = keyed.filter((field) => !field.element.inert);
    const field = usable.find((one) => one.element.contains(document.activeElement)) ??
      usable.find((one) => one.problem());
    return Boolean(field?.press(key));
  }

  pointAtProblems() {
    const first = this.#order.find(({ row, cell }) => row.left.includes(cell));
    if (first) this.#reveal(first.cell);
    const rows = first ? [first.row] : this.#rows;
    return rows.some((row) => row.screen.pointAtProblems());
  }

  pointAtErrors(errors = {}) {
    return this.#rows.some((row) => {
      const own = errors[row.draft.task.id] ?? {};
      const cell = row.cells.find((one) => own[one.dataset.key]);
      if (cell) this.#reveal(cell);
      return row.screen.pointAtErrors(own);
    });
  }

  /** Gives the server every draft. */
  flush() {
    return this.draft.sync(request);
  }

  /** What `POST /work/document` takes. The time after the last edit is shared among the segments. */
  get segments() {
    const spare = this.draft.spareSeconds / this.draft.segments.size;
    const segments = {};
    for (const { draft, screen, constructor } of this.#rows) {
      const own = Object.entries(screen.answers)
        .filter((entry) => isDocumentKey(entry) === (constructor === ClosingRow));
      const answers = { ...segments[draft.task.id]?.answers, ...Object.fromEntries(own) };
      const seconds = Math.round(1000 * (draft.seconds + spare)) / 1000;
      segments[draft.task.id] = { answers, seconds, pasted: draft.pasted, edited_at: draft.editedAt };
    }
    return segments;
  }
}
