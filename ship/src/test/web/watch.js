// Runs before the page's own scripts under `rpak test`, and keeps what the test asks for.
(() => {
  const MOST_LINES = 10_000;
  // A frame of the same origin reports to the page around it.
  const outer = frameElement && Reflect.get(parent, "rpakTest");
  /** @type {{log: string[], errors: string[], canvases: Set<HTMLCanvasElement>}} */
  const { log, errors, canvases } = outer ?? { log: [], errors: [], canvases: new Set() };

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
    largest.it.scrollIntoView({ block: "nearest", inline: "nearest" });
    const box = largest.it.getBoundingClientRect();
    for (let frame = largest.it.ownerDocument.defaultView?.frameElement; frame; frame = frame.ownerDocument.defaultView?.frameElement) {
      const { x, y } = frame.getBoundingClientRect();
      Object.assign(box, { x: box.x + x + frame.clientLeft, y: box.y + y + frame.clientTop });
    }
    const edges = [box.left, box.top, box.right, box.bottom].map((it) => Math.max(0, Math.round(it * devicePixelRatio)));
    return { edges, png: largest.it.toDataURL().split(",")[1] };
  };
  const marks = () => [...new Uint8Array(Reflect.get(globalThis, "rpakLoader").exports()["rpak:ran"].buffer)];
  // A player moves the mouse and touches a key at once, so a recording needs the code for that.
  setInterval(() => {
    if (!Reflect.get(globalThis, "rpakLoader")?.exports?.()?.["rpak:ran"]) return;
    for (const it of canvases) {
      const { x, y, width, height } = it.getBoundingClientRect();
      const place = { clientX: x + Math.random() * width, clientY: y + Math.random() * height, pointerType: "mouse", button: -1, bubbles: true };
      for (const type of ["pointerover", "pointermove"]) it.dispatchEvent(new PointerEvent(type, place));
      for (const type of ["keydown", "keyup"]) it.dispatchEvent(new KeyboardEvent(type, { key: "F19", code: "F19", bubbles: true }));
    }
  }, 200);
  const news = () => ({ log: log.splice(0), errors: errors.splice(0) });
  Object.assign(globalThis, { rpakTest: outer ?? { log, errors, canvases, recorded: [], asksForAllFiles: false, news, canvas, marks } });
})();
