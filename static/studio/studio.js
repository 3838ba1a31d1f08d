// What any researcher's page may ask for with an attribute: data-copy, data-confirm, data-more
// and data-refresh.

const COPIED_MS = 1500;

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  button.parentElement.querySelector("input, textarea").select();
  // navigator.clipboard is missing over plain HTTP, which is how a classroom is served.
  document.execCommand("copy");
  button.focus();
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.done;
  setTimeout(() => (button.textContent = button.dataset.label), COPIED_MS);
});

// A double click's second request would discard the first one's reply, and with it a sign-in.
const DOUBLE_CLICK_MS = 3000;
let lastSent = {};
addEventListener("pageshow", () => (lastSent = {}));

document.addEventListener("submit", (event) => {
  const { submitter, target: form, timeStamp } = event;
  if (event.defaultPrevented) return;
  const leaves = form.method === "post" && !(submitter?.formTarget || form.target);
  const isRepeat = lastSent.form === form && lastSent.submitter === submitter;
  const question = submitter?.dataset.confirm;
  if (isRepeat && timeStamp - lastSent.timeStamp < DOUBLE_CLICK_MS) event.preventDefault();
  else if (question && !confirm(question)) event.preventDefault();
  else if (leaves) lastSent = { form, submitter, timeStamp };
});

// A file dialog picks from one folder, and systems often have a folder each.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.more || target.nextElementSibling?.dataset.more) return;
  const another = target.cloneNode();
  another.value = "";
  another.removeAttribute("id");
  another.setAttribute("aria-label", target.dataset.more);
  target.after(another);
});

// An element with an id and data-refresh="SECONDS" is kept current from the page's own address, or
// from data-from. Once the server no longer marks it, the wait is over and the page is loaded anew.
async function refresh(id) {
  const element = document.getElementById(id);
  const inUse = element.contains(document.activeElement) || !getSelection().isCollapsed;
  const address = element.dataset.from ?? location.href;
  const response = document.hidden || inUse ? null : await fetch(address).catch(() => null);
  if (response && response.status < 500) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(id);
    if (!fresh?.dataset.refresh) return hasUnsaved ? offerReload(element) : reloadWithMessages();
    if (!fresh.isEqualNode(element)) element.replaceWith(fresh);
  }
  schedule(document.getElementById(id));
}

// A reload would wipe what was typed or refused, and a chosen file cannot be put back.
let hasUnsaved = Boolean(document.querySelector("[aria-invalid=true], form [role=alert]"));
document.addEventListener("input", ({ target }) => {
  hasUnsaved ||= target.form?.getAttribute("method") === "post";
});

function offerReload(element) {
  element.replaceWith(document.getElementById("work-finished").content.cloneNode(true));
}

// The server shows a message once, and a short job can end before it has been read.
function reloadWithMessages() {
  const messages = [...document.querySelectorAll("[data-message]")];
  const kept = messages.map(({ className, textContent }) => ({ className, textContent }));
  history.replaceState({ messages: kept }, "");
  location.reload();
}

function restoreMessages() {
  const kept = history.state?.messages ?? [];
  const place = document.getElementById("messages-end");
  for (const properties of kept) {
    const message = Object.assign(document.createElement("p"), properties);
    message.toggleAttribute("data-message");
    place?.before(message);
  }
  if (kept.length) history.replaceState(null, "");
}

function schedule(element) {
  setTimeout(refresh, element.dataset.refresh * 1000, element.id);
}

// A refused form may be long, with its fault far down or folded away.
function showFault() {
  const field = document.querySelector("[aria-invalid=true]");
  const openAround = (element) => {
    const fold = element?.parentElement.closest("details");
    if (fold) openAround(Object.assign(fold, { open: true }));
  };
  openAround(field);
  field?.focus();
}

restoreMessages();
showFault();
document.querySelectorAll("[data-refresh]").forEach(schedule);
