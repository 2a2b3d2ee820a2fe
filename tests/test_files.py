"""However a table is saved, it reads as the clean one does, or the message says why not."""

import re
import zipfile
from dataclasses import fields

import pytest

from planner.base.errors import FeedError, InputError, PlannerError
from planner.feeds.files import Source
from planner.feeds.gtfs.schedule import read_schedule

FEED = {
    "agency": "agency_id,agency_name,agency_timezone\nA,Société des Transports,Europe/Helsinki\n",
    "routes": "route_id,agency_id,route_short_name,route_type\nR,A,Côte,3\nNA,A,2,0\n",
    "stops": "stop_id,stop_name,stop_lat,stop_lon\n007,Töölö,60.1,24.9\n7,Itäkeskus,60.2,24.9\nNA,Käpylä,60.3,24.9\n",
    "trips": "route_id,service_id,trip_id,shape_id\nR,W,t,s\nNA,W,u,s\n",
    "stop_times": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
    "t,08:05:00,08:05:00,007,1\nt,08:15:00,08:16:00,7,2\nu,09:00:00,09:00:00,7,1\nu,25:10:00,25:10:00,NA,2\n",
    "calendar": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n"
    "W,1,1,1,1,1,0,0,20260304,20261231\n",
    "calendar_dates": "service_id,date,exception_type\nW,20260501,2\n",
    "frequencies": "trip_id,start_time,end_time,headway_secs\nt,08:00:00,09:00:00,600\n",
    "transfers": "from_stop_id,to_stop_id,transfer_type,min_transfer_time\n007,7,2,120\n",
    "shapes": "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence\ns,60.1,24.9,1\ns,60.2,24.9,2\n",
    "translations": "table_name,field_name,language,translation,record_id\nstops,stop_name,sv,Tölö,007\n",
    "feed_info": "feed_publisher_name,feed_version\nHämeenlinna,v1\n",
}


def zipped(path, name="{}.txt", **changes):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for table, text in (FEED | changes).items():
            if text is not None:
                archive.writestr(name.format(table), text)
    return path


def read(path, encoding=None):
    return read_schedule([Source("feed", path, path.name)], encoding)


def content(schedule):
    no_frames = ("feeds", "problems", "tariffs", "translated", "on_demand")
    names = [field.name for field in fields(schedule) if field.name not in no_frames]
    about = [schedule.feeds[0][key] for key in ("publisher", "version")]
    return {name: getattr(schedule, name).to_csv(index=False) for name in names} | {
        "about": about,
        "tariffs": schedule.tariffs,
        "translated": schedule.translated,
    }


@pytest.fixture
def feed(tmp_path):
    return tmp_path / "feed.zip"


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return content(read(zipped(tmp_path_factory.mktemp("clean") / "feed.zip")))


def rows(change):
    return lambda text: text.partition("\n")[0] + "\n" + change(text.partition("\n")[2])


def quoted(text):
    return re.sub(r"[^,\n]+", r'"\g<0>"', text)


