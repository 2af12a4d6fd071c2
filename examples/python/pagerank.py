"""PageRank as three MapReduce jobs: pagerank.py LINKS ITERATIONS OUTPUT"""

import math
import sys

import rankfold as rf

DAMPING = 0.85


def link_lists(path):
    """Job 1 gives (page, (rank, targets)). A page that is only linked to gets a record too."""

    def ends(link):
        yield link.source, link.target
        yield link.target, None

    def start(group):
        page, targets = group
        return page, (1.0, tuple(target for target in targets if target is not None))

    return rf.read(path).rows().flat_map(ends).group_by_key().map(start)


def iterate(web, pages):
    """Job 2 sends each target a share of the page's rank, and adds up what each page gets."""
    # Pages without links share their rank among all.
    unlinked = web.map(lambda record: record[1]).sum(lambda node: 0.0 if node[1] else node[0])

    def send(record):
        page, (rank, targets) = record
        yield page, (unlinked / pages, targets)  # The page keeps its own list.
        for target in targets:
            yield target, (rank / len(targets), ())

    def receive(group):
        page, messages = group
        shares, lists = zip(*messages)
        return page, (1 - DAMPING + DAMPING * math.fsum(shares), max(lists, key=len))

    return web.flat_map(send).group_by_key().map(receive)


def by_rank(web):
    """Job 3 sorts the pages."""
    return web.map(lambda record: (record[0], record[1][0])).sort_by(lambda pair: -pair[1])


path, iterations, output = sys.argv[1:]
web = link_lists(path).cache()
pages = web.count()
for _ in range(int(iterations)):
    web = iterate(web, pages).cache()
by_rank(web).write(output, ["page", "rank"])
