"""count, select, join, sort, distinct and top against plain Python on seeded random tables."""

import collections
import csv
import decimal
import fractions
import gzip
import io
import json
import random
import unittest

from harness import TINY, Case, rows

decimal.getcontext().prec = 200
AWKWARD = ["", "a", "ab", "a\0", "A", "007", "7", "x,y", 'say "hi"', '"', "two\nlines", "cr\r\nlf,\"\n", "tab\t", " é東", "k" * 70]


def random_table(seed, size, hot="hot"):
    """Rows of id, key, tag and amount. Half have the hot key."""
    pick = random.Random(seed)

    def key():
        return hot if pick.random() < 0.5 else pick.choice([pick.choice(AWKWARD), f"key{pick.randrange(size // 4)}"])

    def amount():
        return pick.choice(["", str(pick.randrange(-50, 50)), f"{pick.uniform(-9, 9):.2f}", f"{pick.randrange(9)}e17"])

    return [[str(i), key(), pick.choice(AWKWARD), amount()] for i in range(size)]


def as_csv(header, table, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *table])
    return text.getvalue()


def plain(number):
    return f"{number.normalize():f}" if number else "0"


HEADER = ["id", "key", "tag", "amount"]
TABLE = random_table(1, 1500)


class TableCase(Case):
    def table(self, *args, ranks=(3,)):
        """The header and rows of a result that is the same with default and with tiny limits."""
        text = self.same_everywhere(*args, ranks=ranks)
        quoting = csv.QUOTE_MINIMAL if text.startswith('"') else csv.QUOTE_NONE
        return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", quoting=quoting))


