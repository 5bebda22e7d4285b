"""Compile a Lusine program, set it, step it, and read and write its state. Every number is in SI units.

>>> import lusine
>>> bond = lusine.load("examples/bond.lus", {"stiffness": "30 N/m"})
>>> bond.step(100)
100
>>> length = bond["body.r"]
"""

from lusine._native import version as __version__
from lusine._simulation import Simulation, compile, load
from lusine._types import Check, CompileError, Diagnostic, Entry, Error, InputError, Page, RunError

__all__ = [
    "Check",
    "CompileError",
    "Diagnostic",
    "Entry",
    "Error",
    "InputError",
    "Page",
    "RunError",
    "Simulation",
    "__version__",
    "compile",
    "load",
]

# Tracebacks and pickles then give the public names.
for _public in (Check, CompileError, Diagnostic, Entry, Error, InputError, Page, RunError, Simulation):
    _public.__module__ = __name__
