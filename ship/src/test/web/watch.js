// Runs before the page's own scripts under `rpak test`, and keeps what the test asks for.
(() => {
  const MOST_LINES = 10_000;
  /** @type {string[]} */
  const log = [];
  /** @type {string[]} */
  const errors = [];
  /** @type {Set<HTMLCanvasElement>} */
  const canvases = new Set();

  for (const level of /** @type {const} */ (["log", "info", "warn", "error"])) {
    const print = console[level];
    console[level] = (...parts) => {
      // Bevy colours its lines with %c, and passes the styles after the text.
      const isStyled = typeof parts[0] === "string" && parts[0].includes("%c");
      if (log.length < MOST_LINES) log.push(isStyled ? parts[0].replaceAll("%c", " ") : parts.map(String).join(" "));
      print(...parts);
    };
  }

  /** @param {unknown} error */
  const fail = (error) => {
    // This is how winit leaves `main` once its loop is running.
    if (!String(error).includes("Using exceptions for control flow") && errors.length < MOST_LINES) errors.push(String(error));
  };
  addEventListener("unhandledrejection", (event) => fail(event.reason));
  addEventListener(
    "error",
    (event) => {
      if (event.target instanceof HTMLScriptElement) fail(`the script ${event.target.src || "in the page"} or one that it imports did not load`);
      // Browsers report a slow layout this way too, with no error.
      else if (event.target === window && !event.message.startsWith("ResizeObserver")) fail(event.message);
    },
    true,
  );

  const { getContext } = HTMLCanvasElement.prototype;
  Object.assign(HTMLCanvasElement.prototype, {
    /** @this {HTMLCanvasElement} @param {string} kind @param {object} [options] */
    getContext(kind, options) {
      // A WebGL canvas otherwise reads as empty once it has been shown.
      const context = getContext.call(this, kind, { ...options, preserveDrawingBuffer: true });
      if (context) canvases.add(this);
      return context;
    },
  });

  /** The largest canvas that is drawn on: its place in the window, and its own pixels. */
  const canvas = () => {
    const placed = [...canvases].map((it) => ({ it, box: it.getBoundingClientRect() }));
    const [largest] = placed.sort((a, b) => b.box.width * b.box.height - a.box.width * a.box.height);
    if (!largest?.box.width || !largest.box.height) return null;
    const { left, top, right, bottom } = largest.box;
    const edges = [left, top, right, bottom].map((it) => Math.max(0, Math.round(it * devicePixelRatio)));
    return { edges, png: largest.it.toDataURL().split(",")[1] };
  };
  const news = () => ({ log: log.splice(0), errors: errors.splice(0) });
  Object.assign(globalThis, { rpakTest: { log, recorded: [], asksForAllFiles: false, news, canvas } });
})();
