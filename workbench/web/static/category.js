// One category: its rules, what hangs on each, and the documents behind every figure.
import { documentCard, documentList, spansOf } from "./documents.js";
import { h } from "./dom.js";
import { isLive } from "./snapshot.js";
import { act, recall, remember, state, use } from "./state.js";
import { ruleCode } from "./syntax.js";
import { ancestorsOf, subtreeOf, taxonomy } from "./taxonomy.js";
import {
  actions,
  button,
  categoryLink,
  help,
  hint,
  kbd,
  link,
  syntaxHelp,
  table,
  tally,
  tile,
  trainingMark,
  whenAnswered,
} from "./widgets.js";
import { count, ratio } from "./wording.js";

const FIRST_RULES = 10;
const CATEGORY_LISTS = { wrong: "Wrong tags", missed: "Misses", right: "Right tags", tagged: "Tagged" };
const RULE_LISTS = {
  helps: "Right tags that need",
  harms: "Wrong tags caused by",
  decides: "Tags that need",
  matches: "Matches of",
};
const NEVER_LISTS = {
  ...RULE_LISTS,
  helps: "Wrong tags barred by",
  harms: "Right tags barred by",
  decides: "Tags barred by",
};

export function missingCategory(id) {
  return { title: "Not found", body: h("p", { class: "fault" }, `The taxonomy has no category ${id}.`) };
}

export function categoryHead({ id, name }, tools) {
  const path = h(
    "small",
    {},
    ancestorsOf(id).map((each) => [categoryLink(each.id), " › "]),
    id,
  );
  return [path, h("div", { class: "heading" }, h("h1", {}, name), tools)];
}

function categoryFigures({ truth, given, right }) {
  const tiles = [
    tile(count(truth), "labelled"),
    tile(ratio(right, given), "precision"),
    tile(ratio(right, truth), "recall"),
    tile(ratio(2 * right, truth + given), "F1"),
  ];
  const mark = trainingMark();
  return (
    state.hasLabels && truth + given > 0 && h("section", { class: mark ? "tiles flattered" : "tiles" }, tiles, mark)
  );
}

function ruleRow(id, rule, stakes, hasTraining) {
  const figure = (list) => {
    if (!stakes) return "…";
    const size = stakes[rule.name]?.[list];
    return size ? link("category", { id, rule: rule.name, list }, count(size), { class: list }) : "0";
  };
  const isEditable = isLive && rule.is_editable;
  const props = { "data-row": true, title: `${rule.file}:${rule.line}` };
  const remove = () => act("edit", { edits: [{ category: id, old: rule.code, new: null }] });
  const tools = [
    link("rule", { id, rule: rule.name }, "Edit", { class: "button small", tabindex: -1 }),
    " ",
    button("Delete", remove, { class: "small", "aria-label": `Delete ${rule.code}` }),
  ];
  const [inside, outside] = rule.training ?? [];
  return [
    rule.code,
    link(
      isEditable ? "rule" : "category",
      { id, rule: rule.name, list: !isEditable && "matches" },
      ruleCode(rule.code),
      props,
    ),
    state.hasLabels && figure("helps"),
    state.hasLabels && figure("harms"),
    state.hasUnlabelled && figure("decides"),
    figure("matches"),
    hasTraining && ratio(rule.never ? outside : inside, inside + outside),
    isLive && h("td", { class: "tools" }, isEditable && tools),
  ];
}

/** Rules keep the order of their files. Of a long list, the learned ones that do no harm can be folded away. */
function rulesTable(id, rules) {
  const stakes = use("stakes", { category: id }).data;
  const hasTraining = rules.some((rule) => rule.training);
  const isOpen = recall(`all rules of ${id}`, rules.length <= FIRST_RULES + 5);
  const listed = rules.filter(
    (rule, place) => isOpen || place < FIRST_RULES || !rule.is_learned || stakes?.[rule.name]?.harms,
  );
  const heads = [
    "rule",
    state.hasLabels && "right tags that need it",
    state.hasLabels && "wrong tags that it causes",
    state.hasUnlabelled && "all tags that need it",
    "matches",
    hasTraining && "precision in training",
    isLive && "",
  ];
  const unfold = button(`Show all ${count(rules.length)} rules`, () => remember(`all rules of ${id}`, true));
  return [
    table(
      heads,
      listed.map((rule) => ruleRow(id, rule, stakes, hasTraining)),
      { id: "rules" },
    ),
    listed.length < rules.length && actions(unfold, hint("The others cause no wrong tag.")),
    hint(
      "A tag needs a rule if deleting that one rule would remove it. ",
      rules.some((rule) => rule.never) &&
        "For a never rule, the figures are the wrong and the right tags that it bars.",
    ),
  ];
}

function listSection(category, view, given) {
  const { id, number } = category;
  const name = given.list ?? (state.isJudged ? "wrong" : "tagged");
  const place = view.rules.findIndex((each) => each.name === given.rule);
  const [rule, below] = [view.rules[place], subtreeOf([id])];
  const isMarked = (owner, at) => (rule ? owner === number && at === place : below.has(owner));
  const tab = (list) =>
    link("category", { id, list }, `${CATEGORY_LISTS[list]} (${count(view.sizes[list])})`, {
      "aria-current": !given.rule && list === name && "page",
    });
  const tabs = [...(state.hasUnlabelled ? ["tagged"] : []), ...(state.hasLabels ? ["wrong", "missed", "right"] : [])];
  const [words, instead] = {
    wrong: ["These are labelled ", view.labelled_instead],
    missed: ["These were tagged instead as ", view.tagged_instead],
  }[name] ?? ["", []];
  const cardOf = (shown) => documentCard(shown, spansOf(shown, isMarked));
  return h(
    "section",
    { id: "list" },
    h("div", { class: "tabs" }, tabs.map(tab)),
    rule && h("h2", {}, (rule.never ? NEVER_LISTS : RULE_LISTS)[name], " ", ruleCode(rule.code)),
    instead.length > 0 && h("p", {}, words, tally(instead), "."),
    given.rule && !rule
      ? h("p", {}, "This category no longer has the rule ", ruleCode(given.rule), ".")
      : documentList("category", { ...given, list: name }, { category: id, rule: given.rule, name }, cardOf),
  );
}

const cueList = (cues) =>
  help(
    "Its strongest cues",
    "A cue raises or lowers the score once a rule has proposed the category.",
    cues.map(([term, weight]) =>
      h("span", { class: weight > 0 ? "cue for" : "cue against" }, `${term} ${weight.toFixed(1)}`),
    ),
  );

export function categoryView(given) {
  const { id } = given;
  const category = taxonomy.byId.get(id);
  if (!category) return missingCategory(id);
  const tool = (view, label) => link(view, { id }, label, { class: "button" });
  const tools = actions(
    link("rule", { id }, ["Add a rule ", kbd("A")], { class: "button main", "data-key": "a" }),
    tool("rename", "Rename"),
    tool("move", "Move"),
    tool("add", "Add a subcategory"),
  );
  const withoutRules = category.children.length
    ? "None of its own. Its children's rules propose it."
    : "None, so it is never tagged.";
  const details = (view) => [
    h("h2", {}, "Rules ", state.hasLabels && view.rules.length > 0 && trainingMark()),
    view.rules.length ? rulesTable(id, view.rules) : h("p", {}, withoutRules),
    syntaxHelp(),
    view.cues.length > 0 && cueList(view.cues),
    listSection(category, view, given),
  ];
  const body = [
    categoryHead(category, isLive && tools),
    categoryFigures(category),
    whenAnswered(use("category", { category: id }), details),
  ];
  return { title: category.name, body };
}
