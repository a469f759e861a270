"use strict";
const byId = (id) => document.getElementById(id);
const [matrix, search, filters, detail] = ["matrix", "search", "filters", "detail"].map(byId);
const [check, cause, varying] = ["check", "cause", "varying"].map(byId);
const boxes = [...filters.querySelectorAll("[name=show]")];
const headings = [...matrix.tHead.rows[0].cells];
const rows = [...matrix.querySelectorAll("tbody tr:not(.family)")];
const help = [...detail.childNodes];
const hiddenColumns = document.head.appendChild(document.createElement("style"));
const texts = new Map();
// The cells that pass the filters, row by row.
let shown = [];
let filtered = false;
// The cell that the panel shows, and the one at which the Tab key enters the matrix.
let current = null;
let entrance = null;

const cellsOf = (row) => [...row.cells].slice(1);
const nameOf = (cell) => cell.parentNode.cells[0].textContent;
const contentOf = (cell) => byId(`cell-${cell.dataset.cell}`)?.content;
const fold = (text) => text.toLowerCase().replaceAll("-", "_");
const lists = (list, item) => !item || (list ?? "").split(" ").includes(item);

function idOf(cell) {
  const { id, library } = headings[cell.cellIndex].dataset;
  const family = library === undefined ? [cell.closest("tbody").dataset.family] : [];
  return [id, ...family, cell.dataset.name ?? nameOf(cell)].join("::");
}

// All that a cell says, less its bytes, in which any number would be found.
function textOf(cell) {
  if (!texts.has(cell)) {
    const parts = contentOf(cell).querySelectorAll("p:not(.outcome), h3, pre, dd:not(.bytes)");
    const said = [...parts].map((part) => part.textContent);
    texts.set(cell, fold([idOf(cell), headings[cell.cellIndex].title, ...said].join(" ")));
  }
  return texts.get(cell);
}

function filter() {
  const words = fold(search.value).replaceAll("ur_device_info_", "::").split(/\s+/).filter(Boolean);
  const kinds = boxes.filter((box) => box.checked).map((box) => `.${box.value}`).join();
  filtered = Boolean(words.length || kinds || check.value || cause.value || varying.checked);
  const found = (cell) => cell.dataset.cell && words.every((word) => textOf(cell).includes(word));
  const wanted = (cell) =>
    (!kinds || cell.matches(kinds)) &&
    lists(cell.dataset.checks, check.value) &&
    lists(cell.dataset.causes, cause.value);
  // A search for some devices narrows which of them are compared.
  const differ = (cells) => new Set(cells.map((cell) => cell.dataset.result)).size > 1;
  const matching = (cells) => {
    const searched = cells.filter(found);
    return !varying.checked || differ(searched) ? searched.filter(wanted) : [];
  };

  shown = [];
  for (const row of rows) {
    const all = cellsOf(row);
    const cells = filtered ? matching(all) : all;
    row.hidden = cells.length === 0;
    if (row.hidden) continue;
    shown.push(cells);
    for (const cell of all) cell.classList.toggle("out", filtered && !cells.includes(cell));
  }
  for (const family of matrix.tBodies) {
    family.hidden = !family.querySelector("tr:not(.family, [hidden])");
  }
  const cells = shown.flat();
  const used = new Set([0, ...cells.map((cell) => cell.cellIndex)]);
  hiddenColumns.textContent = headings
    .map((_, at) => (used.has(at) ? "" : `#matrix tr > :nth-child(${at + 1}) { display: none }`))
    .join("");
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  byId("count").value = filtered
    ? `${count(cells.length, "cell")} in ${shown.length} of ${count(rows.length, "row")}`
    : count(rows.length, "row");
  byId("nothing").hidden = shown.length > 0;
  for (const row of document.querySelectorAll("#causes [data-cause]")) {
    row.ariaCurrent = String(row.dataset.cause === cause.value);
  }
  return cells;
}

