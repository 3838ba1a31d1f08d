import { keyed, optionField } from "./options.js";

export function mount(question, screen) {
  screen.forEach(question, (at, parent, prompt, part) => {
    optionField(screen, question, at, parent, prompt, part.options.map((option, index) => keyed(option, index)));
  });
}
