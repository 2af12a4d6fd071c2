"""What users get wrong is named, with a way out, and never gives a plausible result."""

import gzip
import unittest

import h5py

from harness import ROOT, Case, rows

REVISIONS = ROOT / "inputs" / "revisions.csv"
MATRIX = "%%MatrixMarket matrix coordinate pattern "


class Mistakes(Case):
    def test_command_lines(self):
        self.file("c.toml", "min_count = 2\n")
        for *args, text in (
            ("--keys", "title", "there is no option --keys"),
            ("--key", "id", "--top", 1, "--top", 2, "--top is given more than once"),
            ("--key", "id", "--config", "c.toml", "min_count is not an option"),
            *(("--key", "id", "--where", f"bytes > 400{joint}id < 3", "several tests") for joint in (" && ", "&", ", ", "||")),
            *(("--key", "id", "--where", f"bytes > {value}", "nearly a number") for value in ("1k", "1_000", "$5", "5 %")),
        ):
            self.assertIn(text, self.error("count", REVISIONS, *args, code=2))
        self.assertIn("only with --column", self.error("wordcount", REVISIONS, "--skip-lines", 1, code=2))
        self.assertIn(":desc", self.error("sort", REVISIONS, "--key", "bytes:r"))
        self.assertIn("nowhere", self.error("wordcount", REVISIONS, "--scratch", "nowhere"))
        self.assertIn("not found", self.error("pipe", REVISIONS, "--mapper", "exit 127"))

    def test_a_test_of_order_reads_numbers_as_cells_do(self):
        table = self.file("t.csv", "n\n97\n1500\n")
        self.assertEqual(rows(self.output("select", table, "--where", "n > 1 000")), [["1500"]])

    def test_a_time_pattern_is_not_contradicted(self):
        job = ("count", self.file("t.csv", "d\n03.04.2024 10:00\n"), "--key", "date(d)", "--time-format")
        self.assertIn("matches --time-format", self.error(*job, "%m.%d.%Y"))
        self.assertEqual(rows(self.output(*job, "%m.%d.%Y %H:%M")), [["2024-03-04", "1"]])

    def test_files_that_share_a_name(self):
        table = self.file("t.csv", "a\n1\n")
        self.assertIn("also an input", self.error("count", table, "--key", "a", "--checkpoint", table))
        self.assertIn("same file", self.error("geowords", ROOT / "inputs/articles.csv", "--places", ROOT / "inputs/places.csv",
                                              "--map", "m.html", "--report", "./m.html", code=2))

    def test_files_that_are_not_text(self):
        for content, text in ((gzip.compress(b"a\n"), "gzip data"), (b"PK\3\4\xff\n", "workbook"), (b"\x89HDF\r\n", "HDF5")):
            for job in (("wordcount",), ("count", "--key", "a"), ("pagerank",)):
                self.assertIn(text, self.error(*job, self.file("t.csv", content)))
        reserved = bytearray(gzip.compress(b"a\n"))
        reserved[3] |= 0x20
        self.assertIn("damaged", self.error("wordcount", self.file("t.gz", bytes(reserved))))

    def test_a_row_that_was_taken_for_a_title_is_reported(self):
        self.file("t.csv", "name,,\nann,x,y\nbob,z,w\n")
        self.assertIn("took line 2 of t.csv for the header", self.launch("select", "t.csv").stderr)
        self.assertEqual(self.output("select", "t.csv", "--header"), "name\t2\t3\nann\tx\ty\nbob\tz\tw\n")

    def test_matrices(self):
        self.assertIn("entries in both", self.error("pagerank", self.file("m.mtx", MATRIX + "symmetric\n3 3 2\n2 1\n1 2\n")))
        self.assertEqual(self.output("pagerank", self.file("m.mtx", MATRIX + "general\n03 03 2\n01 +2\n2 3\n")),
                         self.output("pagerank", self.file("g.txt", "1 2\n2 3\n")))

    def test_the_decimal_mark_of_weights(self):
        expected = self.output("pagerank", self.file("g.tsv", "source\ttarget\tweight\n1\t2\t1200\n1\t3\t5\n"))
        for name, separator in (("g.tsv", "\t"), ("g.csv", ";")):
            for weight, mark in (("1,200", "point"), ("1.200", "comma")):
                self.file(name, f"source target weight\n1 2 {weight}\n1 3 5\n".replace(" ", separator))
                self.assertEqual(self.output("pagerank", name, "--decimal", mark), expected)

    def test_hdf5(self):
        self.assertIn("plain file", self.error("select", self.file("t.h5.gz", gzip.compress(b"x"))))
        with h5py.File(self.dir / "t.h5", "w") as file:
            file["a"], file["version"] = [1, 2], 7
        self.assertEqual(self.output("select", "t.h5"), "a\n1\n2\n")
        with h5py.File(self.dir / "t.h5", "w") as file:
            file.create_dataset("a", data=[1] * 1000, compression="lzf")
        self.assertIn("filter lzf", self.error("select", "t.h5", env={"HDF5_PLUGIN_PRELOAD": "::"}))


if __name__ == "__main__":
    unittest.main()
