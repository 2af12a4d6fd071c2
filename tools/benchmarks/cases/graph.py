"""PageRank. The peers are GAP's pr and pr_spmv, if they are on --peer-path as gap-pr and gap-pr_spmv."""

import os
import re
import time
from pathlib import Path

from .. import inputs, peers, queries
from ..programs import Run
from ..runner import Bench

LOAD_ONLY = ("--iterations", 0, "--top", 1)
STEPS = 40


def _count(run: Run, noun: str) -> int:
    return int(re.search(rf"([\d,]+) {noun}", run.log.split("ranked")[-1])[1].replace(",", ""))


def _against_peers(bench: Bench, shape: str, at_least: float) -> tuple[Path, Run]:
    edges = inputs.graph(bench, shape)
    ours = queries.pagerank(bench, edges, at_least)
    allowed = 12 * _count(ours, "link") + 64 * _count(ours, "page")
    bench.report("peak memory against 12 bytes a link and 64 a page", bench.ranks * ours.peak_mib * 2**20 / allowed,
                 at_most=1 if bench.options.scale >= 1 else None)
    return edges, ours


def rmat(bench: Bench) -> None:
    """R-MAT with scrambled ids, 60 million links; from the text file to the written ranks."""
    _against_peers(bench, "rmat", 8)


def web(bench: Bench) -> None:
    """Sites with 95% of their links inside, 60 million links; from the text file to the written ranks."""
    edges, ours = _against_peers(bench, "web", 4)
    passes = _count(ours, "iteration")
    plain = bench.rankfold("pagerank", edges, "--iterations", 2 * passes, "--top", 1, label=f"{2 * passes} plain steps")
    bound = float(re.search(r"error at most (\S+)", plain.log.split("ranked")[-1])[1])
    bench.report(f"bound after twice our {passes} passes, if plain", bound / 1e-9, unit="e-9", at_least=1)


def iteration(bench: Bench) -> None:
    """One plain iteration against GAP's pr_spmv."""
    for shape, at_least in (("rmat", 2), ("web", 1.5)):
        edges = inputs.graph(bench, shape)
        none, many = (bench.rankfold("pagerank", edges, "--iterations", steps, "--top", 1, label=f"{shape}, {steps} steps")
                      for steps in (0, STEPS))
        ours = (many.seconds - none.seconds) / STEPS
        bench.report(f"{shape}: one iteration", 1000 * ours, unit="ms")
        if gap := peers.program(bench, "GAP pr_spmv", "gap-pr_spmv", "-f", edges, "-n", 1, "-i", STEPS, "-t", 0):
            theirs = float(re.search(r"Average Time: +(\S+)", bench.time(gap)[0].log)[1]) / STEPS
            bench.report(f"{shape}: speed against pr_spmv", theirs / ours, at_least=at_least)


def urls(bench: Bench) -> None:
    """Loading the web graph with addresses of about 50 bytes as ids, against integer ids."""
    numbers = bench.rankfold("pagerank", inputs.graph(bench, "web"), *LOAD_ONLY, label="integers")
    text = bench.rankfold("pagerank", inputs.graph(bench, "web", "--urls"), *LOAD_ONLY, label="URLs")
    bench.report("cost of text ids", text.seconds / numbers.seconds, at_most=3)


def checkpoint(bench: Bench) -> None:
    """A checkpoint after the first, against writing and syncing as many bytes."""
    state = bench.results / "state.h5"
    job = ("pagerank", inputs.graph(bench, "web"), "--top", 1, "--checkpoint", state)
    passes = _count(bench.rankfold(*job, "--keep-checkpoint", label="to measure the file"), "iteration")
    size = state.stat().st_size
    for path in bench.results.glob("state.*"):
        path.unlink()
    once, often = (bench.rankfold(*job, "--checkpoint-every", every, label=f"every {every}") for every in (passes - 1, 2))
    start = time.perf_counter()
    with open(bench.results / "plain", "wb") as plain:
        plain.writelines(bytes(1 << 20) for _ in range(size >> 20))
        plain.flush()
        os.fsync(plain.fileno())
    writing = time.perf_counter() - start
    later = (often.seconds - once.seconds) / ((passes - 1) // 2 - 1)
    bench.report("a later checkpoint", later, unit="s")
    bench.report(f"against writing and syncing {size >> 20} MiB", later / writing, at_most=3)


def streaming(bench: Bench) -> None:
    """R-MAT under a budget that holds its pages but not its links."""
    edges = inputs.graph(bench, "rmat")
    budget = bench.scaled(300) // bench.ranks + 4
    free = bench.rankfold("pagerank", edges, label="no limit")
    limited = bench.rankfold("pagerank", edges, "--memory", f"{budget}M", label=f"--memory {budget}M")
    bench.agree(free, limited)
    bench.report("peak memory of a rank", limited.peak_mib, unit="MiB", at_most=budget + 64)
    bench.report("cost of the limit", limited.seconds / free.seconds)
