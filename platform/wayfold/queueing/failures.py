"""Why work failed, in words for the person who asked for it."""

import errno
import logging

from sqlalchemy import Engine

from wayfold.errors import WayfoldError
from wayfold.store.database import error_code, is_outage, limit_waiting
from wayfold.store.parts import Part
from wayfold.store.queue import Claim

DATABASE_CAUSES = {
    "53100": "The database's disk is full. Free some space, as with `wayfold purge`, and try again.",
    "53200": "The database ran out of memory. Try less data at a time.",
}
log = logging.getLogger(__name__)


def report_failure(engine: Engine, work: Claim | Part, error: Exception) -> None:
    """Fail the work with its cause. After an outage it is left to be done again."""
    if is_outage(error):
        log.warning("interrupted, as the database is away")
        return
    cause = in_words(error)
    log.error("failed: %s", cause, exc_info=None if isinstance(error, WayfoldError) else error)
    with engine.begin() as connection:
        limit_waiting(connection, 5)  # The work itself may still hold its row.
        work.fail(connection, cause)


def in_words(error: Exception) -> str:
    if isinstance(error, WayfoldError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Try less data at a time."
    # Polars and Arrow pass on only the words of the system's error.
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or (
        isinstance(error, OSError) and "No space left on device" in str(error)
    ):
        return (
            "The worker's disk is full. Free some space, or point its TMPDIR at a larger disk, and try again."
        )
    cause = getattr(error, "orig", None) or error
    return DATABASE_CAUSES.get(
        error_code(error) or "", f"{type(cause).__name__}: {cause}. The worker's log has the details."
    )
