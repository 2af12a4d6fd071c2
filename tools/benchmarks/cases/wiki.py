"""Dumps like Wikipedia's."""

from pathlib import Path

from .. import inputs, peers
from ..answers import read_rows
from ..runner import Bench

MB = 10**6
SCRIPT = Path(__file__).resolve().parents[1] / "wiki_script.py"


def _similar_leaders(ours: Path, theirs: Path) -> str | None:
    """The script keeps the text of references and tables, and follows one redirect only, so its figures differ from ours."""
    shared = {row[0] for row in read_rows(ours)[:20]} & {row[0] for row in read_rows(theirs)[:40]}
    return None if len(shared) >= 18 else f"only {len(shared)} of our first 20 rows are among their first 40"


def _plain(bench: Bench, command: str, job: str) -> None:
    dump, small = inputs.wiki(bench, 600 * MB), inputs.wiki(bench, 20 * MB)
    ours, raw = bench.time(bench.command(command, dump),
                           bench.command("wordcount", dump, "--format", "text", label="word count of the same bytes as text"))
    bench.report("cost against that", ours.seconds / raw.seconds, at_most=3)
    # Debian's mwparserfromhell is for its own Python.
    if peer := peers.program(bench, "mwparserfromhell, small dump", "/usr/bin/python3", SCRIPT, job, small, "{output}", bench.ranks,
                             probe=("-c", "import mwparserfromhell")):
        ours_on_small, script = bench.time(bench.command(command, small, label="rankfold, small dump"), peer)
        bench.agree(ours_on_small, script, difference=_similar_leaders)
        rates = dump.stat().st_size / MB / ours.seconds, small.stat().st_size / MB / script.seconds
        bench.report(f"bytes a second, {rates[0]:.0f} MB against {rates[1]:.1f} MB", rates[0] / rates[1], at_least=50)


def bzip2(bench: Bench) -> None:
    """Word count of a dump of 200 MB in one bzip2 stream, against an equal share of `bzip2 -dc` for each rank."""
    dump = inputs.wiki(bench, 200 * MB)
    packed = bench.derive("wiki.xml.bz2", f"bzip2 < '{dump}' > {{output}}")
    alone = peers.program(bench, "bzip2 -dc, to /dev/null", "sh", "-c", f"bzip2 -dc '{packed}' > /dev/null")
    ours, *others = bench.time(*filter(None, [bench.command("wordcount", packed), alone]))
    bench.agree(ours, bench.once(bench.command("wordcount", dump, label="the plain dump")))
    for other in others:
        bench.report(f"cost against 1/{bench.ranks} of that", ours.seconds * bench.ranks / other.seconds, at_most=1.1)


def words(bench: Bench) -> None:
    """A dump of 600 MB to word counts. A script of mwparserfromhell gets 20 MB, and is compared by bytes a second."""
    _plain(bench, "wordcount", "words")


def ranks(bench: Bench) -> None:
    """Likewise, to PageRank."""
    _plain(bench, "pagerank", "ranks")


def places(bench: Bench) -> None:
    """The same dump to the words of places and their map. It has no peer."""
    bench.rankfold("geowords", inputs.wiki(bench, 600 * MB), "--top", 10, "--map", bench.results / "words.html")


def authors(bench: Bench) -> None:
    """The busiest contributors and hours of a stub history of 570 MB, plain and as gzip of one member. It has no peer."""
    stub = bench.generate("stub.xml", "wiki", 1_200_000, "--form", "stub")
    keys = "--key", "contributor", "--key", "hour(timestamp)"
    bench.agree(bench.rankfold("top", stub, *keys, label="plain"),
                bench.rankfold("top", inputs.gzipped(bench, stub), *keys, label="gzip of one member"))
