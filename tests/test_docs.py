"""The manual's code runs, its links lead somewhere, and its reference is whole."""

import doctest
import importlib
import pathlib
import re

import pytest
import shapely
from pictures import assert_shows

import navmesh

ROOT = pathlib.Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.S | re.M)
WITH_CODE = [page for page in PAGES if BLOCK.search(page.read_text())]
WITH_EXAMPLES = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts)
    for file in sorted((ROOT / "navmesh").rglob("*.py"))
    if ">>> " in file.read_text()
]


def run_page(page):
    names = {}
    for block in BLOCK.findall(page.read_text()):
        exec(compile(block, page.name, "exec"), names)
    return names


@pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.name)
def test_code_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = run_page(page).values()
    assert any(isinstance(value, navmesh.NavMesh | navmesh.Grid) for value in made)


def test_the_readme_finds_and_draws_its_path(tmp_path, monkeypatch, saved_figures):
    monkeypatch.chdir(tmp_path)
    assert list(run_page(PAGES[0])["path"]) == [(1, 5), (4, 3), (6, 3), (9, 5)]
    assert_shows("path.png", *saved_figures[0].axes, BLOCKED=(5, 5), PATH=(2.5, 4), GOAL=(9, 5))


def test_the_site_lists_every_page():
    listed = set((ROOT / "docs" / "index.md").read_text().split()) | {"index"}
    assert {page.stem for page in PAGES[1:]} <= listed


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", PAGES[0].read_text(), re.M)
    assert command in (ROOT / ".ci" / "run").read_text()


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstring_examples(module):
    names = {"NavMesh": navmesh.NavMesh, "Grid": navmesh.Grid, "box": shapely.box}
    result = doctest.testmod(importlib.import_module(module), extraglobs=names)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_reference_has_every_public_name():
    words = set(re.findall(r"\w+", (ROOT / "docs" / "reference.md").read_text()))
    names = {*navmesh.__all__, *dir(navmesh.NavMesh), *dir(navmesh.Path)} - {"provenance"}
    assert {name for name in names if not name.startswith("_")} <= words
