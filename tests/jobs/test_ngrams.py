"""wordcount --ngrams, and the words of scripts without spaces."""

import csv
import gzip
import io
import json
import random
import unittest

from harness import TINY, Case, rows
from words import lines_of, ranked, words_of

SENTENCES = ["人人生而自由在尊严和权利上一律平等", "すべての人間は生まれながらにして自由である", "コンピューターでデータを読む",
             "มนุษย์ทั้งหลายเกิดมามีอิสระและเสมอภาคกัน", "ມະນຸດເກີດມາມີສິດເສລີພາບ", "មនុស្សទាំងអស់កើតមកមានសេរីភាព",
             "လူတိုင်းသည်တူညီလွတ်လပ်သော", "iPhone手机2024年", "大韓民國은", "二〇二四年"]


def ngrams_of(words, n):
    return [" ".join(words[first:first + n]) for first in range(len(words) - n + 1)]


def in_lines(text, n, *how):
    return [ngram for line in lines_of(text) for ngram in ngrams_of(words_of(line + "\n", *how), n)]


def random_text(seed, size, line_ends=0.05):
    """Some gaps and words are longer than a tiny split, so that an n-gram may lie in many."""
    rng = random.Random(seed)
    pieces = ["The", "cat", "it’s", "Ёж", "a", "of", "我们喜欢", "x" * 20]
    return "".join(
        ("y" * 2500 if rng.random() < 0.002 else rng.choice(pieces)) +
        (rng.choice(["\n", "\r\n", "\r", " \n\n", "\n "]) if rng.random() < line_ends else
         "." * 2500 if rng.random() < 0.002 else rng.choice([" "] * 6 + ["  ", ", ", "。"]))
        for _ in range(size))


class Ngrams(Case):
    def test_random_text(self):
        for n, tokens, line_ends, ranks in ((2, "words", 0.05, (1, 2)), (3, "words", 0, (3,)), (5, "whitespace", 0.01, (7,)),
                                            (3, "space", 0.2, (2,))):
            text = random_text(n, 5000, line_ends)
            self.file("in.txt", text)
            got = self.same_everywhere("wordcount", "in.txt", "--ngrams", n, "--tokens", tokens, ranks=ranks)
            self.assertTrue(rows(got) == ranked(in_lines(text, n, tokens)), (n, tokens))

    def test_a_split_may_end_at_any_byte(self):
        text = "A b, c’d 我们喜欢 e\r\n\r\nf  g\rh\ni j k l m n o " * 20
        self.file("in.txt", text)
        for n, tokens, size in ((2, "words", 1), (4, "words", 1), (3, "words", 5), (2, "space", 1), (4, "space", 2), (6, "whitespace", 3)):
            got = self.output("wordcount", "in.txt", "--ngrams", n, "--tokens", tokens, "--keep-case", "--split-size", size)
            self.assertEqual(rows(got), ranked(in_lines(text, n, tokens, True)))

    def test_an_ngram_may_cover_many_stretches_of_splits(self):
        self.file("in.txt", ("." * 700).join("abcde"))
        self.assertEqual(rows(self.output("wordcount", "in.txt", "--ngrams", 4, "--split-size", 1, ranks=2)),
                         [["a b c d", "1"], ["b c d e", "1"]])

    def test_one_long_line_from_a_file_a_stream_and_a_pipe(self):
        words = [f"w{number % 1009}" for number in range(100_000)]
        text = " ".join(words).encode()
        expected = ranked(ngrams_of(words, 3))
        for name in (self.file("in.txt", text), self.file("in.txt.gz", gzip.compress(text)), "-"):
            got = self.output("wordcount", name, "--ngrams", 3, "--max-record", "1K", "--split-size", "200K",
                              stdin=text if name == "-" else b"", ranks=2)
            self.assertEqual(rows(got), expected)

    def test_files_are_counted_apart(self):
        texts = {"a.txt": random_text(1, 2000, 0), "b.txt": "solo ", "c.txt": "one two"}
        expected = []
        for name, text in texts.items():
            ngrams = in_lines(text, 2)
            self.file(name, text)
            expected += [(name, ngram, count, 1000 * int(count) / len(ngrams)) for ngram, count in ranked(ngrams)[:20]]
        got = rows(self.output("wordcount", *texts, "--ngrams", 2, "--by-file", "--top", 20, *TINY, ranks=3))
        self.assertEqual([(name, ngram, count, float(share)) for name, ngram, count, share in got], expected)
        self.assertEqual(rows(self.output("wordcount", "c.txt", "c.txt", "b.txt", "--ngrams", 2)), [["one two", "2"]])

    def test_a_cell_is_one_text(self):
        cells = [("x", "a b\nc"), ("y", "a"), ("y", "B C d"), ("x", ""), ("x", "a b")]
        self.file("in.jsonl", "".join(json.dumps({"by": by, "text": text}) + "\n" for by, text in cells))
        job = ("wordcount", "in.jsonl", "--column", "text", "--ngrams", 2)
        self.assertEqual(rows(self.output(*job, ranks=2)), [["a b", "2"], ["b c", "2"], ["c d", "1"]])
        self.assertEqual([row[:3] for row in rows(self.output(*job, "--by", "by", "--min-count", 2))], [["x", "a b", "2"]])

    def test_lists_name_words_or_ngrams(self):
        self.file("in.txt", "the cat saw New York of old\n")
        self.file("list.txt", "THE\ncat\nNew  York\n")
        job = ("wordcount", "in.txt", "--ngrams", 2)
        self.assertEqual([row[0] for row in rows(self.output(*job, "--stop-words", "list.txt"))], ["of old", "saw new", "york of"])
        self.assertEqual([row[0] for row in rows(self.output(*job, "--only-words", "list.txt"))], ["new york", "the cat"])

    def test_a_skipped_line_joins_nothing(self):
        self.file("in.txt", b"a b\nc \xff d\ne f\n")
        self.assertEqual(rows(self.output("wordcount", "in.txt", "--ngrams", 2, "--skip-bad")), [["a b", "1"], ["e f", "1"]])

    def test_refusals(self):
        self.file("in.txt", " ".join(["x" * 1_500_000] * 4))
        self.assertIn("--ngrams", self.error("wordcount", "in.txt", "--ngrams", 0, code=2))
        self.assertRegex(self.error("wordcount", "in.txt", "--ngrams", 3, "--memory", "16M"), "in.txt: .*--memory")


