"use strict";
// Sorting, filtering and paging. Without this script every row simply shows.
const PAGE = 10;
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

function element(tag, parent, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function sortKey(cell, numeric) {
  if (!numeric) return cell.textContent;
  return cell.dataset.value === undefined ? -Number.MAX_VALUE : Number(cell.dataset.value);
}

for (const box of document.querySelectorAll(".table")) {
  const body = box.querySelector("tbody");
  const headers = [...box.querySelectorAll("th")];
  const rows = [...body.rows].map((node) => ({
    node,
    text: [...node.cells].map((cell) => cell.textContent).join("\n").toLowerCase(),
  }));
  let limit = rows.length > 1.5 * PAGE ? PAGE : rows.length;
  let words = [];
  let status, more;

  const show = () => {
    let matches = 0;
    for (const row of rows) {
      const match = words.every((word) => row.text.includes(word));
      row.node.hidden = !match || ++matches > limit;
    }
    if (!status) return;
    const noun = words.length ? "matching rows" : "rows";
    const shown = Math.min(limit, matches).toLocaleString("en");
    status.textContent = `Showing ${shown} of ${matches.toLocaleString("en")} ${noun}`;
    more.hidden = matches <= limit;
  };

  if (rows.length > PAGE) {
    const filter = element("input", box.querySelector(".table-head"), {
      type: "search",
      placeholder: "Filter rows",
      ariaLabel: `Filter: ${box.querySelector("h4").textContent}`,
    });
    filter.addEventListener("input", () => {
      words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
      show();
    });
    const foot = element("div", box, { className: "table-foot" });
    box.querySelector(".scroll").after(foot);
    status = element("span", foot, { role: "status" });
    more = element("button", foot, { type: "button", textContent: "Show more" });
    more.addEventListener("click", () => {
      limit *= 5;
      show();
    });
  }

  headers.forEach((header, column) => {
    const title = header.textContent;
    header.textContent = "";
    element("button", header, { type: "button", textContent: title });
    header.addEventListener("click", () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      const numeric = header.classList.contains("num");
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      for (const row of rows) row.key = sortKey(row.node.cells[column], numeric);
      rows.sort((a, b) => sign * (numeric ? a.key - b.key : collator.compare(a.key, b.key)));
      body.append(...rows.map((row) => row.node));
      show();
    });
  });
  box.classList.add("paged");
  show();
}
