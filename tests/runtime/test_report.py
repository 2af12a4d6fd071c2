"""--report, as JSON and in Chromium."""

import gzip
import json
import os
import random
import re
import unittest

from browser import BrowserCase
from clusters import ClusterCase, links
from meter import MeterCase
from reports import MIB, made_up, stage

# For each kind of bottleneck: a stage of four ranks on two hosts that has it, words of its remedy, and the seconds saved.
BOTTLENECKS = (
    ("skew", stage("sort → write", 4, {2: {"work": 30, "records": 9000}}), "divides it into 3 parts", 15),
    ("skew", stage("read a.gz → sort", 4, {2: {"work": 30, "records": 9000}}), "largest input into 3 parts", 15),
    ("slow rank", stage("sort → write", 4, {2: {"work": 30}}), "Give rank 2 a core of its own", 15),
    ("slow rank", stage("sort → write", 4, {2: {"work": 30}, 3: {"work": 28}}), "Leave the host node1 out", 10.5),
    ("network", stage("read a → sort", 4, blocked=30, network=500 * MIB), "Send 75% less.* 100 MiB/s a host", 30),
    ("spilling", stage("read a → sort", 4, spilled=MIB), r"--memory 176M .* about 11 ranks", None),
    ("disk or shared cores", stage("read a → sort", 4, off_core=6), "node0 has 2 cores free", 6),
    ("compute", stage("read a → sort", 4), "Run on 8 ranks", 5),
    ("compute", stage("iterate", 4, work=1, blocked=9), "Run on 2 ranks", None),
)


class Json(ClusterCase):
    def test_the_figures_add_up(self):
        self.file("links.tsv", links(50000))
        self.output("sort", "links.tsv", "--key", "target", "--memory", "256K", "--split-size", "4K",
                    "--report", "report.json", ranks=3)
        report = self.report()
        self.assertEqual((report["job"], report["ranks"], report["memory_budget"]), ("sort", 3, 256 << 10))
        self.assertEqual([(edge["from"], edge["to"]) for edge in report["plan"]["edges"]], [(0, 1), (1, 2)])
        read, write = report["stages"]
        self.assertEqual((read["records"], write["records"]), (50000, 50000))
        self.assertGreater(read["bytes_spilled"], 0)
        self.assertGreater(read["bytes_sent"], 50000)
        self.assertEqual(read["bytes_sent"] + write["bytes_sent"], read["bytes_received"] + write["bytes_received"])
        self.assertEqual(read["network_bytes"], 0)
        for measured in (read, write):
            records = [rank["records"] for rank in measured["ranks"]]
            self.assertEqual(sum(records), measured["records"])
            self.assertAlmostEqual(measured["skew"]["records"], 3 * max(records) / sum(records))
            for rank in measured["ranks"]:
                self.assertTrue(0 <= rank["seconds_blocked"] <= rank["seconds_waiting"] + 1e-9 <= rank["seconds"] + 1e-6)
        longest = max((read, write), key=lambda stage: stage["seconds"])
        self.assertEqual(report["stages"][report["bottleneck"]["stage"]], longest)
        self.assertEqual(report["bottleneck"]["kind"], longest["bottleneck"])

    def test_skew_is_measured(self):
        self.file("links.tsv", links(50000))
        self.output("sort", "links.tsv", "--key", "target", "--split-size", "8M", "--report", "report.json", ranks=3)
        self.assertEqual(self.report()["stages"][0]["skew"]["records"], 3)

    def test_a_stage_that_reads_links_counts_them(self):
        self.file("numbers.tsv", links(5000))
        self.file("names.csv", "source,target\n" + "".join(f"a{n},b{n % 7}\n" for n in range(5000)))
        for name, ranks, *more in (("numbers.tsv", 1), ("numbers.tsv", 3, "--undirected"), ("names.csv", 2)):
            self.output("pagerank", name, *more, "--split-size", "4K", "--report", "report.json", ranks=ranks)
            self.assertEqual(self.report()["stages"][0]["records"], 5000)

    def test_the_budget_that_it_names_ends_the_spilling(self):
        self.file("links.tsv", links(300000))
        self.file("dense.tsv", "".join(f"{n % 997}\t{n % 991}\n" for n in range(500000)))
        # Its runs pack into a small part of their size.
        self.file("alike.tsv", "key\ttext\n" + "".join(f"{n * n % 99991}\t{'x' * 200}\n" for n in range(50000)))
        for ranks, *job in ((1, "sort", "alike.tsv", "--key", "key"), (3, "sort", "links.tsv", "--key", "target"),
                            (2, "count", "links.tsv", "--key", "source,target"), (1, "pagerank", "dense.tsv", "--iterations", 2),
                            (2, "join", "links.tsv", "links.tsv", "--on", "source=target")):
            with self.subTest(job[0], ranks=ranks):
                # With one split a file, the ranks' speeds do not decide how much one of them reads.
                job = (*job, "--split-size", "64M", "-o", "out.tsv", "--report", "report.json", "--memory")
                self.output(*job, "1M", ranks=ranks)
                size = re.search(r"--memory (\d+)M", str(self.report()["advice"]))[1]
                self.assertEqual(int(size) * MIB, self.report()["memory_to_end_spilling"])
                self.assertTrue(int(size) < 200 or "RANKFOLD_SANITIZED" in os.environ, size)
                self.output(*job, size + "M", ranks=ranks)
                self.assertEqual(sum(stage["bytes_spilled"] for stage in self.report()["stages"]), 0)
                self.assertIsNone(self.report()["memory_to_end_spilling"])

    def test_a_name_that_is_not_utf8(self):
        self.output("wordcount", self.file(os.fsdecode(b'caf\xe9".gz'), gzip.compress(b"a")), "--report", "report.json")
        self.assertIn('caf\ufffd".gz', self.report()["stages"][0]["label"])

    def test_a_bad_path_fails_before_the_job_runs(self):
        job = ("wordcount", self.file("in.json", "a"), "-o", "out.json", "--report")
        self.assertIn("no/r.html: cannot create", self.error(*job, "no/r.html", ranks=2))
        self.assertIn("also an input", self.error(*job, "in.json", ranks=2))
        self.assertIn("both the output and the report", self.error(*job, "./out.json", code=2))


