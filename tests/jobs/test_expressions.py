"""--let and --filter: against DuckDB on seeded random expressions, and against plain references."""

import csv
import io
import json
import math
import random
import unittest
from decimal import Decimal, localcontext

from harness import TINY, Case, rows
from references import needs_references, reference

WORDS = ["", "ab", "Abba", " x y ", "é👍z", "a,b,c", "b%", "straße", "x_y"]


class Expressions:
    """Draws expressions of each type that cannot fail, over the columns that table() makes."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def table(self, count):
        r = self.random
        makers = (lambda: r.randint(-50, 50), lambda: r.randint(0, 4), lambda: f"{r.randint(-9999, 9999) / 100:g}",
                  lambda: r.choice(WORDS), lambda: r.choice(WORDS), lambda: f"2004-0{r.randint(1, 9)}-{r.randint(10, 28)}")
        text = io.StringIO()
        csv.writer(text).writerows(["nijdstw", *([n, *("" if r.random() < 0.1 else make() for make in makers)] for n in range(count))])
        return text.getvalue()

    # In a form, {I} is an integer, {E} an exact number, {F} a double, {T} text and {B} a test.
    LEAVES = {"I": ["i", "j", "2", "7", "0", "(-3)"], "E": ["d", "d", "i", "1.5", "0.25"], "F": ["(i / 4)", "2.5e0", "(d / 8)"],
              "T": ["s", "t", "'ab'", "'b'", "','"], "B": ["(i > 0)", "true", "(w < '2004-05-15')", "(i < j)", "(s < t)", "(d >= i)"]}
    FORMS = {
        "I": ["({I} + {I} * {I})", "({I} - {I} - j)", "({I} // {I})", "({I} % {I})", "abs({I})", "length({T})", "(- {I})", "coalesce({I}, 5)",
              "if({B}, {I}, 1)", "least({I}, 3, {I})", "greatest({I}, -9)", "nullif({I}, 2)", "round({I} * 7, -1)",
              "case j when 1 then {I} when 2 then 4 end"],
        "E": ["({E} + {E})", "({E} * d)", "({I} - {E})", "round({E} * d, 1)", "floor({E} + d)", "ceil({E} - d)", "abs({E})", "({E} % 2.5)",
              "case when {B} then {E} when {B} then {I} else 0.5 end", "coalesce({E}, 0.0)", "greatest({E}, {E}, 1.25)"],
        "F": ["({E} / 3)", "sqrt(abs({F}))", "ln(abs({F}) + 1)", "log2(abs({I}) + 1)", "log10(abs({E}) + 2)", "pow({F}, 2)", "({F} * {E})",
              "exp(least({F}, 3))", "({F} - {F})", "round({I} / 8, 2)", "floor({I} / 3)", "({I} / 2 // 4)", "epoch(w)"],
        "T": ["({T} || {T})", "lower({T})", "upper({T})", "trim({T})", "trim({T}, 'ab')", "substr({T}, j + 1)", "substr({T}, 2, j + 0)",
              "replace({T}, {T}, 'q')", "split_part({T}, ',', j - 2)", "regexp_extract({T}, '(a)(.)', 2)", "regexp_replace({T}, 'b', '<\\0>')",
              "regexp_replace({T}, '[A-Z]', '', 'gi')", "coalesce({T}, 'none')", "if({B}, {T}, {T})", "nullif({T}, 'ab')", "('n' || {I})"],
        "B": ["({I} = {I})", "({E} <= {E})", "({E} <> {I})", "({I} / 4 > {I})", "({B} and {B} or {B})", "(not {B} and {B})", "({E} is null)",
              "({T} is not null)", "({I} between {I} and 9)", "({E} not between -5 and {I})", "({I} in (1, 2, -3, 7, 0))",
              "({I} not in (2, j, null))",
              "({T} in ('ab', 'b%', 'x', 'y'))", "({T} like '%b_%')", "({T} not like {T})", "({T} ilike 'AB%')", "({T} like '%!%' escape '!')",
              "starts_with({T}, {T})", "contains({T}, {T})", "regexp_matches({T}, '^a|z$')", "({T} >= {T})", "(month(w) = j)",
              "(w between date '2004-03-01' and date '2004-07-01' - 20)"]}

    def draw(self, kind, depth):
        if depth == 0 or self.random.random() < 0.1:
            return self.random.choice(self.LEAVES[kind])
        first, *rest = self.random.choice(self.FORMS[kind]).split("{")
        return first + "".join(self.draw(part[0], depth - 1) + part[2:] for part in rest)


def records(jsonl):
    return [json.loads(line, parse_float=Decimal) for line in jsonl.splitlines()]


def options(name, values):
    return [word for value in values for word in (name, value)]


class ExpressionCase(Case):
    def written(self, *args, **settings):
        self.output(*args, "-o", "out.jsonl", **settings)
        return (self.dir / "out.jsonl").read_text()

    def values(self, table, *expressions):
        """For each row of CSV, the cells that the expressions give."""
        lets = [f"v{i}={expression}" for i, expression in enumerate(expressions)]
        columns = ",".join(f"v{i}" for i in range(len(lets)))
        return rows(self.output("select", self.file("t.csv", table), *options("--let", lets), "--columns", columns))

    def passing(self, name, test, *more):
        return "".join(row[0] for row in rows(self.output("select", name, "--columns", "k", "--filter", test, *more)))


@needs_references
class AgainstDuckDb(ExpressionCase):
    TYPES = "{'n': 'BIGINT', 'i': 'BIGINT', 'j': 'BIGINT', 'd': 'DECIMAL(6,2)', 's': 'TEXT', 't': 'TEXT', 'w': 'DATE'}"

    def test_random_expressions(self):
        drawn = Expressions(14)
        self.file("t.csv", drawn.table(120))
        cases = [(kind, drawn.draw(kind, 1 + n % 3)) for n in range(90) for kind in "IEFTB"]
        expected = reference(self.dir, f"""
