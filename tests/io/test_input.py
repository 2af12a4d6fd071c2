"""Naming, decompressing and decoding input, and refusing what is bad."""

import bz2
import gzip
import lzma
import os
import subprocess
import unittest

from harness import RANKS, TINY, Case, rows

NUMBERS = "".join(f"{n}\n" for n in range(1, 50001)).encode()


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


COMPRESSORS = {"gz": gzip.compress, "zst": zstd, "bz2": bz2.compress, "xz": lzma.compress}


class Input(Case):
    def counts(self, *args, **options):
        return {word: int(count) for word, count in rows(self.output("wordcount", *args, **options))}

    def test_folders_and_globs(self):
        for name in ("a", "sub/b", ".hidden", "_SUCCESS", "_temporary/c"):
            self.file(f"in/{name}.txt", name.split("/")[-1])
        os.symlink("..", self.dir / "in/sub/loop")
        self.file("[x,y]", "bracket")
        self.assertEqual(self.counts("in", ranks=3), {"a": 1, "b": 1})
        self.assertEqual(self.counts("in/*.txt", "in/s?b/b.txt", ranks=2), {"a": 1, "b": 1, "success": 1})
        self.assertEqual(self.counts("[x,y]"), {"bracket": 1})

    def test_names_that_give_no_input(self):
        (self.dir / "empty").mkdir()
        for name in ("a.tar", "a.TAR.GZ", "a.zip"):
            self.assertRegex(self.error("wordcount", self.file(name, "x")), f"{name}: this is an archive")
        self.assertIn("*.txt: no file matches", self.error("wordcount", "*.txt"))
        self.assertIn("empty: there are no files", self.error("wordcount", "empty"))
        for ranks in RANKS:
            self.assertIn("gone.txt: cannot open: No such file", self.error("wordcount", "gone.txt", ranks=ranks))

    def test_compressed_files_of_several_members(self):
        for ending, compress in COMPRESSORS.items():
            self.file(f"in/t.{ending}", compress(NUMBERS[:100003]) + compress(b"") + compress(NUMBERS[100003:]))
        expected = {str(n): 4 for n in range(1, 50001)}
        for ranks in RANKS:
            self.assertTrue(self.counts("in", "--split-size", "4K", ranks=ranks) == expected)

    def test_a_gzip_header_may_straddle_two_reads(self):
        def member(data):
            return subprocess.run(["gzip", "-c", self.dir / self.file("name.txt", data)], capture_output=True, check=True).stdout

        self.file("t.gz", (member("a\n") + member("bb\n")) * 30000)
        self.assertEqual(self.counts("t.gz"), {"a": 30000, "bb": 30000})

    def test_compressed_files_that_are_cut_or_damaged(self):
        for ending, compress in COMPRESSORS.items():
            whole = compress(NUMBERS)
            for data, ranks in ((whole[:len(whole) // 2], 3), (whole[:-4], 2), (whole[:-1], 1), (b"", 1)):
                name = self.file(f"cut.{ending}", data)
                self.assertRegex(self.error("wordcount", name, "-o", "out.tsv", *TINY, ranks=ranks), f"{name}: .* cut short")
            name = self.file(f"plain.{ending}", NUMBERS)
            self.assertIn(f"{name}: the data is damaged", self.error("wordcount", name))
        whole = gzip.compress(NUMBERS)
        self.assertIn("damaged", self.error("wordcount", self.file("sum.gz", whole[:-8] + b"\0\0\0\0" + whole[-4:])))

    def test_standard_input(self):
        text = "".join(f"{n}\n" for n in range(200000)).encode()
        self.file("more.txt", "0\n")
        expected = {**{str(n): 1 for n in range(200000)}, "0": 3}
        for ranks in (1, 4):
            self.assertTrue(self.counts("more.txt", "-", "more.txt", "--split-size", "64K", stdin=text, ranks=ranks) == expected)
        self.assertEqual(self.counts("-", "--tokens", "space", stdin="\ufeff".encode()), {})

    def test_the_first_invalid_line_is_named(self):
        text = b"ok\r\n" * 3000 + b"caf\xe9 x\n" + b"ok\n" * 500 + b"\xff\n" * 2000
        self.file("in.txt", text)
        self.file("in.txt.gz", gzip.compress(text))
        for name in ("in.txt", "in.txt.gz"):
            for ranks in RANKS:
                self.assertRegex(self.error("wordcount", name, "-o", "out.tsv", *TINY, ranks=ranks),
                                 f"{name}:3001: the text is not valid UTF-8.*--encoding.*--skip-bad")
            done = self.launch("wordcount", name, "--skip-bad", *TINY, ranks=3)
            self.assertEqual(rows(done.stdout), [["ok", "3500"]])
            self.assertRegex(done.stderr, r"2,001 bad records.*\n.*:3001: .*\n.*:3502: .*\n.*:3503: ")

    def test_encodings(self):
        text = "déjà vu\r\n" * 40000
        for encoding in ("latin1", "utf-16", "utf-16le"):
            self.file("in.txt", text.encode(encoding))
            self.assertEqual(self.counts("in.txt", "--encoding", encoding, ranks=2), {"déjà": 40000, "vu": 40000})
        self.assertRegex(self.error("wordcount", self.file("in.txt", b"a\nb\n\xe9"), "--encoding", "ascii"), "in.txt:3: .*ascii")
        self.assertIn("no such encoding", self.error("wordcount", "in.txt", "--encoding", "klingon", code=2))


if __name__ == "__main__":
    unittest.main()
