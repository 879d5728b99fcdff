// The rule editor, whose errors, matches, effect and suggestions follow the typing.
import { goInstead, whileHere } from "./address.js";
import { categoryHead, missingCategory } from "./category.js";
import { documentCard, plainSpans } from "./documents.js";
import { find, h } from "./dom.js";
import { effectOf } from "./effects.js";
import { act, hasSettled, recall, remember, use } from "./state.js";
import { coloured, ruleCode } from "./syntax.js";
import { taxonomy } from "./taxonomy.js";
import {
  actions,
  button,
  faultOf,
  field,
  hint,
  kbd,
  link,
  syntaxHelp,
  table,
  trainingMark,
  whenAnswered,
} from "./widgets.js";
import { count, signed } from "./wording.js";

const ADVICE = {
  start: "Start with a term of its misses",
  narrow: "Narrow it",
  widen: "Widen it",
  related: "Related terms",
};

function suggestionTable(kind, rows, take) {
  const isJudged = "right" in rows[0];
  const heads = [ADVICE[kind], ...(isJudged ? ["right tags", "wrong tags", "documents better", "worse"] : ["matches"])];
  const figures = (row) =>
    isJudged ? [signed(row.right), signed(row.wrong), count(row.mends), count(row.harms)] : [signed(row.matches)];
  const term = (row) => button(ruleCode(row.term), () => take(row.code), { class: "small", "data-row": true });
  return table(
    heads,
    rows.map((row) => [row.code, term(row), ...figures(row)]),
    { class: `suggestions ${kind}` },
  );
}

function suggestionTables(found, take) {
  const kinds = Object.keys(ADVICE).filter((kind) => found[kind]?.length);
  if (!kinds.length) return hint("No further term would improve this category's tags.");
  return h(
    "div",
    { class: "columns" },
    kinds.map((kind) => suggestionTable(kind, found[kind], take)),
  );
}

function matchList({ matches, right, wrong, documents }, isFresh) {
  const judged = right !== null && ` · ${count(right)} in the category, ${count(wrong)} not`;
  return h(
    "section",
    { id: "matches", "aria-busy": !isFresh && "true" },
    h("h2", {}, `${count(matches)} ${matches === 1 ? "match" : "matches"}`, judged),
    documents.map((shown) => documentCard(shown, plainSpans(shown.spans))),
  );
}

function ruleEffect(effect, code) {
  const own = `${signed(effect.right)} right and ${signed(effect.wrong)} wrong tags`;
  const isDecisive = !/@|^\s*never\b/i.test(code);
  return h(
    "div",
    { id: "effect" },
    (effect.right !== 0 || effect.wrong !== 0) && h("p", {}, h("b", {}, own), " in this category."),
    effectOf(effect),
    isDecisive && hint("Without a number such as @0.9, it gives its tag outright."),
  );
}

function codeField(entry, initial, onSubmit) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    onSubmit();
  };
  const props = { id: "code", rows: 1, "aria-label": "The rule", spellcheck: "false", autofocus: true, onkeydown };
  const input = field("textarea", entry, initial, { ...props, placeholder: "cut and rate and not sell @0.9" });
  // The field's own text is transparent, and this coloured copy lies under it.
  return h(
    "div",
    { class: "code" },
    h("pre", { class: "rule", "aria-hidden": "true" }, coloured(recall(entry, initial)), "\n"),
    input,
  );
}

/** `old` is the rule that is being edited, as the files have it now. */
function editor(id, entry, old, isGone) {
  const code = recall(entry, old ?? "");
  const [isEmpty, question] = [!code.trim(), { category: id, code, old }];
  const matches = isEmpty ? null : use("search", { category: id, code });
  const isSound = isEmpty || matches?.data !== undefined;
  const isDue = hasSettled("code", code) && isSound;
  const isChanged = !isEmpty && code.trim() !== old;
  const leave = whileHere(() => goInstead("category", { id }));
  const forget = () => remember(entry, undefined);
  const onDone = () => {
    if (recall(entry, "") !== code) return; // the person has typed on
    forget();
    leave();
  };
  const base = `${entry} before`;
  if (recall(entry, undefined) === undefined && recall(base, null) !== old) remember(base, old);
  const isOvertaken = Boolean(old) && recall(base, old) !== old;
  const submit = () => isChanged && !isOvertaken && act("edit", { edits: [{ category: id, old, new: code }] }, onDone);
  const take = (suggested) => {
    remember(entry, suggested);
    find("#code")?.focus();
  };
  return [
    h("h2", {}, old ? ["Edit ", ruleCode(old)] : "A new rule"),
    isGone &&
      h("p", { class: "fault" }, "The rule that you opened is no longer in the files. This one would be added."),
    isOvertaken &&
      actions(
        h("span", { class: "fault" }, "While you typed, this rule was changed to ", ruleCode(old), "."),
        button("Go on with mine", () => remember(base, old)),
      ),
    codeField(entry, old ?? "", submit),
    actions(
      button([old ? "Replace the rule " : "Add the rule ", kbd("Enter")], submit, {
        class: "main",
        disabled: !isChanged || isOvertaken,
      }),
      link("category", { id }, ["Cancel ", kbd("Esc")], { class: "button", "data-key": "Escape", onclick: forget }),
    ),
    syntaxHelp(),
    matches?.error && faultOf(matches.error),
    isDue && isChanged && whenAnswered(use("effect", question), (effect) => ruleEffect(effect, code)),
    isDue && [
      h("h2", {}, "Suggestions ", trainingMark()),
      whenAnswered(use("suggestions", question), (found) => suggestionTables(found, take)),
    ],
    matches?.last && !matches.error && matchList(matches.last, matches.isFresh),
  ];
}

export function editorView({ id = "", rule = "" }) {
  const category = taxonomy.byId.get(id);
  if (!category) return missingCategory(id);
  const entry = `code of ${id} ${rule}`;
  const withRules = ({ rules }) => {
    const old = rules.find((each) => each.name === rule)?.code ?? null;
    return editor(id, entry, old, !old);
  };
  const body = [
    categoryHead(category, null),
    rule ? whenAnswered(use("category", { category: id }), withRules) : editor(id, entry, null, false),
  ];
  return { title: `${rule || "A new rule"} · ${category.name}`, body };
}
