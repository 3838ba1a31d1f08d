import { button, el, say, TARGET } from "../work/dom.js";
import { diff } from "./diff.js";
import { startTyping, textArea } from "./text.js";
import { confirmation } from "./confirmation.js";

export function mount(question, screen) {
  for (const output of screen.task.outputs) mountOne(question, screen, output);
}

function mountOne(question, screen, output) {
  const { draft } = screen;
  const at = { key: output.key, name: question.name };
  const { card, text } = screen.outputs[output.key];
  const original = output.text.replace(/\r\n?/g, "\n");
  const undone = `undone ${at.key} ${at.name}`;
  draft.preset(at, output.text);
  const area = textArea(question, screen, at, question.prompt);
  // Suggestions from the browser would be edits that the annotator did not make.
  Object.assign(area, { spellcheck: false, autocapitalize: "off" });
  area.setAttribute("autocorrect", "off");

  function replaceWith(value) {
    area.focus();
    area.select();
    // Unlike setting the value, this keeps the browser's history, so Ctrl+Z undoes it.
    document.execCommand(value ? "insertText" : "delete", false, value);
  }

  const heading = el("h3.label", {}, say("changes"));
  const changes = el("div.passage.text", TARGET);
  // A stray Enter at either end is no edit.
  const asItIs = confirmation(draft, at, () => area.value.trim() === original.trim(), () => say("noChanges"));
  const restart = button(".quiet.small", () => (draft.note(undone, area.value), replaceWith(original)), say("restart"));
  const restore = button(".quiet.small", () => replaceWith(draft.notes[undone]), say("restore"));
  const paint = () => {
    changes.replaceChildren(
      ...diff(original, area.value).map(([kind, words]) => (kind === "same" ? words : el(kind, {}, words))),
    );
    changes.hidden = heading.hidden = restart.hidden = area.value === original;
    restore.hidden = !changes.hidden || draft.notes[undone] === undefined;
    asItIs.paint();
  };
  draft.addEventListener("change", paint);
  paint();

  text.remove();
  const head = el("div.row.spread", {}, heading, restart, restore);
  screen.field(question, at, card, question.prompt, [area, el("div.changes", {}, head, changes, asItIs.element)], {
    problem: () => question.required && asItIs.isMissing() && say("unedited"),
    isUnanswered: asItIs.isMissing,
    focus: () => area.focus(),
    point: () => (asItIs.isMissing() ? asItIs.box : area).focus(),
    start() {
      area.setSelectionRange(0, 0);
      startTyping(area);
    },
  });
}
