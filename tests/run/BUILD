load("@rules_shell//shell:sh_test.bzl", "sh_test")

exports_files(["python_test.sh"])

[
    sh_test(
        name = test.replace(".py", ""),
        size = "medium",
        srcs = ["python_test.sh"],
        args = ["$(location %s)" % test],
        data = glob(["kernels/*"]) + [
            test,
            "machine.py",
            "//examples:kernels",
            "//tools:gcnsim",
            "//tools:isel",
        ],
    )
    for test in glob(["*_test.py"])
]
