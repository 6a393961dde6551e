load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:all_layers"])

_HEADERS = [
    "library.h",
    "link.h",
]

isel_library(
    name = "link",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = _HEADERS,
    ),
    hdrs = _HEADERS,
    copts = ["-Os"],  # The readers do most of its work.
    deps = [
        "//ir",
        "//ir:verifier",
        "//ir/bitcode",
        "//ir/import",
        "//ir/prepare",
        "//ir/text",
    ],
)
