#include "target/amdgpu/passes/memory/access.h"

#include <algorithm>
#include <bit>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;
using Kind = Access::Kind;

struct Family {
  Form form;
  std::array<Opcode, 4> loads;  // Of one to four words.
  std::array<Opcode, 4> stores;
};

constexpr auto kFamilies = std::to_array<Family>({
    {Form::Ds,
     {op::ds_read_b32, op::ds_read_b64, op::ds_read_b96, op::ds_read_b128},
     {op::ds_write_b32, op::ds_write_b64, op::ds_write_b96, op::ds_write_b128}},
    {Form::Global,
     {op::global_load_dword, op::global_load_dwordx2, op::global_load_dwordx3, op::global_load_dwordx4},
     {op::global_store_dword, op::global_store_dwordx2, op::global_store_dwordx3, op::global_store_dwordx4}},
    {Form::Flat,
     {op::flat_load_dword, op::flat_load_dwordx2, op::flat_load_dwordx3, op::flat_load_dwordx4},
     {op::flat_store_dword, op::flat_store_dwordx2, op::flat_store_dwordx3, op::flat_store_dwordx4}},
    {Form::Mubuf,
     {op::buffer_load_dword, op::buffer_load_dwordx2, op::buffer_load_dwordx3, op::buffer_load_dwordx4},
     {op::buffer_store_dword, op::buffer_store_dwordx2, op::buffer_store_dwordx3, op::buffer_store_dwordx4}},
    {Form::Scratch,
     {op::scratch_load_dword, op::scratch_load_dwordx2, op::scratch_load_dwordx3, op::scratch_load_dwordx4},
     {op::scratch_store_dword, op::scratch_store_dwordx2, op::scratch_store_dwordx3, op::scratch_store_dwordx4}},
});

constexpr std::array kScalarLoads = {op::s_load_dword, op::s_load_dwordx2, op::s_load_dwordx4, op::s_load_dwordx8,
                                     op::s_load_dwordx16};

bool changes_access_state(const Instr& instr) {
  return (info(instr.opcode).implicit_writes & (kExecBit | kM0Bit)) != 0 ||
         std::ranges::any_of(instr.results(), [](const Operand& result) {
           return result.is_physical() && !result.overlaps(kVcc) && result != kScc;
         });
}

// Through MUBUF, private memory moves one word at a time, and on some GPUs through flat instructions too. A flat access
// may also turn out to be a misaligned one of LDS.
bool space_allows_wide_access(const Access& access, const Subtarget& subtarget) {
  const unsigned spaces = machine::spaces_of(access.memory);
  if (access.form == Form::Mubuf) return spaces == machine::kGlobalMemory;
  if (access.form != Form::Flat) return true;
  if ((spaces & machine::kPrivateMemory) != 0 && subtarget.flat_reaches_scratch_by_words) return false;
  return (spaces & machine::kLocalMemory) == 0 || subtarget.has_unaligned_ds_access;
}

}  // namespace

bool Access::may_alias(const Access& other) const {
  if (is_invariant() || other.is_invariant() || (machine::spaces_of(memory) & machine::spaces_of(other.memory)) == 0)
    return false;
  if (object != 0 && other.object != 0 && object != other.object) return false;
  return !has_base_of(other) || (begin < other.end && other.begin < end);
}

Kind kind_of(const Instr& instr) {
  const machine::InstrInfo& traits = info(instr.opcode);
  if (changes_access_state(instr)) return Kind::Barrier;
  if (traits.has(machine::kHasSideEffects) || (instr.memory & machine::kOrderedMemory) != 0) return Kind::Fence;
  return traits.has(machine::kStores) ? Kind::Store : traits.has(machine::kLoads) ? Kind::Load : Kind::Gone;
}

Access access_of(const Instr& instr, Kind kind, uint32_t position, const Subtarget& subtarget) {
  Access access;
  access.kind = kind;
  access.position = position;
  if (!access.moves_data()) return access;

  const Row& facts = row(instr.opcode);
  access.form = facts.form;
  access.memory = instr.memory;
  access.object = instr.object;
  access.align_log2 = instr.align_log2;
  access.controls = instr.controls;
  const bool is_scattered =
      facts.has(kTwoAddresses) || (facts.form == Form::Mubuf && (instr.controls & (kIndexed | kSwizzled)) != 0);
  access.begin = is_scattered ? INT32_MIN : instr.offset;
  access.end = is_scattered ? INT32_MAX : access.begin + facts.access_bytes;
  if (facts.unit == Unit::Vmem) {
    const VmemOperands operands = vmem_operands(instr);
    access.address = {operands.vector_address, operands.scalar_address, operands.resource};
    access.value = operands.data;
  } else {
    access.address = {instr.source(0), facts.unit == Unit::Smem ? instr.source(1) : Operand{}};
    if (access.kind == Kind::Store) access.value = instr.source(1);
  }
  if (access.kind == Kind::Load) access.value = instr.result();
  access.can_merge = !is_scattered && access.value.is_virtual() && access.value.bank != kAccumulator &&
                     instr.opcode == access_opcode(access.form, access.kind, access.value.words, subtarget) &&
                     space_allows_wide_access(access, subtarget);
  return access;
}

unsigned access_opcode(Form form, Kind kind, unsigned words, const Subtarget& subtarget) {
  if (form == Form::Smem) return std::has_single_bit(words) && words <= 16 ? kScalarLoads[std::countr_zero(words)] : 0;
  if (words > 4) return 0;
  const Family& family = *std::ranges::find(kFamilies, form, &Family::form);
  const Opcode opcode = (kind == Kind::Load ? family.loads : family.stores)[words - 1];
  return subtarget.has(opcode) ? opcode : 0;
}

}  // namespace gcnisel::amdgpu
