"""`lusine converge` on programs as people write them, against answers that only the tests know."""

import json
import math
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

BOND = "examples/bond.lus"
OMEGA = math.sqrt(10)

SWING = """
host struct {
  lusine.integrator.methods method = lusine.integrator.rk4; float<s> dt = 0.05 s; float<s> duration = 2 s;
  float unused = 1;
} settings;
var swing = lusine.integrator.motion(1 m, 0 m/s, (x, v, t) => -10 / 1 s2 * x, settings.method, settings.dt);
void main()
{
  lusine.integrator.step(swing);
  STOP
}
"""

# The clock adds up its steps, so rounding decides whether the last one is taken.
BY_HAND = """
host struct { float<s> dt = 0.1 s; } settings;
float<m> x = 1 m; float<m/s> v; float<s> t;
void main()
{
  v -= 10 / 1 s2 * x * settings.dt / 2;
  x += v * settings.dt;
  v -= 10 / 1 s2 * x * settings.dt / 2;
  t += settings.dt;
  if (t >= 1 s) lusine.stop();
}
"""

ROD = """
host struct { int cells = 8; float<s> dt = 2 ms; } settings;
lattice<float<K>, 1> rod(extent = settings.cells, spacing = 1 m / settings.cells, boundary = wall);
float<K2> power;
void start() { for (c : rod) c = cos(pi * (index(c) + 0.5) / settings.cells) * 1 K; }
void main() { rod += settings.dt * 1 m2/s * laplacian(rod); }
void measure() { power = mean(rod * rod); }
"""


def program(text: str, stop: str = "") -> str:
    Path("model.lus").write_text(text.replace("STOP", stop and f"if ({stop}) lusine.stop();"))
    return "model.lus"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def attempt(file: str, watch: str, *words: str, refine: str = "dt") -> subprocess.CompletedProcess[str]:
    command = [os.environ["LUSINE"], "converge", file, "--refine", refine, "--watch", watch, "--threads", "1", *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def converge(file: str, watch: str, *words: str, refine: str = "dt") -> Any:
    done = attempt(file, watch, *words, "--json", refine=refine)
    assert done.stdout, done.stderr
    return json.loads(done.stdout) | {"status": done.returncode}


def assert_finds(study: Any, order: int, truth: float) -> None:
    assert (study["status"], study["verdict"]) == (0, "converges"), study
    assert study["order"] == pytest.approx(order, abs=0.1)
    assert abs(study["extrapolated"] - truth) <= study["error"]
    # The bar is no wider than it need be.
    finest = [level for level in study["levels"] if level["used"]][-1]
    assert study["error"] < 2 * abs(finest["value"] - truth)


@pytest.mark.parametrize(
    ("words", "time"),
    [
        ([], 10),
        (["--steps", "250"], 2.5),
        (["--until", "body.time >= 5 s"], 5),
        (["--until", "body.time>1.2345 s"], 1.2345),
    ],
)
def test_the_bond_is_of_second_order_however_it_is_ended(words: list[str], time: float) -> None:
    assert_finds(converge(BOND, "body.r", *words), 2, 1 + 0.1 * math.cos(OMEGA * time))


@pytest.mark.parametrize(("method", "order"), [("verlet", 2), ("rk4", 4)])
@pytest.mark.parametrize(
    ("stop", "words", "time"),
    [
        ("", ["--steps", "30"], 1.5),
        ("", ["--until", "swing.time >= 1.2345 s"], 1.2345),
        ("swing.time >= settings.duration", ["--set", "duration=1.777 s"], 1.777),
        ("swing.time + settings.dt / 2 >= settings.duration", ["--set", "duration=1.5 s"], 1.5),
    ],
)
def test_a_method_shows_its_order(method: str, order: int, stop: str, words: list[str], time: float) -> None:
    study = converge(program(SWING, stop), "swing.position", "--set", f"method={method}", *words)
    assert_finds(study, order, math.cos(OMEGA * time))


def test_an_event_is_located_within_its_step() -> None:
    truth = math.acos(-0.3) / OMEGA
    assert_finds(converge(program(SWING), "swing.time", "--until", "swing.position < -30 cm"), 4, truth)
    assert_finds(converge(program(SWING, "swing.position <= -30 cm"), "swing.time"), 4, truth)


def test_a_step_that_rounding_adds_does_not_spoil_the_order() -> None:
    study = converge(program(BY_HAND), "v")
    assert [level["steps"] for level in study["levels"][:2]] == [11, 20]
    assert_finds(study, 2, -OMEGA * math.sin(OMEGA))


def test_a_count_doubles_while_the_step_is_quartered() -> None:
    study = converge(program(ROD), "power", "--refine", "dt", "--refine", "dt", "--steps", "20", refine="cells")
    assert study["levels"][1]["set"] == {"settings.cells": "16", "settings.dt": "0.0005 s"}
    assert_finds(study, 2, math.exp(-2 * math.pi**2 * 0.04) / 2)


def test_runs_that_end_at_different_times_are_not_compared() -> None:
    file = program(SWING, "swing.time + settings.dt / 2 >= settings.duration")
    study = converge(file, "swing.position", "--set", "duration=1.777 s")
    assert (study["status"], study["verdict"], study["order"]) == (1, "unequal ends", None)
    assert "--until 'swing.time >= 1.775 s'" in study["explanation"]
    short = converge(file, "swing.position", "--until", "swing.time >= 9 s")
    assert (short["status"], short["verdict"]) == (1, "unequal ends")


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [("log(h)", "diverges"), ("h * cos(pi * log(h) / log(2))", "oscillates"), ("1 + 1e-15 * h", "rounding")],
)
def test_it_says_when_values_do_not_converge(formula: str, verdict: str) -> None:
    file = program(
        f"host struct {{ float h = 1; }} settings; float f; void start() {{ let h = settings.h; f = {formula}; }}"
    )
    study = converge(file, "f", "--plot", "plot.svg", refine="h")
    assert (study["status"], study["verdict"], study["error"]) == (1, verdict, None)
    assert study["explanation"] and "<svg" in Path("plot.svg").read_text()


