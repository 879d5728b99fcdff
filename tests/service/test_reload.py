import random
import shutil
import subprocess

import pytest

from taxorule.dsl import InputError, Tagger
from taxorule.dsl.tagging.loading import bundle_of
from taxorule.service import Client
from taxorule.service.processes.source import Source
from taxorule.v1 import tagger_pb2 as api
from tests.folders import ids, write_folder
from tests.service.conftest import plain_version as version
from tests.service.harness import Server, steady_load, wait_for


def test_reloads_under_load_lose_no_call_and_mix_no_revisions(any_version, tmp_path, transport):
    rules, request = any_version(tmp_path, 0), api.TagBatchRequest(documents=[{"text": "oil " * 1500}] * 60)
    category_of = {Tagger.load(rules).revision: "v0"}
    with Server(rules, "--workers", 2, "--settle", 0) as server:
        stubs = [server.stub(transport) for _ in range(6)]

        def call():
            response = random.choice(stubs).TagBatch(request, timeout=30)
            return response.revision, {tag.category for result in response.results for tag in result.tags}

        with steady_load(call) as seen:
            for number in range(1, 21):
                if number % 4 == 1:
                    (rules / "a.rules").write_text("category x\n(oil")
                    assert "a.rules:2:1" in server.reload()["error"]
                else:
                    category_of[Tagger.load(any_version(rules, number)).revision] = f"v{number}"
                    revision = server.reload()["revision"]
                    assert {stub.Tag(api.TagRequest()).revision for stub in stubs} == {revision}
        assert all(categories == {category_of[revision]} for revision, categories in seen)
        assert len({revision for revision, _ in seen}) > 5
        assert [server.metric("taxorule_reloads_total", result=each) for each in ("success", "failure")] == [15, 5]


def test_watching_follows_every_way_of_deploying_and_survives_bad_ones(tmp_path):
    link = tmp_path / "current"
    link.symlink_to(version(tmp_path / "0", 0))

    def swap(target):
        (tmp_path / "next").symlink_to(target)
        (tmp_path / "next").replace(link)

    def git(*arguments):
        subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@t.invalid", *arguments], cwd=link, check=True)

    with Server(link, "--watch", "--settle", 0.1) as server, Client(server.address) as client:

        def serves(change, category, error=""):
            server.after(change)
            assert ids(client.tag("oil").tags) == [category]
            reason = client.rule_set().reload_error
            assert (error in reason, bool(reason)) == (True, bool(error))
            assert server.metric("taxorule_last_reload_failed") == bool(error)

        serves(lambda: version(link, 1), "v1")
        serves(lambda: (version(tmp_path / "staged", 2) / "a.rules").replace(link / "a.rules"), "v2")
        serves(lambda: swap(version(tmp_path / "3", 3)), "v3")
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "3"]):
            git(*arguments)
        serves(lambda: (link / "a.rules").write_text(""), "v3", "is empty")
        serves(lambda: version(link, 4), "v4")
        serves(lambda: (link / "taxorule.toml").write_text('scorer = "a\\u0000"'), "v4", "is missing")
        serves((link / "taxorule.toml").unlink, "v4")
        serves(lambda: git("checkout", "-q", "."), "v3")
        serves(lambda: shutil.rmtree(tmp_path / "3"), "v3", "No such file")
        bundle = bundle_of(version(tmp_path / "5", 5))
        (tmp_path / "bundle").write_bytes(bundle)
        serves(lambda: swap(tmp_path / "bundle"), "v5")
        serves(lambda: (tmp_path / "bundle").write_bytes(bundle[:99]), "v5", "truncated")


def test_a_change_during_compilation_is_compiled_too(tmp_path, monkeypatch):
    source, ask, asked = Source(version(tmp_path, 0), 0), Source._ask_compiler, []

    def ask_and_edit(self, bundle):
        asked.append(ask(self, bundle))
        if len(asked) == 1:
            version(tmp_path, 11)
        return asked[-1]

    monkeypatch.setattr(Source, "_ask_compiler", ask_and_edit)
    try:
        assert source.compile(settle=False).revision == Tagger.load(tmp_path).revision != asked[0]
        (tmp_path / "a.rules").write_text("oil")
        with pytest.raises(InputError, match="no-category"):
            source.compile(settle=False)
    finally:
        source.close()


@pytest.mark.parametrize(("rules", "message"), [("category x\n(oil", "a.rules:2:1"), ("", "is empty")])
def test_broken_rules_at_the_start_are_bad_input(tmp_path, rules, message):
    server = Server(write_folder(tmp_path, rules))
    wait_for(lambda: server.process.poll() is not None)
    assert (server.process.returncode, message in server.log, "Traceback" in server.log) == (1, True, False)
