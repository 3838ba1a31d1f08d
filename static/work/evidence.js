// What an output is checked against: numbered passages that its citations jump to, and further columns.

import { el, labelled, passage, say, SOURCE } from "./dom.js";

const CITATION = /([[【]\^?\d{1,3}(?:\s*[,，–-]\s*\d{1,3})*[\]】])/;

export const columns = (owner) =>
  (owner.columns ?? []).map((column) => (
    labelled(column.name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()), passage(column, SOURCE))
  ));

export function passages(owner) {
  const row = ({ title, text }, index) =>
    el(
      "li",
      { tabindex: -1 },
      el("p.label", {}, el("b", {}, `[${index + 1}]`), title && el("bdi", SOURCE, title)),
      passage({ text }, SOURCE),
    );
  return owner.passages && labelled(say("passages"), el("ol.passages", {}, owner.passages.map(row)));
}

function jump(row) {
  for (const other of row.parentNode.children) other.classList.toggle("cited", other === row);
  row.dispatchEvent(new Event("reveal", { bubbles: true }));
  const pane = row.closest(".source-sheet");
  if (pane) pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - 8;
  else row.scrollIntoView({ block: "nearest" });
}

/** Makes each citation in `element` a button. One that names no passage stays text. */
export function cite(element, list) {
  const rows = list.querySelector(".passages").children;
  const number = (piece) => {
    const row = /^\d+$/.test(piece) && rows[piece - 1];
    if (!row) return piece;
    const label = say("passage", { number: piece });
    return el("button.citation", { type: "button", "aria-label": label, onclick: () => jump(row) }, piece);
  };
  const link = (within) => {
    const walker = document.createTreeWalker(within, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    for (const node of nodes.filter((one) => !one.parentElement.closest("code, pre, math, summary, .user"))) {
      const pieces = node.data.split(CITATION);
      if (pieces.length === 1) continue;
      node.replaceWith(...pieces.map((piece, index) => (
        index % 2 ? el("span.cites", {}, piece.split(/(\d+)/).map(number)) : piece
      )));
    }
  };
  link(element);
  element.addEventListener("redraw", (event) => link(event.target), { capture: true });
  return element;
}
