"""Tells what a solution's names refer to: OUTPUT MODE ENTRY FILE... `python.rs` has what is said.

MODE is `program` if ENTRY is started, `called` if only its functions are, and `tested` if a suite may do either.
"""

from __future__ import annotations

import ast
import builtins
import dis
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypeAlias

    # A part of the solution, a dotted path outside it, or an expression that stands for one of these.
    Meaning: TypeAlias = "Part | tuple[str, ...]"
    Binding: TypeAlias = "Meaning | tuple[Part, ast.expr]"

COMPREHENSION = "loops for comprehensions"
WORDS = {
    **dict.fromkeys(("ListComp", "SetComp", "DictComp", "GeneratorExp"), COMPREHENSION),
    **dict.fromkeys(("For", "AsyncFor"), "loops for"),
    **{kind: kind.lower() for kind in ("If", "Break", "Continue", "Return", "Lambda", "Try")},
    **{"While": "loops while", "IfExp": "if else", "Global": "globals global", "ClassDef": "class", "TryStar": "try"},
}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
MAKERS = ("__init__", "__new__", "__post_init__")
UNKNOWN = ("?",)
CELL, ALLOWS_AWAIT = b"# Notebook cell ", 0x2000
# When the code of the top level runs, in each mode.
STARTS = {"program": "always", "tested": "maybe", "called": "never"}
said: dict[str, None] = {}
parts: list[Part] = []
methods: dict[str, list[Part]] = {}
modules: dict[str, Module] = {}


def say(*fields: object) -> None:
    said["\t".join(map(str, fields))] = None


def dotted(path: tuple[str, ...]) -> str:
    return ".".join(part[:100] for part in (path if len(path) < 12 else path[:8] + path[-4:]))


def text_of(nodes: list[ast.expr]) -> str | None:
    first = nodes[0] if nodes else None
    return first.value if isinstance(first, ast.Constant) and isinstance(first.value, str) else None


class Part:
    """A function, a class, or a statement of the top level."""

    def __init__(self, module: Module, node: ast.stmt, outer: Part | None, name: str, start: str = "never") -> None:
        self.module, self.node, self.name, self.index = module, node, name, len(parts)
        self.is_class, self.is_scope = isinstance(node, ast.ClassDef), isinstance(node, (ast.ClassDef, *FUNCTIONS))
        self.is_function = isinstance(node, FUNCTIONS) or isinstance(getattr(node, "value", None), ast.Lambda)
        self.outer: Part | None = outer if outer and outer.is_scope else None
        self.owner = outer if outer and outer.is_class else None
        self.defined: dict[str, list[Binding]] = {}
        self.globals: set[str] = set()
        self.callers: list[Part] = []
        self.is_guarded = False
        # For a variable, that of which it is an item.
        self.holders: dict[str, str] = {}
        first = min(it.lineno for it in [node, *getattr(node, "decorator_list", ())])
        parts.append(self)
        owner = self.owner.index if self.owner else ""
        if module.mode == "tested" and name == "main" and not outer:
            start = "maybe"
        say("part", module.index, first, node.end_lineno, start, owner, name, self.index)
        if self.owner:
            methods.setdefault(name, []).append(self)
            is_special = name.startswith("__") and name.endswith("__")
            # An operator or a library calls these.
            if is_special or self.is_class:
                say("link", self.owner.index, self.index, "uses" if name in MAKERS or self.is_class else "may")
            if is_special and name not in MAKERS:
                say("edge", self.index, self.index, module.index, node.lineno, "faint")

    def called(self) -> list[Meaning]:
        callee = getattr(getattr(self.node, "value", None), "func", None)
        return self.module.meaning(callee, self) if callee else []

    def bases(self) -> list[Meaning]:
        return [it for base in getattr(self.node, "bases", ()) for it in self.module.meaning(base, self)]

    def method(self, name: str, depth: int = 0) -> list[Part]:
        own = [part for part in methods.get(name, ()) if part.owner is self]
        return own[-1:] or self.inherited(name, depth)

    def inherited(self, name: str, depth: int = 0) -> list[Part]:
        bases = [base for base in self.bases() if isinstance(base, Part) and base is not self and depth < 8]
        return next((found for found in (base.method(name, depth + 1) for base in bases) if found), [])


