load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_dag"])

isel_library(
    name = "select",
    srcs = ["selector.cc"],
    hdrs = ["selector.h"],
    deps = [
        "//dag",
        "//isel/machine",
    ],
)
