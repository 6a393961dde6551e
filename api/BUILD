load("//bazel:defs.bzl", "isel_binary", "isel_library")

exports_files(
    ["c/exports.lds"],
    visibility = ["//python:__pkg__"],
)

filegroup(
    name = "headers",
    srcs = glob(["include/gcnisel/*.h"]),
    visibility = ["//visibility:public"],
)

isel_library(
    name = "interface",
    hdrs = [":headers"],
    strip_include_prefix = "include",
    visibility = ["//tools:__pkg__"],
)

# All that the command needs.
isel_library(
    name = "compiler",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//benchmarks:__pkg__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":interface",
        "//driver",
        "//ir/bitcode",
        "//ir/link",
        "//ir/text",
        "//target/amdgpu",
        "//target/amdgpu/dialect",
    ],
    alwayslink = True,
)

# The C++ and the C library, to link statically.
isel_library(
    name = "gcnisel",
    srcs = glob([
        "builder/*",
        "c/*.cc",
        "simulator/*",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        ":compiler",
        ":interface",
        "//ir/builder",
        "//target/amdgpu/sim",
    ],
    alwayslink = True,
)

[
    isel_binary(
        name = name,
        linkopts = [
            "-Wl,-soname,%s.0" % name,
            "-Wl,--version-script=$(location %s)" % exports,
            "-Wl,--gc-sections",
        ],
        linkshared = True,
        visibility = ["//visibility:public"],
        deps = [
            exports,
            ":gcnisel",
        ],
    )
    for name, exports in [
        ("libgcnisel.so", "c/exports.lds"),
        ("libgcnisel++.so", "exports.lds"),
    ]
]
