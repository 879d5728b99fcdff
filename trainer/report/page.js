"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const categories = data.categories;
const corrections = new Map();
const RIGHT = "#2f7fc1", REST = "#aab2bd", RIVALS = ["#e07b39", "#b5509c", "#d9b310", "#7a5c3e", "#c0392b"];

// Children are appended as text or as elements, never as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(2)) element.append(child);
  return element;
}
const ratio = (a, b) => (b ? (a / b).toFixed(2) : "–");
const f1 = ({ counts: [truth, tagged, right] }) => (truth + tagged ? (2 * right) / (truth + tagged) : null);
const colour = (value) => (value === null ? "#e6e9ee" : `hsl(${value < 0.5 ? 22 : 207} 75% ${94 - Math.abs(value - 0.5) * 50}%)`);
const show = (...children) => { byId("main").replaceChildren(...children.flat(2)); byId("main").scrollTop = 0; };
const names = (numbers) => numbers.map((i) => categories[i].name).join("; ") || "none";

function entry(category) {
  const value = f1(category);
  const badge = make("span", { className: "f1", style: `background:${colour(value)}` }, value === null ? "–" : value.toFixed(2));
  return make("button", { className: "entry", title: `${category.id}: ${category.name}`, onclick: () => showCategory(category) }, badge, category.name);
}

function branch(category) {
  if (!category.children.length) return make("div", {}, entry(category));
  const details = make("details", {}, make("summary", {}, entry(category)));
  details.addEventListener("toggle", () => details.append(make("section", {}, category.children.map(branch))), { once: true });
  return details;
}

function showTree() {
  const wanted = byId("search").value.trim().toLowerCase();
  const found = categories.filter((c) => (wanted ? `${c.id} ${c.name}`.toLowerCase().includes(wanted) : !c.parents.length));
  const more = found.length > 2000 ? make("small", {}, `and ${found.length - 2000} more; search to narrow them`) : "";
  byId("tree").replaceChildren(...found.slice(0, 2000).map(branch), more);
}

function showOverview() {
  const canvas = make("canvas", { width: 820, height: 440 }), pen = canvas.getContext("2d");
  const judged = categories.filter((c) => c.counts[0]);
  const largest = judged.reduce((most, c) => Math.max(most, c.counts[0]), 10);
  const x = (size) => 60 + (740 * Math.log(size)) / Math.log(largest), y = (value) => 390 - 370 * value;
  pen.font = "13px sans-serif";
  pen.strokeStyle = "#dde2e9";
  for (const value of [0, 0.25, 0.5, 0.75, 1]) { pen.strokeRect(50, y(value), 760, 0); pen.fillText(value.toFixed(2), 12, y(value) + 4); }
  for (let size = 1; size <= largest; size *= 10) pen.fillText(size, x(size) - 4, 412);
  pen.fillText("documents in the category", 350, 434);
  pen.fillStyle = `${RIGHT}80`;
  for (const c of judged) { pen.beginPath(); pen.arc(x(c.counts[0]), y(f1(c)), 3.5, 0, 7); pen.fill(); }
  const nearest = (event) => {
    const scale = canvas.width / canvas.clientWidth;
    const distance = (c) => Math.hypot(x(c.counts[0]) - event.offsetX * scale, y(f1(c)) - event.offsetY * scale);
    return judged.reduce((best, c) => (distance(c) < distance(best) ? c : best));
  };
  if (judged.length) {
    canvas.onmousemove = (event) => { canvas.title = nearest(event).name; };
    canvas.onclick = (event) => showCategory(nearest(event));
  }
  show(make("h2", {}, "F1 against category size"), make("small", {}, "Click a point, or a category in the tree."), make("p", {}, canvas));
}

function sample(number, spans) {
  const [id, fields, given] = data.texts[number];
  const parts = Object.entries(fields).map(([name, text]) => {
    const points = [...text], pieces = []; // spans count code points
    let done = 0;
    for (const [field, start, end] of spans) {
      if (field !== name || end <= done) continue;
      pieces.push(points.slice(done, start).join(""), make("mark", {}, points.slice(Math.max(start, done), end).join("")));
      done = end;
    }
    return make("div", {}, pieces, points.slice(done).join(""));
  });
  return make("div", { className: "document" }, parts, make("small", {}, `${id} · labelled ${names(given)}`));
}

