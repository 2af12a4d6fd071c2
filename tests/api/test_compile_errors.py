"""A type or a function that the library cannot use is a short compile error that says what to do."""

import json
import re
import shlex
import subprocess
import unittest

from harness import BUILD, Case


class CompileErrors(Case):
    def errors(self, pipelines):
        """The one error of each pipeline. They are compiled together, since the headers take most of the time."""
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        words = shlex.split(next(entry for entry in entries if entry["file"].endswith("examples/wordcount.cpp"))["command"])
        source = self.file("job.cpp", """#include <rankfold/rankfold.h>
            #include <set>
            struct Holder { int number; std::multiset<int> numbers; };
            """ + "".join(f"void run{n}(rankfold::Job& job) {{ job.range(3).{text}; }}\n" for n, text in enumerate(pipelines)))
        done = subprocess.run([*words[:words.index("-o")], "-fsyntax-only", source], cwd=self.dir, capture_output=True, text=True)
        self.assertLess(len(done.stderr), 3000 * len(pipelines), done.stderr)
        errors = {}
        for line in done.stderr.splitlines():
            if place := re.match(r"job\.cpp:(\d+):\d+: +required from here", line):
                pipeline = pipelines[int(place[1]) - 4]
            elif " error: " in line:
                self.assertNotIn(pipeline, errors, done.stderr)
                errors[pipeline] = line
        return errors

    def test_one_message(self):
        pairs = "map([](auto n) { return std::pair(n, 1); })"
        cases = [
            ("map([](auto) { return std::pair(std::set<int>(), 1); }).reduce_by_key(std::plus{}).count()", "cannot encode"),
            ("sort_by([](auto) { return Holder(); }).count()", "cannot encode"),
            ('map([](auto) { return std::pair(1, "text"); }).cache()', "cannot encode"),
            ('map([](int, int) { return 1; }).distinct().write({"n"})', "one_parameter_for_each"),
            ("sum([](std::string) { return 1; })", "one_parameter_for_each"),
            ("flat_map<int>([](auto) {}).distinct().count()", "and then auto& emit"),
            (f"{pairs}.filter([](std::pair<int, int>) {{ return true; }}).count()", "one parameter for each"),
            (f"{pairs}.top(1, [](int) {{ return 1; }}).count()", "one parameter for each"),
            (f"{pairs}.group_by_key().for_each([](auto, std::vector<int>) {{}})", "one parameter for each"),
            (f"{pairs}.reduce_by_key([](int a) {{ return a; }}).count()", "two of Value"),
            (f"{pairs}.aggregate_by_key(0.0, [](double&) {{}}, [](double&, double) {{}}).count()", "add(State&, Value)")]
        errors = self.errors([pipeline for pipeline, _ in cases])
        self.assertEqual(len(errors), len(cases), errors)
        for pipeline, message in cases:
            with self.subTest(pipeline):
                self.assertIn(message, errors[pipeline])


if __name__ == "__main__":
    unittest.main()
