exports_files(
    glob(["*.rules"]),
    visibility = ["//bazel:above_ir"],
)
