"""Parquet files read as pyarrow reads them, at any rank count, and damaged ones get a clear error."""

import json
import os
import random
import re
import signal
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from harness import ENVIRONMENT, ROOT, TINY, Case, command, rows
from meter import LIBRARY, MeterCase
from peaks import MEASURED, PeakCase
from references import needs_references, reference

SAMPLES = Path(os.environ["RANKFOLD_PARQUET_TESTING"]) if "RANKFOLD_PARQUET_TESTING" in os.environ else None
PREAMBLE = f"""
sys.dont_write_bytecode = True
sys.path.append({str(ROOT / "tests/support")!r})
import os, random
import pyarrow as pa, pyarrow.parquet as pq
from arrow_rows import columns_of
"""


class Digits(str):
    """A JSON number that is no integer, as it is written."""


def agrees(found, expected):
    if isinstance(expected, dict) and len(expected) == 1 and (tag := next(iter(expected))).startswith("$"):
        if not isinstance(found, (Digits, int)):
            return False
        if tag == "$decimal":
            return str(found) == expected[tag]
        form = "f" if tag == "$float32" else "d"
        return struct.unpack(form, struct.pack(form, float(found)))[0] == expected[tag]
    if isinstance(expected, dict):
        return isinstance(found, dict) and list(found) == list(expected) and agrees(list(found.values()), list(expected.values()))
    if isinstance(expected, list):
        return isinstance(found, list) and len(found) == len(expected) and all(map(agrees, found, expected))
    return type(found) is type(expected) and found == expected


class ParquetCase(Case):
    def records(self, *args, **options):
        self.output("select", *args, "-o", "out.jsonl", **options)
        return [json.loads(line, parse_float=Digits) for line in (self.dir / "out.jsonl").read_bytes().splitlines()]

    def check(self, path, columns, *args, **options):
        records = self.records(path, *args, **options)
        for name, cells in columns.items():
            self.assertEqual(len(records), len(cells), path)
            for number, (record, cell) in enumerate(zip(records, cells)):
                if not agrees(record[name], cell):
                    self.fail(f"{path}, column {name}, row {number}: {record[name]!r} is not {cell!r}")
        if records:
            self.assertEqual(list(records[0]), list(columns))


@needs_references
@unittest.skipUnless(SAMPLES, "RANKFOLD_PARQUET_TESTING does not name a copy of apache/parquet-testing")
class Samples(ParquetCase):
    UNUSUAL = ("corrupt-checksum", "large_string_map", "int96_from_spark", "incorrect_map_schema")

    def test_ordinary_files_read_as_in_pyarrow(self):
        paths = [str(path) for path in sorted(SAMPLES.glob("data/**/*.parquet")) if not any(word in path.name for word in self.UNUSUAL)]
        paths.append(str(SAMPLES / "bad_data/ARROW-GH-43605.parquet"))  # Indices of no bits are unusual, but valid.
        expected = reference(self.dir, PREAMBLE + "result = [columns_of(path) for path in given]", paths)
        for path, columns in zip(paths, expected):
            with self.subTest(path):
                far_years = [f"--types={name}:text" for name, cells in columns.items() if re.match(r"\+\d{5}-.*Z$", str(cells and cells[0]))]
                self.check(path, columns, *far_years, "--split-size", "1K")

    def test_files_that_pyarrow_misreads(self):
        self.assertEqual(self.records(SAMPLES / "data/incorrect_map_schema.parquet"), [{"my_map": {"parent": "another", "name": "report"}}])
        spark = SAMPLES / "data/int96_from_spark.parquet"
        self.assertIn(':6: the year in column a is not from 0 to 9999. Read it with --types', self.error("select", spark, "-o", "o.csv"))
        self.assertEqual([record["a"] for record in self.records(spark, "--types", "a:text")], [
            "2024-01-01T20:34:56.123456Z", "2024-01-01T01:00:00Z", "9999-12-31T03:00:00Z", "2024-12-30T23:00:00Z", None,
            "+290000-12-30T23:00:00Z"])

    def test_bad_files_are_refused(self):
        for path in [*SAMPLES.glob("bad_data/*.parquet"), *SAMPLES.glob("data/*corrupt-checksum*")]:
            if "43605" not in path.name:
                with self.subTest(path):
                    self.assertRegex(self.error("select", path, "-o", "o.csv"), "checksum" if "checksum" in path.name else "is damaged")
        self.assertIn("--memory", self.error("select", SAMPLES / "data/large_string_map.brotli.parquet", "--memory", "64M", "-o", "o.csv"))

    def test_encryption_is_refused_by_name(self):
        for path in SAMPLES.glob("data/*.encrypted"):
            self.assertIn("is encrypted", self.error("select", path, "--format", "parquet", "-o", "o.csv"), path)
        plain = self.records(SAMPLES / "data/encrypt_columns_plaintext_footer.parquet.encrypted", "--format", "parquet", "--columns", "int32_field")
        self.assertEqual(len(plain), 50)


