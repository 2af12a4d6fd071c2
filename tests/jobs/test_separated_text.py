"""How the separator, the header, comments and quotes of text files are found, and that what is written reads back."""

import csv
import io
import json
import random
import unittest

from harness import TINY, Case, rows


class Reading(Case):
    def table(self, name, text, *options, **launch):
        """The names and rows that select finds."""
        self.output("select", self.file(name, text), *options, "-o", "out.csv", **launch)
        with open(self.dir / "out.csv", newline="") as file:
            return list(csv.reader(file))


class Guessing(Reading):
    def test_data_is_not_taken_for_titles(self):
        self.file("t.csv", "name,value\na,1\nb,2\n\nc,3,oops\n")
        for job in ("select", "distinct"):
            self.assertIn("t.csv:5: expected 2 fields, found 3", self.error(job, "t.csv"))
        self.assertEqual(self.output("distinct", self.file("t.csv", "name,\nann,x\nbob,y\ncat,z\n")), "distinct\n3\n")
        self.assertIn("If that row is a title", self.launch("distinct", "t.csv", "-q").stderr)

    def test_two_readings_are_refused_with_the_option_for_each(self):
        text = "name\nRed\nBlue, dark\nGreen, light\n"
        self.assertRegex(self.error("select", self.file("t.csv", text)), "t.csv:3: .*--skip-lines 2.*--delimiter tab")
        self.assertEqual(self.table("t.csv", text, "--delimiter", "tab"), [[line] for line in text.splitlines()])
        self.assertEqual(self.table("t.csv", text, "--skip-lines", 2), [["Blue", "dark"], ["Green", "light"]])
        text = "name,,\na,1,2\nb,3,4\n"
        self.assertRegex(self.error("select", self.file("t.csv", text)), "--skip-lines 1.*--header")
        self.assertEqual(len(self.table("t.csv", text, "--header")), 3)

    def test_a_first_row_of_numbers_is_data(self):
        self.assertEqual(self.table("t.csv", "5,6\n3,4\n"), [["1", "2"], ["5", "6"], ["3", "4"]])
        self.assertEqual(self.table("t.csv", "0,1\n0,1\n", "--header"), [["0", "1"], ["0", "1"]])
        self.assertEqual(self.table("t.txt", "x;1\ny;2\n", "--names", "k,v"), [["k", "v"], ["x", "1"], ["y", "2"]])

    def test_comments_above_a_table(self):
        text = '# Use of "data\n# ppm, dry air, monthly\nyear,month,avg\n1958,3,315.71\n'
        for name in ("t.csv", "t.txt"):
            self.assertEqual(self.table(name, text, "--columns", "year,avg"), [["year", "avg"], ["1958", "315.71"]])
        for text in ("# Nodes: 2\n# From\tTo\n0\t1\n", "##gff-version 3\n#!build x\n0\t1\n", "#from\tto\n0\t1\n"):
            self.assertEqual(self.table("t.tsv", text, "--no-header")[1:], [["0", "1"]])

    def test_a_row_may_start_with_a_hash(self):
        self.assertEqual(self.table("t.tsv", "##v=4\n#CHROM\tPOS\nx\t1\n"), [["#CHROM", "POS"], ["x", "1"]])
        self.assertEqual(self.table("t.csv", "# x,y\n1,2\n", "--header"), [["# x", "y"], ["1", "2"]])
        self.assertEqual(self.table("t.csv", "#f00,red\n#0f0,green\n", "--no-header")[1:], [["#f00", "red"], ["#0f0", "green"]])

    def test_aligned_columns(self):
        self.assertEqual(self.table("t.txt", 'year  mo  avg\n 1958   3 \t"a b" \n', "--delimiter", "whitespace"),
                         [["year", "mo", "avg"], ["1958", "3", "a b"]])

    def test_the_row_names_of_r(self):
        for name, text in (("t.tsv", '"sp"\t"mass"\n"1"\t"A"\t3750\n'), ("t.csv", '"","sp","mass"\n"1","A",3750\n')):
            self.assertEqual(self.table(name, text), [["1", "sp", "mass"], ["1", "A", "3750"]])

    def test_the_summary_counts_what_was_passed_over(self):
        self.file("t.csv", "Sales\n# note\n\n" + "k,v\na,1\n\n,\n# x\nTotal,\n\ufeffk,v\n" * 300)
        for options, ranks in (((), 1), (TINY, 3)):
            done = self.launch("count", "t.csv", "--key", "k", "--comment", "#", *options, ranks=ranks)
            self.assertEqual(rows(done.stdout), [["Total", "300"], ["a", "300"]])
            self.assertIn("passed over 1 title line, 301 comments, 601 blank lines, 599 repeated headers", done.stderr)

    def test_the_header_never_depends_on_the_command_or_its_columns(self):
        """The lines hold the names that the commands ask for, so a header chosen by the query would move."""
        generator = random.Random(1)
        for _ in range(25):
            separator = generator.choice(",;\t")
            lines = [separator.join(generator.sample(["a", "b", "c", "7", "8", ""], generator.choice(widths)))
                     for widths in [(0, 1, 1, 2)] * generator.randrange(3) + [(generator.choice((2, 3)),)] * 4]
            self.file("t.csv", "\n".join(lines) + "\n")
            whole = self.launch("select", "t.csv", "-o", "out.csv")
            if whole.returncode != 0:
                self.assertNotEqual(self.launch("count", "t.csv", "--key", "a").returncode, 0, lines)
                continue
            names, *found = csv.reader(io.StringIO((self.dir / "out.csv").read_text()))
            for key in "ab":
                done = self.launch("count", "t.csv", "--key", key)
                self.assertEqual(done.returncode == 0, key in names, lines)
                if key in names:
                    cells = [row[names.index(key)] for row in found]
                    self.assertEqual(dict(rows(done.stdout)), {cell: str(cells.count(cell)) for cell in cells}, lines)


