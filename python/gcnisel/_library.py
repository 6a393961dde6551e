"""The C library, as gcnisel/gcnisel.h declares it. ctypes releases the GIL during each call."""

import ctypes
import functools
import hashlib
import os
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

PATH = Path(os.environ.get("GCNISEL_LIBRARY") or Path(__file__).with_name("libgcnisel.so")).absolute()

Extent = c_uint32 * 3


class Diagnostic(ctypes.Structure):
    _fields_ = [("is_error", c_int), ("line", c_uint32), ("column", c_uint32),
                ("file", c_char_p), ("message", c_char_p), ("text", c_char_p)]


class Kernel(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("vgprs", c_uint32), ("agprs", c_uint32), ("sgprs", c_uint32),
                ("lds_bytes", c_uint32), ("scratch_bytes", c_uint32), ("spilled_vgprs", c_uint32),
                ("spilled_sgprs", c_uint32), ("instructions", c_uint32), ("occupancy", c_uint32),
                ("occupancy_limit", c_char_p)]


# The result's type, and then the parameters'.
_SIGNATURES: dict[str, list[Any]] = {
    "gcnisel_version": [c_char_p],
    "gcnisel_compiler_create": [c_void_p],
    "gcnisel_compiler_destroy": [None, c_void_p],
    "gcnisel_compiler_add_library": [c_char_p, c_void_p, c_char_p, c_char_p, c_size_t],
    "gcnisel_compile": [c_void_p, c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_char_p), c_size_t],
    "gcnisel_result_destroy": [None, c_void_p],
    "gcnisel_result_ok": [c_int, c_void_p],
    "gcnisel_result_output": [c_void_p, c_void_p, POINTER(c_size_t)],
    "gcnisel_result_diagnostic": [POINTER(Diagnostic), c_void_p, c_size_t],
    "gcnisel_result_kernel": [POINTER(Kernel), c_void_p, c_size_t],
    "gcnisel_launch_create": [c_void_p, c_char_p, Extent, Extent],
    "gcnisel_launch_destroy": [None, c_void_p],
    "gcnisel_launch_add_buffer": [None, c_void_p, c_void_p, c_size_t],
    "gcnisel_launch_add_value": [None, c_void_p, c_char_p, c_size_t],
    "gcnisel_launch_add_local": [None, c_void_p, c_uint32],
    "gcnisel_launch_set_dynamic_lds": [None, c_void_p, c_uint32],
    "gcnisel_launch_set_max_instructions": [None, c_void_p, c_uint64],
    "gcnisel_launch_run": [c_char_p, c_void_p, c_char_p, c_size_t],
    "gcnisel_launch_instructions": [c_uint64, c_void_p],
    "gcnisel_launch_cycles": [c_uint64, c_void_p],
}


@functools.cache
def load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(PATH))
    for name, (result, *parameters) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


def decode(text: bytes) -> str:
    """Names in IR may hold any byte. `encode` gives such a name back unchanged."""
    return text.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a NUL")
    return encode(text)


def version() -> str:
    """The library's version, such as "0.1.0"."""
    return decode(load().gcnisel_version())


@functools.cache
def cache_key() -> str:
    """Tells apart even two builds of one version, whose code may differ."""
    return f"gcnisel_{version().replace('.', '_')}_{hashlib.sha256(PATH.read_bytes()).hexdigest()[:16]}"
