// `node streaming.cjs SCENARIO` serves the web exports in the working directory on loopback, plays the
// scenario in headless Chromium, and prints what it saw as JSON.
const fs = require("node:fs");
const http = require("node:http");
const { runScenario } = require("./scenario.cjs");

const TYPES = { html: "text/html", js: "text/javascript", bin: "application/octet-stream" };
const host = { folder: "v1", isSlow: false, asked: [], bytes: 0, attributes: "" };

function servePack(request, response, file) {
  const whole = fs.readFileSync(file);
  const [first, last] = request.headers.range.match(/\d+/g).map(Number);
  const body = whole.subarray(first, last + 1);
  host.asked.push(body.length);
  host.bytes += body.length;
  response.writeHead(206, { "Content-Range": `bytes ${first}-${last}/${whole.length}`, "Content-Length": body.length });
  setTimeout(() => response.end(body), host.isSlow ? 500 : 0);
}

const server = http.createServer((request, response) => {
  const file = host.folder + new URL(request.url, "http://localhost").pathname;
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  if (file.endsWith(".rpak")) return servePack(request, response, file);
  response.writeHead(200, { "Content-Type": TYPES[file.split(".").pop()], "Cache-Control": "no-store" });
  const bytes = fs.readFileSync(file);
  response.end(file.endsWith(".html") ? String(bytes).replace(" data-pack", ` ${host.attributes} data-pack`) : bytes);
});

const address = () => `http://127.0.0.1:${server.address().port}/`;

async function visit(page) {
  await page.goto(`${address()}index.html`);
  await page.evaluate(async () => {
    window.game = await import("./streamer.js");
    await window.game.default();
  });
}

/** The hash of each file, or the error. */
const load = (page, ...paths) =>
  page.evaluate((paths) => Promise.all(paths.map((path) => window.game.load(path).catch((error) => error.message))), paths);

const cacheSettled = (page) => page.waitForTimeout(500);

/** The requests for packs and their bytes since the last call. */
function traffic() {
  const result = [host.asked.length, host.bytes];
  Object.assign(host, { asked: [], bytes: 0 });
  return result;
}

const scenarios = {
  async cache(browser) {
    const [page, seen] = [await browser.newPage(), {}];
    const play = async (name) => {
      await visit(page);
      seen[name] = { hashes: await load(page, "first/a", "first/b", "texture"), traffic: traffic() };
      await cacheSettled(page);
    };
    await play("first");
    await play("reload");
    host.folder = "v2";
    await play("update");
    await page.evaluate(async () => {
      const cache = await caches.open("rpak");
      for (const key of await cache.keys()) {
        const { byteLength } = await (await cache.match(key)).arrayBuffer();
        await cache.put(key, new Response(new Uint8Array(byteLength)));
      }
    });
    await play("damaged");
    await play("mended");
    await page.evaluate(() => caches.delete("rpak"));
    host.attributes = 'data-cache-size="350000"';
    await play("small");
    seen.kept = await page.evaluate(async () => {
      const answers = await (await caches.open("rpak")).matchAll();
      return (await Promise.all(answers.map((it) => it.blob()))).reduce((sum, blob) => sum + blob.size, 0);
    });
    await page.addInitScript(() => (Cache.prototype.put = () => Promise.reject(new Error("full"))));
    await play("full");
    await page.addInitScript(() => (caches.open = () => Promise.reject(new Error("denied"))));
    await play("denied");
    return seen;
  },

  async order(browser) {
    const [page, seen] = [await browser.newPage(), {}];
    await visit(page);
    const download = (folder) => page.evaluate((folder) => void (window.download = new window.game.Download(folder)), folder);
    const finished = async () => {
      await page.waitForFunction(() => window.download.is_over());
      return page.evaluate(() => window.download.bytes());
    };
    await download(undefined);
    seen.recorded = { hashes: await load(page, "texture", "first/b"), bytes: await finished() };
    // The first two requests are for the indexes of the pack and its part.
    seen.recorded.requests = host.asked.slice(2);
    traffic();

    host.isSlow = true;
    await download("later");
    await load(page, "first/a");
    await finished();
    seen.sizes = [...host.asked];
    host.isSlow = false;
    seen.now = await page.evaluate(() => window.game.load_now("z"));
    return seen;
  },
};

runScenario(server, scenarios[process.argv[2]]);
