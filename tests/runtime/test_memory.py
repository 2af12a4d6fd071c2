"""A rank's peak stays within --memory + 64 MiB, whatever the command and the shape of its input.

A seed draws the command, the shape, the formats, the budget and the ranks. RANKFOLD_SEEDS=100-400 runs those seeds instead of
the quick ones, and RANKFOLD_PEAKS=1 prints each draw and its peaks.
"""

import hashlib
import math
import os
import random
import re
import subprocess
import unittest
from dataclasses import dataclass, field
from functools import cache

from harness import ENVIRONMENT, command
from peaks import ALLOWANCE, MEASURED, PeakCase, named_budget

MIB = 1 << 20
LARGE_BUDGET = 16 << 10
# Of a draw's input: a job that holds it whole breaks the promise under any budget that is drawn.
SIZE = 96 * MIB

LETTERS = bytes(ord("a") + byte % 26 for byte in range(256))


@cache
def stock(words):
    """16 MiB of random letters, as one word or as many."""
    letters = bytearray(random.Random(0).randbytes(16 * MIB).translate(LETTERS))
    if words:
        letters[::7] = b" " * len(letters[::7])
    return letters.decode()


def piece(rng, length, words=False):
    start = rng.randrange(16 * MIB - length)
    return "x" + stock(words)[start:start + length - 2] + "x"


def between(rng, least, most):
    """Each power of two is as likely as the next."""
    return round(math.exp(rng.uniform(math.log(least), math.log(most))))


@dataclass
class Shape:
    about: str
    rows: list  # Of a key and a text.
    more_columns: int = 0
    listed: list = field(default_factory=list)  # For the options that take a list; by default, a few keys.
    window: int = 0  # Text files are zstd with a window of 2 to this power.


