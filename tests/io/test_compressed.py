"""Compressed files that are split over the ranks give what their plain text gives."""

import bz2
import csv
import gzip
import io
import lzma
import random
import struct
import subprocess
import unittest
import zlib
from collections import Counter

import h5py

from harness import RANKS, rows
from meter import MeterCase

BLOCK_MAGIC = 0x314159265359


def piped(data, *words):
    return subprocess.run(words, input=data, capture_output=True, check=True).stdout


def zstd_frame(data):
    """A frame of one raw block, after a skippable frame as pzstd writes them."""
    return (struct.pack("<III", 0x184D2A50, 4, len(data) + 12) + struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data))
            + (len(data) << 3 | 1).to_bytes(3, "little") + data)


COMPRESSORS = {"gz": gzip.compress, "zst": zstd_frame, "bz2": bz2.compress,
               "xz": lambda data: lzma.compress(data, preset=0)}


def in_members(data, ending, rng, most):
    """Members of any size up to `most`, some empty and some padded, that end anywhere in a line or a character."""
    members, at = [], 0
    while at < len(data):
        size = rng.choice((0, 1, 2, rng.randrange(most), rng.randrange(most)))
        members.append(COMPRESSORS[ending](data[at:at + size]) + b"\0" * rng.choice((0, 0, 4)))
        at += size
    return b"".join(members)


def bgzf_block(data):
    deflated = zlib.compress(data)[2:-4]
    return (struct.pack("<4B6xH2sHH", 31, 139, 8, 4, 6, b"BC", 2, len(deflated) + 25) + deflated
            + struct.pack("<II", zlib.crc32(data), len(data)))


def posts(rng, count):
    """CSV with a BOM, every kind of line end, and quoted fields that look like rows."""
    lines = ["\ufeffid,text\r\n"]
    for n in range(count):
        text = rng.choice((f"é{n}", f'"a\n{n},b\r\n""c"""', '"' + "7,x\n" * rng.choice((1, 1, 1, 9, 400)) + '"'))
        lines.append(f"{n},{text}" + rng.choice(("\n", "\r\n", "\r")))
    return "".join(lines).rstrip().encode()


def words(rng, count):
    return "".join(f"w{rng.randrange(50000)}" + rng.choice("   \n") for _ in range(count)).encode()


