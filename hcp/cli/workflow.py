"""Starts Snakemake on the package's workflow."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from hcp.storage.files import ROOT, is_writable
from hcp.storage.locks import end_with_parent


def run(arguments: argparse.Namespace) -> None:
    command = [sys.executable, "-P", "-m", "snakemake", *_completed(arguments.snakemake)]
    os.execve(sys.executable, command, _environment(Path()))


def run_within(folder: Path, words: Sequence[str]) -> bool:
    """Run the workflow in a folder, in a process that ends with this one. True if it succeeds."""
    words = _completed([f"--directory={folder.absolute()}", *words])
    command = [sys.executable, "-P", "-m", __name__, *words]
    return subprocess.run(command, env=_environment(folder), check=False).returncode == 0


def _completed(words: Sequence[str]) -> list[str]:
    """Snakemake's arguments, with our Snakefile, and all cores unless the user has chosen."""
    ours = [f"--snakefile={ROOT / 'Snakefile'}"]
    if not any(word.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for word in words):
        ours.append("--cores=all")
    return [*ours, *map(_packaged, words)]


def _environment(folder: Path) -> dict[str, str]:
    """Our environment, with a cache that Snakemake can write, without which it does not start."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    if is_writable(Path(cache, "snakemake")):
        return dict(os.environ)
    return os.environ | {"XDG_CACHE_HOME": str(folder.absolute() / ".snakemake" / "cache")}


def _packaged(word: str) -> str:
    """The argument, with a config or profile of ours found by its name in a checkout."""
    option, equals, path = word.rpartition("=") if word.startswith("--") else ("", "", word)
    ours = path.startswith(("config/", "workflow/")) and (ROOT / path).exists()
    return f"{option}{equals}{ROOT / path}" if ours and not Path(path).exists() else word


if __name__ == "__main__":
    from snakemake.cli import main

    end_with_parent()
    main()
