// The errors marked in one output, with their history.

export const coverTheSame = (one, other) =>
  one.side !== "missing" && ["side", "start", "end"].every((name) => one[name] === other[name]);

const MOST_UNDONE = 100;

export class Marks {
  #past = [];
  #future = [];

  /** `onChange` is called before the draft hears of a change. */
  constructor(draft, at, onChange) {
    Object.assign(this, { draft, at, onChange });
  }

  get spans() {
    return this.draft.get(this.at);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  /** The marks that hold a stretch of text, the shortest first. */
  over({ side, start, end }) {
    const holding = this.spans.filter((span) => span.side === side && span.start <= start && end <= span.end);
    return holding.sort((a, b) => a.end - a.start - (b.end - b.start));
  }

  get isDoubled() {
    return this.spans.some((span, index) =>
      this.spans.slice(0, index).some((one) => coverTheSame(one, span) && one.category === span.category)
    );
  }

  /** Puts `span` in the place of `old`. Without the one it removes, and without the other it adds. */
  replace(old, span) {
    this.#past = [...this.#past.slice(1 - MOST_UNDONE), this.spans];
    this.#future = [];
    this.#store((old ? this.spans.map((one) => (one === old ? span : one)) : [...this.spans, span]).filter(Boolean));
  }

  undo() {
    this.#restore(this.#past, this.#future);
  }

  redo() {
    this.#restore(this.#future, this.#past);
  }

  #restore(from, to) {
    if (from.length === 0) return;
    to.push(this.spans);
    this.#store(from.pop());
  }

  #store(spans) {
    this.draft.answers[this.at.key][this.at.name] = spans;
    this.onChange();
    this.draft.set(this.at, spans);
  }
}