def record_length(rng, budget):
    """Often near the longest that the budget takes, and sometimes beyond it."""
    longest = budget * MIB // 32 + 2 * MIB
    return rng.choice([between(rng, 1000, longest), between(rng, 1000, longest), longest - 1000, longest * 3 // 2])


def long_rows(rng, budget, length=None):
    length = length or record_length(rng, budget)
    keys = [piece(rng, 9) for _ in range(max(2, SIZE // length // 2))]
    return Shape(f"rows of {length}", [(rng.choice(keys), piece(rng, length, words=True)) for _ in range(SIZE // length)])


def long_keys(rng, budget, length=None):
    length = length or record_length(rng, budget)
    shared = piece(rng, rng.choice([2, length - 20]))
    keys = [shared + piece(rng, length - len(shared)) for _ in range(SIZE // length)]
    return Shape(f"keys of {length} that share {len(shared)}", [(key, "a few words") for key in keys + keys[:3]])


def many_columns(rng, _budget):
    columns = between(rng, 300, 20_000)
    return Shape(f"{columns} columns", [(piece(rng, 9), "a few words") for _ in range(2_000_000 // columns)], columns)


def one_hot_key(rng, _budget):
    length = between(rng, 1000, 300_000)
    rows = [("hot" if row % 10 else piece(rng, 9), piece(rng, length, words=True)) for row in range(SIZE // length)]
    return Shape(f"one hot key in rows of {length}", rows)


def large_lists(rng, _budget):
    count = between(rng, 200_000, 1_500_000)
    listed = stock(True)[1:7 * count].split()
    return Shape(f"lists of {count}", [(key, "a few words") for key in listed[:50_000]], listed=listed)


def large_windows(rng, budget):
    shape = long_rows(rng, budget, 4000)
    shape.window = rng.randint(23, 27)
    shape.about = f"a window of 2^{shape.window}"
    return shape


SHAPES = (long_rows, long_keys, many_columns, one_hot_key, large_lists, large_windows)


def zstd_frame(data, window):
    """Blocks that are stored as they are: the decoder needs its whole window all the same."""
    yield b"\x28\xb5\x2f\xfd\x00" + bytes([window - 10 << 3])
    for start in range(0, len(data), 1 << 17):
        block = data[start:start + (1 << 17)]
        yield (len(block) << 3 | (start + len(block) == len(data))).to_bytes(3, "little") + block


class Inputs:
    """Writes a shape as the files that a command reads, and returns their names."""

    def __init__(self, case, rng, shape):
        self.case, self.rng, self.shape = case, rng, shape
        self.rows = shape.rows
        self.keys = list(dict.fromkeys(key for key, _ in shape.rows))

    def pick(self, *choices):
        return self.rng.choice(choices)

    def lines(self, name, lines):
        data = "\n".join([*lines, ""]).encode()
        if self.shape.window:
            return self.case.file(name + ".zst", b"".join(zstd_frame(data, self.shape.window)))
        return self.case.file(name, data)

    def table(self, name="t", rows=None):
        """The columns k, v and n, and any more."""
        more = [f"c{column}" for column in range(self.shape.more_columns)]
        rows = enumerate(rows or self.rows)
        ending = self.pick("csv", "csv", "h5", *(["jsonl"] if len(more) < 4000 else []))
        if ending == "jsonl":
            rest = "".join(f',"{column}":7' for column in more)
            return self.lines(name + ".jsonl", (f'{{"k":"{k}","v":"{v}","n":{n}{rest}}}' for n, (k, v) in rows))
        rest = ",7" * len(more)
        text = self.lines(name + ".csv", [",".join(["k", "v", "n", *more]), *(f"{k},{v},{n}{rest}" for n, (k, v) in rows)])
        if ending == "csv" or self.shape.window:
            return text
        self.case.output("select", text, "-o", name + ".h5", "--memory", f"{LARGE_BUDGET}M")
        return name + ".h5"

    def tables_to_join(self):
        """One side has each key once, so the result is no larger than the two sides."""
        once = list(dict(self.rows).items())
        sides = [self.table("all"), self.table("once", self.pick(once, once[:3]))]
        return self.pick(sides, sides[::-1])

    def text(self, name="t.txt", part=slice(None)):
        return self.lines(name, (f"{key}\t{text}" for key, text in self.rows[part]))

    def texts(self):
        return [self.text(f"t{part}.txt", slice(part, None, 3)) for part in range(3)]

    def list_file(self):
        return self.case.file("list.txt", "\n".join(self.shape.listed or self.keys[:3]))

    def list_option(self, *options):
        return [self.pick(*options), self.list_file()] if self.shape.listed else []

    def edges(self):
        names = self.shape.listed or self.keys
        return self.lines("edges.tsv", (f"{name}\t{len(name) * number % 97}" for number, name in enumerate(names)))

    def site(self):
        pages = min(len(self.rows), 200)
        for page in range(pages):
            links = (f"{text} [a]({key}.md) [b]({(page + 1) % pages}.md)" for key, text in self.rows[page::pages])
            self.case.file(f"site/{page}.md", "\n\n".join(links))
        return "site"

    def articles(self):
        """A large list is one article's words."""
        rows = [*self.rows, *([("all", " ".join(self.shape.listed))] if self.shape.listed else [])]
        places = (f"{key},{number % 170},{number % 80}" for number, key in enumerate(dict(rows)))
        return [self.table(rows=rows), "--places", self.case.file("places.csv", "\n".join(["k,lon,lat", *places]))]

    def dump(self):
        """A page for each key, whose revisions are its rows. A large list is the links of one more."""
        histories = {}
        for key, text in self.rows:
            histories.setdefault(key, []).append(text)
        histories["all"] = ["".join(f"[[{name}]]" for name in self.shape.listed)]
        titles = [f"P{number} {key[:200]}" for number, key in enumerate(histories)]
        lines = ['<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10">']
        for number, (key, texts) in enumerate(histories.items()):
            following = titles[(number + 1) % len(titles)]
            redirect = f'<redirect title="{following}" />' if number % 3 == 1 else ""
            lines.append(f"<page><title>{titles[number]}</title><ns>0</ns><id>{number + 1}</id>{redirect}")
            markup = f"[[{following}]] &lt;ref&gt;a&lt;/ref&gt; {{{{coord|{number % 80}|{number % 170}|display=title}}}}"
            lines += (f"<revision><id>{row + 1}</id><timestamp>2020-01-01T00:00:00Z</timestamp><contributor><username>{key}"
                      f"</username></contributor><text>{text} {markup}</text></revision>" for row, text in enumerate(texts))
            lines.append("</page>")
        return self.lines("dump.xml", [*lines, "</mediawiki>"])

    def sketch(self, *kinds):
        kind = self.pick(*kinds)
        self.case.output(*kind, self.table(), "--key", "k", "--save", "made.h5", "--memory", f"{LARGE_BUDGET}M")
        return "made.h5"

    def groups(self):
        return self.pick([], ["--groups", "out.groups.tsv"], ["--groups", "out.groups.tsv", "--id", "k"])

    def twice(self, name):
        return [name, self.case.file("again-" + name, (self.case.dir / name).read_bytes())]

    def many(self):
        return len(self.shape.listed) * 100 or 1000


BLOOM = ["bloom", "--capacity", "20000000"]
COUNT_MIN = ["top", "--approx"]
GROUPS = ["distinct", "--approx", "--by", "v"]

ARGUMENTS = {
    "bloom": lambda i: [i.table(), "--key", i.pick("k", "v"), *i.pick([], ["--by", "k"]), "--save", "out.saved.h5"],
    "count": lambda i: [i.table(), "--key", i.pick("k", "k,v"), *i.pick([], ["--sum", "n"], ["--top", "5"])],
    "distinct": lambda i: [i.table(), "--key", "v", "--by", "k", *i.pick([], ["--approx"])],
    "generate graph": lambda i: ["--rows", 100_000, "--pages", i.many(), "--shape", i.pick("rmat", "web")],
    "generate keys": lambda i: ["--rows", 100_000],
    "generate revisions": lambda i: ["--rows", 100_000, "--users", i.many()],
    "generate text": lambda i: ["--rows", 10_000, "--words", i.many()],
    "generate users": lambda i: ["--rows", 100_000],
    "geowords": lambda i: [*i.articles(), "--id", "k", "--text", "v", "--min-count", 2, "--min-articles", 1, "--top", 5],
    "join": lambda i: [*i.tables_to_join(), "--on", "k", "--how", i.pick("inner", "left", "semi", "anti")],
    "links": lambda i: [i.site()],
    "pagerank": lambda i: [i.edges(), "--no-header", "--iterations", 3, *i.list_option("--vertices", "--personalize")],
    "pipe": lambda i: [i.text(), "--mapper", "cat", "--partitions", 4, *i.pick([], ["--combiner", "cat"], ["--reducer", "cat"])],
    "select": lambda i: [i.table(), *i.pick([], ["--columns", "v,k"], ["--where", "n > 2"])],
    "sketch merge": lambda i: [*i.twice(i.sketch(BLOOM, COUNT_MIN, GROUPS)), "--save", "out.saved.h5"],
    "sketch query": lambda i: [i.sketch(BLOOM, COUNT_MIN), "--keys", i.list_file()],
    "sketch show": lambda i: [i.sketch(BLOOM, COUNT_MIN, GROUPS)],
    "sort": lambda i: [i.table(), "--key", i.pick("k", "v:desc,k", "n:n:desc")],
    "style": lambda i: [*i.texts(), *i.list_option("--only-words")],
    "top": lambda i: [i.table(), "--key", "k", "--key", "v", *i.pick([], ["--approx"])],
    "wordcount": lambda i: [*i.pick(lambda: [i.text()], lambda: [i.table(), "--column", "v", "--by", "k"])(),
                            *i.list_option("--stop-words", "--only-words")],
    **{f"generate {kind}": lambda i: ["--rows", 100_000] for kind in ("customer", "groups", "joins", "lineitem", "orders", "weather")},
    # New entries go last, so that the quick seeds keep their commands. A command may have several, with words after a comma.
    "generate wiki": lambda i: i.pick(["--rows", 12_000], ["--rows", 200_000, "--form", "stub", "--pages", 1]),
    "wordcount, of a dump": lambda i: [i.dump(), *i.pick([], ["--by", "title", "--top", 3])],
    "geowords, of a dump": lambda i: [i.dump(), "--min-count", 2, "--min-articles", 1, "--top", 5],
    "pagerank, of a dump": lambda i: [i.dump(), "--iterations", 3],
    "select, of a dump": lambda i: [i.dump(), "--columns", i.pick("title,contributor,wikitext", "id,text,lon")],
    "generate corpus": lambda i: ["--rows", 45_000, *i.pick([], ["--copies", 0, "--near-copies", 1])],
    "sample": lambda i: [i.table(), *i.pick(["--fraction", 0.9], ["--rows", len(i.rows) - 1]), *i.pick([], ["--shuffle"])],
    "dedup": lambda i: [i.table(), *i.pick([], ["--key", "k"], ["--key", "v,k"]), *i.groups()],
    "dedup, near": lambda i: [i.table(), "--key", i.pick("k", "v"), "--near", i.pick(0.5, 0.8, 1), "--ngrams", i.pick(1, 5), *i.groups()],
    "components": lambda i: [i.edges(), "--no-header", *i.list_option("--vertices")],
    "components, of a dump": lambda i: [i.dump()],
    "wordcount, of n-grams": lambda i: [*i.pick(lambda: [i.text()], lambda: [i.table(), "--column", i.pick("k", "v")])(),
                                        "--ngrams", i.pick(2, 3), "--min-count", 2, *i.list_option("--stop-words", "--only-words")],
}
OUTPUTS = ("-", "out.tsv", "out.csv", "out.jsonl", "out.tsv.zst", "out.h5")
OUTPUTS_OF_LINES = ("-", "out.txt", "out.txt.zst")


def command_of(name):
    return name.partition(",")[0]


def seeds():
    """Seed N draws command N, counting round, so the quick seeds have each command once."""
    first, last = map(int, os.environ.get("RANKFOLD_SEEDS", f"0-{len(ARGUMENTS) - 1}").split("-"))
    return range(first, last + 1)


class Memory(PeakCase):
    def measure(self, args, budget, ranks):
        """Runs a job within the promise. Returns its messages, and a digest of each result unless it fails."""
        words = command(*args, "--memory", f"{budget}M", ranks=ranks, prefix=MEASURED)
        with open(self.dir / "out.standard", "wb") as standard:
            done = subprocess.run(words, cwd=self.dir, stdin=subprocess.DEVNULL, stdout=standard, stderr=subprocess.PIPE,
                                  env={**os.environ, **ENVIRONMENT}, timeout=300, check=False)
        digests = {}
        for path in self.dir.glob("out.*"):
            digests[path.name] = hashlib.sha1(path.read_bytes()).hexdigest()
            path.unlink()
        peak = self.take_peak()
        messages = done.stderr.decode(errors="replace")[:2000]
        if "RANKFOLD_PEAKS" in os.environ:
            print(f"  --memory {budget}M: exit {done.returncode}, peak {peak:.0f} MiB", flush=True)
        self.assertLessEqual(peak, budget + ALLOWANCE, f"at --memory {budget}M\n{messages}")
        return messages, digests if done.returncode == 0 else None

    def check(self, args, budget, ranks):
        """Returns the refusal, if there is one."""
        refusal = None
        messages, result = self.measure(args, budget, ranks)
        if result is None:
            refusal = messages
            self.assertRegex(refusal, r"--memory \d+M")
            messages, result = self.measure(args, named_budget(refusal), ranks)
            self.assertIsNotNone(result, f"the budget that was named does not do\n{refusal}\n{messages}")
        # Which of the values with overlapping bounds it lists may differ from run to run.
        if not (args[0] == "top" and "--approx" in args):
            self.assertEqual(result, self.measure(args, LARGE_BUDGET, ranks)[1])
        return refusal

    def test_drawn_jobs(self):
        for seed in seeds():
            rng = random.Random(seed)
            name = list(ARGUMENTS)[seed % len(ARGUMENTS)]
            budget, ranks = rng.choice([4, 8, 16, 32, 32, 64, 128]), rng.randint(1, 3)
            shape = rng.choice(SHAPES)(rng, budget)
            with self.subTest(seed=seed, command=name, shape=shape.about, budget=budget, ranks=ranks):
                self.doCleanups()
                self.setUp()
                output = rng.choice(OUTPUTS_OF_LINES if name in ("pipe", "generate wiki") else OUTPUTS)
                args = [*command_of(name).split(), *ARGUMENTS[name](Inputs(self, rng, shape)), "-o", output]
                if "RANKFOLD_PEAKS" in os.environ:
                    print(f"seed {seed}, {shape.about}, {ranks} ranks:", *args, flush=True)
                self.check(args, budget, ranks)

    def test_every_command_is_drawn(self):
        self.assertEqual(re.findall(r"(?m)^  (\S+(?: \S+)?)  ", self.output("--help")), sorted(set(map(command_of, ARGUMENTS))))

    def test_rows_of_a_megabyte(self):
        rng = random.Random(1)
        self.file("t.csv", "k,v\n" + "".join(f"{piece(rng, 9)},{piece(rng, 10**6)}\n" for _ in range(130)))
        for args, ranks in ((["sort", "t.csv", "--key", "k"], 1), (["count", "t.csv", "--key", "v"], 1),
                            (["join", "t.csv", "t.csv", "--on", "v", "--how", "semi"], 2)):
            with self.subTest(args[0]):
                self.assertIsNone(self.check([*args, "-o", "out.tsv"], 32, ranks))

    def test_a_record_too_long_for_the_budget(self):
        self.file("t.csv", f"k,v\na,1\nb,{'x' * 5 * MIB}\nc,3\n")
        self.assertRegex(self.check(["sort", "t.csv", "--key", "v"], 8, 2), r"t\.csv:3: .*too long for a budget of 8")

    def test_a_line_from_a_command_too_long_for_the_budget(self):
        mapper = f"cat; head -c {5 * MIB} /dev/zero | tr '\\0' x; echo"
        self.assertRegex(self.check(["pipe", self.file("t.txt", "a\n"), "--mapper", mapper], 8, 1),
                         r"t\.txt: from the mapper .*, a line of 5.* too long for a budget of 8")

    def test_saved_sketches_of_long_keys(self):
        rng = random.Random(2)
        for name in "abc":
            self.file("t.csv", "k\n" + "".join(piece(rng, 2 * MIB) + "\n" for _ in range(12)))
            self.output("top", "t.csv", "--key", "k", "--approx", "-n", 12, "--save", f"{name}.h5", "-o", "top.tsv",
                        "--memory", f"{LARGE_BUDGET}M")
        for args, ranks in ((["show", "a.h5"], 1), (["query", "a.h5", "x"], 1),
                            (["merge", "a.h5", "b.h5", "c.h5", "--save", "out.saved.h5"], 2)):
            with self.subTest(args[0]):
                self.assertRegex(self.check(["sketch", *args, "-o", "out.tsv"], 8, ranks), "the Count-Min sketches need")

    def test_saved_groups_of_long_names(self):
        rng = random.Random(4)
        for length, is_refused in ((5 * MIB // 2 - 100, False), (4 * MIB - 100, True)):
            self.file("t.csv", "k,v\n" + "".join(f"a,{piece(rng, length)}\n" for _ in range(20)))
            for name in "ab":
                self.output(*GROUPS, "t.csv", "--key", "k", "--save", f"{name}.h5", "-o", "groups.tsv", "--memory", "1G")
            refusal = self.check(["sketch", "merge", "a.h5", "b.h5", "--save", "out.saved.h5", "-o", "out.csv"], 16, 3)
            self.assertEqual("a group's name" in (refusal or ""), is_refused)
            self.check(["sketch", "show", "a.h5", "-o", "out.csv"], 16, 1)

    def test_queries_of_filters_with_long_names(self):
        rng = random.Random(5)
        self.file("t.csv", "k,v\n" + "".join(f"a,{piece(rng, MIB)}\n" for _ in range(80)))
        self.output("bloom", "t.csv", "--key", "k", "--by", "v", "--save", "f.h5", "-o", "filters.tsv", "--memory", "1G")
        self.assertIsNone(self.check(["sketch", "query", "f.h5", "a", "-o", "out.tsv"], 8, 1))

    def test_a_long_record_names_the_budget_for_sketches_of_it(self):
        rng = random.Random(3)
        self.file("t.csv", "k,v\n" + "".join(f"a,{piece(rng, 4 * MIB - 100)}\n" for _ in range(12)))
        top = ["top", "t.csv", "--approx", "-n", 2, "-o", "out.tsv", "--key"]
        for ranks in 1, 3:
            self.assertRegex(self.check([*top, "v"], 16, ranks), "too long .*, or 64M if the keys are short")
        self.fits(64, *top, "k")

    def test_what_is_whole_counts_together(self):
        """Each of the lists, the window and the split fits a budget of 128M alone."""
        self.file("list.txt", "".join(f"{'x' * 1000}{number}\n" for number in range(75_000)))
        text = b"some words\n" * (7 * MIB)
        self.file("t.txt", text)
        self.file("t.txt.zst", b"".join(zstd_frame(text, 26)))
        for more, refused in ((["t.txt.zst"], "its zstd window"), (["t.txt", "--split-size", "48M"], "reading with"),
                              (["t.txt", "--only-words", "list.txt"], "the list")):
            with self.subTest(refused):
                self.assertRegex(self.check(["wordcount", *more, "--stop-words", "list.txt"], 128, 1),
                                 refused + ".* beside the .* that the job holds")

    def test_a_default_budget_takes_the_longest_record(self):
        row = f"b\t{'x' * (64 * MIB - 2)}\n"
        self.file("t.tsv", f"k\tv\n{row}a\t1\n")
        # Slurm's variables make the default budget a small one.
        self.output("sort", "t.tsv", "--key", "k", "-o", "sorted.tsv", env={"SLURM_MEM_PER_NODE": "512"})
        self.assertTrue((self.dir / "sorted.tsv").read_text() == f"k\tv\na\t1\n{row}")


if __name__ == "__main__":
    unittest.main()
