"""Compiles LLVM IR for AMD GPUs, and runs the code in a simulator. docs/python.md is the guide."""

from ._compiler import CompileError, Diagnostic, Kernel, Result, compile
from ._fallback import FallbackWarning, UntestedVersionWarning
from ._library import version
from ._simulator import Local, Simulation, SimulationError, Value, simulate

__all__ = [
    "CompileError", "Diagnostic", "FallbackWarning", "Kernel", "Local", "Result", "Simulation", "SimulationError",
    "UntestedVersionWarning", "Value", "compile", "simulate", "version",
]
