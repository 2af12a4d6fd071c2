"""Tables as people save them, real tables with known answers, and what users are told about bad ones."""

import json
import unittest

import h5py
import numpy

from harness import DATA, ROOT, TINY, Case, needs_data, rows

MEASURES = ("--key", "name,year(when)", "--sum", "price", "--max", "when")
CLEAN = "name\tyear(when)\tcount\tsum_price\tmax_when\na\t2004\t2\t1236\t2004-12-31\nb\t2005\t1\t-2\t2005-01-02\n"


class AsPeopleSaveThem(Case):
    def test_each_gives_the_clean_result(self):
        for name, content, *options in (
            ("clean.csv", "name,when,price\na,2004-05-29,1.5\nb,2005-01-02,-2\na,2004-12-31,1234.5\n"),
            ("excel.CSV", "\ufeffPreise;;\r\n;;\r\nPrice ;NAME;When\r\n1,5;a;29.05.2004\r\n-2;b;02.01.2005\r\n;;\r\n"
                          "1.234,5;a;31.12.2004\r\n"),
            ("latin.csv", "name;when;price;größe\na;2004/5/29;1,5;\nb;2005/1/2;-2;\na;2004/12/31;1234,5;\n".encode("cp1252"),
             "--encoding", "cp1252"),
            ("wide.tsv", "name\twhen\tprice\na\t29 May 2004\t1.5\nb\t2 Jan 2005\t-2\na\t31 Dec 2004\t1,234.5".encode("utf-16"),
             "--encoding", "utf-16"),
            ("dump.ndjson", '{"name":"a","when":"2004-05-29","price":1.5}\r\n\r\n{"price":-2,"when":"2005-01-02","name":"b"}\n'
                            '{"name":"a","when":"2004-12-31","price":"1234.5"}'),
        ):
            self.assertEqual(self.output("count", self.file(name, content), *MEASURES, *options), CLEAN, name)

    def test_what_is_ambiguous_is_named_and_an_option_settles_it(self):
        self.file("t.csv", "when;price\n01/02/2024;1.234\n")
        self.assertRegex(self.error("select", "t.csv", "--columns", "month(when)"), "t.csv:2: '01/02/2024'.*--time-format")
        self.assertRegex(self.error("count", "t.csv", "--key", "when", "--sum", "price"), "t.csv:2: '1.234'.*--decimal")
        self.assertEqual(rows(self.output("count", "t.csv", "--key", "month(when)", "--sum", "price", "--decimal", "comma",
                                          "--time-format", "%d/%m/%Y")), [["02", "1", "1234"]])

    def test_a_column_shows_its_decimal_mark_or_the_file_casts_doubt_on_it(self):
        total = ("--key", "k", "--sum", "v")
        self.assertEqual(rows(self.output("count", self.file("a.csv", "k;v\na;0.25\na;1.001\n"), *total)), [["a", "2", "1.251"]])
        self.assertIn("'1.200' in column v is ambiguous",
                      self.error("count", self.file("b.tsv", "k\tv\tw\na\t1.200\t12,5\n"), *total))

    def test_a_totals_row_is_not_counted_unasked(self):
        args = ("count", self.file("t.csv", "name,k,v\nTotal,a,1\nEni,a,2\nTotal,,3\n"), "--key", "k", "--sum", "v")
        self.assertRegex(self.error(*args), "t.csv:4: .*--totals skip")
        self.assertEqual(rows(self.output(*args, "--totals", "skip")), [["a", "2", "3"]])
        self.assertEqual(rows(self.output(*args, "--totals", "keep")), [["a", "2", "3"], ["", "1", "3"]])

    def test_standard_input_and_files_without_a_header(self):
        text = "k\tv\n" + "".join(f"{i % 2}\t{i}\n" for i in range(30000))
        self.assertEqual(rows(self.output("count", "-", "--key", "k", "--max", "v", *TINY, stdin=text.encode(), ranks=3)),
                         [["0", "15000", "29998"], ["1", "15000", "29999"]])
        self.file("t.dat", "made today\nb:2\na:10\n")
        self.assertEqual(self.output("sort", "t.dat", "--no-header", "--skip-lines", 1, "--delimiter", ":", "--key", "2:n"),
                         '"1"\t"2"\nb\t2\na\t10\n')

    def test_a_header_longer_than_the_first_look_at_a_file(self):
        names = [f"column number {i}" for i in range(9000)]
        self.file("t.csv", ",".join(names) + "\n" + ",".join(map(str, range(9000))) + "\n")
        self.assertEqual(rows(self.output("select", "t.csv", "--columns", names[-1], ranks=2)), [["8999"]])

    def test_distinct_lines_and_rows(self):
        self.assertEqual(self.output("distinct", self.file("t.txt", "b\n\na\r\nb\n")), "distinct\n3\n")
        self.assertEqual(self.output("distinct", self.file("t.csv", "k,v\na,1\na,2\na,1\n")), "distinct\n2\n")
        self.assertEqual(self.output("distinct", self.file("empty.txt", ""), ranks=2), "distinct\n0\n")

    def test_words_of_a_column(self):
        self.file("t.jsonl", '{"user":{"name":"x"},"text":"Tide\\nand tide"}\n{"user":{"name":"w"},"text":"and"}\n{}\n')
        self.assertEqual(self.output("wordcount", "t.jsonl", "--column", "text"), "word\tcount\nand\t2\ntide\t2\n")
        found = self.same_everywhere("wordcount", "t.jsonl", "--column", "text", "--by", "user.name", ranks=(2,))
        self.assertEqual(found.split("\n")[0], "user.name\tword\tcount\tper_thousand")
        self.assertEqual([(*row[:3], float(row[3])) for row in rows(found)],
                         [("w", "and", "1", 1000), ("x", "tide", "2", 2000 / 3), ("x", "and", "1", 1000 / 3)])

    def test_the_samples(self):
        found = self.output("join", ROOT / "inputs/revisions.csv", ROOT / "inputs/users.csv", "--on", "contributor",
                            "--right-where", "age >= 18", "--right-where", "age <= 21")
        self.assertEqual([row[0] for row in rows(found)], ["1", "3", "7", "9", "4", "6"])


