"""Completes the type stubs with the commands, as the module declares them: write_stubs.py MODULE_FOLDER TEMPLATE OUTPUT"""

import importlib
import sys
from pathlib import Path

folder, template, output = sys.argv[1:]
sys.path.insert(0, folder)
methods, functions = importlib.import_module("_engine")._generated_stubs()
stubs = Path(template).read_text(encoding="utf-8")
stubs = stubs.replace("    # GENERATED METHODS\n", methods).replace("# GENERATED FUNCTIONS\n", functions)
Path(output).write_text(stubs, encoding="utf-8")
