// The annotator's session: fetch a task, send its answer, show the next.

import { connection, request } from "./api.js";
import { isComposing, page, say } from "./dom.js";
import { Draft } from "./draft.js";
import { loadQuestionTypes, Screen } from "./screen.js";
import { keep, recall } from "./storage.js";
import { byId, labelSubmit, showEnding, showProgress, showState, tell } from "./view.js";

const WAITING_MS = 10000;
const form = byId("task");

let screen = null;
let done = null;
let afterFeedback = null;
let waiting;

/** Runs one exchange with the server at a time, with the task locked meanwhile. */
const exclusively = (action) => async (...given) => {
  if (page.ariaBusy === "true") return;
  const stateBefore = page.dataset.state;
  page.ariaBusy = "true";
  form.inert = true;
  try {
    await action(...given);
  } finally {
    page.ariaBusy = "false";
    form.inert = page.dataset.state === "feedback";
    const stillWaiting = !screen && page.dataset.state === stateBefore;
    if (!stillWaiting && !form.contains(document.activeElement)) restoreFocus();
  }
};

function restoreFocus() {
  if (page.dataset.state === "feedback") byId("submit").focus();
  else if (screen) screen.start();
  else byId("ending").focus({ preventScroll: true });
}

function leaveTask() {
  clearTimeout(waiting);
  screen?.draft.close();
  screen = null;
  delete form.dataset.task;
}

function showTask(task, state) {
  leaveTask();
  showState(state, { canGoBack: done > 0, practice: task.practice });
  screen = new Screen(new Draft(task, { working: "current", correcting: "correction" }[state]), form);
  labelSubmit(state === "correcting" ? "correct" : "submit");
  form.dataset.task = task.id ?? "";
  scrollTo(0, 0);
}

function showWork(work) {
  if (work.redirect) return location.assign(work.redirect);
  const isUnderWay = work.progress.done > 0 && !done;
  if (isUnderWay || ["done", "stopped"].includes(work.state)) byId("instructions").open = false;
  done = work.progress.done;
  showProgress(work.progress);
  if (work.task) return showTask(work.task, "working");
  leaveTask();
  showState(work.state, { canGoBack: done > 0 && work.state !== "stopped" });
  showEnding(work);
  // A paused campaign may resume, and an abandoned task come free.
  if (work.state === "waiting") waiting = setTimeout(exclusively(fetchWork), WAITING_MS);
}

function refuse({ status, body }) {
  tell([401, 403].includes(status) ? say("signedOut") : (body.detail ?? say("gone")), "bad");
}

async function fetchWork() {
  const reply = await request("GET", "");
  if (reply.status === 200) showWork(reply.body);
  else refuse(reply);
}

/** Sends an answer, which stays on this device until the server has had its say. */
async function deliver(parcel) {
  keep("outbox", parcel);
  const reply = await request("POST", `/${parcel.id}`, parcel.body);
  if (![401, 403].includes(reply.status)) keep("outbox", null);
  if ([200, 404, 409].includes(reply.status)) {
    screen?.draft.close({ discard: true });
    keep(parcel.place, null);
  }
  return reply;
}

function showFeedback({ feedback, ...work }) {
  afterFeedback = work;
  showState("feedback", { practice: screen.task.practice });
  labelSubmit("continue");
  tell([feedback.title, ...feedback.lines].join("\n"), { true: "good", false: "warn" }[feedback.correct] ?? "feedback");
}

const send = exclusively(async () => {
  const { draft } = screen;
  const reply = await deliver({ id: draft.task.id, place: draft.place, body: draft.submission() });
  if (reply.status === 200) {
    if (reply.body.feedback) return showFeedback(reply.body);
    tell(draft.place === "correction" && say("corrected"), "good");
    showWork(reply.body);
  } else if ([404, 409].includes(reply.status)) {
    await fetchWork();
    tell(say(reply.status === 409 ? "conflict" : "gone"));
  } else {
    form.inert = false;
    if (!screen.pointAtErrors(reply.body.errors)) refuse(reply);
  }
});

function submit() {
  if (page.dataset.state === "feedback") return exclusively(() => (tell(""), showWork(afterFeedback)))();
  if (!screen || form.inert || screen.pointAtProblems()) return;
  if (page.dataset.state === "preview") tell(say("previewed"), "good");
  else send();
}

const goBack = exclusively(async () => {
  const tasks = (await request("GET", "/recent")).body.tasks?.reverse() ?? [];
  const shown = page.dataset.state === "correcting" ? tasks.findIndex((task) => task.id === screen.task.id) : -1;
  const earlier = tasks[shown + 1];
  tell(!earlier && say("oldest"));
  if (earlier) showTask(earlier, "correcting");
});

const goForward = exclusively(async () => {
  screen.draft.close({ discard: true });
  tell("");
  await fetchWork();
});

const flag = exclusively(async () => {
  const reply = await request("POST", `/${screen.task.id}/flag`, { comment: byId("comment").value });
  const dialog = byId("flagging");
  dialog.querySelector(".error").textContent = reply.status === 200 ? "" : (reply.body.detail ?? say("gone"));
  if (reply.status !== 200) return;
  dialog.close();
  byId("comment").value = "";
  if (page.dataset.state === "working") {
    screen.draft.close({ discard: true });
    showWork(reply.body);
  }
  tell(say("flagged"), "good");
});

/** Picks up where this device left off: an answer not yet sent, or one half written. */
async function resume() {
  const parcel = recall("outbox");
  if (parcel) await deliver(parcel);
  const correction = recall("correction");
  await fetchWork();
  if (correction?.touched && !byId("back").hidden) showTask(correction.task, "correcting");
}

function onKey(event) {
  const { target, key } = event;
  if (event.defaultPrevented || isComposing(event) || event.altKey || target.closest("dialog")) return;
  const chord = event.ctrlKey || event.metaKey;
  if (key === "Enter") {
    if (event.repeat && !target.matches("textarea")) return event.preventDefault();
    if (!chord && target.matches("textarea, button, a, summary, select, audio, video")) return;
    event.preventDefault();
    submit();
  } else if (!chord && !event.repeat && !form.inert && !target.matches("textarea, select, [type=text]")) {
    // By position, the number row works on Arabic and French keyboards too.
    const digit = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
    if (digit && screen?.press(digit)) event.preventDefault();
  }
}

document.addEventListener("keydown", onKey);
form.addEventListener("submit", (event) => (event.preventDefault(), submit()));
// The second click of a double click would submit the next task unread.
byId("submit").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
form.addEventListener("paste", () => screen && (screen.draft.pasted = true));
byId("back").addEventListener("click", goBack);
byId("forward").addEventListener("click", goForward);
byId("flag").addEventListener("click", () => byId("flagging").showModal());
byId("flag-cancel").addEventListener("click", () => byId("flagging").close());
byId("flagging").addEventListener("submit", (event) => (event.preventDefault(), flag()));
connection.addEventListener("lost", () => tell(say("offline")));
connection.addEventListener("restored", () => tell(""));
addEventListener("pagehide", () => screen?.draft.save());
document.addEventListener("visibilitychange", () => {
  screen?.draft.save();
  screen?.draft.sync();
});

await loadQuestionTypes();
const preview = byId("preview");
if (preview) {
  showTask(JSON.parse(preview.textContent), "preview");
  byId("progress").hidden = true;
} else {
  exclusively(resume)();
}
