// Sorting and searching. `sort.PANEL` is a column, with `-` before it for descending. `search.PANEL` is what was typed,
// and `find` is the exact name that a link gave, so that `conv1` does not bring `conv10` along.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const keyOf = (kind, control) => `${kind}.${control.closest(".panel").id}`;
const collator = new Intl.Collator(undefined, { numeric: true });

// What was not measured always comes last.
function sort(table, wanted) {
  const body = table.tBodies[0];
  table.original ??= [...body.rows];
  if ((table.sortedBy ?? null) === wanted) return;
  table.sortedBy = wanted;
  const [headings, isDescending] = [all("th[data-column]", table), wanted?.startsWith("-")];
  const heading = headings.find((it) => it.dataset.column === wanted?.slice(+isDescending));
  headings.forEach((it) => (it.ariaSort = it === heading ? (isDescending ? "descending" : "ascending") : null));
  const order = (a, b) => (heading.classList.contains("number") ? a.dataset.value - b.dataset.value : collator.compare(a.textContent, b.textContent));
  const byCell = (a, b) => a.classList.contains("null") - b.classList.contains("null") || (isDescending ? order(b, a) : order(a, b));
  body.append(...(heading ? table.original.toSorted((a, b) => byCell(a.cells[heading.cellIndex], b.cells[heading.cellIndex])) : table.original));
}

function search(box, text, isExact) {
  if (box.value !== text) box.value = text;
  const [wanted, panel] = [text.toLowerCase(), box.closest(".panel")];
  const rows = all("tbody tr, .scroll details", panel);
  const texts = (row) => [...row.children].map((cell) => cell.textContent.toLowerCase());
  for (const row of rows) row.hidden = !texts(row).some((text) => (isExact ? text === wanted : text.includes(wanted)));
  const left = rows.filter((row) => !row.hidden);
  if (box.nextElementSibling) box.nextElementSibling.value = wanted && `${left.length} of ${rows.length}`;

  // A chart stays while one of its runs does.
  const runOf = (link) => ["candidate", "run"].map((name) => new URLSearchParams(link.getAttribute("href").split("?")[1]).get(name)).find(Boolean);
  const charts = all(`[data-follows="${panel.id}"] .group`);
  const runs = new Set(charts.length ? left.flatMap((row) => all("a", row)).map(runOf) : []);
  for (const chart of charts) chart.hidden = !!wanted && !all("a[href]", chart).some((dot) => runs.has(runOf(dot)));
}

function drawTables(page) {
  const wanted = state.read();
  all("table", page).forEach((table) => sort(table, wanted.get(keyOf("sort", table))));
  for (const box of all("input[type=search]", page)) {
    const exact = box.closest(".found") && wanted.get("find");
    search(box, exact || (wanted.get(keyOf("search", box)) ?? ""), !!exact);
  }
}

function setUpTables() {
  const change = (control, changes) => (state.write(changes), drawTables(control.closest("main")));
  for (const heading of all("th[data-column]")) {
    // Numbers go from high to low first, and text from A to Z.
    const isNextDescending = () => (heading.ariaSort ? heading.ariaSort === "ascending" : heading.classList.contains("number"));
    heading.firstChild.onclick = () => change(heading, { [keyOf("sort", heading)]: (isNextDescending() ? "-" : "") + heading.dataset.column });
  }
  for (const box of all("input[type=search]")) box.oninput = () => change(box, { [keyOf("search", box)]: box.value, ...(box.closest(".found") && { find: "" }) });
}