class Compressed(MeterCase):
    def test_any_members_and_splits(self):
        for seed in range(8):
            rng = random.Random(seed)
            ending, ranks = list(COMPRESSORS)[seed % 4], RANKS[(seed + seed // 4) % 4]
            data = posts(rng, 600)
            name = self.file(f"t.csv.{ending}", in_members(data, ending, rng, rng.choice((60, 700, 5000))))
            plain = self.file("t.csv", data)
            self.output("select", name, plain, name, "-o", "out.csv", "--split-size", rng.choice((64, 500, 3000)),
                        "--memory", rng.choice(("64K", "64M")), ranks=ranks)
            expected = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
            with open(self.dir / "out.csv", newline="") as out:
                self.assertTrue(list(csv.reader(out)) == expected + 2 * expected[1:], seed)

    def test_the_files_of_real_compressors(self):
        data = words(random.Random(1), 90000)
        expected = self.output("wordcount", self.file("t.txt", data))
        self.file("in/t.bz2", bz2.compress(data, 1))
        self.file("in/t.xz", piped(data, "xz", "-0", "--block-size=30000") + lzma.compress(b""))
        self.file("in/t.zst", b"".join(piped(data[at:at + 50000], "zstd") for at in range(0, len(data), 50000)))
        for name, ranks in (("t.bz2", 7), ("t.bz2", 1), ("t.xz", 3), ("t.zst", 2)):
            self.assertTrue(self.output("wordcount", f"in/{name}", "--split-size", "32K", ranks=ranks) == expected, name)

    def test_headings_reach_over_splits(self):
        dump = self.output("generate", "wiki", "--form", "stub", "--rows", 600, "--pages", 4).encode()
        expected = self.output("select", self.file("t.xml", dump))
        self.file("whole.xml.gz", gzip.compress(dump))
        self.file("t.xml.gz", in_members(dump, "gz", random.Random(1), 4000))
        for name, ranks in (("t.xml", 7), ("whole.xml.gz", 2), ("t.xml.gz", 3)):
            self.assertTrue(self.output("select", name, "--split-size", 700, ranks=ranks) == expected, name)
        for name in ("t.xml", "t.xml.gz"):
            first = self.output("select", name, "--split-size", 700, "--limit", 300, ranks=2)
            self.assertEqual(rows(first), rows(expected)[:300])
            self.assertTrue(self.resumed("select", name, "--split-size", 700).stdout == expected, name)

    def test_a_block_magic_within_a_block(self):
        # A block's header has a bit for each byte that occurs in it, and these bytes spell the magic.
        letters = bytes(0x20 + bit for bit in range(48) if BLOCK_MAGIC >> (47 - bit) & 1)
        lines = [letters + b"line%c\n" % letter for letter in b"abcdefghijklmnopqrstuvwxyz"]
        streams = [bz2.compress(line) for line in lines]
        self.assertEqual(f"{int.from_bytes(streams[0], 'big'):b}".count(f"{BLOCK_MAGIC:048b}"), 2)
        self.file("t.bz2", b"".join(streams))
        counts = rows(self.output("wordcount", "t.bz2", "--tokens", "whitespace", "--split-size", 64, ranks=3))
        self.assertEqual(len(counts), len(lines))
        self.assertEqual({count for _, count in counts}, {"1"})

    def test_members_within_a_stored_block(self):
        inner = b"".join(gzip.compress(b"\ninner\n", mtime=0) for _ in range(30))
        data = b"outer\n" + inner + b"\n"
        for ending, member in (("gz", gzip.compress(data, 0)), ("zst", zstd_frame(b"outer\n\xff" + zstd_frame(b"in") * 30 + b"\n"))):
            self.file(f"t.{ending}", member * 20)
            whole = self.output("wordcount", f"t.{ending}", "--skip-bad")
            self.assertIn("outer\t20", whole)
            self.assertEqual(self.output("wordcount", f"t.{ending}", "--skip-bad", "--split-size", 256, ranks=3), whole)

    def test_errors_have_their_lines(self):
        lines = [b"line %d\r\n" % n for n in range(1, 9001)]
        lines[6999] = lines[8499] = b"\xff\n"
        for ending, ranks in zip(COMPRESSORS, RANKS):
            name = self.file(f"t.{ending}", in_members(b"".join(lines), ending, random.Random(2), 3000))
            self.assertIn(f"{name}:7000: the text is not valid", self.error("wordcount", name, "--split-size", "1K", ranks=ranks))
        self.assertIn("t.gz:8500: ", self.launch("wordcount", "t.gz", "--split-size", "1K", "--skip-bad", ranks=2).stderr)
        self.file("long.gz", in_members(b"a\n" * 999 + words(random.Random(1), 3000).replace(b"\n", b" "), "gz", random.Random(3), 500))
        self.assertIn("long.gz:1000: a record is longer", self.error(
            "select", "long.gz", "--format", "text", "--split-size", "1K", "--max-record", "9K", ranks=2))

    def test_damage(self):
        data = words(random.Random(3), 60000)
        for ending in ("gz", "bz2", "xz"):
            packed = bz2.compress(data, 1) if ending == "bz2" else in_members(data, ending, random.Random(4), 20000)
            middle = len(packed) // 2
            cases = [(packed[:middle] + b"UUUU" + packed[middle + 4:], "is damaged"),
                     (packed[:-9], "is cut short"), (packed + b"some garbage follows", "is damaged")]
            if ending == "bz2":
                cases.append((packed[:-2] + bytes([packed[-2] ^ 1]) + packed[-1:], "is damaged"))  # The stream's checksum.
            for content, message in cases:
                self.assertIn(message, self.error("wordcount", self.file(f"t.{ending}", content), "--split-size", "32K", ranks=2))

    def test_bgzf_that_is_cut_between_blocks(self):
        data = words(random.Random(5), 20000)
        blocks = b"".join(bgzf_block(data[at:at + 5000]) for at in range(0, len(data), 5000))
        expected = self.output("wordcount", self.file("t.txt", data))
        for ranks in (1, 3):
            small = ("--split-size", "8K")
            self.assertEqual(self.output("wordcount", self.file("t.gz", blocks + bgzf_block(b"")), *small, ranks=ranks), expected)
            self.assertIn("is cut short", self.error("wordcount", self.file("t.gz", blocks), *small, ranks=ranks))

    def test_compressed_data_without_its_ending_is_named(self):
        data = words(random.Random(6), 2000)
        for name, packed in (("gzip", gzip.compress(data)), ("bzip2", bz2.compress(data, 3)), ("xz", lzma.compress(data))):
            self.assertIn(f"not text, but {name} data", self.error("wordcount", self.file("packed", packed)))
            self.assertIn(f"not text, but {name} data", self.error("wordcount", "-", stdin=packed))
            self.assertIn(f"not text, but {name} data", self.error("wordcount", "-", "--skip-bad", stdin=packed, ranks=2))

    def resumed(self, *args):
        """Fails after four saves, since a file has the name of the fifth, and runs again under the meter."""
        obstacle = self.dir / self.file("state.part5.h5", "in the way")
        self.assertIn(obstacle.name, self.launch(*args, "--checkpoint", "state.h5", "--checkpoint-every", 9, ranks=2).stderr)
        obstacle.unlink()
        with h5py.File(self.dir / "state.h5") as state:
            self.assertEqual(state["next_split"][0], 36)
        done = self.metered(*args, "--checkpoint", "state.h5", ranks=3)
        self.assertIn("resumed from", done.stderr)
        return done

    def test_a_checkpoint_does_not_decode_what_is_done(self):
        data = posts(random.Random(5), 3000)
        packed = in_members(data, "bz2", random.Random(5), 4000)
        expected = self.output("select", self.file("t.csv", data))
        self.assertTrue(self.resumed("select", self.file("t.csv.bz2", packed), "--split-size", "2K").stdout == expected)

        packed = bz2.compress(words(random.Random(5), 700000), 1)
        done = self.resumed("wordcount", self.file("t.bz2", packed), "--split-size", len(packed) // 10)
        self.assertLess(sum(rank.read.get("t.bz2", 0) for rank in done), len(packed) // 2)

    def test_ranks_decode_their_shares(self):
        data = words(random.Random(6), 700000)
        packed = bz2.compress(data[:len(data) // 2], 1) * 4
        ranks = self.metered("wordcount", self.file("t.bz2", packed), "--split-size", "256K", ranks=7)
        self.assertEqual({word: int(count) for word, count in rows(ranks.stdout)},
                         Counter((data[:len(data) // 2] * 4).decode().split()))
        self.assertLess(sum(rank.bytes_from_bzip2 for rank in ranks), 1.2 * 2 * len(data))
        # The search for a split's first block reads about half a block more.
        self.assertLess(max(rank.read.get("t.bz2", 0) for rank in ranks), 3 * len(packed) / 7)

    def test_the_summary_says_how_to_make_a_file_splittable(self):
        data = words(random.Random(7), 20000)
        self.file("one.gz", gzip.compress(data))
        self.file("many.gz", in_members(data, "gz", random.Random(7), 3000))
        self.assertIn("`bgzip`", self.launch("wordcount", "one.gz", "--split-size", "4K", ranks=2).stderr)
        self.assertNotIn("one rank", self.launch("wordcount", "many.gz", "--split-size", "4K", ranks=2).stderr)


if __name__ == "__main__":
    unittest.main()
