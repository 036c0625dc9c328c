// `node play_page.cjs RPAK SITE` has that rpak serve the folder, and plays the game's tour in headless Chromium.
// It prints the page's console, saves the pictures in the working directory, and exits as the game does.
const { serve, withChromium } = require("./site.cjs");

const PICTURES = 2;
const TIME_LIMIT_MS = 540_000;
// Otherwise the game still waits to start its sound when it ends, which the browser reports as an error.
const SOUND_WITHOUT_CLICK = "--autoplay-policy=no-user-gesture-required";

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

withChromium(async (browser) => {
  const [page, address] = [await browser.newPage(), await serve(process.argv[2], process.argv[3])];
  await tour(page, `${address}index.html?tour`);
  console.log(`streamed: ${await page.evaluate(() => "rpakStream" in globalThis)}`);
}, SOUND_WITHOUT_CLICK);
