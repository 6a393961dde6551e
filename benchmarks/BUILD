load("//bazel:defs.bzl", "isel_binary")

isel_binary(
    name = "latency",
    srcs = ["latency.cc"],
    copts = ["-O0"],
    deps = [
        "//api:compiler",
        "//tools:files",
        "@sys_benchmark//:lib",
    ],
)
