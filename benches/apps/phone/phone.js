// What every app shares: its conditions, its report to the judge, Back, delays, faults and gestures.
// The page's query sets the conditions; docs/end-to-end.md lists them.
const phone = (() => {
  const query = new URLSearchParams(location.search);
  const faults = new Set(query.get("faults")?.split(","));
  const state = {history: []}, closers = [], root = document.documentElement;
  const LONG_PRESS_MS = 500, DOUBLE_TAP_MS = 300, SLOP_DP = 10, DOUBLE_TAP_SLOP_DP = 40;
  /** Taken in turn under `slow`, so that every run meets the same delays. */
  const NETWORK_MS = [900, 350, 1500, 600, 1200], STALL_MS = [120, 300, 60, 450, 200];
  let loads = 0, stalls = 0, fingers = 0, dialogDue = 2, leaving = false;

  for (const name of ["dark", "large", "gestures"]) root.classList.toggle(name, query.has(name));

  /** Holds the main thread until the server has answered, at no cost in CPU. */
  function request(path, body) {
    const call = new XMLHttpRequest();
    call.open("POST", path, false);
    call.send(body);
  }

  function report() {
    if (query.has("run")) request(`/state?run=${query.get("run")}`, JSON.stringify(state));
  }

  /** Notes something that the user did. Under `nags`, every fourth one also brings up a dialog. */
  function did(action) {
    state.history.push(action);
    report();
    const planted = plantedCrash(state.history, name => faults.has("planted") || faults.has(name));
    if (planted) die(planted, "dialog");
    const busy = fingers > 0 || system.isField(document.activeElement) || system.dialogShown();
    if (query.has("nags") && state.history.length >= dialogDue && !busy) {
      dialogDue = state.history.length + 4;
      system.nag().then(accepted => accepted && did("accept an offer"));
    }
  }

  /** Fetches a screen's data. On a slow network, two waits in three show a spinner. */
  async function load() {
    if (!query.has("slow")) return new Promise(done => setTimeout(done, 60));
    const turn = loads++, spinner = turn % 3 === 2 ? null : system.show(`<div class="sys-spinner"></div>`);
    await fetch(`/wait?ms=${NETWORK_MS[turn % NETWORK_MS.length]}`, {method: "POST"});
    spinner?.remove();
  }

  /** Kills the app if the fault `name` is on. `look` is "dialog", "toast" or "vanish". */
  function crashOn(name, look) {
    if (faults.has(name)) die(name, look);
  }

  /** Throws from a function called `name`, as separate faults have separate stack traces. */
  function die(name, look) {
    state.crashed = name;
    report();
    system.crash(look);
    ({[name]() { throw new Error(`${document.title} crashed: ${name}`); }})[name]();
  }

  /** Whether the app may go on. Under `answered`, the user has settled this before. */
  async function permission(icon, question, allow) {
    state.permission ??= query.get("answered") ?? await system.askPermission(icon, question, allow);
    return state.permission === "allow";
  }

  /** Opens a level that Back will leave by calling `close`. */
  function push(close) {
    closers.push(close);
    history.pushState(null, "");
  }

  /** Leaves the top level, and resolves when it has. */
  function back() {
    if (!closers.length) return Promise.resolve();
    const left = new Promise(done => addEventListener("popstate", done, {once: true}));
    window.stage?.hold(left);
    history.back();
    return left;
  }

  /** The app closes its own page. Unlike the Back key, that leaves a dialog up. */
  function leave() {
    leaving = closers.length > 0;
    return back();
  }

  addEventListener("popstate", () => {
    if (!leaving && system.cancelDialog()) history.pushState(null, "");
    else closers.pop()?.();
    leaving = false;
  });

  /** Calls `handlers[NAME](ID, element)` for a tap on, or a submitted form with, data-do="NAME ID". */
  function actions(handlers) {
    for (const type of ["click", "submit"]) {
      document.addEventListener(type, event => {
        const element = event.target.closest("[data-do]");
        if (!element || element.matches("form") !== (type === "submit")) return;
        if (type === "submit") { event.preventDefault(); document.activeElement.blur(); }
        const [name, ...id] = element.dataset.do.split(" ");
        handlers[name](id.join(" "), element);
      });
    }
  }

  const place = event => ({x: event.changedTouches[0].clientX, y: event.changedTouches[0].clientY});
  const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

  /** Recognises presses on `selector` by the events' own times, as Android does. */
  function presses(selector, {long, double}) {
    let down = null, lastTap = null, timer;
    const cancel = () => { clearTimeout(timer); down = null; };
    const on = (type, handler) => document.addEventListener(type, handler, {capture: true, passive: type !== "touchend"});
    on("touchstart", event => {
      cancel();
      const element = event.target.closest(selector);
      if (!element || event.touches.length > 1) return;
      const press = down = {...place(event), time: event.timeStamp, element};
      if (long) timer = setTimeout(() => { press.held = true; long(element, press); }, LONG_PRESS_MS);
    });
    on("touchmove", event => down && apart(down, place(event)) > SLOP_DP && cancel());
    on("touchcancel", cancel);
    on("touchend", event => {
      const press = down, first = lastTap;
      cancel();
      lastTap = press && {...press, time: event.timeStamp};
      if (!press) return;
      const second = double && first && press.time - first.time < DOUBLE_TAP_MS && apart(first, press) < DOUBLE_TAP_SLOP_DP;
      const held = press.held || long && event.timeStamp - press.time >= LONG_PRESS_MS;
      if (!held && !second) return;
      lastTap = null;
      if (event.cancelable) event.preventDefault();
      if (!press.held) (held ? long : double)(press.element, press);
    });
  }

  for (const type of ["touchstart", "touchend", "touchcancel"]) {
    addEventListener(type, event => fingers = event.touches.length, {capture: true, passive: true});
  }
  addEventListener("contextmenu", event => event.preventDefault());
  // A desktop Chromium makes these up after a tap, and noUiSlider would take one for a lift.
  for (const type of ["mousemove", "mouseout"]) addEventListener(type, event => event.stopPropagation(), true);
  if (query.has("slow")) {
    addEventListener("click", () => request(`/wait?ms=${STALL_MS[stalls++ % STALL_MS.length]}`), true);
    addEventListener("keydown", () => request("/wait?ms=30"), true);
  }

  /** Draws the phone around the app, then runs `show` once the first data has come. */
  async function start(show) {
    await Promise.all(["400 1em Roboto", "500 1em Roboto", "1em bootstrap-icons"].map(font => document.fonts.load(font)));
    system.draw({back, clock: query.get("clock")});
    if (query.has("keyboard")) keyboard.attach();
    if (query.has("slow")) await load();
    show();
    report();
    window.appState = state;
  }

  return {
    state, did, load, crashOn, permission, push, back: leave, actions, presses, start,
    dark: query.has("dark"),
    fault: name => faults.has(name),
    escape: text => Object.assign(document.createElement("p"), {textContent: text}).innerHTML.replaceAll('"', "&quot;"),
    /** A repeatable sequence of numbers from 0 to 1. */
    chance: seed => () => Math.abs(Math.sin(++seed * 12.9898) * 43758.5453) % 1,
  };
})();

const $ = selector => document.querySelector(selector);
