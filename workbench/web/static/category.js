// One category: its rules, and the documents behind each figure.
const LISTS = { wrong: "Wrong tags", missed: "Misses", right: "Right tags", tagged: "Tagged" };
const RULE_LISTS = { right: "Right matches of", wrong: "Wrong matches of", matches: "Matches of" };

function categoryHead(category) {
  const { truth, given, right } = category, above = pathOf(category).slice(0, -1);
  return [make("small", {}, above.map((each) => [categoryLink(each.id), " › "]), category.id), make("h2", {}, category.name),
    state.hasLabels && truth + given > 0 && make("div", {}, `${counted(truth, "labelled document")} · precision ${ratio(right, given)} · recall ${ratio(right, truth)} · F1 ${ratio(2 * right, truth + given)} · `,
      link("category", { id: category.id, list: "wrong" }, `${count(given - right)} wrong`), " · ", link("category", { id: category.id, list: "missed" }, `${count(truth - right)} missed`))];
}

function rulesTable({ id }, rules) {
  const { hasLabels, hasUnlabelled } = state, hasTraining = rules.some((rule) => rule.training);
  const rows = rules.map((rule, place) => {
    const to = (kind) => (rule[kind] ? link("category", { id, list: `${kind}-${place}` }, count(rule[kind])) : "0");
    const remove = () => act("edit", { edits: [{ category: id, old: rule.code, new: null }] });
    // A `never` rule is right to match a document that is not in the category.
    const [good, bad] = rule.never ? ["wrong", "right"] : ["right", "wrong"];
    const trained = rule.training && ratio(rule.training[+rule.never], rule.training[0] + rule.training[1]);
    return [make("code", { title: `${rule.file}:${rule.line}` }, rule.code),
      ...(hasUnlabelled ? [to("matches")] : []), ...(hasLabels ? [to(good), to(bad), ratio(rule[good], rule.right + rule.wrong)] : []), ...(hasTraining ? [trained] : []),
      make("td", { className: "words" }, !rule.never && make("small", {}, tally(rule.labels.slice(0, 3)))),
      make("td", { className: "actions" }, isLive && rule.is_editable && [link("rule", { id, old: rule.code }, "Edit"), " ", button("Delete", remove)])];
  });
  return table(["rule", ...(hasUnlabelled ? ["matches"] : []), ...(hasLabels ? ["right", "wrong", "precision"] : []), ...(hasTraining ? ["in training"] : []),
    make("th", { className: "words" }, hasLabels && "wrong matches are labelled"), ""], rows);
}

async function categoryView(given) {
  const category = state.byId.get(given.id), { id } = given, { hasLabels, hasUnlabelled } = state;
  if (!category) throw new Error(`The taxonomy has no category ${id}.`);
  const name = given.list ?? (state.isJudged ? "wrong" : "tagged"), [kind, place] = name.split("-");
  const [view, list] = await Promise.all([ask("category", { category: id }), ask("documents", { category: id, name, page: pageOf(given) })]);
  const below = subtree(category), rule = view.rules[place];
  const isMarked = (owner, at) => (rule ? owner === category.number && at === Number(place) : below.has(owner));
  const tabs = [...(hasUnlabelled ? ["tagged"] : []), ...(hasLabels ? ["wrong", "missed", "right"] : [])].map((each) =>
    Object.assign(link("category", { id, list: each }, `${LISTS[each]} (${count(view.sizes[each])})`), { ariaCurrent: each === name ? "page" : null }));
  const [words, instead] = { wrong: ["These are labelled ", view.labelled_instead], missed: ["These were tagged instead as ", view.tagged_instead] }[name] ?? ["", []];
  const title = rule?.never && kind !== "matches" ? RULE_LISTS[kind === "right" ? "wrong" : "right"] : RULE_LISTS[kind];
  return [categoryHead(category), make("h3", {}, "Rules"),
    view.rules.length ? rulesTable(category, view.rules) : make("p", {}, category.children.length ? "None of its own. Its children's rules propose it." : "None, so it is never tagged."),
    isLive && make("p", {}, link("rule", { id }, "+ Add a rule")), syntaxHelp(), hasLabels && measuresHelp(),
    view.cues.length > 0 && help("Its strongest cues", "A cue raises or lowers the score once a rule has proposed the category.",
      view.cues.map(([term, weight]) => make("span", { className: `chip ${weight > 0 ? "right" : "wrong"}` }, `${term} ${weight.toFixed(1)}`))),
    make("section", { id: "list", tabIndex: -1 }, make("h3", { className: "tabs" }, tabs), rule && make("h3", {}, `${title} `, make("code", {}, rule.code)),
      instead.length > 0 && make("p", {}, words, tally(instead), "."), list.documents.map((shown) => listedDocument(shown, isMarked)), pager("category", given, list))];
}
