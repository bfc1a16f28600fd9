"""Errors whose message is written for the user, and is shown without a traceback."""


class HcpError(Exception):
    """Bad input, a bad setting, or a machine that cannot do the job."""


class DivergedError(HcpError):
    """Training produced a loss or a weight that is not finite."""
