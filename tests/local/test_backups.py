"""Backups, and the upgrade of a database that each released schema left behind."""

import json
import stat
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest
from sqlalchemy import text

from tests.conftest import Command, eventually, load, scratch_home
from tests.local.saved.save import summary
from wayfold import WayfoldError, connect
from wayfold.client.demo import as_frame
from wayfold.local import backups
from wayfold.store import schema, snapshots
from wayfold.store.database import open_engine
from wayfold.tracks.scenes import crossroads

SAVED = sorted((Path(__file__).parent / "saved").glob("*.wayfold"))


@pytest.fixture(scope="module")
def spare():
    with scratch_home() as path:
        yield connect(path)


@pytest.fixture
def new(spare):
    """A home that was never used, without the cost of starting one."""
    spare.upgrade()
    with as_owner(spare) as connection:
        connection.execute(text("DROP SCHEMA analytics, wayfold CASCADE"))
    return spare


@contextmanager
def as_owner(db):
    owner = open_engine(db.servers.owner_url)
    with owner.begin() as connection:
        yield connection
    owner.dispose()


def everything(db):
    """Each table's counters and a hash of its rows, and every constraint and trigger."""
    with as_owner(db) as connection:
        found = {}
        for table in snapshots.tables(connection):
            rows = f"SELECT md5(t::text) AS hash FROM {table.name} t"
            if table.name == "audit_log":
                rows += " WHERE action NOT IN ('backup', 'recover')"
                table.counters.clear()
            found[table.name] = table.counters, sorted(connection.scalars(text(rows)))
        rules = """
            SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'wayfold'::regnamespace
            UNION ALL SELECT pg_get_triggerdef(oid) || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
        """
        return found, sorted(connection.scalars(text(rules)))


def rewritten(source, target, change):
    with ZipFile(source) as old, ZipFile(target, "w") as archive:
        for name in old.namelist():
            archive.writestr(name, change(name, old.read(name)))
    return target


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_released_database_is_backed_up_and_migrated_and_its_runs_live_on(new, path):
    new.restore_backup(path, upgrade=False)
    expected = json.loads(path.with_suffix(".json").read_text())
    with new.engine.connect() as connection:
        assert schema.stored_revision(connection) == schema.needed_revision()
        assert {view: summary(connection, view, one["columns"]) for view, one in expected.items()} == expected
    if path.stem != schema.needed_revision():
        before = backups.describe(new.home.backups / f"schema-{path.stem}.wayfold")
        assert (before.revision, before.runs) == (path.stem, backups.describe(path).runs)
        assert new.audit("schema")[0].details == {"before": path.stem, "after": schema.needed_revision()}

    trial, cut, branch, kept = new.runs("cars")[:4]
    assert [run.kind for run in (trial, cut, branch, kept)] == ["trial", "cut", "branch", "branch"]
    later = branch.cut(clusters=3).branch(2, (4, 5))
    assert (later.name, later.metrics["clusters"], len(later.merges())) == ("IB-7", 3, 23)
    for run in (later, cut, kept):
        found = new.verify(run, alone=run is not later)
        assert found.matches, [(check.run, check.differences) for check in found.checks]
    assert trial.name in new.report(trial)
    assert new.restore("mistake", "IB-5") and new.show("IB-5").dataset_version == 2


def test_nothing_of_a_replaced_database_is_remembered(new):
    """Both give their first dataset, run and densities the same names and keys, and the worker stays up."""
    for seed, size in enumerate((24, 36)):
        new.ingest(as_frame(crossroads(size, seed)), name="cars")
        new._services.start_worker(new.engine)  # Starting it on demand would use up a key.
        trial = new.run("ib", "cars")
        cut = trial.cut(clusters=size - 1)
        assert (trial.id, sum(one.size for one in cut.clusters().clusters)) == (1, size)
        assert trial.step(size - 1).clusters == 1
        assert new.verify(cut).matches
        with as_owner(new) as connection:
            connection.execute(text("DROP SCHEMA analytics, wayfold CASCADE"))


