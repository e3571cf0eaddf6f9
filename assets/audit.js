"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Choices. A lesson may be on the page twice, so they are kept by its skill and id.
const KEYS = { s: "skip", a: "approve", r: "reject", t: "retire", d: "dismiss", e: "reword" };
const storeName = `learnings ${byId("apply").textContent}`;
const copies = new Map();
let choices = {};
try {
  choices = JSON.parse(localStorage.getItem(storeName)) ?? {};
} catch {} // storage may be off; the choices then last as long as the page

const textOf = (lesson) => lesson.querySelector(".text").textContent;
const stateOf = ({ dataset }) => `${dataset.state} ${dataset.version}`;
const isApproving = (ref) => ["approve", "reword"].includes(choices[ref]?.action);

for (const lesson of all(".lesson")) {
  const { ref, state, open } = lesson.dataset;
  if (open === undefined && state === "retired") continue;
  copies.set(ref, [...(copies.get(ref) ?? []), lesson]);
  const actions = Object.values(KEYS).filter(
    (action) => open !== undefined || (action !== "dismiss" && (action !== "approve" || state !== "approved")),
  );
  if (lesson.previousElementSibling && lesson.closest("article")) actions.push("join");
  const bar = make("div", { className: "choices", role: "group" });
  bar.append(...actions.map((action) => make("button", { textContent: action, value: action })));
  lesson.append(bar);
  lesson.tabIndex = -1;
}

function choose(lesson, action) {
  const { ref } = lesson.dataset;
  const head = action === "join" ? lesson.parentElement.firstElementChild : null;
  // Neither side of a dispute can stand for both.
  const joint = head && lesson.closest("article").querySelector(".conflict, .disputed") ? "reword" : "approve";
  if (head && !isApproving(head.dataset.ref)) choose(head, joint);
  const text = action === "reword" ? (choices[ref]?.text ?? textOf(lesson)) : undefined;
  choices[ref] = { action, state: stateOf(lesson), text, head: head?.dataset.ref };
  update();
  if (action === "reword") lesson.querySelector("input").focus();
}

function draw(lesson, choice) {
  const action = choice?.action ?? "skip";
  if (lesson.dataset.choice === action) return;
  lesson.dataset.choice = action;
  for (const button of all("button", lesson)) button.setAttribute("aria-pressed", button.value === action);
  lesson.querySelector("input")?.remove();
  if (action === "reword") lesson.append(make("input", { value: choice.text, ariaLabel: "New wording" }));
}

function update() {
  // A choice lapses once its lesson has changed, or the lesson that it joins is not approved.
  for (const [ref, { action, state, head }] of Object.entries(choices)) {
    const isCurrent = copies.has(ref) && stateOf(copies.get(ref)[0]) === state && (!head || isApproving(head));
    if (action === "skip" || !isCurrent) delete choices[ref];
  }
  const line = (ref) => `${choices[ref].action} ${ref} ${choices[ref].text ?? textOf(copies.get(ref)[0])}\n`;
  const chosen = [...copies.keys()].filter((ref) => choices[ref]);
  const joined = chosen.filter((ref) => choices[ref].head);
  const versions = chosen.map((ref) => copies.get(ref)[0].dataset.version).filter(Boolean);
  byId("plan").value = chosen
    .filter((ref) => !choices[ref].head)
    .flatMap((ref) => [ref, ...joined.filter((other) => choices[other].head === ref)])
    .map(line)
    .concat(chosen.length ? `${[byId("plan").dataset.known, ...versions].join(" ")}\n` : [])
    .join("");
  byId("decided").textContent = `${chosen.length} decided`;
  for (const id of ["copy", "save", "clear"]) byId(id).disabled = !chosen.length;
  for (const [ref, lessons] of copies) for (const lesson of lessons) draw(lesson, choices[ref]);
  try {
    localStorage.setItem(storeName, JSON.stringify(choices));
  } catch {}
}
update();

