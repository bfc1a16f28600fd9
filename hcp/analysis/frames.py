"""The earlier place of two functions of `curves`."""

from hcp.analysis.curves import distances, losses

__all__ = ["distances", "losses"]
