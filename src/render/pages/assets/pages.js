// What the pages do beyond showing: themes, tooltips, sorting, searching, and the parts of an address after `#`.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function setUpTheme() {
  const root = document.documentElement;
  // A browser may deny storage to a file, and the choice then lasts until the page is left.
  const remembered = (action) => { try { return action(localStorage); } catch { return null; } };
  root.style.colorScheme = remembered((storage) => storage.getItem("theme")) ?? "";
  document.querySelector("#theme").onclick = () => {
    const now = root.style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    root.style.colorScheme = now === "dark" ? "light" : "dark";
    remembered((storage) => storage.setItem("theme", root.style.colorScheme));
    dispatchEvent(new Event("resize"));
  };
}

function showTip(text, event) {
  const tip = document.querySelector("#tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = tip.style.top = 0;
  const beside = (at, size, room) => Math.max(0, at + 14 + size < room ? at + 14 : at - 14 - size) + "px";
  [tip.style.left, tip.style.top] = [beside(event.clientX, tip.offsetWidth, innerWidth), beside(event.clientY, tip.offsetHeight, innerHeight)];
}

// Numbers go from high to low first, and text from A to Z. What was not measured always comes last.
function sortBy(heading) {
  const isNumber = heading.classList.contains("number");
  const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber;
  all("th", heading.parentNode).forEach((other) => (other.ariaSort = null));
  heading.ariaSort = isAscending ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const order = (a, b) => (isNumber ? a.dataset.value - b.dataset.value : collator.compare(a.textContent, b.textContent));
  const body = heading.closest("table").tBodies[0];
  const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
  cells.sort((a, b) => a.classList.contains("null") - b.classList.contains("null") || (isAscending ? order(a, b) : order(b, a)));
  body.append(...cells.map((cell) => cell.parentNode));
}

// A link names a cell exactly, so that `conv1` does not bring `conv10` along.
function search(box, isExact) {
  const wanted = box.value.toLowerCase();
  const rows = all("tbody tr, .scroll details", box.closest(".panel"));
  const texts = (row) => [...row.children].map((cell) => cell.textContent.toLowerCase());
  for (const row of rows) row.hidden = !texts(row).some((text) => (isExact ? text === wanted : text.includes(wanted)));
  const count = box.nextElementSibling;
  if (count) count.value = wanted && `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

// `page` picks among the pages of an exported file, and `find` searches the page's main table.
function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const pages = all("main");
  const page = pages.find((it) => it.dataset.page === wanted.get("page")) ?? pages[0];
  if (page.hidden) scrollTo(0, 0);
  pages.forEach((it) => (it.hidden = it !== page));
  all("nav a").forEach((tab) => (tab.ariaCurrent = tab.dataset.page === page.dataset.page ? "page" : null));
  dispatchEvent(new Event("resize"));
  const box = page.querySelector(".found input[type=search]");
  if (box) {
    box.value = wanted.get("find") ?? "";
    search(box, wanted.has("find"));
  }
  if (wanted.has("find")) page.querySelector(".found")?.scrollIntoView();
}

// The token is in a cookie by now, and without it the address is safe to share.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
setUpTheme();
addEventListener("pointermove", (event) => event.target.tagName === "CANVAS" || showTip(event.target.closest?.("[data-tip]")?.dataset.tip, event));
addEventListener("hashchange", followAddress);
// On Back, a browser restores what was last chosen or typed, which is what led away from this page.
addEventListener("pageshow", (event) => {
  if (!event.persisted && performance.getEntriesByType("navigation")[0]?.type !== "back_forward") return;
  setTimeout(() => (all("form").forEach((form) => HTMLFormElement.prototype.reset.call(form)), followAddress()));
});
all("th button").forEach((button) => (button.onclick = () => sortBy(button.parentNode)));
all("input[type=search]").forEach((box) => (box.oninput = () => search(box, false)));
// Another capture has other inferences, so its own typical one is shown.
all("select").forEach((menu) => (menu.onchange = () => (menu.form.inference?.remove(), menu.form.submit())));
all("textarea").forEach((editor) => (editor.onkeydown = (key) => void (key.key === "Enter" && (key.ctrlKey || key.metaKey) && editor.form.submit())));
all(".timeline").forEach((element) => new Timeline(element, showTip));
followAddress();
