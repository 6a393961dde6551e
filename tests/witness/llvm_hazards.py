"""Asks LLVM's hazard pass which wait states some finished code lacks.

That pass reads LLVM's machine IR, not assembly. `llvm-mc -show-inst` supplies most of it: each instruction's opcode
and its operands in LLVM's order. What is added here are the blocks, which operands are results, and the registers that
an instruction uses without naming them. So none of the project's own tables has a part in the answer.

    v_add_co_u32_e32 v0, vcc, 1, v1   ->   V_ADD_CO_U32_e32_gfx9 VGPR0 1 VGPR1
                                      ->   $vgpr0 = V_ADD_CO_U32_e32 1, $vgpr1, implicit-def $vcc, implicit $exec
"""

import functools
import re
from collections import deque, namedtuple

from references import TRIPLE, llc, tool

# `place` indexes the function's lines: that of the instruction which LLVM made wait, by adding `added` before it.
Addition = namedtuple("Addition", "function place added")

PASSES = "post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"
GENERATION = r"(_VE)?_(gfx6_gfx7|gfx[a-z0-9]+|vi|si|ci)(_[av]cd)?$"
# Machine IR has one name for an instruction that generations spell differently.
RENAMED = {r"^(V_\w+)_LEGACY(_.16)": r"\1\2",
           r"^V_(ADD|SUB|SUBREV)_I32(?=_\w+_gfx6)": r"V_\1_CO_U32",
           r"^V_(ADD|SUB|SUBREV)_U32(?=_\w+_vi$)": r"V_\1_CO_U32",
           r"^V_(ADDC|SUBB|SUBBREV)_CO_U32": r"V_\1_U32",
           r"(_ATOMIC)_F(MIN|MAX)_X2": r"\1_\2_F64",
           r"^(V_\w+?)\1": r"\1",
           r"^V_(ADD|SUB|SUBREV)_NC_": r"V_\1_",
           r"_NUM_": "_",
           r"^V_CLZ_I32_U32": "V_FFBH_U32",
           r"^V_CLS_I32": "V_FFBH_I32",
           r"^V_CTZ_I32_B32": "V_FFBL_B32",
           r"^(V_WMMA\w+)_twoaddr": r"\1_threeaddr",
           r"^V_MAD_CO_": "V_MAD_",
           r"^(V_(ADD|MUL)_F64|V_LSHLREV_B64)(?=_e\d\d_gfx12)": r"\1_pseudo",
           r"^V_ADD_CO_CI": "V_ADDC",
           r"^V_SUB(REV)?_CO_CI": r"V_SUBB\1",
           r"^(V_\w+LANE_B32)_e64": r"\1",
           r"^(S_\w*LOAD)_B(\d+)": lambda found: f"{found[1]}_DWORD" + f"X{int(found[2]) // 32}" * (found[2] != "32"),
           r"^(V_CMPX\w+?)(_e\d\d_gfx1\d)": r"\1_nosdst\2"}
HAS_NO_ENCODING_SUFFIX = r"V_(PK_|DOT\d_|\w+_MIX|READ|WRITELANE|SWAP|(MAD|FMA)[AM]K|ACCVGPR_MOV|WMMA)"
HAS_NO_RESULT = (r"S_(CMP|BITCMP|SETREG|SETPC|SET_GPR|C?BRANCH|ENDPGM|NOP|SLEEP|SETPRIO|TRAP|WAIT|BARRIER|.CACHE"
                 r"|SENDMSG|...PERFLEVEL|TTRACE|SETHALT|CLAUSE|DELAY)|V_NOP|V_CMPX|V_CMP\w+_e32"
                 r"|\w+_STORE_|(BUFFER|GLOBAL)_(WB|INV|GL)|\w+_LDS_"
                 r"|(?!\w+_RTN)(\w+_ATOMIC_|DS_(?!READ|SWIZZLE|B?PERMUTE|APPEND|CONSUME))")
