"use strict";
const corpus = JSON.parse(document.getElementById("corpus").textContent);
const byId = (id) => document.getElementById(id);
const CONTEXT = 9, LINES_AT_ONCE = 25, TEXTS_AT_ONCE = 40, FIELDS_IN_LIST = 3;
const number = (count) => count.toLocaleString("en");

// The corpus

const classes = new Map(corpus.classes.map(([name, role, meaning, colour]) => [name, { role, meaning, colour }]));
const languages = [...classes.keys()].filter((name) => classes.get(name).role === "LANGUAGE");
const labels = corpus.labels.map(([language, kind, begins]) => (
  { ...classes.get(language), language, kind, begins, name: kind ? `${language}:${kind}` : language }));
const NO_LABEL = { role: "NOT_A_WORD" };
const splits = corpus.splits.map(([parts, isName, stem, affixes]) => ({ parts, isName, stem, affixes }));

const texts = corpus.texts.map((given, position) => {
  const text = {
    position,
    id: given.id ?? "",
    words: given.words,
    familiar: Boolean(given.labels),
    labels: given.labels?.map((index) => labels[index]) ?? given.words.map(() => NO_LABEL),
    unsure: new Set(given.unsure),
    corrected: new Set(given.corrected),
    splits: new Map(Object.entries(given.splits ?? {}).map(([place, index]) => [Number(place), splits[index]])),
    fields: new Map(given.fields?.map((index) => corpus.fields[index])),
    languages: new Set(),
    switches: new Map(), // from the word after each switch to the word before it
  };
  let last = null;
  text.labels.forEach(({ language, role }, place) => {
    if (role !== "LANGUAGE") return;
    if (last !== null && text.labels[last].language !== language) text.switches.set(place, last);
    text.languages.add(language);
    last = place;
  });
  return text;
});

// Showing texts

// Text only ever reaches the page through append(), which never parses it.
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function wordOf(text, place, hit) {
  const parts = text.splits.get(place)?.parts.map(([part, language]) => (
    Object.assign(element("span", "part", part), { title: language })));
  const states = {
    unsure: text.unsure.has(place),
    corrected: text.corrected.has(place),
    found: hit && hit.start <= place && place < hit.end,
  };
  const className = Object.keys(states).filter((state) => states[state]).join(" ");
  return element("span", className, ...parts ?? [text.words[place].trimStart()]);
}

function highlighted(text, from, to, hit) {
  const line = element("span");
  let mark = null;
  for (let place = from; place < to; place++) {
    const label = text.labels[place], next = text.labels[place + 1];
    if (text.words[place].startsWith(" ")) (mark ?? line).append(" ");
    if (!mark) {
      if (text.switches.has(place)) line.append(element("span", "switch"));
      mark = line.appendChild(element(label.role === "NOT_A_WORD" ? "span" : "mark"));
      mark.style.setProperty("--colour", label.colour ?? "");
      mark.title = label.name ?? "";
    }
    mark.append(wordOf(text, place, hit));
    if (place + 1 === to || (next.kind && next.begins) || next.name !== label.name) {
      if (mark.localName === "mark") mark.append(element("sub", "", label.kind ?? label.language));
      mark = null;
    }
  }
  if (!text.familiar && from === 0 && to === text.words.length) {
    line.append(" ", element("small", "", "(not in the model’s languages)"));
  }
  return line;
}