def test_a_restore_gives_back_everything(db, wayfold, trial, new, name, tmp_path):
    token = db.create_token(name, "analyst")
    db.delete(load(db, crossroads(12)))
    db.wait(db.runs())
    saved = wayfold.json("backup", tmp_path)
    assert stat.S_IMODE(Path(saved["path"]).stat().st_mode) == 0o600
    assert "give --from" in Command(new.home.path).fails("restore", saved["path"])
    new._services.start_worker(new.engine)  # It reads the tables every second, also as they are replaced.
    assert Command(new.home.path).json("restore", "--from", saved["path"]) == saved
    eventually(lambda: len(new.workers().processes) == 3)
    assert everything(new) == everything(db)
    assert new.tokens()[-1].name == token.name
    assert new.show(trial.name).assignments().equals(trial.assignments())
    with pytest.raises(WayfoldError, match="never replaces data"):
        new.restore_backup(SAVED[0])
    assert "--overwrite" in wayfold.fails("backup", saved["path"])


def test_a_backup_sees_one_moment(db, name, tmp_path):
    def meanwhile(*_):
        if not db.audit(name):
            db.create_token(name)

    backups.save(db.engine, tmp_path / "moment.wayfold", progress=meanwhile)
    with ZipFile(tmp_path / "moment.wayfold") as archive:
        assert db.audit(name) and name.encode() not in archive.read("tables/tokens.copy")


def test_a_damaged_or_newer_backup_is_refused_and_changes_nothing(new, tmp_path):
    whole, other = SAVED[0].read_bytes(), tmp_path / "other.wayfold"
    with ZipFile(SAVED[0]) as archive:
        inside = archive.getinfo("tables/trajectories.copy").header_offset + 2000
    for content, message in (
        (whole[:-100], "not a whole backup"),
        (whole[:inside] + bytes(8) + whole[inside + 8 :], "is damaged, so nothing was restored"),
    ):
        other.write_bytes(content)
        with pytest.raises(WayfoldError, match=message):
            new.restore_backup(other)
    rewritten(SAVED[0], other, lambda _, data: data.replace(b'"revision":"0', b'"revision":"9'))
    with pytest.raises(WayfoldError, match="Install the newer Wayfold"):
        new.restore_backup(other)
    assert (new.datasets(), new.audit()) == ([], [])


def test_without_a_backup_nothing_is_migrated(new):
    new.restore_backup(SAVED[0], upgrade=False)
    blocked = new.home.backups / f"schema-{SAVED[0].stem}.wayfold"
    blocked.unlink(missing_ok=True)
    blocked.mkdir(parents=True)
    with pytest.raises(WayfoldError, match="not migrated, because it could not be backed up"):
        new.datasets()
    blocked.rmdir()
    with as_owner(new) as connection:
        assert schema.stored_revision(connection) == SAVED[0].stem


def test_a_backup_moves_to_a_server_where_wayfold_is_no_superuser(spare, tmp_path):
    spare.upgrade()
    urls = spare.servers
    with psycopg.connect(urls.owner_url, autocommit=True) as server:
        server.execute("CREATE DATABASE theirs OWNER wayfold_app")
    with psycopg.connect(urls.owner_url, dbname="theirs") as database:
        database.execute("CREATE EXTENSION postgis")
    named = {
        f"WAYFOLD_{name.upper()}_URL": getattr(urls, f"{name}_url")
        for name in ("database", "reader", "broker")
    }
    command = Command(
        tmp_path, **{name: url.replace("@/wayfold?", "@/theirs?") for name, url in named.items()}
    )
    command("restore", "--from", SAVED[0])
    assert command("sql", "SELECT count(*) FROM merges WHERE run = 'IB-2'") == "count\n23\n"
    assert command.json("backup", tmp_path)["revision"] == schema.needed_revision()


def test_a_newer_database_is_refused_and_its_services_are_left_running(new, monkeypatch):
    new.upgrade()
    running = new.status().services
    monkeypatch.setattr(schema, "needed_revision", lambda: "0003")
    monkeypatch.setattr("wayfold.local.services.code_version", lambda: "0.0.1")
    with pytest.raises(WayfoldError, match="from a newer Wayfold than this one, which knows 0003"):
        new.datasets()
    assert new.status().services == running
