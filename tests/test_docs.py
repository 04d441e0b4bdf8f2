"""The examples and the code in the manual run, and what is generated is current."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from run_page import BLOCK, refresh, run_page
from tables import needs
from test_inspection import read_back

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])


def has_code(page):
    return BLOCK.search(page.read_text(encoding="utf-8")) is not None


def name(path):
    return str(path.relative_to(ROOT))


def anchors(page):
    """The anchors that GitHub gives to the headings of a page."""
    text = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)
    headings = re.findall(r"^#+ (.*)", text, flags=re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=name)
def test_example_runs(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", list(filter(has_code, PAGES)), ids=name)
def test_the_manual_runs_and_prints_what_it_shows(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for solver, program in [("glpk", "glpsol"), ("cbc", "cbc")]:
        if f'"{solver}"' in text or "mo.compare(" in text:
            needs(shutil.which(program), f"{solver} is not installed (see solvers.md)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    for output in run_page(page):
        assert output.is_current(), f"The page shows\n{output.shown}but prints\n{output.printed}"


def test_an_outdated_output_is_caught_and_refreshed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nprint(1 + 1)\n```\n\n```text\n3\n```\n")
    assert [output.is_current() for output in run_page(page)] == [False]
    refresh(page)
    assert page.read_text().endswith("```text\n2\n```\n")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", text):
        target = page.parent / (path or page.name)
        assert target.exists(), f"There is no {path}"
        assert not anchor or anchor in anchors(target), f"{target.name} has no heading #{anchor}"


def test_the_api_reference_is_current():
    page = runpy.run_path(str(ROOT / "docs/generate_api.py"))["page"]()
    assert (ROOT / "docs/api.md").read_text(encoding="utf-8") == page, "run docs/generate_api.py"


def test_the_catalogue_is_current(tmp_path):
    runpy.run_path(str(ROOT / "models/generate.py"))["write_all"](tmp_path)
    for fresh in list(tmp_path.iterdir()):
        kept = Path(shutil.copy(ROOT / "models" / fresh.name, tmp_path / f"kept_{fresh.name}"))
        assert read_back(kept, "highs") == pytest.approx(read_back(fresh, "highs"), rel=2e-6)
        # Where the tangents fall depends on how the solver breaks ties.
        before_tangents = [path.read_text().split("tangent(")[0] for path in (kept, fresh)]
        assert before_tangents[0] == before_tangents[1], "run models/generate.py"


def test_the_catalogue_names_every_component():
    for model in runpy.run_path(str(ROOT / "models/generate.py"))["table_4_2_models"]():
        page = (ROOT / "models" / f"{model.name}.md").read_text(encoding="utf-8")
        parts = [part.name for part in model.component_objects() if not part.name.isupper()]
        assert [part for part in parts if f"`{part}" not in page] == []
