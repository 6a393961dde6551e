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
    name = "amdgpu",
    srcs = [
        "call_resources.cc",
        "call_resources.h",
        "choose_subtarget.cc",
        "choose_subtarget.h",
        "features.cc",
        "features.h",
        "pipeline.cc",
        "target.cc",
    ],
    hdrs = [
        "options.h",
        "pipeline.h",
        "target.h",
    ],
    deps = [
        ":machine_text",
        "//dag/combine",
        "//driver",
        "//isel/passes",
        "//target/amdgpu/emit",
        "//target/amdgpu/lower",
        "//target/amdgpu/passes",
        "//target/amdgpu/prepare",
        "//target/amdgpu/select",
    ],
)
