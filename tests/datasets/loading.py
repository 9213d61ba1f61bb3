"""Loading small files, and reading back what was stored."""

from itertools import count

import pytest

from wayfold import WayfoldError

NUMBERS = count(1)
NOON = 1_741_867_200  # 2025-03-13T12:00:00Z
CLEAN = """id,time,lon,lat,kind
Zoë,2025-03-13T12:00:00Z,11.575,48.137,van
Zoë,2025-03-13T12:01:00Z,11.577,48.138,van
007,2025-03-13T12:00:00Z,-3.5,40.25,bus
"""
CLEAN_POINTS = [("007", NOON, -3.5, 40.25), ("Zoë", NOON, 11.575, 48.137), ("Zoë", NOON + 60, 11.577, 48.138)]


def new_name():
    return f"loaded_{next(NUMBERS)}"


class Loader:
    def __init__(self, db, folder):
        self.db, self.folder = db, folder

    def write(self, content, file="tracks.csv"):
        path = self.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def __call__(self, data, file="tracks.csv", name=None, **options):
        """Load text or bytes as a file, or anything else as it is."""
        data = self.write(data, file) if isinstance(data, str | bytes) else data
        return self.db.ingest(data, name or new_name(), **options)

    def refusal(self, data, file="tracks.csv", **options):
        """The message of a load that fails, and leaves no dataset."""
        name = new_name()
        with pytest.raises(WayfoldError) as error:
            self(data, file, name, **options)
        assert name not in [dataset.name for dataset in self.db.datasets()]
        return str(error.value)

    def rows(self, made, columns, view, order):
        return self.db.sql(
            f"SELECT {columns} FROM {view} WHERE dataset = '{made.name}' ORDER BY {order}"
        ).rows()

    def points(self, made):
        return self.rows(made, "trajectory, t, x, y", "points", "trajectory, seq")

    def trajectories(self, made, columns="trajectory, points"):
        return self.rows(made, columns, "trajectories", "trajectory")

    def rejected(self, made):
        return self.rows(made, "line, reason", "rejected_rows", "file, line")

    def content_hash(self, made):
        return next(dataset.content_hash for dataset in self.db.datasets() if dataset.name == made.name)


@pytest.fixture
def load(db, tmp_path):
    return Loader(db, tmp_path)
