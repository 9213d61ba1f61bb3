"""How long work tells its caller where it is."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, share: float | None = None, /) -> None:
        """Report the current stage and, where it is known, the share of it that is done.

        It may raise in order to stop the work.
        """


def silent(stage: str, share: float | None = None, /) -> None:
    """A `Progress` that shows nothing."""
