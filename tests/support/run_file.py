"""Runs one file of tests for ctest, and exits with 77 if all of them are skipped: `run_file.py FILE [ARGUMENT...]`."""

import sys
import unittest
from pathlib import Path


class Result(unittest.TextTestResult):
    passed = 0

    def addSuccess(self, test):
        super().addSuccess(test)
        self.passed += 1


class Runner(unittest.TextTestRunner):
    resultclass = Result


if __name__ == "__main__":
    path = Path(sys.argv[1]).resolve()
    sys.path.insert(0, str(path.parent))
    result = unittest.main(path.stem, argv=sys.argv[1:], testRunner=Runner, exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    if not result.passed:
        sys.exit(77 if result.skipped else "the file has no tests")
