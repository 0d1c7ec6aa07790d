"""What a cell needs beyond plain Python. IPython says what a cell means, and runs the magics that do something."""

from __future__ import annotations

import _ast
import builtins
import os
import sys
from importlib.machinery import PathFinder
from keyword import iskeyword

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from judge_notebook import Notebook

# These show, measure, install or set up Jupyter itself, and leave nothing that a later cell uses.
IDLE_MAGICS = """matplotlib config load_ext reload_ext autoreload aimport pip conda mamba uv timeit
    pinfo pinfo2 psearch who whos lsmagic magic quickref history xmode pdb debug precision
    html HTML markdown latex svg javascript js""".split()
INSTALLERS = r"(^|[\s;&|/])(pip[\d.]*|conda|mamba|uv|apt|apt-get|npm|jupyter)\s"
SHOWING = "display clear_output HTML Image Markdown Math Latex Audio Video IFrame YouTubeVideo SVG".split()
kernels: dict[Notebook, Kernel] = {}


def ignore(*_: object, **__: object) -> None:
    return None


def of_ipython(name: str) -> Any:
    """One module, without the rest of the package, which takes ten times as long to load."""
    if "IPython" in sys.modules:
        return __import__(name, fromlist=["*"])
    spec = PathFinder.find_spec("IPython")
    if spec is None:
        os.write(2, b"\njudge: IPython is missing\n")
        os._exit(1)
    package = sys.modules["IPython"] = type(sys)("IPython")
    package.__path__ = list(spec.submodule_search_locations or ())
    try:
        return __import__(name, fromlist=["*"])
    finally:
        for loaded in [it for it in sys.modules if it.partition(".")[0] == "IPython"]:
            del sys.modules[loaded]


class Unseen:
    """Stands for whatever only shows something in a browser."""

    def __getattr__(self, name: str) -> Unseen:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *given: object, **_: object) -> object:
        # As a decorator, it leaves the function defined.
        return given[0] if given and isinstance(given[0], type(ignore)) else self

    def __enter__(self) -> Unseen:
        return self

    def __getitem__(self, _: object) -> Unseen:
        return self

    def __format__(self, _: str) -> str:
        return ""

    def __ge__(self, _: object) -> bool:
        return True

    __gt__ = __le__ = __lt__ = __ge__
    __exit__ = __setitem__ = ignore
    __iter__ = None


