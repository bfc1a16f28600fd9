"""One module a rule. Each has `run(job)`, which reads inputs, calls the library and writes."""

from pathlib import Path
from typing import Any, NamedTuple

from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.storage.hashes import file_digest


class Job(NamedTuple):
    inputs: list[Path]
    outputs: list[Path]
    settings: Settings  # only those that its code reads
    modules: list[str]  # any that it imports by name
    options: dict[str, Any]
    digests: dict[str, str]  # of its inputs and of the user's files that it reads, as it started

    def confirm_inputs(self) -> None:
        """Refuse to go on if a file that the job reads has changed since it started."""
        for name, known in self.digests.items():
            if file_digest(Path(name)) != known:
                raise changed_meanwhile(name)


def changed_meanwhile(name: str) -> HcpError:
    return HcpError(f"{name} changed while the workflow ran. Run the same command again.")


def read_corpus(path: Path) -> str:
    """The text of `corpus.txt`, with its line ends as they are."""
    return path.read_bytes().decode()