class Diagnosis(unittest.TestCase):
    def report(self, *stages, **options):
        return json.loads(made_up("json", *stages, **options))

    def test_every_bottleneck_has_a_remedy_with_a_size(self):
        for kind, measured, change, saved in BOTTLENECKS:
            with self.subTest(change):
                report = self.report(measured, hosts=2)
                self.assertEqual(report["bottleneck"]["kind"], kind)
                remedy = report["stages"][0]["remedy"]
                self.assertRegex(remedy["change"], change)
                self.assertEqual(remedy["seconds_saved"], saved)
                self.assertEqual(report["advice"], [{**remedy, "stages": [0]}])

    def test_the_job_is_held_up_by_the_rank_whose_delays_add_up_to_the_most(self):
        # Rank 0 has the most records, and rank 3 the longest delay.
        report = self.report(stage("a", 4, {0: {"records": 9000}, 1: {"work": 18}}), stage("b", 4, {3: {"work": 22}}),
                             stage("c", 4, {1: {"work": 18}}))
        self.assertEqual([stage["held_up_by"] for stage in report["stages"]],
                         [{"rank": 1, "seconds": 6}, {"rank": 3, "seconds": 9}, {"rank": 1, "seconds": 6}])
        self.assertEqual(report["held_up_by"], {"rank": 1, "seconds": 12})
        self.assertEqual([(advice["stages"], advice["seconds_saved"]) for advice in report["advice"]], [([0, 2], 12), ([1], 9)])

    def test_advice_leaves_out_what_is_brief_but_never_spilling(self):
        report = self.report(stage("a", 2, work=100), stage("b", 2, {1: {"work": 3, "spilled": 1}}, work=1), outside=60)
        self.assertEqual([(advice["stages"], advice["change"][:13]) for advice in report["advice"]],
                         [([0], "Run on 4 rank"), ([], "Use fewer, la"), ([1], "Pass --memory")])

    def test_the_budget_counts_what_was_set_aside_and_what_was_overdrawn(self):
        for aside, peak, budget in ((0, 50, 176), (1000, 50, 2048), (0, 160, 288)):
            report = self.report(stage("a", 2, spilled=1, peak=peak * MIB), aside=aside * MIB)
            self.assertEqual(report["memory_to_end_spilling"], budget * MIB)

    def test_one_rank_no_time_and_no_stages(self):
        self.assertIsNone(self.report(stage("a", 1))["held_up_by"])
        self.assertEqual(self.report()["advice"], [])
        for stages in ((), (stage("a", 1, work=0),), (stage("a", 40, work=0, records=0),)):
            self.assertNotRegex(made_up("html", *stages), r"\b(nan|inf)\b")


