load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

isel_library(
    name = "emit",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ir",
        "//isel/lines",
        "//isel/machine",
        "//target/amdgpu/abi",
        "//target/amdgpu/isa",
        "//target/amdgpu/passes",
    ],
)
