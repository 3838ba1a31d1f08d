// What this device keeps, so that a reload or a closed tab loses nothing.

import { page } from "./dom.js";

// People who share a browser must not meet each other's drafts, nor find each other's links here.
const owner = [...(document.getElementById("personal")?.pathname ?? "")]
  .reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) | 0, 0);
const prefix = `evalhub:${page.dataset.campaign}:${owner}:`;

export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(prefix + name));
  } catch {
    return null;
  }
}

export function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + name);
    else localStorage.setItem(prefix + name, JSON.stringify(value));
  } catch {
    // Storage is full or turned off. The server's copy of the draft remains.
  }
}
