// Correcting a document's labels, and the lists of documents whose labels need a look.
import { documentCard, documentList, spansOf } from "./documents.js";
import { h } from "./dom.js";
import { picker, pickerField } from "./picker.js";
import { act } from "./state.js";
import { nameOf, subtreeOf } from "./taxonomy.js";
import { actions, button, hint } from "./widgets.js";

export function difference(before, after) {
  const added = after.filter((id) => !before.includes(id));
  const removed = before.filter((id) => !after.includes(id));
  if (!added.length && !removed.length) return after.length ? "The labels are right." : "It has no category.";
  return [
    added.length > 0 && h("ins", {}, `Adds ${added.map(nameOf).join("; ")}.`),
    " ",
    removed.length > 0 && h("del", {}, `Removes ${removed.map(nameOf).join("; ")}.`),
  ];
}

/** Nothing is stored before the person has seen what it adds and removes. */
export function labelEditor(shown) {
  const { key, former } = shown;
  const before = shown.labels ?? [];
  const chosen = picker(`labels of ${key}`, before);
  const isChanged = chosen.ids.toSorted().join("\n") !== before.toSorted().join("\n");
  const store = (labels, confirms) => act("relabel", { key, labels, confirms }, chosen.forget);
  const correct = () => isChanged && !chosen.isUnclear && store(chosen.ids, false);
  const offered = shown.tags.filter(([, isRight]) => !isRight).map(([id]) => id);
  const isUntouched = !isChanged && !chosen.isUnclear && !former;
  const confirmation = before.length ? "The label is right" : "It has no category";
  return h(
    "div",
    { class: "labels" },
    pickerField(chosen, { offered, onConfirm: correct }),
    isChanged &&
      actions(
        h("span", {}, difference(before, chosen.ids)),
        button("Correct the labels", correct, { class: "main", disabled: chosen.isUnclear }),
        button("Cancel", chosen.forget),
      ),
    isUntouched &&
      actions(
        !shown.is_corrected && button(confirmation, () => store(before, true)),
        offered.length > 0 && button("Use its tags…", () => chosen.set(shown.tags.map(([id]) => id))),
      ),
    former && !isChanged && h("p", {}, "Corrected. ", difference(former, before)),
  );
}

export function doubtsView(given) {
  const cardOf = (shown) => {
    const doubted = subtreeOf(shown.tags.filter(([, isRight]) => !isRight).map(([id]) => id));
    return documentCard(
      shown,
      spansOf(shown, (category) => doubted.has(category)),
      { more: labelEditor(shown) },
    );
  };
  const body = [
    h("h1", {}, "Labels that the rules doubt most"),
    hint(`Each of these gets a tag that its labels lack. Where the label is at fault, correct it here. Where the tag is,
      say that the label is right, or open the document to fix the rules.`),
    documentList("doubts", given, { name: "doubts" }, cardOf),
  ];
  return { title: "Doubted labels", body };
}

export function untaggedView(given) {
  const body = [
    h("h1", {}, "Documents without a tag"),
    hint("These have no labels either. Open one to find a rule for it."),
    documentList("untagged", given, { name: "untagged" }, (shown) => documentCard(shown, [])),
  ];
  return { title: "Untagged", body };
}
