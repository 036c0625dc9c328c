// `node code.cjs SCENARIO` serves the web exports in the working directory on loopback, as a host does that knows
// a file only by its date. It plays the scenario in headless Chromium, and prints what it saw as JSON.
const fs = require("node:fs");
const http = require("node:http");
const zlib = require("node:zlib");
const { runScenario } = require("./scenario.cjs");

const TYPES = { html: "text/html", js: "text/javascript" };
const host = { folder: "v1", asked: [], spoil: (/** @type {Buffer} */ bytes) => bytes };

const server = http.createServer((request, response) => {
  const name = new URL(request.url, "http://localhost").pathname.slice(1);
  if (!fs.existsSync(`${host.folder}/${name}`)) return response.writeHead(404).end();
  if (request.headers["if-modified-since"]) return response.writeHead(304).end();
  host.asked.push(name);
  const bytes = fs.readFileSync(`${host.folder}/${name}`);
  const type = TYPES[name.split(".").pop()] ?? "application/octet-stream";
  response.writeHead(200, { "Content-Type": type, "Content-Encoding": "gzip", "Last-Modified": "Tue, 01 Jan 1980 00:00:00 GMT" });
  response.end(zlib.gzipSync(name.endsWith(".bin") ? host.spoil(bytes) : bytes));
});

const address = () => `http://127.0.0.1:${server.address().port}/index.html`;
const running = (page, title) =>
  page.waitForFunction((title) => document.title === title && document.querySelector("canvas") && !document.querySelector("#rpak-loader"), title);

const scenarios = {
  /** The files that each visit downloads. */
  async visits(browser) {
    const [page, seen] = [await browser.newPage(), {}];
    for (const [visit, folder] of [["first", "v1"], ["second", "v1"], ["update", "v2"]]) {
      Object.assign(host, { folder, asked: [] });
      await page.goto("about:blank");
      await page.goto(address(), { waitUntil: "commit" });
      await running(page, folder);
      await page.waitForTimeout(500);
      seen[visit] = [...new Set(host.asked.map((name) => name.split(".")[0]))].sort();
    }
    seen.updateScripts = host.asked.filter((name) => name.endsWith(".js"));
    seen.isPatched = await page.evaluate(() => !String(WebAssembly.instantiateStreaming).includes("native code"));
    return seen;
  },

  /** What the player reads after each fault. */
  async messages(browser) {
    const seen = {};
    const faults = {
      damaged: (bytes) => Buffer.from(bytes).fill(7, bytes.length - 40, bytes.length - 39),
      cut: (bytes) => bytes.subarray(0, bytes.length >> 1),
      panic: (bytes) => bytes,
    };
    for (const [name, spoil] of Object.entries(faults)) {
      const page = await browser.newPage();
      host.spoil = spoil;
      await page.goto(address());
      if (name === "panic") {
        await running(page, "v1");
        await page.evaluate(() => void setTimeout(() => window.wasmBindings.crash()));
      }
      await page.getByRole("alert").waitFor();
      seen[name] = await page.locator("#rpak-loader").innerText();
    }
    return seen;
  },
};

runScenario(server, scenarios[process.argv[2]]);
