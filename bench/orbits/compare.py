"""`lusine.orbits` beside REBOUND, on one thread in double precision. A ratio above 1 means that Lusine is faster."""

import csv
import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import rebound

FOLDER = Path(__file__).resolve().parent
LUSINE = FOLDER.parents[1] / "build/bin/lusine"
# Other work on the machine only ever adds time, so the least of several rounds is reported.
ROUNDS = 5

BODIES, CLOUD_STEPS, CLOUD_DT = 4096, 10, 1e-3
DAY, SAMPLES, DAYS_BETWEEN = 86400, 100, 100_000
# WHFast's step in days, and the order of its corrector: as it comes, and at its best.
WHFAST = [(100, 0), (100, 11), (200, 11), (50, 11)]
# Lusine's steps between samples are raised by this factor until its error is no more than WHFast's.
REFINEMENT, MOST_STEPS = 1.05, 10_000


@dataclass(frozen=True, order=True)
class Result:
    seconds: float
    figure: float


def best(run: Callable[[], Result]) -> Result:
    return min(run() for _ in range(ROUNDS))


def run_lusine(program: str, steps: int, *options: str) -> Any:
    command = [str(LUSINE), "run", str(FOLDER / program), "--json", "--threads", "1", "--steps", str(steps), *options]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def lusine_cloud() -> Result:
    """The time is that of one sum over all pairs."""
    report = run_lusine("cloud.lus", CLOUD_STEPS, "--set", f"count={BODIES}", "--set", f"dt={CLOUD_DT}")
    return Result(report["seconds"]["run"] / report["values"]["cloud.evaluations"], report["values"]["digest"])


def rebound_cloud() -> Result:
    simulation = rebound.Simulation()
    for i in range(BODIES):
        radius = math.sqrt(i + 1)
        simulation.add(m=(1 + i % 4) * 0.01, x=radius * math.cos(i), y=radius * math.sin(i), z=i % 5)
    simulation.integrator = "leapfrog"
    simulation.dt = CLOUD_DT
    start = time.perf_counter()
    simulation.steps(CLOUD_STEPS)
    seconds = time.perf_counter() - start
    return Result(seconds / CLOUD_STEPS, sum(p.vx**2 + p.vy**2 + p.vz**2 for p in simulation.particles))


def compare_cloud() -> None:
    theirs, ours = best(rebound_cloud), best(lusine_cloud)
    if not math.isclose(ours.figure, theirs.figure, rel_tol=1e-6):
        sys.exit(f"the cloud's squared speeds add up to {ours.figure} in Lusine and {theirs.figure} in REBOUND")
    print(
        f"Direct sum over {BODIES} bodies: REBOUND {1e3 * theirs.seconds:.1f} ms, Lusine {1e3 * ours.seconds:.1f} ms,"
        f" ratio {theirs.seconds / ours.seconds:.2f}"
    )


def starting_planets() -> list[dict[str, float]]:
    """What planets.lus starts from, in SI units, under REBOUND's names and with G = 1."""
    with tempfile.TemporaryDirectory() as folder:
        run_lusine("planets.lus", 1, "--out", folder)
        with Path(folder, "bodies.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.reader(file))[1:]
    return [dict(zip(("m", "x", "y", "z", "vx", "vy", "vz"), map(float, row[1:]), strict=True)) for row in rows]


def lusine_planets(steps: int) -> Result:
    report = run_lusine("planets.lus", SAMPLES, "--set", f"dt={DAYS_BETWEEN / steps} day", "--set", f"between={steps}")
    return Result(report["seconds"]["run"], report["values"]["energy_error"])


def whfast_planets(planets: list[dict[str, float]], days: int, corrector: int) -> Result:
    simulation = rebound.Simulation()
    for planet in planets:
        simulation.add(**planet)
    simulation.move_to_com()
    simulation.integrator = "whfast"
    simulation.integrator.safe_mode = 0
    simulation.integrator.corrector = corrector
    simulation.dt = days * DAY
    first, error, seconds = simulation.energy(), 0.0, 0.0
    for _ in range(SAMPLES):
        start = time.perf_counter()
        simulation.steps(DAYS_BETWEEN // days)
        simulation.synchronize()
        seconds += time.perf_counter() - start
        error = max(error, abs(simulation.energy() / first - 1))
    return Result(seconds, error)


def steps_to_match(error: float, steps: int) -> int:
    while lusine_planets(steps).figure > error:
        steps = math.ceil(steps * REFINEMENT)
        if steps > MOST_STEPS:
            sys.exit(f"no step brings Lusine's error down to WHFast's {error:.1e}")
    return steps


def compare_planets() -> None:
    """The error is the worst change of the energy among the samples, as a share of it."""
    planets = starting_planets()
    print(f"\nThe outer planets for {SAMPLES * DAYS_BETWEEN / 365.25:.0f} years")
    print(row("corrector", "WHFast: days", "error", "ms", "Lusine: days", "error", "ms", "ratio"))
    for days, corrector in WHFAST:
        theirs = best(partial(whfast_planets, planets, days, corrector))
        steps = steps_to_match(theirs.figure, DAYS_BETWEEN // (days if corrector else 5 * days))
        ours = best(partial(lusine_planets, steps))
        ratio = f"{theirs.seconds / ours.seconds:.2f}"
        print(row(corrector, days, *cells(theirs), round(DAYS_BETWEEN / steps), *cells(ours), ratio))


def cells(result: Result) -> tuple[str, str]:
    return f"{result.figure:.2e}", f"{1e3 * result.seconds:.1f}"


def row(*items: object) -> str:
    return "".join(f"{item!s:>13}" for item in items)


if __name__ == "__main__":
    compare_cloud()
    compare_planets()
