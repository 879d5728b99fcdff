"""Timing and printing."""

import gc
import os
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial


def use_one_core() -> None:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(entrants: Mapping[str, Callable[[], object]], rounds: int = 5, at_least: float = 0.3) -> dict[str, float]:
    """Each entrant's median seconds. They take turns, so that a busy machine slows all alike."""
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for _ in range(rounds):
        for name, work in entrants.items():
            turn = [seconds(work)]
            while sum(turn) < at_least:
                turn.append(seconds(work))
            times[name].append(statistics.mean(turn))
    return {name: statistics.median(each) for name, each in times.items()}


def race_unseen(
    entrants: Mapping[str, Callable[[], Callable[[list[str]], object]]],
    seen: list[str],
    unseen: list[str],
    rounds: int = 5,
) -> dict[str, list[float]]:
    """Each entrant's seconds for the unseen texts in each round, after it was made afresh and given the seen ones."""
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for _ in range(rounds):
        for name, make in entrants.items():
            tag = make()
            gc.collect()  # so that none pays for another's garbage
            tag(seen)
            times[name].append(seconds(partial(tag, unseen)))
    return times


def check(condition: bool, what: str) -> None:
    if not condition:
        raise SystemExit(f"wrong answer: {what}")


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print_row(["---"] * len(names))


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
