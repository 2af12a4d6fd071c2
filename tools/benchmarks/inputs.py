"""The inputs that cases share. Sizes are those at --scale 1."""

import dataclasses
from pathlib import Path

from .analyses import TEXT
from .programs import Failure
from .runner import Bench

GB = 10**9
LINES = 11_800_000  # 1 GB of generated text.
ROWS = 60_000_000  # 3.6 GB of revisions.
USERS = 1_000_000
LINKS = 60_000_000
PAGES = 1 << 22
TINY_FILES = 100_000
LONG, TIME, NAMED = "BIGINT", "TIMESTAMP", "STRUCT(name VARCHAR)"
REVISIONS = {"id": LONG, "title": TEXT, "timestamp": TEXT, "contributor": TEXT}
SITE = "https://www.example.org/wiki/archive/articles/"


@dataclasses.dataclass(frozen=True)
class Table:
    """A file, or a folder of folders of files, and DuckDB's types for its columns."""

    path: Path
    columns: dict[str, str]
    form: str = "csv"  # Or jsonl, parquet or txt.
    has_header: bool = True
    delimiter: str = ","

    @property
    def files(self) -> str:
        return f"{self.path}/*/*" if self.path.is_dir() else str(self.path)

    def at(self, path: Path) -> "Table":
        return dataclasses.replace(self, path=path)

    def with_types(self, **types: str) -> "Table":
        return dataclasses.replace(self, columns=self.columns | types)


def lines(path: Path) -> Table:
    return Table(path, {"line": TEXT}, "txt", has_header=False)


def zipf(bench: Bench, script: str = "latin", lines: int = LINES) -> Path:
    return bench.generate(f"{script}.txt", "text", lines, "--words", bench.scaled(3_000_000), "--script", script)


def english(bench: Bench, size: int = 2 * GB, alphabet: str | None = None) -> Path:
    """A dictionary and the Bible, repeated. With `alphabet`, its letters stand in for a to z."""
    dictionary = Path("/usr/share/dictd/gcide.dict.dz")
    if not dictionary.exists():
        raise Failure("the English text is missing; install Debian's dict-gcide and bible-kjv")
    once = bench.derive("once.txt", f"""(bible gen1:1-rev22:21; zcat < {dictionary}) | tr -cd '\\n -~' | tr -s ' ' |
                                        sed 's/^ //; s/ $//; /^$/d' > {{output}}""")
    if alphabet:
        letters = "abcdefghijklmnopqrstuvwxyz"
        once = bench.derive("letters.txt", f"""LC_ALL=C.UTF-8 sed 'y/{letters}{letters.upper()}/{alphabet}{alphabet.upper()}/' \
                                               '{once}' > {{output}}""")
    return bench.derive("books.txt", f"while cat '{once}'; do :; done | head -c {bench.scaled(size)} | head -n -1 > {{output}}")


def repeated_line(bench: Bench, line: str, size: int = 2 * GB) -> Path:
    return bench.derive("equal.txt", f"yes '{line}' | head -n {bench.scaled(size // (len(line) + 1))} > {{output}}")


def keys(bench: Bench, rows: int) -> Path:
    return bench.generate("keys.txt", "keys", rows)


def gzipped(bench: Bench, path: Path) -> Path:
    return bench.derive(path.name.partition("-")[2] + ".gz", f"$(command -v pigz || echo gzip) < '{path}' > {{output}}")


def tiny_files(bench: Bench, path: Path) -> Path:
    """The start of `path` as a hundred folders of files of 40 lines."""
    count, header = bench.scaled(TINY_FILES), int(path.suffix == ".csv")
    return bench.derive("files", f"""mkdir {{output}} && cd {{output}} && mkdir $(seq 0 99) && awk '
        NR <= {header} {{ header = $0; next }}
        (NR - {header}) % 40 == 1 {{ close(file); if (++n > {count}) exit; file = n % 100 "/" n "{path.suffix}"
                                     if ({header}) print header > file }}
        {{ print > file }}' '{path}'""")


def revisions(bench: Bench, name: str = "revisions.csv", *options: object, rows: int = ROWS) -> Table:
    return Table(bench.generate(name, "revisions", rows, "--users", bench.scaled(USERS), *options), REVISIONS,
                 name.rpartition(".")[2])


def users(bench: Bench) -> Table:
    return Table(bench.generate("users.csv", "users", USERS), {"contributor": TEXT, "age": LONG, "city": TEXT})


