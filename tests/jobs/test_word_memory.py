"""Input, lists, sketches, word jobs and sites keep the promise on memory, or name a budget under which they do."""

import gzip
import random
import subprocess
import unittest

from harness import rows
from peaks import PeakCase

MIB = 1 << 20


def different_words(count):
    return [f"w{number:06x}" for number in range(count)]


class Input(PeakCase):
    LINE = "one two two" + " " * 4084 + "\n"

    def compressed(self, name, mebibytes, *compressor):
        """Through a pipe, so that the file does not know its size."""
        text = (self.LINE * (mebibytes * 256)).encode()
        return self.file(name, subprocess.run(compressor, input=text, capture_output=True, check=True).stdout)

    def test_a_window_that_is_too_large(self):
        for name, mebibytes, *compressor in (("t.zst", 140, "zstd", "-1", "--long=27"),
                                             ("t.xz", 30, "xz", "-T1", "--lzma2=preset=0,dict=96M")):
            job = ("wordcount", self.compressed(name, mebibytes, *compressor))
            output = self.fits_when_told(f"{name}: its (zstd|xz) window needs (128|96.1) MiB", 16, *job)
            self.assertEqual(rows(output), [["two", str(512 * mebibytes)], ["one", str(256 * mebibytes)]])

    def test_a_small_file_may_declare_any_window(self):
        for name, *compressor in (("t.zst", "zstd", "--long=30"), ("t.xz", "xz", "--lzma2=preset=0,dict=96M"),
                                  ("t.bz2", "bzip2")):
            output = self.fits(1, "wordcount", self.compressed(name, 2, *compressor))
            self.assertEqual(rows(output), [["two", "1024"], ["one", "512"]])

    def test_300_mb_without_a_line_end(self):
        member = gzip.compress(b"x" * MIB)
        for head, line in (b"", 1), (b"k,v\n" + b"a,1\n" * 99, 101):
            self.file("t.csv.gz", gzip.compress(head) + member * 300)
            self.assertRegex(self.refusal(32, "count", "t.csv.gz", "--key", "k", ranks=2),
                             f"t.csv.gz:{line}: a (line|record) is longer than 64 MiB.*--max-record")

    def test_a_long_record_is_measured(self):
        for above, cell in (1, "x" * (20 * MIB)), (50_000, '"' + "x,\n" * (20 * MIB // 3) + '"'):
            text = ("k,v\n" + "a,1\n" * above + f"b,{cell}\nb,2\n").encode()
            for name in self.file("t.csv", text), self.file("t.csv.gz", gzip.compress(text, 1)):
                output = self.fits_when_told(f"{name}:{above + 2}: a (line|record) of 20 MiB is too long", 16,
                                             "count", name, "--key", "k", "--skip-bad", ranks=3)
                self.assertEqual(dict(rows(output)), {"a": str(above), "b": "2"})

    def test_splits_that_are_too_large(self):
        text = b"k,v\n" + (b"a," + b"x" * 1021 + b"\n") * 70_000
        for name in self.file("t.csv", text), self.file("t.csv.gz", gzip.compress(text, 1)):
            output = self.fits_when_told("--split-size of 64 MiB", 16,
                                         "count", name, "--key", "k", "--split-size", "64M", ranks=2)
            self.assertEqual(rows(output), [["a", "70000"]])

    def test_long_words(self):
        word = "Éa" * (2 * MIB // 3)
        self.file("t.txt", f"{word} b {word}\n")
        self.assertTrue(rows(self.fits(1, "wordcount", "t.txt")) == [[word.lower(), "2"], ["b", "1"]])
        self.file("t.txt", "b\nb " + "a" * (5 * MIB))
        self.assertEqual(len(rows(self.fits_when_told("t.txt:2: a word of 5 MiB", 16, "wordcount", "t.txt"))), 2)


class Lists(PeakCase):
    def test_17_mb_of_stop_words(self):
        words = different_words(2_125_000)
        self.file("stop.txt", "\n".join(words))
        self.file("t.txt", " ".join(["kept", *words[::997], words[-1], "w", "kept"]))
        job, expected = ("wordcount", "t.txt", "--stop-words", "stop.txt"), [["kept", "2"], ["w", "1"]]
        self.assertEqual(rows(self.fits(32, *job, ranks=3)), expected)
        self.assertEqual(rows(self.fits_when_told("stop.txt: the list needs", 4, *job)), expected)

    def test_the_words_of_style(self):
        words = different_words(600_000)
        for name, text in ("a", words), ("b", words[::2]), ("c", words[::3]):
            self.file(f"texts/{name}.txt", " ".join(text))
        output = self.fits_when_told("the table of 3 files by 600,000 words needs", 8, "style", "texts", "--most-frequent", 10**6)
        self.assertEqual(len(rows(output)), 3)


class Sketches(PeakCase):
    def test_15000_keys_of_10_kb(self):
        rng = random.Random(1)
        keys = [rng.randbytes(8).hex() + "x" * 9984 for _ in range(15_000)]
        counts = {keys[7_000]: 4, keys[14_000]: 3, keys[0]: 2}
        self.file("t.csv", "\n".join(["k", *keys, *(key for key, count in counts.items() for _ in range(count - 1))]))
        job = ("top", "t.csv", "--key", "k", "--approx")
        output = self.fits(32, *job)
        expected = [*counts.items(), *((key, 1) for key in sorted(set(keys) - set(counts))[:7])]
        self.assertTrue([(key, int(count)) for _, key, count, _, _ in rows(output)] == expected)
        for budget, ranks in (1024, 1), (32, 2), (32, 3), (32, 7):
            self.assertTrue(self.fits(budget, *job, ranks=ranks) == output, ranks)

    def test_keys_too_long_for_the_rows(self):
        self.file("t.csv", "k\n" + "".join(f"{number:03}{'x' * 500_000}\n" for number in range(100)))
        output = self.fits_when_told("Count-Min.*-n", 16, "top", "t.csv", "--key", "k", "--approx", ranks=2)
        self.assertEqual([row[1][:3] for row in rows(output)], [f"{number:03}" for number in range(10)])

    def test_a_width_that_is_too_large(self):
        self.file("t.csv", "k\n" + "\n".join(["a", "a", *different_words(200_000)]))
        for job in (("top", "t.csv", "--key", "k", "--approx", "-n", 1, "--width", 1 << 20, "--save", "s.h5"),
                    ("sketch", "show", "s.h5")):
            self.assertEqual(rows(self.fits_when_told("Count-Min.*--width", 16, *job))[0][:3], ["k", "a", "2"])
        self.file("t.h5", (self.dir / "s.h5").read_bytes())
        self.assertEqual(rows(self.fits_when_told("--width", 16, "sketch", "merge", "s.h5", "t.h5"))[0][:3], ["k", "a", "4"])
        self.assertEqual(rows(self.fits_when_told("--width", 16, "sketch", "query", "s.h5", "a"))[0][:3], ["k", "a", "2"])

    def test_filters_of_groups_with_long_names(self):
        self.file("t.csv", "g,k\n" + "".join(f"{number:03}{'x' * 200_000},1\n" for number in range(400)))
        self.fits(16, "bloom", "t.csv", "--key", "k", "--by", "g", "--capacity", 20_000, "--save", "s.h5", "-o", "out.tsv")
        self.assertEqual([int(row[0][:3]) for row in rows((self.dir / "out.tsv").read_text())], list(range(400)))


class Articles(PeakCase):
    def test_a_million_different_words(self):
        words = different_words(1_000_000)
        self.file("articles.csv", f"id,text\n1,{' '.join(words + words[::5000])}\n")
        self.file("places.csv", "id,lon,lat\n1,10,50\n")
        output = self.fits_when_told("articles.csv:2: ", 32, "geowords", "articles.csv", "--places", "places.csv",
                                     "--min-count", 2, "--min-articles", 1)
        self.assertEqual(sorted(row[1:3] for row in rows(output)), [[word, "2"] for word in words[::5000]])


class Pages(PeakCase):
    def test_long_ids_and_lists_of_them(self):
        ids = [f"{number:03}{'x' * 500_000}" for number in range(200)]
        self.file("g.tsv", f"source\ttarget\n{ids[0]}\t{ids[1]}\n")
        self.file("ids.txt", "\n".join(ids))
        output = self.fits(32, "pagerank", "g.tsv", "--vertices", "ids.txt", "--personalize", "ids.txt", "--top", 1)
        self.assertTrue(rows(output)[0][0] == ids[1])
        self.assertAlmostEqual(float(rows(output)[0][1]), 1.85 / 200.85, places=5)

    def test_html_of_any_nesting(self):
        self.file("site/b.html", "")
        for markup in ("<div>" * 500_000, "<p " + " ".join(different_words(500_000)) + ">",
                       "".join(f"<p><b id={number}>" for number in range(100_000))):
            self.file("site/a.html", markup + "<a href=b.html>")
            self.assertEqual(rows(self.fits(16, "links", "site")), [["a.html", "b.html"]])

    def test_large_pages(self):
        for name, text in ("a.html", "<a href=b>" * 600_000), ("a.md", "*a* [b](b) " * 200_000):
            self.file(f"{name}.site/b.md", "")
            self.file(f"{name}.site/{name}", text)
            output = self.fits_when_told(f"{name}: the page needs", 8, "pagerank", f"{name}.site")
            self.assertEqual([row[0] for row in rows(output)], ["b.md", name])

    def test_references_that_multiply_a_page(self):
        self.file("site/a.md", "[x] " * 10_000 + "\n\n[x]: " + "b" * 100_000)
        self.assertIn("a.md:1: the page's references expand", self.refusal(16, "links", "site"))


if __name__ == "__main__":
    unittest.main()
