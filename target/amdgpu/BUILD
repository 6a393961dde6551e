load("//bazel:defs.bzl", "isel_library")

package(default_visibility = ["//bazel:above_target"])

isel_library(
    name = "machine_text",
    srcs = ["machine_text.cc"],
    hdrs = ["machine_text.h"],
    deps = [
        "//isel/machine/text",
        "//target/amdgpu/abi",
        "//target/amdgpu/isa",
    ],
)

isel_library(
    name = "pipeline",
    srcs = ["pipeline.cc"],
    hdrs = ["pipeline.h"],
    deps = [
        ":machine_text",
        "//dag",
        "//dag/combine",
        "//ir/prepare",
        "//isel/passes",
        "//target/amdgpu/lower",
        "//target/amdgpu/passes",
        "//target/amdgpu/select",
    ],
)

isel_library(
    name = "compiler",
    srcs = [
        "compiler.cc",
        "one_pass.cc",
        "pass_monitor.cc",
        "pass_monitor.h",
        "reports.cc",
        "reports.h",
        "request.cc",
    ],
    hdrs = [
        "compiler.h",
        "one_pass.h",
        "request.h",
    ],
    linkopts = ["-pthread"],
    deps = [
        ":pipeline",
        "//api:interface",
        "//ir:verifier",
        "//ir/text",
        "//target/amdgpu/emit",
        "//target/amdgpu/select",
    ],
)