async function copy(button, text) {
  const label = button.textContent;
  await navigator.clipboard.writeText(text);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label === "Copied" ? "Copy" : label), 1500);
}

byId("copy").addEventListener("click", ({ target }) => {
  byId("drawer").open = true;
  byId("plan").select();
  copy(target, byId("plan").value);
});
byId("save").addEventListener("click", () => {
  byId("drawer").open = true;
  const href = URL.createObjectURL(new Blob([byId("plan").value], { type: "text/plain" }));
  make("a", { href, download: "learnings-plan.txt" }).click();
});
byId("clear").addEventListener("click", () => {
  if (!confirm("Clear every choice?")) return;
  choices = {};
  update();
});

document.addEventListener("input", ({ target }) => {
  const lesson = target.closest(".lesson");
  if (!lesson) return;
  choices[lesson.dataset.ref].text = target.value;
  for (const other of copies.get(lesson.dataset.ref)) other.querySelector("input").value = target.value;
  update();
});

function openRow(button, open) {
  button.setAttribute("aria-expanded", open);
  button.closest("tr").nextElementSibling.hidden = !open;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".choices button")) choose(target.closest(".lesson"), target.value);
  if (target.matches("tbody th button")) openRow(target, target.getAttribute("aria-expanded") === "false");
  if (target.matches(".command button")) {
    getSelection().selectAllChildren(target.previousElementSibling);
    copy(target, target.previousElementSibling.textContent);
  }
});

// The keyboard.
function step(from, by) {
  const shown = all(".lesson[tabindex]").filter((lesson) => !lesson.closest("[hidden]"));
  const next = shown[shown.indexOf(from) + by];
  next?.closest("details")?.setAttribute("open", "");
  next?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const lesson = target.closest(".lesson");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input, textarea")) {
    if (key === "Enter" || key === "Escape") lesson ? lesson.focus() : step(null, 1);
    return;
  }
  if (key === "/") byId("search").focus();
  else if (key === "j" || key === "k") step(lesson, key === "j" ? 1 : -1);
  else if (key === "p") {
    byId("drawer").open = true;
    byId("copy").focus();
  } else if (lesson?.querySelector(`button[value="${KEYS[key]}"]`)) {
    choose(lesson, KEYS[key]);
    if (key !== "e") step(lesson, 1);
  } else return;
  event.preventDefault();
});

// The search looks at names, ids and lessons, and at nothing that the page itself says.
const items = all("[data-item]").map((node) => [node, all("[data-find]", node).map((one) => one.textContent).join(" ").toLowerCase()]);
const groups = all(".group").map((node) => [node, node.open]);
byId("search").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const [node, text] of items) node.hidden = !words.every((word) => text.includes(word));
  for (const [group, wasOpen] of groups) {
    const shown = all("[data-item]:not([hidden])", group).length;
    group.querySelector(".count").textContent = shown;
    group.hidden = !shown;
    group.open = words.length ? shown <= 10 : wasOpen;
  }
  const skills = all("tbody:not([hidden])").length;
  byId("matches").textContent = words.length ? `Skills that match: ${skills}` : "";
});

all("thead th").forEach((header, column, headers) => {
  header.firstElementChild.addEventListener("click", () => {
    // Names sort from A. Everything else starts with the largest, which needs a look first.
    const sorted = header.getAttribute("aria-sort");
    const ascending = sorted ? sorted === "descending" : column === 0;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const value = ({ rows }) => rows[0].cells[column].dataset.value ?? rows[0].cells[column].textContent;
    const { compare } = new Intl.Collator("en", { numeric: true });
    header.closest("table").append(...all("tbody").sort((a, b) => compare(value(a), value(b)) * (ascending ? 1 : -1)));
  });
});

const { dataset } = document.documentElement;
dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
byId("theme").addEventListener("click", () => (dataset.theme = dataset.theme === "dark" ? "light" : "dark"));
