import io
import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import geopandas
import numpy as np
import pandas as pd
import polars as pl
import psycopg
import pytest
import scipy.io
import xlsxwriter

from tests.datasets.loading import CLEAN, CLEAN_POINTS, NOON

TEXTS = pl.read_csv(io.StringIO(CLEAN), schema_overrides={"id": pl.String})
TYPED = TEXTS.with_columns(pl.col("time").str.to_datetime(time_zone="UTC"))


def located(frame, crs=4326):
    points = geopandas.points_from_xy(frame["lon"], frame["lat"], crs=4326)
    return geopandas.GeoDataFrame(frame.drop("lon", "lat").to_pandas(), geometry=points).to_crs(crs)


def workbook(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write(0, 0, "From the fleet office")
        sheet = book.add_worksheet("Fixes")
        sheet.write(1, 1, "March")
        TYPED.with_columns(pl.col("time").dt.replace_time_zone(None)).write_excel(
            book, sheet, position=(3, 1)
        )


WRITERS = {
    "a.xlsx": workbook,
    "a.json": TEXTS.write_json,
    "wrapped.json": lambda path: path.write_text(
        json.dumps({"count": 3, "data": TEXTS.to_dicts()}, indent=2)
    ),
    "nested.json": TEXTS.select("id", "time", "kind", position=pl.struct("lat", "lon")).write_json,
    "a.jsonl": TEXTS.write_ndjson,
    "lines.json": TEXTS.write_ndjson,
    "a.parquet": TYPED.write_parquet,
    "geo.parquet": lambda path: located(TYPED).to_parquet(path),
    "arrow.parquet": lambda path: located(TYPED).to_parquet(path, geometry_encoding="geoarrow"),
    "a.geojson": lambda path: located(TEXTS).to_file(path),
    "a.gpkg": lambda path: located(TYPED).to_file(path),
    "a.shp": lambda path: located(TEXTS).to_file(path),
}


@pytest.mark.parametrize("file", WRITERS)
def test_every_format_gives_the_same_points(load, tmp_path, file):
    WRITERS[file](tmp_path / file)
    made = load(tmp_path / file)
    assert made.geographic
    assert load.points(made) == CLEAN_POINTS
    assert load.trajectories(made, "attributes->>'kind'") == [("bus",), ("van",)]


@pytest.mark.parametrize("file", ["a.gpkg", "a.shp", "a.geojson", "a.parquet"])
def test_a_files_own_projection_is_converted(load, tmp_path, file):
    frame = located(TEXTS, 3857)
    (frame.to_parquet if "parquet" in file else frame.to_file)(tmp_path / file)
    assert load(tmp_path / file).extent == pytest.approx([-3.5, 40.25, 11.577, 48.138])


@pytest.mark.parametrize(
    "file",
    [
        "a.xlsx",
        "a.json",
        "a.jsonl",
        "a.parquet",
        "a.gpkg",
        "a.shp",
        "a.gpx",
        "a.kml",
        "a.mat",
        "a.tra",
        "a.zip",
    ],
)
def test_a_damaged_file_is_refused_by_name(load, file):
    assert file in load.refusal("{this is not that <format", file)


@pytest.mark.filterwarnings("ignore:::movingpandas")
def test_frames_from_every_library(load):
    import movingpandas

    moving = movingpandas.TrajectoryCollection(
        located(TYPED[:2].with_columns(pl.col("time").dt.convert_time_zone("Asia/Tokyo"))), "id", t="time"
    )
    for frame in (
        TYPED,
        TYPED.lazy(),
        TEXTS.to_pandas(),
        TYPED.to_pandas().set_index(["id", "time"]),
        located(TYPED),
    ):
        assert load.points(load(frame)) == CLEAN_POINTS
    assert load.points(load(moving)) == load.points(load(moving.trajectories[0])) == CLEAN_POINTS[1:]
    odd = TEXTS.to_pandas().assign(
        mixed=[1, "a", None], month=pd.period_range("2025-01", periods=3), lists=[[1]] * 3
    )
    assert load.points(load(odd)) == CLEAN_POINTS
    assert "cannot be loaded" in load.refusal(42)


def test_a_table_or_a_query_in_another_database(db, load):
    address = db.servers.owner_url
    with psycopg.connect(address) as connection:
        connection.execute('CREATE TABLE public."Old trips" (id text, geom geometry)')
        connection.execute(
            f"INSERT INTO public.\"Old trips\" VALUES ('a', 'SRID=4326;LINESTRING M (1 2 {NOON}, 3 4 {NOON + 5})')"
        )
    try:
        assert load.points(load([address], table="public.Old trips")) == [
            ("a", NOON, 1, 2),
            ("a", NOON + 5, 3, 4),
        ]
        made = load(
            [address],
            query='SELECT id, now() AS time, ST_Transform(ST_EndPoint(geom), 3857) AS geom FROM "Old trips";',
        )
        assert made.extent == pytest.approx([3, 4, 3, 4])
        assert "read-only" in load.refusal([address], query='DELETE FROM "Old trips" RETURNING *')
        assert "postgresql://" not in str(db.sql("SELECT source::text FROM datasets").rows())
    finally:
        with psycopg.connect(address) as connection:
            connection.execute('DROP TABLE public."Old trips"')


def test_a_workbook_with_the_date_and_the_clock_apart(load, tmp_path):
    apart = TYPED.with_columns(pl.col("time").dt.time(), date=pl.col("time").dt.date())
    apart.write_excel(tmp_path / "a.xlsx")
    assert load.points(load(tmp_path / "a.xlsx")) == load.points(load(apart)) == CLEAN_POINTS


def test_a_stray_cell_far_out_on_a_sheet_is_refused(load, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        TEXTS.write_excel(book, sheet := book.add_worksheet())
        sheet.write("XFD1048576", "oops")
    assert "column XFD and row 1,048,576" in load.refusal(tmp_path / "a.xlsx")


def test_a_damaged_line_of_json_is_rejected(load):
    made = load(TEXTS.write_ndjson() + '\n{"id": "007", "ti', "log.jsonl")
    assert load.points(made) == CLEAN_POINTS
    assert load.rejected(made) == [(5, "not a JSON record")]


def test_json_as_python_writes_it(load):
    records = [{"id": "NaN", "x": 1, "y": 2}, {"id": "NaN", "x": float("nan"), "y": 2}]
    records += [{"id": 10**20 + i, "x": 1, "y": 2} for i in range(2)]
    made = load(json.dumps(records), "log.jsonl")
    assert load.trajectories(made) == [("100000000000000000000", 1), ("100000000000000000001", 1), ("NaN", 1)]
    assert load.rejected(made) == [(2, "no position")]


def test_moving_features_in_both_of_their_forms(load):
    times, line = ["2025-03-13T12:00:00Z", "2025-03-13T12:01:00Z"], [[1, 2], [3, 4]]
    prism = {
        "type": "Feature",
        "temporalGeometry": {"type": "MovingPoint", "datetimes": times, "coordinates": line},
    }
    path = {
        "type": "Feature",
        "properties": {"datetimes": times},
        "geometry": {"type": "LineString", "coordinates": line},
    }
    for feature in (prism, path):
        assert load.points(load(json.dumps(feature), "storm.json")) == [
            ("storm", NOON, 1, 2),
            ("storm", NOON + 60, 3, 4),
        ]
    path["properties"]["datetimes"] = times[:1]
    assert "not as many times as points" in load.refusal(json.dumps(path), "storm.json")


def gpx(*tracks):
    def point(i, timed):
        return f'<trkpt lon="{i}" lat="5">' + f"<time>2025-03-13T12:00:0{i}Z</time>" * timed + "</trkpt>"

    body = "".join(
        f"<trk><name>Run</name><trkseg/><trkseg>{''.join(point(i, timed) for i in range(n))}</trkseg></trk>"
        for n, timed in tracks
    )
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><wpt lon="9" lat="9"/>{body}</gpx>'


def test_gpx_tracks_keep_their_times_unless_most_have_none(load):
    assert load.points(load(gpx((2, True)), "run.gpx")) == [("run", NOON, 0, 5), ("run", NOON + 1, 1, 5)]
    mostly = load(gpx((3, True), (1, False)), "run.gpx")
    assert (mostly.times, mostly.points, load.rejected(mostly)) == ("absolute", 3, [(4, "no time")])
    hardly = load(gpx((1, True), (3, False)), "run.gpx")
    assert (hardly.times, load.trajectories(hardly)) == ("absent", [("run/1", 1), ("run/2", 3)])


def test_kml_tracks_and_lines(load):
    kml = '<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"><Placemark>{}</Placemark></kml>'
    track = "<gx:Track><when>2025-03-13T12:00:00Z</when><gx:coord>1 2 0</gx:coord></gx:Track>"
    assert load.points(load(kml.format(track), "a.kml")) == [("a", NOON, 1, 2)]
    line = "<LineString><coordinates>1,2,0\n 3, 4</coordinates></LineString>"
    assert load.points(load(kml.format(line), "a.kml")) == [("a", None, 1, 2), ("a", None, 3, 4)]


def test_geolife_folders_name_the_person(load, tmp_path):
    plt = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,My Track,0,0,2,8421376\n0\n"
    for user in ("000", "001"):
        load.write(
            plt + "39.9,116.3,0,492,45729.5,2025-03-13,12:00:00\n", f"Data/{user}/Trajectory/20250313.plt"
        )
    load.write(
        "Start Time\tEnd Time\tMode\n2025/03/13 12:00:00\t2025/03/13 13:00:00\tbus\n", "Data/001/labels.txt"
    )
    made = load(tmp_path / "Data")
    assert load.trajectories(made, "trajectory, object") == [("000/20250313", "000"), ("001/20250313", "001")]
    assert load.points(made)[0][1:] == (NOON, 116.3, 39.9)


def test_traclus_and_cvrr_files(load, tmp_path):
    made = load("2\n2\n0 2 1 2 3 4\n1 3 5 6\n", "deer.tra")
    assert load.points(made) == [("0", None, 1, 2), ("0", None, 3, 4)]
    assert load.rejected(made) == [(4, "not as many coordinates as announced")]
    cells = np.empty(2, object)
    cells[:] = [np.array([[1, 3], [2, 4]]), np.array([[5], [6]])]
    scipy.io.savemat(tmp_path / "a.mat", {"tracks": cells, "truth": [7.0, 8.0]})
    assert load.trajectories(load(tmp_path / "a.mat"), "trajectory, points, label") == [
        ("1", 2, "7"),
        ("2", 1, "8"),
    ]
    assert [row[0] for row in load.trajectories(load([tmp_path / "a.mat", tmp_path / "deer.tra"]))] == [
        "a/1",
        "a/2",
        "deer/0",
    ]


def test_a_file_cannot_make_wayfold_read_another_file_or_an_address(load, tmp_path):
    asked = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    secret = load.write(CLEAN, "secret.csv")
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        source = f"<SrcDataSource>{secret}</SrcDataSource>"
        layer = f'<OGRVRTDataSource><OGRVRTLayer name="secret">{source}</OGRVRTLayer></OGRVRTDataSource>'
        for sidecar in ("v.shx", "v.dbf"):
            load.write("", sidecar)
        for file in ("v.gpkg", "v.shp", "v.geojson", "v.gpx", "v.kml"):
            assert file in load.refusal(layer, file)
        linked = {
            "type": "Point",
            "coordinates": [1, 2],
            "crs": {"type": "link", "properties": {"href": url}},
        }
        assert "--crs" in load.refusal(json.dumps(linked), "a.geojson")
        entity = f'<!DOCTYPE gpx [<!ENTITY s SYSTEM "file://{secret}">]>' + gpx((1, True)).replace(
            "Run", "&s;"
        )
        assert "entity" in load.refusal(entity, "a.gpx")
        assert "no rows" in load.refusal(
            f"<kml><NetworkLink><Link><href>{url}</href></Link></NetworkLink></kml>", "a.kml"
        )
        server.shutdown()
    assert not asked
    geo = {"primary_column": "g", "columns": {"g": {"crs": f"+proj=longlat +ellps=GRS80 +nadgrids={secret}"}}}
    pl.DataFrame({"g": ["POINT (1 2)"]}).write_parquet(
        tmp_path / "a.parquet", metadata={"geo": json.dumps(geo)}
    )
    assert "refers to another file" in load.refusal(tmp_path / "a.parquet")
    located(TYPED).to_file(tmp_path / "a.gpkg")
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as database:
        database.execute("CREATE VIRTUAL TABLE elsewhere USING fts5(text)")
    assert "virtual table" in load.refusal(tmp_path / "a.gpkg")
