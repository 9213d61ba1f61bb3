"""Fills the home in WAYFOLD_HOME with a little of everything. It must work with each released version's code."""

import numpy as np
import polars as pl

import wayfold
from wayfold.client.demo import as_frame
from wayfold.runs.methods import METHODS
from wayfold.tracks.scenes import crossroads

db = wayfold.connect()
db.actor = "ana"
cars = as_frame(crossroads(36))
db.ingest(cars.filter(pl.col("id") < "24"), name="cars")
trial = db.run("ib", "cars", bins=8)
trial.cut(clusters=4)
second = trial.step(15).candidates[1]
trial.branch(15, (second.left_node, second.right_node))
trial.branch(1, (0, 1), preview=True).keep()
db.ingest(cars.filter(pl.col("id") >= "24"), name="cars", append=True)
db.delete(db.run("ib", "cars", bins=8, attribute="location").name)

# Two ferries that go to and fro across the antimeridian and rest at each end. One row has no position.
minutes = np.arange(120)
share = np.clip(1.5 * np.sin(minutes / 60 * 2 * np.pi), -1, 1)
ferries = pl.concat(
    pl.DataFrame(
        {
            "id": name,
            "time": 1_700_000_000 + 60 * minutes,
            "lon": (0.03 * share + 360) % 360 - 180,
            "lat": lat,
        }
    )
    for name, lat in (("Æsa", -16.8), ("Tui", -16.81))
)
ferries[7, "lon"] = None
db.ingest(ferries, name="ferries")
db.prepare("ferries", name="crossings", split_stops=True)
db.ingest(cars.head(30), name="mistake")
db.delete("mistake")

for method in [name for name in METHODS if name != "ib"]:
    db.run(method, "cars", **{"folds": 3} if method == "traclass" else {})
if hasattr(db, "create_token"):
    db.create_token("ben", "analyst")
    db.revoke_token("ben")