// Shows `cell` in the panel and brings it into view. With no cell, the panel shows its help.
// After a change of the filters it goes to the `inline` start, with the other matches beside it.
function choose(cell, inline = "nearest") {
  current?.removeAttribute("aria-selected");
  current = cell;
  if (entrance) entrance.tabIndex = -1;
  entrance = cell ?? shown[0]?.[0];
  if (entrance) entrance.tabIndex = 0;
  if (!cell) return detail.replaceChildren(...help);

  cell.setAttribute("aria-selected", "true");
  const element = (tag, textContent, className = "") =>
    Object.assign(document.createElement(tag), { textContent, className });
  const column = headings[cell.cellIndex];
  const { about } = cell.parentNode.dataset;
  const rerun = cell.dataset.rerun ?? `${column.dataset.rerun} ::${cell.dataset.name ?? nameOf(cell)}`;
  detail.replaceChildren(
    element("h2", idOf(cell)),
    element("p", [...column.querySelectorAll(".about")].map((part) => part.textContent).join(" · "), "quiet"),
    ...(about ? [element("p", about, "about")] : []),
    ...(cell.dataset.cell
      ? [contentOf(cell).cloneNode(true), element("h3", "Rerun"), element("pre", rerun, "rerun")]
      : [element("p", "This test was not run here.")]),
  );
  detail.scrollTop = 0;
  cell.scrollIntoView({ block: "nearest", inline });
}

// The address holds the search, the filters and the cell, so that a view can be linked.
function writeAddress(method) {
  const state = {
    q: search.value,
    show: boxes.filter((box) => box.checked).map((box) => box.value).join(),
    check: check.value,
    cause: cause.value,
    differ: varying.checked ? "1" : "",
    cell: current ? idOf(current) : "",
  };
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  history[method](null, "", `#${String(query).replaceAll("%3A", ":")}`);
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  search.value = state.get("q") ?? "";
  for (const box of boxes) box.checked = (state.get("show") ?? "").split(",").includes(box.value);
  for (const list of [check, cause]) {
    list.value = state.get(list.id) ?? "";
    list.selectedIndex = Math.max(0, list.selectedIndex);
  }
  varying.checked = state.has("differ");
  const cells = filter();
  const linked = state.has("cell") && cells.find((cell) => idOf(cell) === state.get("cell"));
  choose(linked || (filtered ? cells[0] : null), "start");
}

// Goes to the next match, or to the next failure where nothing is filtered.
function goToNext(direction) {
  const cells = shown.flat();
  if (direction < 0) cells.reverse();
  const start = cells.indexOf(current) + 1;
  const next = [...cells.slice(start), ...cells.slice(0, start)];
  next.find((cell) => filtered || cell.matches(".fail, .unexpected_pass"))?.focus({ preventScroll: true });
}

matrix.addEventListener("focusin", ({ target }) => {
  if (!target.matches("td:not(.out)")) return;
  choose(target);
  writeAddress("replaceState");
});
matrix.addEventListener("keydown", (event) => {
  if (!current || event.altKey || event.metaKey) return;
  const far = event.ctrlKey ? Infinity : 0;
  const step = {
    ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
    PageUp: [-15, 0], PageDown: [15, 0], Home: [-far, -Infinity], End: [far, Infinity],
  }[event.key];
  if (!step) return;
  event.preventDefault();
  const at = (list, index) => list[Math.max(0, Math.min(list.length - 1, index))];
  const cells = at(shown, shown.findIndex((row) => row.includes(current)) + step[0]);
  const nearest = cells.findIndex((cell) => cell.cellIndex >= current.cellIndex);
  at(cells, (nearest < 0 ? cells.length - 1 : nearest) + step[1]).focus({ preventScroll: true });
});
filters.addEventListener("input", ({ target }) => {
  const cells = filter();
  choose(filtered ? cells[0] : current, "start");
  // Back undoes a filter, and not each letter of a search.
  writeAddress(target === search ? "replaceState" : "pushState");
});
filters.addEventListener("submit", (event) => {
  event.preventDefault();
  entrance?.focus({ preventScroll: true });
});
document.addEventListener("keydown", (event) => {
  if (event.target === search || event.ctrlKey || event.altKey || event.metaKey) return;
  const act = {
    "/": () => (search.focus(), search.select()),
    n: () => goToNext(1),
    p: () => goToNext(-1),
  }[event.key];
  if (!act || (event.target.matches("select") && event.key !== "/")) return;
  event.preventDefault();
  act();
});
// A browser may restore the form's fields after this script has run, but before `pageshow`.
for (const name of ["hashchange", "pageshow"]) addEventListener(name, readAddress);
readAddress();
