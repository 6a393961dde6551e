// A copy is cut where the loads and stores of its slots cut them, and keeps their types. So a pointer in a struct is
// still a pointer after the struct is copied, and its address space can be inferred.
#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "ir/prepare/lower/memory_intrinsics.h"
#include "ir/prepare/memory/slots.h"

namespace gcnisel::ir {
namespace {

constexpr int kMaxCopyChain = 4;  // How many copies a field's type is carried across.

struct Field {
  uint32_t slot;
  uint32_t offset;
  Type type;

  uint32_t size() const { return type.bits() / 8; }
  auto key() const { return std::tuple(slot, offset, size(), type.id()); }
  bool operator<(const Field& other) const { return key() < other.key(); }
  bool operator==(const Field&) const = default;
};

class Splitter {
 public:
  Splitter(Context& context, const Slots& slots)
      : function_(context.function),
        types_(context.module.types),
        slots_(slots),
        at_(function_),
        fields_(context.list<Field>()),
        found_(context.list<Field>()),
        transfers_(context.list<ValueId>()) {}

  bool run() {
    bool changed = false;
    for (ValueId id : slots_.accesses) {
      if (function_[id].op == Op::Intrinsic) {
        if (is_in_promotable(function_.operand(id, 0)) || is_in_promotable(function_.operand(id, 1)))
          transfers_.push_back(id);
      } else if (is_in_promotable(function_.operand(id, 0))) {
        changed |= visit_access(id);
      }
    }
    if (!transfers_.empty()) share_fields();
    for (ValueId id : transfers_) split_transfer(id);
    function_.resolve_forwards();
    return changed || !transfers_.empty();
  }

 private:
  bool is_in_promotable(ValueId address) const {
    const uint32_t slot = slots_.pointer(address).slot;
    return slot != Slots::kNone && is_promotable(slots_.slots[slot]);
  }

  void note_field(ValueId address, uint64_t offset, Type type) {
    const Slots::Pointer pointer = slots_.pointer(address);
    if (type.element_bits() % 8 == 0)
      found_.push_back({pointer.slot, static_cast<uint32_t>(pointer.offset + offset), type});
  }

  bool visit_access(ValueId id) {
    const Type type = accessed_type(function_, id);
    if (!type.is_aggregate()) {
      note_field(function_.operand(id, 0), 0, type);
      return false;
    }
    at_.move_before(id);
    if (function_[id].op == Op::Load) {
      function_.replace(id, load_members(id, type, 0));
    } else {
      store_members(id, function_.operand(id, 1), 0);
      function_.remove(id);
    }
    return true;
  }

  ValueId member_address(ValueId access, uint64_t offset, Type type) {
    note_field(function_.operand(access, 0), offset, type);
    return at_.offset(function_.operand(access, 0), static_cast<int64_t>(offset));
  }

  ValueId load_members(ValueId load, Type type, uint64_t offset) {
    const Access access = at_offset(function_[load].access, offset);
    if (!type.is_aggregate()) return at_.load(type, member_address(load, offset, type), access);
    ValueId whole = function_.undef(type);
    for (uint32_t i = 0; i < types_.num_members(type); ++i) {
      whole = at_.insert_member(whole,
                                load_members(load, types_.member(type, i), offset + types_.member_offset(type, i)), i);
    }
    return whole;
  }

  void store_members(ValueId store, ValueId value, uint64_t offset) {
    const Type type = function_.type_of(value);
    const Access access = at_offset(function_[store].access, offset);
    if (!type.is_aggregate()) at_.store(member_address(store, offset, type), value, access);
    for (uint32_t i = 0; type.is_aggregate() && i < types_.num_members(type); ++i) {
      store_members(store, at_.extract_member(value, i, types_.member(type, i)),
                    offset + types_.member_offset(type, i));
    }
  }

  // The known fields that start in the `length` bytes at `address`, after the first `skip`.
  std::span<const Field> fields_at(ValueId address, uint64_t skip, uint64_t length) const {
    if (!is_in_promotable(address)) return {};
    const Slots::Pointer pointer = slots_.pointer(address);
    const auto find = [&](uint64_t offset) {
      return std::lower_bound(fields_.begin(), fields_.end(),
                              Field{pointer.slot, static_cast<uint32_t>(pointer.offset + offset), kVoid});
    };
    return {find(skip), find(length)};
  }

  void share_fields() {
    for (int round = 0;; ++round) {
      const size_t known = fields_.size();
      fields_.insert(fields_.end(), found_.begin(), found_.end());
      std::sort(fields_.begin(), fields_.end());
      fields_.erase(std::unique(fields_.begin(), fields_.end()), fields_.end());
      if (fields_.size() == known || round == kMaxCopyChain) return;
      found_.clear();
      for (ValueId id : transfers_) {
        for (int side : {0, 1}) {
          const ValueId from = function_.operand(id, side);
          const ValueId to = function_.operand(id, 1 - side);
          if (!is_in_promotable(to)) continue;
          for (const Field& field : fields_at(from, 0, function_[function_.operand(id, 2)].bits)) {
            note_field(to, field.offset - slots_.pointer(from).offset, field.type);
          }
        }
      }
    }
  }

  void split_transfer(ValueId id) {
    const Transfer transfer(function_, id);
    const uint64_t length = function_[transfer.length].bits;
    const ValueId guide = is_in_promotable(transfer.destination) ? transfer.destination : transfer.source;
    at_.move_before(id);
    absl::InlinedVector<std::pair<ValueId, uint64_t>, 16> pieces;
    for (uint64_t offset = 0; offset < length;) {
      const std::span<const Field> ahead = fields_at(guide, offset, length);
      const uint64_t next_field = ahead.empty() ? length : ahead[0].offset - slots_.pointer(guide).offset;
      const bool is_field = next_field == offset && offset + ahead[0].size() <= length;
      const Type type = is_field ? ahead[0].type : widest_chunk((next_field == offset ? length : next_field) - offset);
      pieces.emplace_back(transfer.read(at_, type, offset), offset);
      offset += type.bits() / 8;
    }
    for (const auto& [value, offset] : pieces) transfer.write(at_, value, offset);
    function_.remove(id);
  }

  Function& function_;
  const TypeTable& types_;
  const Slots& slots_;
  Inserter at_;
  Scratch<Field> fields_;  // Sorted.
  Scratch<Field> found_;
  Scratch<ValueId> transfers_;
};

}  // namespace

bool split_slot_accesses(Context& context, const Slots& slots) { return Splitter(context, slots).run(); }

}  // namespace gcnisel::ir
