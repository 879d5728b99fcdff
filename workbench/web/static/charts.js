// The overview's two charts.
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { count, percent } from "./wording.js";

const QUARTERS = [0, 0.25, 0.5, 0.75, 1];
const MOST_POINTS = 3000;

// Both take a place from 0 to 1.
const across = (place) => 55 + 445 * place;
const upward = (place) => 230 - 215 * place;

/** Each tick is a place and its label. */
function chart(title, caption, xTicks, yTicks, ...content) {
  return h(
    "svg",
    { viewBox: "0 0 520 275", role: "img", "aria-label": title },
    yTicks.map(([place, label]) => [
      h("path", { class: "grid", d: `M${across(0)} ${upward(place)}H${across(1)}` }),
      h("text", { x: across(0) - 8, y: upward(place) + 4, "text-anchor": "end" }, label),
    ]),
    xTicks.map(([place, label]) => h("text", { x: across(place), y: 248, "text-anchor": "middle" }, label)),
    h("text", { x: across(0.5), y: 268, "text-anchor": "middle" }, caption),
    content,
  );
}

export function sizeChart(categories) {
  const largest = categories.reduce((most, each) => Math.max(most, each.truth), 10);
  const placeOf = (size) => Math.log(size) / Math.log(largest);
  const sizes = Array.from({ length: Math.floor(Math.log10(largest)) + 1 }, (_, power) => 10 ** power);
  const point = ({ id, name, truth, f1 }) => {
    const dot = h("circle", { cx: across(placeOf(truth)), cy: upward(f1), r: 3.5 }, h("title", {}, name));
    return h("a", { href: addressOf("category", { id }), tabindex: -1 }, dot);
  };
  const step = Math.ceil(categories.length / MOST_POINTS);
  return chart(
    "F1 against category size",
    "labelled documents in the category",
    sizes.map((size) => [placeOf(size), count(size)]),
    QUARTERS.map((place) => [place, place.toFixed(2)]),
    categories.filter((each, place) => place % step === 0 || each.truth >= 100).map(point),
  );
}

export function codingChart(points) {
  const lowest = Math.min(0.9, Math.floor(10 * Math.min(...points.map((each) => each.precision))) / 10);
  const height = (precision) => upward((Math.max(precision, lowest) - lowest) / (1 - lowest));
  const line = (key, listed) => listed.map((each) => `${across(each.share)},${height(each[key])}`).join(" ");
  const dot = ({ score, share, precision }) => {
    const note = h("title", {}, `From a score of ${score}: ${percent(share)} coded, ${percent(precision)} right`);
    return h("circle", { cx: across(share), cy: height(precision), r: 3.5 }, note);
  };
  return chart(
    "Precision against the share of documents that is coded",
    "documents coded automatically, the surest first",
    QUARTERS.map((place) => [place, `${100 * place}%`]),
    QUARTERS.map((place) => [place, percent(lowest + place * (1 - lowest))]),
    h("polygon", { points: `${line("high", points)} ${line("low", points.toReversed())}` }),
    h("polyline", { points: line("precision", points) }),
    points.map(dot),
  );
}
