// A grocer's shop in Bootstrap, with noUiSlider for the tip: catalogue, product, basket, checkout.
const products = [
  ["Oranges", "Fruit", 320], ["Rye bread", "Bakery", 410], ["Green tea", "Drinks", 275], ["Pears", "Fruit", 290], ["Bagels", "Bakery", 360],
  ["Lemonade", "Drinks", 180], ["Cherries", "Fruit", 650], ["Croissant", "Bakery", 150], ["Espresso", "Drinks", 790], ["Mango", "Fruit", 210],
  ["Pretzel", "Bakery", 120], ["Cocoa", "Drinks", 440], ["Plums", "Fruit", 330], ["Scones", "Bakery", 385], ["Cider", "Drinks", 520],
  ["Melon", "Fruit", 470], ["Muffins", "Bakery", 430], ["Tonic", "Drinks", 135], ["Figs", "Fruit", 560], ["Waffles", "Bakery", 345],
].map(([name, kind, cents], id) => ({id, name, kind, cents, count: 0}));
const ICONS = {Fruit: "apple", Bakery: "cake2-fill", Drinks: "cup-straw"};
const trail = [{name: "catalogue"}], modal = new bootstrap.Modal(".modal", {focus: false});
let kind = "All", order = "id", promo = "";

const money = cents => `$${(cents / 100).toFixed(2)}`;
const basket = () => products.filter(product => product.count);
const picture = product => `<i class="picture bi bi-${ICONS[product.kind]}"
  style="background: hsl(${product.id * 47} 55% 48%); opacity: ${kind !== "All" && phone.fault("lost-pictures") ? 0 : 1}"></i>`;
const iconButton = (icon, action, text = "") => `<button class="btn text-white text-nowrap" data-do="${action}"><i class="bi bi-${icon}"></i> ${text}</button>`;
const wideButton = (text, action) => `<button class="btn btn-${phone.fault("red-button") ? "danger" : "success"} w-100" data-do="${action}">${text}</button>`;
const list = (rows, look = "") => `<ul class="list-group list-group-flush ${look}">${rows.join("")}</ul>`;
const item = (html, action = "") => `<li class="list-group-item d-flex align-items-center gap-3" ${action && `data-do="${action}"`}>${html}</li>`;
const field = (name, label) => `<label class="form-label d-block">${label}<input type="text" name="${name}" class="form-control" autocomplete="off" spellcheck="false"></label>`;
const choice = (type, name, label, checked = "") => `<label class="form-check py-1 ${type === "checkbox" ? "form-switch" : ""}">
  <input class="form-check-input" type="${type}" name="${name}" value="${label}" ${checked}>${label}</label>`;
const stepper = product => `<div class="btn-group align-items-center"><button class="btn btn-outline-secondary" data-do="less ${product.id}">−</button>
  <span class="px-2">${product.count}</span><button class="btn btn-outline-secondary" data-do="more ${product.id}">+</button></div>`;

function total() {
  const sum = basket().reduce((sum, product) => sum + product.cents * (phone.fault("stale-total") ? 1 : product.count), 0);
  return money(promo ? sum * (phone.fault("total-nan") ? NaN : .9) : sum);
}

