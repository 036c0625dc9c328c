// `node browser.cjs SCENARIO` serves the working directory on loopback, plays the scenario in headless
// Chromium, and prints what it saw as JSON.
const fs = require("node:fs");
const http = require("node:http");
const { runScenario } = require("./scenario.cjs");

const TYPES = { css: "text/css", html: "text/html", js: "text/javascript", wasm: "application/wasm" };
let release;
const released = new Promise((resolve) => (release = resolve));

const server = http.createServer(async (request, response) => {
  const file = "." + decodeURIComponent(new URL(request.url, "http://localhost").pathname);
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  const [bytes, type] = [fs.readFileSync(file), TYPES[file.split(".").pop()]];
  response.writeHead(200, { "Content-Type": type ?? "application/octet-stream" });
  // Half of a pack is held back until the scenario has seen the progress bar.
  const half = bytes.length >> 1;
  response.write(bytes.subarray(0, half));
  if (!type) await released;
  response.end(bytes.subarray(half));
});

const scenarios = {
  async game(page, site) {
    const report = page.waitForRequest(/\/report\?/);
    await page.goto(`${site}/out/index.html`, { waitUntil: "commit" });
    await page.waitForFunction(() => document.querySelector("progress")?.position > 0.4);
    release();
    const read = decodeURIComponent((await report).url().split("?")[1]);
    await page.goto(`${site}/broken/index.html`);
    return { read, failure: await page.getByText("did not load").textContent() };
  },

  /** What each export under `sites` shows, by its folder. Its game counts its starts, and finds the size of its pack. */
  async pages(page, site) {
    release();
    const seen = {};
    for (const name of fs.readdirSync("sites")) {
      await page.goto(`${site}/sites/${name}/index.html`);
      await page.waitForFunction(() => window.packSize).catch((error) => Promise.reject(new Error(`${name}: ${error}`)));
      seen[name] = await page.evaluate(() => ({
        starts: window.starts,
        title: document.title,
        mode: document.compatMode,
        icons: [...document.querySelectorAll("link[rel~=icon i]")].map((link) => link.getAttribute("href")),
        canvases: document.querySelectorAll("#bevy").length,
        style: ["color", "marginTop"].map((key) => getComputedStyle(document.body)[key]),
        notes: window.notes,
      }));
    }
    return seen;
  },

  async quality(page, site) {
    await page.goto(`${site}/report.html`);
    const rows = await page.locator("#files tr").evaluateAll((all) => all.map((row) => [row.firstChild.textContent, row.lastChild.textContent]));
    const widths = await page.locator("#worst img").evaluateAll((all) => all.map((image) => image.naturalWidth));
    return { ...Object.fromEntries(rows), widths };
  },

  async code(page, site) {
    await page.goto(`${site}/report.html`);
    const files = await page.locator("#files td:first-child").allTextContents();
    await page.locator("#map button", { hasText: "(web code)" }).click();
    return { files, crates: await page.locator("#map button").evaluateAll((all) => all.map((tile) => tile.title.split(" ")[0])) };
  },

  async report(page, site) {
    const seen = { requests: 0 };
    const paths = (id) => page.locator(`#${id} td:first-child`).allTextContents();
    page.on("request", () => seen.requests++);
    await page.goto(`${site}/report.html`);
    seen.largest = await paths("files");
    for (let clicks = 0; clicks < 2; clicks++) await page.locator("#files").getByText("Path").click();
    seen.sorted = await paths("files");
    await page.getByLabel("Search").fill("<IMG");
    seen.found = await paths("files");
    await page.getByLabel("Search").fill("");
    await page.locator("#map button", { hasText: "sound" }).click();
    seen.opened = await paths("files");
    await page.getByLabel("Group by").selectOption("kind");
    const tiles = page.locator("#map button");
    seen.kinds = await tiles.allTextContents();
    const areas = await tiles.evaluateAll((all) => all.map((tile) => tile.offsetWidth * tile.offsetHeight));
    seen.areas = Math.round(areas[0] / areas[1]);
    seen.images = await page.locator("img").count();
    return { ...seen, duplicates: await paths("duplicates"), growth: await paths("growth") };
  },
};

runScenario(server, async (browser) => {
  const site = `http://127.0.0.1:${server.address().port}`;
  return scenarios[process.argv[2]](await browser.newPage(), site);
});
