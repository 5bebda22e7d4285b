"""Derivatives through whole runs, against formulas and against differences between runs."""

import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
from running import attempt, refusal, run, write

EXAMPLES = Path(__file__).parents[2] / "examples"

SHOT = """
host struct { float<m/s> speed = 20 m/s; float<deg> angle = 30 deg; float<s> dt = 0.1 ms; int side = 4; } settings;
struct { float<m> x; float<m> y; float<m/s> rise = settings.speed * sin(settings.angle); } ball;
float<m> range;
float<s> time;
table<float> rows(rows = settings.side);
void main()
{
  ball.x += settings.speed * cos(settings.angle) * settings.dt;
  ball.y += (ball.rise - 5 m/s2 * settings.dt) * settings.dt;
  ball.rise -= 10 m/s2 * settings.dt;
  time += settings.dt;
  ENDING
}
"""


def report(*arguments):
    """Of a run whose checks need not hold."""
    done = attempt(*arguments, "--json")
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def messages(result):
    return " ".join(warning["message"] for warning in result["warnings"])


def disagreements(arguments, setting, share=1e-6, tolerance=1e-4, only=None):
    """The results whose derivatives are not what central differences give, and how many were other than zero."""
    exact = report(*arguments, "--sensitivity", setting)
    name = f"settings.{setting}"
    value, unit = exact["values"][name], exact["units"].get(name, "")
    above, below = (report(*arguments, "--set", f"{name}={value * (1 + sign * share)!r} {unit}") for sign in (1, -1))
    change = above["values"][name] - below["values"][name]
    assert change == pytest.approx(2 * share * value, rel=1e-3)
    wrong, moved = [], 0
    for result, slopes in exact["derivatives"].items():
        if result.startswith("settings.") or only not in (None, result):
            continue
        found = np.array(slopes[name], dtype=float)
        wanted = (np.array(above["values"][result]) - np.array(below["values"][result])) / change
        size = np.abs(exact["values"][result]).max()
        if not np.abs(found - wanted).max() <= tolerance * np.abs(wanted).max() + 1e-13 * (1 + size) / abs(change):
            wrong.append((result, found, wanted))
        moved += np.any(wanted != 0)
    return wrong, moved


def test_a_run_that_stops_on_a_condition_has_the_derivatives_of_its_end(tmp_path):
    by_speed, by_angle = 2 * 20 * math.sin(math.pi / 3) / 10, 2 * 400 * math.cos(math.pi / 3) / 10
    for ending, options, result in [
        ("", ["--until", "ball.y < 0 m"], "ball.x"),
        ("if (ball.y <= 0) lusine.stop();", [], "ball.x"),
        ("if (ball.y < 0) { range = ball.x - ball.y / ball.rise * ball.x / time; lusine.stop(); }", [], "range"),
    ]:
        shot = write(tmp_path / "shot.lus", SHOT.replace("ENDING", ending))
        found = run(shot, *options, "--set", "speed=20.0003", "--sensitivity", "speed, angle")
        assert found["derivatives"][result]["settings.speed"] == pytest.approx(by_speed, rel=1e-3)
        assert found["derivatives"][result]["settings.angle"] == pytest.approx(by_angle, rel=1e-3)
        assert found["derivatives"]["time"]["settings.speed"] == pytest.approx(0.1, rel=1e-3)
        assert found["warnings"] == []


@pytest.mark.parametrize(
    "text", ["20±0.1 m/s", "20 +- 0.1", "72 km/h +/- 10 cm/s", "(2 ± 0.01)e1 m/s", "2e1 m/s ± 0.5%"]
)
def test_uncertainties_add_in_quadrature(tmp_path, text):
    shot = write(tmp_path / "shot.lus", SHOT.replace("ENDING", ""))
    arguments = [shot, "--steps", 10000, "--set", f"speed={text}", "--set", "angle=30±1"]
    wanted = math.hypot(0.1 * math.cos(math.pi / 6), 20 * 0.5 * math.pi / 180)
    assert run(*arguments)["uncertainties"]["ball.x"] == pytest.approx(wanted, rel=1e-9)
    assert "17.32 ± 0.19 m" in attempt(*arguments).stdout


