// Holds back WebAssembly until the game can read its pack: until the index of a streamed one is there, or
// else all of it, in globalThis.rpakBytes.
(() => {
  const { pack = "", bytes } = document.currentScript?.dataset ?? {};
  const box = document.createElement("div");
  box.id = "rpak-loader";
  box.style.cssText =
    "position:fixed;inset:0;z-index:9999;display:grid;place-items:center;background:#111;color:#eee;font:16px sans-serif";
  const bar = box.appendChild(document.createElement("progress"));
  bar.max = Number(bytes);
  bar.style.width = "50%";
  bar.setAttribute("aria-label", "Loading");
  document.documentElement.append(box);

  const download = async () => {
    const response = await fetch(pack);
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    // The size comes from the page, since Content-Length is that of the compressed answer.
    const all = new Uint8Array(Number(bytes));
    const reader = response.body.getReader();
    let filled = 0;
    for (let step = await reader.read(); !step.done; step = await reader.read()) {
      if (filled + step.value.length > all.length) throw new Error("it is too long");
      all.set(step.value, filled);
      bar.value = filled += step.value.length;
    }
    if (filled < all.length) throw new Error("it is cut short");
    Object.assign(globalThis, { rpakBytes: all });
  };
  const ready = (Reflect.get(globalThis, "rpakStream")?.start() ?? download()).then(
    () => box.remove(),
    (/** @type {Error} */ error) => {
      box.textContent = `${pack} did not load: ${error.message}. Reload the page to try again.`;
      throw error;
    },
  );

  for (const name of /** @type {const} */ (["instantiate", "instantiateStreaming"])) {
    const start = WebAssembly[name];
    /** @param {unknown[]} args */
    const held = (...args) => ready.then(() => Reflect.apply(start, WebAssembly, args));
    Object.assign(WebAssembly, { [name]: held });
  }
})();