def reshaped(bench: Bench, name: str, table: Table, program: str, columns: dict[str, str] | None = None) -> Table:
    """`table` through an awk program, which sees its rows but not its header."""
    columns = columns or table.columns
    header = f'print "{",".join(columns)}"; ' if name.endswith(".csv") else ""
    return Table(bench.derive(name, f"""awk -F, -v OFS=, 'NR == 1 {{ {header}next }} {program}' '{table.path}' > {{output}}"""),
                 columns, name.rpartition(".")[2])


def urls(bench: Bench) -> Table:
    """Revisions whose titles and contributors share a prefix of 46 bytes."""
    return reshaped(bench, "urls.csv", revisions(bench, rows=15_000_000), f'{{ print $1, "{SITE}" $2, $3, "{SITE}" $4 }}')


def equal_keys(bench: Bench) -> Table:
    return reshaped(bench, "equal.csv", revisions(bench, rows=35_000_000), '{ print $1, $2, $3, "same" }')


def sorted_keys(bench: Bench) -> Table:
    """Revisions in order of their contributors, four rows each."""
    return reshaped(bench, "sorted.csv", revisions(bench, rows=35_000_000), '{ printf "%s,%s,%s,u%09d\\n", $1, $2, $3, NR / 4 }')


def wide(bench: Bench) -> Table:
    """Revisions with 200 short numbers between their titles and timestamps."""
    columns = {"id": LONG, "title": TEXT, **{f"c{i}": LONG for i in range(200)}, **REVISIONS}
    return reshaped(bench, "wide.csv", revisions(bench, rows=2_500_000), """
        NR == 2 { for (i = 0; i < 997; ++i) for (c = 0; c < 200; ++c) cells[i] = cells[i] (i * 31 + c * c * 7) % 1000 "," }
        { print $1, $2, cells[NR % 997] $3, $4 }""", columns)


def nested(bench: Bench) -> Table:
    """Posts as JSON lines: objects within objects, arrays of any length, escapes, and keys that come and go."""
    return reshaped(bench, "nested.jsonl", revisions(bench, rows=7_000_000), r"""{
        tags = ""; for (i = 0; i < NR * 7 % 11 % 4; ++i) tags = tags (i ? "," : "") "{\"tag\":\"" $2 "\",\"at\":[" i "," NR % 90 "]}"
        reply = NR * 13 % 17 < 5 ? ",\"reply\":{\"to\":" NR - 1 ",\"seen\":true}" : ""
        printf "{\"id\":%s,\"text\":\"%s wrote of %s%s\"%s,\"entities\":{\"tags\":[%s]},", $1, $4, $2, NR % 5 ? "" : "\\n\\\"\\u00e9\\\"", reply, tags
        printf "\"user\":{\"name\":\"%s\",\"place\":{\"city\":null,\"zone\":%d},\"followers\":%d},\"time\":\"%s\"}\n", $4, NR % 24, NR % 5003, $3
        }""", {"user": NAMED})


def articles(bench: Bench) -> Path:
    """Twenty lines of Zipf text each."""
    return bench.derive("articles.csv", f"""awk 'BEGIN {{ print "id,text" }}
        {{ printf "%s%s", NR % 20 == 1 ? (NR > 1 ? "\\n" : "") (NR - 1) / 20 "," : " ", $0 }} END {{ print "" }}' '{zipf(bench)}' > {{output}}""")


def places(bench: Bench) -> Path:
    """For articles(): a tenth are in one tile and the rest in about 3,000."""
    return bench.derive("places.csv", f"""awk 'BEGIN {{ print "id,lon,lat"; for (id = 0; id < {bench.scaled(LINES) // 20}; ++id)
        printf "%d,%.5f,%.5f\\n", id, id % 10 ? -10.00001 + id * 7919 % 5003 / 100 : -73.97,
                                      id % 10 ? 36 + id * 104729 % 2203 / 100 : 40.78 }}' > {{output}}""")


def wiki(bench: Bench, size: int) -> Path:
    """A dump of articles, of about `size` bytes."""
    return bench.generate("wiki.xml", "wiki", size // 7600)


def graph(bench: Bench, shape: str, *options: object, part: int = 1) -> Path:
    pages = bench.scaled(PAGES // part)
    return bench.generate(f"{shape}.el", "graph", LINKS // part, "--shape", shape, "--pages", pages, "--no-header", *options)


def numbered_links(bench: Bench, name: str, count: int, link: str) -> Path:
    """The links that the awk statement `link` prints for each i below `count`."""
    return bench.derive(name, f"awk -v OFS='\\t' 'BEGIN {{ for (i = 0; i < {bench.scaled(count)}; ++i) {link} }}' > {{output}}")
