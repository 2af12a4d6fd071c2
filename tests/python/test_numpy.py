"""from_arrow, map_batches and to_pandas with NumPy and pandas alone. Each script makes its own checks on every rank."""

import importlib.util
import unittest

from scripts import ScriptCase

START = """
import datetime as dt, decimal, hashlib, math
import numpy as np, rankfold as rf

def refused(action, *words, kind=rf.Error):
    try:
        action()
    except kind as error:
        assert all(word in str(error) for word in words), str(error)
    else:
        raise AssertionError(f"no error with {words}")

def written(table, path, mode="r"):
    table.write(path)
    return open(path, mode).read()

rf.configure(quiet=True, memory="32M")
"""

MAPPING = START + """
rows = 70_000
table = rf.read("rows.csv", split_size=1 << 16)
sizes = []

def double(batch):
    sizes.append(len(batch))
    assert list(batch) == ["n", "word", "gap"] and type(batch["n"]) is np.ndarray
    # Only the last row is missing, but every batch is masked.
    assert np.ma.isMaskedArray(batch["gap"]) and batch["gap"].dtype == np.int64
    return {**batch, "root": np.sqrt(batch["n"]), "late": [str(n) if n > 69_990 else None for n in batch["n"].tolist()]}

text = written(table.map_batches(double), "mapped.tsv")
lines = [line.split("\\t") for line in text.splitlines()]
assert lines[0] == ["n", "word", "gap", "root", "late"] and len(lines) == rows + 1
assert all(int(n) == i and word == f"w{i % 7}" and float(root) == math.sqrt(i) for i, (n, word, _, root, _) in enumerate(lines[1:]))
assert lines[-1][2] == "" and lines[-1][4] == "69999" and lines[1][4] == ""
assert not sizes or max(sizes) > 4000, sizes
result = [hashlib.sha256(text.encode()).hexdigest()]

# The types of results without rows do not count.
few = table.map_batches(lambda batch: {"n": np.array([n for n in batch["n"].tolist() if n in (3, 69_999)])})
assert written(few.filter("n > 3"), "few.jsonl") == '{"n":69999}\\n'
none = table.filter("n < 0").map_batches(lambda batch: {"size": np.zeros(len(batch), int), "word": batch["word"]})
assert written(none, "none.csv") == "size,word\\n"

data = {"n": np.arange(50_000), "word": np.array(["a", "é"] * 25_000)}
whole = written(rf.from_arrow(data), "whole.csv")
assert whole == "n,word\\n" + "".join(f"{n},{'aé'[n % 2]}\\n" for n in range(50_000))
rank, ranks = rf.rank(), rf.size()
first, end = (50_000 * r * (r - 1) // max(ranks * (ranks - 1), 1) for r in (rank, rank + 1))
part = {name: values[first:end] for name, values in data.items()} if end > first else {}
assert written(rf.from_arrow(part if ranks > 1 else data, per_rank=True), "parts.csv") == whole

if ranks > 1:
    refused(lambda: rf.from_arrow({"n": [1, 2, 3 if rank == ranks - 1 else 4]}).write("x.csv"), "different data", "per_rank=True")
    refused(lambda: rf.from_arrow({"n": ["a" if rank else 1]}, per_rank=True).write("x.csv"), "'n' is integer in one rank, and text")
refused(lambda: table.map_batches(lambda b: {"n": b["n"] if b["n"][0] == 0 else b["n"] > 1}).write("x.csv"),
        "'n' is integer in one batch, and boolean in another")
widened = table.map_batches(lambda b: {"n": b["n"] * (1 if b["n"][0] == 0 else 1.0)})
assert widened.schema == {"n": "double"}
assert written(widened, "widened.parquet", "rb") == written(table.map_batches(lambda b: {"n": b["n"] * 1.0}), "doubles.parquet", "rb")
refused(lambda: table.map_batches(lambda b: {"n" if b["n"][0] == 0 else "m": b["n"]}).write("x.csv"), "('n')", "('m')")
refused(lambda: table.map_batches(lambda b: b["nn"]).write("x.csv"), "no column 'nn'", kind=KeyError)
"""

