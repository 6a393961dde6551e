"""Compiles LLVM IR to code objects. docs/installing.md shows how another workspace uses it."""

def _path_in_package(file):
    folders = [file.root.path, file.owner.workspace_root, file.owner.package]
    return file.path[len("".join([folder + "/" for folder in folders if folder])):]

def _gcn_code_object_impl(ctx):
    outputs = []
    for gpu in ctx.attr.gpus:
        for source in ctx.files.srcs:
            # A colon, as in gfx90a:xnack-, cannot stand in a label.
            stem = _path_in_package(source)[:-len(".ll")]
            output = ctx.actions.declare_file("%s/%s/%s.hsaco" % (ctx.label.name, gpu.replace(":", "_"), stem))
            ctx.actions.run(
                executable = ctx.executable._isel,
                # Bazel counts an action as one core.
                arguments = ctx.attr.flags + ["-j1", "-mcpu=" + gpu, "-filetype=hsaco", source.path, "-o", output.path],
                inputs = [source],
                outputs = [output],
                mnemonic = "GcnCompile",
                progress_message = "Compiling %s for %s" % (source.short_path, gpu),
            )
            outputs.append(output)
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

gcn_code_object = rule(
    implementation = _gcn_code_object_impl,
    doc = "Makes NAME/GPU/FILE.hsaco of each FILE.ll and GPU, each in an action of its own.",
    attrs = {
        "srcs": attr.label_list(allow_files = [".ll"], mandatory = True, allow_empty = False),
        "gpus": attr.string_list(doc = "Names or target ids, as for -mcpu.", mandatory = True, allow_empty = False),
        "flags": attr.string_list(doc = "More options for isel."),
        "_isel": attr.label(default = "//tools:isel", executable = True, cfg = "host"),
    },
)
