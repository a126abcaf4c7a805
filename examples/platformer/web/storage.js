// The save, as a list of byte arrays in IndexedDB. The page's half of src/app/storage.rs.
"use strict";

// Settles when the save has been read, or has turned out not to be readable.
const saveIsRead = (async () => {
  const STORE = "pieces";
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  let database = null;
  let found = new Uint8Array();
  // What the frame in progress has written.
  let batch = null;

  function commit() {
    const { pieces, isNew } = batch;
    batch = null;
    const transaction = database.transaction(STORE, "readwrite");
    // After a gap, later pieces would be of no use.
    transaction.onabort = () => (database = null);
    transaction.oncomplete = () => window.platformer.saves++;
    if (isNew) transaction.objectStore(STORE).clear();
    pieces.forEach((piece) => transaction.objectStore(STORE).add(piece));
  }

  Object.assign(importObject.env, {
    save_len: () => found.length,

    save_read(pointer, length) {
      new Uint8Array(wasm_memory.buffer, pointer >>> 0, length).set(found);
    },

    save_write(pointer, length, isNew) {
      if (!database) return false;
      if (!batch) queueMicrotask(commit);
      if (!batch || isNew) batch = { pieces: [], isNew };
      batch.pieces.push(new Uint8Array(wasm_memory.buffer, pointer >>> 0, length).slice());
      return true;
    },

    file_download(name, nameLength, pointer, length) {
      const bytes = (start, count) => new Uint8Array(wasm_memory.buffer, start >>> 0, count);
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([bytes(pointer, length)], { type: "application/octet-stream" }));
      link.download = new TextDecoder().decode(bytes(name, nameLength));
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    },
  });

  try {
    const request = indexedDB.open("second-thoughts");
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { autoIncrement: true });
    database = await done(request);
    const pieces = await done(database.transaction(STORE).objectStore(STORE).getAll());
    found = new Uint8Array(await new Blob(pieces).arrayBuffer());
  } catch (error) {
    database = null;
    console.warn(`The game is not saved: ${error}`);
  }
})();
