"""Turns the arguments of a Triton launch into the simulator's."""

import ctypes
import struct
from collections.abc import Iterator
from typing import Any

from .._simulator import Value

_FORMATS = {"i1": "?", "u1": "?", "i8": "b", "u8": "B", "i16": "h", "u16": "H", "i32": "i", "u32": "I", "i64": "q",
            "u64": "Q", "fp16": "e", "fp64": "d"}


class Tensor:
    """Lets a simulated kernel take a writable, contiguous NumPy array as it would a tensor of PyTorch.

    `dtype`, such as tl.bfloat16, says what the elements are to the kernel. With it, any other buffer will do too.
    """

    def __init__(self, array: Any, dtype: Any = None) -> None:
        self.dtype = array.dtype if dtype is None else dtype
        self.memory = (ctypes.c_char * memoryview(array).nbytes).from_buffer(array)

    def data_ptr(self) -> int:
        return ctypes.addressof(self.memory)


def memory_of(tensor: Any) -> "ctypes.Array[ctypes.c_char]":
    """The bytes from a tensor's first element to its last."""
    if isinstance(tensor, Tensor):
        return tensor.memory
    if not hasattr(tensor, "untyped_storage") and hasattr(tensor, "base"):  # What triton.reinterpret makes.
        return memory_of(tensor.base)
    if getattr(getattr(tensor, "device", None), "type", None) != "cpu":
        raise TypeError("a simulated kernel takes PyTorch's tensors on the CPU, or a gcnisel.triton.Tensor")
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))
    size: int = (last + 1) * tensor.element_size() if tensor.numel() else 0
    return (ctypes.c_char * size).from_address(tensor.data_ptr())


def flatten(kind: Any, value: Any) -> Iterator[Any]:
    """What the kernel takes for one argument, of which `kind` is the entry in Triton's signature."""
    if isinstance(kind, tuple):
        for member_kind, member in zip(kind, value, strict=True):
            yield from flatten(member_kind, member)
    elif kind.startswith("*"):
        yield None if value is None else memory_of(value)
    elif kind.startswith("tensordesc"):
        yield memory_of(value.base)
        yield from (Value("q", number) for number in (*value.shape, *value.strides))
        yield Value("?", value.padding == "nan")
        yield from (Value("i", size) for size in value.shape)
        yield from (Value("q", stride) for stride in value.strides)
    elif kind in ("fp32", "f32", "bf16"):
        single = struct.pack("<f", ctypes.c_float(value).value)  # Too large a number becomes infinite.
        yield Value("2s", single[2:]) if kind == "bf16" else Value("4s", single)  # Triton's launcher truncates too.
    elif kind != "constexpr":
        yield Value(_FORMATS[kind], value)
