load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

isel_library(
    name = "analysis",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "call_graph.cc",
            "components.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "call_graph.h",
            "components.h",
            "graph_traits.h",
        ],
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

# Apart from the rest, so that only this waits for Boost's headers.
isel_library(
    name = "components",
    srcs = [
        "call_graph.cc",
        "components.cc",
    ],
    hdrs = [
        "call_graph.h",
        "components.h",
    ],
    deps = [":graph_traits"],
)
