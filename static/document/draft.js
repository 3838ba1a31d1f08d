// The answers to a document so far. Each segment has a draft of its own, so that two devices can only
// overrule each other within one segment.

import { attempt, request } from "../work/api.js";
import { Clock } from "../work/clock.js";
import { CHECK_ELSEWHERE_MS, RENEW_MS, serverTime } from "../work/draft.js";
import { keep, recall } from "../work/storage.js";

const SYNC_MS = 1000;
const SYNC_AGAIN_MS = 5000;

/** Edits stay on this device until the server has them. Other tabs write here too. */
function keepUnsent(id, edit) {
  const all = { ...recall("unsent"), [id]: edit };
  keep("unsent", Object.values(all).some(Boolean) ? all : null);
}

async function deliver(send, id, edit) {
  const { status } = await send("PUT", `/${id}/draft`, edit);
  const isOver = [204, 404, 409].includes(status);
  if (isOver && recall("unsent")?.[id]?.edited_at === edit.edited_at) keepUnsent(id, undefined);
  return isOver && status;
}

/** Before any work is fetched, so that the server's drafts are the latest. */
export async function deliverUnsent() {
  for (const [id, edit] of Object.entries(recall("unsent") ?? {})) await deliver(request, id, edit);
}

/** What the question types know as a draft. */
class SegmentDraft extends EventTarget {
  unsent = false;

  constructor(task, onEdit) {
    super();
    const { page: { notes = {}, seconds = 0, pasted = false } = {}, ...answers } = structuredClone(task.draft) ?? {};
    Object.assign(this, { task, onEdit, answers, notes, seconds, pasted });
    this.editedAt = task.draft_edited_at ?? 0;
    this.onServer = JSON.stringify(task.draft ?? null);
  }

  /** As the server keeps it: the answers, and what the page needs to show them again. */
  get edit() {
    const { answers, notes, seconds, pasted } = this;
    return { answers: { ...answers, page: { notes, seconds, pasted } }, edited_at: this.editedAt };
  }

  get({ key, name }) {
    return this.answers[key]?.[name];
  }

  preset({ key, name }, value) {
    (this.answers[key] ??= {})[name] ??= value;
  }

  withdraw({ key, name }) {
    delete this.answers[key]?.[name];
  }

  set({ key, name }, value) {
    (this.answers[key] ??= {})[name] = value;
    this.unsent = true;
    // Whatever the clock says, an edit is later than the one it was made on.
    this.editedAt = Math.max(serverTime(), this.editedAt + 0.001);
    this.dispatchEvent(new Event("change"));
    this.onEdit(this);
  }

  note(name, value) {
    this.notes[name] = value;
  }
}

/**
 * Fires `change` at each edit, `status` when `status` changes, `replaced` with a segment's draft that
 * comes from another device, and `outdated` when the screen itself is another by now.
 */
export class DocumentDraft extends EventTarget {
  /** By task id. */
  segments = new Map();
  /** `saved`, `saving` or `keptHere`. */
  status = "saved";
  #counted = 0;
  #timer;
  #intervals = [];
  #closed = false;

  /** A preview has no `place`, and keeps nothing. */
  constructor(id, tasks, place) {
    super();
    Object.assign(this, { id, place });
    for (const task of tasks) this.#add(task);
    const length = ({ source, outputs }) => [source, ...outputs.map((one) => one.text)].join("").length;
    const reading = place && recall("reading");
    // Silence is allowed for as long as one segment takes to read, not for the whole document.
    this.clock = new Clock(reading?.id === id ? reading.seconds : 0, Math.max(...tasks.map(length)));
    if (!place) return;
    let seen = this.clock.seconds;
    const renew = () => {
      if (this.clock.seconds > seen) attempt("POST", `/${tasks[0].id}/renew`);
      seen = this.clock.seconds;
    };
    this.#intervals = [setInterval(renew, RENEW_MS), setInterval(() => this.checkElsewhere(), CHECK_ELSEWHERE_MS)];
  }

  #add(task) {
    const draft = new SegmentDraft(task, (edited) => this.#onEdit(edited));
    this.segments.set(task.id, draft);
    return draft;
  }

  /** The time since the last edit, which belongs to no segment yet. */
  get spareSeconds() {
    return Math.max(0, this.clock.seconds - this.#counted);
  }

  #onEdit(draft) {
    const spare = this.spareSeconds;
    draft.seconds = Math.round(1000 * (draft.seconds + spare)) / 1000;
    this.#counted += spare;
    this.dispatchEvent(new Event("change"));
    if (!this.place || this.#closed) return;
    keepUnsent(draft.task.id, draft.edit);
    keep("reading", null);
    if (this.status === "saved") this.#setStatus("saving");
    // Not put off by further edits: someone may type for minutes on end.
    this.#timer ??= setTimeout(() => this.sync(), SYNC_MS);
  }

  #setStatus(status) {
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }

  get #unsent() {
    return [...this.segments.values()].filter((draft) => draft.unsent);
  }

  save() {
    if (this.place && !this.#closed) keep("reading", { id: this.id, seconds: this.spareSeconds });
  }

  /** One try for each edited segment, or with `request` as many as it takes. */
  async sync(send = attempt) {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.place || this.#closed) return;
    const statuses = await Promise.all(this.#unsent.map(async (draft) => {
      const edit = structuredClone(draft.edit);
      const status = await deliver(send, draft.task.id, edit);
      if (status === 204) draft.onServer = JSON.stringify(edit.answers);
      if (status && draft.editedAt === edit.edited_at) draft.unsent = false;
      return status;
    }));
    if (this.#closed) return;
    const hasFailed = statuses.includes(false);
    this.#setStatus(hasFailed ? "keptHere" : this.#unsent.length > 0 ? "saving" : "saved");
    if (hasFailed) this.#timer ??= setTimeout(() => this.sync(), SYNC_AGAIN_MS);
    else if (statuses.some((status) => status !== 204)) this.checkElsewhere();
  }

  /** Asks what has become of the document elsewhere. */
  async checkElsewhere() {
    if (!this.place || document.hidden || this.#closed) return;
    const settled = [...this.segments.values()].filter((draft) => !draft.unsent)
      .map((draft) => [draft, draft.editedAt]);
    if (this.status === "keptHere") this.sync();
    const { status, body } = await attempt("GET", "/document");
    if (status !== 200 || this.#closed) return;
    if ([...this.segments.keys()].some((id) => !body.segments[id])) {
      this.dispatchEvent(new CustomEvent("outdated", { detail: { open: false } }));
      return;
    }
    for (const [draft, editedAt] of settled) {
      const { id } = draft.task;
      const isAsItWas = this.segments.get(id) === draft && draft.editedAt === editedAt;
      if (!isAsItWas || JSON.stringify(body.segments[id].draft) === draft.onServer) continue;
      this.dispatchEvent(new CustomEvent("replaced", { detail: this.#add({ ...draft.task, ...body.segments[id] }) }));
    }
  }

  /** Edits that the server lacks stay on this device, until the next work is fetched. */
  close() {
    this.save();
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#intervals.forEach(clearInterval);
  }
}
