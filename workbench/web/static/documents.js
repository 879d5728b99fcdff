// Documents, with the terms of rules marked, and lists of them.
import { h } from "./dom.js";
import { use } from "./state.js";
import { actions, hint, link, pill, whenAnswered } from "./widgets.js";
import { count } from "./wording.js";

const LEAD = 120; // characters before the first mark
const EXCERPT = 420;

/** Spans count code points. An ellipsis shows each cut. */
function marked(text, unsorted, isWhole) {
  const [points, spans] = [[...text], unsorted.toSorted((a, b) => a[0] - b[0])];
  let at = isWhole || !spans.length ? 0 : Math.max(0, spans[0][0] - LEAD);
  while (at > 0 && at < spans[0][0] - LEAD / 2 && /\S/.test(points[at - 1])) at += 1;
  let end = isWhole ? points.length : at + EXCERPT;
  while (end < at + EXCERPT + LEAD / 4 && /\S/.test(points[end] ?? "")) end += 1;
  /** @type {any[]} */
  const pieces = [at > 0 && "…"];
  for (const [start, stop] of spans) {
    if (start >= end || stop <= at) continue;
    pieces.push(points.slice(at, start).join(""), h("mark", {}, points.slice(Math.max(start, at), stop).join("")));
    at = stop;
  }
  return [pieces, points.slice(at, end).join(""), Math.max(at, end) < points.length && "…"];
}

/** Each span is a field's name, a start and an end. */
export const textOf = (fields, spans, isWhole) =>
  Object.entries(fields).map(([name, text]) => {
    const own = spans.filter(([field]) => field === name).map((span) => span.slice(1));
    const label = name !== "text" && h("small", {}, `${name}: `);
    return text && h("div", { class: isWhole ? "text whole" : "text" }, label, marked(text, own, isWhole));
  });

export const plainSpans = (spans) => spans.map(({ field, start, end }) => [field, start, end]);

/** `isMarked` takes a rule's category and its place there. */
export const spansOf = (shown, isMarked) =>
  shown.marks.filter(([category, place]) => isMarked(category, place)).flatMap((mark) => mark[2]);

export function documentCard(shown, spans, { isWhole = false, more = /** @type {any} */ (null) } = {}) {
  const { key, id, labels, tags, fields } = shown;
  const listed = (title, pills) => h("span", {}, h("small", {}, title), pills.length ? pills : " nothing");
  const facts = [
    link("document", { key }, `Document ${id}`, { "data-row": true }),
    labels &&
      listed(
        "labelled ",
        labels.map((each) => pill(each)),
      ),
    listed(
      "tagged ",
      tags.map(([each, isRight]) => pill(each, isRight)),
    ),
  ];
  return h(
    "article",
    { class: "document", key },
    textOf(fields, spans, isWhole),
    h("div", { class: "facts" }, facts),
    more,
  );
}

export const previewLink = ({ key, start }) => link("document", { key }, start || "(no text)", { class: "preview" });

/** One page of a list of documents, with links to the others. `given` has the parts of the view's address. */
export function documentList(view, given, question, cardOf) {
  const page = Math.max(0, Number.parseInt(given.page, 10) || 0);
  return whenAnswered(use("documents", { ...question, page }), ({ documents, total, size, held = total }) => {
    const end = Math.min(held, (page + 1) * size);
    const turn = (label, to) => link(view, { ...given, page: to }, label, { class: "button" });
    const place = `${count(Math.min(end, page * size + 1))} to ${count(end)} of ${count(total)}.`;
    const cut = held < total && ` This report holds the first ${count(held)}; the workbench shows them all.`;
    const pager = actions(
      page > 0 && turn("← Earlier", page - 1),
      end < held && turn("More →", page + 1),
      hint(place, cut),
    );
    return total ? [documents.map(cardOf), pager] : hint("There are none.");
  });
}
