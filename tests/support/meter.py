"""Runs a job under the meter of tests/meter/, which counts what each rank does and can pretend hosts."""

import json
import os
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from clusters import ClusterCase
from harness import BUILD

MIB = 1 << 20
LIBRARY = BUILD / "tests" / "libmeter.so"


@dataclass
class Rank:
    """What one rank did between MPI_Init and MPI_Finalize.

    A file goes by the name that it has after the job's renames, relative to the job's folder if it lies there.
    """

    messages_sent: int = 0  # From rank to rank. The messages inside a collective are not counted.
    messages_received: int = 0
    bytes_sent: int = 0
    bytes_received: int = 0
    peers: set = field(default_factory=set)  # The ranks that it sent to.
    collectives: int = 0  # Calls to MPI. One host with more ranks than cores makes few, so count on several hosts.
    cpu_seconds: float = 0  # Of the whole process, with MPI_Init and MPI_Finalize.
    job_cpu_seconds: float = 0
    job_system_seconds: float = 0  # The kernel's part of job_cpu_seconds.
    page_faults: int = 0
    switches: int = 0  # How often it left its core.
    stats: int = 0  # Calls of the stat family that take a path.
    bytes_from_bzip2: int = 0  # The text that libbz2 gave it.
    opened: dict = field(default_factory=dict)  # For each file, how often.
    read: dict = field(default_factory=dict)  # For each file that it read, how many bytes.
    written: dict = field(default_factory=dict)  # For each file that it wrote, the (start, end) of each write.


class Ranks(list):
    """Each rank's counts, with what the job printed."""

    stdout = ""
    stderr = ""


def prefix(counts, ranks, hosts=None):
    """The words before a program that make each rank leave its counts in the folder `counts`.

    `hosts` is a number of hosts, which get neighbouring ranks, or a list of each rank's host, counted from 1.
    """
    if not LIBRARY.exists():
        raise FileNotFoundError(f"{LIBRARY} is missing. Build the target `meter`.")
    words = ["env", f"LD_PRELOAD={LIBRARY}", f"METER_FOLDER={counts}"]
    if isinstance(hosts, int):
        hosts = [1 + rank * hosts // ranks for rank in range(ranks)]
    return [*words, "METER_HOSTS=" + " ".join(map(str, hosts))] if hosts else words


def load(counts, ranks, folder):
    """Reads the folder `counts` of a job that ran in `folder`."""
    saved = [json.loads(Path(counts, f"{rank}.json").read_text()) for rank in range(ranks)]
    renames = [pair for rank in saved for pair in rank.pop("renames")]
    inside = f"{Path(folder).resolve()}/"

    def last_name(path):
        for old, new in renames:
            if path == old or path.startswith(old + "/"):
                path = new + path[len(old):]
        return os.fsdecode(path.encode("latin-1")).removeprefix(inside)

    result = Ranks()
    for figures in saved:
        files, peers = figures.pop("files"), figures.pop("peers")
        rank = Rank(**figures, peers=set(peers))
        for path, opens, bytes_read, writes in files:
            name = last_name(path)
            rank.opened[name] = rank.opened.get(name, 0) + opens
            if bytes_read:
                rank.read[name] = rank.read.get(name, 0) + bytes_read
            if writes:
                rank.written.setdefault(name, []).extend(map(tuple, writes))
        result.append(rank)
    return result


def shared_blocks(ranks, name=None, size=MIB):
    """(file, block number, ranks) for each aligned block that several ranks wrote.

    It looks at the file `name`, or else at every file in the job's folder.
    """
    writers = defaultdict(set)
    for number, rank in enumerate(ranks):
        for path, spans in rank.written.items():
            if path == name or (name is None and not os.path.isabs(path)):
                for start, end in spans:
                    for block in range(start // size, (end - 1) // size + 1):
                        writers[path, block].add(number)
    return [(*place, sorted(numbers)) for place, numbers in sorted(writers.items()) if len(numbers) > 1]


class MeterCase(ClusterCase):
    def metered(self, *args, ranks=1, hosts=None, code=0, **options):
        """The Ranks of a run that must exit with `code`. Pretend hosts are named host1, host2 and so on."""
        with tempfile.TemporaryDirectory(prefix="rankfold-meter-") as counts:
            done = self.launch(*args, ranks=ranks, prefix=prefix(counts, ranks, hosts), **options)
            self.assertEqual(done.returncode, code, f"{done.args}\n{done.stderr}")
            result = load(counts, ranks, self.dir)
        result.stdout, result.stderr = done.stdout, done.stderr
        return result
