// The first page: how good the rules are, which categories need work, and how much can be automated.
import { download } from "./api.js";
import { codingChart, sizeChart } from "./charts.js";
import { h } from "./dom.js";
import { isLive } from "./snapshot.js";
import { act, recall, remember, state, use } from "./state.js";
import { categoriesLike, pathTo, taxonomy } from "./taxonomy.js";
import {
  actions,
  button,
  categoryLink,
  field,
  hint,
  link,
  measuresHelp,
  table,
  tile,
  trainingMark,
  whenAnswered,
} from "./widgets.js";
import { count, counted, percent } from "./wording.js";

const ROWS_AT_A_TIME = 15;
const errorsOf = (each) => each.truth + each.given - 2 * each.right;

/** A parent's errors are mostly its children's, so only those beyond them count. */
const needOf = (each) =>
  (errorsOf(each) - each.children.reduce((sum, child) => sum + errorsOf(child), 0)) * (1 - (each.f1 ?? 1));

/** By title: a column's value, and the list of documents behind it. */
const JUDGED_COLUMNS = {
  documents: { of: (each) => each.truth, list: null },
  "wrong tags": { of: (each) => each.given - each.right, list: "wrong" },
  misses: { of: (each) => each.truth - each.right, list: "missed" },
  F1: { of: (each) => each.f1, list: null },
};
const UNJUDGED_COLUMNS = { "tagged documents": { of: (each) => each.tagged, list: "tagged" } };

function inOrder(categories, columns, { by, sign }) {
  if (by === "category") return categories.toSorted((a, b) => sign * a.name.localeCompare(b.name));
  if (by in columns) {
    const known = categories.filter((each) => columns[by].of(each) !== null);
    return known.sort((a, b) => sign * (columns[by].of(a) - columns[by].of(b)));
  }
  const leavesFirst = (a, b) => Math.sign(a.children.length) - Math.sign(b.children.length) || a.tagged - b.tagged;
  return categories.toSorted(state.isJudged ? (a, b) => needOf(b) - needOf(a) : leavesFirst);
}

function categoryTable() {
  const columns = state.isJudged ? JUDGED_COLUMNS : UNJUDGED_COLUMNS;
  const [filter, order, most] = [recall("filter", "").trim(), recall("order", {}), recall("rows", ROWS_AT_A_TIME)];
  const listed = inOrder(filter ? categoriesLike(filter) : taxonomy.all, columns, order);
  const head = (by) => {
    const sign = order.by === by ? -order.sign : ["category", "F1"].includes(by) ? 1 : -1;
    const direction = order.by === by && (order.sign > 0 ? "ascending" : "descending");
    return h(
      "th",
      { "aria-sort": direction },
      button(by, () => remember("order", { by, sign }), { class: "sort" }),
    );
  };
  const cell = (category, [title, { of, list }]) => {
    if (title === "F1") return of(category)?.toFixed(2) ?? "–";
    return list && of(category)
      ? link("category", { id: category.id, list }, count(of(category)))
      : count(of(category));
  };
  const rows = listed
    .slice(0, most)
    .map((each) => [
      each.id,
      [categoryLink(each.id, { "data-row": true }), h("small", { class: "path" }, pathTo(each.id))],
      ...Object.entries(columns).map((column) => cell(each, column)),
    ]);
  const usual = state.isJudged ? "Categories that most need work" : "Categories that are tagged least";
  return [
    h("h2", {}, order.by ? "Categories" : usual, " ", state.isJudged && trainingMark()),
    actions(
      field("input", "filter", "", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name" }),
      order.by && button("Back to the usual order", () => remember("order", undefined)),
    ),
    table(["category", ...Object.keys(columns)].map(head), rows, { id: "categories" }),
    listed.length > most &&
      actions(
        button("Show more", () => remember("rows", 4 * most)),
        hint(`of ${count(listed.length)}`),
      ),
    !listed.length && hint("No category has this name."),
  ];
}

/** The held-out figures come first wherever this corpus would flatter the rules. */
function figureTiles() {
  const { held_out: held, trained_share: share, model_labelled: byModel, labelled } = state.overview;
  const group = (caption, ...tiles) => h("section", { class: "tiles" }, h("p", {}, caption), tiles);
  const f1Tiles = (f1) => f1 && [tile(f1.micro.toFixed(3), "micro-F1"), tile(f1.macro.toFixed(3), "macro-F1")];
  const here = [
    `${byModel ? "Agreement with a model, on" : "Measured on"} the ${counted(labelled, "labelled document")} here. `,
    trainingMark(),
  ];
  const ofTraining = held && (share > 0 || !state.isJudged);
  return h(
    "div",
    { class: "figures" },
    ofTraining &&
      group(
        `Expect this on new documents. The last training measured it on ${count(held.documents)} held-out ones.`,
        f1Tiles(held.f1),
        tile(percent(held.first), "first answers right"),
      ),
    state.isJudged && h("div", { class: share > 0 && "flattered" }, group(here, f1Tiles(state.status.now))),
  );
}

function codingFigures(coding) {
  const withInterval = ({ share, low, high }) => `${percent(share)} (${percent(low)} to ${percent(high)})`;
  const rows = coding.automation.map((each) => [
    each.precision,
    `${100 * each.precision}%`,
    withInterval(each),
    each.score ?? "–",
  ]);
  const documents = counted(coding.documents, "document");
  const source =
    coding.source === "held out"
      ? `The last training measured this on ${documents}, each held out in turn. Later edits do not count.`
      : [`This was measured on ${documents} of this corpus. `, trainingMark()];
  return [
    h(
      "p",
      {},
      `The first answer is right for ${withInterval(coding.first_answer)}, and one of the top five for
      ${withInterval(coding.top_five)}.`,
    ),
    table(["precision", "can be coded automatically", "from a score of"], rows),
    coding.curve.length > 1 && codingChart(coding.curve),
    hint(source, " The brackets and the shaded band are 95% intervals."),
  ];
}

function corpusNotes() {
  const { documents, labelled, unknown, revision, learned_from_model: isTaught } = state.overview;
  const lacking = `${unknown.slice(0, 5).join(", ")}${unknown.length > 5 ? ", and more" : ""}`;
  return hint(
    `${counted(documents, "document")}, of which ${count(labelled)} ${labelled === 1 ? "has" : "have"} labels. `,
    !state.isJudged &&
      (labelled ? "That is too few to judge the rules by. " : "So no tag can be called right or wrong. "),
    unknown.length > 0 && `Labels that the taxonomy lacks count as misses: ${lacking}. `,
    isTaught && "The rules were learned from a model's labels, so a score says how often that model would agree. ",
    `Revision ${revision}.`,
  );
}

export function overviewView() {
  const writeReport = () => act("report", {}, (page) => download("report.html", page));
  const tools = [link("add", {}, "Add a category", { class: "button" }), button("Write a report", writeReport)];
  const charts = () => [
    h("section", {}, h("h2", {}, "How much can be automated"), whenAnswered(use("coding"), codingFigures)),
    h(
      "section",
      {},
      h("h2", {}, "F1 against category size ", trainingMark()),
      hint(
        "Each point is a category. Low points on the right are large and badly tagged, so an edit helps most there.",
      ),
      sizeChart(taxonomy.all.filter((each) => each.truth)),
    ),
  ];
  const body = [
    h("div", { class: "heading" }, h("h1", {}, "Overview"), isLive && actions(tools)),
    corpusNotes(),
    figureTiles(),
    categoryTable(),
    state.isJudged && [measuresHelp(), h("div", { class: "columns" }, charts())],
  ];
  return { title: "Overview", body };
}