def test_an_uncertainty_in_celsius_is_a_difference(tmp_path):
    program = write(
        tmp_path / "warm.lus", "host struct { float<degC> room = 20 degC; } settings; float<K> t = settings.room;"
    )
    assert run(program, "--set", "room=25±0.5 degC")["uncertainties"]["t"] == pytest.approx(0.5)


def test_what_has_no_derivative_is_refused_by_name(tmp_path):
    shot = write(tmp_path / "shot.lus", SHOT.replace("ENDING", ""))
    assert "`settings.side`: it decides a size" in refusal(shot, "--sensitivity", "side")
    assert "did you mean `speed`" in refusal(shot, "--sensitivity", "sped")
    assert "cannot be negative" in refusal(shot, "--set", "speed=20±-1")
    assert "uncertainty of `settings.speed`" in refusal(shot, "--set", "speed=20 m/s ± 1 kg")


def test_a_setting_that_only_switches_is_not_given_a_derivative_of_zero(tmp_path):
    program = write(
        tmp_path / "switch.lus",
        """host struct { float<s> delay = 0.5 s; float<m> edge = 3 m; float zero = 0; } settings;
        lattice<float, 1> rod(extent = 10, spacing = 1 m);
        float<s> time; float<s> running; float total; float root = sqrt(settings.zero);
        void start() { for (c : rod) c = location(c) < settings.edge ? 1 : 0; total = sum(rod); }
        void main() { time += 1 ms; if (time > settings.delay) running += 1 ms; }""",
    )
    found = run(program, "--sensitivity", "delay,edge,zero")
    for result, setting in [("running", "delay"), ("total", "edge"), ("root", "zero")]:
        assert found["derivatives"][result][f"settings.{setting}"] is None
        assert f"no derivative of `{result}` by `settings.{setting}`" in messages(found)
    assert found["derivatives"]["time"]["settings.delay"] == 0
    assert run(program, "--sensitivity", "delay", "--steps", 100)["warnings"] == []


def test_a_jump_is_warned_of(tmp_path):
    shot = write(tmp_path / "shot.lus", SHOT.replace("ENDING", "if (ball.y < 0) ball.rise = abs(ball.rise);"))
    assert run(shot, "--sensitivity", "speed", "--steps", 10000)["warnings"] == []
    assert "`ball.y`" in messages(run(shot, "--sensitivity", "speed", "--steps", 30000))


@pytest.mark.parametrize(
    "rate", ["sign(settings.p - time / 1 s)", "(time / 1 s) % settings.p", "round(settings.p * 10)"]
)
def test_other_jumps_are_not_passed_over(tmp_path, rate):
    program = write(
        tmp_path / "jump.lus",
        f"""host struct {{ float p = 0.31; }} settings; float<s> time; float y;
        void main() {{ time += 1 ms; y += {rate}; }}""",
    )
    assert "`y`" in messages(run(program, "--sensitivity", "p"))


@pytest.mark.parametrize("method", ["rk23", "rk45", "radau15"])
def test_an_adaptive_motion_at_rest_follows_its_derivative(tmp_path, method):
    program = write(
        tmp_path / "rest.lus",
        f"""host struct {{ float<m/s2> drive = 0 m/s2; }} settings;
        var m = lusine.integrator.motion(0 m, 0 m/s, (x, v, t) => settings.drive - 4 / 1 s2 * x,
                                         lusine.integrator.{method}, rtol = 1e-7, atol = 1e-9);
        void main() {{ lusine.integrator.advance_to(m, 10 s); }}""",
    )
    slope = run(program, "--steps", 1, "--sensitivity", "drive")["derivatives"]["m.position"]["settings.drive"]
    assert slope == pytest.approx((1 - math.cos(20)) / 4, rel=1e-4)


def test_a_force_from_an_energy_has_its_stiffness_at_the_origin_or_none(tmp_path):
    program = write(
        tmp_path / "well.lus",
        """host struct { float x = 0; } settings;
        let place = vector(settings.x, 0);
        float smooth = gradient(p => pow(length(p), 2), place).x;
        float hidden = gradient(p => cos(length(p)), place).x;""",
    )
    found = run(program, "--sensitivity", "x")["derivatives"]
    assert (found["smooth"]["settings.x"], found["hidden"]["settings.x"]) == (2, None)