class Quoting(Reading):
    def test_quotes_and_comments_across_splits(self):
        generator = random.Random(2)
        pieces = ["a", "word ", '"', "\\", ",", "\t", "\n", "\n#", "\n//", "x" * 300]
        table = [["k", "v"]] + [[str(i), "".join(generator.choices(pieces, k=generator.randrange(9)))] for i in range(400)]
        for name, separator, quote, comment, ranks, *options in (
            ("t.csv", ",", "double", "#", 2), ("t.csv", ",", "backslash", "//", 7), ("t.tsv", "\t", "double", "//", 3),
            ("t.tsv", "\t", "backslash", "", 3), ("t.txt", " \t ", "backslash", "#", 1, "--delimiter", "whitespace"),
        ):
            text = ""
            for key, value in table:
                value = value.replace('"', '""') if quote == "double" else value.replace("\\", "\\\\").replace('"', '\\"')
                text += f'{key}{separator}"{value}"\n'
                if comment and generator.random() < 0.3:
                    text += f'{comment}{separator}"open {"y" * generator.randrange(900)}\r\n'
            options += ["--comment", comment] if comment else []
            self.assertTrue(self.table(name, text, "--quote", quote, *options, *TINY, ranks=ranks) == table, (name, quote))

    def test_quotes_may_be_ordinary(self):
        self.assertEqual(self.table("t.csv", '"k,v\n"a,b"\n', "--quote", "none"), [['"k', "v"], ['"a', 'b"']])

    def test_comments_among_lines(self):
        self.assertEqual(self.table("t.txt", "; a\nx\n\n; b\n;\ny\n; c", "--comment", ";"), [["line"], ["x"], [""], ["y"]])
        self.assertEqual(self.table("t.jsonl", '// a\n{"k":1}\n// b\n{"k":2}\n', "--comment", "//"), [["k"], ["1"], ["2"]])

    def test_quoted_cells_in_tsv_get_a_warning(self):
        args = ("select", self.file("t.tsv", "k\tv\n" + "a\t1\n" * 900 + '"C#"\t1\n'), "--where", "k = C#", "-q", *TINY)
        self.assertRegex(self.launch(*args, ranks=3).stderr, 't.tsv: .*"C#".*--quote double')
        done = self.launch(*args, "--quote", "double")
        self.assertEqual((rows(done.stdout), done.stderr), ([["C#", "1"]], ""))


class Messages(Case):
    def test_each_names_the_way_out(self):
        self.assertIn("--quote backslash", self.error("select", self.file("t.csv", 'id,t\n1,"say \\"hi\\" now"\n')))
        self.assertIn("--names gives 3", self.error("select", self.file("t.csv", "a,1\n"), "--names", "k,v,w"))
        self.assertIn("--format jsonl", self.error("count", self.file("t.log", '{"a":1}\n'), "--key", "a"))
        self.assertIn("--comment '#'", self.error("select", self.file("t.csv", "k,v\na,1\n# note\n")))
        self.assertIn("--delimiter whitespace", self.error("count", self.file("t.txt", "year  mo\n1958   3\n"), "--key", "mo"))

    def test_an_unclosed_quote_is_never_skipped(self):
        self.file("t.csv", 'k,v\na,"1\nb,2\nc,3\n')
        for options in ((), ("--skip-bad",)):
            message = self.error("select", "t.csv", *options)
            self.assertIn("t.csv:2: a quote is never closed", message)
            self.assertNotIn("--skip-bad", message)

    def test_a_list_entry_that_can_match_nothing(self):
        args = ("wordcount", self.file("t.txt", "the a i\n"), "-q", "--stop-words")
        for entry in ("the,a", "i   | subject"):
            self.assertIn(entry, self.launch(*args, self.file("stop.txt", f"fine\n{entry}\n")).stderr)
        self.assertEqual(self.launch(*args, self.file("stop.txt", "The \n\ndon't\n")).stderr, "")


class ReadingBack(Case):
    def test_rows_that_look_like_something_else(self):
        for names, odd in (
            (["a", "b"], ["", ""]), (["a", "b"], [" ", ""]), (["a"], [""]), (["a", "b"], ["a", "b"]), (["a"], ["a"]),
            (["k", "n", "sum"], ["total", "1", ""]), (["k", "n", "sum"], ["Total:", "1,5", " "]), (["1", "2"], ["3", "4"]),
            (["# a", "b"], ["x", "y"]), (["#a", "b"], ["#x", "y"]), (["#a"], ["x,y"]), (["a,b"], ["x,y"]),
        ):
            table = [dict(zip(names, row)) for row in [odd] + [["z"] * len(names)] * 300 + [odd]]
            self.file("in.jsonl", "".join(json.dumps(row) + "\n" for row in table))
            self.output("select", "in.jsonl", "-o", "out.csv")
            piped = self.output("select", "in.jsonl", *TINY, ranks=2).encode()
            columns = ",".join(f'"{name}"' for name in names)
            for source in ("out.csv", "-"):
                self.output("select", source, "--columns", columns, "-o", "back.jsonl", stdin=piped)
                found = [json.loads(line) for line in (self.dir / "back.jsonl").read_text().splitlines()]
                self.assertTrue(found == table, (source, names, odd, found[:2]))


if __name__ == "__main__":
    unittest.main()
