// A city map in Leaflet, with tiles drawn on the spot: pan, pinch, double tap, and hold for a pin.
const KINDS = {Food: ["cup-hot-fill", "#e8710a"], Parks: ["tree-fill", "#188038"], Sights: ["bank2", "#8430ce"]};
const places = [
  ["Luna Cafe", "Food", -42, 38], ["Old Tower", "Sights", 30, 52], ["Elm Park", "Parks", 40, -12], ["Fish Market", "Food", -30, -34],
  ["Opera", "Sights", -125, -10], ["Rose Garden", "Parks", -95, 130], ["Noodle Bar", "Food", 120, -110], ["Museum", "Sights", -20, -150],
  ["Duck Pond", "Parks", 60, 190], ["Bakery", "Food", 230, 40], ["Harbour", "Sights", -240, -120],
].map(([name, kind, x, y], id) => ({id, name, kind, at: [y, x], metres: 10 * Math.round(Math.hypot(x, y) * 1.7)}));
const saved = [places[9]];
let kind = null, terrain = false, map, tiles, markers, panFrom;

const Streets = L.GridLayer.extend({
  createTile({x, y, z}) {
    const tile = Object.assign(document.createElement("canvas"), {width: 256, height: 256});
    if (terrain && phone.fault("missing-tiles") && (x + y) % 2) return tile;
    const pen = tile.getContext("2d"), BLOCK = 64, span = 256 / 2 ** z;
    const colours = terrain ? ["#8a9a6b", "#a9b388", "#6f8f55", "#6b9ac4"]
      : phone.dark ? ["#46505e", "#232b38", "#1f3d33", "#12304f"] : ["#fff", "#e9e6df", "#c5e8c5", "#aad3f0"];
    pen.fillStyle = colours[0];
    pen.fillRect(0, 0, 256, 256);
    pen.scale(2 ** z, 2 ** z);
    pen.translate(-x * span, -y * span);
    for (let i = Math.floor(x * span / BLOCK); i * BLOCK < (x + 1) * span; i++) {
      for (let j = Math.floor(y * span / BLOCK); j * BLOCK < (y + 1) * span; j++) {
        const chance = phone.chance(i * 131 + j * 977), use = chance(), cut = 14 + 30 * chance();
        pen.fillStyle = colours[use < .7 ? 1 : use < .88 ? 2 : 3];
        pen.fillRect(i * BLOCK + 3, j * BLOCK + 3, BLOCK - 6, BLOCK - 6);
        pen.fillStyle = colours[0];
        if (use < .35) pen.fillRect(i * BLOCK + cut, j * BLOCK, 2.5, BLOCK);
        else if (use < .7) pen.fillRect(i * BLOCK, j * BLOCK + cut, BLOCK, 2.5);
      }
    }
    return tile;
  },
});

const mark = (at, icon, colour, name) => L.marker(at, {
  keyboard: false,
  icon: L.divIcon({className: "place", iconSize: [36, 46], html: `<i class="bi bi-${icon}" style="background: ${colour}"></i>${name}`}),
});

function render() {
  $("#kinds").innerHTML = Object.keys(KINDS).map(name => `<button data-do="kind ${name}" class="${name === kind ? "on" : ""}">${name}</button>`).join("");
  markers.clearLayers();
  for (const place of places.filter(place => !kind || (place.kind === kind) !== phone.fault("inverted-filter"))) {
    mark(place.at, ...KINDS[place.kind], place.name).addTo(markers).on("click", () => showCard(place));
  }
}

async function showCard(place) {
  phone.did(`show ${place.name}`);
  await phone.load();
  const distance = phone.fault("distance-nan") ? NaN : place.metres;
  $("#card").innerHTML = `<div class="bar"><h2>${place.name}</h2><button data-do="close"><i class="bi bi-x-lg"></i></button></div>
    <p>${place.kind}, ${distance} m away</p>
    <div class="bar"><button class="on" data-do="route ${place.id}">Directions</button><button data-do="save ${place.id}">Save</button>
    ${phone.fault("new-button") ? `<button data-do="share">Share</button>` : ""}</div>`;
  $("#card").hidden = false;
  $("#card").style.bottom = phone.fault("sunken-card") ? "-56px" : "";
}

async function showPage(title, html) {
  phone.did(`open ${title}`);
  await phone.load();
  $("#page").innerHTML = `<div class="bar"><button data-do="back"><i class="bi bi-arrow-left"></i></button><h2>${title}</h2></div>${html}`;
  $("#page").hidden = false;
  $("#page").style.background = phone.fault("clear-page") ? "none" : "";
  phone.push(() => { $("#page").hidden = true; phone.did(`leave ${title}`); });
}

