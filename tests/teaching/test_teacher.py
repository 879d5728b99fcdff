import json
import os
import pickle
import re
import socket
import subprocess
import sys

import huggingface_hub
import numpy as np
import onnx
import pytest
import safetensors.numpy

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.embedding.encoder import Encoder, load_encoder
from taxorule.dsl.embedding.models import ENGLISH, find_model
from taxorule.trainer.indexing.teacher import unit
from tests.folders import contents, ids, write_lines
from tests.teaching.conftest import SUBJECTS, offers


def f1(taxorule, shop, rules="rules"):
    return json.loads(taxorule("eval", shop / rules, shop / "test.jsonl", "--json").out)["micro_f1"]


def test_names_alone_give_rules_that_promise_nothing(taxorule, teach, shop, monkeypatch):
    assert "model-labelled" in teach().err
    tagger = Tagger.load(shop / "rules")
    assert ids(tagger.tag("A necklace and earrings.")) == ["jewellery"]
    both = [ids(tagger.tag(each["text"])) == each["labels"] for each in offers(500, 2) if len(each["labels"]) == 2]
    assert np.mean(both) > 0.5
    assert not tagger.tag("The senator resigns after the election campaign.")
    assert f1(taxorule, shop) > 0.9
    assert {tag.region for tags in tagger.tag_batch([each["text"] for each in offers(50, 2)]) for tag in tags} == {
        "boundary"
    }
    before = contents(shop / "rules")
    rules = b"".join(text for name, text in before.items() if name.startswith("rules/")).decode()
    assert ", model-labelled" in rules and "precision" not in rules
    assert "learned from model-labelled" in taxorule("eval", shop / "rules", shop / "test.jsonl").out

    monkeypatch.setattr(Encoder, "encode", None)  # all vectors are in the cache
    assert "only from labels that people gave" in teach("--min-precision", 0.9).err
    assert contents(shop / "rules") == before
    assert "0 added, 0 removed" in teach().err
    assert "partial-corpus" in taxorule("train", shop / "test.jsonl", "--out", shop / "rules").err


def test_descriptions_and_peoples_rules_guide_the_teacher(teach, shop):
    rows = "".join(f"{each}\t\tGroup {i}\t{each}\n" for i, each in enumerate(SUBJECTS))
    (shop / "taxonomy.tsv").write_text(f"id\tparent\tname\tdefinition\n{rows}")
    (shop / "rules").mkdir()
    (shop / "rules/own.rules").write_text("category furniture\n    (senator) @0.9\n")
    assert teach().status == 0
    tagger = Tagger.load(shop / "rules")
    assert ids(tagger.tag("Hiking boots and slippers.")) == ["footwear"]
    assert "resigns" in (shop / "rules/cues/group-3.rules").read_text()  # that word only ever follows "senator"
    assert "\tdescription\n" in (shop / "rules/taxonomy.tsv").read_text()


def test_real_labels_beat_a_teacher_that_the_names_mislead(taxorule, teach, shop):
    names = list(SUBJECTS)
    rows = "".join(f"{each}\t\t{names[i - 1].title()} goods\n" for i, each in enumerate(names))
    (shop / "taxonomy.tsv").write_text(f"id\tparent\tname\n{rows}")
    labelled = write_lines(shop / "labelled.jsonl", offers(60, 3))
    assert "held-out documents with real labels" in teach(labelled).err
    taxorule("train", labelled, "--taxonomy", shop / "taxonomy.tsv", "--out", shop / "alone")
    assert f1(taxorule, shop) >= f1(taxorule, shop, "alone") - 0.01 > 0.8


def test_a_models_labels_are_used_only_where_real_ones_allow(taxorule, shop):
    real, given = write_lines(shop / "real.jsonl", offers(60, 3)), ("--taxonomy", shop / "taxonomy.tsv", "--out")
    good = write_lines(shop / "good.jsonl", [each | {"model_labelled": True} for each in offers(300)])
    bad = write_lines(shop / "bad.jsonl", [each | {"labels": ["fruit"]} for each in offers(300)])
    assert " of those are model-labelled" in taxorule("train", real, good, *given, shop / "a").err
    assert "agreement with that model, and not accuracy" in taxorule("eval", shop / "a", good).out
    assert "not accuracy" in taxorule("search", shop / "a", "sofa", good, "--category", "furniture").out
    assert "So they were not used" in taxorule("train", real, "--model-labelled", bad, *given, shop / "b").err
    assert f1(taxorule, shop, "b") > 0.8 and "model_labelled" not in (shop / "b/taxorule.toml").read_text()


def test_weights_and_an_export_give_the_same_vectors():
    texts = ["A silver necklace.", "", "Zürich 東京 🙂", "word " * 1000]
    built = load_encoder(find_model(str(find_model(ENGLISH, print).folder), print))
    exported = load_encoder(find_model("Xenova/all-MiniLM-L6-v2", print))
    vectors = pickle.loads(pickle.dumps(built)).encode(texts).astype(float)  # as a cluster's worker gets it
    assert ((vectors * exported.encode(texts)).sum(axis=1) > 0.97).all() and vectors[0] @ vectors[3] < 0.5
    assert np.array_equal(built.encode(texts[2:3])[0], vectors[2])


