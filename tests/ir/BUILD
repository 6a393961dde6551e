load("//bazel:defs.bzl", "isel_library")

isel_library(
    name = "promises",
    srcs = ["promises.cc"],
    hdrs = ["promises.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//ir:verifier",
        "//ir/prepare",
    ],
)
