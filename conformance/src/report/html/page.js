"use strict";
const byId = (id) => document.getElementById(id);
const [matrix, search, filters, panel, detail] = ["matrix", "search", "filters", "panel", "detail"].map(byId);
const [check, cause, varying, picker] = ["check", "cause", "varying", "picker"].map(byId);
const boxes = [...filters.querySelectorAll("[name=show]")];
const devices = [...filters.querySelectorAll("[name=device]")];
const headings = [...matrix.tHead.rows[0].cells];
const rows = [...matrix.querySelectorAll("tbody tr:not(.family)")];
const tabs = [...document.querySelectorAll(".folds nav button")];
const hiddenColumns = document.head.appendChild(document.createElement("style"));
const texts = new Map();
// Words that a search takes for a verdict, and not for text. Each is the class of its cells.
const VERDICTS = [
  ["known_failure", /known[ _]failures?/], ["unexpected_pass", /unexpected[ _]pass/],
  ["untried", /not tried|untried/], ["unraced", /not raced|unraced/], ["warned", /warnings?/],
  ["fail", /fail/], ["pass", /pass/], ["blocked", /blocked/], ["unsupported", /unsupported/],
];
// The cells that pass the filters, row by row.
let shown = [];
// Whether the filters choose among the tests, and not only among the devices.
let filtered = false;
// The cell that the panel shows, and the one at which the Tab key enters the matrix.
let current = null;
let entrance = null;
// What the reader last did to the view.
let lastStep = null;

const cellsOf = (row) => [...row.cells].slice(1);
const nameOf = (cell) => cell.dataset.name ?? cell.parentNode.cells[0].textContent;
const contentOf = (cell) => byId(`cell-${cell.dataset.cell}`)?.content;
const aboutOf = (heading) => [...heading.querySelectorAll(".about")].map((part) => part.textContent).join(" · ");
const fold = (text) => text.toLowerCase().replaceAll("-", "_");
const lists = (list, item) => !item || (list ?? "").split(" ").includes(item);
const ticked = (inputs) => inputs.filter((input) => input.checked).map((input) => input.value);
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const fails = (cell) => cell.matches(".fail, .unexpected_pass");
const query = () => fold(search.value).replaceAll("ur_device_info_", "::").trim();
const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });

function idOf(cell) {
  const { id, library } = headings[cell.cellIndex].dataset;
  const family = library === undefined ? [cell.closest("tbody").dataset.family] : [];
  return [id, ...family, nameOf(cell)].join("::");
}

// All that a cell and its heading say, less the bytes, in which any number would be found.
function textOf(cell) {
  if (!texts.has(cell)) {
    const parts = contentOf(cell).querySelectorAll("p:not(.outcome, .cut), h3, pre, li, dd:not(.bytes)");
    const said = [...parts].map((part) => part.textContent);
    const heading = headings[cell.cellIndex];
    texts.set(cell, fold([idOf(cell), heading.title, heading.dataset.hosts, ...said].join(" ")));
  }
  return texts.get(cell);
}

// The test of whether a cell has all that is searched for.
function searcher() {
  let text = ` ${query()} `;
  const classes = [];
  for (const [name, words] of VERDICTS) {
    const rest = text.replace(new RegExp(`\\s(?:${words.source})\\s`), " ");
    if (rest !== text) classes.push(name);
    text = rest;
  }
  const words = text.split(/\s+/).filter(Boolean);
  return (cell) =>
    cell.dataset.cell &&
    classes.every((name) => cell.classList.contains(name)) &&
    words.every((word) => textOf(cell).includes(word));
}

