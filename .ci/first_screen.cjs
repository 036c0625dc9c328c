// `node first_screen.cjs RPAK RUNTIME NAME=SITE...` measures how soon the example game has the assets of its first
// screen from each site, at 20 Mbit/s and 50 ms. The game's own code comes from RUNTIME at full speed.
const fs = require("node:fs");
const { serve, withChromium } = require("./site.cjs");

const [rpak, runtime, ...sites] = process.argv.slice(2);

/** The resident memory of the page's process at its peak, in megabytes. @param {import("playwright-core").Browser} browser */
async function peakMemory(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const pages = processInfo.filter((it) => it.type === "renderer");
  return Math.max(...pages.map(({ id }) => Number(fs.readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1]) / 1000));
}

/** @type {(name: string, site: string, code: string) => Promise<void>} */
const measure = (name, site, code) =>
  withChromium(async (browser) => {
    const [page, address] = [await browser.newPage(), await serve(rpak, site, "--speed", "20", "--delay", "50")];
    await page.addInitScript((code) => {
      const real = fetch;
      window.fetch = (url, options) => real(String(url).endsWith(".wasm") ? `${code}harbour_bg.wasm` : url, options);
    }, code);
    /** When each answer with assets ended. @type {number[]} */
    const arrivals = [];
    const note = (/** @type {import("playwright-core").Request} */ request) => {
      if (/\.rpak|\/assets\//.test(request.url())) arrivals.push(Date.now());
    };
    // A request counts as failed when the page stops reading at its last byte.
    page.on("requestfinished", note).on("requestfailed", note);
    const said = (/** @type {string} */ words) =>
      page.waitForEvent("console", { predicate: (it) => it.text().includes(words), timeout: 400_000 }).then(() => Date.now());
    const [start, ready] = [Date.now(), said("tour has its assets")];
    await page.goto(`${address}index.html?tour`, { waitUntil: "commit" });
    const seconds = [await ready, Math.max(...arrivals)].map((time) => ((time - start) / 1000).toFixed(2));
    console.log(`| ${name} | ${seconds[1]} s | ${seconds[0]} s | ${arrivals.length} | ${(await peakMemory(browser)).toFixed(0)} MB |`);
  });

const fast = require("node:http").createServer((_, response) => {
  response.writeHead(200, { "Content-Type": "application/wasm", "Access-Control-Allow-Origin": "*" });
  fs.createReadStream(`${runtime}/harbour_bg.wasm`).pipe(response);
});
fast.listen(0, "127.0.0.1", async () => {
  console.log("| Assets from | Fetched after | Loaded after | Requests | Peak memory |\n|---|---|---|---|---|");
  for (const [name, site] of sites.map((it) => it.split("="))) await measure(name, site, `http://127.0.0.1:${Object(fast.address()).port}/`);
  fast.close();
});