@pytest.mark.parametrize("method", ["verlet", "rk4", "rk45", "symplectic6", "radau15"])
def test_an_event_and_a_motion_have_the_derivatives_of_the_equation(tmp_path, method):
    program = write(
        tmp_path / "spring.lus",
        f"""host struct {{ float<1/s2> k = 4 / 1 s2; }} settings;
        var m = lusine.integrator.motion(1 m, 0 m/s, (x, v, t) => -settings.k * x, lusine.integrator.{method},
                                         dt = 1 ms, rtol = 1e-9, atol = 1e-12);
        float<s> when;
        void main()
        {{
          lusine.integrator.step(m, until = 2 s);
          let found = lusine.integrator.crossing(m, (x, v, t) => -x);
          if (found.found) when = found.time;
          if (m.time >= 2 s) lusine.stop();
        }}""",
    )
    found = run(program, "--sensitivity", "k")
    assert found["derivatives"]["when"]["settings.k"] == pytest.approx(-math.pi / 32, rel=1e-5)
    assert found["derivatives"]["m.position"]["settings.k"] == pytest.approx(-math.sin(4) / 2, rel=1e-5)
    assert found["warnings"] == []


def test_a_solve_has_a_derivative_even_where_its_answer_is_zero(tmp_path):
    program = write(
        tmp_path / "plate.lus",
        """host struct { float<K/m2> source = 0 K/m2; float k = 3; } settings;
        lattice<float<K>, 2> plate(extent = (20, 13), spacing = 1 cm, boundary = wall);
        var solver = lusine.solve.solver(plate, sides = { left = lusine.solve.fixed(0 K) },
                                         conductivity = each(plate, c => index(c).x < 7 ? settings.k : 1.0));
        float<K> hottest; float<K> average;
        void main() { lusine.solve.poisson(solver, plate, -settings.source); }
        void measure() { hottest = max(plate); average = mean(plate); }""",
    )
    heated = [program, "--steps", 2, "--set", "source=1 K/m2"]
    slope = run(program, "--steps", 2, "--sensitivity", "source")["derivatives"]["average"]["settings.source"]
    assert slope == pytest.approx(run(*heated)["values"]["average"], rel=1e-7)
    assert disagreements(heated, "k", share=1e-3) == ([], 2)


def test_rigid_bodies_take_differences_and_say_so(tmp_path):
    program = write(
        tmp_path / "skid.lus",
        """host struct { float friction = 0.5; } settings;
        var world = lusine.rigid.world<2>();
        int box; float<m> way;
        void start()
        {
          lusine.rigid.ground(world);
          box = lusine.rigid.body(world, lusine.rigid.box(40 cm, 10 cm), (0 m, 5 cm), velocity = (2 m/s, 0 m/s),
                                  friction = settings.friction);
        }
        void main() { lusine.rigid.step(world); }
        void measure() { way = world.bodies[box].position.x; }""",
    )
    found = run(program, "--steps", 120, "--sensitivity", "friction")
    assert found["derivatives"]["way"]["settings.friction"] == pytest.approx(-2 / 9.80665 / 0.25, rel=1e-2)
    assert found["derivative_methods"] == {"settings.friction": "central differences"}
    assert "central differences" in attempt(program, "--steps", 120, "--sensitivity", "friction").stdout


