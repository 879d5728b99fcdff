// The report answers the views' questions from its own data, and keeps corrections in the browser.
const PAGE = 20;
const stored = () => JSON.parse(localStorage[`taxorule ${snapshot.corpus}`] ?? "{}");
const labelsOf = (shown) => (!isLive && stored()[shown.number]?.labels) || shown.labels;

const fromSnapshot = {
  status: () => ({ edition: JSON.stringify(stored()), changes: Object.values(stored()), faults: [], training: {}, now: snapshot.overview.f1 }),
  overview: () => snapshot.overview,
  coding: () => snapshot.coding,
  category: ({ category }) => snapshot.categories[state.byId.get(category).number],
  document({ number }) {
    if (!snapshot.documents[number]) throw new Error("This report does not hold that document.");
    return snapshot.documents[number];
  },
  documents({ category, name, page }) {
    const view = category && fromSnapshot.category({ category });
    const { total, numbers } = view ? { total: view.sizes[name] ?? 0, numbers: view.lists[name] ?? [] } : snapshot.lists[name];
    return { total, size: PAGE, held: numbers.length, documents: numbers.slice(page * PAGE, (page + 1) * PAGE).map((number) => snapshot.documents[number]) };
  },
  relabel({ number, labels }) {
    const line = labels && { ...snapshot.documents[number].correction, labels };
    localStorage[`taxorule ${snapshot.corpus}`] = JSON.stringify({ ...stored(), [number]: line });
  },
};

function correctionsView() {
  const all = Object.entries(stored()), lines = all.map(([, line]) => `${JSON.stringify(line)}\n`);
  const download = () => make("a", { href: URL.createObjectURL(new Blob(lines)), download: "corrections.jsonl" }).click();
  const card = ([number, line]) => make("div", { className: "card" }, link("document", { number }, `Document ${line.id ?? snapshot.documents[number]?.id ?? ""}`), ": ",
    snapshot.documents[number] ? difference(snapshot.documents[number].labels ?? [], line.labels) : `${line.labels.map(nameOf).join("; ")}. `,
    button("Discard", () => act("relabel", { number })));
  return [make("h2", {}, "Corrections"), make("p", { className: "help" }, "This browser keeps your corrections. Download them, and give the file to ", make("code", {}, "taxorule train … --corrections corrections.jsonl")),
    all.length ? [make("p", {}, button(`Download ${counted(all.length, "correction")}`, download, "main")), all.map(card)] : make("p", {}, "None so far.")];
}
