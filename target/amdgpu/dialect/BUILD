load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

exports_files(["dialect.cc"])

isel_library(
    name = "dialect",
    srcs = ["dialect.cc"],
    hdrs = ["dialect.h"],
    deps = [
        "//ir/import",
        "//target/amdgpu/assembler",
        "//target/amdgpu/intrinsics",
    ],
)
