import { button, el, say, TARGET } from "../work/dom.js";
import { diff } from "./diff.js";
import { startTyping, textArea } from "./text.js";

export function mount(question, screen) {
  for (const { key, text: original } of screen.task.outputs) {
    const at = { key, name: question.name };
    const { card, text } = screen.outputs[key];
    screen.draft.preset(at, original);
    const area = textArea(question, screen, at, question.prompt);
    // Suggestions from the browser would be edits that the annotator did not make.
    Object.assign(area, { spellcheck: false, autocapitalize: "off" });
    area.setAttribute("autocorrect", "off");

    const changes = el("div.passage.text", TARGET);
    const unchanged = el("p.help", {}, say("unchanged"));
    const restart = button(".quiet.small", () => {
      area.value = original;
      area.dispatchEvent(new Event("input"));
      area.focus();
    }, say("restart"));
    const paint = () => {
      const runs = diff(original.replace(/\r\n?/g, "\n"), area.value);
      changes.replaceChildren(...runs.map(([kind, words]) => (kind === "same" ? words : el(kind, {}, words))));
      changes.hidden = restart.hidden = runs.every(([kind]) => kind === "same");
      unchanged.hidden = !changes.hidden;
    };
    area.addEventListener("input", paint);
    paint();

    text.remove();
    const summary = el("div.changes", {}, el("div.row.spread", {}, el("h3.label", {}, say("changes")), restart), changes, unchanged);
    screen.field(question, at, card, question.prompt, [area, summary], {
      focus: () => area.focus(),
      start() {
        area.setSelectionRange(0, 0);
        startTyping(area);
      },
    });
  }
}