SEEDED = PREAMBLE + """
import datetime, decimal, duckdb, polars
rng = random.Random(given)
count = 700
def whole(low, high):
    return lambda: rng.choice([low, high, 0, rng.randint(low, high), rng.randint(low, high) >> rng.randrange(64)])
def money(digits, scale):
    return lambda: decimal.Decimal(f"{whole(1 - 10 ** digits, 10 ** digits - 1)()}e-{scale}")
def text():
    return rng.choice(["", "prefix ", "é\\"\\\\\\n"]) + "x𝄞"[rng.randrange(2)] * rng.choice([0, 1, 3, rng.randrange(140)])
def maybe(make, share=0.2):
    return lambda: None if rng.random() < share else make()
def many(make):
    return lambda: [maybe(make)() for _ in range(rng.choice([0, 1, 2, 4, 300 * (rng.random() < 0.01)]))]
def few(make):
    return lambda: [maybe(make)() for _ in range(rng.randrange(3))]
real = lambda: rng.choice([rng.random(), -1e30, 0.1, float("nan")])
point = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
a_point = lambda: {"x": maybe(whole(-9, 9))(), "tags": maybe(few(text))()}
kinds = {
    "flag": (pa.bool_(), lambda: rng.random() < 0.3), "i8": (pa.int8(), whole(-128, 127)),
    "i32": (pa.int32(), whole(-2 ** 31, 2 ** 31 - 1)), "u32": (pa.uint32(), whole(0, 2 ** 32 - 1)),
    "i64": (pa.int64(), whole(-2 ** 63, 2 ** 63 - 1)), "u64": (pa.uint64(), whole(0, 2 ** 64 - 1)),
    "f32": (pa.float32(), real), "f64": (pa.float64(), real), "text": (pa.string(), text),
    "d9": (pa.decimal128(9, 2), money(9, 2)), "d18": (pa.decimal128(18, 18), money(18, 18)), "d38": (pa.decimal128(38, 5), money(38, 5)),
    "day": (pa.date32(), whole(-719162, 2932896)), "ms": (pa.timestamp("ms", "UTC"), whole(-2 ** 42, 2 ** 42)),
    "us": (pa.timestamp("us"), whole(-2 ** 52, 2 ** 52)), "ns": (pa.timestamp("ns"), whole(-2 ** 62, 2 ** 62)),
    "clock": (pa.time64("us"), whole(0, 86399999999)), "bytes": (pa.binary(), lambda: rng.randbytes(rng.randrange(5))),
    "fixed": (pa.binary(3), lambda: rng.randbytes(3)), "list": (pa.list_(pa.int64()), many(whole(-99, 99))),
    "lists": (pa.list_(pa.list_(pa.float64())), few(few(real))), "point": (point, a_point), "points": (pa.list_(point), few(a_point)),
    "map": (pa.map_(pa.int32(), point), lambda: [(key, maybe(a_point)()) for key in range(rng.randrange(3))]),
}
shares = {name: rng.choice([0, 0, 0.1, 0.9]) for name in kinds}
schema = pa.schema([pa.field(name, kind, shares[name] > 0 or rng.random() < 0.5) for name, (kind, _) in kinds.items()])
table = pa.table({name: [maybe(make, shares[name])() for _ in range(count)] for name, (_, make) in kinds.items()}, schema)
integers = ["i8", "i32", "u32", "i64", "u64", "day", "ms", "us", "ns", "list.list.element"]
encodings = [
    {"use_dictionary": False}, {}, {"dictionary_pagesize_limit": 300},
    {"use_dictionary": False, "column_encoding": dict.fromkeys(integers, "DELTA_BINARY_PACKED")
        | dict.fromkeys(["text", "fixed", "d38"], "DELTA_BYTE_ARRAY") | {"bytes": "DELTA_LENGTH_BYTE_ARRAY", "flag": "RLE"}},
    {"use_dictionary": False, "column_encoding": dict.fromkeys([*integers, "f32", "f64", "fixed", "d38"], "BYTE_STREAM_SPLIT")
        | {"text": "DELTA_LENGTH_BYTE_ARRAY"}}]
codecs = ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]
for n in range(10):
    pq.write_table(table, f"arrow{n}.parquet", compression=codecs[n % 6], data_page_version=f"{1 + n % 2}.0", **encodings[n % 5],
                   row_group_size=rng.choice([90, 333, count]), data_page_size=rng.choice([100, 3000]), write_batch_size=rng.choice([7, 300]),
                   write_page_checksum=n % 3 == 0, store_decimal_as_integer=n % 4 == 1, use_deprecated_int96_timestamps=n == 2,
                   use_compliant_nested_type=n != 6, store_schema=False)
for version in ("v1", "v2"):
    duckdb.sql(f'''COPY (SELECT *, md5(i64::text)::uuid AS id, to_json(list) AS json FROM 'arrow0.parquet')
                   TO 'duckdb_{version}.parquet' (PARQUET_VERSION {version})''')
polars.read_parquet("arrow0.parquet").drop("map").write_parquet("polars.parquet", row_group_size=250, data_page_size=500)
ordered = pa.table({name: table[name].sort() for name in kinds if not pa.types.is_nested(kinds[name][0])})
pq.write_table(ordered, "ordered.parquet", row_group_size=10)
pq.write_table(ordered, "without_statistics.pq", write_statistics=False)
# pyarrow fails on some of the pages of differences that DuckDB writes.
result = {name: columns_of(name.replace("_v2", "_v1")) for name in sorted(os.listdir()) if name.endswith(".parquet")}
"""

