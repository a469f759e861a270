// What the tests of the page use it with, as a reader would. Their steps follow, and what those
// `say` then replaces the page.
const seen = [];
const say = (label, value) => seen.push(`${label}: ${value}`);
const find = (selector) => document.querySelector(selector);
const isVisible = (element) => element.checkVisibility({ visibilityProperty: true });
const visible = (selector) => [...document.querySelectorAll(selector)].filter(isVisible);
const texts = (selector) => visible(selector).map((part) => part.textContent.trim());
const names = () => texts("#matrix th[scope=row]");
const columns = () => texts("#matrix thead code");
const panel = () => find("#detail").innerText.replace(/\s+/g, " ");
const chosen = () => find("#detail h2")?.textContent ?? "nothing";
const press = (key) =>
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const fill = (field, value) => {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
};
const type = (text) => fill(find("#search"), text);
const tick = (value) => find(`input[value=${value}]`).click();
// Whether the chosen cell can be seen: in the window, and not under a heading.
const inView = () => {
  const cell = find("[aria-selected]");
  const { x, y, width, height } = cell.getBoundingClientRect();
  return cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
};
const tab = (id) => find(`[aria-controls=${id}]`).click();
const follow = (selector) => after(() => find(selector).click());
const cells = () => visible("#matrix td[data-cell]:not(.out)");
// How many devices' headings lie within the matrix's frame, without any scrolling.
const fitting = () => {
  const { left, right } = find(".sheet").getBoundingClientRect();
  const boxes = visible("#matrix thead th[data-id]").map((heading) => heading.getBoundingClientRect());
  return boxes.filter((box) => box.left >= left && box.right <= right + 1).length;
};
const after = (act) =>
  new Promise((done) => {
    addEventListener("hashchange", () => setTimeout(done), { once: true });
    act();
  });
const use = (steps) =>
  addEventListener("pageshow", () =>
    setTimeout(async () => {
      await steps().catch((error) => say("error", error));
      document.body.textContent = seen.join("\n");
    }),
  );
