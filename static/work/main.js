// The annotator's session: fetch a task, send its answer, show the next.

import { connection, request } from "./api.js";
import { isComposing, page, say } from "./dom.js";
import { Draft, forget } from "./draft.js";
import { openFlagging, sendFlag } from "./flagging.js";
import { markRead, showInstructionsFor, versionShown } from "./instructions.js";
import { prepareLayout } from "./layout.js";
import { loadQuestionTypes, Screen } from "./screen.js";
import { keep, recall } from "./storage.js";
import { byId, labelSubmit, showEnding, showMessage, showProgress, showState } from "./view.js";

const ASK_AGAIN_MS = 10000;
const DOUBLE_PRESS_MS = 500;
const form = byId("task");
const documents = byId("documents") && (await import(byId("documents").dataset.script));

let screen = null;
let done = null;
let afterFeedback = null;
let earlier = null;
let movedOnAt = -Infinity;
let lastPressedButton = null;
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
    if (!stillWaiting && !document.activeElement.closest("#task, dialog[open]")) restoreFocus();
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

async function showTask(task, state) {
  if (state !== "preview") await showInstructionsFor(task);
  if (!task.document) await prepareLayout(task);
  leaveTask();
  showState(state, { canGoBack: done > 0 && !documents, practice: task.practice, final: task.final });
  const place = { working: "current", correcting: "correction" }[state];
  screen = task.document ? new documents.DocumentScreen(task, form, place) : new Screen(new Draft(task, place), form);
  screen.draft.addEventListener("outdated", ({ detail }) => document.querySelector("dialog[open]") || catchUp(detail));
  screen.draft.addEventListener("change", () => (movedOnAt = -Infinity));
  if (task.document && !task.practice) labelSubmit(task.document.parts > 1 ? "sendPart" : "sendDocument");
  else labelSubmit(state === "correcting" ? "correct" : "submit");
  form.dataset.task = task.id ?? "";
  scrollTo(0, 0);
}

function showWork(work) {
  if (work.redirect) return location.assign(work.redirect + location.search);
  const isUnderWay = work.progress.done > 0 && !done;
  if (isUnderWay || ["done", "stopped"].includes(work.state)) byId("instructions").open = false;
  done = work.progress.done;
  showProgress(work.progress);
  if (work.task) return showTask({ ...work.task, document: work.document }, "working");
  leaveTask();
  showState(work.state, { canGoBack: done > 0 && !documents && work.state !== "stopped" });
  showEnding(work);
  // A paused campaign may resume, and an abandoned task come free.
  if (work.state === "waiting") waiting = setTimeout(exclusively(fetchWork), ASK_AGAIN_MS);
}

function refuse({ status, body }) {
  showMessage([401, 403].includes(status) ? say("signedOut") : (body.detail ?? say("gone")), "bad");
}

async function fetchWork() {
  await documents?.deliverUnsent();
  const reply = await request("GET", "");
  if (reply.status === 200) await showWork(reply.body);
  else refuse(reply);
}

/** Shows what was done on another device, so that nothing is typed over it. */
const catchUp = exclusively(async ({ open, draft, draft_edited_at }) => {
  if (open) await showTask({ ...screen.task, draft, draft_edited_at }, "working");
  else await fetchWork();
  showMessage(say(open ? "editedElsewhere" : open === false ? "answeredElsewhere" : "gone"));
});

/** Sends an answer, which stays on this device until the server has had its say. */
async function deliver(submission) {
  keep("outbox", submission);
  const reply = await request("POST", `/${submission.id}`, submission.body);
  if (![401, 403].includes(reply.status)) keep("outbox", null);
  // A refused correction stays on the screen, with the reason.
  const mayStay = submission.place === "correction" && !reply.body.answered_elsewhere;
  const isOver = [200, 404].includes(reply.status) || (reply.status === 409 && !mayStay);
  if (isOver) {
    screen?.draft.close({ discard: true });
    forget(submission.place, submission.id);
  }
  return { ...reply, isOver };
}

function showNotStored({ status, body }) {
  if (body.edited_elsewhere) showMessage(say("editedElsewhere"));
  else showMessage(body.answered_elsewhere ? say("conflict") : status === 409 ? body.detail : say("gone"));
}

function showFeedback({ feedback, ...work }) {
  afterFeedback = work;
  showState("feedback", { practice: screen.task.practice });
  labelSubmit("continue");
  showMessage(
    [feedback.title, ...feedback.lines].join("\n"),
    { true: "good", false: "warn" }[feedback.correct] ?? "feedback",
  );
}

async function submissionOf({ task, draft: { place, clock, pasted } }) {
  const instructions_version = versionShown(task);
  if (task.document) {
    // If the answers are refused, the drafts are what comes back.
    await screen.flush();
    return { id: "document", place, body: { segments: screen.segments, instructions_version } };
  }
  const revision = place === "correction" ? task.revision + 1 : 0;
  const body = { answers: screen.answers, revision, pasted, seconds: clock.seconds, instructions_version };
  return { id: task.id, place, body };
}

