"""The client's actions on all that is stored: SQL, the audit log, and deleting."""

from collections.abc import Mapping, Sequence

lazy import polars as pl

from wayfold.client.session import Session, name_of
from wayfold.errors import WayfoldError
from wayfold.store import audit, removal
from wayfold.store.audit import AuditEntry
lazy from wayfold.store import console
lazy from wayfold.store.console import Answer, Values

SQL_SECONDS = 600


class RecordActions(Session):
    def sql(self, query: str, parameters: Values = None, *, timeout: float = SQL_SECONDS) -> pl.DataFrame:
        """Run one read-only statement on the `analytics` views, for at most `timeout` seconds.

        `parameters` is a list of values for each `%s` in the query, or a dict for each `%(name)s`.
        """
        if isinstance(parameters, str) or not isinstance(parameters, Sequence | Mapping | None):
            raise WayfoldError("Give the query's values as a list or a dict, and a time limit as timeout=.")
        return self.ask(query, timeout, parameters=parameters).frame

    def ask(
        self,
        query: str,
        timeout: float = SQL_SECONDS,
        most_rows: int | None = None,
        parameters: Values = None,
    ) -> Answer:
        """`sql`, with a limit on the rows and word of whether it was reached."""
        _ = self.engine
        return console.ask(self.servers.reader_url, query, timeout, most_rows, parameters)

    def audit(
        self, subject: str | None = None, before: int | None = None, limit: int = 100
    ) -> list[AuditEntry]:
        """The audit log, newest first: all of it, or that of one run or dataset."""
        with self.engine.connect() as connection:
            return audit.entries(connection, subject and name_of(subject), before, limit)

    def delete(self, *names: str) -> list[str]:
        """Hide runs or datasets from everything but the audit log. Unfinished runs are cancelled."""
        with self.engine.begin() as connection:
            return [removal.delete(connection, self.actor, name_of(name)) for name in names]

    def restore(self, *names: str) -> list[str]:
        with self.engine.begin() as connection:
            return [removal.restore(connection, self.actor, name_of(name)) for name in names]

    def purge(self, *names: str) -> list[str]:
        """Remove deleted runs or datasets for good. Refused while anything else depends on them."""
        with self.engine.begin() as connection:
            return removal.purge(connection, self.actor, map(name_of, names))
