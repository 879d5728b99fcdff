import csv
import gzip
import io
import json
from collections import Counter

import pandas as pd
import pytest

from taxorule.corpus.documents.reading import read_documents
from taxorule.corpus.documents.resolving import Resolver
from taxorule.corpus.taxonomies.reading import read_any_taxonomy
from taxorule.dsl import InputError, Tagger
from tests.folders import TAXONOMY, TOPICS, contents, ids, news, read_lines, write_lines
from tests.shared import SHARED, needs_shared

ROWS = [[each["id"], each["text"] + ', "café"; so', each["labels"][0]] for each in news(300)]


def saved(rows, delimiter=",", line_end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def resolved(path, taxonomy):
    documents = list(read_documents([path]))
    return Resolver(taxonomy, Counter(label for each in documents for label in each.labels or ())).resolve(documents)


@pytest.fixture
def train(taxorule, tmp_path):
    def run(corpus, *options, out="out"):
        done = taxorule("train", corpus, "--out", tmp_path / out, "--method", "boollear", *options)
        assert done.status == 0, done.err
        return tmp_path / out

    return run


def write(path, form):
    table, frame = [["id", "text", "label"], *ROWS], pd.DataFrame(ROWS, columns=["id", "text", "label"])
    untidy = [["Our documents"], [], [" ID", "Text ", "CATEGORY"], *ROWS[:9], [], ["", "", ""], *ROWS[9:]]
    targets = [["text", *TOPICS], *([text, *(int(label == each) for each in TOPICS)] for _, text, label in ROWS)]
    if form == "xlsx":
        pd.DataFrame([row + [""] * (3 - len(row)) for row in untidy]).to_excel(path, header=False, index=False)
    elif form == "parquet":
        frame.assign(label=[[each] for each in frame.label]).to_parquet(path)
    elif form == "folder":
        for name, text, label in ROWS:
            (path / label).mkdir(parents=True, exist_ok=True)
            (path / label / f"{int(name[2:]):03}.txt").write_text(text)
    else:
        path.write_bytes(
            {
                "csv": saved(table).encode(),
                "csv.gz": gzip.compress(saved(table).encode()),
                "excel.csv": saved(untidy, ";", "\r\n").encode("cp1252"),
                "unicode.txt": saved(untidy, "\t", "\r\n").encode("utf-16"),
                "bom.tsv": saved(table, "\t").encode("utf-8-sig"),
                "targets.csv": saved(targets).encode(),
                "fasttext.txt": "".join(f"__label__{label} {text}\n" for _, text, label in ROWS).encode(),
            }[form]
        )
    return path


@pytest.mark.parametrize(
    "form",
    [
        "csv",
        "csv.gz",
        "excel.csv",
        "unicode.txt",
        "bom.tsv",
        "targets.csv",
        "fasttext.txt",
        "xlsx",
        "parquet",
        "folder",
    ],
)
def test_every_format_gives_the_same_documents(tmp_path, form):
    documents = resolved(write(tmp_path / f"c.{form}", form), None)
    assert sorted((each.content, each.labels) for each in documents) == sorted(
        (text, (label,)) for _, text, label in ROWS
    )


def test_a_spreadsheet_gives_the_clean_files_rules(train, tmp_path):
    clean = write_lines(tmp_path / "c.jsonl", ({"text": text, "labels": [label]} for _, text, label in ROWS))
    assert contents(train(write(tmp_path / "c.csv", "excel.csv"))) == contents(train(clean, out="clean"))


def test_annif_rows_under_a_title(tmp_path):
    (tmp_path / "c.tsv").write_text("Our export\t\t\n\nOil\t<urn:a> <urn:b>\t\nGas\t<urn:b>\t\n")
    assert [each[:3] for each in read_documents([tmp_path / "c.tsv"])] == [
        ("1", "Oil", ("urn:a", "urn:b")),
        ("2", "Gas", ("urn:b",)),
    ]


def labels_of(tmp_path, cells, taxonomy=None):
    (tmp_path / "c.csv").write_text(saved([["text", "labels"], *(["a text", cell] for cell in cells)]))
    return [each.labels for each in resolved(tmp_path / "c.csv", taxonomy)]


def test_labels_are_ids_names_or_paths_and_several_in_a_cell(tmp_path):
    (tmp_path / "t.tsv").write_text(TAXONOMY + "a\tfarm\tOther\nb\tmoney\tOther\nc\tfarm\tFruit, Nuts\n")
    taxonomy = read_any_taxonomy(tmp_path / "t.tsv", "english")
    cells = ["FARMING", "Money > Other; wheat", "Fruit, Nuts", "rates, stocks", "['a', 'b']", ""]
    assert labels_of(tmp_path, cells, taxonomy) == [
        ("farm",),
        ("b", "wheat"),
        ("c",),
        ("rates", "stocks"),
        ("a", "b"),
        None,
    ]
    with pytest.raises(InputError, match=r"c\.csv:2.*name of a and of b"):
        labels_of(tmp_path, ["Other"], taxonomy)
    assert labels_of(tmp_path, ["a", "b|c", "a, b", "Arts, Crafts"]) == [
        ("a",),
        ("b", "c"),
        ("a", "b"),
        ("Arts, Crafts",),
    ]
    assert labels_of(tmp_path, ["CAFE\u0301", "café", "café"]) == [("café",)] * 3
    with pytest.raises(InputError, match="one label or 2"):
        labels_of(tmp_path, ["a", "a, z"])


def test_paths_give_the_taxonomy_and_columns_can_be_named(train, taxorule, tmp_path):
    rows = [
        [text, f"{TOPICS[label][0]}>{'Other' if label in ('wheat', 'rates') else label}"] for _, text, label in ROWS
    ]
    (tmp_path / "c.csv").write_text(saved([["story", "desk"], *rows]))
    assert "--text-column" in taxorule("train", tmp_path / "c.csv", "--out", tmp_path / "out").err
    named = ("--text-column", "story", "--label-column", "desk")
    folder = train(tmp_path / "c.csv", *named)
    assert list(map(ids, Tagger.load(folder).tag_batch(["wheat", "lending"]))) == [
        ["farm", "farm > Other"],
        ["money", "money > Other"],
    ]
    assert json.loads(taxorule("eval", folder, tmp_path / "c.csv", *named, "--json").out)["micro_f1"] > 0.95
    assert len(read_lines(taxorule("tag", folder, tmp_path / "c.csv", *named).out)) == len(ROWS)


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        ("t.csv", "Our tree\n\nParent ID;ID;Name\n;a;A\na;b;B\n", {("a", ""), ("b", "a")}),
        ("t.csv", "Level 2,Level 1\nX,A\n", {("A", ""), ("A > X", "A")}),
        ("t.csv", "Code,Title\n11.0,A\n111.0,B\n", {("11", ""), ("111", "11")}),
        ("t.txt", "a b\na c\n", {("a", ""), ("b", "a"), ("c", "a")}),
        ("t.txt", "# v1\n1 - A, Z\n2 - A, Z > B\n", {("1", ""), ("2", "1")}),
        (
            "t.csv",
            "Level 1,Level 2\nA,X\n,Y\nB,X\n",
            {("A", ""), ("A > X", "A"), ("A > Y", "A"), ("B", ""), ("B > X", "B")},
        ),
        (
            "t.csv",
            "Code,Title\n100000,A\n101000,B\n101015,C\n",
            {("100000", ""), ("101000", "100000"), ("101015", "101000")},
        ),
        ("t.csv", "Code,Title\n31-33,A\n321,B\n", {("31-33", ""), ("321", "31-33")}),
    ],
)
def test_taxonomy_forms(tmp_path, name, text, edges):
    (tmp_path / name).write_text(text)
    assert {edge[:2] for edge in read_any_taxonomy(tmp_path / name, "english").edges()} == edges


