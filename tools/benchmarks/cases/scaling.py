"""One input on more and more ranks, whatever the cores. The figures are counts from the meter, not times."""

from .. import inputs
from ..runner import Bench

RANKS = (2, 8, 32, 64, 128)


def _table(bench: Bench, *job: object) -> None:
    """The job's CPU seconds are those between MPI_Init and MPI_Finalize, and start-up's are all the others."""
    print("  ranks  busiest s  sum s  against 2  kernel s  start-up s  MiB sent  messages  root's  switches")
    first = None
    for count in RANKS:
        ranks = bench.metered(*job, ranks=count)

        def total(figure: str, ranks: list = ranks) -> float:
            return sum(getattr(rank, figure) for rank in ranks)

        seconds = total("job_cpu_seconds")
        first = first or seconds
        print(f"  {count:5} {max(rank.job_cpu_seconds for rank in ranks):10.2f} {seconds:6.2f} {seconds / first:9.2f}x"
              f" {total('job_system_seconds'):9.2f} {total('cpu_seconds') - seconds:11.2f}"
              f" {total('bytes_sent') / 2**20:9.0f} {total('messages_sent'):9} {ranks[0].messages_sent:7}"
              f" {total('switches'):9}")


def wordcount(bench: Bench) -> None:
    """Word count of 1 GB of Zipf text: the busiest rank's CPU seconds and their sum, on 2 to 128 ranks."""
    _table(bench, "wordcount", inputs.zipf(bench))


def sort(bench: Bench) -> None:
    """Likewise, a sort of 1 GB of revisions."""
    _table(bench, "sort", inputs.revisions(bench, rows=inputs.ROWS // 3).path, "--key", "contributor")


def pagerank(bench: Bench) -> None:
    """Likewise, PageRank of a web graph with 60 million links."""
    _table(bench, "pagerank", inputs.graph(bench, "web"))
