"""`lusine fit`, against SciPy's fits of the formulas that the programs follow."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from running import write
from scipy.optimize import curve_fit

EXAMPLES = Path(__file__).parents[2] / "examples"

SPRING = """
host struct { float<N/m> k = 10 N/m; float<kg> mass = 1 kg; float<cm> pull = 4 cm; float<s> dt = 10 ms;
              float unused = 1; } settings;
var body = lusine.integrator.motion(settings.pull, 0 m/s, (x, v, t) => -settings.k / settings.mass * x,
                                    lusine.integrator.METHOD, dt = settings.dt, rtol = 1e-10, atol = 1e-12);
void main() { lusine.integrator.step(body); }
output table<lusine.widget> panels = {
  lusine.slider { { setting = settings.k, low = 1 N/m, high = 40 N/m } },
  lusine.series { { label = "Stretch", quantity = body.position, against = body.time } },
};
"""


def fit(*arguments):
    words = [os.environ["LUSINE"], "fit", *map(str, arguments), "--json"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, check=False)
    return done.returncode, json.loads(done.stdout) if done.stdout else None, done.stderr


def spring(folder, method="rk4"):
    return write(folder / "spring.lus", SPRING.replace("METHOD", method))


def swing(times, k, pull):
    return pull * np.cos(np.sqrt(k) * times)


def measured(k=17.0, seed=1):
    dice = np.random.default_rng(seed)
    times = np.sort(dice.uniform(0, 12, 150))
    return times, swing(times, k, 0.05) + dice.normal(0, 1e-3, len(times))


def table(folder, heading, *columns):
    lines = (
        ",".join("" if np.isnan(cell) else repr(float(cell)) for cell in row) for row in zip(*columns, strict=True)
    )
    return write(folder / "data.csv", "\n".join([heading, *lines]))


def agrees(found, values, covariance):
    for name, value, variance in zip(["settings.k", "settings.pull"], values, np.diag(covariance), strict=True):
        assert found["fitted"][name]["value"] == pytest.approx(value, abs=0.01 * np.sqrt(variance))
        assert found["fitted"][name]["error"] == pytest.approx(np.sqrt(variance), rel=1e-3)
    wanted = covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])
    assert found["correlation"]["settings.k"]["settings.pull"] == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("method", ["rk4", "rk45"])
def test_a_swing_is_found_from_the_wrong_frequency(tmp_path, method):
    times, places = measured()
    data = table(tmp_path, "t [ms],stretch (mm)", 1e3 * times[::-1], 1e3 * places[::-1])
    status, found, said = fit(spring(tmp_path, method), "--data", data, "--vary", "k,pull")
    assert (status, said, found["degrees_of_freedom"]) == (0, "", 148)
    agrees(found, *curve_fit(swing, times, places, (17, 0.05)))


def test_errors_weigh_the_data_and_cells_may_be_empty(tmp_path):
    times, places = measured()
    errors = np.linspace(5e-4, 2e-3, len(times))
    places[::7] = np.nan
    data = table(tmp_path, "time,body.position (millimetres),error", times, 1e3 * places, 1e3 * errors)
    status, found, _ = fit(spring(tmp_path), "--data", data, "--vary", "k,pull", "--plot", tmp_path / "fit.svg")
    kept = ~np.isnan(places)
    values, covariance = curve_fit(swing, times[kept], places[kept], (17, 0.05), errors[kept], absolute_sigma=True)
    assert status == 0
    agrees(found, values, covariance)
    assert found["chi_square"] == pytest.approx(np.nansum(((places - swing(times, *values)) / errors) ** 2), rel=1e-4)
    assert (tmp_path / "fit.svg").stat().st_size > 0


def test_columns_without_errors_count_by_their_own_scatter(tmp_path):
    times, places = measured()
    speeds = -0.05 * np.sqrt(17) * np.sin(np.sqrt(17) * times) + np.random.default_rng(2).normal(0, 0.1, len(times))
    data = table(tmp_path, "time,position [m],velocity", times, places, speeds)
    _, found, _ = fit(spring(tmp_path), "--data", data, "--vary", "k,pull")
    _, covariance = curve_fit(swing, times, places, (17, 0.05))
    assert found["fitted"]["settings.pull"]["error"] == pytest.approx(np.sqrt(covariance[1, 1]), rel=0.02)


def test_what_the_data_cannot_settle_is_named(tmp_path):
    data = table(tmp_path, "time,position [m]", *measured(k=10.5))
    status, found, said = fit(spring(tmp_path), "--data", data, "--vary", "k,pull,mass,unused")
    assert status == 1
    assert "cannot tell `settings.k` and `settings.mass` apart" in said
    assert "says nothing about `settings.unused`" in said
    assert found["fitted"]["settings.k"]["error"] is None


def test_a_slider_bounds_its_setting(tmp_path):
    data = table(tmp_path, "time,position [m]", *measured(k=40.1))
    _, found, said = fit(spring(tmp_path), "--data", data, "--vary", "k,pull", "--set", "k=39")
    assert found["fitted"]["settings.k"]["value"] == 40
    assert "end of its slider" in said


def test_a_trial_that_blows_up_is_only_rejected(tmp_path):
    program = write(
        tmp_path / "growth.lus",
        """host struct { float<1/s> rate = 0.1 / 1 s; float<s> dt = 1 ms; } settings;
        float y = 1;
        void main() { y = y / (1 - settings.rate * settings.dt * y); require(y > 0, "it has blown up"); }""",
    )
    times = np.linspace(0.1, 1, 10)
    data = table(tmp_path, "time,y", times, 1 / (1 - 0.98 * times))
    status, found, _ = fit(program, "--data", data, "--vary", "rate")
    assert status == 0
    assert found["fitted"]["settings.rate"]["value"] == pytest.approx(0.98, rel=1e-7)


def test_the_errors_of_steps_do_not_pass_for_physics(tmp_path):
    times, _ = measured()
    data = table(tmp_path, "time,position [m]", times, swing(times, 17, 0.05) + 1e-5 * np.sin(1e3 * times))
    arguments = ["--data", data, "--vary", "k,pull"]
    loose = write(tmp_path / "loose.lus", SPRING.replace("METHOD", "rk23").replace(", rtol = 1e-10, atol = 1e-12", ""))
    fitted = fit(loose, *arguments)[1]["fitted"]["settings.pull"]
    assert abs(fitted["value"] - 0.05) < 4 * fitted["error"]
    assert "with half the `dt`" in fit(spring(tmp_path, "verlet"), *arguments)[2]
    status, _, said = fit(spring(tmp_path, "symplectic8"), *arguments, "--set", "dt=0.25 s", "--set", "k=17")
    assert status == 1
    assert "steps are too long" in said


def test_a_row_that_is_far_off_is_named(tmp_path):
    times, places = measured()
    places[40] += 0.03
    said = fit(spring(tmp_path), "--data", table(tmp_path, "time,position [m]", times, places), "--vary", "k,pull")[2]
    assert f"at {times[40]:g} s is far from the fit" in said


def test_a_model_that_misses_the_data_is_warned_of(tmp_path):
    times, places = measured()
    data = table(tmp_path, "time,position [m]", times, places * np.exp(-times / 4))
    assert "misses the data" in fit(spring(tmp_path), "--data", data, "--vary", "k,pull")[2]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time,positoin\n1,2\n", "did you mean"),
        ("position\n1\n2\n", "needs a column `time`"),
        ("time,position [kg]\n1,2\n", "data.csv:1:"),
        ("time,position\n1,2\n", "at least 2 measurements"),
        ("time,position,error\n1,2,0\n2,1,1\n", "must be more than zero"),
        ("time,position\n-1,2\n2,1\n", "the data begins at -1 s"),
    ],
)
def test_bad_data_is_refused(tmp_path, text, words):
    status, _, said = fit(spring(tmp_path), "--data", write(tmp_path / "data.csv", text), "--vary", "k")
    assert status == 2
    assert words in said


def test_the_example_finds_what_its_data_was_made_with():
    arguments = ["--data", EXAMPLES / "damped_swing.csv", "--vary", "length,damping,release"]
    status, found, _ = fit(EXAMPLES / "damped_swing.lus", *arguments)
    assert status == 0
    for name, value in [("length", 0.742), ("damping", 0.16), ("release", np.radians(33))]:
        fitted = found["fitted"][f"settings.{name}"]
        assert abs(fitted["value"] - value) < 3 * fitted["error"] < 0.1 * value