FORMS = {
    **{code: lambda t, code=code: t.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")},
    "cp1252": lambda t: t.encode("cp1252"),
    "two BOMs": lambda t: "\ufeff\ufeff" + t,
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CRCRLF": lambda t: t.replace("\n", "\r\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "DOS end mark": lambda t: t + "\x1a",
    "NUL padding": lambda t: t + "\0" * 40,
    "upper-case header": lambda t: re.sub(".+", lambda m: m[0].upper(), t, count=1),
    "padded": lambda t: t.replace(",", " ,\xa0\t").replace("\n", " \n "),
    "quoted": quoted,
    "quoted and padded": lambda t: quoted(t).replace(",", " , "),
    "blank rows": lambda t: "\n" + t.replace("\n", "\n\n \t\n,,\n" + "," * 12 + "\n"),
    "comma after the header": lambda t: t.replace("\n", ",\n", 1),
    "comma after rows": rows(lambda t: t.replace("\n", ",\n")),
    "commas after all": lambda t: t.replace("\n", ",,\n"),
    "short rows": lambda t: t.replace("\n", ",note\n", 1),
    "comma in a column's name": lambda t: '"a, b",' + t.replace("\n", "\nx,").removesuffix("x,"),
    "semicolons": lambda t: t.replace(",", ";").replace(".", ","),
    "tabs": lambda t: t.replace(",", "\t").replace(".", ","),
    "sep line": lambda t: "sep=;\n" + t.replace(",", ";"),
    "title": lambda t: 'Export, 12" wide\n\n' + t,
    "short times": lambda t: re.sub(r"\b0?(\d+:\d\d):00", r"\1", t),
    "dashed dates": lambda t: re.sub(r"(2026)(\d\d)(\d\d)", r"\1-\2-\3", t),
    "floats": lambda t: re.sub(r",([0-3]|\d{3,}0)(?=\n)", r",\1.0", t),
    "a reference as a float": lambda t: t.replace("007,7,2", "007,7.0,2"),
    "full-width digits": lambda t: t.replace("60.1", "６０.１").replace("08:15", "０８：１５"),
    "duplicate rows": rows(lambda t: t + t),
    "file twice over": lambda t: t + t,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_table_reads_the_same(form, feed, clean):
    assert content(read(zipped(feed, **{table: FORMS[form](text) for table, text in FEED.items()}))) == clean


@pytest.mark.parametrize("name", ["gtfs/{}.txt", "a\\b\\{}.txt", "{}.CSV", "{}.txt.txt", "../../{}.txt", "/{}.txt"])
def test_member_names(name, feed, clean):
    with zipfile.ZipFile(zipped(feed, name), "a") as archive:
        archive.writestr("__MACOSX/._stop_times.txt", b"\0\5\26\7")
    assert content(read(feed)) == clean
    assert list(feed.parent.iterdir()) == [feed]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Hôtel de Ville", "Gare de l’Est", "Château d’Eau"]),
        ("cp1252", ["München Süd", "Straße", "Rathaus"]),
        ("cp1252", ["Plaza de España", "Estación", "Centro"]),
        ("cp1252", ["München", "Köln", "Bonn"]),
        ("gbk", ["北京西站", "天安门东", "王府井"]),
        ("cp949", ["서울역", "강남", "시청"]),
        ("cp1250", ["Łódź Główna", "Świętokrzyska", "Dworzec Gdański"]),
        ("cp1251", ["Центральный вокзал", "Улица Ленина", "Площадь Победы"]),
        ("shift_jis", ["東京駅前", "新宿三丁目", "さくら通り"]),
        ("utf-16-le", ["東京駅前", "新宿三丁目", "さくら通り"]),
    ],
)
def test_code_pages(encoding, names, feed):
    stops = "stop_id,stop_name\n007,{}\n7,{}\nNA,{}\n".format(*names)
    assert list(read(zipped(feed, stops=stops.encode(encoding))).stops["name"]) == names


def test_a_named_encoding_applies_only_to_files_that_are_not_unicode(feed):
    schedule = read(zipped(feed, stops=FEED["stops"].encode("cp850")), "cp850")
    assert (schedule.stops["name"][0], schedule.lines["short_name"][0]) == ("Töölö", "Côte")
    assert list(map(str, schedule.problems)) == [
        "1 x file that is not Unicode, read as cp850 (stops.txt line 2: stop_name 'Töölö')"
    ]
    with pytest.raises(FeedError, match="stops.txt is not ascii throughout"):
        read(feed, "ascii")


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding(name, feed):
    with pytest.raises(InputError, match=f"no text encoding named '{name}'"):
        read(zipped(feed), name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_a_file_that_leaves_ascii_late(encoding, feed, monkeypatch):
    monkeypatch.setattr("planner.feeds.gtfs.reader._SAMPLE_BYTES", 300)
    stops = f"stop_id,stop_name\n007,Bonn\n7,{'Essen' * 100}\nNA,München\n"
    assert read(zipped(feed, stops=stops.encode(encoding))).stops["name"].iloc[-1] == "München"


@pytest.mark.parametrize(
    ("columns", "row", "others", "kind"),
    [
        ("trip_headsign,block_id", "North,Gate,b", "x,b", "text beyond the last column"),
        ("trip_headsign,block_id,", "North,Gate,b", "x,b,", "text beyond the last column"),
        ("trip_headsign,block_id", "North,Gate,", "x,", "row with too few or too many values"),
        ("trip_headsign,block_id", "b", "x,b", "row with too few or too many values"),
    ],
)
def test_a_row_that_may_be_shifted_is_counted(columns, row, others, kind, feed):
    trips = f"route_id,service_id,trip_id,{columns}\nR,W,t,{others}\nNA,W,u,{row}\n"
    (problem,) = read(zipped(feed, trips=trips)).problems
    assert (problem.kind.startswith(kind), problem.count, problem.line) == (True, 1, 3)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ('Pier 12" gate', 'Pier 12" gate'),
        ('"Say ""hi"", all"', 'Say "hi", all'),
        (' "Say ""hi"""', 'Say "hi"'),
        (' "North, Gate"', "North, Gate"),
        ('"North\nGate"', "North Gate"),
    ],
)
def test_quotes(written, name, feed):
    stops = read(zipped(feed, stops=FEED["stops"].replace("Töölö", written))).stops
    assert list(stops["name"]) == [name, "Itäkeskus", "Käpylä"]


