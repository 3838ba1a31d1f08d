import { el, say } from "../work/dom.js";

const TYPING_MS = 1200;

function anchorList({ anchors, minimum, maximum }) {
  const list = el("ul.anchors");
  list.classList.toggle("many", anchors.length > 2);
  for (const { value, label } of anchors) {
    const place = { [minimum]: ".first", [maximum]: ".last" }[value] ?? "";
    const item = el(`li${place}`, {}, el("b", {}, String(value)), el("span", { dir: "auto" }, label));
    item.style.setProperty("--at", `${(100 * (value - minimum)) / (maximum - minimum)}%`);
    item.style.setProperty("--room", `${anchors.length > 2 ? 64 / (anchors.length - 1) : 45}%`);
    item.style.setProperty("--shift", { ".first": "0%", ".last": "-100%" }[place] ?? "-50%");
    list.append(item);
  }
  return list;
}

export function mount(question, screen) {
  const { draft } = screen;
  const { minimum, maximum } = question;
  screen.forEach(question, (at, parent, prompt) => {
    const input = el("input", { type: "range", min: minimum, max: maximum, step: 1, "aria-label": prompt });
    const readout = el("output", { "aria-hidden": "true" });
    const paint = () => {
      const value = draft.get(at);
      input.classList.toggle("unset", value === undefined);
      input.ariaValueText = value === undefined ? say("unset") : null;
      readout.textContent = value ?? "–";
      if (value !== undefined) input.value = value;
    };
    const set = (value) => (draft.set(at, value), paint());
    // A click on the very middle moves nothing, so it fires no `input`.
    for (const type of ["input", "click"]) input.addEventListener(type, () => set(input.valueAsNumber));

    let typed = { digits: "", time: 0 };
    const content = [el("div.track", {}, input, readout, anchorList(question)), el("p.help.keys", {}, say("sliderKeys"))];
    screen.field(question, at, parent, prompt, content, {
      focus: () => input.focus(),
      press(digit) {
        const longer = typed.digits + digit;
        const continues = performance.now() - typed.time < TYPING_MS && Number(longer) <= maximum;
        typed = { digits: continues ? longer : digit, time: performance.now() };
        input.focus();
        set(Math.min(maximum, Math.max(minimum, Number(typed.digits))));
        return true;
      },
    });
    paint();
  });
}
