// The operands of an access to a buffer, and loads to LDS.
#include <array>
#include <bit>

#include "absl/container/inlined_vector.h"
#include "target/amdgpu/select/offsets.h"
#include "target/amdgpu/select/selector.h"

namespace gcnisel::amdgpu {

using dag::kNoNode;
using dag::Node;
using dag::NodeId;
using machine::Operand;

// Nothing moves between the offset and the uniform offset, since the range check sees only the first.
Selector::Address Selector::match_buffer_address(NodeId address, bool may_fold_offset) {
  const Node& whole = node(address);
  const NodeId offset = whole.operands[1];
  dag::BaseAndOffset parts = split_offset(offset);
  const dag::Facts base_facts = parts.base == kNoNode ? dag::Facts::constant(32, 0) : node(parts.base).facts;
  const bool fits = OffsetGuards<dag::Facts>{subtarget_}.fits_buffer(base_facts, parts.offset,
                                                                     (parts.flags & dag::kNoUnsignedWrap) != 0);
  if (!fits || (!may_fold_offset && parts.offset != 0)) parts = {offset};

  Address matched{Form::Mubuf,
                  {},
                  use(whole.operands[2]),
                  in_bank(kScalar, use(whole.operands[0]), 4),
                  static_cast<int32_t>(parts.offset),
                  static_cast<uint32_t>(whole.payload)};
  if (!subtarget_.buffer_soffset_takes_constants && matched.scalar != Operand::immediate(0))
    matched.scalar = in_bank(kScalar, matched.scalar, 1);
  const bool is_indexed = (matched.controls & kIndexed) != 0;
  if (is_indexed && parts.base != kNoNode) {
    matched.vector = tuple_in(kVector, std::array{use(whole.operands[3]), use(parts.base)});
  } else if (is_indexed || parts.base != kNoNode) {
    matched.vector = in_bank(kVector, use(is_indexed ? whole.operands[3] : parts.base), 1);
  }
  return matched;
}

// The instruction's offset moves the destination too, so no part of the source's address may go there.
void Selector::select_load_to_lds(const Node& load) {
  const auto payload = std::bit_cast<InstructionPayload>(load.payload);
  const bool is_buffer = row(payload.opcode).form == Form::Mubuf;
  const Address address =
      is_buffer ? match_buffer_address(load.operands[0], false) : match_global_address(load.operands[0], false);
  absl::InlinedVector<Operand, 3> sources = {address.vector, address.scalar};
  if (is_buffer) sources = {address.vector, address.resource, address.scalar};
  machine::Instr instr = prepare(payload.opcode, sources);
  instr.offset = payload.offset;
  instr.controls = payload.controls | address.controls;
  instr.memory = machine::kGlobalMemory | machine::kLocalMemory | machine::kOrderedMemory;

  const Operand destination = use(load.operands[1]);
  instrs().push_back(machine::make_instr(machine::kCopy, {kM0},
                                         {destination.is_register() ? in_bank(kScalar, destination, 1) : destination}));
  emit(instr);
  if (subtarget_.ds_needs_m0) set_lds_limit();
}

}  // namespace gcnisel::amdgpu
