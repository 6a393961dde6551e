"""Builds a wheel of the Python package: for pip (PEP 517), or as a command. It needs only Bazel and the compiler.

GCNISEL_BAZEL_FLAGS holds further flags for Bazel.
"""

import base64
import hashlib
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = "gcnisel/libgcnisel.so"

METADATA = """\
Metadata-Version: 2.1
Name: gcnisel
Version: {version}
Summary: Compiles LLVM IR for AMD GPUs without LLVM, and simulates the code
Requires-Python: >=3.10
"""
WHEEL = """\
Wheel-Version: 1.0
Generator: gcn-isel
Root-Is-Purelib: false
Tag: {tag}
"""
ENTRY_POINTS = """\
[console_scripts]
isel-launch = gcnisel.launch:main
"""


def build_library() -> Path:
    flags = shlex.split(os.environ.get("GCNISEL_BAZEL_FLAGS", ""))
    built = subprocess.check_output([ROOT / "packaging/build", f"//python:{LIBRARY}", *flags], text=True)
    return Path(built.rstrip("\n"), "python", LIBRARY)


def stripped(library: Path) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, library.name)
        subprocess.run(["strip", "-o", copy, library], check=True)
        return copy.read_bytes()


def abseil(library: Path) -> dict[str, bytes]:
    """The parts of Abseil that the library loads, and their licence."""
    loaded = subprocess.check_output(["ldd", library], text=True)
    files = {name: Path(path) for name, path in re.findall(r"(libabsl\S+) => (.+) \(0x", loaded)}
    files["LICENSE.abseil"] = Path("/usr/share/common-licenses/Apache-2.0")
    return {f"gcnisel/{name}": path.read_bytes() for name, path in files.items()}


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    version = subprocess.check_output([ROOT / "packaging/version"], text=True).strip()
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    info = f"gcnisel-{version}.dist-info"
    sources = ROOT / "python"
    files = {str(path.relative_to(sources)): path.read_bytes()
             for path in sorted([*sources.glob("gcnisel/**/*.py"), sources / "gcnisel/py.typed"])}
    library = build_library()
    files[LIBRARY] = stripped(library)
    files |= abseil(library)
    files[f"{info}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{info}/WHEEL"] = WHEEL.format(tag=tag).encode()
    files[f"{info}/entry_points.txt"] = ENTRY_POINTS.encode()
    files[f"{info}/RECORD"] = ("".join(map(record_line, files, files.values())) + f"{info}/RECORD,,\n").encode()

    name = f"gcnisel-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)  # With a fixed date, so that the same sources give the same wheel.
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print(folder / build_wheel(str(folder)))
