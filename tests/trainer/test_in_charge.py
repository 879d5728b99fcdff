"""What `stacked` writes: rules that govern the tags, and that a person would sign."""

import json
import random
import re
from collections import defaultdict

import pytest

from taxorule.dsl import Tagger
from taxorule.dsl.folder.taxonomy import Edge, build_taxonomy
from taxorule.dsl.folder.weights import fitted_cell
from taxorule.dsl.language.canonical import Forms
from taxorule.dsl.tagging.loading import load_rule_set
from taxorule.trainer.indexing.names import readings_of
from tests.folders import FILLER, TAXONOMY, TOPICS, ids, news, sample_of, write_folder, write_lines
from tests.shared import SHARED, needs_shared, shared_lines


@pytest.fixture
def train(taxorule, tmp_path):
    def run(documents, taxonomy=TAXONOMY):
        (tmp_path / "taxonomy.tsv").write_text(taxonomy)
        corpus = write_lines(tmp_path / "train.jsonl", documents)
        done = taxorule("train", corpus, "--taxonomy", tmp_path / "taxonomy.tsv", "--out", tmp_path / "out")
        assert done.status == 0, done.err
        return tmp_path / "out"

    return run


def rules_of(folder, category):
    return [rule.text for block in load_rule_set(folder).blocks if block.category == category for rule in block.rules]


def edit(folder, pattern, replacement):
    for file in (folder / "rules").glob("*.rules"):
        file.write_text(re.sub(pattern, replacement, file.read_text()))


def blurred(count, seed):
    """Two words that are mostly of the document's topic, among rarer ones that lean toward it."""
    rng = random.Random(seed)
    for _ in range(count):
        topic = rng.choice(list(TOPICS))
        sources = [topic if rng.random() < chance else rng.choice(list(TOPICS)) for chance in (0.8, 0.8, 0.3, 0.3, 0.3)]
        words = [rng.choice(TOPICS[each][1]) for each in sources[:2]]
        words += [f"{each}{rng.choice('abcdefghijklmnopqrst')}x" for each in sources[2:]]
        yield {"text": " ".join(rng.sample([*words, *rng.sample(FILLER, 3)], 8)), "labels": [topic]}


def assert_each_thing_is_said_once(folder):
    rule_set = load_rule_set(folder)
    forms, taxonomy = Forms(rule_set.settings.analysis), rule_set.taxonomy
    rules = defaultdict(set)
    for block in rule_set.blocks:
        rules[taxonomy.number[block.category]] |= {forms.of(rule.expression) for rule in block.rules}
    for category in range(len(taxonomy.ids)):
        assert not any(rules[category] & rules[each] for each in taxonomy.with_descendants(category) - {category})


@pytest.mark.parametrize("seed", range(3))
def test_trained_rules_are_in_charge(train, seed):
    folder, texts = train(blurred(1200, seed)), [each["text"] for each in blurred(300, 99)]
    assert_each_thing_is_said_once(folder)
    for block in load_rule_set(folder).blocks:
        figures = re.findall(
            r"precision (\S+), support (\d+)",
            "".join((folder / block.file).read_text().splitlines(True)[block.line : block.line + len(block.rules)]),
        )
        weights = [float(precision) * int(support) for precision, support in figures]
        assert weights == sorted(weights, reverse=True)

    edit(folder, r"\(beef\) @\S+", "(beef) @0.9")
    edit(folder, r"    \(slaughter\).*\n", "")
    (folder / "ours.rules").write_text("category cattle\n    oxen @0.9\n    zebu @0.05\n")
    tagger = Tagger.load(folder)

    def score(text):
        tags, boundary = tagger.review(text)
        return next(each.score for each in tags + boundary if each.category == "cattle")

    assert [ids(tags) for tags in tagger.tag_batch(["beef", "oxen"])] == [["cattle", "farm"]] * 2
    assert score("beef") >= score("oxen") == pytest.approx(0.9)
    assert score("oxen slaughter") == score("oxen unknown")
    (tag,) = tagger.tag("slaughter beef slaughter", most_specific=True, reasons=True)
    assert [cue.term for cue in tag.reasons.cues if cue.log_odds > 0] == ["beef"]
    assert sum(map(bool, tagger.tag_batch(texts))) > 250

    edit(folder, r"(?m)^    \(.*\n", "")
    assert not any(Tagger.load(folder).tag_batch(texts))


