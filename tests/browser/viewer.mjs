// Uses the viewer's web build in Chromium. Its title says what it shows.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { run, saysHowLoadingGoes } from "./harness.mjs";

const sample = (name) => readFileSync(new URL(`../files/format_1/${name}`, import.meta.url));

async function startViewer(open, options) {
  const tab = await open(options);
  const shows = (title) => tab.until(`it shows ${title}`, () => tab.page.title(), (now) => now.startsWith(`${title} - `));
  await tab.visit();
  await shows("The sample");
  await tab.page.locator("#notice").waitFor({ state: "hidden" });
  return { ...tab, shows };
}

function drop(page, files) {
  const lists = Object.entries(files).map(([name, bytes]) => [name, [...bytes]]);
  return page.evaluate((lists) => {
    const dataTransfer = new DataTransfer();
    lists.forEach(([name, bytes]) => dataTransfer.items.add(new File([new Uint8Array(bytes)], name)));
    for (const type of ["dragover", "drop"]) {
      document.getElementById("viewer").dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
    }
  }, lists);
}

async function look(open) {
  const looks = [
    { width: 1440, height: 860, colorScheme: "dark" },
    { width: 1440, height: 860, colorScheme: "light" },
    { width: 420, height: 700, colorScheme: "dark" },
  ];
  for (const options of looks) {
    const { page, until, frames, shoot, shows } = await startViewer(open, options);
    await frames(3);
    await shoot(`viewer-${options.width}-${options.colorScheme}`);
    const before = await page.screenshot();
    await page.keyboard.press("Home");
    await until("a key moves time", () => page.screenshot(), (now) => !now.equals(before));
    await page.setViewportSize({ width: 700, height: 420 });
    await frames(3);
    await shoot(`viewer-700-${options.colorScheme}`);
    await shows("The sample");
    await page.close();
  }
}

async function openFiles(open) {
  const { page, shows, shoot, frames } = await startViewer(open, { width: 1100, height: 640, colorScheme: "dark" });
  await drop(page, { "crash.rec": sample("stream.rec").subarray(0, -30) });
  await shows("crash.rec");
  await frames(3);
  await shoot("viewer-crash");
  await drop(page, { "notes.txt": Buffer.from("no history at all") });
  await shows("Cannot open notes.txt: this is not a saved history or clip");
  await drop(page, { "a.rec": sample("history.rec"), "b.rec": sample("branches.rec") });
  await shows("a.rec against b.rec");
  await frames(3);
  await shoot("viewer-compare");

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.mouse.click(35, 17, { delay: 100 })]);
  const buffer = process.env.HISTORY ? readFileSync(process.env.HISTORY) : sample("rapier2d.rec");
  await chooser.setFiles({ name: "picked.rec", mimeType: "application/octet-stream", buffer });
  await shows("picked.rec");
  await frames(3);
  await shoot("viewer-picked");
  assert.equal(await page.locator("input[type=file]").count(), 0, "the picker has stayed on the page");
}

await run("viewer_bg.wasm", {
  "it shows its sample in light and dark, large and small": look,
  "it opens dropped and picked files, compares two, and says why it cannot": openFiles,
  "the page says how loading goes": saysHowLoadingGoes("viewer_bg.wasm"),
});