/** Sends the answer on the screen, and goes on to the next task or else to `earlierTask`. */
const send = exclusively(async (earlierTask) => {
  const { place } = screen.draft;
  const reply = await deliver(await submissionOf(screen));
  if (reply.status === 200) {
    markRead();
    if (reply.body.feedback) return showFeedback(reply.body);
    showMessage(place === "correction" && say("corrected"), "good");
    await (earlierTask ? showTask(earlierTask, "correcting") : showWork(reply.body));
    movedOnAt = performance.now();
  } else if (reply.isOver) {
    await fetchWork();
    showNotStored(reply);
  } else {
    form.inert = false;
    if (!screen.pointAtErrors(reply.body.errors)) refuse(reply);
  }
});

function submit() {
  if (page.dataset.state === "feedback") return exclusively(() => (showMessage(""), showWork(afterFeedback)))();
  if (!screen || form.inert || screen.pointAtProblems()) return;
  // The task that follows may be complete already, from a draft or with nothing required.
  if (performance.now() - movedOnAt < DOUBLE_PRESS_MS) return;
  if (page.dataset.state === "preview") showMessage(say("previewed"), "good");
  else send();
}

const goBack = exclusively(async () => {
  const reply = await request("GET", "/recent");
  if (reply.status !== 200) return refuse(reply);
  const tasks = reply.body.tasks.reverse();
  const isCorrecting = page.dataset.state === "correcting";
  earlier = tasks[isCorrecting ? tasks.findIndex((task) => task.id === screen.task.id) + 1 : 0];
  showMessage(!earlier && say("oldest"));
  if (earlier && isCorrecting && screen.draft.touched) byId("unsaved").showModal();
  else if (earlier) await showTask(earlier, "correcting");
});

const leaveCorrection = exclusively(async (earlierTask) => {
  screen.draft.close({ discard: true });
  showMessage("");
  await (earlierTask ? showTask(earlierTask, "correcting") : fetchWork());
});

function settleCorrection({ submitter }) {
  byId("unsaved").close();
  if (submitter.value === "discard") leaveCorrection(earlier);
  else if (submitter.value === "save" && !screen.pointAtProblems()) send(earlier);
}

const flag = exclusively(async () => {
  await screen.flush?.();
  const work = await sendFlag();
  if (!work) return;
  if (page.dataset.state === "working") {
    screen.draft.close({ discard: true });
    await showWork(work);
  }
  showMessage(say("flagged"), "good");
});

/** Picks up where this device left off: an answer not yet sent, or one half written. */
async function resume() {
  const submission = recall("outbox");
  const reply = submission && (await deliver(submission));
  const correction = recall("correction");
  await fetchWork();
  if (correction?.touched && !byId("back").hidden) await showTask(correction.task, "correcting");
  if ([404, 409].includes(reply?.status)) showNotStored(reply);
}

function onKey(event) {
  const { target, key } = event;
  const chord = event.ctrlKey || event.metaKey;
  if (key === "Enter" && event.repeat && (chord || !target.matches("textarea"))) return event.preventDefault();
  // A button hands the focus to the task, and a document's last answer to Send. A second Enter would submit.
  const hasReachedSend = event.defaultPrevented && document.activeElement === byId("submit");
  const movesFocus = hasReachedSend || (!chord && target.matches("button:not(#submit)"));
  if (key === "Enter" && movesFocus) movedOnAt = performance.now();
  if (event.defaultPrevented || isComposing(event) || event.altKey || target.closest("dialog")) return;
  if (key === "Enter") {
    if (!chord && target.matches("textarea, button, a, summary, select, audio, video")) return;
    event.preventDefault();
    submit();
  } else if (!chord && !event.repeat && !form.inert && !target.matches("textarea, select, [type=text]")) {
    // By position, the number row works on Arabic and French keyboards too.
    const digit = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
    if (digit && screen?.press(digit)) event.preventDefault();
  }
}

/** The second click of a double click on a button meets whatever the first has moved under it. */
function ignoreSecondClick(event) {
  if (event.detail === 1 && event.type === "mousedown") lastPressedButton = event.target.closest("button");
  if (event.detail < 2 || !lastPressedButton) return;
  event.preventDefault();
  event.stopPropagation();
}

const onSubmit = (element, action) =>
  element.addEventListener("submit", (event) => (event.preventDefault(), action(event)));

document.addEventListener("keydown", onKey);
for (const type of ["mousedown", "click"]) document.addEventListener(type, ignoreSecondClick, { capture: true });
onSubmit(form, submit);
onSubmit(byId("flagging"), flag);
onSubmit(byId("unsaved"), settleCorrection);
form.addEventListener("paste", () => screen && (screen.draft.pasted = true));
byId("back").addEventListener("click", goBack);
byId("forward").addEventListener("click", () => leaveCorrection());
byId("flag").addEventListener("click", () => openFlagging(screen.task.id));
connection.addEventListener("lost", () => showMessage(say("offline")));
connection.addEventListener("restored", () => showMessage(""));
addEventListener("pagehide", () => screen?.draft.save());
for (const type of ["focus", "online"]) addEventListener(type, () => screen?.draft.checkElsewhere());
document.addEventListener("visibilitychange", () => {
  screen?.draft.save();
  if (document.hidden) screen?.draft.sync();
  else screen?.draft.checkElsewhere();
});

await loadQuestionTypes();
const preview = byId("preview");
if (preview) {
  showTask(JSON.parse(preview.textContent), "preview");
  byId("progress").hidden = true;
} else {
  // Reloaded, this tab stays the same person's, whoever has used the browser since.
  history.replaceState(null, "", `?as=${page.dataset.annotator}`);
  exclusively(resume)();
}