def test_a_deleted_rule_comes_back_neither_as_a_cue_nor_in_a_parent(train):
    edit(folder := train(blurred(1200, 0)), r"\(beef\)", "(beef ^ ¬recipe)")
    edit(folder, r"    \(slaughter\).*\n", "")
    train(blurred(1500, 0))
    assert_each_thing_is_said_once(folder)
    lines = [
        line.strip()
        for name in ("rules", "cues")
        for block in (folder / name / "farming.rules").read_text().split("category ")
        if block.startswith(("farm ", "cattle "))
        for line in block.splitlines()
    ]
    assert [line for line in lines if "slaughter" in line] == ["reject (slaughter)"]
    assert Tagger.load(folder).tag_batch(["beef recipe", "slaughter"]) == [[], []]


def test_a_broad_category_without_telling_words_gets_a_catch_all(train):
    rng = random.Random(0)
    documents = [{**each, "labels": each["labels"] + ["general"] * (rng.random() < 0.6)} for each in news(900)]
    folder = train(documents, TAXONOMY + "general\t\tGeneral\n")
    assert re.search(r"\(\*\) @0\.[4-7]\d?  # catch-all, support 5\d\d\n", (folder / "rules/general.rules").read_text())
    assert "(*)" not in (folder / "rules/farming.rules").read_text()
    edit(folder, r"    \(\*\).*\n", "")
    assert "(*)" not in rules_of(train(documents, TAXONOMY + "general\t\tGeneral\n"), "general")


def test_near_copies_are_one_family():
    rng = random.Random(0)
    texts = [" ".join(f"w{rng.randrange(400)}x" for _ in range(30)) for _ in range(60)]
    copies = [f"{texts[7]} w{i}x w{i + 50}x" for i in range(5)]
    assert sample_of([*texts, *copies, "", ""]).families.tolist() == [*range(60), *[7] * 5, 65, 66]


def test_one_shops_boilerplate_is_no_rule_in_a_large_category(train):
    boilerplate = "homefull ships every parcel quickly from our friendly warehouse near town with free returns"
    copies = [{"text": f"{boilerplate} item{i}", "labels": ["wheat"]} for i in range(6)]
    assert not re.search("homefull|parcel|warehouse", " ".join(rules_of(train([*news(400), *copies]), "wheat")))


def test_a_category_of_nothing_but_copies_still_gets_rules(train):
    text = "notice of annual general meeting of the members to be held at the registered office of the society"
    copies = [{"text": f"{text} number{i}", "labels": ["notices"]} for i in range(200)]
    assert ids(Tagger.load(train([*news(400), *copies], TAXONOMY + "notices\t\tN\n")).tag(text)) == ["notices"]


def test_terms_are_spelt_as_the_category_does_and_exactly_where_a_stem_misleads(train):
    rng = random.Random(0)
    words = {"vitamins": ["minerals"] * 6, "mining": ["miners"] * 9, "metals": ["lead"] * 12, "rates": ["leading"] * 60}
    documents = [
        {"text": f"{w} {' '.join(rng.sample(FILLER, 3))}", "labels": [c]} for c, each in words.items() for w in each
    ]
    folder = train([*news(300), *documents], TAXONOMY + "vitamins\t\tV\nmining\t\tM\nmetals\t\tLead\n")
    assert {"(minerals)", "(=minerals)"} & set(rules_of(folder, "vitamins"))
    assert {"(miners)", "(=miners)"} & set(rules_of(folder, "mining"))
    assert ("(=lead)" in rules_of(folder, "metals"), "(lead)" in rules_of(folder, "metals")) == (True, False)


