"""sort --top, select --limit, outer joins and join --columns, against plain Python and DuckDB."""

import collections
import csv
import decimal
import gzip
import itertools
import json
import math
import os
import random
import subprocess
import unittest

import h5py

from harness import ENVIRONMENT, TINY, command, rows
from meter import MIB, MeterCase
from peaks import PeakCase
from references import needs_references, reference
from test_table_jobs import HEADER, TABLE, TableCase, as_csv, random_table

# RANKFOLD_SEEDS=100-400 draws more.
FIRST_SEED, LAST_SEED = map(int, os.environ.get("RANKFOLD_SEEDS", "1-6").split("-"))
SEEDS = range(FIRST_SEED, LAST_SEED + 1)


def top_of_groups(table, count, group, order):
    ordered = sorted(table, key=lambda row: (group(row), order(row)))
    return [row for _, members in itertools.groupby(ordered, group) for row in itertools.islice(members, count)]


def amount_descending(row):
    return not row[3], -decimal.Decimal(row[3] or 0)


def outer_join(left, right):
    """Of rows of an id and a key."""
    matches = collections.defaultdict(list)
    for name, key in right:
        matches[key].append(name)
    left_keys = {key for _, key in left if key}
    pairs = [[name, key, match] for name, key in left for match in (key and matches.get(key)) or [""]]
    pairs += [["", key, name] for name, key in right if key not in left_keys]
    return sorted(pairs, key=lambda row: (not row[0] and not row[1], row[1]))


class Top(TableCase):
    def setUp(self):
        super().setUp()
        self.file("t.csv", as_csv(HEADER, TABLE))

    def test_the_first_rows_of_the_sort(self):
        for count, ranks in ((0, ()), (7, (2, 7)), (900, (3,)), (5000, ())):
            self.assertEqual(self.table("sort", "t.csv", "--key", "key", "--top", count, ranks=ranks)[1:],
                             sorted(TABLE, key=lambda row: row[1])[:count])
        self.assertEqual(self.table("sort", "t.csv", "--key", "amount:n:desc", "--top", 30)[1:], sorted(TABLE, key=amount_descending)[:30])

    def test_the_first_rows_of_each_group(self):
        for count, ranks in ((0, ()), (1, (1,)), (2, (2, 3, 7)), (60, (3,)), (2 ** 62, ())):
            self.assertEqual(self.table("sort", "t.csv", "--key", "amount:n:desc", "--top", count, "--by", "key", ranks=ranks)[1:],
                             top_of_groups(TABLE, count, lambda row: row[1], amount_descending))
        self.assertEqual(self.table("sort", "t.csv", "--key", "amount,id", "--top", 3, "--by", "tag,key", "--columns", "id")[1:],
                         [row[:1] for row in top_of_groups(TABLE, 3, lambda row: (row[2], row[1]), lambda row: (row[3], row[0]))])

    def test_drawn_groups_and_ties(self):
        for seed in SEEDS:
            pick = random.Random(seed)
            groups, values, count = pick.choice([1, 5, 300, 5000]), pick.choice([1, 4, 10 ** 6]), pick.choice([1, 2, 9, 400])
            starts = ["x" * pick.choice([0, 12, 300]) for _ in range(2)]
            table = [[str(n), f"{starts[0]}{pick.randrange(groups)}", f"{starts[1]}{pick.randrange(values)}"] for n in range(4000)]
            self.file("d.csv", as_csv(["id", "g", "v"], table))
            with self.subTest(seed=seed):
                found = self.table("sort", "d.csv", "--key", "v", "--top", count, "--by", "g", ranks=(pick.choice([1, 2, 3]),))
                self.assertTrue(found[1:] == top_of_groups(table, count, lambda row: row[1], lambda row: row[2]))

    def test_numbers_that_a_double_cannot_tell_apart_and_those_that_are_none(self):
        pick = random.Random(4)
        numbers = ["", "NA", "0", "-0.0", "1e400", "2e400", "-1e-400", *(f"{sign}{10 ** 20 + n}" for sign in "+-" for n in range(300))]
        self.file("n.csv", as_csv(["id", "g", "v"], [[n, n % 40, pick.choice(numbers[:pick.choice([7, 999])])] for n in range(4000)]))
        with h5py.File(self.dir / "n.h5", "w") as file:
            file["id"], file["g"] = list(range(4000)), [n % 40 for n in range(4000)]
            for name, kind in (("double", "f8"), ("float", "f4")):
                file.create_dataset(name, dtype=kind, data=[
                    pick.choice([math.nan, math.inf, -math.inf, -0.0, 0.0]) if pick.random() < 0.03 else pick.gauss(0, 1) for _ in range(4000)])
        for name, key in (("n.csv", "v:n"), ("n.csv", "v:n:desc,id"), ("n.h5", "double:desc"), ("n.h5", "float"), ("n.h5", "id:n:desc")):
            job = ("sort", name, "--key", key, "--columns", "g,id")
            ordered = rows(self.output(*job))
            self.assertEqual(rows(self.output(*job, "--top", 200)), ordered[:200])
            for count in (2, 99):
                self.assertTrue(self.table(*job, "--top", count, "--by", "g", ranks=(1,))[1:] ==
                                top_of_groups(ordered, count, lambda row: row[0], lambda row: 0), (name, key, count))

    def test_a_bad_number_is_found_in_a_row_that_would_lose(self):
        self.file("bad.csv", "a,b\n" + "9,1\n" * 9000 + "1,one\n")
        for key in ("b:n", "a:n:desc,b:n"):
            self.assertIn("bad.csv:9002", self.error("sort", "bad.csv", "--key", key, "--top", 1))

    def test_records_and_types_are_kept(self):
        lines = [json.dumps({"g": n % 3, "v": 5 * n % 11, "more": {"n": n}}) + "\n" for n in range(11)]
        self.file("t.jsonl", "".join(lines))
        self.output("sort", "t.jsonl", "--key", "v:desc", "--top", 1, "--by", "g", "-o", "top.jsonl")
        self.assertEqual((self.dir / "top.jsonl").read_text(), lines[6] + lines[4] + lines[2])

    def test_by_needs_top(self):
        self.assertIn("--top", self.error("sort", "t.csv", "--key", "id", "--by", "key", code=2))


