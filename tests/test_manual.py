import re

from lithoscope.tools.environment import ROOT
from lithoscope.tools.reference import FOLDER, pages


def test_the_reference_is_what_the_provider_says():
    written = {path.name: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()}
    assert written == pages(), "run python tools/dev.py run python -m lithoscope.tools.reference"


def test_every_link_leads_somewhere():
    links = [
        page.parent / target
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
        for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 30
    assert [link for link in links if not link.exists()] == []
