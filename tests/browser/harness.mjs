// What the browser tests share: Chromium, a server for one folder, and waiting.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

// Only a failing run waits this long: every step ends as soon as its condition holds.
const PATIENCE_MS = 120_000;
// Not every server knows the type of wasm, so this one does not.
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/octet-stream" };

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

// Runs each of `tests` on the folder that the command line names, which has the file `wasm`. With a folder in
// SCREENSHOTS, their pictures go there.
export async function run(wasm, tests) {
  const [folder, only = ""] = process.argv.slice(2);
  if (!folder || !existsSync(path.join(folder, wasm))) {
    console.error("arguments: OUT_DIR [PART_OF_A_TEST_NAME], where OUT_DIR was made by build-web.sh");
    process.exit(2);
  }
  const browser = await chromium.launch({
    executablePath: findChromium(),
    timeout: PATIENCE_MS,
    // WebGL without a GPU.
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
  const server = await serve(folder);
  const url = `http://127.0.0.1:${server.address().port}/`;
  try {
    for (const [name, test] of Object.entries(tests).filter(([name]) => name.includes(only))) {
      await test((options) => open(browser, url, options));
      await Promise.all(browser.contexts().map((context) => context.close()));
      console.log(`ok: ${name}`);
    }
  } finally {
    await browser.close();
    server.close();
  }
}

// A page of a new profile, which is still to `visit` the server. `until` fails on any error in its console.
async function open(browser, url, { width, height, ...options }) {
  const page = await browser.newPage({ viewport: { width, height }, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => {
    // WebGL reports its errors as warnings.
    if (message.type() === "error" || /GL_INVALID|INVALID_[A-Z]+/.test(message.text())) errors.push(message.text());
  });

  async function until(what, look, condition) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await new Promise((resolve) => setTimeout(resolve, 20))) {
      const seen = await look();
      assert.deepEqual(errors, [], "console errors");
      if (condition(seen)) return seen;
      assert.ok(Date.now() < deadline, `timed out until ${what}: ${JSON.stringify(seen)}`);
    }
  }
  // Lets the page draw some frames.
  const frames = (count) =>
    page.evaluate(async (count) => {
      while (count--) await new Promise(requestAnimationFrame);
    }, count);
  const shoot = async (name) => {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
  };
  return { page, until, frames, shoot, visit: () => page.goto(url) };
}

// A test that a page says so while its wasm is slow, and when that is missing or something else.
export const saysHowLoadingGoes = (wasm) => async (open) => {
  const answers = [
    [{ status: 404, body: "" }, /stopped.*404/],
    [{ status: 200, body: "<html>" }, /stopped.*WebAssembly/],
  ];
  for (const [answer, words] of answers) {
    const { page, visit } = await open({ width: 640, height: 360 });
    let arrive;
    const asked = new Promise((resolve) => (arrive = resolve));
    await page.route(`**/${wasm}`, arrive);
    const visited = visit();
    const route = await asked;
    await page.getByText(/^Loading/).waitFor();
    await route.fulfill(answer);
    await page.getByText(words).waitFor();
    await visited;
  }
};
