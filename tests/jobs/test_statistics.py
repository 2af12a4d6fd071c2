"""count's statistics are exact: they agree with fractions, and with DuckDB, at any ranks and budget."""

import csv
import io
import json
import math
import random
import struct
import unittest
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

import h5py
import numpy

from harness import TINY, Case, rows
from meter import MeterCase
from peaks import PeakCase
from references import needs_references, reference

FRACTIONS = ("0", "0.001", "0.25", "0.9", "0.333333333333333333", "1")
EVERY = ("--sum", "x,y", "--min", "x", "--max", "x", "--mean", "x", "--median", "x,y",
         "--quantile", ",".join(f"x:{fraction}" for fraction in FRACTIONS),
         "--sd", "x,y", "--corr", "x:y", "--distinct", "x,tag")
NAMES = ["count", "sum_x", "sum_y", "min_x", "max_x", "mean_x", "median_x", "median_y", "p0_x", "p0.1_x", "p25_x", "p90_x",
         "p33.3333333333333333_x", "p100_x", "sd_x", "sd_y", "corr_x_y", "distinct_x", "distinct_tag"]
ROUNDED = ("mean", "sd", "corr")

# Each takes another path through the reading, the sums and the ordering.
SPELLINGS = {
    "digits": lambda rng: str(rng.randrange(10 ** rng.randint(1, 8))),
    "few": lambda rng: rng.choice(("-1", "0", "-0.0", "2", "2.00", ".5")),
    "short": lambda rng: f"{rng.uniform(-99, 99):.{rng.randrange(3)}f}",
    "long": lambda rng: f"{rng.uniform(-1, 1) * 10 ** rng.randrange(9):.{rng.randrange(9)}f}",
    "word": lambda rng: str(rng.choice((1, -1)) * (2 ** 55 + rng.randint(-3, 3)) // rng.choice((1, 1, 2, 10))),
    "double": lambda rng: repr(rng.gauss(0, 1) * 10 ** rng.randint(-25, 35)),
    "close": lambda rng: f"{rng.choice('+-')}12345678901234567890123456.{rng.randrange(10 ** rng.randint(1, 12))}",
    "far": lambda rng: f"{rng.randint(-99, 99)}e{rng.randint(-140, 140)}",
}


def random_rows(seed, count, spellings, groups=40):
    """Rows of key, tag, x and y. Half have one key, and the spelling changes now and then."""
    rng = random.Random(seed)
    keys = ["", "a key that is longer than a slot", *(f"k{n}" for n in range(groups))]
    made = []
    for n in range(count):
        if n % 300 == 0:
            spell = SPELLINGS[rng.choice(spellings)]
        key = "hot" if rng.random() < 0.5 else keys[int(len(keys) * rng.random() ** 3)]
        # A row of nothing but empty cells would be a blank line.
        made.append([key, rng.choice(("" if key else "c", "a", "b", "NA")), *("" if rng.random() < 0.1 else spell(rng) for _ in "xy")])
    return made


def as_csv(table):
    return "key,tag,x,y\n" + "".join(",".join(row) + "\n" for row in table)


def nearest_root(square):
    shift = 800
    root = math.isqrt((square.numerator << 2 * shift) // square.denominator)
    return float(Fraction(2 * root + (Fraction(root, 1 << shift) ** 2 != square), 2 << shift))


def quantile(ordered, fraction):
    place, weight = divmod(Fraction(fraction) * (len(ordered) - 1), 1)
    return ordered[place] + (weight and weight * (ordered[place + 1] - ordered[place])) if ordered else None


def spread(xs, ys):
    return len(xs) * sum(x * y for x, y in zip(xs, ys)) - sum(xs) * sum(ys)


def deviation(xs):
    return nearest_root(spread(xs, xs) / (len(xs) * (len(xs) - 1))) if len(xs) > 1 else None


def correlation(xs, ys):
    apart, together = spread(xs, xs) * spread(ys, ys), spread(xs, ys)
    return (-1 if together < 0 else 1) * nearest_root(together ** 2 / apart) if apart else None


def statistics(group):
    """The cells of NAMES for these rows."""
    xs, ys = (sorted(Fraction(row[column]) for row in group if row[column]) for column in (2, 3))
    pairs = [[Fraction(row[column]) for row in group if row[2] and row[3]] for column in (2, 3)]
    return [len(group), sum(xs) if xs else None, sum(ys) if ys else None, min(xs, default=None), max(xs, default=None),
            float(sum(xs) / len(xs)) if xs else None, quantile(xs, "0.5"), quantile(ys, "0.5"),
            *(quantile(xs, fraction) for fraction in FRACTIONS), deviation(xs), deviation(ys), correlation(*pairs),
            *(len({row[column] for row in group} - {""}) for column in (2, 1))]


def expected_result(table, key_cells):
    groups = defaultdict(list)
    for row in table:
        groups[tuple(row[:key_cells])].append(row)
    return [[*key, *statistics(group)] for key, group in sorted(groups.items(), key=lambda pair: (-len(pair[1]), pair[0]))]


def parsed(tsv):
    header, *cells = csv.reader(io.StringIO(tsv), delimiter="\t")
    first = header.index("count")
    assert header[first:] == NAMES, header
    return [[*row[:first], *((float if name.startswith(ROUNDED) else Fraction)(cell) if cell else None
                             for name, cell in zip(NAMES, row[first:]))] for row in cells]


class AgainstFractions(Case):
    def test_each_spelling(self):
        for seed, spelling in enumerate(SPELLINGS):
            table = random_rows(seed, 900, [spelling])
            self.file("t.csv", as_csv(table))
            self.assertEqual(parsed(self.output("count", "t.csv", "--key", "key", *EVERY)), expected_result(table, 1), spelling)

    def test_mixed_spellings_everywhere(self):
        table = random_rows(20, 5000, list(SPELLINGS), groups=400)
        self.file("t.csv", as_csv(table))
        for key, cells, ranks in ((("--key", "key"), 1, (1, 2, 3, 7)), (("--key", "key,tag"), 2, (3,)), ((), 0, (1, 3))):
            found = self.same_everywhere("count", "t.csv", *key, *EVERY, ranks=ranks)
            self.assertEqual(parsed(found), expected_result(table, cells), key)

    def test_a_pipe_is_read_once(self):
        table = random_rows(21, 500, ["short"])
        self.assertEqual(parsed(self.output("count", "-", "--format", "csv", "--key", "key", *EVERY, stdin=as_csv(table).encode())),
                         expected_result(table, 1))

    def test_a_bad_row_is_left_out_of_every_measure(self):
        table = random_rows(22, 600, ["short"])
        bad = [[key, "only here", "7777", "1-2"] for key in ("hot", "no other row")]
        self.file("t.csv", as_csv(table[:300] + bad + table[300:]))
        self.assertIn("t.csv:302: \"1-2\" in column y is not a number", self.error("count", "t.csv", *EVERY).replace("'", '"'))
        found = self.same_everywhere("count", "t.csv", "--key", "key", *EVERY, "--skip-bad", ranks=(2,))
        self.assertEqual(parsed(found), expected_result(table, 1))

    def test_text_that_is_nearly_a_number(self):
        nearly = ["-", ".", "-.", "1..2", "1.2.3", "--1", "1-", "1/2", "1:2", "é", "1.2345678.9", "12345678-9", "1234567890x"]
        for usual in ("1", "1.5", "1234567.125"):
            self.file("t.csv", "k,x\n" + f"a,{usual}\n" * 1000 + "".join(f"a,{text}\n" for text in nearly))
            self.assertEqual(rows(self.output("count", "t.csv", "--sum", "x", "--skip-bad")), [["1000", str(int(1000 * float(usual)))]])

    def test_resuming_on_other_ranks(self):
        table = random_rows(23, 4000, list(SPELLINGS))
        self.file("t.csv", as_csv(table))
        for key, cells in ((("--key", "key"), 1), ((), 0)):
            job = ("count", "t.csv", *key, *EVERY, "--checkpoint", "state.h5", "--split-size", "4K", "--checkpoint-every", 5)
            obstacle = self.dir / self.file("state.part3.h5", "in the way")
            self.assertIn(obstacle.name, self.launch(*job, ranks=2).stderr)
            obstacle.unlink()
            # The first run goes on from within the input, and the second finds every stage saved.
            for ranks, more in ((3, ("--keep-checkpoint",)), (1, ())):
                done = self.launch(*job, *more, ranks=ranks)
                self.assertIn("resumed from state.h5", done.stderr)
                self.assertEqual(parsed(done.stdout), expected_result(table, cells))


class UsersJob(Case):
    def test_a_function_makes_the_keys(self):
        table = random_rows(24, 1500, ["short", "double"])
        self.file("t.csv", as_csv(table))
        self.file("cut.csv", as_csv([[row[0][:2], *row[1:]] for row in table if row[0]]))
        expected = self.output("count", "cut.csv", "--key", "key", "--median", "x", "--quantile", "x:0.9", "--sd", "x",
                               "--corr", "x:y", "--distinct", "tag")
        self.program = "tests/measured"
        self.assertEqual(rows(self.same_everywhere("t.csv", "--skip-bad", ranks=(3,))), sorted(rows(expected)))


class Edges(Case):
    def test_no_key_gives_one_row(self):
        self.file("t.csv", "x,y\n1,\n2,\n4,\n")
        self.assertEqual(self.same_everywhere("count", "t.csv", ranks=(2,)), "count\n3\n")
        measures = ("--sum", "x", "--min", "x", "--median", "x", "--sd", "x", "--corr", "x:y", "--distinct", "x")
        self.assertEqual(rows(self.output("count", "t.csv", *measures)), [["3", "7", "1", "2", "1.5275252316519468", "", "3"]])
        self.file("header.csv", "x,y\n")
        for source in (("header.csv",), ("t.csv", "--where", "x > 9"), (self.file("empty.csv", ""),)):
            self.assertEqual(rows(self.same_everywhere("count", *source, *measures, ranks=(3,))), [["0", "", "", "", "", "", "0"]])
        self.assertEqual(self.output("count", "header.csv"), "count\n0\n")
        self.assertEqual(self.output("count", "header.csv", "--key", "x", "--median", "y"), "x\tcount\tmedian_y\n")

    def test_mistakes(self):
        self.file("t.csv", "x,y\n1e400,2\n-1e400,3\n")
        for option, value, said in (("--quantile", "x", "COLUMN:0.9"), ("--quantile", "x:90", "90th percentile as 0.9"),
                                    ("--quantile", "x:-0.1", "from 0 to 1"), ("--quantile", "x:1e-19", "18 decimals"),
                                    ("--corr", "x", "A:B"), ("--corr", "x:y,", "A:B")):
            self.assertIn(said, self.error("count", "t.csv", option, value, code=2))
        self.assertIn("too large for a double", self.error("count", "t.csv", "--sd", "x"))

    def test_names_in_quotes(self):
        self.file("t.csv", '"a:b","c,d"\n1,4\n3,2\n')
        self.assertEqual(self.output("count", "t.csv", "--corr", '"a:b":"c,d"', "--quantile", '"a:b":.5,"c,d":1'),
                         "count\tp50_a:b\tp100_c,d\tcorr_a:b_c,d\n2\t2\t4\t-1\n")

    def test_extremes_keep_their_types(self):
        self.file("t.csv", "i,f,d,t\n18446744073709551615,0.5,2004-05-29,2004-05-29T06:20:10.25Z\n3,2,2001-01-01,2004-05-29T06:20:10Z\n")
        job = ("count", "t.csv", "--types", "i:integer,f:double,d:date,t:time", "--min", "i,f,d,t", "--max", "i,t")
        self.assertEqual(list(json.loads(self.output(*job, "-o", "o.jsonl") or (self.dir / "o.jsonl").read_text()).values()),
                         [2, 3, 0.5, "2001-01-01", "2004-05-29T06:20:10Z", 2 ** 64 - 1, "2004-05-29T06:20:10.25Z"])
        self.output(*job, "-o", "o.h5")
        with h5py.File(self.dir / "o.h5") as file:
            self.assertEqual([file[name].dtype.kind for name in ("min_i", "min_f")], ["i", "f"])

    def test_floats_count_as_their_shortest_digits(self):
        rng = random.Random(30)
        makers = (lambda: round(rng.uniform(-100, 100), 2), lambda: round(rng.uniform(0, 1e9), rng.randrange(9)), rng.random,
                  lambda: float(rng.randrange(10 ** 17)), lambda: struct.unpack("f", struct.pack("f", rng.random()))[0])
        values = numpy.array([make() for make in makers for _ in range(1500)])
        for kind in ("f8", "f4"):
            column = values.astype(kind)
            with h5py.File(self.dir / "t.h5", "w") as file:
                file["key"], file["x"] = numpy.arange(len(column)) // 500, column
            found = rows(self.output("count", "t.h5", "--key", "key", "--sum", "x", "--median", "x"))
            for key, _, total, median in found:
                group = sorted(Fraction(Decimal(str(value))) for value in column[500 * int(key):][:500])
                self.assertEqual([Fraction(total), Fraction(median)], [sum(group), quantile(group, "0.5")], (kind, key))


class OneHotGroup(PeakCase, MeterCase):
    def test_it_stays_within_the_budget(self):
        count = 3_000_000
        self.file("t.csv", "x\n" + "".join(f"{n * 7919 % count}\n" for n in range(count)))
        # Each column's values alone take 24 MB.
        self.assertEqual(rows(self.fits(4, "count", "t.csv", "--median", "x", "--quantile", "x:0.1", "--distinct", "x")),
                         [[str(count), "1499999.5", "299999.9", str(count)]])

    def test_its_values_stay_on_their_ranks(self):
        count = 300_000
        self.file("t.csv", "k,x\n" + "".join(f"{'hot' if n % 100 else n % 700},{n * 7919 % count}\n" for n in range(count)))
        job = ("count", "t.csv", "--key", "k", "--median", "x")
        ranks = self.metered(*job, "--split-size", "16K", ranks=4)
        self.assertEqual(ranks.stdout, self.output(*job, *TINY))
        self.assertLess(max(rank.bytes_received for rank in ranks), count)


DUCKDB = """
import duckdb
columns = ("count(*), sum(x), sum(y), min(x), max(x), avg(x), median(x::double), median(y::double), "
           + "".join(f"quantile_cont(x::double, {fraction}::double), " for fraction in given["fractions"])
           + "stddev_samp(x), stddev_samp(y), corr(x, y), count(distinct text), count(distinct tag)")
result = []
for name, keys in given["jobs"]:
    duckdb.sql("create or replace table t as select coalesce(key, '') as key, tag, x as text, x::decimal(38, 9) as x, "
               f"y::decimal(38, 9) as y from read_csv('{name}', all_varchar=true)")
    result.append(duckdb.sql(f"select {'key, ' * keys}{columns} from t group by all order by count(*) desc{', key' * keys}").fetchall())
"""


@needs_references
class AgainstDuckDb(Case):
    def test_random_tables(self):
        jobs = [(self.file(f"t{seed}.csv", as_csv(random_rows(seed, 2000, ["digits", "few", "short", "long"], groups=150))), seed % 3 > 0)
                for seed in range(40, 46)]
        for (name, keys), expected in zip(jobs, reference(self.dir, DUCKDB, {"jobs": jobs, "fractions": FRACTIONS})):
            found = parsed(self.output("count", name, *(("--key", "key") if keys else ()), *EVERY, ranks=2))
            self.assertEqual([row[:keys] for row in found], [row[:keys] for row in expected])
            for ours, theirs in zip(found, expected):
                for column, our, their in zip(NAMES, ours[keys:], theirs[keys:]):
                    if their is None or math.isnan(float(their)):
                        self.assertIsNone(our, (name, ours[0], column))
                    elif isinstance(their, float):
                        self.assertTrue(math.isclose(our, their, rel_tol=1e-9, abs_tol=1e-7), (name, ours[0], column, our, their))
                    else:
                        self.assertEqual(our, Fraction(their), (name, ours[0], column))


PARQUET = """
import pyarrow, pyarrow.csv, pyarrow.parquet
types = {"key": pyarrow.string(), "tag": pyarrow.string(), "x": pyarrow.float64(), "y": pyarrow.decimal128(15, 2)}
table = pyarrow.csv.read_csv("t.csv", convert_options=pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True))
pyarrow.parquet.write_table(table, "groups.parquet", row_group_size=700)
# Its dictionaries fill up, and the rest of each column is plain.
pyarrow.parquet.write_table(table, "fallback.parquet", dictionary_pagesize_limit=2000, data_page_size=500, write_batch_size=100)
"""


@needs_references
class FromParquet(Case):
    def test_keys_in_dictionaries_and_typed_cells(self):
        rng = random.Random(50)
        table = [[key, tag, x and repr(rng.choice((round(rng.uniform(1, 99), 3), float(x))) + 0.0), y]
                 for key, tag, x, y in random_rows(50, 6000, ["short"], groups=1000)]
        self.file("t.csv", as_csv(table))
        reference(self.dir, PARQUET)
        for key, cells in ((("--key", "key"), 1), (("--key", "key,tag"), 2), ((), 0)):
            expected = expected_result(table, cells)
            for name in ("groups.parquet", "fallback.parquet"):
                self.assertEqual(parsed(self.output("count", name, *key, *EVERY)), expected, (name, key))
        self.same_everywhere("count", "groups.parquet", "--key", "key", *EVERY, ranks=(3,))
        job = ("--key", "tag,key,tag", "--sum", "y", "--where", "x > 0")
        self.assertEqual(self.output("count", "groups.parquet", *job), self.output("count", "t.csv", *job))


if __name__ == "__main__":
    unittest.main()
