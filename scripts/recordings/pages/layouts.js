// Seeded markup for each kind of screen. data-do names an action in playground.js.
const options = new URLSearchParams(location.search);
let seed = 7919 * (1 + Number(options.get("seed")));
const random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
const pick = items => items[Math.floor(random() * items.length)];
const times = (count, make) => Array.from({length: count}, make).join("");

const WORDS = ("account album backup book camera city coffee concert garden harbour invoice journey kitchen letter " +
  "market meeting morning network ocean office photo playlist recipe report river school sound ticket train weather").split(" ");
const words = count => times(count, () => pick(WORDS) + " ").replace(/./, first => first.toUpperCase());
const colour = () => `hsl(${random() * 360} ${35 + random() * 40}% ${38 + random() * 35}%)`;
const icon = action => `<div class="tap round" data-do="${action}">${pick([..."☰★♥⚙✎✉◉⌂✚"])}</div>`;
const picture = height => `<div class="picture" style="height: ${height}px; background:
  radial-gradient(circle at ${random() * 100}% ${random() * 100}%, ${colour()} 22%, transparent 23%),
  linear-gradient(${random() * 360}deg, ${colour()}, ${colour()})"></div>`;
const caption = () => `<p>${words(2)}<br><small>${words(3)}</small></p>`;
const tabs = () => `<nav>${times(4, () => icon("replace"))}</nav>`;

const BROWSING = {
  list: () => `<main>${times(90, () => `<div class="tap row" data-do="${pick(["open", "choose", "silent"])}">
    <b class="round" style="background: ${colour()}">${words(1)[0]}</b>${caption()}</div>`)}</main>${tabs()}`,
  settings: () => `<main>${times(70, () => random() < .65
    ? `<div class="tap row ${pick(["on", ""])}" data-do="toggle">${caption()}<i class="switch"></i></div>`
    : `<div class="tap row" data-do="${pick(["open", "ask"])}">${caption()}›</div>`)}</main>`,
  grid: () => `<main><div class="grid">${times(120, () =>
    `<div class="tap card" data-do="${pick(["open", "silent"])}">${picture(84)}${words(1)}</div>`)}</div></main>${tabs()}`,
  feed: () => `<main>${times(24, () => `<div class="card post">${picture(70 + random() * 70)}${words(11)}
    <footer>${icon("ask")}<div class="tap pill" data-do="open">${words(1)}</div></footer></div>`)}</main>`,
};

const LAYOUTS = {
  ...BROWSING,
  photo: () => `<main class="free"><div id="photo" class="card" style="width: 230px">${picture(230)}${words(2)}</div></main>`,
  chat: () => `<main>${times(5, () => `<div class="card post">${words(6)}</div>`)}</main><div id="field"></div>` +
    ["qwertyuiop", "asdfghjkl", "zxcvbnm"].map(row =>
      `<div class="keys free">${row.replace(/./g, key => `<div class="key" id="key-${key}">${key}</div>`)}</div>`).join(""),
  blank: () => `<main class="free"></main>`,
};
