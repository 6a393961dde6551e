#include "target/amdgpu/passes/memory/merge_accesses.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <optional>

#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::make_instr;
using machine::Operand;
using Kind = Access::Kind;

constexpr size_t kMaxNeighbours = 64;
// In instructions. A value that moves further would hold its register for too long.
constexpr int64_t kMaxVectorDistance = 96;
constexpr int64_t kMaxScalarDistance = 256;

struct PairOffsets {
  int32_t fields;  // As Instr::offset holds them.
  bool is_stride_64;
};

std::optional<PairOffsets> pair_offsets(int64_t first, int64_t second, unsigned words) {
  for (const int64_t stride : {1, 64}) {
    const int64_t unit = stride * words * 4;
    if (first >= 0 && first % unit == 0 && second % unit == 0 && second / unit <= 255) {
      return PairOffsets{static_cast<int32_t>(first / unit | second / unit << 8), stride == 64};
    }
  }
  return std::nullopt;
}

Opcode pair_opcode(Kind kind, unsigned words, bool is_stride_64) {
  constexpr Opcode kOpcodes[2][2][2] = {
      {{op::ds_read2_b32, op::ds_read2st64_b32}, {op::ds_read2_b64, op::ds_read2st64_b64}},
      {{op::ds_write2_b32, op::ds_write2st64_b32}, {op::ds_write2_b64, op::ds_write2st64_b64}},
  };
  return kOpcodes[kind == Kind::Store][words - 1][is_stride_64];
}

}  // namespace

void AccessMerger::run(machine::Function& function, unsigned widest_scalar_load) {
  widest_scalar_load_ = widest_scalar_load;
  function_ = &function;
  new_names_.clear();
  for (machine::Block& block : function.blocks()) {
    block_ = &block;
    const auto is_access = [](const Instr& instr) { return row(instr.opcode).access_bytes != 0; };
    if (std::ranges::count_if(block.instrs, is_access) > 1) merge_block();
  }
  if (!new_names_.empty()) rename_loaded_words();
}

void AccessMerger::rename_loaded_words() {
  const auto rename = [names = std::span(new_names_)](Operand& use) {
    if (use.is_virtual() && use.value < names.size()) use.value = names[use.value];
  };
  for (machine::Block& block : function_->blocks()) {
    for (const machine::Phi& phi : block.phis) {
      const size_t count = block.predecessors[target_info().banks[phi.result.bank].edges].size();
      for (size_t i = 0; i < count; ++i) rename(function_->input(phi, i));
    }
    for (Instr& instr : block.instrs) std::ranges::for_each(instr.sources(), rename);
  }
}

void AccessMerger::merge_block() {
  accesses_.clear();
  for (uint32_t i = 0; i < block_->instrs.size(); ++i) {
    if (const Kind kind = kind_of(block_->instrs[i]); kind != Kind::Gone)
      accesses_.push_back(access_of(block_->instrs[i], kind, i, subtarget_));
  }
  // Each merge updates the list, so that no two moves cross without seeing each other.
  for (size_t i = 0; i < accesses_.size(); ++i) {
    if (accesses_[i].kind == Kind::Load && accesses_[i].can_merge) merge_around(i);
  }
  for (size_t i = accesses_.size(); i-- > 0;) {
    if (accesses_[i].kind == Kind::Store && accesses_[i].can_merge) merge_around(i);
  }
  edits_.apply(block_->instrs);
}

// Finds the like loads after a load, or the like stores before a store, that could move to it. Returns whether they are
// all that any of them could merge with.
bool AccessMerger::gather_group(size_t index) {
  Access& origin = accesses_[index];
  const bool is_load = origin.kind == Kind::Load;
  const int64_t max_distance = origin.form == Form::Smem ? kMaxScalarDistance : kMaxVectorDistance;
  group_ = {&origin};
  obstacles_.clear();
  if (!is_load) obstacles_.push_back(&origin);

  bool is_complete = true;
  const size_t available = is_load ? accesses_.size() - index - 1 : index;
  for (size_t step = 1; step <= available; ++step) {
    Access& other = accesses_[is_load ? index + step : index - step];
    if (step > kMaxNeighbours || std::abs(int64_t{other.position} - origin.position) > max_distance) return false;
    if (other.kind == Kind::Barrier || (other.kind == Kind::Fence && !origin.is_invariant())) break;
    if (!other.moves_data()) continue;
    if (other.can_merge && other.kind == origin.kind && other.has_base_of(origin) && other.memory == origin.memory &&
        other.controls == origin.controls) {
      const bool is_free =
          std::ranges::none_of(obstacles_, [&](const Access* in_way) { return in_way->may_alias(other); });
      if (is_free) group_.push_back(&other);
      is_complete &= is_free;
    }
    if (!is_load || other.kind == Kind::Store) obstacles_.push_back(&other);
  }
  return is_complete;
}

