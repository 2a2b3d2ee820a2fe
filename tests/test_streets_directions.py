"""The directions for a walk along streets."""

from tests.maps import at, line, ring, way


def directions(city, start, goal, **options):
    return [step.text for step in city.walk(at(*start), at(*goal), **options).steps]


def test_a_bend_is_a_step_only_where_it_offers_a_choice(drawn_town):
    docks = way((0, 600), (0, 0), name="Docks Way"), way((0, 0), (600, 0), name="Docks Way")
    assert directions(drawn_town(*docks), (0, 500), (300, 0)) == ["head south along Docks Way, 800 m"]
    assert directions(drawn_town(*docks, way((0, 0), (0, -300), name="Mill Road")), (0, 500), (300, 0)) == [
        "head south along Docks Way, 500 m",
        "left to stay on Docks Way, 300 m",
    ]


def test_a_pavement_has_its_streets_name_and_only_the_crossing_that_matters_is_told(drawn_town):
    high_street = way((0, -600), (0, 0), (0, 200), (0, 600), name="High Street", foot="use_sidepath")
    side_street = way((0, 0), (-10, 0), (-300, 0), name="Side Street")
    pavements = [
        way(*corners, highway="footway", footway="sidewalk")
        for corners in (((-10, -200), (-10, -8)), ((-10, 8), (-10, 200)), ((10, 200), (10, 400)))
    ]
    crossings = [
        way(*corners, highway="footway", footway="crossing")
        for corners in (((-10, -8), (-10, 0), (-10, 8)), ((-10, 200), (0, 200), (10, 200)))
    ]
    assert directions(drawn_town(high_street, side_street, *pavements, *crossings), (-10, -100), (10, 300)) == [
        "head north along High Street, 300 m",
        "right to cross High Street, 20 m",
        "left onto High Street, 100 m",
    ]


def test_steps_lifts_bridges_squares_and_parks_are_told(drawn_town):
    ways = (
        way((0, -900), (0, 0), name="Station Road"),
        way((0, 0), (8, 0), highway="steps"),
        way((8, 0), (100, 0), highway="footway", bridge="yes"),
        way((100, 0), (103, 0), highway="elevator"),
        way((103, 0), (300, 0), highway="path"),
        line(*ring(110, -50, 290, 50), leisure="park", name="Belle Vue Park"),
        way(
            (300, 0), (400, 0), (400, 100), (300, 100), (300, 0), highway="pedestrian", area="yes", name="Market Place"
        ),
        way((400, 100), (400, 500), name="Mill Road"),
    )
    assert directions(drawn_town(*ways), (0, -100), (400, 200)) == [
        "head north along Station Road, 100 m",
        "right onto the steps, 8 m",
        "continue onto a path over a bridge, 90 m",
        "take the lift",
        "continue onto a path through Belle Vue Park towards Market Place, 200 m",
        "head north-east across Market Place, 140 m",
        "bear left onto Mill Road, 100 m",
    ]


def test_a_way_with_no_name_says_where_it_leads(drawn_town):
    ways = way((0, -900), (0, 0), name="Station Road"), way((0, 0), (200, 0), highway="service")
    assert directions(drawn_town(*ways, way((200, 0), (200, 500), name="Mill Road")), (0, -100), (200, 100)) == [
        "head north along Station Road, 100 m",
        "right onto a service road towards Mill Road, 200 m",
        "left onto Mill Road, 100 m",
    ]


def test_a_street_drawn_as_an_area_is_walked_along_and_a_short_path_ahead_is_no_step(drawn_town):
    mall = way((0, 0), (10, 0), (10, 200), (0, 200), (0, 0), highway="pedestrian", area="yes", name="The Mall")
    ways = way((0, -900), (0, -20), name="Station Road"), way((0, -20), (0, 0), highway="footway"), mall
    assert directions(drawn_town(*ways), (0, -100), (5, 150)) == [
        "head north along Station Road, 100 m",
        "continue onto The Mall, 150 m",
    ]
