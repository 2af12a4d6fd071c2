"""Each peer as a Program: how it reads a table, and how it writes a result. All use their own readers and writers."""

import functools
import json
import os
import shutil
import subprocess

from .analyses import DATE, DOUBLE, INTEGER, MONEY, TEXT
from .inputs import LONG, NAMED, TIME, Table
from .programs import Failure, Program
from .runner import Bench

NAMES = ("ClickHouse", "DuckDB", "Polars", "Spark", "GAP", "NetworKit", "igraph", "datasketch", "mwparserfromhell", "GNU", "bzip2")

# Polars rounds a product of decimals, so its own benchmarks use doubles.
POLARS_TYPES = {TEXT: "pl.String", INTEGER: "pl.Int32", LONG: "pl.Int64", DOUBLE: "pl.Float64", MONEY: "pl.Float64", DATE: "pl.Date",
                TIME: "pl.Datetime('ms', 'UTC')", NAMED: "pl.Struct({'name': pl.String})"}
CLICKHOUSE_TYPES = {TEXT: "String", INTEGER: "Int32", LONG: "Int64", DOUBLE: "Float64", MONEY: "Decimal(15, 2)", DATE: "Date",
                    TIME: "DateTime", NAMED: "Tuple(name String)"}
SPARK_TYPES = {TEXT: "STRING", NAMED: "STRUCT<name: STRING>"}
ISO_TIME = "%Y-%m-%dT%H:%M:%SZ"

# Nothing listens beyond this machine.
SPARK_SESSION = """
import os, sys
os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP='127.0.0.1')
if os.path.isdir(sys.prefix + '/lib/jvm/bin'):
    os.environ['JAVA_HOME'] = sys.prefix + '/lib/jvm'
from pyspark.sql import SparkSession
spark = SparkSession.builder.master('local[{ranks}]').config(map={{
    'spark.driver.host': '127.0.0.1', 'spark.driver.bindAddress': '127.0.0.1', 'spark.ui.enabled': 'false',
    'spark.driver.memory': '12g', 'spark.python.worker.memory': '2g', 'spark.local.dir': '{scratch}',
    'spark.sql.warehouse.dir': '{scratch}', 'spark.sql.shuffle.partitions': {ranks} * 4, 'spark.sql.session.timeZone': 'UTC'}}).getOrCreate()
"""


def find(bench: Bench, name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([*(str(path.resolve()) for path in bench.options.peer_path), os.environ["PATH"]]))


def required(bench: Bench, name: str) -> str:
    """The path of a program without which the case cannot run."""
    if path := find(bench, name):
        return path
    raise Failure(f"{name} is missing; pass its folder as --peer-path")


@functools.cache
def _succeeds(command: tuple[str, ...], node_path: str) -> bool:
    return subprocess.run(command, capture_output=True, env={**os.environ, "NODE_PATH": node_path}).returncode == 0


def program(bench: Bench, label: str, name: str, *args: object, ending: str = ".tsv", probe: tuple[str, ...] = ()) -> Program | None:
    """A program on --peer-path or PATH, which must succeed with the arguments `probe`. The label starts with one of NAMES."""
    if not label.startswith(tuple(bench.options.peers)):
        return None
    path = find(bench, name)
    if path is None or (probe and not _succeeds((path, *probe), bench.environment["NODE_PATH"])):
        print(f"  {label:52} not installed")
        return None
    return Program(label, [path, *args], ending)


def python(bench: Bench, label: str, module: str, script: str, ending: str = ".tsv") -> Program | None:
    return program(bench, label, "python3", "-c", script, ending=ending, probe=("-c", f"import {module}"))


def duckdb_table(table: Table) -> str:
    if table.form == "parquet":
        return f"read_parquet('{table.files}')"
    if table.form == "jsonl":
        return f"read_json('{table.files}', format = 'newline_delimited', columns = {table.columns})"
    delimiter, quote = ("\t", "") if table.form == "txt" else (table.delimiter, '"')
    return f"""read_csv('{table.files}', header = {table.has_header}, delim = '{delimiter}', auto_detect = false,
                        quote = '{quote}', escape = '{quote}', columns = {table.columns})"""


def duckdb(bench: Bench, query: str, label: str = "DuckDB", ending: str = ".tsv", **tables: Table) -> Program | None:
    """In a query, {name} stands for that one of `tables`."""
    form = {".tsv": f"csv, DELIMITER '\t', QUOTE '', HEADER, TIMESTAMPFORMAT '{ISO_TIME}'", ".jsonl": "json"}[ending]
    return program(bench, label, "duckdb", "-c", f"""
        SET threads = {bench.ranks}; SET preserve_insertion_order = false; SET temp_directory = '{bench.results / "duckdb"}';
        COPY ({query.format(**{name: duckdb_table(table) for name, table in tables.items()})}) TO '{{output}}' (FORMAT {form})""",
                   ending=ending)