void AccessMerger::merge_around(size_t index) {
  const bool is_complete = gather_group(index);
  if (group_.size() == 1) return;
  std::ranges::sort(group_, {}, [](const Access* access) { return std::pair(access->begin, access->position); });
  const int64_t group_end = (*std::ranges::max_element(group_, {}, &Access::end))->end;
  const Form form = group_[0]->form;
  const Kind kind = group_[0]->kind;

  runs_.clear();
  for (std::span<Access* const> rest = group_; !rest.empty(); rest = rest.subspan(runs_.back().members.size())) {
    runs_.push_back(longest_run(rest, group_end));
  }
  if (form == Form::Ds) {
    pair_runs(1);
    pair_runs(2);
  }
  for (const Run& run : runs_) {
    if (run.members.size() > 1) merge({&run, 1}, access_opcode(form, kind, run.words, subtarget_));
  }
  for (Access* access : group_) access->can_merge &= !is_complete;
}

// The widest access that starts at the first member; that member alone if there is none.
//
// Each member must start at an offset that its registers' alignment allows. Only scalar loads may leave gaps, and
// stores may not overlap. A scalar load is rounded up to a power of two, if three quarters of it are used and it ends
// within the group. An access of LDS must be aligned to its size, rounded up likewise.
AccessMerger::Run AccessMerger::longest_run(std::span<Access* const> members, int64_t group_end) const {
  const Access& first = *members[0];
  const bool is_scalar = first.form == Form::Smem;
  const unsigned max_alignment = is_scalar ? 4 : subtarget_.vgpr_tuple_alignment;
  const int64_t most_bytes = is_scalar ? 4 * widest_scalar_load_ : 16;
  Run best{members.first(1), first.begin, first.value.words, first.align_log2};

  uint8_t align_log2 = first.align_log2;
  int64_t end = first.end;
  unsigned used_words = first.value.words;
  for (size_t count = 2; count <= members.size(); ++count) {
    const Access& next = *members[count - 1];
    const auto distance = static_cast<uint64_t>(next.begin - first.begin);
    const unsigned alignment = std::min<unsigned>(std::bit_ceil(next.value.words), max_alignment);
    if (distance % (4 * alignment) != 0 || next.end - first.begin > most_bytes) break;
    if ((next.begin > end && !is_scalar) || (next.begin < end && first.kind == Kind::Store)) break;
    align_log2 = std::max<uint8_t>(align_log2, std::min<int>(next.align_log2, std::countr_zero(distance)));
    used_words += std::max<int64_t>(next.end - std::max(end, next.begin), 0) / 4;
    end = std::max(end, next.end);

    auto words = static_cast<unsigned>((end - first.begin) / 4);
    if (is_scalar) words = std::bit_ceil(words);
    if (4 * used_words < 3 * words || first.begin + 4 * words > group_end) continue;
    if (first.form == Form::Ds && uint64_t{1} << align_log2 < 4 * std::bit_ceil(words)) continue;
    if (access_opcode(first.form, first.kind, words, subtarget_) != 0)
      best = {members.first(count), first.begin, words, align_log2};
  }
  return best;
}

// Takes the runs of this size out of runs_ two by two.
void AccessMerger::pair_runs(unsigned words) {
  const auto is_other = [&](const Run& run) { return run.words != words || uint64_t{1} << run.align_log2 < 4 * words; };
  unpaired_.clear();
  std::ranges::remove_copy_if(runs_, std::back_inserter(unpaired_), is_other);
  std::erase_if(runs_, std::not_fn(is_other));

  std::span<const Run> rest = unpaired_;
  const auto offsets_from = [&](int64_t base, size_t i) {
    return i + 1 < rest.size() ? pair_offsets(rest[i].begin - base, rest[i + 1].begin - base, words) : std::nullopt;
  };
  while (!rest.empty()) {
    const int64_t base = offsets_from(0, 0) ? 0 : rest[0].begin;
    size_t count = 0;
    while (offsets_from(base, count)) count += 2;
    // A new base costs an instruction, so it must serve two pairs.
    if (count < (base == 0 ? 2 : 4)) {
      runs_.push_back(rest[0]);
      rest = rest.subspan(1);
      continue;
    }
    const Kind kind = rest[0].members[0]->kind;
    Operand address = rest[0].members[0]->address[0];
    if (base != 0) {
      uint32_t first_use = UINT32_MAX;
      for (size_t i = 0; i < count; i += 2) first_use = std::min(first_use, anchor_of(rest.subspan(i, 2)).position);
      address = add_to_address(address, base, first_use);
    }
    for (size_t i = 0; i < count; i += 2) {
      const PairOffsets offsets = *offsets_from(base, i);
      Instr& pair = merge(rest.subspan(i, 2), pair_opcode(kind, words, offsets.is_stride_64));
      pair.source(0) = address;
      pair.offset = offsets.fields;
    }
    rest = rest.subspan(count);
  }
}

