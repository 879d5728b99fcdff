"""A real Dask scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest
from distributed import Client

from taxorule.cli import progress
from taxorule.cli.workers import workers_for
from taxorule.corpus.parallel import cluster as cluster_module
from taxorule.dsl.embedding.models import ENGLISH
from taxorule.trainer.indexing.embedder import Embedder
from tests.folders import contents, many_topics, write_lines

PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home, processes = tmp_path_factory.mktemp("dask"), []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *PRIVATE, "--scheduler-file", "scheduler.json"]
        processes.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
        return processes[-1]

    def add_worker():
        return start("worker", "--no-nanny", "--nthreads", "2", "--death-timeout", "60", "--local-directory", ".")

    try:
        start("scheduler", "--port", "0", "--idle-timeout", "300")
        workers = [add_worker(), add_worker()]
        for _ in range(600):
            if (file := home / "scheduler.json").exists() and file.read_text().endswith("}"):
                break
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, 120)
            yield SimpleNamespace(address=address, client=client, workers=workers, add_worker=add_worker)
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def corpus(tmp_path):
    return write_lines(tmp_path / "corpus.jsonl", many_topics(1500))


@pytest.fixture
def sent(monkeypatch):
    """The kind of each object that goes to a worker, and that worker."""
    scatter, log = Client.scatter, []

    def logged(client, data, workers):
        log.extend((type(box.value).__name__, *workers) for box in data.values())
        return scatter(client, data, workers=workers)

    monkeypatch.setattr(Client, "scatter", logged)
    return log


@pytest.mark.parametrize("method", ["stacked", "boollear"])
def test_training_gives_the_files_of_a_local_run(taxorule, cluster, corpus, tmp_path, sent, method):
    for out, more in (("local", []), ("remote", ["--scheduler", cluster.address])):
        assert taxorule("train", corpus, "--out", tmp_path / out, "--method", method, *more).status == 0
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")
    matrices = [worker for kind, worker in sent if kind == "Sample"]
    assert len(matrices) == len(set(matrices)) == 2
    for _ in range(100):
        if not (held := [key for keys in cluster.client.has_what().values() for key in keys]):
            break
        time.sleep(0.1)
    assert not held


def test_tagging_gives_the_lines_of_a_local_run(taxorule, cluster, corpus, tmp_path, sent):
    taxorule("train", corpus, "--out", tmp_path / "rules")
    documents = write_lines(tmp_path / "documents.jsonl", many_topics(9000, 1))
    local = taxorule("tag", tmp_path / "rules", documents)
    assert taxorule("tag", tmp_path / "rules", documents, "--scheduler", cluster.address) == local
    assert len(local.out.splitlines()) == 9000
    assert 0 < len(sent) == len(set(sent))


def test_the_teacher_gives_the_vectors_of_a_local_run(cluster, tmp_path, monkeypatch, sent):
    texts, vectors = [each["text"] for each in many_topics(100)], []
    for scheduler in (None, cluster.address):
        monkeypatch.setenv("TAXORULE_CACHE", str(tmp_path / str(len(vectors))))
        with workers_for(1, scheduler) as workers:
            vectors.append(Embedder(ENGLISH, print).vectors(lambda: texts, workers, "").tolist())
    assert vectors[0] == vectors[1]
    assert {kind for kind, _ in sent} == {"Encoder"}


def test_a_worker_with_other_code_is_refused(taxorule, cluster, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "installed_code", lambda: "another")
    run = taxorule("train", corpus, "--out", tmp_path / "rules", "--scheduler", cluster.address)
    assert (run.status, "another version of taxorule" in run.err) == (1, True)


@pytest.mark.parametrize("killed", [1, 2])
def test_workers_may_die_midway(taxorule, cluster, corpus, tmp_path, monkeypatch, killed):
    taxorule("train", corpus, "--out", tmp_path / "local")
    cluster.client.wait_for_workers(2, 120)
    victims = [worker for worker in cluster.workers if worker.poll() is None][:killed]

    def kill(_, stage, done):
        while victims and stage == "Learning for validation 2" and 0.3 < done < 0.7:
            victims.pop().kill()
            cluster.workers.append(cluster.add_worker())

    monkeypatch.setattr(progress.Log, "__call__", kill)
    assert taxorule("train", corpus, "--out", tmp_path / "remote", "--scheduler", cluster.address).status == 0
    assert not victims
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")


def test_a_run_that_is_left_without_workers_ends(taxorule, cluster, corpus, tmp_path, monkeypatch):
    cluster.client.wait_for_workers(2, 120)
    monkeypatch.setattr(cluster_module, "_WORKER_SECONDS", 1)

    def kill(_, stage, done):
        if stage == "Learning rules and cues" and done:
            monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.5)
            for worker in cluster.workers:
                worker.kill()

    monkeypatch.setattr(progress.Log, "__call__", kill)
    run = taxorule("train", corpus, "--out", tmp_path / "rules", "--scheduler", cluster.address)
    assert (run.status, run.err.count("Waiting up to"), "no worker has joined" in run.err) == (1, 1, True)


def test_an_address_without_a_scheduler_is_named(taxorule, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        run = taxorule("train", corpus, "--out", tmp_path / "rules", "--scheduler", address)
    assert (run.status, f"{address}: error[cluster]: no Dask scheduler" in run.err) == (1, True)
