"""Cleaning a corpus of JSON lines: dedup and sample, against ClickHouse, DuckDB, Polars and datasketch."""

import itertools
import json
import math
from pathlib import Path

from ..runner import Bench, Difference, Run

DOCUMENTS = 1_000_000  # 2 GB.
DOCUMENTS_OF_DATASKETCH = 10_000
JSONL = ".jsonl"
NEAR = ("--key", "text", "--near", 0.8)

# The signatures are made on every core. One process then indexes them, and keeps the first of each connected group.
DATASKETCH = r"""
import json, multiprocessing, re
from datasketch import LeanMinHash, MinHash, MinHashLSH
WORD, EMPTY = re.compile(r'\w+'), MinHash(num_perm=128)
def sign(line):
    words = [word.encode() for word in WORD.findall(json.loads(line)['text'].lower())]
    sketch = EMPTY.copy()
    sketch.update_batch(set(map(b' '.join, zip(*(words[i:] for i in range(5))))) or [b' '.join(words)])
    return LeanMinHash(sketch)
def find(row):
    while parent[row] != row:
        parent[row] = row = parent[parent[row]]
    return row
index, parent = MinHashLSH(threshold=0.8, num_perm=128), []
with open(PATH, 'rb') as lines, multiprocessing.get_context('fork').Pool(CORES) as pool:
    for row, sketch in enumerate(pool.imap(sign, lines, 100)):
        parent.append(row)
        for other in index.query(sketch):
            first, later = sorted((find(row), find(other)))
            parent[later] = first
        index.insert(row, sketch, check_duplication=False)
with open(PATH, 'rb') as lines, open('{output}', 'wb') as out:
    out.writelines(line for row, line in enumerate(lines) if parent[row] == row)
"""


def _corpus(bench: Bench, documents: int = DOCUMENTS) -> Path:
    return bench.generate("corpus.jsonl", "corpus", documents)


def _duckdb(bench: Bench, path: Path, query: str, label: str = "DuckDB", ordered: bool = False) -> Run | None:
    table = f"read_json('{path}', format = 'newline_delimited', columns = {{id: 'BIGINT', url: 'VARCHAR', text: 'VARCHAR'}})"
    return bench.duckdb(query.format(corpus=table), label, ordered, ending=JSONL)


def _clickhouse(bench: Bench, path: Path, query: str, label: str = "ClickHouse") -> Run | None:
    return bench.clickhouse(query.format(corpus=f"file('{path}', JSONEachRow, 'id Int64, url String, text String')"),
                            label=label, ending=JSONL)


def _polars(bench: Bench, path: Path, steps: str, label: str = "Polars") -> Run | None:
    return bench.polars(f"pl.scan_ndjson('{path}', schema={{'id': pl.Int64, 'url': pl.String, 'text': pl.String}}).{steps}",
                        label, ending=JSONL)


def _same_records(ours: Path, theirs: Path) -> str | None:
    with open(ours, "rb") as left, open(theirs, "rb") as right:
        for number, (a, b) in enumerate(itertools.zip_longest(left, right, fillvalue=b"null"), 1):
            if a != b and json.loads(a) != json.loads(b):
                return f"line {number} is {a[:80]!r} and {b[:80]!r}"
    return None


def _count_lines(path: Path) -> int:
    with open(path, "rb") as lines:
        return sum(1 for _ in lines)


def _as_many_rows(deviations: float = 0) -> Difference:
    """Random rows differ, so only their counts are compared."""

    def difference(ours: Path, theirs: Path) -> str | None:
        a, b = _count_lines(ours), _count_lines(theirs)
        return None if abs(a - b) <= deviations * math.sqrt(a + b) else f"they have {a} and {b} rows"

    return difference


def _nearly_the_same_ids(ours: Path, theirs: Path) -> str | None:
    """Two MinHashes disagree on the pairs near the threshold, which a few of the corpus's rows are in."""

    def ids(path: Path) -> set[int]:
        with open(path, "rb") as lines:
            return {json.loads(line)["id"] for line in lines}

    a, b = ids(ours), ids(theirs)
    return None if len(a ^ b) <= 0.05 * len(a) else f"only one of them keeps {len(a ^ b)} rows, of {len(a)} and {len(b)}"


