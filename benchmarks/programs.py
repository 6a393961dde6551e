"""The tools that are compared, and those that make their inputs."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLAIN_ISEL = ROOT / "bazel-bin/tools/isel"
ISEL = Path(os.environ.get("ISEL", PLAIN_ISEL))  # Such as an installed one.
GCNSIM = ROOT / "bazel-bin/tools/gcnsim"
KERNEL = re.compile(r"^define [^@]*amdgpu_kernel [^@]*@([\w.$]+)\(", re.MULTILINE)

CLANG = ["clang-22", "-x", "cl", "-cl-std=CL1.2", "-O2", "-w", "-emit-llvm", "-target", "amdgcn-amd-amdhsa",
         "-mcode-object-version=5", "-nogpulib"]
LIBCLC = Path("/usr/lib/clc/amdgcn-amd-amdhsa.bc")


def run(*command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr or done.stdout[:2000]}")
    return done


def compile_opencl(source: Path, gpu: str, scratch: Path) -> Path:
    """Returns IR that holds its built-ins, and exports only the kernel that is named as the file is."""
    work_items, output = scratch / "workitem.bc", scratch / f"{source.stem}.ll"
    if not work_items.exists():
        run(*CLANG, "-c", ROOT / "benchmarks/workitem.cl", "-o", work_items)
    links = [flag for library in (work_items, LIBCLC)
             for flag in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library))]
    text = run(*CLANG, f"-mcpu={gpu}", *links, "-S", source, "-o", "-").stdout
    run("opt-22", "-S", "-passes=internalize,globaldce", f"-internalize-public-api-list={source.stem}", "-o", output,
        stdin=text)
    return output
