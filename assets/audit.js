"use strict";
// The review page. Each choice is stored under a name of its own, so that no page or tab can
// overwrite what another one keeps. `refresh` works out everything else from the stored choices.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// ---- The lessons

const page = JSON.parse(byId("data").textContent); // see ui/page_data.py

// A lesson's key is its home and its id. The ids that it had before lead to it too.
const lessonsByKey = new Map();
for (const lesson of page.lessons) {
  lesson.key = `${lesson.home} ${lesson.id}`;
  for (const id of lesson.ids) lessonsByKey.set(`${lesson.home} ${id}`, lesson);
}
for (const lesson of page.lessons) lessonsByKey.set(lesson.key, lesson);

// A lesson can have several rows: one in each card that is about it, and one under its home.
const rows = all(".lesson");
const lessonIn = (row) => lessonsByKey.get(row.dataset.key);
const kindOfCard = (row) => row.closest("article")?.dataset.kind;

/** The lesson that a stored key means, even if it has since moved to another home on this page. */
function findLesson(key) {
  if (lessonsByKey.has(key)) return lessonsByKey.get(key);
  const [, id] = key.split(" ");
  return page.lessons.find((lesson) => lesson.id === id && lesson.last?.action === "move");
}

// ---- Storage

const CHOICE = "learnings choice ";
const NEWEST_PAGE = `learnings newest ${page.root}`;
const PLAN_TAKEN = `learnings taken ${page.root}`;
let stored = new Map();

function readStorage() {
  try {
    stored = new Map(Object.entries(localStorage).filter(([name]) => name.startsWith("learnings ")));
  } catch {
    byId("unkept").hidden = false;
  }
}

function recall(name) {
  try {
    return JSON.parse(stored.get(name) ?? "null");
  } catch {
    return null;
  }
}

/** Store a value, or remove it if it is null. With storage off, it lasts as long as the page. */
function remember(name, value) {
  const text = JSON.stringify(value);
  if (value === null) stored.delete(name);
  else stored.set(name, text);
  try {
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, text);
  } catch {
    byId("unkept").hidden = false;
  }
}

/** Take over the choices that the page of 0.2.0 kept, all in one value, for this folder. */
function adoptOldChoices() {
  const ending = ` review ${page.root} --from learnings-plan.txt`;
  const homes = new Map(Object.entries(page.homes).map(([key, home]) => [home.name, key]));

  function keyOf(reference) {
    const space = reference.lastIndexOf(" ");
    const home = homes.get(reference.slice(0, space));
    return home && `${home} ${reference.slice(space + 1)}`;
  }

  for (const name of [...stored.keys()].filter((name) => name.endsWith(ending))) {
    const old = recall(name) ?? {};
    for (const [reference, { action, state, text, head }] of Object.entries(old)) {
      const key = keyOf(reference);
      if (!key) continue; // it waits for a page that shows its home
      const lesson = findLesson(key);
      const choice = { action, text, head: head && keyOf(head), written: 0 };
      if (state.startsWith(lesson?.state)) choice.decided = lesson.last?.call; // not carried out yet
      if (lesson && state === `${lesson.state} ${lesson.version}`) {
        Object.assign(choice, asSeenNow(lesson, choice.head));
      }
      if (!stored.has(CHOICE + key)) remember(CHOICE + key, choice);
      delete old[reference];
    }
    remember(name, Object.keys(old).length ? old : null);
  }
}

// ---- Choices
//
// A choice is {action, text, to, head, before}: `text` is a rewording, `to` is where a move goes,
// `head` is the key of the lesson that this one joins, and `before` is the action that the join
// took the place of. `asSeenNow` adds what it was made on.

let choices = new Map(); // those that hold, by lesson
let changes = []; // those whose lesson has changed, as {name, choice, lesson}
let joiners = new Map(); // the lessons that join each head

function asSeenNow(lesson, head) {
  const stamps = head ? [lesson.stamp, findLesson(head)?.stamp] : [lesson.stamp];
  return {
    seen: stamps.join(" "),
    wording: lesson.wording,
    decided: lesson.last?.call,
    written: page.written,
  };
}

const evenlySpaced = (text) => text.trim().replace(/\s+/g, " ");
const sameWords = (a, b) => evenlySpaced(a).replace(/[.。]$/, "") === evenlySpaced(b).replace(/[.。]$/, "");

