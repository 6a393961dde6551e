"""Runs a fuzzer on seeds and a dictionary that are made from the project's own files. See docs/testing.md."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GPUS = ["gfx600", "gfx803", "gfx900", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201"]
MAX_BYTES = 6000


def read_all(pattern):
    texts = [path.read_text() for path in sorted(Path().glob(pattern))]
    assert texts, f"there is no {pattern}"
    return texts


def without_comments(text):
    return re.sub(r"^;.*\n+", "", text, flags=re.MULTILINE)


def isel(text, *flags):
    return subprocess.run(["tools/isel", *flags, "-", "-o", "-"], input=text.encode(), capture_output=True, check=True)


def small_kernels():
    return [text for text in map(without_comments, read_all("tests/run/kernels/*.ll")) if len(text) < MAX_BYTES]


def with_choices(texts):
    """The last byte of a text picks the GPU and the options."""
    return [f"{text}\n;".encode() + bytes([i * 37 % 256]) for i, text in enumerate(texts)]


def ir_seeds():
    texts = small_kernels() + [without_comments(text) for text in read_all("tests/golden/*/*.ll")]
    for cases in read_all("tests/ir/cases/*.txt"):
        texts += re.findall(r"^=== .*?\n(.*?)^---$", cases, re.MULTILINE | re.DOTALL)
    return with_choices(texts)


def bitcode_seeds():
    command = ["llvm-as-22", "-disable-verify"]
    return [subprocess.check_output(command, input=text.encode()) for text in small_kernels()]


def machine_text_seeds():
    texts = []
    for text in read_all("tests/golden/*/*.mach"):
        texts += re.split(r"^(?=kernel |function )", without_comments(text), flags=re.MULTILINE)
    for text in sorted(small_kernels(), key=len)[:12]:
        dumps = isel(text, "-mcpu=gfx90a", "-print-after=select,linearize,allocate,relax-branches").stderr.decode()
        texts += ["kernel k\n" + dump for dump in re.split(r"^; after .*\n", dumps, flags=re.MULTILINE)[1:]]
    return with_choices(texts)


def code_object_seeds():
    texts = [text for text in small_kernels() if not re.search(r"amdgcn\.(ds|update|mov)\.|ptr %", text)]
    texts.append("""@table = addrspace(1) global ptr addrspace(1) @table
        define amdgpu_kernel void @k(ptr addrspace(3) %shared) {
          %to = load ptr addrspace(1), ptr addrspace(1) @table
          store ptr addrspace(3) %shared, ptr addrspace(1) %to
          ret void
        }""")
    return [isel(text, f"-mcpu={GPUS[i % len(GPUS)]}", "-filetype=hsaco").stdout for i, text in enumerate(texts)]


def ir_words():
    keywords = " ".join(re.findall(r'"([\w -]+)"', read_all("ir/text/parser/words.cc")[0])).split()
    for table in ("ir/import/llvm_notions.cc", "target/amdgpu/dialect/dialect.cc"):
        keywords += re.findall(r'"([\w.-]+)"', read_all(table)[0])
    for prefix, files in [("@llvm.", "ir/intrinsics.def"), ("@llvm.amdgcn.", "target/amdgpu/intrinsics/*.def")]:
        keywords += [prefix + name for name in re.findall(r'"([\w.]+)"', "".join(read_all(files)))]
    return keywords


def machine_text_words():
    opcodes = re.findall(r"^\w+", "\n".join(read_all("target/amdgpu/isa/table/*.instrs")), re.MULTILINE)
    return opcodes + """.e32 .sdwa .dpp .neg .abs .sext .op_sel offset= controls= align= object= loop= parent= lanes
        wave high( @1 vcc exec m0 scc a0 %s[0:1] %v[0:3]""".split()


def code_object_words():
    return """amdhsa.kernels .args .offset .size .value_kind .pointee_align .reqd_workgroup_size by_value global_buffer
        dynamic_shared_pointer hidden_block_count_x hidden_dynamic_lds_size hidden_queue_ptr AMDGPU""".split()


FUZZERS = {"ir": (ir_seeds, ir_words, 1500), "machine_text": (machine_text_seeds, machine_text_words, 3000),
           "bitcode": (bitcode_seeds, ir_words, 3000), "code_object": (code_object_seeds, code_object_words, 3000)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuzzer", choices=FUZZERS)
    parser.add_argument("--seconds", type=int, help="how long to run; the default is a short seeded batch")
    parser.add_argument("--out", type=Path, default=os.environ.get("TEST_UNDECLARED_OUTPUTS_DIR"),
                        help="the directory for findings, and for the inputs that a later run starts from")
    args = parser.parse_args()
    seeds, words, batch = FUZZERS[args.fuzzer]

    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, "seeds")]
        limits = ["-seed=1", f"-runs={batch}"]
        if args.seconds:
            folders.insert(0, args.out / f"{args.fuzzer}-inputs")
            limits = [f"-max_total_time={args.seconds}"]
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
        for i, seed in enumerate(seeds()):
            (folders[-1] / str(i)).write_bytes(seed)
        dictionary = Path(scratch, "dictionary")
        dictionary.write_text("".join(f'"{word}"\n' for word in sorted(set(words()))))
        return subprocess.call([f"tests/fuzz/{args.fuzzer}_fuzzer", *limits, f"-dict={dictionary}", "-timeout=60",
                                f"-max_len={2 * MAX_BYTES}", "-len_control=0", "-entropic_scale_per_exec_time=1",
                                "-print_final_stats=1", f"-artifact_prefix={args.out}/{args.fuzzer}-", *folders])


if __name__ == "__main__":
    sys.exit(main())
