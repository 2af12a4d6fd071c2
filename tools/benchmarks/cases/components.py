"""Connected components. The peer is GAP's cc, if it is on --peer-path as gap-cc. It writes no result."""

import re
from pathlib import Path

from .. import inputs, peers
from ..programs import Failure
from ..runner import Bench

GRID_SIDE = 4000


def _against_gap(bench: Bench, edges: Path, at_least: float) -> str:
    """Returns what our summary says of the components."""
    ours, *_ = bench.race(bench.command("components", edges), peers.program(bench, "GAP cc", "gap-cc", "-f", edges, "-s", "-n", 1),
                          at_least=at_least, difference=None)
    return re.search(r"found (\S+ components?)", ours.log)[1]


def _connected(bench: Bench, edges: Path) -> None:
    if (found := _against_gap(bench, edges, 2)) != "1 component":
        raise Failure(f"found {found} in a connected graph")


def rmat(bench: Bench) -> None:
    """R-MAT with scrambled ids, 60 million links; from the text file to the written components."""
    _against_gap(bench, inputs.graph(bench, "rmat"), 5)


def web(bench: Bench) -> None:
    """Sites with 95% of their links inside, 60 million links."""
    _against_gap(bench, inputs.graph(bench, "web"), 2)


def chain(bench: Bench) -> None:
    """A chain of 30 million pages."""
    _connected(bench, inputs.numbered_links(bench, "chain.el", 30_000_000, "print i, i + 1"))


def grid(bench: Bench) -> None:
    """A grid of 16 million pages."""
    links = f"{{ if ((i + 1) % {GRID_SIDE}) print i, i + 1; print i, i + {GRID_SIDE} }}"
    _connected(bench, inputs.numbered_links(bench, "grid.el", GRID_SIDE ** 2, links))
