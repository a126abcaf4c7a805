// Keeps the browser's own uses of keys and the mouse away from the game, and gives a touch screen buttons.
"use strict";

(() => {
  // For when the browser may keep a release to itself. The game lets go of everything when it loses the focus.
  const releaseAll = () => [false, true].forEach((hasFocus) => wasm_exports?.focus(hasFocus));

  // A shortcut, such as Ctrl+2 for a tab, is not for the game.
  const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;
  addEventListener("keydown", (event) => isShortcut(event) && event.stopPropagation(), { capture: true });
  addEventListener("keyup", (event) => event.key === "Meta" && releaseAll());

  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("pointerdown", (event) => {
    // So that a drag ends wherever the button is released.
    canvas.setPointerCapture(event.pointerId);
    // With Shift, Firefox opens its menu all the same.
    if (event.button === 2 && event.shiftKey) releaseAll();
  });
  canvas.addEventListener("pointercancel", releaseAll);

  for (const button of document.querySelectorAll("#buttons button")) {
    const send = (type) => canvas.dispatchEvent(new KeyboardEvent(type, { code: button.dataset.code }));
    button.addEventListener("pointerdown", () => send("keydown"));
    for (const end of ["pointerup", "pointercancel", "pointerleave"]) button.addEventListener(end, () => send("keyup"));
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("contextmenu", (event) => event.preventDefault());
  }
})();
