// While a mapping is edited, show the judgments that it gives and the fields that those need.

const AFTER_CHOICE_MS = 50;
const AFTER_TYPING_MS = 500;

const form = document.querySelector("form.mapping[data-live]");
let asking = new AbortController();
let typing;

async function showPreview() {
  asking.abort();
  asking = new AbortController();
  const body = new FormData(form);
  body.set("preview", "1");
  const preview = document.getElementById("mapping-preview");
  preview?.setAttribute("aria-busy", "true");
  try {
    const reply = await fetch(location.href, { method: "POST", body, signal: asking.signal });
    const parts = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const id of ["mapping-preview", "mapping-meanings"]) {
      const [shown, fresh] = [document.getElementById(id), parts.getElementById(id)];
      // Never take a field away from under the cursor.
      if (fresh && !shown.contains(document.activeElement)) shown.replaceWith(fresh);
    }
  } catch (error) {
    if (error.name !== "AbortError") throw error;
  }
}

form?.addEventListener("input", ({ target }) => {
  if (!target.name?.startsWith("column-")) return;
  clearTimeout(typing);
  typing = setTimeout(showPreview, target.matches("select, [type=checkbox]") ? AFTER_CHOICE_MS : AFTER_TYPING_MS);
});
