"""No name that has been released goes missing. docs/releases.md has the promise.

public_names.txt has a line for each subject, with its names. Running this file adds new ones, and removes none.
"""

import dataclasses
import inspect
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

RELEASED = Path(__file__).with_name("public_names.txt")
Names = Iterator[tuple[str, str]]

# It has a warning, a check, and a run that fails, so that each report has its optional keys.
PROGRAM = """
host struct { float<s> dt = 0.1 s; float k = 1; } settings;
struct dot { float<m> x; };
table<dot> dots(rows = 1);
float<s> time;
float x = 1;
void main() { require(settings.dt < 1 s, "too long"); time += settings.dt; x -= x * settings.dt / 10 s; }
output table<lusine.widget> panels = {
  lusine.warning { { label = "late", quantity = time, help = "stop sooner" } },
  lusine.check { { label = "k", measured = settings.k, expected = 1, tolerance = 0 } },
  lusine.trial { { set = "dt = 0.5 s" } },
  lusine.trial { { set = "dt = 2 s" } },
};
"""
WRONG = "float<m> f(float<m> x) { return x + 1 s; }\nvoid main() { f(1 m); g(1 m); }\nfloat a; float a; float<metre> b;"
REPORTS = {
    "run": "run a.lus --profile --out results",
    "check": "check wrong.lus",
    "verify": "verify a.lus",
    "sweep": "sweep a.lus --over dt=0.1,2 --steps 2",
    "converge": "converge a.lus --set dt=1.6 --refine dt --watch x --steps 2 --levels 8",
    "chain": "chain 1 --duration 1 --shapes --matrix",
}
# The keys of these are the program's own names. Which lines a profile has depends on timing.
OPAQUE = {"set", "values", "units", "files", "origin", "lines"}


def lusine(words: str, folder: Path | None = None) -> str:
    command = [Path(os.environ["LUSINE"]).resolve(), *words.split()]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300, check=False).stdout


def commands() -> Names:
    for command in re.findall(r"^  (\w+)", lusine("--help"), re.MULTILINE):
        yield "lusine", command
        for option, value in re.findall(r"^  (--[\w-]+|[A-Z]+)(?: (\S+))?", lusine(f"{command} --help"), re.MULTILINE):
            yield command, option
            if re.fullmatch(r"\w[a-z\d|-]*", value) and value.islower():
                yield from ((f"{command} {option}", choice) for choice in value.split("|"))


def keys(path: str, value: Any) -> Names:
    kinds = {dict: "object", list: "list", str: "text", bool: "flag", int: "number", float: "number"}
    if isinstance(value, list):
        for item in value:
            yield from keys(f"{path}[]", item)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if inner is not None:
                yield path, f"{key}={kinds[type(inner)]}"
            if key not in OPAQUE:
                yield from keys(f"{path}.{key}", inner)


def reports() -> Names:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "a.lus").write_text(PROGRAM)
        (folder / "wrong.lus").write_text(WRONG)
        for command, words in REPORTS.items():
            yield from keys(command, json.loads(lusine(f"{words} --json", folder)))
        yield from keys("lusine.json", json.loads((folder / "results/lusine.json").read_text()))


def python() -> Names:
    package = pytest.importorskip("lusine")
    reached = [(f"lusine.{name}", getattr(package, name)) for name in package.__all__]
    for path, thing in reached:
        subject, _, name = path.rpartition(".")
        yield subject, name
        if dataclasses.is_dataclass(thing):
            yield from ((path, field.name) for field in dataclasses.fields(thing))
        elif inspect.isclass(thing):
            reached += [(f"{path}.{member}", inner) for member, inner in vars(thing).items() if member[0] != "_"]
        elif inspect.isfunction(thing):
            yield from ((path, parameter) for parameter in inspect.signature(thing).parameters if parameter != "self")


def declared(items: str) -> list[str]:
    """The names of a list of parameters, fields or choices."""
    count = 1
    while count:
        items, count = re.subn(r'"[^"]*"|\([^()]*\)|\{[^{}]*\}|(?<=\w)<[^<>(){}]*>', " ", items)
    return [words[-1] for item in re.split("[,;]", items) if (words := re.findall(r"\w+", item.partition("=")[0]))]


def library() -> Names:
    for section in lusine("reference --markdown").split("\n## `")[1:]:
        space, _, text = section.partition("`")
        code = re.sub(r"//.*|```c?", "", text)
        for declaration in filter(str.strip, re.split(r"\n(?=[^\s}])", code)):
            head = re.match(r"(?:struct|enum) (\w+)[^{]*\{(.*)\};", declaration, re.DOTALL)
            head = head or re.match(r"[^=]*? (\w+)(?:<[\w, ]*>)?\((.*)\);", declaration, re.DOTALL)
            if head:
                yield space, head[1]
                yield from ((f"{space}.{head[1]}", name) for name in declared(head[2]))
            else:
                yield space, declared(declaration)[0]


def programs() -> Names:
    yield from re.findall(r"^  (\w+)/(\w+)\.lus", lusine("examples"), re.MULTILINE)


SURFACES = {surface.__name__: surface for surface in (commands, reports, python, library, programs)}


def released() -> dict[str, set[str]]:
    lines = (line.partition(": ") for line in RELEASED.read_text().splitlines())
    return defaultdict(set, {subject: set(names.split()) for subject, _, names in lines})


@pytest.mark.parametrize("surface", SURFACES)
def test_released_names_are_still_there(surface: str) -> None:
    present = {(f"{surface} {subject}", name) for subject, name in SURFACES[surface]()}
    promised = {(subject, name) for subject, names in released().items() for name in names}
    promised = {one for one in promised if one[0].startswith(f"{surface} ")}
    assert promised
    assert sorted(promised - present) == []


if __name__ == "__main__":
    known = released()
    for title, surface in SURFACES.items():
        for subject, name in surface():
            known[f"{title} {subject}"].add(name)
    RELEASED.write_text("".join(f"{subject}: {' '.join(sorted(known[subject]))}\n" for subject in sorted(known)))
