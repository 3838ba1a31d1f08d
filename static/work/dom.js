// Building elements. Text always goes in as text; only the server's Markdown goes in as HTML.

export const page = document.getElementById("work");

const strings = Object.assign({}, ...[...document.querySelectorAll("[data-strings]")].map((t) => t.dataset));

export function say(name, values = {}) {
  return strings[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
}

/** A sentence as it follows another. Chinese and Japanese full stops bring their own space. */
export const spaced = (sentence) => (/[。！？]$/.test(sentence) ? sentence : ` ${sentence}`);

/** `el("p.small.muted", {id: "x", onclick}, "text", child)`. What is null or false is left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const button = (selector, onclick, ...children) =>
  el(`button${selector}`, { type: "button", onclick }, ...children);
export const keycap = (key) => el("kbd", { "aria-hidden": "true" }, key);

let lastId = 0;
export const newId = () => `n${++lastId}`;

export const TARGET = { lang: page.dataset.language, dir: page.dataset.dir };
export const SOURCE = { lang: page.dataset.sourceLanguage, dir: page.dataset.sourceDir };

export function passage({ text, html }, language) {
  if (!text.trim()) return el("div.passage.blank", {}, say("empty"));
  if (!html) return el("div.passage.text", language, text);
  return Object.assign(el("div.passage.prose", language), { innerHTML: html, shown: { text, html } });
}

export const labelled = (label, ...children) => el("section.part", {}, el("h2.label", {}, label), ...children);

// Safari ends a composition before the Enter that confirms it, and marks that key with 229.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** Keep a text area as tall as its text. */
export function fit(area) {
  const top = scrollY;
  area.style.blockSize = "auto";
  area.style.blockSize = `${area.scrollHeight + 2}px`;
  scrollTo(scrollX, top);
}
