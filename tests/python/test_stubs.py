"""The type stubs declare what the module has: the same names, and for each function the same parameters."""

import unittest

from scripts import ScriptCase

# mypy's stubtest cannot see the parameters of pybind11's functions, which only their docstrings give.
COMPARISON = r'''
    import ast, inspect, pathlib, re
    import rankfold

    def declared_parameters(function):
        given = function.args
        defaults = [None] * (len(given.posonlyargs + given.args) - len(given.defaults)) + given.defaults + given.kw_defaults
        names = [each.arg + "=" * (default is not None) for each, default in zip(given.posonlyargs + given.args + given.kwonlyargs, defaults)]
        if given.kwonlyargs or given.vararg:
            names.insert(len(given.posonlyargs + given.args), "*")
        return [name for name in names if name != "self"] + ["**"] * bool(given.kwarg)

    def real_parameters(name, function):
        """None if the docstring does not start with a signature."""
        signature = re.match(rf"{name}\((.*)\)( -> .*)?$", (function.__doc__ or "").partition("\n")[0])
        if not signature:
            return None
        words = re.sub(r"'[^']*'|\[[^=]*\]", "", signature[1]).split(", ")
        names = [re.match(r"\*+|\w*", word)[0] + "=" * ("=" in word) for word in words]
        return [name for name in names if name not in ("", "self")]

    def is_public(name):
        return not name.startswith("_") or name.startswith("__arrow")

    def compare(owner, body):
        declared = {node.target.id if isinstance(node, ast.AnnAssign) else node.name: node
                    for node in body if isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.AnnAssign))}
        yield from (f"{name} has no stub" for name in vars(owner) if is_public(name) and name not in declared)
        for name, node in declared.items():
            if re.match("_[A-Z]", name):  # A protocol, which only type checkers need.
                continue
            if not hasattr(owner, name):
                yield f"{name} has only a stub"
            elif isinstance(node, ast.ClassDef):
                yield from (f"{name}.{fault}" for fault in compare(getattr(owner, name), node.body))
            elif isinstance(node, ast.FunctionDef) and is_public(name):
                real = getattr(owner, name)
                if not real.__doc__:
                    yield f"{name} has no docstring"
                parameters = real_parameters(name, real) if inspect.isroutine(real) else None
                if parameters is not None and parameters != declared_parameters(node):
                    yield f"{name} takes {parameters}, and its stub {declared_parameters(node)}"

    folder = pathlib.Path(rankfold.__file__).parent
    result = list(compare(rankfold._engine, ast.parse((folder / "_engine.pyi").read_text()).body))
    if not (folder / "py.typed").exists():
        result.append("py.typed is missing")
'''


class Stubs(ScriptCase):
    maxDiff = None

    def test_the_stubs_match_the_module(self):
        self.assertEqual(self.script_result(COMPARISON), [])


if __name__ == "__main__":
    unittest.main()
