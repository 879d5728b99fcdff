import json
import shutil

import pytest

from tests.folders import FINANCE, TAXONOMY, news, write_folder, write_lines


def findings(run):
    return [(each["line"], each["code"]) for each in json.loads(run.out)["findings"]]


def test_check(taxorule, tmp_path):
    rules = """category vat
        (vat ^ due) @0.5
        (DUE & vats) @0.4  # allow: ignored-case
        ("vat due" ^ now) @0.5
        ("vat due" ^ later) @0.9
        ("prime rate" ^ ¬rate)
        (wine ^ duty)
        ¬oil
        "50%" ^ WHO
        北*京
        # allow: no-positive-term, subsumed
        ¬gas
        tax*
        taxa* ^ x
    category tax
        never wine
    """
    run = taxorule("check", write_folder(tmp_path, rules, taxonomy=FINANCE), "--json")
    assert run.status == 1
    assert findings(run) == [
        *[(3, "duplicate"), (4, "subsumed"), (6, "contradiction"), (7, "contradiction"), (8, "no-positive-term")],
        *[(9, "ignored-case"), (9, "ignored-symbol"), (10, "idle-wildcard"), (14, "subsumed")],
    ]
    run = taxorule("check", write_folder(tmp_path, "category ratse\nrate"), "--json")
    assert (run.status, findings(run), 'did you mean \\"rates\\"' in run.out) == (1, [(1, "unknown-category")], True)


def test_check_with_a_corpus(taxorule, tmp_path):
    rules = write_folder(
        tmp_path / "r", "category farm\nbeef\nzebra\nshares\nmonday @0.5\nnever wheat", taxonomy=TAXONOMY
    )
    assert taxorule("check", rules).status == 0
    run = taxorule("check", rules, "--corpus", write_lines(tmp_path / "c.jsonl", news(100)), "--json")
    assert findings(run) == [(3, "never-fires"), (4, "misfires"), (6, "misfires")]


def test_fmt_keeps_line_ends_and_leaves_broken_folders_alone(taxorule, tmp_path):
    file = write_folder(tmp_path, "category x\r\na and not b\r\n", settings="notation = 'ascii'") / "a.rules"
    assert (taxorule("fmt", tmp_path, "--check").status, file.read_bytes()) == (1, b"category x\r\na and not b\r\n")
    (tmp_path / "b.rules").write_text("(")
    assert (taxorule("fmt", tmp_path).status, file.read_bytes()) == (1, b"category x\r\na and not b\r\n")
    assert (taxorule("fmt", file).status, file.read_bytes()) == (0, b"category x\r\n    a & ~b\r\n")
    assert taxorule("fmt", file, "--check").status == 0


def test_test(taxorule, tmp_path):
    rules = 'category vat\ntitle:vat\ncategory fin\ntest title:"VAT" "x"\ntest not "VAT"\ntest "a \\"b\\""'
    run = taxorule("test", write_folder(tmp_path, rules, taxonomy=FINANCE), "--json")
    assert (run.status, json.loads(run.out)["tests"], findings(run)) == (1, 3, [(6, "test-failed")])
    assert findings(taxorule("test", write_folder(tmp_path, "category vat\nvat"), "--json")) == [(0, "no-tests")]


def test_explain(taxorule, tmp_path):
    rules = (
        "category rates\n(cut ^ rate ^ ¬sell)\n(a ^ b ^ c)\ncategory vat\n(rate ^ vat)\nsell\ncategory tax\nnever bonds"
    )
    folder = write_folder(tmp_path, rules, taxonomy=FINANCE)
    assert taxorule("explain", folder, "Rates were cut.").out.startswith("«Rates» were «cut».\n")
    assert taxorule("explain", folder, "Cut rates, sell bonds").out == (
        "Cut rates, sell bonds\n\n"
        "not vat\n    barred by never bonds  a.rules:8\n    nearest rule sell  a.rules:6\n\n"
        "not rates\n    nearest rule (cut ^ rate ^ ¬sell)  a.rules:2\n    stopped by sell\n\nNo tags.\n"
    )
    assert "the text lacks vat" in taxorule("explain", folder, "rate", "--category", "vat").out


