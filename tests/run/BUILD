load("@rules_shell//shell:sh_test.bzl", "sh_test")

exports_files(["python_test.sh"])

filegroup(
    name = "kernels",
    srcs = glob(["kernels/*"]),
    visibility = ["//tests:__subpackages__"],
)

filegroup(
    name = "on_gpu",
    srcs = [
        "kernels_test.py",
        "machine.py",
        "on_gpu.py",
    ],
    visibility = ["//tests/gpu:__pkg__"],
)

# `suite` runs all the others, so those are only for running alone.
[
    sh_test(
        name = test.replace(".py", ""),
        size = "large",
        srcs = ["python_test.sh"],
        args = ["$(location %s)" % test],
        data = glob([
            "*.ll",
            "*.py",
        ]) + [
            ":kernels",
            "//examples:kernels",
            "//tools:difftest",
            "//tools:gcnsim",
            "//tools:interpret",
            "//tools:isel",
        ],
        tags = ["nosan" if test == "suite.py" else "manual"],
    )
    for test in glob(["*_test.py"]) + ["suite.py"]
]
