import pytest

# Trajectories, points and rows read.
COUNTS = {
    "gps/ais_new_york_hour.csv": (295, 8_687, 8_689),
    "gps/ais_new_york_week.csv.gz": (513, 172_679, 172_679),
    "gps/atlantic_storms.csv": (1_813, 49_085, 49_085),
    "gps/chicago_shuttles.zip": (889, 118_360, 118_360),
    "gps/flights_switzerland.json.gz": (1_243, 139_098, 139_098),
    "gps/liverpool_buses.csv": (16, 1_533, 1_533),
    "gps/movebank_bats.csv": (8, 9_873, 9_873),
    "gps/movebank_seabirds.csv": (123, 9_726, 17_289),
    "gps/porto_taxis.csv": (1_497, 71_697, 71_700),
    "formats/201910.en-movingpoint.json": (1, 59, 59),
    "formats/201910.en-trajectory.json": (1, 59, 59),
    "formats/movingfeatures_collection.json": (2, 37, 37),
    "formats/aisdk_header.csv": (126, 128, 138),
    "formats/boat-positions.csv": (256, 22_074, 22_287),
    "formats/cerknicko-without-times.gpx": (7, 296, 296),
    "formats/korita-zbevnica.gpx": (2, 513, 871),
    "formats/route.gpx": (1, 55, 55),
    "formats/track-with-empty-segment.gpx": (1, 9, 9),
    "formats/gxmultitrack.kml": (2, 26, 26),
    "formats/linestring.kml": (2, 4, 4),
    "formats/storms_xyzm_feature.shp": (71, 2_135, 2_135),
    "segments/deer_1995.tra": (32, 20_065, 20_065),
    "segments/elk_1993.tra": (33, 47_204, 47_204),
    "segments/hurricane1950_2006.tra": (608, 18_951, 18_951),
    "labelled/cross.mat": (1_900, 24_420, 24_420),
    "labelled/traffic.csv": (300, 15_000, 15_000),
    "classes/animals.csv": (102, 14_990, 14_990),
    "classes/hurricanes.csv": (135, 5_685, 5_685),
}


@pytest.mark.parametrize("file", COUNTS)
def test_a_public_file_loads_with_the_right_counts_and_survives_an_export(db, load, data, tmp_path, file):
    made = load(data / file, **({"columns": "x,y,t", "crs": "EPSG:32616"} if "chicago" in file else {}))
    assert (made.trajectories, made.points, made.rows_read) == COUNTS[file]
    assert len(load.rejected(made)) == made.rows_read - made.points
    path = tmp_path / f"out.{['csv', 'geojson', 'gpkg', 'parquet'][list(COUNTS).index(file) % 4]}"
    db.export(made.name, path)
    again = load(path)
    assert load.content_hash(again) == load.content_hash(made)
    assert load.trajectories(again, "attributes::jsonb") == load.trajectories(made, "attributes::jsonb")


def test_the_busiest_lane_of_new_york_harbour_is_the_staten_island_ferry(db, load, data, name):
    made = db.prepare(load(data / "gps/ais_new_york_week.csv.gz").name, name, trips=True)
    lane = load.rows(
        made, "ST_XMin(geom), ST_YMin(geom), ST_XMax(geom), ST_YMax(geom)", "origin_destination", "trips DESC"
    )[0]
    assert lane == pytest.approx((-74.072, 40.644, -74.013, 40.701), abs=0.002)
