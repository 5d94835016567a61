// Sends the pages' forms to the API, keeps the pages fresh, and draws touches on the video.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const FIRST_POLL_MS = 200;
const SLOWEST_POLL_MS = 3000;
/** How long a touch stays drawn after its finger lifts. */
const LINGER_SECONDS = 0.4;

// What the server last sent of each live part, so that one in use is replaced only when it changes.
const served = new Map();
let pollTimer;

const versionOf = (part) => part.dataset.version ?? part.outerHTML;

/** Remembers the live parts of `part` as served, then adapts it to this browser. */
function adopt(part) {
  for (const live of [part, ...all("[data-live]", part)]) served.set(live.id, versionOf(live));
  const style = { dateStyle: "medium", timeStyle: "short" };
  for (const time of all("time", part)) time.textContent = new Date(time.dateTime).toLocaleString([], style);
  for (const link of all("[data-spell]", part)) link.textContent = link.href;
  all("video", part).forEach(drawTouches);
}

async function refresh(wait = FIRST_POLL_MS) {
  clearTimeout(pollTimer);
  const answer = await fetch(location.href).catch(() => null);
  if (answer?.redirected || answer?.status === 404) return location.reload();
  if (answer?.ok) {
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of all("[data-live]", fresh)) {
      const old = document.getElementById(part.id);
      if (!old || served.get(part.id) === versionOf(part)) continue;
      const copy = document.importNode(part, true);
      old.replaceWith(copy);
      adopt(copy);
    }
  }
  poll(wait);
}

function poll(wait) {
  clearTimeout(pollTimer);
  const next = Math.min(wait * 1.1, SLOWEST_POLL_MS);
  if (document.querySelector("[data-busy]")) pollTimer = setTimeout(() => refresh(next), wait);
}

function say(form, kind, ...content) {
  const note = form.querySelector("output") ?? form.appendChild(document.createElement("output"));
  note.className = `note ${kind}`;
  note.replaceChildren(...content);
}

function fieldsOf(form) {
  const fields = {};
  for (const { name, value, type, checked, dataset } of all("[name]", form)) {
    if (type === "checkbox") fields[name] = (fields[name] ?? []).concat(checked ? [value] : []);
    else if (value !== "") fields[name] = "number" in dataset ? Number(value) : value;
  }
  return fields;
}

/** A form with a file sends it as the body, and its other fields as the query. */
function send(form) {
  const [method, path] = form.dataset.call.split(" ");
  const [fields, file] = [fieldsOf(form), form.querySelector("[type=file]")?.files[0]];
  const bar = form.querySelector("progress");
  return new Promise((resolve, reject) => {
    const { megabytes, key } = form.dataset;
    if (file?.size > megabytes * 1e6) throw new Error(`this file is over ${megabytes} MB; cut it to the part that shows the problem`);
    const request = new XMLHttpRequest();
    request.open(method, file ? `${path}?${new URLSearchParams(fields)}` : path);
    request.responseType = "json";
    request.setRequestHeader("X-Reenact-Page", "1");
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    request.upload.onprogress = ({ loaded, total }) => bar && Object.assign(bar, { hidden: false, max: total, value: loaded });
    request.onerror = () => reject(new Error("the connection broke; try again"));
    request.onload = () =>
      request.status === 200 ? resolve(request.response ?? {}) : reject(new Error(request.response?.error ?? `error ${request.status}`));
    request.send(file ?? JSON.stringify(fields));
  }).finally(() => bar && (bar.hidden = true));
}

async function conclude(form, answer) {
  if (answer.receipt) {
    remember([...uploads(), { id: answer.id, page: `/r/${answer.receipt}`, from: location.pathname }]);
    return location.assign(`/r/${answer.receipt}`);
  }
  if ("go" in form.dataset) return location.assign(form.dataset.go);
  if ("gone" in form.dataset) {
    clearTimeout(pollTimer);
    remember(uploads().filter(({ page }) => page !== location.pathname));
    return document.querySelector("main").replaceChildren(document.getElementById("gone").content);
  }
  if (form.dataset.done) say(form, "good", form.dataset.done);
  if (answer.secret) {
    form.reset();
    const code = Object.assign(document.createElement("code"), { textContent: answer.secret });
    say(form, "good", "Copy this secret now; it is not shown again: ", code);
  }
  await refresh();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.call) return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  form.querySelector("output")?.remove();
  const buttons = all("button", form);
  buttons.forEach((button) => (button.disabled = true));
  try {
    await conclude(form, await send(form));
  } catch ({ message }) {
    say(form, "bad", `${message[0].toUpperCase()}${message.slice(1)}.`);
  }
  buttons.forEach((button) => (button.disabled = false));
});

document.addEventListener("input", ({ target }) => target.form?.querySelector("output")?.remove());
document.addEventListener("change", ({ target }) => "submit" in target.dataset && target.form.requestSubmit());

document.addEventListener("click", ({ target, clientX }) => {
  const { open, seek, close } = target.dataset ?? {};
  const [video, timeline] = [document.querySelector("video"), target.closest(".timeline")];
  if (open) {
    const form = document.getElementById(open).querySelector("form");
    form.hidden = !form.hidden;
    form.querySelector("textarea").focus();
  } else if (close !== undefined) {
    target.form.hidden = true;
  } else if (seek && video) {
    video.currentTime = Number(seek) + 0.01;
    video.scrollIntoView({ block: "nearest" });
  } else if (timeline) {
    const { left, width } = timeline.getBoundingClientRect();
    video.currentTime = ((clientX - left) / width) * timeline.dataset.seconds;
  }
});

function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function drawTouches(video) {
  const touches = JSON.parse(video.dataset.touches);
  const [marks, timeline] = [".marks", ".timeline"].map((it) => video.closest(".player").querySelector(it));
  const draw = () => {
    const now = video.currentTime;
    const ways = touches.filter((way) => way[0][0] <= now && now <= way.at(-1)[0] + LINGER_SECONDS);
    marks.replaceChildren(
      ...ways.flatMap((way) => {
        const points = way.filter(([time]) => time <= now).map(([, x, y]) => [x * video.clientWidth, y * video.clientHeight]);
        const [cx, cy] = points.at(-1);
        return [shape("polyline", { points: points.join(" ") }), shape("circle", { cx, cy, r: 16 })];
      }),
    );
    for (const end of ["x1", "x2"]) timeline.querySelector(".now").setAttribute(end, `${(100 * now) / timeline.dataset.seconds}%`);
    if (!video.paused) requestAnimationFrame(draw);
  };
  video.addEventListener("play", draw);
  video.addEventListener("seeked", () => video.paused && draw());
}

// A reporter has no account, so the browser keeps the addresses of their uploads. It may refuse to.
function uploads() {
  try {
    return JSON.parse(localStorage.uploads ?? "[]");
  } catch {
    return [];
  }
}

function remember(list) {
  try {
    localStorage.uploads = JSON.stringify(list);
  } catch {}
}

for (const { id, page, from } of uploads()) {
  const [earlier, again] = ["earlier", "again"].map((it) => document.getElementById(it));
  if (again && page === location.pathname) Object.assign(again, { href: from, hidden: false });
  if (earlier && from === location.pathname) {
    const link = Object.assign(document.createElement("a"), { href: page, textContent: `Report ${id}` });
    earlier.querySelector("ul").appendChild(document.createElement("li")).append(link);
    earlier.hidden = false;
  }
}

adopt(document.body);
poll(FIRST_POLL_MS);
