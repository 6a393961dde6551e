"""Runs our compiler and LLVM's programs, for every GPU of the table."""

import functools
import os
import re
import subprocess
from pathlib import Path

TOOLS = Path(os.environ.get("TOOLS", "tools"))
TRIPLE = "amdgcn-amd-amdhsa"


def tool(*command, stdin=""):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        # LLVM's verifier puts its findings between dumps of the code and of the stack.
        cause = done.stderr.rpartition("# End machine code")[2].partition("PLEASE")[0]
        raise AssertionError(f"{command[0]} exited with {done.returncode}:\n{cause[:2000]}")
    return done.stdout


@functools.cache
def all_gpus():
    return [line.split()[0] for line in tool(TOOLS / "isel", "-mcpu=help").splitlines()]


def isel(text, gpu, *flags):
    return tool(TOOLS / "isel", f"-mcpu={gpu}", "-filetype=asm", *flags, "-", "-o", "-", stdin=text)


def llc(text, gpu, *flags):
    return tool("llc-22", f"-mtriple={TRIPLE}", f"-mcpu={gpu}", *flags, "-o", "-", stdin=text)


def assembles(instruction, gpu):
    command = ["llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={gpu}"]
    return subprocess.run(command, input=instruction, capture_output=True, text=True).returncode == 0


def functions_of(assembly):
    """Each function's labels and instructions, by its name, without comments and directives."""
    functions = {}
    for name, body in re.findall(r'^([^\s.;][^\s:]*):(.*?)^\s*\.size\s+\1,', assembly, re.MULTILINE | re.DOTALL):
        lines = (line.partition(";")[0].strip() for line in body.splitlines())
        code = [line for line in lines if line and (line.endswith(":") or not line.startswith("."))]
        if any(line.startswith("s_") for line in code):
            functions[name] = code
    return functions