HAS_TWO_RESULTS = r"V_(\w+_CO_U32|ADDC_U32|SUBB\w*_U32|DIV_SCALE\w+|MAD_[UI]64\w+)_e64|V_\w*SWAP|V_DUAL"
# More than an instruction really has does no harm, as long as no hazard concerns the register.
IMPLICIT_OPERANDS = {
    r"S_(?!LOAD|BUFFER|MEM|.CACHE)": "implicit-def $scc, implicit $scc",
    r"S_\w+SAVEEXEC": "implicit-def $exec, implicit $exec",
    r"S_CBRANCH_EXEC|(V|DS|BUFFER|FLAT|GLOBAL|SCRATCH)_": "implicit $exec",
    r"S_CBRANCH_VCC|V_DUAL\w*CNDMASK|V_DIV_FMAS|V_(CNDMASK|ADDC|SUBB)\w+_(e32|sdwa|dpp)": "implicit $vcc",
    r"V_CMPX": "implicit-def $exec",
    r"V_CMP_\w+_e32|V_(\w+_CO|ADDC|SUBB\w*)_U32_(e32|sdwa|dpp)": "implicit-def $vcc",
    r"S_[GS]ETREG|S_SET_GPR": "implicit-def $mode, implicit $mode",
    r"S_SET_GPR": "implicit-def $m0",
    r"S_SET_GPR|._MOVREL|S_SENDMSG|S_TTRACE|DS_|\w+_LDS_": "implicit $m0",
    r"V_|S_\w+_F(16|32)": "implicit $mode",
    r"S_SENDMSG": "implicit $exec",
    r"FLAT_|SCRATCH_": "implicit $flat_scr",
}


@functools.cache
def machine_opcode(encoded):
    """The opcode that LLVM's passes see, from that of the instruction as one generation encodes it."""
    if encoded.startswith("V_DUAL"):
        return encoded
    for pattern, name in RENAMED.items():
        encoded = re.sub(pattern, name, encoded)
    name = re.sub(GENERATION, "", encoded) + "_vgprcd" * encoded.endswith("_vcd")
    if name.startswith("V_") and not re.search(r"_(e32|e64|sdwa|dpp)$", name):
        return name if re.match(HAS_NO_ENCODING_SUFFIX, name) else name + "_e64"
    return name


@functools.cache
def shape_of(opcode):
    results = 0 if re.match(HAS_NO_RESULT, opcode) else 2 if re.match(HAS_TWO_RESULTS, opcode) else 1
    return results, [operands for pattern, operands in IMPLICIT_OPERANDS.items() if re.match(pattern, opcode)]


def machine_operand(kind, value, blocks):
    if kind == "Reg" and value.startswith("TTMP"):
        return "$m0"  # No code writes one, and LLVM's pass would take it for s0.
    if kind == "Reg":
        return "$" + re.sub(GENERATION, "", value).lower()
    if kind == "Expr":
        return f"%bb.{blocks[value]}" if value in blocks else "123456"  # An address: any literal will do.
    return value


def adapt_to_verifier(opcode, operands, results):
    """Replaces operands that LLVM's assembler takes and its verifier doesn't. No hazard depends on them."""
    if re.match(r"S_\w+K_I32|S_CMPK", opcode):
        operands[-1] = "0"
    if opcode.startswith("BUFFER_ATOMIC"):
        del operands[-1]
    if re.match(r"V_CMP\w+_sdwa", opcode) and not operands[0].startswith("$"):
        operands.insert(0, "$vcc")
    if opcode.endswith("_sdwa"):  # Each source follows its modifiers, and must be a register.
        has_one_source = not operands[results + 3].startswith("$") and len(operands) < results + 9
        for i in [results + 1, results + 3][:1 if has_one_source and not opcode.startswith("V_CMP") else 2]:
            operands[i] = operands[i] if operands[i].startswith("$") else "$vgpr255"


