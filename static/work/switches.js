// Switches for how the texts are shown: rendered or raw, and folded or open.

import { el, say } from "./dom.js";

let isRaw = false;

function draw(node) {
  if (!node.shown || node.matches(".raw") === isRaw) return;
  if (isRaw) node.textContent = node.shown.text;
  else node.innerHTML = node.shown.html;
  node.classList.toggle("raw", isRaw);
  node.dispatchEvent(new Event("redraw", { bubbles: true }));
}

function showRaw(wanted) {
  isRaw = wanted;
  document.querySelectorAll(".passage.prose").forEach(draw);
  for (const box of document.querySelectorAll(".switches .raw-switch")) box.checked = isRaw;
}

/** `node`, as the switch stands. It stays so from task to task. */
export function asSwitched(node) {
  draw(node);
  return node;
}

export function switches(root) {
  const [rendered, folds] = [".passage.prose", "details.folded"].map((name) => root.querySelectorAll(name));
  rendered.forEach(draw);
  const box = (selector, label, checked, change) =>
    el(
      "label.check.small",
      {},
      el(selector, { type: "checkbox", role: "switch", checked, onchange: ({ target }) => change(target.checked) }),
      label,
    );
  return rendered.length + folds.length > 0 &&
    el(
      "div.switches.row",
      {},
      folds.length > 0 && box("input", say("unfold"), false, (open) => folds.forEach((fold) => (fold.open = open))),
      rendered.length > 0 && box("input.raw-switch", say("raw"), isRaw, showRaw),
    );
}
