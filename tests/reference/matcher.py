"""The language's semantics, as slowly and plainly as possible. It shares no code with the engine."""

import re
import unicodedata
from functools import cache

import Stemmer

ALONE = (
    "CJK UNIFIED",
    "CJK COMPATIBILITY IDEOGRAPH",
    "HIRAGANA",
    "KATAKANA",
    "THAI",
    "COMBINING KATAKANA",
    "IDEOGRAPHIC",
)


def words(text, keep=""):
    found = [""]
    for character in unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()):
        if unicodedata.category(character)[0] not in "LMN" and character not in keep:
            found.append("")
        elif unicodedata.name(character, "").startswith(ALONE):
            found += [character, ""]
        else:
            found[-1] += character
    return [word for word in found if word]


@cache
def stem(word, language="english"):
    return Stemmer.Stemmer(language).stemWord(word)


@cache
def fits(wanted, word):
    if "*" in wanted or "?" in wanted:
        return bool(re.fullmatch(wanted.replace("*", ".*").replace("?", "."), word))
    return stem(wanted) == stem(word)


def occurrences(term, document):
    """The first and last word of each."""
    wanted = words(term, keep="*?")
    starts = range(len(document) - len(wanted) + 1)
    return [(i, i + len(wanted) - 1) for i in starts if all(map(fits, wanted, document[i : i + len(wanted)]))]


def holds(rule, document):
    """A rule is a term's text, or a tuple of an operator and its operands."""
    if isinstance(rule, str):
        return bool(occurrences(rule, document))
    operator, *operands = rule
    truths = [holds(operand, document) for operand in operands]
    return {"and": all(truths), "or": any(truths), "not": not truths[0]}[operator]


def lineage(category, parents):
    return {category}.union(*(lineage(parent, parents) for parent in parents[category]))


def tags(rules, parents, text, decision="flat"):
    """Rules are (category, rule, confidence), where the confidence may be None or "never"."""
    document = words(text)
    fired = [(category, sure) for category, rule, sure in rules if document and holds(rule, document)]
    forbidden = {category for category, sure in fired if sure == "never"}
    fired = [(category, sure) for category, sure in fired if not lineage(category, parents) & forbidden]
    own = {}
    for category, sure in [each for each in fired if each[1]][: 1 if decision == "first-match" else None]:
        own[category] = max(own.get(category, 0), sure)
    chosen, decided = set(own), {category for category, sure in fired if sure is None}
    if decision == "top-down":
        gates = {category for category, _, sure in rules if sure != "never"}
        chosen = {category for category in own if lineage(category, parents) & gates <= set(own) | decided}
    if decision == "single" and own:
        chosen = {min(own, key=lambda category: (-own[category], -level(category, parents), category))}
    own |= dict.fromkeys(decided, 1.0)
    tagged = set().union(*(lineage(category, parents) for category in chosen | decided))
    return {tag: max(own.get(each, 0) for each in tagged if tag in lineage(each, parents)) for tag in tagged}


def level(category, parents):
    return 1 + max((level(parent, parents) for parent in parents[category]), default=0)
