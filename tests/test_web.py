import pytest

from planner.web import create_app


@pytest.fixture(scope="module")
def client(sample):
    return create_app(sample).test_client()


def test_route_is_the_librarys(client, sample):
    reply = client.get("/api/route?from=Kamppi&to=Pasila&depart=2027-03-03T08:00+02:00&modes=tram,bus&wheelchair=true")
    expected = sample.route("Kamppi", "Pasila", depart="2027-03-03T08:00", modes=["tram", "bus"], wheelchair=True)
    assert expected.journeys
    assert reply.json == expected.to_dict()


def test_no_journey_is_no_error(client):
    reply = client.get("/api/route?from=Kamppi&to=Pasila&depart=2010-01-01T08:00")
    assert (reply.status_code, reply.json["reason"]["code"]) == (200, "outside_service_period")


@pytest.mark.parametrize(
    ("query", "status", "word"),
    [
        ("from=Kamppi", 400, "to"),
        ("from=Kamppi&to=Xyzzy", 404, "Xyzzy"),
        ("from=Kamppi&to=Pasila&depart=soon", 400, "soon"),
        ("from=Kamppi&to=Pasila&max_tranfers=1", 400, "max_tranfers"),
        ("from=Kamppi&to=Pasila&max_walk=5000", 422, "max_walk"),
    ],
)
def test_errors(client, query, status, word):
    reply = client.get(f"/api/route?{query}")
    assert reply.status_code == status
    assert word in reply.json["error"]["message"]


def test_romania(client):
    result = client.get("/api/solve/romania?from=Arad&to=Bucharest&algorithm=astar").json
    assert (result["cost"], result["expanded"], result["path"][2]) == (418, 5, "Rimnicu Vilcea")


def test_a_request_gives_a_maze_as_text_and_never_as_a_file(client, tmp_path):
    (tmp_path / "maze").write_text("S.G")
    assert client.get("/api/solve/maze", query_string={"maze": "S.G", "trace": "true"}).json["cost"] == 2
    assert client.get("/api/solve/maze", query_string={"maze": str(tmp_path / "maze")}).status_code == 400


def test_a_request_cannot_raise_its_budget(client):
    assert client.get("/api/solve/romania?algorithm=dfs&tree=true").json["status"] == "cutoff"
    assert client.get("/api/solve/romania?max_nodes=99999999").status_code == 400
