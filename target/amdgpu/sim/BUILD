load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

# The host's arithmetic stands in for the GPU's: it must round where it is told to, and in the current mode.
EXACT_FLOATS = [
    "-ffp-contract=off",
    "-frounding-math",
]

# The integer meanings alone, for any domain of values.
isel_library(
    name = "integer_meanings",
    hdrs = [
        "meanings/bits.h",
        "meanings/integers.h",
    ],
    deps = ["//target/amdgpu/isa"],
)

isel_library(
    name = "sim",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(
        ["**/*.h"],
        exclude = [
            "meanings/bits.h",
            "meanings/integers.h",
        ],
    ),
    copts = EXACT_FLOATS,
    deps = [
        ":integer_meanings",
        "//target/amdgpu/isa",
        "@sys_absl//:lib",
        "@sys_json//:lib",
    ],
)
