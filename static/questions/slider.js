import { el, say } from "../work/dom.js";

const TYPING_MS = 1200;
const SLOP_PIXELS = 10;
const THUMB_PIXELS = 26;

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

/** Lets a finger set the value by a tap or a slide sideways. The browser's own way takes a scroll for both. */
function followTouch(input, show, set) {
  const valueAt = ({ clientX }) => {
    const { left, width } = input.getBoundingClientRect();
    const share = Math.min(1, Math.max(0, (clientX - left - THUMB_PIXELS / 2) / (width - THUMB_PIXELS)));
    return Math.round(+input.min + (input.matches(":dir(rtl)") ? 1 - share : share) * (input.max - input.min));
  };
  const gesture = { isActive: false };
  const on = (type, listener) => input.addEventListener(type, listener, { capture: true, passive: false });
  on("touchstart", ({ touches, cancelable }) => {
    // A touch that only stops the page from gliding cannot be cancelled.
    Object.assign(gesture, {
      isActive: true,
      start: touches[0],
      isScroll: touches.length > 1 || !cancelable,
      value: undefined,
    });
  });
  on("pointercancel", () => (gesture.isScroll = true));
  on("touchmove", ({ touches: [touch] }) => {
    const [dx, dy] = ["clientX", "clientY"].map((axis) => Math.abs(touch[axis] - gesture.start[axis]));
    const isSliding = gesture.value !== undefined;
    gesture.isScroll ||= dy > dx && dy > (isSliding ? 5 : 1) * SLOP_PIXELS;
    gesture.value = !gesture.isScroll && (isSliding || dx > SLOP_PIXELS) ? valueAt(touch) : undefined;
    show(gesture.value);
  });
  const finish = (event) => {
    gesture.isActive = false;
    if (event.cancelable) event.preventDefault();
    if (gesture.isScroll || event.type === "touchcancel") show();
    else set(valueAt(event.changedTouches[0]));
  };
  on("touchend", finish);
  on("touchcancel", finish);
  return gesture;
}

function mountOne(question, screen, at, parent, prompt) {
  const { draft } = screen;
  const { minimum, maximum } = question;
  const input = el("input", { type: "range", min: minimum, max: maximum, step: 1, "aria-label": prompt });
  const readout = el("output", { "aria-hidden": "true" });
  let typed = { text: "", until: 0 };

  function show(value = draft.get(at)) {
    input.classList.toggle("unset", value === undefined);
    input.ariaValueText = value === undefined ? say("unset") : null;
    readout.textContent = value ?? "–";
    input.value = value ?? (minimum + maximum) / 2;
  }

  function set(value) {
    typed = { text: "", until: 0 };
    draft.set(at, value);
    show();
  }

  function type(text, until = performance.now() + TYPING_MS) {
    input.focus();
    set(/\d/.test(text) ? Math.min(maximum, Math.max(minimum, Number(text))) : undefined);
    typed = { text, until };
  }

  const touch = followTouch(input, show, set);
  // A click on the very middle moves nothing, so it fires no `input`.
  for (const name of ["input", "click"]) {
    input.addEventListener(name, () => (touch.isActive ? show(touch.value) : set(input.valueAsNumber)));
  }
  input.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const shown = typed.text || String(draft.get(at) ?? "");
    const text = { Backspace: shown.slice(0, -1), Delete: "", "-": minimum < 0 ? "-" : undefined }[event.key];
    if (text === undefined) return;
    event.preventDefault();
    type(text, Infinity);
  });

  const content = [el("div.track", {}, input, readout, anchorList(question)), el("p.help.keys", {}, say("sliderKeys"))];
  screen.field(question, at, parent, prompt, content, {
    focus: () => input.focus(),
    clear: () => set(undefined),
    // A minus sign goes to the field in focus.
    start: minimum < 0 && screen.task.questions[0] === question && (() => input.focus({ preventScroll: true })),
    press(digit) {
      const longer = typed.text + digit;
      const fits = longer.startsWith("-") ? Number(longer) >= minimum : Number(longer) <= maximum;
      type(performance.now() < typed.until && fits ? longer : digit);
      return true;
    },
  });
  show();
}

export function mount(question, screen) {
  screen.forEach(question, (at, parent, prompt) => mountOne(question, screen, at, parent, prompt));
}
