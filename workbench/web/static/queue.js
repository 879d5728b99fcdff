// The documents whose labels would help most, one at a time, with a key for each decision.
const skipped = JSON.parse(sessionStorage.skipped ?? "[]");

async function queueView() {
  const shown = await ask("next_to_label", { skipped }), head = make("h2", {}, "Label next");
  if (!shown) return [head, make("p", {}, "Every document has been labelled or skipped.")];
  const { number } = shown, proposal = shown.tags.map(([id]) => id), { missing } = await ask("explain", { content: shown.fields });
  const others = missing.map((each) => each.category), own = new Set([...proposal, ...others].map((id) => state.byId.get(id).number));
  const choices = make("div", { className: "choices" });
  // A key that comes before the next document must not decide it unseen, so the choices grey out until then.
  const once = (action) => async () => { if (!choices.ariaBusy) { choices.ariaBusy = "true"; await action(); choices.ariaBusy = null; } };
  const label = (labels) => once(() => { picked.delete(number); return act("relabel", { number, labels }); });
  const skip = once(() => { skipped.push(number); sessionStorage.skipped = JSON.stringify(skipped); return update(true); });
  const choice = (key, text, action) => Object.assign(button([make("kbd", {}, key), " ", text], action, key === "Y" ? "main" : ""), { ariaKeyShortcuts: key });
  const keep = button("Use these categories", () => label(picked.get(number) ?? proposal)());
  const picker = categoryPicker(picked.get(number) ?? proposal, (ids) => picked.set(number, ids));
  picker.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && !event.target.value && picked.has(number) && keep.click(), true);
  return [head, make("p", { className: "help" }, "Your answers become corrections. Save and retrain under Changes after every hundred or so, and the next questions will be better."),
    make("div", { className: "document" }, fieldsOf(shown.fields, spansOf(shown, (category) => own.has(category)), true)),
    fill(choices, proposal.length > 0 && choice("Y", `Yes: ${proposal.map(nameOf).join("; ")}`, label(proposal)),
      (proposal.length > 1 ? [...proposal, ...others] : others).slice(0, 9).map((id, i) => choice(String(i + 1), `Only ${nameOf(id)}`, label([id]))),
      choice("N", "No category", label([])), choice("E", "Choose by name", () => picker.querySelector("input").focus()), choice("S", "Skip", skip),
      state.status.changes.length > 0 && choice("U", "Undo", once(() => act("undo")))),
    picker, make("p", {}, keep, make("small", {}, " or press Enter once more"))];
}

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea")) return;
  const chosen = [...document.querySelectorAll(".choices button")].find((each) => each.ariaKeyShortcuts === event.key.toUpperCase());
  if (chosen) { event.preventDefault(); chosen.click(); }
});
