// The intrinsics that work across the lanes of a wave. Those that move a value move any type, word by word.
#include <array>
#include <optional>
#include <string>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {

using dag::NodeId;
using dag::Op;
using dag::Type;

// The condition of llvm.amdgcn.icmp or fcmp, whose predicates have LLVM's numbers.
NodeId Builder::lane_comparison(ir::ValueId call) {
  const dag::Scalar a = operand(call, 0);
  const dag::Scalar b = operand(call, 1);
  if (amdgcn(call) == Amdgcn::LaneFCmp) {
    return float_compare(immediate(call, 2) & 15, function().type_of(function().operand(call, 0)), a.low, b.low);
  }
  const std::optional<ir::Predicate> predicate = ir::integer_predicate(immediate(call, 2));
  if (!predicate) fail("no such integer predicate");
  return integers_.compare(predicate.value_or(ir::Predicate::Eq), a, b);
}

bool Builder::lower_ballot(ir::ValueId call) {
  const NodeId condition = amdgcn(call) == Amdgcn::Ballot ? operand(call, 0).low : lane_comparison(call);
  const NodeId mask = dag_.make(node::Ballot, dag::type_of_words(subtarget_.mask.words), {condition});
  define(call, integers_.resize({mask, dag::kNoNode, subtarget_.wave_size()}, function().type_of(call).bits(), false));
  return true;
}

bool Builder::lower_inverse_ballot(ir::ValueId call) {
  const NodeId mask = integers_.resize(operand(call, 0), subtarget_.wave_size(), false).low;
  define(call, dag_.make(node::InverseBallot, Type::I1, {mask}));
  return true;
}

bool Builder::lower_read_lane(ir::ValueId call) {
  dag::Words words = words_of(call, 0);
  for (NodeId& word : words) {
    if (!dag_.is_divergent(word)) continue;
    word = calls(function()[call], Amdgcn::ReadLane)
               ? instruction(node::LaneReadInstruction, {op::v_readlane_b32}, std::array{word, operand(call, 1).low})
               : instruction(node::LaneReadInstruction, {op::v_readfirstlane_b32}, std::array{word});
  }
  define_from_parts(call, words);
  return true;
}

bool Builder::lower_write_lane(ir::ValueId call) {
  dag::Words words = words_of(call, 0);
  for (size_t i = 0; i < words.size(); ++i) {
    words[i] = instruction(node::CrossLaneInstruction, {op::v_writelane_b32},
                           std::array{words[i], operand(call, 1).low, words_of(call, 2)[i]});
  }
  define_from_parts(call, words);
  return true;
}

bool Builder::lower_count_lanes(ir::ValueId call) {
  const Opcode opcode = amdgcn(call) == Amdgcn::MbcntLo ? op::v_mbcnt_lo_u32_b32 : op::v_mbcnt_hi_u32_b32;
  define(call,
         instruction(node::CountLanesInstruction, {opcode}, std::array{operand(call, 0).low, operand(call, 1).low}));
  return true;
}

uint16_t Builder::use_of_old_value(ir::ValueId call, bool writes_all_lanes) const {
  const ir::Op old = function()[function().operand(call, 0)].op;
  return writes_all_lanes || old == ir::Op::Undef || old == ir::Op::Poison ? kIgnoresOldValue : 0;
}

// A lane that gets nothing keeps the first argument, which for mov.dpp is also the source.
bool Builder::lower_dpp(ir::ValueId call) {
  const size_t source = amdgcn(call) == Amdgcn::UpdateDpp ? 1 : 0;
  const auto control = [&](size_t index) { return immediate(call, source + 1 + index); };
  const Dpp dpp{static_cast<uint16_t>(control(0)), static_cast<uint8_t>(control(1) & 15),
                static_cast<uint8_t>(control(2) & 15), control(3) != 0};
  if (require(op::v_mov_b32_dpp) && (control(0) > 0x1ff || !is_dpp_pattern(dpp.pattern, subtarget_))) {
    fail(std::string(subtarget_.name) + " has no such DPP pattern");
  }
  dag::Words words = words_of(call, source);
  for (size_t i = 0; i < words.size(); ++i) {
    words[i] = instruction(node::CrossLaneInstruction,
                           {op::v_mov_b32_dpp, use_of_old_value(call, dpp.writes_all_lanes()), dpp.controls()},
                           std::array{words[i], words_of(call, 0)[i]});
  }
  define_from_parts(call, words);
  return true;
}

bool Builder::lower_dpp8(ir::ValueId call) {
  if (!subtarget_.has_dpp8) fail(std::string(subtarget_.name) + " has no DPP8");
  const auto controls = static_cast<uint32_t>(kDpp8Field(immediate(call, 1) & 0xffffff));
  dag::Words words = words_of(call, 0);
  for (NodeId& word : words)
    word = instruction(node::CrossLaneInstruction, {op::v_mov_b32, 0, controls}, std::array{word});
  define_from_parts(call, words);
  return true;
}

// The arguments are the old value, the source, two words of lane numbers, and the two controls.
bool Builder::lower_row_permutation(ir::ValueId call) {
  const Opcode opcode = amdgcn(call) == Amdgcn::Permlane16 ? op::v_permlane16_b32 : op::v_permlanex16_b32;
  const uint32_t controls =
      (immediate(call, 4) != 0 ? kFetchInactive : 0u) | (immediate(call, 5) != 0 ? kBoundControl : 0u);
  dag::Words words = words_of(call, 1);
  for (size_t i = 0; i < words.size(); ++i) {
    words[i] = instruction(node::CrossLaneInstruction, {opcode, use_of_old_value(call, controls != 0), controls},
                           std::array{words[i], operand(call, 2).low, operand(call, 3).low, words_of(call, 0)[i]});
  }
  define_from_parts(call, words);
  return true;
}

bool Builder::lower_half_exchange(ir::ValueId call) {
  dag::Words words = words_of(call, 0);
  for (NodeId& word : words) word = instruction(node::CrossLaneInstruction, {op::v_permlane64_b32}, std::array{word});
  define_from_parts(call, words);
  return true;
}

}  // namespace gcnisel::amdgpu
