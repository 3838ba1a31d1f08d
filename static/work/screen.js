// One task on the page: its fields, the keys that answer them, and what is still missing.

import { Conditions } from "./conditions.js";
import { button, el, newId, say } from "./dom.js";
import { layOut } from "./layout.js";

const types = {};

export function loadQuestionTypes() {
  const templates = [...document.querySelectorAll("template[data-type]")];
  return Promise.all(templates.map(async ({ dataset }) => (types[dataset.type] = await import(dataset.script))));
}

/** A question type's script exports `mount(question, screen)`, which adds its fields. */
export class Screen {
  #fields = new Map();
  #isLocked = false;
  #conditions = new Conditions(this, () => [...this.#fields.values()]);

  /** A row of a document has its own way to `arrange` the texts, and only some of its task's questions. */
  constructor(draft, root, { task = draft.task, arrange = layOut } = {}) {
    const places = arrange(task, root, () => this.#followMedia(), { forAnswering: true });
    Object.assign(this, { draft, root, task }, places);
    /** Called with the number and the element of each reply in a live chat. */
    this.onReply = [];
    /** Called once the task is laid out, before anyone sees it. */
    this.onReady = [];
    for (const question of this.task.questions) {
      this.#conditions.watch(question, () => types[question.type].mount(question, this));
    }
    this.onReply.push(() => this.#conditions.paint());
    if (this.task.chat) types.chat.mount(this.task.chat, this);
    for (const ready of this.onReady) ready();
    this.#conditions.paint();
    for (const before of root.querySelectorAll(".segments.before")) before.scrollTop = before.scrollHeight;
    draft.addEventListener("change", () => (this.#conditions.paint(), this.#clearMended()));
    this.#followMedia();
  }

  get #unseenMedia() {
    return this.root.querySelector(".media-frame:not([data-state=ready])");
  }

  #followMedia() {
    const wasLocked = this.#isLocked;
    this.#isLocked = Boolean(this.#unseenMedia || this.task.final);
    for (const element of this.#fields.keys()) element.inert = this.#isLocked;
    if (wasLocked && !this.#isLocked && [this.root, document.body].includes(document.activeElement)) this.start();
  }

  /** The answers to send, without those to hidden questions and the starting value of one that was passed over. */
  get answers() {
    const answers = structuredClone(this.draft.answers);
    for (const { key, name, isUnanswered } of this.fields) if (isUnanswered?.()) delete answers[key][name];
    for (const { key, name, part } of [...this.#fields.values()].filter((field) => field.element.hidden)) {
      const { type, each } = this.task.questions.find((question) => question.name === name);
      for (const entry of type === "rank" ? Object.values(answers) : [answers[key]]) {
        if (each || (part && type !== "rank")) delete entry?.[name]?.[part];
        else delete entry?.[name];
      }
    }
    return answers;
  }

  /** Calls `build({key, name, part}, parent, prompt)` for everything that a question is asked of. */
  forEach(question, build) {
    const { name, about, each, prompt } = question;
    const keys = about === "screen" ? ["task"] : this.task.outputs.map((output) => output.key);
    for (const key of keys) {
      const parent = keys.length > 1 ? this.outputs[key].card : this.questions;
      const parts = question.parts_of?.[key] ?? question.parts;
      if (each === "turn" && this.task.chat) {
        this.onReply.push((part, turn) => build({ key, name, part }, turn, prompt));
      } else if (each === "turn") {
        for (const { id: part } of parts) {
          const slot = this.slots[`${key} ${part}`];
          build({ key, name, part }, slot ?? parent, slot ? prompt : `${say("turn", { number: part })}: ${prompt}`);
        }
      } else if (parts) {
        const group = el("div.parts", {}, el("p.prompt", { dir: "auto" }, prompt));
        parent.append(group);
        const worded = (part) => (["check", "claim"].includes(each) && this.outputs[key]?.statement(part)) || part.text;
        for (const part of parts) build({ key, name, part: part.id }, group, worded(part), part);
      } else {
        build({ key, name }, parent, prompt);
      }
    }
  }

  /**
   * Adds a field around `content`. `problem()` says what blocks a submit, by default no answer.
   * `press(key)` answers by one key and says whether it did; `focus()` goes to where work is left,
   * and `point()`, if there is one, to the problem. `clear()` takes back an optional answer.
   */
  field(question, at, parent, prompt, content, behaviour = {}) {
    const error = el("p.error", { id: newId() });
    const optional = !question.required && el("span.badge.plain", {}, say("optional"));
    const element = el(
      `fieldset.question.${question.type}`,
      {
        tabindex: -1,
        "data-key": at.key,
        "data-question": at.name,
        "data-part": at.part,
        "aria-describedby": error.id,
      },
      prompt && el("legend.prompt", { dir: "auto" }, prompt, optional),
      question.hint && !at.part && el("p.help", { dir: "auto" }, question.hint),
      content,
      error,
    );
    const field = {
      ...at,
      element,
      error,
      problem: () => question.required && this.draft.get(at) === undefined && say("missing"),
      focus: () => element.focus(),
      ...behaviour,
    };
    if (!question.required && field.clear) error.before(this.#clearButton(field));
    parent.append(element);
    this.#fields.set(element, field);
    return field;
  }

  #clearButton(field) {
    const clear = button(".quiet.small", () => (field.clear(), field.focus()), say("clear"));
    const paint = () => (clear.hidden = (field.read ? field.read() : this.draft.get(field)) === undefined);
    this.draft.addEventListener("change", paint);
    paint();
    return clear;
  }

  get fields() {
    const usable = [...this.root.querySelectorAll(".question")].filter((one) =>
      !one.disabled && !one.closest("[hidden]")
    );
    return usable.map((element) => this.#fields.get(element));
  }

  /** Put the keyboard where the work starts. */
  start() {
    this.root.focus({ preventScroll: true });
    this.fields.find((field) => field.start)?.start();
    this.#markNext();
  }

  /** Offers a key to the field in focus, then to the first that lacks an answer. */
  press(key) {
    if (this.#isLocked) return false;
    const focused = this.#keyed(key).find((field) => field.element.contains(document.activeElement));
    return Boolean((focused ?? this.#next(key) ?? this.#keyed(key)[0])?.press(key));
  }

  #keyed(key) {
    return this.fields.filter((field) => field.press && (field.takesKeys?.(key) ?? true));
  }

  #next(key) {
    return this.#keyed(key).find((field) => field.problem());
  }

  #markNext() {
    const next = this.#next();
    for (const [element, field] of this.#fields) element.classList.toggle("next", field === next);
  }

  advance(from) {
    const { fields } = this;
    fields[fields.indexOf(from) + 1]?.focus();
  }

  /** Points at whatever blocks a submit, and says whether anything does. */
  pointAtProblems() {
    this.#unseenMedia?.scrollIntoView({ block: "nearest" });
    if (this.#isLocked) return true;
    this.draft.dispatchEvent(new Event("submit"));
    return this.#point((field) => field.problem());
  }

  /** Shows the server's `errors`, and says whether any belonged to a field. */
  pointAtErrors(errors = {}) {
    return this.#point((field) => errors[field.key]?.[field.name]);
  }

  #point(problemOf) {
    const wrong = this.fields.filter((field) => (field.error.textContent = problemOf(field) || ""));
    (wrong[0]?.point ?? wrong[0]?.focus)?.();
    wrong[0]?.element.scrollIntoView({ block: "nearest" });
    return wrong.length > 0;
  }

  #clearMended() {
    for (const field of this.#fields.values()) {
      if (field.element.disabled || field.element.hidden || !field.problem()) field.error.textContent = "";
    }
    this.#markNext();
  }
}
