// What all views share: elements, calls, addresses, and the taxonomy.
const byId = (id) => document.getElementById(id);
const snapshot = JSON.parse(byId("data").textContent);
const isLive = !snapshot;
const LEAST_JUDGED = 100; // labelled documents
const state = { overview: null, status: null, categories: [], byId: new Map() };

// Children are appended as text or as elements, never as markup.
function make(tag, properties, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(9)) if (child || child === 0) element.append(child);
  return element;
}

class Refusal extends Error {
  constructor(faults) {
    super(faults.map((each) => [each.message, each.fix].filter(Boolean).join("; ")).join("\n"));
    this.faults = faults;
  }
}

async function ask(name, given = {}) {
  if (!isLive) return fromSnapshot[name](given);
  const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };
  const reply = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(given) }).catch(() => null);
  if (reply?.ok) return reply.json();
  if (reply?.headers.get("content-type") === "application/json") throw new Refusal((await reply.json()).faults);
  throw new Error(reply?.status === 500 ? "The workbench failed. Its terminal says why."
    : "The workbench has stopped. Start it again, and open its new address. Your changes are kept.");
}

const addressOf = (view, given = {}) =>
  `#${view}?${new URLSearchParams(Object.entries(given).filter(([, value]) => value !== undefined && value !== null))}`;
const link = (view, given, ...children) => make("a", { href: addressOf(view, given) }, children);
const button = (text, onclick, className = "") => make("button", { onclick, className }, text);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const ratio = (a, b) => (b ? (a / b).toFixed(2) : "–");
const joined = (items, between) => items.flatMap((item, i) => (i ? [between, item] : [item]));
const nameOf = (id) => state.byId.get(id)?.name ?? id;
const categoryLink = (id) => link("category", { id }, nameOf(id));
const tally = (pairs) => joined(pairs.map(([id, number]) => [categoryLink(id), ` (${count(number)})`]), "; ");
const table = (heads, rows) => make("table", {}, make("tr", {}, heads.map((head) => head.tagName ? head : make("th", {}, head))),
  rows.map((cells) => make("tr", {}, cells.map((cell) => (cell?.tagName === "TD" ? cell : make("td", {}, cell))))));
const help = (title, ...paragraphs) =>
  make("details", { className: "help" }, make("summary", {}, title), paragraphs.map((each) => make("p", {}, each)));

const measuresHelp = () => help("What are precision, recall and F1?",
  "Precision is the share of tags, or of a rule's matches, that agree with the labels. Recall is the share of the labels that are found.",
  "F1 balances the two, from 0 to 1. Micro-F1 counts every tag equally, and macro-F1 every category. On the documents that the rules were trained on, all of them look better than they will on new ones.");
const syntaxHelp = () => help("How do I read and write a rule?",
  "^ means “and”, | means “or”, and ¬ means “not”. You can type and, or and not instead. So (cut ^ rate ^ ¬sell) matches a text that has “cut” and “rate”, but not “sell”. Put a phrase in quotes. “Rate” also finds “rates”, unless you write =rate.",
  "After a rule, @0.9 is the score at which the category starts; the rest of the text can still move it. A rule without such a number gives its tag outright. A rule that starts with never forbids the tag. (*) matches every text, so that the category's cues decide.");

function takeOverview(overview) {
  const { labelled, documents } = overview;
  // A few labels among many documents say something about single rules, but F1 on them would mislead.
  Object.assign(state, { overview, hasLabels: labelled > 0, hasUnlabelled: labelled < documents, isJudged: labelled >= Math.min(LEAST_JUDGED, documents / 2) && labelled > 0 });
  state.categories = overview.categories.map(([id, name, parents, [truth, given, right, tagged]], number) =>
    ({ id, name: name || id, number, parents, truth, given, right, tagged, children: [], f1: truth + given ? (2 * right) / (truth + given) : null }));
  state.byId = new Map(state.categories.map((each) => [each.id, each]));
  for (const each of state.categories) for (const parent of each.parents) state.categories[parent].children.push(each);
}

function categoriesLike(typed) {
  const wanted = typed.trim().toLowerCase();
  const rank = (each) => ([each.id, each.name].some((name) => name.toLowerCase() === wanted) ? 0 : each.name.length);
  return state.categories.filter((each) => `${each.id} ${each.name}`.toLowerCase().includes(wanted)).sort((a, b) => rank(a) - rank(b));
}

function subtree(category, found = new Set()) {
  if (!found.has(category.number)) for (const child of (found.add(category.number), category.children)) subtree(child, found);
  return found;
}

const pathOf = (category) => (category.parents.length ? [...pathOf(state.categories[category.parents[0]]), category] : [category]);
