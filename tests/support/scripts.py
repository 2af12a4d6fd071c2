"""Runs Python scripts that import the built package, alone or on several ranks."""

import json
import sys
import textwrap
import unittest

from harness import BUILD, RANKS, Case

PACKAGE = BUILD / "python"
SCRIPT_ENVIRONMENT = {"PYTHONPATH": str(PACKAGE), "PYTHONDONTWRITEBYTECODE": "1", "OPENBLAS_NUM_THREADS": "1"}
needs_package = unittest.skipUnless(any(PACKAGE.glob("rankfold/_engine*.so")), "the Python package is not built")

# Each rank leaves its result in a file of its own, since lines that several ranks print may tear.
KEEP_RESULT = """
import json as _json, os as _os
with open(f"results/{_os.getpid()}.json", "w") as _file:
    _json.dump(result, _file, default=repr)
"""


@needs_package
class ScriptCase(Case):
    """`launch` and `output` still run the rankfold command. For pyarrow, Polars and DuckDB, pass `python=references.PYTHON`."""

    def script(self, source, name="script.py", python=sys.executable, env=None):
        """Writes a script, and returns its name with the options under which `launch`, `output` or `metered` run it."""
        return self.file(name, textwrap.dedent(source)), {"program": python, "env": {**SCRIPT_ENVIRONMENT, **(env or {})}}

    def launch_script(self, source, *args, python=sys.executable, env=None, **options):
        """Runs a script that may fail. The options are those of `launch`."""
        name, how = self.script(source, python=python, env=env)
        return self.launch(name, *args, **how, **options)

    def script_output(self, source, *args, **options):
        """The standard output of a script that must succeed."""
        done = self.launch_script(source, *args, **options)
        self.assertEqual(done.returncode, 0, f"{done.args}\n{done.stdout[-2000:]}\n{done.stderr}")
        return done.stdout

    def script_result(self, source, *args, ranks=1, **options):
        """What a script leaves in `result`, once all ranks agree. It passes as JSON, with repr() of what JSON lacks."""
        folder = self.dir / "results"
        folder.mkdir(exist_ok=True)
        self.script_output(textwrap.dedent(source) + KEEP_RESULT, *args, ranks=ranks, **options)
        results = []
        for path in list(folder.iterdir()):
            results.append(path.read_text())
            path.unlink()
        self.assertEqual(results, results[:1] * ranks, "the ranks' results differ")
        return json.loads(results[0])

    def same_result_everywhere(self, source, *args, ranks=RANKS, **options):
        """The `script_result`, once it is the same at each rank count."""
        results = [self.script_result(source, *args, ranks=count, **options) for count in ranks]
        for count, result in zip(ranks[1:], results[1:]):
            self.assertEqual(json.dumps(result), json.dumps(results[0]), f"the result differs at {count} ranks")
        return results[0]