const METRES_A_MINUTE = {Walk: 80, Cycle: 250, Bus: 400};

function journey(place, mode) {
  const minutes = Math.ceil(place.metres / METRES_A_MINUTE[mode === "Cycle" && phone.fault("wrong-minutes") ? "Walk" : mode]);
  const modes = Object.keys(METRES_A_MINUTE).map(name => `<button data-do="mode ${place.id} ${name}" class="${name === mode ? "on" : ""}">${name}</button>`);
  const turns = ["Head north on Mill Lane", "Turn left at the bridge", `Arrive at ${place.name}`];
  return `<div class="bar">${modes.join("")}</div><div class="line"><h2>${mode}: ${minutes} min</h2></div>${turns.map(turn => `<div class="line">${turn}</div>`).join("")}`;
}

phone.actions({
  back: phone.back,
  share: () => showPage("Send to", `<div class="line">Copy the link</div>`),
  async kind(name) {
    await phone.load();
    kind = kind === name ? null : name;
    render();
    phone.did(`filter ${kind}`);
  },
  search(_, form) {
    const place = places.find(place => place.name.toLowerCase().includes(form[0].value.toLowerCase()));
    phone.did(`search ${form[0].value}`);
    form.reset();
    if (!place) return system.toast("No such place");
    map.panTo(place.at, {animate: false});
    showCard(place);
  },
  close() {
    $("#card").hidden = true;
    phone.did("close card");
  },
  save(id, button) {
    phone.crashOn("save-crash", "vanish");
    saved.push(places[id]);
    button.textContent = "Saved";
    phone.did(`save ${places[id].name}`);
  },
  saved: () => showPage("Saved places", saved.map(place => `<div class="line" data-do="visit ${place.id}">${phone.fault("unnamed-places") ? place : place.name}</div>`).join("")),
  async visit(id) {
    await phone.back();
    map.panTo(places[id].at, {animate: false});
    showCard(places[id]);
  },
  route: id => showPage(`To ${phone.fault("unnamed-route") ? undefined : places[id].name}`, `<div id="journey">${journey(places[id], "Walk")}</div>`),
  async mode(words) {
    const [id, mode] = words.split(" ");
    await phone.load();
    $("#journey").innerHTML = journey(places[id], mode);
    phone.did(`go by ${mode}`);
  },
  layer() {
    terrain = !terrain;
    tiles.redraw();
    phone.did(`terrain ${terrain}`);
  },
  async locate() {
    if (!await phone.permission("geo-alt", "access this device’s location")) {
      system.toast("Location is off");
      return phone.did("stay unlocated");
    }
    if (kind) phone.crashOn("locate-crash", "dialog");
    mark([5, -5], "person-fill", "#1a73e8", "").setZIndexOffset(-999).addTo(map);
    map.panTo([5, -5], {animate: false});
    phone.did("locate");
  },
});

const inMap = ({x, y}) => map.mouseEventToContainerPoint({clientX: x, clientY: y});

phone.presses("#map", {
  double: (_, press) => map.setZoomAround(inMap(press), map.getZoom() + 1),
  long(_, press) {
    const point = inMap(press), {lat, lng} = map.containerPointToLatLng(point);
    const pin = {id: places.length, name: "Dropped pin", kind: "Sights", at: [lat, lng], metres: 500};
    Object.assign(phone.state, {pinAcross: 100 * point.x / map.getSize().x, pinDown: 100 * point.y / map.getSize().y});
    places.push(pin);
    render();
    showCard(pin);
  },
});

phone.start(() => {
  $("#app").hidden = false;
  map = L.map("map", {
    crs: L.CRS.Simple, center: [0, 0], zoom: 0, minZoom: -2, maxZoom: 3, zoomControl: false, attributionControl: false,
    doubleClickZoom: false, fadeAnimation: false, inertiaMaxSpeed: 600,
  });
  tiles = new Streets({minZoom: -2}).addTo(map);
  markers = L.layerGroup().addTo(map);
  let zoom = 0;
  map.on("zoomend", () => zoom !== map.getZoom() && phone.did(`zoom ${zoom = map.getZoom()}`));
  map.on("dragstart", () => panFrom = map.getCenter());
  map.on("dragend", () => {
    const east = map.getCenter().lng - panFrom.lng, north = map.getCenter().lat - panFrom.lat;
    // Fingers that land or lift one after the other drag the map a little; that is no pan.
    if (Math.hypot(east, north) * 2 ** zoom < 25) return;
    phone.did(`pan ${Math.abs(east) > Math.abs(north) ? (east > 0 ? "east" : "west") : north > 0 ? "north" : "south"}`);
  });
  new ResizeObserver(() => map.invalidateSize()).observe($("#map"));
  render();
});
