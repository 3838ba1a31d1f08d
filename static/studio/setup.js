// The set-up page: a preview that follows the form, and rows for one's own questions.

const AFTER_TYPING_MS = 700;

const form = document.getElementById("setup");
let timer;

function showPreview() {
  form.elements.instructions.placeholder = form.querySelector("[name=protocol]:checked")?.dataset.instructions ?? "";
  for (const options of form.querySelectorAll("#pair-options, #document-options")) {
    options.hidden = !options.dataset.presets.split(" ").includes(form.elements.protocol.value);
  }
  // A fresh frame adds nothing to the history, so Back still leaves the page.
  const frame = document.querySelector("iframe[name=preview]");
  frame.replaceWith(frame.cloneNode());
  form.requestSubmit(document.getElementById("show-preview"));
}

function showPreviewSoon(event) {
  clearTimeout(timer);
  timer = setTimeout(showPreview, event.target.type === "radio" ? 0 : AFTER_TYPING_MS);
}

form.addEventListener("input", showPreviewSoon);
form.addEventListener("submit", () => clearTimeout(timer));
showPreview();

document.getElementById("add-question").addEventListener("click", () => {
  const total = form.elements["question-TOTAL_FORMS"];
  const list = document.getElementById("questions");
  const row = document.getElementById("new-question").innerHTML;
  list.insertAdjacentHTML("beforeend", row.replaceAll("__prefix__", total.value++));
  offerConditions();
  list.lastElementChild.querySelector("input").focus();
});

form.addEventListener("click", (event) => {
  if (!event.target.matches("[data-remove-question]")) return;
  event.target.closest(".question").remove();
  offerConditions();
  document.getElementById("add-question").focus();
  showPreviewSoon(event);
});

const control = (row, name) => row.querySelector(`[name$="-${name}"]`);

/** What a later question may depend on, in the words that the server takes. */
function answersTo(row) {
  const labels = control(row, "labels").value.split("\n").map((line) => line.trim()).filter(Boolean);
  return {
    scale: ["1", "1..2", `2..${labels.length > 2 ? labels.length : 5}`, ...labels],
    slider: ["0..30", "70..100"],
    yes_no: labels.length === 2 ? labels : ["yes", "no"],
    choice: labels,
    choices: [...labels, "none"],
    rank: ["1", "2", "tie", "no_tie"],
    spans: ["any", "none", "minor", "major", ...labels],
    edit: ["changed", "unchanged"],
  }[control(row, "type").value] ?? ["answered"];
}

const sources = new WeakMap();

/** Each question may depend on one above it, and follows that one when it is renamed. */
function offerConditions() {
  const rows = [...document.querySelectorAll("#questions .question")];
  const nameOf = (row) => control(row, "name").value.trim();
  for (const [place, row] of rows.entries()) {
    const [menu, answers] = [control(row, "depends_on"), control(row, "shown_for")];
    const { dataset } = menu.closest("[data-condition]");
    const earlier = rows.slice(0, place).filter(nameOf);
    const source = sources.get(menu.selectedOptions[0]) ?? earlier.find((one) => nameOf(one) === menu.value);
    // A question that is gone stays chosen, so that the server says so and no condition is lost unseen.
    const lost = menu.value && !earlier.includes(source) ? [menu.selectedOptions[0]] : [];
    const options = earlier.map((one) => {
      const option = new Option(dataset.condition.replace("{name}", nameOf(one)), nameOf(one));
      sources.set(option, one);
      return option;
    });
    menu.replaceChildren(menu.options[0], ...options, ...lost);
    (lost[0] ?? options[earlier.indexOf(source)] ?? menu.options[0]).selected = true;
    menu.closest(".fields").hidden = menu.options.length === 1;
    answers.closest(".field").hidden = !menu.value;
    const help = answers.closest(".field").querySelector(".help");
    if (source) help.textContent = dataset.offer.replace("{answers}", answersTo(source).join(", "));
  }
}

document.getElementById("questions").addEventListener("input", offerConditions);
offerConditions();
