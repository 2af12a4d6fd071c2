"""The jobs on inputs of other shapes than the generators make: about 2 GB each."""

from .. import inputs, queries
from ..inputs import LONG, SITE, TEXT, TIME
from ..runner import Bench


def _revisions(bench: Bench) -> inputs.Table:
    return inputs.revisions(bench, rows=35_000_000)


def words_english(bench: Bench) -> None:
    """Word count with lower-casing on real English."""
    queries.wordcount(bench, inputs.english(bench), lower="lower")


def words_cyrillic(bench: Bench) -> None:
    """The same in letters of two bytes."""
    queries.wordcount(bench, inputs.english(bench, alphabet="абцдефгхийклмнопярстужвьыз"), lower="lowerUTF8")


def words_devanagari(bench: Bench) -> None:
    """The same in letters of three bytes."""
    queries.wordcount(bench, inputs.english(bench, alphabet="अबचदएफगहइजकलमनओपखरसतउवशषयझ"), lower="lowerUTF8")


def words_urls(bench: Bench) -> None:
    """Word count of addresses that share 46 bytes."""
    queries.wordcount(bench, inputs.reshaped(bench, "urls.txt", _revisions(bench), f'{{ print "{SITE}" $2 }}').path)


def words_equal(bench: Bench) -> None:
    """Word count of one word."""
    queries.wordcount(bench, inputs.repeated_line(bench, " ".join(["buffalo"] * 8)))


def words_distinct(bench: Bench) -> None:
    """Word count where every word is new."""
    queries.wordcount(bench, inputs.keys(bench, 40_000_000))


def words_gzip(bench: Bench) -> None:
    """Word count of English in one gzip file."""
    queries.wordcount(bench, inputs.gzipped(bench, inputs.english(bench)), lower="lower")


def words_tiny_files(bench: Bench) -> None:
    """Word count of English in 100,000 files."""
    queries.wordcount(bench, inputs.tiny_files(bench, inputs.english(bench)), lower="lower")


def count_urls(bench: Bench) -> None:
    """Count by long keys with a shared prefix."""
    queries.count(bench, inputs.urls(bench), "title", at_least=3)


def count_equal(bench: Bench) -> None:
    """Count where all keys are equal."""
    queries.count(bench, inputs.equal_keys(bench))


def count_distinct(bench: Bench) -> None:
    """Count where nearly all keys differ."""
    queries.count(bench, _revisions(bench).with_types(timestamp=TIME), "timestamp")


def count_sorted(bench: Bench) -> None:
    """Count on sorted keys."""
    queries.count(bench, inputs.sorted_keys(bench))


def count_wide(bench: Bench) -> None:
    """Count by the last of 204 columns."""
    queries.count(bench, inputs.wide(bench))


def count_nested(bench: Bench) -> None:
    """Count by a field of nested JSONL whose lines differ in shape."""
    queries.count(bench, inputs.nested(bench), "user.name", at_least=3)


def count_tiny_files(bench: Bench) -> None:
    """Count over 100,000 CSV files."""
    table = _revisions(bench)
    queries.count(bench, table.at(inputs.tiny_files(bench, table.path)))


def sums_by_user(bench: Bench) -> None:
    """Count, sum and maximum for a million keys."""
    queries.measures(bench, _revisions(bench), "contributor", "contributor", "pl.col('contributor')")


def top_urls(bench: Bench) -> None:
    """The ten most frequent of long keys."""
    queries.top(bench, inputs.urls(bench), "title", at_least=3)


def select(bench: Bench) -> None:
    """Two columns of the rows that pass a test."""
    queries.select(bench, _revisions(bench), ("title", "contributor"))


def select_wide(bench: Bench) -> None:
    """Three of 204 columns."""
    queries.select(bench, inputs.wide(bench), ("title", "c100", "contributor"))


def select_nested(bench: Bench) -> None:
    """Two fields of nested JSONL."""
    queries.select(bench, inputs.nested(bench), ("id", "user.name"))


def sort_urls(bench: Bench) -> None:
    """Sort by long keys with a shared prefix."""
    queries.sort(bench, inputs.urls(bench), "title")


def sort_equal(bench: Bench) -> None:
    """Sort where all keys are equal."""
    queries.sort(bench, inputs.equal_keys(bench), "contributor")


def sort_sorted(bench: Bench) -> None:
    """Sort what is in order."""
    queries.sort(bench, inputs.sorted_keys(bench), "contributor")


def sort_reversed(bench: Bench) -> None:
    """Sort by a number, against the input's order."""
    queries.sort(bench, _revisions(bench), "id:n:desc")


def sort_wide(bench: Bench) -> None:
    """Sort rows of 204 columns."""
    queries.sort(bench, inputs.wide(bench), "timestamp")


def join_urls(bench: Bench) -> None:
    """Join on long keys with a shared prefix."""
    queries.join(bench, inputs.urls(bench), inputs.reshaped(bench, "users.csv", inputs.users(bench), f'{{ print "{SITE}" $0 }}'))


def join_equal(bench: Bench) -> None:
    """Join where every row has the same user."""
    users = inputs.reshaped(bench, "users.csv", inputs.users(bench), 'NR == 2 { $1 = "same" } { print }')
    queries.join(bench, inputs.equal_keys(bench), users)


def distinct_equal(bench: Bench) -> None:
    """Distinct lines where all are equal."""
    queries.distinct_lines(bench, inputs.repeated_line(bench, SITE))


def distinct_by(bench: Bench) -> None:
    """Distinct titles of each of a million contributors."""
    queries.distinct_by(bench, _revisions(bench), "title", "contributor")


def graph_weighted(bench: Bench) -> None:
    """PageRank on 15 million weighted links."""
    edges = inputs.graph(bench, "rmat", part=4)
    weighted = bench.derive("weighted.txt", f"""awk '{{ print $0 "\\t" NR % 97 / 8 + 0.5 }}' '{edges}' > {{output}}""")
    queries.pagerank_beyond_gap(bench, weighted, LONG, "--weight", 3)


def graph_text_ids(bench: Bench) -> None:
    """PageRank on 15 million links between addresses."""
    queries.pagerank_beyond_gap(bench, inputs.graph(bench, "web", "--urls", part=4), TEXT)


def graph_chain(bench: Bench) -> None:
    """PageRank on a chain of 20 million pages."""
    queries.pagerank(bench, inputs.numbered_links(bench, "chain.el", 20_000_000, "print i, i + 1"), at_least=1)


def graph_star(bench: Bench) -> None:
    """PageRank on 20 million pages that link to one, which links back to half."""
    queries.pagerank(bench, inputs.numbered_links(bench, "star.el", 20_000_000, "{ print i + 1, 0; if (i % 2) print 0, i }"))
