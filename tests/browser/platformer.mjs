// Plays the platformer's web build in Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { run, saysHowLoadingGoes } from "./harness.mjs";

// Small, because every pixel is drawn in software.
const SMALL = { width: 640, height: 360 };

async function startGame(open, options) {
  const tab = await open(options);
  const status = () => tab.page.evaluate(() => window.platformer);
  const until = (what, condition) => tab.until(what, status, (now) => now?.game && condition(now));
  await tab.visit();
  const start = await until("the game runs", ({ game }) => game.playhead > 10);
  return { ...tab, status, until, start };
}

async function play(open) {
  const { page, status, until, start, shoot } = await startGame(open, SMALL);
  assert.equal(start.audio.frames, 0, "sound before the first click");

  await page.mouse.click(320, 150);
  await until("sound flows", ({ audio }) => audio.audibleFrames > 10_000);

  await page.keyboard.down("ArrowRight");
  await until("the player moves", ({ game }) => game.x > start.game.x + 2);
  await page.keyboard.up("ArrowRight");
  const moved = await status();

  // On a slow machine the player may have run on into a hazard. A rewind undoes that too.
  await page.keyboard.down("r");
  const back = await until(
    "the player is back",
    ({ game }) => game.isPlayback && Math.abs(game.x - start.game.x) < 0.01,
  );
  assert.ok(back.game.playhead < moved.game.playhead, "the playhead did not go back");

  await page.keyboard.up("r");
  const resumed = await until("play resumes", ({ game }) => !game.isPlayback);
  const heard = resumed.audio.audibleFrames;
  await until("sound resumes", ({ audio }) => audio.audibleFrames > heard + 10_000);

  // The music plays on inside the mixer, so only the tape can make a pause silent.
  await page.keyboard.press("p");
  let lastHeard = await status();
  await until("a pause is silent", (now) => {
    if (now.audio.audibleFrames !== lastHeard.audio.audibleFrames) lastHeard = now;
    return now.audio.frames > lastHeard.audio.frames + 20_000;
  });

  // A reload offers the game as it was paused, with all of its past.
  const paused = await status();
  const pausedAt = Date.now();
  await until("the pause is saved", ({ saves }) => saves > paused.saves + 1 || Date.now() > pausedAt + 15_000);
  await page.reload();
  const offered = await until("the save is loaded", () => true);
  assert.deepEqual(offered.game, paused.game, "the loaded game");
  assert.equal(offered.saves, 0, "the save was replaced before the player chose");
  await shoot("platformer-offer");
  await page.keyboard.press("Enter");
  await until("it is saved anew", ({ saves }) => saves > 0);
  await page.keyboard.down("r");
  await until("it rewinds to its start", ({ game }) => game.playhead === 0);
}

async function resize(open) {
  for (const size of [{ width: 1920, height: 1080 }, { width: 1366, height: 768 }, { ...SMALL, deviceScaleFactor: 2 }]) {
    const { page, until, shoot } = await startGame(open, size);
    const pixels = await page.evaluate(() => canvas.width);
    assert.equal(pixels, size.width * (size.deviceScaleFactor ?? 1), "the canvas is not as sharp as the screen");
    await page.keyboard.press("p");
    await until("it is paused", ({ game }) => game.isPlayback);
    await shoot(`platformer-${pixels}`);
    await page.close();
  }
  const { page, until, frames } = await startGame(open, SMALL);
  await page.keyboard.press("p");
  await until("sound has started", ({ game, audio }) => game.isPlayback && audio.frames > 0);
  const memory = () => page.evaluate(() => wasm_memory.buffer.byteLength);
  const before = await memory();
  for (let width = 300; width < 1100; width += 53) {
    await page.setViewportSize({ width, height: Math.round(width * 0.6) });
    await frames(2);
  }
  await until("it has drawn them all", () => true);
  assert.ok((await memory()) < before + 2e6, `memory has grown from ${before} to ${await memory()}`);
}

async function keepInputsStraight(open) {
  const { page, status, until, start, frames, shoot } = await startGame(open, SMALL);
  await page.mouse.move(22, 326);
  await page.mouse.down();
  await until("the drag seeks", ({ game }) => game.isPlayback);
  await page.mouse.move(-30, 420);
  await page.mouse.up();
  await page.keyboard.down("ArrowRight");
  await until("keys work after a drag that ended outside", ({ game }) => !game.isPlayback && game.x > start.game.x);
  await page.keyboard.up("ArrowRight");

  await page.evaluate(() => addEventListener("contextmenu", (event) => (window.opensMenu = !event.defaultPrevented)));
  await page.mouse.click(320, 150, { button: "right" });
  assert.equal(await page.evaluate(() => window.opensMenu), false, "a menu would take the keys");

  const before = await status();
  for (const shortcut of ["Control+2", "Alt+3", "Meta+2", "Control+Backspace"]) await page.keyboard.press(shortcut);
  await frames(3);
  const { game } = await status();
  assert.ok(game.room === 0 && game.playhead >= before.game.playhead, "a shortcut has restarted the game");

  await page.keyboard.down("f");
  const told = await until("F says that nothing lies ahead", ({ hasNotice }) => hasNotice);
  await until("play goes on", ({ game }) => !game.isPlayback && game.playhead > told.game.playhead);
  await shoot("platformer-notice");
  await page.keyboard.up("f");

  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("h")]);
  assert.equal(download.suggestedFilename(), "second-thoughts-room-1.rec");
  assert.equal(readFileSync(await download.path()).toString("latin1", 1, 4), "REC");
  if (process.env.HISTORY) await download.saveAs(process.env.HISTORY);
  await page.keyboard.press("2");
  await until("a plain key still picks a room", ({ game }) => game.room === 1);
}

async function touch(open) {
  const { page, until, start, shoot } = await startGame(open, { width: 740, height: 360, hasTouch: true, isMobile: true });
  const screen = await page.context().newCDPSession(page);
  const hold = async (name, what, condition) => {
    const { x, y } = await page.getByRole("button", { name, exact: true }).boundingBox();
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: x + 25, y: y + 20 }] });
    await until(what, condition);
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  await hold("Right", "the player moves", ({ game }) => game.x > start.game.x + 0.5);
  await hold("Rewind", "time runs back", ({ game }) => game.isPlayback);
  await until("play resumes", ({ game }) => !game.isPlayback);
  await shoot("platformer-phone");
}

await run("platformer.wasm", {
  "it plays, rewinds with sound, and continues after a reload": play,
  "it loads at any size, and resizing costs no memory": resize,
  "the browser's own inputs leave the game alone, and a key downloads the history": keepInputsStraight,
  "a phone can play": touch,
  "the page says how loading goes": saysHowLoadingGoes("platformer.wasm"),
});
