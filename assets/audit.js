"use strict";
const root = document.documentElement;
const search = document.getElementById("search");
const items = [...document.querySelectorAll("[data-item]")].map((node) => [node, node.textContent.toLowerCase()]);
const groups = [...document.querySelectorAll(".group")].map((node) => [node, node.open]);

root.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
document.getElementById("theme").addEventListener("click", () => {
  root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
});

search.addEventListener("input", () => {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const [node, text] of items) node.hidden = !words.every((word) => text.includes(word));
  for (const [group, wasOpen] of groups) {
    const shown = group.querySelectorAll("[data-item]:not([hidden])").length;
    group.querySelector(".count").textContent = shown;
    group.open = words.length ? shown > 0 && shown <= 50 : wasOpen;
  }
  const total = items.filter(([node]) => !node.hidden).length;
  document.getElementById("matches").textContent = words.length ? `Matches: ${total}` : "";
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});

document.querySelectorAll("thead th").forEach((header, column, headers) => {
  header.firstElementChild.addEventListener("click", () => {
    // Names sort from A. Everything else starts with the largest, which needs a look first.
    const sorted = header.getAttribute("aria-sort");
    const ascending = sorted ? sorted === "descending" : column === 0;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const body = document.querySelector("tbody");
    const value = (row) => row.cells[column].dataset.value ?? row.cells[column].textContent;
    const { compare } = new Intl.Collator("en", { numeric: true });
    body.append(...[...body.rows].sort((a, b) => compare(value(a), value(b)) * (ascending ? 1 : -1)));
  });
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".command button")) return;
  const code = target.previousElementSibling;
  getSelection().selectAllChildren(code);
  await navigator.clipboard.writeText(code.textContent);
  target.textContent = "Copied";
});