class Kernel:
    """Is what `get_ipython()` gives."""

    def __init__(self, notebook: Notebook) -> None:
        self.notebook, self.unseen = notebook, Unseen()
        self.real: Any = None
        self.loop: Any = None
        self.transformer: Any = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.shell(), name)

    def parsed(self, source: str) -> Any:
        return compile(source, self.notebook.path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)

    def tree_of(self, above: str, source: str) -> Any:
        """`above` puts the cell on its own lines."""
        if source.lstrip().partition("\n")[0].rstrip() == "%%time":
            source = source.replace("%%time", "", 1)
        try:
            tree = self.parsed(above + source)
        except SyntaxError:
            tree = None
        tree = tree or self.parsed(above + self.translated(source))
        tree.body = [it for statement in tree.body for it in self.without_kernel_imports(statement)]
        return tree

    def translated(self, source: str) -> str:
        self.transformer = self.transformer or of_ipython("IPython.core.inputtransformer2").TransformerManager()
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        python, (word, second, *_) = self.transformer.transform_cell(source), [*source.split(), "", ""]
        is_command = word.isalpha() and word.islower() and not iskeyword(word) and not second.startswith(("=", "("))
        # A cell of one line may be a magic without its `%`.
        if python.strip() == source.strip() and "\n" not in source.strip() and is_command:
            python = "" if word in IDLE_MAGICS else self.shell().transform_cell(source.strip())
        return "\n" * blank + str(python)

    def without_kernel_imports(self, statement: Any) -> list[Any]:
        module = getattr(statement, "module", None)
        if not isinstance(statement, (_ast.Import, _ast.ImportFrom)):
            return [statement]
        kept, bound = [], []
        for alias in statement.names:
            path = f"{module}.{alias.name}." if module else f"{alias.name}."
            if not path.startswith(("IPython.", "ipywidgets.", "google.colab.")):
                kept.append(alias)
            elif alias.name != "get_ipython":
                bound += SHOWING if alias.name == "*" else [alias.asname or alias.name.partition(".")[0]]
        statement.names = kept
        stand_ins = "; ".join(f"{name} = get_ipython().unseen" for name in bound)
        return [statement] * bool(kept) + list(self.parsed("\n" * (statement.lineno - 1) + stand_ins).body)

    def wait_for(self, coroutine: Any) -> None:
        self.loop = self.loop or __import__("asyncio").new_event_loop()
        self.loop.run_until_complete(coroutine)

    def recover(self, error: BaseException, number: str, above: str, source: str) -> None:
        if isinstance(error, MemoryError):
            raise error
        if isinstance(error, SystemExit):
            self.notebook.exit = error
            return
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename != self.notebook.path:
            trace = trace.tb_next
        if type(error).__name__ != "NoInput":
            said = error.msg if isinstance(error, SyntaxError) else error
            vars(sys).setdefault("judge_first_error", f"{type(error).__name__} in cell {number}: {said}")
            sys.__excepthook__(type(error), error.with_traceback(trace), trace)
            return
        # In Jupyter somebody would have typed a line, and the rest of the cell would have run.
        tree, line = self.tree_of(above, source), trace.tb_lineno if trace else 0
        for statement in [it for it in tree.body if it.lineno > line and not isinstance(it, _ast.While)]:
            tree.body = [statement]
            try:
                exec(self.notebook.compiled(tree), self.notebook.names)
            except BaseException:
                continue

    def run_line_magic(self, name: str, line: str) -> object:
        if name in IDLE_MAGICS:
            return self.unseen
        return self.shell().run_line_magic(name, line, _stack_depth=2)

    def run_cell_magic(self, name: str, line: str, cell: str) -> object:
        if name in ("writefile", "file") and "" not in sys.path:
            # What it writes may be a module, which Jupyter would find in the working folder.
            sys.path.insert(0, "")
        sys.path_importer_cache.pop(os.getcwd(), None)
        if name in ("bash", "sh"):
            self.output_of(cell)
        return None if name in (*IDLE_MAGICS, "bash", "sh") else self.shell().run_cell_magic(name, line, cell)

    def system(self, line: str) -> None:
        self.getoutput(line, is_wanted=False)

    def getoutput(self, line: str, is_wanted: bool = True) -> object:
        if ("{" in line or "$" in line) and not __import__("re").search(INSTALLERS, line):
            line = self.shell().var_expand(line, depth=1 if is_wanted else 2)
        output = self.output_of(line)
        return of_ipython("IPython.utils.text").SList(output.splitlines()) if is_wanted else None

    def output_of(self, script: str) -> str:
        import re

        # With no network, these would only try again and again.
        script = "\n".join(line for line in script.splitlines() if not re.search(INSTALLERS, line))
        if not script.strip():
            return ""
        import subprocess

        script = f"unset MPLBACKEND\n{script}"
        ran = subprocess.run(
            ["bash", "-c", script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        return ran.stdout.decode(errors="replace")

    def shell(self) -> Any:
        if self.real is None:
            self.real = started_shell(self.notebook.names)
            self.real.system = self.system
        return self.real


def started_shell(names: dict[str, Any]) -> Any:
    """IPython's own words are no part of what the notebook prints."""
    of_ipython("IPython")
    # Completion takes longest to load, and nobody types here.
    sys.modules.setdefault("jedi", None)  # type: ignore[arg-type]
    shells = __import__("IPython.core.interactiveshell", fromlist=["*"])
    own, module, display = dict(names), sys.modules.get(names["__name__"]), vars(builtins)["display"]
    config = sys.modules["traitlets.config"].Config(HistoryManager={"enabled": False})
    shell = shells.InteractiveShell(user_ns=names, config=config)
    for name in "open", "exit", "quit":
        names.pop(name, None)
    names.update(own)
    vars(builtins)["display"] = display
    if module:
        sys.modules[names["__name__"]] = module
    for name, magics in list(sys.modules.items()):
        if name.startswith("IPython.core.magics."):
            vars(magics)["print"] = ignore
    shell.showtraceback = lambda *_, **__: sys.__excepthook__(*sys.exc_info())
    shell.enable_gui = ignore
    return shell


def of(notebook: Notebook) -> Kernel:
    return kernels.setdefault(notebook, Kernel(notebook))