// Shows the cells that pass the search and the filters, and gives them.
function filter() {
  const kinds = ticked(boxes).map((name) => `.${name}`).join();
  const picked = ticked(devices);
  const narrowed = Boolean(kinds || check.value || cause.value || varying.checked);
  filtered = narrowed || query() !== "";
  const found = searcher();
  const isPicked = (cell) => !picked.length || picked.includes(headings[cell.cellIndex].dataset.id);
  const wanted = (cell) =>
    (!kinds || cell.matches(kinds)) &&
    lists(cell.dataset.checks, check.value) &&
    lists(cell.dataset.causes, cause.value);
  const differ = (cells) => new Set(cells.map((cell) => cell.dataset.result)).size > 1;

  shown = [];
  let searched = 0;
  for (const row of rows) {
    const all = cellsOf(row);
    let cells = filtered || picked.length ? all.filter(found) : all;
    searched += cells.length;
    // Only the devices that are picked, or searched for, are compared.
    cells = cells.filter(isPicked);
    cells = !varying.checked || differ(cells) ? cells.filter(wanted) : [];
    row.hidden = cells.length === 0;
    if (row.hidden) continue;
    shown.push(cells);
    for (const cell of all) cell.classList.toggle("out", !cells.includes(cell));
  }
  for (const family of matrix.tBodies) {
    family.hidden = !family.querySelector("tr:not(.family, [hidden])");
  }
  const cells = shown.flat();
  const used = new Set([0, ...cells.map((cell) => cell.cellIndex)]);
  hiddenColumns.textContent = headings
    .map((_, at) => (used.has(at) ? "" : `#matrix tr > :nth-child(${at + 1}) { display: none }`))
    .join("");
  for (const family of matrix.querySelectorAll(".family th")) family.colSpan = used.size;
  matrix.style.setProperty("--columns", used.size - 1);

  const isCut = filtered || picked.length > 0;
  byId("count").value = isCut
    ? `${counted(cells.length, "cell")} in ${shown.length} of ${counted(rows.length, "row")}`
    : counted(rows.length, "row");
  const concealed = query() ? searched - cells.length : 0;
  Object.assign(byId("reveal"), { hidden: !concealed, textContent: `Show ${concealed} more that the filters hide` });
  byId("clear").hidden = !isCut;
  byId("nothing").hidden = shown.length > 0;
  picker.firstChild.textContent = picked.length === 1 ? picked[0] : picked.length ? counted(picked.length, "device") : "All devices";
  for (const list of [check, cause]) list.classList.toggle("active", list.value !== "");
  for (const link of document.querySelectorAll(".folds a[href*='cause=']")) {
    const state = new URLSearchParams(link.hash.slice(1));
    const isHere = !state.has("device") || state.get("device") === picked.join();
    link.ariaCurrent = String(isHere && state.get("cause") === cause.value);
  }
  return cells;
}

// The cell to open among `cells`: one of the test that the search names, and a failure if there is one.
function best(cells) {
  const words = query().split(/\s+/).map((word) => `::${word.replace(/^::/, "")}`);
  const named = cells.filter((cell) => words.some((word) => `::${fold(idOf(cell))}`.endsWith(word)));
  return named.find(fails) ?? named[0] ?? cells[0];
}

// The more devices share the matrix, the less each cell says, so that all of them fit.
function fitColumns() {
  const room = matrix.parentNode.clientWidth - headings[0].offsetWidth;
  const each = room / matrix.style.getPropertyValue("--columns");
  matrix.className = each >= 135 ? "" : each >= 66 ? "tight" : "tight marks";
  matrix.parentNode.style.scrollPadding = `${matrix.tHead.offsetHeight}px 0 0 ${headings[0].offsetWidth}px`;
}

