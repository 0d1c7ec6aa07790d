"""What the call driver needs only for `setup`, `seed` and pandas."""

import _ast
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Names(dict):  # type: ignore[type-arg]
    """The case's own names, which hide the solution's and never replace them."""

    solution: "dict[str, Any]"

    def __missing__(self, name: str) -> "Any":
        return self.solution[name]


def parsed(expression: str) -> "Any":
    return compile(expression, "<call>", "eval", _ast.PyCF_ONLY_AST, dont_inherit=True)


class Script:
    def __init__(self, setup: str, expression: str) -> None:
        self.setup, self.names = compile(setup, "<setup>", "exec", dont_inherit=True), Names()
        tree = parsed(expression)
        # The outermost call is taken apart, so that its arguments can be seen.
        outer = parsed("(lambda *given, **keywords: (given[0], given[1:], keywords))(lambda: 0)")
        if isinstance(tree.body, _ast.Call):
            outer.body.args, outer.body.keywords = [tree.body.func, *tree.body.args], tree.body.keywords
        else:
            outer.body.args[0].body = tree.body
        self.call = compile(outer, "<call>", "eval", dont_inherit=True)

    def set_up(self, solution: "dict[str, Any]") -> None:
        self.names.solution = solution
        exec(self.setup, self.names)

    def last_call(self) -> "Any":
        """The function, its arguments and its keyword arguments."""
        return eval(self.call, self.names)


def rehearse() -> None:
    script = Script("a = 1", "len([a, 'b', (2,)])")
    script.set_up({})
    script.last_call()


class NumpySeeder:
    """Seeds `numpy.random` whenever it is first imported."""

    def __init__(self, number: int) -> None:
        self.number = number

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name != "numpy.random":
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec:
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: run(module) or module.seed(self.number)
        return spec


def seed(number: int) -> None:
    __import__("random").seed(number)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(number)
    else:
        sys.meta_path.insert(0, NumpySeeder(number))


def plain(value: "Any") -> object:
    """A value of pandas in Python's own types, or else one of its name that is no value."""
    pandas = sys.modules["pandas"]
    if isinstance(value, (pandas.DataFrame, pandas.Series)):
        labels = value.columns if value.ndim == 2 else value.index
        if labels.is_unique:
            return value.to_dict("list") if value.ndim == 2 else value.to_dict()
        # A dict would lose all but the last of each label.
        return type(f"{type(value).__name__} with repeated labels", (), {})()
    if value is pandas.NA or value is pandas.NaT:
        return None
    if isinstance(value, (pandas.Index, pandas.api.extensions.ExtensionArray)):
        return value.tolist()
    return type(type(value).__name__, (), {})()
