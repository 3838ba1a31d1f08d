// Dragging a card among its siblings, by mouse or by touch.

const EDGE_PIXELS = 50;

/** Calls `onDrop(target, drop)`, where drop is `before`, `after` or, over its middle, `tie`. */
export function makeDraggable(card, handle, mayTie, onDrop) {
  let startY = null;
  let target = null;

  function aim(y) {
    delete target?.dataset.drop;
    const siblings = [...card.parentNode.children].filter((one) => one !== card);
    target = siblings.find((one) => y < one.getBoundingClientRect().bottom) ?? siblings.at(-1);
    const { top, height } = target.getBoundingClientRect();
    const depth = (y - top) / height;
    target.dataset.drop = mayTie && Math.abs(depth - 0.5) < 0.2 ? "tie" : depth < 0.5 ? "before" : "after";
  }

  function finish(event) {
    const [over, drop] = [target, target?.dataset.drop];
    delete target?.dataset.drop;
    startY = target = null;
    card.classList.remove("dragged");
    card.style.translate = "";
    if (over && event.type === "pointerup") onDrop(over, drop);
  }

  handle.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
    startY = event.pageY;
    card.classList.add("dragged");
  });
  handle.addEventListener("pointermove", (event) => {
    if (startY === null) return;
    card.style.translate = `0 ${event.pageY - startY}px`;
    if (target || Math.abs(event.pageY - startY) > 8) aim(event.clientY);
    if (event.clientY < EDGE_PIXELS) scrollBy(0, -12);
    else if (event.clientY > innerHeight - EDGE_PIXELS) scrollBy(0, 12);
  });
  handle.addEventListener("pointerup", finish);
  handle.addEventListener("pointercancel", finish);
}