// Shows `cell` in the panel and brings it into view. With no cell, the panel closes.
function choose(cell) {
  current?.removeAttribute("aria-selected");
  current = cell;
  if (entrance) entrance.tabIndex = -1;
  entrance = cell ?? (shown.some((row) => row.includes(entrance)) ? entrance : shown[0]?.[0]);
  if (entrance) entrance.tabIndex = 0;
  panel.hidden = !cell;
  if (!cell) widen(false);
  fitColumns();
  if (!cell) return detail.replaceChildren();

  cell.setAttribute("aria-selected", "true");
  const column = headings[cell.cellIndex];
  const { about } = cell.parentNode.dataset;
  const rerun = cell.dataset.rerun ?? column.dataset.rerun + idOf(cell).slice(column.dataset.id.length);
  detail.replaceChildren(
    element("h2", idOf(cell)),
    element("p", aboutOf(column), "quiet"),
    ...(about ? [element("p", about, "about")] : []),
    ...(cell.dataset.cell
      ? [contentOf(cell).cloneNode(true), element("h3", "Rerun"), element("pre", rerun, "rerun")]
      : [element("p", "This test was not run here.")]),
  );
  if (cell.dataset.blocker) {
    const href = `#${new URLSearchParams({ cell: cell.dataset.blocker })}`;
    detail.querySelector(".why").append(" ", Object.assign(element("a", "Go to that test"), { href }));
  }
  Object.assign(byId("copy"), { disabled: !cell.dataset.cell, textContent: "Copy rerun line" });
  detail.scrollTop = 0;
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function close() {
  if (!current) return;
  const cell = current;
  choose(null);
  writeAddress("close");
  cell.focus({ preventScroll: true });
}

function widen(wide = byId("widen").ariaPressed !== "true") {
  byId("widen").ariaPressed = String(wide && current !== null);
}

// The line stays selected, so that Ctrl+C works where the browser keeps the clipboard from the page.
async function copyRerun() {
  const line = detail.querySelector(".rerun");
  if (!line) return;
  getSelection().selectAllChildren(line);
  line.scrollIntoView({ block: "nearest" });
  byId("copy").textContent = "Selected: press Ctrl+C";
  await navigator.clipboard?.writeText(line.textContent).then(() => (byId("copy").textContent = "Copied"), () => {});
}

// The address holds the search, the filters and the cell, so that a view can be linked. Back undoes
// one `step`. The letters of a search are one step together, and so are the moves by key.
function writeAddress(step) {
  const state = {
    q: search.value,
    show: ticked(boxes).join(),
    device: ticked(devices).join(),
    check: check.value,
    cause: cause.value,
    differ: varying.checked ? "1" : "",
    cell: current ? idOf(current) : "",
  };
  const fields = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  const address = `#${String(fields).replaceAll("%3A", ":")}`;
  const goesOn = step === "move" ? lastStep !== null : step === "search" && lastStep === step;
  if (address !== (location.hash || "#")) history[goesOn ? "replaceState" : "pushState"](null, "", address);
  lastStep = step;
}

function setFields(state) {
  search.value = state.get("q") ?? "";
  for (const box of [...boxes, ...devices]) box.checked = (state.get(box.name) ?? "").split(",").includes(box.value);
  for (const list of [check, cause]) {
    list.value = state.get(list.id) ?? "";
    list.selectedIndex = Math.max(0, list.selectedIndex);
  }
  varying.checked = state.has("differ");
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  setFields(state);
  const cells = filter();
  const linked = state.has("cell") && cells.find((cell) => idOf(cell) === state.get("cell"));
  choose(linked || (filtered && best(cells)) || null);
  lastStep = null;
}

// Applies the fields after the reader has changed one.
function update(step) {
  const cells = filter();
  const stays = cells.includes(current) && (step !== "search" || !query());
  choose(stays ? current : (filtered && best(cells)) || null);
  writeAddress(step);
}

function goTo(cell, step) {
  if (!cell) return;
  choose(cell);
  writeAddress(step);
  cell.focus({ preventScroll: true });
}

// Goes to the next match, or to the next failure where nothing is filtered.
function goToNext(direction) {
  const cells = shown.flat();
  if (direction < 0) cells.reverse();
  const start = cells.indexOf(current) + 1;
  const next = [...cells.slice(start), ...cells.slice(0, start)];
  goTo(next.find((cell) => filtered || fails(cell)), "move");
}

matrix.addEventListener("click", ({ target }) => {
  goTo(target.closest("td:not(.out)"), "click");
  if (current && target.closest("td")) panel.scrollIntoView({ block: "nearest" });
  const id = target.closest("thead th")?.dataset.id;
  if (id === undefined) return;
  const isAlone = ticked(devices).join() === id;
  for (const box of devices) box.checked = !isAlone && box.value === id;
  update("filter");
});
matrix.addEventListener("keydown", (event) => {
  const from = event.target.closest("td");
  if (!from || event.altKey || event.metaKey) return;
  const far = event.ctrlKey ? Infinity : 0;
  const step = {
    ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Enter: [0, 0],
    PageUp: [-15, 0], PageDown: [15, 0], Home: [-far, -Infinity], End: [far, Infinity],
  }[event.key];
  if (!step) return;
  event.preventDefault();
  const at = (list, index) => list[Math.max(0, Math.min(list.length - 1, index))];
  const cells = at(shown, shown.findIndex((row) => row.includes(from)) + step[0]);
  const nearest = cells.findIndex((cell) => cell.cellIndex >= from.cellIndex);
  goTo(at(cells, (nearest < 0 ? cells.length - 1 : nearest) + step[1]), "move");
});
filters.addEventListener("input", ({ target }) => {
  // A cause is a few tests, and a search is for all of them.
  if (target === search) cause.value = "";
  update(target === search ? "search" : "filter");
});
filters.addEventListener("submit", (event) => {
  event.preventDefault();
  goTo(entrance, "move");
});
byId("reveal").addEventListener("click", () => {
  setFields(new URLSearchParams({ q: search.value }));
  update("search");
  search.focus();
});
byId("clear").addEventListener("click", () => {
  setFields(new URLSearchParams());
  update("filter");
  search.focus();
});
byId("copy").addEventListener("click", copyRerun);
byId("widen").addEventListener("click", () => widen());
byId("close").addEventListener("click", close);
for (const tab of tabs) {
  tab.addEventListener("click", () => {
    const opens = tab.ariaExpanded !== "true";
    for (const other of tabs) {
      other.ariaExpanded = String(opens && other === tab);
      byId(other.getAttribute("aria-controls")).hidden = !(opens && other === tab);
    }
  });
}
document.addEventListener("click", ({ target }) => (picker.open &&= picker.contains(target)));
document.addEventListener("keydown", (event) => {
  if (event.target === search || event.ctrlKey || event.altKey || event.metaKey) return;
  const act = {
    "/": () => (search.focus(), search.select()),
    n: () => goToNext(1),
    p: () => goToNext(-1),
    c: copyRerun,
    w: widen,
    Escape: () => (picker.open ? (picker.open = false) : close()),
  }[event.key];
  if (!act || (event.target.matches("select") && event.key !== "/")) return;
  event.preventDefault();
  act();
});
for (const heading of headings.slice(1)) heading.title = `${heading.dataset.id} · ${aboutOf(heading)}`;
new ResizeObserver(fitColumns).observe(matrix.parentNode);
// A browser may restore the form's fields after this script has run, but before `pageshow`.
for (const name of ["hashchange", "pageshow"]) addEventListener(name, readAddress);
readAddress();
