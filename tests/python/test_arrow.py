"""Arrow's C interface, against pyarrow, Polars and DuckDB. Each script makes its own checks on every rank."""

import json
import random
import unittest

import references
from scripts import ScriptCase

# rankfold comes first, since in conda's Python that order is the one that can break pyarrow.
START = """
import rankfold as rf
import datetime as dt, gc, hashlib, random
from decimal import Decimal
import pyarrow as pa, pyarrow.parquet as pq

def refused(action, *words):
    try:
        action()
    except rf.Error as error:
        assert all(word in str(error) for word in words), str(error)
    else:
        raise AssertionError(f"no error with {words}")

def exported(table):
    arrays = pa.table(table)
    arrays.validate(full=True)
    return arrays

def assert_same(found, expected):
    assert found.schema.names == expected.schema.names
    for name in found.schema.names:
        assert found[name].equals(expected[name]), (name, found[name].type, expected[name].type, found[name][:9], expected[name][:9])

rf.configure(quiet=True)
"""

TYPES = START + """
import duckdb, polars as pl, pyarrow.compute as pc

draw = random.Random(1)
ROWS = 700
UTC = pa.timestamp("us", "UTC")

def some(make, type=None):
    return pa.array([None if draw.random() < 0.2 else make() for _ in range(ROWS)], type)

def word():
    return "".join(draw.choices('ab é"\\\\\\n語', k=draw.choice([0, 1, 5, 12, 13, 40])))

def few(make):
    return [None if draw.random() < 0.2 else make() for _ in range(draw.randrange(4))]

def digit():
    return draw.randrange(10)

# Each column, with what it is after the round trip.
given, expected = {}, {}

def add(name, array, result=None):
    given[name] = array
    expected[name] = array if result is None else array.cast(result) if isinstance(result, pa.DataType) else result

for bits in (8, 16, 32, 64):
    add(f"int{bits}", some(lambda: draw.getrandbits(bits) - 2 ** (bits - 1), f"int{bits}"), pa.int64())
    add(f"uint{bits}", some(lambda: draw.getrandbits(bits), f"uint{bits}"), pa.uint64() if bits == 64 else pa.int64())
add("half", some(draw.random, pa.float32()).cast(pa.float16()), pa.float32())
add("float", some(draw.random, pa.float32()))
add("double", some(lambda: draw.choice([draw.random(), 2.0, float("inf"), 5e-324])))
add("boolean", some(lambda: draw.random() < 0.5))
for make, digits in [(pa.decimal32, 9), (pa.decimal64, 18), (pa.decimal128, 28), (pa.decimal256, 28)]:
    values = some(lambda: Decimal(draw.randrange(1 - 10**digits, 10**digits)).scaleb(-3), make(digits, 3))
    add(make.__name__, values, pa.array(values.to_pylist(), pa.decimal128(18 if digits <= 18 else 38, 3)))
add("date32", some(lambda: draw.randrange(-700_000, 2_900_000), pa.date32()))
add("date64", given["date32"].cast(pa.date64()), pa.date32())
for unit, zone in [("s", None), ("ms", "Europe/Oslo"), ("us", "+05:30"), ("ns", "UTC")]:
    add(f"time_{unit}", some(lambda: draw.randrange(-10**10, 10**10), pa.timestamp(unit, zone)), None if unit == "ns" else UTC)
for kind in ("string", "large_string", "string_view"):
    add(kind, some(word, kind), pa.string())
for kind in ("binary", "large_binary", "binary_view"):
    add(kind, some(lambda: draw.randbytes(draw.randrange(30)), kind), pa.binary())
add("fixed", some(lambda: draw.randbytes(3), pa.binary(3)), pa.binary())
add("digits", some(lambda: str(digit())))
add("dictionary", given["string"].dictionary_encode(), given["string"])
add("codes", given["int8"].dictionary_encode().cast(pa.dictionary(pa.uint8(), pa.int8())), expected["int8"])
runs = pa.array([[None, "a", "b"][row // 7 % 3] for row in range(ROWS)])
add("runs", pc.run_end_encode(runs, run_end_type=pa.int16()), runs)
add("null", pa.nulls(ROWS), pa.string())
lists = some(lambda: few(digit), pa.list_(pa.int64()))
for make in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view):
    add(make.__name__, pa.array(lists.to_pylist(), make(pa.int16())), lists)
add("pair", some(lambda: [float(digit()), 2.0], pa.list_(pa.float64(), 2)), pa.list_(pa.float64()))
add("deep", some(lambda: {"a": few(lambda: {"b": few(word), "c": digit() > 4}), "d": few(lambda: few(digit)), "e": word()}))
maps = some(lambda: [(1, word()), (2, word())][:1 + digit() % 2], pa.map_(pa.int32(), pa.string()))
add("map", maps, pa.array([pairs and {str(key): value for key, value in pairs} for pairs in maps.to_pylist()]))
add("json", some(lambda: draw.choice(["1", '"a"', "[1]", "true"]), pa.json_()))
ids = some(lambda: draw.randbytes(16), pa.uuid())
add("uuid", ids, pa.array([id and str(id) for id in ids.to_pylist()]))
clocks = some(lambda: draw.randrange(86_400), pa.time32("s"))
for type in (pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")):
    add(f"clock_{type.unit}", clocks.cast(type), clocks.cast(pa.string()))
spans = some(lambda: draw.randrange(-10**9, 10**9), pa.int64())
add("duration", spans.cast(pa.duration("ms")),
    pa.array([span if span is None else Decimal(span).scaleb(-3) for span in spans.to_pylist()], pa.decimal128(18, 3)))
given, expected = pa.table(given), pa.table(expected)

assert_same(exported(rf.from_arrow(given)), expected)
assert_same(exported(rf.from_arrow(given).map_batches(pa.record_batch)), expected)
pieces = [(3, 200), (203, 0), (211, 333)]
assert_same(exported(rf.from_arrow(pa.concat_tables(given.slice(*piece) for piece in pieces))),
            pa.concat_tables(expected.slice(*piece) for piece in pieces))
assert_same(exported(rf.from_arrow(given["deep"].chunk(0).slice(5))), pa.table({"deep": expected["deep"][5:]}).flatten().rename_columns(list("ade")))
assert_same(exported(rf.from_arrow(given["digits"])), pa.table({"value": given["digits"]}))
assert exported(rf.from_arrow(given.slice(0, 0))).shape == (0, given.num_columns)

# Ranks may cut the same rows into different batches.
rank = rf.rank()
once = rf.from_arrow(given.to_reader(max_chunksize=100 + rank))
once.write("once.parquet")
assert_same(pq.read_table("once.parquet"), expected)
assert_same(exported(once), expected)

# Polars has no extension types of its own, and DuckDB no times with both nanoseconds and a zone.
plain = expected.drop_columns(["json", "time_ns"])
table = rf.from_arrow(plain)
frame, other = pl.DataFrame(table), pl.from_arrow(plain)
assert frame.schema == other.schema and frame.to_dict(as_series=False) == other.to_dict(as_series=False)
assert_same(exported(rf.from_arrow(pl.DataFrame(table).slice(9))), plain.slice(9))
assert_same(exported(table.map_batches(pl.DataFrame)), plain)
assert_same(exported(rf.from_arrow(duckdb.sql('select * from "table"'))), plain)
assert pl.DataFrame(once).shape == expected.shape and duckdb.sql("select count(json) from once").fetchall() == [(ROWS - given["json"].null_count,)]
kinds = pl.DataFrame({"kind": pl.Series(["x", None, "y"], dtype=pl.Categorical), "none": [None] * 3})
assert exported(rf.from_arrow(kinds)).to_pydict() == {"kind": ["x", None, "y"], "none": [None] * 3}

# DuckDB asks for each table several times, and from its threads.
calls = []
left = rf.from_arrow({"n": [1, 2, 3]}).map_batches(lambda batch: calls.append(len(batch)) or batch)
right = rf.from_arrow({"n": [2, 3, 4]})
assert duckdb.sql('select sum(n) from "left" join "right" using (n)').fetchall() == [(5,)]
assert pa.schema(left).names == ["n"] and calls == ([3] if rank == 0 else [])

def text(raw):
    return pa.array(raw, pa.binary()).view(pa.string())

for column, words in [
    (text([b"a", b"\\xc0"]), ["row 2", "UTF-8"]),
    (pa.ListArray.from_arrays([0, 1, 3], text([b"a", b"b", b"\\xff"])), ["row 2", "UTF-8"]),
    (pa.array([2**62], pa.timestamp("s")), ["row 1", "9999"]),
    (pa.array(["{"], pa.json_()), ["row 1", "JSON"]),
    (pa.DictionaryArray.from_arrays([0, -1], ["a"], safe=False), ["row 2", "index"]),
    (pa.array([(1, 2, 3)], pa.month_day_nano_interval()), ["interval"]),
    (pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])]), ["union"]),
]:
    refused(lambda: rf.from_arrow(pa.table({"odd": column})).write("odd.csv"), "column 'odd'", *words)

# Arrays outlive their table, and pyarrow gets its memory back.
gc.collect()
before = pa.total_allocated_bytes()
negated = rf.from_arrow(pa.table({"n": pa.array(range(1000))})).map_batches(lambda b: pa.table({"m": pc.negate(pa.record_batch(b)["n"])}))
kept = pa.table(negated)["m"]
del negated
assert pa.total_allocated_bytes() == before and kept.to_pylist() == list(range(0, -1000, -1))
result = None
"""

