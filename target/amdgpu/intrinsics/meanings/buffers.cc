// Buffers whose range is counted in bytes. Each word of an access is checked alone, and that of an atomic as a whole.
#include "target/amdgpu/intrinsics/buffers.h"

#include <algorithm>
#include <vector>

#include "ir/interpret/memory.h"
#include "target/amdgpu/intrinsics/meanings/meanings.h"

namespace gcnisel::amdgpu {
namespace {

using ir::Uint128;
using ir::interpret::Call, ir::interpret::Memory, ir::interpret::Scalar;

// A resource is its base, with the size in the top 32 bits, which no object's number reaches.
constexpr unsigned kSizeShift = 96;

class Buffer {
 public:
  Buffer(Call& call, const BufferCall& places)
      : call_(call),
        base_(Memory::advance(call.bits(0, places.resource) & ir::low_mask(kSizeShift),
                              places.uniform_offset ? call.bits(0, *places.uniform_offset) : 0)),
        size_(static_cast<uint64_t>(call.bits(0, places.resource) >> kSizeShift)),
        offset_(static_cast<uint64_t>(call.bits(0, places.offset))) {}

  Scalar load(uint64_t start, ir::Type type) const {
    return holds(start, type) ? call_.load(Memory::advance(base_, offset_ + start), type) : Scalar::of(0);
  }
  void store(uint64_t start, ir::Type type, const Scalar& value) const {
    if (holds(start, type)) call_.store(Memory::advance(base_, offset_ + start), type, value);
  }

 private:
  bool holds(uint64_t start, ir::Type type) const { return offset_ + start + type.bits() / 8 <= size_; }

  Call& call_;
  Uint128 base_;
  uint64_t size_, offset_;
};

bool move_words(Call& call, const Buffer& buffer, bool stores) {
  const ir::Type type = stores ? call.operand_type(0) : call.instruction().type;
  const ir::Type word = ir::Type::integer(std::min(type.bits(), 32u));
  if (type.is_pointer() || type.bits() % 8 != 0 || type.bits() % word.bits() != 0 || word.bits() == 24) return false;
  const size_t count = type.bits() / word.bits();
  if (stores) {
    const std::span<const Scalar> lanes = call.operand(0, 0);
    ir::interpret::regroup(
        lanes.size(), type.element_bits(), [&](size_t i) { return lanes[i]; }, count, word.bits(),
        [&](size_t i, Scalar x) { buffer.store(4 * i, word, x); });
    return true;
  }
  std::vector<Scalar> words;
  for (size_t i = 0; i < count; ++i) words.push_back(buffer.load(4 * i, word));
  const std::span<Scalar> lanes = call.result(0);
  ir::interpret::regroup(
      count, word.bits(), [&](size_t i) { return words[i]; }, lanes.size(), type.element_bits(),
      [&](size_t i, Scalar x) { lanes[i] = x; });
  return true;
}

bool update(Call& call, const Buffer& buffer, BufferKind kind) {
  const ir::Type type = call.instruction().type;
  if (!type.is_scalar() || type.is_pointer()) return false;
  const Scalar old = call.result(0)[0] = buffer.load(0, type.as_integer());
  Scalar stored = call.operand(0, 0)[0];
  if (kind.op == ir::Op::AtomicRmw) stored = ir::interpret::compute_atomic(kind.atomic_op, type, old, stored).value;
  if (kind.op == ir::Op::AtomicRmw || old.bits == call.bits(0, 1)) buffer.store(0, type.as_integer(), stored);
  return true;
}

}  // namespace

bool Meanings::execute_on_buffer(Call& call) const {
  const ir::Value& value = call.instruction();
  if (calls(value, Amdgcn::MakeBufferResource)) {
    if (value.type != ir::kResourcePointer || call.bits(0, 1) != 0 ||
        call.bits(0, 3) != plain_buffer_format(subtarget_))
      return false;
    call.result(0)[0] = Scalar::of(call.bits(0, 0) | call.bits(0, 2) << kSizeShift);
    return true;
  }
  const std::optional<BufferCall> places = as_buffer_call(value);
  if (!places || places->index || call.operand_type(places->resource) != ir::kResourcePointer) return false;
  const Buffer buffer(call, *places);
  if (ir::is_atomic_update(places->kind.op)) return update(call, buffer, places->kind);
  return move_words(call, buffer, places->kind.op == ir::Op::Store);
}

}  // namespace gcnisel::amdgpu
