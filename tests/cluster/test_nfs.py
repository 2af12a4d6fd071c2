"""Every kind of file, written by four NFS clients, against a local run. RANKFOLD_NFS_RUNS repeats the jobs."""

import base64
import json
import os
import random
import shlex
import shutil
import unittest

import h5py

from clusters import TOOLS, ClusterCase, needs_tools
from harness import BUILD

RUNS = int(os.environ.get("RANKFOLD_NFS_RUNS", "1"))
ROWS = 18000

# {out} is a new folder for each run. Small splits make the hosts take turns within each block of a file.
SMALL = "--split-size 200K"
SELECT = f"select in/rows.csv {SMALL}"
TABLES = (
    *(f"{SELECT} -o {{out}}/rows.{ending}" for ending in ("tsv", "csv", "jsonl", "h5", "parquet", "tsv.gz", "tsv.zst")),
    f"select in/rows.csv in/late.csv {SMALL} -o {{out}}/quoted.tsv",
    "count in/late.csv --key group -o {out}/groups.tsv --report {out}/report.json",
    "wordcount in/many -o {out}/many.tsv --report {out}/report.html",
)
SHARDS = (
    f"{SELECT} --shard-size 2200K -o {{out}}/by-size/part-{{}}.tsv",
    f"{SELECT} --shard-rows 8000 -o {{out}}/by-rows/part-{{}}.jsonl.zst",
)
SKETCHES = (
    f"distinct in/labels.csv --key id --by label --approx {SMALL} --save {{out}}/hll.h5 -o {{out}}/hll.tsv",
    f"distinct in/rows.csv --key text --approx {SMALL} --save {{out}}/hll.sk -o {{out}}/sk.tsv",
    f"top in/rows.csv --key group --approx --width 131072 {SMALL} --save {{out}}/count-min.h5 -o {{out}}/top.tsv",
    f"bloom in/rows.csv --key text --by group --capacity 60000 {SMALL} --save {{out}}/bloom.h5 -o {{out}}/bloom.tsv",
)
# The second job of each pair resumes from the checkpoint that the first has kept.
CHECKPOINTS = tuple(
    f"{job} --checkpoint {{out}}/{name}-state.h5 --keep-checkpoint -o {{out}}/{name}-{turn}.tsv"
    for name, job in (("sort", f"sort in/rows.csv --key text {SMALL} --checkpoint-every 10"),
                      ("pagerank", "pagerank in/links.tsv --iterations 2 --top 100"))
    for turn in ("first", "resumed"))

# Every host has just read, and cached, the files that the last host then replaces. One of them lives on under another name.
REPLACED = (
    "sh 'cp -r in/many {out}/live'",
    "wordcount {out}/live {out}/live/00 -o {out}/before.h5",
    "sh 'cd {out}/live && mv 00 ../aside && for name in 00 01 02 03; do echo new words >.new && mv .new $name; done'",
    "wordcount {out}/live {out}/live/00 -o {out}/after.h5",
)
SPILLING = (f"sort in/rows.csv --key id:n:desc {SMALL} --memory 256K -o {{out}}/spilled.h5",)
EVERY_KIND = (*TABLES, *SHARDS, *SKETCHES, *CHECKPOINTS)


def lines_of(jobs, out):
    return [["sh", f"mkdir -p {out}/by-size {out}/by-rows"], *(shlex.split(job.replace("{out}", out)) for job in jobs)]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def arrays_of(path):
    """What a PageRank checkpoint holds, whatever the order in which the ranks stored the links."""
    with h5py.File(path) as file:
        arrays = {name: file[name][:].tolist() for name in file}
    if "source" in arrays:
        arrays["links"] = sorted(zip(arrays.pop("source"), arrays.pop("target")))
    return arrays


