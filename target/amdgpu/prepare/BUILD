load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

isel_library(
    name = "prepare",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ir/builder",
        "//ir/prepare",
        "//target/amdgpu/abi",
        "//target/amdgpu/intrinsics",
        "//target/amdgpu/isa",
    ],
)
