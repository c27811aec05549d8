"use strict";
const corpus = JSON.parse(document.getElementById("corpus").textContent);
const byId = (id) => document.getElementById(id);
const CONTEXT = 9, LINES_AT_ONCE = 25, TEXTS_AT_ONCE = 40;

const labels = corpus.labels.map(([language, kind, begins]) => (
  { language, kind, begins, name: kind ? `${language}:${kind}` : language }));
const oneLanguage = new Set(corpus.languages);
const texts = corpus.texts.map(([id, words, numbers, unsure]) => {
  const text = { id, words, labels: numbers.map((number) => labels[number]), unsure: new Set(unsure), switches: new Set() };
  let last = null;
  text.labels.forEach(({ language }, place) => {
    if (!oneLanguage.has(language)) return;
    if (last !== null && last !== language) text.switches.add(place);
    last = language;
  });
  return text;
});

// Text only ever reaches the page through append(), which never parses it.
function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function highlighted(text, from, to) {
  const line = element("span");
  let mark = null;
  for (let place = from; place < to; place++) {
    const label = text.labels[place], next = text.labels[place + 1];
    const word = text.words[place].trimStart();
    if (word !== text.words[place]) (mark ?? line).append(" ");
    if (!mark) {
      if (text.switches.has(place)) line.append(element("span", "switch"));
      mark = line.appendChild(element(corpus.plain.includes(label.language) ? "span" : "mark"));
      mark.style.setProperty("--colour", corpus.colours[label.language]);
      mark.title = label.name;
    }
    mark.append(text.unsure.has(place) ? element("span", "unsure", word) : word);
    if (place + 1 === to || next.begins || next.name !== label.name) {
      if (mark.localName === "mark") mark.append(element("sub", "", label.kind ?? label.language));
      mark = null;
    }
  }
  return line;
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

const ignored = new RegExp(`[\\p{M}${corpus.apostrophes}]`, "gu");
const fold = (word) => word.trim().normalize("NFD").replace(ignored, "").toLowerCase();

function fits(word, pieces) {
  if (pieces.length === 1) return word === pieces[0];
  if (!word.startsWith(pieces[0])) return false;
  let end = pieces[0].length;
  for (const piece of pieces.slice(1, -1)) {
    const start = word.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return word.slice(end).endsWith(pieces.at(-1));
}

function search() {
  const typed = byId("query").value.trim(), wanted = byId("label").value, atSwitch = byId("at-switch").checked;
  const patterns = (typed || "*").split(/\s+/).map((word) => fold(word).split("*"));
  const hits = [];
  for (const text of typed || wanted || atSwitch ? texts : []) {
    text.folded ??= text.words.map(fold);
    for (let start = 0; start + patterns.length <= text.words.length; start++) {
      const label = text.labels[start];
      if (wanted && wanted !== label.name && wanted !== label.language) continue;
      if (atSwitch && !text.switches.has(start)) continue;
      if (!patterns.every((pieces, step) => fits(text.folded[start + step], pieces))) continue;
      let end = start + patterns.length;
      while (!typed && label.kind && text.labels[end]?.name === label.name && !text.labels[end].begins) end++;
      hits.push({ text, start, end });
      start = end - 1;
    }
  }
  byId("found").value = typed || wanted || atSwitch ? `${hits.length.toLocaleString("en")} found` : "";
  showInPages(hits, LINES_AT_ONCE, ({ text, start, end }) => element("tr", "",
    Object.assign(element("td", "id", element("bdi", "", text.id)), { title: text.id }),
    element("td", "before", element("div", "", highlighted(text, Math.max(0, start - CONTEXT), start))),
    element("td", "hit", highlighted(text, start, end)),
    element("td", "", highlighted(text, end, Math.min(text.words.length, end + CONTEXT))),
  ), byId("lines"), byId("more-lines"));
}

for (const name of [...new Set(labels.flatMap((label) => [label.language, label.name]))].sort()) {
  byId("label").append(new Option(name, name));
}
byId("search").addEventListener("input", search);
byId("search").addEventListener("submit", (event) => event.preventDefault());
for (const link of document.querySelectorAll("[data-find]")) {
  link.addEventListener("click", () => {
    byId("query").value = link.dataset.find;
    byId("label").value = link.dataset.label;
    byId("at-switch").checked = false;
    search();
  });
}
search();
showInPages(texts, TEXTS_AT_ONCE, (text) => element("p", "", element("span", "id", text.id), highlighted(text, 0, text.words.length)),
  byId("text-list"), byId("more-texts"));
