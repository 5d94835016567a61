// A mail client in Framework7: rows that swipe open, a sheet on a long press, pages, and settings.
const mails = [
  ["Amara Okafor", "Lunch on Friday"], ["City Library", "Your loan is due"], ["Bruno Silva", "Slides for Monday"],
  ["Green Energy", "March statement"], ["Chen Wei", "Hiking route"], ["Dana Levi", "Flat viewing"], ["Rail Tickets", "Booking confirmed"],
  ["Emil Novak", "Choir rehearsal"], ["Farah Aziz", "Recipe you wanted"], ["Parcel Post", "Out for delivery"], ["Greta Lind", "Garden plans"],
  ["Hugo Martin", "Chess on Sunday"], ["Dental Care", "Appointment moved"], ["Ines Costa", "Wedding photos"], ["Jonas Berg", "Boat for sale"],
  ["Film Club", "April programme"], ["Kiran Rao", "Budget draft"], ["Lena Vogel", "Lost umbrella"], ["Town Council", "Road closure"],
  ["Mateo Ruiz", "Guitar lessons"], ["Nora Quinn", "Book swap"], ["Swim Centre", "New opening hours"], ["Omar Haddad", "Thank you"], ["Pia Russo", "Summer house"],
].map(([from, subject], id) => ({id, from, subject, unread: id % 3 === 0, starred: false, day: `${28 - id} Mar`}));
const LINES = [
  "I hope this finds you well and not too busy.", "Here are the details that we spoke about.", "Could you let me know by the end of the week?",
  "Nothing else has changed since last time.", "Please keep this message for your records.",
];
let search = "";

const f7 = new Framework7({
  el: "#app", theme: "md", darkMode: phone.dark, colors: {primary: "#0b57d0"}, view: {mdSwipeBack: false},
  input: {scrollIntoViewOnFocus: false}, swipeout: {removeElements: false},
});
const icon = (name, action) => `<a class="link icon-only" data-do="${action}"><i class="bi bi-${name}"></i></a>`;
const page = (title, right, content, left = `<div class="left">${icon("arrow-left", "back")}</div>`, floating = "") => `<div class="page">
  <div class="navbar"><div class="navbar-bg"></div><div class="navbar-inner">${left}<div class="title">${title}</div><div class="right">${right}</div></div></div>
  ${floating}<div class="page-content">${content}</div></div>`;
const field = (name, label, value = "") => `<li class="item-content item-input"><div class="item-inner"><div class="item-title item-label">${label}</div>
  <div class="item-input-wrap"><input type="text" name="${name}" value="${value}" autocomplete="off" spellcheck="false"></div></div></li>`;

const row = mail => `<li class="swipeout ${mail.unread ? "unread" : ""}" data-id="${mail.id}">
  <div class="swipeout-content"><a class="item-link item-content" data-do="open ${mail.id}">
    <div class="item-media"><div class="avatar" style="background: hsl(${mail.id * 67} 45% 45%)">${mail.from[0]}</div></div>
    <div class="item-inner"><div class="item-title-row"><div class="item-title">${mail.from}</div><div class="item-after">${mail.day}</div></div>
      <div class="item-subtitle">${mail.subject}</div><div class="item-text">${LINES[mail.id % LINES.length]}</div></div></a>
    <i class="star bi bi-star${mail.starred ? "-fill" : ""}" data-do="star ${mail.id}"></i></div>
  <div class="swipeout-actions-right"><a class="color-green" data-do="archive ${mail.id}">Archive</a></div></li>`;

function render() {
  const kept = mails.filter(mail => !mail.gone);
  const shown = kept.filter(mail => `${mail.from} ${mail.subject}`.toLowerCase().includes(search.toLowerCase()));
  const unread = kept.filter(mail => mail.unread).length;
  if (search && phone.fault("doubled-results")) shown.push(...shown);
  $("#inbox").innerHTML = shown.map(row).join("");
  $("#unread").textContent = `Inbox, ${!unread && phone.fault("negative-unread") ? -8 : unread} unread`;
}

function changed(action) {
  render();
  phone.did(action);
}

/** Resolves when the page has slid in or out. */
const arrived = router => new Promise(done => router.once("pageAfterIn", done));

async function go(name, html) {
  const router = f7.views.main.router;
  phone.did(`open ${name}`);
  await phone.load();
  router.navigate({url: `/${history.length}-${encodeURIComponent(name)}/`, route: {path: "(.*)", content: html}});
  phone.push(async () => {
    if (!router.allowPageChange) await arrived(router);
    router.back();
    changed(`leave ${name}`);
  });
}

async function compose(to = "", subject = "") {
  phone.did("open a draft");
  await phone.load();
  const fields = field("to", "To", to) + field("subject", "Subject", subject) + field("text", "Message");
  const form = `<form class="list" id="draft" data-do="done"><ul>${fields}</ul><button hidden></button></form>`;
  const popup = f7.popup.create({content: `<div class="popup popup-tablet-fullscreen">${page("Compose", icon("send", "send"), form)}</div>`}).open();
  phone.push(() => { popup.close(); phone.did("leave the draft"); });
}