USUAL = PREAMBLE + """
import duckdb
n = range(60000)
table = pa.table({"n": n, "k": [f"k{i % 7}" if i % 11 else None for i in n], "to": [i * 7919 % 1000 for i in n],
                  "x": [i / 8 for i in n],
                  "day": pa.array([i // 100 for i in n], pa.int32()).cast(pa.date32()), "words": [f"The w{i % 5}" for i in n]})
pq.write_table(table, "t.parquet", row_group_size=3000)
pq.write_table(table, "one.parquet", data_page_size=2000, dictionary_pagesize_limit=2000)
pq.write_table(table.slice(0, 0), "empty.parquet")
duckdb.sql("COPY (FROM 't.parquet') TO 't.csv'")
for text in ("a/b c", None, "é"):
    for year in (999, 2024):
        part = table.slice(0, 3).select(["n"]).append_column("year", [[year] * 3]).append_column("place", pa.array([text] * 3, pa.string()))
        pq.write_to_dataset(part, "parts", partition_cols=["year", "place"])
bad = pa.array([b"ok", None, b"\\xc3", b"x" * 0x85, b"\\xc3"] * 200)
for name in ("plain", "dictionary"):
    pq.write_table(pa.table({"n": n[:1000], "text": bad.view(pa.string()), "bytes": bad}), f"{name}.parquet", use_dictionary=name != "plain")
json_texts = pa.array(['{\\n "a": [1,\\r\\n"]"]}', '"b\\\\n"', "NaN", "[1", "", "word"])
pq.write_table(pa.table({"j": pa.ExtensionArray.from_storage(pa.json_(), json_texts)}), "json.parquet")
duckdb.sql("COPY (SELECT INTERVAL '14 months 3 days 0.5 seconds' AS i, 'infinity'::date AS d) TO 'odd.parquet'")
"""


