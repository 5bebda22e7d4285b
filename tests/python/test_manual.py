"""The manual agrees with the program, and with itself."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), flags=re.MULTILINE)
    # A link in a heading counts by its text alone.
    return {re.sub(r"\]\(.*?\)|[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_that_of_the_library():
    printed = subprocess.run([os.environ["LUSINE"], "reference", "--markdown"], capture_output=True, check=True).stdout
    assert (ROOT / "docs/library.md").read_bytes() == printed, "run `./lusine reference --markdown > docs/library.md`"


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_tutorial_builds_its_example():
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), flags=re.DOTALL)
    taught = {line for block in blocks for line in block.splitlines() if line}
    example = (ROOT / "examples/pendulum.lus").read_text().splitlines()
    assert taught == {line for line in example if line and not line.startswith("//")}
