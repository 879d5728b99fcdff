// Why a text has its tags, and the edits that would give it the right ones.
const ruleLink = ({ category, text, confidence }) =>
  link("rule", { id: category, old: confidence ? `${text} @${confidence}` : text }, make("code", {}, text));

function accountOf({ account }) {
  if (!account) return [];
  const move = ({ what, log_odds }) => make("span", { className: `chip ${log_odds > 0 ? "right" : "wrong"}` }, `${log_odds > 0 ? "for" : "against"}: ${what}`);
  return [account.rule && make("div", {}, "Proposed by the rule ", ruleLink(account.rule)), account.movers.map(move)];
}

function missOf(miss) {
  const { nearest_rule: nearest, barred_by: barring } = miss, codes = (terms) => joined(terms.map((term) => make("code", {}, term)), ", ");
  return make("div", { className: "card" }, "Not ", categoryLink(miss.category),
    miss.score !== null && ` · score ${miss.score.toFixed(2)}${miss.threshold > miss.score && miss.threshold <= 1 ? `, below its threshold of ${miss.threshold.toFixed(2)}` : ""}`,
    barring.length > 0 && make("div", {}, "Barred by never ", codes(barring.map((each) => each.text))), accountOf(miss),
    !miss.account && nearest && make("div", {}, "Nearest rule ", make("code", {}, nearest.text),
      nearest.lacks.length > 0 && ["; the text lacks ", codes(nearest.lacks)], nearest.stopped_by.length > 0 && ["; stopped by ", codes(nearest.stopped_by)]));
}

const editLines = (edits) => edits.map(({ category, old, new: code }) => make("div", {}, categoryLink(category), ": ",
  old && make("del", {}, make("code", {}, old)), old && (code ? " → " : " is deleted"), code && make("ins", {}, make("code", {}, code.length > 160 ? `${code.slice(0, 160)}…` : code))));

function fixCard(fix, tests) {
  return make("div", { className: "card fix" }, editLines(fix.edits), make("p", {}, effectOf(fix)),
    fix.broken_tests.map((test) => make("p", { className: "fault" }, `It breaks the test ${test.slice(0, 160)}`)),
    button("Apply this fix", () => act("edit", { edits: [...fix.edits, ...tests] }), "main"));
}

// `wanted` are the text's right categories, if they are known.
async function reasonsAndFixes(content, wanted, isShown = true) {
  const result = await ask("explain", { content, wanted }), proposals = make("div");
  const tags = result.tags.filter((tag) => result.most_specific.includes(tag.category));
  const spans = tags.flatMap((tag) => tag.reasons.rules).flatMap((rule) => rule.spans).map(({ field, start, end }) => [field, start, end]);
  wanted ??= result.most_specific;
  async function propose() {
    fill(proposals, make("p", {}, "Trying edits on the corpus…"));
    try {
      const found = await ask("fixes", { content, wanted }), isRight = !found.wrong.length && !found.missing.length;
      fill(proposals, isRight ? make("p", {}, "The text has exactly these tags already.") : !found.fixes.length
        ? make("p", {}, "No edit was found that gives it these tags.")
        : [found.fixes.map((fix) => fixCard(fix, found.tests)), make("p", { className: "help" }, "A fix also adds this text to the rule files as a test, so that it stays fixed.")]);
    } catch (error) {
      fill(proposals, faultOf(error));
    }
  }
  return [!isShown && make("div", { className: "document" }, fieldsOf(content, spans, true)), make("h3", {}, "Its tags, and why"), !tags.length && make("p", {}, "No tags."),
    tags.map((tag) => make("div", { className: "card tag" }, make("b", {}, categoryLink(tag.category)), ` · score ${tag.score.toFixed(2)}`, accountOf(tag))),
    result.missing.map(missOf), make("h3", {}, "Fix the rules"), make("p", { className: "help" }, "Choose the categories that this text should get."),
    categoryPicker(wanted, (ids) => { wanted = ids; fill(proposals); }, result.missing.map((miss) => miss.category)), make("p", {}, button("Find fixes", propose)), proposals];
}

async function textView() {
  const outcome = make("div"), input = make("textarea", { id: "text", rows: 4, ariaLabel: "A text to tag", autofocus: true, value: localStorage.text ?? "" });
  let timer;
  async function follow() {
    const text = input.value, shown = text.trim() && await reasonsAndFixes({ text }, null, false).catch(faultOf);
    if (text === input.value) fill(outcome, shown);
  }
  input.oninput = () => { clearTimeout(timer); timer = setTimeout(follow, 300); localStorage.text = input.value; };
  await follow();
  return [make("h2", {}, "Try a text"), make("p", { className: "help" }, "Paste a text to see its tags and their reasons."), input, outcome];
}
