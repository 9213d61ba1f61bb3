"""The errors that a user can act on."""


class WayfoldError(Exception):
    """A mistake or a fault whose message gives the cause and the fix. It is shown with no traceback."""


class NotFoundError(WayfoldError):
    """No dataset or run has the given name."""
