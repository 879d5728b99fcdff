"""taxorule diff"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Exit, Option

from ..dsl.errors import printable
from .arguments import AsJson
from .columns import with_column_options
from .output import print_json, say

if TYPE_CHECKING:
    from ..dsl.compiler.model import Model
    from ..dsl.folder.rule_set import RuleSet

_SIDE = "A path, a git COMMIT:PATH, or a git commit of the other side's path."
_MOST_RULES, _MOST_LINES, _MOST_IDS, _LONGEST_RULE = 100, 20, 5, 200


@with_column_options
def command(
    old: Annotated[str, Argument(help=_SIDE)],
    new: Annotated[str, Argument(help=_SIDE)],
    corpus: Annotated[list[Path] | None, Option(help="Also show the tags and the F1 that change.")] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown, for a pull request.")] = False,
    exit_code: Annotated[bool, Option("--exit-code", help="Exit with 1 if the revisions differ.")] = False,
    as_json: AsJson = False,
    *,
    columns: Any,
) -> None:
    """Show which rules changed, and what that does to a corpus."""
    from ..corpus.documents.reading import read_documents
    from ..corpus.evaluation.comparison import compare

    loaded = _load(old, new), _load(new, old)
    sides, models = [each[0] for each in loaded], [each[1] for each in loaded]
    code = _code if markdown else str
    result = compare(sides[0], sides[1], models, list(read_documents(corpus, columns, say)) if corpus else None)

    def named(category: str) -> str:
        return code(sides[category in sides[1].taxonomy.number].taxonomy.label(category))

    if as_json:
        print_json(result)
    else:
        for title, lines in _sections(result, code, named):
            most = _MOST_RULES if title == "Rules" else _MOST_LINES
            shown = lines[:most] + [f"and {len(lines) - most:,} more"] * (len(lines) > most)
            if lines:
                print(f"### {title}\n" if markdown else title)
                print("".join(f"{'- ' if markdown else '    '}{printable(line)}\n" for line in shown))
    raise Exit(int(exit_code and len(set(result["revisions"])) > 1))


def _load(side: str, other: str) -> "tuple[RuleSet, Model]":
    from ..dsl.merging.git import checked_out
    from ..dsl.tagging.loading import load_both

    if Path(side).exists():
        return load_both(Path(side))
    commit, _, path = side.partition(":")
    if not (path := path or (other if Path(other).exists() else other.partition(":")[2])):
        raise BadParameter(f"{side} is no file; for a git commit, write {side}:PATH")
    with checked_out(commit, Path(path)) as copy:
        return load_both(copy)


def _code(text: Any) -> str:
    """A Markdown code span, in which people's text stays text."""
    fence = "`" * (1 + max(map(len, re.findall("`+", str(text))), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def _sections(
    result: dict[str, Any], code: Callable[[Any], str], named: Callable[[str], str]
) -> Iterator[tuple[str, list[str]]]:
    old, new = result["revisions"]
    summary = [f"revision {old} → {new}" if old != new else f"revision {old} on both sides"]
    summary += (f"{kind}-F1 {_change(pair)}" for kind, pair in (result.get("f1") or {}).items())
    if count := result.get("model_labelled_documents"):
        meaning = "F1 shows agreement with that model, and not accuracy"
        summary.append(f"{count:,} documents are model-labelled, so {meaning}")
    summary += (f"{name} {code(a)} → {code(b)}" for name, (a, b) in result["settings"].items())
    documents = result.get("changed_documents", [])
    if verdicts := Counter(document["verdict"] or "without labels" for document in documents):
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items())
        summary.append(f"the tags of {len(documents):,} of {result['documents']:,} documents change: {counts}")
    elif "documents" in result:
        summary.append(f"the tags of all {result['documents']:,} documents stay the same")
    yield "Summary", summary
    edges = ((change, *edge) for change, each in result["taxonomy"].items() for edge in each)
    links = [f"{change} {named(child)}" + f" under {named(parent)}" * bool(parent) for change, child, parent in edges]
    renames = [f"{code(c)} is renamed from {code(a)} to {code(b)}" for c, (a, b) in result["names"].items()]
    renames += (f"{code(former)} now has the id {code(present)}" for former, present in result["ids"].items())
    yield "Taxonomy", links + renames
    rules, drift = (
        [f"{named(rule['category'])}: {_rule(rule, code)}" for rule in result["rules"] if rule["is_drift"] == is_drift]
        for is_drift in (False, True)
    )
    manual = [f"{named(each)}: {change} {code('@manual')}" for change, ids in result["manual"].items() for each in ids]
    yield "Rules", manual + rules
    yield "Documents", [_document(document, code, named) for document in documents]
    yield "Categories", [_moves(tag, code, named) for tag in result.get("tags", ())]
    cues = f"cues: {result['cues']['added']:,} added, {result['cues']['removed']:,} removed"
    yield "Drift", [cues] * any(result["cues"].values()) + drift


def _change(pair: list[float]) -> str:
    return f"{pair[0]:.3f} → {pair[1]:.3f} ({pair[1] - pair[0]:+.3f})"


def _rule(rule: dict[str, Any], code: Callable[[Any], str]) -> str:
    text = code(rule["text"][:_LONGEST_RULE] + "…" * (len(rule["text"]) > _LONGEST_RULE))
    before, after = (f"confidence {each:g}" if each else "decisive" for each in rule["confidence"])
    return f"{text} {before} → {after}" if rule["change"] == "confidence" else f"{rule['change']} {text}"


def _document(document: dict[str, Any], code: Callable[[Any], str], named: Callable[[str], str]) -> str:
    verdicts = {True: " (right)", False: " (wrong)", None: ""}
    parts = [
        f"{verb} {', '.join(named(move['category']) + verdicts[move['is_right']] for move in moves[:_MOST_IDS])}"
        + f" and {len(moves) - _MOST_IDS} more" * (len(moves) > _MOST_IDS)
        for verb, moves in (("gains", document["gained"]), ("loses", document["lost"]))
        if moves
    ]
    return f"{code(document['id'])} {'; '.join(parts)}: {code(document['text'])}"


def _moves(tag: dict[str, Any], code: Callable[[Any], str], named: Callable[[str], str]) -> str:
    parts = [
        f"{len(ids):,} {kind} ({', '.join(map(code, ids[:_MOST_IDS]))}{', …' * (len(ids) > _MOST_IDS)})"
        for kind in ("gained", "lost")
        if (ids := tag[kind])
    ]
    return f"{named(tag['category'])}: " + "; ".join(parts + ([f"F1 {_change(tag['f1'])}"] if tag["f1"] else []))
