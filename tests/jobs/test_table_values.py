"""What cells mean: missing values, types, times, and keys that nearly meet."""

import datetime
import json
import random
import unittest

from harness import RANKS, TINY, Case, rows

MARKS = ["NA", "N/A", "NaN", "NULL", "null", "None", "\\N", ""]
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def as_csv(header, table):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *table])


def log_line(time, url):
    return f'1.2.3.4 - - [{time}] "GET {url} HTTP/1.1" 200 5\n'


class ValueCase(Case):
    def column(self, *args, ranks=()):
        """The first column of a result."""
        return [row[0] for row in rows(self.same_everywhere(*args, ranks=ranks))]

    def records(self, *args, **options):
        self.output(*args, "-o", "out.jsonl", **options)
        return [json.loads(line) for line in (self.dir / "out.jsonl").read_text().splitlines()]


class Missing(ValueCase):
    def test_the_usual_marks_are_missing_where_a_number_is_needed(self):
        pick = random.Random(1)
        table = [(i, pick.choice([pick.choice(MARKS), pick.randrange(-99, 99)])) for i in range(600)]
        self.file("t.csv", as_csv("id,v", table))
        known = [(i, v) for i, v in table if v not in MARKS]
        values = [v for _, v in known]
        self.file("k.csv", as_csv("k,v", [("x", v) for _, v in table]))
        self.assertEqual(rows(self.same_everywhere("count", "k.csv", "--key", "k", "--sum", "v", "--min", "v")),
                         [["x", "600", str(sum(values)), str(min(values))]])
        self.assertEqual(rows(self.same_everywhere("sort", "t.csv", "--key", "v:n:desc", ranks=(3,))),
                         [[str(i), str(v)] for i, v in sorted(known, key=lambda row: -row[1]) +
                          [row for row in table if row[1] in MARKS]])
        self.assertEqual(self.column("select", "t.csv", "--where", "v < 5"), [str(i) for i, v in known if v < 5])
        self.assertEqual(self.column("select", "t.csv", "--where", "v != 5"), [str(i) for i, v in known if v != 5])

    def test_and_where_a_time_is_needed_but_not_as_keys(self):
        self.file("t.csv", "k,t\nNA,NULL\nNA,2004-05-29\nNone,\\N\n")
        self.assertEqual(rows(self.output("count", "t.csv", "--key", "k,year(t)", "--max", "t")),
                         [["NA", "", "1", ""], ["NA", "2004", "1", "2004-05-29"], ["None", "", "1", ""]])
        self.assertEqual(self.column("select", "t.csv", "--where", "t < 2010-01-01", "--where", "k = NA"), ["NA"])

    def test_marks_that_are_named_replace_them_and_are_missing_everywhere(self):
        self.file("t.csv", "k,v\n?,-999\nNA,2\nNA,?\n")
        marks = ("--na", "-999", "--na", "?")
        self.assertEqual(rows(self.output("count", "t.csv", "--key", "k", "--sum", "v", *marks)),
                         [["NA", "2", "2"], ["", "1", ""]])
        self.assertEqual(self.records("select", "t.csv", *marks),
                         [{"k": None, "v": None}, {"k": "NA", "v": "2"}, {"k": "NA", "v": None}])
        self.assertRegex(self.error("count", "t.csv", "--key", "k", "--sum", "v"), r"t.csv:4: '\?'.*--na")
        self.assertIn("t.csv:3: 'NA'", self.error("count", "t.csv", "--key", "v", "--sum", "k", *marks))

    def test_missing_keys_match_nothing(self):
        self.file("l.csv", "k,a\n\\N,1\nNA,2\n?,3\n")
        self.file("r.csv", "k,b\n\\N,7\nNA,8\n?,9\n")
        join = ("join", "l.csv", "r.csv", "--on", "k")
        self.assertEqual(self.column(*join, ranks=(3,)), ["?", "NA"])
        self.assertEqual(self.column(*join, "--how", "anti"), ["\\N"])
        self.assertEqual(self.column(*join, "--na", "?"), ["NA", "\\N"])
        self.file("t.jsonl", '{"k":null}\n{"v":1}\n{"k":7}\n')
        self.assertEqual(self.column("join", "t.jsonl", "t.jsonl", "--on", "k"), ["7"])


