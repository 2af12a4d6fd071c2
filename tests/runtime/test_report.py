"""--report, as JSON and in Chromium."""

import gzip
import os
import unittest

from browser import BrowserCase
from clusters import ClusterCase, links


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
        for stage in (read, write):
            records = [rank["records"] for rank in stage["ranks"]]
            self.assertEqual(sum(records), stage["records"])
            self.assertAlmostEqual(stage["skew"]["records"], 3 * max(records) / sum(records))
            for rank in stage["ranks"]:
                self.assertTrue(0 <= rank["seconds_blocked"] <= rank["seconds_waiting"] + 1e-9 <= rank["seconds"] + 1e-6)
        longest = max((read, write), key=lambda stage: stage["seconds"])
        self.assertEqual(report["stages"][report["bottleneck"]["stage"]], longest)
        self.assertEqual(report["bottleneck"]["kind"], longest["bottleneck"])

    def test_skew_is_measured(self):
        self.file("links.tsv", links(50000))
        self.output("sort", "links.tsv", "--key", "target", "--split-size", "8M", "--report", "report.json", ranks=3)
        self.assertEqual(self.report()["stages"][0]["skew"]["records"], 3)

    def test_a_name_that_is_not_utf8(self):
        self.output("wordcount", self.file(os.fsdecode(b'caf\xe9".gz'), gzip.compress(b"a")), "--report", "report.json")
        self.assertIn('caf\ufffd".gz', self.report()["stages"][0]["label"])

    def test_a_bad_path_fails_before_the_job_runs(self):
        job = ("wordcount", self.file("in.json", "a"), "-o", "out.json", "--report")
        self.assertIn("no/r.html: cannot create", self.error(*job, "no/r.html", ranks=2))
        self.assertIn("also an input", self.error(*job, "in.json", ranks=2))
        self.assertIn("both the output and the report", self.error(*job, "./out.json", code=2))


class Page(BrowserCase):
    def find(self, selector):
        return self.browser.find_elements("css selector", selector)

    def test_it_shows_every_stage_and_rank_and_names_stay_text(self):
        name = self.file('<b id="x">&amp;.tsv', links(5000))
        self.output("sort", name, "--key", "target", "--report", "report.html", ranks=3)
        self.browser.get((self.dir / "report.html").as_uri())
        self.assertEqual(self.find("#x"), [])
        self.assertIn(name, self.element("plan").text)
        self.assertIn("on 3 ranks and 1 host", self.element("summary").text)
        self.assertRegex(self.element("bottleneck").text, r"^Bottleneck: \w")
        self.assertEqual([cell.text for cell in self.find("#stages td:nth-child(4)")], ["5,000", "5,000"])
        self.assertEqual(len(self.find(".lane")), 3)
        first, second = self.find(".lane:last-child .bar")
        self.assertIn(name, first.get_attribute("title"))
        self.assertGreaterEqual(second.rect["x"] + 2, first.rect["x"] + first.rect["width"])
        self.find("summary")[0].click()
        self.assertEqual(len(self.find("details[open] tr")), 4)


if __name__ == "__main__":
    unittest.main()
