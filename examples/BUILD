exports_files(["row_sums.ll"])

filegroup(
    name = "kernels",
    srcs = glob([
        "*.ll",
        "*.json",
    ]),
    visibility = ["//tests:__subpackages__"],
)

exports_files(
    ["jit.py"],
    visibility = ["//tests:__subpackages__"],
)
