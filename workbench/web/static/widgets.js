// The page's visual language: a button acts, a link leads somewhere, and a pill is a category.
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { recall, remember, state } from "./state.js";
import { nameOf, pathTo } from "./taxonomy.js";
import { count, joined } from "./wording.js";

export const link = (view, given, label, props = {}) => h("a", { href: addressOf(view, given), ...props }, label);
export const button = (label, onclick, props = {}) => h("button", { type: "button", onclick, ...props }, label);
export const kbd = (key) => h("kbd", { "aria-hidden": "true" }, key);
export const hint = (...children) => h("p", { class: "hint" }, children);
export const actions = (...children) => h("div", { class: "actions" }, children);
export const categoryLink = (id, props = {}) => link("category", { id }, nameOf(id), { title: pathTo(id), ...props });

/** `isRight` is null where nothing says. */
export function pill(id, isRight = null) {
  const verdict = isRight === null ? "" : isRight ? "right" : "wrong";
  return link("category", { id }, [verdict && (isRight ? "✓ " : "✗ "), nameOf(id)], {
    class: `pill ${verdict}`,
    title: [verdict, pathTo(id)].filter(Boolean).join(": "),
  });
}

export const tally = (pairs) =>
  joined(
    pairs.map(([id, number]) => [categoryLink(id), ` (${count(number)})`]),
    "; ",
  );

/** The mark beside any figure that counts documents which the rules were trained on. */
export const trainingMark = () =>
  state.overview.trained_share > 0 &&
  h("span", { class: "mark", title: "It will be worse on new documents." }, "on training documents");

export const tile = (value, label) => h("div", { class: "tile" }, h("b", {}, value), h("span", {}, label));

/** Each of `rows` has a key and its cells. A head or a cell that is no `th` or `td` is put into one. */
export function table(heads, rows, props = {}) {
  const cells = (tag, contents) =>
    contents.map((each) => each !== false && (each?.tag === tag ? each : h(tag, {}, each)));
  const body = rows.map(([key, ...own]) => h("tr", { key }, cells("td", own)));
  const whole = h("table", props, h("thead", {}, h("tr", {}, cells("th", heads))), h("tbody", {}, body));
  return h("div", { class: "scrolls" }, whole);
}

export const help = (title, ...paragraphs) =>
  h(
    "details",
    { class: "help" },
    h("summary", {}, title),
    paragraphs.map((each) => hint(each)),
  );

/** A field whose text is remembered under a name. */
export const field = (tag, name, initial, props) =>
  h(tag, { value: recall(name, initial), oninput: (event) => remember(name, event.target.value), ...props });

export function faultOf(error) {
  const { source, column } = error.faults?.[0] ?? {};
  const pointer = source && h("pre", {}, `${source}\n${" ".repeat(Math.max(column - 1, 0))}↑`);
  return h("div", { class: "fault", role: "alert" }, pointer, error.message);
}

/** What `show` makes of an answer's data, once that has come. */
export function whenAnswered({ data, error }, show) {
  if (error) return faultOf(error);
  return data === undefined ? h("p", { class: "waiting" }, "Working…") : show(data);
}

export const measuresHelp = () =>
  help(
    "What are precision, recall and F1?",
    "Precision is the share of the tags that agree with the labels. Recall is the share of the labels that are found.",
    "F1 balances the two, from 0 to 1. Micro-F1 counts every tag equally, and macro-F1 every category.",
  );

export const syntaxHelp = () =>
  help(
    "How do I read and write a rule?",
    `^ means “and”, | means “or”, and ¬ means “not”. You can type and, or and not instead. So (cut ^ rate ^ ¬sell)
    matches a text that has “cut” and “rate”, but not “sell”. Put a phrase in quotes. “Rate” also finds “rates”,
    unless you write =rate.`,
    `After a rule, @0.9 says how often it is right; the rest of the text can still move the score. A rule without such
    a number gives its tag outright. A rule that starts with never forbids the tag.`,
  );
