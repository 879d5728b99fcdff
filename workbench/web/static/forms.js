// The forms that add, rename and move a category. Unlike edits of rules, they write the taxonomy's file at once.
import { goInstead, whileHere } from "./address.js";
import { h } from "./dom.js";
import { picker, pickerField } from "./picker.js";
import { act, recall, remember } from "./state.js";
import { nameOf, taxonomy } from "./taxonomy.js";
import { actions, field, hint, link } from "./widgets.js";

function formView(title, id, fields, label, isReady, submit) {
  const onsubmit = (event) => {
    event.preventDefault();
    if (isReady) submit();
  };
  const cancel = link(id ? "category" : "overview", { id }, "Cancel", { class: "button", "data-key": "Escape" });
  const buttons = actions(h("button", { class: "main", disabled: !isReady }, label), cancel);
  const note = hint("This changes taxonomy.tsv at once, and Undo takes it back. Retrain for the scores to follow.");
  return { title, body: [h("h1", {}, title), h("form", { onsubmit }, fields, buttons), note] };
}

const labelled = (label, input) => h("label", {}, label, input);

/** What to do once the server has agreed: forget what was entered, and show the category. */
function finish(id, ...names) {
  const show = whileHere(() => goInstead("category", { id }));
  return () => {
    for (const name of names) remember(name, undefined);
    show();
  };
}

export function addView({ id: parent = "" }) {
  const name = recall("new name", "").trim();
  const category = recall("new id", "").trim() || name;
  const fields = [
    labelled("Name", field("input", "new name", "", { autofocus: true })),
    labelled("Id, if it is not the name", field("input", "new id", "", { placeholder: name })),
  ];
  const submit = () => act("add_category", { category, name, parent }, finish(category, "new name", "new id"));
  const title = parent ? `A new category under ${nameOf(parent)}` : "A new top-level category";
  return formView(title, parent, fields, "Add the category", name !== "", submit);
}

export function renameView({ id = "" }) {
  const entry = `name of ${id}`;
  const name = recall(entry, nameOf(id)).trim();
  const fields = [
    labelled("Name", field("input", entry, nameOf(id), { autofocus: true })),
    hint(`Its id stays ${id}.`),
  ];
  const submit = () => act("rename_category", { category: id, name }, finish(id, entry));
  return formView(`Rename ${nameOf(id)}`, id, fields, "Rename it", name !== "" && name !== nameOf(id), submit);
}

export function moveView({ id = "" }) {
  const old = taxonomy.byId.get(id)?.parents.map((each) => taxonomy.all[each].id) ?? [];
  const chosen = picker(`parents of ${id}`, old, { isSingle: old.length < 2 });
  const parents = chosen.ids;
  const isReady = parents.join("\n") !== old.join("\n") && !chosen.isUnclear;
  const submit = () => isReady && act("move_category", { category: id, parents }, finish(id, chosen.name));
  const choice = pickerField(chosen, { onConfirm: submit, props: { autofocus: true } });
  const label = parents.length ? `Move it under ${parents.map(nameOf).join(" and ")}` : "Move it to the top";
  const fields = [hint(old.length < 2 ? "Choose its parent." : "Choose its parents."), choice];
  return formView(`Move ${nameOf(id)}`, id, fields, label, isReady, submit);
}
