// Dragging a card among its siblings, by mouse or by touch.

const EDGE_PIXELS = 50;
const SLOP_PIXELS = 8;
const SCROLL_PIXELS = 12;
const HOLD_MS = 350;

/**
 * Calls `onDrop(target, drop)`, where drop is `before`, `after` or, over its middle, `tie`.
 * Escape abandons a drag, and so does letting go where it began or away from the list.
 */
export function makeDraggable(card, handle, mayTie, onDrop) {
  let start = null;
  let isLifted = false;
  let hold;
  let target = null;

  function aim({ clientX: x, clientY: y, pageY }) {
    delete target?.dataset.drop;
    const list = card.parentNode.getBoundingClientRect();
    const away = Math.max(list.left - x, x - list.right, list.top - y, y - list.bottom);
    const siblings = [...card.parentNode.children].filter((one) => one !== card);
    target = siblings.find((one) => y < one.getBoundingClientRect().bottom) ?? siblings.at(-1);
    if (away > EDGE_PIXELS || (pageY >= start.top && pageY <= start.bottom)) return (target = null);
    const { top, height } = target.getBoundingClientRect();
    const depth = (y - top) / height;
    target.dataset.drop = mayTie && Math.abs(depth - 0.5) < 0.2 ? "tie" : depth < 0.5 ? "before" : "after";
  }

  function lift() {
    isLifted = true;
    card.classList.add("dragged");
    addEventListener("keydown", onKey);
  }

  function putDown() {
    clearTimeout(hold);
    removeEventListener("keydown", onKey);
    delete target?.dataset.drop;
    start = target = null;
    isLifted = false;
    card.classList.remove("dragged");
    card.style.translate = "";
  }

  const onKey = (event) => event.key === "Escape" && putDown();

  handle.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return putDown();
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
    const { top, bottom } = card.getBoundingClientRect();
    start = { y: event.pageY, top: top + scrollY, bottom: bottom + scrollY };
    // A finger that moves at once is scrolling.
    if (event.pointerType === "mouse") lift();
    else hold = setTimeout(lift, HOLD_MS);
  });
  handle.addEventListener("pointermove", (event) => {
    if (!start) return;
    if (!isLifted) return Math.abs(event.pageY - start.y) > SLOP_PIXELS && putDown();
    card.style.translate = `0 ${event.pageY - start.y}px`;
    aim(event);
    if (event.clientY < EDGE_PIXELS) scrollBy(0, -SCROLL_PIXELS);
    else if (event.clientY > innerHeight - EDGE_PIXELS) scrollBy(0, SCROLL_PIXELS);
  });
  handle.addEventListener("pointerup", () => {
    const [over, drop] = [target, target?.dataset.drop];
    putDown();
    if (over) onDrop(over, drop);
  });
  handle.addEventListener("pointercancel", putDown);
  handle.addEventListener("touchmove", (event) => isLifted && event.cancelable && event.preventDefault(), {
    passive: false,
  });
  handle.addEventListener("contextmenu", (event) => start && event.preventDefault());
}
