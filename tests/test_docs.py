"""The examples and the code in the manual run, and what is generated is current."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from tables import needs
from test_inspection import read_back

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def name(path):
    return str(path.relative_to(ROOT))


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=name)
def test_example_runs(script, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", list(filter(python_blocks, PAGES)), ids=name)
def test_code_in_the_manual_runs(page, tmp_path, monkeypatch):
    code = "\n".join(python_blocks(page))
    if '"glpk"' in code:
        needs(shutil.which("glpsol"), "glpk is not installed (see solvers.md)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    namespace = {}
    exec(compile(code, str(page), "exec"), namespace)
    assert "mo" in namespace


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_is_current():
    page = runpy.run_path(str(ROOT / "docs/generate_api.py"))["page"]()
    assert (ROOT / "docs/api.md").read_text(encoding="utf-8") == page, "run docs/generate_api.py"


def test_the_catalogue_is_current(tmp_path):
    runpy.run_path(str(ROOT / "models/generate.py"))["write_all"](tmp_path)
    for fresh in list(tmp_path.iterdir()):
        kept = Path(shutil.copy(ROOT / "models" / fresh.name, tmp_path / f"kept_{fresh.name}"))
        assert read_back(kept, "highs") == pytest.approx(read_back(fresh, "highs"), rel=2e-6)
        # Where the tangents fall depends on how the solver breaks ties.
        before_tangents = [path.read_text().split("c_l_tangent")[0] for path in (kept, fresh)]
        assert before_tangents[0] == before_tangents[1], "run models/generate.py"


def test_the_catalogue_names_every_component():
    for model in runpy.run_path(str(ROOT / "models/generate.py"))["table_4_2_models"]():
        page = (ROOT / "models" / f"{model.name}.md").read_text(encoding="utf-8")
        parts = [part.name for part in model.component_objects() if not part.name.isupper()]
        assert [part for part in parts if f"`{part}" not in page] == []
