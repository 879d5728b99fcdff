// The taxonomy beside every view, and the first page.
const opened = new Set();
let current;

function entry(category) {
  const value = category.f1, { isJudged } = state;
  const colour = value === null || !isJudged ? "#e6e9ee" : `hsl(${value < 0.5 ? 22 : 207} 75% ${94 - Math.abs(value - 0.5) * 40}%)`;
  const badge = make("span", { className: "f1", title: isJudged ? "F1" : "Tagged documents", style: `background:${colour}` },
    !isJudged ? count(category.tagged) : value === null ? "–" : value.toFixed(2));
  return [badge, Object.assign(categoryLink(category.id), { title: `${category.id}: ${category.name}`, ariaCurrent: category === current ? "true" : null })];
}

function branch(category) {
  if (!category.children.length) return make("div", { className: "leaf" }, entry(category));
  const inner = make("div"), details = make("details", { open: opened.has(category.id) }, make("summary", {}, entry(category)), inner);
  details.ontoggle = () => {
    opened[details.open ? "add" : "delete"](category.id);
    if (details.open && !inner.firstChild) fill(inner, category.children.map(branch));
  };
  details.ontoggle();
  return details;
}

function showTree() {
  const now = state.byId.get(new URLSearchParams(location.hash.split("?")[1]).get("id"));
  if (now && now.id !== current?.id) for (const each of pathOf(now).slice(0, -1)) opened.add(each.id);
  current = now;
  const typed = byId("search").value.trim();
  const found = typed ? categoriesLike(typed) : state.categories.filter((each) => !each.parents.length);
  fill(byId("tree"), found.slice(0, 500).map(branch), found.length > 500 && make("small", {}, `and ${count(found.length - 500)} more`),
    !found.length && make("small", {}, "No category has this name.")).querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function drawn(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

function chart(judged) {
  const largest = judged.reduce((most, each) => Math.max(most, each.truth), 10), sizes = [];
  for (let size = 1; size <= largest; size *= 10) sizes.push(size);
  const x = (size) => 60 + (670 * Math.log(size)) / Math.log(largest), y = (value) => 260 - 245 * value;
  return drawn("svg", { viewBox: "0 0 760 305", role: "img", "aria-label": "F1 against category size" },
    [0, 0.25, 0.5, 0.75, 1].map((value) => [drawn("path", { d: `M50 ${y(value)}H750`, stroke: "#dde2e9" }), drawn("text", { x: 12, y: y(value) + 4 }, value.toFixed(2))]),
    sizes.map((size) => drawn("text", { x: x(size), y: 280, "text-anchor": "middle" }, count(size))),
    drawn("text", { x: 400, y: 300, "text-anchor": "middle" }, "labelled documents in the category"),
    judged.slice(0, 20000).map((each) => drawn("a", { href: addressOf("category", { id: each.id }), tabindex: -1 },
      drawn("circle", { cx: x(each.truth), cy: y(each.f1), r: 4 }, drawn("title", {}, each.name)))));
}

async function overviewView() {
  const { documents, labelled, unknown } = state.overview;
  const head = [make("h2", {}, "Categories that most need work"),
    make("small", {}, `${counted(documents, "document")}, of which ${count(labelled)} ${labelled === 1 ? "has" : "have"} labels. Revision ${state.overview.revision}.`,
      unknown.length > 0 && ` Labels that the taxonomy lacks count as misses: ${unknown.slice(0, 5).join(", ")}${unknown.length > 5 ? ", and more" : ""}.`)];
  if (state.overview.is_training_corpus && state.isJudged) head.push(make("p", { className: "help" }, "The rules were trained on these documents, so every figure but the held-out ones is better than it will be on new ones."));
  if (state.overview.learned_from_model) head.push(make("p", { className: "help" }, "These rules were learned from labels that a model gave. So a confidence or a score says how often that model would agree. Only labels from people can show how often the rules are right."));
  const leaves = state.categories.filter((each) => !each.children.length);
  if (!state.isJudged) {
    return [head, make("p", {}, labelled ? "That is too few to judge the rules by." : "Without labels, nothing can be called right or wrong.", " These categories are tagged least often."),
      table(["category", "tagged documents"], leaves.toSorted((a, b) => a.tagged - b.tagged).slice(0, 30).map((each) => [categoryLink(each.id), count(each.tagged)]))];
  }
  // A parent's errors are mostly its children's, so only those beyond them count.
  const errors = (each) => each.truth + each.given - 2 * each.right;
  const need = (each) => (errors(each) - each.children.reduce((sum, child) => sum + errors(child), 0)) * (1 - each.f1);
  const worst = state.categories.filter((each) => need(each) > 0).sort((a, b) => need(b) - need(a)).slice(0, 15);
  const rows = worst.map((each) => [categoryLink(each.id), count(each.truth), link("category", { id: each.id, list: "wrong" }, count(each.given - each.right)),
    link("category", { id: each.id, list: "missed" }, count(each.truth - each.right)), each.f1.toFixed(2)]);
  return [head, rows.length ? table(["category", "documents", "wrong tags", "misses", "F1"], rows) : make("p", {}, "Every tag agrees with the labels."),
    measuresHelp(), codingSection(), make("h3", {}, "F1 against category size"),
    make("p", { className: "help" }, "Each point is a category; click one to open it. Low points on the right are large categories that are tagged badly, where an edit helps most."),
    chart(state.categories.filter((each) => each.truth))];
}
