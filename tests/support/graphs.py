"""Seeded graphs, and their ranks by other means than rankfold's."""

import random

import igraph
import numpy

from harness import Case, rows


def random_links(seed, pages, links, name=str, weighted=False):
    """With hubs, repeats, self-links, pages without links and, if weighted, weights of zero."""
    draw = random.Random(seed)
    result = []
    for _ in range(links):
        source = draw.randrange(max(1, pages * 4 // 5))
        target = source if draw.random() < 0.03 else int(pages * draw.random() ** 3)
        weight = (draw.choice([0, 1, 2.5, draw.random(), draw.random() * 1e6]),) if weighted else ()
        result += [(name(source), name(target), *weight)] * draw.choice([1, 1, 1, 2])
    return result


def slow_links(seed, sites, size):
    """Sites that are closed or nearly so, which take many iterations."""
    draw = random.Random(seed)
    pages = sites * size
    return [(str(page), str(draw.randrange(pages) if page // size % 5 and draw.random() < 0.05
                            else page // size * size + draw.randrange(size)))
            for page in range(pages) for _ in range(8)]


def edge_list(links, separator=" "):
    return "".join(separator.join(map(str, link)) + "\n" for link in links)


def numbered(links, pages):
    names = sorted({*pages, *(end for link in links for end in link[:2])})
    number = {name: index for index, name in enumerate(names)}
    return names, [(number[link[0]], number[link[1]], link[2] if len(link) > 2 else 1) for link in links]


def igraph_ranks(links, pages=(), damping=0.85, teleport=None):
    names, edges = numbered(links, pages)
    edges = [edge for edge in edges if edge[2] > 0]
    graph = igraph.Graph(len(names), [edge[:2] for edge in edges], directed=True)
    reset = [teleport.get(name, 0) for name in names] if teleport else None
    weights = [edge[2] for edge in edges]
    return dict(zip(names, graph.personalized_pagerank(damping=damping, reset=reset, weights=weights)))


def power_steps(links, steps, damping=0.85):
    """In extended precision, so that enough steps give the true ranks."""
    names, edges = numbered(links, ())
    source, target, weight = (numpy.array(column) for column in zip(*edges))
    total = numpy.zeros(len(names), numpy.longdouble)
    numpy.add.at(total, source, weight)
    fraction = weight / numpy.where(total > 0, total, 1)[source]
    ranks = numpy.ones(len(names), numpy.longdouble) / len(names)
    for _ in range(steps):
        passed = numpy.zeros_like(ranks)
        numpy.add.at(passed, target, ranks[source] * fraction)
        ranks = damping * passed + (damping * ranks[total == 0].sum() + 1 - numpy.longdouble(damping)) / len(names)
    return dict(zip(names, ranks))


def ranks_of(output):
    return {page: float(rank) for page, rank in rows(output)}


class GraphCase(Case):
    def assert_ranks(self, output, expected, distance=1e-9):
        """The pages, their order, and the L1 distance of their ranks."""
        self.assertEqual(output.split("\n")[0], "page\trank")
        table = rows(output)
        self.assertEqual(sorted(page for page, _ in table), sorted(expected))
        self.assertEqual(table, sorted(table, key=lambda row: (-float(row[1]), row[0].encode())))
        self.assertLessEqual(sum(abs(float(rank) - expected[page]) for page, rank in table), distance)