@pytest.mark.parametrize(
    ("name", "wholes"),
    [
        ("national or ethnic minority", ["national minority", "ethnic minority"]),
        ("oil and gas - downstream activities", ["oil downstream activities", "gas downstream activities"]),
        ("crime, law and justice", ["crime", "law", "justice"]),
        ("Anemia, Aplastic", ["Anemia, Aplastic"]),
        ("Pet Care/Food", ["Pet Care", "Pet Food"]),
        ("ball (rhythmic gymnastics)", ["ball rhythmic gymnastics"]),
        ("Magnetic Resonance Imaging (MRI)", ["Magnetic Resonance Imaging"]),
        ("Meteorologia. Klimatologia", ["Meteorologia", "Klimatologia"]),
        ("U.S. Dollar", ["U.S. Dollar"]),
        ("Growing of cereals (except rice)", ["Growing of cereals"]),
        ("Wearing apparel, except fur apparel", ["Wearing apparel"]),
        ("Footwear (excl. sports footwear (skates)) of leather", ["Footwear of leather"]),
        ("Horses other than for breeding; mules", ["Horses", "mules"]),
        ("Dairy products n.e.c.", ["Dairy products"]),
        ("Cleaning workers not elsewhere classified", ["Cleaning workers"]),
        ("Anemia, unspecified", ["Anemia"]),
        ("Unspecified", ["Unspecified"]),
    ],
)
def test_how_names_are_read(name, wholes):
    assert [each.text for each in readings_of(build_taxonomy([Edge("x", "", name)], "")) if each.is_whole] == wholes


def test_names_without_documents_give_sensible_rules_that_claim_no_precision(train):
    names = {
        "minority": "national or ethnic minority",
        "down": "oil and gas - downstream activities",
        "it": "IT services",
    }
    folder = train(news(300), TAXONOMY + "".join(f"{category}\t\t{name}\n" for category, name in names.items()))
    assert [sorted(rules_of(folder, category)) for category in names] == [
        ["(ethnic ^ minority)", "(national ^ minority)"],
        ["(gas ^ downstream ^ activities)", "(oil ^ downstream ^ activities)"],
        ["(==IT ^ services)"],
    ]
    text = (folder / "rules/national-or-ethnic-minority.rules").read_text()
    assert (text.count("# from its name, support 0"), "precision" in text) == (2, False)


@needs_shared
def test_the_reuters_model(train, taxorule, tmp_path):
    corpus = SHARED / "corpora/reuters21578"
    folder = train(shared_lines("corpora/reuters21578/train.jsonl.gz"), (corpus / "taxonomy.tsv").read_text())
    assert_each_thing_is_said_once(folder)
    assert "(yen)" in rules_of(folder, "yen")
    assert (
        len(json.loads(taxorule("check", folder, "--corpus", corpus / "test.jsonl.gz", "--json").out)["findings"]) < 20
    )
    shop = "New coffee shop opens in Seattle"
    assert "coffee" in ids(Tagger.load(folder).tag(shop))
    edit(folder, r"\(coffee\)", "(coffee ^ ¬shop)")
    assert Tagger.load(folder).tag(shop) == []
    for file in (folder / "rules").iterdir():
        file.write_text("")
    assert (
        Tagger.load(folder)
        .score_matrix([each["text"] for each in shared_lines("corpora/reuters21578/test.jsonl.gz")])
        .nnz
        == 0
    )


def test_a_narrowed_rule_keeps_its_confidence_and_gets_no_narrower_learned_twin(train):
    documents = list(blurred(900, 0))
    folder = train(documents)
    edit(folder, r"\(wheat\) @[\d.]+", "(wheat ^ ¬shop) @0.31")
    edit(folder, r"\(slaughter\) @[\d.]+", "(slaughter) @0.99")
    train(documents)
    rules = {rule.text: rule.confidence for block in load_rule_set(folder).blocks for rule in block.rules}
    assert (rules["(wheat ^ ¬shop)"], rules["(slaughter)"]) == (0.31, 0.99)
    assert [text for text in rules if "slaughter" in text and "¬slaughter" not in text] == ["(slaughter)"]


def jobs():
    """Surgeons are doctors unless they are dental, and "ward sister" is only ever a nurse."""
    titles = {
        "doctors": ["surgeon", "physician", "cardiologist", "general practitioner"],
        "dentists": ["dental surgeon", "orthodontist", "dental hygienist"],
        "nurses": ["ward sister", "midwife", "matron"],
        "cooks": ["chef", "kitchen porter", "baker"],
    }
    rng = random.Random(0)
    for label in rng.choices(list(titles), k=400):
        words = rng.choice(["senior", "trainee", "agency"]), rng.choice(titles[label]), rng.choice(["in Leeds", ""])
        yield {"text": " ".join(words), "labels": [label]}


