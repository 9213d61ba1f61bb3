"""The client's actions that check a run and report on it."""

from wayfold.client.runs import RunActions
from wayfold.client.session import name_of
lazy from wayfold.runs import verification
lazy from wayfold.runs.report import render
lazy from wayfold.runs.verification import Verification


class VerificationActions(RunActions):
    def verify(self, name: str, *, alone: bool = False, wait: bool = True) -> Verification:
        """Compute a run again on a worker and compare. Unless `alone`, also the runs that it builds on."""
        self._queue(wait, verification.submit, name_of(name), alone)
        return self.verification(name, alone=alone)

    def verification(self, name: str, *, alone: bool = False) -> Verification:
        """What the last `verify` of a run found, or how far it has come."""
        with self.engine.begin() as connection:
            return verification.standing(connection, name_of(name), alone)

    def report(self, name: str) -> str:
        """A finished run's map, scores and provenance as one HTML page that needs nothing else."""
        with self.engine.begin() as connection:
            return render(connection, name_of(name))
