// How much of the coding can be left to the rules: the figures, and their curve.
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const withInterval = ({ share, low, high }) => `${percent(share)} (${percent(low)} to ${percent(high)})`;

function codingCurve(points) {
  const lowest = Math.min(0.9, Math.floor(10 * Math.min(...points.map((each) => each.precision))) / 10);
  const x = (share) => 60 + 670 * share;
  const y = (precision) => 260 - (245 * (Math.max(precision, lowest) - lowest)) / (1 - lowest);
  const line = (key, listed = points) => listed.map((each) => `${x(each.share)},${y(each[key])}`).join(" ");
  const levels = [0, 0.25, 0.5, 0.75, 1].map((part) => lowest + part * (1 - lowest));
  const note = (each) => `From a score of ${each.score}: ${percent(each.share)} coded, ${percent(each.precision)} right`;
  return drawn(
    "svg",
    { viewBox: "0 0 760 305", role: "img", "aria-label": "Precision against the share of documents that is coded" },
    levels.map((level) => [
      drawn("path", { d: `M55 ${y(level)}H750`, stroke: "#dde2e9" }),
      drawn("text", { x: 8, y: y(level) + 4 }, percent(level)),
    ]),
    [0, 0.25, 0.5, 0.75, 1].map((share) =>
      drawn("text", { x: x(share), y: 280, "text-anchor": "middle" }, `${100 * share}%`),
    ),
    drawn("text", { x: 400, y: 300, "text-anchor": "middle" }, "documents coded automatically, the surest first"),
    drawn("polygon", { points: `${line("high")} ${line("low", points.toReversed())}`, fill: "#2f7fc122" }),
    drawn("polyline", { points: line("precision"), fill: "none", stroke: "#2f7fc1", "stroke-width": 2 }),
    points.map((each) =>
      drawn("ellipse", { cx: x(each.share), cy: y(each.precision), rx: 4, ry: 4, fill: "#2f7fc1" }, drawn("title", {}, note(each))),
    ),
  );
}

function codingFigures(coding) {
  const documents = counted(coding.documents, "document");
  const source = coding.source === "held out"
    ? `The last training measured this on ${documents}, each held out in turn. Later edits do not count.`
    : `This was measured on ${documents} of this corpus.`;
  const rows = coding.automation.map((each) => [`${100 * each.precision}%`, withInterval(each), each.score ?? "–"]);
  return [
    make("p", {}, `The first answer is right for ${withInterval(coding.first_answer)}, `,
      `and one of the top five for ${withInterval(coding.top_five)}.`),
    table(["precision", "can be coded automatically", "from a score of"], rows),
    coding.curve.length > 1 && codingCurve(coding.curve),
    make("p", { className: "help" }, source, " The brackets and the shaded band are 95% intervals."),
  ];
}

// It fills itself in, so that the rest of the overview need not wait.
function codingSection() {
  const body = make("div", {}, make("p", { className: "help" }, "Measuring…"));
  const measure = async (mayCompile) => {
    const coding = await ask("coding", { may_compile: mayCompile });
    const again = () => button("Measure with the edited rules", () => measure(true));
    fill(body, coding.source === "outdated" ? again() : codingFigures(coding));
  };
  measure(false).catch((error) => fill(body, error.message));
  return [make("h3", {}, "How much can be automated"), body];
}