def test_a_missing_extra_model_or_network_is_explained(teach, shop, monkeypatch):
    assert "has no tokenizer.json" in teach("--teacher", shop).err
    assert "neither a folder nor a model's name" in teach("--teacher", shop / "gone").err
    for name in ("tokenizer.json", "model.onnx"):
        (shop / name).write_text("damaged")
    assert "cannot be run" in teach("--teacher", shop).err
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": str(shop / "hub"),
        }
        command = [
            sys.executable,
            "-m",
            "taxorule.cli",
            "train",
            "--unlabelled",
            "texts.jsonl",
            "--taxonomy",
            "taxonomy.tsv",
        ]
        done = subprocess.run(
            [*command, "--out", "rules"], cwd=shop, env=env | {"no_proxy": "*"}, capture_output=True, text=True
        )
    assert done.returncode == 1 and "could not be downloaded" in done.stderr and "--teacher a folder" in done.stderr
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "[teacher]" in teach().err
    assert not contents(shop / "rules")


def test_a_few_real_labels_promise_nothing_and_replace_a_models(taxorule, teach, shop):
    few = write_lines(shop / "few.jsonl", [each for each in offers(300) if each["labels"]][:5])
    assert "the most that can be promised" in teach(few, "--min-precision", 0.95).err
    assert f"Of {len({each['text'] for each in offers(300)}) - 5} unlabelled" in teach(few, shop / "texts.jsonl").err
    tagged = Tagger.load(shop / "rules").tag_batch([each["text"] for each in offers(50, 2)])
    assert {tag.region for tags in tagged for tag in tags} == {"boundary"}
    whole = write_lines(shop / "whole.jsonl", offers(300))
    assert taxorule("train", whole, "--only", "fruit", "--out", shop / "rules").status == 0
    assert Tagger.load(shop / "rules").model.settings.model_labelled
    said = taxorule("train", few, "--model-labelled", whole, "--out", shop / "other").err
    assert int(re.search(r"on (\d+) documents", said)[1]) <= 300
    (shop / "texts.jsonl").write_text('{"text": " "}')
    assert "no document has any text" in teach("--replace-corpus").err


def saved_model(folder, pooling, *more, settings=None):
    """The default model's weights, as sentence-transformers would save them with these later steps."""
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).symlink_to(find_model(ENGLISH, print).folder / name)
    steps = [("Transformer", "", None), ("Pooling", "pool", pooling), *more]
    for _, path, config in steps[1:]:
        (folder / path).mkdir(exist_ok=True)
        (folder / path / "config.json").write_text(json.dumps(config))
    (folder / "modules.json").write_text(json.dumps([{"type": f"st.{kind}", "path": path} for kind, path, _ in steps]))
    (folder / "config_sentence_transformers.json").write_text(json.dumps(settings or {}))
    return str(folder)


def test_poolings_layers_and_prompts_are_followed(tmp_path):
    weights = np.random.default_rng(0).normal(size=(8, 384)).astype(np.float32)
    for name in "ab":
        (tmp_path / name / "dense").mkdir(parents=True)
    safetensors.numpy.save_file({"linear.weight": weights}, tmp_path / "b/dense/model.safetensors")
    both = saved_model(tmp_path / "a", {"pooling_mode": ["mean", "cls"]})
    dense = saved_model(
        tmp_path / "b",
        {"pooling_mode": "cls"},
        ("Normalize", "unit", {}),
        ("Dense", "dense", {"activation_function": "torch.nn.modules.activation.Tanh"}),
        settings={"prompts": {"topic": "topic: "}, "default_prompt_name": "topic"},
    )
    mean, first = map(
        unit, np.split(load_encoder(find_model(both, print)).encode(["topic: oil"]).astype(float), 2, axis=1)
    )
    assert (
        (mean * load_encoder(find_model(ENGLISH, print)).encode(["topic: oil"])).sum()
        > 0.999
        > 0.9
        > (mean * first).sum()
    )
    assert (load_encoder(find_model(dense, print)).encode(["oil"]) * unit(np.tanh(first @ weights.T))).sum() > 0.999
    assert find_model("intfloat/e5-small-v2", print).recipe.prompt == "query: "


def test_a_model_with_an_unknown_step_is_refused(tmp_path):
    with pytest.raises(InputError, match="a step of the kind LSTM"):
        find_model(saved_model(tmp_path, {"pooling_mode": "mean"}, ("LSTM", "lstm", {})), print)


def test_an_export_with_its_tensors_in_a_linked_file(tmp_path):
    whole = find_model("Xenova/all-MiniLM-L6-v2", print)
    onnx.save(
        onnx.load(whole.folder / whole.weights[0]), tmp_path / "model.onnx", save_as_external_data=True, location="data"
    )
    (tmp_path / "data").symlink_to((tmp_path / "data").rename(tmp_path / "blob"))
    (tmp_path / "tokenizer.json").symlink_to(whole.folder / "tokenizer.json")
    split, same = (
        load_encoder(each).encode(["A silver necklace."]) for each in (find_model(str(tmp_path), print), whole)
    )
    assert (split.astype(float) * same).sum() > 0.999


def test_a_tokenizer_that_another_program_cached_is_not_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    huggingface_hub.hf_hub_download(ENGLISH, "tokenizer.json")
    files = find_model(ENGLISH, print)
    assert files.folder.is_relative_to(tmp_path) and (files.folder / files.weights[0]).is_file()