def generated(seed):
    """A program of smooth formulas in every kind of statement, whose numbers stay near 1."""
    dice = random.Random(seed)

    def formula(names, depth=2):
        if depth == 0:
            return dice.choice([*names, "settings.p", "a", "b"])
        x, y = formula(names, depth - 1), formula(names, depth - 1)
        forms = ["sin(X + Y)", "tanh(X * Y)", "X / (2 + cos(Y))", "max(X, 0.3 * Y)", "min(X, Y + 0.1)", "abs(X - 0.4)"]
        forms += [
            "atan2(X, 2 + sin(Y))",
            "sqrt(1 + X * X) - Y",
            "pow(2 + sin(X), sin(Y))",
            "derivative(w => sin(w * b), X + Y)",
        ]
        return "(" + dice.choice(forms).replace("X", x).replace("Y", y) + ")"

    def statement():
        near = f"shift(sheet.u, {dice.randint(-2, 2)}, {dice.randint(-1, 1)})"
        forms = [
            f"a = sin({formula([])});",
            f"b = sin({formula([])} + {dice.choice(['sum', 'mean', 'min', 'max'])}(sheet.v));",
            f"sheet.u = sin({formula(['sheet.v', 'sheet.u'], 1)} + {near});",
            f"for (c : sheet) c.v = sin({formula(['c.u', 'c.v'])});",
            f"for (r : rows) {{ var s = 0.0; for (o : rows) s += {formula(['o.x', 'r.x'])}; r.y = sin(s); }}",
            f"for (r : rows) if (index(r) % 3 == 0) r.x = sin({formula(['r.y', 'rows[(index(r) * 5) % 7].y'])});",
            f"rows[{dice.randint(0, 6)}].x = sin(sheet[1, 2].u + a);",
            "sheet[2, 0].v = max(rows.x) - min(rows.y * b);",
            f"for (i : range(3)) {{ b = sin({formula(['rows[i].y'])}); sheet.v = 0.5 * (sheet.v + b); }}",
        ]
        return dice.choice(forms)

    return f"""
        host struct {{ float p = {dice.uniform(0.3, 0.9)}; }} settings;
        struct cell {{ float u; float v; }}; struct row {{ float x; float y; }};
        lattice<cell, 2> sheet(extent = (5, 4), boundary = {dice.choice(["wall", "periodic", "zero"])});
        table<row> rows(rows = 7);
        float a = settings.p; float b = 0.2; float total;
        void start()
        {{
          for (c : sheet) c.u = sin(settings.p * index(c).x + index(c).y);
          for (r : rows) r.x = cos(index(r));
        }}
        void main() {{ {" ".join(statement() for _ in range(8))} }}
        void measure() {{ total = sum(sheet.u) + sum(sheet.v) + sum(rows.x + rows.y) + a; }}"""


@pytest.mark.parametrize("seed", range(20))
def test_generated_programs_agree_with_differences(tmp_path, seed):
    wrong, moved = disagreements([write(tmp_path / "generated.lus", generated(seed)), "--steps", 3], "p")
    assert (wrong, moved > 0) == ([], True)


# For each example without rigid bodies: the setting, and a column of its solver's state.
COLUMNS = {
    "band_gap": ("heavy", "motion.position"),
    "chain": ("stiffness", "beads.velocity"),
    "cloth": ("dt", "sheet.particles.position"),
    "cluster": ("softening", "stars.velocity"),
    "figure_eight": ("dt", "system.position"),
    "flag": ("wind", "banner.particles.velocity"),
    "jelly": ("modulus", "cube.particles.velocity"),
    "melt": ("temperature", "atoms.velocity"),
    "planets": ("frame", "system.position"),
    "plate": ("diffusivity", "sheet.rise"),
    "plume": ("heating", "air.cells.velocity"),
    "plume_3d": ("heating", "air.cells.velocity"),
    "pot": ("ring", "tank.particles.temperature"),
    "pulse": ("stiffness", "motion.position"),
    "radiator": ("power", "air.cells.velocity"),
    "rayleigh_benard": ("difference", "air.cells.velocity"),
    "rayleigh_taylor": ("viscosity", "tank.particles.velocity"),
    "recurrence": ("cubic", "motion.position"),
    "vortex_street": ("reynolds", "water.cells.velocity"),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_examples_agree_with_differences(tmp_path, name):
    setting, column = COLUMNS[name]
    text = (EXAMPLES / f"{name}.lus").read_text().replace("void main()", "void advance_example()")
    squares = f"sum(dot({column}, {column}) / pow(unit_of({column}), 2))"
    program = write(
        tmp_path / "example.lus", f"{text}float squares; void main() {{ advance_example(); squares = {squares}; }}"
    )
    arguments = [program, "--steps", 10, "--precision", "double"]
    # The force between atoms jumps at its cut-off, which a wider difference would take in.
    share = 1e-8 if name == "melt" else 1e-5
    assert disagreements(arguments, setting, share=share, tolerance=2e-3, only="squares") == ([], 1)
