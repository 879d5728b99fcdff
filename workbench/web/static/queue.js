// The coder's queue: one doubtful document at a time, with its likeliest labels, and a key for each decision.
import { goInstead, whileHere } from "./address.js";
import { textOf } from "./documents.js";
import { find, h } from "./dom.js";
import { picker, pickerField } from "./picker.js";
import { spansInReasons } from "./reasons.js";
import { act, hasSettled, isActing, recall, remember, state, use } from "./state.js";
import { ruleCode } from "./syntax.js";
import { nameOf, pathTo } from "./taxonomy.js";
import { actions, button, hint, kbd, link, pill, whenAnswered } from "./widgets.js";
import { count, shortened } from "./wording.js";

const LEAST_READING = 300; // milliseconds. A key that comes sooner was meant for the document before.

/** This tab's decisions, the latest last. One without `labels` was a skip. */
const decisions = () => recall("decisions", []);
const skippedKeys = () => decisions().flatMap((each) => (each.labels ? [] : [each.key]));

function suggestionLine({ category, score, account, reasons }) {
  const others = account?.movers.filter((each) => each.log_odds > 0 && each.cue).slice(0, 3) ?? [];
  const why = [
    account?.rule ? ruleCode(account.rule.text) : "no rule proposes it",
    others.length > 0 && ` · for it: ${others.map((each) => each.cue.term).join(", ")}`,
    reasons.slips.length > 0 && ` · reading “${reasons.slips[0].typed}” as “${reasons.slips[0].read_as}”`,
  ];
  const name = nameOf(category);
  return [
    h(
      "span",
      { class: "about" },
      h("span", {}, h("b", {}, name), " ", !category.endsWith(name) && h("small", {}, category)),
      h("small", { class: "path" }, pathTo(category)),
      h("small", {}, why),
    ),
    h("span", { class: "score" }, `${Math.round(100 * score)}%`, h("progress", { value: score })),
  ];
}

function choices(shown) {
  const { key, suggestions } = shown;
  const isOpen = hasSettled("question", key, LEAST_READING) && !isActing();
  const chosen = picker(`code for ${key}`, []);
  const next = whileHere(() => goInstead("queue"));
  const note = (decision) => {
    remember("decisions", [
      ...decisions(),
      { key, start: shortened(Object.values(shown.fields).join(" "), 50), ...decision },
    ]);
    chosen.forget();
    next();
  };
  const decide = (labels) => isOpen && act("relabel", { key, labels }, (step) => note({ labels, step: step?.id }));
  const choice = (shortcut, label, onclick, props = {}) =>
    button([kbd(shortcut.toUpperCase()), label], onclick, { "data-key": shortcut, disabled: !isOpen, ...props });
  const suggested = (each, place) =>
    choice(String(place + 1), suggestionLine(each), () => decide([each.category]), {
      class: "choice",
      "data-row": true,
    });
  const tags = shown.tags.map(([id]) => id).filter((id) => suggestions.some((each) => each.category === id));
  const byName = () => chosen.ids.length > 0 && !chosen.isUnclear && decide(chosen.ids);
  return [
    h("div", { id: "choices", key }, suggestions.map(suggested)),
    !suggestions.length && hint("The rules suggest nothing for this text."),
    actions(
      tags.length > 1 && choice("y", ` All its tags: ${tags.map(nameOf).join("; ")}`, () => decide(tags)),
      choice("n", " No category", () => decide([])),
      choice("s", " Skip", () => note({})),
      choice("e", " Choose by name", () => find("main [role=combobox]")?.focus(), { disabled: false }),
    ),
    h("div", { key: `by name ${key}` }, pickerField(chosen, { onConfirm: byName })),
    chosen.ids.length > 0 &&
      actions(
        button([`Label it ${chosen.ids.map(nameOf).join("; ")} `, kbd("Enter")], byName, {
          class: "main",
          disabled: chosen.isUnclear,
        }),
      ),
  ];
}

/** U takes back the queue's own last decision, and nothing else, and shows that document again. */
function lastDecision() {
  const last = decisions().at(-1);
  if (!last) return null;
  const back = () => {
    remember(
      "decisions",
      decisions().filter((each) => each !== last),
    );
    goInstead("queue", { key: last.key });
  };
  const isPending = !last.labels || state.status.changes.some((each) => each.id === last.step);
  const undo = () => act("undo", { step: last.step ?? "" }, back);
  const { labels } = use("document", { key: last.key }).data ?? last;
  const labelled = labels ? `is labelled ${labels.map(nameOf).join("; ") || "as nothing"}` : "has no label";
  const isOpen = hasSettled("decisions", decisions().length, LEAST_READING) && !isActing();
  const props = { "data-key": "u", key: decisions().length, disabled: !isOpen };
  return actions(
    button([kbd("U"), isPending ? " Take it back" : " Answer it again"], isPending ? undo : back, props),
    hint(`“${last.start}” ${last.labels ? labelled : "was skipped"}.`),
  );
}

function progressLine() {
  const { last } = use("progress");
  if (!last) return null;
  const bar = h("progress", { value: last.coded / Math.max(last.coded + last.waiting, 1) });
  return h("div", { id: "progress" }, `${count(last.coded)} labelled, ${count(last.waiting)} to go`, bar);
}

/** The document's key goes into the address, so that neither a retraining nor a reload replaces it unasked. */
function nextQuestion() {
  const answer = use("next_to_code", { skipped: skippedKeys() });
  if (answer.isFresh && answer.data) goInstead("queue", { key: answer.data });
  if (!answer.isFresh || answer.data) return whenAnswered({ data: undefined, error: null }, () => null);
  const again = () =>
    remember(
      "decisions",
      decisions().filter((each) => each.labels),
    );
  return whenAnswered(answer, () => [
    h("p", {}, "Every doubtful document has been labelled or skipped."),
    skippedKeys().length > 0 && actions(button("Go through the skipped ones", again)),
  ]);
}

/** The suggestions stay as they were first shown, since a key is about to choose one by its place. */
let asked = { key: "", suggestions: [] };

function question(key) {
  return whenAnswered(use("question", { key }), (latest) => {
    if (asked.key !== key) asked = { ...latest, key };
    const shown = { ...latest, ...asked, labels: latest.labels };
    const labels = shown.labels?.length ? shown.labels.map((id) => pill(id)) : " nothing";
    const facts = [
      link("document", { key }, `Document ${shown.id}`),
      shown.labels && h("b", {}, "Until you answer again, it is labelled ", labels),
    ];
    const text = textOf(shown.fields, spansInReasons(shown.suggestions), true);
    return [h("article", { class: "document question" }, text, h("div", { class: "facts" }, facts)), choices(shown)];
  });
}

export function queueView({ key = "" }) {
  if (!key) asked = { key: "", suggestions: [] };
  const body = [
    h("div", { class: "heading" }, h("h1", {}, "Label next"), progressLine()),
    key ? question(key) : nextQuestion(),
    lastDecision(),
    hint("Your answers become corrections. Save and retrain after every hundred or so, for better suggestions."),
  ];
  return { title: "Label next", body };
}
