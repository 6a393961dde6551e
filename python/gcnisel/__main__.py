"""Runs an unchanged script, with Triton and tinygrad switched to gcn-isel if it imports them."""

import argparse
import importlib.abc
import importlib.util
import runpy
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any


class _InstallOnImport(importlib.abc.MetaPathFinder):
    """Importing either front end takes long, so neither is imported unless the script does."""

    def __init__(self, keywords: dict[str, dict[str, Any]]) -> None:
        self.keywords = keywords  # Of `install`, by front end.
        self.is_searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.keywords or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.is_searching = False
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_install(module: ModuleType) -> None:
            execute(module)
            glue = importlib.import_module(f"gcnisel.{name}")
            if hasattr(glue, "install"):  # If not, the script is importing the glue itself.
                glue.install(**self.keywords[name])

        setattr(spec.loader, "exec_module", execute_and_install)
        return spec


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gcnisel", description=__doc__)
    parser.add_argument("--strict", action="store_true", help="raise an error where LLVM would take over")
    parser.add_argument("--simulate", metavar="GPU", help="run Triton's kernels in the simulator")
    parser.add_argument("-m", dest="is_module", action="store_true", help="the script is a module, as for python -m")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    sys.meta_path.insert(0, _InstallOnImport({"triton": {"strict": args.strict, "simulate": args.simulate},
                                              "tinygrad": {"strict": args.strict}}))
    sys.argv = [args.script, *args.arguments]
    if args.is_module:
        runpy.run_module(args.script, run_name="__main__", alter_sys=True)
    else:
        sys.path[0] = str(Path(args.script).resolve().parent)
        runpy.run_path(args.script, run_name="__main__")


if __name__ == "__main__":
    main()