/** Tell whether a decision has done what the choice asks for, since it was made. */
function isCarriedOut(choice, lesson) {
  if (!lesson) {
    return choice.action === "move" && !Object.values(page.homes).some((home) => home.name === choice.to);
  }
  if (!lesson.last || lesson.last.call === choice.decided) return false;
  if (choice.action === "join") return lesson === findLesson(choice.head);
  if (choice.action === "reword" || choice.action === "skip") {
    return lesson.state === "approved" && sameWords(choice.text ?? "", lesson.words);
  }
  if (choice.action !== lesson.last.action) return false;
  if (choice.action === "move") return page.homes[lesson.home].name === choice.to;
  if (choice.action !== "approve" || !choice.wording) return true;
  return choice.wording === lesson.wording || sameWords(choice.text ?? "", lesson.words);
}

function sortChoices() {
  choices = new Map();
  changes = [];
  joiners = new Map();
  for (const name of [...stored.keys()].filter((name) => name.startsWith(CHOICE))) {
    const key = name.slice(CHOICE.length);
    const choice = recall(name);
    if (!choice || !(key.split(" ")[0] in page.homes)) continue;
    const lesson = findLesson(key);
    if (lesson && choice.seen === asSeenNow(lesson, choice.head).seen) {
      choices.set(lesson, { ...choice, name });
    } else if (choice.written > page.written) {
      continue; // it is this page that is out of date
    } else if (isCarriedOut(choice, lesson)) {
      remember(name, null);
    } else {
      changes.push({ name, choice, lesson });
    }
  }
  for (const [lesson, choice] of choices) {
    if (choice.action !== "join") continue;
    const head = findLesson(choice.head);
    joiners.set(head, [...joinersOf(head), lesson]);
  }
}

const joinersOf = (lesson) => joiners.get(lesson) ?? [];
const needsNewWords = (lesson) => joinersOf(lesson).some((other) => other.opposes.includes(lesson.id));
const textOf = (lesson) => choices.get(lesson)?.text ?? lesson.words;

/** A lesson is approved while another joins it. Its own choice waits underneath. */
function actionOf(lesson) {
  const own = choices.get(lesson)?.action ?? "skip";
  if (!joinersOf(lesson).length) return own;
  return own === "reword" || needsNewWords(lesson) ? "reword" : "approve";
}

/** Replace whatever was chosen for a lesson. Typed words stay, unless `choice` is null. */
function setChoice(lesson, choice) {
  const change = changes.find((change) => change.lesson === lesson);
  const earlier = choices.get(lesson) ?? (change && { ...change.choice, name: change.name });
  if (earlier && earlier.name !== CHOICE + lesson.key) remember(earlier.name, null);
  const value = choice && { text: earlier?.text, ...choice, ...asSeenNow(lesson, choice.head) };
  remember(CHOICE + lesson.key, value);
}

function choose(row, action) {
  const lesson = lessonIn(row);
  const inCard = [...row.parentElement.children].map(lessonIn);
  if (action === "approve" || action === "reword") {
    setChoice(lesson, { action: actionOf(lesson) === "reword" ? "reword" : action });
    if (kindOfCard(row) === "promote") takeAlong(lesson, inCard);
  } else {
    joinersOf(lesson).forEach(release);
    sortChoices();
    if (action === "join") setChoice(lesson, { action, head: headOf(inCard[0]).key });
    else if (action === "move") setChoice(lesson, { action, to: choices.get(lesson)?.to });
    else setChoice(lesson, action === "skip" ? null : { action });
  }
  refresh();
}

function headOf(lesson) {
  return actionOf(lesson) === "join" ? findLesson(choices.get(lesson).head) : lesson;
}

/** The wordings in a promotion are one lesson, so the others join the one that is approved. */
function takeAlong(head, inCard) {
  const free = inCard.filter((other) => ["skip", "approve", "reword", "join"].includes(actionOf(other)));
  for (const other of free.flatMap((other) => [other, ...joinersOf(other)])) {
    const own = choices.get(other);
    const before = own?.action === "join" ? own.before : own?.action;
    if (other !== head) setChoice(other, { action: "join", head: head.key, before });
  }
}

/** Give a lesson that was joined to another the choice, and the typed words, that it had before. */
function release(lesson) {
  const { before = "skip", text } = choices.get(lesson);
  setChoice(lesson, before === "skip" && !text ? null : { action: before });
}

// ---- Checking a rewording, by the rules of storage/wording.py

