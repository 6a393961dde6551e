load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

filegroup(
    name = "rows",
    srcs = glob(["*.def"]),
)

isel_library(
    name = "intrinsics",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    textual_hdrs = [":rows"],
    deps = [
        "//ir",
        "//target/amdgpu/isa",
    ],
)

isel_library(
    name = "meanings",
    srcs = glob(["meanings/*.cc"]),
    hdrs = glob(["meanings/*.h"]),
    deps = [
        ":intrinsics",
        "//ir/interpret",
    ],
)
