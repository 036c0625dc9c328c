// What the scripts that play the example game in a browser share.
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { chromium } = require("playwright-core");

/** Has `rpak` serve `folder` for as long as this process runs, and gives the address. @type {(rpak: string, folder: string, ...flags: string[]) => Promise<string>} */
exports.serve = async (rpak, folder, ...flags) => {
  const server = spawn(rpak, ["serve", folder, "--port", "0", "--json", ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const [line] = await once(server.stdout, "data");
  server.stdout.destroy();
  server.unref();
  return JSON.parse(line).url;
};

/** @type {(play: (browser: import("playwright-core").Browser) => Promise<void>, ...flags: string[]) => Promise<void>} */
exports.withChromium = async (play, ...flags) => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", ...flags];
  const browser = await chromium.launch({ executablePath, args });
  try {
    await play(browser);
  } finally {
    await browser.close();
  }
};
