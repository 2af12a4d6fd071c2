"""Times rankfold and each installed peer in turn on the same cores, from file to written result,
start-up included, and checks that their answers agree.

The peers are conda-forge's, and ClickHouse is npm's chdb:
  micromamba create -p DIR -c conda-forge duckdb-cli polars pyspark openjdk=17 networkit python-igraph datasketch
  npm install --prefix DIR/bin chdb
  tools/bench --peer-path DIR/bin

The exit status is 1 if a program fails, two answers differ, or a figure misses its target.
"""

import argparse
import fnmatch
import importlib
import inspect
import os
import pkgutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import cases, peers
from .programs import Failure, Run
from .runner import BEATEN, SMALL, Bench

ROOT = Path(__file__).resolve().parents[2]
MANY_CASES = 20


def all_cases() -> dict[str, Callable]:
    """The cases by name, as topic.case, in the order of their definition."""
    found = {}
    for topic in pkgutil.iter_modules(cases.__path__):
        module = importlib.import_module(f"{cases.__name__}.{topic.name}")
        for name, value in vars(module).items():
            if inspect.isfunction(value) and value.__module__ == module.__name__ and not name.startswith("_"):
                found[f"{topic.name}.{name}"] = value
    return found


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tools/bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="a topic, topic.case or a glob (default: all)")
    add("--list", action="store_true", help="describe the cases and stop")
    add("--scale", type=float, default=1, help="multiply the input sizes, as 0.05 for about 100 MB")
    add("--ranks", type=int, default=2, help="the ranks, and the cores that every program gets (default: 2)")
    add("--repeat", type=int, default=3, help="runs of every side, of which the median counts (default: 3)")
    add("--peers", nargs="*", choices=peers.NAMES, default=peers.NAMES, metavar="NAME",
        help=f"race only these peers, of {', '.join(peers.NAMES)}")
    add("--keep-slow-peers", action="store_true",
        help=f"do not stop a peer whose first run takes {BEATEN} times another peer's first")
    add("--alone", action="store_true", help="run rankfold without mpirun, as for small inputs")
    add("--table", type=Path, metavar="FILE", help="write the ratios there as TSV, worst first")
    add("--peer-path", type=Path, action="append", default=[], metavar="DIR",
        help="look for the peers' programs, their python3 and node_modules here before PATH; repeatable")
    add("--inputs", type=Path, default=Path(tempfile.gettempdir()) / "rankfold-bench", metavar="DIR",
        help="where inputs are made and kept, and results written (default: %(default)s)")
    add("--rankfold", type=Path, default=ROOT / "build" / "rankfold", metavar="FILE", help="the program to time")
    return parser


def select(parser: argparse.ArgumentParser, patterns: list[str]) -> dict[str, Callable]:
    available = all_cases()
    selected = {} if patterns else available
    for pattern in patterns:
        names = fnmatch.filter(available, pattern) + fnmatch.filter(available, pattern + ".*")
        if not names:
            parser.error(f"no case matches {pattern}; --list shows them")
        selected.update((name, available[name]) for name in names)
    return selected


def ratio_table(rows: list[tuple[float, str, Run, Run]]) -> str:
    """As TSV, worst first."""
    return "case\tratio\tseconds\tMiB\tpeer\tpeer_seconds\tpeer_MiB\n" + "".join(
        f"{name}\t{ratio:.2f}\t{ours.seconds:.2f}\t{ours.peak_mib:.0f}\t{peer.label}\t{peer.seconds:.2f}\t{peer.peak_mib:.0f}\n"
        for ratio, name, ours, peer in sorted(rows, key=lambda row: row[0]))


def judge_median(options: argparse.Namespace, ratios: list[float]) -> list[str]:
    """Reports the median ratio, and returns it if it misses its target. A few cases have no such target."""
    if len(ratios) < MANY_CASES:
        return []
    print()
    bench = Bench(options, options.inputs)
    bench.report(f"the median of {len(ratios)} ratios", statistics.median(ratios),
                 at_least=None if options.alone else 2 if options.scale <= SMALL else 4)
    return bench.missed


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    selected = select(parser, options.cases)
    if options.list:
        for name, case in selected.items():
            print(f"{name:32} {inspect.getdoc(case).splitlines()[0]}")
        return 0

    cores = sorted(os.sched_getaffinity(0))
    if not 1 <= options.ranks <= len(cores):
        parser.error(f"--ranks must be from 1 to {len(cores)}, the cores available")
    if options.repeat < 1 or options.scale <= 0:
        parser.error("--repeat and --scale must be positive")
    if not options.rankfold.is_file():
        parser.error(f"{options.rankfold} is missing; build it, or pass --rankfold")
    os.sched_setaffinity(0, cores[:options.ranks])
    options.inputs.mkdir(parents=True, exist_ok=True)
    sys.stdout.reconfigure(line_buffering=True)

    faults = []
    rows = []
    for name, case in selected.items():
        print(f"\n{name}: {inspect.getdoc(case).splitlines()[0]}")
        with tempfile.TemporaryDirectory(prefix="results-", dir=options.inputs) as results:
            bench = Bench(options, Path(results).resolve())
            try:
                case(bench)
            except Failure as failure:
                print(f"  FAILED: {failure}")
                faults.append(f"{name}: failed")
        faults += [f"{name}: {figure}" for figure in bench.missed]
        if bench.comparison:
            ours, peer = bench.comparison
            rows.append((peer.seconds / ours.seconds, name, ours, peer))
    if rows:
        table = ratio_table(rows)
        print("\n" + table, end="")
        if options.table:
            options.table.write_text(table)
        faults += judge_median(options, [row[0] for row in rows if "parquet" not in row[1]])
    if faults:
        print("\nFailed or missed:", *faults, sep="\n  ")
    return 1 if faults else 0
