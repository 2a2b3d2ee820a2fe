"""The page's units, clock and dates, and the names that it gives to lines and agencies."""

import re

import pytest

from tests.browsing import DAY, PHONE, assert_usable, expect, field, needs_chromium, open_first_option, settled
from tests.support import MORNING
from tests.test_line_names import two_agency_tables

pytestmark = needs_chromium
SEARCH = f"?from=Kamppi&to=Kumpulan kampus&depart={DAY}T22:00"
AMERICAN, METRIC = re.compile(r"^10:\d\d\spm.*\d\sft"), re.compile(r"^22:\d\d.*\d\sm\b")
HELSINKI, CHICAGO = 'units = "metric"\nclock = 24', 'units = "imperial"\nclock = 12'
CUT_OFF = "all => all.filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.textContent)"


@pytest.mark.parametrize(
    ("site", "browser_locale", "parameters", "shown"),
    [
        ("", "en-US", "", AMERICAN),
        ("", "en-US", "&lang=en", AMERICAN),
        ("", "en", "", METRIC),
        ("", "en-US", "&lang=en-GB&units=furlongs", METRIC),
        (HELSINKI, "en-US", "", METRIC),
        (HELSINKI, "en-GB", "&lang=en-US", AMERICAN),
        (CHICAGO, "en-GB", "", AMERICAN),
        (CHICAGO, "en-US", "&units=metric&clock=24", METRIC),
    ],
)
def test_the_order_of_choices(visit, sites, sample, tmp_path, site, browser_locale, parameters, shown):
    (tmp_path / "site.toml").write_text(site, encoding="utf-8")
    page = visit(sites.of(sample, site=tmp_path / "site.toml") + SEARCH + parameters, locale=browser_locale)
    expect(page.locator(".option").first).to_contain_text(shown)


def test_a_riders_choice_is_remembered_and_outranks_a_links_region(visit, home):
    page = visit(home + SEARCH, locale="en-US")
    expect(page.locator(".option").first).to_contain_text(AMERICAN)
    stored = "name => localStorage.getItem(`planner:${location.pathname}:${name}`)"
    places = page.evaluate(stored, "places")
    page.locator("#settings-switch").click()
    expect(field(page, "Walking speed")).to_contain_text("Usual, 2.9 mph")
    expect(field(page, "Walk at each end")).to_contain_text("0.5 mi")
    field(page, "Distances").select_option(label="Kilometres")
    field(page, "Clock").select_option(label="24-hour")
    expect(page.locator(".option").first).to_contain_text(METRIC)
    settled(page)
    assert [page.evaluate(stored, name) for name in ("units", "clock", "places")] == ["metric", "24", places]
    assert "units" not in page.url
    page.goto(f"{home}{SEARCH}&lang=en-US")
    expect(page.locator(".option").first).to_contain_text(METRIC)


def test_the_api_is_asked_for_the_pages_conventions(visit, home):
    page = visit(home, locale="en-US")
    with page.expect_request(re.compile("api/route")) as asked:
        page.goto(f"{home}{SEARCH}&lang=es&clock=24")
    assert asked.value.url.endswith("lang=es-US&units=imperial&clock=24")


@pytest.mark.parametrize("browser_locale", ["en-US", "es-US", "es-ES"])
def test_am_and_pm_fit_a_phone(visit, home, browser_locale):
    page = visit(f"{home}{SEARCH}&clock=12", PHONE, locale=browser_locale)
    open_first_option(page)
    expect(page.locator(".steps .at").first).to_contain_text(re.compile(r"^\s*10:\d\d\sp"))
    assert page.locator(".at, .times, .label").evaluate_all(CUT_OFF) == []
    assert_usable(page)


def test_the_embedded_form_passes_its_wording_on(visit, home):
    page = visit(f"{home}embed?from=Kamppi&to=Pasila&lang=en-US&clock=24")
    page.get_by_role("button", name="Search").click()
    expect(page).to_have_url(re.compile("lang=en-US&clock=24"))


def test_rides_and_tickets_name_their_agencies_only_if_there_are_several(visit, sites):
    url = f"{sites.of_tables(two_agency_tables())}?from=A&depart={MORNING}"
    page = visit(f"{url}&to=D", PHONE)
    open_first_option(page)
    expect(page.locator(".steps .badge")).to_have_text(["Red", "Yellow", "Coast, Hills and Lakes"])
    expect(page.locator(".steps")).to_contain_text("Harbour to Hills · Operated by City Metro")
    expect(page.locator(".tickets li")).to_contain_text(["City Metro", "Coast Rail"])
    page.goto(f"{url}&to=C")
    open_first_option(page)
    expect(page.locator(".steps")).to_contain_text("Harbour to Hills")
    expect(page.locator("#results")).not_to_contain_text("City Metro")