@pytest.mark.parametrize(
    ("text", "message"),
    [("a b\nb a\n", r"t:\d: error\[cycle"), ("id,parent\na,\nb,z", "t:3: "), ("a\tA\nb\tB", "no taxonomy")],
)
def test_bad_taxonomies(tmp_path, text, message):
    (tmp_path / "t").write_text(text)
    with pytest.raises(InputError, match=message):
        read_any_taxonomy(tmp_path / "t", "english")


def test_stop_words_synonyms_and_phrases(train, tmp_path):
    for name, text in {"stop": "Beef\n", "same": "wheat, triticum\n", "long": "point of no return\n"}.items():
        (tmp_path / name).write_text(text)
    more = [
        {"text": text, "labels": [label]}
        for text, label in [("point of no return", "end"), ("no point of return, of no", "wheat")] * 9
    ]
    options = ("--stop-words", tmp_path / "stop", "--synonyms", tmp_path / "same", "--phrases", tmp_path / "long")
    folder = train(write_lines(tmp_path / "c.jsonl", [*news(300), *more]), *options, "--longest-phrase", 1)
    assert list(map(ids, Tagger.load(folder).tag_batch(["beef", "Triticum"]))) == [[], ["wheat"]]
    assert '("point of no return")' in (folder / "rules/end.rules").read_text()
    before = contents(folder)
    assert contents(train(tmp_path / "c.jsonl")) == before