def test_explain_gives_no_score_to_a_barred_category(taxorule, tmp_path):
    rules = "category tax\nnever recipe\nduty @0.9\ncategory vat\nrate @0.9"
    folder = write_folder(tmp_path, rules, taxonomy=FINANCE)
    missing = json.loads(taxorule("explain", folder, "duty rate recipe", "--json").out)["missing"]
    assert {each["category"]: each["score"] for each in missing} == {"tax": None, "vat": None}


def test_explain_leads_with_the_rule_and_says_what_outweighed_one(taxorule, tmp_path):
    cues = "".join(f"+0.{i} w{i}\n" for i in range(1, 10))
    scorer = "kind\trules-first\ncategory\tshare\tcues\trivals\nwheat\t1\t5\t0\nrates\t1\t5\t-1"
    files = {"settings": "scorer = 'scorer.tsv'", "scorer": scorer, "taxonomy": TAXONOMY}
    folder = write_folder(tmp_path, f"category wheat\ndurum @0.5\n{cues}category rates\nlibor @0.7\n-1 recipe", **files)
    text = "durum libor recipe w1 w2 w3 w4 w5 w6 w7 w8 w9"
    assert taxorule("explain", folder, text).out.split("\n") == [
        "«durum» libor recipe w1 w2 w3 w4 w5 «w6» «w7» «w8» «w9»",
        "",
        "wheat  0.996",
        "    proposed by the rule durum @0.5  a.rules:2",
        '    for     +1.05 the cue "w9"  a.rules:11',
        '    for     +0.94 the cue "w8"  a.rules:10',
        '    for     +0.84 the cue "w7"  a.rules:9',
        '    for     +0.73 the cue "w6"  a.rules:8',
        "    for     +1.91 5 smaller things together",
        "",
        "With their ancestors: farm Farming 0.996",
        "",
        "not rates",
        "    proposed by the rule libor @0.7  a.rules:13",
        "    against -1.79 Wheat competes with it",
        '    against -1.41 the cue "recipe"  a.rules:14',
        "    its score 0.086 is below its threshold 0.5",
        "",
    ]
    full = taxorule("explain", folder, text, "--full").out
    assert (full.count('the cue "w'), "proposed by the rule of wheat durum" in full) == (9, True)


def test_explain_offers_a_never_line_that_works(taxorule, tmp_path):
    files = {"settings": "scorer = 'scorer.tsv'", "scorer": "category\tbias\tcues\town.bias\nx\t-1\t9\t0"}
    folder = write_folder(tmp_path / "r", "category x\n+1 oil\n+2 crude oil\n-0.1 olive\n", **files)
    taxorule("compile", folder, "--out", tmp_path / "b")
    (tag,) = json.loads(taxorule("explain", tmp_path / "b", "crude oil, olive", "--json").out)["tags"]
    assert tag["never"] == 'never ("crude oil" ^ "oil")'
    (folder / "b.rules").write_text(f"category x\n{tag['never']}")
    assert json.loads(taxorule("explain", folder, "crude oil, olive", "--json").out)["tags"] == []


