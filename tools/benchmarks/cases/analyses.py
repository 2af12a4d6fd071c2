"""db-benchmark's group-bys, 1BRC, and TPC-H's Q1 and Q6, from CSV and from Parquet, against DuckDB, Polars and ClickHouse."""

import functools
import math
import statistics
from collections.abc import Callable
from pathlib import Path

from ..analyses import DATE, DOUBLE, INTEGER, MONEY, QUERIES, SOURCES, TEXT, Query, Source
from ..runner import Bench

ROWS = {"groups": 30_000_000, "weather": 100_000_000, "lineitem": 18_000_000}
TARGETS = {"csv": 2, "parquet": 1}
# Polars rounds a product of decimals, so its own benchmarks use doubles.
POLARS_TYPES = {TEXT: "pl.String", INTEGER: "pl.Int32", "BIGINT": "pl.Int64", DOUBLE: "pl.Float64", MONEY: "pl.Float64", DATE: "pl.Date"}
CLICKHOUSE_TYPES = {TEXT: "String", INTEGER: "Int32", "BIGINT": "Int64", DOUBLE: "Float64", MONEY: "Decimal(15, 2)", DATE: "Date"}
# A larger result is checked only against the fastest peer's.
SMALL_RESULT = 100 << 20

parquet_ratios = []


def _input(bench: Bench, table: str, form: str) -> Path:
    source = SOURCES[table]
    kind, *options = source.generate.split()
    text = bench.generate(f"{table}.csv", kind, ROWS[table], *options)
    if form == "csv":
        return text
    copy = f"COPY (FROM {source.duckdb(text)}) TO '{{output}}' (FORMAT parquet)"
    return bench.derive(f"{table}.parquet", [bench.required("duckdb"), "-c", copy], key=copy)


def _polars_scan(source: Source, path: Path) -> str:
    if path.suffix == ".parquet":
        return f"pl.scan_parquet('{path}').with_columns(pl.selectors.decimal().cast(pl.Float64))"
    schema = ", ".join(f"'{name}': {POLARS_TYPES[kind]}" for name, kind in source.columns.items())
    return f"pl.scan_csv('{path}', has_header={source.has_header}, separator='{source.delimiter}', schema={{{schema}}})"


def _clickhouse_file(source: Source, path: Path) -> str:
    form = "Parquet" if path.suffix == ".parquet" else "CSVWithNames" if source.has_header else "CSV"
    return f"file('{path}', {form}, '{', '.join(f'{name} {CLICKHOUSE_TYPES[kind]}' for name, kind in source.columns.items())}')"


def _same_answer(bench: Bench, query: Query) -> Callable[[Path, Path], str | None]:
    """Compares the count of rows, and each value's sum under weights that the keys' hashes give, so that no order is needed."""
    keys, values = query.keys.split(), query.values.split()

    @functools.cache
    def sums(path: Path, names: tuple[str, ...]) -> list[float]:
        columns = {name: DOUBLE if name in values else TEXT for name in names}
        weight = f"1 + hash({', '.join(keys) or 0}) % 1000"
        return [float(cell or 0) for cell in bench.ask_duckdb(f"""
            SELECT count(*), sum(weight), {", ".join(f"sum(weight * {name}) FILTER (isfinite({name}))" for name in values)}
            FROM (SELECT *, {weight} AS weight FROM read_csv('{path}', header = true, delim = '\t', quote = '', escape = '',
                                                             auto_detect = false, columns = {columns}))""")]

    def difference(ours: Path, theirs: Path) -> str | None:
        with open(ours) as file:
            mine = sums(ours, tuple(file.readline().split()))
        for name, a, b in zip(["rows", "keys", *values], mine, sums(theirs, (*keys, *values))):
            if not math.isclose(a, b, rel_tol=1e-10):
                return f"the checksums of {name} are {a} and {b}"
        return None

    return difference


def _case(query: Query, form: str) -> Callable[[Bench], None]:
    def case(bench: Bench) -> None:
        [table] = query.tables
        source, path = SOURCES[table], _input(bench, table, form)
        ours = bench.rankfold_chain(query.arguments({table: path}, bench.results, "{output}"))
        peers = [bench.duckdb(query.duckdb({table: path})), bench.polars(f"{_polars_scan(source, path)}.{query.polars}"),
                 bench.clickhouse((query.clickhouse or query.sql).format(**{table: _clickhouse_file(source, path)}), source.delimiter)]
        peers = sorted(filter(None, peers), key=lambda run: run.seconds)
        checked = peers if ours.output.stat().st_size < SMALL_RESULT else peers[:1]
        bench.compare(ours, *checked, at_least=TARGETS[form], difference=_same_answer(bench, query), short=0)
        if peers and form == "parquet":
            parquet_ratios.append(peers[0].seconds / ours.seconds)

    case.__doc__ = f"{query.title}, from {'CSV' if form == 'csv' else 'Parquet'}."
    return case


globals().update({f"{name}_{form}": _case(query, form) for form in TARGETS for name, query in QUERIES.items() if query.polars})


def mean_parquet(bench: Bench) -> None:
    """The geometric mean of the ratios from Parquet that this run has found."""
    if parquet_ratios:
        bench.report(f"speed against the fastest peer, in {len(parquet_ratios)} cases", statistics.geometric_mean(parquet_ratios), at_least=1.5)
