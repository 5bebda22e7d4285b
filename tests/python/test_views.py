"""Columns as NumPy arrays, which must show the present state whichever way the engine holds it."""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import lusine
import numpy as np
import pytest

# Each step moves `now` and `before` between buffers.
WAVE = """
host struct { float<m> level = 1 m; float gain = 1; int cells = 24; } settings;
struct cell { float<m> now; float<m> before; float<m> shown; };
lattice<cell, 2> pond(extent = (settings.cells, 17), spacing = 1 m, boundary = periodic);
float<m> total;
void start() { for (c : pond) c.now = settings.level * (index(c).x + 100 * index(c).y); pond.before = pond.now; }
void main()
{
  var next = 2 * pond.now - pond.before + 0.25 m2 * laplacian(pond.now);
  pond.before = pond.now;
  pond.now = next;
}
void measure() { total = sum(pond.now); pond.shown = settings.gain * pond.now; }
"""
SCALED = "lusine.options o = { { precision = lusine.single, length = 1 km } };"


@pytest.fixture(params=["shared", "scaled", "gpu"])
def wave(request: pytest.FixtureRequest) -> lusine.Simulation:
    text = WAVE + (SCALED if request.param == "scaled" else "")
    try:
        return lusine.compile(text, backend="gpu" if request.param == "gpu" else "cpu", threads=1)
    except lusine.RunError as error:
        if request.param != "gpu":
            raise
        pytest.skip(str(error))


def stepped(now: Any, before: Any) -> Any:
    around = sum(np.roll(now, way, axis) for way in (-1, 1) for axis in (0, 1))
    return 2 * now - before + 0.25 * (around - 4 * now)


def test_a_lattice_is_indexed_as_in_the_program(wave: lusine.Simulation) -> None:
    assert wave["pond.now"].shape == (24, 17)
    assert wave["pond.now"][3, 5] == 503
    given = np.arange(24 * 17).reshape(24, 17)
    wave["pond.now"] = given
    np.testing.assert_array_equal(wave["pond.now"], given)


@pytest.mark.parametrize("watched", ["pond.now", "pond.before", "pond.shown"])
def test_a_view_follows_the_run_and_does_not_change_it(wave: lusine.Simulation, watched: str) -> None:
    now = before = np.array(wave["pond.now"], dtype=float)
    view = wave[watched]
    for count in (1, 1, 2, 3):
        wave.step(count)
        for _ in range(count):
            now, before = stepped(now, before), now
        np.testing.assert_allclose(view, before if watched == "pond.before" else now, atol=0.01)
    seen = view.copy()
    del view
    wave.restart()
    wave.step(7)
    np.testing.assert_array_equal(wave[watched], seen)


def test_a_write_through_a_view_reaches_measure_and_the_next_step(wave: lusine.Simulation) -> None:
    wave.step()
    now, shown = wave["pond.now"], wave["pond.shown"]
    for level in (2, 3):
        now[...] = level
        assert wave["total"] == level * now.size
        assert (shown == level).all()
    wave["pond.before"][...] = 1
    wave.step()
    assert (now == 5).all()


def test_views_follow_settings_and_restarts(wave: lusine.Simulation) -> None:
    now, shown = wave["pond.now"], wave["pond.shown"]
    wave.step(3)
    wave.set(gain=2)
    np.testing.assert_array_equal(shown, 2 * now)
    wave.restart(level="4 m")
    assert (now[1, 0], shown[1, 0]) == (4, 8)
    wave.set(level="5 m")
    assert now[1, 0] == 5
    now[0, 0] = 9
    with pytest.raises(lusine.InputError, match="undo"):
        wave.set(level="6 m")
    with pytest.raises(ValueError, match="read-only"):
        shown[0, 0] = 1


def test_a_new_size_waits_for_views_to_go(wave: lusine.Simulation) -> None:
    corner = wave["pond.now"][:2, :2]
    with pytest.raises(lusine.InputError, match="a view of `pond.now`"):
        wave.restart(cells=8)
    assert wave["cells"] == 24
    del corner
    wave.restart(cells=8)
    assert wave["pond.now"].shape == (8, 17)


def test_a_view_keeps_its_memory_alive() -> None:
    view = lusine.compile(WAVE)["pond.now"]
    gc.collect()
    view += 1
    assert view[3, 5] == 504


