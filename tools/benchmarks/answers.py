"""Ways to compare two result files. Each returns what differs, or None.

They hold little in memory, because a child's peak memory starts from its parent's.
"""

import filecmp
import hashlib
import itertools


def same_bytes(ours, theirs):
    if filecmp.cmp(ours, theirs, shallow=False):
        return None
    with open(ours, "rb") as left, open(theirs, "rb") as right:
        pairs = enumerate(itertools.zip_longest(left, right), 1)
        return next(f"line {number} is {a!r} and {b!r}" for number, (a, b) in pairs if a != b)


def same_rows(ours, theirs):
    """The same lines in any order."""

    def fingerprint(path):
        with open(path, "rb") as lines:
            return sum(int.from_bytes(hashlib.blake2b(line, digest_size=16).digest(), "big") for line in lines)

    return None if fingerprint(ours) == fingerprint(theirs) else "their rows differ"


def read_rows(path):
    """The rows of a small TSV result, without its header."""
    return [line.split("\t") for line in path.read_text().splitlines()[1:]]