class Limit(TableCase):
    def test_the_first_rows_of_any_input(self):
        self.file("t.csv", as_csv(HEADER, TABLE))
        self.file("t.csv.gz", gzip.compress(as_csv(HEADER, TABLE).encode()))
        self.output("select", "t.csv", "-o", "t.h5")
        for part in range(5):
            text = as_csv(HEADER, TABLE[300 * part:300 * (part + 1)]).encode()
            self.file(f"parts/{part}.csv{'.gz' * (part != 2)}", gzip.compress(text) if part != 2 else text)
        for name, count, ranks in (("t.csv", 0, (2,)), ("t.csv", 1, ()), ("t.csv", 700, (1, 2, 3, 7)), ("t.csv", 1500, (2,)), ("t.csv", 9999, (1,)),
                                   ("t.csv.gz", 700, (1, 3)), ("t.h5", 700, (3,)), ("parts", 200, (3,)), ("parts", 1000, (1, 2, 7))):
            self.assertTrue(self.table("select", name, "--limit", count, ranks=ranks) == [HEADER, *TABLE[:count]], (name, count))
        self.assertEqual(self.table("select", "t.csv", "--columns", "id", "--where", "tag = ab", "--limit", 50)[1:],
                         [row[:1] for row in TABLE if row[2] == "ab"][:50])

    def test_what_lies_far_behind_is_not_read(self):
        self.file("t.csv", "a,b\n" + "1,2\n" * 5000 + "a bad line\n")
        for ranks, more in ((1, ()), (3, ("--checkpoint", "state.h5"))):
            self.assertEqual(rows(self.output("select", "t.csv", "--limit", 600, *TINY, *more, ranks=ranks)), [["1", "2"]] * 600)

    def test_a_json_key_may_come_after_the_limit(self):
        self.file("t.jsonl", '{"a":1}\n' * 3000 + '{"a":1,"b":2}\n')
        self.assertEqual(self.table("select", "t.jsonl", "--columns", "a,b", "--limit", 1, ranks=(1,)), [["a", "b"], ["1", ""]])

    def test_an_endless_pipe(self):
        with subprocess.Popen(["yes", "1,2"], stdout=subprocess.PIPE) as source:
            done = subprocess.run(command("select", "-", "--format", "csv", "--names", "a,b", "--limit", 2), stdin=source.stdout,
                                  capture_output=True, text=True, env={**os.environ, **ENVIRONMENT}, timeout=300)
        self.assertEqual((done.returncode, done.stdout), (0, "a\tb\n1\t2\n1\t2\n"), done.stderr)


