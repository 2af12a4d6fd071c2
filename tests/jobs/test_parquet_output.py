"""What rankfold writes as Parquet: its types, values and statistics as other programs read them, and its bytes."""

import json
import random
import unittest
from datetime import date, datetime, timedelta
from decimal import Decimal

from harness import RANKS, TINY, Case
from peaks import PeakCase
from references import needs_references, reference

# For each file: pyarrow's types and rows, once DuckDB and Polars agree with it and the statistics are found true.
READ = '''
import datetime, decimal, duckdb, math, polars, pyarrow, pyarrow.parquet

def plain(value):
    if isinstance(value, dict): return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list): return [plain(item) for item in value]
    if isinstance(value, bytes): return value.hex()
    if isinstance(value, datetime.datetime): return value.astimezone(datetime.timezone.utc).replace(tzinfo=None).isoformat()
    if isinstance(value, decimal.Decimal): return format(value, "f")
    if isinstance(value, datetime.date) or isinstance(value, float) and not math.isfinite(value): return str(value)
    return value

def rows_of(table):
    for i, field in enumerate(table.schema):
        if str(field.type).startswith("timestamp[ns"): table = table.set_column(i, field.name, table[i].cast("int64"))
    return plain(table.to_pylist())

def leaves(array):
    if isinstance(array, pyarrow.ExtensionArray): return leaves(array.storage)
    if pyarrow.types.is_list(array.type): return leaves(array.flatten())
    return [leaf for field in array.flatten() for leaf in leaves(field)] if pyarrow.types.is_struct(array.type) else [array]

def check_statistics(file, group):
    columns = [leaf for column in file.read_row_group(group).columns for leaf in leaves(column.combine_chunks())]
    for i, column in enumerate(columns):
        chunk = file.metadata.row_group(group).column(i)
        found, where = chunk.statistics, (name, chunk.path_in_schema)
        is_time = pyarrow.types.is_timestamp(column.type)
        values = (column.cast("int64") if is_time else column).drop_null().to_pylist()
        assert chunk.compression == "ZSTD" and found.null_count == chunk.num_values - len(values), where
        if not values or found.logical_type.type == "JSON" or any(value != value for value in values):
            assert not found.has_min_max, where
            continue
        least, greatest = (found.min_raw, found.max_raw) if is_time else (found.min, found.max)
        if isinstance(least, (str, bytes)) and max(map(len, values)) > 16:
            assert least <= min(values) and max(values) <= greatest and len(greatest) <= 64, where
        else:
            assert (least, greatest) == (min(values), max(values)), (where, least, greatest)

result = {}
for name in given:
    file = pyarrow.parquet.ParquetFile(name, page_checksum_verification=True)
    table = file.read()
    table.validate(full=True)
    rows = rows_of(table)
    for group in range(file.num_row_groups): check_statistics(file, group)
    types = {field.name: str(field.type).replace("extension<arrow.json>", "json") for field in table.schema}
    # DuckDB holds times with a zone in microseconds, and Polars gives JSON as bytes or text by its version.
    for reader, other, odd in [("DuckDB", duckdb.sql(f"from '{name}'").to_arrow_table(), "[ns"),
                               ("Polars", polars.read_parquet(name).to_arrow(), "json")]:
        kept = [column for column in types if odd not in types[column]]
        assert rows_of(other.select(kept)) == rows_of(table.select(kept)), (name, reader)
    encodings = {column.path_in_schema: column.encodings for group in range(file.num_row_groups)
                 for column in map(file.metadata.row_group(group).column, range(file.metadata.num_columns))}
    result[name] = {"types": types, "rows": rows, "groups": file.num_row_groups, "encodings": encodings}
'''


def same(cell):
    return cell


def instant(rng):
    return datetime(1, 1, 2) + timedelta(seconds=rng.randrange(9998 * 365 * 86400), microseconds=rng.choice([0, 250000, 1]))


def written(time):
    return (time.isoformat().rstrip("0") if time.microsecond else time.isoformat()) + "Z"