import duckdb
duckdb.sql("create table t as from read_csv('t.csv', columns={self.TYPES}, header=true)")
duckdb.sql("copy t to 't.parquet'")
result = duckdb.sql("select " + ", ".join(given) + " from t order by n").fetchall()""", [text for _, text in cases])
        lets = options("--let", (f"v{i}={text}" for i, (_, text) in enumerate(cases)))
        for source in (["t.csv"], ["t.csv", "--types", "i:integer,j:integer,d:decimal,w:date"], ["t.parquet"]):
            found = records(self.written("select", *source, *lets))
            self.assertEqual(len(found), len(expected))
            for i, (kind, text) in enumerate(cases):
                for record, row in zip(found, expected):
                    ours, theirs = record[f"v{i}"], row[i]
                    if ours is None or theirs is None or kind in "TB":
                        agrees = ours == theirs
                    elif kind == "F":
                        agrees = math.isclose(float(ours), float(theirs), rel_tol=1e-12, abs_tol=1e-12)
                    else:
                        agrees = Decimal(ours) == Decimal(str(theirs))
                    if not agrees:
                        self.fail(f"{source}: {text} is {ours!r}, not {theirs!r}, for {[record[name] for name in 'ijdstw']}")

    def test_statistics_and_dictionaries_lose_no_row(self):
        drawn = Expressions(15)
        self.file("t.csv", drawn.table(400))
        tests = ["i > 40", "i is null", "not (i <= 3 or d is null)", "i in (-50, 3, 4, 49)", "i not between -45 and 45", "j = 2 and s = 'ab'",
                 "s like 'a%' or i = 7", "i / 2 < -20", "coalesce(i, 99) > 48", "w >= '2004-09-20'",
                 "date(w) < '2004-01-20'", "year(w) is null", "year(w) >= 2004", *(drawn.draw("B", 2) for _ in range(6))]
        expected = reference(self.dir, f"""