def test_parsed_data(train, tmp_path):
    (tmp_path / "terms.csv").write_text("key,term\n1,prime rate\n2,prime\n3,rate\n4,oil\n")
    (tmp_path / "docs.csv").write_text(
        "docid,interest,other\n" + "".join(f"{i},{i % 2},{1 - i % 2}\n" for i in range(40))
    )
    pairs = (f"{i},{term},1\n" for i in range(40) for term in ([1] if i % 2 else [2, 3, 4]))
    (tmp_path / "bow.csv").write_text("_DOCUMENT_,_TERMNUM_,_COUNT_\n" + "".join(pairs))
    folder = train(tmp_path / "docs.csv", "--pairs", tmp_path / "bow.csv", "--terms", tmp_path / "terms.csv")
    assert '("prime rate")' in (folder / "rules/interest.rules").read_text()
    (tmp_path / "c.svm").write_text("7, 8 1:1 2:3\n9 1:1 3:0.5\n" * 20)
    assert ids(Tagger.load(train(tmp_path / "c.svm", out="svm")).tag("f2")) == ["7", "8"]


def test_multiclass_is_one_ranked_list_and_tables_are_safe(train, taxorule, tmp_path):
    corpus = write_lines(tmp_path / "c.jsonl", ({**each, "labels": ["=" + each["labels"][0]]} for each in news(300)))
    folder = train(corpus, "--target", "multiclass", "--purity", "high")
    assert "gpos = 11.0" in (folder / "taxorule.toml").read_text()
    (folder / "ours.rules").write_text('category "=rates"\n    1: (urgent) @0.1\n')
    assert list(map(ids, Tagger.load(train(corpus)).tag_batch(["beef urgent", "beef"]))) == [["=rates"], ["=cattle"]]
    assert len(Tagger.load(folder).tag("beef wheat shares")) == 1
    assert taxorule("fmt", folder, "--check").status == 0
    assert taxorule("export", folder, "--to", "tables", "--corpus", corpus, "--out", tmp_path / "t").status == 0
    rules, terms, candidates = (
        pd.read_csv(tmp_path / f"t/{name}.csv") for name in ("rules", "rule_terms", "candidate_terms")
    )
    assert sorted(rules["rank"]) == [1, *range(10, 10 * len(rules), 10)]
    assert {each[:2] for table in (rules, terms, candidates) for each in table.category} == {"'="}
    beef = candidates[(candidates.term == "beef") & (candidates.category == "'=cattle")]
    assert (beef.positives.item(), beef.negatives.item()) == (sum("beef" in each["text"] for each in news(300)), 0)


# The counts come from grep, cut and sort, or from openpyxl and the files' XML, not from this code.
@needs_shared
@pytest.mark.parametrize(
    ("name", "categories", "roots"),
    [
        ("2017MeshTree.txt", 28470, None),
        ("annif-subjects.tsv", 125, None),
        ("bgc-hierarchy.txt", 152, 7),
        ("clef-cat_hier.txt", 97, 1),
        ("google-product-taxonomy.en-US.txt", 5795, 21),
        ("iptc-mediatopics-2023-10-24.xlsx", 1372, 17),
        ("iptc-mediatopics-en-GB.rdf", 1153, 17),
        ("naics-2022-codes.xlsx", 2125, 20),
        ("rcv1.taxonomy", 104, 1),
        ("stw-skos.ttl.gz", 6243, None),
        ("yso-archaeology.ttl", 130, None),
        ("yso-archaeology.rdf", 130, None),
    ],
)
def test_publishers_taxonomies(name, categories, roots):
    taxonomy = read_any_taxonomy(SHARED / "formats" / name, "english")
    assert (len(taxonomy.ids), roots and taxonomy.parents.count(())) == (categories, roots)


@needs_shared
@pytest.mark.parametrize(
    ("name", "documents", "labels"),
    [
        ("annif-documents.jsonl", 300, 415),
        ("annif-documents.tsv", 1000, 1395),
        ("fasttext-cooking.txt", 1000, 2288),
        ("lshtc4-train-sample.txt", 200, 1135),
    ],
)
def test_publishers_corpora(name, documents, labels):
    found = list(read_documents([SHARED / "formats" / name]))
    assert (len(found), sum(len(each.labels) for each in found)) == (documents, labels)
