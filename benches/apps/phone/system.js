// Draws Android's own parts: the bars, dialogs, toasts, and the launcher that a crash uncovers.
const system = (() => {
  const EDGE_DP = 20, BACK_SWIPE_DP = 40;
  const NAGS = [
    ["Enjoying the app?", "A rating takes a moment and helps other people find us.", "Not now", "Rate"],
    ["Update available", "Version 4.2 starts faster and mends several faults.", "Later", "Update"],
  ];
  const LAUNCHER = {
    Phone: "telephone-fill", Messages: "chat-fill", Camera: "camera-fill", Clock: "alarm-fill",
    Files: "folder-fill", Music: "music-note-beamed", Calendar: "calendar-fill", Settings: "gear-fill",
  };
  let nags = 0, closeDialog = null;

  function show(html, parent = document.body) {
    parent.insertAdjacentHTML("beforeend", html);
    return parent.lastElementChild;
  }

  /** Resolves with the `data-answer` of the button that was tapped. */
  function dialog(kind, html) {
    const scrim = show(`<div class="sys-scrim"><div class="sys-dialog ${kind}" role="dialog">${html}</div></div>`);
    scrim.onmousedown = event => event.preventDefault();
    return new Promise(done => {
      closeDialog = answer => { scrim.remove(); closeDialog = null; done(answer); };
      scrim.onclick = ({target}) => target.dataset.answer && closeDialog(target.dataset.answer);
    });
  }

  const button = (label, answer) => `<button data-answer="${answer}">${label}</button>`;

  function toast(text) {
    const shown = show(`<div class="sys-toast">${text}</div>`);
    setTimeout(() => shown.remove(), 2000);
  }

  function watchEdges(back) {
    let from = null, arrow = null;
    const on = (type, handler) => addEventListener(type, event => {
      const {clientX: x, clientY: y} = event.changedTouches[0];
      if (type === "touchstart") from = Math.min(x, innerWidth - x) < EDGE_DP ? x : null;
      if (from !== null) handler(event, x, y);
    }, {capture: true, passive: true});
    on("touchstart", () => {});
    on("touchmove", (event, x, y) => {
      event.stopPropagation();
      if (Math.abs(x - from) < BACK_SWIPE_DP) return;
      const side = from < EDGE_DP ? "left" : "right";
      arrow ??= show(`<i class="sys-arrow bi bi-chevron-left" style="${side}: 8px; top: ${y - 70}px"></i>`);
    });
    on("touchend", () => { if (arrow) { arrow.remove(); arrow = null; back(); } });
  }

  function draw({back, clock}) {
    const root = document.documentElement, time = clock ?? new Date().toTimeString().slice(0, 5);
    const icons = ["wifi", "reception-4", clock ? "battery-half" : "battery-full"];
    show(`<div class="sys-status"><span></span>${icons.map(name => `<i class="bi bi-${name}"></i>`).join("")}</div>`, root)
      .firstChild.textContent = time;
    if (root.classList.contains("gestures")) {
      show(`<div class="sys-nav"><b></b></div>`, root);
      return watchEdges(back);
    }
    show(`<div class="sys-nav"><i id="sys-back" class="bi bi-caret-left-fill"></i><i class="bi bi-circle-fill"></i><i class="bi bi-square-fill"></i></div>`, root)
      .firstChild.onclick = back;
  }

  function crash(look) {
    document.activeElement.blur();
    const icons = Object.entries(LAUNCHER).map(([name, icon], n) =>
      `<div><i class="bi bi-${icon}" style="color: hsl(${n * 47} 65% 42%)"></i>${name}</div>`);
    show(`<div class="sys-launcher">${icons.join("")}</div>`);
    if (look === "toast") toast(`${document.title} has stopped`);
    if (look === "dialog") {
      dialog("sys-crash", `<h6>${document.title} keeps stopping</h6>${button("ⓘ&emsp;App info", "info")}${button("✕&emsp;Close app", "close")}`);
    }
  }

  addEventListener("keydown", event => closeDialog && event.preventDefault(), true);

  return {
    show, draw, toast, crash,
    isField: element => element.matches("input[type=text], input[type=search], textarea"),
    dialogShown: () => closeDialog !== null,
    cancelDialog: () => closeDialog !== null && (closeDialog("deny"), true),

    askPermission: (icon, question, allow = ["While using the app", "Only this time"]) => dialog("sys-permission",
      `<i class="bi bi-${icon}"></i><h6>Allow <b>${document.title}</b> to ${question}?</h6>` +
      allow.map(label => button(label, "allow")).join("") + button("Don’t allow", "deny")),

    /** An offer that the recording never showed; true if it was taken up. */
    async nag() {
      const [title, text, no, yes] = NAGS[nags++ % NAGS.length];
      return await dialog("", `<h6>${title}</h6><p>${text}</p><footer>${button(no, "deny")}${button(yes, "allow")}</footer>`) === "allow";
    },
  };
})();
