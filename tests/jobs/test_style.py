import collections
import itertools
import random
import statistics
import unittest
from pathlib import Path

from harness import DATA, Case, needs_data, rows


def deltas(texts, words):
    """Burrows' Delta for each ordered pair of names."""
    scores = {name: [] for name in texts}
    for word in words:
        shares = {name: text.count(word) / len(text) for name, text in texts.items()}
        mean, deviation = statistics.mean(shares.values()), statistics.stdev(shares.values())
        for name in texts if deviation else []:
            scores[name].append((shares[name] - mean) / deviation)
    return {(a, b): statistics.mean(abs(x - y) for x, y in zip(scores[a], scores[b]))
            for a, b in itertools.permutations(texts, 2)}


class Style(Case):
    def write_texts(self):
        rng = random.Random(2)
        texts = {f"t/{n}.txt": rng.choices([f"w{k}" for k in range(150)], [rng.random() / (k + 1) for k in range(150)],
                                           k=rng.randrange(500, 2000)) for n in range(9)}
        for name, text in texts.items():
            self.file(name, " ".join(text).title())
        return texts

    def check(self, found, pairs, expected):
        self.assertEqual([(a, b) for a, b, _ in found], pairs)
        for a, b, delta in found:
            self.assertAlmostEqual(float(delta), expected[a, b], delta=1e-12)

    def test_nearest_and_pairs(self):
        texts = self.write_texts()
        totals = collections.Counter(itertools.chain(*texts.values()))
        expected = deltas(texts, sorted(totals, key=lambda word: (-totals[word], word))[:100])
        self.check(rows(self.same_everywhere("style", "t")),
                   [min((pair for pair in expected if pair[0] == name), key=expected.get) for name in texts], expected)
        self.check(rows(self.same_everywhere("style", "t", "--pairs", ranks=[3])),
                   sorted(itertools.combinations(texts, 2), key=expected.get), expected)

    def test_only_words(self):
        texts = self.write_texts()
        expected = deltas(texts, ["w3", "w20", "absent"])
        found = rows(self.output("style", "t", "--pairs", "--only-words", self.file("list", "W3\r\nw20\r\nabsent\r\n")))
        self.check(found, sorted(itertools.combinations(texts, 2), key=expected.get), expected)

    def test_a_word_with_one_share_everywhere_does_not_count(self):
        texts = {name: ["same", *text] for name, text in {"a": "x" * 9, "b": "xxxxxyyyy", "c": "y" * 9}.items()}
        found = rows(self.output("style", *(self.file(name, " ".join(text)) for name, text in texts.items())))
        self.check(found, [("a", "b"), ("b", "a"), ("c", "b")], deltas(texts, "xy"))

    def test_what_cannot_be_compared(self):
        a, b, empty = self.file("a", "one two"), self.file("b", "two one"), self.file("empty", "...")
        self.assertIn("only one", self.error("style", a))
        self.assertIn("empty: the file has no words", self.error("style", a, empty, ranks=2))
        self.assertIn("none of the words", self.error("style", a, b))

    @needs_data
    def test_austen_and_shakespeare(self):
        austen = {"emma", "prideandprejudice", "senseandsensibility"}
        shakespeare = {"hamlet", "othello", "romeoandjuliet"}
        for inputs in (DATA / "text", DATA / "text/*.txt"):
            nearest = {Path(a).stem: Path(b).stem for a, b, _ in rows(self.output("style", inputs, ranks=2))}
            for works in (austen, shakespeare):
                self.assertLessEqual({nearest[work] for work in works}, works)


if __name__ == "__main__":
    unittest.main()
