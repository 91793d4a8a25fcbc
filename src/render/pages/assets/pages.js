// Themes, tooltips, menus and the editor; and drawing the page from its address.

// The server takes no longer address.
const LONGEST_ADDRESS = 60000;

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

// An arrow key only moves through a closed menu. Enter, or a choice from the open one, follows it.
function setUpMenu(menu) {
  let movedAt = -Infinity;
  const shown = menu.querySelector("[selected]") ?? menu.options[0];
  const follow = () => shown.selected || location.assign(menu.selectedOptions[0].dataset.address);
  menu.onkeydown = (key) => {
    movedAt = ["Enter", " ", "F4"].includes(key.key) || key.altKey ? -Infinity : performance.now();
    if (key.key === "Enter" && !shown.selected) key.preventDefault(), follow();
  };
  menu.onchange = () => performance.now() - movedAt < 200 || follow();
  menu.onblur = menu.redraw = () => (shown.selected = true);
}

function setUpEditor(form) {
  const editor = form.q;
  editor.onkeydown = (key) => void (key.key === "Enter" && (key.ctrlKey || key.metaKey) && form.requestSubmit());
  editor.oninput = () => editor.setCustomValidity("");
  form.onsubmit = (event) => {
    const schema = state.read().get("search.schema");
    form.action = schema ? `sql#${new URLSearchParams({ "search.schema": schema })}` : "sql";
    if (new URLSearchParams(new FormData(form)).toString().length < LONGEST_ADDRESS) return;
    event.preventDefault();
    editor.setCustomValidity("This query is too long for an address. Save it to a file, and run it with `vaisql query < FILE`.");
    editor.reportValidity();
  };
}

// `page` picks among the pages of an exported file.
function followAddress() {
  const wanted = state.read();
  const pages = all("main");
  const page = pages.find((it) => it.dataset.page === wanted.get("page")) ?? pages[0];
  if (page.hidden) scrollTo(0, 0);
  pages.forEach((it) => (it.hidden = it !== page));
  all("nav a").forEach((tab) => (tab.ariaCurrent = tab.dataset.page === page.dataset.page ? "page" : null));
  timelines.forEach((timeline) => timeline.follow());
  drawTables(page);
  if (wanted.has("find")) page.querySelector(".found")?.closest(".panel").scrollIntoView();
}

const timelines = all(".timeline").map((element) => new Timeline(element, showTip));
setUpTheme();
setUpTables();
all("select").forEach(setUpMenu);
all("#editor").forEach(setUpEditor);
addEventListener("pointermove", (event) => event.target.tagName === "CANVAS" || showTip(event.target.closest?.("[data-tip]")?.dataset.tip, event));
document.body.addEventListener("focusin", ({ target }) => {
  const box = target.getBoundingClientRect();
  showTip(target.dataset.tip, { clientX: box.left, clientY: box.bottom });
});
addEventListener("hashchange", followAddress);
// A page that the browser has kept for Back still has what was last chosen or typed, which is what led away from it.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  all("form").forEach((form) => form.reset());
  all("select").forEach((menu) => menu.redraw());
  followAddress();
});
followAddress();
