"""Works out the hierarchy of a list of codes that names no parents, and stops where it could be read in two ways."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...dsl.folder.taxonomy import Edge
from .shapes import Shape, Unclear, outline_parents

_RANGE = re.compile(r"([A-Z]*\d\w*) ?[-–] ?([A-Z]*\d\w*)")
_CHECKED = re.compile(r"\d{8}-\d")  # CPV's codes end in a check digit
_SEPARATORS = re.compile(r"[\W_]+")
_NUMBERED = re.compile(r"(.*?)(\d*)")
_ROMAN = re.compile(r"[IVX]+")
_RESIDUAL = re.compile(r"0|([89])\1*[5-9]|([5-7])\2+")  # the codes for "other" and "no answer" that end a code frame
_DENSE = 0.75  # the share of a run of numbers that a list must use to be taken for a count
_IN_PAIRS = 0.25  # the share of codes that would skip a level if each digit were one


class Coded(NamedTuple):
    line: int
    code: str
    name: str
    level: int | None = None


def code_shape(rows: Sequence[Coded]) -> Shape:
    """Raises Unclear."""
    codes = [row.code for row in rows]
    if all(row.level is not None for row in rows):
        parents, words = _by_levels(codes, [row.level or 0 for row in rows]), "parents by the levels and the codes"
    else:
        parents, words = _by_codes(rows), "parents by the codes"
    edges = [Edge(row.code, parents.get(row.code, ""), row.name, (), row.line) for row in rows]
    return Shape(edges, words if any(parents.values()) else "a flat list of codes")


def _by_levels(codes: list[str], levels: list[int]) -> dict[str, str]:
    """In an outline the order tells each parent. In a list that is sorted in another way, the codes must."""
    level_of, keys = dict(zip(codes, levels, strict=True)), _keys(codes, is_strict=False)
    by_key, parents = {(key, level_of[code]): code for code, key in keys.items()}, dict[str, str]()
    is_outline = levels != sorted(levels) or len(set(levels)) == len(levels)
    order, above = outline_parents(levels), dict(zip(sorted(set(levels))[1:], sorted(set(levels)), strict=False))
    for place, code in enumerate(codes):
        if (level := above.get(levels[place])) is not None:
            found = (by_key.get((keys[code][:length], level)) for length in range(len(keys[code]), 0, -1))
            before = order[place] if is_outline or levels.count(level) == 1 else None
            if not (parent := next(filter(None, found), "" if before is None else codes[before])):
                raise Unclear(f"neither the order nor the codes tell the parent of {code}")
            parents[code] = parent
    return parents


def _by_codes(rows: Sequence[Coded]) -> dict[str, str]:
    """A code's parent is its longest prefix that is a code, or else the narrowest range or section that has it."""
    codes = list(dict.fromkeys(row.code for row in rows))
    ranges, sections = _ranges(codes), _sections(codes)
    keys = _keys([code for code in codes if code not in ranges and not (sections and code.isalpha())])
    by_key, parents = {key: code for code, key in reversed(keys.items())}, dict[str, str]()
    for code, key in keys.items():
        parents[code] = next(filter(None, (by_key.get(key[:length]) for length in range(len(key) - 1, 0, -1))), "")
    parents = _without_accidents(parents, keys, has_ranges=bool(ranges))
    narrowest_first = sorted(sorted(ranges, key=lambda each: ranges[each][1]), key=lambda e: ranges[e][0], reverse=True)
    for code in (each for each in codes if not parents.get(each)):
        first, last = ranges.get(code) or (code, code)
        around = (r for r in narrowest_first if ranges[r][0] <= first and last[: len(ranges[r][1])] <= ranges[r][1])
        parents[code] = next((each for each in around if ranges[each] != ranges.get(code)), sections.get(code, ""))
    return parents


def _ranges(codes: list[str]) -> dict[str, tuple[str, str]]:
    """Codes such as A00-B99 and 31-33, unless the dash only joins a parent's code to a child's."""
    found = {code: (match[1], match[2]) for code in codes if (match := _RANGE.fullmatch(code))}
    places = {code: place for place, code in enumerate(codes)}
    are_ranges = (
        len(first) == len(last)
        and first <= last
        and (first[0].isalpha() or places.get(first, len(codes)) > places[code])
        for code, (first, last) in found.items()
    )
    return found if len(found) < len(codes) and all(are_ranges) else {}


def _sections(codes: list[str]) -> dict[str, str]:
    """Where letters head runs of numbers, as NACE's sections and ICD's chapters do: the heading of each."""
    headings = [place for place, code in enumerate(codes) if code.isalpha()]
    are_roman = "II" in codes and all(_ROMAN.fullmatch(codes[place]) for place in headings)
    if len(headings) == len(codes):
        return dict.fromkeys(codes, "") if are_roman else {}
    if 0 not in headings or not (are_roman or all(code.isalpha() or code[0].isdigit() for code in codes)):
        return {}
    if headings == list(range(len(headings))) and len(headings) > 1:
        raise Unclear(f"nothing tells which of the letters {codes[len(headings)]} belongs under")
    parents = outline_parents([not code.isalpha() for code in codes])
    return {code: codes[parent] for code, parent in zip(codes, parents, strict=True) if parent is not None}