class Page(BrowserCase, MeterCase):
    def draw(self, *stages, **options):
        """Returns the size of the page."""
        page = made_up("html", *stages, **options)
        self.visit(self.file("report.html", page))
        return len(page)

    def page_width(self):
        return self.browser.execute_script("return document.documentElement.scrollWidth")

    def test_a_real_run_on_several_hosts_and_names_stay_text(self):
        name = self.file('<b id="x">&amp;שלום 東京.tsv', links(5000))
        self.metered("sort", name, "--key", "target", "--report", "report.html", ranks=3, hosts=2)
        self.visit("report.html")
        self.assertEqual(self.find("#x"), [])
        self.assertIn(name, self.element("plan").text)
        self.assertIn(name, self.element("key").text)
        self.assertIn("on 3 ranks and 2 hosts", self.element("summary").text)
        self.assertEqual(self.texts("#stages tbody td:nth-child(4)"), ["5,000", "5,000"])
        self.assertEqual(self.texts(".lane > span"), ["rank 0 on host1", "rank 1 on host1", "rank 2 on host2"])
        self.assertEqual({text.lower() for text in self.texts("#who mark, .lane mark, details mark")},
                         set(self.texts(".marked > span")))
        self.find("summary")[0].click()
        self.assertEqual(len(self.find("details[open] tr")), 4)

    def test_every_bottleneck_is_answered_on_the_first_screen(self):
        for kind, measured, change, saved in BOTTLENECKS:
            with self.subTest(change):
                self.draw(stage("first", 4, work=0.5), measured, hosts=2)
                self.assertIn(f"Stage 2 ({measured[0]}) took", self.element("where").text)
                self.assertIn(f"Bottleneck: {kind}.", self.element("where").text)
                self.assertRegex(self.element("what").text, change)
                self.assertIn("Saves up to" if saved else "Concerns", self.element("what").text)
                self.assertIn("Rank 2 on node1 held it up" if kind in ("skew", "slow rank") else "None by much",
                              self.element("who").text)
                answers = self.element("answers").rect
                self.assertLess(answers["y"] + answers["height"], 600)

    def test_the_timeline_and_the_uses_of_time_are_to_scale(self):
        self.draw(stage("a", 2, {1: {"work": 30, "off_core": 10}}), stage("b", 2, work=40, blocked=20), outside=10)
        self.assertEqual(self.element("uses").text.splitlines()[1:],
                         ["computing 55%", "waiting for a disk or a core 5%", "waiting for data to cross 20%",
                          "waiting for other ranks 10%", "outside the stages 10%"])
        lane, *parts = (found.rect for found in self.find(".lane:first-child div"))
        self.assertEqual([(round(100 * (part["x"] - lane["x"]) / lane["width"]), round(100 * part["width"] / lane["width"]))
                          for part in parts], [(10, 30), (10, 10), (40, 60), (40, 40)])

    def test_one_rank_is_named_and_marked_everywhere_at_any_size(self):
        chance = random.Random(1)
        for ranks, hosts, grouping in ((2, 1, ""), (32, 4, ""), (64, 1, "by how long"), (64, 4, "by host"),
                                       (1000, 25, "by host"), (1000, 125, "by how long")):
            with self.subTest(ranks=ranks, hosts=hosts):
                slow = ranks * 2 // 3
                noise = {rank: {"work": chance.uniform(9, 10)} for rank in range(ranks)}
                size = self.draw(stage("a", ranks, {0: {"work": 11, "records": 1330}}),
                                 *(stage("b", ranks, {**noise, slow: {"work": 20}}) for _ in range(4)), hosts=hosts)
                name = f"rank {slow} on node{slow * hosts // ranks}"
                self.assertIn(f"{name} held it up", self.element("who").text.lower())
                self.assertEqual(self.texts(".marked mark, details mark"), [name] * 6)
                self.assertEqual(self.texts("#stages mark"), [f"rank {slow}"] * 4)
                self.assertEqual(self.texts("details:first-of-type td:has(b)"), ["rank 0 on node0 held this stage up"])
                lanes = self.texts(".lane > span")
                self.assertEqual(sum(1 if lane.startswith("rank") else int(lane.split()[0]) for lane in lanes), ranks)
                self.assertIn(grouping, self.texts(".axis + .note")[0])
                self.assertLessEqual(len(lanes), 33)
                self.assertLess(size, 80000)

    def test_a_job_of_many_stages_details_the_longest(self):
        self.draw(*(stage("loop", 2, work=1 + number) for number in range(100)))
        self.assertEqual(self.texts("summary"), [f"Stage {number} (loop)" for number in range(81, 101)])
        self.assertIn("in 100 stages", self.element("what").text)

    def test_peaks_above_the_budget_and_bytes_that_arrive_late_are_explained(self):
        self.draw(stage("a", 2))
        self.assertNotRegex(self.element("notes").text, "above|arrive")
        self.draw(stage("a", 2, sent=5 * MIB, received=MIB), stage("b", 2, received=4 * MIB, peak=91 * MIB))
        self.assertRegex(self.element("notes").text, r"(?s)may arrive during the next.*above the budget of 64 MiB.*64 MiB more.$")
        self.assertEqual(self.texts("tfoot td")[4:8], ["10 MiB", "10 MiB", "0 bytes", "91 MiB"])
        self.draw(stage("a", 2, peak=200 * MIB))
        self.assertIn("It is 72 MiB above that too", self.element("notes").text)

    def test_a_phone_with_long_names_in_other_scripts(self):
        self.use_phone()
        hosts = ["<i id=x>مضيف", "計算機" * 30]
        self.draw(stage("read \u202e" + "ملف" * 40 + " → sort", 2, {0: {"work": 30}}), hosts=hosts, job="<i id=x>仕事")
        self.assertEqual(self.page_width(), 375)
        self.assertEqual(self.find("#x"), [])
        self.assertEqual(self.texts("#who mark"), ["Rank 0 on " + hosts[0]])
        # The words after a name that overrides the direction still run from left to right.
        first, last = self.browser.execute_script("""
            const text = document.querySelector("#where .answer").lastChild, range = new Range();
            return [2, 5].map((at) =>
                (range.setStart(text, at), range.setEnd(text, at + 1), range.getBoundingClientRect().x));""")
        self.assertLess(first, last)


if __name__ == "__main__":
    unittest.main()
