// Starts a test's server on loopback, has `play` drive headless Chromium, and prints what that saw as JSON.
const { execFileSync } = require("node:child_process");
const { chromium } = require("playwright-core");

exports.runScenario = (server, play) =>
  server.listen(0, "127.0.0.1", async () => {
    const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"] });
    try {
      console.log(JSON.stringify(await play(browser)));
    } finally {
      await browser.close();
      server.close();
      server.closeAllConnections();
    }
  });
