"""What the front ends' glue shares: a kernel that we refuse goes to LLVM."""

import warnings

from ._compiler import CompileError


class FallbackWarning(UserWarning):
    """A kernel was refused, and LLVM compiles it."""


class UntestedVersionWarning(UserWarning):
    """The glue reaches into a front end, and has not been tried with this version of it."""


def fall_back(error: CompileError, strict: bool) -> None:
    """Returns if LLVM may take over."""
    if strict:
        raise error
    warnings.warn(f"LLVM compiles a kernel that gcn-isel refuses: {error}", FallbackWarning, stacklevel=2)


def check_version(front_end: str, version: str, tested: str) -> None:
    if version.split(".")[:2] != tested.split("."):
        warnings.warn(f"gcn-isel has been tested with {front_end} {tested}, and this is {version}",
                      UntestedVersionWarning, stacklevel=3)
