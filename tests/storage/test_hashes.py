import ast
import importlib
import io
import json
import subprocess
import sys
import tokenize
from pathlib import Path

import pytest

from hcp.storage import hashes
from hcp.storage.files import PACKAGE

STAGES = [path.stem for path in (PACKAGE / "pipeline/stages").glob("[a-z]*.py")]


@pytest.mark.parametrize(
    "spelling",
    [
        "from . import x",
        "from .x import name",
        "from ..sub.x import *",
        "import hcp.sub.x",
        "import os, hcp.sub.x as y",
        "from hcp.sub import (\n    w,  # (a remark)\n    x as y,\n)",
        "def f():\n    try:\n        pass\n    except OSError:\n        from . import x",
        "if True: pass; from . import x",
        "importlib.import_module('hcp.sub.x')",
    ],
)
def test_every_spelling_of_an_import_is_followed(tmp_path, spelling):
    files = {"__init__.py": "", "a.py": spelling, "x.py": "PAGE = 'page.html'", "unused.py": ""}
    files |= {"page.html": '{% include "page.css" %}', "page.css": "", "other.css": ""}
    (tmp_path / "sub").mkdir()
    for name, text in files.items():
        (tmp_path / "sub" / name).write_text(text)
    spec = importlib.util.find_spec(hashes.__name__)
    fresh = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(fresh)
    fresh.PACKAGE = tmp_path
    found = {path.name for path in fresh.source_files("hcp.sub.a")}
    assert found == files.keys() - {"unused.py", "other.css"}


def test_a_stages_sources_hold_all_that_python_imports_for_it():
    script = """
import importlib, json, sys
found = {}
for module in sys.argv[1:]:
    importlib.import_module(module)
    ours = [name for name in sys.modules if name.startswith("hcp.")]
    found[module] = [sys.modules.pop(name).__file__ for name in ours]
    del sys.modules["hcp"]
print(json.dumps(found))
"""
    modules = [f"hcp.pipeline.stages.{stage}" for stage in STAGES]
    found = json.loads(subprocess.check_output([sys.executable, "-c", script, *modules]))
    for module in modules:
        assert set(map(Path, found[module])) <= hashes.source_files(module) | {
            PACKAGE / "errors.py"
        }


def test_the_hashed_code_has_all_of_pythons_tokens_but_comments_and_docstrings():
    def tokens(text, without=()):
        found = tokenize.generate_tokens(io.StringIO(text).readline)
        return [token.string for token in found if token.string.strip() and token[2] not in without]

    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "settings.py"}:
        text = path.read_text("utf-8")
        values = [node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Expr)]
        docstrings = {(n.lineno, n.col_offset) for n in values if type(vars(n).get("value")) is str}
        wanted = [token for token in tokens(text, docstrings) if not token.startswith("#")]
        assert tokens(hashes.source(path)) == wanted, path


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("def f():\n    return 1\n", '"""A."""\n\ndef f():  # b\n    """C."""\n    return 1', True),
        ('x = "# a"\n', 'x = "# b"\n', False),
        ('x = """a\n\nb"""\n', 'x = """a\nb"""\n', False),
        ('x = (\n    """a"""\n)\n', 'x = (\n    """b"""\n)\n', False),
        ("if a:\n    b\nc\n", "if a:\n    b\n    c\n", False),
    ],
)
def test_only_what_can_change_a_result_changes_the_hash(tmp_path, one, other, same):
    (tmp_path / "a.py").write_text(one)
    (tmp_path / "b.py").write_text(other)
    first, second = (hashes.code_digest([tmp_path / name]) for name in ("a.py", "b.py"))
    assert (first == second) == same


def test_no_declaration_of_a_setting_is_hashed_and_all_other_code_is():
    hashed = hashes.source(PACKAGE / "settings.py")
    assert hashed.count("_setting(") == 1
    assert "def line_end" in hashed
