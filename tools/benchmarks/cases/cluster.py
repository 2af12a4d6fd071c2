"""Many ranks, a slow rank and a slow network. The figures come from --report."""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .. import inputs
from ..programs import Program
from ..runner import Bench

KEYS = 20_000_000  # 640 MB.
GIGABIT = 125e6  # Bytes a second.
JOBS = {"distinct": ("distinct",), "sort": ("sort", "--key", "line")}


def _keys(bench: Bench) -> Path:
    return inputs.keys(bench, KEYS)


def _report(bench: Bench, launcher: list, *args: object, label: str) -> dict:
    """The report of the first run."""
    job = bench.command(*args, "-o", bench.results / "out.tsv", ranks=0, output_option="--report").command
    return json.loads(bench.time(Program(label, [*launcher, *job], ".json"))[0].output.read_text())


def _by_rank(stages: list[dict], figure: str) -> list[float]:
    """Each rank's total, since an exchange goes on into the next stage."""
    return [sum(rank[figure] for rank in ranks) for ranks in zip(*(stage["ranks"] for stage in stages))]


def balance(bench: Bench) -> None:
    """From 2 to 64 ranks on one input: the busiest rank after the exchange, memory, and collectives."""
    for name, job in JOBS.items():
        for ranks in (2, 8, 64):
            stages = _report(bench, ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", ranks], *job, _keys(bench),
                             label=f"{name}, {ranks} ranks")["stages"]
            bench.report("  busiest rank's records", stages[1]["skew"]["records"], at_most=1.15)
            received = _by_rank(stages, "bytes_received")
            bench.report("  busiest rank's bytes received", max(received) * ranks / sum(received), at_most=1.15)
            bench.report("  peak memory of a rank", stages[-1]["peak_memory"] / 2**20, "MiB")
            bench.report("  collectives", sum(stage["collectives"] for stage in stages), "")


@contextlib.contextmanager
def _busy_loops(core: int, count: int) -> Iterator[None]:
    loops = [subprocess.Popen(["taskset", "-c", str(core), "sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def slow_rank(bench: Bench) -> None:
    """The map stage of word count on two ranks, one of which shares its core with two busy loops."""
    text = inputs.zipf(bench)
    cores = sorted(os.sched_getaffinity(0))[:2]
    pinned = ["mpirun", "--use-hwthread-cpus", "--bind-to", "none", "-np", 2, "sh", "-c",
              f'exec taskset -c $((OMPI_COMM_WORLD_RANK ? {cores[1]} : {cores[0]})) "$@"', "sh"]

    def map_seconds(label: str) -> float:
        return _report(bench, pinned, "wordcount", text, label=label)["stages"][0]["seconds"]

    even = map_seconds("even ranks")
    for rank, core in enumerate(cores):
        with _busy_loops(core, 2):
            bench.report(f"map stage with rank {rank} slowed 3x", map_seconds(f"rank {rank} slowed") / even, at_most=1.6)


@contextlib.contextmanager
def _two_hosts(bench: Bench, *rate: str) -> Iterator[list]:
    script, folder = Path(os.environ["RANKFOLD_TOOLS"]) / "netns-hosts.sh", bench.results / "hosts"
    subprocess.run([script, "up", folder, "2", *rate], check=True, stdout=subprocess.DEVNULL)
    try:
        # Attached, the ranks keep this process's priority. Each has a core, and so need not yield it.
        yield [folder / "mpirun", "--leave-session-attached", "--mca", "mpi_yield_when_idle", 0, "-np", 2]
    finally:
        subprocess.run([script, "down", folder], check=True)


def network(bench: Bench) -> None:
    """Shuffles of distinct keys between two hosts at 1 Gbit/s. Needs RANKFOLD_TOOLS, as tests/cluster does."""
    if "RANKFOLD_TOOLS" not in os.environ:
        print("  RANKFOLD_TOOLS is not set")
        return
    for name, job in JOBS.items():
        with _two_hosts(bench) as launcher:
            free = _report(bench, launcher, *job, _keys(bench), label=f"{name}, no limit")
        with _two_hosts(bench, "1gbit") as launcher:
            limited = _report(bench, launcher, *job, _keys(bench), label=f"{name}, 1 Gbit/s")
        transfer = max(_by_rank(limited["stages"], "bytes_sent")) / GIGABIT
        bench.report("  compute: the job with no limit", free["seconds"], "s")
        bench.report("  transfer, uncompressed", transfer, "s")
        bench.report("  transfer, as sent", max(_by_rank(limited["stages"], "network_bytes")) / GIGABIT, "s")
        bench.report("  the job at 1 Gbit/s", limited["seconds"], "s")
        bench.report("  against the longer of compute and transfer", limited["seconds"] / max(transfer, free["seconds"]), at_most=1.2)
