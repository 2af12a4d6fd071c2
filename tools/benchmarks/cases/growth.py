"""Ten times the input, under a budget that the larger input does not fit in."""

from .. import inputs

BUDGET = 128  # MiB.


def _revisions(bench):
    return inputs.revisions(bench, rows=35_000_000).path


JOBS = {
    "wordcount": lambda bench: ("wordcount", inputs.keys(bench, 40_000_000)),
    "count": lambda bench: ("count", _revisions(bench), "--key", "title", "--sum", "id"),
    "select": lambda bench: ("select", _revisions(bench), "--columns", "title"),
    "sort": lambda bench: ("sort", _revisions(bench), "--key", "timestamp"),
    "join": lambda bench: ("join", _revisions(bench), inputs.users(bench).path, "--on", "contributor"),
    "distinct": lambda bench: ("distinct", _revisions(bench), "--key", "title", "--by", "contributor"),
    "distinct --approx": lambda bench: ("distinct", _revisions(bench), "--key", "title", "--by", "contributor", "--approx"),
    "top": lambda bench: ("top", _revisions(bench), "--key", "timestamp"),
    "top --approx": lambda bench: ("top", _revisions(bench), "--key", "title", "--approx"),
    "bloom": lambda bench: ("bloom", _revisions(bench), "--key", "timestamp", "--save", bench.results / "bloom.h5"),
    "pagerank": lambda bench: ("pagerank", inputs.graph(bench, "rmat", part=2)),
    "geowords": lambda bench: ("geowords", inputs.articles(bench), "--places", inputs.places(bench)),
    "style": lambda bench: ("style", inputs.books(bench)),
    "pipe": lambda bench: ("pipe", inputs.zipf(bench), "--mapper", "cat", "--reducer", "cat"),
    "generate": lambda bench: ("generate", "text", "--rows", bench.scaled(inputs.LINES)),
}


def jobs(bench):
    """Each job on a tenth of its input and on all of it, under --memory 128M."""
    full = bench.scale
    for name, arguments in JOBS.items():
        runs = []
        for bench.scale in (full / 10, full):
            runs.append(bench.rankfold(*arguments(bench), "--memory", f"{BUDGET}M", label=f"{name}, scale {bench.scale:g}"))
            runs[-1].output.unlink(missing_ok=True)
        bench.report("  cost of ten times the input", runs[1].seconds / runs[0].seconds, at_most=13)
        bench.report("  peak memory of a rank", runs[1].peak_mib, "MiB", at_most=BUDGET + 64)
