"""A type that the library cannot use is a short compile error that says what to do."""

import json
import shlex
import subprocess
import unittest

from harness import BUILD, Case


class CompileErrors(Case):
    def errors(self, pipeline):
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        words = shlex.split(next(entry for entry in entries if entry["file"].endswith("examples/wordcount.cpp"))["command"])
        source = self.file("job.cpp", f"""#include <rankfold/rankfold.h>
            #include <set>
            struct Holder {{ int number; std::set<int> numbers; }};
            void run(rankfold::Job& job) {{ job.range(3).{pipeline}; }}""")
        done = subprocess.run([*words[:words.index("-o")], "-fsyntax-only", source], cwd=self.dir, capture_output=True, text=True)
        self.assertNotEqual(done.returncode, 0)
        self.assertLess(len(done.stderr), 4000, done.stderr)
        self.assertIn("job.cpp:4", done.stderr)
        return [line for line in done.stderr.splitlines() if " error: " in line]

    def test_one_message(self):
        for pipeline, message in [
                ("map([](auto) { return std::pair(std::set<int>(), 1); }).reduce_by_key(std::plus{}).count()", "cannot encode"),
                ("sort_by([](auto) { return Holder(); }).count()", "cannot encode"),
                ('map([](auto) { return std::pair(1, "text"); }).cache()', "cannot encode")]:
            with self.subTest(pipeline):
                errors = self.errors(pipeline)
                self.assertEqual(len(errors), 1, errors)
                self.assertIn(message, errors[0])


if __name__ == "__main__":
    unittest.main()