class BadInput(Case):
    def test_the_first_bad_record_is_named_by_its_line(self):
        good = '"x\ny",1\n' * 400
        self.file("t.csv", f"title\nk,v\n{good}a,n/a\n{good}b\n{good}\"c\"d,1\n")
        args = ("count", "t.csv", "--key", "k", "--sum", "v", *TINY)
        for ranks in (1, 3):
            self.assertIn("t.csv:803: 'n/a' in column v is not a number", self.error(*args, ranks=ranks))
        done = self.launch(*args, "--skip-bad", ranks=3)
        self.assertEqual(done.stdout.split("\t")[-2:], ["1200", "1200\n"])
        for place in ("t.csv:803: ", "t.csv:1604: expected 2 fields, found 1", "t.csv:2405: text follows"):
            self.assertIn(place, done.stderr)

    def test_a_missing_column_lists_those_that_are_there(self):
        self.file("t.csv", "k,v\n1,2\n")
        self.file("t.jsonl", '{"k":1,"u":{"v":2}}\n')
        self.assertIn("t.csv: no column is named 'x'. Use one of 'k', 'v'", self.error("sort", "t.csv", "--key", "x", ranks=2))
        self.assertIn("no column is named 'x'. Use one of 'k', 'u.v'", self.error("top", "t.jsonl", "--key", "x", ranks=2))

    def test_a_json_key_may_first_appear_late(self):
        self.file("t.jsonl", '{"k":1}\n' * 50000 + '{"k":2,"late":{"x":"y"}}\n')
        self.assertEqual(rows(self.output("count", "t.jsonl", "--key", "late.x", *TINY, ranks=3)), [["", "50000"], ["y", "1"]])
        self.assertEqual(self.output("select", "t.jsonl", "--where", "k = 2", ranks=2), "k\tlate.x\n2\ty\n")

    def test_wrong_command_lines(self):
        self.file("t.csv", "k,v\n1,2\n")
        for args, words in (
            (("select", "t.csv", "--where", "k"), "COLUMN OP VALUE"),
            (("select", "t.csv", "--delimiter", "ab"), "--delimiter"),
            (("count", "t.csv", "--key", "k,"), "empty name"),
            (("join", "-", "-", "--on", "k"), "tandard input"),
        ):
            self.assertIn(words, self.error(*args, code=2))


