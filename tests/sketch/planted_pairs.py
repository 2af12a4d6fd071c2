"""Texts of known similarity. As a program, it prints the chance that near_duplicates finds a pair at each."""

import itertools
import subprocess
import tempfile

from harness import command, rows

NGRAMS = 5


def jaccard(a, b):
    """Of the sets of n-grams of two lists of words."""
    first, second = ({*zip(*(words[start:] for start in range(NGRAMS)))} for words in (a, b))
    return len(first & second) / len(first | second)


class Words:
    def __init__(self):
        self.numbers = itertools.count()

    def new(self, count):
        """Words that have not been given before."""
        return list(map(hex, itertools.islice(self.numbers, count)))

    def pair(self, percent, union):
        """Two texts with `union` n-grams in all, of which they share `percent`."""
        shared = union * percent // 100
        middle = self.new(shared + NGRAMS - 1)
        own = (union - shared) // 2
        return self.new(own) + middle, middle + self.new(union - shared - own)


def lines(texts):
    """The input of tests/programs/near_texts.cpp. A text's id is its place."""
    return "".join(f"{number}\t{' '.join(words)}\n" for number, words in enumerate(texts))


def groups(output):
    return {int(text): int(least) for text, least in rows(output)}


def print_table(pairs=1000, unions=(20, 200, 1000)):
    percents, thresholds, words = range(30, 101, 5), (0.5, 0.6, 0.7, 0.8, 0.9), Words()
    planted = [(percent, union) for percent in percents for union in unions for _ in range(pairs)]
    found = {}
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(lines(text for shape in planted for text in words.pair(*shape)))
        file.flush()
        for threshold in thresholds:
            job = command(file.name, "--near", threshold, "-q", program="tests/near_texts")
            found[threshold] = [planted[text // 2][0] for text in groups(subprocess.check_output(job, text=True))]
    print("| Similarity |", " | ".join(f"`--near {threshold}`" for threshold in thresholds), "|")
    print("|---" * (1 + len(thresholds)) + "|")
    for percent in percents:
        shares = (found[threshold].count(percent) / (pairs * len(unions)) for threshold in thresholds)
        print(f"| {percent / 100:.2f} |", " | ".join(f"{share:.2%}" for share in shares), "|")


if __name__ == "__main__":
    print_table()
