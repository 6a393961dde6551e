// Bytes and halves that lie side by side are moved as words. A merged load stands where its first member did, and a
// merged store where its last did. No byte is touched that the program doesn't touch.
#include <algorithm>
#include <bit>

#include "absl/container/inlined_vector.h"
#include "ir/prepare/memory/bytes.h"
#include "ir/prepare/passes.h"
#include "ir/prepare/scalar/bounds.h"

namespace gcnisel::ir {
namespace {

constexpr size_t kMaxOpenAccesses = 64;
constexpr uint32_t kMaxDistance = 256;  // In instructions. A word that moves further holds its register for too long.
constexpr int kWordsAlignLog2 = 4;
constexpr int64_t kMaxMergedBytes = 1 << kWordsAlignLog2;

struct Member {
  ValueId id;
  uint32_t position;
  ValueId base;
  int64_t begin, end;  // From the base.
  AddressSpace space;
  Access access;
  bool is_store;

  bool is_like(const Member& other) const {
    return base == other.base && is_store == other.is_store && access.flags == other.access.flags;
  }
  bool conflicts_with(const Member& other) const {
    if (!is_store && !other.is_store) return false;
    if (base == other.base) return begin < other.end && other.begin < end;
    if (access.object != 0 && other.access.object != 0 && access.object != other.access.object) return false;
    if (access.has(kNeverWritten) || other.access.has(kNeverWritten)) return false;
    const auto is_own = [](AddressSpace in) { return in == AddressSpace::Local || in == AddressSpace::Private; };
    return space == other.space || space == AddressSpace::Generic || other.space == AddressSpace::Generic ||
           (!is_own(space) && !is_own(other.space));
  }
};

bool is_narrow(Type type) {
  return !type.is_aggregate() && type.element_bits() % 8 == 0 && (type.bits() == 8 || type.bits() == 16);
}

class Merger {
 public:
  explicit Merger(Context& context)
      : context_(context),
        function_(context.function),
        bounds_(context),
        open_(context.list<Member>()),
        stores_(context.list<Member>()) {}

  bool run() {
    for (const BlockId block : context_.cfg().order()) {
      for (const ValueId id : function_.instructions(block)) visit(id);
    }
    function_.resolve_forwards();
    return changed_;
  }

 private:
  using Group = absl::InlinedVector<Member, 16>;

  void visit(ValueId id) {
    ++position_;
    const Value& value = function_[id];
    if (has_trait(value.op, OpTrait::kPure)) return;
    const bool is_plain = (value.op == Op::Load || value.op == Op::Store) && value.access.is_simple();
    if (!is_plain) {
      const bool is_in_the_way = has_effects(value) || value.calls_any(kReadsMemory);
      while (is_in_the_way && !open_.empty()) close(open_.front());
      return;
    }
    const Type type = function_.type_of(value.op == Op::Load ? id : function_.operand(id, 1));
    if (open_.empty() && !is_narrow(type)) return;
    const Member member = describe(id, type);
    close_if([&](const Member& open) { return open.is_store && open.conflicts_with(member); });
    close_if([&](const Member& open) { return position_ - open.position > kMaxDistance; });
    if (open_.size() == kMaxOpenAccesses) close(open_.front());
    if (!member.is_store && is_narrow(type)) {
      const uint32_t written_at = last_conflict_of(member);
      close_if([&](const Member& open) { return open.is_like(member) && open.position < written_at; });
    }
    if (open_.empty()) stores_.clear();
    if (member.is_store) stores_.push_back(member);
    if (is_narrow(type) && member.space != AddressSpace::Private) open_.push_back(member);
  }

  template <typename Predicate>
  void close_if(const Predicate& holds) {
    for (auto found = std::ranges::find_if(open_, holds); found != open_.end();
         found = std::ranges::find_if(open_, holds)) {
      close(*found);
    }
  }

  // The position of the last store that the load can't rise past, or 0.
  uint32_t last_conflict_of(const Member& load) const {
    for (auto store = stores_.rbegin(); store != stores_.rend() && position_ - store->position <= kMaxDistance;
         ++store) {
      if (store->conflicts_with(load)) return store->position;
    }
    return 0;
  }

  Member describe(ValueId id, Type type) const {
    ValueId base = function_.resolve(function_.operand(id, 0));
    const AddressSpace space = function_.type_of(base).address_space();
    // Small offsets can't wrap around to meet each other.
    constexpr int64_t kReach = 1 << 24;
    const auto is_small = [](Int128 number) { return number > -kReach && number < kReach; };
    int64_t offset = 0;
    while (function_[base].op == Op::Gep && function_[function_.operand(base, 1)].op == Op::Constant) {
      const Int128 further = offset + function_.signed_constant(function_.operand(base, 1)) * function_[base].stride;
      if (!is_small(further)) break;
      offset = static_cast<int64_t>(further);
      base = function_.resolve(function_.operand(base, 0));
    }
    const auto size = static_cast<int64_t>(context_.module.types.store_size(type));
    return {id, position_, base, offset, offset + size, space, function_[id].access, function_[id].op == Op::Store};
  }