class Hdf5(Case):
    def test_reads_columns_and_compounds(self):
        with h5py.File(self.dir / "columns.h5", "w", track_order=True) as file:
            file["name"] = numpy.array(["é", ""], dtype=h5py.string_dtype())
            file["x"] = numpy.array([0.1, numpy.nan], dtype="f4")
            file["ok"] = [True, False]
        with h5py.File(self.dir / "records.h5", "w") as file:
            file["run/table"] = numpy.array([("é".encode(), 0.1, 1), (b"", numpy.nan, 0)],
                                            dtype=[("name", "S4"), ("x", ">f8"), ("ok", "?")])
        self.assertEqual(self.output("select", "columns.h5", "records.h5", ranks=3), "name\tx\tok\n" + "é\t0.1\ttrue\n\t\tfalse\n" * 2)
        self.assertIn("records.h5:1: 'é'", self.error("count", "records.h5", "--key", "x", "--sum", "name"))

    def test_h5py_reads_what_is_written(self):
        self.file("t.csv", "a/b,v\né,1.5\né,2\nz,\n")
        self.output("count", "t.csv", "--key", "a/b", "--sum", "v", "--mean", "v", "-o", "o.h5", ranks=7)
        with h5py.File(self.dir / "o.h5") as file:
            self.assertEqual(list(file["/"]), ["a%2Fb", "count", "sum_v", "mean_v"])
            self.assertEqual(list(file["a%2Fb"].asstr()), ["é", "z"])
            self.assertEqual(list(file["count"]), [2, 1])
            numpy.testing.assert_equal(file["mean_v"][:], [1.75, numpy.nan])
        self.assertEqual(self.output("select", "o.h5"), "a/b\tcount\tsum_v\tmean_v\né\t2\t3.5\t1.75\nz\t1\t\t\n")

    def test_one_long_value_does_not_widen_every_row(self):
        text = "k\n" + "short\n" * 20000 + "x" * 100000 + "\n"
        self.output("select", self.file("t.tsv", text), "-o", "o.h5", ranks=2)
        self.assertLess((self.dir / "o.h5").stat().st_size, 10 * len(text))
        self.assertTrue(self.output("select", "o.h5") == text)


@needs_data
class RealTables(Case):
    def test_access_log(self):
        log = DATA / "tables/apache_logs.log.gz"
        self.assertIn("apache_logs.log.gz:8899: ", self.error("count", log, "--key", "host"))

        def run(job, *args):
            return rows(self.output(job, log, "--skip-bad", *args, ranks=2))

        self.assertEqual(run("distinct", "--key", "url"), [["1498"]])
        self.assertEqual(run("top", "--key", "host", "--key", "url", "-n", 2),
                         [["host", "10.0.0.4", "482"], ["host", "10.0.0.8", "364"],
                          ["url", "/favicon.ico", "807"], ["url", "/style2.css", "546"]])
        statuses = run("count", "--key", "status", "--sum", "bytes")
        self.assertEqual({row[0]: int(row[1]) for row in statuses},
                         {"200": 9125, "304": 445, "404": 213, "301": 164, "206": 45, "500": 3, "403": 2, "416": 2})
        self.assertEqual(sum(int(row[2] or 0) for row in statuses), 2747282505)
        self.assertEqual([int(count) for _, count in sorted(run("count", "--key", "date(time)"))], [1632, 2893, 2896, 2578])
        self.assertEqual(len(run("select", "--where", "bytes =")), 669)

    def test_wikipedia_edits(self):
        edits = DATA / "tables/wikiticker.jsonl.gz"

        def run(job, *args):
            return rows(self.output(job, edits, *args, ranks=3))

        self.assertEqual(run("distinct", "--key", "user"), [["10531"]])
        self.assertEqual(run("distinct", "--key", "page"), [["35143"]])
        self.assertEqual(run("top", "--key", "user", "--key", "page", "--key", "channel", "--key", "countryName", "-n", 1),
                         [["user", "user02689", "3385"], ["page", "Wikipedia:Vandalismusmeldung", "33"],
                          ["channel", "#en.wikipedia", "11549"], ["countryName", "", "35445"]])
        self.assertEqual(run("count", "--key", "date(time)", "--sum", "added", "--sum", "deleted", "--sum", "delta"),
                         [["2015-09-12", "39244", "9385573", "394298", "8991275"]])
        self.assertEqual(len(run("select", "--where", "isRobot = true")), 15420)

    def test_csv_spectrum(self):
        paths = sorted((DATA / "tables/csv-spectrum").glob("*.csv"))
        self.assertEqual(len(paths), 11)
        for path in paths:
            self.output("select", path, "-o", "o.jsonl")
            found = [json.loads(line) for line in (self.dir / "o.jsonl").read_bytes().splitlines()]
            self.assertEqual(found, json.loads(path.with_suffix(".json").read_text()), path.name)


if __name__ == "__main__":
    unittest.main()
