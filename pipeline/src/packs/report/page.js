// Draws the report from the data in the page. Names reach the page only as text nodes.
(() => {
  /** @typedef {{name: string, bytes: number, rows: [string, string, number, number, number][]}} Pack */
  /** @typedef {{path: string, kind: string, size: number, stored: number, first: number, at: number}} File */
  /** @typedef {{rows: [number | null, number | "exact" | null][], worst: [string, number, string[]][], code: Record<string, number> | null}} Sources */
  /** @typedef {{name: string, stored: number, files: File[]}} Group */
  /** @typedef {[number, number, number, number]} Box */

  const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  /** @type {{pack: Pack, older: Pack | null, sources: Sources | null}} */
  const { pack, older, sources } = JSON.parse(byId("data").textContent ?? "");
  const filesOf = (/** @type {Pack} */ { rows }) =>
    rows.map(([path, kind, size, stored, first], at) => ({ path, kind, size, stored, first, at }));
  const files = filesOf(pack);
  /** The crates of a web game, which only the map shows. @type {File[]} */
  const crates = Object.entries(sources?.code ?? {}).map(([name, size]) => ({ path: `(web code)/${name}`, kind: "code", size, stored: size, first: -1, at: -1 }));

  const KINDS = ["texture", "model", "audio", "scene", "script", "video", "material", "shader", "font", "code", "other"];
  const COLORS = ["#7fb3e0", "#f2b266", "#8fd19a", "#e88f8f", "#c3a6e0", "#70cfcf", "#e0a6c8", "#d9d96c", "#c9a58a", "#a3adf0", "#bfc4c9"];
  const colorOf = (/** @type {string} */ kind) => COLORS.at(KINDS.indexOf(kind)) ?? "";

  /** @param {number} count */
  const bytes = (count) => {
    const step = Math.min(4, Math.floor(Math.log10(Math.abs(count) || 1) / 3));
    return `${(count / 1000 ** step).toFixed(step && 1)} ${["B", "kB", "MB", "GB", "TB"][step]}`;
  };
  const signed = (/** @type {number} */ count) => (count > 0 ? "+" : "") + bytes(count);
  /** @type {(some: File[], field?: "size" | "stored") => number} */
  const total = (some, field = "stored") => some.reduce((sum, file) => sum + file[field], 0);

  /** @type {(parent: Element, tag: string, text?: string) => HTMLElement} */
  const add = (parent, tag, text = "") => {
    const child = parent.appendChild(document.createElement(tag));
    child.textContent = text;
    return child;
  };

  /** @type {(some: File[], key: (file: File) => string) => Group[]} Largest first. */
  const groups = (some, key) => {
    /** @type {Map<string, Group>} */
    const found = new Map();
    for (const file of some) {
      const group = found.get(key(file)) ?? { name: key(file), stored: 0, files: [] };
      group.stored += file.stored;
      group.files.push(file);
      found.set(group.name, group);
    }
    return [...found.values()].sort((a, b) => b.stored - a.stored);
  };

  /** @type {(all: Group[], box: Box) => [Group, Box][]} Rows along the shorter side, each as square as it gets. */
  const tiles = (all, [x, y, width, height]) => {
    /** @type {[Group, Box][]} */
    const placed = [];
    let left = all.reduce((sum, group) => sum + group.stored, 0);
    for (let from = 0; left > 0 && Math.min(width, height) >= 1; ) {
      const [side, scale] = [Math.min(width, height), (width * height) / left];
      let [to, sum, worst] = [from, 0, Infinity];
      for (; to < all.length; sum += all[to++].stored) {
        const square = (((sum + all[to].stored) * scale) / side) ** 2;
        const ratio = Math.max((all[from].stored * scale) / square, square / (all[to].stored * scale));
        if (ratio > worst) break;
        worst = ratio;
      }
      const [depth, isColumn] = [(sum * scale) / side, width >= height];
      for (let along = 0; from < to; from++) {
        const length = (all[from].stored / sum) * side;
        placed.push([all[from], isColumn ? [x, y + along, depth, length] : [x + along, y, length, depth]]);
        along += length;
      }
      [x, y, width, height] = isColumn ? [x + depth, y, width - depth, height] : [x, y + depth, width, height - depth];
      left -= sum;
    }
    return placed;
  };

  /** The groups that were opened, from the top. @type {string[]} */
  let trail = [];
  const stepsOf = (/** @type {File} */ file) =>
    (byId("group").value === "kind" ? [file.kind] : []).concat(file.path.split("/"));
  const shown = (some = [...files, ...crates]) => some.filter((file) => trail.every((name, depth) => stepsOf(file)[depth] === name));

  /** @type {(some: File[], depth: number, box: Box) => void} */
  const drawTiles = (some, depth, box) => {
    for (const [group, [x, y, width, height]] of tiles(groups(some, (file) => stepsOf(file)[depth]), box)) {
      const [isTop, isFile] = [depth === trail.length, stepsOf(group.files[0]).length === depth + 1];
      const label = `${group.name} ${bytes(group.stored)}`;
      // A size that is cut off would read as another.
      const fitting = [label, group.name].find((text) => height > 16 && text.length * 7.5 < width);
      const tile = add(byId("map"), isTop ? "button" : "div", fitting);
      const background = colorOf(groups(group.files, (file) => file.kind)[0].name);
      Object.assign(tile.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`, background });
      tile.title = label;
      if (!isFile) tile.onclick = () => open([...trail, group.name]);
      if (!isFile && width > 60 && height > 50) drawTiles(group.files, depth + 1, [x + 3, y + 18, width - 6, height - 21]);
    }
  };

  /** @typedef {(string | number)[]} Row */
  /** @type {(id: string, titles: string[], order: number, formats: ((value: number) => string)[]) => (rows: Row[]) => void} */
  const table = (id, titles, order, formats) => {
    let [direction, limit] = [-1, 50];
    /** @param {Row[]} rows */
    const draw = (rows) => {
      byId(id).replaceChildren(rows.length ? "" : "None.");
      if (!rows.length) return;
      const grid = add(byId(id), "table");
      const head = add(grid, "tr");
      titles.forEach((title, column) => {
        const cell = add(head, "th");
        if (column === order) cell.ariaSort = direction > 0 ? "ascending" : "descending";
        add(cell, "button", title).onclick = () => {
          direction = column === order ? -direction : typeof rows[0][column] === "string" ? 1 : -1;
          order = column;
          draw(rows);
        };
      });
      rows.sort((a, b) => direction * (Number(a[order] > b[order]) - Number(a[order] < b[order])));
      for (const row of rows.slice(0, limit)) {
        const line = add(grid, "tr");
        row.forEach((value, column) => add(line, "td", typeof value === "string" ? value : formats[column](value)));
      }
      if (rows.length <= limit) return;
      const more = add(byId(id), "button", `Show more of ${rows.length.toLocaleString("en")}`);
      more.className = "more";
      more.onclick = () => ((limit *= 4), draw(rows));
    };
    return draw;
  };

  // As numbers, so that they sort: an unknown source comes first, and a file with no quality after the exact ones.
  const [UNKNOWN, EXACT, NO_QUALITY] = [-1, 1000, 2000];
  const sourceSize = (/** @type {number} */ count) => (count === UNKNOWN ? "" : bytes(count));
  const quality = (/** @type {number} */ value) => (value === NO_QUALITY ? "" : value === EXACT ? "exact" : `${value.toFixed(1)} dB`);
  /** @type {(file: File) => number[]} */
  const compared = (file) => {
    if (!sources) return [];
    const [size, decibels] = sources.rows[file.at];
    return [size ?? UNKNOWN, decibels === "exact" ? EXACT : (decibels ?? NO_QUALITY)];
  };
  const titles = ["Path", "Kind", "Size", "In the pack", ...(sources ? ["Source", "Quality"] : [])];
  const fileTable = table("files", titles, 3, [String, String, bytes, bytes, sourceSize, quality]);
  const drawFiles = () => {
    const words = byId("search").value.toLowerCase().split(" ");
    const matching = shown(files).filter((file) => words.every((word) => file.kind === word || file.path.toLowerCase().includes(word)));
    fileTable(matching.map((file) => [file.path, file.kind, file.size, file.stored, ...compared(file)]));
  };

  /** @param {string[]} steps */
  const open = (steps) => {
    trail = steps;
    for (const id of ["trail", "map", "legend"]) byId(id).replaceChildren();
    ["All", ...trail].forEach((name, depth) => {
      byId("trail").append(depth ? " / " : "");
      add(byId("trail"), "button", name).onclick = () => open(trail.slice(0, depth));
    });
    drawTiles(shown(), trail.length, [0, 0, byId("map").clientWidth, byId("map").clientHeight]);
    for (const { name, stored } of groups(shown(), (file) => file.kind)) {
      const item = add(byId("legend"), "span");
      add(item, "i").style.background = colorOf(name);
      item.append(`${name} ${bytes(stored)}`);
    }
    drawFiles();
  };

  document.title = byId("name").textContent = pack.name;
  byId("summary").textContent = `${files.length.toLocaleString("en")} files of ${bytes(total(files, "size"))}, packed into ${bytes(pack.bytes)}.`;
  if (crates.length) byId("summary").append(` The code of the web game that was last shipped is ${bytes(total(crates))} on the wire.`);
  byId("search").oninput = drawFiles;
  byId("group").onchange = () => open([]);
  window.onresize = () => open(trail);
  open([]);

  for (const [path, decibels, details] of sources?.worst ?? []) {
    byId("quality").hidden = false;
    const figure = add(byId("worst"), "figure");
    details.forEach((png, at) => Object.assign(add(figure, "img"), { src: `data:image/png;base64,${png}`, alt: at ? "As it ships" : "The source" }));
    add(figure, "figcaption", `${path}: ${quality(decibels)}`);
  }

  const twins = groups(files, (file) => String(file.first)).filter(({ files }) => files.length > 1 && files[0].size > 0);
  table("duplicates", ["Paths", "Copies", "Size of each", "Repeated"], 3, [String, String, bytes, bytes])(
    twins.map(({ files }) => [files.map((file) => file.path).join("\n"), files.length, files[0].size, total(files.slice(1), "size")]),
  );

  if (older) {
    const [before, now] = [filesOf(older), files].map((all) => new Map(all.map((file) => [file.path, file.stored])));
    const rows = [...new Set([...now.keys(), ...before.keys()])].filter((path) => before.get(path) !== now.get(path));
    byId("since").hidden = false;
    byId("change").textContent = `Growth since ${older.name}: ${signed(pack.bytes - older.bytes)}`;
    table("growth", ["Path", "Before", "Now", "Change"], 3, [String, bytes, bytes, signed])(
      rows.map((path) => [path, before.get(path) ?? "new", now.get(path) ?? "removed", (now.get(path) ?? 0) - (before.get(path) ?? 0)]),
    );
  }
})();
