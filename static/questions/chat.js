// A live chat. The server holds the transcript, and a job fetches the bot's replies.

import { pause, request } from "../work/api.js";
import { button, el, fit, isComposing, labelled, passage, say, SOURCE, TARGET } from "../work/dom.js";
import { bubble } from "../work/layout.js";
import { startTyping } from "./text.js";

const POLL_MS = 600;

export function mount({ min_turns: least, max_turns: most, goal, opening }, screen) {
  const { draft, task } = screen;
  const isLive = draft.place !== "correction";
  const log = el("div.turns", { role: "log" });
  const area = el("textarea.composer", {
    ...TARGET,
    rows: 1,
    maxlength: 2000,
    "aria-label": say("message"),
    enterkeyhint: "send",
  });
  const send = button("", () => speak(), say("send"));
  const compose = el("div.compose", {}, area, send);
  const status = el("p.help", { role: "status" });
  const failure = el(
    "div.notice.warn",
    { hidden: true },
    el("p", {}, say("botFailed")),
    button(".small", () => (area.focus(), exchange("POST", { turn: chat.turns.length - 1 })), say("resend")),
  );
  let chat = { turns: [], pending: false, failed: false };
  let showsOpening = null;

  const holder = el("div.stack");
  const aim = goal || task.source;
  if (aim) holder.append(labelled(say("goal"), passage({ text: aim }, SOURCE)));
  holder.append(log);
  screen.questions.before(holder);
  const field = screen.field({ type: "chat", required: true }, { key: "task", name: "chat" }, holder, "", [
    failure,
    compose,
    status,
  ], {
    problem: () => (chat.pending ? say("thinking") : chat.turns.length < least && say("keepChatting")),
    focus: () => area.focus(),
    start: () => startTyping(area),
  });
  field.element.ariaLabel = say("message");

  function show(latest) {
    chat = latest;
    const count = chat.turns.length;
    const known = log.children.length;
    for (const [index, turn] of chat.turns.entries()) {
      if (index < known) continue;
      const element = log.appendChild(bubble(turn, say(turn.role === "user" ? "you" : "assistant")));
      if (turn.role === "assistant") screen.onReply.forEach((ask) => ask(String(index + 1), element));
    }
    const isOver = !isLive || (count % 2 === 0 && count + 2 > most);
    // The keyboard stays in the box, or else what is being typed would answer the questions.
    const isTyping = document.activeElement === area;
    compose.hidden = isOver && !isTyping;
    send.disabled = isOver || chat.pending || chat.failed;
    failure.hidden = !chat.failed;
    // After a reload, the chat looks new until its transcript has come.
    const isOpening = Boolean(opening) && count === 0;
    if (isOpening !== showsOpening) {
      showsOpening = isOpening;
      area.value = isOpening ? opening : (draft.notes.message ?? "");
      fit(area);
    }
    area.readOnly = isOver || isOpening;
    screen.questions.hidden = count < least;
    field.error.textContent = "";
    const counted = say(count < least ? "turnsNeeded" : "turnsEnough", { turns: count, least, most });
    status.textContent = chat.pending ? say("thinking") : isOver ? say("turnsOver") : counted;
    if (count > known && known > 0 && isTyping) status.scrollIntoView({ block: "nearest" });
  }

  /** Sends or asks, then polls until the bot has answered. */
  async function exchange(method, body, onStored) {
    if (body) show({ ...chat, pending: true, failed: false });
    let reply = await request(method, `/${task.id}/chat`, body);
    const refusal = reply.status >= 300 && (reply.body.detail ?? say("gone"));
    if (refusal) reply = await request("GET", `/${task.id}/chat`);
    else onStored?.();
    while (reply.status < 300 && log.isConnected) {
      show(reply.body);
      if (!chat.pending) break;
      await pause(POLL_MS);
      reply = await request("GET", `/${task.id}/chat`);
    }
    if (refusal) field.error.textContent = refusal;
  }

  function write(text) {
    area.value = text;
    draft.note("message", text);
    fit(area);
  }

  function speak() {
    const text = area.value;
    if (send.disabled || !text.trim()) return;
    area.focus();
    // What was typed while the message was on its way stays in the box.
    const clear = () => write(area.value.replace(text, ""));
    if (draft.place) return exchange("POST", { text, turn: chat.turns.length }, clear);
    clear();
    show({ turns: [...chat.turns, { role: "user", text }, { role: "assistant", text: say("sampleReply") }] });
  }

  area.addEventListener("input", () => (draft.note("message", area.value), fit(area)));
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey || isComposing(event)) return;
    event.preventDefault();
    speak();
  });
  show({ ...chat, turns: task.context });
  if (draft.place === "current") exchange("GET");
}
