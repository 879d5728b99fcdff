"""What `stacked` makes of short, mistyped texts, of names, and of private text."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest

from taxorule.dsl import Tagger
from taxorule.dsl.tagging.loading import load_rule_set
from tests.folders import TAXONOMY, contents, ids, news, write_lines
from tests.shared import SHARED, needs_shared, shared_lines

TUTORIAL = Path(__file__).resolve().parents[2] / "examples/tutorial"
FRAMES = ["Question about {}", "Please help with {}", "{} again today", "Who handles {}", "Ticket on {}", "Still {}"]
BILLS = [
    "The invoice is wrong",
    "Resend the invoice",
    "Refund that invoice",
    "My invoice lacks a date",
    "Invoice twice",
]
PARCELS = ["The parcel is late", "My parcel came wet", "Where is the parcel", "Lost parcel", "Parcel left outside"]
DESK = [{"text": text, "labels": [label]} for label, texts in (("bill", BILLS), ("ship", PARCELS)) for text in texts]
DESK_NAMES = [["bill", "", "Billing"], ["ship", "", "Delivery"]]


def framed(**subjects):
    return [{"text": frame.format(each), "labels": [label]} for label, each in subjects.items() for frame in FRAMES]


def case(name, taxonomy, train, *documents):
    """Each document is a text and its only tag, if any."""
    listed = [
        {"text": text, "has": has, "lacks": [c for c, *_ in taxonomy if c not in has]} for text, *has in documents
    ]
    return {"name": name, "taxonomy": taxonomy, "train": train, "documents": listed}


OWN_CASES = [
    case(
        "everyday words that one text happens to have",
        DESK_NAMES,
        [*DESK, {"text": "I think someone took the parcel", "labels": ["ship"]}],
        ("I think someone is at the door",),
        ("We left again",),
        ("Someone took my parcel", "ship"),
    ),
    case("a German remainder", [*DESK_NAMES, ["a", "", "Sonstige Möbel"]], DESK, ("Möbel", "a"), ("Sonstige",)),
    case(
        "exclusions in a customs list",
        [
            *DESK_NAMES,
            ["a", "", "Live horses (excluding ponies)"],
            ["b", "", "Ponies"],
            ["c", "", "Asthma, unspecified"],
        ],
        DESK,
        ("Live horses", "a"),
        ("Ponies", "b"),
        ("Asthma", "c"),
        ("Unspecified",),
    ),
    case(
        "denials in names",
        [*DESK_NAMES, ["a", "", "Alcoholic beverages"], ["b", "", "Non-alcoholic beverages"]],
        DESK,
        ("Alcoholic beverages", "a"),
        ("non-alcoholic beverages", "b"),
    ),
    case(
        "capitals that only some words need",
        [*DESK_NAMES, ["who", "", "WHO"], ["hiv", "", "HIV"]],
        DESK,
        ("who is there",),
        ("a WHO report", "who"),
        ("hiv testing", "hiv"),
    ),
    case(
        "capitals and symbols that no name has",
        [["a", "", "Computing"], ["b", "", "Personnel"], ["c", "", "Functional code"], ["d", "", "Grades"]],
        framed(a="IT", b="payroll", c="F#", d="F+"),
        ("Ask IT", "a"),
        ("I dropped it",),
        ("An F# compiler", "c"),
        ("She got an F+", "d"),
    ),
    case(
        "a denial that tells two categories apart",
        [["a", "", "Praise"], ["b", "", "Faults"]],
        framed(a="printer working", b="printer not working"),
        ("Is my printer working", "a"),
        ("My printer is not working", "b"),
    ),
    case(
        "a French article",
        DESK_NAMES,
        [*DESK, *({"text": f"La facture est {each}", "labels": ["bill"]} for each in ("fausse", "perdue", "chère"))],
        ("La nuit est douce",),
        ("Votre facture", "bill"),
    ),
]


@pytest.fixture
def train(taxorule, tmp_path):
    def run(documents, taxonomy=TAXONOMY, *options):
        rows = (
            taxonomy
            if isinstance(taxonomy, str)
            else "".join("\t".join(r) + "\n" for r in [["id", "parent", "name"], *taxonomy])
        )
        (tmp_path / "taxonomy.tsv").write_text(rows)
        corpus = write_lines(tmp_path / "train.jsonl", documents)
        run.done = taxorule(
            "train", corpus, "--taxonomy", tmp_path / "taxonomy.tsv", "--out", tmp_path / "out", *options
        )
        assert run.done.status == 0, run.done.err
        return tmp_path / "out"

    return run


def rules_of(folder):
    return {(block.category, r.text): r.confidence for block in load_rule_set(folder).blocks for r in block.rules}


@pytest.mark.parametrize("case", [*shared_lines("cases/training.jsonl"), *OWN_CASES], ids=lambda case: case["name"])
def test_case(train, taxorule, case):
    tagger = Tagger.load(folder := train(case["train"], case["taxonomy"]))
    for document in case["documents"]:
        tags = set(ids(tagger.tag(document["text"])))
        assert (set(document["has"]) - tags, set(document["lacks"]) & tags) == (set(), set()), document["text"]
    before = contents(folder)
    assert contents(train(case["train"], case["taxonomy"])) == before
    assert taxorule("fmt", folder, "--check").status == taxorule("check", folder).status == 0


def test_a_denial_that_the_labels_teach_is_written_with_not(train):
    denied = [{"text": frame.format("no fever"), "labels": []} for frame in FRAMES * 2]
    assert ("f", '(fever ^ ¬"no fever")') in rules_of(train([*framed(f="fever") * 2, *denied], [["f", "", "Pyrexia"]]))


def test_a_new_child_takes_its_name_from_its_parent(train):
    documents = [*framed(ship="tankers"), *framed(ship="harbour"), *framed(oil="crude")]
    taxonomy = [["ship", "", "Shipping"], ["oil", "", "Oil"]]
    assert ("ship", "(tankers)") in rules_of(train(documents, taxonomy))
    folder = train(documents, [*taxonomy, ["tank", "ship", "Tankers"]])
    assert [category for category, text in rules_of(folder) if text == "(tankers)"] == ["tank"]
    assert ids(Tagger.load(folder).tag("Tankers")) == ["ship", "tank"]


def test_slips_are_read_as_the_words_of_training_but_real_words_are_not(train, taxorule):
    folder = train([*DESK, *framed(onco="cancer")], [*DESK_NAMES, ["onco", "", "Oncology"]])
    tagger = Tagger.load(folder)
    texts = ["invocie", "the parcal", "canser", "onclogy", "cancel", "dancer", "invoke"]
    assert list(map(ids, tagger.tag_batch(texts))) == [["bill"], ["ship"], ["onco"], ["onco"], [], [], []]
    assert tagger.tag("An invocie", reasons=True)[0].reasons.slips == [("invocie", "invoice", ("text", 3, 10))]
    assert 'reading "invocie" as "invoice"' in taxorule("explain", folder, "An invocie").out

    with (folder / "known-words.tsv").open("a") as file:
        file.write("Parcal\n")
    assert (
        Tagger.load(train([*DESK, *framed(onco="cancer")], [*DESK_NAMES, ["onco", "", "Oncology"]])).tag("parcal") == []
    )


def test_slips_stay_off_once_they_are_turned_off(train):
    settings = train(DESK, DESK_NAMES) / "taxorule.toml"
    settings.write_text(re.sub(r"slips = .*\n", "", settings.read_text()))
    assert Tagger.load(settings.parent).tag("invocie") == Tagger.load(train(DESK, DESK_NAMES)).tag("invocie") == []
    assert ids(Tagger.load(train(DESK, DESK_NAMES, "--slips")).tag("invocie")) == ["bill"]


SIGNATURES = [
    "\n\nRegards,\n{first} {last}\n{first}.{last}@{firm}.example\nTel +44 20 7946 {digits}",
    " {first} {last}, phone (555) 010-{digits}",
    " Contact {first} {last} at {last}{digits}@{firm}.example.",
    "\nMy account number is 88{digits}17. Thanks, {first} {last}",
    "\nKind regards\n{first} {last}",
    " IBAN GB29 NWBK 6016 {digits} 9268 19, holder {first} {last}",
    "\n\nBest,\n{first} {last}",
    "\n--\n{first} {last}",
    "\nLG\n{first} {last}",
    "\n- {first} {last}",
    " Write to {first}.{last}(at){firm}.example",
]


@pytest.mark.parametrize("options", [(), ("--second-level",), ("--method", "boollear")])
def test_no_contact_detail_and_no_name_beside_one_reaches_the_folder(train, options):
    rng, documents, secrets = random.Random(0), list(news(200)), []
    people = zip(
        ["Ingrid", "Tobias", "Marisol", "Kwame", "Priya", "Declan", "Petra", "Marek", "Ulla", "Noor", "Anouk"],
        [
            "Okonkwo",
            "Baker",
            "Lindqvist",
            "Nakamura",
            "Smith",
            "Szabo",
            "Dragomir",
            "Nowak",
            "Keller",
            "Haddad",
            "Umarov",
        ],
        strict=True,
    )
    for (first, last), signature in zip(people, SIGNATURES, strict=True):
        person = {
            "first": first,
            "last": last,
            "firm": f"{last.lower()}works",
            "digits": str(rng.randrange(3000, 9999)),
        }
        secrets += person.values()
        documents += [
            {"text": f"report {each} week." + signature.format(**person), "labels": ["wheat"]}
            for each in ("on", "a", "the")
        ]
    stored = b"".join(contents(train(documents, TAXONOMY, *options)).values()).decode().lower()
    assert [each for each in secrets if re.search(rf"(?<![\w.]){each.lower()}\b", stored)] == []
    assert "(wheat)" in stored


def test_tests_are_evidence_and_one_that_fails_is_named(train, taxorule):
    folder = train(news(300))
    (folder / "ours.rules").write_text('category cattle\n    test "heifers grazing"\n    test not "beef wellington"\n')
    assert taxorule("test", folder).status == 1
    train(news(300))
    assert "heifers" not in train.done.err
    tagger = Tagger.load(folder)
    assert ids(tagger.tag("heifers grazing")) == ids(tagger.tag("beef")) == ["cattle", "farm"]
    assert ("beef wellington" in train.done.err) == ("cattle" in ids(tagger.tag("beef wellington")))
    (folder / "ours.rules").write_text('category cattle\n    never (zebu)\n    test "zebu"\n')
    train(news(300))
    assert re.search(r'A test fails: \S*ours.rules:3: "zebu" must get cattle', train.done.err)


def test_the_tutorials_confidences_are_precisions_before_and_after_retraining(taxorule, tmp_path):
    folder, found = shutil.copytree(TUTORIAL, tmp_path / "desk"), []
    for months in (["january"], ["january", "february"]):
        files = (folder / f"{month}.jsonl" for month in months)
        assert taxorule("train", *files, "--taxonomy", folder / "taxonomy.tsv", "--out", folder / "rules").status == 0
        found.append(rules_of(folder / "rules"))
        assert ids(Tagger.load(folder / "rules").tag("harvest")) == ["commodities", "grain"]
    for key in (("oil", "(barrel)"), ("grain", "(harvest)"), ("grain", "(wheat)")):
        assert [each[key] for each in found] == pytest.approx([0.96, 0.96], abs=0.035)
    assert all(found[1][key] >= confidence for key, confidence in found[0].items() if confidence >= 0.9)


@needs_shared
def test_accuracy_and_confidences_on_banking77(train, taxorule):
    corpus, test = SHARED / "corpora/banking77", shared_lines("corpora/banking77/test.jsonl.gz")
    folder = train(shared_lines("corpora/banking77/train.jsonl.gz"), (corpus / "taxonomy.tsv").read_text())
    assert json.loads(taxorule("eval", folder, corpus / "test.jsonl.gz", "--json").out)["micro_f1"] > 0.91
    tagger = Tagger.load(folder)
    ranked = tagger.rank_batch([each["text"] for each in test])
    assert sum(each["labels"] == [own[0].category] for each, own in zip(test, ranked, strict=True)) > 0.905 * len(test)
    names = list(map(tagger.name, tagger.categories))
    assert sum(ids(tags) == [c] for c, tags in zip(tagger.categories, tagger.tag_batch(names), strict=True)) >= 70


def test_the_states_in_a_name_qualify_its_head(train):
    names = {
        "tomato": "Tomatoes, fresh or chilled",
        "cured": "Fish, dried, salted or in brine",
        "frozen": "Fish, frozen",
        "tea": "Tea, whether or not flavoured",
        "milk": "Milk, not concentrated nor containing added sugar",
        "pome": "Apples, pears and quinces",
    }
    tagger = Tagger.load(train(news(200), TAXONOMY + "".join(f"{key}\t\t{name}\n" for key, name in names.items())))
    texts = ["tomatoes", "salted fish", "frozen fish", "tea", "milk", "pears", "chilled beer", "olives in brine"]
    expected = [["tomato"], ["cured"], ["frozen"], ["tea"], ["milk"], ["pome"], [], []]
    assert list(map(ids, tagger.tag_batch(texts))) == expected


def test_retraining_leaves_a_flat_folder_flat(train):
    documents = list(news(300))
    several = [{"text": "beef and flour", "labels": ["cattle", "wheat"]}]
    assert 'decision = "flat"' in (train(documents + several) / "taxorule.toml").read_text()
    mixed = [{"text": "beef flour", "labels": [label]} for label in ["cattle", "wheat", "rates", "stocks"] * 15]
    assert 'decision = "flat"' in (train(documents + mixed) / "taxorule.toml").read_text()


def test_retraining_lets_a_slip_mean_a_word_of_peoples_rules(train):
    (train(news(200)) / "ours.rules").write_text("category cattle\n    (Holstein) @0.9\n")
    assert ids(Tagger.load(train(news(200))).tag("holstien", most_specific=True)) == ["cattle"]