class Types(ValueCase):
    def test_a_stated_type_is_kept_and_spells_the_key(self):
        self.file("t.csv", "i,d,b,t,s\n007,1.50,TRUE,29 May 2004 06:20:10.25 +0100,1\nNA,NA,,NULL,NA\n7.0,2,false,2004-05-29,2\n")
        types = ("--types", "i:integer,d:decimal", "--types", "b:boolean,T:time")
        self.assertEqual(self.records("select", "t.csv", *types), [
            {"i": 7, "d": 1.5, "b": True, "t": "2004-05-29T05:20:10.25Z", "s": "1"},
            {"i": None, "d": None, "b": None, "t": None, "s": "NA"},
            {"i": 7, "d": 2, "b": False, "t": "2004-05-29T00:00:00Z", "s": "2"}])
        self.assertEqual(rows(self.output("count", "t.csv", "--key", "i", "--sum", "i", "--sum", "d", *types)),
                         [["7", "2", "14", "3.5"], ["", "1", "", ""]])

    def test_a_typed_cell_that_becomes_text_stays_missing(self):
        self.file("t.jsonl", '{"v":1}\n{"v":null}\n{"v":""}\n')
        self.assertEqual(self.records("select", "t.jsonl", "--types", "v:text"), [{"v": "1"}, {"v": None}, {"v": ""}])

    def test_mistakes(self):
        self.file("t.csv", "a\n1\n1.5\n")
        self.assertRegex(self.error("select", "t.csv", "--types", "a:integer"), "t.csv:3: '1.5'.*--types")
        self.assertIn("no column is named 'b'", self.error("count", "t.csv", "--key", "a", "--types", "b:integer"))
        self.assertIn("integer, decimal", self.error("select", "t.csv", "--types", "a:int", code=2))
        self.assertIn("Save it to a file",
                      self.error("select", "-", "--format", "csv", "--types", "auto", stdin=b"a\n1\n", code=2))

    def test_auto_looks_at_every_cell(self):
        table = [[i - 5, i, i, "true", "2004-05-29", "NA", i] for i in range(900)]
        table[400][:3] = "NA", "2.50", "007"
        self.file("t.csv", as_csv("whole,part,zip,flag,day,none,stated", table))
        expected = [{"whole": None if whole == "NA" else whole, "part": float(part), "zip": str(zip_), "flag": True,
                     "day": day, "none": "NA", "stated": str(stated)} for whole, part, zip_, _, day, _, stated in table]
        for ranks in RANKS:
            self.assertEqual(self.records("select", "t.csv", "--types", "auto,stated:text", *TINY, ranks=ranks), expected)
        self.assertEqual(self.records("select", "t.csv", "--types", "auto", "--where", "whole = 0", "--columns", "zip"),
                         [{"zip": "5"}])

    def test_a_typed_column_sorts_by_its_type(self):
        pick = random.Random(2)
        table = [(f"r{i}", pick.choice(["NA", pick.randrange(-20, 120)]), pick.choice(["aa", "ab"])) for i in range(500)]
        self.file("t.csv", as_csv("id,v,w", table))
        self.output("select", "t.csv", "--types", "v:integer", "-o", "t.jsonl")
        for order, sign in (("v,w", 1), ("v:desc,w", -1)):
            expected = [[id, str(v).replace("NA", ""), w] for id, v, w in
                        sorted(table, key=lambda row: (row[1] == "NA", 0 if row[1] == "NA" else sign * row[1], row[2]))]
            for source in (("t.csv", "--types", "auto"), ("t.csv", "--types", "v:double"), ("t.jsonl",)):
                self.assertEqual(rows(self.same_everywhere("sort", *source, "--key", order, ranks=(3,))), expected, source)

    def test_json_has_numbers_before_text(self):
        self.file("t.jsonl", '{"v":"b"}\n{"v":10}\n{"v":"\\u0061"}\n{"v":9.5}\n{"v":"1"}\n')
        self.assertEqual(self.column("sort", "t.jsonl", "--key", "v"), ["9.5", "10", "1", "a", "b"])
        self.assertEqual(self.column("sort", "t.jsonl", "--key", "v", "--types", "v:text"), ["1", "10", "9.5", "a", "b"])

    def test_keys_of_different_formats_meet_by_their_text(self):
        self.file("r.csv", "k,b\n7,plain\n007,padded\n")
        self.output("select", self.file("l.jsonl", '{"k":7}\n'), "--types", "k:integer", "-o", "l.h5")
        for left in ("l.jsonl", "l.h5"):
            self.assertEqual(rows(self.output("join", left, "r.csv", "--on", "k")), [["7", "plain"]])

    def test_a_count_of_counts_has_names_that_differ(self):
        self.output("count", self.file("t.csv", "k\na\na\nb\n"), "--key", "k", "-o", "once.csv")
        self.output("count", "once.csv", "--key", "count", "-o", "twice.csv")
        self.assertEqual(self.output("sort", "twice.csv", "--key", "count:desc"), "count\tnew_count\n2\t1\n1\t1\n")


