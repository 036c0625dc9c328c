// `node play_page.cjs SITE` serves that folder on loopback and plays the game's tour in headless Chromium.
// It prints the page's console, saves the pictures in the working directory, and exits as the game does.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const PICTURES = 2;
const TIME_LIMIT_MS = 540_000;

const server = http.createServer((request, response) => {
  const wanted = path.normalize(decodeURIComponent(new URL(request.url, "http://localhost").pathname));
  const file = path.join(process.argv[2], wanted);
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
  response.writeHead(200, { "Content-Type": TYPES[path.extname(file)] ?? "application/octet-stream" });
  fs.createReadStream(file).pipe(response);
});

function tour(page, address) {
  return new Promise((resolve, reject) => {
    // The game's last line and its pictures arrive in any order.
    let awaited = PICTURES + 1;
    const arrived = () => --awaited === 0 && resolve();
    page.on("download", (picture) => {
      picture.saveAs(picture.suggestedFilename()).then(arrived, reject);
    });
    page.on("console", (message) => {
      // Bevy's logger colours its lines with %c, and passes the styles after the text.
      const line = message.text().replaceAll("%c", " ").split(" color: ")[0];
      console.log(line);
      if (line.includes("tour finished")) arrived();
      if (line.includes("tour failed")) reject(new Error("an asset did not load"));
    });
    page.on("pageerror", reject);
    page.on("crash", () => reject(new Error("the page crashed")));
    setTimeout(reject, TIME_LIMIT_MS, new Error("the tour did not end")).unref();
    page.goto(address, { waitUntil: "commit" }).catch(reject);
  });
}

server.listen(0, "127.0.0.1", async () => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];
  const browser = await chromium.launch({ executablePath, args });
  try {
    await tour(await browser.newPage(), `http://127.0.0.1:${server.address().port}/index.html?tour`);
  } finally {
    await browser.close();
    server.close();
  }
});
