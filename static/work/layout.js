// The texts of a task, laid out for reading.

import { el, labelled, page, passage, say, SOURCE, TARGET } from "./dom.js";
import { mediaFrame } from "./media.js";

const LONG = { source: 12, outputs: 20 };
const LOAD_AGAIN_MS = 2000;
/** What only Markdown, conversations, passages and long texts need, once `prepareLayout` has fetched it. */
let rich = null;

export const letter = (output) => output.key.toUpperCase();

export function bubble(turn, speaker = say(turn.role)) {
  return el(`div.turn.${turn.role}`, {}, el("p.label", {}, speaker), passage(turn, TARGET));
}

/** About how many lines the texts fill. A Chinese character is as wide as two letters. */
const lines = (texts) =>
  texts.flatMap((text) => (text ?? "").split("\n"))
    .reduce((sum, line) => sum + Math.ceil(line.replace(/[\u2e80-\ud7ff]/g, "..").length / 80), 0);
const textsOf = (list = []) => list.map((one) => one.text);

function lengths(task) {
  const beside = task.outputs.length === 1 ? [task, ...task.outputs] : [task];
  const sources = [
    task.source,
    task.reference,
    ...textsOf(task.context.filter((turn) => turn.role === "context")),
    ...beside.flatMap((one) => textsOf(one.columns)),
  ];
  const isSourceLong = lines(sources) > LONG.source || beside.some((one) => one.passages);
  const turns = task.outputs.flatMap((output) => output.turns ?? []);
  const steps = turns.flatMap((turn) => [...turn.prompts, ...turn.steps]);
  return { isSourceLong, isLong: isSourceLong || lines(textsOf(task.outputs)) + 3 * steps.length > LONG.outputs };
}

function loadStyles(href) {
  return new Promise((onload, onerror) => {
    document.head.append(el("link", { rel: "stylesheet", href, onload, onerror }));
  });
}

/** Await this before `layOut`. A plain task fetches nothing. */
export async function prepareLayout(task) {
  const isRich = (one) => ["html", "turns", "passages", "columns"].some((name) => name in one);
  for (let attempt = 0; !rich && ([task, ...task.outputs].some(isRich) || lengths(task).isLong); attempt++) {
    // A browser remembers that an address has failed.
    const address = (name) => new URL(name + (attempt ? `?${attempt}` : ""), import.meta.url);
    const styles = Promise.all(["reading.css", "panes.css"].map(address).map(loadStyles));
    const scripts = ["conversation", "evidence", "panes", "switches"].map((name) => import(address(`${name}.js`)));
    rich = await Promise.all([styles, ...scripts]).then(
      ([, ...modules]) => Object.assign({}, ...modules),
      () => new Promise((retry) => setTimeout(retry, LOAD_AGAIN_MS)),
    );
  }
}

function facts(rows) {
  const cell = (text, column) => el(column ? "td" : "th", { scope: !column && "row" }, text);
  const body = el("tbody", {}, rows.map((row) => el("tr", {}, row.map(cell))));
  return labelled(say("facts"), el("table.facts", SOURCE, body));
}

function segments(role, context) {
  const own = context.filter((turn) => turn.role === role);
  const row = (turn) =>
    el(
      "div.pair",
      {},
      turn.source && passage({ text: turn.source }, SOURCE),
      (turn.text || !turn.source) && passage(turn, TARGET),
    );
  const scrolling = { tabindex: 0, role: "region", "aria-label": say(role) };
  return own.length > 0 && labelled(say(role), el(`div.segments.${role}`, scrolling, own.map(row)));
}

/**
 * Fills `root`, and gives the places that questions attach to. Only `forAnswering` are two
 * conversations aligned and a long task put in panes; otherwise each card holds its whole output.
 */
export function layOut(task, root, onMedia, { forAnswering = false } = {}) {
  const media = (files = []) => files.map((file) => mediaFrame(file, onMedia));
  const withRole = (...roles) => task.context.filter((turn) => roles.includes(turn.role));
  const named = (name, language) => passage({ text: task[name], html: task[`${name}_html`] }, language);
  const several = task.outputs.length > 1;
  const turns = task.chat ? [] : withRole("user", "assistant");
  const isDialogue = turns.length > 0 || "dialogue" in page.dataset;
  const saidAlready = task.chat || turns.some((turn) => turn.text === task.source);
  const source = task.source && !saidAlready && named("source", SOURCE);
  const [before, after] = ["before", "after"].map((role) => segments(role, task.context));
  const isAligned = forAnswering && task.aligned;
  const evidence = rich ? [...rich.columns(task), rich.passages(task)] : [];
  const shared = evidence.at(-1);

  const outputs = {};
  const slots = {};
  const noun = say(task.stage === 0 ? "reference" : "output");
  for (const output of task.outputs) {
    const name = several ? `${noun} ${letter(output)}` : noun;
    const text = output.turns && !isAligned ? rich.conversation(task, output, slots) : passage(output, TARGET);
    const onlyMedia = !output.text && output.media?.length > 0;
    const own = rich ? [...rich.columns(output), rich.passages(output)] : [];
    const card = labelled(name, media(output.media), !onlyMedia && !isAligned && text, several && own);
    if (!several) evidence.push(...own);
    card.classList.add("output");
    card.classList.toggle("reply", isDialogue && !several && !output.turns);
    card.dataset.key = output.key;
    const cited = own.at(-1) ?? shared;
    const cite = (element) => (cited ? rich.cite(element, cited) : element);
    const statement = (part) => (rich ? cite(rich.asSwitched(passage(part, TARGET))) : part.text);
    outputs[output.key] = { card, text: cite(text), name, cite, statement };
  }
  const cards = Object.values(outputs).map((output) => output.card);
  const list = el("div.outputs", { "data-count": cards.length, hidden: task.blank }, cards);
  const sourcePart = source && labelled(say("source"), source);
  const reference = task.reference && labelled(say("reference"), named("reference", TARGET));
  const questions = el("div.questions");
  const opening = [
    ...media(task.media),
    task.facts?.length > 0 && facts(task.facts),
    ...withRole("system").map((turn) => labelled(say("system"), passage(turn, SOURCE))),
    ...withRole("context").map((turn) => labelled(say("context"), passage(turn, SOURCE))),
    before,
  ];
  const sources = [...opening, sourcePart, reference, ...evidence].filter(Boolean);
  const dialogue = turns.length > 0 && el("div.turns", {}, turns.map((turn) => bubble(turn)));
  const judged = [dialogue, isAligned && rich.aligned(task, outputs, slots), list].filter(Boolean);
  const { isLong, isSourceLong } = lengths(task);
  let parts = [...sources, ...judged, questions, after];
  if ((before || after) && !several) {
    const current = el("div.pair.current", {}, sourcePart || reference, list);
    parts = [...opening, current, sourcePart && reference, ...evidence, questions, after];
  } else if (forAnswering && isLong && !after && !task.chat) {
    parts = rich.panes(task, { sources, judged, questions, isSourceLong });
  }
  root.replaceChildren(...parts.filter(Boolean));
  root.prepend(...[rich?.switches(root)].filter(Boolean));
  return { source, outputs, list, questions, slots };
}
