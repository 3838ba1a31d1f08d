import { el, isComposing, say, SOURCE } from "../work/dom.js";
import { startTyping } from "./text.js";

export function mount(question, screen) {
  screen.forEach(question, (at, parent, prompt) => {
    const guesses = screen.draft.get(at) ?? {};
    const inputs = question.letters.map((letters, index) =>
      el("input", {
        type: "text",
        value: guesses[index + 1],
        maxlength: question.max_length,
        placeholder: "□".repeat(letters),
        autocomplete: "off",
        autocapitalize: "none",
        "aria-label": say("gap", { number: index + 1 }),
      })
    );
    const text = el("div.passage.text", SOURCE, question.pieces.flatMap((piece, index) => [piece, inputs[index]]));
    const firstEmpty = () => inputs.find((input) => !input.value.trim());
    text.addEventListener("input", () => {
      screen.draft.set(at, Object.fromEntries(inputs.map((input, index) => [index + 1, input.value])));
    });
    text.addEventListener("keydown", (event) => {
      const next = inputs[inputs.indexOf(event.target) + 1];
      if (event.key !== "Enter" || event.ctrlKey || event.metaKey || isComposing(event) || !next) return;
      event.preventDefault();
      next.focus();
    });
    screen.field(question, at, parent, prompt, text, {
      problem: () => question.required && firstEmpty() && say("fillGaps"),
      focus: () => (firstEmpty() ?? inputs[0]).focus(),
      start: () => startTyping(inputs[0]),
    });
  });
}