@pytest.mark.parametrize("rows", [1, 5, 300, 4096, 100_001])
def test_vectors_and_matrices_are_the_engines_own_memory(rows: int) -> None:
    simulation = lusine.compile(f"""
      struct dot {{ float spare; vector<float<m>, 3> position; matrix<float, 2, 3> m; bool odd; uint bits; }};
      table<dot> dots(rows = {rows});
      void start() {{ for (d : dots) {{ d.position.z = index(d) * 1 m; d.m[1, 0] = 7; d.odd = index(d) % 2 == 1; }} }}
      void main() {{ for (d : dots) {{ if (d.odd) d.position.y += 1 m; d.bits -= 1u; }} }}""")
    position, matrix, odd = (simulation[f"dots.{name}"] for name in ("position", "m", "odd"))
    assert (position.shape, matrix.shape, odd.dtype) == ((rows, 3), (rows, 2, 3), bool)
    assert position[-1].tolist() == [0, 0, rows - 1]
    assert matrix[-1].tolist() == [[0, 0, 0], [7, 0, 0]]
    odd[0] = True
    simulation.step()
    np.testing.assert_array_equal(position[:, 1], (np.arange(rows) % 2 == 1) | (np.arange(rows) == 0))
    assert simulation["dots.bits"][0] == 2**32 - 1
    # A mirror is packed, and the engine leaves gaps between its columns.
    assert rows == 1 or position.strides[1] > rows * position.itemsize


def test_rows_that_a_table_has_lost_are_not_numbers() -> None:
    simulation = lusine.compile("""
      table<float> heap(capacity = 8);
      void start() { for (i : range(3)) append(heap, i + 1); }
      void main() { if (lusine.step == 0) resize(heap, 1); else append(heap, 9); }""")
    view = simulation["heap.value"]
    assert view.tolist() == [1, 2, 3]
    simulation.step()
    np.testing.assert_array_equal(view, [1, np.nan, np.nan])
    view[0] = 5
    simulation.step(3)
    assert view.tolist() == [5, 9, 9]
    assert simulation["heap.value"].tolist() == [5, 9, 9, 9]
    with pytest.raises(lusine.InputError, match="shape"):
        simulation["heap.value"] = np.zeros(8)


def test_an_empty_table_has_an_empty_view() -> None:
    simulation = lusine.compile("table<vector<float, 2>> none_yet(capacity = 8);")
    assert simulation["none_yet"].shape == (0, 2)


def test_views_show_the_state_that_a_fault_left() -> None:
    simulation = lusine.compile(WAVE.replace("pond.now = next;", 'pond.now = next; require(lusine.step < 2, "late");'))
    view = simulation["pond.now"]
    with pytest.raises(lusine.RunError, match="late"):
        simulation.step(10)
    seen = view.copy()
    del view
    np.testing.assert_array_equal(simulation["pond.now"], seen)


def test_a_rigid_body_takes_what_is_written_to_its_row() -> None:
    simulation = lusine.compile("""
      var world = lusine.rigid.world<2>(gravity = (0 m/s2, 0 m/s2));
      void start() { lusine.rigid.body(world, lusine.rigid.ball(10 cm)); }
      void main() { lusine.rigid.step(world); }""")
    position = simulation["world.bodies.position"]
    simulation["world.bodies.velocity"][0] = (2, 0)
    simulation.step(120)
    np.testing.assert_allclose(position, [[2, 0]])


def test_threads_on_one_simulation_take_turns() -> None:
    shared, alone = lusine.compile(WAVE), lusine.compile(WAVE)

    def work(count: int) -> None:
        for _ in range(200):
            view = shared["pond.now"]
            shared.step(count)
            assert np.isfinite(shared["total"]) and view.shape == (24, 17)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, (1, 2, 3)))
    alone.step(1200)
    np.testing.assert_array_equal(shared["pond.now"], alone["pond.now"])


@pytest.mark.parametrize("name", ["world.bodies.mass", "world.bodies.contact_force", "world.joints.force"])
def test_what_the_rigid_solver_only_reports_is_read_only(name: str) -> None:
    pendulum = lusine.load("examples/double_pendulum.lus", threads=1)
    assert not pendulum.entry(name).writable
    assert not pendulum[name].flags.writeable
    with pytest.raises(lusine.InputError, match="only reports"):
        pendulum[name] = 1
    pendulum["world.bodies.velocity"] = 0
    assert pendulum.step() == 1


def test_impossible_values_in_a_view_are_errors(tmp_path: Path) -> None:
    points = lusine.compile(
        """
        enum metal { tin, gold };
        struct point { vector<float<m>, 2> position; metal kind; int crowd; };
        table<point> points(rows = 3);
        void main()
        {
          let list = lusine.neighbours.cell_list(points.position, 1 m);
          for (p : points) for (q : lusine.neighbours.near(points, list, p.position)) p.crowd += 1;
        }
        """,
        threads=1,
    )
    points["points.kind"][1] = -5
    with pytest.raises(lusine.InputError, match=r"`points\.kind` holds -5"):
        points.save(tmp_path / "saved")
    points["points.position"][0, 0] = np.nan
    with pytest.raises(lusine.RunError, match="must be finite"):
        points.step()
