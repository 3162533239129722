"""What every benchmark shares: taking turns, printing tables, and the command line."""

import argparse
import pathlib
import time
from collections.abc import Callable, Iterable
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parents[1]
Job = Callable[[], Any]


def race(jobs: dict[str, Job], rounds: int) -> dict[str, float]:
    """The best time of each job in microseconds, after one round to warm up."""
    best = dict.fromkeys(jobs, float("inf"))
    for timed in range(rounds + 1):
        for name, job in jobs.items():
            began = time.perf_counter()
            job()
            if timed:
                best[name] = min(best[name], 1e6 * (time.perf_counter() - began))
    return best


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
