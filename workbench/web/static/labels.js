// Choosing categories by name, and correcting a document's labels.

// Shows the ids as chips, lets a person add and remove some, and calls `changed` with the new list.
function categoryPicker(ids, changed, offered = []) {
  const chips = make("span"), matches = make("div");
  const input = make("input", { placeholder: "Add a category by name", ariaLabel: "Add a category by name", size: 24 });
  const set = (next) => { ids = [...new Set(next)]; input.value = ""; draw(); input.focus(); changed(ids); };
  const found = () => (input.value.trim() ? categoriesLike(input.value).slice(0, 8) : offered.map((id) => state.byId.get(id)));
  function draw() {
    fill(chips, ids.map((id) => make("button", { className: "chip", title: `Remove ${nameOf(id)}`, onclick: () => set(ids.filter((each) => each !== id)) }, `${nameOf(id)} ×`)));
    const choices = found().filter((each) => !ids.includes(each.id));
    fill(matches, choices.map((each) => button(`+ ${pathOf(each).slice(input.value ? -2 : -1).map((c) => c.name).join(" › ")}`, () => set([...ids, each.id]), "chip")),
      input.value.trim() && !found().length && make("small", { className: "fault" }, "No category has this name."));
  }
  input.oninput = draw;
  input.onkeydown = (event) => { if (event.key === "Enter" && input.value.trim() && found().length) set([...ids, found()[0].id]); };
  draw();
  return make("div", { className: "picker" }, chips, input, matches);
}

function difference(before, after) {
  const added = after.filter((id) => !before.includes(id)), removed = before.filter((id) => !after.includes(id));
  return [added.length > 0 && make("ins", {}, `Adds ${added.map(nameOf).join("; ")}.`), " ",
    removed.length > 0 && make("del", {}, `Removes ${removed.map(nameOf).join("; ")}.`), " "];
}

const picked = new Map(); // by document: labels that are chosen and not yet confirmed, which outlive a redraw

function labelEditor(shown) {
  const before = labelsOf(shown) ?? [], outcome = make("p");
  const { number } = shown, confirm = async (labels) => { picked.delete(number); await act("relabel", { number, labels }); };
  const draw = (labels) => fill(outcome, labels.toSorted().join() !== before.toSorted().join() &&
    [difference(before, labels), button("Correct the labels", () => confirm(labels), "main")]);
  const changed = (labels) => { picked.set(number, labels); draw(labels); }, chosen = picked.get(number) ?? before;
  draw(chosen);
  const offered = shown.tags.filter(([, isRight]) => !isRight).map(([id]) => id);
  const corrected = !isLive && stored()[shown.number] && make("p", {}, "Corrected. ", difference(shown.labels ?? [], before));
  const tags = shown.tags.map(([id]) => id);
  const adopt = offered.length > 0 && !corrected && button("Label it as it is tagged", () => confirm(tags), "chip");
  return make("div", { className: "labels" }, categoryPicker(chosen, changed, offered), outcome, adopt, corrected);
}

async function untaggedView(given) {
  const list = await ask("documents", { name: "untagged", page: pageOf(given) });
  return [make("h2", {}, "Documents without a tag"), make("p", { className: "help" }, "These have no labels either. Open one to find a rule for it."),
    list.documents.map((shown) => listedDocument(shown, () => false)), pager("untagged", given, list)];
}

async function doubtsView(given) {
  const list = await ask("documents", { name: "doubts", page: pageOf(given) });
  const card = (shown) => {
    const wrong = new Set(shown.tags.filter(([, isRight]) => !isRight).map(([id]) => state.byId.get(id).number));
    return make("section", { className: "card" }, listedDocument(shown, (category) => wrong.has(category)), labelEditor(shown));
  };
  return [make("h2", {}, "Labels that the rules doubt most"),
    make("p", { className: "help" }, "Each of these documents gets a confident tag that its labels lack. Where the label is at fault, correct it here. Where the tag is, open the document."),
    list.documents.map(card), pager("doubts", given, list)];
}
