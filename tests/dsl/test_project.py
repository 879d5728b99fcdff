from taxorule.dsl import Tagger
from taxorule.dsl.compiler.compile import compile_rule_set
from taxorule.dsl.folder.project import Project
from taxorule.dsl.tools.check import check
from tests.folders import FINANCE, ids, write_folder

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
