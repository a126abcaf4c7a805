// Plays the web build in Chromium. Usage: node test.mjs OUT_DIR
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

// Only a failing run waits this long: every step ends as soon as its condition holds.
const PATIENCE_MS = 120_000;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find(existsSync);
  assert.ok(found, "found no chromium on PATH");
  return found;
}

async function serve(folder) {
  const files = readdirSync(folder).filter((name) => path.extname(name) in TYPES);
  const server = createServer((request, response) => {
    const name = request.url.slice(1) || "index.html";
    if (!files.includes(name)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[path.extname(name)] });
    response.end(readFileSync(path.join(folder, name)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

async function play(page, url) {
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));

  const status = () => page.evaluate(() => window.platformer);
  const until = async (what, condition) => {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const now = await status();
      assert.deepEqual(errors, [], "console errors");
      if (now?.game && condition(now)) return now;
      assert.ok(Date.now() < deadline, `timed out until ${what}: ${JSON.stringify(now)}`);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  };

  await page.goto(url, { timeout: PATIENCE_MS });
  const start = await until("the game runs", ({ game }) => game.playhead > 10);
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
  await page.reload({ timeout: PATIENCE_MS });
  const offered = await until("the save is loaded", () => true);
  assert.deepEqual(offered.game, paused.game, "the loaded game");
  assert.equal(offered.saves, 0, "the save was replaced before the player chose");
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  await page.keyboard.press("Enter");
  await until("it is saved anew", ({ saves }) => saves > 0);
  await page.keyboard.down("r");
  await until("it rewinds to its start", ({ game }) => game.playhead === 0);

  const trip = [start, moved, back].map(({ game }) => game.x.toFixed(2)).join(" -> ");
  console.log(`ok: player x ${trip}, sound flows, a reload continues, no console errors`);
}

const folder = process.argv[2];
if (!folder || !existsSync(path.join(folder, "platformer.wasm"))) {
  console.error("usage: node test.mjs OUT_DIR, where OUT_DIR was made by build-web.sh");
  process.exit(2);
}

const browser = await chromium.launch({
  executablePath: findChromium(),
  timeout: PATIENCE_MS,
  // WebGL without a GPU.
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
});
const server = await serve(folder);
try {
  // Small, because every pixel is drawn in software.
  const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
  await play(page, `http://127.0.0.1:${server.address().port}/`);
} finally {
  await browser.close();
  server.close();
}
