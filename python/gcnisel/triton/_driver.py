"""A Triton driver whose device is the simulator."""

import bisect
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from .._compiler import CompileError, compile
from .._simulator import simulate
from ._arguments import flatten, memory_of

_PROBE = """
@lds = addrspace(3) global [{size} x i8] poison
define amdgpu_kernel void @probe(i32 %index) {{
  %address = getelementptr i8, ptr addrspace(3) @lds, i32 %index
  store volatile i8 0, ptr addrspace(3) %address
  ret void
}}
"""


def _lds_bytes(gpu: str) -> int:
    """The most that a work-group can have. The compiler knows it, so no table of GPUs is needed here."""
    def is_refused(size: int) -> bool:
        try:
            compile(_PROBE.format(size=size), gpu)
        except CompileError:
            return True
        return False

    compile(_PROBE.format(size=1), gpu)  # Reports an unknown GPU.
    sizes = range(1 << 10, 1 << 20, 1 << 10)
    return sizes[bisect.bisect_left(sizes, True, key=is_refused) - 1]


def _metadata_number(code_object: bytes, key: str) -> int:
    """A figure of the only kernel. In MessagePack, the key is a short string, and an unsigned number follows it."""
    rest = code_object.partition(bytes([0xa0 + len(key)]) + key.encode())[2]
    return rest[0] if rest[0] < 0x80 else int.from_bytes(rest[1:1 + (1 << rest[0] - 0xcc)], "big")


class _Driver:
    def __init__(self, gpu: str) -> None:
        self.lds_bytes = _lds_bytes(gpu)
        wave_size = import_module("triton.backends.amd.compiler").HIPOptions(arch=gpu).warp_size
        self.target = import_module("triton.backends.compiler").GPUTarget("hip", gpu, wave_size)
        self.utils = self
        self.cycles = 0  # Of all launches so far.

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> str:
        """Triton keeps its compiled kernels by device, so each GPU is one."""
        return f"gcnsim:{self.target.arch}"

    def get_current_stream(self, device: str) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        return import_module("torch").device("cpu")

    def get_device_properties(self, device: str) -> dict[str, Any]:
        return {"arch": self.target.arch, "warpSize": self.target.warp_size, "max_shared_mem": self.lds_bytes}

    def get_benchmarker(self) -> Callable[..., Any]:
        """The autotuner gets the model's cycles, as milliseconds at 1 GHz."""
        def benchmark(launch: Callable[[], None], *, quantiles: Sequence[float] | None = None, **_: Any) -> Any:
            before = self.cycles
            launch()
            time = (self.cycles - before) / 1e6
            return time if quantiles is None else [time] * len(quantiles)

        return benchmark

    def load_binary(self, name: str, code: bytes, shared: int, device: str) -> tuple[bytes, bytes, int, int, int]:
        """The module, the function, and the figures that HIP would give: registers, words of scratch, work-items."""
        return (code, code, _metadata_number(code, ".vgpr_count"),
                _metadata_number(code, ".private_segment_fixed_size") // 4,
                _metadata_number(code, ".max_flat_workgroup_size"))

    def launcher_cls(self, source: Any, metadata: Any) -> Callable[..., None]:
        group = metadata.num_warps * metadata.warp_size

        def launch(x: int, y: int, z: int, stream: int, code: bytes, packed_metadata: Any, launch_metadata: Any,
                   enter_hook: Any, exit_hook: Any, *values: Any) -> None:
            if enter_hook is not None:
                enter_hook(launch_metadata)
            if x * y * z > 0:
                # The last two point to scratch memory that only other back ends and the profiler use.
                arguments = [*flatten(tuple(source.signature.values()), values), None, None]
                run = simulate(code, metadata.name, (x * group, y, z), group, arguments, dynamic_lds=metadata.shared)
                self.cycles += run.cycles
            if exit_hook is not None:
                exit_hook(launch_metadata)

        return launch


def activate(gpu: str) -> None:
    import_module("triton.runtime").driver.set_active(_Driver(gpu))
    # Triton's own test, which decides whether it uses buffer instructions, needs PyTorch.
    backend = import_module("triton.backends.amd.compiler").HIPBackend
    backend.is_within_2gb = staticmethod(lambda tensor: _range_of(tensor) < 1 << 31)


def _range_of(tensor: Any) -> int:
    return int(tensor.ptr_range()) if hasattr(tensor, "ptr_range") else len(memory_of(tensor))
