// The taxonomy beside every view. It is one stop for the Tab key, and the arrows move within it.
import { route } from "./address.js";
import { find, h } from "./dom.js";
import { keysButton } from "./keys.js";
import { recall, remember, state } from "./state.js";
import { ancestorsOf, categoriesLike, taxonomy } from "./taxonomy.js";
import { button, categoryLink, field, hint, trainingMark } from "./widgets.js";
import { count } from "./wording.js";

const MOST_LISTED = 200;

function badge({ f1, tagged }) {
  if (!state.isJudged) return h("span", { class: "badge" }, count(tagged));
  const grade = f1 === null ? "" : f1 < 0.5 ? "low" : f1 < 0.8 ? "middle" : "high";
  return h("span", { class: `badge ${grade}` }, f1?.toFixed(2) ?? "–");
}

/** `place` has the id of the current category, the ids above it, and the id that the Tab key stops at. */
function branch(category, place) {
  const { id, name, children } = category;
  const isOpen = children.length > 0 && recall(`open ${id}`, place.above.includes(id));
  const onkeydown = (event) => {
    if (event.key === "ArrowRight" || event.key === "ArrowLeft") remember(`open ${id}`, event.key === "ArrowRight");
  };
  const fold = {
    class: "fold",
    tabindex: -1,
    "aria-label": `${isOpen ? "Close" : "Open"} ${name}`,
    "aria-expanded": String(isOpen),
  };
  const props = { "data-row": true, tabindex: id === place.stop ? 0 : -1, title: `${id}: ${name}`, onkeydown };
  const row = h(
    "div",
    { class: id === place.current ? "node current" : "node" },
    children.length ? button("", () => remember(`open ${id}`, !isOpen), fold) : h("span", { class: "fold" }),
    categoryLink(id, props),
    badge(category),
  );
  return h("li", { key: id }, row, isOpen && branches(children, place));
}

function branches(categories, place) {
  const isListed = (each, i) => i < MOST_LISTED || each.id === place.current;
  const rest = categories.length - MOST_LISTED;
  const more = rest > 0 && h("li", {}, hint(`Type a name to find the other ${count(rest)}.`));
  return h(
    "ul",
    {},
    categories.filter(isListed).map((each) => branch(each, place)),
    more,
  );
}

function onSearchKey(event) {
  const first = find("#tree [data-row]");
  if (event.key === "Enter" && first) {
    first.click();
    remember("search", undefined);
  } else if (event.key === "ArrowDown") first?.focus();
  else return;
  event.preventDefault();
}

export function treeView() {
  const typed = recall("search", "").trim();
  const tops = typed ? categoriesLike(typed) : taxonomy.all.filter((each) => !each.parents.length);
  const current = route().given.id;
  const place = { current, above: typed ? [] : ancestorsOf(current).map((each) => each.id), stop: tops[0]?.id };
  const search = { id: "search", type: "search", placeholder: "Find a category", "aria-label": "Find a category" };
  return h(
    "nav",
    { "aria-label": "Taxonomy" },
    h("div", { class: "finder" }, field("input", "search", "", { ...search, onkeydown: onSearchKey }), keysButton()),
    h("p", { class: "legend" }, state.isJudged ? ["F1 ", trainingMark()] : "tagged documents"),
    h("div", { id: "tree" }, tops.length ? branches(tops, place) : hint("No category has this name.")),
  );
}