def test_diff(taxorule, tmp_path):
    old = write_folder(tmp_path / "old", "category a\n(oil ^ price) @0.5\ngas\nx @0.1")
    new = write_folder(tmp_path / "new", "category a\nPRICES & oil @0.5\n`C++`\nx @0.2")
    rows = [{"id": "<b>", "text": "gas", "labels": []}, {"id": 2, "text": "C++", "labels": ["a"]}]
    corpus = write_lines(tmp_path / "c.jsonl", rows)
    result = json.loads(taxorule("diff", old, new, "--corpus", corpus, "--json").out)
    assert [rule["is_drift"] for rule in result["rules"]] == [False, False, True]
    assert [(rule["change"], rule["text"]) for rule in result["rules"]] == [
        ("added", "`C++`"),
        ("removed", "gas"),
        ("confidence", "x"),
    ]
    assert result["tags"] == [{"category": "a", "gained": [2], "lost": ["<b>"], "f1": [0, 1]}]
    markdown = taxorule("diff", old, new, "--corpus", corpus, "--markdown").out
    assert all(part in markdown for part in ("added `` `C++` ``", "1 lost (`<b>`)", "micro-F1 0.000 → 1.000 (+1.000)"))
    assert "- `<b>` loses `a` (right): `gas`\n- `2` gains `a` (right): `C++`" in markdown
    assert markdown.index("### Rules") < markdown.index("### Documents") < markdown.index("### Drift")
    assert "2 loses a (wrong): C++" in taxorule("diff", new, old, "--corpus", corpus).out
    assert [taxorule("diff", old, side, "--exit-code").status for side in (old, new)] == [0, 1]


@pytest.mark.parametrize(
    ("target", "lines"),
    [
        ("sas", ['a\t(OR,(AND,"cut@",(NOT,"sell")))', 'b\t(OR,(DIST_3,"x@",(OR,"y@","z@ w@")))']),
        ("lucene", ["a\t(cut AND NOT sell)", "b\t(*:* AND NOT q*)"]),
    ],
)
def test_export(taxorule, tmp_path, target, lines):
    rules = "category a\ncut ^ ¬=sell @0.5\ncategory b\nnear/2(x, y | z w)\n¬q*\ncategory c\noil\nnever `C++`"
    run = taxorule("export", write_folder(tmp_path, rules), "--to", target)
    assert run.out.splitlines() == lines
    assert f"a.rules:8: {target} has no literal" in run.err
    assert ("a.rules:5: sas has no NOT but in an AND" in run.err) == (target == "sas")
    assert "Confidences are lost" in run.err


@pytest.mark.parametrize("command", ["check", "fmt", "test"])
def test_a_bundle_is_named_where_rule_files_are_needed(taxorule, tmp_path, command):
    taxorule("compile", write_folder(tmp_path / "rules", "category a\nb\n"), "--out", tmp_path / "b")
    assert "this is a bundle" in taxorule(command, tmp_path / "b").err


@pytest.mark.parametrize("options", [(), ("--second-level",)])
def test_diff_sees_a_new_id_as_no_change_of_rules_or_tags(taxorule, tmp_path, options):
    old, new, corpus = tmp_path / "old", tmp_path / "new", write_lines(tmp_path / "news.jsonl", news(200))
    (tmp_path / "taxonomy.tsv").write_text(TAXONOMY)
    taxorule("train", corpus, "--taxonomy", tmp_path / "taxonomy.tsv", "--out", old, *options)
    assert taxorule("train", corpus, "--out", shutil.copytree(old, new), "--rename", "cattle=zebu").status == 0
    result = json.loads(taxorule("diff", old, new, "--corpus", corpus, "--json").out)
    assert result["ids"] == {"cattle": "zebu"} and result["taxonomy"] == {"added": [], "removed": []}
    assert all(each["change"] == "confidence" for each in result["rules"])
    assert result["changed_documents"] == [] and result["f1"]["micro"][0] == result["f1"]["micro"][1] > 0.8
    assert "the tags of all 200 documents stay the same" in taxorule("diff", old, new, "--corpus", corpus).out


def test_check_follows_a_category_that_moves_within_one_file(taxorule, tmp_path):
    (tmp_path / "m.rules").write_text("category a\n(bank)\nnever (oil)\ncategory b\n(oil ^ price)\n")
    for parent, status in (("", 0), ("a", 1), ("", 0)):
        (tmp_path / "taxonomy.tsv").write_text(f"id\tparent\tname\na\t\tA\nb\t{parent}\tB\n")
        assert taxorule("check", tmp_path).status == status