class Module:
    def __init__(self, index: int, path: str, mode: str, is_entry: bool) -> None:
        with open(path, "rb") as file:
            source = file.read()
        # What a notebook imports may be what one of its cells has written.
        self.replacing = (ast.Assign,) if source.startswith(CELL) else (ast.Assign, ast.ImportFrom)
        if source.startswith(CELL):
            source = CELL.join(map(as_python, source.split(CELL)))
        self.index, self.mode, self.is_entry = index, mode, is_entry
        names = path.rpartition(".")[0].replace("/__init__", "").split("/")
        for start in range(len(names)):
            modules.setdefault(".".join(names[start:]), self)
        self.global_loads: set[tuple[int | None, str]] = set()
        self.read_code(compile(source, path, "exec", ALLOWS_AWAIT, dont_inherit=True))
        self.defined: dict[str, list[Binding]] = {}
        self.first_bound: dict[str, tuple[int, int]] = {}
        self.wildcards: list[tuple[str, ...]] = []
        self.imports: list[tuple[int, tuple[str, ...], bool]] = []
        self.uses: list[tuple[ast.expr, Part]] = []
        self.changes: list[tuple[ast.expr, Part]] = []
        self.called: set[ast.expr] = set()
        self.compared: set[ast.AST] = set()
        self.meanings: dict[ast.expr, list[Meaning]] = {}
        self.read_top(ast.parse(source).body)

    def read_code(self, top: object) -> None:
        """The compiler knows each name's scope."""
        pending = [top]
        for code in pending:
            if hasattr(code, "co_consts"):
                pending.extend(code.co_consts)
                line, starts = None, dict(dis.findlinestarts(code))  # type: ignore[arg-type]
                for step in dis.get_instructions(code):  # type: ignore[arg-type]
                    line = starts.get(step.offset, line)
                    if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
                        self.global_loads.add((line, step.argval))

    def read_top(self, body: list[ast.stmt], is_guarded: bool = False) -> None:
        for node in body:
            test = ast.dump(node.test) if isinstance(node, ast.If) and isinstance(node.test, ast.Compare) else ""
            if isinstance(node, ast.If) and "'__name__'" in test and "'__main__'" in test:
                started, imported = (node.orelse, node.body) if "Not" in test else (node.body, node.orelse)
                runs = self.mode == "program" and self.is_entry
                self.read_top(started if runs else imported, is_guarded)
                self.read_top([] if runs else started, is_guarded=True)
            elif isinstance(node, (ast.ClassDef, *FUNCTIONS)) and not (is_guarded and node.name in self.defined):
                self.read(node, None)
            else:
                is_import = isinstance(node, (ast.Import, ast.ImportFrom)) and not is_guarded
                name = getattr(node.targets[0], "id", "") if isinstance(node, ast.Assign) else ""
                start = "never" if is_lambda(node) or (is_guarded and self.mode != "tested") else STARTS[self.mode]
                part = Part(self, node, None, name, "always" if is_import else start)
                part.is_guarded = is_guarded
                self.read(node, part)

    def bind(self, name: str, part: Part | None, node: ast.stmt, binding: Binding | None = None) -> None:
        if part and part.is_guarded:
            return
        while part and part.is_function and not part.is_scope:
            part, binding = part.outer, binding or part
        if part and part.is_scope and name not in part.globals:
            if part.is_class and isinstance(node, FUNCTIONS) and node in getattr(part.node, "body", ()):
                replace(part.defined.get(name, []), node)
            part.defined.setdefault(name, []).extend([binding] if binding else [])
            return
        if not (part and part.is_scope):
            self.first_bound.setdefault(name, (node.lineno, 0) if hasattr(node, "body") else end_of(node))
        if not part and isinstance(node, (ast.ClassDef, *FUNCTIONS)):
            self.settle_uses(name)
            replace(self.defined.get(name, []), node)
        elif binding and part and part.node is node and isinstance(node, self.replacing) and not mentions(node, name):
            self.settle_uses(name)
            self.defined.pop(name, None)
        if part and part.is_scope:
            self.changes.append((ast.Name(name, lineno=0), part))
        self.defined.setdefault(name, []).extend(it for it in (part and not part.is_scope and part, binding) if it)

    def settle_uses(self, name: str) -> None:
        """The top level so far, and the definition itself, mean the definition that is about to be replaced."""
        earlier: list[Meaning] = [it for it in self.defined.get(name, []) if isinstance(it, Part) and it.is_scope]
        for node, part in self.uses[-10_000:] if earlier else ():
            if getattr(node, "id", "") == name and (not (part.is_scope or part.is_function) or part in earlier):
                self.meanings.setdefault(node, earlier)

    def read(self, top: ast.stmt, start: Part | None) -> None:
        pending: list[tuple[ast.AST, Part | None, ast.stmt]] = [(top, start, top)]
        while pending:
            node, part, statement = pending.pop()
            statement = node if isinstance(node, ast.stmt) else statement
            if isinstance(node, (ast.ClassDef, *FUNCTIONS)):
                outer, part = part, Part(self, node, part, node.name)
                self.bind(node.name, outer, node, part)
                if outer and not outer.is_class and getattr(node, "decorator_list", None):
                    say("link", outer.index, part.index, "uses")
            elif isinstance(node, ast.Assign) and is_lambda(node) and part and part.node is not node:
                part = Part(self, node, part, getattr(node.targets[0], "id", ""))
            if part:
                self.note(node, part, statement)
            annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
            inner = [it for it in ast.iter_child_nodes(node) if it._fields and it not in annotations or is_plain(it)]
            pending.extend((it, part, statement) for it in reversed(inner))

    def note(self, node: ast.AST, part: Part, statement: ast.stmt) -> None:
        words = WORDS.get(type(node).__name__, "").split()
        words += ["if"] * any(loop.ifs for loop in getattr(node, "generators", ()))
        for word in words:
            say("statement", self.index, getattr(node, "lineno", 0), word)
        rest = getattr(node, "orelse", None)
        if isinstance(node, ast.stmt) and rest and rest[0].col_offset != node.col_offset:
            say("statement", self.index, rest[0].lineno, "else")
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            self.uses.append((node, part))
        elif isinstance(node, ast.Name):
            value = statement.value if isinstance(statement, ast.Assign) and node in statement.targets else None
            holder = getattr(statement, "iter", value)
            while isinstance(holder, (ast.Subscript, ast.Attribute, ast.Call)):
                holder = holder.func if isinstance(holder, ast.Call) else holder.value
            part.holders[node.id] = getattr(holder, "id", "")
            is_alias = isinstance(value, (ast.Name, ast.Attribute)) or self.is_lookup(value)
            self.bind(node.id, part, statement, (part, value) if value and is_alias else None)
        elif isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            self.changes.append((node, part))
        elif isinstance(node, ast.Expr) and isinstance(getattr(node.value, "func", None), ast.Attribute):
            self.changes.append((node.value.func, part))  # type: ignore[attr-defined]
        elif isinstance(node, ast.Call):
            self.called.add(node.func)
            self.uses.extend([(node, part)] * self.is_lookup(node))
            if getattr(node.func, "id", "") in ("isinstance", "issubclass"):
                self.compared.update(it for kinds in node.args[1:] for it in ast.walk(kinds))
        elif isinstance(node, ast.Compare):
            self.compared.update(node.comparators)
        elif isinstance(node, ast.Global):
            part.globals.update(node.names)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            self.read_import(node, part)

    def is_lookup(self, node: ast.AST | None) -> bool:
        """A call that finds something by a name that is written out."""
        if not isinstance(node, ast.Call):
            return False
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
        return name in ("__import__", "import_module", "getattr", "eval") and bool(
            text_of(node.args[name == "getattr" :])
        )

    def read_import(self, node: ast.Import | ast.ImportFrom, part: Part) -> None:
        source = tuple(filter(None, (getattr(node, "module", None) or "").split(".")[:10]))
        for alias in node.names:
            path = source + tuple(alias.name.split(".")[:10]) * (alias.name != "*")
            self.imports.append((node.lineno, path, bool(getattr(node, "level", 0))))
            if alias.name == "*":
                self.wildcards.append(path)
            elif alias.asname or isinstance(node, ast.ImportFrom):
                self.bind(alias.asname or alias.name, part, node, path)
            else:
                self.bind(path[0], part, node, path[:1])

    def own(self, path: tuple[str, ...]) -> Module | None:
        found = modules.get(".".join(path))
        return found if found is not self else None

    def followed(self, bindings: list[Binding], depth: int = 0) -> Iterator[Meaning]:
        for binding in bindings[:64]:
            if isinstance(binding, Part):
                yield binding
            elif isinstance(binding[0], Part):
                yield from binding[0].module.meaning(binding[1], binding[0])
            elif (module := self.own(binding[:-1])) and not self.own(binding) and depth < 8:
                yield from module.global_meaning(binding[-1], depth + 1, is_member=True)
            else:
                yield binding

    def global_meaning(self, name: str, depth: int = 0, is_member: bool = False) -> list[Meaning]:
        if name in self.defined:
            return list(self.followed(self.defined[name], depth))
        for path in reversed(self.wildcards):
            module = self.own(path)
            found = module.global_meaning(name, depth + 1, is_member=True) if module and depth < 8 else []
            if found or (not module and exports(path, name)):
                return found or [(*path, name)]
        return [] if is_member else [(name,)]

    def meaning(self, node: ast.expr, part: Part) -> list[Meaning]:
        """Nothing, for a value that only a run can know."""
        if node not in self.meanings:
            self.meanings[node] = []
            self.meanings[node] = list(dict.fromkeys(self.find(node, part)))[:64]
        return self.meanings[node]

    def find(self, node: ast.expr, part: Part) -> list[Meaning]:
        if isinstance(node, ast.Name):
            is_global, scope = (node.lineno, node.id) in self.global_loads, part
            while (not is_global or part.is_class) and scope:
                if node.id in scope.defined and (scope is part or not scope.is_class):
                    return list(self.followed(scope.defined[node.id]))
                scope = scope.outer  # type: ignore[assignment]
            is_early = not (part.is_function or part.outer) and self.first_bound.get(node.id, (0, 0)) > end_of(node)
            if is_global and is_early and node in self.called and hasattr(builtins, node.id):
                return [(node.id,)]
            return self.global_meaning(node.id) if is_global else []
        if isinstance(node, ast.Attribute):
            return self.member(node.value, node.attr, part)
        if isinstance(node, ast.Call) and self.is_lookup(node):
            name = getattr(node.func, "id", "")
            if name == "getattr":
                return self.member(node.args[0], text_of(node.args[1:]) or "", part)
            path = tuple((text_of(node.args) or "").partition("(")[0].strip().split(".")[:10])
            if not all(word.isidentifier() for word in path):
                return []
            self.imports.extend([(node.lineno, path, False)] * (name != "eval"))
            return [path]
        return []

    def member(self, holder: ast.expr, name: str, part: Part) -> list[Meaning]:
        method: Part | None = part
        while method and not method.owner:
            method = method.outer
        if method and method.owner:
            if isinstance(holder, ast.Call) and getattr(holder.func, "id", "") == "super":
                return [*method.owner.inherited(name)] or [("super", name)]
            if getattr(holder, "id", "") in ("self", "cls") and (own := method.owner.method(name)):
                return [*own]
        found: list[Meaning] = []
        for meaning in self.meaning(holder, part):
            if isinstance(meaning, Part):
                found += meaning.method(name) if meaning.is_class else []
            elif meaning[0] != "?":
                found += self.followed([(*meaning, name)])
        return found or [(*UNKNOWN, name)]

    def tell(self) -> None:
        for node, part in self.uses:
            for meaning in self.meaning(node, part):
                self.tell_use(node, part, meaning)
        wild = [name for path in self.wildcards for name in getattr(self.own(path), "defined", ())]
        for name in [*self.defined, *wild]:
            for meaning in self.global_meaning(name):
                if isinstance(meaning, Part):
                    say("export", self.index, name, meaning.index)
        for line, path, is_relative in self.imports:
            is_own = is_relative or any(self.own(path[:end]) for end in range(1, len(path) + 1))
            say("import", self.index, line, int(is_own or path[:1] == ("__future__",)), dotted(path))

    def tell_use(self, node: ast.expr, part: Part, meaning: Meaning) -> None:
        is_called, place = node in self.called, (self.index, node.end_lineno if hasattr(node, "attr") else node.lineno)

        def leads_to(target: Part, sureness: str) -> None:
            is_variable = not (target.is_scope or target.is_function or hasattr(target.node, "names"))
            link = "may" if sureness in ("possible", "faint") else "implies" if is_variable else "uses"
            say("link", part.index, target.index, link)
            target.callers.append(part)
            for function in target.method("__init__") * is_called if target.is_class else [target]:
                if function.is_function and part.is_function:
                    say("edge", part.index, function.index, *place, sureness)

        if isinstance(meaning, Part):
            leads_to(meaning, "certain" if is_called else "likely")
            for other in methods.get(meaning.name, [])[:64] if meaning.owner and not is_super(node) else ():
                leads_to(other, "faint")
            if meaning.is_function or meaning.is_class:
                say("name", *place, "own", 0, meaning.name)
            elif is_called and hasattr(builtins, getattr(node, "id", "")):
                # A variable may take a built-in's name only after this has run.
                say("name", *place, "either", 0, getattr(node, "id", ""))
        elif meaning[0] == "?":
            name, own = meaning[-1], methods.get(meaning[-1], [])
            for method in own[:64]:
                leads_to(method, "possible" if is_called else "faint")
            kinds = [kind.__name__ for kind in (list, str, dict, set, tuple) if hasattr(kind, name)]
            is_foreign = is_called and not own
            if is_called or kinds:
                say("name", *place, "foreign" if is_foreign else "either", 1, dotted(meaning))
            for kind in kinds:
                say("name", *place, "foreign" if is_foreign and len(kinds) == 1 else "either", 1, f"{kind}.{name}")
        elif node not in self.compared and not self.own(meaning):
            say("name", *place, "foreign", 0, dotted(meaning))

    def tell_changes(self) -> None:
        """What fills a global variable is needed by whatever reads it."""
        for node, part in self.changes[:10_000]:
            while isinstance(node, (ast.Attribute, ast.Subscript)):
                node = node.value
            name = getattr(node, "id", "")
            if node.lineno and (node.lineno, name) not in self.global_loads:
                continue
            # A call whose result is used, as by `print` or `assert`, is there for that.
            callers = [it for it in part.callers if isinstance(it.node, ast.Expr) and part in it.called()]
            changers = [it for it in (callers if part.is_scope else [part]) if not it.is_guarded]
            for variable in [*self.defined.get(name, [])[:64], *self.defined.get(part.holders.get(name, ""), [])[:64]]:
                for changer in changers[:64] if isinstance(variable, Part) and not variable.is_scope else ():
                    say("link", variable.index, changer.index, "implies")


