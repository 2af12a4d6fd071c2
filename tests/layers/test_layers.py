"""Includes flow one way through the layers, and jobs stand on the public headers alone."""

import re
import unittest

from harness import ROOT

LAYERS = ["base", "text", "synthetic", "record", "comm", "io", "runtime", "sketch", "shuffle", "graph", "api", "cli"]
LIBRARY = ROOT / "src/rankfold"


def includes(path):
    return re.findall(r'#include [<"]rankfold/([^">]+)', path.read_text())


def sources(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".h", ".cpp")]


class Layers(unittest.TestCase):
    def test_every_folder_is_a_layer(self):
        self.assertCountEqual([path.name for path in LIBRARY.iterdir() if path.is_dir()], LAYERS)

    def test_a_layer_includes_only_earlier_ones(self):
        upward = [(str(path), header) for place, layer in enumerate(LAYERS) for path in sources(LIBRARY / layer)
                  for header in includes(path) if header.split("/")[0] not in LAYERS[:place + 1]]
        self.assertEqual(upward, [])

    def test_jobs_include_only_public_headers(self):
        private = [(str(path), header) for path in sources(ROOT / "jobs") + sources(ROOT / "examples")
                   for header in includes(path) if header != "rankfold.h" and not header.startswith("api/")]
        self.assertEqual(private, [])


if __name__ == "__main__":
    unittest.main()