class Times(ValueCase):
    def test_sorts_and_tests_of_order(self):
        pick = random.Random(3)
        times = [(EPOCH + datetime.timedelta(days=17190, seconds=pick.randrange(10**6))).astimezone(
            datetime.timezone(datetime.timedelta(hours=pick.randrange(-9, 9)))) for _ in range(400)]
        spelled = [(f"{time:%d/%b/%Y:%H:%M:%S %z}", f"/{i}") for i, time in enumerate(times)]
        self.file("a.log", "".join(log_line(*row) for row in spelled))
        self.file("a.csv", as_csv("time,url", spelled))
        in_order = [f"/{i}" for i in sorted(range(400), key=times.__getitem__)]
        self.assertEqual(self.column("sort", "a.log", "--key", "time", "--columns", "url", ranks=RANKS), in_order)
        self.assertEqual(self.column("sort", "a.csv", "--key", "time:t", "--columns", "url"), in_order)
        late = [f"/{i}" for i, time in enumerate(times) if time >= EPOCH.replace(year=2017, month=2)]
        for name, test in (("a.log", "time >= 2017-02-01"), ("a.log", 'time >= "2017-02-01 00:00"'),
                           ("a.csv", "time >= 1 Feb 2017"), ("a.csv", "date(time) > 2017-01-31")):
            self.assertEqual(self.column("select", name, "--columns", "url", "--where", test), late, test)

    def test_fractions_count(self):
        self.file("t.csv", "k,t\nc,2004-05-29T06:20:10.5Z\nd,NA\na,2004-05-29T06:20:10Z\nb,2004-05-29T06:20:10.25Z\n")
        for key in (("t:t",), ("t", "--types", "t:time"), ("t", "--types", "auto")):
            self.assertEqual(self.column("sort", "t.csv", "--key", *key), ["a", "b", "c", "d"], key)
        self.assertEqual(self.column("select", "t.csv", "--where", "t > 2004-05-29T06:20:10Z"), ["c", "b"])

    def test_a_date_in_a_test_is_never_guessed(self):
        self.file("t.csv", "t\n31/01/2024\n02/02/2024\n")
        test = ("select", "t.csv", "--where", "t >= 01/02/2024")
        self.assertIn("ambiguous", self.error(*test, code=2))
        self.assertEqual(self.column(*test, "--time-format", "%d/%m/%Y"), ["02/02/2024"])

    def test_digits_that_may_be_a_date_are_refused(self):
        for cell, pattern, date in (("2023123123", "%Y%m%d%H", "2023-12-31"), ("081109", "%y%m%d", "2008-11-09")):
            args = ("select", self.file("t.csv", f"t\n{cell}\n"), "--columns", "date(t)")
            self.assertRegex(self.error(*args), f"t.csv:2: '{cell}'.*{pattern}.*--time-format")
            self.assertEqual(self.column(*args, "--time-format", pattern), [date])

    def test_a_column_has_one_unit(self):
        self.file("t.csv", as_csv("s,ms,mixed", [(1085811610, 1085811610000, 5 * 10**9 if i == 500 else 1085811610000)
                                                 for i in range(700)]))
        self.assertEqual(rows(self.output("count", "t.csv", "--key", "date(s),date(ms)")), [["2004-05-29", "2004-05-29", "700"]])
        args = ("count", "t.csv", "--key", "year(mixed)")
        messages = {self.error(*args, *TINY, ranks=ranks) for ranks in RANKS}
        self.assertEqual(len(messages), 1)
        self.assertRegex(messages.pop(), "t.csv: .*column mixed.*5000000000.*unix-ms")
        self.assertEqual(rows(self.output(*args, "--time-format", "unix-ms")), [["2004", "699"], ["1970", "1"]])


