"""What every benchmark shares: taking turns, printing tables, and the command line."""

import argparse
import os
import pathlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parents[1]
Job = Callable[[], Any]


def once(job: Job) -> float:
    """The time of one run, in seconds."""
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def race(jobs: dict[str, Job], rounds: int) -> dict[str, float]:
    """The best time of each job in microseconds, after one round to warm up."""
    best = dict.fromkeys(jobs, float("inf"))
    for timed in range(rounds + 1):
        for name, job in jobs.items():
            took = once(job)
            if timed:
                best[name] = min(best[name], 1e6 * took)
    return best


def race_unseen(
    make: Callable[[Any, Any], dict[str, Job]], renew: Job, starts: Any, goals: Any, rounds: int
) -> list[dict[str, float]]:
    """Microseconds a query on every other row, with nothing remembered, and then on the rest.

    `make` gives the jobs for some rows, and `renew` makes their meshes anew for each round.
    """
    best: list[dict[str, float]] = [{}, {}]
    for timed in range(rounds + 1):
        renew()
        halves = [make(starts[half::2].copy(), goals[half::2].copy()) for half in (0, 1)]
        for name in halves[0]:
            for half, jobs in enumerate(halves):
                took = 1e6 * once(jobs[name]) / len(starts[half::2])
                if timed:
                    best[half][name] = min(best[half].get(name, took), took)
    return best


def new_process(code: str, rounds: int) -> list[float]:
    """Seconds to run some Python in a new process: with no compiled code yet, and at best after."""
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"NUMBA_CACHE_DIR": cache}
        job = partial(subprocess.run, [sys.executable, "-c", code], env=env, check=True)
        return [once(job), race({"": job}, rounds)[""] / 1e6]


def table(title: str, head: list[str], rows: Iterable[list[Any]]) -> None:
    """Print a Markdown table."""
    print(f"\n### {title}\n\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def run(sections: Iterable[Callable[[Any], None]], **options: dict[str, Any]) -> None:
    """Run the sections named on the command line, or all. Each is given the parsed arguments."""
    named = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser()
    parser.add_argument("sections", nargs="*", help=", ".join(named))
    parser.add_argument("--data", type=pathlib.Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--rounds", type=int, default=3)
    for name, settings in options.items():
        parser.add_argument(f"--{name.replace('_', '-')}", **settings)
    args = parser.parse_args()
    if unknown := set(args.sections) - set(named):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    for name in args.sections or named:
        named[name](args)