function openText(text, hit) {
  byId("whole-id").textContent = text.id;
  byId("whole-text").replaceChildren(highlighted(text, 0, text.words.length, hit));
  byId("whole-fields").replaceChildren(
    ...[...text.fields].flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
  for (const [id, other] of [["earlier", texts[text.position - 1]], ["later", texts[text.position + 1]]]) {
    Object.assign(byId(id), { disabled: !other, onclick: () => openText(other) });
  }
  if (!byId("whole").open) byId("whole").showModal();
  byId("whole").querySelector(".found")?.scrollIntoView({ block: "center" });
}

function opener(text) {
  return Object.assign(element("button", "id", element("bdi", "", text.id || "…")), { type: "button", title: text.id });
}

function showInPages(items, size, render, list, button) {
  let shown = 0;
  list.replaceChildren();
  button.onclick = () => {
    list.append(...items.slice(shown, shown += size).map(render));
    button.hidden = shown >= items.length;
  };
  button.onclick();
}

// Choosing texts

const TEXT_KINDS = new Map([
  ["mixed", (text) => text.languages.size > 1],
  ["not mixed", (text) => text.familiar && text.languages.size < 2],
  ...languages.flatMap((name) => [
    [`only ${classes.get(name).meaning}`, (text) => text.languages.size === 1 && text.languages.has(name)],
    [`with ${classes.get(name).meaning}`, (text) => text.languages.has(name)],
  ]),
  ["with a mixed word", (text) => text.labels.some((label) => label.role === "MIXED")],
  ["with a correction", (text) => text.corrected.size > 0],
  ["not in the model’s languages", (text) => !text.familiar],
]);
const selectsOf = (id) => [...byId(id).querySelectorAll("select")];

function chosenTexts() {
  const [kind, ...values] = selectsOf("filters").map((select) => select.value);
  return texts.filter((text) => (!kind || TEXT_KINDS.get(kind)(text))
    && values.every((value, index) => !value || text.fields.get(corpus.filters[index][0]) === value));
}

function listTexts() {
  const chosen = chosenTexts();
  byId("listed").value = chosen.length < texts.length ? `${number(chosen.length)} of ${number(texts.length)}` : "";
  showInPages(chosen, TEXTS_AT_ONCE, (text) => {
    const names = new Set(["speaker", "start", ...corpus.filters.map(([name]) => name).filter((name) => name !== "file")]);
    const about = [...names].map((name) => text.fields.get(name)).filter(Boolean).slice(0, FIELDS_IN_LIST);
    const button = Object.assign(opener(text), { onclick: () => openText(text) });
    return element("p", "", button, element("span", "id", about.join(" · ")), highlighted(text, 0, text.words.length));
  }, byId("text-list"), byId("more-texts"));
}

// The concordance and the list of texts each show the one set of filters.
function setFilters(values) {
  for (const id of ["filters", "text-filters"]) selectsOf(id).forEach((select, index) => { select.value = values[index] ?? ""; });
  listTexts();
  search();
}

// Searching

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const apostrophes = new RegExp(`[${escaped(corpus.apostrophes)}]`, "gu");
// The same as wording_key in wordings.py, so that a count and its hits agree.
const key = (text) => text.replace(apostrophes, "'").toLowerCase().normalize().trim().replace(/\s+/g, " ");
const fold = (text) => key(text).normalize("NFD").replace(/[\p{M}\p{Cf}']/gu, "")
  .replace(/[“”„«»]/g, '"').replace(/[‐‑–—]/g, "-").replaceAll("…", "...");
const wording = (text, start, end) => text.words.slice(start, end).join(" ");

// Each gives a text's items, as [start, end, wording]: the things that one of the report's lists counts.
const ITEMS = new Map([
  ["", (text) => text.words.map((word, place) => [place, place + 1, word])],
  ...[...new Set(labels.flatMap((label) => [label.language, label.name]))].sort().map((name) => (
    [`label ${name}`, (text) => labelled(text, name)])),
  ["stem", (text) => ofSplits(text, (split) => (split.isName || !split.stem ? [] : [split.stem]))],
  ["name", (text) => ofSplits(text, (split) => (split.isName ? [split.stem] : []))],
  ["affix", (text) => ofSplits(text, (split) => [...new Set(split.affixes)])],
  ["switch", (text) => [...text.switches].map(([after, before]) => (
    [before, after + 1, `${text.words[before]} → ${text.words[after]}`]))],
]);
const ITEM_NAMES = { stem: "borrowed stems", name: "names with affixes", affix: "affixes", switch: "switches" };

function ofSplits(text, wordings) {
  return [...text.splits].flatMap(([place, split]) => wordings(split).map((found) => [place, place + 1, found]));
}

// The spans with this label, or the single words of this class. Its spans' words count unless `exact`.
function labelled(text, name) {
  const items = [], inSpans = !byId("exact").checked;
  for (let start = 0, end; start < text.words.length; start = end) {
    const label = text.labels[start];
    end = start + 1;
    if (label.name !== name && !(inSpans && label.language === name)) continue;
    while (label.name === name && label.kind && text.labels[end]?.name === name && !text.labels[end].begins) end++;
    items.push([start, end, wording(text, start, end)]);
  }
  return items;
}

// It matches whole tokens, in a line that has a space on each side of every token.
function patternOf(query, simplify) {
  const pieces = [...simplify(query).matchAll(/(\*+|[\p{L}\p{N}]+|[^ ])( ?)/gu)];
  const isWord = (piece) => /^[\p{L}\p{N}*]/u.test(piece);
  const source = pieces.map(([, piece, space], index) => {
    const next = pieces[index + 1]?.[1], own = piece[0] === "*" && simplify === fold ? "[^ ]*" : escaped(piece);
    if (next === undefined) return own;
    // Punctuation may or may not be a token of its own, however the query was spaced.
    return own + (isWord(piece) && isWord(next) ? space : " ?");
  });
  return new RegExp(`(?<= )(?=[^ ])${source.join("")}(?= )`, "gu");
}

function matches(text, pattern, simplify) {
  const { line, places } = (text.lines ??= {})[simplify.name] ??= lineOf(text, simplify);
  const placeAt = (offset) => { // of the last token that starts at or before it
    let low = 0;
    for (let high = places.length; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (places[middle] <= offset) low = middle; else high = middle;
    }
    return low;
  };
  return [...line.matchAll(pattern)].map((match) => [placeAt(match.index), placeAt(match.index + match[0].length - 1) + 1]);
}

const simplified = { key: new Map(), fold: new Map() };
function lineOf(text, simplify) {
  const known = simplified[simplify.name];
  let line = " ";
  const places = text.words.map((word) => {
    if (!known.has(word)) known.set(word, simplify(word));
    const place = line.length;
    if (known.get(word)) line += `${known.get(word)} `;
    return place;
  });
  return { line, places };
}

// A function from a text to the [start, end] of its hits.
function finder(query, among, exact) {
  const items = ITEMS.get(among);
  if (!query) return items;
  if (exact && among) return (text) => items(text).filter((item) => key(item[2]) === key(query));
  const simplify = exact || !fold(query).trim() ? key : fold, pattern = patternOf(query, simplify);
  if (among in ITEM_NAMES) return (text) => items(text).filter((item) => ` ${simplify(item[2])} `.match(pattern));
  const hasLabel = (label) => !among || [label.name, label.language].includes(among.slice("label ".length));
  return (text) => matches(text, pattern, simplify).filter(([start, end]) => text.labels.slice(start, end).some(hasLabel));
}

function search(counted) {
  const query = byId("query").value.trim(), among = byId("among").value, atSwitch = byId("at-switch").checked;
  const asked = query || among || atSwitch, find = finder(query, among, byId("exact").checked);
  const hits = (asked ? chosenTexts() : []).flatMap((text) => find(text)
    .filter(([start]) => !atSwitch || among === "switch" || text.switches.has(start))
    .map(([start, end]) => ({ text, start, end })));
  const sampled = counted > hits.length ? ` in the sample that this report holds, of ${number(counted)} in the corpus` : "";
  byId("found").value = asked ? `${number(hits.length)} found${sampled}` : "";
  showInPages(hits, LINES_AT_ONCE, (hit) => {
    const { text, start, end } = hit;
    return Object.assign(element("tr", "",
      element("td", "source", opener(text)),
      element("td", "before", element("div", "", highlighted(text, Math.max(0, start - CONTEXT), start))),
      element("td", "hit", highlighted(text, start, end)),
      element("td", "", highlighted(text, end, Math.min(text.words.length, end + CONTEXT))),
    ), { onclick: () => getSelection().isCollapsed && openText(text, hit) });
  }, byId("lines"), byId("more-lines"));
}

// The controls

for (const [among, items] of ITEMS) {
  if (among.startsWith("label ")) byId("among").append(new Option(among.slice("label ".length), among));
  else if (among && texts.some((text) => items(text).length)) byId("among").append(new Option(ITEM_NAMES[among], among));
}
for (const [kind, fits] of TEXT_KINDS) if (texts.some(fits)) byId("which").append(new Option(kind, kind));
for (const [name, values] of corpus.filters) {
  const select = element("select", "", new Option("any", ""));
  for (const value of values) select.append(new Option(value, value));
  byId("filters").append(element("label", "", `${name} `, select));
}
byId("text-filters").append(...[...byId("filters").children].map((label) => label.cloneNode(true)));
selectsOf("text-filters")[0].removeAttribute("id");
for (const id of ["filters", "text-filters"]) {
  byId(id).addEventListener("change", () => setFilters(selectsOf(id).map((select) => select.value)));
}
let setByLink = false;
byId("search").addEventListener("input", ({ target }) => {
  // A link's narrow search would hide the hits of the next word typed.
  if (setByLink && target.id === "query") [byId("among").value, byId("exact").checked] = ["", false];
  setByLink = false;
  search();
});
byId("search").addEventListener("submit", (event) => event.preventDefault());
for (const link of document.querySelectorAll("[data-find]")) {
  link.addEventListener("click", () => {
    const { find, among, count } = link.dataset;
    // A sample may lack what the corpus has.
    if (!ITEMS.has(among)) ITEMS.set(among, () => []);
    if (![...byId("among").options].some((option) => option.value === among)) byId("among").append(new Option(among, among));
    byId("query").value = find;
    byId("among").value = among;
    byId("exact").checked = true;
    byId("at-switch").checked = false;
    setByLink = true;
    setFilters([]);
    search(Number(count));
  });
}
byId("show-unfamiliar")?.addEventListener("click", () => setFilters(["not in the model’s languages"]));
byId("whole").addEventListener("click", ({ target, currentTarget, offsetX, offsetY }) => {
  const outside = offsetX < 0 || offsetY < 0 || offsetX > target.offsetWidth || offsetY > target.offsetHeight;
  if (target === currentTarget && outside) target.close();
});
setFilters([]);
