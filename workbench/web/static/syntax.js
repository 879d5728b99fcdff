// Colours a rule by its syntax. This is only for show: the server's parser decides what a rule means.
import { h } from "./dom.js";

const TOKENS = {
  phrase: /"(?:[^"\\\n]|\\.)*"?|`[^`\n]*`?/,
  comment: /(?<![^\s()])#.*/,
  confidence: /@\s*[\d.]*/,
  negation: /[¬!]|(?<![^\s(])(?:not|never)(?![^\s(])/,
  operator: /[\^|&(),]|(?<![^\s)])(?:and|or|test)(?![^\s(])|\w+(?:\/\d+)?(?=\()/,
};
const ANY_TOKEN = new RegExp(
  Object.entries(TOKENS)
    .map(([kind, pattern]) => `(?<${kind}>${pattern.source})`)
    .join("|"),
  "gi",
);

export function coloured(code) {
  const pieces = [];
  let end = 0;
  for (const found of code.matchAll(ANY_TOKEN)) {
    const kind = Object.keys(TOKENS).find((each) => found.groups[each]);
    pieces.push(code.slice(end, found.index), h("span", { class: kind }, found[0]));
    end = found.index + found[0].length;
  }
  return [...pieces, code.slice(end)];
}

export const ruleCode = (code) => h("code", { class: "rule" }, coloured(code));
