// The rule editor, whose errors, matches, measures and terms follow the typing.
const ADVICE = { narrow: "Narrow it", widen: "Widen it", related: "Related terms" };
const signed = (number) => (number < 0 ? `−${count(-number)}` : `+${count(number)}`);

function effectOf({ changes, mends, harms, mended, harmed, unlabelled }) {
  const some = (title, documents) => documents.length > 0 && make("small", {}, ` ${title}: `, joined(documents.map(({ number, id }) => link("document", { number }, String(id))), ", "), ".");
  return [`It changes the tags of ${counted(changes, "document")} in the corpus`,
    mends + harms ? `: ${count(mends)} for the better, and ${count(harms)} for the worse.` : ".", some("Better", mended), some("Worse", harmed), some("Unlabelled", unlabelled)];
}

function faultOf(error) {
  const { source, column } = error.faults?.[0] ?? {};
  return make("div", { className: "fault", role: "alert" }, source && make("pre", {}, `${source}\n${" ".repeat(Math.max(column - 1, 0))}↑`), error.message);
}

const isNeverRule = (code) => /^\s*never\b/i.test(code);

function matchFigures(found, isNever) {
  const { adds } = found;
  if (isNever) {
    return make("p", { className: "figures" }, "It forbids the tag for ", make("b", {}, counted(found.matches, "document")),
      found.right !== null && `, of which ${count(found.right)} belong in the category`);
  }
  return make("p", { className: "figures" }, make("b", {}, count(found.matches)), found.matches === 1 ? " match" : " matches",
    found.precision !== null && [` · ${count(found.right)} in the category, ${count(found.wrong)} not · precision `, make("b", {}, found.precision.toFixed(2)), " · recall ", make("b", {}, found.recall.toFixed(2))],
    ` · ${count(adds.matches)} not tagged so far`, adds.right !== null && adds.matches > 0 && `, of which ${count(adds.right)} should be`);
}

async function editorView({ id, old = null, code }) {
  const category = state.byId.get(id), [figures, advice, matches] = [make("div"), make("div"), make("div")];
  if (!category) throw new Error(`The taxonomy has no category ${id}.`);
  const input = make("textarea", { id: "code", rows: 2, value: code ?? old ?? "", ariaLabel: "The rule", spellcheck: false, autofocus: true, placeholder: "cut and rate and not sell @0.9" });
  const apply = async () => {
    if (!keep.disabled && await act("edit", { edits: [{ category: id, old, new: input.value }] })) location.replace(addressOf("category", { id }));
  };
  const keep = button(old ? "Replace the rule (Enter)" : "Add the rule (Enter)", apply, "main");
  const typed = (text) => { input.value = text; input.focus(); input.oninput(); };
  const term = (each) => button(`${each.term}  ${"right" in each ? `${signed(each.right)} right, ${signed(each.wrong)} wrong` : `${signed(each.matches)} matches`}`,
    () => typed(`${each.expression}${input.value.match(/\s*@[\d.]+\s*$/)?.[0] ?? ""}`), "chip");
  let timer, isBusy = false;

  // Only one question is under way at a time, and it is always about the latest text.
  async function follow() {
    if (isBusy) return;
    const text = input.value;
    isBusy = true;
    advice.style.opacity = 0.4;
    try {
      if (!text.trim()) {
        const terms = await ask("starters", { category: id });
        [figures, matches].forEach((each) => fill(each));
        return fill(advice, terms.length > 0 && [make("small", {}, "Terms of its misses: "), terms.map(term)]).style.removeProperty("opacity");
      }
      const found = await ask("search", { category: id, code: text });
      fill(figures, matchFigures(found, isNeverRule(text)));
      fill(matches, found.documents.map((shown) => documentCard(shown, fieldsOf(shown.fields, shown.spans.map(({ field, start, end }) => [field, start, end]), false))));
      if (text === input.value) timer = setTimeout(() => advise(text), 250);
    } catch (error) {
      fill(figures, faultOf(error));
      fill(advice);
    } finally {
      isBusy = false;
      if (text !== input.value) follow();
    }
  }

  async function advise(text) {
    const found = await ask("advice", { category: id, code: text, old }).catch(() => null), isNever = isNeverRule(text);
    if (!found || text !== input.value) return;
    advice.style.opacity = 1;
    fill(advice, text !== old && make("p", {}, effectOf(found), !isNever && !text.includes("@") && " Without an @ number, it gives its tag outright."),
      !isNever && Object.entries(ADVICE).map(([kind, title]) => found[kind].length > 0 && make("div", {}, make("small", {}, `${title}: `), found[kind].map(term))));
  }

  input.oninput = () => {
    history.replaceState(null, "", addressOf("rule", { id, old, code: input.value }));
    keep.disabled = !input.value.trim() || input.value === old;
    clearTimeout(timer);
    follow();
  };
  input.onkeydown = (event) => { if (event.key === "Enter" && !event.shiftKey && !event.isComposing) { event.preventDefault(); apply(); } };
  keep.disabled = !input.value.trim() || input.value === old;
  input.selectionStart = input.value.length;
  await follow();
  return [categoryHead(category), make("h3", {}, old ? ["Edit ", make("code", {}, old)] : "A new rule"), input,
    make("p", {}, keep, " ", link("category", { id }, "Cancel")), syntaxHelp(), figures, advice, matches];
}
