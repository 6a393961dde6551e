exports_files(
    glob(["*.rules"]),
    visibility = ["//bazel:above_ir"],
)

filegroup(
    name = "files",
    srcs = glob(["*.rules"]),
    visibility = ["//tests:__subpackages__"],
)
