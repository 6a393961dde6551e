load("//bazel:defs.bzl", "isel_library")

isel_library(
    name = "random_programs",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # It builds in half the time, and most of its own is spent in the libraries.
    copts = ["-O1"],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__pkg__",
    ],
    deps = [
        "//api:compiler",
        "//ir/interpret",
        "//ir/text",
        "//target/amdgpu/dialect",
        "//target/amdgpu/intrinsics:meanings",
        "//target/amdgpu/sim",
        "//tools:files",
    ],
)
