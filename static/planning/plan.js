// The set-up page's size step: what the chosen protocol needs to show a difference.
const step = document.getElementById("plan-step");
const fields = step.closest("form").elements;
const result = document.getElementById("plan-result");
const use = result.querySelector("button");
let asking = new AbortController();

async function showPlan() {
  asking.abort();
  asking = new AbortController();
  const difference = fields.plan_difference.value.trim().replace(",", ".");
  result.hidden ||= !difference;
  if (!difference) return;
  const query = new URLSearchParams({
    difference,
    protocol: fields.protocol.value,
    systems: fields.plan_systems.value,
    raters: fields.plan_raters.value.trim(),
    raters_per_item: fields.raters_per_item.value,
    control_share: fields.controls.checked ? 0.2 : 0,
  });
  try {
    const reply = await fetch(`${step.dataset.url}?${query}`, { signal: asking.signal });
    const plan = await reply.json();
    const sentences = reply.ok ? [plan.sentence, ...plan.warnings] : [plan.detail ?? Object.values(plan)];
    result.hidden = false;
    result.querySelector("[role=status]").textContent = sentences.join(" ");
    use.hidden = !reply.ok;
    use.value = plan.items;
  } catch (error) {
    if (error.name !== "AbortError") throw error;
  }
}

const inputs = ["plan_difference", "plan_systems", "plan_raters", "protocol", "raters_per_item", "controls"];
step.closest("form").addEventListener("input", ({ target }) => {
  if (inputs.includes(target.name)) showPlan();
  if (target.name === "goal" && target.value) step.querySelector("details").open = true;
});
// The page comes back filled in after an estimate.
showPlan();
// Enter here must not send the whole form.
step.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.id.startsWith("plan-")) event.preventDefault();
});
use.addEventListener("click", () => {
  fields.sample.value = use.value;
  fields.sample_unit.value = "item";
  fields.sample.closest("details").open = true;
  fields.sample.focus();
});
