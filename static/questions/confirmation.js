// A text left as it was, or an empty list of errors, is an answer only once someone says so.

import { el, keycap } from "../work/dom.js";

/** A box to tick, which shows while `isUntouched()`. Call `paint` when that may have changed. */
export function confirmation(draft, at, isUntouched, label, key) {
  const note = `confirmed ${at.key} ${at.name}`;
  const box = el("input", { type: "checkbox", onchange: () => tick(box.checked) });
  const words = el("span");
  const element = el("label.option.confirm", {}, box, words, key && keycap(key));
  const wasSubmitted = draft.task.answers?.[at.key]?.[at.name] !== undefined;
  box.checked = draft.notes[note] ?? wasSubmitted;

  function tick(checked = true) {
    draft.notes[note] = box.checked = checked;
    draft.set(at, draft.get(at));
  }

  let shown = label();
  function paint() {
    element.hidden = !isUntouched();
    if (element.hidden || shown !== label()) draft.notes[note] = box.checked = false;
    words.textContent = shown = label();
  }

  return { element, box, tick, paint, isMissing: () => isUntouched() && !box.checked };
}
