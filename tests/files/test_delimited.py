import gzip

import pytest

from tests.datasets.loading import CLEAN, CLEAN_POINTS, NOON
from wayfold.files import delimited

HEADER, *ROWS = CLEAN.splitlines()
SAVED = {
    "clean": CLEAN,
    "BOM and Windows line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "".join(f"  {line.replace(',', '    ')} \n" for line in CLEAN.splitlines()),
    "space after comma": CLEAN.replace(",", ", "),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "title rows": "sep=,\nFleet report, March\nlon and lat in degrees\n\n" + CLEAN,
    "empty rows": CLEAN.replace("van\n", "van\n\n,,,,\n  \n"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "quoted, with spaces": "".join('"' + line.replace(",", '", "') + '" \n' for line in CLEAN.splitlines()),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "other header": CLEAN.replace(HEADER, "ID ,Time (UTC),LONGITUDE [deg],Latitude [deg],kind"),
    "rows reversed": "\n".join([HEADER, *reversed(ROWS)]),
    "accent as its own character": CLEAN.replace("ë", "e\u0308", 1),
    "hemispheres": CLEAN.replace("-3.5,40.25", "3.5°W,40.25N"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_same_result_however_it_was_saved(load, way):
    made = load(SAVED[way])
    assert (made.rows_read, made.rows_rejected) == (3, 0)
    assert load.points(made) == CLEAN_POINTS
    assert load.trajectories(made, "attributes->>'kind'") == [("bus",), ("van",)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(load, encoding):
    assert "--encoding" in load.refusal(CLEAN.encode(encoding))
    assert load.points(load(CLEAN.encode(encoding), encoding=encoding)) == CLEAN_POINTS


def test_a_file_with_no_header_needs_its_columns_named(load):
    text = "1.5 2 0\n3 4.5 10\n"
    assert "--columns" in load.refusal(text, "walk.txt")
    assert "names 2 columns, but the rows of walk.txt have 3" in load.refusal(text, "walk.txt", columns="x,y")
    assert load.points(load(text, "walk.txt", columns="x,y,t")) == [("walk", 0, 1.5, 2), ("walk", 10, 3, 4.5)]


def test_named_columns_replace_a_header(load):
    assert (
        load.points(load(CLEAN.replace(HEADER, "a,b,c,d,e"), columns="id,time,lon,lat,kind")) == CLEAN_POINTS
    )


def test_lines_are_counted_through_titles_blanks_and_cells_of_several_lines(load, monkeypatch):
    text = 'Title\n\nid,t,x,y,note\na,0,1,1,"two\nlines"\n\na,1,?,1,12" pipe\na,2,2,2,,surplus\na,3,3,3,\na,4,4,4,\n'
    expected = [(7, "unreadable position"), (8, "more cells than columns")]
    assert load.rejected(load(text)) == expected
    for size in (1, 9, 20):
        monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", size)
        assert load.rejected(load(text)) == expected


def test_an_open_quotation_mark_does_not_swallow_the_rows_after_it(load):
    assert "line 3" in load.refusal('id,x,y\na,1,1\n"a,2,2\na,3,3\n')


@pytest.mark.parametrize(
    ("cells", "x"),
    [
        (['"1,234.5"', '"2,000"'], [1234.5, 2000]),
        (['"1.234,5"', "2.000"], [1234.5, 2000]),
        (["1 234.5", "1e3"], [1234.5, 1000]),
    ],
)
def test_grouped_digits(load, cells, x):
    made = load("x,y\n" + "".join(f"{cell},0\n" for cell in cells))
    assert [point[2] for point in load.points(made)] == x


def test_a_comma_that_could_mean_either_is_refused(load):
    text = 'x,y\n"1,234",0\n"5,678",1\n'
    assert "line 2, column x: 1,234 could be 1.234 or 1234" in load.refusal(text)
    assert load(text, decimal="comma").extent == [1.234, 0, 5.678, 1]
    assert load(text, decimal="point").extent == [1234, 0, 5678, 1]


@pytest.mark.parametrize(
    ("content", "file", "cause"),
    [
        ("", "tracks.csv", "is empty"),
        (HEADER, "tracks.csv", "no rows of data"),
        ("id,when,east,north\na,1,2,3\n", "tracks.csv", "Its columns are: id, when, east, north"),
        (gzip.compress(CLEAN.encode())[:-12], "tracks.csv.gz", "cannot be read"),
        (CLEAN, "tracks.docx", "not in a format"),
    ],
)
def test_what_is_no_table_of_tracks_is_refused_by_name(load, content, file, cause):
    message = load.refusal(content, file)
    assert file in message
    assert cause in message


def test_a_row_of_totals_is_no_trajectory(load):
    assert load.rejected(
        load("id,t,x,y\na,1\u202f000.5,1,1\na,2\u202f000,2,2\nTotal,3\u202f000.5,3,3\n")
    ) == [(4, "a row of totals")]


def test_any_text_may_name_a_column(load):
    made = load('id,x,y,*,^a.*$,"it\'s ""so""",,x\na,1,2,p,q,r,s,t\n')
    assert load.trajectories(
        made, "attributes->>'[*]', attributes->>'[^a.*$]', attributes->>'it''s \"so\"'"
    ) == [("p", "q", "r")]


def test_a_row_may_hold_a_whole_trajectory(load):
    wkt = load(
        'id,wkt\na,"LINESTRING (0 0, 1 1)"\nb,LINESTRING EMPTY\nc,"POLYGON ((0 0, 1 1, 1 0, 0 0))"\nd,POINT (5 6)\n'
    )
    assert load.points(wkt) == [("a", None, 0, 0), ("a", None, 1, 1), ("d", None, 5, 6)]
    assert load.rejected(wkt) == [(3, "no position"), (4, "unreadable position")]
    lists = (
        f'trip,start,polyline\na,{NOON},"[[8, 50], [8.1, 50], [8.2, 50]]"\nb,{NOON},"[[1,2],[3,4],[5,6.7"\n'
    )
    made = load(lists, interval="15s")
    assert made.geographic
    assert load.points(made) == [("a", NOON, 8, 50), ("a", NOON + 15, 8.1, 50), ("a", NOON + 30, 8.2, 50)]
    assert load.rejected(made) == [(3, "unreadable position")]
    assert "--interval" in load.refusal(lists, time="start")


def test_an_interval_that_is_known_from_the_columns_is_noted(load):
    taxis = f'TRIP_ID,TAXI_ID,TIMESTAMP,POLYLINE\na,1,{NOON},"[[8, 50], [8.1, 50]]"\n'
    assert any("15 s apart" in note for note in load(taxis).notes)
    assert not any("apart" in note for note in load(taxis, interval=20).notes)
