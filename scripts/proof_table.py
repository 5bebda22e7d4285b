"""Writes docs/proofs.md from the report of a whole run of the proofs.

lusine verify --json > run.json
python3 scripts/proof_table.py run.json --machine "two cores of an AMD EPYC"
"""

import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/proofs.md"
DAY = 86400.0
PREFIXES = {"p": 1e-12, "n": 1e-9, "µ": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3, "M": 1e6, "G": 1e9}
# For an SI unit, those that a reader may prefer, from the smallest up.
LARGER_UNITS = {
    **{unit: {prefix + unit: size for prefix, size in PREFIXES.items()} for unit in ("N", "J", "W", "Pa")},
    "m": {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "m": 1.0, "km": 1e3},
    "m/s": {"µm/s": 1e-6, "mm/s": 1e-3, "m/s": 1.0, "km/s": 1e3},
    "s": {"µs": 1e-6, "ms": 1e-3, "s": 1.0, "h": 3600.0, "day": DAY, "yr": 365.25 * DAY},
    "kg": {"mg": 1e-6, "g": 1e-3, "kg": 1.0},
}
DIGITS = 6
HEADINGS = ("Trial", "Quantity", "Expected", "Measured", "Error", "Allowed", "Seconds")


@dataclass(frozen=True)
class Check:
    label: str
    measured: float
    expected: float
    tolerance: float
    unit: str
    holds: bool


@dataclass(frozen=True)
class Trial:
    settings: str
    seconds: float
    checks: list[Check]
    holds: bool


@dataclass(frozen=True)
class Proof:
    name: str
    trials: list[Trial]

    @property
    def source(self) -> str:
        return (ROOT / f"proofs/{self.name}.lus").read_text(encoding="utf-8")

    @property
    def claim(self) -> str:
        """A proof opens with a comment that says what it shows."""
        return self.source.partition("\n")[0].removeprefix("//").strip()


def read_check(entry: Any) -> Check:
    # JSON has null for a number that is not finite.
    numbers = (math.nan if entry[key] is None else entry[key] for key in ("measured", "expected", "tolerance"))
    measured, expected, tolerance = numbers
    return Check(entry["label"], measured, expected, tolerance, entry["unit"], entry["pass"])


def read_trial(entry: Any) -> Trial:
    settings = "; ".join(f"{name} = {text}" for name, text in entry["set"].items())
    return Trial(settings, entry["seconds"]["run"], [read_check(check) for check in entry["checks"]], entry["pass"])


def read_proofs(report: Path) -> list[Proof]:
    entries = json.loads(report.read_bytes())["proofs"]
    return [Proof(entry["name"], [read_trial(trial) for trial in entry["trials"]]) for entry in entries]


def left_out(proofs: list[Proof]) -> list[str]:
    """The proofs that the run lacks, or of which it lacks trials."""
    whole = {proof.name for proof in proofs if len(proof.trials) >= proof.source.count("lusine.trial")}
    return sorted({path.stem for path in ROOT.glob("proofs/*.lus")} - whole)


def readable_unit(unit: str, magnitude: float) -> tuple[str, float]:
    choices = list(LARGER_UNITS.get(unit, {unit: 1.0}).items())
    fitting = [choice for choice in choices if choice[1] <= magnitude] or choices[:1]
    return fitting[-1] if magnitude > 0 else (unit, 1.0)


def number(value: float, digits: int) -> str:
    mantissa, _, exponent = f"{float(f'{value + 0.0:.{digits}g}'):.{DIGITS}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def share(value: float) -> str:
    return f"{number(100 * value, 2)}%" if abs(value) >= 1e-4 else number(value, 2)


def figures(check: Check) -> list[str]:
    """The error and what is allowed are shares of what is expected, unless that is zero."""
    unit, size = readable_unit(check.unit, abs(check.expected) or check.tolerance)

    def quantity(value: float, digits: int) -> str:
        return f"{number(value / size, digits)} {unit}".strip()

    margins = (check.measured - check.expected, check.tolerance)
    error, allowed = (share(each / abs(check.expected)) if check.expected else quantity(each, 2) for each in margins)
    measured = quantity(check.measured, DIGITS if check.expected else 2)
    return [quantity(check.expected, DIGITS), measured, error if check.holds else f"**{error}: fails**", allowed]


def row(*cells: str) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in (cell.replace("|", r"\|") for cell in cells))


def trial_rows(trial: Trial) -> list[str]:
    settings = f"`{trial.settings}`" if trial.settings else "As written"
    first, *rest = [[check.label, *figures(check)] for check in trial.checks] or [["**It fails**", "", "", "", ""]]
    seconds = f"{trial.seconds:.2f}" if trial.seconds >= 0.01 else "< 0.01"
    return [row(settings, *first, seconds), *(row("", *cells, "") for cells in rest)]


def section(proof: Proof) -> str:
    rows = [row(*HEADINGS), "|" + "---|" * len(HEADINGS), *(line for each in proof.trials for line in trial_rows(each))]
    return "\n".join([f"## [`{proof.name}`](../proofs/{proof.name}.lus)", "", proof.claim, "", *rows])


def page(proofs: list[Proof], machine: str) -> str:
    trials = [trial for proof in proofs for trial in proof.trials]
    opening = """# Proofs

Each proof measures a general solver, set up as a user would, against theory or a published figure.
`scripts/proof_table.py` writes this page from one run of [`lusine verify --json`](commands.md#verify).

| Proofs | Trials | Trials that hold | Checks | Seconds | Machine |
|---|---|---|---|---|---|
"""
    counts = (len(proofs), len(trials), sum(each.holds for each in trials), sum(len(each.checks) for each in trials))
    totals = row(*map(str, counts), f"{sum(trial.seconds for trial in trials):.0f}", machine)
    legend = (
        "An error, and what is allowed, are shares of the expected value unless that is zero.\n"
        "Seconds are those of the steps, without compiling."
    )
    return "\n\n".join([opening + totals, legend, *map(section, proofs)]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("report", type=Path, help="the output of `lusine verify --json`")
    parser.add_argument("--machine", required=True, help="the hardware that it ran on")
    parser.add_argument("--print", action="store_true", help="print the page instead; the run may then be partial")
    options = parser.parse_args()
    try:
        proofs = read_proofs(options.report)
        text, lacking = page(proofs, options.machine), left_out(proofs)
    except OSError as error:
        sys.exit(str(error))
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"{options.report} is not a report of `lusine verify --json`: {error!r}")
    if options.print:
        print(text, end="")
    elif lacking:
        sys.exit(f"{options.report} is not of a whole run: it lacks trials of {', '.join(lacking)}")
    else:
        PAGE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
