// Why a text has its tags, and the edits that would give it the right ones.
import { documentCard, plainSpans, spansOf, textOf } from "./documents.js";
import { h } from "./dom.js";
import { editLines, effectOf } from "./effects.js";
import { labelEditor } from "./labels.js";
import { picker, pickerField } from "./picker.js";
import { isLive } from "./snapshot.js";
import { act, hasSettled, recall, remember, use } from "./state.js";
import { ruleCode } from "./syntax.js";
import { subtreeOf } from "./taxonomy.js";
import { actions, button, categoryLink, field, hint, link, whenAnswered } from "./widgets.js";
import { joined, shortened } from "./wording.js";

const ruleLink = ({ category, text }) =>
  link("rule", { id: category, rule: text.replace(/\s+/g, " ") }, ruleCode(text));
const termList = (terms) => joined(terms.map(ruleCode), ", ");

function accountOf({ account, reasons, score }) {
  const move = ({ what, log_odds: logOdds }) =>
    h("li", { class: logOdds > 0 ? "for" : "against" }, logOdds > 0 ? "for: " : "against: ", what);
  const slips = new Set(reasons.slips.map(({ typed, read_as: read }) => ` Reading “${typed}” as “${read}”.`));
  const members = reasons.neighbours.filter((each) => each.in_category).length;
  return [
    account?.rule && h("div", {}, "Proposed by the rule ", ruleLink(account.rule), [...slips]),
    account && h("ul", { class: "moves" }, account.movers.map(move)),
    reasons.before_vote !== null &&
      hint(`${members} of its ${reasons.neighbours.length} nearest examples are in this category. The vote took it from
        ${reasons.before_vote.toFixed(2)} to ${score.toFixed(2)}.`),
  ];
}

function missOf(miss) {
  const { nearest_rule: nearest, barred_by: barring } = miss;
  const lacks = nearest?.lacks.length > 0 && ["; the text lacks ", termList(nearest.lacks)];
  const stops = nearest?.stopped_by.length > 0 && ["; stopped by ", termList(nearest.stopped_by)];
  return [
    barring.length > 0 && h("div", {}, "Barred by never ", termList(barring.map((each) => each.text))),
    accountOf(miss),
    !miss.account?.rule &&
      nearest &&
      h("div", {}, "No rule proposes it. The nearest is ", ruleCode(nearest.text), lacks, stops),
  ];
}

export const spansInReasons = (entries) =>
  plainSpans(entries.flatMap((each) => each.reasons.rules).flatMap((rule) => rule.spans));

const tagsIn = (result) => result.tags.filter((tag) => result.most_specific.includes(tag.category));

function reasonCards(result) {
  const card = (kind, head, { category, score, threshold }, body) => {
    const below = threshold > score && threshold <= 1 && `, below its threshold of ${threshold.toFixed(2)}`;
    const beaten = kind === "miss" && threshold && threshold <= score && ", but another category wins";
    const figure = score !== null && h("small", {}, ` score ${score.toFixed(2)}`, below || beaten);
    return h("div", { class: `card ${kind}`, key: category }, h("b", {}, head, categoryLink(category)), figure, body);
  };
  return [
    h("h2", {}, "Its tags, and why"),
    !result.tags.length && h("p", {}, "No tags."),
    tagsIn(result).map((tag) => card("tag", "", tag, accountOf(tag))),
    result.missing.map((miss) => card("miss", "Not ", miss, missOf(miss))),
  ];
}

function fixCard(fix, tests, onDone) {
  const isHarmful = fix.harms > 0 || fix.broken_tests.length > 0;
  const apply = () => act("edit", { edits: [...fix.edits, ...tests] }, onDone);
  return h(
    "div",
    { class: "card fix", key: JSON.stringify(fix.edits) },
    editLines(fix.edits),
    effectOf(fix),
    fix.broken_tests.map((test) => h("p", { class: "fault" }, `It breaks the test ${shortened(test, 160)}`)),
    actions(button(isHarmful ? "Apply it despite the harm" : "Apply this fix", apply, { class: !isHarmful && "main" })),
  );
}

function fixList({ wrong, missing, fixes, tests }, onDone) {
  if (!wrong.length && !missing.length) return h("p", {}, "The text has exactly these tags already.");
  if (!fixes.length) return h("p", {}, "No edit was found that gives it these tags.");
  const note = hint("A fix also adds this text to the rule files as a test, so that it stays fixed.");
  return [fixes.map((fix) => fixCard(fix, tests, onDone)), note];
}

/** `name` is what the person's choices for this text are remembered under. */
function fixSection(name, content, wanted, result) {
  const chosen = picker(`wanted for ${name}`, wanted);
  const question = JSON.stringify([content, chosen.ids]);
  const findFixes = () => chosen.isUnclear || remember("fixes for", question);
  const onDone = () => {
    remember("fixes for", undefined);
    chosen.forget();
  };
  const found = recall("fixes for", "") === question && use("fixes", { content, wanted: chosen.ids });
  return [
    h("h2", {}, "Fix the rules"),
    hint("Choose all the categories that this text should get."),
    pickerField(chosen, { offered: result.missing.map((miss) => miss.category), onConfirm: findFixes }),
    found
      ? whenAnswered(found.isFresh ? found : { data: undefined, error: null }, (data) => fixList(data, onDone))
      : actions(button("Find fixes", findFixes, { disabled: chosen.isUnclear })),
  ];
}

export function documentView({ key = "" }) {
  const answer = use("document", { key });
  const body = whenAnswered(answer, (shown) => {
    const { fields: content, labels } = shown;
    const own = subtreeOf([...shown.tags.map(([id]) => id), ...(labels ?? [])]);
    const why = (result) => [reasonCards(result), fixSection(key, content, labels ?? result.most_specific, result)];
    return [
      h("h1", {}, `Document ${shown.id}`),
      documentCard(
        shown,
        spansOf(shown, (category) => own.has(category)),
        { isWhole: true },
      ),
      h("h2", {}, "Its labels"),
      labelEditor(shown),
      isLive && whenAnswered(use("explain", { content, wanted: labels }), why),
    ];
  });
  return { title: `Document ${answer.data?.id ?? ""}`, body };
}

export function textView() {
  const text = recall("text", "");
  const content = { text };
  const oninput = (event) => {
    remember("text", event.target.value);
    remember("wanted for the text", undefined);
  };
  const outcome = (result) => [
    h("article", { class: "document" }, textOf(content, spansInReasons(tagsIn(result)), true)),
    reasonCards(result),
    fixSection("the text", content, result.most_specific, result),
  ];
  const body = [
    h("h1", {}, "Try a text"),
    hint("Paste a text to see its tags and their reasons."),
    field("textarea", "text", "", { id: "text", rows: 4, "aria-label": "A text to tag", autofocus: true, oninput }),
    text.trim() && hasSettled("text", text) && whenAnswered(use("explain", { content }), outcome),
  ];
  return { title: "Try a text", body };
}
