"""near_duplicates against exact Jaccard similarity, on planted pairs and on skewed corpora."""

import random
import unittest
from collections import Counter

from harness import RANKS
from meter import MeterCase
from planted_pairs import NGRAMS, Words, groups, jaccard, lines


class NearCase(MeterCase):
    program = "tests/near_texts"

    def setUp(self):
        super().setUp()
        self.words = Words()
        self.draw = random.Random(1)

    def groups(self, texts, *options):
        return groups(self.output(self.file("in", lines(texts)), *options))

    def variant(self, original, changes):
        """Each change takes away NGRAMS n-grams, and adds as many."""
        words = list(original)
        for place in self.draw.sample(range(NGRAMS - 1, len(words) - NGRAMS + 1, NGRAMS), changes):
            words[place], = self.words.new(1)
        return words


class Pairs(NearCase):
    def test_short_and_long_pairs_a_tenth_from_the_threshold(self):
        percents = range(20, 101, 10)
        for union, pairs in ((10, 500), (200, 300), (2500, 25)):
            texts = [text for percent in percents for _ in range(pairs) for text in self.words.pair(percent, union)]
            self.assertEqual([round(100 * jaccard(*texts[at:at + 2])) for at in range(0, len(texts), 2 * pairs)],
                             list(percents))
            self.file("in", lines(texts))
            for threshold in range(30, 100, 10):
                result = groups(self.output("in", "--near", threshold / 100))
                self.assertTrue(all(text % 2 == 1 and least == text - 1 for text, least in result.items()))
                found = Counter(percents[text // (2 * pairs)] for text in result)
                for percent in percents:
                    with self.subTest(union=union, threshold=threshold, percent=percent):
                        if percent > threshold:
                            self.assertGreaterEqual(found[percent], 0.99 * pairs)
                        if percent < threshold:
                            self.assertLessEqual(found[percent], 0.01 * pairs)

    def test_a_chain_is_one_group(self):
        words = self.words.new(1500)
        texts = [words[start:start + 200] for start in range(0, 1300, 10)]
        self.draw.shuffle(texts)
        self.assertEqual(self.groups(texts), dict.fromkeys(range(1, len(texts)), 0))

    def test_texts_of_few_words_or_none(self):
        texts = ["a b", "A,  b!", "b a", "a b c", "ab", "", "...", "!!!", "...", "", "a", "a a"]
        for similarity in (0.3, 0.8, 1):
            self.assertEqual(self.groups([[text] for text in texts], "--near", similarity), {1: 0, 8: 6, 9: 5})
        self.assertEqual(self.groups([[text] for text in texts], "--ngrams", 1), {1: 0, 2: 0, 8: 6, 9: 5, 11: 10})
        self.assertEqual(self.groups([]), {})

    def test_a_similarity_of_one_takes_equal_sets_only(self):
        words = self.words.new(20000)
        texts = [words, self.variant(words, 1), [word.upper() for word in words], words * 2, words * 3]
        self.assertEqual(self.groups(texts, "--near", 1), {2: 0, 4: 3})

    def test_options_that_cannot_work(self):
        self.file("in", "1\ta\n")
        for similarity in (0, 0.29, 80):
            self.assertIn("Pass --near from 0.3 to 1", self.error("in", "--near", similarity, code=2))
        for words in (0, 257):
            self.assertIn("Pass --ngrams from 1 to 256", self.error("in", "--ngrams", words, code=2))


class Skew(NearCase):
    def test_variants_that_are_similar_only_to_their_original(self):
        original = self.words.new(104)
        texts = [self.variant(original, 5) for _ in range(4000)]
        self.assertEqual(jaccard(original, texts[0]), 0.6)
        texts.insert(1234, original)
        self.assertGreaterEqual(list(self.groups(texts, "--near", 0.5).values()).count(0), 0.99 * len(texts))

    def test_variants_whose_original_is_missing(self):
        for threshold, common, own in ((0.5, 60, 20), (0.8, 90, 5)):
            passage = self.words.new(common + NGRAMS - 1)
            texts = [passage + self.words.new(own) for _ in range(3000)]
            self.assertAlmostEqual(jaccard(*texts[:2]), threshold + 0.1)
            self.assertGreaterEqual(len(self.groups(texts, "--near", threshold)), 0.99 * len(texts))

    def test_a_large_family_just_above_the_threshold_is_joined(self):
        for threshold, common, own in ((0.5, 108, 46), *[(0.8, 164, 18)] * 4, (0.8, 170, 15)):
            passage = self.words.new(common + NGRAMS - 1)
            texts = [passage + self.words.new(own) for _ in range(3000)]
            self.assertTrue(threshold < jaccard(*texts[:2]) < threshold + 0.051)
            self.assertGreaterEqual(max(Counter(self.groups(texts, "--near", threshold).values()).values()), 0.9 * len(texts))

    def test_pairs_among_texts_that_share_a_passage(self):
        # Any two texts are 0.1 below the threshold or less, and those of a pair are 0.1 above it or more.
        for threshold, common, shared, own in ((0.5, 56, 19, 25), (0.8, 82, 13, 5)):
            passage = self.words.new(common + NGRAMS - 1)
            starts = [passage + self.words.new(shared) for _ in range(3000)]
            texts = [start + self.words.new(own) for start in starts for _ in range(2)]
            self.assertGreaterEqual(jaccard(texts[0], texts[1]), threshold + 0.1 - 1e-9)
            self.assertLessEqual(jaccard(texts[0], texts[2]), threshold - 0.1)
            result = self.groups(texts, "--near", threshold)
            least = [result.get(text, text) for text in range(len(texts))]
            self.assertGreaterEqual(sum(a == b for a, b in zip(least[::2], least[1::2])), 0.99 * len(starts))
            self.assertGreaterEqual(len(set(least)), 0.99 * len(starts))

    def test_a_shared_passage_alone_does_not_join_a_large_corpus(self):
        passage = self.words.new(28 + NGRAMS - 1)
        texts = [passage + self.words.new(6) for _ in range(50000)]
        self.assertAlmostEqual(jaccard(*texts[:2]), 0.7)
        self.assertLessEqual(len(self.groups(texts)), 0.001 * len(texts))

    def mixture(self, each):
        """Copies, near copies, texts that share a passage, and pairs at the threshold."""
        copied, original, passage = (self.words.new(count) for count in (30, 100, 40))
        texts = [text for _ in range(each) for text in (
            copied, self.variant(original, 1), passage + self.words.new(8), *self.words.pair(80, 20))]
        self.draw.shuffle(texts)
        return texts

    def test_the_same_at_any_ranks_and_for_any_ids_of_one_order(self):
        texts = self.mixture(700)
        expected = groups(self.same_everywhere(self.file("in", lines(texts)), ranks=RANKS))
        ids = sorted(self.draw.getrandbits(64) for _ in texts)
        self.file("in", "".join(f"{number}\t{' '.join(words)}\n" for number, words in zip(ids, texts)))
        self.assertEqual(groups(self.output("in", ranks=2)), {ids[a]: ids[b] for a, b in expected.items()})

    def test_resuming(self):
        expected = self.output(self.file("in", lines(self.mixture(700))))
        job = ("in", "--checkpoint", "c.h5", "--keep-checkpoint")
        self.assertEqual(self.output(*job, ranks=2), expected)
        done = self.launch(*job, ranks=3)
        self.assertEqual(done.stdout, expected)
        self.assertIn("resumed from", done.stderr)
        self.assertNotIn("redo", done.stderr)

    def test_no_rank_receives_a_whole_bucket(self):
        ranks = self.metered(self.file("in", lines(self.mixture(4000))), "--split-size", "16K", "-o", "out", ranks=7)
        received = [rank.bytes_received for rank in ranks]
        self.assertLess(max(received), 2.5 * sum(received) / len(received))


if __name__ == "__main__":
    unittest.main()
