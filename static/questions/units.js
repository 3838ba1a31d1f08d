import { button, el, isComposing, say, TARGET } from "../work/dom.js";
import { letter } from "../work/layout.js";

export function mount(question, screen) {
  const { draft, task } = screen;
  const at = { key: "task", name: question.name };
  const list = el("ol.unit-list");
  const read = () =>
    [...list.children]
      .map((row) => ({ text: row.firstChild.value, in: [...row.querySelectorAll(":checked")].map((box) => box.value) }))
      .filter((unit) => unit.text.trim());
  const store = () => draft.set(at, read());

  function addRow(unit = { text: "", in: task.outputs.length > 1 ? [] : [task.outputs[0].key] }) {
    const label = say("statement", { number: list.children.length + 1 });
    const input = el("input", {
      ...TARGET,
      type: "text",
      value: unit.text,
      maxlength: question.max_length,
      "aria-label": label,
    });
    const box = (output) =>
      el(
        "label.option",
        {},
        el("input", {
          type: "checkbox",
          value: output.key,
          checked: unit.in.includes(output.key),
          "aria-label": screen.outputs[output.key].name,
        }),
        letter(output),
      );
    const holders = el(
      "div.row",
      { role: "group", "aria-label": label },
      el("span.small.muted", {}, say("foundIn")),
      task.outputs.map(box),
    );
    const row = el(
      "li.unit",
      {},
      input,
      holders,
      button(".quiet.small", () => (row.remove(), store(), add.focus()), say("remove")),
    );
    list.append(row);
    return input;
  }

  const add = button("", () => addRow().focus(), say("add"));
  list.addEventListener("input", store);
  list.addEventListener("keydown", (event) => {
    const isPlainEnter = event.key === "Enter" && !event.ctrlKey && !event.metaKey && !isComposing(event);
    if (!isPlainEnter || !event.target.matches("input")) return;
    event.preventDefault();
    (event.target.closest("li").nextSibling?.firstChild ?? addRow()).focus();
  });
  for (const unit of draft.get(at) ?? []) addRow(unit);
  addRow();
  screen.field(question, at, screen.questions, question.prompt, [list, add], {
    problem() {
      if (read().length === 0) return say("missing");
      return read().some((unit) => unit.in.length === 0) && say("tickOne");
    },
    focus: () => (list.querySelector("input") ?? add).focus(),
  });
}
