// Brings the game's code: the first part to start with, and the others in the background or when the game calls them.
/* global newPartDecoder */
/* exported newCode */

/** @typedef {{files: string[], bytes: number, slot: number}} Part */

/** `onProgress` hears how much of the first part is there. @type {(parts: Part[], script: Part | undefined, onProgress: (bytes: number) => void) => {
 *   arrived: Promise<unknown>, response: () => Promise<Response>, imports: WebAssembly.Imports, forget: () => Promise<unknown>,
 *   connect: (exports: () => WebAssembly.Exports) => void, bringRest: () => Promise<void>, importScript: () => Promise<unknown> }} */
const newCode = ([first, ...later], script, onProgress) => {
  const all = [first, ...later, ...(script ? [script] : [])];
  const ATTEMPTS = 4;
  const SILENCE_MS = 20_000;
  const LONGEST_WAIT_MS = 120_000;
  const MOST_CACHED = 16;
  // Decoding this much fits between two frames.
  const SLICE = 16 << 10;
  const AS_WASM = { headers: { "Content-Type": "application/wasm" } };
  // The game may change the page's address later.
  const base = document.baseURI;
  const pause = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));

  // The cache holds each part decoded. One that is full or denied costs only time.
  const cache = (async () => caches.open("rpak-code"))().catch(() => undefined);
  const keyOf = (/** @type {Part} */ part) => `${location.origin}/rpak-code/${part.files.join()}`;
  const recall = async (/** @type {Part} */ part) => (await cache)?.match(keyOf(part)).catch(() => undefined);
  /** @type {(part: Part, module: Uint8Array<ArrayBuffer>) => Promise<void>} */
  const keep = async (part, module) => {
    const store = await cache;
    const own = all.map(keyOf);
    const others = ((await store?.keys()) ?? []).filter((it) => !own.includes(it.url));
    for (const oldest of others.slice(0, Math.max(others.length + own.length - MOST_CACHED, 0))) await store?.delete(oldest);
    await store?.put(keyOf(part), new Response(module, AS_WASM));
  };

  /** Gives `take` the bytes of a file as they arrive, each once, even across attempts. @type {(name: string, take: (bytes: Uint8Array) => unknown) => Promise<void>} */
  const download = async (name, take) => {
    for (let attempt = 1, taken = 0; ; attempt++) {
      const abort = new AbortController();
      /** @type {<T>(step: Promise<T>) => Promise<T>} */
      const watched = (step) => {
        const timer = setTimeout(() => abort.abort(new TypeError("the server stopped answering")), SILENCE_MS);
        return step.finally(() => clearTimeout(timer));
      };
      try {
        const response = await watched(fetch(new URL(name, base), { signal: abort.signal, cache: attempt > 1 ? "reload" : "default" }));
        if (!response.ok || !response.body) throw new TypeError(`the server answered ${response.status}`);
        const reader = response.body.getReader();
        for (let at = 0, step; !(step = await watched(reader.read())).done; at += step.value.length) {
          const fresh = step.value.subarray(Math.max(taken - at, 0));
          taken += fresh.length;
          await take(fresh);
        }
        return;
      } catch (error) {
        // A browser reports every fault of the network as a TypeError.
        if (attempt === ATTEMPTS || !(error instanceof TypeError)) throw error;
        await pause(200 * 2 ** attempt);
      }
    }
  };

  /** @type {(part: Part, take: (decoded: Uint8Array<ArrayBuffer>, bytes: number) => unknown) => Promise<Uint8Array<ArrayBuffer>>} */
  const fetchPart = async (part, take) => {
    const decoder = newPartDecoder();
    try {
      for (const name of part.files) {
        await download(name, async (bytes) => {
          for (let at = 0; at < bytes.length; at += SLICE) {
            const slice = bytes.subarray(at, at + SLICE);
            await take(decoder.push(slice), slice.length);
          }
        });
      }
      return decoder.finish();
    } catch (error) {
      // The browser's own cache may hold the wrong bytes, and would give them again after a reload.
      for (const name of part.files) fetch(new URL(name, base), { cache: "reload" }).then((it) => it.blob()).catch(() => {});
      throw error;
    }
  };

  // The first part is compiled while it arrives.
  /** @type {ReadableStreamDefaultController<Uint8Array>} */
  let stream;
  const streamed = new Response(new ReadableStream({ start: (controller) => void (stream = controller) }), AS_WASM);
  const kept = recall(first);
  /** Its bytes, until the game has started and there is time to cache them. @type {Uint8Array<ArrayBuffer> | undefined} */
  let unkept;
  const arrived = kept.then(async (response) => {
    if (response) return onProgress(first.bytes);
    let [sent, received] = [0, 0];
    unkept = await fetchPart(first, (decoded, bytes) => {
      if (decoded.length) stream.enqueue(decoded.slice());
      sent += decoded.length;
      onProgress((received += bytes));
    });
    if (sent < unkept.length) stream.enqueue(unkept.slice(sent));
    stream.close();
  });
  arrived.catch((error) => stream.error(error));

  /** @type {() => WebAssembly.Exports} */
  let exports;
  /** @type {Map<Part, WebAssembly.Module>} */
  const compiled = new Map();
  /** @type {Set<Part>} */
  const linked = new Set();
  /** A part puts its functions into their slots as it is made. @type {(part: Part, module: WebAssembly.Module) => void} */
  const link = (part, module) => {
    if (!linked.has(part)) new WebAssembly.Instance(module, { ...imports, first: exports() });
    linked.add(part);
  };

  /** Holds up the page until the part is there. @type {(part: Part, isRetry: boolean) => Uint8Array<ArrayBuffer>} */
  const fetchNow = (part, isRetry) => {
    const decoder = newPartDecoder();
    for (const name of part.files) {
      const request = new XMLHttpRequest();
      request.open("GET", new URL(name, base), false);
      if (isRetry) request.setRequestHeader("Cache-Control", "no-cache");
      // Such a request gives only text, and in this character set each byte is one character.
      request.overrideMimeType("text/plain; charset=x-user-defined");
      request.send();
      if (request.status !== 200) throw new Error(`the server answered ${request.status}`);
      const text = request.responseText;
      decoder.push(new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)));
    }
    return decoder.finish();
  };

  /** The game calls this for a function that has not arrived. @param {number} slot */
  const bring = (slot) => {
    const part = later.filter((it) => it.slot <= slot).slice(-1)[0];
    for (let isRetry = false, start = Date.now(); !compiled.has(part); isRetry = true) {
      try {
        const module = fetchNow(part, isRetry);
        compiled.set(part, new WebAssembly.Module(module));
        keep(part, module).catch(() => {});
      } catch (error) {
        if (Date.now() - start > LONGEST_WAIT_MS) throw new WebAssembly.RuntimeError(`its code did not load: ${error}`);
        // The game is in the middle of a call, so there is no other way to wait.
        for (const until = Date.now() + 500; Date.now() < until; );
      }
    }
    link(part, /** @type {WebAssembly.Module} */ (compiled.get(part)));
    return slot;
  };
  const imports = { rpak: { bring } };

  const compileKept = async (/** @type {Part} */ part) => {
    const response = await recall(part);
    if (response) compiled.set(part, await WebAssembly.compileStreaming(response));
  };
  const allKept = Promise.allSettled(later.map(compileKept));

  const readScript = async (/** @type {Part} */ part) => {
    const response = await recall(part);
    if (response) return response.arrayBuffer();
    const text = await fetchPart(part, () => {});
    keep(part, text).catch(() => {});
    return text;
  };
  const scriptText = script && readScript(script);
  // Whoever imports it hears of a failure.
  scriptText?.catch(() => {});

  return {
    arrived,
    importScript: async () => import(URL.createObjectURL(new Blob([(await scriptText) ?? ""], { type: "text/javascript" }))),
    imports,
    response: async () => (await allKept, (await kept) ?? streamed),
    connect: (given) => void (exports = given),
    forget: async () => Promise.allSettled(all.map(async (part) => (await cache)?.delete(keyOf(part)))),
    async bringRest() {
      if (unkept) keep(first, unkept).catch(() => {});
      unkept = undefined;
      let lastPause = 0;
      const breathe = async () => performance.now() - lastPause > 8 && (await pause(), (lastPause = performance.now()));
      for (const part of later) {
        // After a failure, the game's first call to the part asks for it again.
        const module = compiled.has(part) ? undefined : await fetchPart(part, breathe).catch(() => undefined);
        if (module && !compiled.has(part)) {
          compiled.set(part, await WebAssembly.compile(module));
          keep(part, module).catch(() => {});
        }
        const ready = compiled.get(part);
        if (ready) link(part, ready);
      }
    },
  };
};