class Joins(TableCase):
    def test_drawn_outer_joins(self):
        """Some keys fill several ranges, on one side or on both, and with or without a match."""
        for seed in SEEDS:
            pick = random.Random(seed)
            start, keys = "x" * pick.choice([0, 0, 40, 1100]), pick.choice([12, 900])
            sides = [[f"{start}{pick.randrange(keys)}" for _ in range(pick.choice([3, 20, 300]))] + [""] * 3 for _ in range(2)]
            for key in range(5):
                heavy = pick.sample([pick.choice([300, 2000]) // (1 + len(start) // 100), pick.choice([0, 0, 1, 3])], 2)
                for side, count in zip(sides, heavy):
                    side += [f"{start}{key * 2}h"] * count
            left, right = ([[f"n{n}", key] for n, key in enumerate(pick.sample(side, len(side)))] for side in sides)
            self.file("l.csv", as_csv(["id", "key"], left))
            self.file("r.csv", as_csv(["id", "key"], right))
            with self.subTest(seed=seed):
                found = self.table("join", "l.csv", "r.csv", "--on", "key", "--how", "outer", ranks=((1, 2, 3, 7)[seed % 4],))
                self.assertTrue(found == [["id", "key", "right_id"], *outer_join(left, right)])

    def test_columns_are_those_of_the_whole_result(self):
        self.file("l.csv", as_csv(HEADER, TABLE[:400]))
        self.file("r.csv", as_csv(["rid", "name", "tag", "size"], random_table(2, 200, hot="cold")))
        for how, columns in (("inner", "size,id,right_tag,key,id"), ("left", "rid"), ("left", "tag"), ("outer", "right_tag,key"),
                             ("semi", "amount,key"), ("anti", "id")):
            join = ("join", "l.csv", "r.csv", "--on", "key=name", "--how", how)
            self.output(*join, "-o", "all.csv")
            self.assertEqual(self.same_everywhere(*join, "--columns", columns, ranks=(2,)), self.output("select", "all.csv", "--columns", columns))
        self.assertIn("right_tag", self.error("join", "l.csv", "r.csv", "--on", "key=name", "--columns", "id,nope"))

    def test_an_outer_join_takes_columns_of_one_name(self):
        self.file("l.csv", "k,a,a\n1,2,3\n")
        self.file("r.csv", "b,k\n4,5\n")
        self.assertEqual(self.output("join", "l.csv", "r.csv", "--on", "k", "--how", "outer"), "k\ta\ta\tb\n1\t2\t3\t\n5\t\t\t4\n")

    def test_functions_of_times(self):
        self.file("l.csv", "at,n\n2004-05-29,1\n2006-01-01,2\n")
        self.file("r.csv", "year,at\n2004,1999-12-31\n2005,1998-01-01\n")
        self.assertEqual(self.output("join", "l.csv", "r.csv", "--on", "year(at)=year", "--how", "outer", "--columns", "n,year,month(right_at)"),
                         "n\tyear\tmonth(right_at)\n1\t2004\t12\n\t2005\t01\n2\t\t\n")

    def test_the_key_of_an_outer_join_has_a_type_that_suits_both_sides(self):
        self.file("l.csv", "k,a\n1,x\n2,\n")
        self.file("r.csv", "k,b\n2,5\n3,6\n")
        self.file("r.jsonl", '{"k":2,"b":5}\n{"k":"z","b":6}\n')

        def keys(right, *options):
            self.output("join", "l.csv", right, "--on", "k", "--how", "outer", *options, "-o", "o.jsonl")
            return [json.loads(line)["k"] for line in (self.dir / "o.jsonl").read_text().splitlines()]

        self.assertEqual(keys("r.csv", "--types", "k:integer"), [1, 2, 3])
        self.assertEqual(keys("r.csv", "--left-types", "k:integer"), ["1", "2", "3"])
        self.assertEqual(keys("r.jsonl", "--left-types", "k:integer"), [1, 2, "z"])


@needs_references
class AgainstDuckDB(TableCase):
    def test_tops_and_outer_joins(self):
        pick = random.Random(3)
        for name in "lr":
            self.file(f"{name}.csv", as_csv([f"{name}id", "a", "b", f"{name}v"], [
                [n, pick.choice(["", *"pqrstuvw"]), pick.randrange(90), pick.choice(["", pick.randrange(-40, 40) / 4])] for n in range(600)]))
        jobs = {
            "sort l.csv --key lv:n:desc --top 3 --by a --columns lid":
                "SELECT lid FROM 'l.csv' QUALIFY row_number() OVER (PARTITION BY a ORDER BY lv DESC NULLS LAST, lid) <= 3",
            "sort l.csv --key b:n,lv:n --top 40 --columns lid": "SELECT lid FROM 'l.csv' ORDER BY b, lv NULLS LAST, lid LIMIT 40",
            "join l.csv r.csv --on a,b --how outer --columns rid,a,b,lid": "SELECT rid, a, b, lid FROM 'l.csv' FULL JOIN 'r.csv' USING (a, b)",
        }
        answers = reference(self.dir, "import duckdb\nresult = [duckdb.execute(sql).fetchall() for sql in given]", list(jobs.values()))
        for job, answer in zip(jobs, answers):
            self.assertEqual(sorted(self.table(*job.split())[1:]), sorted(["" if cell is None else str(cell) for cell in row] for row in answer))


class Budgets(PeakCase):
    def test_one_group_is_all_the_data(self):
        count = 400_000
        self.file("t.csv", "g,v\n" + "".join(f"same,{'x' * 200}{n * 7919 % count:06}\n" for n in range(count)))
        self.file("r.csv", "g,w\nother,1\n")
        for job, size in ((("sort", "t.csv", "--key", "v", "--by", "g", "--top", 2), 2),
                          (("sort", "t.csv", "--key", "v", "--by", "g", "--top", count - 1), count - 1),
                          (("select", "t.csv", "--limit", count - 1), count - 1),
                          (("join", "r.csv", "t.csv", "--on", "g", "--how", "outer"), count + 1)):
            self.fits(8, *job, "-o", "out.csv")
            with open(self.dir / "out.csv", newline="") as file:
                self.assertEqual(sum(1 for _ in csv.reader(file)), 1 + size)


class Traffic(MeterCase):
    def test_rows_are_dropped_before_the_shuffle_and_a_limit_ends_the_reading(self):
        self.output("generate", "groups", "--rows", 300_000, "--groups", 50, "-o", "g.csv")
        for options in (("--key", "v3:n", "--by", "id1"), ("--key", "id1,id2,id3", "--by", "v1", "--where", "id1 = id001")):
            ranks = self.metered("sort", "g.csv", *options, "--top", 2, "-o", "out.csv", ranks=3)
            self.assertLess(sum(rank.bytes_sent for rank in ranks), MIB / 8)
        ranks = self.metered("select", "g.csv", "--limit", 5, "-o", "out.csv", ranks=3)
        self.assertLess(sum(rank.read.get("g.csv", 0) for rank in ranks), 4 * MIB)


if __name__ == "__main__":
    unittest.main()