# For each column: its type, a maker of cells, and the value of a cell.
COLUMNS = {
    "small": ("int64", lambda rng: rng.randrange(-3, 4), int),
    "runs": ("int64", lambda rng: int(rng.random() < 0.01), int),
    "spread": ("int64", lambda rng: rng.randrange(-2**52, 2**52) >> rng.choice([0, 40]), int),
    "extreme": ("int64", lambda rng: rng.choice([-2**63, 2**63 - 1, rng.randrange(-2**63, 2**63)]), int),
    "unsigned": ("uint64", lambda rng: 2**63 + rng.randrange(-10**6, 10**6), int),
    "huge": ("decimal128(38, 0)", lambda rng: rng.randrange(-10**37, 10**37), str),
    "price": ("decimal128(18, 2)", lambda rng: Decimal(rng.randrange(-10**rng.randrange(1, 18), 10**9)).scaleb(-2), str),
    "scales": ("double", lambda rng: round(rng.uniform(-999, 999), rng.randrange(9)) + 0.0, float),
    "seconds": ("timestamp[us, tz=UTC]", lambda rng: written(instant(rng).replace(microsecond=0)), lambda cell: cell[:-1]),
    "cents": ("decimal128(18, 2)", lambda rng: Decimal(rng.randrange(-10**7, 10**7)).scaleb(-2), str),
    "wide": ("decimal128(38, 9)", lambda rng: rng.choice(["-12345678901234567890.123456789", "0.000000001"]), str),
    "real": ("double", lambda rng: rng.choice([rng.uniform(-9, 9), 1e-300, 0.0, 3]), float),
    "flag": ("bool", lambda rng: rng.choice(["true", "false"]), lambda cell: cell == "true"),
    "day": ("date32[day]", lambda rng: date.min + timedelta(rng.randrange(3652059)), str),
    "time": ("timestamp[us, tz=UTC]", lambda rng: written(instant(rng)), lambda cell: datetime.fromisoformat(cell[:-1]).isoformat()),
    "word": ("string", lambda rng: rng.choice(["007", "1", "é", "a" * 16, "a" * 17, "NA"]), same),
    "line": ("string", lambda rng: "".join(rng.choices("aé😀\x7f\u07ff", k=rng.randrange(90))), same),
}


