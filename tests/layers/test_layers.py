"""Includes flow one way through the layers, and commands stand on the public headers alone."""

import re
import unittest

from harness import ROOT

LAYERS = ["base", "text", "record", "comm", "io", "runtime", "sketch", "shuffle", "dataset", "table", "sketching", "graph",
          "api", "cli"]
LIBRARY = ROOT / "src/rankfold"
JOBS = ROOT / "jobs"
BINDING = ROOT / "python/binding"
BINDING_LAYERS = ["keywords", "script", "tables", "datasets", "arrow"]

# What a user's program may include. Each is named in docs/api.md.
PUBLIC = {
    "rankfold.h",
    "cli/graph_command.h",
    "cli/table_command.h",
    *(f"api/{name}.h" for name in (
        "chains", "graph", "measures", "minhash", "ngrams", "numbered", "pipe", "places", "sketches", "table", "tile_words",
        "wiki", "word_bag", "word_groups", "word_profiles")),
    *(f"jobs/{name}.h" for name in (
        "bloom", "components", "count", "dedup", "distinct", "generate", "geowords", "join", "links", "pagerank", "pipe",
        "sample", "select", "sketch", "sort", "style", "top", "wordcount")),
}
MOST_FILES = 30


def includes(path, root="rankfold"):
    return re.findall(rf'#include [<"]{root}/([^">]+)', path.read_text())


def binding_layer(name):
    """The place among the binding's layers of a file such as tables/values.h. Only module.cpp lies above them."""
    if "/" not in name:
        return len(BINDING_LAYERS) if name == "module.cpp" else -1
    return BINDING_LAYERS.index(name.partition("/")[0])


def sources(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".h", ".cpp")]


class Layers(unittest.TestCase):
    def test_every_folder_is_a_layer(self):
        self.assertCountEqual([path.name for path in LIBRARY.iterdir() if path.is_dir()], LAYERS)

    def test_a_layer_includes_only_earlier_ones(self):
        upward = [(str(path), header) for place, layer in enumerate(LAYERS) for path in sources(LIBRARY / layer)
                  for header in includes(path) if header.split("/")[0] not in ["generated", *LAYERS[:place + 1]]]
        self.assertEqual(upward, [])

    def test_the_binding_has_layers_too(self):
        self.assertCountEqual([path.name for path in BINDING.iterdir() if path.is_dir()], BINDING_LAYERS)
        upward = [(str(path), header) for path in sources(BINDING) for header in includes(path, "binding")
                  if binding_layer(header) > binding_layer(str(path.relative_to(BINDING)))]
        self.assertEqual(upward, [])

    def test_the_engine_does_not_need_python(self):
        self.assertEqual([path for path in sources(LIBRARY) + sources(JOBS)
                          if re.search(r'#include [<"](binding/|pybind11/|Python\.h)', path.read_text())], [])

    def test_the_public_folders_hold_the_listed_headers_and_no_code(self):
        self.assertCountEqual([f"api/{path.name}" for path in (LIBRARY / "api").iterdir()] +
                              [f"jobs/{path.name}" for path in JOBS.glob("*.h")],
                              [header for header in PUBLIC if header.startswith(("api/", "jobs/"))])

    def test_commands_and_examples_include_only_public_headers_and_their_own_parts(self):
        commands = [path for path in sources(JOBS) if "const Registered<" in path.read_text() or path.parent == JOBS]
        private = [(str(path), header) for path in commands + sources(ROOT / "examples") for header in includes(path)
                   if header not in PUBLIC and not header.startswith(f"jobs/{path.stem}/")]
        self.assertEqual(private, [])

    def test_a_folder_holds_one_subject(self):
        folders = {path.parent for path in sources(LIBRARY) + sources(JOBS) + sources(BINDING)}
        self.assertEqual([folder for folder in folders if len(list(folder.glob("*.[hc]*"))) > MOST_FILES], [])


if __name__ == "__main__":
    unittest.main()