TYPES = START + """
import pandas as pd

frame = rf.read("typed.csv").to_pandas()
expected = pd.DataFrame({
    "id": [1, 2, 3], "gap": pd.array([5, None, None], "Int64"), "zip": ["007", "12", ""], "price": [12.5, 0.1, np.nan],
    "ratio": [1.5, 2.25, 1e300], "ok": pd.array([True, None, False], "boolean"),
    "day": pd.Series(np.array(["2024-02-29", "NaT", "1969-12-31"], "M8[D]")),
    "at": pd.Series(np.array(["2024-02-29T01:02:03.5", "1970-01-01", "NaT"], "M8[us]")).dt.tz_localize("UTC"),
    "long": [decimal.Decimal(10**25), decimal.Decimal(1), None]})
pd.testing.assert_frame_equal(frame, expected)
pd.testing.assert_frame_equal(rf.from_arrow(frame).to_pandas().drop(columns="day"), expected.drop(columns="day"))
pd.testing.assert_frame_equal(rf.read("typed.csv").map_batches(dict).to_pandas(), expected)
assert rf.read("typed.csv").filter("id > 3").to_pandas().shape == (0, 9)
assert rf.read("typed.csv").map_batches(lambda b: b.to_pandas().query("id > 2")).to_pandas()["ratio"].tolist() == [1e300]
assert rf.read("nested.jsonl").to_pandas().to_dict("list") == {
    "a": [[{"x": 1, "y": None}, {"x": None, "y": ["p", None]}], [], None], "b": [1, "one", None]}
assert rf.from_arrow({"at": np.array(["1066-10-14T09"], "M8[h]")}).to_pandas()["at"][0] == dt.datetime(1066, 10, 14, 9, tzinfo=dt.timezone.utc)

def cells(values):
    return [line[5:-1] for line in written(rf.from_arrow({"x": values}), "x.jsonl").splitlines()]

for dtype in "i1 i2 i4 i8 u1 u2 u4 u8 >i4".split():
    ends = [np.iinfo(dtype).min, np.iinfo(dtype).max]
    assert cells(np.array(ends, dtype)) == [str(end) for end in ends]
for values, texts in [
    *((np.array([0.5, 9, -2.25], dtype)[::2], ["0.5", "-2.25"]) for dtype in ("f2", "f4", "f8")),
    (np.ma.array([True, False] * 5, mask=[0] * 9 + [1]), ["true", "false"] * 4 + ["true", "null"]),
    (np.ma.array(["a", "b"], mask=[1, 0]), ["null", '"b"']),
    (np.array([b"\\xff\\x01"]), ['"ff01"']),
    (np.array(["2024-02", "NaT"], "M8[M]"), ['"2024-02-01"', "null"]),
    (np.array([-1], "M8[ns]"), ['"1969-12-31T23:59:59.999999999Z"']),
    (np.array([1500], "m8[ms]"), ["1.500"]),
    (np.eye(2), ["[1.0,0.0]", "[0.0,1.0]"]),
    ([np.int8(1), None, 2**64 - 1], ["1", "null", str(2**64 - 1)]),
    ([1, 2.5, math.nan], ["1", "2.5", "null"]),
    ([True, np.False_], ["true", "false"]),
    ([decimal.Decimal("1.50"), decimal.Decimal("1E+2")], ["1.50", "1E+2"]),
    ([dt.date(1, 2, 3)], ['"0001-02-03"']),
    ([dt.datetime(2024, 1, 1, 2, 0, 0, 5, dt.timezone(dt.timedelta(hours=2)))], ['"2024-01-01T00:00:00.000005Z"']),
    ([{"é": np.arange(2)}, "a", 1], ['{"é":[0,1]}', '"a"', "1"]),
    (pd.Series(["a", None], dtype="category"), ['"a"', "null"]),
    (pd.Series(["a", None], dtype="string"), ['"a"', "null"]),
    (pd.Series(pd.to_datetime(["2024-06-01 12:00"]).tz_localize("Europe/Oslo")), ['"2024-06-01T10:00:00Z"']),
]:
    assert cells(values) == texts, (values, cells(values))
sums = pd.DataFrame({"key": ["a", "b", "a"], "n": [1, 2, 3]}).groupby("key").sum()
assert written(rf.from_arrow(sums), "x.csv") == "key,n\\na,4\\nb,2\\n"

refused(lambda: cells(np.array([1j])), "column 'x'", "complex128")
refused(lambda: cells(["a", "\\udc80"]), "column 'x'", "UTF-8", "row 2")
refused(lambda: cells([object()]), "column 'x'", "row 1")
refused(lambda: cells([1, 2**70]), "column 'x'", "row 2")
refused(lambda: cells(5), "column 'x'", "not an array")
refused(lambda: cells(np.array(["12345-01-01"], "M8[D]")), "column 'x'", "row 1", "9999")
refused(lambda: rf.from_arrow({"a": [1], "b": [1, 2]}), "'a' has 1", "'b' has 2")
refused(lambda: rf.from_arrow({}).to_pandas(), "needs a column")
refused(lambda: rf.from_arrow([1]), "got list", kind=TypeError)
refused(lambda: rf.read("typed.csv").map_batches(lambda b: b["id"].fill(0)).to_pandas(), "read-only", kind=ValueError)
refused(rf.from_arrow({"x": ["x" * 100_000] * 800}).to_pandas, "every rank collects", "or more")
refused(lambda: cells(["x" * 5_000_000]), "row 1", "too long")
result = None
"""