def random_csv(seed, length):
    """Its text, and its rows as they should be read."""
    rng = random.Random(seed)
    missing = {name: rng.choice([0, 0.02, 0.9]) for name in COLUMNS}
    cells = [{name: rng.choice(["", "NA"][:1 + seed // 2 % 2]) if rng.random() < missing[name] else str(make(rng))
              for name, (_, make, _) in COLUMNS.items()} for _ in range(length)]
    text = "".join(",".join(row) + "\n" for row in [COLUMNS, *(row.values() for row in cells)])
    return text, [{name: None if cell in ("", "NA") and COLUMNS[name][0] != "string" else COLUMNS[name][2](cell)
                   for name, cell in row.items()} for row in cells]


def random_shape(rng, depth):
    """A maker of values that agree on a shape."""
    kind = rng.choice(["list", "struct"] if depth == 0 else ["list", "struct", "scalar"] if depth < 5 else ["scalar"])
    if kind == "list":
        item = random_shape(rng, depth + 1)
        makers = [lambda: [item() for _ in range(rng.randrange(4))]]
    elif kind == "struct":
        fields = {key: random_shape(rng, depth + 1) for key in rng.sample(["z", "a", "é\"", "m m"], rng.randrange(1, 4))}
        makers = [lambda: {key: field() for key, field in fields.items()}]
    else:
        makers = [lambda: rng.randrange(-99, 99), rng.random, lambda: rng.random() < 0.5, lambda: rng.choice(["", "7", "a\n\"é"])]
    make = rng.choice(makers)
    return lambda: None if rng.random() < 0.15 else make()


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@needs_references
class OthersRead(Case):
    def read(self, *names):
        found = reference(self.dir, READ, names)
        return [found[name] for name in names]

    def test_text_gets_its_types_and_keeps_its_values(self):
        expected = []
        for seed, ranks in enumerate(RANKS):
            text, rows = random_csv(seed, 700 + 501 * seed)
            self.output("select", self.file("t.csv", text), "-o", f"{seed}.parquet", *(TINY if seed % 2 else ()), ranks=ranks)
            expected.append(rows)
        for rows, found in zip(expected, self.read(*(f"{seed}.parquet" for seed in range(len(RANKS))))):
            self.assertEqual(found["types"], {name: column[0] for name, column in COLUMNS.items()})
            for row, wanted in zip(found["rows"], rows, strict=True):
                self.assertEqual(row, wanted)
            self.assertIn("RLE_DICTIONARY", found["encodings"]["word"])

    def test_a_late_cell_keeps_a_column_of_numbers_or_times_as_text(self):
        columns = {"zero": ["-12", "", "0", "07"], "minus": ["0.05", "-0.5", "10.0", "+1"], "point": ["1.5", "-1", "0", ".5"],
                   "day": ["0001-01-01", "2004-02-29", "", "2005-02-29"],
                   "time": ["1969-12-31T23:59:59Z", "2004-05-29T00:00:00Z", "", "2004-05-29T24:00:00Z"]}
        rows = [{name: cells[row % 3 if row < 3000 else 3] for name, cells in columns.items()} for row in range(3001)]
        self.file("t.csv", "".join(",".join(row) + "\n" for row in [columns, *(row.values() for row in rows)]))
        self.output("select", "t.csv", "-o", "o.parquet")
        self.assertTrue(self.read("o.parquet")[0]["rows"] == rows)

    def test_nested_cells_become_lists_and_structs(self):
        rng = random.Random(1)
        shapes = {f"c{column}": random_shape(rng, 0) for column in range(25)}
        rows = [{name: make() for name, make in shapes.items()} for _ in range(300)]
        self.output("select", self.file("t.jsonl", jsonl(rows)), "--columns", ",".join(shapes), "-o", "o.parquet", *TINY, ranks=3)
        found, = self.read("o.parquet")
        self.assertNotIn("json", str(found["types"]))
        for row, wanted in zip(found["rows"], rows, strict=True):
            self.assertEqual(json.dumps(row), json.dumps(wanted))

    def test_values_that_do_not_agree_become_json(self):
        deep = [[[[[[[[1]]]]]]]]
        cases = {
            "keys": ([{"b": 1}, {"a": "x"}], "struct<b: int64, a: string>", [{"b": 1, "a": None}, {"b": None, "a": "x"}]),
            "scalars": ([1, "1"], "json", ["1", '"1"']),
            "kinds": ([[1], {"a": 1}], "json", ["[1]", '{"a": 1}']),
            "items": ([[1, "a", None], [[2, 3], {"a": []}, 4]], "list<element: json>", [["1", '"a"', None], ["[2, 3]", '{"a": []}', "4"]]),
            "empty": ([{}, None], "json", ["{}", None]),
            "bare": ([[], None], "list<element: string>", [[], None]),
            "odd": ([[float("nan")], [1, float("-inf")]], "list<element: double>", [["nan"], [1.0, "-inf"]]),
            "deep": ([deep, None], "list<element: " * 7 + "json" + ">" * 7, [[[[[[[["[1]"]]]]]]], None]),
            "strings": (["12", "2004-05-29"], "string", ["12", "2004-05-29"]),
            "digits": (["12", "13"], "string", ["12", "13"]),
        }
        many = {f"k{key}": key for key in range(1100)}
        cases["map"] = ([many, None], "json", [json.dumps(many), None])
        self.file("t.jsonl", jsonl({name: case[0][row] for name, case in cases.items()} for row in range(2)))
        self.output("select", "t.jsonl", "--columns", ",".join(cases), "-o", "o.parquet", *TINY, ranks=2)
        found, = self.read("o.parquet")
        for name, (_, kind, values) in cases.items():
            self.assertEqual((found["types"][name], [row[name] for row in found["rows"]]), (kind, values), name)

    def test_every_result_has_its_types(self):
        self.file("t.csv", "k,zip,x,hex,when,fine\n1,123,1.5,00ff,2004-05-29T06:20:10Z,1970-01-01T00:00:01.000000001Z\n"
                           ",124,2.25,,2005-05-29T06:20:10Z,1969-12-31T23:59:59Z\n")
        self.file("de.csv", "k;x\nNA;1,50\n1;2,25\n")
        stated = ("--types", "zip:text,x:decimal,hex:binary")
        time = "timestamp[us, tz=UTC]"
        cases = [
            (("select", "t.csv", *stated), ["int64", "string", "decimal128(18, 2)", "binary", time, "timestamp[ns, tz=UTC]"],
             [1, "123", "1.50", "00ff", "2004-05-29T06:20:10", 1000000001]),
            (("select", "-", "--format", "csv", "--columns", "zip,x"), ["int64", "double"], [123, 1.5]),
            (("select", "t.csv", "--columns", "k,x,hex", *stated, "--where", "zip = 0"), ["string", "decimal128(18, 0)", "binary"], None),
            (("select", "de.csv"), ["int64", "decimal128(18, 2)"], [None, "1.50"]),
            (("select", "de.csv", "--na", "1"), ["string", "decimal128(18, 2)"], ["NA", "1.50"]),
            (("count", "t.csv", "--key", "k", "--sum", "x", "--mean", "x", "--max", "when"),
             ["int64", "int64", "decimal128(18, 2)", time, "double"], [None, 1, "2.25", "2005-05-29T06:20:10", 2.25]),
            (("count", "t.csv", "--key", "zip,x,hex", "--types", "zip:text,x:double,hex:binary"),
             ["string", "double", "binary", "int64"], ["123", 1.5, "00ff", 1]),
            (("count", "de.csv", "--key", "k"), ["string", "int64"], ["1", 1]),
            (("distinct", "t.csv", "--key", "k", "--by", "zip", *stated), ["string", "int64"], ["123", 1]),
            (("join", "de.csv", "t.csv", "--on", "k", "--right-types", "zip:text"),
             ["int64", "decimal128(18, 2)", "string", "decimal128(18, 1)", "string", time, "timestamp[ns, tz=UTC]"], None),
        ]
        for number, (args, _, _) in enumerate(cases):
            self.output(*args, "-o", f"{number}.parquet", stdin=(self.dir / "t.csv").read_bytes())
        for (args, types, first), found in zip(cases, self.read(*(f"{number}.parquet" for number in range(len(cases))))):
            with self.subTest(args=args):
                self.assertEqual(list(found["types"].values()), types)
                if first:
                    self.assertEqual(list(found["rows"][0].values()), first)

    def test_groups_pages_and_shards(self):
        self.file("t.csv", "n,text\n" + "".join(f"{n},{n % 1000:>{1 + n % 99}}x\n" for n in range(600000)))
        self.output("select", "t.csv", "-o", "o.parquet", "--memory", "8M", ranks=2)
        self.output("select", "t.csv", "-o", "part-{}.parquet", "--shard-rows", 290000, ranks=3)
        found = reference(self.dir, """
import duckdb, glob, polars, pyarrow.parquet
wanted = duckdb.sql("from 't.csv'").pl()
for name in ("o.parquet", "part-*.parquet"):
    assert wanted.equals(polars.read_parquet(name)) and wanted.equals(duckdb.sql(f"from '{name}'").pl())
    assert wanted.equals(polars.from_arrow(pyarrow.parquet.read_table(sorted(glob.glob(name)))))
result = [(file.num_rows, file.num_row_groups) for file in map(pyarrow.parquet.read_metadata, sorted(glob.glob("*.parquet")))]""")
        self.assertEqual(found, [[600000, 3], [290000, 2], [290000, 2], [20000, 1]])


class Bytes(Case):
    def written(self, *args, **options):
        self.output(*args, **options)
        return {path.name: path.read_bytes() for path in self.dir.glob("*.parquet")}

    def check_same(self, *args, limits=TINY):
        expected = self.written(*args)
        for ranks in RANKS:
            self.assertTrue(self.written(*args, *limits, ranks=ranks) == expected, f"{args} differs at {ranks} ranks")
        return expected

    def test_they_are_the_same_on_any_ranks_and_budget(self):
        self.check_same("sort", self.file("t.csv", random_csv(9, 1000)[0]), "--key", "line", "-o", "o.parquet")

    def test_so_are_those_of_shards_whose_keys_come_in_any_order(self):
        rng = random.Random(2)
        self.file("t.jsonl", jsonl({"c": [{f"k{rng.randrange(1 + row // 4)}": row}]} for row in range(400)))
        self.assertEqual(len(self.check_same("select", "t.jsonl", "-o", "p{}.parquet", "--shard-rows", 37)), 11)

    def test_so_are_those_of_several_groups(self):
        self.output("generate", "groups", "--rows", 500000, "-o", "t.csv")
        self.check_same("select", "t.csv", "-o", "o.parquet", limits=("--memory", "4M"))

    def test_an_empty_table_is_one_shard(self):
        self.assertEqual(list(self.check_same("select", self.file("t.csv", "a,b\n"), "-o", "p{}.parquet")), ["p00000.parquet"])
        self.assertEqual(self.output("select", "p00000.parquet"), "a\tb\n")

    def test_a_failed_job_leaves_the_earlier_file(self):
        self.file("o.parquet", "earlier")
        self.error("select", self.file("t.csv", "a,b\n" + "1,2\n" * 5000 + "3\n"), "-o", "o.parquet", *TINY, ranks=3)
        self.assertEqual((self.dir / "o.parquet").read_text(), "earlier")

    def test_what_parquet_cannot_hold_is_refused(self):
        self.file("t.csv", "a,b\n1,2\n")
        self.assertIn("only as a plain file", self.error("select", "t.csv", "-o", "o.parquet.gz", code=2))
        self.assertIn("a name of its own", self.error("select", "t.csv", "--columns", "a,a", "-o", "o.parquet"))
        self.assertIn("plain lines", self.error("generate", "text", "--rows", 5, "-o", "o.parquet", code=2))


class Budget(PeakCase):
    def test_long_cells_wide_rows_and_sparse_structs(self):
        rng = random.Random(3)
        self.file("long.csv", "a,b\n" + "".join(f"{row},{rng.randbytes(900000).hex()}\n" for row in range(40)))
        self.file("wide.csv", "".join(",".join(f"c{row}_{column}" for column in range(5000)) + "\n" for row in range(400)))
        self.file("sparse.jsonl", jsonl([{"a": [{f"k{key}": 1 for key in range(250)}]}, {"a": [{}] * 200000}]))
        for name in ("long.csv", "wide.csv", "sparse.jsonl"):
            self.fits(4, "select", name, "-o", "o.parquet")


if __name__ == "__main__":
    unittest.main()
