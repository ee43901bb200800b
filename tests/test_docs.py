import importlib
import re

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {"__name__": __name__})
    for target in re.findall(r'(?:\]\(|src=")(?!https:)([\w./]+)', text):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("name", ["", ".ga", ".cbr", ".rl", ".studies"])
def test_the_reference_lists_exactly_the_public_names(name):
    text = (ROOT / "docs/api.md").read_text("utf-8")
    table = text.split(f"| `pacworkbench{name}` |")[1].split("\n\n")[0]
    listed = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\|([^|]*)", table)))
    assert sorted(listed) == sorted(importlib.import_module(f"pacworkbench{name}").__all__)
