"""Values that are easily taken for others: no bytes, empty texts, NaN within lists, Decimals, and JSON's numbers among decimal commas."""

import unittest

import references
from scripts import ScriptCase

START = """
import rankfold as rf
from decimal import Decimal
rf.configure(quiet=True)

def check(table, expected):
    found = [row[0] if len(row) == 1 else tuple(row) for row in table.collect()]
    assert repr(found) == repr(expected) or found == expected, (table, found, expected)

def through(table, path):
    table.write(path)
    return rf.read(path)

result = None
"""

NO_BYTES = START + """
import numpy as np, pyarrow as pa, pyarrow.parquet as pq
values = [b"\\x01", b"", None, b"\\x00", b""]
arrays = pa.table({"n": range(5), "b": values})
for name, has_dictionary in (("plain", False), ("dictionary", True)):
    if rf.rank() == 0:
        pq.write_table(arrays, f"{name}.parquet", use_dictionary=has_dictionary, row_group_size=2)
rf.from_arrow(arrays).write("own.parquet")
objects = rf.from_arrow({"n": np.arange(5), "b": np.array(values, object)})
for table in (*map(rf.read, ("plain.parquet", "dictionary.parquet", "own.parquet")), objects, through(objects, "o.h5")):
    check(table.select(columns="b"), values)
    check(table.sort(key="b").select(columns="b"), [b"", b"", b"\\x00", b"\\x01", None])
    check(table.filter("b is null").select(columns="n"), [2])
    check(table.filter("b = ''").select(columns="n"), [1, 4])
    check(table.filter("b < '00'").select(columns="n"), [1, 4])
    check(table.where("b =").select(columns="n"), [1, 2, 4])
    check(table.let(c="b", size="length(b)").select(columns="c,size"), [(b, None if b is None else 2 * len(b)) for b in values])
    check(table.join(table, on="n").cache().select(columns="right_b"), values)
    assert pa.table(table.map_batches(lambda batch: batch))["b"].to_pylist() == values
assert pq.read_table("own.parquet")["b"].to_pylist() == values
check(through(objects.filter("b is not null"), "full.h5").select(columns="b"), [b for b in values if b is not None])
check(through(objects, "o.jsonl").select(columns="b"), ["01", "", None, "00", ""])
check(through(objects, "o.csv").select(columns="b"), ["01", "", "", "00", ""])
check(rf.from_arrow({"b": np.array([b"a", b""])}), [b"a", b""])
"""

NOT_FINITE = START + """
import pyarrow as pa, pyarrow.parquet as pq
nan, inf = float("nan"), float("inf")
lists = [[nan, 1.0], [inf, None, -inf], None]
items = [[{"s": 'NaN \\\\" Infinity', "x": nan, "b": ""}], [{"s": "", "x": -inf, "b": None}], []]
arrays = pa.table({"l": lists, "i": items})
expected = list(zip(lists, items))
given = rf.from_arrow(arrays)
read = through(given, "a.parquet")
for table in (given, read, through(read, "b.parquet"), through(read, "b.h5")):
    check(table, expected)
assert repr(pq.read_table("b.parquet").to_pylist()) == repr(pa.table(read).to_pylist()) == repr(arrays.to_pylist())
check(through(read, "b.jsonl"),
      [([None, 1.0], [{**items[0][0], "x": None}]), ([None] * 3, [{**items[1][0], "x": None}]), (None, [])])
"""

COMMAS = START + """
def read(path, **options):
    return rf.read(path, decimal="comma", **options)

numbers = [Decimal(text) for text in ("1.125", "2.5", "1125", "-0.0015")]
typed = read("d.jsonl", types="a:decimal")
typed.write("d.parquet")
read("d.jsonl", types="a:double").write("d.h5")
check(typed.select(columns="a"), numbers)
joined = read("c.csv").join(read("d.jsonl"), on="n")
for table in (read("d.jsonl"), read("d.jsonl").cache(), joined, read("d.parquet"), read("d.h5")):
    assert Decimal(str(table.count(sum="a").collect()[0][1])) == sum(numbers), table
    check(table.sort(key="a:n").select(columns="n").let(n="n + 0"), [4, 1, 2, 3])
    check(table.sort(key="a:n:desc", top=2).select(columns="n").let(n="n + 0"), [3, 2])
    for passed in (table.where("a < 2"), table.filter("a * 2 < 4"), table.filter("coalesce(a, a) < 2"), table.filter("a < b")):
        check(passed.select(columns="n").let(n="n + 0"), [1, 4])
check(read("d.jsonl").let(c="coalesce(a, b)").count(sum="c"), [(4, sum(numbers))])
check(through(read("d.jsonl").select(columns="a"), "o.csv"), ["1.125", "2,5", "1.125", "-1.5e-3"])
check(through(read("d.jsonl").select(columns="s"), "s.parquet"), ["1,5", "a,b", None, None])
check(through(read("s.parquet"), "t.parquet"), ["1,5", "a,b", None, None])
for table in (read("c.csv").let(v="trim(big)"), read("c.csv", types="big:text").let(v="big")):
    check(table.cache().count(sum="v"), [(4, Decimal("1008.125"))])
check(read("s.parquet").select(limit=1).count(sum="s"), [(1, Decimal("1.5"))])
"""

