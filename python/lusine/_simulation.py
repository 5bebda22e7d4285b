"""A simulation, and the two ways to make one."""

from __future__ import annotations

import builtins
import warnings
from collections.abc import Iterator, Mapping
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from lusine import _native, _units
from lusine._readings import remembered
from lusine._series import data_frame
from lusine._types import Check, Diagnostic, Entry, InputError, Page

if TYPE_CHECKING:
    import pandas as pd

Settings = Mapping[str, object]
Backend = Literal["cpu", "gpu"]
Precision = Literal["single", "double"]


def as_texts(settings: Settings | None) -> list[tuple[str, str]]:
    return [(name, _units.setting_text(name, value)) for name, value in (settings or {}).items()]


def lattice_axes_reversed(entry: Entry) -> list[int]:
    """Lusine's rows go along a lattice's first axis first, and NumPy's along the last."""
    rank = len(entry.extent)
    return [*reversed(range(rank)), *range(rank, rank + len(entry.shape))]


def shaped_view(entry: Entry, by_component: NDArray[Any]) -> NDArray[Any]:
    if entry.kind == "boolean":
        by_component = by_component.view(np.bool_)[:, :: by_component.itemsize]
    # This only splits axes, which never copies.
    return by_component.T.reshape(entry.extent[::-1] + entry.shape).transpose(lattice_axes_reversed(entry))


def python_value(entry: Entry, numbers: NDArray[np.float64]) -> Any:
    values: NDArray[Any] = numbers.reshape(entry.shape)
    if entry.kind in ("enumeration", "text"):
        values = np.array(entry.choices)[values.astype(int)]
    elif entry.kind != "real":
        values = values.astype(bool if entry.kind == "boolean" else int)
    elif not _units.is_written_in_si(entry) or _units.is_turning_rate(entry):
        return remembered(values, entry)
    if not entry.shape:
        return values.item()
    # It is a copy, so a write to it would be lost.
    values.flags.writeable = False
    return values


def value_of(entry: Entry, numbers: NDArray[Any]) -> Any:
    return shaped_view(entry, numbers) if entry.role == "column" else python_value(entry, numbers)


def described(entry: Entry, value: Any) -> str:
    def shown(part: Any) -> str:
        if isinstance(part, list):
            return "(" + ", ".join(map(shown, part)) + ")"
        return f"{part:g}" if isinstance(part, float) else _units.setting_text(entry.name, part)

    unit = entry.unit or ("rad" if entry.angles == 1 else "")
    return f"{entry.name} = {shown(value.tolist() if entry.shape else value)} {unit}".rstrip()


