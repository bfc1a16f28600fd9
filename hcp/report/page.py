"""What all pages share: the frame, figures with their files, and provenance."""

import base64
import importlib.metadata
import platform
from pathlib import Path
from typing import Any

import jinja2

from hcp import __version__
from hcp.analysis.estimates import number
from hcp.report.figures.captions import Caption
from hcp.storage.hashes import commit

_LIBRARIES = ("numpy", "numba", "scipy", "pandas", "matplotlib", "rapidfuzz")


def picture(svg: Path, caption: Caption, linked_from: Path | None = None) -> dict[str, Any]:
    """A figure whose files lie within the page, or are linked from a page in `linked_from`."""

    def address(suffix: str, media_type: str) -> str:
        path = svg.with_suffix(suffix)
        if linked_from:
            return path.relative_to(linked_from).as_posix()
        return data_url(path.read_bytes(), media_type)

    return {
        "name": svg.stem,
        "caption": caption,
        "svg": address(".svg", "image/svg+xml"),
        "narrow": address(".narrow.svg", "image/svg+xml"),
        "csv": address(".csv", "text/csv"),
    }


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def by_case(rows: list[dict[str, str]]) -> dict[str, list[dict[str, str]]]:
    """A table for each case that the rows name, without the columns that are empty in it."""
    tables = {}
    for case in dict.fromkeys(row.get("Case", "") for row in rows):
        own = [row for row in rows if row.get("Case", "") == case]
        headings = [key for key in own[0] if key != "Case" and any(row[key] for row in own)]
        tables[case] = [{key: row[key] for key in headings} for row in own]
    return tables


def render(template: Path, root: str | None, **values: Any) -> str:
    """Fill a page's template. `root` leads to the published site, if the page is a part of it."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "data_url": data_url, "by_case": by_case}
    shared = {"software": software(), "version": __version__, "root": root}
    return environment.get_template(template.name).render(shared | values)


def software() -> dict[str, str]:
    versions = [f"hcp {__version__}", f"Python {platform.python_version()}"]
    versions += [f"{name} {importlib.metadata.version(name)}" for name in _LIBRARIES]
    return {
        "Versions": ", ".join(versions),
        "Page made at commit": commit() or "not a git checkout",
    }