@pytest.mark.parametrize("text", ["", "\ufeff", "trip_id,start_time,end_time,headway_secs", "trip_id\r\n\r\n"])
def test_a_table_with_no_rows(text, feed):
    assert read(zipped(feed, frequencies=text)).frequencies.empty


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        ("calendar", "20260304", "04/03/2026", "line 2: start_date '04/03/2026' is not a date with the year first"),
        ("frequencies", "600", "1.200", "line 2: headway_secs '1.200' is not a whole number"),
        ("stops", "60.2,24.9", "60,2,24,9", "line 3: 6 values under 4 columns"),
        ("stops", "Itäkeskus", "Itä,keskus", "line 3: 5 values under 4 columns"),
        ("stops", "stop_lon", "stop_lat", "line 1: there are two columns named stop_lat"),
        ("stop_times", "NA,2", "NA,99999999999999999999", "line 5: stop_sequence '9+' is past"),
        ("trips", "service_id", "service", "line 1: the header has no column service_id"),
        ("agency", "Europe/Helsinki", "Europe", "line 2: agency_timezone 'Europe' is not a time zone"),
    ],
)
def test_refusals_name_file_line_and_cause(table, old, new, message, feed):
    with pytest.raises(PlannerError, match=f"{table}.txt {message}"):
        read(zipped(feed, **{table: FEED[table].replace(old, new)}))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-200], "cut short"),
        (lambda data: data[:50] + bytes(20) + data[70:], "Cannot read"),
        (lambda data: re.sub(rb"(?s)(PK\x01\x02.{4})\x00", lambda m: m[1] + b"\x01", data), "password"),
    ],
)
def test_damaged_zips(damage, message, feed):
    feed.write_bytes(damage(zipped(feed).read_bytes()))
    with pytest.raises(FeedError, match=message):
        read(feed)


def test_a_file_of_many_blocks_reads_as_one(tmp_path, monkeypatch):
    """Each group of blocks has few values, and the whole column more than a byte can number."""
    rows = [
        f"{trip},{time},{time},{('007', '7', 'NA')[call % 3]},{call}\n"
        for trip, start in (("t", 6), ("u", 9))  # at 10:00 the times get longer
        for call in range(900)
        for time in [f"{start + call // 360}:{call // 6 % 60:02}:{call % 6}0"]
    ]
    path = zipped(tmp_path / "feed.zip", stop_times=FEED["stop_times"].splitlines(True)[0] + "".join(rows))
    whole = read(path).calls
    monkeypatch.setattr("planner.feeds.gtfs.reader._BLOCK_BYTES", 512)
    assert read(path).calls.equals(whole)
    assert whole["arrival"].tolist() == [hour * 3600 + 10 * call for hour in (6, 9) for call in range(900)]


def test_packed_data_that_cannot_be_unpacked_is_an_error_about_the_feed(tmp_path):
    content = bytearray(zipped(tmp_path / "feed.zip").read_bytes())
    content[content.index(b"stop_times.txt") + len("stop_times.txt")] |= 0b110  # a kind of block that does not exist
    (tmp_path / "feed.zip").write_bytes(content)
    with pytest.raises(FeedError, match=r"Cannot read feed\.zip"):
        read(tmp_path / "feed.zip")
