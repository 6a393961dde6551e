load("@rules_shell//shell:sh_test.bzl", "sh_test")

[
    sh_test(
        name = name,
        size = "small",
        srcs = ["//tests/run:python_test.sh"],
        args = ["$(location %s.py)" % name],
        data = [
            name + ".py",
            "//examples:kernels",
            "//python:package",
        ],
        env = {"PYTHONPATH": "python"},
        tags = ["nosan"],
    )
    for name in [
        "launch_test",
        "package_test",
    ]
]
