// `node first_screen.cjs NAME=SITE...` measures how soon each web game draws its first frame, at 20 Mbit/s and 20 ms.
// The host gzips a site whose name ends in "gzip", and compresses nothing else. ROUNDS sets how many turns each gets.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { setTimeout: pause } = require("node:timers/promises");
const zlib = require("node:zlib");
const { withChromium } = require("./site.cjs");

const BYTES_A_MILLISECOND = 20_000 / 8;
const DELAY_MS = 20;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Serves `folder` over one slow line, and counts what it has sent. @type {(folder: string, gzips: boolean) => http.Server & {sent: number}} */
function host(folder, gzips) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((it) => fs.statSync(path.join(folder, it)).isFile());
  const read = (/** @type {string} */ name) => fs.readFileSync(path.join(folder, name));
  const files = new Map(names.map((name) => [`/${name}`, gzips ? zlib.gzipSync(read(name), { level: 9 }) : read(name)]));
  let freeAt = 0;
  const server = http.createServer(async (request, response) => {
    await pause(DELAY_MS);
    const name = decodeURIComponent(request.url.split("?")[0]);
    let body = files.get(name);
    if (!body) return response.writeHead(404).end();
    const headers = { "Content-Type": TYPES[path.extname(name)] ?? "application/octet-stream", "Cache-Control": "max-age=600" };
    const range = !gzips && request.headers.range?.match(/\d+/g).map(Number);
    if (gzips) headers["Content-Encoding"] = "gzip";
    if (range) [headers["Content-Range"], body] = [`bytes ${range.join("-")}/${body.length}`, body.subarray(range[0], range[1] + 1)];
    response.writeHead(range ? 206 : 200, headers);
    for (let at = 0; at < body.length; at += 1 << 15) {
      const piece = body.subarray(at, at + (1 << 15));
      // A timer that is late must not leave the line idle.
      freeAt = Math.max(freeAt, performance.now() - 10) + piece.length / BYTES_A_MILLISECOND;
      await pause(Math.max(freeAt - performance.now(), 0));
      response.write(piece);
      server.sent += piece.length;
    }
    response.end();
  });
  return Object.assign(server.listen(0, "127.0.0.1").unref(), { sent: 0 });
}

/** Runs in the page. Bevy ends a frame by drawing it onto the canvas's own buffer. */
function watchFrames() {
  window.frameTimes = [];
  for (const name of ["drawArrays", "blitFramebuffer"]) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...given) {
      draw.apply(this, given);
      if (!this.getParameter(this.DRAW_FRAMEBUFFER_BINDING)) window.frameTimes.push(performance.now());
    };
  }
}

const median = (/** @type {number[]} */ values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The first frame's time, the megabytes by then, a later frame's time, and the first frame's on a second visit. */
async function measure(/** @type {ReturnType<typeof host>} */ server) {
  const figures = [];
  await withChromium(async (browser) => {
    const page = await browser.newPage({ viewport: { width: 640, height: 360 } });
    await page.addInitScript(watchFrames);
    const visit = async () => {
      await page.goto("about:blank");
      await page.goto(`http://127.0.0.1:${server.address().port}/index.html`, { waitUntil: "commit" });
      return (await page.waitForFunction(() => window.frameTimes[0], null, { timeout: 120_000, polling: 50 })).jsonValue();
    };
    server.sent = 0;
    figures.push((await visit()) / 1000, server.sent / 1e6);
    await pause(7000);
    const times = await page.evaluate(() => window.frameTimes.slice(-16));
    figures.push((times.at(-1) - times[0]) / (times.length - 1), (await visit()) / 1000);
  });
  return figures;
}

(async () => {
  const sites = process.argv.slice(2).map((it) => it.split("="));
  const rows = sites.map(([name, folder]) => ({ name, server: host(folder, name.endsWith("gzip")), runs: [] }));
  for (let round = 0; round < Number(process.env.ROUNDS ?? 5); round++) {
    for (const { server, runs } of rows) runs.push(await measure(server));
  }
  console.log("| Site | First frame, s | Sent by then, MB | A frame, ms | Second visit, s |\n|---|---|---|---|---|");
  for (const { name, runs } of rows) {
    console.log(`| ${name} | ${runs[0].map((_, column) => median(runs.map((it) => it[column])).toFixed(2)).join(" | ")} |`);
  }
})();