class ScriptsWithoutSpaces(Case):
    def test_against_icu(self):
        rng = random.Random(1)
        text = "".join(rng.choice(SENTENCES) + rng.choice(["", "", "。", " ", "\n"]) for _ in range(600))
        self.file("in.txt", text)
        self.assertEqual(rows(self.same_everywhere("wordcount", "in.txt")), ranked(words_of(text)))

    def test_long_runs(self):
        rng = random.Random(2)
        text = " ".join("".join(rng.choices(sentences, k=1000)) for sentences in (SENTENCES[:3], SENTENCES[3:4]))
        self.file("in.txt", text)
        self.assertEqual(rows(self.same_everywhere("wordcount", "in.txt", ranks=(3,))), ranked(words_of(text)))

    def test_the_words_of_a_run_do_not_depend_on_what_came_before(self):
        run = "ーーあいうえおです"
        alone = rows(self.output("wordcount", self.file("a.txt", run)))
        later = rows(self.output("wordcount", self.file("b.txt", "東京 " + run)))
        self.assertEqual([row for row in later if row[0] != "東京"], alone)

    def test_stop_words(self):
        self.file("in.txt", "我们喜欢学习中文 ฉันรักภาษาไทย")
        self.file("list.txt", "我们\n学习\nฉัน\nรัก\n")
        done = self.launch("wordcount", "in.txt", "--stop-words", "list.txt", "-q")
        self.assertEqual((rows(done.stdout), done.stderr), (ranked(["喜欢", "中文", "ภาษา", "ไทย"]), ""))

    def test_geowords(self):
        self.file("in.csv", "text,lon,lat\n我们喜欢北京,116,40\n我们喜欢巴黎,2,49\n")
        got = self.output("geowords", "in.csv", "--min-count", 1, "--min-articles", 1)
        self.assertEqual({row["word"] for row in csv.DictReader(io.StringIO(got), delimiter="\t")}, {"我们", "喜欢", "北京", "巴黎"})


if __name__ == "__main__":
    unittest.main()
