"""dedup against a plain reference: the same rows on any ranks, budget, splits, compression and format."""

import csv
import gzip
import io
import json
import os
import random
import signal
import subprocess
import threading
import time
import unittest

from harness import ENVIRONMENT, RANKS, TINY, Case, command, rows

WEAK_HASH = {"RANKFOLD_DEDUP_HASH_BITS": "3"}
SAVING = ("--checkpoint", "state.h5", "--split-size", "4K")


def prose(rng, words):
    return " ".join(f"w{rng.randrange(5000)}" for _ in range(words))


def corpus(seed, count=600):
    """Lines of JSON in many spellings, whose texts are short and long, and often repeated."""
    rng = random.Random(seed)
    texts = ["", None, 7, "7", "x" * 64, "x" * 65, *(
        prose(rng, rng.choice((1, 3, 12, 40))) + rng.choice(("", "\n", '"é😀\\', "\t/")) for _ in range(count // 2))]
    lines = []
    for number in range(count):
        record = {"id": f"r{number}", "text": rng.choice(texts), "kind": rng.randrange(2), "more": {"a": [1.50, {}]}}
        if record["text"] is None and rng.random() < 0.5:
            del record["text"]
        line = json.dumps(dict(rng.sample(list(record.items()), len(record))), ensure_ascii=rng.random() < 0.5,
                          separators=rng.choice(((",", ":"), (", ", ": "), (" ,\t", " : "))))
        lines.append(rng.choice((*[line] * 6, "{ " + line[1:-1] + "  }", f" {line}\t")).replace("1.5", "1.50") + "\n")
    return lines


def text_of(line):
    text = json.loads(line).get("text")
    return "" if text is None else str(text)


def reference(records, key):
    """The records that stay, and (row, kept) for the others, from 1."""
    firsts, kept, groups = {}, [], []
    for number, record in enumerate(records, 1):
        first = firsts.setdefault(key(record), number)
        if first == number:
            kept.append(record)
        else:
            groups.append([str(number), str(first)])
    return kept, groups


def as_csv(records, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(records)
    return text.getvalue()


class DedupCase(Case):
    def read(self, name):
        return (self.dir / name).read_bytes().decode()

    def check(self, expected, *args, name="out.jsonl", **options):
        """Returns the summary."""
        done = self.launch("dedup", *args, "-o", name, **options)
        self.assertEqual(done.returncode, 0, f"{done.args}\n{done.stderr}")
        self.assertTrue(self.read(name) == "".join(expected), done.args)
        return done.stderr


class Exact(DedupCase):
    def test_records_stay_byte_for_byte_even_if_hashes_collide(self):
        for ranks in RANKS:
            lines = corpus(ranks)
            self.file("in.jsonl", "".join(lines))
            kept, groups = reference(lines, text_of)
            summary = self.check(kept, "in.jsonl", "--key", "text", *TINY, ranks=ranks, env=WEAK_HASH)
            self.assertIn(f"dropped {len(groups)} duplicate rows", summary)
            self.check(kept, "in.jsonl", "--key", "text")
            self.check(kept, "in.jsonl", "--key", "text", "--groups", "groups.tsv", "--split-size", 700, ranks=min(ranks, 3),
                       env=WEAK_HASH)
            self.assertEqual(rows(self.read("groups.tsv")), groups)

    def test_several_keys_tests_computed_columns_and_ids(self):
        lines = corpus(11)
        self.file("in.jsonl", "".join(lines))
        self.check(reference(lines, lambda line: (text_of(line), json.loads(line)["kind"]))[0],
                   "in.jsonl", "--key", "text,kind", *TINY, ranks=2, env=WEAK_HASH)
        seen = [line for line in lines if json.loads(line)["kind"] == 1]
        kept, groups = reference(seen, text_of)
        self.check(kept, "in.jsonl", "--key", "text", "--where", "kind = 1", "--groups", "groups.tsv", *TINY)
        self.assertEqual(rows(self.read("groups.tsv")), groups)
        self.check(kept, "in.jsonl", "--key", "text", "--filter", "kind > 0", "--groups", "groups.tsv", "--id", "id",
                   *TINY, ranks=3)
        self.assertEqual(rows(self.read("groups.tsv")),
                         [[json.loads(seen[int(number) - 1])["id"] for number in pair] for pair in groups])
        self.output("dedup", "in.jsonl", "--let", "twice=kind * 2", "--key", "twice", "-o", "out.jsonl", *TINY)
        self.assertEqual([json.loads(line) for line in self.read("out.jsonl").splitlines()],
                         [{**json.loads(line), "twice": 2 * json.loads(line)["kind"]}
                          for line in reference(lines, lambda line: json.loads(line)["kind"])[0]])

    def test_rows_that_are_dropped_for_having_no_key_give_a_warning(self):
        lines = ['{"text":"one"}\n', '{"body":"two"}\n', '{"text":null,"body":"three"}\n', '{"text":"","body":"four"}\n']
        self.file("in.jsonl", "".join(lines))
        for ranks, more in ((2, ()), (1, ("--near", 0.8)), (1, ("--groups", "groups.tsv"))):
            warning = self.check(lines[:2], "in.jsonl", "--key", "text", "-q", "--split-size", 16, *more, ranks=ranks)
            self.assertIn(": 3 rows have a missing or empty --key", warning)
        self.assertEqual(self.check(lines, "in.jsonl", "--key", "text,body", "-q"), "")
        done = self.launch("dedup", "in.jsonl", "--let", "key=coalesce(nullif(text, ''), body)", "--key", "key", "-q")
        self.assertEqual((len(rows(done.stdout)), done.stderr), (4, ""))

    def test_keys_are_compared_as_text(self):
        equal = [('"é"', r'"\u00e9"'), ('"a/b"', r'"a\/b"'), ("7", '"7"'), ("7.0",), ('"007"',), ("[1,2]",), ("[1, 2]",)]
        self.file("in.jsonl", "".join(f'{{"k":{key}}}\n' for keys in equal for key in keys))
        self.check([f'{{"k":{keys[0]}}}\n' for keys in equal], "in.jsonl", "--key", "k")

    def test_cells_of_a_key_do_not_run_together(self):
        text = "a,b\nx,yz\nxy,z\n,xyz\nxyz,\nx,yz\n"
        self.check(text.removesuffix("x,yz\n"), self.file("in.csv", text), "--key", "a,b", name="out.csv")

    def test_whole_rows(self):
        rng = random.Random(2)
        records = [[f"u{rng.randrange(9)}", rng.choice(("", "a,b", 'say "x"\nagain', "y" * 90)), str(rng.randrange(9))]
                   for _ in range(900)]
        self.file("a.csv", as_csv([["user", "text", "n"], *records[:500]], quoting=csv.QUOTE_ALL))
        self.file("b.csv", as_csv([record[::-1] for record in [["user", "text", "n"], *records[500:]]]))
        kept, groups = reference(records, tuple)
        expected = as_csv([["user", "text", "n"], *kept])
        self.check(expected, "a.csv", "b.csv", *TINY, name="out.csv", ranks=3, env=WEAK_HASH)
        self.check(expected, "a.csv", "b.csv", "--groups", "groups.tsv", "--id", "n", name="out.csv")
        self.assertEqual(rows(self.read("groups.tsv")), [[records[int(n) - 1][2] for n in pair] for pair in groups])
        lines = ['{"a":1}\n', '{"a":"1"}\n', '{"a":null}\n', "{}\n", '{"a":""}\n']
        self.check(lines, self.file("in.jsonl", "".join(lines * 2) + '\n{"a":1}\r\n'))

    def test_lines_that_are_not_one_row_each(self):
        lines = corpus(3, 200)
        kept = reference(lines, text_of)[0]
        self.check(kept, self.file("in.jsonl", "\n".join(lines)), "--key", "text", *TINY)
        self.check(kept, self.file("in.jsonl", "".join(lines).replace("\n", "\r\n")), "--key", "text", *TINY)
        self.output("dedup", self.file("in.json", "[" + ",".join(lines) + "]"), "--key", "text", *TINY, "-o", "out.jsonl")
        self.assertEqual(list(map(json.loads, self.read("out.jsonl").splitlines())), list(map(json.loads, kept)))

    def test_standard_input_and_compressed_shards(self):
        lines = corpus(4, 1500)
        kept, groups = reference(lines, text_of)
        text = "".join(lines).encode()
        for ranks in (1, 3):
            self.check(kept, "-", "--format", "jsonl", "--key", "text", "--groups", "groups.tsv", *TINY, stdin=text,
                       ranks=ranks, env=WEAK_HASH)
            self.assertEqual(rows(self.read("groups.tsv")), groups)
        self.check(kept, "-", "--key", "text", stdin=text)
        # One file is a single stream of many blocks, and one has many members that end within lines.
        self.file("in/a.jsonl.gz", gzip.compress("".join(lines[:700]).encode()))
        rest = "".join(lines[700:]).encode()
        self.file("in/b.jsonl.gz", b"".join(gzip.compress(rest[at:at + 1500]) for at in range(0, len(rest), 1500)))
        self.file("in/c.jsonl", "")
        for ranks in RANKS:
            self.output("dedup", "in", "--key", "text", "--split-size", 300 * ranks, "--shard-rows", 200,
                        "-o", "clean/part-{}.jsonl.gz", ranks=ranks)
            shards = sorted((self.dir / "clean").iterdir())
            self.assertTrue(b"".join(gzip.decompress(path.read_bytes()) for path in shards).decode() == "".join(kept))

    def test_quoted_line_ends_in_a_compressed_file_that_ranks_share(self):
        rng = random.Random(5)
        records = [[str(number), f'"\n{rng.randrange(300)},\n' * rng.choice((1, 30))] for number in range(900)]
        text = as_csv([["id", "text"], *records]).encode()
        self.file("in.csv.gz", b"".join(gzip.compress(text[at:at + 2500]) for at in range(0, len(text), 2500)))
        expected = as_csv([["id", "text"], *reference(records, lambda record: record[1])[0]])
        for ranks in (2, 3):
            self.check(expected, "in.csv.gz", "--key", "text", "--split-size", 500, name="out.csv", ranks=ranks)

    def test_typed_files_and_keys_of_different_formats(self):
        records = [[str(number), str(number * number % 37)] for number in range(2000)]
        self.file("in.csv", as_csv([["id", "n"], *records]))
        expected = as_csv([["id", "n"], *reference(records, lambda record: record[1])[0]])
        for ending in ("parquet", "h5"):
            self.output("select", "in.csv", "--types", "auto", "-o", f"in.{ending}")
            self.output("dedup", f"in.{ending}", "--key", "n", "--split-size", "1K", "-o", f"out.{ending}", ranks=2)
            self.assertEqual(self.output("select", f"out.{ending}").replace("\t", ","), expected)
        self.file("b.jsonl", '{"id":"a","n":1}\n{"id":"b","n":"01"}\n{"id":"c"}\n{"id":"d","n":""}\n')
        self.check(expected + "b,01\nc,\n", "in.csv", "b.jsonl", "--key", "n", name="out.csv")

    def test_a_file_whose_name_says_nothing(self):
        self.check("a,b\n1,x\n2,y\n", self.file("table", "a,b\n1,x\n2,y\n1,z\n"), "--key", "a", name="out.csv")
        self.check(['{"a":1}\n'], self.file("records", '{"a":1}\n\n{"a": 1}\n'), "--key", "a")

    def test_a_table_without_a_name_or_key_is_not_silently_taken_for_lines(self):
        self.check(['{"a": 1}\n'], "-", stdin=b'{"a": 1}\n\n{"a": 1}\n')
        self.assertIn("standard input:2:", self.error("dedup", "-", "-o", "bad.jsonl", stdin=b'{"a":1}\n{"a":\n'))
        self.assertIn("Pass --format csv", self.launch("dedup", "-", stdin=b"a,b\n1,x\n").stderr)
        self.assertIn("Pass --format jsonl", self.launch("dedup", self.file("c4.00001", '{"a":1}\n'), ranks=2).stderr)
        for args in (("-",), ("-", "--format", "text")):
            self.assertNotIn("warning", self.launch("dedup", *args, stdin=b"Well, well, well\nsaid he, at last\n").stderr)

    def test_plain_text_stays_as_it_is_in_a_text_file(self):
        lines = ["the cat\n", "\n", 'said "hi", ok\n', "a\tb\n", "line\n", "Total\t\t5\n"]
        self.file("in.txt", "".join(lines * 200))
        for ranks in RANKS:
            self.check(lines, "in.txt", *TINY, name="out.txt", ranks=ranks)
        for job, expected in ((("select",), lines), (("sample", "--rows", 9), lines), (("sort", "--key", "line"), sorted(lines))):
            self.output(job[0], "out.txt", *job[1:], "-o", "again.txt")
            self.assertEqual(self.read("again.txt"), "".join(expected))
        self.output("dedup", "in.txt", "-o", "table.csv")
        self.assertTrue(self.read("table.csv").startswith("line\nthe cat\n"))

    def test_no_rows(self):
        self.check("a,b\n", self.file("in.csv", "a,b\n"), "--key", "a", "--groups", "groups.csv", name="out.csv", ranks=2)
        self.assertEqual(self.read("groups.csv"), "row,kept\n")

    def test_bad_records_are_skipped_and_counted_once(self):
        lines = corpus(6, 300)
        bad = [b'{"text": "cut\n', b'{"text": "\xff"}\n', b'{"text": "\\q"}\n']
        self.file("in.jsonl", b"".join(line.encode() + (bad[n % 3] if n % 10 == 0 else b"") for n, line in enumerate(lines)))
        summary = self.check(reference(lines, text_of)[0], "in.jsonl", "--key", "text", "--skip-bad", *TINY, ranks=2)
        self.assertEqual((summary.count("read "), summary.count("skipped")), (1, 1), summary)
        self.assertIn("read 300 rows", summary)
        self.assertIn("skipped 30 ", summary)
        self.assertIn("in.jsonl:2:", self.error("dedup", "in.jsonl", "--key", "text", "-o", "no.jsonl", "--groups", "no.csv"))

    def test_a_skipped_row_is_not_the_first_of_its_key(self):
        self.file("in.csv", "key,n\na,x\na,1\na,2\n")
        self.check(['{"key":"a","n":1}\n'], "in.csv", "--key", "key", "--types", "n:integer", "--skip-bad")

    def test_unique_texts_stay_where_they_are_and_copies_spread_no_load(self):
        rng = random.Random(7)
        for texts in ([prose(rng, 200) for _ in range(1000)], [prose(rng, 200)] * 1000):
            self.file("in.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
            self.output("dedup", "in.jsonl", "--key", "text", "--split-size", "16K", "-o", "out.jsonl",
                        "--report", "report.json", ranks=3)
            stages = json.loads(self.read("report.json"))["stages"]
            self.assertLess(sum(stage["bytes_sent"] for stage in stages[:-1]), 60_000)


class Near(DedupCase):
    def test_a_chat_is_compared_by_its_values_however_they_are_escaped(self):
        chats = [[{"content": "Grüße\naus Köln"}], [{"text": "Grüße aus"}, {"text": "Köln"}], [{"content": "Grüße aus Ulm"}]]
        lines = [json.dumps({"m": chat}, ensure_ascii=number == 0) + "\n" for number, chat in enumerate(chats)]
        self.file("in.jsonl", "".join(lines))
        for args in (("in.jsonl",), ("in.jsonl", "--skip-bad"), ("-",)):
            self.check(lines[::2], *args, "--key", "m", "--near", 0.8, stdin="".join(lines).encode())

    def test_the_first_of_each_group_stays(self):
        rng = random.Random(8)
        originals = [prose(rng, 150) for _ in range(60)]
        families = [rng.randrange(60) for _ in range(200)]
        lines = [json.dumps({"id": -number, "title": f"t{family}", "text": originals[family] + rng.choice(("", f" {number}"))})
                 + "\n" for number, family in enumerate(families)]
        self.file("in.jsonl", "".join(lines))
        kept, groups = reference(lines, lambda line: json.loads(line)["title"])
        near = ("--near", 0.8, "--groups", "groups.tsv")
        for ranks in (1, 3):
            self.check(kept, "in.jsonl", "--key", "text", *near, "--memory", "1M", "--split-size", "3K", ranks=ranks)
            self.assertEqual(rows(self.read("groups.tsv")), groups)
        self.check(kept, "-", "--key", "title,text", *near, "--ngrams", 3, "--id", "id", stdin="".join(lines).encode())
        self.assertEqual(rows(self.read("groups.tsv")), [[str(1 - int(number)) for number in pair] for pair in groups])


class InAJob(DedupCase):
    program = "tests/numbered_cases"

    def test_numbered_records_and_a_chain_of_commands(self):
        rng = random.Random(12)
        records = [[str(n), "a" * rng.randrange(1, 300), str(rng.randrange(150))] for n in range(1500)]
        lines = as_csv([["n", "a", "b"], *records]).splitlines()
        self.file("in.csv", "\n".join(lines))
        squares = {n * n for n in range(len(lines))}
        by_a = reference(records[::-1], lambda record: record[1])[0]
        by_b, groups = reference(by_a, lambda record: record[2])
        # The last run resumes the one before, whose sort had other ranges.
        for ranks, options in ((1, ()), (3, (*TINY, "--checkpoint", "state.h5", "--keep-checkpoint")),
                               (2, (*TINY[2:], "--checkpoint", "state.h5"))):
            self.output("in.csv", *options, ranks=ranks)
            self.assertEqual(rows(self.read("squares.tsv")), [[str(n), line] for n, line in enumerate(lines) if n in squares])
            self.assertEqual(rows(self.read("others.tsv")),
                             [[str(n), line] for n, line in enumerate(lines) if n not in squares and n >= 10])
            self.assertEqual(rows(self.read("lengths.tsv")),
                             [[str(n), str(size)] for n, size in enumerate(sorted(set(map(len, lines))))][1::2])
            self.assertEqual(self.read("chained.csv"), as_csv([["n", "a", "b"], *by_b]))
            self.assertEqual(rows(self.read("groups.tsv")), [[by_a[int(n) - 1][0] for n in pair] for pair in groups])


class Refusals(DedupCase):
    def test_options(self):
        self.file("in.csv", "a,b\n1,2\n")
        for words, code, *args in (
                ("--key text", 2, "--near", 0.8),
                ("--near", 2, "--key", "a", "--near", 1.5),
                ("--near", 2, "--ngrams", 2),
                ("--groups", 2, "--id", "a"),
                ("the same file", 2, "--groups", "out.csv", "-o", "./out.csv"),
                ("the same file", 2, "--groups", "p-00007.csv", "-o", "p-{}.csv"),
                ("standard output", 2, "--groups", "-"),
                ("also an input", 1, "--groups", "in.csv", "-o", "out.csv"),
                ("also an input", 1, "--groups", "groups.csv", "-o", "in.csv"),
                ("nowhere", 1, "--groups", "groups.csv", "-o", "nowhere/out.csv"),
                ("nowhere", 1, "--groups", "nowhere/groups.csv", "-o", "out.csv"),
                ("no column", 1, "--key", "c"),
                ("no column", 1, "--groups", "groups.csv", "--id", "c")):
            self.assertIn(words, self.error("dedup", "in.csv", *args, code=code))

    def test_a_file_that_changes_between_passes(self):
        # The groups go to a pipe and fill it, so the job waits between its passes until they are read.
        self.file("in.csv", "a\n" + "1\n" * 40_000)
        os.mkfifo(self.dir / "groups")

        def change_and_read():
            with open(self.dir / "groups", "rb") as pipe:
                pipe.read(1)
                self.file("in.csv", "a\n" + "2\n" * 40_001)
                pipe.read()

        reader = threading.Thread(target=change_and_read, daemon=True)
        reader.start()
        self.assertIn("in.csv: the file changed", self.error("dedup", "in.csv", "--groups", "groups", "-o", "out.csv"))
        reader.join()


class Resuming(DedupCase):
    def test_a_job_resumes_after_any_save_on_other_ranks(self):
        lines = corpus(9, 500)
        self.file("in.jsonl", "".join(lines))
        kept, groups = reference(lines, text_of)
        for extra in ((), ("--groups", "groups.tsv", "--id", "id")):
            job = ("in.jsonl", "--key", "text", *extra, *SAVING, "--checkpoint-every", 6)
            # Each run stops at a save whose name another file has taken.
            for parts in (1, 4, 6, 8):
                obstacle = self.dir / self.file(f"state.part{parts + 1}.h5", "in the way")
                done = self.launch("dedup", *job, "-o", "out.jsonl", "--keep-checkpoint", ranks=1 + parts % 3 // 2)
                self.assertIn(obstacle.name, done.stderr)
                obstacle.unlink()
            summary = self.check(kept, *job, ranks=3)
            self.assertIn("resumed from", summary)
            self.assertIn(f"dropped {len(groups)} duplicate rows", summary)
        self.assertEqual(rows(self.read("groups.tsv")), [[f"r{int(number) - 1}" for number in pair] for pair in groups])

    def test_a_killed_job_resumes_and_has_saved_no_texts(self):
        rng = random.Random(10)
        lines = [json.dumps({"text": prose(rng, 800)}) + "\n" for _ in range(150)]
        self.file("in.jsonl", "".join(lines + lines[:3]))
        for extra in ((), ("--near", 0.8)):
            job = ("in.jsonl", "--key", "text", *extra, *SAVING, "--keep-checkpoint", "--checkpoint-every", 60)
            with subprocess.Popen(command("dedup", *job, "-q", "-o", "out.jsonl"), cwd=self.dir,
                                  env={**os.environ, **ENVIRONMENT, "TMPDIR": str(self.dir)}) as process:
                while process.poll() is None and not (self.dir / "state.part2.h5").exists():
                    time.sleep(0.002)
                process.send_signal(signal.SIGKILL)
            self.assertIn("resumed from", self.check(lines, *job, ranks=2))
            self.check(lines, *job, "--report", "report.json")
            labels = [stage["label"] for stage in json.loads(self.read("report.json"))["stages"]]
            self.assertEqual([label for label in labels if label.startswith("read")],
                             ["read in.jsonl, as records, again → write out.jsonl"])
            saved = list(self.dir.glob("state*.h5"))
            self.assertFalse(any(text_of(lines[70])[:100].encode() in path.read_bytes() for path in saved))
            for path in saved:
                path.unlink()


if __name__ == "__main__":
    unittest.main()
