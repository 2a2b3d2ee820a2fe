"""The examples in the README and the docs run, on the sample, and their links resolve."""

import re
import shlex
import tomllib

import pytest

from planner.base.arrays import NEVER
from planner.kernels.transit.engine import Engine, first_pass
from planner.kernels.transit.labels import Label
from planner.options import Options
from tests.conftest import ROOT
from tests.support import planner

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for content in blocks(page, "toml"):
        if named := re.match(r"# (\S+\.toml)\n", content):
            (tmp_path / named[1]).write_text(content, encoding="utf-8")
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "printf":
            (tmp_path / arguments[-1]).write_text(arguments[0].replace("\\n", "\n"))
        elif program in ("planner", "scripts/run") and not {"--feed", "serve"} & set(arguments):
            done = planner(*arguments, *["--max-seconds", 2] * ("--compare" in arguments and "solve" in arguments))
            assert done.exit_code == 0, (line, done.output)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_every_file_of_the_package_is_shipped():
    patterns = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-data"]["planner"]
    shipped = {path for pattern in patterns for path in (ROOT / "planner").glob(pattern)}
    files = {path for path in (ROOT / "planner").rglob("*") if path.is_file() and "__pycache__" not in path.parts}
    assert {path for path in files if path.suffix != ".py"} - shipped == set()


def test_the_architecture_page_shows_the_labels_that_the_search_makes(sample):
    router = sample.router("Seurasaari", "Sammonkatu", Options.parse({"depart": "2027-03-03T08:00"}))
    engine, problem = Engine(), sample.problem_of(router)
    engine.search(router.ahead, router.back, first_pass([(0, NEVER)], router.request.limit), router.effort)
    page = prose(ROOT / "docs/architecture.md")
    rows = re.findall(
        r"^\| \d+ \| (\d+) \| [\w ]+ \| (.+?), (\d\d:\d\d).*? \| (\d+) \| (\d+) \| \d+ \|$", page, re.MULTILINE
    )
    made = []
    for label in map(Label._make, engine.labels()[1:].tolist()):
        state = problem.state_of(label)
        name = "the destination" if problem.is_goal(state) else state.stop.name
        made.append(
            (str(label.parent), name, f"{state.time:%H:%M}", f"{label.time / 60:g}", f"{label.heuristic / 60:g}")
        )
    assert rows == made
    assert f"expanded {router.effort.expanded} labels" in page