class Where(ValueCase):
    def test_a_column_is_no_value(self):
        self.file("t.csv", "a,b\n1,2\nb,3\n")
        self.file("t.jsonl", '{"a":1,"b":2}\n')
        for name, test, ranks in (("t.csv", "a < b", 3), ("t.csv", "year(a) = year(B)", 1), ("t.jsonl", "a != b", 1)):
            self.assertIn("two columns", self.error("select", name, "--where", test, code=2, ranks=ranks))
        self.assertIn("""'a = "b"'""", self.error("select", "t.csv", "--where", "a = b", code=2))
        self.assertEqual(self.column("select", "t.csv", "--where", 'a = "b"'), ["b"])
        self.assertEqual(self.column("select", self.file("n.csv", "1,5\n2,6\n"), "--no-header", "--where", "1 < 2"), ["1"])


class NearKeys(ValueCase):
    def warnings(self, left, right, *options, ranks=1):
        self.file("l.csv", as_csv("k,a", [(key, "x") for key in left]))
        self.file("r.csv", as_csv("k,b", [(key, "y") for key in right]))
        done = self.launch("join", "l.csv", "r.csv", "--on", "k", "-q", *options, ranks=ranks)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [line for line in done.stderr.splitlines() if "warning" in line]

    def test_a_pair_is_shown_and_the_hint_joins_it(self):
        for left, right in (("1", "1.0"), ("   44", "44"), ("007", "7.0"), ("1e+06", "1000000")):
            [warning] = self.warnings([left], [right, 5])
            self.assertRegex(warning.replace("+", "plus"), f"'{left}'.*'{right}'.*--types".replace("+", "plus"))
        self.assertEqual(self.column("join", "l.csv", "r.csv", "--on", "k", "--types", "k:integer"), ["1000000"])
        self.assertIn("'ann'", self.warnings(["ann"], ["ann "], "--how", "anti")[0])

    def test_the_pair_is_the_same_on_any_ranks(self):
        left, right = range(0, 9000, 7), [f"{i}.0" for i in range(9000)]
        [expected] = self.warnings(left, right)
        for ranks in RANKS:
            self.assertEqual(self.warnings(left, right, *TINY, ranks=ranks), [expected])

    def test_keys_that_meet_or_differ_are_no_cause(self):
        self.assertEqual(self.warnings(["007", "7", "1.50", "2", " a", ""], ["7", "007", "1.50", "3.0", " a", " "], ranks=2), [])


class RowValues(Case):
    program = "tests/row_values"

    def test_cells_by_name(self):
        self.file("a.csv", "N;User;when\n-7;ann;29.05.2004 06:20:10,25\nNA;bob;\n1e3;NA;1085811610\n")
        self.assertEqual(rows(self.same_everywhere("a.csv", ranks=(2,))),
                         [["ann", "-7", "1085811610250000"], ["bob", "-", "-"], ["NA", "1000", "1085811610000000"]])

    def test_mistakes_have_their_place(self):
        for row, message in (("1.5,a,", "t.csv:3: '1.5' in column n is not an integer"), ("x,a,", "t.csv:3: 'x' in column n"),
                             (f"{2**63},a,", "t.csv:3: .*64 bits"), ("1,a,soon", "t.csv:3: 'soon' in column when")):
            self.assertRegex(self.error(self.file("t.csv", f"n,user,when\n1,a,\n{row}\n")), message)
        self.assertRegex(self.error("t.csv", env={"COLUMN": "m"}), "t.csv: no column is named 'm'.*'user'")


if __name__ == "__main__":
    unittest.main()
