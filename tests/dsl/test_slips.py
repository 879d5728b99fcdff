import random

import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.text.slips import Slips
from tests.folders import ids, write_folder


def slips_of(word, letters):
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    changed = {start + new + end[skip:] for start, end in cuts for new in ["", *letters] for skip in (0, 1)}
    return changed | {start + end[1] + end[0] + end[2:] for start, end in cuts if len(end) > 1}


@pytest.mark.parametrize("seed", range(3))
def test_a_slip_is_read_as_the_highest_ranked_word_that_one_edit_reaches(seed):
    rng, letters = random.Random(seed), "abcж𐐨"
    words = ["".join(rng.choices(letters, k=rng.randint(2, 7))) for _ in range(3000)]
    ranks, expected = {word: rng.randrange(4) for word in words[:500]}, {}
    for word in (each for each in words if each not in ranks and len(each) >= 4):
        if near := [each for each in sorted(slips_of(word, letters)) if ranks.get(each) and len(each) >= 4]:
            expected[word] = max(near, key=ranks.get)
    assert len(expected) > 500
    assert Slips(ranks).readings(words) == expected


@pytest.fixture
def folder(tmp_path):
    rules = {
        "stem": "invoices",
        "phrase": '"late invoice"',
        "wild": "invoic*",
        "exact": "=invoice",
        "literal": "`invoice`",
    }
    text = "".join(f"category {name}\n{rule}\n" for name, rule in {**rules, "own": "invoize", "cafe": "café"}.items())
    (tmp_path / "words.txt").write_text("cafe\t1\ninvoice\t3\ninvoise\t0\n")
    return write_folder(tmp_path, text, 'slips = "words.txt"')


def test_exact_terms_stay_exact_and_known_words_stay_themselves(folder):
    texts = ["late INVOCIE", "invoise", "invoize", "invo1ce", "caéf"]
    assert list(map(ids, Tagger.load(folder).tag_batch(texts))) == [
        ["phrase", "stem", "wild"],
        [],
        ["own"],
        [],
        ["cafe"],
    ]


def test_the_known_words_belong_to_the_revision_and_to_a_bundle(folder, taxorule, tmp_path):
    assert taxorule("compile", folder, "--out", tmp_path / "a.bundle").status == 0
    (folder / "words.txt").write_text("invoice\t3\ninvocie\n")
    bundled, edited = Tagger.load(tmp_path / "a.bundle"), Tagger.load(folder)
    assert (ids(bundled.tag("invocie")), edited.tag("invocie")) == (["stem", "wild"], [])
    assert bundled.revision != edited.revision
    (folder / "words.txt").unlink()
    with pytest.raises(InputError, match="missing-slips"):
        Tagger.load(folder)


@pytest.mark.parametrize(("settings", "tags"), [("", ["joined", "spaced", "unit"]), ("format = 2", ["joined"])])
def test_a_number_is_parted_from_its_unit_from_format_3_on(load, settings, tags):
    tagger = load('category joined\n500ml\ncategory spaced\n"500 ml"\ncategory unit\nml', settings=settings)
    assert ids(tagger.tag("Cola 500ML")) == tags
    assert ("joined" in ids(tagger.tag("Cola 500 ml"))) == (not settings)
