import { button, el, say, SOURCE, spaced, TARGET } from "../work/dom.js";
import { focusMenu } from "./spans/menu.js";
import { Marking } from "./spans/marking.js";
import { Marks } from "./spans/marks.js";
import { confirmation } from "./confirmation.js";

export function mount(question, screen) {
  const marking = new Marking(question, screen);
  for (const output of screen.task.outputs) mountOne(question, screen, output, marking);
  screen.root.append(marking.status);
}

const asText = (spans) =>
  spans.map(({ side, start, end, severity, category }) => [side, start, end, severity, category]).join();
const labelOf = (options, value) => options.find((option) => option.value === value)?.label;

/** In a document, the score that every segment must be given says that it was read. */
function needsTick(question, { lineup, questions }) {
  const isAlwaysAsked = (other) => other !== question && other.required && other.about === "output" && !other.show_if;
  return !(lineup && question.required && questions.some(isAlwaysAsked));
}

function mountOne(question, screen, { key, text }, marking) {
  const { draft, task } = screen;
  const { severities, categories, sides } = question;
  const at = { key, name: question.name };
  const { card, text: element, name } = screen.outputs[key];
  const suggested = question.suggested[key];
  draft.preset(at, structuredClone(suggested));
  const marks = new Marks(draft, at, paint);
  const isTicked = needsTick(question, task);
  const isUntouched = () => isTicked && (marks.spans.length === 0 || asText(marks.spans) === asText(suggested));
  const asItIs = confirmation(
    draft,
    at,
    isUntouched,
    () => say(marks.spans.length > 0 ? "marksRight" : "noErrors"),
    "0",
  );

  const nothing = { start: null, end: null, side: "missing" };
  const omission = button(
    ".omission.small",
    () => marking.select(output, nothing, { anchor: omission }),
    say("omission"),
  );
  const undo = button(".quiet.small", () => marking.goThroughHistory(output, "undo"), say("undo"));
  const found = el("ul.found");
  const output = {
    name,
    marks,
    card,
    element,
    text,
    omission,
    fallback: () => field.element,
    onSelect: () => marking.selection || field.problem() || (field.error.textContent = ""),
  };
  marking.add(output);

  function chip(span) {
    const words = el("q", { ...{ source: SOURCE, output: TARGET }[span.side] }, marking.quote(output, span));
    const category = categories.length > 0 && (labelOf(categories, span.category) ?? say("choose"));
    const about = [span.side === "source" && say("source"), category, labelOf(severities, span.severity)];
    const control = button(
      ".small",
      () => marking.open(output, span, control),
      words,
      el("small", {}, about.filter(Boolean).join(" · ")),
    );
    control.dataset.severity = marking.isHigh(span) ? "high" : "low";
    return el(span.side === "output" && !category ? "li.plain" : "li", {}, control);
  }

  function paint() {
    found.replaceChildren(...marks.spans.map(chip));
    undo.hidden = !marks.canUndo;
    asItIs.paint();
    marking.paint(output);
  }

  const unsorted = () => (categories.length > 0 ? marks.spans.findIndex((span) => !span.category) : -1);
  const problem = () => {
    if (marking.isSelecting(output) && !task.lineup) return say("unmarked");
    if (unsorted() >= 0) return say("uncategorised");
    return marks.isDoubled ? say("doubled") : question.required && asItIs.isMissing() && say("unconfirmed");
  };
  const focus = (options) => (output.markable ? element : field.element).focus(options);
  const content = [
    el("p.help", {}, say("select"), suggested.length > 0 && spaced(say("suggested"))),
    el("div.tools", {}, sides.includes("missing") && omission, undo),
    found,
    asItIs.element,
    el("p.help.keys", {}, say("spanKeys")),
  ];
  const place = task.outputs.length === 1 ? screen.questions : card;
  const field = screen.field(question, at, place, question.prompt, content, {
    problem,
    isUnanswered: asItIs.isMissing,
    focus,
    point() {
      if (marking.isSelecting(output)) focusMenu();
      else if (unsorted() >= 0) found.children[unsorted()].firstChild.click();
      else if (asItIs.isMissing()) asItIs.box.focus();
      else focus();
    },
    start: () => focus({ preventScroll: true }),
    // Any other number is meant for the next question.
    takesKeys: (key) => key === "0" && asItIs.isMissing(),
    press() {
      asItIs.tick();
      screen.advance(field);
      return true;
    },
  });
  if (!card.contains(field.element)) marking.listenIn(field.element, output);
  paint();
}