# A producer of its own counts the calls of its callbacks.
RELEASES = START + """
import ctypes as c, gc

Release = c.CFUNCTYPE(None, c.c_void_p)
Get = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p)
LastError = c.CFUNCTYPE(c.c_void_p, c.c_void_p)

def struct(**fields):
    return type("Struct", (c.Structure,), {"_fields_": list(fields.items())})

END = {"children": c.c_void_p, "dictionary": c.c_void_p, "release": Release, "private": c.c_void_p}
Schema = struct(format=c.c_char_p, name=c.c_char_p, metadata=c.c_void_p, flags=c.c_int64, n_children=c.c_int64, **END)
Array = struct(**dict.fromkeys(["length", "nulls", "offset", "n_buffers", "n_children"], c.c_int64), buffers=c.c_void_p, **END)
Stream = struct(get_schema=Get, get_next=Get, get_last_error=LastError, release=Release, private=c.c_void_p)
new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(("PyCapsule_New", c.pythonapi))
NAME, CAUSE = b"arrow_array_stream", c.create_string_buffer(b"the disk is gone")
values = (c.c_int64 * 2)(4, 5)
buffers = (c.c_void_p * 2)(None, c.addressof(values))
made, released, callbacks = [], [], []

def counted(kind):
    number = len(made)
    made.append(number)

    def release(address):
        released.append(number)
        kind.from_address(address).release = Release()
    callbacks.append(Release(release))
    return callbacks[-1]

class Source:
    def __init__(self, lengths, format=b"l"):
        self.lengths, self.schema_format = lengths, format

    def get_schema(self, _, out):
        self.schema = c.cast(out, c.POINTER(Schema))[0] = Schema(self.schema_format, b"x", release=counted(Schema))
        return 0

    def get_next(self, _, out):
        length = self.lengths.pop(0) if self.lengths else None
        if length == "fail":
            return 5
        c.cast(out, c.POINTER(Array))[0] = Array() if length is None else Array(
            length, n_buffers=2, buffers=c.addressof(buffers), release=counted(Array))
        return 0

    def __arrow_c_stream__(self, requested_schema=None):
        self.stream = Stream(Get(self.get_schema), Get(self.get_next), LastError(lambda _: c.addressof(CAUSE)), counted(Stream))
        callbacks.append(self)
        return new_capsule(c.addressof(self.stream), NAME, None)

table = rf.from_arrow(Source([2, 0, 1]))
assert written(table, "x.csv") == written(table, "y.csv") == "x\\n4\\n5\\n4\\n"
assert written(table.map_batches(lambda batch: Source([1, 1])), "x.csv") == "x\\n4\\n4\\n"
assert len(made) == len(released) + 2
del table
assert sorted(released) == made
refused(lambda: rf.from_arrow(Source([2, "fail"])), "the disk is gone")
refused(lambda: rf.from_arrow(Source([2], b"?")), "column 'x'", "'?'")
refused(lambda: rf.from_arrow(Source([2], b"u")), "does not have the types")
gc.collect()
assert sorted(released) == made

# What is exported is freed, whether it is read or not.
class Usage(c.Structure):
    _fields_ = [(name, c.c_size_t) for name in "arena ordblks smblks hblks mapped usmblks fsmblks used free keep".split()]

def heap():
    mallinfo = c.CDLL(None).mallinfo2
    mallinfo.restype = Usage
    usage = mallinfo()
    return usage.used + usage.mapped

class Wrapped:
    def __init__(self, table):
        self.__arrow_c_stream__ = table.__arrow_c_stream__

def export():
    table = rf.from_arrow({"x": np.arange(2_000)}).map_batches(lambda batch: batch.__arrow_c_array__() and batch)
    for _ in range(300):
        table.__arrow_c_stream__(), table.__arrow_c_schema__(), rf.from_arrow(Wrapped(table))

export()
before = heap()
for _ in range(5):
    export()
assert heap() - before < 100_000, heap() - before
result = None
"""