Operand AccessMerger::add_to_address(Operand address, int64_t amount, uint32_t position) {
  const Operand sum = function_->new_register(kVector);
  const Operand constant = Operand::immediate(static_cast<uint32_t>(amount));
  if (subtarget_.has(op::v_add_u32)) {
    edits_.add(position, make_instr(op::v_add_u32, {sum}, {constant, address}));
    edits_.last().encoding = kE32;
  } else {
    const Operand held = function_->new_register(kScalar);
    const Operand carry = function_->new_register(kScalar, subtarget_.mask.words);
    edits_.add(position, make_instr(machine::kCopy, {held}, {constant}));
    edits_.add(position, make_instr(op::v_add_co_u32, {sum, carry}, {held, address}));
  }
  return sum;
}

Access& AccessMerger::anchor_of(std::span<const Run> runs) const {
  Access* anchor = runs[0].members[0];
  for (const Run& run : runs) {
    for (Access* member : run.members) {
      if ((member->position < anchor->position) == (member->kind == Kind::Load)) anchor = member;
    }
  }
  return *anchor;
}

// Puts one instruction in the place of all members of one run, or of a pair of them.
Instr& AccessMerger::merge(std::span<const Run> runs, unsigned opcode) {
  Access& anchor = anchor_of(runs);
  Instr& instr = block_->instrs[anchor.position];
  if (anchor.kind == Kind::Load) {
    const unsigned words = runs[0].words;
    instr.result() = function_->new_register(anchor.value.bank, words * runs.size());
    for (size_t i = 0; i < runs.size(); ++i) take_from(runs[i], instr.result().part(i * words, words));
  } else {
    const unsigned first_data = anchor.form == Form::Mubuf ? 0 : 1;
    for (size_t i = 0; i < runs.size(); ++i) instr.source(first_data + i) = gather(runs[i], anchor.position);
    instr.num_operands += runs.size() - 1;
  }

  for (const Run& run : runs) {
    for (Access* member : run.members) {
      if (member == &anchor) continue;
      if (member->object != anchor.object) anchor.object = 0;
      member->kind = Kind::Gone;
      edits_.remove(member->position);
    }
  }
  anchor.can_merge = false;
  anchor.begin = runs.front().begin;
  anchor.end = runs.back().begin + int64_t{4} * runs.back().words;
  instr.opcode = static_cast<uint16_t>(opcode);
  instr.offset = static_cast<int32_t>(anchor.begin);
  instr.align_log2 = std::min(runs.front().align_log2, runs.back().align_log2);
  instr.object = anchor.object;
  return instr;
}

void AccessMerger::take_from(const Run& run, Operand tuple) {
  if (new_names_.empty()) {
    new_names_.resize(function_->num_words());
    std::iota(new_names_.begin(), new_names_.end(), 0);
  }
  for (const Access* member : run.members) {
    const Operand old = member->value;
    const Operand part = tuple.part(static_cast<unsigned>(member->begin - run.begin) / 4, old.words);
    std::iota(&new_names_[old.value], &new_names_[old.value] + old.words, part.value);
  }
}

Operand AccessMerger::gather(const Run& run, uint32_t position) {
  if (run.members.size() == 1) return run.members[0]->value;
  const Operand tuple = function_->new_register(kVector, run.words);
  for (const Access* member : run.members) {
    const Operand part = tuple.part(static_cast<unsigned>(member->begin - run.begin) / 4, member->value.words);
    edits_.add(position, make_instr(machine::kCopy, {part}, {member->value}));
  }
  return tuple;
}

}  // namespace gcnisel::amdgpu
