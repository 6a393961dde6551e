load("//bazel:defs.bzl", "isel_library")

isel_library(
    name = "random_programs",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # Their time is small beside the simulator's, and they build in half the time.
    copts = ["-O1"],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__pkg__",
    ],
    deps = [
        "//ir/interpret",
        "//ir/text",
    ],
)
