import random

from taxorule.dsl import Tagger
from taxorule.dsl.compiler.compile import compile_rule_set
from taxorule.dsl.folder.project import Project
from taxorule.dsl.language.parser import parse
from taxorule.dsl.language.spans import spans_of
from taxorule.dsl.tools.check import check
from tests.folders import FINANCE, ids, write_folder
from tests.reference import generate

BROKEN = """$good = levy | duty
$bad = $nowhere
category vat
    (vat ^
    ($good ^ due)
    ($bad)
    WHO
category "tax
    (stray)
category nobody
    (lost)
category fin
    (bank)
"""


def test_unsaved_text_is_checked_and_its_sound_rules_tag(tmp_path):
    folder = write_folder(tmp_path, "category vat\n    (saved)\n", taxonomy=FINANCE)
    project = Project(folder)
    assert check(project) == []
    project.edit("a.rules", BROKEN.replace("(vat ^\n", "(vat ^ ^)\n"))
    found = [(each.line, each.severity) for each in check(project)]
    assert found == [(4, "error"), (8, "error"), (10, "error"), (7, "warning")]
    tagger = Tagger(compile_rule_set(project.sound_part()[0]))
    tagged = tagger.tag_batch(["duty due", "bank", "stray lost saved"], most_specific=True)
    assert list(map(ids, tagged)) == [["vat"], ["fin"], []]
    assert (folder / "a.rules").read_text() == "category vat\n    (saved)\n"


def test_the_text_of_every_span_parses_to_its_expression():
    rng, seen = random.Random(0), 0
    for _ in range(150):
        lines = f"category x\n  never ({generate.written(generate.placed_rule(rng), rng)})".split("\n")
        statement = parse("\n".join(lines), "")[1]
        whole = spans_of(statement, lines, "english")
        assert whole.expression == statement.value.expression
        for expression, (line, column, last_line, end), _ in whole.walk():
            written = "\n".join([*lines[line - 1 : last_line - 1], lines[last_line - 1][: end - 1]])[column - 1 :]
            assert parse(f"category x\n({written})", "")[1].value.expression == expression
            seen += 1
    assert seen > 1000
