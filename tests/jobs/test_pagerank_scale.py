"""What PageRank costs a rank must not grow with the number of hubs, nor with the size of integer ids."""

import random
import unittest

from graphs import edge_list, random_links
from meter import MeterCase


class Scale(MeterCase):
    def test_all_hubs_take_one_collective_a_pass(self):
        def cost_of_ten_passes(hubs):
            links = [(page, (page + 1) % 20000) for page in range(20000)]
            links += [(page, hub * 3001) for page in range(20000) for hub in range(hubs)]
            job = ("pagerank", self.file("g.txt", edge_list(links)), "--iterations")
            few, many = (self.metered(*job, passes, ranks=8, hosts=2) for passes in (2, 12))
            self.assertTrue(many.stdout == self.output(*job, 12))
            return many[0].collectives - few[0].collectives

        none, one, six = map(cost_of_ten_passes, (0, 1, 6))
        self.assertGreater(one, none)
        self.assertEqual(six, one)

    def test_more_hubs_than_a_stripe_holds(self):
        """The targets lie in a few bins of a large graph, and none of them stands out."""
        draw = random.Random(1)
        self.file("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n4200000 4200000 400000\n" + edge_list(
            (draw.randrange(4200000) + 1, draw.randrange(49152) + 1) for _ in range(400000)))
        job = ("pagerank", "g.mtx", "--iterations", 3, "--top", 50000)
        self.assertTrue(self.output(*job, ranks=2) == self.output(*job))

    def test_integer_ids_beyond_one_budget_are_not_sorted_as_text(self):
        """With --memory 1M a rank's own bitmap ends at 262,144, and those of six ranks at 1,572,864."""
        def bytes_sent(links, *options):
            job = ("pagerank", self.file("g.txt", edge_list(links)), *options, "--split-size", "16K", "--top", 3000)
            counts = self.metered(*job, "--memory", "1M", ranks=6, hosts=2)
            self.assertTrue(counts.stdout == self.output(*job))
            return sum(rank.bytes_sent for rank in counts)

        def spread(step, first=0, weighted=False):
            return random_links(1, 10000, 20000, lambda page: str(first + page * step), weighted)

        small, large, text = (bytes_sent(spread(*ids), "--iterations", 1) for ids in ((1,), (100, 300000), (100, 2000000)))
        self.assertLess(large - small, 0.75 * (text - small))
        # Small, large and larger ids together, with weights, and with pages that no link names.
        self.file("v.txt", "5\n300001\n1500001\n1999999\nx\n")
        bytes_sent(spread(200, weighted=True) + [("y", "400000", 1)], "--weight", 3, "--vertices", "v.txt", "--undirected")


if __name__ == "__main__":
    unittest.main()
