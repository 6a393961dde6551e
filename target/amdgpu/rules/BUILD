load("//bazel:defs.bzl", "isel_binary")

package(default_visibility = ["//bazel:above_target"])

exports_files(glob(["*.rules"]))

filegroup(
    name = "files",
    srcs = glob(["*.rules"]),
)

# The rule compiler with this target's instructions, which selection rules name.
isel_binary(
    name = "compiler",
    srcs = ["compiler.cc"],
    deps = [
        "//isel/rules:main",
        "//target/amdgpu/isa",
    ],
)
