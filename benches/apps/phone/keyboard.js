// A soft keyboard, with key previews and a suggestion strip, that opens while a field has the focus.
const keyboard = (() => {
  const ROWS = ["1234567890", "qwertyuiop", "asdfghjkl", ["shift", ..."zxcvbnm", "delete"], ["symbols", ",", " ", ".", "enter"]];
  const FACES = {
    shift: `<i class="bi bi-shift"></i>`, delete: `<i class="bi bi-backspace"></i>`,
    enter: `<i class="bi bi-arrow-return-left"></i>`, symbols: "?123", " ": "",
  };

  function press(key, board) {
    const field = document.activeElement, upper = board.classList.contains("upper");
    board.classList.toggle("upper", key === "shift" && !upper);
    if (key === "enter") field.form?.requestSubmit();
    else if (key === "delete") document.execCommand("delete");
    else if (key.length === 1) document.execCommand("insertText", false, upper ? key.toUpperCase() : key);
    const word = phone.escape(field.value.split(" ").pop());
    board.firstChild.innerHTML = word && [word, word + "s", word + "ing"].map(each => `<span>${each}</span>`).join("");
  }

  function attach() {
    const root = document.documentElement;
    const key = name => `<b data-key="${name}" ${name in FACES ? "" : `data-face="${name}"`}>${FACES[name] ?? name}</b>`;
    const rows = ROWS.map(row => `<div>${[...row].map(key).join("")}</div>`);
    const board = system.show(`<div class="sys-keyboard"><header></header>${rows.join("")}</div>`, root);
    board.ontouchstart = event => {
      event.preventDefault();
      event.stopPropagation();
      event.target.closest("b")?.classList.add("down");
    };
    board.ontouchend = event => {
      const pressed = event.target.closest("b");
      pressed?.classList.remove("down");
      if (pressed) press(pressed.dataset.key, board);
    };
    // A moment later, or the layout would move under the tap that took the focus.
    const follow = () => setTimeout(() => {
      root.classList.toggle("typing", system.isField(document.activeElement));
      board.firstChild.innerHTML = "";
      if (root.classList.contains("typing")) document.activeElement.scrollIntoView({block: "nearest"});
    }, 100);
    addEventListener("focusin", follow);
    addEventListener("focusout", follow);
  }

  return {attach};
})();
