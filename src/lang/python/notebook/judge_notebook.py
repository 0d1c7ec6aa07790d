"""Runs a notebook's cells in order, in one namespace. Every run compiles this, so it has only what plain cells need."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HEADING = "# Notebook cell "
ALLOWS_AWAIT, IS_COROUTINE, LAZY_ANNOTATIONS = 0x2000, 0x80, 0x1000000
KERNEL_MODULES = ("IPython", "ipywidgets", "google.colab")
running: "dict[str, Notebook]" = {}


class Notebook:
    def __init__(self, names: "dict[str, Any]", text: str, path: str) -> None:
        self.names, self.path, self.flags, self.lines = names, path, ALLOWS_AWAIT, 0
        self.cells = iter(("\n" + text).split("\n" + HEADING)[1:])
        self.exit: SystemExit | None = None

    def kernel(self) -> "Any":
        sys.path.insert(0, self.path.rpartition("/")[0])
        try:
            return __import__("judge_kernel").of(self)
        finally:
            del sys.path[0]

    def compiled(self, source: "Any") -> "Any":
        return compile(source, self.path, "exec", self.flags, dont_inherit=True)

    def run_rest(self) -> None:
        for cell in self.cells:
            number, _, source = cell.partition("\n")
            above, self.lines = "\n" * (self.lines + 1), self.lines + cell.count("\n") + 1
            try:
                try:
                    code = self.compiled(above + source)
                except SyntaxError:
                    code = None
                if code is None or any(name in source for name in KERNEL_MODULES):
                    code = self.compiled(self.kernel().tree_of(above, source))
                self.flags |= code.co_flags & LAZY_ANNOTATIONS
                result = eval(code, self.names)
                if code.co_flags & IS_COROUTINE:
                    self.kernel().wait_for(result)
            except BaseException as error:
                self.kernel().recover(error, number, above, source)
            if "judge_plots" in sys.modules:
                sys.modules["judge_plots"].show()


def run(names: "dict[str, Any]", text: str) -> None:
    path = sys._getframe(1).f_code.co_filename
    notebook = running[path] = Notebook(names, text.replace('""\uf8ff', '"""'), path)
    vars(sys.modules["builtins"]).setdefault("display", lambda *_, **how: notebook.kernel().unseen if how else None)
    main = vars(sys.modules["__main__"])
    if main is not names:
        # As `timeit` and `pickle` expect, the notebook's names are those of `__main__`.
        main["__getattr__"] = lambda name: names[name] if name in names else getattr(object, name)
    sys.path += [".", path.rpartition("/")[0]]
    os.environ["MPLBACKEND"] = "module://judge_plots"
    names["get_ipython"] = notebook.kernel
    notebook.run_rest()
    if notebook.exit and names["__name__"] == "__main__":
        raise notebook.exit
