import csv
import io
import json

import geopandas
import pytest

from tests.datasets.loading import CLEAN
from wayfold import WayfoldError
from wayfold.datasets import stored

FILES = ["out.csv", "out.csv.gz", "out.geojson", "out.gpkg", "out.parquet", "out.mfjson"]
AWKWARD = '''trip_id,mmsi,when,e,n,label,=sum,code,draught,lat,date,afloat
=1+1,@a,{0},179.5,0.1,-x,''=1,007,1.5,4,2020-01-01,true
=1+1,@a,{1},-179.25,0.30000000000000004,-x,''=1,007,1.5,4,2020-01-01,true
=1+1,@a,{2},180,1,-x,''=1,007,1.5,4,2020-01-01,true
-5,b,{0},1e-7,-89,,"two
lines, ""quoted""",12,,,,false
Zoë,b,{0},1,1,7,,,-2,,,
Zoë,b,{1},3,1,7,,,-2,,,
Zoë,b,{1},2,1,7,,,-2,,,
'''
KINDS = {
    "geographic": (
        ["1851-06-25T00:00:00Z", "2025-03-13T12:00:00.123456Z", "2025-03-14T00:00:00Z"],
        "EPSG:4326",
        "when",
    ),
    "planar": ([-1, 0.1, 0.30000000000000004], "planar", "when"),
    "untimed": ([0, 1, 2], "EPSG:4326", "none"),
}


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("kind", KINDS)
def test_an_exported_dataset_loads_back_equal(db, load, tmp_path, monkeypatch, kind, file):
    times, crs, time = KINDS[kind]
    original = load(AWKWARD.format(*times), x="e", y="n", crs=crs, time=time)
    monkeypatch.setattr(stored, "PART_FIXES", 3)
    if (kind, file) == ("untimed", "out.mfjson"):
        with pytest.raises(WayfoldError, match="needs times"):
            db.export(original.name, tmp_path / file)
        assert [path.name for path in tmp_path.iterdir()] == ["tracks.csv"]
        return
    assert db.export(original.name, tmp_path / file).points == 7
    again = load(tmp_path / file)
    columns = "trajectory, object, label, attributes::text, geom::text, geom_planar::text"
    assert load.trajectories(again, columns) == load.trajectories(original, columns)
    assert (again.rows_read, again.times) == (7, original.times)
    assert load.content_hash(again) == load.content_hash(original)


def test_no_cell_of_a_csv_is_a_formula(db, load, tmp_path):
    db.export(load(AWKWARD.format(0, 1, 2), x="e", y="n", time="when").name, tmp_path / "out.csv")
    cells = {cell for row in csv.reader(io.StringIO((tmp_path / "out.csv").read_text())) for cell in row}
    assert {"'=1+1", "'@a", "'-x", "'=sum", "-5", "-179.25"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]


@pytest.mark.parametrize("file", ["out.geojson", "out.gpkg", "out.parquet"])
def test_other_programs_see_no_line_around_the_world(db, load, tmp_path, file):
    db.export(load("id,t,lon,lat\na,0,179.5,0\na,2,-179.5,2\n").name, tmp_path / file)
    frame = (geopandas.read_parquet if "parquet" in file else geopandas.read_file)(tmp_path / file)
    assert frame.geometry[0].wkt == "MULTILINESTRING ((179.5 0, 180 1), (-180 1, -179.5 2))"
    assert frame.crs.equals(4326, ignore_axis_order=True)


def test_a_run_exports_a_row_for_each_trajectory(db, wayfold, trial, tmp_path):
    expected = dict(trial.assignments().select("trajectory", "cluster").rows())
    rows = list(csv.DictReader(io.StringIO(wayfold("export", trial.name))))
    assert {row["trajectory"]: int(row["cluster"]) for row in rows} == expected
    assert list(rows[0]) == ["trajectory", "cluster", "object", "label", "outlier_score", "wkt"]
    assert rows[0]["wkt"].startswith("LINESTRING (")
    assert (
        wayfold.json("export", trial.name, "-o", tmp_path / "out.txt", "--format", "geojson")["trajectories"]
        == 120
    )
    features = json.loads((tmp_path / "out.txt").read_text())["features"]
    assert {one["properties"]["trajectory"]: one["properties"]["cluster"] for one in features} == expected


def test_a_reader_that_stops_early_causes_no_traceback(wayfold, load):
    process = wayfold.start("export", load("x,y\n" + "1,2\n" * 50_000).name)
    assert process.stdout.readline() == "trajectory,x,y,object,label\n"
    process.stdout.close()
    assert "Traceback" not in process.stderr.read()
    process.wait()


def test_an_existing_file_is_replaced_only_when_asked(db, load):
    path = load.write(CLEAN)
    name = load(path).name
    with pytest.raises(WayfoldError, match="--overwrite"):
        db.export(name, path)
    assert path.read_text() == CLEAN
    db.export(name, path, overwrite=True)
    assert path.read_text().startswith(
        "trajectory,time,lon,lat,object,label,kind\n007,2025-03-13T12:00:00Z,-3.5,40.25,"
    )


@pytest.mark.parametrize(
    ("file", "cause"), [("out.xyz", "does not tell its format"), ("no/out.csv", "cannot be written")]
)
def test_a_path_that_will_not_do_is_explained(db, junction, tmp_path, file, cause):
    with pytest.raises(WayfoldError, match=cause):
        db.export(junction, tmp_path / file)