@needs_references
class Written(ParquetCase):
    def test_seeded_tables_from_each_writer(self):
        for number, (name, columns) in enumerate(reference(self.dir, SEEDED, 1).items()):
            with self.subTest(name):
                self.check(name, columns, *TINY, ranks=(1, 2, 3, 1, 1, 7, 2)[number % 7])
        self.assertEqual(self.output("select", "arrow0.parquet"), self.output("select", "arrow1.parquet"))
        self.check_statistics()
        self.check_damage()

    def test_lists_of_whole_doubles_stay_doubles(self):
        reference(self.dir, PREAMBLE + 'pq.write_table(pa.table({"v": [[1.0, -0.0, None], [2.0 ** 53 + 2, 1e16]], "w": [[3.0], []]}), "v.parquet")')
        self.output("select", "v.parquet", "-o", "copy.parquet")
        self.assertEqual(self.output("select", "copy.parquet"), "v\tw\n[1.0,-0.0,null]\t[3.0]\n[9007199254740994.0,1e+16]\t[]\n")

    def check_statistics(self):
        rng = random.Random(3)
        records = self.records("ordered.parquet")
        for name in records[0]:
            values = [record[name] for record in records if record[name] not in (None, "")]
            # Values near the first of a row group.
            chosen = [values[min(rng.randrange(0, len(values), 10), len(values) - 1) - rng.randrange(2)] for _ in range(3)]
            low, one, high = ("'" + value + "'" if type(value) is str else str(value) for value in chosen)
            test = f'"{name}" {rng.choice(["<", "<="])} {low} and "{name}" <> {one} or "{name}" = {one} or "{name}" > {high}'
            job = ("--columns", name, "--filter", test + rng.choice(["", f' or "{name}" is null']))
            self.assertEqual(self.output("select", "ordered.parquet", *job), self.output("select", "without_statistics.pq", *job), job)

    def check_damage(self):
        rng = random.Random(2)
        for number in range(40):
            data = bytearray((self.dir / f"arrow{number % 10}.parquet").read_bytes())
            start = len(data) - 8 - int.from_bytes(data[-8:-4], "little") if number % 3 == 0 else 0
            for _ in range(rng.choice([1, 30])):
                data[rng.randrange(start, len(data))] = rng.choice([0, 127, 255, rng.randrange(256)])
            done = self.launch("select", self.file("bad.parquet", bytes(data)), "-o", "o.jsonl", "--memory", "64M", "-q")
            self.assertIn(done.returncode, (0, 1), done.stderr)
            self.assertRegex(done.stderr, r"^rankfold: bad\.parquet:.*\.\n$" if done.returncode else "^$")


