"""Ways to compare two result files. Each returns what differs, or None.

They hold little in memory, because a child's peak memory starts from its parent's.
"""

import array
import filecmp
import hashlib
import itertools
import math
from collections.abc import Iterator
from pathlib import Path


def same_bytes(ours: Path, theirs: Path) -> str | None:
    if filecmp.cmp(ours, theirs, shallow=False):
        return None
    with open(ours, "rb") as left, open(theirs, "rb") as right:
        pairs = enumerate(itertools.zip_longest(left, right), 1)
        return next(f"line {number} is {a!r} and {b!r}" for number, (a, b) in pairs if a != b)


def same_rows(ours: Path, theirs: Path) -> str | None:
    """The same lines in any order."""

    def fingerprint(path: Path) -> int:
        with open(path, "rb") as lines:
            return sum(int.from_bytes(hashlib.blake2b(line, digest_size=16).digest(), "big") for line in lines)

    return None if fingerprint(ours) == fingerprint(theirs) else "their rows differ"


def read_rows(path: Path) -> list[list[str]]:
    """The rows of a small TSV result, without its header."""
    return [line.split("\t") for line in path.read_text().splitlines()[1:]]


def close_ranks(ours: Path, theirs: Path) -> str | None:
    """Within 1e-9 (L1) for integer ids, once their pages that we lack are dropped and the rest sum to 1."""

    def rows(path: Path) -> Iterator[tuple[int, float]]:
        with open(path) as lines:
            yield from ((int(page), float(rank)) for page, rank in map(str.split, itertools.islice(lines, 1, None)))

    ranks = array.array("d", [0]) * (1 + max(page for page, _ in rows(theirs)))
    for page, rank in rows(theirs):
        ranks[page] = rank
    total = math.fsum(ranks[page] for page, _ in rows(ours))
    distance = math.fsum(abs(rank - ranks[page] / total) for page, rank in rows(ours))
    return None if distance <= 1e-9 else f"their ranks are {distance:.1e} apart"
