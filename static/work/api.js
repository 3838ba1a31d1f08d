// Requests to the server. Every route is safe to repeat, so a failed request is sent again.

import { page } from "./dom.js";

const TIMEOUT_MS = 20000;
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;

export const connection = new EventTarget();

function csrfToken() {
  // Signing in elsewhere in this browser replaces the token that the page was given.
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? page.dataset.csrfToken;
}

/** One attempt. Gives `{status, body}`, with status 0 when no proper reply came. */
export async function attempt(method, path, body, cancelled) {
  const { campaign, annotator } = page.dataset;
  const giveUp = new AbortController();
  const timeout = setTimeout(() => giveUp.abort(), TIMEOUT_MS);
  cancelled?.addEventListener("abort", () => giveUp.abort());
  try {
    const response = await fetch(`/api/v1/work${path}`, {
      method,
      headers: {
        "Content-Type": "application/json",
        "X-CSRFToken": csrfToken(),
        "X-Campaign": campaign,
        "X-Annotator": annotator,
      },
      // Half of a surrogate pair, which some keyboards leave behind, cannot be stored.
      body: body && JSON.stringify(body, (_, v) => (typeof v === "string" ? v.replace(/\p{Cs}/gu, "\ufffd") : v)),
      cache: "no-store",
      signal: giveUp.signal,
    });
    if (response.status === 204) return { status: 204, body: {} };
    // A success that is not JSON is a captive portal's page, and acknowledges nothing.
    return { status: response.status, body: await (response.ok ? response.json() : response.json().catch(() => ({}))) };
  } catch {
    return { status: 0, body: {} };
  } finally {
    clearTimeout(timeout);
  }
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Keep trying until the server accepts or refuses. */
export async function request(method, path, body) {
  for (let failures = 0;; failures++) {
    const reply = await attempt(method, path, body);
    if (reply.status && reply.status < 500 && ![408, 429].includes(reply.status)) {
      if (failures) connection.dispatchEvent(new Event("restored"));
      return reply;
    }
    connection.dispatchEvent(new Event("lost"));
    // The jitter keeps a room of annotators from returning in the same instant.
    const wait = pause(Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random()));
    await Promise.race([wait, new Promise((resolve) => addEventListener("online", resolve, { once: true }))]);
  }
}