def test_a_fixed_number_of_ever_shorter_steps_is_not_taken_for_convergence() -> None:
    no_clock = ROD.replace("laplacian(rod); }", "laplacian(rod); if (lusine.step == 9) lusine.stop(); }")
    assert converge(program(no_clock), "power")["verdict"] == "unequal ends"


def test_a_method_that_is_exact_leaves_only_rounding() -> None:
    falling = BY_HAND.replace("10 / 1 s2 * x", "9.81 m/s2").replace("t >= 1 s", "x <= -19 m")
    for watch in ("t", "v"):
        assert converge(program(falling), watch, "--set", "dt=1 ms")["verdict"] == "rounding"


def test_a_coarse_run_may_fail_but_not_a_fine_one() -> None:
    failing = 'void start() {{ require({}, "no good"); }}'
    coarse = converge(program(BY_HAND + failing.format("settings.dt < 0.07 s")), "v")
    assert coarse["status"] == 0 and "no good" in coarse["levels"][0]["failure"]
    fine = converge(program(BY_HAND + failing.format("settings.dt > 0.01 s")), "v")
    assert (fine["status"], fine["verdict"]) == (3, "failed")


def test_each_level_has_its_warnings() -> None:
    widget = 'lusine.warning { { label = "coarse", quantity = settings.dt, limit = 0.07 s } }'
    file = program(f"{BY_HAND} output table<lusine.widget> panels = {{ {widget} }};")
    coarse = {"message": "coarse: 0.1 s", "severity": "warning"}
    assert [level["warnings"] for level in converge(file, "v")["levels"]] == [[coarse], [], [], [], []]
    done = attempt(file, "v")
    assert done.returncode == 0 and "warning: with dt = 0.1 s, coarse: 0.1 s" in done.stdout


def test_an_extent_is_not_refined_since_the_spacing_would_stay() -> None:
    file = program("lattice<float<K>, 1> rod(spacing = 5 cm); float<K> heat; void main() { heat = sum(rod); }")
    done = attempt(file, "heat", refine="rod.extent")
    assert done.returncode == 2 and "refine a setting from which both follow" in done.stderr


def test_a_label_does_not_pass_for_the_clock_of_the_same_name() -> None:
    widget = 'lusine.value { { label = "t", quantity = v } }'
    file = program(f"{BY_HAND} output table<lusine.widget> panels = {{ {widget} }};")
    assert "`t_1` for the state" in attempt(file, "t").stderr
    assert_finds(converge(file, "t_2"), 2, -OMEGA * math.sin(OMEGA))


def test_the_report_and_the_plot_are_for_people() -> None:
    done = attempt(BOND, "stepped length", "--plot", "plot.png")
    assert "at body.time = 10 s" in done.stdout and "It converges at order 2.00, to 1.0978" in done.stdout
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("watch", "refine", "words", "cause"),
    [
        ("position", "dt", [], "did you mean `swing.position`"),
        ("swing.evaluations", "dt", [], "float"),
        ("swing.time", "method", [], "only a number"),
        ("swing.time", "unused", ["--set", "unused=0"], "zero"),
        ("swing.time", "dt", ["--levels", "2"], "from 3"),
        ("swing.time", "dt", ["--plot", "plot.jpg"], ".png"),
    ],
)
def test_what_is_wrong_is_refused(watch: str, refine: str, words: list[str], cause: str) -> None:
    done = attempt(program(SWING), watch, *words, refine=refine)
    assert done.returncode == 2 and cause in done.stderr