def exact(bench: Bench) -> None:
    """The first row of each text in 2 GB of JSONL, written as JSONL. Each peer tries two queries."""
    path = _corpus(bench)
    ours = bench.rankfold("dedup", path, "--key", "text", ending=JSONL)
    # The ids follow input order, which spares the peers numbering the rows.
    grouped = "SELECT first AS id, address AS url, text FROM (SELECT min(id) AS first, {least}(url, id) AS address, text"
    grouped += " FROM {{corpus}} GROUP BY text) ORDER BY first"
    twice = "SELECT * FROM {corpus} WHERE id IN (SELECT min(id) FROM {corpus} GROUP BY text) ORDER BY id"
    bench.compare(
        ours,
        _duckdb(bench, path, grouped.format(least="arg_min"), "DuckDB, grouping"),
        _duckdb(bench, path, twice, "DuckDB, reading twice"),
        _clickhouse(bench, path, grouped.format(least="argMin"), "ClickHouse, grouping"),
        _clickhouse(bench, path, twice, "ClickHouse, reading twice"),
        _polars(bench, path, "unique('text', keep='first', maintain_order=True)", "Polars, unique"),
        _polars(bench, path, "filter(pl.col('text').is_first_distinct())", "Polars, is_first_distinct"),
        at_least=2, difference=_same_records)


def near(bench: Bench) -> None:
    """dedup --near 0.8 of 2 GB of JSONL, against a word count of its texts."""
    path = _corpus(bench)
    ours = bench.rankfold("dedup", path, *NEAR, ending=JSONL)
    words = bench.rankfold("wordcount", path, "--column", "text", label="rankfold wordcount")
    bench.report("time against wordcount", ours.seconds / words.seconds, at_most=3)


def datasketch(bench: Bench) -> None:
    """dedup --near 0.8 of 2 GB against a script of datasketch on the first 20 MB, by bytes a second."""
    path, start = _corpus(bench), _corpus(bench, DOCUMENTS_OF_DATASKETCH)
    ours = bench.rankfold("dedup", path, *NEAR, ending=JSONL)

    def script(label: str, lines: Path | str) -> Run | None:
        return bench.python(label, "datasketch", f"PATH, CORES = '{lines}', {bench.ranks}{DATASKETCH}", ending=JSONL)

    theirs = script("datasketch, on a hundredth", start)
    if theirs is None:
        return
    # Its imports would not take a hundred times as long on the whole file.
    seconds = theirs.seconds - script("datasketch, on no rows", "/dev/null").seconds
    bench.agree(bench.rankfold("dedup", start, *NEAR, label="rankfold, on a hundredth", ending=JSONL), theirs,
                difference=_nearly_the_same_ids)
    bench.report("bytes a second against datasketch, less its start-up",
                 path.stat().st_size / ours.seconds / (start.stat().st_size / seconds), at_least=30)


def _sample(bench: Bench, options: tuple[object, ...], duckdb: str, clickhouse: str, polars: str, difference: Difference) -> Run:
    path = _corpus(bench)
    ours = bench.rankfold("sample", path, *options, ending=JSONL)
    bench.compare(ours, _duckdb(bench, path, duckdb, ordered="ORDER BY" not in duckdb), _clickhouse(bench, path, clickhouse),
                  _polars(bench, path, polars), difference=difference)
    return ours


def _against_select(bench: Bench, ours: Run, rows: int) -> None:
    selected = bench.rankfold("select", _corpus(bench), "--where", f"id <= {rows}", label="rankfold select", ending=JSONL)
    bench.report("time against a select of as many rows", ours.seconds / selected.seconds)


def sample_fraction(bench: Bench) -> None:
    """A tenth of 2 GB of JSONL, in input order."""
    ours = _sample(bench, ("--fraction", 0.1), "SELECT * FROM {corpus} WHERE hash(id) % 10 = 0",
                   "SELECT * FROM {corpus} WHERE intHash64(id) % 10 = 0 ORDER BY id", "filter(pl.col('id').hash(1) % 10 == 0)",
                   _as_many_rows(deviations=6))
    _against_select(bench, ours, bench.scaled(DOCUMENTS // 10))


def sample_rows(bench: Bench) -> None:
    """Exactly 100,000 rows of 2 GB of JSONL, in input order."""
    rows = bench.scaled(DOCUMENTS // 10)
    ours = _sample(bench, ("--rows", rows), f"SELECT * FROM {{corpus}} USING SAMPLE reservoir({rows} ROWS) ORDER BY id",
                   f"SELECT * FROM (SELECT * FROM {{corpus}} ORDER BY rand64() LIMIT {rows}) ORDER BY id",
                   f"top_k({rows}, by=pl.col('id').hash(1)).sort('id')", _as_many_rows())
    _against_select(bench, ours, rows)


def shuffle(bench: Bench) -> None:
    """2 GB of JSONL in a random order."""
    _sample(bench, ("--shuffle",), "SELECT * FROM {corpus} ORDER BY random()", "SELECT * FROM {corpus} ORDER BY rand64()",
            "sort(pl.col('id').hash(1))", _as_many_rows())
