// The set-up page: a preview that follows the form, and rows for one's own questions.

const form = document.getElementById("setup");
let timer;

function showPreview() {
  form.elements.instructions.placeholder =
    form.querySelector("[name=protocol]:checked")?.dataset.instructions ?? "";
  // A fresh frame adds nothing to the history, so Back still leaves the page.
  const frame = document.querySelector("iframe[name=preview]");
  frame.replaceWith(frame.cloneNode());
  form.requestSubmit(document.getElementById("show-preview"));
}

function showPreviewSoon(event) {
  clearTimeout(timer);
  timer = setTimeout(showPreview, event.target.type === "radio" ? 0 : 700);
}

form.addEventListener("input", showPreviewSoon);
form.addEventListener("submit", () => clearTimeout(timer));
showPreview();

document.getElementById("add-question").addEventListener("click", () => {
  const total = form.elements["question-TOTAL_FORMS"];
  const list = document.getElementById("questions");
  const row = document.getElementById("new-question").innerHTML;
  list.insertAdjacentHTML("beforeend", row.replaceAll("__prefix__", total.value++));
  list.lastElementChild.querySelector("input").focus();
});

form.addEventListener("click", (event) => {
  if (!event.target.matches("[data-remove-question]")) return;
  event.target.closest(".question").remove();
  document.getElementById("add-question").focus();
  showPreviewSoon(event);
});
