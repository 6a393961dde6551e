"""Every kind of load, store, atomic and fence must be ordered at least as strongly as llc orders it.

Each case is a function that stores to global memory and to LDS, does the operation, and stores to both again. From its
code we collect guarantees: the cache bits of the operation, the cache controls and their order, and which accesses are
waited for before which others start. Ours must include all of llc's.
"""

import functools
import itertools
import re
import unittest

from references import TRIPLE, all_gpus, assembles, functions_of, isel, llc

SCOPES = ["singlethread", "wavefront", "workgroup", "agent", "", "workgroup-one-as", "agent-one-as", "one-as"]
RELEASING = ["release", "acq_rel", "seq_cst"]
CACHE_BITS = {"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "th:TH_LOAD_NT", "th:TH_STORE_NT"}
SCOPE_FIELDS = ["scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"]
# The waits that finish each kind of traffic. A GPU without a counter for stores has them in that for loads.
WAITS = {"loads": r"vmcnt\(0\)|s_wait_loadcnt(_dscnt)? 0x0$",
         "stores": r"vscnt null, 0x0$|s_wait_storecnt(_dscnt)? 0x0$",
         "LDS": r"lgkmcnt\(0\)|_dscnt 0x0$"}


def operations(pointer, scope):
    """Each operation's text, and how its function returns."""
    for ordering in ["unordered", "monotonic", "acquire", "seq_cst"]:
        yield f"%old = load atomic i32, {pointer} {scope} {ordering}, align 4", "%old"
    for ordering in ["unordered", "monotonic", "release", "seq_cst"]:
        yield f"store atomic i32 %v, {pointer} {scope} {ordering}, align 4", "0"
    for ordering, result in itertools.product(["monotonic", "acquire", *RELEASING], ["%old", "0"]):
        yield f"%old = atomicrmw add {pointer}, i32 %v {scope} {ordering}", result
    for orderings in ["monotonic monotonic", "monotonic acquire", "release monotonic", "release acquire",
                      "monotonic seq_cst", "seq_cst monotonic"]:
        yield (f"%pair = cmpxchg {pointer}, i32 0, i32 %v {scope} {orderings}\n"
               "  %old = extractvalue {i32, i1} %pair, 0"), "%old"


def cases(spaces):
    scopes = [f'syncscope("{scope}")' * bool(scope) for scope in SCOPES]
    for scope, ordering in itertools.product(scopes, ["acquire", *RELEASING]):
        yield 1, f"fence {scope} {ordering}", "0"
    for space in spaces:
        pointer = f"ptr addrspace({space}) %p"
        for volatile, hint in [("volatile", ""), ("", ", !nontemporal !0"), ("volatile", ", !nontemporal !0")]:
            yield space, f"%old = load {volatile} i32, {pointer}{hint}", "%old"
            yield space, f"store {volatile} i32 %v, {pointer}{hint}", "0"
        for scope in scopes * (space != 5):
            yield from ((space, *operation) for operation in operations(pointer, scope))


def module_of(all_cases, features):
    functions = [f"""define i32 @f{i}(ptr addrspace({space}) %p, ptr addrspace(1) %global, ptr addrspace(3) %lds,
    ptr addrspace(1) %global.2, ptr addrspace(3) %lds.2, i32 %v, i16 %before, i8 %after) #0 {{
  store i16 %before, ptr addrspace(1) %global
  store i16 %before, ptr addrspace(3) %lds
  {operation}
  store i8 %after, ptr addrspace(1) %global.2
  store i8 %after, ptr addrspace(3) %lds.2
  ret i32 {result}
}}
""" for i, (space, operation, result) in enumerate(all_cases)]
    return (f'target triple = "{TRIPLE}"\n{"".join(functions)}'
            f'attributes #0 = {{ nounwind "target-features"="{features}" }}\n!0 = !{{i32 1}}\n')


def role_of(line):
    """The stores around the operation are told by their sizes. A cache control is known by its name."""
    mnemonic = line.split()[0]
    memory = "LDS" if mnemonic.startswith("ds_") else "global"
    if re.search(r"_(short|b16)$", mnemonic):
        return f"the earlier {memory} store"
    if re.search(r"_(byte|b8)$", mnemonic):
        return f"the later {memory} store"
    return mnemonic if re.search(r"_(wb|inv)", mnemonic) else "the operation"


def cache_bits_of(line):
    """sc0 and sc1 count a scope up from the wave's, and each scope includes the narrower ones."""
    bits = CACHE_BITS & set(line.split())
    scope = ("sc0" in bits) + 2 * ("sc1" in bits)
    for index, field in enumerate(SCOPE_FIELDS):
        bits.update(SCOPE_FIELDS[:index + 1] * (field in line))
    return bits if "_atomic_" in line else bits - {"sc0", "sc1"} | {f"scope {each + 1}" for each in range(scope)}


def traffic_of(line, counts_stores):
    kinds = ["LDS"] * bool(re.match(r"(ds|flat)_", line))
    if re.match(r"(buffer|flat|global|scratch)_", line):
        returns = re.search(r"_load_|_inv\b| glc\b|TH_ATOMIC_RETURN", line) and "_store_" not in line
        kinds.append("stores" if counts_stores and not returns else "loads")
    return kinds


def guarantees_of(lines, counts_stores):
    guarantees, started, pending = set(), [], {counter: set() for counter in WAITS}
    for line in lines:
        for counter, pattern in WAITS.items():
            if re.search(pattern, line):
                pending[counter].clear()
        counters = traffic_of(line, counts_stores)
        if not counters:
            continue
        role = role_of(line)
        guarantees.update(f"{role} has {bit}" for bit in cache_bits_of(line))
        if "_" in role:
            guarantees.add(f"there is {role}")
            guarantees.update(f"{earlier} comes before {role}" for earlier, _ in started)
        guarantees.update(f"{earlier} has left {counter} before {role}" for earlier, its_counters in started
                          for counter in its_counters if earlier not in pending[counter])
        guarantees.update(f"{earlier} comes before {role}" for earlier, _ in started if "_" in earlier)
        started.append((role, counters))
        for counter in counters:
            pending[counter].add(role)
    return guarantees


@functools.cache
def modes_of(gpu):
    """The features that change where a work-group's waves run, or how many lanes they have."""
    descriptor = llc("define amdgpu_kernel void @k() { ret void }", gpu)
    if ".amdhsa_workgroup_processor_mode" in descriptor:
        return ["", "+cumode", "+wavefrontsize64", "+cumode,+wavefrontsize64"]
    return ["", "+tgsplit"] if ".amdhsa_tg_split" in descriptor else [""]


class MemoryModelTest(unittest.TestCase):
    def compare(self, all_cases, ours, theirs, counts_stores):
        self.assertEqual(len(theirs), len(all_cases))
        missing = [f"in address space {space}, {operation}: {guarantee}"
                   for i, (space, operation, _) in enumerate(all_cases)
                   for guarantee in sorted(guarantees_of(theirs[f"f{i}"], counts_stores)
                                           - guarantees_of(ours[f"f{i}"], counts_stores))]
        if missing:
            self.fail("\n".join(["llc guarantees more:", *missing[:20]]))

    def test_whole_matrix(self):
        compared = []  # llc is slow, so a GPU is skipped if neither our code nor a sample of llc's is new.
        for gpu in all_gpus():
            all_cases = list(cases([1, 3, 5] + [0] * assembles("flat_load_dword v0, v[0:1]", gpu)))
            for features in modes_of(gpu):
                text = module_of(all_cases, features)
                ours = functions_of(isel(text, gpu))
                sample = functions_of(llc(module_of(all_cases[::23], features), gpu))
                if (ours, sample) not in compared:
                    compared.append((ours, sample))
                    with self.subTest(gpu=gpu, features=features):
                        self.compare(all_cases, ours, functions_of(llc(text, gpu)), "+cumode" in modes_of(gpu))


if __name__ == "__main__":
    unittest.main()
