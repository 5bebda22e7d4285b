"""Runs clang-tidy on everything in a build folder's compilation database, or on the given folders and files.

Most of clang-tidy's time goes into system headers, so the files of a target are checked as one unit. A unit that
passes is remembered by its content.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """Source files that are compiled with the same command."""

    command: tuple[str, ...]
    files: tuple[Path, ...]


def command_of(entry: dict[str, str]) -> tuple[str, ...]:
    words = shlex.split(entry["command"])
    return tuple(words[: words.index("-o")])


def sources_of(file: Path, build: Path) -> list[Path]:
    """The project's own files that are compiled: for one of CMake's unity files, those that it includes."""
    if "Unity" in file.parts:
        return [Path(name) for name in INCLUDE.findall(file.read_text())]
    return [] if file.is_relative_to(build) else [file]


def read_units(build: Path, wanted: list[Path]) -> list[Unit]:
    """Largest first, so that the cores finish together."""
    groups: dict[tuple[str, tuple[str, ...]], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        target = entry["command"].partition(" -o ")[2].partition(".dir/")[0]
        for file in sources_of(Path(entry["file"]), build):
            if any(file.is_relative_to(path) for path in wanted):
                groups[target, command_of(entry)].append(file)
    units = [Unit(command, tuple(sorted(files))) for (_, command), files in groups.items()]
    return sorted(units, key=lambda unit: -sum(file.stat().st_size for file in unit.files))


def files_reached(unit: Unit) -> list[Path]:
    """The unit's files and the project's headers that they include, however indirectly."""
    folders = [Path(word[2:]) for word in unit.command if word.startswith("-I")]
    reached, pending = set(unit.files), list(unit.files)
    while pending:
        file = pending.pop()
        for name in INCLUDE.findall(file.read_text()):
            candidates = {(folder / name).resolve() for folder in [file.parent, *folders]}
            found = {path for path in candidates if path.is_file()} - reached
            reached |= found
            pending += found
    return sorted(reached)


class Linter:
    def __init__(self, build: Path) -> None:
        self.folder = build / "tidy"
        self.version = subprocess.run(["clang-tidy", "--version"], capture_output=True, check=True).stdout

    def fingerprint(self, unit: Unit) -> str:
        digest = hashlib.sha256(self.version + repr(unit).encode())
        for file in [CONFIG, ROOT / "environment.yml", *files_reached(unit)]:
            digest.update(file.read_bytes())
        return digest.hexdigest()[:24]

    def check(self, unit: Unit) -> str:
        """What is wrong with the unit, or nothing."""
        folder = self.folder / self.fingerprint(unit)
        if (folder / "passed").exists():
            return ""
        findings = self.run(unit, folder)
        # Files may clash in their private names, which is no fault of theirs.
        if "[clang-diagnostic-error]" in findings and len(unit.files) > 1:
            half = len(unit.files) // 2
            findings = "".join(self.check(replace(unit, files=part)) for part in (unit.files[:half], unit.files[half:]))
        if not findings:
            (folder / "passed").touch()
        return findings

    @staticmethod
    def run(unit: Unit, folder: Path) -> str:
        folder.mkdir(parents=True, exist_ok=True)
        source = folder / "unit.cpp"
        source.write_text("".join(f'#include "{file}"  // NOLINT\n' for file in unit.files))
        entry = {"directory": str(folder), "file": str(source), "arguments": [*unit.command, "-c", str(source)]}
        (folder / "compile_commands.json").write_text(json.dumps([entry]))
        command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", "-p", str(folder), str(source)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            return ""
        return result.stdout or f"clang-tidy failed on {unit.files[0].parent} ({result.returncode})\n{result.stderr}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT])
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    units = read_units(build, [path.resolve() for path in arguments.paths])
    if not units:
        parser.error("no C++ file of the build is among those paths")
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "1"))
    failures = 0
    with ThreadPoolExecutor(jobs) as pool:
        for findings in pool.map(Linter(build).check, units):
            print(findings, end="", flush=True)
            failures += bool(findings)
    print(f"clang-tidy: {sum(len(unit.files) for unit in units)} files in {len(units)} units, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
