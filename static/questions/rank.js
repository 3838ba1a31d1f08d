import { el, say, spaced } from "../work/dom.js";
import { letter } from "../work/layout.js";
import { makeDraggable } from "./rank/drag.js";
import { ranksAfterDrop } from "./rank/after_drop.js";
import { keyed, optionField, positionKey } from "./options.js";

const MOVE_MS = 200;

export function mount(question, screen) {
  ({ pair, best_worst: bestWorst, order })[question.style](question, screen, ranksOf(question, screen));
}

function ranksOf(question, screen, part) {
  const keys = screen.task.outputs.map((output) => output.key);
  const ranks = {
    keys,
    of: (key) => screen.draft.get({ key, name: question.name, part }),
    set: (key, rank) => screen.draft.set({ key, name: question.name, part }, rank),
    assign: (rankOf) => keys.map((key) => [key, rankOf(key)]).forEach(([key, rank]) => ranks.set(key, rank)),
    clear: () => ranks.assign(() => undefined),
    // An optional comparison, once begun, has to be finished.
    isWanted: () => question.required || keys.some(ranks.of),
    // With several comparisons on a screen, the cards could show only one of them.
    isSole: !part && screen.task.questions.filter((one) => one.type === "rank").length === 1,
  };
  return ranks;
}

function tint(screen, ranks, classes) {
  const paint = () => {
    for (const key of ranks.keys) {
      for (const [name, chosen] of Object.entries(classes)) {
        screen.outputs[key].card.classList.toggle(name, chosen() === key);
      }
    }
  };
  if (!ranks.isSole) return;
  screen.draft.addEventListener("change", paint);
  paint();
}

function pair(question, screen, { keys: [a, b] }) {
  const [first, second] = screen.task.outputs.map((output) => ({ name: letter(output) }));
  const offered = [
    question.strength && { value: `much ${a}`, ranks: [1, 3], label: say("muchBetter", first) },
    { value: a, ranks: [1, 2], label: say("better", first) },
    question.ties && { value: "tie", ranks: [1, 1], label: say("tie") },
    question.both_bad && { value: "both bad", ranks: [2, 2], label: say("bothBad") },
    { value: b, ranks: [2, 1], label: say("better", second) },
    question.strength && { value: `much ${b}`, ranks: [3, 1], label: say("muchBetter", second) },
  ].filter(Boolean);
  screen.forEach({ ...question, about: "screen" }, ({ name, part }, parent, prompt) => {
    const ranks = ranksOf(question, screen, part);
    const gap = () => ranks.of(b) - ranks.of(a);
    const isGiven = (one) => one.ranks.join() === ranks.keys.map(ranks.of).join();
    const read = () => offered.find(isGiven)?.value ?? (gap() === 0 ? "tie" : undefined);
    const write = (chosen) => ranks.assign((key) => offered.find((one) => one.value === chosen).ranks[+(key === b)]);
    const options = offered.map((one, index) => keyed(one, index));
    const behaviour = { read, write, clear: ranks.clear };
    const { row } = optionField(screen, question, { key: a, name, part }, parent, prompt, options, behaviour);
    row.classList.toggle("many", offered.length > 4);
    tint(screen, ranks, { chosen: () => (gap() > 0 ? a : gap() < 0 && b) });
  });
}

function bestWorst(question, screen, ranks) {
  const places = { best: 1, worst: Math.min(ranks.keys.length, 3) };
  const holder = (end) => ranks.keys.find((key) => ranks.of(key) === places[end]);
  const group = el("div.parts", {}, el("p.prompt", { dir: "auto" }, question.prompt));
  screen.questions.append(group);
  for (const [end, opposite] of [["best", "worst"], ["worst", "best"]]) {
    const options = screen.task.outputs.map((output, index) =>
      keyed({ value: output.key, label: letter(output) }, index)
    );
    optionField(screen, question, { key: ranks.keys[0], name: question.name, part: end }, group, say(end), options, {
      read: () => holder(end),
      problem: () => ranks.isWanted() && !holder(end) && say("missing"),
      clear: ranks.clear,
      write(chosen) {
        const other = holder(opposite);
        const rest = other && other !== chosen ? 2 : undefined;
        ranks.assign((key) => (key === chosen ? places[end] : key === other ? places[opposite] : rest));
      },
    });
  }
  tint(screen, ranks, { chosen: () => holder("best"), rejected: () => holder("worst") });
}

function order(question, screen, ranks) {
  const { list, outputs } = screen;
  const isComplete = () => ranks.keys.every(ranks.of);
  const help = ranks.isSole &&
    el(
      "p.help",
      {},
      say("rankHelp"),
      question.ties && spaced(say("tieHelp")),
      el("span.keys", {}, spaced(say("escapeHelp"))),
      el("span.by-touch", {}, spaced(say("holdHelp"))),
    );
  if (ranks.isSole) list.before(el("div.question-head", {}, el("p.prompt", { dir: "auto" }, question.prompt), help));

  // Cards keep their places until each has a rank, so that none moves while it is being read.
  function sort() {
    if (!ranks.isSole || !isComplete()) return;
    const focused = document.activeElement;
    const cards = [...list.children].map((card) => [card, card.offsetTop]);
    list.append(...cards.map(([card]) => card).sort((x, y) => ranks.of(x.dataset.key) - ranks.of(y.dataset.key)));
    focused.focus({ preventScroll: true });
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    for (const [card, top] of cards) card.animate({ translate: [`0 ${top - card.offsetTop}px`, "0 0"] }, MOVE_MS);
  }

  for (const key of ranks.keys) {
    const { card, name } = outputs[key];
    const options = ranks.keys.map((_, index) => ({
      value: index + 1,
      key: positionKey(index),
      content: String(index + 1),
    }));
    const prompt = ranks.isSole ? say("rankOf", { name }) : question.prompt;
    const isTied = () => ranks.keys.some((other) => other !== key && ranks.of(other) === ranks.of(key));
    const field = optionField(screen, { ...question, hint: "" }, { key, name: question.name }, card, prompt, options, {
      write: (rank) => (ranks.set(key, rank), sort()),
      problem: () => (ranks.of(key) ? !question.ties && isTied() && say("noTies") : ranks.isWanted() && say("missing")),
      clear: ranks.clear,
      stays: () => ranks.isSole && isComplete(),
    });
    if (!ranks.isSole) continue;
    field.element.firstChild.classList.add("visually-hidden");
    card.classList.add("ranked");
    const handle = el("span.handle", { title: say("drag"), "aria-hidden": "true" }, "⠿");
    card.prepend(handle);
    makeDraggable(card, handle, question.ties, (target, drop) => {
      const shown = [...list.children].map(({ dataset }) => [dataset.key, ranks.of(dataset.key)]);
      const after = ranksAfterDrop(Object.fromEntries(shown), key, target.dataset.key, drop);
      if (!after) return (field.error.textContent = say("pickFirst"));
      ranks.assign((one) => after[one]);
      sort();
    });
  }
  sort();
}
