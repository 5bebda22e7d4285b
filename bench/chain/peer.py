"""A chain of unit masses and springs between walls, by SciPy. It takes the problem, and answers, in JSON."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import solve_ivp

# Up to here one product with a matrix is the quickest way to write the force, and beyond it slices are.
MOST_FOR_MATRIX = 50


def make_rate(count: int) -> Callable[[float, Any], Any]:
    if count <= MOST_FOR_MATRIX:
        stiffness = 2 * np.eye(count) - np.eye(count, k=1) - np.eye(count, k=-1)
        nothing = np.zeros((count, count))
        system = np.block([[nothing, np.eye(count)], [-stiffness, nothing]])
        return lambda _, state: system.dot(state)

    def rate(_: float, state: Any) -> Any:
        x = state[:count]
        change = np.concatenate([state[count:], -2 * x])
        change[count + 1 :] += x[:-1]
        change[count:-1] += x[1:]
        return change

    return rate


def main() -> None:
    problem = json.loads(sys.argv[1])
    count, span = problem["count"], (0, problem["duration"])
    start = np.zeros(2 * count)
    start[: len(problem["start"])] = problem["start"]
    rate = make_rate(count)
    seconds = []
    for _ in range(problem["rounds"]):
        begin = time.perf_counter()
        solution = solve_ivp(rate, span, start, problem["method"].upper(), rtol=problem["rtol"], atol=problem["atol"])
        seconds.append(time.perf_counter() - begin)
    print(
        json.dumps({"seconds": min(seconds), "evaluations": solution.nfev, "positions": list(solution.y[:count, -1])})
    )


if __name__ == "__main__":
    main()
