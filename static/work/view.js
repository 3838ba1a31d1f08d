// The page around the task: progress, messages, buttons and the ending.

import { el, page, say } from "./dom.js";

export const byId = (id) => document.getElementById(id);

export function showMessage(text, tone = "warn") {
  byId("messages").replaceChildren(...(text ? [el(`p.notice.text.${tone}`, { dir: "auto" }, text)] : []));
  if (text) byId("messages").scrollIntoView({ block: "nearest" });
}

export function showProgress({ done, remaining, seconds_left: seconds }) {
  const total = done + remaining;
  Object.assign(byId("progress"), { max: total || 1, value: done });
  const left = seconds > 0 && remaining > 0 && say("minutes", { minutes: Math.ceil(seconds / 60) });
  byId("count").textContent = [total > 0 && say("count", { done, total }), left].filter(Boolean).join(" · ");
}

export function labelSubmit(name) {
  const [label, key] = byId("submit").children;
  label.textContent = say(name);
  const typing = page.dataset.state !== "feedback" && byId("task").querySelector("textarea:not(.composer), .unit");
  key.textContent = typing ? "Ctrl ↵" : "↵";
}

/** `state` is a work reply's, or `correcting`, `feedback` or `preview`. */
export function showState(state, { canGoBack = false, practice, final } = {}) {
  const hasTask = ["working", "correcting", "feedback", "preview"].includes(state);
  page.dataset.state = state;
  byId("task").hidden = !hasTask;
  byId("submit").hidden = !hasTask || Boolean(final);
  byId("correcting").firstElementChild.textContent = final ?? say("correcting");
  byId("ending").hidden = hasTask;
  byId("correcting").hidden = state !== "correcting";
  byId("practice").hidden = !practice;
  byId("practice").textContent = practice ? say(practice) : "";
  byId("flag").hidden = Boolean(practice) || !["working", "correcting"].includes(state);
  byId("back").hidden = !canGoBack || Boolean(practice);
  if (byId("leave")) byId("leave").hidden = !["working", "waiting"].includes(state);
}

export function showEnding({ state, message, ending }) {
  const section = byId("ending");
  section.querySelector("h2").textContent = say(state);
  section.querySelector("p").textContent = ending?.message || message || say(`${state}Text`);
  byId("code").hidden = !ending?.code;
  byId("code").lastElementChild.textContent = ending?.code ?? "";
  byId("exit").hidden = !ending?.url;
  byId("exit").href = ending?.url ?? "";
}