@needs_tools
class Nfs(ClusterCase):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        # Random text, so that the compressed files span several blocks too.
        self.file("in/rows.csv", "id,group,text\n" + "".join(
            f"{n},g{n * n % 101},{base64.b64encode(rng.randbytes(rng.randrange(90, 210))).decode()}\n" for n in range(ROWS)))
        # A HyperLogLog sketch of few keys is small, so long labels make the file large.
        self.file("in/labels.csv", "id,label\n" + "".join(f"{n},{'long' * 1500}{n % 400}\n" for n in range(500)))
        self.file("in/late.csv", 'id,group,text\n0,g0,"a\ttab, and a\nline end"\n')
        self.file("in/links.tsv", "".join(f"{n % 30011}\t{n * n % 29989}\n" for n in range(270000)))
        for number in range(40):
            self.file(f"in/many/{number:02}", f"file {number}\n" * number)

    def run_on_nfs(self, options, jobs, runs, then="true"):
        """Runs the jobs locally and then on NFS, and compares the files. Returns what the guest printed."""
        for folder in ("local", "nfs"):
            shutil.rmtree(self.dir / folder, ignore_errors=True)
        for line in lines_of(jobs, "local"):
            self.succeeded(self.finish(self.popen(["sh", "-c", line[1]] if line[0] == "sh" else [BUILD / "rankfold", *line])))
        self.file("jobs", "".join("\t".join(line) + "\n" for run in range(runs) for line in lines_of(jobs, f"run{run}")))
        # The files are fetched from the server's own disk, past every client's cache.
        script = (f"cp -r in $NFS && cd $NFS && nfs-mpirun -np 4 {BUILD}/tests/many_jobs {self.dir}/jobs && {then};"
                  f" status=$?; rm -r $NFS/in; cp -r $NFS {self.dir}/nfs; exit $status")
        seconds = 600 + 300 * runs
        done = self.finish(self.popen([TOOLS / "nfs-guest.sh", self.dir, script],
                                      {"NFS_OPTIONS": options, "NFS_SECONDS": str(seconds)}), timeout=seconds + 60)
        with self.subTest("every job succeeds"):
            failures = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
            self.assertEqual(done.returncode, 0, "\n".join(failures) or done.stdout + done.stderr)
        for run in range(runs):
            self.compare(self.dir / "local", self.dir / f"nfs/run{run}")
        return done.stdout

    def compare(self, local, remote):
        # How a stage's records fall into parts depends on the ranks, and an index may hold the times of the inputs.
        # The resumed job's output vouches for both.
        names, found = ([name for name in files_in(folder) if "-state.part" not in name] for folder in (local, remote))
        with self.subTest(remote.name):
            self.assertEqual(found, names)
        for name in sorted(set(names) & set(found) - {"sort-state.h5", "pagerank-state.stages.h5"}):
            with self.subTest(f"{remote.name}/{name}"):
                if name.startswith("report."):
                    self.check_report(remote / name)
                elif name.startswith("pagerank-state"):
                    self.assertTrue(arrays_of(remote / name) == arrays_of(local / name), "the arrays differ")
                else:
                    self.assertTrue((remote / name).read_bytes() == (local / name).read_bytes(), "the bytes differ")

    def check_report(self, path):
        text = path.read_text()
        if path.suffix == ".json":
            self.assertEqual(json.loads(text)["hosts"], ["host1", "host2", "host3", "host4"])
        else:
            self.assertRegex(text, r"(?is)\A<!doctype html>[^\0]*on 4 ranks[^\0]*</html>\s*\Z")

    def check_every_kind(self, options, runs=RUNS, then="true"):
        printed = self.run_on_nfs(options, EVERY_KIND, runs, then)
        for name in ("rows.tsv.gz", "rows.tsv.zst", "rows.h5", "hll.h5", "count-min.h5", "bloom.h5", "pagerank-state.graph.h5"):
            self.assertGreater((self.dir / "local" / name).stat().st_size, 2 << 20, f"{name} has too few blocks")
        self.assertEqual(printed.count("resumed from"), 2 * runs)

    def test_version_3(self):
        self.check_every_kind("vers=3")

    def test_version_4_2(self):
        self.check_every_kind("vers=4.2", then=f"nfs-mpirun -np 4 {BUILD}/rankfold wordcount in/many -o many.tsv --report report.html")
        self.check_report(self.dir / "nfs/report.html")
        self.assertEqual((self.dir / "nfs/many.tsv").read_text(), (self.dir / "local/many.tsv").read_text())

    def test_version_3_without_locks(self):
        self.check_every_kind("vers=3,nolock", runs=1)

    def test_replaced_inputs_and_hosts_without_disks(self):
        # However slow the guest is, what the clients have cached does not expire.
        for options in ("vers=3,actimeo=600", "vers=4.2,actimeo=600"):
            printed = self.run_on_nfs(options, (*REPLACED, *SPILLING), 1)
            self.assertIn("spills went to the working folder (shared, NFS)", printed)


if __name__ == "__main__":
    unittest.main()