EMPTY_TEXTS = START + """
made = rf.range(3).map(lambda n: (n, ("a", "", None)[n])).to_table(["n", "k"])
for table in (made, rf.from_arrow({"n": [0, 1, 2], "k": ["a", "", None]}), through(made, "e.parquet"), through(made, "e.h5"),
              rf.read("e.jsonl", types="k:text"), rf.read("e.csv").let(k="case when k = 'x' then '' else k end")):
    for step in (table, table.cache(), table.sort(key="n"), table.dedup(key="n"), table.sample(rows=3)):
        check(step.filter("k != 'a'").select(columns="k"), [""])
        check(step.let(size="length(k)").select(columns="size"), [1, 0, None])
for table in (rf.read("e.csv"), rf.read("e.csv", types="k:text")):
    check(table.cache().let(size="length(k)").select(columns="size"), [1, 1, None])

assert repr(sorted(str(row.f) for row in rf.from_arrow({"f": [0.0, -0.0]}).count(key="f").collect())) == "['-0.0', '0.0']"
lists = rf.range(1).map(lambda _: ([float("nan"), 1.5],)).to_table(["a"])
check(lists, [[float("nan"), 1.5]])
check(through(lists, "nan.jsonl"), [[None, 1.5]])
"""

DECIMALS = START + """
import operator, random
from fractions import Fraction
terms = [Decimal(n) / 7 for n in range(1000)] + [3, 10**40]
total = rf.range(len(terms)).map(terms.__getitem__).sum()
assert Fraction(total) == sum(map(Fraction, terms)), total

draw = random.Random(1)
numbers = [number * sign for sign in (1, -1) for number in (0, 1, 0.5, 0.1, 2**53 + 1, 2**70, 5e-324, float("inf"))]
numbers += [Decimal(number) for number in numbers] + [Decimal(sign + text) for sign in "+-" for text in (
    "0.1", "0.10", "0.1000000000000000055", "0.10000000000000000556", "0.99999999999999999999", "1.00000000000000000001",
    "1e-400", "1e400", "9007199254740993.5", "9007199254740993.05", "1.50")]
numbers += [Decimal(draw.randrange(-999, 999)).scaleb(draw.randrange(-25, 3)) for _ in range(300)]
keys = rf.range(len(numbers)).map(numbers.__getitem__)
assert repr(keys.sort_by().collect()) == repr(sorted(numbers))
assert repr(keys.sort_by(lambda n: (rf.Descending(n), "a")).collect()) == repr(sorted(numbers, reverse=True))
counts = keys.map(lambda n: (n, 1)).reduce_by_key(operator.add).collect()
assert dict(counts) == {n: numbers.count(n) for n in numbers} and len(counts) == len(set(numbers))
result = repr(counts)
"""


class RareValues(ScriptCase):
    @references.needs_references
    def test_a_value_of_no_bytes_is_not_missing(self):
        self.script_result(NO_BYTES, ranks=2, python=references.PYTHON)

    @references.needs_references
    def test_lists_and_structs_keep_nan_and_the_infinities(self):
        self.script_result(NOT_FINITE, ranks=2, python=references.PYTHON)

    def test_an_empty_text_is_a_value_along_a_chain_unless_it_comes_of_csv(self):
        self.file("e.jsonl", '{"n":0,"k":"a"}\n{"n":1,"k":""}\n{"n":2}\n')
        self.file("e.csv", "n,k\n0,a\n1,x\n2,\n")
        self.script_result(EMPTY_TEXTS, ranks=2)

    def test_decimals_add_exactly_and_are_keys_among_the_other_numbers(self):
        self.same_result_everywhere(DECIMALS)

    def test_a_typed_number_has_a_point_whatever_the_option_says(self):
        self.file("c.csv", "n;price;big\n1;1,5;1,125\n2;2,5;1.000\n3;3;3\n4;4;4\n")
        self.file("d.jsonl", '{"n":1,"a":1.125,"b":10.5,"s":"1,5"}\n{"n":2,"a":"2,5","b":2.125,"s":"a,b"}\n'
                             '{"n":3,"a":"1.125","b":1.126}\n{"n":4,"a":-1.5e-3,"b":0.5}\n')
        self.script_result(COMMAS, ranks=2)
        self.assertEqual(self.output("count", "d.jsonl", "--sum", "a", "--decimal", "comma").split()[2:], ["4", "1128.6235"])


if __name__ == "__main__":
    unittest.main()
