"""Runs the stored kernels on this machine's first AMD GPU, and compares their values with the simulator's."""

import argparse
import ctypes
import re
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p

from kernels_test import SOURCES, find_difference, launches_of, suitable
from machine import isel, simulate

HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2


class HipError(Exception):
    pass


class Hip:
    def __init__(self, path):
        self.library = ctypes.CDLL(path)
        self.library.hipGetErrorString.restype = c_char_p

    def call(self, name, *arguments):
        if error := getattr(self.library, name)(*arguments):
            raise HipError(f"{name}: {self.library.hipGetErrorString(error).decode()}")

    def gpu(self):
        """The layout of the properties changes between releases, but only the GPU's name is spelled like this."""
        properties = ctypes.create_string_buffer(1 << 14)
        self.call("hipGetDeviceProperties", properties, 0)
        return re.findall(rb"gfx[0-9a-f]{3,4}", properties.raw)[-1].decode()

    def upload(self, data):
        address = c_void_p()
        self.call("hipMalloc", byref(address), c_size_t(len(data)))
        self.call("hipMemcpy", address, data, c_size_t(len(data)), HOST_TO_DEVICE)
        return address

    def take_back(self, address, size):
        data = ctypes.create_string_buffer(size)
        self.call("hipMemcpy", data, address, c_size_t(size), DEVICE_TO_HOST)
        self.call("hipFree", address)
        return data.raw

    def run(self, code_object, launch):
        """Returns the final bytes of each argument that is a buffer, by its index."""
        module, kernel = c_void_p(), c_void_p()
        self.call("hipModuleLoadData", byref(module), code_object)
        self.call("hipModuleGetFunction", byref(kernel), module, launch["kernel"].encode())
        buffers = {i: bytes.fromhex(argument["buffer"]) if "buffer" in argument else bytes(argument["zeros"])
                   for i, argument in enumerate(launch["args"]) if argument.keys() & {"buffer", "zeros"}}
        values = [self.upload(buffers[i]) if i in buffers else
                  ctypes.create_string_buffer(bytes.fromhex(argument["value"])) if "value" in argument else c_void_p()
                  for i, argument in enumerate(launch["args"])]
        pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
        groups = [items // size for items, size in zip(launch["grid"], launch["group"])]
        self.call("hipModuleLaunchKernel", kernel, *groups, *launch["group"], launch.get("lds", 0), None, pointers,
                  None)
        self.call("hipDeviceSynchronize")
        results = {i: self.take_back(values[i], len(data)) for i, data in buffers.items()}
        self.call("hipModuleUnload", module)
        return results


def hip_can_launch(launch):
    """HIP has no partial groups, no global offset and no arguments that point to LDS."""
    return not (any(items % size for items, size in zip(launch["grid"], launch["group"]))
                or any(launch.get("offset", [])) or any("local" in argument for argument in launch["args"]))


def find_fault(hip, code_object, launch):
    """Only the bytes that have an expected value are compared, since the kernel may leave others undefined."""
    simulated = simulate(code_object, [launch])[0]["buffers"]
    for i, actual in hip.run(code_object, launch).items():
        expect = launch["args"][i].get("expect")
        if expect and (difference := find_difference(actual, simulated[i][:len(expect["hex"]) // 2], expect)):
            return f"argument {i}: {difference}"
    return None


def compare_all(hip):
    gpu = hip.gpu()
    passed = failed = 0
    for source, flags in suitable(SOURCES, gpu):
        code_object = isel(source.read_text(), gpu, *flags)
        for launch in filter(hip_can_launch, launches_of(source)):
            # The name comes first, since a bad access ends the process.
            print(f"{source.name}, {launch['kernel']}: ", end="", flush=True)
            fault = find_fault(hip, code_object, launch)
            print(fault or "ok")
            passed, failed = passed + (not fault), failed + bool(fault)
    print(f"{gpu}: {passed} passed, {failed} failed")
    return failed


def main():
    parser = argparse.ArgumentParser(prog="./dev test-gpu", description=__doc__)
    parser.add_argument("library", nargs="?", default="libamdhip64.so", help="the HIP runtime (default: %(default)s)")
    try:
        sys.exit(1 if compare_all(Hip(parser.parse_args().library)) else 0)
    except (OSError, HipError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
