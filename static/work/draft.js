// The answers to one task so far, kept on this device at once and on the server soon after.

import { attempt } from "./api.js";
import { Clock } from "./clock.js";
import { page } from "./dom.js";
import { keep, recall } from "./storage.js";

const SYNC_MS = 1500;
const SYNC_AGAIN_MS = 7500;
export const RENEW_MS = 120000;
export const CHECK_ELSEWHERE_MS = 15000;

// Edits are dated by the server's clock, since two devices seldom agree.
const sinceResponse = performance.now() -
  (performance.getEntriesByType("navigation")?.[0]?.responseStart ?? performance.now());
const clockAheadMs = Date.now() - sinceResponse - 1000 * page.dataset.now;
export const serverTime = () => (Date.now() - clockAheadMs) / 1000;

/** Forgets what this device kept of a task, and leaves another tab's later task alone. */
export function forget(place, id) {
  if (recall(place)?.task.id === id) keep(place, null);
}

/** Fires `change` at each edit, and `outdated` when another device has edited or answered the task. */
export class Draft extends EventTarget {
  #timer;
  #intervals = [];
  #closed = false;
  #onServer;

  /** `place` is `current` or `correction`; a preview has none, and keeps nothing. */
  constructor(task, place) {
    super();
    const kept = place && recall(place);
    const local = kept?.task.id === task.id && kept.task.revision === task.revision ? kept : {};
    this.unsent = Boolean(local.unsent) && (local.editedAt ?? 0) >= (task.draft_edited_at ?? 0);
    const answers = (this.unsent ? local.answers : (task.draft ?? local.answers)) ?? task.answers ?? {};
    Object.assign(this, { task, place, answers: structuredClone(answers) });
    this.editedAt = Math.max(local.editedAt ?? 0, task.draft_edited_at ?? 0);
    this.notes = local.notes ?? {};
    this.pasted = local.pasted ?? false;
    this.touched = local.touched ?? false;
    this.#onServer = JSON.stringify(task.draft);
    const texts = [task.source, task.reference, ...[...task.outputs, ...task.context].map((one) => one.text)];
    this.clock = new Clock(local.seconds ?? task.seconds ?? 0, texts.join("").length);
    if (place !== "current") return;
    this.#write();
    this.sync();
    let seen = this.clock.seconds;
    const renew = () => {
      if (this.clock.seconds > seen) attempt("POST", `/${task.id}/renew`);
      seen = this.clock.seconds;
    };
    let lastEdit = this.editedAt;
    const checkIfQuiet = () => (lastEdit === this.editedAt ? this.checkElsewhere() : (lastEdit = this.editedAt));
    this.#intervals = [setInterval(renew, RENEW_MS), setInterval(checkIfQuiet, CHECK_ELSEWHERE_MS)];
  }

  get({ key, name, part }) {
    const value = this.answers[key]?.[name];
    return part ? value?.[part] : value;
  }

  /** Give a question its starting value, which is not yet work to keep. */
  preset({ key, name }, value) {
    (this.answers[key] ??= {})[name] ??= value;
  }

  /** Take out what the server filled in, which is no edit. */
  withdraw({ key, name, part }) {
    if (part) delete this.answers[key]?.[name]?.[part];
    else delete this.answers[key]?.[name];
  }

  set({ key, name, part }, value) {
    const entry = (this.answers[key] ??= {});
    if (part) (entry[name] ??= {})[part] = value;
    else entry[name] = value;
    this.unsent = this.touched = true;
    // Whatever the clock says, an edit is later than the one it was made on.
    this.editedAt = Math.max(serverTime(), this.editedAt + 0.001);
    this.dispatchEvent(new Event("change"));
    this.#write();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.sync(), SYNC_MS);
  }

  /** Keep something that is no answer, such as a chat message half typed. */
  note(name, value) {
    this.notes[name] = value;
    this.#write();
  }

  /** Keeps the time spent, unless another tab of this browser has gone further. */
  save() {
    const kept = this.place && recall(this.place);
    if (kept?.task.id === this.task.id && !(kept.editedAt > this.editedAt)) this.#write();
  }

  #write() {
    if (!this.place || this.#closed) return;
    const { task, answers, notes, pasted, unsent, touched, editedAt } = this;
    keep(this.place, { task, answers, notes, pasted, unsent, touched, editedAt, seconds: this.clock.seconds });
  }

  async sync() {
    if (this.place !== "current" || !this.unsent || this.#closed) return;
    const { answers, editedAt } = this;
    const sent = JSON.stringify(answers);
    const { status } = await attempt("PUT", `/${this.task.id}/draft`, { answers, edited_at: editedAt });
    if (editedAt !== this.editedAt) return;
    if (status === 0 || status >= 500) this.#timer = setTimeout(() => this.sync(), SYNC_AGAIN_MS);
    if (![204, 409].includes(status)) return;
    this.unsent = false;
    this.#onServer = sent;
    this.save();
    if (status === 409) this.checkElsewhere();
  }

  /** Asks what has become of the task elsewhere. It stores nothing that was not edited here. */
  async checkElsewhere() {
    if (this.place !== "current" || document.hidden) return;
    if (this.unsent) await this.sync();
    const { editedAt, unsent } = this;
    if (unsent || this.#closed) return;
    const { status, body } = await attempt("GET", `/${this.task.id}/draft`);
    if (editedAt !== this.editedAt || this.#closed || ![200, 404].includes(status)) return;
    const isEdited = body.draft && JSON.stringify(body.draft) !== this.#onServer;
    if (!body.open || isEdited) this.dispatchEvent(new CustomEvent("outdated", { detail: body }));
  }

  /** Stop working on it. It stays on this device unless it is discarded. */
  close({ discard = false } = {}) {
    if (this.#closed) return;
    this.save();
    if (discard && this.place) forget(this.place, this.task.id);
    else this.sync();
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#intervals.forEach(clearInterval);
  }
}
