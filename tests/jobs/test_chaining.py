"""One job's output is the next one's input, as a table or as a list."""

import unittest

import h5py

from harness import ROOT, TINY, Case, rows

REVISIONS = ROOT / "inputs" / "revisions.csv"
FORMATS = ("csv", "tsv", "jsonl", "h5", "parquet")


class Tables(Case):
    def round_trip(self, source, name):
        self.output("select", source, "-o", name, *TINY, ranks=2)
        self.assertEqual(self.output("select", name), self.output("select", source), (self.dir / name).read_bytes())

    def test_blank_rows(self):
        for text in ('{"a":"1"}\n{"a":null}\n{"a":" "}\n', '{"a":"1","b":""}\n{"a":"","b":""}\n{"a":" ","b":" "}\n'):
            source = self.file("in.jsonl", text)
            self.round_trip(source, "out.csv")
            self.round_trip(source, "out.tsv")
            for quoted in ('{"a":"x\\ty"}\n' + text * 200, text * 200 + '{"a":"x\\ty"}\n'):
                self.round_trip(self.file("in.jsonl", quoted), "out.tsv")

    def test_one_column_that_holds_other_separators(self):
        self.round_trip(self.file("in.csv", 'tags\n"red;big"\n"blue;small"\n"a|b"\n'), "out.csv")

    def test_spaces_around_a_name_do_not_strip_the_values(self):
        self.output("select", self.file("in.jsonl", '{"k":"a"," v ":" x "}\n{"k":"b"," v ":"x"}\n'), "-o", "out.csv")
        self.assertEqual(rows(self.output("count", "out.csv", "--key", "v")), [[" x ", "1"], ["x", "1"]])

    def test_a_column_without_values_keeps_its_type_in_hdf5(self):
        self.output("count", self.file("in.csv", "k,v\n"), "--key", "k", "-o", "out.h5", ranks=2)
        with h5py.File(self.dir / "out.h5") as file:
            self.assertEqual((file["k"].dtype.kind, file["count"].dtype.kind), ("S", "i"))

    def test_json_is_written_as_it_is_read(self):
        self.round_trip(REVISIONS, "out.json")

    def test_a_pipeline(self):
        counts = self.output("count", REVISIONS, "--key", "title")
        self.assertEqual(self.output("select", "-", "-o", "out.csv", stdin=counts.encode()), "")
        self.assertTrue((self.dir / "out.csv").read_text().startswith("title,count\n"))

    def test_what_a_format_cannot_hold_is_refused(self):
        self.assertIn("name of its own", self.error("select", self.file("in.csv", "a,a\n1,2\n"), "-o", "out.jsonl"))
        self.assertIn("plain lines", self.error("generate", "keys", "--rows", 1, "-o", "out.h5", code=2))
        self.file("books/caf\udce9.txt", "a\n")
        self.assertIn("not UTF-8", self.error("wordcount", "books", "--by-file", "-o", "out.jsonl"))


class Lists(Case):
    def test_keys(self):
        self.output("bloom", REVISIONS, "--key", "title", "--save", "titles.h5")
        titles = [row[0] for row in rows(self.output("select", REVISIONS, "--columns", "title"))]
        for ending in FORMATS:
            self.output("select", REVISIONS, "--columns", "id,title", "-o", f"keys.{ending}")
            self.assertEqual(rows(self.output("sketch", "query", "titles.h5", "--keys", f"keys.{ending}", ranks=2)),
                             [[title, "true"] for title in titles])

    def test_words(self):
        text = self.file("text.txt", "a a a b b c\n")
        for ending in FORMATS:
            self.output("wordcount", text, "--top", 2, "-o", f"top.{ending}")
            self.assertEqual(self.output("wordcount", text, "--stop-words", f"top.{ending}"), "word\tcount\nc\t1\n")
        for content in ("a\nb\n", '"a"\n"b"\n'):
            self.assertEqual(rows(self.output("wordcount", text, "--stop-words", self.file("l.csv", content))), [["c", "1"]])
        self.assertIn("Name the one to use word", self.error("wordcount", text, "--stop-words", self.file("l.csv", "x,y\na,1\n")))

    def test_pages(self):
        job = ("pagerank", self.file("g.tsv", "source\ttarget\nApollo\tApollo 11\nApollo 11\tMoon\n"))
        for option, plain in (("--vertices", "Moon\nSun\n"), ("--personalize", "Moon\t1.5\nApollo 11\t2\n")):
            expected = self.output(*job, option, self.file("list.txt", plain))
            first, second = (line.split("\t")[0] for line in plain.splitlines())
            for name, content in (
                    ("list.csv", f'Weight;Page;note\n1,5;"{first}";\n;;\n2;"{second}";x\n'),
                    ("list.tsv", f"id\tweight\n{first}\t1.5\n{second}\t2\n"),
                    ("list.jsonl", f'{{"page":"{first}","weight":1.5}}\n{{"page":"{second}","weight":2}}\n')):
                self.assertEqual(self.output(*job, option, self.file(name, content), ranks=2), expected, name)
        self.assertIn("may be one page", self.error(*job, "--personalize", self.file("list.txt", "Apollo 11\n")))


if __name__ == "__main__":
    unittest.main()
