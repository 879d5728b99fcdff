// Edits of rules, and what they do to the corpus's tags.
import { previewLink } from "./documents.js";
import { h } from "./dom.js";
import { ruleCode } from "./syntax.js";
import { categoryLink, trainingMark } from "./widgets.js";
import { count, counted, shortened } from "./wording.js";

const PREVIEWED = 3;

export const editLines = (edits) =>
  edits.map(({ category, old, new: code }) =>
    h(
      "div",
      { class: "edit" },
      categoryLink(category),
      old && h("del", {}, ruleCode(shortened(old, 200))),
      code && h("ins", {}, ruleCode(shortened(code, 200))),
    ),
  );

export function effectOf({ changes, mends, harms, mended, harmed, unlabelled }) {
  if (!changes) return h("p", {}, "It changes the tags of no document in the corpus.");
  const judged = mends + harms > 0 && `: ${count(mends)} for the better, and ${count(harms)} for the worse`;
  const previews = (kind, title, documents) =>
    documents.slice(0, PREVIEWED).map((each) => h("li", {}, h("span", { class: kind }, title), previewLink(each)));
  return [
    h("p", {}, `It changes the tags of ${counted(changes, "document")}`, judged, ". ", judged && trainingMark()),
    h(
      "ul",
      { class: "previews" },
      previews("right", "better", mended),
      previews("wrong", "worse", harmed),
      previews("", "unlabelled", unlabelled),
    ),
  ];
}
