load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

isel_library(
    name = "passes",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//ir",
        "//isel/allocate",
        "//isel/machine",
        "//isel/passes",
        "//target/amdgpu/abi",
        "//target/amdgpu/isa",
    ],
)
