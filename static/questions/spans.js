import { button, el, keycap, newId, say, SOURCE, TARGET } from "../work/dom.js";
import { Markable } from "./markable.js";

export function mount(question, screen) {
  for (const output of screen.task.outputs) mountOne(question, screen, output);
}

function picker(label, options, value, onchange) {
  const select = el("select", { "aria-label": label, onchange: () => onchange(select.value) },
    options.map((option) => el("option", { value: option.value }, option.label)));
  select.value = value;
  return select;
}

function mountOne(question, screen, output) {
  const { draft, task } = screen;
  const { severities, categories, sides } = question;
  const at = { key: output.key, name: question.name };
  const { card, text } = screen.outputs[output.key];
  const isAlone = task.outputs.length === 1;
  draft.preset(at, structuredClone(question.suggested[output.key]));
  const spans = draft.get(at);
  const isHigh = (span) => span.severity !== severities[0].value;
  const keysHelp = el("p.help.keys", { id: newId() }, say("spanKeys"));
  let selection = null;

  const texts = {};
  const offer = (side, element, content) => {
    if (!element || !content.trim() || !sides.includes(side)) return;
    texts[side] = new Markable(element, content, (range) => select({ ...range, side }));
    Object.assign(element, { role: "application", ariaLabel: content }).setAttribute("aria-describedby", keysHelp.id);
  };
  offer("output", text, output.text);
  offer("source", isAlone && screen.source, task.source ?? "");
  const omission = button(".omission.small", () => {
    select({ start: null, end: null, side: "missing" });
    markers[0].focus();
  }, say("omission"));
  if (sides.includes("missing")) card.append(omission);

  const quote = (span) => (span.side === "missing" ? say("omission") : texts[span.side].slice(span));
  const markers = severities.map(({ value, label }, index) => button("", () => mark(value), keycap(String(index + 1)), label));
  const cancel = button(".quiet", () => select(null), say("cancel"));
  const announced = el("span.visually-hidden", { role: "status" });
  const found = el("ol.found");

  function select(chosen) {
    selection = chosen;
    for (const [side, markable] of Object.entries(texts)) {
      const own = spans.filter((span) => span.side === side).map((span) => ({ ...span, isHigh: isHigh(span) }));
      markable.paint(own, selection?.side === side && selection);
    }
    omission.ariaPressed = String(selection?.side === "missing");
    announced.textContent = selection ? quote(selection) : "";
    cancel.hidden = !selection;
    for (const marker of markers) marker.classList.toggle("primary", Boolean(selection));
    if (!selection) field.error.textContent = "";
  }

  function mark(severity) {
    for (const markable of Object.values(texts)) markable.takeNativeSelection();
    if (!selection) return (field.error.textContent = say("select"));
    const { side } = selection;
    spans.push({ ...selection, severity, category: "" });
    store();
    if (categories.length > 0) found.lastChild.querySelector("select").focus();
    else texts[side]?.element.focus({ preventScroll: true });
  }

  function row(span) {
    const words = el("q", { ...{ source: SOURCE, output: TARGET }[span.side] }, quote(span));
    const tone = () => (words.dataset.severity = isHigh(span) ? "high" : "low");
    const change = (name) => (value) => {
      span[name] = value;
      draft.set(at, spans);
      tone();
      select(null);
    };
    const remove = () => {
      spans.splice(spans.indexOf(span), 1);
      store();
      field.element.focus({ preventScroll: true });
    };
    tone();
    return el("li", {},
      el("span", {}, span.side === "source" && el("small.muted", {}, `${say("source")}: `), words),
      categories.length > 0 && picker(say("category"), [{ value: "", label: say("choose") }, ...categories], span.category, change("category")),
      picker(say("severity"), severities, span.severity, change("severity")),
      button(".quiet.small", remove, say("remove")));
  }

  function paint() {
    found.replaceChildren(...(spans.length > 0 ? spans.map(row) : [el("li.muted.small", {}, say("noErrors"))]));
    select(null);
  }

  function store() {
    paint();
    draft.set(at, spans);
  }

  const unsorted = () => (categories.length > 0 ? spans.findIndex((span) => !span.category) : -1);
  const content = [
    el("p.help", {}, say("select"), question.suggested[output.key].length > 0 && ` ${say("suggested")}`),
    el("div.marker.row", {}, el("span", {}, say("markAs")), markers, cancel, announced),
    found,
    keysHelp,
  ];
  const field = screen.field(question, at, isAlone ? screen.questions : card, question.prompt, content, {
    problem: () => (selection ? say("unmarked") : unsorted() >= 0 && say("uncategorised")),
    focus: () => (selection ? markers[0] : found.children[unsorted()]?.querySelector("select") ?? text).focus(),
    start: () => texts.output?.element.focus({ preventScroll: true }),
    // Without a selection, a number is meant for the next question.
    takesKeys: () => Boolean(selection),
    press: (key) => severities[key - 1] && (mark(severities[key - 1].value), true),
  });
  for (const element of [card, field.element, texts.source?.element]) {
    element?.addEventListener("keydown", (event) => event.key === "Escape" && select(null));
  }
  // Pressing a button must not clear what a long press has selected.
  for (const marker of markers) marker.addEventListener("mousedown", (event) => event.preventDefault());
  paint();
}
