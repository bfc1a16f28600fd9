"""Public data files, from a local folder or a pinned address, always checked."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from hcp.errors import HcpError


class Source(NamedTuple):
    name: str  # its path below `data_dir`
    url: str
    sha256: str


def fetch(source: Source, data_dir: str | None) -> bytes:
    local = Path(data_dir, source.name) if data_dir else None
    if local and local.is_file():
        origin, content = str(local), local.read_bytes()
    else:
        import http.client
        import urllib.request

        origin = source.url
        try:
            with urllib.request.urlopen(source.url, timeout=30) as response:
                content = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise HcpError(
                f"Cannot download {source.name} from {source.url} ({error}). "
                "Put a copy in a folder, and set `data_dir` to that folder."
            ) from None
    if hashlib.sha256(content).hexdigest() != source.sha256:
        raise HcpError(f"{origin} is not the expected {source.name}: its checksum differs.")
    return content
