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
    hdrs = [
        "pass_observer.h",
        "pipeline.h",
    ],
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
        "pass_monitor.cc",
        "pass_monitor.h",
    ],
    hdrs = ["compiler.h"],
    linkopts = ["-pthread"],
    deps = [
        ":pipeline",
        "//ir:verifier",
        "//ir/text",
        "//target/amdgpu/emit",
        "//target/amdgpu/select",
    ],
)
