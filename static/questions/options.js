// A row of options, each answered by one key. Scales, choices and comparisons are made of it.

import { el, keycap, newId } from "../work/dom.js";

export const positionKey = (index) => (index < 10 ? String((index + 1) % 10) : null);

/** An option's text, after the key that picks it. */
export function keyed({ value, label, hint }, index, language = { dir: "auto" }) {
  const key = positionKey(index);
  return { value, key, content: [key && keycap(key), el("span", language, label, hint && el("small", {}, hint))] };
}

/**
 * Adds a field of `options`, each `{value, key, content}`. By default it holds the draft's answer
 * `at`; `read` and `write` put something else behind it.
 */
export function optionField(screen, question, at, parent, prompt, options, settings = {}) {
  const { draft } = screen;
  const { read = () => draft.get(at), write = (value) => draft.set(at, value), multiple = false, ...behaviour } =
    settings;
  const name = newId();
  const inputs = options.map(({ value }) =>
    el("input", { type: multiple ? "checkbox" : "radio", name, value: String(value), onchange: () => write(value) })
  );
  const row = el(
    "div.options",
    {},
    options.map((option, index) => el("label.option", {}, inputs[index], option.content)),
  );
  const field = screen.field(question, at, parent, prompt, row, {
    press(key) {
      const option = options.find((one) => one.key === key);
      if (!option) return false;
      write(option.value);
      field.focus();
      if (!multiple && !field.stays?.()) screen.advance(field);
      return true;
    },
    read,
    clear: () => draft.set(at, undefined),
    ...behaviour,
  });
  const paint = () => options.forEach(({ value }, index) => (inputs[index].checked = [read()].flat().includes(value)));
  draft.addEventListener("change", paint);
  paint();
  return Object.assign(field, { row });
}
