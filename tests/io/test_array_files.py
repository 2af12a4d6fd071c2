"""HDF5 files of every kind: each block has one writing rank, and the bytes do not depend on the ranks."""

import unittest

import h5py

from graphs import edge_list
from meter import MIB, MeterCase, shared_blocks


class ArrayFiles(MeterCase):
    def written(self, name, *job, ranks=5):
        """The Ranks of a job on three hosts, once no block has two writers and `name` is as one rank writes it."""
        self.output(*job)
        expected = (self.dir / name).read_bytes()
        counts = self.metered(*job, ranks=ranks, hosts=3)
        self.assertEqual(shared_blocks(counts, name), [])
        self.assertTrue((self.dir / name).read_bytes() == expected)
        return counts

    def assert_shared_out(self, counts, name):
        self.assertGreater(sum(name in rank.written for rank in counts), 2)

    def test_a_long_table(self):
        texts = ["x" * 5000 if row == 7 else f"é{row}" for row in range(400000)]
        self.file("t.tsv", "id\ttext\n" + "".join(f"{row}\t{text}\n" for row, text in enumerate(texts)))
        for options in ((), ("--memory", "1M", "--split-size", "16K")):
            self.assert_shared_out(self.written("o.h5", "select", "t.tsv", "-o", "o.h5", *options), "o.h5")
            with h5py.File(self.dir / "o.h5") as file:
                self.assertTrue([int(cell) for cell in file["id"][:]] == list(range(len(texts))))
                self.assertTrue(file["text/bytes"][:].tobytes().decode() == "".join(texts))

    def test_a_wide_table_takes_no_more_collectives(self):
        collectives = []
        for columns in (9, 2000):
            text = "".join("\t".join(f"r{row}c{column}" for column in range(columns)) + "\n" for row in range(20))
            counts = self.written("o.h5", "select", self.file("t.tsv", text), "--split-size", "16K", "-o", "o.h5")
            self.assertTrue(self.output("select", "o.h5") == text)
            collectives.append(counts[0].collectives)
        self.assertEqual(*collectives)

    def test_sketches(self):
        self.file("t.tsv", "key\n" + "".join(f"{row}\n" for row in range(1000)))
        counts = self.written("s.h5", "bloom", "t.tsv", "--key", "key", "--by", "key", "--capacity", 8000,
                              "--save", "s.h5")
        self.assertGreater((self.dir / "s.h5").stat().st_size, 6 * MIB)
        self.assert_shared_out(counts, "s.h5")

    def test_checkpoints(self):
        self.file("g.txt", edge_list((page, page * 7 % 600001) for page in range(600000)))
        for name, job in (("a.graph.h5", ("pagerank", "g.txt", "--iterations", 2, "--top", 3, "--checkpoint", "a.h5")),
                          ("b.part1.h5", ("wordcount", "g.txt", "--top", 3, "--checkpoint", "b.h5"))):
            counts = self.metered(*job, "--keep-checkpoint", ranks=5, hosts=3)
            self.assertEqual(shared_blocks(counts), [])
            self.assert_shared_out(counts, name)
            resumed = self.launch(*job, ranks=2)
            self.assertIn("resumed", resumed.stderr)
            self.assertEqual(resumed.stdout, counts.stdout)


if __name__ == "__main__":
    unittest.main()
