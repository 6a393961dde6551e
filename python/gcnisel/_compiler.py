"""Compiling."""

import ctypes
import dataclasses
import itertools
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from . import _library


@dataclasses.dataclass(frozen=True)
class Diagnostic:
    is_error: bool  # Otherwise a warning.
    file: str
    line: int  # Both count from 1, the column in bytes. They are 0 where there is no place.
    column: int
    message: str
    text: str  # All of it as the command prints it, with the source line and a caret.


@dataclasses.dataclass(frozen=True)
class Kernel:
    name: str
    vgprs: int  # With the accumulators.
    agprs: int
    sgprs: int
    lds_bytes: int
    scratch_bytes: int  # For each work-item.
    spilled_vgprs: int
    spilled_sgprs: int
    instructions: int
    occupancy: int  # Waves on one SIMD.
    occupancy_limit: str  # "hardware", "vgprs", "sgprs", "lds" or "group-size"


@dataclasses.dataclass(frozen=True)
class Result:
    output: bytes = dataclasses.field(repr=False)
    kernels: dict[str, Kernel]
    warnings: tuple[Diagnostic, ...]

    @property
    def text(self) -> str:
        """The output, where it is assembly or a graph."""
        return _library.decode(self.output)


class CompileError(Exception):
    """The input or an option was refused. The last of `diagnostics` is the error."""

    def __init__(self, diagnostics: tuple[Diagnostic, ...]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return self.diagnostics[-1].text.rstrip()


class _Compiler:
    def __init__(self, libraries: tuple[str, ...]) -> None:
        self.libraries = libraries
        self.handle = _library.load().gcnisel_compiler_create()
        # At exit, a daemon thread may still be compiling.
        weakref.finalize(self, _library.load().gcnisel_compiler_destroy, self.handle).atexit = False
        for path in libraries:
            data = Path(path).read_bytes()
            if error := _library.load().gcnisel_compiler_add_library(self.handle, os.fsencode(path), data, len(data)):
                text = _library.decode(error)
                raise CompileError((Diagnostic(True, path, 0, 0, text.partition("error: ")[2], text),))


# A compiler keeps its working memory and its libraries, and serves one thread at a time.
_thread = threading.local()


def _records(get: Callable[[int, int], Any], result: int) -> Iterator[dict[str, Any]]:
    """The fields of each struct in one of a result's lists."""
    for pointer in itertools.takewhile(bool, (get(result, index) for index in itertools.count())):
        fields = {name: getattr(pointer.contents, name) for name, _ in pointer.contents._fields_}
        yield {name: _library.decode(value) if isinstance(value, bytes) else value for name, value in fields.items()}


def compile(source: str | bytes, gpu: str | None = None, *, filetype: Literal["asm", "obj", "hsaco", "dot"] = "hsaco",
            options: Iterable[str] = (), name: str = "<input>",
            libraries: Iterable[str | os.PathLike[str]] = ()) -> Result:
    """Compiles LLVM IR, as text or bitcode. `options` are spelled as on the command line, and diagnostics carry `name`.

    `libraries` are files for -link-library. A thread keeps them loaded for as long as its calls name the same ones.
    Any number of threads may compile at once.
    """
    if isinstance(options, str):
        raise TypeError("options must be a list of strings")
    if isinstance(libraries, str):
        raise TypeError("libraries must be a list of paths")
    paths = tuple(os.path.abspath(path) for path in libraries)
    data = _library.encode(source) if isinstance(source, str) else memoryview(source).tobytes()
    flags = [f"-filetype={filetype}", *([f"-mcpu={gpu}"] if gpu else []), *options]
    c_flags = (ctypes.c_char_p * len(flags))(*map(_library.c_string, flags))
    if not hasattr(_thread, "compiler") or _thread.compiler.libraries != paths:
        _thread.compiler = _Compiler(paths)
    c = _library.load()
    result = c.gcnisel_compile(_thread.compiler.handle, _library.c_string(name), data, len(data), c_flags, len(flags))
    try:
        diagnostics = tuple(Diagnostic(is_error=bool(fields.pop("is_error")), **fields)
                            for fields in _records(c.gcnisel_result_diagnostic, result))
        if not c.gcnisel_result_ok(result):
            raise CompileError(diagnostics)
        size = ctypes.c_size_t()
        output = c.gcnisel_result_output(result, ctypes.byref(size))
        kernels = {fields["name"]: Kernel(**fields) for fields in _records(c.gcnisel_result_kernel, result)}
        return Result(ctypes.string_at(output, size.value), kernels, diagnostics)
    finally:
        c.gcnisel_result_destroy(result)
