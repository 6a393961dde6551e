load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_dag"])

# Reads rule files into typed rules.
isel_library(
    name = "language",
    srcs = [
        "elaborate_expression.cc",
        "elaborate_pattern.cc",
        "elaborator.h",
        "reader.cc",
        "syntax.cc",
        "type_solver.cc",
        "type_solver.h",
        "values.cc",
    ],
    hdrs = [
        "program.h",
        "reader.h",
        "syntax.h",
        "values.h",
    ],
    copts = ["-O1"],  # It runs for milliseconds, and the whole build waits for it.
    deps = [
        "//isel/machine",
        "@sys_absl//:lib",
    ],
)

# Checks typed rules against each other, and writes C++.
isel_library(
    name = "generate",
    srcs = glob(
        ["generate/*"],
        exclude = ["generate/generate.h"],
    ),
    hdrs = ["generate/generate.h"],
    copts = ["-O1"],
    deps = [":language"],
)

isel_library(
    name = "main",
    srcs = ["main.cc"],
    hdrs = ["main.h"],
    deps = [":generate"],
)
