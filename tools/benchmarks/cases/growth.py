"""Ten times as much of one thing, with everything else held still, may cost at most 13 times the CPU."""

import functools
import random
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from ..runner import Bench

MOST = 13
BUDGET = 256  # MiB.
# Less work than this, in CPU seconds, is lost in the noise of start-up, and counts as this much.
LEAST = 0.01

Job = tuple[str | Path, ...]


def _write(path: Path, lines: Iterable[str]) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        file.writelines(line + "\n" for line in lines)
    return path


class _Inputs:
    """One table, with the columns key, group, n and text, and the other forms that commands need it in."""

    def __init__(self, bench: Bench, name: str, rows: int, keys: int = 1000, groups: int = 10, columns: int = 0,
                 words: int = 3, files: int = 1) -> None:
        self.bench, self.rows, self.keys, self.groups = bench, rows, min(keys, rows), groups
        self.columns, self.words, self.files = columns, words, files
        self.folder = bench.results / name
        self.folder.mkdir()
        self.saved = self.folder / "saved.h5"

    def _key(self, row: int) -> int:
        return row * 7919 % self.keys

    def _spread(self, name: str, header: list[str], line: Callable[[int], str]) -> Path:
        folder = self.folder / name
        for file in range(self.files):
            rows = range(file * self.rows // self.files, (file + 1) * self.rows // self.files)
            _write(folder / f"{file}.{name}", chain(header, map(line, rows)))
        return folder if self.files > 1 else folder / f"0.{name}"

    @functools.cached_property
    def _prose(self) -> str:
        return "".join(f" w{word * word % 997}" for word in range(self.words))

    @functools.cached_property
    def names(self) -> list[str]:
        return ["key", "group", "n", "text", *(f"c{column}" for column in range(self.columns))]

    @functools.cached_property
    def csv(self) -> Path:
        more = "".join(f",{column % 1000}" for column in range(self.columns))
        return self._spread("csv", [",".join(self.names)], lambda row: (
            f"k{self._key(row)},g{row % self.groups},{row % 977},k{self._key(row)}{self._prose}{more}"))

    @functools.cached_property
    def right(self) -> Path:
        """A row for each key, with the same columns."""
        more = ",1" * (len(self.names) - 1)
        return _write(self.folder / "right.csv", chain([",".join(self.names)], (f"k{key}{more}" for key in range(self.keys))))

    @functools.cached_property
    def text(self) -> Path:
        return self._spread("txt", [], lambda row: f"k{self._key(row)}{self._prose} w{row % 31}")

    @functools.cached_property
    def jsonl(self) -> Path:
        """Its keys come in many orders."""
        members = [f',"c{column}":1' for column in range(self.columns)]
        orders = ["".join(random.Random(seed).sample(members, len(members))) for seed in range(16)]
        return self._spread("jsonl", [], lambda row: (
            f'{{"key":"k{self._key(row)}","n":{row % 977},"text":"{self._prose}"{orders[row % 16]}}}'))

    @functools.cached_property
    def links(self) -> Path:
        tail = "x" * (self.words // 5)
        return self._spread("el", [], lambda row: f"k{self._key(row)}{tail}\tk{row * row // 7 % self.keys}{tail}")

    @functools.cached_property
    def site(self) -> Path:
        """A page for each file, with a link for each row."""
        return self._spread("md", [], lambda row: f"{self._prose} [a]({row * 31 % self.files}.md)")

    @functools.cached_property
    def articles(self) -> Path:
        return self._spread("tsv", ["id\ttext"], lambda row: f"{row}\tk{self._key(row)}{self._prose}")

    @functools.cached_property
    def places(self) -> Path:
        """A tile for each group."""
        return _write(self.folder / "places.csv", chain(["id,lon,lat"], (
            f"{row},{row % self.groups % 350 - 175},{row % self.groups // 350 * 0.5 - 70}" for row in range(self.rows))))

    def _page(self, page: int, rows: range) -> str:
        """Every third page is a redirect, and each has a revision for each of `rows`."""
        redirect = f'<redirect title="P{page - 1}" />' if page % 3 == 2 else ""
        markup = f"[[P{page * page // 7 % self.keys}]] {{{{coord|{page % 70}|{page % 10}|display=title}}}}"
        revisions = (f"<revision><id>{row + 1}</id><timestamp>2020-01-01T00:00:00Z</timestamp><contributor><username>User{row % 977}"
                     f"</username></contributor><text>k{page}{self._wikitext} {markup}</text></revision>\n" for row in rows)
        return f"<page><title>P{page}</title><ns>0</ns><id>{page + 1}</id>{redirect}\n{''.join(revisions)}</page>"

    @functools.cached_property
    def _wikitext(self) -> str:
        forms = (" w{}", " [[P{}]]", " w{}", " {{{{t|{}}}}}", " w{}", "&lt;ref&gt;{}&lt;/ref&gt;")
        return "".join(forms[word % len(forms)].format(word * word % 997) for word in range(self.words * 2 // 3))

    @functools.cached_property
    def dump(self) -> Path:
        """A page for each key, and a revision for each row."""
        folder = self.folder / "xml"
        for file in range(self.files):
            pages = (self._page(page, range(page, self.rows, self.keys)) for page in range(file, self.keys, self.files))
            _write(folder / f"{file}.xml", chain(['<mediawiki version="0.10">'], pages, ["</mediawiki>"]))
        return folder

    def _made(self, name: str, *job: str | Path) -> Path:
        self.bench.once(self.bench.command(*job, self.folder / name, ranks=0, output_option=None))
        return self.folder / name

    @functools.cached_property
    def hdf5(self) -> Path:
        if self.files == 1:
            return self._made("t.h5", "select", self.csv, "-o")
        (self.folder / "h5").mkdir()
        return self._made("h5/{}.h5", "select", self.csv, "--shard-rows", str(self.rows // self.files), "-o").parent

    @functools.cached_property
    def sketch(self) -> Path:
        return self._made("s.h5", "bloom", self.csv, "--key", "key", "--by", "group", "--save")

    @functools.cached_property
    def key_list(self) -> Path:
        return _write(self.folder / "keys.txt", (f"k{self._key(row)}" for row in range(self.rows)))


# For each job: the dimensions that apply to it, and its arguments.
TABLE = "rows columns length keys files"
JOBS: dict[str, tuple[str, Callable[[_Inputs], Job]]] = {
    "select": ("rows columns length files", lambda t: ("select", t.csv)),
    "select --columns": ("columns", lambda t: ("select", t.csv, "--columns", ",".join(reversed(t.names)))),
    "select to HDF5": ("rows columns length", lambda t: ("select", t.csv, "--types", "auto", "-o", t.saved)),
    "select from HDF5": ("rows columns length files", lambda t: ("select", t.hdf5)),
    "select from JSONL": ("rows columns length files", lambda t: ("select", t.jsonl)),
    "count": (TABLE, lambda t: ("count", t.csv, "--key", "key", "--sum", ",".join(["n", *t.names[4:]]))),
    "sort": (TABLE, lambda t: ("sort", t.csv, "--key", "text")),
    "join": (TABLE, lambda t: ("join", t.csv, t.right, "--on", "key")),
    "distinct": (TABLE + " groups", lambda t: ("distinct", t.csv, "--key", "text", "--by", "group")),
    "distinct --approx": (TABLE + " groups", lambda t: (
        "distinct", t.csv, "--key", "text", "--by", "group", "--approx", "--bits", "8")),
    "top": (TABLE, lambda t: ("top", t.csv, "--key", "text")),
    "top --approx": (TABLE, lambda t: ("top", t.csv, "--key", "text", "--approx")),
    "bloom": (TABLE + " groups", lambda t: ("bloom", t.csv, "--key", "text", "--by", "group", "--save", t.saved)),
    "sketch show": ("groups", lambda t: ("sketch", "show", t.sketch)),
    "sketch merge": ("groups", lambda t: ("sketch", "merge", t.sketch, "--save", t.saved)),
    "sketch query": ("rows keys", lambda t: ("sketch", "query", t.sketch, "--keys", t.key_list)),
    "wordcount": ("rows length keys files", lambda t: ("wordcount", t.text)),
    "wordcount --by": ("columns groups", lambda t: ("wordcount", t.csv, "--column", "text", "--by", "group")),
    "style": ("files", lambda t: ("style", t.text)),
    "pipe": ("rows length keys files", lambda t: ("pipe", t.text, "--mapper", "cat", "--reducer", "cat", "--partitions", "2")),
    "pagerank": ("rows length keys files", lambda t: ("pagerank", t.links, "--iterations", "10")),
    "links": ("files", lambda t: ("links", t.site)),
    "geowords": ("rows length keys groups files", lambda t: ("geowords", t.articles, "--places", t.places)),
    "generate": ("rows", lambda t: ("generate", "revisions", "--rows", str(t.rows))),
    "top of a dump": ("rows length keys files", lambda t: ("top", t.dump, "--key", "contributor")),
    "wordcount of a dump": ("rows length keys files", lambda t: ("wordcount", t.dump)),
    "geowords of a dump": ("rows length keys files", lambda t: ("geowords", t.dump)),
    "pagerank of a dump": ("rows length keys files", lambda t: ("pagerank", t.dump, "--iterations", "10")),
    "generate wiki": ("rows", lambda t: ("generate", "wiki", "--form", "stub", "--rows", str(t.rows))),
    "sample": ("rows columns length files", lambda t: ("sample", t.csv, "--rows", str(t.rows // 2))),
    "sample --shuffle": ("rows columns length files", lambda t: ("sample", t.csv, "--shuffle")),
    "dedup": (TABLE, lambda t: ("dedup", t.csv, "--key", "text")),
    "dedup of whole rows": (TABLE, lambda t: ("dedup", t.csv)),
    "dedup --near": (TABLE, lambda t: ("dedup", t.csv, "--key", "text", "--near", "0.8")),
    "components": ("rows length keys files", lambda t: ("components", t.links)),
    "wordcount --ngrams": ("rows length keys files", lambda t: ("wordcount", t.text, "--ngrams", "3")),
    "generate corpus": ("rows", lambda t: ("generate", "corpus", "--rows", str(t.rows // 20))),
}


def _grow(bench: Bench, dimension: str, size: int, shape: Callable[[int], dict[str, int]]) -> None:
    size = bench.scaled(size)
    least = _Inputs(bench, "least", rows=20, files=2 if dimension == "files" else 1)
    tables = [least, _Inputs(bench, "small", **shape(size)), _Inputs(bench, "large", **shape(10 * size))]
    for name, (dimensions, arguments) in JOBS.items():
        if dimension not in dimensions.split():
            continue
        start, small, large = (bench.cpu(*arguments(table), "--memory", f"{BUDGET}M") for table in tables)
        work = [max(run.seconds - start.seconds, LEAST) for run in (small, large)]
        bench.report(f"{name}: {work[0]:.2f} s, {work[1]:.2f} s, {large.peak_mib:.0f} MiB", work[1] / work[0], at_most=MOST)
        if large.peak_mib > BUDGET + 64:
            bench.report("  peak memory", large.peak_mib, "MiB", at_most=BUDGET + 64)


def rows(bench: Bench) -> None:
    """400,000 rows and 4 million, of 1,000 keys."""
    _grow(bench, "rows", 400_000, lambda size: {"rows": size})


def columns(bench: Bench) -> None:
    """2,000 rows of 450 columns and of 4,500."""
    _grow(bench, "columns", 450, lambda size: {"rows": 2000, "keys": 100, "columns": size})


def length(bench: Bench) -> None:
    """200 rows of 100 KB and of 1 MB."""
    _grow(bench, "length", 20_000, lambda size: {"rows": 200, "keys": 100, "words": size})


def keys(bench: Bench) -> None:
    """200,000 different keys and 2 million, with a row for each."""
    _grow(bench, "keys", 200_000, lambda size: {"rows": size, "keys": size})


def groups(bench: Bench) -> None:
    """10,000 groups and 100,000, with ten rows in each."""
    _grow(bench, "groups", 10_000, lambda size: {"rows": 10 * size, "groups": size, "keys": 1009})


def files(bench: Bench) -> None:
    """500 files and 5,000, with 20 rows in each."""
    _grow(bench, "files", 500, lambda size: {"rows": 20 * size, "files": size})