class Simulation:
    """A compiled program whose `start` has run. `load` and `compile` make one.

    `simulation[name]` reads a setting, state or a column, and assigning to it writes one. Iterating gives the names.
    Calls from several threads take turns.
    """

    def __init__(self, native: _native.Simulation) -> None:
        self._native = native
        self._warned: builtins.set[tuple[str, int, int, str]] = set()
        # Under both of their names.
        self._settings = {
            name: entry
            for entry in native.entries()
            if entry.role == "setting"
            for name in (entry.name, entry.name.partition(".")[2])
        }

    def _refuse_ambiguous(self, settings: Settings | None) -> None:
        """A bare number is in the written unit on the command line, and in SI everywhere else here.

        Nor can it be told whether a quantity in Hz has been multiplied by 2π.
        """
        for name, value in (settings or {}).items():
            entry = self._settings.get(name)
            if entry is None:
                continue
            _units.refuse_other_count(entry, value)
            if not _units.is_written_in_si(entry) and _units.has_bare_number(value):
                raise InputError(
                    f"a bare number for `{name}` could be in {entry.written_unit}, as the program has it, or in "
                    f"{entry.unit or ('rad' if entry.angles else 'SI')}; give its unit, in text or with Pint"
                )

    def _texts(self, settings: Settings | None, named: Settings) -> list[tuple[str, str]]:
        merged = {**(settings or {}), **named}
        texts = as_texts(merged)
        self._refuse_ambiguous(merged)
        return texts

    def set(self, settings: Settings | None = None, /, **named: object) -> None:
        """Changes settings, all or none: `set(stiffness="30 N/m")`.

        Before the first step, this is as if the program had been loaded with them. After it, they act from the next
        step. It refuses what would undo steps or changes to state: `restart` takes those.
        """
        self._native.set(self._texts(settings, named))

    def restart(self, settings: Settings | None = None, /, **named: object) -> None:
        """Begins again, with the present settings and these. A new size is refused while views of columns exist."""
        self._native.restart(self._texts(settings, named))

    def step(self, count: float = 1) -> int:
        """Takes `count` steps, or fewer if the program stops, and returns how many. Ctrl-C stops it between steps."""
        if count % 1:
            raise InputError(f"a count of steps must be a whole number, not {count}")
        taken = self._native.step(int(count))
        # Looking would slow a loop of single steps.
        if taken > 1:
            self._warn(stacklevel=3)
        return taken

    def run(self) -> int:
        """Steps until the program calls `lusine.stop()` or its `until` holds, and returns how many it took."""
        taken = self._native.run()
        self._warn(stacklevel=3)
        return taken

    def warnings(self) -> list[Diagnostic]:
        """The compiler's warnings, and those of the run as it now stands."""
        return self._native.warnings()

    def _warn(self, stacklevel: int) -> None:
        """Issues each warning once, although the quantity that ends its message may grow."""
        for one in self.warnings():
            key = (one.file, one.line, one.column, one.message.rsplit(": ", 1)[0])
            if key not in self._warned:
                self._warned |= {key}
                advice = f"; {one.help}" if one.help else ""
                warnings.warn(f"{one.file}:{one.line}:{one.column}: {one.message}{advice}", stacklevel=stacklevel)

    @property
    def steps(self) -> int:
        """The steps that have been finished."""
        return self._native.steps()

    @property
    def stopped(self) -> bool:
        return self._native.stopped()

    def entry(self, name: str) -> Entry:
        """What a name stands for: its role, shape and unit."""
        return self._native.entry(name)

    def __iter__(self) -> Iterator[str]:
        return (entry.name for entry in self._native.entries())

    def __contains__(self, name: str) -> bool:
        try:
            self.entry(name)
        except InputError:
            return False
        return True

    def __getitem__(self, name: str) -> Any:
        """A value in SI units, or a NumPy view of a column, which follows the run and can be written."""
        return value_of(*self._native.read(name))

    def __setitem__(self, name: str, value: object) -> None:
        """Takes SI numbers or a Pint quantity, of the entry's shape or one for all; and, except for a column, text."""
        entry = self.entry(name)
        if entry.role == "setting":
            return self.set({name: value})
        if isinstance(value, str):
            if not _units.is_written_in_si(entry) and not _units.names_a_unit(value):
                raise InputError(f"a bare number for `{name}` could be in {entry.written_unit} or in SI; give its unit")
            return self._native.write_text(name, value)
        numbers, shape = _units.si_numbers(entry, value), entry.extent + entry.shape
        if numbers.shape not in (shape, ()):
            raise InputError(f"cannot write an array of shape {numbers.shape} to `{name}`, whose shape is {shape}")
        rows = np.broadcast_to(numbers, shape).transpose(lattice_axes_reversed(entry)).ravel()
        if not self._native.write(name, entry.extent, rows):
            # Another thread has changed its size.
            self[name] = value

    def quantity(self, name: str) -> Any:
        """`simulation[name]` with its unit, in Pint's application registry."""
        import pint

        entry, numbers = self._native.read(name)
        if entry.kind not in ("real", "integer"):
            raise InputError(f"`{name}` is not a number, so it has no unit")
        return pint.application_registry.Quantity(
            value_of(entry, numbers), _units.si_unit(entry.dimension, entry.cycles, entry.angles)
        )

    def series(self) -> pd.DataFrame:
        """The samples of every series, by step, as a pandas data frame. `attrs["units"]` has each column's SI unit."""
        self._warn(stacklevel=3)
        return data_frame(self._native)

    def checks(self) -> list[Check]:
        self._warn(stacklevel=3)
        return self._native.checks()

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a checkpoint, whole or not at all."""
        self._native.save(fspath(path))

    def resume(self, path: str | PathLike[str]) -> None:
        """Takes up the state, the steps and the settings of a checkpoint of this program."""
        self._native.resume(fspath(path))

    def show(self, *, height: int = 720, seconds: float = 2) -> Page:
        """The live page, which runs its own copy of the program from the start, with the present settings.

        About `seconds` at most go into computing a recording, if a browser cannot run the program.
        """
        names = (entry.name for entry in self._native.entries() if entry.role == "setting")
        settings = [described(entry, value_of(entry, numbers)) for entry, numbers in map(self._native.read, names)]
        return Page(self._native.page(seconds), height, "\n".join(settings))

    def _repr_html_(self) -> str:
        return self.show()._repr_html_()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a simulation cannot be copied or pickled; `save` it, and `resume` another from that file")

    def __repr__(self) -> str:
        return f"<lusine.Simulation after {self.steps} steps>"


def options(
    settings: Settings | None, backend: str, precision: str | None, threads: int, until: str, history: bool
) -> _native.Options:
    if backend not in ("cpu", "gpu"):
        raise InputError(f"backend must be 'cpu' or 'gpu', not {backend!r}")
    if precision not in (None, "single", "double"):
        raise InputError(f"precision must be 'single' or 'double', not {precision!r}")
    single = None if precision is None else precision == "single"
    return _native.Options(as_texts(settings), backend == "gpu", single, threads, until, history)


def wrapped(native: _native.Simulation, settings: Settings | None) -> Simulation:
    simulation = Simulation(native)
    simulation._refuse_ambiguous(settings)
    simulation._warn(stacklevel=4)
    return simulation


def load(
    path: str | PathLike[str],
    settings: Settings | None = None,
    *,
    backend: Backend = "cpu",
    precision: Precision | None = None,
    threads: int = 0,
    until: str = "",
    history: bool = False,
) -> Simulation:
    """Compiles and starts a file, or a built-in program such as "examples/bond.lus".

    `settings` are as for `Simulation.set`. `threads=0` uses every core. `until` is a condition that stops the run, such
    as "body.time >= 5 s". With `history`, series keep every sample and not only their latest.
    """
    chosen = options(settings, backend, precision, threads, until, history)
    return wrapped(_native.Simulation.load(fspath(path), chosen), settings)


def compile(
    text: str,
    settings: Settings | None = None,
    *,
    backend: Backend = "cpu",
    precision: Precision | None = None,
    threads: int = 0,
    until: str = "",
    history: bool = False,
) -> Simulation:
    """As `load`, for a program's text. Its imports and input files are found from the current folder."""
    chosen = options(settings, backend, precision, threads, until, history)
    return wrapped(_native.Simulation.compile(text, chosen), settings)
