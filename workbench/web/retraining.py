"""Retrains the folder in the background, on the workbench's corpus, and says how far it is."""

import sys
import threading
from functools import partial
from typing import Any

from ...corpus.documents.reading import read_documents
from ...corpus.parallel.workers import Workers
from ...dsl.editing.recovery import writing
from ...dsl.errors import InputError
from ...trainer.job import run
from ...trainer.options import Job
from ..bench import Bench


class Retraining:
    """`state` has the `stage` and the share of it that is `done`; or, at the end, the `outcome` in sentences."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self.state = bench, dict[str, Any]()

    @property
    def is_running(self) -> bool:
        return "stage" in self.state

    def start(self) -> None:
        self._report("Reading documents", 0)
        threading.Thread(target=self._run, daemon=True).start()  # a folder survives a training that is cut short

    def _report(self, stage: str, done: float) -> None:
        self.state = {"stage": stage, "done": done}

    def _run(self) -> None:
        bench, outcome = self._bench, ["Training failed. The terminal says why."]
        try:
            job = Job(bench.path, read_documents(bench.corpora, bench.columns))
            with writing(bench.path):
                _, lines = run(job, Workers(report=self._report), partial(print, file=sys.stderr))
            outcome = [f"Retrained. {lines.summary}", *job.notes]
        except (InputError, OSError) as error:
            outcome = ["Training stopped, and the folder is as it was.", str(error)]
            if isinstance(error, InputError) and error.diagnostics[0].code == "partial-corpus":
                outcome[1] = "It was trained on other documents. To retrain here, start the workbench with those too."
        finally:
            self.state = {"outcome": outcome}
