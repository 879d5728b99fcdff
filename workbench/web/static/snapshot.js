// The report answers the views' questions from its own data, and keeps corrections in the browser.
import { subtreeOf, taxonomy } from "./taxonomy.js";

export const snapshot = JSON.parse(document.getElementById("data")?.textContent ?? "null");
export const isLive = !snapshot;

const PAGE_SIZE = 20;
const storageKey = () => `taxorule ${snapshot.corpus}`;
const allStored = () => JSON.parse(localStorage[storageKey()] ?? "{}");
const basisOf = (shown) => JSON.stringify([shown.key, shown.labels?.toSorted(), shown.is_corrected]);
const categoryIn = (id) => snapshot.categories[snapshot.overview.categories.findIndex(([own]) => own === id)];

/** A correction counts only while its document has the labels that the corrector saw. So none is offered twice. */
export function storedCorrections() {
  return Object.entries(allStored()).flatMap(([number, { basis, labels }]) => {
    const shown = snapshot.documents[number];
    return shown && basis === basisOf(shown) ? [{ shown, labels }] : [];
  });
}

function withCorrection(shown) {
  const stored = allStored()[shown.number];
  if (stored?.basis !== basisOf(shown)) return shown;
  const isRight = (id) => stored.labels.some((label) => subtreeOf([id]).has(taxonomy.byId.get(label)?.number ?? -1));
  const tags = shown.tags.map(([id]) => [id, isRight(id)]);
  return { ...shown, tags, labels: stored.labels, former: shown.labels ?? [] };
}

function documentWith(key) {
  const digest = key.split("-")[1];
  const candidates = [snapshot.documents[Number.parseInt(key, 10)], ...Object.values(snapshot.documents)];
  const shown = candidates.find((each) => each?.key.split("-")[1] === digest);
  if (!shown) throw new Error("This report does not hold that document.");
  return shown;
}

const sizesOf = (lists) => Object.fromEntries(Object.entries(lists).map(([name, [size]]) => [name, size]));

export const fromSnapshot = {
  status: () => ({
    edition: localStorage[storageKey()] ?? "",
    changes: storedCorrections(),
    faults: [],
    training: {},
    now: snapshot.overview.f1,
  }),
  overview: () => snapshot.overview,
  coding: () => snapshot.coding,
  category: ({ category }) => categoryIn(category),
  stakes: ({ category }) =>
    Object.fromEntries(Object.entries(categoryIn(category).rule_lists).map(([rule, lists]) => [rule, sizesOf(lists)])),
  document: ({ key }) => withCorrection(documentWith(key)),
  documents({ category, rule, name, page }) {
    const view = category && categoryIn(category);
    const [total, numbers] = (rule ? view.rule_lists[rule] : (view ?? snapshot).lists)?.[name] ?? [0, []];
    const listed = numbers.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
    const documents = listed.map((number) => withCorrection(snapshot.documents[number]));
    return { total, size: PAGE_SIZE, held: numbers.length, documents };
  },
  /** Without `labels`, or with those that the document had, this withdraws its correction. */
  relabel({ key, labels, confirms }) {
    const shown = documentWith(key);
    const isAsItWas = shown.labels?.toSorted().join("\n") === labels?.toSorted().join("\n");
    const correction = labels && (confirms || !isAsItWas) ? { basis: basisOf(shown), labels } : undefined;
    localStorage[storageKey()] = JSON.stringify({ ...allStored(), [shown.number]: correction });
    return null;
  },
};
