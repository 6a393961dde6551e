exports_files(["dev"])
