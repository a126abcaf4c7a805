// Loads the game, and says on the page how that goes. It does what `load` in gl.js does, which fails in silence.
"use strict";

(async () => {
  const notice = document.getElementById("notice");
  const say = (words) => {
    notice.textContent = words;
    notice.hidden = !words;
  };
  const fail = (reason) => say(`The game has stopped: ${reason}. Reload the page to try again.`);
  addEventListener("error", (event) => fail(event.message));
  canvas.addEventListener("webglcontextlost", () => fail("the browser has taken its graphics away"));

  try {
    if (!document.createElement("canvas").getContext("webgl")) throw new Error("it needs WebGL");
    const response = await fetch("platformer.wasm");
    if (!response.ok) throw new Error(`platformer.wasm: ${response.status} ${response.statusText}`);
    // As bytes, so that it does not matter which type the server says that they have.
    const pieces = [];
    let length = 0;
    for (let reader = response.body.getReader(), read; !(read = await reader.read()).done; ) {
      pieces.push(read.value);
      length += read.value.length;
      say(`Loading Second Thoughts: ${(length / 1e6).toFixed(1)} MB`);
    }
    const bytes = await new Blob(pieces).arrayBuffer();
    if (!WebAssembly.validate(bytes)) throw new Error("platformer.wasm is cut short, or no WebAssembly");
    await saveIsRead;

    const module = await WebAssembly.compile(bytes);
    add_missing_functions_stabs(module);
    wasm_exports = (await WebAssembly.instantiate(module, importObject)).exports;
    wasm_memory = wasm_exports.memory;
    wasm_exports.main();
    say("");
    canvas.focus();
  } catch (error) {
    fail(error.message);
  }
})();
