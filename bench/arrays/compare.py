"""bench/compiler's chain, plate and gravity beside NumPy, Numba and Warp. A ratio above 1 means that Lusine is faster.

Only steps are timed: every side compiles first. Every side has one thread.
"""

import json
import math
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import problems
import with_numba
import with_numpy
import with_warp

ROOT = Path(__file__).resolve().parents[2]
# Other work on the machine only ever adds time, so the least of several rounds is reported.
ROUNDS = 5
REALS = {"single": np.float32, "double": np.float64}
# The sides round differently, and in single precision that grows over many steps.
AGREEMENT = {"single": 1e-2, "double": 1e-8}


@dataclass(frozen=True)
class Job:
    program: str
    size: int
    steps: int
    precision: str


JOBS = [
    Job("chain", 2000, 10_000, "single"),
    Job("chain", 1_000_000, 100, "single"),
    Job("plate", 1000, 100, "single"),
    Job("plate", 1000, 60, "double"),
    Job("gravity", 3000, 6, "single"),
    Job("gravity", 3000, 4, "double"),
]

PEERS = {"NumPy": with_numpy, "Numba": with_numba.compiled(), "Warp": with_warp}


def run_lusine(job: Job) -> tuple[float, float]:
    command = [ROOT / "build/bin/lusine", "run", ROOT / f"bench/compiler/{job.program}.lus", "--json"]
    options = ["--set", f"size={job.size}", "--steps", job.steps, "--precision", job.precision, "--threads", 1]
    done = subprocess.run([str(word) for word in [*command, *options]], stdout=subprocess.PIPE, check=True)
    report = json.loads(done.stdout)
    return report["seconds"]["run"], report["values"]["digest"]


def run_peer(peer: Any, job: Job, steps: int) -> tuple[float, float]:
    state = getattr(problems, job.program)(job.size, REALS[job.precision])
    began = time.perf_counter()
    result = getattr(peer, job.program)(steps, *state)
    return time.perf_counter() - began, float(np.square(result, dtype=np.float64).sum())


def compare(job: Job) -> str:
    ours = math.inf
    theirs = dict.fromkeys(PEERS, math.inf)
    for peer in PEERS.values():
        run_peer(peer, job, 1)
    for _ in range(ROUNDS):
        seconds, expected = run_lusine(job)
        ours = min(ours, seconds)
        for name, peer in PEERS.items():
            seconds, digest = run_peer(peer, job, job.steps)
            if not math.isclose(digest, expected, rel_tol=AGREEMENT[job.precision]):
                sys.exit(f"{job}: Lusine gives {expected} and {name} gives {digest}")
            theirs[name] = min(theirs[name], seconds)
    ratios = [f"{least / ours:.2f}" for least in theirs.values()]
    return row(job.program, job.size, job.precision, f"{1e6 * ours / job.steps:.4g}", *ratios)


def row(program: str, *cells: object) -> str:
    return f"{program:<10}" + "".join(f"{cell!s:>12}" for cell in cells)


def main() -> None:
    print(row("program", "size", "precision", "µs/step", *PEERS))
    for job in JOBS:
        print(compare(job), flush=True)


if __name__ == "__main__":
    main()
