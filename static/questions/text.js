import { el, fit, say, TARGET } from "../work/dom.js";

/** A text area that holds the answer `at`. Nothing rewrites it, so input methods are undisturbed. */
export function textArea(question, screen, at, prompt) {
  const area = el("textarea", { ...TARGET, rows: 2, maxlength: question.max_length, "aria-label": prompt });
  area.value = screen.draft.get(at) ?? "";
  area.addEventListener("input", () => (screen.draft.set(at, area.value), fit(area)));
  screen.onReady.push(() => fit(area));
  return area;
}

// On a phone, the keyboard would cover the text before it has been read.
export const startTyping = (area) => matchMedia("(hover: hover)").matches && area.focus({ preventScroll: true });

export function mount(question, screen) {
  screen.forEach(question, (at, parent, prompt) => {
    const area = textArea(question, screen, at, prompt);
    screen.field(question, at, parent, prompt, area, {
      problem: () => question.required && !area.value.trim() && say("missing"),
      focus: () => area.focus(),
      start: screen.task.questions[0] === question && (() => startTyping(area)),
    });
  });
}
