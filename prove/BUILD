load("//bazel:defs.bzl", "isel_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__pkg__",
])

exports_files(["answers.txt"])

isel_library(
    name = "prove",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    copts = ["-O0"],  # The time goes to Z3.
    deps = [
        "//dag",
        "//dag/combine:generic_rewrites",
        "//isel/rules:language",
        "//target/amdgpu/lower:generic_rewrites",
        "//target/amdgpu/select:generic_patterns",
        "//target/amdgpu/sim",
        "@sys_absl//:lib",
        "@sys_z3//:lib",
    ],
)
