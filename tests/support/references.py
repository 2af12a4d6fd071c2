"""DuckDB, pyarrow and Polars as references. They live in another Python, which `tools/setup --references` installs."""

import json
import os
import subprocess
import unittest
from pathlib import Path

from harness import ROOT

PYTHON = Path(os.environ.get("RANKFOLD_REFERENCES", ROOT / "build/conda/bin/python"))
needs_references = unittest.skipUnless(PYTHON.exists(), "DuckDB, pyarrow and Polars are not installed")


def reference(folder, script, given=None):
    """Runs `script` in `folder`. It finds `given` under that name, and leaves what is returned in `result`; both pass as JSON."""
    whole = f"import json, sys\ngiven, result = json.load(sys.stdin), None\n{script}\njson.dump(result, sys.stdout, default=str)"
    done = subprocess.run([PYTHON, "-I", "-c", whole], cwd=folder, input=json.dumps(given), capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"the reference failed:\n{done.stderr}")
    return json.loads(done.stdout)
