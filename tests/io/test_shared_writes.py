"""Output of text and Parquet is safe and fast on shared file systems: whole aligned blocks, one writer each, and Lustre's layouts."""

import os
import random
import struct
import subprocess
import unittest

from harness import BUILD
from meter import MIB, MeterCase, shared_blocks

# A block is written in pieces of this size.
PIECE = 64 << 10


class Blocks(MeterCase):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        rows = "".join(f"{rng.getrandbits(60):x},{rng.getrandbits(300):x}\n" for _ in range(100000))
        self.file("in.csv", "key,value\n" + rows)
        self.file("late.csv", "key,value\n" + rows + 'z,"a\tb"\n')

    def contents(self):
        return {path.name: path.read_bytes() for path in self.dir.glob("out*")}

    def test_each_block_has_one_writer_and_the_bytes_are_those_of_one_rank(self):
        for number, job in enumerate((
                ("select", "in.csv", "-o", "out.tsv"),
                ("select", "late.csv", "-o", "out.tsv"),
                ("select", "late.csv", "-o", "out.tsv.zst"),
                ("select", "in.csv", "--where", "key ~ ^a1", "-o", "out.jsonl"),
                ("sort", "in.csv", "--key", "key", "-o", "out.csv.gz"),
                ("sort", "late.csv", "--key", "key", "-o", "out-{}.tsv.zst", "--shard-size", "5M"),
                ("wordcount", "in.csv", "-o", "out-{}.csv", "--shard-rows", 70000),
                ("select", "in.csv", "-o", "out-{}.parquet", "--shard-rows", 40000))):
            with self.subTest(job):
                self.output(*job)
                expected = self.contents()
                ranks = self.metered(*job, "--split-size", "32K", "--memory", "16M", ranks=(2, 3, 7)[number % 3], hosts=2)
                self.assertEqual(shared_blocks(ranks), [])
                starts = [start for rank in ranks for name in expected for start, _ in rank.written.get(name, [])]
                self.assertEqual(len(starts), sum(-(-len(content) // PIECE) for content in expected.values()))
                self.assertEqual({start % PIECE for start in starts}, {0})
                self.assertTrue(self.contents() == expected)
            for name in self.contents():
                (self.dir / name).unlink()

    def test_compressed_output_is_never_written_plain(self):
        ranks = self.metered("select", "in.csv", "-o", "out.tsv.zst", ranks=3)
        written = sum(end - start for rank in ranks for name, spans in rank.written.items() for start, end in spans
                      if not os.path.isabs(name))
        self.assertEqual(written, (self.dir / "out.tsv.zst").stat().st_size)

    def test_a_pipe_gets_the_same_compressed_bytes(self):
        self.output("select", "in.csv", "-o", "out.tsv.gz")
        os.mkfifo(self.dir / "pipe.tsv.gz")
        with open(self.dir / "copy", "wb") as copy, subprocess.Popen(["cat", self.dir / "pipe.tsv.gz"], stdout=copy):
            self.output("select", "in.csv", "-o", "pipe.tsv.gz", ranks=2)
        self.assertTrue((self.dir / "copy").read_bytes() == (self.dir / "out.tsv.gz").read_bytes())


def plain_layout(targets, stripe=MIB):
    return struct.pack("<II16xIHH", 0x0BD10BD0, 1, stripe, targets, 0xFFFF)


def components(layout):
    """(begin, end, targets) of a composite layout, read as lustre_user.h defines it."""
    magic, size, count = struct.unpack_from("<II6xH", layout)
    assert (magic, size) == (0x0BD60BD0, len(layout))
    entries = [struct.unpack_from("<8xQQII", layout, 32 + 48 * n) for n in range(count)]
    assert all(layout[at:at + length] == plain_layout(*struct.unpack_from("<H", layout, at + 28)) for *_, at, length in entries)
    return [(begin, end, *struct.unpack_from("<H", layout, at + 28)) for begin, end, at, _ in entries]


class Lustre(MeterCase):
    """The test's folder is the root of a pretend Lustre, which keeps layouts in the attribute user.lov."""

    def setUp(self):
        super().setUp()
        self.file("sub/in.csv", "a,b\n1,2\n")
        try:
            os.setxattr(self.dir, "user.lov", plain_layout(1))
        except OSError:
            self.skipTest("the temporary folder has no extended attributes")

    def layout_after(self, name):
        self.output("select", "sub/in.csv", "-o", name, ranks=2,
                    prefix=["env", f"LD_PRELOAD={BUILD}/tests/libpretend_lustre.so", f"LUSTRE_ROOT={self.dir.resolve()}"])
        self.assertEqual(self.output("select", name), "a\tb\n1\t2\n")
        return os.getxattr(self.dir / name, "user.lov") if "user.lov" in os.listxattr(self.dir / name) else None

    def test_a_large_output_is_striped_where_the_default_is_one_target(self):
        for name in ("sub/out.tsv", "sub/out.h5"):
            self.assertEqual(components(self.layout_after(name)),
                             [(0, 256 * MIB, 1), (256 * MIB, 16 << 30, 8), (16 << 30, 2 ** 64 - 1, 0xFFFF)])

    def test_the_layout_of_the_replaced_file_is_kept(self):
        os.setxattr(self.dir / self.file("sub/out.tsv", ""), "user.lov", plain_layout(5, 4 * MIB))
        self.assertEqual(self.layout_after("sub/out.tsv"), plain_layout(5, 4 * MIB))

    def test_the_layout_of_a_folder_or_a_striping_site_is_left_to_lustre(self):
        os.setxattr(self.dir / "sub", "user.lov", plain_layout(1, 4 * MIB))
        self.assertIsNone(self.layout_after("sub/out.tsv"))
        os.setxattr(self.dir, "user.lov", plain_layout(4))
        self.assertIsNone(self.layout_after("out.tsv"))


if __name__ == "__main__":
    unittest.main()
