// Time at work on a task: not while the tab is hidden, nor long after the last sign of life.

const IDLE_SECONDS = 60;
const SLOW_CHARACTERS_A_SECOND = 20;

let running = null;

export class Clock {
  #since = null;
  #total;
  #patience;

  /** Reading gives no sign of life, so a longer text is allowed a longer silence. */
  constructor(seconds, characters) {
    this.#total = seconds * 1000;
    this.#patience = (IDLE_SECONDS + characters / SLOW_CHARACTERS_A_SECOND) * 1000;
    running = this;
    this.wake();
  }

  get seconds() {
    return Math.round(this.#until(performance.now())) / 1000;
  }

  #until(now) {
    return this.#total + (this.#since === null ? 0 : Math.min(now - this.#since, this.#patience));
  }

  wake() {
    const now = performance.now();
    this.#total = this.#until(now);
    this.#since = document.hidden ? null : now;
  }
}

for (const sign of ["visibilitychange", "keydown", "pointerdown", "pointermove", "input", "scroll", "timeupdate"]) {
  document.addEventListener(sign, () => running?.wake(), { capture: true, passive: true });
}