AS_PARQUET = START + """
result = []
lines = rf.read("rows.jsonl", split_size=1 << 14)
for table in [rf.read("rows.csv", split_size=1 << 14), lines, lines.filter("n < 0"), lines.count(key="kind", sum="n", mean="n")]:
    table.write("rows.parquet")
    arrays = exported(table)
    assert_same(arrays, pq.read_table("rows.parquet"))
    if arrays.num_rows:
        assert_same(exported(table.map_batches(lambda batch: batch)), arrays)
    result.append(hashlib.sha256(repr((arrays.schema, arrays.to_pylist())).encode()).hexdigest())
"""

CHANGES = START + """
import os

def check(read, folder):
    def write(name, *values):
        rf.from_arrow({"n": values}).write(f"{folder}/{name}")

    os.makedirs(folder, exist_ok=True)
    write("a.csv", 1, 2)
    tables = [rf.read(name) for name in (f"{folder}/a.csv", folder, f"{folder}/*.csv")]
    assert [read(table) for table in tables] == [[1, 2]] * 3
    write("a.csv", 3, 4)
    assert [read(table) for table in tables] == [[3, 4]] * 3
    write("b.csv", 5)
    assert [read(table) for table in tables] == [[3, 4], [3, 4, 5], [3, 4, 5]]
    factors = []
    scaled = tables[0].map_batches(lambda batch: {"n": batch["n"] * factors[-1]})
    for factor in (1, 2):
        factors.append(factor)
        assert read(scaled) == [3 * factor, 4 * factor]

check(lambda table: pa.table(table)["n"].to_pylist(), "pyarrow")
import duckdb
check(lambda rows: [n for n, in duckdb.sql("select n from rows order by n").fetchall()], "duck")
result = None
"""


@references.needs_references
class Arrow(ScriptCase):
    def test_every_type_makes_the_round_trip(self):
        self.script_result(TYPES, ranks=2, python=references.PYTHON)

    def test_an_export_follows_its_files_and_functions(self):
        self.script_result(CHANGES, ranks=3, python=references.PYTHON)

    def test_a_table_is_what_its_parquet_file_holds_on_any_ranks(self):
        draw = random.Random(2)
        self.file("rows.csv", "n,price,ratio,zip,day,late\n" + "".join(
            f"{n},{draw.randrange(999) / 4:.2f},{draw.random()},{n % 999:03},{draw.choice(['2024-02-29', 'NA'])},{n if n < 2999 else 'x'}\n"
            for n in range(3000)))
        self.file("rows.jsonl", "".join(json.dumps({
            "n": n, "kind": n % 5, "mixed": draw.choice([1, "a", None]),
            "items": [{f"k{9 - draw.randrange(1 + n // 300)}": draw.choice([[], [n, None], None])} for _ in range(n % 3)],
        }) + "\n" for n in range(3000)))
        self.same_result_everywhere(AS_PARQUET, python=references.PYTHON)


if __name__ == "__main__":
    unittest.main()
