// What stays in view above a document: the columns' names, which are tabs on a phone, and what is left.

import { button, el, say } from "../work/dom.js";
import { columnName, letter } from "./rows.js";

export class Bar {
  #tabs;
  #marks = new Map();
  #count = el("span.left", { role: "status" });
  #status = el("span.saved");

  /** `actions` has `next()`, `goTo(row)`, `showColumn(column)`, and `showDifferences(on)` if there can be any. */
  constructor({ part, parts, columns }, rows, actions, showsDifferences) {
    for (const row of rows) {
      const mark = Object.assign(button("", () => actions.goTo(row)), { tabIndex: -1, title: row.element.ariaLabel });
      this.#marks.set(row, mark);
    }
    const range = [...Array(columns).keys()];
    this.#tabs = range.map((column) => button("", () => actions.showColumn(column), letter(column), el("small")));
    const box = el("input", { type: "checkbox", checked: showsDifferences });
    box.addEventListener("change", () => actions.showDifferences(box.checked));
    this.next = button(".quiet.small", actions.next, say("nextLeft"));
    this.element = el(
      "div.bar",
      {},
      el(
        "div.state",
        {},
        parts > 1 && el("span.badge.plain", {}, say("part", { part, parts })),
        this.#count,
        this.next,
        actions.showDifferences && el("label.check", {}, box, say("differences")),
        this.#status,
      ),
      el("div.map", { "aria-hidden": "true" }, [...this.#marks.values()]),
      el(
        "div.names",
        { "aria-hidden": "true" },
        el("span"),
        el("span", {}, say("source")),
        range.map((column) => el("span", {}, columnName(column, columns))),
      ),
      columns > 1 && el("div.columns", {}, this.#tabs),
    );
  }

  showProgress(rows) {
    for (const row of rows) this.#marks.get(row).classList.toggle("done", row.left.length === 0);
    const left = rows.filter((row) => row.left.length > 0).length;
    const words = left > 0 ? say("rowsLeft", { left, total: rows.length }) : say("readyToSend");
    if (this.#count.textContent !== words) this.#count.textContent = words;
    this.next.hidden = left === 0;
    const cells = rows.flatMap((row) => row.left);
    this.#tabs.forEach((tab, column) => {
      const count = cells.filter((cell) => isInColumn(cell, column)).length;
      tab.lastChild.textContent = count > 0 ? say("cellsLeft", { count }) : "✓";
      tab.ariaLabel = `${columnName(column, this.#tabs.length)}: ${say("cellsLeft", { count })}`;
    });
  }

  showColumn(shown) {
    this.#tabs.forEach((tab, column) => (tab.ariaPressed = String(column === shown)));
  }

  showStatus(status) {
    this.#status.textContent = say(status);
    this.#status.dataset.status = status;
  }
}

/** A question about the whole row is in every column. */
export const isInColumn = (cell, column) => cell.dataset.columns?.split(" ").includes(String(column)) ?? true;
