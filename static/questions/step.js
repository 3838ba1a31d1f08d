import { button, el, say } from "../work/dom.js";

const NEXT_DIGIT_MS = 1000;

export function mount(question, screen) {
  screen.forEach(question, (at, parent, prompt) => mountOne(question, screen, at, parent, prompt));
}

function mountOne(question, screen, at, parent, prompt) {
  const { draft } = screen;
  const steps = question.steps[at.key];
  const set = (number) => draft.set(at, number);
  const options = [say("noStep"), ...steps].map((text, value) => el("option", { value }, `${value}. ${text}`));
  const select = el(
    "select",
    { "aria-label": prompt, onchange: () => set(select.value ? +select.value : undefined) },
    el("option", { value: "" }, say("chooseStep")),
    options,
  );
  const shown = [...screen.root.querySelectorAll(`.output[data-key="${at.key}"] .step[data-step]`)];
  const markers = shown.map((step, index) => {
    const marker = button(".quiet.small", () => set(draft.get(at) === index + 1 ? undefined : index + 1));
    // The keyboard has the list and the number keys, and is spared a stop at every step.
    marker.tabIndex = -1;
    return step.firstChild.appendChild(marker);
  });
  let typed = { number: 0, time: -Infinity };

  function paint() {
    select.value = draft.get(at) ?? "";
    shown.forEach((step, index) => {
      const isChosen = draft.get(at) === index + 1;
      step.classList.toggle("wrong", isChosen);
      markers[index].ariaPressed = String(isChosen);
      markers[index].textContent = say(isChosen ? "markedStep" : "markStep");
    });
  }

  const field = screen.field(question, at, parent, prompt, [select, el("p.help.keys", {}, say("stepKeys"))], {
    clear: () => set(undefined),
    press(digit) {
      const longer = performance.now() - typed.time < NEXT_DIGIT_MS ? 10 * typed.number + +digit : Infinity;
      const number = longer <= steps.length ? longer : +digit;
      if (number > steps.length) return false;
      typed = { number, time: performance.now() };
      set(number);
      field.focus();
      if (number === 0 || 10 * number > steps.length) screen.advance(field);
      return true;
    },
  });
  draft.addEventListener("change", paint);
  paint();
}
