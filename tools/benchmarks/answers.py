"""Ways to compare two result files. Each returns what differs, or None.

They hold little in memory, because a child's peak memory starts from its parent's.
"""

import filecmp
import itertools
import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


def _parts(path: Path) -> Iterator[BinaryIO]:
    """A file, or the parts in Spark's folder, each open after its header."""
    for part in sorted(path.glob("part-*")) if path.is_dir() else [path]:
        with open(part, "rb", buffering=1 << 20) as file:
            if path.suffix == ".tsv":
                file.readline()
            yield file


def same_bytes(ours: Path, theirs: Path) -> str | None:
    if filecmp.cmp(ours, theirs, shallow=False):
        return None
    with open(ours, "rb") as left, open(theirs, "rb") as right:
        pairs = enumerate(itertools.zip_longest(left, right), 1)
        return next(f"line {number} is {a!r} and {b!r}" for number, (a, b) in pairs if a != b)


def same_order(ours: Path, theirs: Path) -> str | None:
    """The same lines in the same order."""

    def checksum(path: Path) -> int:
        total = 0
        for part in _parts(path):
            while block := part.read(1 << 20):
                total = zlib.crc32(block, total)
        return total

    return None if checksum(ours) == checksum(theirs) else "their rows, or the order of them, differ"


def same_rows(ours: Path, theirs: Path) -> str | None:
    """The same lines in any order."""
    mine, other = (sum(sum(map(hash, part)) for part in _parts(path)) for path in (ours, theirs))
    return None if mine == other else "their rows differ"


def read_rows(path: Path) -> list[list[str]]:
    """The rows of a small TSV result, without its header."""
    return [line.decode().rstrip("\n").split("\t") for part in _parts(path) for line in part]


def close_ranks(ours: Path, theirs: Path) -> str | None:
    """Sums of the ranks, under weights from 0 to 1 that the pages' hashes give, are within 1e-8."""

    def weighted(path: Path) -> float:
        return math.fsum(zlib.crc32(page) / 2**32 * float(rank) for part in _parts(path) for page, rank in map(bytes.split, part))

    distance = abs(weighted(ours) - weighted(theirs))
    return None if distance <= 1e-8 else f"their ranks are at least {distance:.1e} apart"
