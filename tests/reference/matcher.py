"""The language's semantics, as slowly and plainly as possible. It shares no code with the engine."""

import re
import unicodedata
from functools import cache

import Stemmer

ALONE = ("CJK UNIFIED", "CJK COMPATIBILITY IDEOGRAPH", "HIRAGANA", "KATAKANA", "THAI", "IDEOGRAPHIC", "KHMER")
BREAK = "。"


def is_invisible(character):
    is_format = unicodedata.category(character) == "Cf" and character != "\u200b"
    return is_format or unicodedata.name(character, "").startswith("VARIATION SELECTOR")


def kind(character, keep):
    if character in keep:
        return "digit"
    plain, name = unicodedata.normalize("NFKD", character), unicodedata.name(character, "")
    if is_invisible(character) or (unicodedata.category(plain[0])[0] == "M" and not name.startswith("THAI")):
        return "mark"
    letters = [each for each in plain if each.isalnum() or name.startswith("THAI CHARACTER")]
    if not letters or character == "™":
        return "gap"
    if unicodedata.name(letters[0]).startswith(ALONE):
        return "alone"
    if any(unicodedata.category(each)[0] not in "LMN" for each in plain):
        return "sign"
    if character.isdecimal():
        return "digit"
    return "consonant" if plain[0].isalpha() and plain[0].lower() not in "aeiouyhæœ" else "vowel"


def pieces(text, keep):
    """Each is a kind and a text: a word, a one-character word, a sign, or a gap between them."""
    kinds, found = ["gap", *(kind(each, keep) for each in text), "gap"], [["gap", ""]]
    for character, before, own, after in zip(text, kinds, kinds[1:], kinds[2:], strict=False):
        is_inner = (character in "'’´" and after == "consonant") or (character in ".," and before == after == "digit")
        own = "word" if own in ("digit", "consonant", "vowel") or (is_inner and found[-1][0] == "word") else own
        if own == "mark" or (own == found[-1][0] and own in ("word", "gap")):
            found[-1][1] += character
        else:
            found.append([own, character])
    return found


def folded(word):
    word = "".join(each for each in re.sub("[’´]", "'", word) if not is_invisible(each))
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i"))


def words(text, keep=""):
    found, all_pieces = [], [["gap", ""], *pieces(text, keep), ["gap", ""]]
    for (before, _), (own, piece), (after, _) in zip(all_pieces, all_pieces[1:], all_pieces[2:], strict=False):
        if own != "gap":
            piece = re.sub(r"(?:(?<=[^\W\d_²]{3})|(?<=\d))²+$", "", piece)
            found += [word for each, word in pieces(folded(piece), keep) if each != "gap"]
        elif before == after == "alone" and any(unicodedata.category(c)[0] in "PS" and c not in "-_" for c in piece):
            found.append(BREAK)
    return found


def number_and_unit(word):
    number = re.match(r"\d+(?:[.,]\d+)*", word)
    unit = word[number.end() :] if number else ""
    is_unit = unit and (kind(unit[0], "") == "consonant" or re.match("[a-z]", unit))
    return [number[0], unit] if is_unit else [word]


def plain(word):
    return re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", word))


@cache
def stem(word, language="english"):
    return Stemmer.Stemmer(language).stemWord(plain(word).removesuffix("'s") or word)


@cache
def fits(wanted, word):
    if "*" in wanted or "?" in wanted:
        return word != BREAK and bool(re.fullmatch(plain(wanted).replace("*", ".*").replace("?", "."), plain(word)))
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
