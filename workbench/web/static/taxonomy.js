// The categories, each with its figures on the corpus.

/**
 * @typedef {object} Category
 * @property {string} id
 * @property {string} name
 * @property {number} number
 * @property {number[]} parents
 * @property {Category[]} children
 * @property {number} truth Its labelled documents.
 * @property {number} given Its tags on labelled documents.
 * @property {number} right
 * @property {number} tagged Its tags on all documents.
 * @property {number | null} f1
 */

export const taxonomy = {
  /** @type {Category[]} */
  all: [],
  /** @type {Map<string, Category>} */
  byId: new Map(),
};

export function takeCategories(rows) {
  taxonomy.all = rows.map(([id, name, parents, [truth, given, right, tagged]], number) => {
    const f1 = truth + given ? (2 * right) / (truth + given) : null;
    return { id, name: name || id, number, parents, children: [], truth, given, right, tagged, f1 };
  });
  taxonomy.byId = new Map(taxonomy.all.map((each) => [each.id, each]));
  for (const each of taxonomy.all) for (const parent of each.parents) taxonomy.all[parent].children.push(each);
}

export const nameOf = (id) => taxonomy.byId.get(id)?.name ?? id;

export const isCalled = (category, typed) =>
  [category.id, category.name].some((name) => name.toLowerCase() === typed.trim().toLowerCase());

/** Those whose ids and names have every typed word: an exact one first, and then the shortest. */
export function categoriesLike(typed) {
  const words = typed.toLowerCase().split(/\s+/);
  const rank = (each) => (isCalled(each, typed) ? 0 : each.name.length);
  const fits = (each) => words.every((word) => `${each.id} ${each.name}`.toLowerCase().includes(word));
  return taxonomy.all.filter(fits).sort((a, b) => rank(a) - rank(b));
}

/** The categories above one, from the top down, through first parents. */
export function ancestorsOf(id) {
  const parent = taxonomy.all[taxonomy.byId.get(id)?.parents[0] ?? -1];
  return parent ? [...ancestorsOf(parent.id), parent] : [];
}

export const pathTo = (id) =>
  ancestorsOf(id)
    .map((each) => each.name)
    .join(" › ");

/** The numbers of some categories and of all below them. */
export function subtreeOf(ids) {
  const found = new Set(ids.flatMap((id) => taxonomy.byId.get(id)?.number ?? []));
  for (const number of found) for (const child of taxonomy.all[number].children) found.add(child.number);
  return found;
}
