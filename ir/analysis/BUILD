load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

isel_library(
    name = "analysis",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["graph_traits.h"],
    ),
    deps = ["//ir"],
)

isel_library(
    name = "graph_traits",
    hdrs = ["graph_traits.h"],
    deps = [
        ":analysis",
        "@sys_boost_graph//:lib",
    ],
)