def _keys(codes: list[str], is_strict: bool = True) -> dict[str, str]:
    """Each code in the form of which its parent's is a prefix: without padding, and with zeros that were lost."""
    is_checked, plain = all(map(_CHECKED.fullmatch, codes)), {code: code for code in codes}
    bare = {code: code[:8] if is_checked else _SEPARATORS.sub("", code) for code in codes}
    is_numeric, lengths = all(map(str.isdecimal, bare.values())), {len(each) for each in bare.values()}
    if is_numeric and len(lengths) == 1 and min(lengths) > 2:
        return _unpadded(bare, is_checked, is_strict)
    if all(map(str.isdecimal, codes)):
        even = [code.zfill(len(code) + len(code) % 2) for code in codes]  # as HS has them, until a spreadsheet does not
        has_lost_zeros = even == sorted(even) and codes not in (sorted(codes), sorted(codes, key=int))
        return dict(zip(codes, even, strict=True)) if has_lost_zeros else plain
    # HS writes a heading as 01.01, and its subheading as 0101.21.
    is_moved = is_numeric and all(length % 2 == 0 for length in lengths) and len(set(bare.values())) == len(plain)
    return bare if is_moved else plain


def _unpadded(digits: dict[str, str], is_checked: bool, is_strict: bool) -> dict[str, str]:
    """CPV and SOC have a digit for each level, and UNSPSC has two."""
    numbers, width = set(digits.values()), len(next(iter(digits.values())))
    values = set(map(int, numbers))
    if width <= 4 and 0 not in values and _is_count(values, least=min(values)):
        return digits
    singly = {code: each.rstrip("0").ljust(1 if width <= 4 else 2, "0") for code, each in digits.items()}
    pairs = {code: re.sub("(?:00)+$", "", each) or "00" for code, each in digits.items()}
    ends = [key for key in pairs.values() if len(key) > 2 and key[-1] != "0"]
    skipping = sum(key[-2] == "0" or key[:-1].ljust(width, "0") not in numbers for key in ends)
    if not is_checked and skipping > _IN_PAIRS * len(ends):
        return pairs
    if is_strict and width == 8 and not is_checked and len(ends) > skipping:
        raise Unclear(f"{ends[-1].ljust(width, '0')} could have one digit for each level, or two")
    return singly


def _without_accidents(parents: dict[str, str], keys: dict[str, str], has_ranges: bool) -> dict[str, str]:
    """A prefix can be chance. Where numbers only count, as in 1 to 13 or 2.1 to 2.12, 12 is no child of 1."""
    shortest = min(map(len, keys.values()), default=0)
    if all(map(str.isalpha, keys)) and any(len(key) > shortest and not parents[code] for code, key in keys.items()):
        return dict.fromkeys(parents, "")  # abbreviations, such as IT, ITA and FIN
    parts = {code: found.groups() for code, key in keys.items() if (found := _NUMBERED.fullmatch(key))}
    by_stem = defaultdict[str, dict[str, str]](dict)
    for code, (stem, number) in parts.items():
        by_stem[stem] |= {code: number} if number else {}
    doubtful = [code for code, parent in parents.items() if parent in by_stem[parts[code][0]]]
    stems = [by_stem[stem] for stem in {parts[c][0] for c in doubtful if not _RESIDUAL.fullmatch(parts[c][1])}]
    is_outline = _is_outline(parents)
    are_counts = all(_is_count(_counted(list(each.values())), least=1) for each in stems)
    if are_counts and (stems or not is_outline or "" in {parts[code][0] for code in doubtful}):
        for code in sorted(doubtful, key=lambda each: len(keys[each])):
            parents[code] = parents[parents[code]]
    elif not is_outline and not any(n[0] == "0" != n for each in stems for n in each.values()):
        linked, used = set(doubtful), {parents[code] for code in doubtful}
        for numbers in stems:  # sorted in another way, a hierarchy still has children for all its shortest codes
            least = min(map(len, numbers.values()))
            if not all(c in linked or has_ranges if len(n) > least else c in used for c, n in numbers.items()):
                code = next(each for each in doubtful if each in numbers)
                raise Unclear(f"{code} could belong under {parents[code]}, or only be a later number")
    return parents


def _is_outline(parents: dict[str, str]) -> bool:
    """Whether each code follows its parent, with nothing but its siblings and their descendants between them."""
    path = list[str]()
    for code, parent in parents.items():
        if parent and parent not in path:
            return False
        path = [*path[: path.index(parent) + 1], code] if parent else [code]
    return True


def _counted(numbers: list[str]) -> set[int]:
    """Without the residual codes at their end. It is empty if one has a leading zero, which no count has."""
    if any(each[0] == "0" != each for each in numbers):
        return set()
    last = max((int(each) for each in numbers if not _RESIDUAL.fullmatch(each)), default=0)
    return {int(each) for each in numbers if 0 < int(each) <= last}


def _is_count(numbers: set[int], least: int) -> bool:
    """Whether they run on with few gaps. A count from 1 has a 10, which a hierarchy that starts at 1, 11 lacks."""
    if not numbers or (least == 1 and not (10 in numbers and len(numbers & set(range(1, 10))) >= 9 * _DENSE)):
        return False
    return len(numbers) >= _DENSE * (max(numbers) - least + 1)