def replace(earlier: list[Binding], node: ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    """A second definition replaces the first, unless it builds on it, as a property's setter or a subclass does."""
    headers = [it for top in (*node.decorator_list, *getattr(node, "bases", ())) for it in ast.walk(top)]
    if any(getattr(it, "id", "") == node.name or getattr(it, "attr", "") == "register" for it in headers):
        return
    for part in earlier:
        if isinstance(part, Part) and (part.is_scope or part.is_function):
            say("replaced", part.index)
            methods[node.name] = [it for it in methods.get(node.name, []) if it is not part]
    earlier.clear()


def mentions(node: ast.stmt, name: str) -> bool:
    return any(isinstance(it, ast.Name) and it.id == name and isinstance(it.ctx, ast.Load) for it in ast.walk(node))


def as_python(cell: bytes) -> bytes:
    """A notebook's cell that does not compile leaves only its lines."""
    number, end, code = cell.decode(errors="replace").partition("\n")
    code = __import__("textwrap").dedent(code).replace("from __future__ import", "import __future__ #")
    try:
        compile(code, "", "exec", ALLOWS_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError):
        code = "\n" * code.count("\n")
    return str(number + end + code).encode()


def is_lambda(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda) and hasattr(node.targets[0], "id")


def is_plain(node: ast.AST) -> bool:
    return isinstance(node, (ast.Break, ast.Continue))


def is_super(node: ast.expr) -> bool:
    return isinstance(getattr(node, "value", None), ast.Call)


def end_of(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0


def exports(path: tuple[str, ...], name: str) -> bool:
    try:
        module = __import__(".".join(path), fromlist=["*"])
    except Exception:
        return not hasattr(builtins, name)
    return name in getattr(module, "__all__", vars(module))


def main() -> None:
    output, mode, entry, *files = sys.argv[1:]
    sys.setrecursionlimit(10_000)
    read = []
    for index, path in enumerate(files):
        say("file", path)
        try:
            read.append(Module(index, path, mode, path == entry))
        except (SyntaxError, ValueError):
            # No case can run it.
            continue
    for module in read:
        module.tell()
    for module in read:
        module.tell_changes()
    for part in parts:
        # A library may call any method of a class that is derived from one of its own.
        if part.owner and any(it != ("object",) and not isinstance(it, Part) for it in part.owner.bases()):
            say("link", part.owner.index, part.index, "may")
    with open(output, "w", encoding="utf-8", errors="replace") as file:
        file.write("\n".join(said))


main()