class RandomTables(TableCase):
    def setUp(self):
        super().setUp()
        self.file("t.csv", as_csv(HEADER, TABLE))

    def test_count_with_every_measure(self):
        groups = collections.defaultdict(list)
        for _, key, tag, amount in TABLE:
            groups[key, tag].append(amount)
        expected = [["key", "tag", "count", "sum_amount", "min_amount", "max_amount", "mean_amount"]]
        for key, cells in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])):
            values = [decimal.Decimal(cell) for cell in cells if cell]
            measures = ["", "", "", ""]
            if values:
                mean = float(fractions.Fraction(sum(values)) / len(values))
                measures = [plain(sum(values)), plain(min(values)), plain(max(values)), mean]
            expected.append([*key, str(len(cells)), *measures])
        measures = [word for option in ("--sum", "--min", "--max", "--mean") for word in (option, "amount")]
        header, *found = self.table("count", "t.csv", "--key", "key,tag", *measures, ranks=(1, 2, 3, 7))
        self.assertEqual([header, *([*row[:-1], row[-1] and float(row[-1])] for row in found)], expected)

    def test_count_limits(self):
        counts = sorted(collections.Counter(row[1] for row in TABLE).items(), key=lambda pair: (-pair[1], pair[0]))
        expected = [[key, str(count)] for key, count in counts]
        self.assertEqual(self.table("count", "t.csv", "--key", "key", "--top", 9, ranks=(2,))[1:], expected[:9])
        self.assertEqual(self.table("count", "t.csv", "--key", "key", "--min-count", 3, ranks=())[1:],
                         [row for row in expected if int(row[1]) >= 3])

    def test_select_keeps_input_order_in_every_format(self):
        self.file("all.csv.gz", gzip.compress(as_csv(HEADER, TABLE, delimiter=";", quoting=csv.QUOTE_ALL).encode()))
        self.file("t.jsonl", "".join(json.dumps(dict(zip(HEADER, row))) + "\n" for row in TABLE))
        for name, ranks in (("t.csv", (1, 2, 7)), ("all.csv.gz", (3,)), ("t.jsonl", (2,))):
            self.assertEqual(self.table("select", name, ranks=ranks), [HEADER, *TABLE])
        self.assertEqual(
            self.table("select", "t.csv", "--columns", "tag,id", "--where", "amount >= 0.5", "--where", "key ~ ^k")[1:],
            [[tag, id] for id, key, tag, amount in TABLE if amount and float(amount) >= 0.5 and key.startswith("k")])

    def test_every_output_reads_back(self):
        expected = self.output("select", "t.csv")
        for name in ("o.tsv", "o.csv", "o.jsonl", "o.h5", "o.csv.zst"):
            self.output("select", "t.csv", "-o", name, *TINY, ranks=2)
            self.assertTrue(self.output("select", name, *TINY, ranks=3 if name == "o.h5" else 1) == expected, name)

    def test_sort_is_stable(self):
        self.assertEqual(self.table("sort", "t.csv", "--key", "key", ranks=(1, 2, 3, 7))[1:],
                         sorted(TABLE, key=lambda row: row[1]))
        by_amount = sorted(TABLE, key=lambda row: (not row[3], decimal.Decimal(row[3] or 0)))
        self.assertEqual(self.table("sort", "t.csv", "--key", "tag:desc,amount:n")[1:],
                         sorted(by_amount, key=lambda row: row[2], reverse=True))
        self.assertEqual(self.table("sort", "t.csv", "--key", "amount:n:desc", "--key", "tag", ranks=(2,))[1:],
                         sorted(TABLE, key=lambda row: (not row[3], -decimal.Decimal(row[3] or 0), row[2])))

    def test_join(self):
        right = random_table(2, 600, hot="cold") + [["x", "hot", "first", "1"], ["y", "hot", "second", "2"]]
        self.file("r.csv", as_csv(["rid", "name", "tag", "size"], right))
        matches = collections.defaultdict(list)
        for row in filter(lambda row: row[1], right):
            matches[row[1]].append([row[0], *row[2:]])
        left = sorted(TABLE, key=lambda row: row[1])
        wide = [*HEADER, "rid", "right_tag", "size"]
        for how, ranks, expected in (
            ("inner", (1, 2, 3, 7), [wide, *(row + other for row in left for other in matches[row[1]])]),
            ("left", (3,), [wide, *(row + other for row in left for other in matches[row[1]] or [["", "", ""]])]),
            ("semi", (2,), [HEADER, *(row for row in left if matches[row[1]])]),
            ("anti", (2,), [HEADER, *(row for row in left if not matches[row[1]])]),
        ):
            self.assertEqual(self.table("join", "t.csv", "r.csv", "--on", "key=name", "--how", how, ranks=ranks), expected)

    def test_join_in_the_order_of_left(self):
        right = random_table(2, 600, hot="cold") + [["x", "hot", "first", "1"], ["y", "hot", "second", "2"]]
        self.file("r.csv", as_csv(["rid", "name", "tag", "size"], right))
        matches = collections.defaultdict(list)
        for row in filter(lambda row: row[1], right):
            matches[row[1]].append([row[0], *row[2:]])
        keys = {row[1] for row in TABLE} - {""}
        with_all_lefts = [row + other for row in TABLE for other in matches[row[1]] or [["", "", ""]]]
        job = ("join", "t.csv", "r.csv", "--on", "key=name", "--order", "left")
        # The right side is broadcast under the default budget, and shuffled under a tiny one.
        for how, ranks, expected in (
            ("inner", (1, 2, 3, 7), [row + other for row in TABLE for other in matches[row[1]]]),
            ("left", (3,), with_all_lefts),
            ("semi", (2,), [row for row in TABLE if matches[row[1]]]),
            ("anti", (2,), [row for row in TABLE if not matches[row[1]]]),
            ("outer", (3,), with_all_lefts + [["", row[1], "", "", row[0], *row[2:]] for row in right if row[1] not in keys]),
        ):
            self.assertTrue(self.table(*job, "--how", how, ranks=ranks)[1:] == expected, how)

        expected = self.output(*job)
        self.assertTrue(self.output(*job, "--split-size", "4K", ranks=7) == expected)
        self.assertTrue(self.output(job[0], "-", *job[2:], "--left-format", "csv", stdin=(self.dir / "t.csv").read_bytes()) == expected)
        saving = ("--split-size", "4K", "--checkpoint", "state.h5", "--keep-checkpoint")
        self.assertTrue(self.output(*job, *saving, ranks=2) == expected)
        self.assertTrue(self.output(*job, *saving, "--memory", "1M", ranks=3) == expected)

    def test_a_streamed_join_keeps_no_left_rows(self):
        self.output("generate", "revisions", "--rows", 400_000, "--users", 100, "-o", "edits.csv")
        self.output("generate", "users", "--rows", 100, "-o", "users.csv")
        done = self.launch("join", "edits.csv", "users.csv", "--on", "contributor", "--order", "left", "--memory", "16M", "-o", "out.csv")
        self.assertIn("wrote 400,000 rows", done.stderr)
        self.assertIn("spilled 0 bytes", done.stderr)

    def test_distinct(self):
        self.assertEqual(self.table("distinct", "t.csv", "--key", "key", ranks=(1, 2, 3, 7)),
                         [["distinct"], [str(len({row[1] for row in TABLE}))]])
        by_tag = collections.Counter(tag for _, tag in {(row[1], row[2]) for row in TABLE})
        self.assertEqual(self.table("distinct", "t.csv", "--key", "key", "--by", "tag"),
                         [["tag", "distinct"], *([tag, str(count)] for tag, count in sorted(by_tag.items()))])

    def test_top(self):
        def first(column, counts):
            return [[column, *pair] for pair in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:12]]

        expected = [row for i in (2, 1) for row in first(HEADER[i], collections.Counter(row[i] for row in TABLE))]
        self.assertEqual(self.table("top", "t.csv", "--key", "tag", "--key", "key", "-n", 12, ranks=(1, 2, 3, 7)),
                         [["column", "value", "count"], *([*row[:2], str(row[2])] for row in expected)])
        weights = collections.Counter()
        for _, key, _, amount in TABLE:
            weights[key] += decimal.Decimal(amount or 0)
        self.assertEqual(self.table("top", "t.csv", "--key", "key", "--weight", "amount", "-n", 12)[1:],
                         [[*row[:2], plain(row[2])] for row in first("key", weights)])


