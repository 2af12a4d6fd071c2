"""Cleaning a corpus of JSON lines: dedup and sample, against ClickHouse, DuckDB, Polars and datasketch."""

import json
import math
from pathlib import Path

from .. import peers
from ..inputs import LONG, TEXT, Table
from ..programs import Program, Run
from ..runner import Bench, Difference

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


def _table(path: Path) -> Table:
    return Table(path, {"id": LONG, "url": TEXT, "text": TEXT}, "jsonl")


def _duckdb(bench: Bench, path: Path, query: str, label: str = "DuckDB") -> Program | None:
    return peers.duckdb(bench, query, label, JSONL, corpus=_table(path))


def _clickhouse(bench: Bench, path: Path, query: str, label: str = "ClickHouse") -> Program | None:
    return peers.clickhouse(bench, query, label, JSONL, corpus=_table(path))


def _polars(bench: Bench, path: Path, steps: str, label: str = "Polars") -> Program | None:
    return peers.polars(bench, _table(path), steps, label, JSONL)


def _same_records(ours: Path, theirs: Path) -> str | None:
    def fingerprint(path: Path) -> int:
        with open(path, "rb") as lines:
            return sum(hash(frozenset(json.loads(line).items())) for line in lines)

    return None if fingerprint(ours) == fingerprint(theirs) else "their records differ"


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
    # The ids follow input order, which spares the peers numbering the rows.
    grouped = "SELECT first AS id, address AS url, text FROM (SELECT min(id) AS first, {least}(url, id) AS address, text"
    grouped += " FROM {{corpus}} GROUP BY text)"
    twice = "SELECT * FROM {corpus} WHERE id IN (SELECT min(id) FROM {corpus} GROUP BY text)"
    bench.race(
        bench.command("dedup", path, "--key", "text", ending=JSONL),
        _polars(bench, path, "filter(pl.col('text').is_first_distinct())", "Polars, is_first_distinct"),
        _polars(bench, path, "unique('text', keep='first')", "Polars, unique"),
        _duckdb(bench, path, grouped.format(least="arg_min"), "DuckDB, grouping"),
        _duckdb(bench, path, twice, "DuckDB, reading twice"),
        _clickhouse(bench, path, grouped.format(least="argMin"), "ClickHouse, grouping"),
        _clickhouse(bench, path, twice, "ClickHouse, reading twice"),
        difference=_same_records)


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

    scripts = [peers.python(bench, f"datasketch, on {label}", "datasketch", f"PATH, CORES = '{lines}', {bench.ranks}{DATASKETCH}", JSONL)
               for label, lines in (("a hundredth", start), ("no rows", "/dev/null"))]
    if None in scripts:
        return
    theirs, imports = bench.time(*scripts)
    # Its imports would not take a hundred times as long on the whole file.
    seconds = theirs.seconds - imports.seconds
    bench.agree(bench.rankfold("dedup", start, *NEAR, label="rankfold, on a hundredth", ending=JSONL), theirs,
                difference=_nearly_the_same_ids)
    bench.report("bytes a second against datasketch, less its start-up",
                 path.stat().st_size / ours.seconds / (start.stat().st_size / seconds), at_least=30)


def _sample(bench: Bench, options: tuple[object, ...], duckdb: str, clickhouse: str, polars: str, difference: Difference) -> Run:
    path = _corpus(bench)
    return bench.race(bench.command("sample", path, *options, ending=JSONL), _polars(bench, path, polars), _duckdb(bench, path, duckdb),
                      _clickhouse(bench, path, clickhouse), difference=difference)[0]


def _against_select(bench: Bench, ours: Run, rows: int) -> None:
    selected = bench.rankfold("select", _corpus(bench), "--where", f"id <= {rows}", label="rankfold select", ending=JSONL)
    bench.report("time against a select of as many rows", ours.seconds / selected.seconds)


def sample_fraction(bench: Bench) -> None:
    """A tenth of 2 GB of JSONL."""
    ours = _sample(bench, ("--fraction", 0.1), "SELECT * FROM {corpus} WHERE hash(id) % 10 = 0",
                   "SELECT * FROM {corpus} WHERE intHash64(id) % 10 = 0", "filter(pl.col('id').hash(1) % 10 == 0)",
                   _as_many_rows(deviations=6))
    _against_select(bench, ours, bench.scaled(DOCUMENTS // 10))


def sample_rows(bench: Bench) -> None:
    """Exactly 100,000 rows of 2 GB of JSONL."""
    rows = bench.scaled(DOCUMENTS // 10)
    ours = _sample(bench, ("--rows", rows), f"SELECT * FROM {{corpus}} USING SAMPLE reservoir({rows} ROWS)",
                   f"SELECT * FROM {{corpus}} ORDER BY rand64() LIMIT {rows}",
                   f"top_k({rows}, by=pl.col('id').hash(1))", _as_many_rows())
    _against_select(bench, ours, rows)


def shuffle(bench: Bench) -> None:
    """2 GB of JSONL in a random order."""
    _sample(bench, ("--shuffle",), "SELECT * FROM {corpus} ORDER BY random()", "SELECT * FROM {corpus} ORDER BY rand64()",
            "sort(pl.col('id').hash(1))", _as_many_rows())
