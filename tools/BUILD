load("//bazel:defs.bzl", "isel_binary", "isel_library")

# Loading shared libraries would take longer than most compilations.
STATIC = select({
    "//bazel:sanitized": [],
    "//conditions:default": ["-static"],
})

isel_binary(
    name = "rule_compiler",
    srcs = ["rule_compiler.cc"],
    visibility = ["//bazel:above_ir"],
    deps = ["//isel/rules:main"],
)

isel_library(
    name = "files",
    srcs = ["files.cc"],
    hdrs = ["files.h"],
    visibility = [
        "//benchmarks:__pkg__",
        "//examples:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = ["@sys_absl//:lib"],
)

isel_library(
    name = "isel_reports",
    srcs = ["reports.cc"],
    hdrs = ["reports.h"],
    copts = ["-O0"],  # The JSON library takes far longer to optimise than to run.
    deps = [
        "//api:compiler",
        "@sys_json//:lib",
    ],
)

isel_binary(
    name = "isel",
    srcs = [
        "command_line.cc",
        "command_line.h",
        "isel.cc",
    ],
    linkopts = STATIC,
    visibility = ["//visibility:public"],
    deps = [
        ":files",
        ":isel_reports",
        "//api:compiler",
    ],
)

isel_binary(
    name = "gcnsim",
    srcs = ["gcnsim.cc"],
    linkopts = STATIC,
    visibility = ["//visibility:public"],
    deps = [
        ":files",
        "//api:interface",
        "//target/amdgpu/sim",
        "@sys_absl//:lib",
    ],
)

isel_binary(
    name = "difftest",
    srcs = ["difftest.cc"],
    copts = ["-O0"],
    linkopts = STATIC,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":files",
        "//ir/text",
        "//target/amdgpu/isa",
        "//tools/random_programs",
        "@sys_absl//:lib",
    ],
)

isel_binary(
    name = "interpret",
    srcs = ["interpret.cc"],
    copts = ["-O0"],
    linkopts = STATIC,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":files",
        "//ir/interpret",
        "//ir/text",
        "//target/amdgpu/dialect",
        "//target/amdgpu/intrinsics:meanings",
        "//target/amdgpu/sim",
        "@sys_absl//:lib",
    ],
)

isel_binary(
    name = "prove",
    srcs = ["prove.cc"],
    copts = [
        "-O0",
        "-fvisibility=default",  # Z3 is a shared library, and so is Abseil here. It knows a flag's type by an address.
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":files",
        "//prove",
        "@sys_absl//:lib",
    ],
)
