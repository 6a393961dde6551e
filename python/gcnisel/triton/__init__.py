"""Makes Triton's AMD back end get its code from gcn-isel. docs/triton.md is the guide."""

from importlib import import_module

from .._fallback import check_version
from . import _driver, _stages
from ._arguments import Tensor

__all__ = ["Tensor", "install"]


def install(*, strict: bool = False, simulate: str | None = None) -> None:
    """Call it before the first launch: a kernel that Triton holds in memory is not compiled again.

    A kernel that we refuse goes to LLVM with a warning, or with `strict` raises CompileError. With `simulate`, a GPU's
    name, kernels are compiled for that GPU and run in the simulator, on host tensors.
    """
    check_version("Triton", import_module("triton").__version__, tested="3.6")
    if simulate is not None:
        _driver.activate(simulate)
    _stages.replace(strict)
