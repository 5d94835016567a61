// A photo gallery: a grid that reflows, selection by long press, and a zooming viewer in Swiper.
function landscape(seed) {
  const chance = phone.chance(seed * 53), hue = seed * 83, between = (low, high) => Math.round(low + (high - low) * chance());
  const ridge = (top, light) => `<path fill="hsl(${hue + between(60, 170)} 40% ${light}%)"
    d="M0 300 ${[0, 1, 2, 3, 4, 5, 6].map(n => `L${n * 67} ${top + between(-45, 35)}`).join(" ")} L400 300Z"/>`;
  const tree = () => `<path fill="hsl(${between(90, 150)} 45% 18%)" d="M${between(50, 350)} ${between(195, 245)} l16 50 h-32Z"/>`;
  return "data:image/svg+xml," + encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 300" width="400" height="300">
    <rect width="400" height="300" fill="hsl(${hue} 60% ${between(55, 82)}%)"/>
    <circle cx="${between(80, 320)}" cy="${between(35, 90)}" r="${between(18, 38)}" fill="hsl(${between(20, 60)} 95% 80%)"/>
    ${ridge(140, 52)}${ridge(195, 38)}${ridge(255, 27)}${tree()}${tree()}${tree()}</svg>`);
}

const photo = id => ({id, name: `IMG ${2040 + id * 7}`, source: landscape(id + 1), liked: id === 7, turns: 0});
let photos = Array.from({length: 36}, (_, id) => photo(id));
let tab = "Photos", nextId = photos.length, swiper = null, viewed = [], zoomed = false;
const chosen = new Set();
const TABS = {Photos: ["image", () => true], Favourites: ["heart", each => each.liked]};
const find = id => photos.find(each => each.id === Number(id));
const current = () => viewed[swiper.activeIndex];
const button = (icon, action, label = "", on = false) => `<button data-do="${action}" class="${on ? "on" : ""}"><i class="bi bi-${icon}"></i>${label}</button>`;

function render() {
  const count = phone.fault("selection-count") ? Math.min(chosen.size, 2) : chosen.size;
  $("#top").innerHTML = chosen.size
    ? `${button("x-lg", "unselect")}<h1>${count} selected</h1>${button("heart", "likeChosen")}${button("trash", "deleteChosen")}`
    : `<h1>${tab}</h1>${button("camera", "shoot")}`;
  $("#grid").innerHTML = photos.filter(TABS[tab][1]).map(each => `<div data-do="open ${each.id}" data-id="${each.id}" class="${chosen.has(each) ? "chosen" : ""}">
    <img src="${each.source}">${chosen.has(each) ? `<i class="bi bi-check-circle-fill"></i>` : ""}</div>`).join("");
  $("#tabs").innerHTML = Object.entries(TABS).map(([name, [icon]]) => button(icon, `tab ${name}`, name, name === tab)).join("");
}

function changed(action) {
  render();
  phone.did(action);
}

function renderViewer() {
  const total = phone.fault("stale-position") ? nextId : viewed.length;
  $("#caption").innerHTML = `${button("arrow-left", "back")}<h1>${phone.escape(current().name)}</h1><span>${swiper.activeIndex + 1} of ${total}&emsp;</span>`;
  $("#tools").innerHTML = button(current().liked ? "heart-fill" : "heart", "like", "Like") + button("arrow-clockwise", "turn", "Turn") +
    (phone.fault("missing-tools") ? "" : button("pencil", "edit", "Rename") + button("trash", "delete", "Delete"));
}

function view(index) {
  viewed = photos.filter(TABS[tab][1]);
  swiper?.destroy();
  zoomed = false;
  $("#viewer").hidden = false;
  $(".swiper-wrapper").innerHTML = viewed.map(each => `<div class="swiper-slide"><div class="swiper-zoom-container"><img src="${each.source}"></div></div>`).join("");
  swiper = new Swiper(".swiper", {initialSlide: index, zoom: {toggle: false}, longSwipesRatio: .15, runCallbacksOnInit: false});
  swiper.on("slideChange", () => { renderViewer(); phone.did(`see ${current().name}`); });
  swiper.on("zoomChange", (_, scale) => zoomed !== scale > 1.3 && phone.did((zoomed = !zoomed) ? "zoom in" : "zoom out"));
  renderViewer();
}

function choose(each) {
  if (!chosen.delete(each)) chosen.add(each);
  // The touched element stays, or the rest of a long press would go unheard.
  const cell = $(`[data-id="${each.id}"]`);
  changed(`select ${each.name}`);
  const fresh = $(`[data-id="${each.id}"]`);
  Object.assign(cell, {className: fresh.className, innerHTML: fresh.innerHTML});
  fresh.replaceWith(cell);
}

async function withChosen(action, change) {
  await phone.load();
  chosen.forEach(change);
  chosen.clear();
  changed(action);
}

phone.actions({
  back: phone.back,
  async open(id) {
    if (chosen.size) return choose(find(id));
    phone.did(`open ${find(id).name}`);
    await phone.load();
    view(photos.filter(TABS[tab][1]).indexOf(find(id)) + phone.fault("next-photo"));
    phone.push(() => { $("#viewer").hidden = true; changed("leave the viewer"); });
  },
  async tab(name) {
    await phone.load();
    tab = name;
    $("#grid").style.scale = phone.fault("upside-down") ? "1 -1" : "";
    $("#scroller").scrollTop = 0;
    changed(`show ${name}`);
  },
  async shoot() {
    if (!await phone.permission("camera", "take pictures and record video")) return phone.did("take no photo");
    photos.unshift(photo(nextId++));
    changed("take a photo");
  },
  unselect: () => withChosen("unselect", () => {}),
  likeChosen: () => withChosen("like the selection", each => each.liked = true),
  deleteChosen() {
    phone.crashOn("delete-crash", "vanish");
    withChosen("delete the selection", each => photos.splice(photos.indexOf(each), 1));
  },
  like() {
    current().liked = !current().liked;
    renderViewer();
    phone.did(`like ${current().name}`);
  },
  turn() {
    if (phone.fault("dead-button")) return;
    phone.crashOn("turn-crash", "toast");
    const image = $(".swiper-slide-active img");
    Object.assign(image.style, {rotate: `${++current().turns * 90}deg`, scale: phone.fault("squashed-photo") ? ".75 .25" : ".75"});
    phone.did(`turn ${current().name}`);
  },
  edit() {
    $("#caption").innerHTML = `<form data-do="rename"><input type="text" placeholder="New name" spellcheck="false"></form>`;
    $("#caption input").focus();
    phone.did(`edit ${current().name}`);
  },
  rename(_, form) {
    current().name = phone.fault("object-name") ? String(form[0]) : form[0].value;
    renderViewer();
    phone.did(`rename to ${current().name}`);
  },
  async delete() {
    const gone = current();
    await phone.load();
    photos = photos.filter(each => each !== gone);
    phone.did(`delete ${gone.name}`);
    if (viewed.length > 1) view(Math.min(swiper.activeIndex, viewed.length - 2));
    else phone.back();
  },
});

phone.presses("#grid div", {long: cell => choose(find(cell.dataset.id))});
phone.presses(".swiper", {double: () => setTimeout(() => zoomed ? swiper.zoom.out() : swiper.zoom.in(2.5))});

phone.start(() => {
  $("#app").hidden = false;
  render();
});
