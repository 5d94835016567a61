// Loaded before the page: its timers and animations move only when the generator steps them.
window.stage = (() => {
  const FRAME_MS = 8;
  let now = 0, lastTimer = 0, scroller = null, scrolledAt = 0, mutated = false, held = null;
  const timers = new Map(), births = new WeakMap();

  window.setTimeout = (action, delay = 0) => (timers.set(++lastTimer, {action, due: now + delay}), lastTimer);
  window.setInterval = (action, every) => (timers.set(++lastTimer, {action, due: now + every, every}), lastTimer);
  window.clearTimeout = window.clearInterval = window.cancelAnimationFrame = id => timers.delete(id);
  Object.defineProperty(Event.prototype, "timeStamp", {get: () => now});
  const realFrame = requestAnimationFrame, RealDate = Date, epoch = Date.now();
  const nextFrame = () => new Promise(realFrame);
  window.requestAnimationFrame = action => setTimeout(() => action(now), FRAME_MS);
  performance.now = () => now;
  window.Date = class extends RealDate {
    constructor(...parts) { super(...(parts.length ? parts : [epoch + now])); }
    static now() { return epoch + now; }
  };
  new MutationObserver(() => mutated = true).observe(document, {subtree: true, childList: true, attributes: true});

  function stepAnimations() {
    const animations = document.getAnimations().filter(animation => animation.playState !== "finished");
    for (const animation of animations) {
      if (!births.has(animation)) births.set(animation, now);
      const age = now - births.get(animation);
      // A hair short of its end, a paused animation drops off the list and would never finish.
      if (age + .1 >= animation.effect.getComputedTiming().endTime) animation.finish();
      else { animation.pause(); animation.currentTime = age; }
    }
    return animations.length > 0;
  }

  /** The matches that a finger can reach. */
  const reachable = selector => [...document.querySelectorAll(selector)].filter(element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return [.2, .8].every(part => element.contains(document.elementFromPoint(x + width / 2, y + height * part)));
  });

  return {
    /** Moves the clock to `time` ms; true when the picture may have changed. */
    async step(time) {
      await held;
      let changed = stepAnimations();
      now = time;
      for (const [id, timer] of timers) {
        if (timer.due > now) continue;
        if (timer.every) timer.due = now + timer.every;
        else timers.delete(id);
        try { timer.action(); } catch (error) { reportError(error); }
        changed = true;
      }
      changed = stepAnimations() || changed || mutated;
      mutated = false;
      return changed;
    },

    /** Keeps the clock still until `promise` settles: for work that the browser does in real time. */
    hold(promise) { held = promise; },

    /** The scroll position of the list that a finger at (x, y) would scroll, or null. */
    grab(x, y) {
      scroller = document.elementFromPoint(x, y);
      while (scroller && getComputedStyle(scroller).overflowY !== "auto") scroller = scroller.parentElement;
      if (scroller) scroller.onscroll = () => scrolledAt = RealDate.now();
      return scroller?.scrollTop ?? null;
    },

    /** Waits for that list to stop; gives its position and the wall-clock second of its last move. */
    async rest() {
      for (let still = 0, seen; still < 20; seen = scrolledAt, await nextFrame()) still = seen === scrolledAt ? still + 1 : 0;
      return [scroller.scrollTop, scrolledAt / 1000];
    },

    scroll(top) { scroller.scrollTop = top; },

    reachable,

    /** The boxes [x, y, width, height] of those that have `text` in them. */
    boxes: (selector, text) => reachable(selector).filter(element => element.textContent.includes(text)).map(element => {
      const {x, y, width, height} = element.getBoundingClientRect();
      return [x, y, width, height];
    }),

    /** Makes one of them the only match of `[data-picked]`. */
    pick(selector, number) {
      const picked = reachable(selector)[number];
      for (const old of document.querySelectorAll("[data-picked]")) delete old.dataset.picked;
      picked.dataset.picked = "";
    },

    nextFrame,
  };
})();
