load("//bazel:defs.bzl", "isel_binary", "isel_library", "isel_test")

isel_library(
    name = "golden",
    srcs = ["golden.cc"],
    hdrs = ["golden.h"],
    deps = [
        "//api:compiler",
        "//ir/text",
        "//tools:files",
    ],
)

filegroup(
    name = "files",
    srcs = glob([
        "**/*.ll",
        "**/*.mach",
    ]),
    visibility = ["//tests/fuzz:__pkg__"],
)

isel_test(
    name = "golden_test",
    srcs = ["golden_test.cc"],
    data = [":files"],
    deps = [":golden"],
)

isel_binary(
    name = "refresh",
    srcs = ["refresh.cc"],
    deps = [":golden"],
)
