"""The client's actions on runs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Concatenate

from pydantic import PrivateAttr, computed_field
from sqlalchemy import Connection
lazy import polars as pl

from wayfold.client.session import Session, name_of
from wayfold.errors import WayfoldError
from wayfold.runs import choosing, deriving, methods, naming, ranking, submit, wording
from wayfold.runs.method import Findings
from wayfold.runs.submit import Choices
from wayfold.store import clusters, datasets, runs
from wayfold.store.clusters import Outliers, Profile
from wayfold.store.runs import RUNS, RunRecord
lazy from wayfold.runs import branching, history, members
lazy from wayfold.runs.comparison import Comparison, compare
lazy from wayfold.runs.history import Step
lazy from wayfold.runs.members import Cut, Member
lazy from wayfold.store import console


def as_choices(values: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each parameter's values as a list, though only one was given."""
    return {
        name: list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        for name, value in values.items()
    }


def one_each(values: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The choices that make a single trial."""
    return {name: [value] for name, value in values.items()}


class RunActions(Session):
    def run(self, method: str, dataset: str, /, *, wait: bool = True, **parameters: Any) -> Run:
        """Queue a trial. With `wait`, return it once it is done, and raise if it fails or is cancelled."""
        return self.submit(method, dataset, one_each(parameters), wait)[0].checked()

    def sweep(self, method: str, dataset: str, /, *, wait: bool = True, **choices: Any) -> list[Run]:
        """Queue a trial for each combination of the values; give a list for a parameter that varies."""
        return self.submit(method, dataset, as_choices(choices), wait)

    def submit(self, method: str, dataset: str, choices: Choices, wait: bool) -> list[Run]:
        return self._queue(wait, submit.sweep, method, name_of(dataset), choices)

    def submit_within(
        self, run: str, chosen: Sequence[int], method: str, choices: Choices, wait: bool
    ) -> list[Run]:
        return self._queue(wait, submit.within, name_of(run), chosen, method, choices)

    def submit_cut(self, run: str, rule: Mapping[str, Any], wait: bool) -> Run:
        return self._queue_one(wait, deriving.cut, run, rule)

    def model_of(self, run: str) -> Run:
        """The run whose model `apply` would use."""
        with self.engine.connect() as connection:
            return self._bound(deriving.appliable(connection, name_of(run)))

    def apply(self, run: str | Run, dataset: str, *, wait: bool = True) -> Run:
        """Assign or classify another dataset's trajectories with a finished run, as a new run."""
        return self._queue_one(wait, deriving.apply, name_of(run), name_of(dataset))

    def show(self, name: str) -> Run:
        with self.engine.connect() as connection:
            return self._bound(runs.find(connection, name_of(name)))

    def runs(
        self, dataset: str | None = None, *, sort: str | None = None, deleted: bool = False
    ) -> list[Run]:
        """The runs, oldest first, or ranked by a metric or parameter with the best first."""
        with self.engine.connect() as connection:
            found = runs.listing(
                connection, datasets.find(connection, name_of(dataset)) if dataset else None, deleted
            )
        return [self._bound(run) for run in (ranking.rank(found, sort) if sort else found)]

    def compare(self, first: str | Run, second: str | Run) -> Comparison:
        with self.engine.connect() as connection:
            a, b = (runs.finished(connection, name_of(run)) for run in (first, second))
            return compare(connection, a, b)

    def wait(self, queued: Sequence[RunRecord]) -> list[Run]:
        if self._services and any(run.finished_at is None for run in queued):
            self._services.start_worker(self.engine)  # They may have been stopped since.
        keys = [run.id for run in queued]
        return [self._bound(run) for run in self.wait_for(lambda connection: runs.by_keys(connection, keys))]

    def _queue[**P](
        self,
        wait: bool,
        add: Callable[Concatenate[Connection, str, P], Sequence[RunRecord]],
        *given: P.args,
        **named: P.kwargs,
    ) -> list[Run]:
        """Queue the runs that `add` stores. It is given a connection, the actor and the other arguments."""
        queued = self.enqueue(RUNS, lambda connection: add(connection, self.actor, *given, **named))
        for run in queued:
            if run.estimate:
                self.say(f"{run.name}: {run.estimate}")
        try:
            return self.wait(queued) if wait else [self._bound(run) for run in queued]
        except KeyboardInterrupt:
            names = " ".join(run.name for run in queued)
            self.say(f"The work goes on. `wayfold cancel {names}` stops it.")
            raise

    def _queue_one[**P](
        self,
        wait: bool,
        add: Callable[Concatenate[Connection, str, P], RunRecord],
        *given: P.args,
        **named: P.kwargs,
    ) -> Run:
        return self._queue(wait, lambda connection, actor: [add(connection, actor, *given, **named)])[
            0
        ].checked()

    def _bound(self, record: RunRecord) -> Run:
        run = Run.model_validate(record.__dict__)
        run._client = self
        return run


class Run(RunRecord):
    """A run as it was when it was read. Actions return a new `Run`."""

    _client: RunActions = PrivateAttr()

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.kind} on {self.dataset}, {self.state}>"

    __str__ = __repr__

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        """In a line: its first parameter and those not at their defaults, or what made it from its parent."""
        return wording.summary(self)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def relation(self) -> str:
        """Its kind and, last, its parent if it has one: such as "cut of IB-1"."""
        return wording.relation(self)

    def findings(self) -> Findings:
        """What to know before trusting the result, and where to look next."""
        with self._client.engine.connect() as connection:
            return wording.findings(connection, runs.finished(connection, self.name))

    def checked(self) -> Run:
        """The run itself, unless it failed or was cancelled."""
        if self.state in ("failed", "cancelled"):
            raise WayfoldError(
                f"{self.name} failed. {self.error}" if self.error else f"{self.name} was cancelled."
            )
        return self

    def wait(self) -> Run:
        return self._client.wait([self])[0].checked()

    def cancel(self) -> Run:
        with self._client.engine.begin() as connection:
            cancelled = runs.cancel(connection, self, self._client.actor)
        now = self._client.show(self.name)
        if not cancelled and now.state != "cancelled":
            raise WayfoldError(f"{self.name} has already ended, as {now.state}. `wayfold delete` removes it.")
        return now

    def cut(
        self, clusters: int | None = None, retain: float | None = None, *, wait: bool = True, **rule: Any
    ) -> Run:
        """Save another cut of the same result, as a new run. With no rule, it is chosen from the data."""
        return self._client.submit_cut(self.name, rule | {"clusters": clusters, "retain": retain}, wait)

    def branch(self, step: int, merge: tuple[int, int], *, preview: bool = False, wait: bool = True) -> Run:
        """Force two nodes to merge at a step and finish the clustering from there, as a new run."""
        return self._client._queue_one(wait, branching.branch, self.name, step, merge, preview)

    def apply(self, dataset: str, *, wait: bool = True) -> Run:
        """Assign or classify another dataset's trajectories with this run, as a new run."""
        return self._client.apply(self, dataset, wait=wait)

    def repeat(self, dataset: str, *, wait: bool = True) -> Run:
        """A new trial on another dataset, with this run's parameters as they were settled."""
        same = methods.find(self.method).parameters.among(self.parameters).model_dump()
        return self._client.run(self.method, dataset, wait=wait, **same)

    def recluster(
        self,
        chosen: int | Iterable[int],
        /,
        method: str | None = None,
        *,
        wait: bool = True,
        **parameters: Any,
    ) -> Run:
        """Run a method, by default the same, on the members of some clusters. -1 is the noise."""
        numbers, choices = choosing.listed(chosen), one_each(parameters)
        (run,) = self._client.submit_within(self.name, numbers, method or self.method, choices, wait)
        return run.checked()

    def profiles(self) -> list[Profile]:
        """Each cluster's centre line, width, counts, typical speed and hours, and opposite twin."""
        methods.require(self, "clusters")
        with self._client.engine.connect() as connection:
            return clusters.profiles(connection, runs.finished(connection, self.name).name)

    def outliers(self, limit: int = 20) -> Outliers:
        """The trajectories that fit the clusters worst."""
        methods.require(self, "clusters")
        if limit < 1:
            raise WayfoldError(f"limit cannot be {limit}. Give 1 or more.")
        with self._client.engine.connect() as connection:
            return clusters.outliers(connection, runs.finished(connection, self.name).name, limit)

    def name_cluster(self, cluster: int, name: str) -> None:
        """Name a cluster, here and wherever this run is applied. An empty name removes it."""
        with self._client.engine.begin() as connection:
            naming.name_cluster(connection, self._client.actor, self.name, cluster, name)

    def keep(self) -> Run:
        """Save this preview as a branch."""
        with self._client.engine.begin() as connection:
            return self._client._bound(branching.keep(connection, self._client.actor, self.name))

    def family(self) -> list[Run]:
        """The trial that this run descends from, and all the runs that came from it."""
        with self._client.engine.connect() as connection:
            return [self._client._bound(run) for run in runs.family(connection, self)]

    def step(self, number: int) -> Step:
        """The merge at a step, and the pairs of least loss that it was chosen from."""
        with self._client.engine.connect() as connection:
            return history.step(connection, runs.finished(connection, self.name), number)

    def clusters(self, count: int | None = None) -> Cut:
        """Each cluster's size and most typical member: in this run's cut, or in one that is not saved."""
        with self._client.engine.connect() as connection:
            return members.cut(connection, runs.finished(connection, self.name), count)

    def trajectory(self, name: str) -> Member:
        """One trajectory's path, density, cluster and the steps that it took part in."""
        with self._client.engine.connect() as connection:
            return members.member(connection, runs.finished(connection, self.name), str(name))

    def assignments(self) -> pl.DataFrame:
        return self._view(
            "assignments",
            "trajectory, cluster, tree_cluster, leaf, outlier_score, object, label",
            "leaf, trajectory",
        )

    def predictions(self) -> pl.DataFrame:
        """A classifier's class for each trajectory, with the reasons."""
        columns = "trajectory, label, actual, margin, matched, held_out, reasons"
        return self._view("predictions", columns, "trajectory")

    def merges(self) -> pl.DataFrame:
        return self._view("merges", "step, left_node, right_node, loss, size, retained, manual", "step")

    def _view(self, view: str, columns: str, order: str) -> pl.DataFrame:
        with self._client.engine.connect() as connection:
            runs.finished(connection, self.name)
        return console.rows_of(self._client.servers.reader_url, view, columns, self.name, order)
