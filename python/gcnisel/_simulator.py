"""Simulating."""

import ctypes
import dataclasses
import struct
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from . import _library

_Memory: TypeAlias = "ctypes.Array[ctypes.c_char]"


class Value:
    """An argument that is passed by value, packed little-endian by `struct`: Value("i", 70) or Value("3f", x, y, z)."""

    def __init__(self, format: str, *values: int | float | bytes) -> None:
        self.data = struct.pack("<" + format, *values)


@dataclasses.dataclass(frozen=True)
class Local:
    """An argument that points to so many bytes of LDS in each work-group."""

    size: int


@dataclasses.dataclass(frozen=True)
class Simulation:
    instructions: int
    cycles: int  # Of a model.


class SimulationError(Exception):
    """A bad code object or launch, or a rule of the hardware that the kernel broke. No buffer has changed."""


def _unsigned(number: int, what: str, bits: int = 32) -> int:
    """ctypes would drop the high bits silently."""
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{what} is {number}, which is no unsigned number of {bits} bits")
    return number


def _extent(sizes: int | Sequence[int], what: str) -> Any:
    given = [sizes] if isinstance(sizes, int) else list(sizes)
    if not 1 <= len(given) <= 3:
        raise ValueError(f"{what} has {len(given)} dimensions, not 1 to 3")
    return _library.Extent(*(_unsigned(size, f"a size of {what}") for size in [*given, 1, 1][:3]))


def _memory_of(argument: Any, index: int) -> _Memory:
    """A buffer's own bytes, or a copy if they are read-only."""
    try:
        view = memoryview(argument)
    except TypeError:
        raise TypeError(f"argument {index} ({type(argument).__name__}) is no buffer, Value, Local or None") from None
    if view.ndim == 0 and view.readonly:
        raise TypeError(f"argument {index} is a scalar: wrap it in a Value")
    if not view.c_contiguous:
        raise ValueError(f"argument {index} is not contiguous")
    array = ctypes.c_char * view.nbytes
    return array.from_buffer_copy(view) if view.readonly else array.from_buffer(view)


def _is_buffer(argument: Any) -> bool:
    return argument is not None and not isinstance(argument, (Value, Local))


def simulate(code_object: bytes, kernel: str, grid: int | Sequence[int], group: int | Sequence[int],
             arguments: Iterable[Any], *, dynamic_lds: int = 0, max_instructions: int | None = None) -> Simulation:
    """Runs a kernel. `grid` counts work-items.

    An argument is a Value, a Local, None for a null pointer, or any contiguous buffer, such as a NumPy array or a
    bytearray. A writable buffer receives what the kernel wrote.
    """
    arguments = list(arguments)
    memories = {index: _memory_of(each, index) for index, each in enumerate(arguments) if _is_buffer(each)}
    c = _library.load()
    launch = c.gcnisel_launch_create(_library.c_string(kernel), _extent(grid, "the grid"), _extent(group, "the group"))
    try:
        for index, argument in enumerate(arguments):
            if isinstance(argument, Value):
                c.gcnisel_launch_add_value(launch, argument.data, len(argument.data))
            elif isinstance(argument, Local):
                c.gcnisel_launch_add_local(launch, _unsigned(argument.size, f"the size of argument {index}"))
            elif argument is None:
                c.gcnisel_launch_add_buffer(launch, None, 0)
            else:
                c.gcnisel_launch_add_buffer(launch, memories[index], len(memories[index]))
        c.gcnisel_launch_set_dynamic_lds(launch, _unsigned(dynamic_lds, "dynamic_lds"))
        if max_instructions is not None:
            c.gcnisel_launch_set_max_instructions(launch, _unsigned(max_instructions, "max_instructions", 64))
        if (error := c.gcnisel_launch_run(launch, code_object, len(code_object))) is not None:
            raise SimulationError(_library.decode(error))
        return Simulation(c.gcnisel_launch_instructions(launch), c.gcnisel_launch_cycles(launch))
    finally:
        c.gcnisel_launch_destroy(launch)
