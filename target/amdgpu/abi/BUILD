load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

isel_library(
    name = "abi",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ir",
        "//target/amdgpu/assembler",
        "//target/amdgpu/intrinsics",
        "//target/amdgpu/isa",
    ],
)
