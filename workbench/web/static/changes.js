// What is unsaved, and saving, undoing and retraining.

function changeCard({ edits, corrections, former }, place) {
  const corrected = corrections.map((each, i) => make("div", {}, each.id === undefined ? "A document's labels: " : `The labels of document ${each.id}: `, difference(former[i], each.labels), !each.labels.length && "It belongs to no category."));
  return make("div", { className: "card" }, editLines(edits), corrected, button("Discard", () => act("discard", { place, edition: state.status.edition })));
}

async function changesView() {
  if (!isLive) return correctionsView();
  const { changes, saved, now, can_undo: canUndo, training } = state.status, isBusy = "stage" in training;
  const control = (text, name, isOn, className) => Object.assign(button(text, () => act(name), className), { disabled: !isOn || isBusy });
  const row = (kind) => [`${kind}-F1`, saved?.[kind].toFixed(4) ?? "–", now[kind].toFixed(4)];
  return [make("h2", {}, "Changes"),
    make("p", { className: "help" }, "Every view shows the rules with these changes. They are kept if you close the workbench. Saving writes them into the folder's files, for you to commit."),
    make("p", {}, control("Save", "save", changes.length, "main"), control(changes.length ? "Undo the last change" : "Undo the last save", "undo", canUndo), control(changes.length ? "Save and retrain" : "Retrain", "retrain", state.overview.labelled || state.overview.learned_from_model)),
    training.outcome && make("div", { className: "card", id: "outcome" }, training.outcome.map((line) => make("p", {}, line))),
    changes.length ? [state.isJudged && [table(["", "as saved", "with the changes"], ["micro", "macro"].map(row)), measuresHelp()], changes.map(changeCard)] : make("p", {}, "Nothing is unsaved.")];
}
