"""wordcount against a reference written from its rules."""

import json
import os
import random
import re
import unicodedata
import unittest

from harness import DATA, RANKS, ROOT, TINY, Case, needs_data, rows
from words import ranked, words_of


def random_text(seed, size):
    rng = random.Random(seed)
    pieces = ["The", "cat", "it’s", "don't", "ΟΔΟΣ", "Ёж", "déjà", "de\u0301ja\u0300", "東京", "'", "\"", "x" * 14, "ß"]
    gaps = [" "] * 8 + ["  ", ", ", "\n", "\r\n", "\r", "\n\n", "—", "。", "", " \n"]
    return "".join(
        rng.choice(pieces) + (str(int(rng.paretovariate(0.3)) % 3000) if rng.random() < 0.6 else "") + rng.choice(gaps)
        for _ in range(size))


class Wordcount(Case):
    def test_the_sample(self):
        self.assertEqual(self.output("wordcount", ROOT / "inputs/zoo.txt", ranks=2),
                         "word\tcount\ngiraffe\t4\nlion\t3\npenguin\t2\nbear\t1\nkoala\t1\ntiger\t1\n")

    def test_each_tokenizer_on_random_text(self):
        for seed, tokens in enumerate(("words", "whitespace", "space")):
            text = random_text(seed, 20000)
            self.file("in.txt", text)
            self.assertEqual(rows(self.same_everywhere("wordcount", "in.txt", "--tokens", tokens)),
                             ranked(words_of(text, tokens)))
            self.assertEqual(rows(self.output("wordcount", "in.txt", "--tokens", tokens, "--keep-case")),
                             ranked(words_of(text, tokens, keep_case=True)))

    def test_a_split_may_end_at_any_byte(self):
        for tokens, text in (("words", "déjà 東京 déjà\r\nit’s。a"), ("space", "a  b\r\n\r\n c\rd é ")):
            self.file("in.txt", "\ufeff" + text)
            for size, ranks in ((1, 1), (1, 3), (2, 1), (3, 1), (4, 1), (5, 2), (7, 1)):
                self.assertEqual(rows(self.output("wordcount", "in.txt", "--tokens", tokens, "--split-size", size, ranks=ranks)),
                                 ranked(words_of(text, tokens)))

    def test_ranks_with_nothing_to_read(self):
        self.file("empty.txt", "")
        self.file("one.txt", "b a b\n")
        self.assertEqual(self.output("wordcount", "empty.txt", ranks=8), "word\tcount\n")
        self.assertEqual(rows(self.output("wordcount", "empty.txt", "one.txt", ranks=8)), [["b", "2"], ["a", "1"]])

    def test_64_ranks(self):
        text = random_text(5, 20000)
        self.file("in.txt", text)
        self.output("wordcount", "in.txt", "--split-size", "1K", "-o", "out.tsv", ranks=64)
        self.assertEqual(rows((self.dir / "out.tsv").read_text()), ranked(words_of(text)))

    def test_filters(self):
        text = random_text(6, 5000)
        self.file("in.txt", text)
        self.file("list.txt", "THE1\r\nIt’s\r\nοδος\r\n")
        listed = {"the1", "it's", "οδος"}
        everything = ranked(words_of(text))
        for options, expected in (
            (("--top", 7), everything[:7]),
            (("--top", 0), []),
            (("--top", 500), everything[:500]),
            (("--min-count", 3), [row for row in everything if int(row[1]) >= 3]),
            (("--stop-words", "list.txt"), [row for row in everything if row[0] not in listed]),
            (("--only-words", "list.txt"), [row for row in everything if row[0] in listed]),
        ):
            self.assertEqual(rows(self.same_everywhere("wordcount", "in.txt", *options, ranks=(3,))), expected)

    def test_a_blank_line_in_a_list_is_the_empty_word(self):
        self.file("in.txt", "a  b\n")
        self.file("list.txt", "a\n\n")
        self.assertEqual(rows(self.output("wordcount", "in.txt", "--tokens", "space", "--stop-words", "list.txt")), [["b", "1"]])

    def test_json_without_a_column_is_a_warning(self):
        for name in ("posts.jsonl", "posts"):
            self.file(name, '{"text":"Donau\u00addampf Donaudampf"}\n')
            self.assertRegex(self.launch("wordcount", name, "-q", ranks=2).stderr, f"warning: {name} is JSON.*--column")
        self.assertEqual(self.launch("wordcount", "posts", "-q", "--format", "text").stderr, "")
        self.assertEqual(rows(self.output("wordcount", "posts", "--column", "text")), [["donaudampf", "2"]])

    def test_a_nested_cell_has_the_words_of_its_values(self):
        rng = random.Random(5)
        values = []

        def nested(depth):
            if depth > 0 and rng.random() < 0.7:
                inside = [nested(depth - 1) for _ in range(rng.randrange(4))]
                return rng.choice((inside, {f'key"{number}:': value for number, value in enumerate(inside)}))
            value = rng.choice((None, True, 12, "", "null", "Grüße\nan 😀Bo", 'a "b": [c]\\', '["string"]'))
            values.append(value if isinstance(value, str) else "" if value is None else json.dumps(value))
            return value

        self.file("in.jsonl", "".join(
            json.dumps({"m": nested(3)}, ensure_ascii=rng.random() < 0.5, separators=rng.choice(((",", ":"), (" , ", " : ")))) + "\n"
            for _ in range(300)))
        expected = [list(row) for row in ranked(words_of(" ".join(values)))]
        self.assertEqual(rows(self.same_everywhere("wordcount", "in.jsonl", "--column", "m")), expected)
        self.assertEqual(rows(self.output("wordcount", "in.jsonl", "--let", "n=coalesce(m, m)", "--column", "n")), expected)

        self.file("chat.jsonl", '{"m":[{"content":"a\\nb"},{"content":"c"}]}\n')
        self.output("select", "chat.jsonl", "-o", "chat.parquet")
        for name in ("chat.jsonl", "chat.parquet"):
            self.assertEqual(rows(self.output("wordcount", name, "--column", "m", "--ngrams", 2)), [["a b", "1"], ["b c", "1"]])
        self.assertIn(["content", "2"], rows(self.output("wordcount", "chat.jsonl", "--column", "m", "--types", "m:text")))

    def test_by_file(self):
        texts = {"in/a.txt": random_text(7, 4000), "in/b.txt": "solo\n", "in/c/d.txt": random_text(8, 300)}
        expected = []
        for name, text in texts.items():
            self.file(name, text)
            words = words_of(text)
            expected += [(name, word, count, 1000 * int(count) / len(words)) for word, count in ranked(words)[:200]]
        got = rows(self.same_everywhere("wordcount", "in", "--by-file", "--top", 200))
        self.assertEqual([(name, word, count, float(share)) for name, word, count, share in got], expected)

    def test_a_line_may_be_longer_than_a_record(self):
        self.file("in.txt", "東京。ab," * 50000)
        self.assertEqual(rows(self.output("wordcount", "in.txt", "--max-record", "1K", "--split-size", "10K", ranks=2)),
                         [["ab", "50000"], ["東京", "50000"]])

    def test_words_larger_than_the_budget(self):
        words = [letter * 200000 for letter in "abcabd"] + ["e"]
        self.file("in.txt", " ".join(words))
        self.assertTrue(rows(self.same_everywhere("wordcount", "in.txt", ranks=(1, 3))) == ranked(words))

    def test_long_runs_of_combining_marks(self):
        rng = random.Random(5)
        marks = "\u0301\u0316\u0323\u0334\u0344\u0345\u05b0\u0f73\U0001d165"
        words = [start + "".join(rng.choices(marks, k=length)) + end for length in (20, 60, 70, 900, 3000)
                 for start, end in (("a", ""), ("", "e\u0301"), ("\u1f82", "\u1100\u1161"))]
        text = " ".join([*words, "".join(words)])
        self.assertEqual({word for word, _ in rows(self.output("wordcount", self.file("in.txt", text)))},
                         set(unicodedata.normalize("NFC", text).split()))
        # Ordering these by insertion would take most of an hour.
        self.file("in.txt", "q" + "\u0301\u0316" * 1_000_000)
        self.assertTrue(rows(self.output("wordcount", "in.txt")) == [["q" + "\u0316" * 1_000_000 + "\u0301" * 1_000_000, "1"]])

    def test_a_100_mb_word_is_refused(self):
        self.file("in.txt", b"one\ntwo " + b"x" * 100_000_000 + b"\n")
        self.assertRegex(self.error("wordcount", "in.txt", "-o", "out.tsv", ranks=2),
                         "in.txt:2: a word is longer than 64 MiB.*--max-record")

    @unittest.skipIf("RANKFOLD_SANITIZED" in os.environ, "the sanitizers take memory of their own")
    def test_memory_stays_within_the_budget(self):
        self.output("generate", "keys", "--rows", 3_000_000, "-o", "keys.txt", ranks=2)
        done = self.launch("wordcount", "keys.txt", "--tokens", "whitespace", "--memory", "16M", "-o", "out.tsv", ranks=2)
        self.assertIn("wrote 3,000,000 rows", done.stderr)
        self.assertLess(float(re.search(r"peak memory ([\d.]+) MiB", done.stderr)[1]), 16 + 64)

    @needs_data
    def test_hamlet_as_published(self):
        got = self.same_everywhere("wordcount", DATA / "text/hamlet.txt", "--tokens", "space", "--top", 12, ranks=RANKS + (64,))
        self.assertEqual(" ".join(f"{word}={count}" for word, count in rows(got)),
                         "=20383 the=1083 and=939 to=727 of=670 a=540 i=523 my=519 you=433 in=420 ham.=358 that=343")

    @needs_data
    def test_real_books(self):
        totals = {"emma": (164182, 7502), "hamlet": (32070, 4799), "othello": (30146, 4599), "udhr/german": (1643, 642),
                  "udhr/greek": (1910, 712), "udhr/russian": (1611, 745), "udhr/japanese": (2173, 535)}
        for name, (words, distinct) in totals.items():
            path = DATA / f"text/{name}.txt"
            got = rows(self.output("wordcount", path, *TINY, ranks=2))
            self.assertEqual((sum(int(count) for _, count in got), len(got)), (words, distinct))
            self.assertEqual(got, ranked(words_of(path.read_text(encoding="utf-8-sig"))))


if __name__ == "__main__":
    unittest.main()