const HIDDEN =
  /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0]|(?![\u200c\u200d])\p{Cf}/u;
const STRAY_JOINER = /(^|[ -~])[\u200c\u200d]($|[ -~])|[\u200c\u200d]{2}/u;
const ID_TAG = /\(id [0-9a-f]{7,12}, seen \d+[^)]* since [^)]*\d\)/i;
const OPENING_TAG = /^[[(]superseded/i;
const CLOSING_TAG = /\((auto|(confirms|conflicts|supersedes) [0-9a-f]{7,12}|seen \d+.* since .*\d)\)$/i;

function countSentences(text) {
  const words = text.split(" ");
  let count = 1 + (text.match(/[。！？]+(?=[^。！？」）])/g)?.length ?? 0);
  let inCode = false;
  for (const [index, word] of words.slice(0, -1).entries()) {
    if (word.split("`").length % 2 === 0) inCode = !inCode;
    const bare = word.replace(/["')”’]+$/, "");
    const name = bare
      .replace(/[.!?]+$/, "")
      .replace(/^\(+/, "")
      .toLowerCase();
    const ends = /[.!?]$/.test(bare) && !bare.endsWith("..") && !inCode;
    const startsAnother = /^\p{Lu}/u.test(words[index + 1]) || name.length > 1;
    if (ends && startsAnother && !page.abbreviations.includes(name)) count += 1;
  }
  return count;
}

function problemWithText(typed) {
  const text = evenlySpaced(typed);
  const length = [...text].length;
  const sentences = countSentences(text);
  const codeSpans = typed
    .split("`")
    .slice(0, -1)
    .filter((_, index) => index % 2 === 1);
  if (!text) return "Say what was learned.";
  if (HIDDEN.test(typed) || STRAY_JOINER.test(typed)) return "It holds a tab or an invisible character.";
  if (length > page.longest) return `It has ${length} characters, and the limit is ${page.longest}.`;
  if (sentences > page.sentences) return `It has ${sentences} sentences, and the limit is ${page.sentences}.`;
  if (codeSpans.some((code) => code.includes("  "))) return "A file cannot keep two spaces inside backticks.";
  if ([ID_TAG, OPENING_TAG, CLOSING_TAG].some((tag) => tag.test(text)))
    return "Its brackets would be read as a tag.";
  return "";
}

/** Why a lesson's choice cannot go into the plan yet, or "" if it can. */
function problemOf(lesson) {
  const action = actionOf(lesson);
  if (action === "move" && !choices.get(lesson).to) return "Choose its new home.";
  if (action !== "reword") return "";
  if (!sameWords(textOf(lesson), lesson.words)) return problemWithText(textOf(lesson));
  return needsNewWords(lesson) ? "The two disagree, so say in new words what holds." : "";
}

// ---- The plan

function planLine(lesson) {
  const action = actionOf(lesson);
  const verb = action === "move" ? `move:${choices.get(lesson).to}` : action;
  const words = action === "reword" ? evenlySpaced(textOf(lesson)) : lesson.words;
  return `${verb} ${lesson.reference} ${words}`;
}

/** A sentence for each home that the plan would take past its cap of approved lessons. */
function capWarnings(planned) {
  const homes = Object.values(page.homes);
  const growth = new Map();
  const add = (home, number) => growth.set(home, (growth.get(home) ?? 0) + number);
  for (const lesson of planned) {
    const action = actionOf(lesson);
    const home = page.homes[lesson.home];
    if (lesson.state === "approved" && action !== "dismiss") add(home, -1);
    if (action === "approve" || action === "reword") add(home, 1);
    if (lesson.state === "approved" && action === "move") {
      add(
        homes.find((other) => other.name === choices.get(lesson).to),
        1,
      );
    }
  }
  return homes
    .filter((home) => growth.get(home) > Math.max(0, page.cap - home.approved))
    .map((home) => {
      const total = home.approved + growth.get(home);
      return `${home.label} would have ${total} approved lessons, and the cap is ${page.cap}. Retire some under “All lessons”.`;
    });
}

function drawPlan() {
  const inPageOrder = [...new Set(rows.map(lessonIn))];
  const chosen = inPageOrder.filter((lesson) => !["skip", "join"].includes(actionOf(lesson)));
  const unfinished = chosen.filter(problemOf);
  const planned = chosen.filter((lesson) => !problemOf(lesson)).flatMap((head) => [head, ...joinersOf(head)]);
  const versions = planned.map((lesson) => lesson.version).filter(Boolean);
  const lines = [
    "# From the page. Write it again once this plan is applied.",
    ...planned.map(planLine),
    [page.known, ...versions].join(" "),
  ];
  byId("plan").value = planned.length ? `${lines.join("\n")}\n` : "";
  byId("decided").textContent = `${planned.length} decided`;

  const overCap = capWarnings(planned);
  const leftOut = unfinished.map((lesson) => `${lesson.id} is left out. ${problemOf(lesson)}`);
  byId("warnings").replaceChildren(...[...leftOut, ...overCap].map((text) => make("li", {}, text)));
  const attention = [];
  if (unfinished.length) attention.push(`${unfinished.length} unfinished`);
  if (changes.length) attention.push(`${changes.length} changed`);
  if (overCap.length) attention.push("over the cap");
  byId("attention").textContent = attention.join(", ");

  byId("copy").disabled = byId("save").disabled = !planned.length;
  byId("clear").disabled = !choices.size && !changes.length;
  byId("again").hidden = recall(PLAN_TAKEN) !== page.written;
}

// ---- Drawing the choices

const destinationsOf = (lesson) =>
  page.destinations.filter((home) => home.name !== page.homes[lesson.home].name);

function actionsIn(row) {
  const lesson = lessonIn(row);
  const chosen = actionOf(lesson);
  const kind = kindOfCard(row);
  const actions = lesson.actions.filter((action) => {
    if (action === "join") return kind && row.previousElementSibling;
    if (action === "move") return destinationsOf(lesson).length > 0;
    // Retiring is for a lesson that has been of use. `t` and the list under its home still do it.
    if (action === "retire" && lesson.state === "unreviewed") return [undefined, "stale"].includes(kind);
    return true;
  });
  return chosen === "skip" ? actions : [...new Set([...actions, chosen, "skip"])];
}

function explain(row, action) {
  const lesson = lessonIn(row);
  const isPromotion = kindOfCard(row) === "promote" && row.parentElement.children.length > 1;
  if (action === "skip") return "undecided";
  if (action === "join" && actionOf(lesson) === "join") return `one with ${headOf(lesson).id}`;
  if (action === "approve" && actionOf(lesson) === "reword") return "in the new words";
  if (action === "approve" && isPromotion) return "as one, like this";
  if (action === "approve" && lesson.state === "approved") return "keep it as it is";
  return page.does[action];
}

function drawButtons(row) {
  const bar = row.querySelector(".choices");
  const actions = actionsIn(row);
  for (const button of all("button", bar)) {
    if (!actions.includes(button.value)) button.remove();
  }
  for (const action of actions) {
    const button =
      bar.querySelector(`[value="${action}"]`) ??
      bar.appendChild(
        make("button", { value: action, ariaLabel: action }, make("b", {}, action), make("small", {})),
      );
    button.ariaPressed = action === row.dataset.choice;
    button.ariaDescription = button.lastChild.textContent = explain(row, action);
  }
}

function makeField(lesson, action) {
  if (action === "reword") return make("input", { ariaLabel: "New wording" });
  const options = destinationsOf(lesson).map((home) => new Option(home.label, home.name));
  return make("select", { ariaLabel: "New home" }, new Option("Choose a home…", ""), ...options);
}

function drawRow(row) {
  const lesson = lessonIn(row);
  const action = actionOf(lesson);
  if (!row.dataset.choice) {
    row.tabIndex = -1;
    row.append(
      make("div", { className: "choices", role: "group" }),
      make("p", { className: "problem", role: "status" }),
    );
  }
  if (row.dataset.choice !== action) {
    row.dataset.choice = action;
    row.querySelector("input, select")?.remove();
    if (action === "reword" || action === "move") row.lastChild.before(makeField(lesson, action));
  }
  drawButtons(row);
  const change = changes.find((change) => change.lesson === lesson);
  row.lastChild.textContent = change ? `Changed since you chose ${change.choice.action}.` : problemOf(lesson);
  const field = row.querySelector("input, select");
  if (field) {
    const value = action === "reword" ? textOf(lesson) : (choices.get(lesson).to ?? "");
    if (field.value !== value) field.value = value; // setting it would move the caret
    field.ariaInvalid = Boolean(problemOf(lesson));
  }
}

function describeChange(name, choice, lesson) {
  if (!lesson) return "It is no longer in this home.";
  if (!name.startsWith(CHOICE + lesson.home)) return "It has moved to this home.";
  if (choice.seen?.startsWith(lesson.stamp)) return "The lesson that it was to join has changed.";
  return `It is ${lesson.state} now${lesson.facts ? `: ${lesson.facts}` : ""}.`;
}

function makeChangeCard({ name, choice, lesson }) {
  const [homeKey, id] = name.slice(CHOICE.length).split(" ");
  const home = page.homes[lesson?.home ?? homeKey];
  const action = choice.action === "skip" ? "reword" : choice.action;
  const typed = action === "reword" && choice.text ? `: “${choice.text}”` : ".";
  const buttons = make("div", { className: "tools" });

  function addButton(label, act) {
    const onclick = () => {
      act();
      refresh();
    };
    buttons.append(make("button", { onclick }, label));
  }

  const head = choice.head && findLesson(choice.head);
  const canJoin = head?.actions.includes("reword") && head.home === lesson?.home && head !== lesson;
  if (lesson?.actions.includes(action) && (action !== "join" || canJoin)) {
    addButton("Keep my choice", () => {
      remember(name, null);
      setChoice(lesson, choice);
    });
  }
  addButton("Discard", () => remember(name, null));
  return make(
    "article",
    {},
    make("h3", {}, `${home.label} `, make("code", { className: "muted" }, lesson?.id ?? id)),
    make("p", {}, lesson?.words ?? ""),
    make("p", { className: "muted" }, describeChange(name, choice, lesson)),
    make("p", {}, "You chose ", make("b", {}, action), typed),
    buttons,
  );
}

/** Rows in a closed group or home get their buttons when it opens: there can be thousands. */
const isShown = (row) => !row.closest("[hidden], details:not([open])");

function refresh() {
  sortChoices();
  rows.filter(isShown).forEach(drawRow);
  const position = (change) => page.lessons.indexOf(change.lesson);
  changes.sort((a, b) => position(a) - position(b));
  byId("changes").replaceChildren(...changes.map(makeChangeCard));
  byId("changed").hidden = !changes.length;
  byId("older").hidden = recall(NEWEST_PAGE) <= page.written;
  drawPlan();
}

// ---- The mouse, and typing

let cursor = null; // the row that the person is at, even while the focus is elsewhere

function act(row, action) {
  choose(row, action);
  const needingWords = [...row.parentElement.children].find(
    (other) => action === "join" && other.dataset.choice === "reword",
  );
  const field = action === "approve" ? null : (needingWords ?? row).querySelector("input, select");
  (field ?? row).focus();
  return Boolean(field);
}

async function copy(button, text) {
  await navigator.clipboard.writeText(text);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function takePlan() {
  byId("drawer").open = true;
  remember(PLAN_TAKEN, page.written);
  refresh();
  return byId("plan").value;
}

byId("copy").addEventListener("click", () => copy(byId("copy"), takePlan()));
byId("plan").addEventListener("copy", takePlan);
byId("save").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([takePlan()], { type: "text/plain" }));
  make("a", { href, download: "learnings-plan.txt" }).click();
});
byId("clear").addEventListener("click", () => {
  if (!confirm("Clear every choice on this page?")) return;
  for (const { name } of [...choices.values(), ...changes]) remember(name, null);
  refresh();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches(".choices button")) {
    act(button.closest(".lesson"), button.value);
  } else if (button?.matches("tbody th button")) {
    const lessons = button.closest("tr").nextElementSibling;
    lessons.hidden = !lessons.hidden;
    button.ariaExpanded = !lessons.hidden;
    refresh();
  } else if (button?.matches(".command button")) {
    getSelection().selectAllChildren(button.previousElementSibling);
    copy(button, button.previousElementSibling.textContent);
  }
});

document.addEventListener("input", ({ target }) => {
  const row = target.closest(".lesson");
  if (!row) return;
  const lesson = lessonIn(row);
  const { action = "skip", to } = choices.get(lesson) ?? {};
  setChoice(
    lesson,
    target.matches("select") ? { action, to: target.value } : { action, to, text: target.value },
  );
  refresh();
});

document.addEventListener("focusin", ({ target }) => {
  cursor = target.closest(".lesson") ?? cursor;
});
for (const group of all(".group")) group.addEventListener("toggle", refresh);

// ---- The keyboard

const KEYS = {
  a: "approve",
  e: "reword",
  o: "join",
  r: "reject",
  t: "retire",
  m: "move",
  d: "dismiss",
  s: "skip",
};

function goTo(row) {
  if (!row) return;
  byId("drawer").open = false;
  row.closest("details")?.setAttribute("open", "");
  drawRow(row);
  row.focus();
  row.scrollIntoView({ block: "nearest" });
}

/** Go one row down or up from `row`, past those that `passes` picks. With no row, go to the first. */
function step(row, direction, passes = () => false) {
  const reachable = rows.filter((other) => !other.closest("[hidden]"));
  if (direction < 0) reachable.reverse();
  goTo(reachable.slice(reachable.indexOf(row) + 1).find((other) => !passes(other)));
}

function takesKey(row, key) {
  if (key === "t") return lessonIn(row).actions.includes("retire");
  return actionsIn(row).includes(KEYS[key]);
}

function pressInPage(key, row) {
  if (key === "/") {
    byId("search").focus();
  } else if (key === "p") {
    byId("drawer").open = !byId("drawer").open;
    if (byId("drawer").open) byId(byId("copy").disabled ? "plan" : "copy").focus();
    else goTo(cursor);
  } else if (key === "Escape") {
    byId("drawer").open = false;
  } else if (key === "j" || key === "k") {
    if (row) step(row, key === "j" ? 1 : -1);
    else if (cursor && !cursor.closest("[hidden]")) goTo(cursor);
    else step(null, 1);
  } else if (row && takesKey(row, key)) {
    const isTyping = act(row, KEYS[key]);
    const joinedHere = (other) =>
      other.parentElement === row.parentElement && other.dataset.choice === "join";
    if (!isTyping && !problemOf(lessonIn(row))) step(row, 1, joinedHere);
  } else if (row && key === "s") {
    step(row, 1);
  } else {
    return false;
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const row = target.closest(".lesson");
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (!target.matches("input, select")) {
    if (pressInPage(key, row)) event.preventDefault();
  } else if (key === "Enter" || key === "Escape") {
    event.preventDefault();
    if (row) row.focus();
    else step(null, 1);
  }
});

// Whatever is scrolled to stays clear of the footer, whose height changes.
new ResizeObserver(() => {
  document.documentElement.style.setProperty(
    "--footer",
    `${document.querySelector("footer").offsetHeight}px`,
  );
}).observe(document.querySelector("footer"));

// ---- Search, sorting and the theme

// The search looks at names, ids and lessons, and at nothing that the page itself says.
const searchable = all("[data-item]").map((item) => {
  const texts = all("[data-find]", item).map((part) => part.textContent);
  return { item, text: texts.join(" ").toLowerCase() };
});
const groups = all(".group").map((group) => ({ group, wasOpen: group.open }));
const MOST_OPENED_BY_SEARCH = 10;

byId("search").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { item, text } of searchable) item.hidden = !words.every((word) => text.includes(word));
  for (const { group, wasOpen } of groups) {
    const shown = all("[data-item]:not([hidden])", group).length;
    group.querySelector(".count").textContent = shown;
    group.hidden = !shown;
    group.open = words.length ? shown <= MOST_OPENED_BY_SEARCH : wasOpen;
  }
  byId("matches").textContent = words.length ? `Homes that match: ${all("tbody:not([hidden])").length}` : "";
  refresh();
});

function sortHomes(header) {
  // Names sort from A. Everything else starts with the largest, which needs a look first.
  const column = header.cellIndex;
  const ascending = header.ariaSort ? header.ariaSort === "descending" : column === 0;
  for (const other of all("thead th")) other.ariaSort = null;
  header.ariaSort = ascending ? "ascending" : "descending";
  const valueOf = (home) =>
    home.rows[0].cells[column].dataset.value ?? home.rows[0].cells[column].textContent;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const direction = ascending ? 1 : -1;
  header.closest("table").append(...all("tbody").sort((a, b) => direction * compare(valueOf(a), valueOf(b))));
}

for (const header of all("thead th")) header.addEventListener("click", () => sortHomes(header));

const settings = document.documentElement.dataset;
settings.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
byId("theme").addEventListener("click", () => {
  settings.theme = settings.theme === "dark" ? "light" : "dark";
});

// ---- Start

readStorage();
adoptOldChoices();
remember(NEWEST_PAGE, Math.max(page.written, recall(NEWEST_PAGE)));
refresh();
byId("weeks").scrollLeft = byId("weeks").scrollWidth;
window.addEventListener("storage", () => {
  readStorage();
  refresh();
});
