load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

isel_library(
    name = "assembler",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-Os"],  # It reads a few lines for each kernel at most.
    deps = [
        "//ir",
        "//target/amdgpu/isa",
    ],
)
