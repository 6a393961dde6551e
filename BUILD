exports_files(["dev"])

filegroup(
    name = "docs",
    srcs = glob(["docs/**"]),
    visibility = ["//tests/docs:__pkg__"],
)
