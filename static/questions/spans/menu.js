// The controls that appear at a selection or at a mark. A page has one set of them.

import { button, el, keycap, say } from "../../work/dom.js";

const GAP = 6;
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

const element = el("div.marker", { role: "group", hidden: true });
let shown = null;

/**
 * Shows the choices of `question` beside `place()`, which gives the rectangles of the selected words.
 * `view` has `text` (the element that they are in), `label`, `span` (the mark that is being changed, if
 * any), `choose({severity, category})`, `close()`, and further buttons in `before` and `after`.
 */
export function showMenu(question, view) {
  if (shown && shown.owner !== view.owner) shown.close();
  shown = { question, ...view };
  const hadFocus = element.contains(document.activeElement);
  element.ariaLabel = view.label;
  element.classList.toggle("typology", question.categories.length > 0);
  element.replaceChildren(...[
    view.before,
    el("div.choices", {}, severityButtons(shown), view.after, closeButton(view)),
    question.categories.length > 0 && el("div.categories", {}, question.categories.map(categoryRow)),
    question.categories.length > 0 && el("p.help.keys", {}, say("categoryKeys")),
  ].filter(Boolean));
  if (element.previousSibling !== view.text) view.text.after(element);
  element.hidden = false;
  if (hadFocus) view.text.focus({ preventScroll: true });
  position();
}

export function hideMenu(owner) {
  if (shown?.owner !== owner) return;
  shown = null;
  element.hidden = true;
}

export const focusMenu = () => element.querySelector("button")?.focus({ preventScroll: true });

/** Answers a key, and says whether it did. */
export function pressMenu(event) {
  if (!shown || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return false;
  const { severities, categories } = shown.question;
  // By position, the keys work on Arabic, French and Russian keyboards too.
  const key = /^[a-z\d]$/i.test(event.key) ? event.key : event.code.match(/^(?:Digit|Key)(.)$/)?.[1];
  const [severity, category] = [severities[key - 1], categories[LETTERS.indexOf(key?.toLowerCase())]];
  if (severity) shown.choose({ severity: severity.value });
  else if (category) {
    const usual = shown.span?.severity ?? severities[0].value;
    shown.choose({ category: category.value, severity: event.shiftKey ? severities.at(-1).value : usual });
  }
  // Any other number would be taken for a score.
  return Boolean(severity || category) || /^\d$/.test(key);
}

const tone = (index) => (index === 0 ? "low" : "high");
const closeButton = (view) =>
  Object.assign(button(".quiet.close", () => view.close(true), "×"), {
    ariaLabel: say("cancel"),
    title: say("cancel"),
  });

function choice(view, chosen, index, ...content) {
  const control = button("", () => view.choose(chosen), ...content);
  control.dataset.severity = tone(index);
  if (view.span) control.ariaPressed = String(Object.keys(chosen).every((name) => view.span[name] === chosen[name]));
  return control;
}

function severityButtons(view) {
  return view.question.severities.map(({ value, label }, index) =>
    choice(view, { severity: value }, index, keycap(String(index + 1)), label)
  );
}

function categoryRow({ value: category, label }, number) {
  const steps = label.split(" / ");
  const name = el(
    "span",
    { dir: "auto" },
    steps.length > 1 && el("small", {}, steps.slice(0, -1).join(" / ")),
    steps.at(-1),
  );
  const controls = shown.question.severities.map((severity, index) =>
    Object.assign(choice(shown, { category, severity: severity.value }, index, severity.label), {
      ariaLabel: `${label}: ${severity.label}`,
    })
  );
  return el("div.category", {}, LETTERS[number] && keycap(LETTERS[number]), name, controls);
}

/** Above the words where there is room, so that the text still to be read stays in view. */
function position() {
  const rectangles = shown?.place() ?? [];
  if (rectangles.length === 0) return;
  const top = Math.min(...rectangles.map((one) => one.top));
  const bottom = Math.max(...rectangles.map((one) => one.bottom));
  const { clientWidth, clientHeight } = document.documentElement;
  const [above, below] = [top - 2 * GAP, clientHeight - bottom - 2 * GAP];
  element.style.maxBlockSize = "";
  const needed = element.offsetHeight;
  // The browser's own menu stands above what a long press selects.
  const prefersBelow = shown.isNative && below >= needed;
  const isAbove = !prefersBelow && (above >= needed || (below < needed && above > below));
  element.style.maxBlockSize = `${Math.max(isAbove ? above : below, clientHeight / 4)}px`;
  const { offsetWidth: width, offsetHeight: height } = element;
  // A large panel that followed every word would be hard to read.
  const around = shown.question.categories.length > 0 ? shown.text.getBoundingClientRect() : rectangles[0];
  const left = around.left + (around.width - width) / 2;
  const y = isAbove ? top - GAP - height : bottom + GAP;
  element.style.left = `${Math.max(GAP, Math.min(left, clientWidth - width - GAP))}px`;
  element.style.top = `${Math.max(GAP, Math.min(y, clientHeight - height - GAP))}px`;
}

function closeUnlessWithin({ target }) {
  if (!shown || element.contains(target) || shown.text.contains(target)) return;
  // Submitting says that the selection is not marked yet.
  if (!target.closest?.("#submit")) shown.close();
}

// Pressing a button must not clear what a long press has selected.
element.addEventListener("mousedown", (event) => event.preventDefault());
// A click, since a finger that scrolls to the last word of a long selection is no click.
document.addEventListener("click", (event) => event.target.isConnected && closeUnlessWithin(event), { capture: true });
document.addEventListener("focusin", closeUnlessWithin);
for (const type of ["scroll", "resize"]) addEventListener(type, () => shown && position(), { passive: true });
