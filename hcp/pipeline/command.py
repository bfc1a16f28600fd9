"""Starts Snakemake on the package's workflow."""

import logging
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from hcp.errors import HcpError
from hcp.storage.files import ROOT, is_writable
from hcp.storage.locks import end_with_parent
from hcp.training.progress import Progress

log = logging.getLogger(__name__)
BRIEF = "HCP_BRIEF"  # in the environment, it keeps most of Snakemake's messages for its log
_ENDS_WITH_PARENT = "HCP_ENDS_WITH_PARENT"
_PREAMBLE = ("Config file", "Assuming unrestricted")


def run_here(words: Sequence[str]) -> None:
    """Become Snakemake, in this folder."""
    command = [sys.executable, "-P", "-m", __name__, *_completed(words)]
    os.execve(sys.executable, command, _environment(Path()))


def run_within(folder: Path, words: Sequence[str]) -> None:
    """Run the workflow in a folder, in a process that ends with this one.

    What it prints is logged. If it fails, its first error is raised.
    """
    words = _completed([f"--directory={folder.absolute()}", *words])
    command = [sys.executable, "-P", "-m", __name__, *words]
    errors = []
    progress = Progress("Training", "job", done=0, total=None, status=str)
    with subprocess.Popen(
        command,
        env=_environment(folder) | {_ENDS_WITH_PARENT: "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                if not line.startswith("Using workflow specific profile"):
                    log.info("%s", line.rstrip())
                errors += re.findall(r"(?:^hcp|Error in \w+): (.*)", line)
                steps = re.match(r"(\d+) of (\d+) steps", line)
                if steps and not log.isEnabledFor(logging.INFO):  # as in a notebook
                    done, progress.total = map(int, steps.groups())
                    progress.show(done, last=done == progress.total)
        except KeyboardInterrupt:  # which in a notebook reaches only this process
            process.kill()
            raise
        finally:
            progress.close()
    if process.returncode:
        cause = errors[0] if errors else f"Its log is in {folder / '.snakemake/log'}."
        raise HcpError(f"The run stopped, and has kept each finished seed. {cause}")


def _completed(words: Sequence[str]) -> list[str]:
    """Snakemake's arguments, with our Snakefile, and all cores unless the user has chosen."""
    ours = [f"--snakefile={ROOT / 'Snakefile'}"]
    if not any(word.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for word in words):
        ours.append("--cores=all")
    return [*ours, *map(_packaged, words)]


def _environment(folder: Path) -> dict[str, str]:
    """Our environment, with a cache that Snakemake can write, without which it does not start."""
    environment = os.environ | {BRIEF: "1"}
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    if is_writable(Path(cache, "snakemake")):
        return environment
    return environment | {"XDG_CACHE_HOME": str(folder.absolute() / ".snakemake" / "cache")}


def _packaged(word: str) -> str:
    """The argument, with a config or profile of ours found by its name in a checkout."""
    option, equals, path = word.rpartition("=") if word.startswith("--") else ("", "", word)
    ours = path.startswith(("config/", "workflow/")) and (ROOT / path).exists()
    return f"{option}{equals}{ROOT / path}" if ours and not Path(path).exists() else word


if __name__ == "__main__":
    from snakemake.cli import main

    if os.environ.pop(_ENDS_WITH_PARENT, None):
        end_with_parent()
    messages = logging.getLogger("snakemake.logging")
    messages.addFilter(lambda record: not record.getMessage().startswith(_PREAMBLE))
    sys.argv[0] = "snakemake"
    main()
