"""Values that are easily taken for others: no bytes, NaN within lists, and JSON's numbers among decimal commas."""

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


class RareValues(ScriptCase):
    @references.needs_references
    def test_a_value_of_no_bytes_is_not_missing(self):
        self.script_result(NO_BYTES, ranks=2, python=references.PYTHON)

    @references.needs_references
    def test_lists_and_structs_keep_nan_and_the_infinities(self):
        self.script_result(NOT_FINITE, ranks=2, python=references.PYTHON)

    def test_a_typed_number_has_a_point_whatever_the_option_says(self):
        self.file("c.csv", "n;price;big\n1;1,5;1,125\n2;2,5;1.000\n3;3;3\n4;4;4\n")
        self.file("d.jsonl", '{"n":1,"a":1.125,"b":10.5,"s":"1,5"}\n{"n":2,"a":"2,5","b":2.125,"s":"a,b"}\n'
                             '{"n":3,"a":"1.125","b":1.126}\n{"n":4,"a":-1.5e-3,"b":0.5}\n')
        self.script_result(COMMAS, ranks=2)
        self.assertEqual(self.output("count", "d.jsonl", "--sum", "a", "--decimal", "comma").split()[2:], ["4", "1128.6235"])


if __name__ == "__main__":
    unittest.main()