JOBS = "id\tparent\tname\nhealth\t\tHealth\ncooks\t\tCooks\n" + "".join(
    f"{each}\thealth\t{each.title()}\n" for each in ("doctors", "dentists", "nurses")
)


@pytest.mark.parametrize("options", [(), ("--max-rules", 500)])
def test_a_rule_with_exceptions_that_is_narrowed_does_not_come_back_without_them(taxorule, train, options):
    folder = train(jobs(), JOBS)
    assert "(surgeon ^ ¬dental)" in rules_of(folder, "doctors")
    edit(folder, r"¬dental\)", "¬dental ^ ¬tree)")
    assert "doctors" not in ids(Tagger.load(folder).tag("tree surgeon"))
    assert taxorule("train", folder.parent / "train.jsonl", "--out", folder, *options).status == 0
    tagger = Tagger.load(folder)
    assert ["doctors" in ids(tagger.tag(text)) for text in ("tree surgeon", "surgeon")] == [False, True]


def test_no_wider_rule_takes_the_place_of_a_rejected_one(train):
    folder = train((each for each in jobs() if "ward" not in each["text"]), JOBS)
    (folder / "a.rules").write_text('category nurses\nreject ("ward sister")\n')
    before = rules_of(folder, "nurses")
    train(jobs(), JOBS)
    assert (rules_of(folder, "nurses"), Tagger.load(folder).tag("ward sister")) == (before, [])


def test_check_finds_a_persons_subsumed_rule_but_none_that_the_scorer_weighs(taxorule, tmp_path):
    rules = 'category a\n(crude ^ oil) @0.6\n("crude oil") @0.2\n(crude ^ oil ^ ¬olive) @0.2\n'
    fitted = fitted_cell(load_rule_set(write_folder(tmp_path, rules)).blocks[0].rules[:2])
    scorer = f"kind\tgated\ncategory\tbias\trules\na\t-2\t{fitted}\n"
    write_folder(tmp_path, rules, "scorer = 'scorer.tsv'", "id\tparent\tname\na\t\tOil\n", scorer)
    findings = json.loads(taxorule("check", tmp_path, "--json").out)["findings"]
    assert [(each["line"], each["code"]) for each in findings] == [(4, "subsumed")]


def test_a_few_cues_do_not_mean_few_rules(taxorule, tmp_path):
    corpus, folder = write_lines(tmp_path / "a.jsonl", jobs()), tmp_path / "out"
    assert taxorule("train", corpus, "--max-cues", 1, "--out", folder).status == 0
    assert max(len(block.cues) for block in load_rule_set(folder).blocks) == 1
    assert json.loads(taxorule("eval", folder, corpus, "--json").out)["micro_f1"] > 0.95


def test_a_rejected_exact_rule_does_not_come_back_as_its_stem(train):
    folder = train(news(300))
    edit(folder, r"    \(wheat\) @.*", "    reject (=wheat)")
    (ledger := folder / "learned.tsv").write_text(re.sub(r"rule\twheat\twheat\t.*\n", "", ledger.read_text()))
    train(news(300))
    assert "(wheat)" not in rules_of(folder, "wheat")


def test_weak_manual_rules_are_found_and_catch_alls_are_not_exported(taxorule, tmp_path):
    (rules := tmp_path / "a.rules").write_text("category a\n@manual\n(embassy) @0.02\ncategory b\n(oil)\n(*) @0.1\n")
    assert "a.rules:3:1: warning[weak-rule]" in "".join(taxorule("check", rules)[1:])
    exported = taxorule("export", rules, "--to", "lucene")
    assert ("*" in exported.out, "catch-all" in exported.err) == (False, True)


def test_export_leaves_out_the_rules_that_need_the_scorer(taxorule, tmp_path):
    corpus, folder = write_lines(tmp_path / "a.jsonl", news(300)), tmp_path / "out"
    assert taxorule("train", corpus, "--out", folder).status == 0
    (folder / "a.rules").write_text("category wheat\n(rye) @0.4\n(spelt) @0.9\ncategory rates\n@manual\n(loan) @0.4\n")
    run = taxorule("export", folder, "--to", "lucene")
    assert [word in run.out for word in ("rye", "spelt", "loan")] == [False, True, True]
    assert "too weak to stand alone" in run.err
    assert "rye" in taxorule("export", folder, "--to", "lucene", "--min-confidence", 0).out
