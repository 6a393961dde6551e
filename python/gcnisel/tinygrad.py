"""Makes tinygrad's AMD device compile through gcn-isel. docs/tinygrad.md is the guide."""

import contextlib
import functools
from importlib import import_module, metadata
from typing import Any

from . import _library
from ._compiler import CompileError, compile
from ._fallback import check_version, fall_back

__all__ = ["install"]

_Base: Any = import_module("tinygrad.device").Compiler
_device = import_module("tinygrad.device").Compiled
_llvm: Any = import_module("tinygrad.runtime.support.compiler_llvm")  # It loads LLVM only when that is first used.
_Renderer = import_module("tinygrad.renderer.llvmir").AMDLLVMRenderer

_LlvmCompiler = _llvm.AMDLLVMCompiler
_init_device = _device.__init__


class _Compiler(_Base):  # type: ignore[misc]
    def __init__(self, arch: str, strict: bool) -> None:
        # A strict run must not find LLVM's code from an earlier fallback in the cache.
        super().__init__(f"compile_{_library.cache_key()}_{arch}{'_strict' if strict else ''}")
        self.arch, self.strict = arch, strict

    def __reduce__(self) -> tuple[Any, ...]:
        return _Compiler, (self.arch, self.strict)

    @functools.cached_property
    def llvm(self) -> Any:
        return _LlvmCompiler(self.arch)

    def compile(self, source: str) -> Any:
        try:
            return compile(source, self.arch, options=["-mattr=+cumode"], name="<tinygrad's kernel>").output
        except CompileError as error:
            fall_back(error, self.strict)
            return self.llvm.compile(source)

    def disassemble(self, code: bytes) -> None:
        import_module("tinygrad.helpers").amdgpu_disassemble(code)


def _prefer_llvm_ir(self: Any, device: str, allocator: Any, renderers: list[Any], *rest: Any, **keywords: Any) -> None:
    """A device takes the first renderer that works, unless DEV names one."""
    if device.partition(":")[0] == "AMD":
        renderers = sorted(renderers, key=lambda renderer: renderer is not _Renderer)
    _init_device(self, device, allocator, renderers, *rest, **keywords)


def _switch(strict: bool) -> None:
    _llvm.AMDLLVMCompiler = functools.partial(_Compiler, strict=strict)
    _device.__init__ = _prefer_llvm_ir
    _Renderer.__reduce__ = lambda self: (_renderer_in_worker, (type(self), self.target, strict))


def _renderer_in_worker(renderer: Any, target: Any, strict: bool) -> Any:
    """tinygrad compiles in fresh processes too, which get the renderer by pickle and must switch as well."""
    _switch(strict)
    return renderer(target)


def install(*, strict: bool = False) -> None:
    """Call it before the AMD device is first used.

    A kernel that we refuse goes to LLVM with a warning, or with `strict` raises CompileError.
    """
    with contextlib.suppress(metadata.PackageNotFoundError):  # A checkout states no version.
        check_version("tinygrad", metadata.version("tinygrad"), tested="0.13")
    _switch(strict)
