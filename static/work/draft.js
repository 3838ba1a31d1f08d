// The answers to one task so far, kept on this device at once and on the server soon after.

import { attempt } from "./api.js";
import { Clock } from "./clock.js";
import { keep, recall } from "./storage.js";

const SYNC_MS = 1500;
const RENEW_MS = 120000;

export class Draft extends EventTarget {
  #timer;
  #renewal;
  #edits = 0;
  #closed = false;

  /** `place` is `current` or `correction`; a preview has none, and keeps nothing. */
  constructor(task, place) {
    super();
    const kept = place && recall(place);
    const local = kept?.task.id === task.id && kept.task.revision === task.revision ? kept : {};
    // What this device has already sent may since have been changed on another.
    const answers = (local.unsent ? local.answers : (task.draft ?? local.answers)) ?? task.answers ?? {};
    Object.assign(this, { task, place, answers: structuredClone(answers) });
    this.notes = local.notes ?? {};
    this.pasted = local.pasted ?? false;
    this.unsent = local.unsent ?? false;
    this.touched = local.touched ?? false;
    const texts = [task.source, task.reference, ...[...task.outputs, ...task.context].map((one) => one.text)];
    this.clock = new Clock(local.seconds ?? task.seconds ?? 0, texts.join("").length);
    if (place !== "current") return;
    if (this.unsent) this.sync();
    let seen = this.clock.seconds;
    this.#renewal = setInterval(() => {
      if (this.clock.seconds > seen) attempt("PUT", `/${task.id}/draft`, { answers: this.answers });
      seen = this.clock.seconds;
    }, RENEW_MS);
  }

  get({ key, name, part }) {
    const value = this.answers[key]?.[name];
    return part ? value?.[part] : value;
  }

  /** Give a question its starting value, which is not yet work to keep. */
  preset({ key, name }, value) {
    (this.answers[key] ??= {})[name] ??= value;
  }

  set({ key, name, part }, value) {
    const entry = (this.answers[key] ??= {});
    if (part) (entry[name] ??= {})[part] = value;
    else entry[name] = value;
    this.unsent = this.touched = true;
    this.#edits++;
    this.dispatchEvent(new Event("change"));
    this.save();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.sync(), SYNC_MS);
  }

  /** Keep something that is no answer, such as a chat message half typed. */
  note(name, value) {
    this.notes[name] = value;
    this.save();
  }

  save() {
    if (!this.place || this.#closed) return;
    const { task, answers, notes, pasted, unsent, touched } = this;
    keep(this.place, { task, answers, notes, pasted, unsent, touched, seconds: this.clock.seconds });
  }

  async sync() {
    if (this.place !== "current" || !this.unsent || this.#closed) return;
    const edits = this.#edits;
    const { status } = await attempt("PUT", `/${this.task.id}/draft`, { answers: this.answers });
    if (edits !== this.#edits) return;
    if (status === 0 || status >= 500) this.#timer = setTimeout(() => this.sync(), 5 * SYNC_MS);
    else if (status < 300) this.unsent = false;
    this.save();
  }

  submission() {
    const revision = this.place === "correction" ? this.task.revision + 1 : 0;
    return { answers: this.answers, seconds: this.clock.seconds, revision, pasted: this.pasted };
  }

  /** Stop working on it. It stays on this device unless it is discarded. */
  close({ discard = false } = {}) {
    if (this.#closed) return;
    this.save();
    if (discard && this.place) keep(this.place, null);
    this.#closed = true;
    clearTimeout(this.#timer);
    clearInterval(this.#renewal);
  }
}