def machine_instruction(opcode, operands, blocks):
    if re.search(r"_dpp_gfx1\d", opcode):
        operands = operands[:-1]  # Machine IR can't fetch from inactive lanes.
    opcode = machine_opcode(opcode)
    results, implicit = shape_of(opcode)
    operands = [machine_operand(kind, value, blocks) for kind, value in operands]
    adapt_to_verifier(opcode, operands, results)
    assigned = ", ".join(operands[:results]) + " = " * (results != 0)
    assigned = "early-clobber " * opcode.startswith("V_WMMA") + assigned
    return assigned + opcode + " " + ", ".join(operands[results:] + implicit)


def is_label(line):
    return line.endswith(":")


def parse_instructions(lines, gpu, flags):
    """The opcode and the operands of each distinct instruction, by its text."""
    distinct = list(dict.fromkeys(line for line in lines if not is_label(line)))
    listing = tool("llvm-mc-22", f"-triple={TRIPLE}", f"-mcpu={gpu}", *flags, "-show-inst",
                   stdin="\n".join(distinct))
    parsed = [(re.match(r"\d+ (\w+)", text)[1], re.findall(r"<MCOperand (\w+):([^>]*)>", text))
              for text in listing.split("<MCInst #")[1:]]
    return dict(zip(distinct, parsed, strict=True))


def machine_body(lines, parsed):
    """A label opens a block, and so does the end of a branch or a return."""
    starts = [i == 0 or is_label(line) or re.match(r"s_(c?branch|endpgm|setpc)", lines[i - 1]) is not None
              for i, line in enumerate(lines)]
    numbers = {i: number for number, i in enumerate(i for i, start in enumerate(starts) if start)}
    blocks = {line[:-1]: numbers[i] for i, line in enumerate(lines) if is_label(line)}
    body = []
    for i, line in enumerate(lines):
        body += [f"  bb.{numbers[i]}:"] if starts[i] else []
        body += [] if is_label(line) else ["    " + machine_instruction(*parsed[line], blocks)]
    return "\n".join(body)


def instructions_of(body):
    """The opcodes, and for a wait also its operand."""
    return re.findall(r"^    (?:[^=\n]*= )?(S_NOP \d+|S_WAITCNT_DEPCTR \d+|[A-Z]\w+)", body, re.MULTILINE)


def is_alu_wait(instruction):
    return instruction.startswith("S_WAITCNT_DEPCTR")


def compare(name, lines, before, after):
    places = (i for i, line in enumerate(lines) if not is_label(line))
    rest = deque(instructions_of(after))
    for place, instruction in zip(places, instructions_of(before), strict=True):
        added = list(iter(rest.popleft, instruction)) if not is_alu_wait(instruction) else []
        while is_alu_wait(instruction) and is_alu_wait(rest[0]):  # LLVM adds one beside ours, or makes ours stricter.
            added += [found for found in [rest.popleft()] if found != instruction]
        if added:
            yield Addition(name, place, added)


def additions(functions, gpu, *flags, lanes=None, kernels=()):
    """What LLVM adds to these functions, each of which is a list of labels and instructions."""
    flags += (f"-mattr=+wavefrontsize{lanes}",) if lanes else ()
    parsed = parse_instructions((line for lines in functions.values() for line in lines), gpu, flags)
    bodies = [machine_body(lines, parsed) for lines in functions.values()]
    module = "".join(f"  define {'amdgpu_kernel' * (name in kernels)} void @f{i}() {{ ret void }}\n"
                     for i, name in enumerate(functions))
    source = f"--- |\n{module}...\n"
    source += "".join(f"---\nname: f{i}\nbody: |\n{body}\n...\n" for i, body in enumerate(bodies))
    source = re.sub(r"\$sgpr_null(?= =)", "$sgpr_null64", source) if lanes == 64 else source
    output = llc(source, gpu, "-x", "mir", f"-run-pass={PASSES}", "-simplify-mir", *flags)
    results = re.findall(r"^body: +\|\n(.*?)^\.\.\.$", output, re.MULTILINE | re.DOTALL)
    return [addition for (name, lines), before, after in zip(functions.items(), bodies, results, strict=True)
            for addition in compare(name, lines, before, after)]