const toggle = (name, on) => `<li><label class="item-content"><div class="item-inner"><div class="item-title">${name}</div><div class="item-after">
  <span class="toggle"><input type="checkbox" name="${name}" ${on ? "checked" : ""}><span class="toggle-icon"></span></span></div></div></label></li>`;
const radio = name => `<li><label class="item-radio item-radio-icon-start item-content"><input type="radio" name="sync" value="${name}" ${name === "Hourly" ? "checked" : ""}>
  <i class="icon icon-radio"></i><div class="item-inner"><div class="item-title">${name}</div></div></label></li>`;
const group = (title, rows) => `<div class="block-title">${title}</div><div class="list"><ul>${rows.join("")}</ul></div>`;

phone.actions({
  back: phone.back,
  done() {},
  open(id) {
    const mail = mails[id], text = [0, 1, 2].map(n => `<p>${LINES[(mail.id + n) % LINES.length]}</p>`).join("");
    mail.unread = false;
    go(mail.subject, page("", icon("trash", `trash ${id}`) + icon("flag", `flag ${id}`), `<div class="block" id="message">
      <h2>${mail.subject}</h2><p><b>${mail.from}</b>, ${mail.day}</p>
      <div style="${phone.fault("blank-message") ? "visibility: hidden" : ""}">${text}</div>
      <p class="grid grid-cols-2 grid-gap"><a class="button button-tonal button-round" data-do="reply ${id}">Reply</a>
      <a class="button button-tonal button-round" data-do="forward ${id}">Forward</a></p></div>`));
  },
  star(tapped) {
    const id = Number(tapped) + phone.fault("next-starred");
    mails[id].starred = !mails[id].starred;
    changed(`star ${mails[id].subject}`);
  },
  flag(id, link) {
    phone.crashOn("flag-crash", "vanish");
    link.querySelector("i").className = "bi bi-flag-fill";
    phone.did(`flag ${mails[id].subject}`);
  },
  async archive(id) {
    await phone.load();
    if (mails[id].starred) phone.crashOn("archive-crash", "dialog");
    f7.swipeout.el = undefined;
    mails[id].gone = true;
    changed(`archive ${mails[id].subject}`);
  },
  trash(id) {
    mails[id].gone = !phone.fault("undeleted");
    phone.did(`trash ${mails[id].subject}`);
    phone.back();
  },
  readAll() {
    for (const mail of mails) mail.unread = false;
    changed("read all");
  },
  async search(_, form) {
    await phone.load();
    search = form[0].value;
    changed(`search ${search}`);
  },
  compose: () => compose(),
  reply: id => compose(mails[phone.fault("wrong-sender") ? 0 : id].from, `Re: ${mails[id].subject}`),
  forward: id => compose("", `Fwd: ${mails[id].subject}`),
  async send() {
    const {to, subject, text} = Object.fromEntries(new FormData($("#draft")));
    document.activeElement.blur();
    if (!subject) phone.crashOn("send-crash", "toast");
    phone.did(`send ${to}|${subject}|${text}`);
    await phone.load();
    phone.back();
    system.toast("Message sent");
  },
  settings: () => go("settings", page("Settings", "",
    group("Alerts", [toggle("Notifications"), toggle("Vibrate", true), toggle("Show previews", true), phone.fault("new-setting") ? toggle("Quiet hours") : ""]) +
    group("Fetch mail", ["Hourly", "Daily", "By hand"].map(radio)) +
    group("Reading", ["Load images", "Group threads", "Confirm deleting", "Auto advance"].map(name => toggle(name))) +
    group("Privacy", ["Block trackers", "Read receipts", "Share usage data"].map(name => toggle(name))))),
});

document.addEventListener("change", async ({target}) => {
  if (target.type === "radio") phone.did(`fetch ${target.value}`);
  if (target.type !== "checkbox") return;
  if (target.name === "Notifications") target.checked &&= await phone.permission("bell", "send you notifications", ["Allow"]);
  phone.did(`${target.name} ${target.checked ? "on" : "off"}`);
});
f7.on("swipeoutOpen", item => phone.did(`swipe ${mails[item.dataset.id].subject}`));
onresize = () => innerWidth > innerHeight && $("#message") && phone.crashOn("rotate-crash", "vanish");

phone.presses("#inbox li", {
  long(item) {
    const mail = mails[item.dataset.id];
    const choice = (text, change) => ({text, onClick() { Object.assign(mail, change); changed(`${text}: ${mail.subject}`); }});
    const choices = [choice("Mark as unread", {unread: true}), choice("Snooze", {gone: true}), choice("Report spam", {gone: true})];
    f7.actions.create({buttons: [{text: mail.subject, label: true}, ...choices], convertToPopover: false}).open();
    phone.did(`hold ${mail.subject}`);
  },
});

phone.start(() => {
  $(".view").innerHTML = page(`<span id="unread"></span>`, icon("check2-all", "readAll") + icon("gear", "settings"),
    `<form class="search" data-do="search"><input type="search" placeholder="Search in mail" spellcheck="false"></form>
     <div class="list media-list no-chevron no-margin-top" style="margin-bottom: 88px"><ul id="inbox"></ul></div>`, "",
    `<div class="fab fab-left-bottom"><a data-do="compose"><i class="bi bi-pencil"></i></a></div>`);
  f7.views.create(".view", {url: "/", main: true});
  render();
});
