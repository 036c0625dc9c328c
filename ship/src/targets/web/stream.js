// Fetches ranges of the game's pack as the game asks for them, and keeps them in Cache Storage by their content.
// The game checks every byte, and has this forget those that are wrong.
(() => {
  /** @typedef {[file: string, start: number, end: number, key: string]} Extent */
  /** @typedef {{name: string, size: number, header: string, first: [number, number, string][]}} PackFile */
  /** @typedef {{extent: Extent, isUrgent: boolean, bytes: Promise<Bytes>, resolve(bytes: Bytes): void, reject(error: unknown): void}} Job */
  /** @typedef {Uint8Array<ArrayBuffer>} Bytes */

  const data = document.currentScript?.dataset ?? {};
  /** @type {PackFile[]} */
  const files = JSON.parse(data.files ?? "[]");
  const sizeOf = (/** @type {string} */ name) => files.find((file) => file.name === name)?.size;
  const folder = new URL(data.base ?? ".", document.baseURI);
  const TIMEOUT_MS = Number(data.patience ?? 10) * 1000;
  const CACHE_SIZE = Number(data.cacheSize ?? 1e9);
  const ATTEMPTS = 5;
  const AT_ONCE = 6;
  // Ranges share a request across a gap this small, up to this length in all.
  const GAP = 16 << 10;
  const LONGEST_REQUEST = 8 << 20;
  const MOST_IN_MEMORY = 24 << 20;

  // The host

  /** A failure that asking again would not mend. */
  class Lasting extends Error {}
  const replaced = () => new Lasting("the pack is cut short, or was replaced on the server; reload the page");
  const pause = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));

  /** The files that the host serves no ranges of. The browser keeps a large blob on disk. @type {Map<string, Blob>} */
  const blobs = new Map();
  /** @type {Map<string, Promise<void>>} */
  const downloads = new Map();

  /**
   * Whether an answer has the file's own bytes from `start` on. GitHub Pages and Firebase give Firefox a range of the
   * compressed file, or 416 if that is too short. Another origin may hide both headers, but the game checks the bytes.
   * @type {(name: string, start: number, status: number, header: (name: string) => string | null) => boolean}
   */
  const isPlainRange = (name, start, status, header) => {
    const [, from = start, size = sizeOf(name)] = header("Content-Range")?.match(/(\d+)-\d+\/(\d+)/) ?? [];
    const isPlain = ["identity", null].includes(header("Content-Encoding"));
    return status === 206 && isPlain && Number(from) === start && Number(size) === sizeOf(name);
  };

  /** @type {(name: string, range: string | null, read: (response: Response) => Promise<void>) => Promise<void>} */
  const request = async (name, range, read) => {
    const abort = new AbortController();
    let timer = 0;
    const wait = () => {
      clearTimeout(timer);
      timer = setTimeout(() => abort.abort(new Error("the server stopped answering")), TIMEOUT_MS);
    };
    try {
      wait();
      // The HTTP cache would keep a second copy, and make requests for one file wait for each other.
      const headers = new Headers(range ? { Range: `bytes=${range}` } : {});
      const response = await fetch(new URL(name, folder), { headers, cache: "no-store", signal: abort.signal });
      const { status } = response;
      if ([403, 404, 410].includes(status)) throw new Lasting(`the server answered ${status}; reload the page`);
      if (status === 416 && range) return await read(response);
      if (![200, 206].includes(status) || !response.body) {
        const seconds = Number(response.headers.get("Retry-After"));
        throw Object.assign(new Error(`the server answered ${status}`), { seconds });
      }
      const watch = new TransformStream({ transform: (chunk, out) => (wait(), out.enqueue(chunk)) });
      await read(new Response(response.body.pipeThrough(watch), response));
    } finally {
      clearTimeout(timer);
      abort.abort();
    }
  };

  /** Tries for as long as `progress` grows, and a few times more. @type {(attempt: () => Promise<void>, progress?: () => number) => Promise<void>} */
  const retried = async (attempt, progress = () => 0) => {
    for (let failures = 0; ; ) {
      const before = progress();
      try {
        return await attempt();
      } catch (error) {
        failures = progress() > before ? 0 : failures + 1;
        if (error instanceof Lasting || failures === ATTEMPTS) throw error;
        if (failures) await pause(Math.min(Object(error).seconds * 1000 || 100 * 2 ** failures, 10_000));
      }
    }
  };

  /** Gets all of a file, once, starting with an `answer` that may have come already. @type {(name: string, answer?: Response) => Promise<void>} */
  const download = (name, answer) => {
    const keep = async (/** @type {Response} */ response) => {
      const blob = await response.blob();
      if (blob.size !== sizeOf(name)) throw replaced();
      blobs.set(name, blob);
    };
    const again = () => retried(() => request(name, null, keep));
    const coming = downloads.get(name) ?? (answer ? keep(answer).catch(again) : again());
    downloads.set(name, coming);
    coming.catch(() => downloads.delete(name));
    return coming;
  };

  /** Gives `take` the bytes of a range as they arrive. @type {(name: string, start: number, end: number, take: (bytes: Bytes) => void) => Promise<void>} */
  const fetchRange = async (name, start, end, take) => {
    let at = start;
    const read = async (/** @type {Response} */ response) => {
      if (response.status === 200) return downloads.has(name) ? undefined : download(name, response);
      if (!isPlainRange(name, at, response.status, (it) => response.headers.get(it))) return;
      const reader = /** @type {ReadableStream<Bytes>} */ (response.body).getReader();
      while (at < end) {
        const { value } = await reader.read();
        if (!value) throw new TypeError("the answer was cut short");
        const bytes = value.subarray(0, end - at);
        at += bytes.length;
        take(bytes);
      }
    };
    const attempt = async () => (downloads.has(name) ? undefined : request(name, `${at}-${end - 1}`, read));
    await retried(attempt, () => at).catch(async (error) => {
      if (!(error instanceof TypeError)) throw error;
      // The browser cannot decode a range of a compressed file, and fails as if the line were down. If it is, so does this.
      await fetch(new URL(name, folder), { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
    });
    if (at === end) return;
    await download(name);
    take(new Uint8Array(await /** @type {Blob} */ (blobs.get(name)).slice(at, end).arrayBuffer()));
  };

  /** Holds up the page until the answer is there. @type {(url: string, range?: string) => {xhr: XMLHttpRequest, bytes: Bytes}} */
  const requestNow = (url, range) => {
    const xhr = new XMLHttpRequest();
    xhr.open("GET", url, false);
    if (range) xhr.setRequestHeader("Range", `bytes=${range}`);
    // Such a request gives only text, and in this character set each byte is one character.
    xhr.overrideMimeType("text/plain; charset=x-user-defined");
    xhr.send();
    if (![200, 206, 416].includes(xhr.status)) throw new Error(`the server answered ${xhr.status}`);
    const text = xhr.responseText;
    return { xhr, bytes: new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)) };
  };

  /** For a game that reads without waiting. @type {(name: string, start: number, end: number) => Bytes} */
  const fetchNow = (name, start, end) => {
    if (!blobs.has(name)) {
      const url = new URL(name, folder).href;
      let whole;
      try {
        const { xhr, bytes } = requestNow(url, `${start}-${end - 1}`);
        if (isPlainRange(name, start, xhr.status, (it) => xhr.getResponseHeader(it)) && bytes.length === end - start) return bytes;
        if (xhr.status === 200) whole = bytes;
      } catch (error) {
        // The browser could not decode the range, or the line is down and the next request fails too.
        if (!(error instanceof DOMException)) throw error;
      }
      whole ??= requestNow(url).bytes;
      if (whole.length !== sizeOf(name)) throw replaced();
      blobs.set(name, new Blob([whole]));
      downloads.set(name, Promise.resolve());
    }
    // The space keeps the first bytes from being taken for a byte order mark.
    const url = URL.createObjectURL(new Blob([" ", /** @type {Blob} */ (blobs.get(name)).slice(start, end)]));
    try {
      return requestNow(url).bytes.subarray(1);
    } finally {
      URL.revokeObjectURL(url);
    }
  };

  // The cache. A full, denied or damaged one costs only time.

  /** @type {Cache | undefined} */
  let cache;
  /** The size of each entry by its address, the oldest first. @type {Map<string, number>} */
  const cached = new Map();
  let cachedSize = 0;
  /** The latest arrivals by their address, the oldest first. @type {Map<string, Bytes>} */
  const recent = new Map();
  let recentSize = 0;
  const lengthOf = (/** @type {Extent} */ [, start, end]) => end - start;
  const addressOf = (/** @type {Extent} */ extent) => `${location.origin}/rpak-cache/${encodeURIComponent(extent[3])}/${lengthOf(extent)}`;

  const openCache = async () => {
    cache = await caches.open("rpak");
    for (const { url } of await cache.keys()) noteCached(url);
  };
  const noteCached = (/** @type {string} */ address) => {
    const size = Number(address.split("/").pop());
    cachedSize += size - (cached.get(address) ?? 0);
    cached.set(address, size);
  };
  const evict = async (/** @type {string} */ address) => {
    cachedSize -= cached.get(address) ?? 0;
    cached.delete(address);
    await writing.get(address);
    await cache?.delete(address).catch(() => {});
  };
  const dropRecent = (/** @type {string} */ address) => {
    recentSize -= recent.get(address)?.length ?? 0;
    recent.delete(address);
  };
  /** The writes that are under way. @type {Map<string, Promise<void>>} */
  const writing = new Map();
  /** @type {(address: string, bytes: Bytes) => void} */
  const store = (address, bytes) => {
    dropRecent(address);
    recent.set(address, bytes);
    recentSize += bytes.length;
    for (const oldest of recent.keys()) if (recentSize > MOST_IN_MEMORY) dropRecent(oldest);
    if (!cache || bytes.length > CACHE_SIZE) return;
    noteCached(address);
    for (const oldest of cached.keys()) if (cachedSize > CACHE_SIZE) evict(oldest);
    const written = cache.put(address, new Response(bytes)).catch(() => void evict(address));
    writing.set(address, written.finally(() => writing.delete(address)));
  };
  /** @type {(extent: Extent) => Promise<Bytes | undefined>} */
  const recall = async (extent) => {
    const address = addressOf(extent);
    if (recent.has(address) || !cached.has(address)) return recent.get(address);
    await writing.get(address);
    const buffer = await cache?.match(address).then((it) => it?.arrayBuffer()).catch(() => undefined);
    return buffer?.byteLength === lengthOf(extent) ? new Uint8Array(buffer) : undefined;
  };

  // The queue

  /** What is waiting or on its way, by its address. @type {Map<string, Job>} */
  const jobs = new Map();
  /** @type {Set<Job>} */
  const waiting = new Set();
  let [running, isPlanned] = [0, false];

  /** @type {(extent: Extent, isUrgent: boolean) => Promise<Bytes>} */
  const enqueue = (extent, isUrgent) => {
    let job = jobs.get(addressOf(extent));
    if (!job) {
      const made = /** @type {Job} */ ({ extent });
      made.bytes = new Promise((resolve, reject) => Object.assign(made, { resolve, reject }));
      jobs.set(addressOf(extent), (job = made));
      waiting.add(job);
    }
    job.isUrgent ||= isUrgent;
    // The loads of one frame are looked at together.
    if (!isPlanned) setTimeout(startRequests);
    isPlanned = true;
    return job.bytes;
  };

  /** `first`, with the waiting jobs that follow it in its file and the urgent ones before it. @type {(first: Job) => Job[]} */
  const neighbours = (first) => {
    const row = [...waiting].filter((it) => it.extent[0] === first.extent[0]).sort((a, b) => a.extent[1] - b.extent[1]);
    let [from, to] = [row.indexOf(first), row.indexOf(first)];
    const joins = (/** @type {number} */ at, /** @type {number} */ start, /** @type {number} */ end) =>
      row[at + 1].extent[1] - row[at].extent[2] <= GAP && row[end].extent[2] - row[start].extent[1] <= LONGEST_REQUEST;
    while (from > 0 && row[from - 1].isUrgent && joins(from - 1, from - 1, to)) from--;
    while (to + 1 < row.length && joins(to, from, to + 1)) to++;
    return row.slice(from, to + 1);
  };

  const startRequests = () => {
    isPlanned = false;
    while (running < AT_ONCE) {
      // A prefetch gets the line only when nothing else is on it.
      const first = [...waiting].find((job) => job.isUrgent) ?? (running ? undefined : [...waiting][0]);
      if (!first) return;
      const row = neighbours(first);
      for (const job of row) waiting.delete(job);
      running++;
      fetchRow(row).finally(() => (running--, startRequests()));
    }
  };

  /** Each job ends as soon as its own bytes are there. @param {Job[]} row */
  const fetchRow = async (row) => {
    let [name, at] = row[0].extent;
    /** @type {Bytes | undefined} */
    let bytes;
    const take = (/** @type {Bytes} */ chunk) => {
      const chunkStart = at;
      at += chunk.length;
      while (row.length && row[0].extent[1] < at) {
        const { extent, resolve } = row[0];
        const [, start, end] = extent;
        bytes ??= new Uint8Array(end - start);
        bytes.set(chunk.subarray(Math.max(start - chunkStart, 0), end - chunkStart), Math.max(chunkStart - start, 0));
        if (at < end) return;
        store(addressOf(extent), bytes);
        jobs.delete(addressOf(extent));
        resolve(bytes);
        bytes = undefined;
        row.shift();
      }
    };
    try {
      await fetchRange(name, at, row[row.length - 1].extent[2], take);
    } catch (error) {
      for (const job of row) (jobs.delete(addressOf(job.extent)), job.reject(error));
    }
  };

  // What the game calls

  /** The bytes that reads are served from, by the number of their hold. @type {Map<number, [Extent, Bytes][]>} */
  const held = new Map();
  let holds = 0;
  /** @type {(extent: Extent) => Promise<[Extent, Bytes]>} */
  const bring = async (extent) => [extent, (await recall(extent)) ?? (await enqueue(extent, true))];
  /** @param {Extent[]} extents */
  const forget = async (extents) => {
    for (const address of extents.map(addressOf)) {
      dropRecent(address);
      await evict(address);
    }
  };

  /** For the index, whose key is its SHA-256. Only a secure page can check that, and only such a page has a cache. @param {Extent} extent */
  const bringChecked = async (extent) => {
    for (let attempt = 0; attempt < 2; attempt++) {
      const brought = await bring(extent);
      const digest = await crypto.subtle?.digest("SHA-256", brought[1]);
      if (!digest || btoa(String.fromCharCode(...new Uint8Array(digest))) === extent[3]) return brought;
      await forget([extent]);
    }
    throw new Error("it is corrupt, or was replaced on the server");
  };

  const rpakStream = {
    main: files[0].name,
    size: sizeOf,
    forget,

    async start() {
      await openCache().catch(() => (cache = undefined));
      const first = files.flatMap(({ name, first }) => first.map((range) => bringChecked([name, ...range])));
      /** @type {[Extent, Bytes][]} */
      const headers = files.map(({ name, header }) => {
        const bytes = Uint8Array.from(atob(header), (character) => character.charCodeAt(0));
        return [[name, 0, bytes.length, ""], bytes];
      });
      held.set(0, [...headers, ...(await Promise.all(first))]);
    },

    /** @param {Extent[]} extents */
    async rpakHoldExtents(extents) {
      const brought = await Promise.all(extents.map(bring));
      held.set(++holds, brought);
      return holds;
    },

    release: (/** @type {number} */ number) => held.delete(number),

    /** @type {(name: string, start: number, end: number) => Bytes} */
    read(name, start, end) {
      if (start === end) return new Uint8Array();
      for (const [[file, from, to], bytes] of [...held.values()].flat()) {
        if (file === name && from <= start && end <= to) return bytes.subarray(start - from, end - from);
      }
      return fetchNow(name, start, end);
    },

    /** @type {(extents: Extent[], onProgress: (bytes: number) => void) => Promise<void>} */
    async prefetch(extents, onProgress) {
      const fetchOne = async (/** @type {Extent} */ extent) => {
        if (!cached.has(addressOf(extent)) && !recent.has(addressOf(extent))) await enqueue(extent, false);
        onProgress(lengthOf(extent));
      };
      // The game frees its listener when this ends, so none may still be under way.
      for (const result of await Promise.allSettled(extents.map(fetchOne))) {
        if (result.status === "rejected") throw result.reason;
      }
    },
  };
  Object.assign(globalThis, { rpakStream });
})();