@needs_references
class Usual(ParquetCase, MeterCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="rankfold-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.files = Path(folder.name)
        reference(cls.files, USUAL)

    def setUp(self):
        super().setUp()
        for path in self.files.iterdir():
            (self.dir / path.name).symlink_to(path)

    def test_commands_give_what_they_give_for_csv(self):
        for number, (name, *options) in enumerate((
                ("count", "--key", "k,year(day)", "--sum", "n", "--mean", "x", "--max", "day"), ("count", "--key", "to", "--sum", "to"),
                ("wordcount", "--column", "words"), ("pagerank", "--source", "n", "--target", "to", "--top", 20),
                ("sort", "--key", "to:n", "--columns", "n,k"), ("distinct",), ("select", "--where", "n >= 59990", "--columns", "k,day"))):
            expected = self.output(name, "t.csv", *options)
            for path, ranks in (("t.parquet", 1 + number % 2), ("one.parquet", 3)):
                self.assertEqual(self.output(name, path, *options, "--split-size", "8K", ranks=ranks), expected, (name, path))

    def test_an_empty_table_has_its_columns(self):
        self.assertEqual(self.output("select", "empty.parquet", ranks=2), "n\tk\tto\tx\tday\twords\n")
        self.assertIn("words", self.error("count", "empty.parquet", "--key", "absent"))

    def test_folders_are_columns(self):
        self.assertCountEqual(rows(self.output("count", "parts", "--key", "year,place", ranks=2)),
                              [[year, place, "3"] for year in ("999", "2024") for place in ("a/b c", "", "é")])
        self.assertEqual(self.records("parts/year=999/place=__HIVE_DEFAULT_PARTITION__", "--types", "year:integer")[0],
                         {"n": 0, "year": 999, "place": None})

    def test_folders_skip_files(self):
        data = (self.dir / "t.parquet").read_bytes()
        self.file("years/year=2024/a.parquet", data)
        self.file("years/year=999/a.parquet", data[:4] + bytes(100) + data[104:])
        self.assertIn('column "n" is damaged within rows 1 to 3000', self.error("count", "years", "--sum", "n").replace("'", '"'))
        for test in (("--where", "year > 1000"), ("--filter", "year = 2024")):
            self.assertEqual(self.output("count", "years", "--sum", "n", *test), self.output("count", "t.csv", "--sum", "n"))

    def test_spark_and_hive_folders(self):
        data = (self.dir / "t.parquet").read_bytes()
        for name in ("spark/part-0.snappy.parquet", "spark/part-1.gz.parquet", "hive/000000_0", "hive/000001_0"):
            self.file(name, data)
        self.file("spark/_SUCCESS", "")
        self.file("spark/.part-0.snappy.parquet.crc", "crc")
        for folder in ("spark", "hive"):
            self.assertEqual(self.output("count", folder, "--key", "words", ranks=2), self.output("count", "t.csv", "t.csv", "--key", "words"))
        self.assertIn("End its name in .parquet", self.error("count", self.file("t.bin", data), "--key", "k"))

    def test_files_that_are_cut_short_or_are_not_parquet(self):
        data = (self.dir / "t.parquet").read_bytes()
        for size in (0, 3, 11, len(data) // 2, len(data) - 1):
            self.assertIn("is cut short", self.error("select", self.file("cut.parquet", data[:size])))
        self.assertIn("is damaged", self.error("select", self.file("cut.parquet", data[:100] + data[-100:]), ranks=2))
        self.assertIn("is not Parquet", self.error("select", self.file("csv.parquet", "a,b\n1,2\n")))

    def test_values_that_have_no_cell_are_bad_records(self):
        for path in ("plain.parquet", "dictionary.parquet"):
            self.assertIn(f"{path}:3: the text in column text is not UTF-8", self.error("select", path, "-o", "o.csv", *TINY, ranks=2))
            self.assertEqual([record["n"] for record in self.records(path, "--skip-bad")], [n for n in range(1000) if n % 5 in (0, 1, 3)])
            self.assertEqual(self.records(path, "--columns", "bytes")[0], {"bytes": "6f6b"})
            self.assertEqual(self.records(path, "--columns", "bytes", "--types", "bytes:text", "--skip-bad")[0], {"bytes": "ok"})
        self.assertIn(":4: the value in column j is not JSON", self.error("select", "json.parquet", "-o", "o.csv"))
        self.output("select", "json.parquet", "--skip-bad", "-o", "o.jsonl")
        self.assertEqual((self.dir / "o.jsonl").read_text(), '{"j":{ "a": [1,"]"]}}\n{"j":"b\\n"}\n{"j":null}\n')
        self.assertEqual(self.records("odd.parquet", "--types", "d:text"), [{"i": "P14M3DT0.5S", "d": "+5881580-07-11"}])

    @unittest.skipUnless(LIBRARY.exists(), "the meter is not built")
    def test_only_what_is_wanted_is_read(self):
        def bytes_read(*args, ranks=1):
            return sum(sum(size for name, size in rank.read.items() if name.endswith(".parquet")) for rank in self.metered(*args, ranks=ranks))
        size = (self.dir / "t.parquet").stat().st_size
        self.assertLess(bytes_read("count", "t.parquet", "--key", "k"), size / 4)
        self.assertLess(bytes_read("select", "t.parquet", "--where", "n < 10"), size / 4)
        self.assertLess(bytes_read("select", "t.parquet", "--split-size", "4K", ranks=2), 1.3 * size)

    def test_a_stopped_job_resumes_on_other_ranks(self):
        job = ("count", "t.parquet", "one.parquet", "--key", "k", "--sum", "n", "--split-size", "1K")
        saving = (*job, "--checkpoint", "c.h5")
        running = subprocess.Popen(command(*saving, "--checkpoint-every", 1), cwd=self.dir, env={**os.environ, **ENVIRONMENT},
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while running.poll() is None and not (self.dir / "c.part2.h5").exists():
            time.sleep(0.002)
        running.send_signal(signal.SIGUSR1)
        self.assertEqual(running.wait(), 75)
        done = self.launch(*saving, ranks=3)
        self.assertIn("resumed", done.stderr)
        self.assertEqual(done.stdout, self.output(*job))


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def thrift(value):
    """The type and the bytes of a value in Thrift's compact protocol. A dict is a struct, and a tuple an integer of 64 bits."""
    if isinstance(value, dict):
        fields = [(number - last, *thrift(value[number])) for last, number in zip([0, *value], value)]
        return 12, b"".join(bytes([step << 4 | kind]) + data for step, kind, data in fields) + b"\0"
    if isinstance(value, list):
        return 9, bytes([len(value) << 4 | thrift(value[0])[0]]) + b"".join(thrift(item)[1] for item in value)
    if isinstance(value, bytes):
        return 8, varint(len(value)) + value
    return (6, varint(2 * value[0])) if isinstance(value, tuple) else (5, varint(2 * value))


class HandMade(Case):
    """What no writer of today gives. The numbers of the fields are those of metadata.thrift."""

    def table(self, codec=0, encoding=0, plain_size=9, count=3):
        # The rows 7, missing and 9, whose levels are packed with the highest bit first.
        page = thrift({1: 0, 2: plain_size, 3: 9, 5: {1: count, 2: encoding, 3: 4, 4: 4}})[1] + struct.pack("<Bii", 0b10100000, 7, 9)
        chunk = {1: 1, 2: [0], 3: [b"n"], 4: codec, 5: (count,), 6: (len(page),), 7: (len(page),), 9: (4,)}
        footer = thrift({1: 1, 2: [{4: b"table", 5: 1}, {1: 1, 3: 1, 4: b"n"}], 3: (count,),
                         4: [{1: [{2: (0,), 3: chunk}], 2: (len(page),), 3: (count,)}]})[1]
        return self.file("t.parquet", b"PAR1" + page + footer + struct.pack("<I", len(footer)) + b"PAR1")

    def test_levels_of_the_oldest_kind(self):
        self.output("select", self.table(), "-o", "o.jsonl")
        self.assertEqual((self.dir / "o.jsonl").read_text(), '{"n":7}\n{"n":null}\n{"n":9}\n')

    def test_refusals(self):
        for message, options in (("compressed with LZO", {"codec": 3}), ("has encoding 77", {"encoding": 77}),
                                 ("cannot be decompressed", {"codec": 1}), ("levels cannot be read", {"count": 2 ** 31 - 1}),
                                 ("a page is larger than its column", {"codec": 6, "plain_size": 2 ** 31 - 1})):
            self.assertIn(message, self.error("select", self.table(**options), "-o", "o.csv"))


@needs_references
class Budgets(PeakCase):
    def test_large_groups_pages_and_rows(self):
        reference(self.dir, PREAMBLE + """
table = pa.concat_tables([pa.table({"k": [0, 1, 2] * 10_000, "v": list(range(1000)) * 30})] * 400)
options = {"row_group_size": len(table), "use_dictionary": False, "compression": "lz4"}
pq.write_table(table, "group.parquet", **options)
pq.write_table(table.slice(0, 4_000_000), "pages.parquet", data_page_size=1 << 30, max_rows_per_page=len(table), **options)
pq.write_table(pa.table({"text": ["a", "b" * 5_000_000], "list": [[1], [123456789] * 500_000]}), "rows.parquet")
""")
        job = ("--key", "k", "--max", "v")
        self.assertEqual(rows(self.fits(16, "count", "group.parquet", *job, ranks=2)), [[k, "4000000", "999"] for k in "012"])
        self.assertEqual(len(rows(self.fits_when_told("a page of each of 2 columns", 16, "count", "pages.parquet", *job))), 3)
        for column in ("text", "list"):
            self.assertGreater(len(self.fits_when_told("rows.parquet:2: a row of", 16, "select", "rows.parquet", "--columns", column)), 5_000_000)

    def test_thousands_of_lists(self):
        reference(self.dir, PREAMBLE + 'pq.write_table(pa.table({f"c{n}": [[n], None, []] * 100 for n in range(2500)}), "lists.parquet")')
        self.fits_when_told("reading 2,500 columns", 16, "select", "lists.parquet", "-o", "o.parquet")
        # The small chunks share pages, so they do not fill a large budget.
        self.output("select", "lists.parquet", "-o", "o.parquet", "--memory", "1G", prefix=MEASURED)
        self.assertLess(self.take_peak(), 200)


if __name__ == "__main__":
    unittest.main()