import duckdb, pyarrow.parquet
duckdb.sql("create table t as from read_csv('t.csv', columns={self.TYPES}, header=true) order by i, n")
pyarrow.parquet.write_table(duckdb.sql("from t").fetch_arrow_table(), "t.parquet", row_group_size=3)
result = [[str(n) for n, in duckdb.sql("select n from t where " + test + " order by i, n").fetchall()] for test in given]""", tests)
        for test, numbers in zip(tests, expected):
            self.assertEqual(self.output("select", "t.parquet", "--columns", "n", "--filter", test).split()[1:], numbers, test)


class Values(ExpressionCase):
    def test_arithmetic_is_exact_at_any_scale_and_on_any_ranks(self):
        r = random.Random(3)

        def number():
            return Decimal(r.randint(-10**(digits := r.choice([2, 2, 2, 4, 9, 12])), 10**digits)).scaleb(-r.choice([0, 1, 2, 2, 2, 10]))

        pairs = [(number(), number()) for _ in range(700)]
        self.file("t.csv", "a,b\n" + "".join(f"{a:f},{b:f}\n" for a, b in pairs))
        found = self.same_everywhere("select", "t.csv", "--let", "x=a * (1 - b)", "--let", "y=a + b", "--filter", "a < b or a > 5",
                "--columns", "x,y")
        with localcontext() as context:
            context.prec = 80
            expected = [(a * (1 - b), a + b) for a, b in pairs if a < b or a > 5]
            self.assertEqual(rows(found), [[f"{(value + 0).normalize():f}" for value in row] for row in expected])
            [total] = rows(self.output("count", "t.csv", "--let", "x=a * b", "--let", "one=1", "--key", "one", "--sum", "x", "--sum", "a", ranks=3))
            self.assertEqual([Decimal(cell) for cell in total], [1, 700, sum(a * b for a, b in pairs), sum(a for a, _ in pairs)])

    def test_text_cells_compare_as_numbers_times_or_bytes(self):
        self.file("t.csv", "k,a,b\n1,9,10\n2,1 Feb 2004,2004-03-01\n3,9x,10\n4,,3\n5,007,7\n6,NA,7\n")
        for test, keys in (("a < b", "12"), ("a > b", "3"), ("a = b", "5"), ("a = 7", "5"), ("a != 7", "123"), ("a = '7'", ""), ("a is null", "4")):
            self.assertEqual(self.passing("t.csv", test), keys, test)

    def test_cells_are_read_as_their_file_spells_them(self):
        self.assertEqual(self.values("a;t\n1,5;29.05.2004\nNA;NA\n", "a * 2", "trim(a) + 1", "year(t) - 2000", "t < '2005-01-01'", "coalesce(a, 0)"),
                         [["3", "2.5", "4", "true", "1.5"], ["", "", "", "", "0"]])

    def test_edited_text_keeps_its_decimal_mark(self):
        self.file("t.csv", "k;p;n\nx;1.234 €;1,125\ny;2,125 €;2,5\n")
        for text, total in (("replace(p, ' €', '')", "1236.125"), ("regexp_replace(upper(p), '[ €]', '', 'g')", "1236.125"),
                            ("'-' || n", "-3.625"), ("replace(n, ',', '.')", "3.625"), ("(n * 1) || ''", "3.625")):
            found = self.output("count", "t.csv", "--decimal", "comma", "--let", f"v={text}", "--let", "w=v + 0", "--sum", "v,w")
            self.assertEqual(rows(found), [["2", total, total]], text)
        self.assertIn("'1.125' in column v is ambiguous", self.error(
            "count", "t.csv", "--decimal", "comma", "--let", "v=if(k = 'y', n, replace(n, ',', '.'))", "--sum", "v"))
        self.output("select", "t.csv", "--types", "n:decimal", "--decimal", "comma", "-o", "t.parquet")
        self.assertEqual(rows(self.output("count", "t.parquet", "--decimal", "comma", "--let", "v=trim(n)", "--sum", "v")), [["2", "3.625"]])

    def test_text_that_is_made_of_a_json_number_keeps_its_point(self):
        self.file("t.jsonl", '{"k":1,"a":1.125}\n{"k":2,"a":"2,5"}\n{"k":3,"a":"1.000"}\n{"k":4}\n')
        job = ("count", "t.jsonl", "--decimal", "comma")
        for text, total in (("replace(a, 'x', 'y')", "1003.625"), ("regexp_replace(upper(a), 'X', '')", "1003.625"),
                            ("'-' || trim(a)", "-1003.625"), ("substr(a, 1, 9)", "1003.625"), ("regexp_extract(a, '.*')", "1003.625"),
                            ("split_part(a, '.', 1)", "4.5"), ("coalesce(a, '2.000')", "3003.625"),
                            ("if(k = 1, '2.000', lower(a))", "3002.5"), ("trim(if(k < 9, a, '0'))", "1003.625")):
            found = self.output(*job, "--let", f"v={text}", "--let", "w=v + 0", "--sum", "v,w")
            self.assertEqual(rows(found), [["4", total, total]], text)
        self.assertEqual(rows(self.output(*job, "--filter", "trim(a) < 2")), [["1"]])
        self.assertEqual(rows(self.output(*job, "--filter", "'v' || a = 'v' || '1.125'")), [["1"]])
        for asked in (("--sum", "a"), ("--filter", "a + 0 > 0"), ("--filter", "trim(a) + 0 > 0")):
            self.assertIn("'1.125' in column a is ambiguous", self.error(*job, "--types", "a:text", *asked))

    def test_least_and_greatest_pass_over_marks(self):
        self.assertEqual(self.values("a,b\nNA,3\nNA,2004-05-29\nNA,\nNA,DE\n", "least(a, b)", "least(b, a)", "greatest(a, b)", "greatest(b, a)"),
                         [["3"] * 4, ["2004-05-29"] * 4, ["NA"] * 4, ["DE", "DE", "NA", "NA"]])

    def test_a_branch_that_is_not_taken_raises_nothing(self):
        is_number = "regexp_matches(a, '^[0-9]+$')"
        self.assertEqual(
            self.values("a,b\n4,\nx,1\n", f"if({is_number}, a * a, -1)", f"case when not {is_number} then 0 else sqrt(a) end",
                        "coalesce(b, a + 1)", f"{is_number} and a > 3", f"not {is_number} or a > 9"),
            [["16", "2", "5", "true", "false"], ["-1", "0", "1", "false", "true"]])
        # Nor does a column that no one needs, or a row that is left out.
        self.assertEqual(self.output("select", "t.csv", "--let", "x=a + 1", "--columns", "a"), "a\n4\nx\n")
        self.assertEqual(self.output("select", "t.csv", "--let", "x=a + 1", "--where", "a != x1", "--filter", is_number, "--columns", "x"), "x\n5\n")

    def test_an_error_in_a_row_has_its_line(self):
        self.file("t.csv", "a\n" + "4\n" * 900 + "-4\nx\n")
        for let, message in (("sqrt(a)", "t.csv:902: -4 has no square root, in --let"), ("a + 1", "t.csv:903: 'x' in column a is not a number"),
                             ("length(a) * 10000000000000000000", "t.csv:902: .*64 bits"), ("(a + 0) * " + "9" * 38, "t.csv:2: .*38 digits")):
            self.assertRegex(self.error("select", "t.csv", "--let", f"y={let}", "-o", "o.csv", *TINY, ranks=2), message)
        self.assertEqual(len(rows(self.output("select", "t.csv", "--filter", "sqrt(a) > 0", "--skip-bad"))), 900)
        self.assertIn("would grow", self.error("select", "t.csv", *options("--let", ["a=a || a"] * 40)))

    def test_a_mistake_is_refused_at_its_place(self):
        self.file("t.csv", "a,b\n")
        for test, message in (
                ("a + * b", r"character 5 \('\* b'\): expected a value"), ("(a < b", "at its end: expected '\\)'"),
                ("a = 'x", "character 5.*never closed"),
                ("é < foo(a)", "character 5.*no function is named 'foo'"), ("substr(a) = b", r"substr\(text, start"), ("a + 1", "a test.*decimal"),
                ("a + 'x' > 1", "character 5.*'x' is not one"), ("regexp_matches(a, '(')", "character 19.*regular expression"),
                ("1 < a < 3", "chain"),
                ("a > 2004-05-29", "needs quotes"), ("(" * 600 + "a" + ")" * 600, "500 levels"), ("a" + " + 1" * 600 + " > 0", "500 levels")):
            self.assertRegex(self.error("select", "t.csv", "--filter", test, code=2), message)
        self.assertIn("NAME=EXPRESSION", self.error("select", "t.csv", "--let", "a >= b", code=2))
        self.assertIn("500 levels", self.error("select", "t.csv", *options("--let", ["a=a + 1"] * 600), code=2))
        self.assertRegex(self.error("count", "t.csv", "--key", "a", "--let", "x=a + c", ranks=2), "character 7.*no column is named 'c'")
        self.assertIn("--filter 'a < b'", self.error("select", "t.csv", "--where", "a < b", code=2))


class Commands(ExpressionCase):
    def test_a_computed_column_is_like_any_other(self):
        self.file("t.csv", "k,n,t\na,10,2004-05-29\nb,2,2005-01-01\n")
        self.assertEqual(self.output("sort", "t.csv", "--let", "m=n * 2", "--let", "N=m + 1", "--let", "t=t || ' 07:00'", "--key", "n"),
                         "k\tn\tt\tm\nb\t5\t2005-01-01 07:00\t4\na\t21\t2004-05-29 07:00\t20\n")
        self.assertEqual(rows(self.output("count", "t.csv", "--let", "u=t || ' 07:00'", "--let", "m=n * 2", "--key", "hour(u)",
                "--where", "m > 5")), [["07", "1"]])
        self.assertEqual(self.written("select", "t.csv", "--let", "i=length(k)", "--let", "b=n > 5", "--let", "y=year(t)", "--let", "s=i",
                "--let", "z=null",
                                      "--types", "y:integer,s:text", "--columns", "i,b,y,s,z", "--filter",
                                      "b"), '{"i":1,"b":true,"y":2004,"s":"1","z":null}\n')
        self.assertEqual(rows(self.output("wordcount", self.file("w.txt", "a b\nc\n"), "--column", "line",
                "--filter", "length(line) > 1")), [["a", "1"], ["b", "1"]])

    def test_types_reach_typed_files(self):
        self.file("t.csv", "n\n3\n")
        for name in ("o.h5", "o.parquet"):
            self.output("select", "t.csv", "--let", "i=length(n)", "--let", "f=n / 2", "--let", "b=n > 1", "--columns", "i,f,b", "-o", name)
            self.assertEqual(self.written("select", name), '{"i":1,"f":1.5,"b":true}\n')

    def test_time_functions_pass_over_row_groups(self):
        # The first file's row is a bad record if it is read.
        for name, row in (("a", "-1,1969-12-31,1969-12-31T23:59:59.5Z"),
                          ("b", "1,1970-01-01,1970-01-01T00:00:00Z\n2,1972-02-01,1972-02-01T10:00:00Z")):
            self.output("select", self.file("t.csv", f"k,d,t\n{row}\n"), "-o", f"{name}.parquet")
        for test, keys in (("year(d) > 1969", "12"), ("year(t) = 1971", ""), ("year(t) = '1972'", "2"), ("date(t) >= '1970-01-01'", "12"),
                           ("yearmonth(d) = '1970-01'", "1")):
            self.assertEqual(self.passing("a.parquet", f"sqrt(k) > 0 and {test}", "b.parquet"), keys, test)
        self.assertEqual(self.passing("a.parquet", "second(t) = '1969-12-31T23:59:59Z'", "b.parquet"), "-1")

    def test_a_json_record_stays_as_it_is_written(self):
        lines = ['{"z": 1.50, "u": {"n": 2, "x": "},"}, "s": ""}', '{"u":{"n":0}}', '{"x" : [1, 2] ,"u":{"n":3}}']
        self.file("t.jsonl", "\n".join(lines) + "\n")
        self.assertEqual(self.written("select", "t.jsonl", "--filter", "u.n > 1").splitlines(), [lines[0], lines[2]])
        self.assertEqual(self.written("select", "t.jsonl", "--let", "x=u.n * 2", "--let", "e=s is null").splitlines(), [
            lines[0][:-1] + ',"x":4,"e":false}', '{"u":{"n":0},"x":0,"e":true}', '{"x" : 6 ,"u":{"n":3},"e":true}'])
        self.assertEqual([row[0] for row in rows(self.output("select", "t.jsonl", "--let", "z=u.n + 1"))], ["3", "1", "4"])
        self.assertIn("no column is named 'typo'", self.error("select", "t.jsonl", "--filter", "typo > 1", "-o", "o.jsonl"))

    def test_each_side_of_a_join_has_its_own(self):
        self.file("l.csv", "a\n1\n2\n3\n")
        self.file("r.csv", "b\n2\n4\n6\n")
        self.assertEqual(rows(self.output("join", "l.csv", "r.csv", "--left-let", "k=a * 2", "--right-let", "k=b", "--on", "k", "--filter", "k > 2",
                                          "--right-filter", "b < 6", ranks=2)), [["2", "4", "4"]])

    def test_links_are_filtered_and_weighed(self):
        links = [(i % 7, i * i % 11) for i in range(60)]
        self.file("all.txt", "".join(f"{a} {b}\n" for a, b in links))
        self.file("some.txt", "".join(f"{a} {b}\n" for a, b in links if a < b))
        self.file("weighed.txt", "".join(f"{a + 1} {b} {b + 1}\n" for a, b in links))
        self.assertEqual(self.output("pagerank", "all.txt", "--filter", '"1" < "2"', ranks=2), self.output("pagerank", "some.txt"))
        self.assertEqual(self.output("pagerank", "all.txt", "--let", 'w="2" + 1', "--let", 'source="1" + 1', "--weight", "w"),
                         self.output("pagerank", "weighed.txt", "--weight", "3"))

    def test_a_checkpoint_belongs_to_its_expressions(self):
        self.file("t.csv", "source,target\n1,2\n2,1\n3,1\n")
        for job in (("count", "t.csv", "--key", "source"), ("pagerank", "t.csv")):
            self.output(*job, "--filter", "source < 3", "--checkpoint", job[0])
            done = self.launch(*job, "--filter", "source < 4", "--checkpoint", job[0])
            self.assertTrue("--filter" in done.stderr if done.returncode else len(rows(done.stdout)) == 3, done.stderr)


if __name__ == "__main__":
    unittest.main()
