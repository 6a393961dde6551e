load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

# prepare.h is for every target, and the others for one that expands instructions of its own.
_HEADERS = [
    "context.h",
    "edit.h",
    "expand.h",
    "call_plan.h",
    "prepare.h",
    "target.h",
]

isel_library(
    name = "prepare",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = _HEADERS,
    ),
    hdrs = _HEADERS,
    deps = [
        "//ir",
        "//ir/analysis",
        "//ir/analysis:components",
        "//ir/builder",
    ],
)