class KnownFaults(TableCase):
    def sums(self, text, ranks=(3,)):
        """The sum of v by k, with a split at every byte."""
        self.file("t.csv", text)
        args = ("count", "t.csv", "--key", "k", "--sum", "v")
        for count in ranks:
            self.assertEqual(self.output(*args, "--split-size", 1, ranks=count), self.output(*args))
        return {key: total for key, _, total in self.table(*args, ranks=())[1:]}

    def test_cuts_anywhere(self):
        self.assertEqual(self.sums("v,k\r\n1,a\r\n2,b\r\n4,a\r\n"), {"a": "5", "b": "2"})
        self.assertEqual(self.sums("k,v\na,1\nb,25", ranks=(1,)), {"a": "1", "b": "25"})
        self.assertEqual(self.sums('k,v\n"a\nb,9\nc",1\nd,2\n"a\nb,9\nc",4\n', ranks=(2, 7)), {"a\nb,9\nc": "5", "d": "2"})
        self.assertEqual(self.sums('k,v\n5" nail,1\nbolt,2\n5" nail,4\n'), {'5" nail': "5", "bolt": "2"})
        self.assertEqual(self.sums('\ufeff"5"" nails\r\n2024"\r\n\r\n"k";"v"\r\n"a\r\n";1,5\r\n'), {"a\r\n": "1.5"})

    def test_sums_are_exact(self):
        self.assertEqual(self.sums("k,v\na,1e16\na,1\na,-1e16\na,1\nb,9223372036854775800\nb,10\nc,0.1\nc,0.2\n,1\n,2\n"),
                         {"a": "2", "b": "9223372036854775810", "c": "0.3", "": "3"})
        self.assertEqual(self.sums("k,v\na,1e200\na,1\n"), {"a": str(10**200 + 1)})

    def test_each_file_has_its_own_column_order(self):
        self.file("a.csv", "k,v\n1,10\n")
        self.file("b.csv", "V;K\n20;1\n")
        self.file("c.csv", "")
        self.assertEqual(self.table("count", "c.csv", "a.csv", "b.csv", "--key", "k", "--sum", "v")[1:], [["1", "2", "30"]])
        self.assertEqual(self.output("select", "c.csv", "a.csv", "b.csv"), "k\tv\n1\t10\n1\t20\n")
        self.file("d.csv", "k,v,w\n1,2,3\n")
        self.assertIn("d.csv: has the column 'w'", self.error("select", "a.csv", "d.csv"))

    def test_json_integers_keep_their_digits(self):
        self.file("t.jsonl", '{"k":1152921504606846977}\n{"k":1152921504606846978}\n')
        self.assertEqual(rows(self.output("count", "t.jsonl", "--key", "k")),
                         [["1152921504606846977", "1"], ["1152921504606846978", "1"]])

    def test_empty_keys_match_nothing(self):
        self.file("l.csv", "k,a\n,1\n,2\nx,3\n")
        self.file("r.csv", "k,b\n,7\n,8\nx,9\n")
        self.assertEqual(rows(self.output("join", "l.csv", "r.csv", "--on", "k")), [["x", "3", "9"]])
        self.assertEqual(rows(self.output("join", "l.csv", "r.csv", "--on", "k", "--how", "left", "--left-where", "a > 1")),
                         [["", "2", ""], ["x", "3", "9"]])

    def test_a_hot_key_larger_than_memory_on_either_side(self):
        many, few = range(1, 50001), (1, 2, 3)
        self.file("l.csv", "k,a\n" + "".join(f"h,{a}\n" for a in many))
        self.file("r.csv", "k,b\nh,1\nh,2\nh,3\nc,4\n")
        for files, outer, inner in ((("l.csv", "r.csv"), many, few), (("r.csv", "l.csv"), few, many)):
            found = rows(self.output("join", *files, "--on", "k", "--memory", "256K", ranks=3))
            self.assertTrue(found == [["h", str(x), str(y)] for x in outer for y in inner])


if __name__ == "__main__":
    unittest.main()
