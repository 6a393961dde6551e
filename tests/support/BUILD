load("//bazel:defs.bzl", "isel_library")

isel_library(
    name = "shell",
    testonly = True,
    hdrs = ["shell.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//tools:files",
        "@sys_gtest//:lib",
    ],
)