/** Each gives its title, content and footer. */
const SCREENS = {
  catalogue() {
    const pills = ["All", ...Object.keys(ICONS)].map(name => `<a class="nav-link px-2 ${name === kind ? "active" : ""}" data-do="kind ${name}">${name}</a>`);
    const shown = products.filter(product => kind === "All" || product.kind === kind).sort((a, b) => a[order] < b[order] ? -1 : 1);
    if (order !== "id" && phone.fault("reversed-order")) shown.reverse();
    const rows = shown.map(product => item(`${picture(product)}<div class="flex-fill"><div>${product.name}</div><small class="text-secondary">${money(product.cents)}</small></div>
      <button class="btn btn-outline-success" data-do="more ${product.id}">Add</button>`, `product ${product.id}`));
    return ["Grocer", `<div class="nav nav-pills nav-fill p-2">${pills.join("")}</div>${list(rows)}`];
  },
  product: ({product}) => [product.name, `<div class="p-3"><div class="d-flex gap-3 align-items-center mb-3">${picture(product)}<h2 class="m-0">${money(product.cents)}</h2></div>
    <p>From growers and makers within fifty miles, packed on the day of delivery.</p>${stepper(product)}</div>`, wideButton("View basket", "basket")],
  basket: () => ["Basket",
    list(basket().map(product => item(`<div class="flex-fill">${product.name}</div>${stepper(product)}`)), phone.fault("collapsed-rows") ? "collapsed-rows" : "") +
    `<div class="p-3"><h4>Total: ${total()}</h4>${promo ? `<p class="text-success">Code ${phone.escape(promo)} applied</p>`
      : `<form class="input-group" data-do="promo"><input type="text" class="form-control" placeholder="Promo code" spellcheck="false"><button class="btn btn-secondary">Apply</button></form>`}</div>`,
    wideButton("Checkout", "checkout")],
  checkout: () => ["Checkout", `<form class="p-3" id="order" data-do="done">${field("person", "Full name")}${field("street", "Street")}
    ${choice("radio", "delivery", "Standard delivery", "checked")}${choice("radio", "delivery", "Express delivery")}${choice("checkbox", "door", "Leave at the door")}
    <div class="mt-2">Tip for the rider</div><div id="tip" class="m-3"></div><button hidden></button></form>`, wideButton("Place order", "order")],
  thanks: () => ["Order placed", `<div class="p-4 text-center"><i class="bi bi-bag-check text-success display-3"></i><h3>Thank you</h3><p>You paid ${total()}.</p>
    <button class="btn btn-outline-success" data-do="track">Track my order</button></div>`],
};

function render() {
  const screen = trail.at(-1), [title, content, footer = ""] = SCREENS[screen.name](screen), home = trail.length === 1;
  const count = basket().reduce((sum, product) => sum + product.count, 0);
  $("nav").innerHTML = `${home ? "" : iconButton("arrow-left", "back")}<span class="fs-5 flex-fill ms-2">${title}</span>` +
    (home ? iconButton("sort-down", "sorting") + iconButton("basket", "basket", phone.fault("doubled-badge") ? 2 * count : count) : "");
  $("main").innerHTML = content;
  Object.assign($("#app footer"), {innerHTML: footer, hidden: !footer});
  if (!$("#tip")) return;
  noUiSlider.create($("#tip"), {start: 10, connect: "lower", range: {min: 0, max: 100}}).on("change", ([tip]) => {
    phone.state.tip = Number(tip);
    phone.did("set the tip");
  });
}

function changed(action) {
  render();
  phone.did(action);
}

async function go(name, product) {
  const scrolled = $("main").scrollTop;
  phone.did(`open ${product?.name ?? name}`);
  await phone.load();
  trail.push({name, product});
  render();
  $("main").scrollTop = 0;
  phone.push(() => {
    trail.pop();
    changed(`leave ${name}`);
    $("main").scrollTop = scrolled;
  });
}

phone.actions({
  back: phone.back,
  done() {},
  product: id => go("product", products[id]),
  basket: () => go("basket"),
  checkout: () => go(phone.fault("wrong-way") ? "product" : "checkout", phone.fault("wrong-way") ? products[0] : undefined),
  more: id => changed(`${products[id].name} ${++products[id].count}`),
  less: id => changed(`${products[id].name} ${products[id].count = Math.max(phone.fault("negative-count") ? -9 : 0, products[id].count - 1)}`),
  async kind(name) {
    await phone.load();
    kind = name;
    changed(`show ${name}`);
  },
  sorting() {
    modal.show();
    phone.did("open sorting");
  },
  async sort(key) {
    modal.hide();
    if (kind !== "All") phone.crashOn("sort-crash", "dialog");
    await phone.load();
    order = key;
    changed(`sort by ${key}`);
  },
  async promo(_, form) {
    const code = form[0].value;
    await phone.load();
    promo = code;
    changed(`use code ${code}`);
  },
  order() {
    document.activeElement.blur();
    phone.state.order = Object.fromEntries(new FormData($("#order")));
    go("thanks");
  },
  async track(_, button) {
    const allowed = await phone.permission("bell", "send you notifications", ["Allow"]);
    button.outerHTML = `<p>${allowed ? "We will tell you when it leaves." : "Look here for news of it."}</p>`;
    phone.did(`track ${allowed}`);
  },
});

document.addEventListener("change", ({target}) => target.type !== "text" && phone.did(`choose ${target.value}`));
document.documentElement.dataset.bsTheme = phone.dark ? "dark" : "light";

phone.start(() => {
  $("#app").hidden = false;
  render();
});
