// Highlights the words in which the outputs of a segment differ.

import { diff } from "../questions/diff.js";

export const canHighlight = Boolean(globalThis.CSS?.highlights);

/** For each text, the `[start, end]` of what some other text lacks. */
function differing(texts) {
  const stretches = texts.map(() => []);
  texts.forEach((text, one) =>
    texts.slice(0, one).forEach((earlier, other) => {
      const at = { del: 0, ins: 0 };
      for (const [kind, words] of diff(earlier, text)) {
        const own = stretches[kind === "del" ? other : one];
        if (kind !== "same" && words.trim()) own.push([at[kind], at[kind] + words.length]);
        for (const side of kind === "same" ? ["del", "ins"] : [kind]) at[side] += words.length;
      }
    })
  );
  return stretches;
}

function rangesIn(element, stretches) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const ranges = [];
  for (let start = 0, node; (node = walker.nextNode()); start += node.length) {
    const own = stretches.filter(([from, to]) => from < start + node.length && to > start);
    for (const [from, to] of own) {
      const ends = { startOffset: Math.max(0, from - start), endOffset: Math.min(node.length, to - start) };
      ranges.push(new StaticRange({ startContainer: node, endContainer: node, ...ends }));
    }
  }
  return ranges;
}

/** The texts themselves are left alone, since marks are placed by counting in them. */
export class Differences {
  #highlight = new Highlight();
  #texts = new Map();
  #observer = new MutationObserver((changes) => {
    for (const text of new Set(changes.map(({ target }) => target.closest?.(".passage")))) this.#draw(text);
  });

  /** Shows them in these rows, and in no others. */
  show(rows) {
    this.#observer.disconnect();
    this.#texts.clear();
    this.#highlight.clear();
    CSS.highlights.set("differences", this.#highlight);
    for (const row of rows) {
      const texts = [...row.querySelectorAll(".output > .passage:not(.blank, [hidden])")];
      differing(texts.map((text) => text.textContent)).forEach((stretches, index) => {
        this.#texts.set(texts[index], { stretches, ranges: [] });
        this.#observer.observe(texts[index], { childList: true, subtree: true });
        this.#draw(texts[index]);
      });
    }
  }

  #draw(text) {
    const own = this.#texts.get(text);
    if (!own) return;
    for (const range of own.ranges) this.#highlight.delete(range);
    own.ranges = rangesIn(text, own.stretches);
    for (const range of own.ranges) this.#highlight.add(range);
  }
}
