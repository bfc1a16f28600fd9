"""Content hashes of data and of code, which decide what may be reused. Imports no NumPy."""

import ast
import functools
import hashlib
import importlib.util
import json
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hcp.storage.files import PACKAGE, ROOT

# A setting enters a hash by its value, so a new or reworded one reruns nothing.
_DECLARATION = re.compile(r"^    \w+: .* = _setting\((.*\)|\n(.*\n)*?    \))\n", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(
    r"""( "{3}(?:\\.|.)*?"{3} | '{3}(?:\\.|.)*?'{3}
        | "(?:\\.|[^"\n])*"   | '(?:\\.|[^'\n])*'
        | \#[^\n]* )""",
    re.VERBOSE | re.DOTALL,
)


def digest(*values: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """A short hash of a file's bytes, or of all the files in a folder but Snakemake's marker."""
    if path.is_dir():
        children = [child for child in path.iterdir() if child.name != ".snakemake_timestamp"]
        return digest({child.name: file_digest(child) for child in children})
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def commit() -> str:
    """The git commit of hcp's checkout, which says if it has changes. Empty without a checkout."""
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        return ""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(ROOT), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

    name = git("rev-parse", "--verify", "--quiet", "HEAD")
    if git("status", "--porcelain", "--", "hcp", "workflow", "config"):
        return f"{name}, with changes"
    return name


def code_digest(paths: Iterable[Path]) -> str:
    """A short hash of what these source files do."""
    return digest([source(path) for path in sorted(paths)])


@functools.cache
def source(path: Path) -> str:
    """A source file without what cannot change a result: comments, docstrings and blank lines."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".cu":
        return _without_blank_lines(re.sub("//.*", "", text))
    if path == PACKAGE / "settings.py":
        text = _DECLARATION.sub("", text)
    return _python_without_remarks(text) if path.suffix == ".py" else text


def _python_without_remarks(text: str) -> str:
    """Works on the text, since a syntax tree differs between versions of Python."""
    first, *rest = _STRING_OR_COMMENT.split(f"\n{text}\n")
    kept, code, depth = [], first, _brackets_opened(first)
    for literal, following in zip(rest[::2], rest[1::2], strict=True):
        alone = code.rstrip(" ").endswith("\n") and following.startswith("\n")
        is_docstring = alone and depth == 0
        if not is_docstring and not literal.startswith("#"):
            kept += [_without_blank_lines(code), literal]
            code = ""
        code += following
        depth += _brackets_opened(following)
    return "".join([*kept, _without_blank_lines(code)])


def _brackets_opened(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def _without_blank_lines(code: str) -> str:
    return re.sub(r"\s+\n", "\n", code)


def source_files(*modules: str) -> set[Path]:
    """These modules, all of hcp that they import, and the files beside them that they name."""
    found: set[Path] = set()
    pending = [path for module in modules for path in _files(module)]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _uses(path)
    return found


@functools.cache
def _files(module: str) -> list[Path]:
    """What importing this name runs. The top package only passes on the API, and is left out."""
    top, *parts = module.split(".")
    stems = [PACKAGE.joinpath(*parts[:count]) for count in range(1, len(parts) + 1)]
    paths = [path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py"))]
    return [path for path in paths if top == "hcp" and path.is_file()]


@functools.cache
def _uses(path: Path) -> list[Path]:
    """The modules and other files that this file refers to."""
    text = source(path)
    used = [file for file in _assets(path.parent) if file.name in text]
    if path.suffix == ".py":
        package = ".".join(["hcp", *path.parent.relative_to(PACKAGE).parts])
        imported = _imports(ast.parse(path.read_bytes()), package)
        named = re.findall(r"[\"'](hcp\.[\w.]*\w)", text)
        used += [file for module in [*imported, *named] for file in _files(module)]
    return used


@functools.cache
def _assets(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.suffix not in ("", ".py") and path.is_file()]


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    """Every name that may be an imported module, at any depth."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield from (f"{origin}.{alias.name}" for alias in node.names)
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for statement in getattr(node, block, ()):
            yield from _imports(statement, package)
