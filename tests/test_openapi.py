"""The API's description is complete, and its examples work."""

import re
from urllib.parse import parse_qsl

import pytest

from planner import Planner
from planner.web import create_app
from tests.riverside import write_town
from tests.support import write_feed

STREET_RIDES = ("/api/cycle", "/api/drive")  # no example of these can work without a street map


def client_of(city):
    return create_app(city, tiles="none", time_limit=60).test_client()


def operations(client):
    return {path: item["get"] for path, item in client.get("/openapi.json").json["paths"].items()}


def filled_in(operation):
    """As a viewer sends its form: the examples, and every default."""
    values = {each["name"]: each.get("example", each["schema"].get("default")) for each in operation["parameters"]}
    return {name: value for name, value in values.items() if value is not None}


@pytest.fixture(scope="module")
def client(sample):
    return client_of(sample)


def test_every_schema_field_and_parameter_has_a_meaning(client):
    meanings = {}
    for name, schema in client.get("/openapi.json").json["components"]["schemas"].items():
        meanings[name] = schema.get("description")
        meanings |= {f"{name}.{field}": each.get("description") for field, each in schema["properties"].items()}
    for path, operation in operations(client).items():
        meanings[path] = operation["summary"]
        # What the description adds by itself, such as the bounds, is no meaning.
        for each in operation["parameters"]:
            meanings[f"{path}?{each['name']}"] = re.split(r" ?(From \d|Separated by)", each["description"])[0]
    assert {"Leg.from", "/api/route?modes"} <= meanings.keys()
    assert [name for name, meaning in meanings.items() if len((meaning or "").split()) < 2] == []


@pytest.mark.parametrize("feed", ["sample", "streets", "two feeds", "past"])
def test_every_example_works_on_the_feed_being_served(feed, request, tmp_path):
    if feed == "sample":
        city = request.getfixturevalue("sample")
    elif feed == "streets":
        town, streets = write_town(tmp_path)
        city = Planner.open(town, streets=streets)
    elif feed == "two feeds":
        city = Planner.open(*(write_feed(tmp_path / name, "1: A 9:00, B 9:10") for name in ("my_town", "other")))
    else:
        city = Planner.open(request.getfixturevalue("real_feed")("helsinki-hsl-2022-central"))
    client, answers = client_of(city), {}
    for path, operation in operations(client).items():
        reply = client.get(path, query_string=filled_in(operation))
        if path in STREET_RIDES and feed != "streets":
            assert reply.status_code == 400 and "need a street map" in reply.text, path
            continue
        assert reply.status_code == 200, (path, reply.text)
        answers[path] = reply.json
    assert [path for path in STREET_RIDES if path in answers and not answers[path]] == []
    lists = {"/api/route": "journeys", "/api/departures": "departures", "/api/v6/plan": "itineraries"}
    lists |= {"/api/stops": "stops", "/api/v6/stoptimes": "stopTimes", "/api/v6/one-to-all": "all"}
    assert [path for path, name in lists.items() if not answers[path][name]] == []
    assert [path for path, answer in answers.items() if answer == []] == []
    assert {answer["status"] for path, answer in answers.items() if "/solve/" in path} == {"solved"}


def test_every_error_comes_about_as_described(client):
    tried = set()
    for path, operation in operations(client).items():
        assert "400" in operation["responses"] or not operation["parameters"]
        for status, response in operation["responses"].items():
            if cause := re.search(r"Try `(.*)`", response["description"]):
                reply = client.get(path, query_string=filled_in(operation) | dict(parse_qsl(cause[1])))
                assert str(reply.status_code) == status, (path, cause[1], reply.text)
                code = reply.json.get("code") or reply.json["error"]["code"]
                assert f"`{code}`" in response["description"]
                tried.add(status)
    assert tried == {"400", "404", "422"}


@pytest.mark.parametrize("page", ["/docs", "/learn"])
def test_a_page_may_load_only_from_this_server(client, page):
    reply = client.get(page)
    sources = {word for rule in reply.headers["Content-Security-Policy"].split(";") for word in rule.split()[1:]}
    assert sources == {"'none'", "'self'", "data:"}
    for link in re.findall(r'(?:src|href)="(.*?)"', reply.text):
        assert client.get("/" + link.removeprefix("./")).status_code == 200
