import { el } from "../work/dom.js";
import { optionField, positionKey } from "./options.js";

export function mount(question, screen) {
  const point = ({ value, label }) => ({
    value,
    key: question.minimum === 0 ? String(value) : positionKey(value - Math.min(question.minimum, 1)),
    content: [el("b", { dir: "ltr" }, String(value)), " ", el("span", { dir: "auto" }, label)],
  });
  screen.forEach(question, (at, parent, prompt) => {
    const { row } = optionField(screen, question, at, parent, prompt, question.options.map(point));
    row.classList.add(question.options.slice(1, -1).some((option) => option.label) ? "worded" : "ends");
  });
}
