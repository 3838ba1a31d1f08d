// A conversation or an agent's trace as an output: its turns, steps and tool calls.

import { el, labelled, passage, say, TARGET } from "./dom.js";

const FOLDED = { characters: 300, lines: 8 };
const JSON_TOKENS = /"(?:\\.|[^"\\])*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

/** One line of JSON with a line for each value. Parsing and printing it would round long numbers. */
function indented(text) {
  try {
    if (text.includes("\n") || typeof JSON.parse(text) !== "object") return text;
  } catch {
    return text;
  }
  let depth = 0;
  const newLine = (change) => `\n${"  ".repeat(depth += change)}`;
  return text.match(JSON_TOKENS).map((token) => {
    if (token === "{" || token === "[") return token + newLine(1);
    if (token === "}" || token === "]") return newLine(-1) + token;
    return token === "," ? token + newLine(0) : token === ":" ? ": " : token;
  }).join("");
}

function folded(label, text, content) {
  const start = el("span.start", { dir: "auto", "aria-hidden": "true" }, text.slice(0, 200).replace(/\s+/g, " "));
  return el("details.folded", {}, el("summary", {}, el("span.label", {}, label), start), content);
}

function data(label, text) {
  const isLong = text.length > FOLDED.characters || text.split("\n").length > FOLDED.lines;
  const content = text.trim() ? el("pre", { dir: "ltr" }, isLong ? indented(text) : text) : passage({ text });
  return isLong ? folded(label, text, content) : el("div.unfolded", {}, el("span.label", {}, label), content);
}

function call({ arguments: given, result, failed }) {
  const answer = result === null ? el("p.help", {}, say("noResult")) : data(say(failed ? "failed" : "result"), result);
  answer.classList.add("result");
  return [given && data(say("arguments"), given), answer];
}

function step(shown, isNumbered) {
  if (shown.reasoning) return folded(say("reasoning"), shown.reasoning.text, passage(shown.reasoning, TARGET));
  const number = isNumbered && el("span.label", {}, say("step", { number: shown.step }));
  const name = shown.call ? shown.call.name && el("code", { dir: "ltr" }, shown.call.name) : null;
  const head = el("div.step-head", {}, number, shown.call && el("span.label", {}, say("toolCall")), name);
  if (shown.call) return el("div.step.call", { "data-step": shown.step }, head, call(shown.call));
  const text = passage(shown, TARGET);
  text.dataset.offset = shown.offset;
  return el("div.step", { "data-step": shown.step }, head, text);
}

function prompt(message) {
  if (message.role === "system") return folded(say("system"), message.text, passage(message, TARGET));
  return el("div.turn.user", {}, el("p.label", {}, say("user")), passage(message, TARGET));
}

const hasSteps = (task) =>
  task.questions.some((question) => question.steps) ||
  task.outputs.some((output) => output.turns?.some((turn) => turn.steps.some((one) => one.call)));

/** `slots` gains the place for questions about each turn, under `KEY TURN`. */
export function conversation(task, output, slots) {
  const isNumbered = hasSteps(task);
  return el(
    "div.conversation",
    {},
    output.turns.map((turn, index) => {
      const slot = (slots[`${output.key} ${index + 1}`] = el("div.about-turn"));
      if (task.outputs.length === 1) slots[`task ${index + 1}`] = slot;
      const speaker = !isNumbered && turn.steps.length > 0 && el("p.label.speaker", {}, say("assistant"));
      const steps = turn.steps.map((one) => step(one, isNumbered));
      return el("div.exchange", {}, turn.prompts.map(prompt), speaker, steps, slot);
    }),
  );
}

/** Two conversations turn by turn. What was said to both is shown once. */
export function aligned(task, outputs, slots) {
  const isNumbered = hasSteps(task);
  const count = Math.max(...task.outputs.map((output) => output.turns.length));
  return el(
    "div.aligned",
    {},
    Array.from({ length: count }, (_, index) => {
      const turns = task.outputs.map((output) => output.turns[index]);
      const isShared = new Set(turns.map((turn) => JSON.stringify(turn?.prompts))).size === 1;
      const cell = ({ key }, side) => {
        const turn = turns[side];
        const own = turn
          ? [...(isShared ? [] : turn.prompts.map(prompt)), ...turn.steps.map((one) => step(one, isNumbered))]
          : el("p.help", {}, say("ended"));
        const card = labelled(outputs[key].name, own, slots[`${key} ${index + 1}`] = el("div.about-turn"));
        card.classList.add("output", "exchange");
        card.dataset.key = key;
        return outputs[key].cite(card);
      };
      const isAnswered = !isShared || turns.some((turn) => turn.steps.length > 0);
      return el(
        "div.exchange",
        { role: "group", "aria-label": say("turn", { number: index + 1 }) },
        count > 1 && el("p.label.turn-number", { "aria-hidden": "true" }, say("turn", { number: index + 1 })),
        isShared && turns[0].prompts.map(prompt),
        isAnswered && el("div.outputs", { "data-count": 2 }, task.outputs.map(cell)),
        slots[`task ${index + 1}`] = el("div.about-turn"),
      );
    }),
  );
}