@unittest.skipUnless(importlib.util.find_spec("numpy"), "NumPy is not installed")
class Numpy(ScriptCase):
    def test_batches_and_arrays_give_the_same_bytes_on_any_ranks(self):
        self.file("rows.csv", "n,word,gap\n" + "".join(f"{n},w{n % 7},{n if n < 69_999 else ''}\n" for n in range(70_000)))
        self.same_result_everywhere(MAPPING)

    def test_batches_of_a_table_larger_than_the_budget_stay_within_it(self):
        self.file("rows.csv", "n,text\n" + "".join(f"{n},{'x' * 2000}\n" for n in range(50_000)))
        total, growth = self.script_result(START + """
import resource
rf.from_arrow({"n": [1]}).collect()
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
total = rf.read("rows.csv").map_batches(dict).count(key="text", sum="n").collect()[0][-1]
result = int(total), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
""")
        self.assertEqual(total, sum(range(50_000)))
        self.assertLess(growth, 48 << 10)

    def test_a_checkpoint_keeps_the_rows_that_were_read_but_nothing_of_the_scripts_data(self):
        self.file("rows.csv", "n,word\n" + "".join(f"{n},w{n % 2}\n" for n in range(30_000)))
        source = START + """
import os
rf.configure(checkpoint="state.h5", keep_checkpoint=True, quiet=False)
rows = rf.read("rows.csv", split_size=1 << 15)
weights = rf.from_arrow({"word": ["w0"], "weight": [int(os.environ["WEIGHT"])]})
doubled = rows.map_batches(lambda batch: {"n": batch["n"] * 2}).collect()
assert [row.n for row in doubled] == list(range(0, 60_000, 2))
assert rows.join(weights, on="word").count(key="weight").collect() == [(int(os.environ["WEIGHT"]), 15_000)]
"""
        for weight, ranks in [(1, 2), (2, 3)]:
            done = self.launch_script(source, ranks=ranks, env={"WEIGHT": str(weight)})
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("resumed", done.stderr)

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "pandas is not installed")
    def test_types_of_numpy_and_pandas(self):
        self.file("typed.csv", "id,gap,zip,price,ratio,ok,day,at,long\n"
                  f"1,5,007,12.50,1.5,true,2024-02-29,2024-02-29T01:02:03.5Z,{10**25}\n"
                  "2,,12,0.10,2.25,,,1970-01-01T00:00:00Z,1\n"
                  "3,NA,,,1e+300,false,1969-12-31,,\n")
        self.file("nested.jsonl", '{"a":[{"x":1},{"y":["p",null]}],"b":1}\n{"a":[],"b":"one"}\n{"a":null}\n')
        self.script_result(TYPES, ranks=2)

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "pandas is not installed")
    def test_an_index_of_labels_is_kept_without_a_name(self):
        self.script_result("""
            import pandas, rankfold as rf
            frame = pandas.DataFrame({"n": [1, 2, 3]})
            assert rf.from_arrow(frame.describe()).collect()[0]._asdict() == {"index": "count", "n": 3}
            assert rf.from_arrow(frame[frame.n != 2]).columns == ["n"]
            assert rf.from_arrow(frame.set_index([list("abc"), [4, 5, 6]])).collect()[0] == ("a", 1)
            result = None
        """)

    def test_everything_is_released_once(self):
        self.script_result(RELEASES)


if __name__ == "__main__":
    unittest.main()
