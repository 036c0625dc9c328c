// Shows the player what is happening, and starts the game once its code is there and it can read its pack: the
// index of a streamed one, or else all of it, in globalThis.rpakBytes.
/* global newCode */
(() => {
  const data = document.currentScript?.dataset ?? {};
  /** @type {Part[]} */
  const parts = JSON.parse(data.code ?? "[]");
  /** The ranges of the pack that a recorded play read first. @type {[string, number, number, string][]} */
  const firstAssets = JSON.parse(data.first ?? "[]");
  const stream = Reflect.get(globalThis, "rpakStream");

  const box = document.createElement("div");
  box.id = "rpak-loader";
  box.style.cssText =
    "position:fixed;inset:0;z-index:9999;display:grid;place-content:center;justify-items:center;gap:16px;padding:16px;" +
    "background:#111;color:#eee;font:18px sans-serif;text-align:center";
  const [icon, title, bar] = [new Image(96, 96), document.createElement("div"), document.createElement("progress")];
  bar.style.width = "min(60vw,400px)";
  bar.setAttribute("aria-label", "Loading");
  box.append(title, bar);
  document.documentElement.append(box);
  // The rest of the page has not been read yet.
  document.addEventListener("readystatechange", () => {
    title.textContent = document.title;
    icon.onload = () => box.prepend(icon);
    icon.alt = "";
    const link = document.querySelector("link[rel~=icon i]");
    if (link instanceof HTMLLinkElement) icon.src = link.href;
  }, { once: true });

  let hasFailed = false;
  const fail = (/** @type {string} */ text) => {
    if (hasFailed) return;
    hasFailed = true;
    bar.replaceWith(Object.assign(document.createElement("div"), { textContent: text, role: "alert" }));
    document.documentElement.append(box);
  };
  const hide = () => hasFailed || box.remove();
  const failedToLoad = (/** @type {string} */ what) => (/** @type {Error} */ error) => {
    fail(`${what} did not load: ${error.message}. Reload the page to try again.`);
    throw error;
  };
  const stopped = () => fail("The game has stopped because of an error. Reload the page to start it again.");
  // A panic ends in a trap.
  addEventListener("error", (event) => event.error instanceof WebAssembly.RuntimeError && stopped());
  addEventListener("unhandledrejection", (event) => event.reason instanceof WebAssembly.RuntimeError && stopped());

  const done = { code: 0, assets: 0 };
  const assetBytes = stream ? firstAssets.reduce((sum, [, start, end]) => sum + end - start, 0) : Number(data.bytes ?? 0);
  bar.max = (parts[0]?.bytes ?? 0) + assetBytes || 1;
  const advance = (/** @type {Partial<typeof done>} */ change) => {
    Object.assign(done, change);
    bar.value = done.code + done.assets;
  };

  const downloadPack = async (/** @type {string} */ pack) => {
    const response = await fetch(pack);
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    // The size comes from the page, since Content-Length is that of the compressed answer.
    const all = new Uint8Array(assetBytes);
    const reader = response.body.getReader();
    for (let step = await reader.read(); !step.done; step = await reader.read()) {
      if (done.assets + step.value.length > all.length) throw new Error("it is too long");
      all.set(step.value, done.assets);
      advance({ assets: done.assets + step.value.length });
    }
    if (done.assets < all.length) throw new Error("it is cut short");
    Object.assign(globalThis, { rpakBytes: all });
  };
  /** @type {Promise<unknown>} */
  const ready = data.pack ? (stream?.start() ?? downloadPack(data.pack)).catch(failedToLoad(data.pack)) : Promise.resolve();

  if (!parts.length) {
    ready.then(hide);
    Object.assign(globalThis, { rpakLoader: { ready } });
    // Nothing else holds back a page that fetches its .wasm by itself.
    for (const name of "holds" in data ? /** @type {const} */ (["instantiate", "instantiateStreaming"]) : []) {
      const start = WebAssembly[name];
      /** @param {unknown[]} args */
      const held = (...args) => ready.then(() => Reflect.apply(start, WebAssembly, args));
      Object.assign(WebAssembly, { [name]: held });
    }
    return;
  }

  const code = newCode(parts, data.script && JSON.parse(data.script), (bytes) => advance({ code: bytes }));
  let isStarting = false;
  const loaded = new Promise((resolve) => addEventListener("load", resolve));
  Promise.all([code.arrived.catch(failedToLoad("The game")), ready]).then(() => {
    // The line is free while the code is compiled. The game asks again for whatever fails here.
    stream?.prefetch(firstAssets, (/** @type {number} */ bytes) => advance({ assets: done.assets + bytes })).catch(() => {});
    // A page may wait for a click before it starts the game.
    loaded.then(() => isStarting || hide());
  });
  addEventListener("error", (event) => {
    const isModule = event.target instanceof HTMLScriptElement && event.target.type === "module";
    if (isModule && !isStarting) fail("The game did not load: one of its scripts is missing. Reload the page to try again.");
  }, true);

  const requireWebGl = () => {
    const context = document.createElement("canvas").getContext("webgl2");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    if (context) return;
    fail("This game needs WebGL 2, which this browser lacks or has turned off. Turn on hardware acceleration, or try another browser.");
    throw new Error("the browser has no WebGL 2");
  };
  /** Bevy ends a frame with one of these calls. */
  const firstDrawing = () => new Promise((resolve) => {
    const { prototype } = WebGL2RenderingContext;
    const { drawArrays, blitFramebuffer } = prototype;
    const restore = () => resolve(Object.assign(prototype, { drawArrays, blitFramebuffer }));
    for (const draw of [drawArrays, blitFramebuffer]) {
      Reflect.set(prototype, draw === drawArrays ? "drawArrays" : "blitFramebuffer", /** @this {unknown} */ function (/** @type {unknown[]} */ ...given) {
        restore();
        Reflect.apply(draw, this, given);
      });
    }
    // A game may have nothing to draw yet.
    setTimeout(restore, 5000);
  });
  const showGame = async () => {
    if ("webgl" in data) await firstDrawing();
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
    hide();
    await code.bringRest();
  };

  const rpakLoader = {
    imports: code.imports,
    /** Gives wasm-bindgen's script from its compressed copy, or else from the file that `plain` imports. @param {() => Promise<unknown>} plain */
    script(plain) {
      isStarting = true;
      // A Content-Security-Policy may forbid the copy.
      return code.importScript().catch(plain).catch(failedToLoad("The game"));
    },
    exports: /** @type {(() => WebAssembly.Exports) | undefined} */ (undefined),
    /** wasm-bindgen's script calls this. @type {(init: (module: Response) => Promise<unknown>, exports: () => WebAssembly.Exports) => Promise<unknown>} */
    async start(init, exports) {
      isStarting = true;
      document.documentElement.append(box);
      code.connect((rpakLoader.exports = exports));
      if ("webgl" in data) requireWebGl();
      await ready;
      try {
        const result = await init(await code.response());
        showGame();
        return result;
      } catch (error) {
        // This is how older versions of winit leave `main` once their loop is running.
        if (String(error).includes("Using exceptions for control flow")) showGame();
        else (stopped(), await code.forget());
        throw error;
      }
    },
  };
  Object.assign(globalThis, { rpakLoader });
})();
