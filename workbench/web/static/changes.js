// What is unsaved; and undoing, saving, settling conflicts and retraining.
import { download } from "./api.js";
import { previewLink } from "./documents.js";
import { h } from "./dom.js";
import { editLines } from "./effects.js";
import { difference } from "./labels.js";
import { isLive, storedCorrections } from "./snapshot.js";
import { act, state } from "./state.js";
import { ruleCode } from "./syntax.js";
import { nameOf } from "./taxonomy.js";
import { actions, button, hint, link, measuresHelp, table, trainingMark } from "./widgets.js";
import { counted, shortened } from "./wording.js";

const isTraining = () => "stage" in state.status.training;
const savable = () => state.status.changes.filter((each) => !each.conflict);

/** What follows "Undo" or "Redo". */
function titleOf({ title, edits, corrections }) {
  if (title) return title;
  if (corrections.length) return `labelling “${shortened(corrections[0].document?.start ?? "a document", 40)}”`;
  const [{ category, old, new: code }, ...more] = edits;
  const verb = old && code ? "changing" : code ? "adding" : "deleting";
  return `${verb} ${shortened(old ?? code, 40)} in ${nameOf(category)}${more.length ? `, and ${counted(more.length, "more line")}` : ""}`;
}

/** Each button is made afresh for its step, so that a second Enter meets nothing. Keys never undo a save. */
export function stepBar() {
  const { undo, redo } = state.status;
  const step = (name, label, target, shortcut) =>
    target &&
    button([h("b", {}, label), ` ${titleOf(target)}`], () => act(name, { step: target.id }), {
      key: `${name} ${target.id}`,
      class: "step",
      "data-key": !target.title && shortcut,
      disabled: Boolean(target.title) && isTraining(),
    });
  const props = { class: "main", "data-key": "Control+s", disabled: isTraining() };
  const save = savable().length > 0 && button(`Save ${counted(savable().length, "change")}`, () => act("save"), props);
  const steps = [step("undo", "Undo", undo, "Control+z"), step("redo", "Redo", redo, "Control+Z")];
  return (undo || redo) && h("footer", {}, steps, save);
}

function conflictOf({ id, edits, conflict, theirs }) {
  const keep = (lines) => () => act("keep", { step: id, theirs: lines });
  const drop = button(theirs ? "Keep theirs" : "Discard", () => act("undo", { step: id }));
  if (!theirs) return [h("p", { class: "fault" }, `This no longer applies: ${conflict}.`), actions(drop)];
  const isTheirs = (place) => theirs[place] !== edits[place].old;
  const now = theirs.map(
    (line, place) => isTheirs(place) && h("div", {}, line ? ["It now reads ", ruleCode(line)] : "It is now deleted."),
  );
  const canKeepBoth = theirs.some((line, place) => isTheirs(place) && line && edits[place].new);
  return [
    h("p", { class: "fault" }, "The rule that you changed is no longer as it was."),
    now,
    actions(
      button("Keep mine", keep(theirs)),
      drop,
      canKeepBoth && button("Keep both", keep(theirs.map((line, place) => (isTheirs(place) ? null : line)))),
    ),
  ];
}

function changeCard(change) {
  const { id, edits, corrections, conflict } = change;
  const corrected = corrections.map((each) => [
    each.document ? previewLink(each.document) : `Document ${each.id ?? ""} of another corpus`,
    h("div", {}, difference(each.former, each.labels)),
  ]);
  const discard = button("Discard", () => act("undo", { step: id }), { class: "small" });
  const body = h("div", {}, editLines(edits), corrected, conflict && conflictOf(change));
  return h("div", { class: conflict ? "card change conflict" : "card change", key: id }, body, !conflict && discard);
}

function unsavedChanges() {
  const { changes, saved, now, training } = state.status;
  const canTrain = (state.overview.labelled > 0 || state.overview.learned_from_model) && !isTraining();
  const retrain = button(savable().length ? "Save and retrain" : "Retrain", () => act("retrain"), {
    disabled: !canTrain,
  });
  const row = (kind) => [kind, `${kind}-F1`, saved?.[kind].toFixed(4) ?? "–", now[kind].toFixed(4)];
  const figures = () => [
    table([h("th", {}, trainingMark()), "as saved", "with the changes"], ["micro", "macro"].map(row)),
    measuresHelp(),
  ];
  return [
    h("div", { class: "heading" }, h("h1", {}, "Changes"), actions(retrain)),
    hint(`Every view shows the rules with these changes, and they are kept if you close the workbench. Saving writes them
      into the folder's files, for you to commit.`),
    training.outcome &&
      h(
        "div",
        { class: "card", id: "outcome" },
        training.outcome.map((line) => h("p", {}, line)),
      ),
    changes.length
      ? [state.isJudged && figures(), changes.toReversed().map(changeCard)]
      : h("p", {}, "Nothing is unsaved."),
  ];
}

function reportsCorrections() {
  const all = storedCorrections();
  const lines = all.map(({ shown, labels }) => `${JSON.stringify({ ...shown.correction, labels })}\n`);
  const card = ({ shown: { key, id, labels: former }, labels }) => {
    const body = h(
      "div",
      {},
      link("document", { key }, `Document ${id}`),
      h("div", {}, difference(former ?? [], labels)),
    );
    return h(
      "div",
      { class: "card change", key },
      body,
      button("Discard", () => act("relabel", { key }), { class: "small" }),
    );
  };
  const save = button(
    `Download ${counted(all.length, "correction")}`,
    () => download("corrections.jsonl", lines.join("")),
    { class: "main" },
  );
  return [
    h("h1", {}, "Corrections"),
    hint(
      "This browser keeps them. Download them, and give the file to ",
      h("code", {}, "taxorule train --corrections"),
      ".",
    ),
    all.length ? [actions(save), all.map(card)] : h("p", {}, "There are none so far."),
  ];
}

export function changesView() {
  return isLive ? { title: "Changes", body: unsavedChanges() } : { title: "Corrections", body: reportsCorrections() };
}
