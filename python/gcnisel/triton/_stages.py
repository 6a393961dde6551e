"""Takes over Triton's last two stages, from LLVM IR to assembly and from there to a code object."""

import functools
from importlib import import_module
from typing import Any

from .. import _library
from .._compiler import CompileError, compile
from .._fallback import fall_back


def _flags(options: Any, knobs: Any) -> list[str]:
    """All else that Triton tells LLVM, such as the denormal mode, is in the IR."""
    flags = ["-fp-contract=fast"] if options.enable_fp_fusion else []
    return flags + (["-mattr=+xnack"] if knobs.compilation.enable_asan else [])


@functools.cache
def _originals(backend: Any) -> tuple[Any, Any, Any]:
    return backend.make_amdgcn, backend.make_hsaco, backend.hash


def replace(strict: bool) -> None:
    """Replaces the back end's methods. Triton's hook for stages holds one function, which so stays the user's."""
    knobs = import_module("triton").knobs
    backend = import_module("triton.backends.amd.compiler").HIPBackend
    llvm_make_amdgcn, llvm_make_hsaco, llvm_hash = _originals(backend)

    # Each compilation has a `self` of its own, which carries the code object from one stage to the next.
    def make_amdgcn(self: Any, source: str, metadata: dict[str, Any], options: Any) -> Any:
        run = functools.partial(compile, source, options.arch, options=_flags(options, knobs), name="<Triton's llir>")
        try:
            code_object, assembly = run(filetype="hsaco"), run(filetype="asm").text
        except CompileError as error:
            fall_back(error, strict)
            return llvm_make_amdgcn(source, metadata, options)
        metadata["name"] = next(iter(code_object.kernels))
        self.gcnisel_code_objects = {assembly: code_object.output}
        if knobs.amd.dump_amdgcn:
            print(assembly)
        return assembly

    def make_hsaco(self: Any, assembly: str, metadata: dict[str, Any], options: Any) -> Any:
        # The assembly is not ours after a fallback, or where the user overrides that stage.
        return getattr(self, "gcnisel_code_objects", {}).get(assembly) or llvm_make_hsaco(assembly, metadata, options)

    # A strict run must not find LLVM's code from an earlier fallback in the cache.
    key = _library.cache_key() + ("_strict" if strict else "")
    backend.make_amdgcn, backend.make_hsaco = make_amdgcn, make_hsaco
    backend.hash = lambda self: f"{llvm_hash(self)}-{key}"
