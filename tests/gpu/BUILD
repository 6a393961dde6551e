load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:defs.bzl", "isel_binary")

isel_binary(
    name = "libstand_in.so",
    testonly = True,
    srcs = ["stand_in.cc"],
    copts = ["-O0"],
    linkshared = True,
    deps = ["//target/amdgpu/sim"],
)

sh_test(
    name = "command_test",
    size = "medium",
    srcs = ["//tests/run:python_test.sh"],
    args = ["$(location command_test.py)"],
    data = [
        "command_test.py",
        ":libstand_in.so",
        "//examples:kernels",
        "//tests/run:kernels",
        "//tests/run:on_gpu",
        "//tools:gcnsim",
        "//tools:isel",
    ],
    tags = ["nosan"],
)
