load("@rules_shell//shell:sh_test.bzl", "sh_test")
load("//bazel:defs.bzl", "isel_binary")

isel_binary(
    name = "probe",
    srcs = ["probe.cc"],
    copts = ["-O0"],
    deps = [
        "//target/amdgpu/passes",
        "//target/amdgpu/sim",
        "//tools/random_programs",
    ],
)

[
    sh_test(
        name = test.replace(".py", ""),
        srcs = ["//tests/run:python_test.sh"],
        args = ["$(location %s)" % test],
        data = glob([
            "*.py",
            "*.s",
        ]) + [
            ":probe",
            "//tests/run:kernels",
            "//tools:gcnsim",
            "//tools:isel",
        ],
        tags = ["nosan"],
    )
    for test in glob(["*_test.py"])
]
