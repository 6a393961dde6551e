"""isel-launch: runs a command of clang's, but makes its code for AMD GPUs with gcn-isel. docs/clang.md is the guide.

`clang -###` lists the steps of a command. Where a step turns source into device code, we run the list ourselves, and
have that step stop at bitcode. With -fgpu-rdc the code is made by lld, among steps whose inputs the driver itself
writes. There the driver runs, and finds this module in lld's place.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal

from ._compiler import CompileError, compile

USAGE = "usage: isel-launch [--strict] [ccache] clang++ ARGUMENT..."
AS_LINKER = "--as-linker"

_CLANG = re.compile(r"(.*-|amd)?clang(\+\+)?(-[\d.]+)?")
_WORD = r' "((?:[^"\\]|\\.)*)"'
_STEP = re.compile(rf"^(?:{_WORD})+$", re.MULTILINE | re.DOTALL)


def _values(step: list[str], flag: str) -> list[str]:
    """The word after each `flag`."""
    return [value for word, value in zip(step, step[1:]) if word == flag]


def _suffixes(step: list[str], prefix: str) -> list[str]:
    return [word.removeprefix(prefix) for word in step if word.startswith(prefix)]


def _with_output(step: list[str], output: Path) -> list[str]:
    return [str(output) if before == "-o" else word for before, word in zip(["", *step], step)]


def _generates_device_code(step: list[str]) -> bool:
    return ("-cc1" in step and _values(step, "-triple")[0].startswith("amdgcn")
            and ("-emit-obj" in step or "-S" in step) and "-emit-llvm" not in step)


def _links_device_code(step: list[str]) -> bool:
    return "elf64_amdgpu" in step and Path(step[0]).name == "lld"


class _Launcher:
    def __init__(self, scratch: Path, strict: bool) -> None:
        self.scratch, self.strict = scratch, strict
        self.bitcode = scratch / "device.bc"

    def generate(self, name: str, filetype: Literal["asm", "obj"], flags: list[str]) -> bytes | None:
        """Compiles self.bitcode. Returns None if LLVM should."""
        try:
            result = compile(self.bitcode.read_bytes(), filetype=filetype, options=flags, name=name)
        except CompileError as error:
            if self.strict:
                raise
            print(f"isel-launch: warning: LLVM compiles what gcn-isel refuses: {error}", file=sys.stderr)
            return None
        for warning in result.warnings:
            print(warning.text.rstrip(), file=sys.stderr)
        return result.output

    def compile_step(self, step: list[str]) -> None:
        to_bitcode = ["-emit-llvm-bc" if word in ("-emit-obj", "-S") else word for word in step]
        subprocess.run(_with_output(to_bitcode, self.bitcode), check=True)
        flags = [f"-mcpu={gpu}" for gpu in _values(step, "-target-cpu")]
        flags += [f"-mattr={feature}" for feature in _values(step, "-target-feature")]
        if _suffixes(step, "-ffp-contract=")[-1:] == ["fast"]:  # Its other modes are all in the IR.
            flags.append("-fp-contract=fast")
        code = self.generate(step[-1], "asm" if "-S" in step else "obj", flags)
        if code is None:
            subprocess.run([*step, "-w"], check=True)  # The source's warnings have been shown.
        elif (output := _values(step, "-o")[0]) == "-":
            sys.stdout.buffer.write(code)
            sys.stdout.flush()
        else:
            Path(output).write_bytes(code)

    def link_step(self, step: list[str]) -> None:
        """lld joins and optimises the bitcode, and then links our object in its place."""
        inputs = [word for before, word in zip(step, step[1:]) if before != "-o" and os.path.isfile(word)]
        bitcode = [path for path in inputs if not Path(path).read_bytes().startswith(b"\x7fELF")]
        if _links_device_code(step) and bitcode:
            subprocess.run([*_with_output(step, self.bitcode), "--plugin-opt=emit-llvm"], check=True)
            flags = [f"-mcpu={gpu}" for gpu in _suffixes(step, "-plugin-opt=mcpu=")]
            flags += [f"-mattr={features}" for features in _suffixes(step, "-plugin-opt=-mattr=")]
            if (code := self.generate("<linked device code>", "obj", flags)) is not None:
                (self.scratch / "device.o").write_bytes(code)
                step = [*(word for word in step if word not in bitcode), str(self.scratch / "device.o")]
        subprocess.run(step, check=True)

    def run_with_our_linker(self, clang: list[str], lld: str) -> None:
        start = f"import sys; sys.path.insert(0, {str(Path(__file__).parent.parent)!r}); import gcnisel.launch as l"
        ours = [sys.executable, "-Bc", f"{start}; l.main()", *(["--strict"] if self.strict else []), AS_LINKER, lld]
        (self.scratch / "lld").write_text(f'#!/bin/sh\nexec {shlex.join(ours)} "$@"\n')
        (self.scratch / "lld").chmod(0o700)
        subprocess.run([clang[0], f"-B{self.scratch}", *clang[1:]], check=True)

    def run(self, command: list[str]) -> bool:
        """Returns False, having done nothing, if the command makes no device code."""
        if command[0] == AS_LINKER:
            self.link_step(command[1:])
            return True
        # A cache is left out, since it would take our code and LLVM's for the same.
        clang = command[1:] if Path(command[0]).name in ("ccache", "sccache") else command
        if not clang or not _CLANG.fullmatch(Path(clang[0]).name) or "-###" in clang:
            return False
        listing = subprocess.run([clang[0], "-###", *clang[1:]], env={**os.environ, "TMPDIR": str(self.scratch)},
                                 stdin=subprocess.DEVNULL, capture_output=True)
        text = os.fsdecode(listing.stderr)
        if listing.returncode != 0:
            return False
        steps = [[re.sub(r"\\(.)", r"\1", word) for word in re.findall(_WORD, step[0], re.DOTALL)]
                 for step in _STEP.finditer(text)]
        if any(map(_generates_device_code, steps)):
            sys.stderr.writelines(re.findall(r"^\S+: warning: .*\n", text, re.MULTILINE))
            for step in steps:
                if _generates_device_code(step):
                    self.compile_step(step)
                else:
                    subprocess.run(step, check=True)
        elif linker := next(filter(_links_device_code, steps), None):
            self.run_with_our_linker(clang, linker[0])
        else:
            return False
        return True


def main() -> None:
    strict = sys.argv[1:2] == ["--strict"]
    command = sys.argv[1 + strict:]
    if not command or command[0] in ("-h", "--help"):
        sys.exit(USAGE)
    try:
        with tempfile.TemporaryDirectory(prefix="isel-launch-") as scratch:
            is_done = _Launcher(Path(scratch), strict).run(command)
        if not is_done:
            os.execvp(command[0], command)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode if error.returncode > 0 else f"isel-launch: error: {error}")
    except CompileError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"isel-launch: error: {error.filename or command[0]}: {error.strerror}")


if __name__ == "__main__":
    main()