  // Merges what it can of the accesses like this one.
  void close(Member sample) {
    Group group;
    std::erase_if(open_, [&](const Member& member) {
      if (member.is_like(sample)) group.push_back(member);
      return member.is_like(sample);
    });
    std::ranges::sort(group, {}, [](const Member& member) { return std::pair(member.begin, member.position); });
    for (std::span<const Member> rest = group; rest.size() > 1;) {
      const uint8_t align_log2 = alignment_at(rest[0].begin, group);
      const size_t count = longest_run(rest, align_log2);
      if (count > 1) merge(rest.first(count), align_log2);
      rest = rest.subspan(count);
    }
  }

  // The low bits of an address within a variable in group memory that are zero.
  int zeros_in_lds(ValueId address) const {
    int zeros = kWordsAlignLog2;
    for (; function_[address].op == Op::Gep; address = function_.resolve(function_.operand(address, 0))) {
      const int of_stride = std::countr_zero(static_cast<uint64_t>(function_[address].stride));
      zeros = std::min<int>(zeros, of_stride + bounds_.trailing_zeros(function_.operand(address, 1)));
    }
    if (function_[address].op != Op::GlobalAddress) return 0;
    return std::min(zeros, std::countr_zero(context_.module.globals[function_[address].global].placed_alignment()));
  }

  uint8_t alignment_at(int64_t offset, const Group& group) const {
    int best = group[0].space == AddressSpace::Local ? zeros_in_lds(group[0].base) : 0;
    best = std::min(best, std::countr_zero(static_cast<uint64_t>(offset)));
    for (const Member& member : group) {
      const int shared = std::countr_zero(static_cast<uint64_t>(member.begin - offset));
      best = std::max(best, std::min<int>(member.access.align_log2, shared));
    }
    return static_cast<uint8_t>(best);
  }

  // How many members fill whole words from the first on. At least 1.
  size_t longest_run(std::span<const Member> members, uint8_t align_log2) const {
    const AddressSpace space = members[0].space;
    const bool is_global = space == AddressSpace::Global || space == AddressSpace::Constant;
    if (align_log2 < 2 && !(is_global && context_.options.has_unaligned_global_access)) return 1;
    size_t best = 1;
    for (size_t i = 1; i < members.size() && members[i].begin == members[i - 1].end; ++i) {
      const int64_t bytes = members[i].end - members[0].begin;
      if (bytes > kMaxMergedBytes) break;
      if (bytes % 4 == 0) best = i + 1;
    }
    return best;
  }

  void merge(std::span<const Member> run, uint8_t align_log2) {
    const Member& first = run.front();
    const auto [earliest, latest] = std::ranges::minmax_element(run, {}, &Member::position);
    // With a lane for each part, poison in one doesn't spread to the others.
    const bool are_halves = std::ranges::all_of(run, [](const Member& part) { return part.end - part.begin == 2; });
    const auto bytes = static_cast<unsigned>(run.back().end - first.begin);
    const Type type = are_halves ? Type::vector(kI16, bytes / 2) : Type::vector(kI8, bytes);
    const Access access{.flags = first.access.flags, .align_log2 = align_log2, .object = first.access.object};
    Inserter at(function_);
    at.move_before(first.is_store ? latest->id : earliest->id);
    const ValueId address = first.position == earliest->position || first.is_store ? function_.operand(first.id, 0)
                                                                                   : at.offset(first.base, first.begin);
    changed_ = true;
    if (first.is_store) {
      absl::InlinedVector<ValueId, kMaxMergedBytes> parts;
      for (const Member& member : run) parts.push_back(function_.resolve(function_.operand(member.id, 1)));
      at.store(address, join_bytes(at, parts, type), access);
      for (const Member& member : run) function_.remove(member.id);
      // Its members have sunk, so loads must heed it at its new place.
      Member& merged = stores_.emplace_back(first);
      merged.position = position_;
      merged.end = run.back().end;
      return;
    }
    const ValueId whole = at.load(type, address, access);
    for (const Member& member : run) {
      at.move_before(member.id);
      const auto offset = static_cast<unsigned>(member.begin - first.begin);
      function_.replace(member.id, extract_bytes(at, whole, offset, function_.type_of(member.id)));
    }
  }

  Context& context_;
  Function& function_;
  Bounds bounds_;
  Scratch<Member> open_;    // The narrow accesses that may still merge, in order.
  Scratch<Member> stores_;  // All since the first of those, in order.
  uint32_t position_ = 0;
  bool changed_ = false;
};

}  // namespace

bool merge_narrow_accesses(Context& context) { return Merger(context).run(); }

}  // namespace gcnisel::ir
