// What the playground's widgets do.
const root = document.documentElement, $ = id => document.getElementById(id);
const state = window.appState = {screens: 0, typed: ""};
root.style.setProperty("--hue", random() * 360);
for (const look of ["dark", "flat"]) root.classList.toggle(look, options.has(look));

function add(markup) {
  document.body.insertAdjacentHTML("beforeend", markup);
  const element = document.body.lastElementChild;
  for (const widget of element.querySelectorAll(".tap")) {
    const tap = () => ACTIONS[widget.dataset.do](widget);
    if (widget.dataset.do === "silent") widget.onpointerup = tap;
    else onTouch(widget, {tap, longPress: widget.matches(".row") && ACTIONS.ask, inList: widget.matches("main *")});
  }
  return element;
}

/** Replaces the screen, at once or through the keyframes of `entrance`. */
function show(layout = pick(Object.keys(BROWSING)), entrance = null) {
  const old = document.querySelector(".screen");
  const screen = add(`<div class="screen"><header>${icon("open")}<span>${words(2)}</span>${icon("ask")}</header>${LAYOUTS[layout]()}</div>`);
  state.screens++;
  screen.animate(entrance, {duration: entrance ? 240 : 0, easing: "ease-out"}).onfinish = () => old?.remove();
}

const ACTIONS = {
  open: () => setTimeout(() => show(undefined, options.has("flat") ? {translate: ["100%", 0]} : {opacity: [0, 1], scale: [.92, 1]}), 140),
  silent: () => setTimeout(show, 50),
  replace: () => setTimeout(show, 140),
  toggle: row => row.classList.toggle("on"),
  choose: row => row.classList.toggle("chosen"),
  ask: () => setTimeout(() => add(`<div class="scrim"><div class="card"><p>${words(9)}</p>
    <div class="tap pill" data-do="dismiss">OK</div></div></div>`).animate({opacity: [0, 1]}, 150), 100),
  dismiss: button => setTimeout(() => button.closest(".scrim").remove(), 160),
};

// Changes that no touch causes.
function toast() {
  const element = add(`<div class="toast">${words(2)}</div>`);
  element.animate({opacity: [0, 1]}, 150);
  setTimeout(() => element.remove(), 1000);
}
function spinner() {
  const element = add(`<div class="spinner"></div>`);
  element.animate({rotate: ["0deg", "400deg"]}, 900).onfinish = () => element.remove();
}

show(options.get("layout") ?? undefined);

for (const key of document.querySelectorAll(".key")) {
  onTouch(key, {tap: () => $("field").textContent = state.typed += key.textContent});
}

if ($("photo")) {
  // One finger moves the photo; two also scale and turn it.
  const fingers = new Map(), area = $("photo").parentElement, pose = state.photo = {x: 0, y: 0, zoom: 1, radians: 0};
  const span = () => { const [a, b] = fingers.values(); return b ? [b.x - a.x, b.y - a.y] : [1, 0]; };
  area.onpointerdown = event => fingers.set(event.pointerId, event);
  area.onpointerup = event => fingers.delete(event.pointerId);
  area.onpointermove = event => {
    const last = fingers.get(event.pointerId), [x0, y0] = span();
    fingers.set(event.pointerId, event);
    const [x1, y1] = span();
    pose.x += (event.x - last.x) / fingers.size;
    pose.y += (event.y - last.y) / fingers.size;
    pose.zoom *= Math.hypot(x1, y1) / Math.hypot(x0, y0);
    pose.radians += Math.atan2(x0 * y1 - y0 * x1, x0 * x1 + y0 * y1);
    $("photo").style.transform = `translate(${pose.x}px, ${pose.y}px) rotate(${pose.radians}rad) scale(${pose.zoom})`;
  };
}

if (options.has("bubble")) {
  const bubble = add(`<div id="bubble" class="tap round">●</div>`);
  onTouch(bubble, {tap: () => bubble.textContent = bubble.textContent === "●" ? "■" : "●"});
}

$("bar").onpointermove = ({y}) => $("shade").style.translate = `0 ${Math.min(y, 420)}px`;
onTouch($("stop"), {});
