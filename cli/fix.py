"""taxorule fix"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Exit, Option

from ..dsl.errors import printable
from .arguments import AsJson, Fields, RuleFiles, content_of
from .columns import with_column_options
from .output import print_json, say


@with_column_options
def command(
    rules: RuleFiles,
    text: Annotated[str, Argument(help="The document's text, or - for standard input.")],
    corpus: Annotated[list[Path], Option(metavar="FILE", help="The documents on which each fix is measured.")],
    more: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    want: Annotated[
        list[str] | None, Option(metavar="CATEGORY...", help="All its right categories, by id or name.")
    ] = None,
    want_none: Annotated[bool, Option("--want-none", help="The text belongs to no category.")] = False,
    field: Fields = None,
    apply: Annotated[bool, Option("--apply", help="Write the best harmless fix, and tests for it.")] = False,
    choose: Annotated[int | None, Option(min=1, metavar="N", help="Write this fix, even if it does harm.")] = None,
    as_json: AsJson = False,
    *,
    columns: Any,
) -> None:
    """Propose the smallest edits that give a text exactly its right tags."""
    from ..dsl.folder.layout import is_rule_file
    from ..workbench.advice.fix import fixes
    from ..workbench.bench import Bench
    from ..workbench.editing.edits import Edit

    if bool(want) == want_none or (more and want_none):
        raise BadParameter("give the text's categories with --want, or else --want-none")
    if rules.is_file() and not is_rule_file(rules):
        raise BadParameter("a bundle cannot be edited; give its rule folder")
    bench = Bench(rules, corpus, columns, say)
    result = fixes(bench, content_of(text, field), [bench.category(each) for each in (*(want or ()), *(more or ()))])
    is_right, best = not (result["wrong"] or result["missing"]), next(iter(result["fixes"][(choose or 1) - 1 :]), None)
    if choose and not (best or is_right):
        raise BadParameter(f"there is no fix {choose}")
    apply = apply or bool(choose)
    result["applied"] = bool(apply and (is_right or choose or (best and not (best["broken_tests"] or best["harms"]))))
    if result["applied"]:
        bench.change([Edit(**each) for each in (*(best["edits"] if best else ()), *result["tests"])])
        bench.save()
    if as_json:
        print_json(result)
    else:
        print("\n".join(map(printable, _lines(result, bench.taxonomy.label, apply))))
    raise Exit(int(not (is_right or best) or apply != result["applied"]))


def _lines(result: dict[str, Any], named: Callable[[str], str], is_to_apply: bool) -> Iterator[str]:
    faults = [f"{kind.title()}: {'; '.join(map(named, result[kind]))}" for kind in ("wrong", "missing") if result[kind]]
    yield from faults or ["The text has exactly these tags already."]
    for i, fix in enumerate(result["fixes"], 1):
        effect = f"mends {fix['mends']:,}, harms {fix['harms']:,}"
        yield from ("", f"{i}. Changes {fix['changes']:,} documents of the corpus: {effect}.")
        for category, old, new in (each.values() for each in fix["edits"]):
            yield f"   in {named(category)}"
            yield from (f"     {sign} {code}" for sign, code in (("-", old), ("+", new)) if code)
        yield from (f"   {k} {each['id']}: {each['start'][:90]}" for k in ("mended", "harmed") for each in fix[k][:3])
        yield from (f"   breaks {each[:150]}" for each in fix["broken_tests"])
    if result["applied"]:
        yield from ("", "Wrote the fix, and its tests." if faults else "Wrote its tests.")
    elif faults and not result["fixes"]:
        yield "No edit was found that gives it these tags. A text needs a word that a rule can ask for."
    elif faults and is_to_apply:
        refusal = "Nothing was written, since each fix harms a document or breaks a test."
        yield from ("", f"{refusal} --choose N writes one all the same.")
    elif faults:
        yield from ("", "--apply writes the first, if it does no harm. --choose N writes any.")