function rulesTable(category) {
  const truth = category.counts[0], rivals = new Map();
  const totals = category.rules.flatMap((rule) => rule.slice(4)).map((s) => (s ? s[0] + s[1].reduce((sum, [, n]) => sum + n, 0) : 0));
  const widest = Math.max(1, ...totals);
  const shade = (rival) => {
    if (rival >= 0 && !rivals.has(rival) && rivals.size < RIVALS.length) rivals.set(rival, RIVALS[rivals.size]);
    return rivals.get(rival) ?? REST;
  };
  const piece = (count, fill, title) => make("span", { title: `${title}: ${count}`, style: `width:${(100 * count) / widest}%;background:${fill}` });
  const bar = (success, side) => make("div", { className: "bar", style: side === "training" ? "opacity:.5" : "" }, success ? [
    piece(success[0], RIGHT, `${side}, right`),
    success[1].map(([rival, count]) => piece(count, shade(rival), `${side}, ${rival < 0 ? "others" : categories[rival].name}`)),
  ] : []);
  const rows = category.rules.map(([text, confidence, place, [tagged, right], training, validation]) => make("tr", {},
    make("td", { title: place }, make("code", {}, text)),
    [confidence ?? "", ratio(right, tagged), ratio(right, truth), ratio(2 * right, truth + tagged)].map((cell) => make("td", {}, cell)),
    make("td", { className: "bars" }, bar(training, "training"), bar(validation, "validation"))));
  const heads = ["rule", "confidence", "precision", "recall", "F1"].map((head) => make("th", {}, head));
  const key = [[RIGHT, "right"], ...[...rivals].map(([rival, fill]) => [fill, categories[rival].name]), [REST, "other wrong matches"]];
  return [
    make("table", {}, make("tr", {}, heads, make("th", { className: "bars" }, "rule success: training above, this corpus below")), rows),
    make("small", {}, "Precision, recall and F1 are cumulative, for the rules alone. ",
      key.map(([fill, name]) => [make("span", { style: `color:${fill}` }, " ■ "), name])),
  ];
}

function showCategory(category) {
  const [truth, tagged, right] = category.counts;
  const figures = `precision ${ratio(right, tagged)} · recall ${ratio(right, truth)} · F1 ${ratio(2 * right, truth + tagged)}`;
  show(make("h2", {}, category.name), make("small", {}, `${category.id} · ${truth} documents · ${figures}`),
    make("h3", {}, "Rules obtained"), category.rules.length ? rulesTable(category) : "None.",
    category.cues.length ? [make("h3", {}, "Strongest cues"),
      category.cues.map(([term, weight]) => make("span", { className: "chip" }, `${term} ${weight.toFixed(1)}`))] : [],
    ["Hits", "False positives", "Misses"].map((title, i) => make("section", {}, make("h3", {}, title),
      category.samples[i].length ? category.samples[i].map((each) => sample(...each)) : "None.")));
}

function showDoubts() {
  const known = new Set(categories.map((c) => c.id));
  const download = make("button", { id: "download", onclick() {
    const lines = [...corrections].map(([number, labels]) => `${JSON.stringify({ id: data.texts[number][0], digest: data.texts[number][3], labels })}\n`);
    make("a", { href: URL.createObjectURL(new Blob(lines)), download: "corrections.jsonl" }).click();
  } });
  const count = () => { download.textContent = `Download ${corrections.size} corrections`; download.disabled = !corrections.size; };
  const rows = data.doubts.map(([number, other, score, suggested, spans]) => {
    const input = make("input", { size: 36, placeholder: "category ids, with | between them", value: corrections.get(number)?.join(" | ") ?? "" });
    const state = make("small", {});
    input.oninput = () => {
      const labels = known.has(input.value) ? [input.value] : input.value.split("|").map((id) => id.trim()).filter(Boolean);
      const unknown = labels.find((id) => !known.has(id));
      if (labels.length && !unknown) corrections.set(number, labels); else corrections.delete(number);
      state.textContent = unknown ? ` ${unknown} is not a category's id` : labels.length ? " reassigned" : "";
      count();
    };
    const accept = make("button", { className: "accept", onclick() { input.value = suggested.map((i) => categories[i].id).join(" | "); input.oninput(); } },
      `${suggested.length > data.texts[number][2].length ? "Add" : "Reassign to"} ${categories[other].name} (${score.toFixed(2)})`);
    return make("section", {}, sample(number, spans), make("p", {}, accept, " ", input, state));
  });
  count();
  show(make("h2", {}, "Labels that the model doubts most"),
    make("p", {}, download, " Then run ", make("code", {}, "taxorule train … --corrections corrections.jsonl")), rows);
}

for (const category of categories) category.children = [];
for (const category of categories) for (const parent of category.parents) categories[parent].children.push(category);
byId("summary").textContent =
  `${data.documents} documents · micro-F1 ${data.micro_f1.toFixed(3)} · macro-F1 ${data.macro_f1.toFixed(3)} · revision ${data.revision}`;
byId("search").oninput = showTree;
byId("show-overview").onclick = showOverview;
byId("show-doubts").onclick = showDoubts;
showTree();
showOverview();
