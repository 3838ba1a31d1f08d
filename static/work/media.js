// Pictures and recordings. What has not loaded cannot be judged.

import { button, el, page, say } from "./dom.js";

/** Its `data-state` is `loading`, `failed` or `ready`, and it calls `onChange` with each. */
export function mediaFrame({ kind, location }, onChange) {
  const src = page.dataset.annotator ? `${location}?as=${page.dataset.annotator}` : location;
  const isPicture = kind === "image";
  const file = isPicture
    ? el("img.media", { alt: say("picture") })
    : el(`${kind}.media`, { controls: true, preload: "metadata" });
  const failure = el(
    "div.notice.bad",
    { role: "alert" },
    el("p", {}, say("mediaFailed")),
    button(".small", load, say("loadAgain")),
  );
  const pending = el("p.help", {}, say("mediaLoading"));
  const frame = el("div.media-frame", {}, file, pending, failure);

  function show(state) {
    frame.dataset.state = state;
    pending.hidden = state !== "loading";
    failure.hidden = state !== "failed";
    file.hidden = state === "failed";
    if (frame.isConnected) onChange();
  }

  function load() {
    // A phone may load nothing of a recording until it is played.
    show(isPicture ? "loading" : "ready");
    file.src = src;
  }

  file.addEventListener("load", () => show("ready"));
  file.addEventListener("error", () => show("failed"));
  load();
  return frame;
}
