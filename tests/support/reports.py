"""Made-up measurements, from which tests/programs/made_up_report.cpp draws a report. No test then depends on timing."""

import subprocess
from dataclasses import astuple, dataclass

from harness import BUILD

MIB = 1 << 20


@dataclass
class Share:
    """One rank's share of a stage. It waits for whatever part of the stage it does not work."""

    work: float = 10
    blocked: float = 0
    off_core: float = 0
    records: int = 1000
    sent: int = 0
    received: int = 0
    network: int = 0
    spilled: int = 0
    peak: int = 50 * MIB


def stage(label, ranks, odd=None, **usual):
    """`odd` gives, for some ranks, the amounts in which they differ from the `usual` ones."""
    return label, [Share(**{**usual, **(odd or {}).get(rank, {})}) for rank in range(ranks)]


def made_up(form, *stages, hosts=1, budget=64 * MIB, aside=0, outside=0, job="job"):
    """The report as "html" or "json". `hosts` is a number of hosts, which get neighbouring ranks, or each rank's host."""
    ranks = len(stages[0][1]) if stages else 1
    if isinstance(hosts, int):
        hosts = [f"node{rank * hosts // ranks}" for rank in range(ranks)]
    lines, start = [], outside
    for label, shares in stages:
        end = start + max(share.work + share.blocked for share in shares)
        lines.append(label)
        for work, blocked, off_core, *counts in map(astuple, shares):
            lines.append(" ".join(map(str, (start, end, end - start - work, blocked, work - off_core, *counts))))
        start = end
    text = "\n".join([job, f"{start} {budget} {aside} {ranks} {len(stages)}", *hosts, *lines])
    return subprocess.run([BUILD / "tests/made_up_report", form], input=text, encoding="utf-8", capture_output=True,
                          check=True).stdout
