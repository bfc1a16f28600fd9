"""The earlier place of a function of `recalls`."""

from hcp.analysis.recalls import checks_of

__all__ = ["checks_of"]
