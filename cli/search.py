"""taxorule search"""

from collections.abc import Callable, Iterator
from typing import Annotated, Any

from typer import Argument, Option

from ..dsl.errors import printable
from .arguments import AsJson, Corpora, Rules
from .columns import with_column_options
from .output import marked, print_json, say

_MEASURES = "Precision {precision:.3f} ({right:,} right, {wrong:,} wrong), recall {recall:.3f}, F1 {f1:.3f}."
_EFFECT = "{right:+,} right and {wrong:+,} wrong tags; documents: {mends:,} better, {harms:,} worse"
_LEAD, _EXCERPT = 120, 420  # characters: before the first mark, and in all
_ADVICE = {"narrow": "To narrow it", "widen": "To widen it", "related": "Related terms"}


@with_column_options
def command(
    rules: Rules,
    expression: Annotated[str, Argument(help="Any rule, such as 'cut ^ rate ^ ¬sell'.")],
    corpora: Corpora,
    category: Annotated[str | None, Option(help="Measure it as a rule of this category, given by id or name.")] = None,
    limit: Annotated[int, Option(min=0, help="The most documents to show.")] = 10,
    as_json: AsJson = False,
    *,
    columns: Any,
) -> None:
    """Show an expression's matches in context, how well it fits a category, and the terms that would improve it."""
    from ..workbench.advice.search import search, twin_of
    from ..workbench.advice.suggestions import suggestions
    from ..workbench.bench import Bench

    bench = Bench(rules, corpora, columns, say)
    number = None if category is None else bench.category(category)
    typed = bench.rule(expression)
    old = None if number is None else twin_of(bench, typed, number)
    code = old if old and not typed.confidence else expression  # a rule that the category has keeps its confidence
    result: dict[str, Any] = search(bench, expression, number, limit) | suggestions(bench, code, number, old)
    result["existing_rule"] = old
    if as_json:
        print_json(result)
        return
    named = bench.taxonomy.label
    for document in result["documents"]:
        verdict = {True: "right", False: "wrong", None: ""}[document["is_right"]]
        labels = "; ".join(map(named, document["labels"] or ()))
        print(printable("  ".join(filter(None, (str(document["id"]), verdict, labels and f"[{labels}]")))))
        print(f"    {_excerpt(document['fields'], document['spans'])}\n")
    for line in _summary(result, named):
        print(printable(line))


def _excerpt(fields: dict[str, str], spans: list[dict[str, Any]]) -> str:
    name = spans[0]["field"] if spans else max(fields, key=lambda each: len(fields[each]))
    start = max(0, min((each["start"] for each in spans if each["field"] == name), default=0) - _LEAD)
    return " ".join(marked(name, fields[name], spans, start, start + _EXCERPT).split())


def _summary(result: dict[str, Any], named: Callable[[str], str]) -> Iterator[str]:
    yield f"Matches {result['matches']:,} of {result['of']:,} documents."
    if result["labels"]:
        labels = "; ".join(f"{named(each)} ({count:,})" for each, count in result["labels"])
        yield f"Their commonest labels: {labels}."
    if result["precision"] is not None:
        yield _MEASURES.format(**result)
    if result["precision"] is not None and result["model_labelled"]:
        yield "The corpus has model-labelled documents, so this is agreement with that model, and not accuracy."
    if adds := result["adds"]:
        judged = "" if adds["right"] is None else f": {adds['right']:,} right and {adds['wrong']:,} wrong"
        yield f"Of these, the present rules do not tag {adds['matches']:,}{judged}."
    if result["existing_rule"]:
        yield f"The category has this rule already, as {result['existing_rule']}. Any suggestions are for that one."
    for kind, title in _ADVICE.items():
        yield from ["", f"{title}:"] * bool(result[kind])
        width = max((len(each["term"]) for each in result[kind]), default=0)
        for each in result[kind]:
            counts = _EFFECT.format(**each) if "right" in each else f"{each['matches']:+,} matches"
            yield f"    {each['term']:{width}}  {counts}"
