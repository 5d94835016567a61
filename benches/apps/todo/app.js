// A to-do list in TodoMVC's style, reordered with SortableJS. A double tap edits a row.
let todos = [
  "Buy oat milk", "Call the dentist", "Water the ferns", "Pay the rent", "Return books", "Fix the bike", "Book a train",
  "Clean the oven", "Renew passport", "Order candles", "Wash the car", "Plan the picnic", "Back up photos", "Mend the fence",
  "Sort the attic", "Tune the piano", "Paint the shed", "Feed the hens",
].map((title, id) => ({id, title, done: id === 4}));
let filter = "All", editing = null, nextId = todos.length;
const FILTERS = {All: () => true, Active: todo => !todo.done, Completed: todo => todo.done};
const find = id => todos.find(todo => todo.id === Number(id));

function row(todo) {
  const title = phone.escape(todo.title), slipped = todo.done && todo.id !== 4 && phone.fault("slipped-row");
  if (todo === editing) {
    return `<li class="editing"><form data-do="rename ${todo.id}"><input type="text" class="edit" value="${title}" spellcheck="false"></form></li>`;
  }
  return `<li data-id="${todo.id}" class="${todo.done ? "completed" : ""} ${slipped ? "slipped" : ""}"><div class="view">
    <input class="toggle" type="checkbox" data-do="toggle ${todo.id}" ${todo.done ? "checked" : ""}><label>${title}</label>
    <button class="destroy" data-do="remove ${todo.id}"></button></div></li>`;
}

function render() {
  const counted = phone.fault("stale-count") ? todos.filter(FILTERS[filter]) : todos.filter(FILTERS.Active);
  const link = name => `<li><a data-do="filter ${name}" class="${name === filter ? "selected" : ""}">${name}</a></li>`;
  $(".todo-list").innerHTML = todos.filter(FILTERS[filter]).map(row).join("");
  $(".footer").innerHTML = `<span class="todo-count">${counted.length} items left</span>
    <ul class="filters">${Object.keys(FILTERS).map(link).join("")}</ul>
    <button class="clear-completed" data-do="clear">${phone.fault("new-wording") ? "Remove done" : "Clear completed"}</button>`;
  phone.state.todos = todos.map(todo => (todo.done ? "[x] " : "") + todo.title);
}

function changed(action) {
  render();
  phone.did(action);
}

phone.actions({
  async add(_, form) {
    const title = form[0].value.trim();
    if (!title) return;
    form.reset();
    phone.crashOn("add-crash", "toast");
    await phone.load();
    todos.unshift({id: nextId++, title, done: false});
    changed(`add ${title}`);
  },
  toggle(id) {
    find(id).done = !find(id).done;
    changed(`toggle ${find(id).title}`);
  },
  toggleAll() {
    const done = todos.some(FILTERS.Active);
    for (const todo of todos.slice(phone.fault("skipped-first") ? 1 : 0)) todo.done = done;
    changed("toggle all");
  },
  async remove(id) {
    const gone = find(Number(id) + phone.fault("next-removed"));
    await phone.load();
    todos = todos.filter(todo => todo !== gone);
    changed(`remove ${gone.title}`);
  },
  rename(id, form) {
    find(id).title = phone.fault("undefined-title") ? "undefined" : form[0].value.trim();
    editing = null;
    changed(`rename to ${find(id).title}`);
  },
  async filter(name) {
    await phone.load();
    filter = name === "Active" && phone.fault("swapped-filter") ? "Completed" : name;
    $("#app").scrollTop = 0;
    changed(`show ${name}`);
  },
  clear() {
    phone.crashOn("clear-crash", "dialog");
    todos = todos.filter(FILTERS.Active);
    $(".footer").style.visibility = phone.fault("lost-footer") ? "hidden" : "";
    changed("clear completed");
  },
});

phone.presses(".todo-list label", {
  double(label) {
    editing = find(label.closest("li").dataset.id);
    render();
    $(".edit").focus();
    $(".edit").setSelectionRange(editing.title.length, editing.title.length);
    phone.did(`edit ${editing.title}`);
  },
});

Sortable.create($(".todo-list"), {
  delay: 400, touchStartThreshold: 6, forceFallback: true, supportPointer: false, scroll: false, filter: ".editing", preventOnFilter: false,
  onUpdate({item}) {
    const moved = find(item.dataset.id), next = find(item.nextElementSibling?.dataset.id);
    todos = todos.filter(todo => todo !== moved);
    todos.splice(next ? todos.indexOf(next) : todos.length, 0, moved);
    setTimeout(() => changed(`move ${moved.title} above ${next?.title}`));
  },
});

phone.start(() => {
  $("#app").hidden = false;
  render();
});
