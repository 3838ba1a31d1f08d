// A text in which a stretch can be selected by mouse, touch or keys. Offsets count code points.

import { el } from "../../work/dom.js";
import { overlap, repaint, runsIn, stretchOf } from "../../work/runs.js";

const BY_LETTER = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;

const SEGMENTERS = Object.fromEntries(
  ["word", "grapheme"].map((granularity) => [granularity, new Intl.Segmenter(undefined, { granularity })]),
);

/** `{start, end, text}` for each word or each letter. A letter keeps its accents and joiners, and a formula is one. */
function split(run, granularity) {
  if (run.math) return [run];
  let end = run.start;
  return [...SEGMENTERS[granularity].segment(run.text)].map(({ segment }) => (
    { start: end, end: end += [...segment].length, text: segment }
  ));
}

export class Markable {
  #anchor = null;
  #cursor = null;
  #letters;
  #drawn;
  #runs;
  #painted = [[], null];

  /** `onSelect` gets `{start, end}`. */
  constructor(element, text, onSelect) {
    Object.assign(this, { element, onSelect, points: [...text] });
    this.#findWords();
    element.addEventListener("redraw", () => (this.#findWords(), this.paint(...this.#painted)));
    element.classList.add("markable");
    element.tabIndex = 0;
    element.addEventListener("keydown", (event) => this.#onKey(event));
    element.addEventListener("click", (event) => this.#onTap(event));
    // A drag may well end outside the text.
    element.addEventListener(
      "mousedown",
      () => addEventListener("mouseup", () => this.takeNativeSelection(), { once: true }),
    );
  }

  #findWords() {
    [this.#runs, this.#letters, this.#drawn] = [runsIn(this.element), null, null];
    this.words = this.#runs.flatMap((run) => split(run, "word"))
      .flatMap((word) => (BY_LETTER.test(word.text) ? split(word, "grapheme") : word))
      .filter((word) => word.text.trim());
  }

  /** Split when first needed: a document has hundreds of texts. */
  get letters() {
    return (this.#letters ??= this.#runs.flatMap((run) => split(run, "grapheme")));
  }

  slice({ start, end }) {
    return this.points.slice(start, end).join("");
  }

  /** Draws `spans`, each with `isHigh`, and the `selection`, if it is in this text. */
  paint(spans, selection) {
    if (!selection) this.#anchor = null;
    // Focus comes between a press and its click, which is lost if the word is replaced meanwhile.
    const drawing = JSON.stringify([spans, selection || null]);
    if (drawing === this.#drawn) return;
    this.#drawn = drawing;
    this.#painted = [spans, selection];
    repaint(this.#runs, [...this.words, ...spans, ...(selection ? [selection] : [])], (stretch, content) => {
      const marks = spans.filter((span) => overlap(span, stretch));
      const severity = marks.length > 0 && (marks.some((one) => one.isHigh) ? "high" : "low");
      const piece = el("span", { "data-start": stretch.start, "data-severity": severity }, content);
      piece.classList.toggle("overlap", marks.length > 1);
      piece.classList.toggle("selected", Boolean(selection) && overlap(selection, stretch));
      return piece;
    });
  }

  /** Turns what the browser has selected here, by a drag or a long press, into our selection. */
  takeNativeSelection() {
    const native = getSelection();
    if (native.isCollapsed || !native.containsNode(this.element, true)) return;
    const stretch = stretchOf(this.#runs, native.getRangeAt(0));
    const letters = stretch ? this.letters.filter((one) => overlap(one, stretch)) : [];
    const visible = letters.filter((one) => one.text.trim());
    // A stray space can be an error itself.
    const chosen = visible.length > 0 ? visible : letters;
    if (chosen.length === 0) return;
    native.removeAllRanges();
    this.#select(chosen[0], chosen.at(-1));
  }

  #select(anchor, cursor) {
    [this.#anchor, this.#cursor] = [anchor, cursor];
    this.onSelect({ start: Math.min(anchor.start, cursor.start), end: Math.max(anchor.end, cursor.end) });
  }

  #onTap({ target }) {
    const start = Number(target.closest("[data-start]")?.dataset.start);
    const word = this.words.find((one) => one.start <= start && start < one.end);
    if (word && target.isConnected) this.#select(this.#anchor ?? word, word);
  }

  /** The word nearest to the cursor on the line above or below, if there is such a line. */
  #wordOnNextLine(down) {
    const boxOf = (word) => this.element.querySelector(`[data-start="${word.start}"]`)?.getClientRects()[0];
    const here = boxOf(this.words.findLast((word) => word.start <= this.#cursor.start) ?? this.words[0]);
    const gap = (box) => (down ? box.top - here.top : here.top - box.top);
    const beyond = this.words.map((word) => ({ word, box: boxOf(word) })).filter(({ box }) =>
      box && gap(box) > here.height / 2
    );
    const nearest = Math.min(...beyond.map(({ box }) => gap(box)));
    const sideways = ({ box }) => Math.abs(box.left + box.right - here.left - here.right);
    const line = beyond.filter(({ box }) => gap(box) < nearest + here.height / 2);
    return line.sort((a, b) => sideways(a) - sideways(b))[0]?.word;
  }

  #onKey(event) {
    if (event.ctrlKey || event.metaKey) return;
    const down = { ArrowDown: true, ArrowUp: false }[event.key];
    if (down !== undefined) {
      // With nothing selected, or past the last line, the key is left to the page.
      const word = this.#anchor && this.#wordOnNextLine(down);
      if (word) this.#moveTo(word, event);
      return;
    }
    const isRtl = getComputedStyle(this.element).direction === "rtl";
    const forwards = { ArrowRight: !isRtl, ArrowLeft: isRtl, Home: true, End: false }[event.key];
    if (forwards === undefined) return;
    event.preventDefault();
    const steps = event.altKey ? this.letters : this.words;
    const from = event.key.startsWith("Arrow") && this.#cursor;
    const next = forwards
      ? steps.find((one) => !from || one.end > from.end)
      : steps.findLast((one) => !from || one.start < from.start || (event.shiftKey && one.end < from.end));
    const cursor = next ?? this.#cursor;
    if (cursor) this.#moveTo(cursor, event);
  }

  #moveTo(cursor, event) {
    event.preventDefault();
    // Only the anchor's first letter is fixed, so that a selection can shrink to part of a word.
    const anchor = event.shiftKey && this.#anchor;
    const fixed = anchor && cursor.end > anchor.start ? this.letters.find((one) => one.start === anchor.start) : anchor;
    this.#select(fixed || cursor, cursor);
    this.element.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }
}
