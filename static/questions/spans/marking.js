// Selecting words on one screen, and turning them into marks.

import { button, el, say } from "../../work/dom.js";
import { Markable } from "./markable.js";
import { focusMenu, hideMenu, pressMenu, showMenu } from "./menu.js";
import { coverTheSame } from "./marks.js";

const markings = new WeakMap();
let isTouching = false;

export class Marking {
  /** `{side, start, end}`, or null. */
  selection = null;
  #span = null;
  #anchor = null;
  #isNative = false;
  #source = null;
  #outputs = [];
  #output = null;

  constructor(question, screen) {
    this.question = question;
    this.status = el("span.visually-hidden", { role: "status" });
    if (question.sides.includes("source")) this.#source = this.#offer("source", screen.source, screen.task.source);
  }

  /** `output` has `name`, `marks`, `card`, and the `element` that shows its `text`. */
  add(output) {
    const isMarkable = this.question.sides.includes("output");
    output.markable = isMarkable && this.#offer("output", output.element, output.text, output);
    this.#outputs.push(output);
    this.#output ??= output;
    this.listenIn(output.card, output);
    output.card.addEventListener("focusin", () => this.#turnTo(output));
  }

  listenIn(element, output) {
    element.addEventListener("keydown", (event) => this.#onKey(event, output));
  }

  isSelecting = (output) => output === this.#output && Boolean(this.selection) && !this.#span;
  isHigh = (span) => span.severity !== this.question.severities[0].value;

  quote(output, span) {
    return span.side === "missing" ? say("omission") : (this.#textOf(output, span.side)?.slice?.(span) ?? "");
  }

  paint(output) {
    for (const side of output === this.#output ? ["output", "source"] : ["output"]) {
      const own = output.marks.spans.filter((span) => span.side === side);
      const selection = output === this.#output && this.selection?.side === side && !this.#isNative && this.selection;
      const drawn = own.map((span) => ({ ...span, isHigh: this.isHigh(span) }));
      this.#textOf(output, side)?.paint?.(drawn, selection);
    }
  }

  /** Opens the controls for a stretch, or for the mark `span`: at its words, or else at `anchor`. */
  select(output, selection, { span = null, anchor = null } = {}) {
    const before = this.#output;
    [this.#output, this.selection, this.#span, this.#anchor] = [output, selection, span, anchor];
    this.#isNative = false;
    if (before !== output) this.paint(before);
    this.paint(output);
    this.status.textContent = selection ? this.quote(output, selection) : "";
    if (selection) this.#show();
    else hideMenu(this);
    output.onSelect();
  }

  open(output, span, anchor) {
    const { side, start, end } = span;
    this.select(output, { side, start, end }, { span, anchor });
  }

  #textOf(output, side) {
    return { output: output.markable, source: this.#source }[side];
  }

  /** The source shows the marks of the output that is being worked on. */
  #turnTo(output) {
    if (output !== this.#output) this.select(output, null);
  }

  #offer(side, element, text, output) {
    if (!element || !text?.trim()) return null;
    const owner = () => output ?? this.#shownOutput();
    const markable = new Markable(element, text, (range) => this.select(owner(), { ...range, side }));
    Object.assign(element, { role: "application", ariaLabel: text, ariaDescription: say("spanKeys") });
    element.addEventListener("click", (event) => this.#onClick(event, owner(), side), { capture: true });
    markings.set(element, () => this.#followNativeSelection(owner(), side));
    if (!output) element.parentNode.addEventListener("keydown", (event) => this.#onKey(event, owner()));
    return markable;
  }

  /** Where the outputs are tabs, the one in view. */
  #shownOutput() {
    return [this.#output, ...this.#outputs].find((one) => one.card.offsetParent) ?? this.#output;
  }

  /** A long press selects with the browser's handles, which a repaint would take away. */
  #followNativeSelection(output, side) {
    if (this.selection && !this.#isNative) return;
    [this.#output, this.selection, this.#span, this.#anchor] = [output, { side }, null, null];
    this.#isNative = true;
    this.#show();
  }

  #onClick(event, output, side) {
    const piece = event.target.closest("[data-severity]");
    if (!piece || this.isSelecting(output) || !getSelection().isCollapsed) return;
    event.stopPropagation();
    const start = Number(piece.dataset.start);
    const marks = output.marks.over({ side, start, end: start + 1 });
    // Another click on marks that overlap goes to the next of them.
    if (marks.length > 0) this.open(output, marks[(marks.indexOf(this.#span) + 1) % marks.length]);
  }

  #onKey(event, output) {
    if (event.defaultPrevented || event.target.matches("textarea, input[type=text]")) return;
    const isOpen = output === this.#output && this.selection;
    const marked = isOpen && (this.#span ?? output.marks.over(this.selection)[0]);
    const isZ = event.key.toLowerCase() === "z" || (event.code === "KeyZ" && !/^[a-z]$/i.test(event.key));
    if ((event.ctrlKey || event.metaKey) && isZ) this.goThroughHistory(output, event.shiftKey ? "redo" : "undo");
    else if (!isOpen) return;
    else if (event.key === "Escape") this.#close(true);
    else if (marked && ["Delete", "Backspace"].includes(event.key)) this.#remove(marked);
    else if (marked && !this.#span && event.key === "Enter" && event.target.matches(".markable")) {
      this.open(output, marked);
    } else if (!pressMenu(event)) return;
    event.preventDefault();
  }

  goThroughHistory(output, direction) {
    this.select(output, null);
    const hadFocus = document.activeElement;
    output.marks[direction]();
    if (!hadFocus.offsetParent) this.#home(output, "output").focus({ preventScroll: true });
  }

  #home(output, side) {
    return (this.#textOf(output, side) || output.markable)?.element ?? output.fallback();
  }

  #close(withFocus) {
    const home = this.#home(this.#output, this.selection?.side);
    if (this.#isNative) getSelection().removeAllRanges();
    this.select(this.#output, null);
    if (withFocus) home.focus({ preventScroll: true });
  }

  #remove(span) {
    const { marks } = this.#output;
    this.#close(true);
    marks.replace(span, null);
  }

  #choose(chosen) {
    if (this.#isNative) this.#textOf(this.#output, this.selection.side).takeNativeSelection();
    if (this.#isNative) return this.#close(true);
    const [output, selection, anchor] = [this.#output, this.selection, this.#anchor];
    const { marks } = output;
    // The same words are the same error, unless they are given another category.
    const isTheSame = (one) => coverTheSame(one, selection) && [one.category, undefined].includes(chosen.category);
    const old = this.#span ?? marks.spans.findLast(isTheSame);
    const span = { ...selection, category: "", ...old, ...chosen };
    this.#close(true);
    marks.replace(old, span);
    if (this.question.categories.length > 0 && !span.category) this.open(output, span, anchor && output.omission);
  }

  #show() {
    const [output, span, { side }] = [this.#output, this.#span, this.selection];
    const text = this.#anchor ?? this.#textOf(output, side).element;
    const rectangles = () => {
      const native = getSelection();
      if (this.#isNative) return native.rangeCount > 0 ? [...native.getRangeAt(0).getClientRects()] : [];
      const pieces = this.#anchor ? [text] : [...text.querySelectorAll(".selected")];
      return pieces.flatMap((piece) => [...piece.getClientRects()]);
    };
    const second = () => this.select(output, this.selection, { anchor: this.#anchor });
    const mayAddSecond = span?.category && side !== "missing";
    showMenu(this.question, {
      owner: this,
      text,
      span,
      isNative: this.#isNative,
      place: rectangles,
      label: say(span ? "changeMark" : "markAs"),
      choose: (chosen) => this.#choose(chosen),
      close: (withFocus) => this.#close(withFocus),
      before: side === "source" && !span && !this.#isNative && this.#outputs.length > 1 && this.#outputChoice(),
      after: [
        span && button(".quiet.danger", () => this.#remove(span), say("remove")),
        mayAddSecond && button(".quiet", second, say("addSecond")),
      ].filter(Boolean),
    });
    if (this.#anchor) focusMenu();
  }

  /** An error that is marked in the source belongs to one of the outputs. */
  #outputChoice() {
    return el(
      "div.choices",
      {},
      this.#outputs.map((output) =>
        Object.assign(button(".small", () => this.select(output, this.selection), output.name), {
          ariaPressed: String(output === this.#output),
        })
      ),
    );
  }
}

document.addEventListener("pointerdown", (event) => (isTouching = event.pointerType !== "mouse"), { capture: true });
document.addEventListener("selectionchange", () => {
  const { isCollapsed, anchorNode } = getSelection();
  if (isTouching && !isCollapsed) markings.get(anchorNode.parentElement?.closest(".markable"))?.();
});