def ask_duckdb(bench: Bench, query: str) -> list[str]:
    """The cells of a query's one row."""
    return bench.once(Program("DuckDB", [required(bench, "duckdb"), "-csv", "-noheader", "-nullvalue", "", "-c", query])).log.strip().split(",")


def _clickhouse_table(table: Table) -> str:
    form = {"parquet": "Parquet", "jsonl": "JSONEachRow", "txt": "LineAsString", "csv": "CSVWithNames" if table.has_header else "CSV"}[table.form]
    return f"file('{table.files}', {form}, '{', '.join(f'{name} {CLICKHOUSE_TYPES[kind]}' for name, kind in table.columns.items())}')"


def clickhouse(bench: Bench, query: str, label: str = "ClickHouse", ending: str = ".tsv", **tables: Table) -> Program | None:
    form = {".tsv": "TSVRawWithNames", ".jsonl": "JSONEachRow"}[ending]
    statement = f"""INSERT INTO FUNCTION file('{{output}}', {form})
        SETTINGS max_threads = {bench.ranks}, format_csv_delimiter = '{next(iter(tables.values())).delimiter}',
                 session_timezone = 'UTC', date_time_input_format = 'best_effort', date_time_output_format = 'iso',
                 output_format_json_quote_64bit_integers = 0, output_format_json_escape_forward_slashes = 0
        {query.format(**{name: _clickhouse_table(table) for name, table in tables.items()})}"""
    return program(bench, label, "node", "-e", f"require('chdb').query({json.dumps(statement)}, 'CSV')", ending=ending,
                   probe=("-e", "require.resolve('chdb')"))


def polars_table(table: Table) -> str:
    """An expression that gives a LazyFrame."""
    if table.form == "parquet":
        return f"pl.scan_parquet('{table.files}').with_columns(pl.selectors.decimal().cast(pl.Float64))"
    schema = "{" + ", ".join(f"'{name}': {POLARS_TYPES[kind]}" for name, kind in table.columns.items()) + "}"
    if table.form == "jsonl":
        return f"pl.scan_ndjson('{table.files}', schema={schema})"
    delimiter, quote = ("\t", None) if table.form == "txt" else (table.delimiter, '"')
    return f"pl.scan_csv('{table.files}', schema={schema}, has_header={table.has_header}, separator={delimiter!r}, quote_char={quote!r})"


def polars(bench: Bench, table: Table, steps: str, label: str = "Polars", ending: str = ".tsv") -> Program | None:
    """`steps` follow the scan of `table`, and run on the streaming engine."""
    sink = {".tsv": f"sink_csv('{{output}}', separator='\\t', quote_style='never', datetime_format='{ISO_TIME}'",
            ".jsonl": "sink_ndjson('{output}'"}[ending]
    return python(bench, label, "polars", f"import polars as pl\n({polars_table(table)}.{steps}).{sink}, engine='streaming')", ending)


def spark_script(bench: Bench, script: str, label: str = "Spark", ending: str = ".tsv") -> Program | None:
    """`script` has a session named `spark`. Its output is a folder of parts."""
    return python(bench, label, "pyspark", SPARK_SESSION.format(ranks=bench.ranks, scratch=bench.results) + script, ending)


def _spark_table(table: Table) -> str:
    schema = ", ".join(f"`{name}` {SPARK_TYPES.get(kind, kind)}" for name, kind in table.columns.items())
    return {"parquet": f"spark.read.parquet('{table.files}')",
            "jsonl": f"spark.read.json('{table.files}', '{schema}')",
            "txt": f"spark.read.text('{table.files}').toDF('line')",
            "csv": f"""spark.read.csv('{table.files}', '{schema}', header={table.has_header}, sep='{table.delimiter}', escape='"')"""}[table.form]


def spark(bench: Bench, query: str, **tables: Table) -> Program | None:
    frames = ", ".join(f"{name}={_spark_table(table)}" for name, table in tables.items())
    return spark_script(bench, f"""spark.sql({query!r}, {frames}).write.csv(
        '{{output}}', sep='\\t', header=True, quote='\\0', timestampFormat="yyyy-MM-dd'T'HH:mm:ss'Z'")""")


def sql(bench: Bench, query: str, dialects: dict[str, str] | None = None, **tables: Table) -> list[Program | None]:
    """The query in ClickHouse, DuckDB and Spark. `dialects` has its other spellings, by the peer's name."""
    engines = {"ClickHouse": clickhouse, "DuckDB": duckdb, "Spark": spark}
    return [engine(bench, (dialects or {}).get(name, query), **tables) for name, engine in engines.items()]
