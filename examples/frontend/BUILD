load("//bazel:defs.bzl", "isel_binary")

isel_binary(
    name = "frontend",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = [
        "-O0",
        "-ffp-contract=off",  # The host's values are compared bit for bit.
    ],
    data = ["huber.arrays"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//api:gcnisel"],
)
