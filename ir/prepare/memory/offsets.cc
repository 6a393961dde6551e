// a[i + 1] and a[i + 2] become (a + i) + 4 and (a + i) + 8. An index narrower than the pointer is taken apart only
// where its arithmetic cannot wrap, by its flags, by the bounds of its operands, or because it only fills zeros.
#include <algorithm>
#include <bit>

#include "absl/container/inlined_vector.h"
#include "ir/builder/inserter.h"
#include "ir/prepare/passes.h"
#include "ir/prepare/scalar/bounds.h"

namespace gcnisel::ir {
namespace {

constexpr int kMaxDepth = 6;
constexpr int64_t kMaxScale = 1 << 20;

// What the instructions' offset fields hold on most GPUs. A larger constant costs an addition of its own, which pays
// only in place of the arithmetic on a base that others share.
int64_t max_offset(AddressSpace space) {
  return space == AddressSpace::Local ? 65535 : space == AddressSpace::Constant ? 1020 : 4095;
}

class Separator {
 public:
  explicit Separator(Context& context)
      : context_(context),
        function_(context.function),
        bounds_(context),
        is_term_(context.table<uint8_t>(function_.num_values(), false)),
        kept_terms_(context.list<Term>()) {}

  bool run() {
    // An address that falls into several terms costs more than before, unless others share them.
    Scratch<Candidate> candidates = context_.list<Candidate>();
    Scratch<ValueId> plain = context_.list<ValueId>();
    Scratch<uint64_t> keys = context_.list<uint64_t>();
    for (BlockId block : context_.cfg().order()) {
      for (ValueId id : function_.instructions(block)) {
        const Value& value = function_[id];
        if (value.op != Op::Gep || !value.type.is_scalar() || value.type.address_space() == AddressSpace::Private ||
            function_[function_.operand(id, 1)].op == Op::Constant) {
          continue;
        }
        take_apart(id);
        if (bytes_ == 0) {
          plain.push_back(id);
          continue;
        }
        keys.push_back(key());
        candidates.push_back(candidate(id, terms_.size() == 1 && is_near(value.type) ? 0 : keys.back()));
        for (const Term& term : terms_) is_term_[term.value] = true;
      }
    }
    if (candidates.empty()) return false;
    // In a[i + j], a[i + j + 1] and so on, the first must be taken apart in the same way to share its base with the
    // others.
    std::sort(keys.begin(), keys.end());
    const auto num_with_constants = static_cast<ptrdiff_t>(keys.size());
    for (const ValueId id : plain) {
      take_apart(id, true);
      if (!std::binary_search(keys.begin(), keys.begin() + num_with_constants, key())) continue;
      keys.push_back(key());
      if (terms_.size() > 1) candidates.push_back(candidate(id, keys.back()));
    }
    std::sort(keys.begin(), keys.end());
    bool changed = false;
    for (const Candidate& each : candidates) {
      const auto first = std::lower_bound(keys.begin(), keys.end(), each.key);
      if (each.key == 0 || (first + 1 != keys.end() && first[1] == each.key)) changed |= rebuild(each);
    }
    context_.has_new_addresses |= changed;
    return changed;
  }

 private:
  struct Term {
    ValueId value;
    Widening widening;
    int64_t scale;
    uint64_t addend = 0;  // To the value, before it is widened.
  };

  // An address with its index taken apart.
  struct Candidate {
    ValueId gep;
    uint64_t key;  // Of the base that another must share with it; 0 if it pays alone.
    uint64_t index_bytes;
    uint32_t first_term, num_terms;  // In kept_terms_.
  };

  Candidate candidate(ValueId gep, uint64_t key) {
    const auto first = static_cast<uint32_t>(kept_terms_.size());
    kept_terms_.insert(kept_terms_.end(), terms_.begin(), terms_.end());
    return {gep, key, index_bytes_, first, static_cast<uint32_t>(terms_.size())};
  }

  bool is_near(Type pointer) const {
    const auto bytes = static_cast<int64_t>(sign_extend(bytes_, pointer.bits()));
    return bytes <= max_offset(pointer.address_space()) && bytes >= -max_offset(pointer.address_space());
  }

  uint64_t key() const {
    uint64_t hash = base_;
    for (const Term& term : terms_) {
      hash = (std::rotl(hash, 29) + term.value + (term.scale << 32) + (term.addend << 44)) * 0x9e3779b97f4a7c15;
    }
    return hash | 1;
  }

  bool is_known_term(ValueId id) const { return id < is_term_.size() && is_term_[id]; }

  // Adds the term to terms_ and bytes_, in parts if it holds a constant. Returns whether it does.
  bool add(Term term, int depth) {
    const ValueId id = term.value = function_.resolve(term.value);
    if (function_[id].op == Op::Constant) {
      const Uint128 bits =
          term.widening == Widening::Zero ? function_.constant_bits(id) : function_.signed_constant(id);
      bytes_ += static_cast<uint64_t>(bits) * term.scale;
      return true;
    }
    const size_t old_size = terms_.size();
    if (depth < kMaxDepth && !(seeks_terms_ && is_known_term(id)) && term.scale < kMaxScale &&
        add_parts(term, depth + 1))
      return true;
    terms_.resize(old_size);
    terms_.push_back(term);
    return seeks_terms_ && is_known_term(id);
  }

  bool add_parts(const Term& term, int depth) {
    const ValueId id = term.value;
    const Op op = function_[id].op;
    const auto add_operand = [&](int index, Widening widening, int64_t scale) {
      return add({function_.operand(id, index), widening, term.scale * scale}, depth);
    };
    if (op == Op::ZExt || (op == Op::SExt && term.widening != Widening::Zero))
      return add_operand(0, bounds_.widening_of(id), 1);
    if (op == Op::Add || op == Op::Or) {
      if (!bounds_.commutes(id, term.widening)) return add_low_bits(term);
      const bool found = add_operand(0, term.widening, 1);
      return add_operand(1, term.widening, 1) || found;
    }
    if ((op != Op::Mul && op != Op::Shl) || function_[function_.operand(id, 1)].op != Op::Constant) return false;
    const Int128 amount = function_.signed_constant(function_.operand(id, 1));
    if (amount <= 0 || amount >= (op == Op::Mul ? kMaxScale : std::min(20u, function_.type_of(id).bits() - 1)))
      return false;
    return bounds_.commutes(id, term.widening) &&
           add_operand(0, term.widening, op == Op::Mul ? static_cast<int64_t>(amount) : 1 << amount);
  }

  // In x + c, the bits of c below the lowest that x can have cause no carry.
  bool add_low_bits(const Term& term) {
    const ValueId x = function_.resolve(function_.operand(term.value, 0));
    const Value& constant = function_[function_.operand(term.value, 1)];
    if (constant.op != Op::Constant || constant.type.bits() != 32) return false;
    const uint64_t low = constant.bits & ((uint64_t{1} << bounds_.trailing_zeros(x)) - 1);
    if (low == 0 || (function_[term.value].op == Op::Or && low != constant.bits)) return false;
    terms_.push_back({x, term.widening, term.scale, constant.bits - low});
    bytes_ += low * term.scale;
    return true;
  }

  void take_apart(ValueId gep, bool seeks_terms = false) {
    seeks_terms_ = seeks_terms;
    terms_.clear();
    bytes_ = 0;
    add({function_.operand(gep, 1), Widening::None, function_[gep].stride}, 0);
    index_bytes_ = bytes_;
    find_base(gep);
  }

  void find_base(ValueId gep) {
    base_ = function_.resolve(function_.operand(gep, 0));
    for (int i = 0;
         i < kMaxDepth && function_[base_].op == Op::Gep && function_[function_.operand(base_, 1)].op == Op::Constant;
         ++i) {
      bytes_ += static_cast<uint64_t>(function_.signed_constant(function_.operand(base_, 1))) * function_[base_].stride;
      base_ = function_.resolve(function_.operand(base_, 0));
    }
  }

  bool rebuild(const Candidate& candidate) {
    const ValueId gep = candidate.gep;
    bytes_ = candidate.index_bytes;
    find_base(gep);  // It may have been rebuilt itself.
    const Type type = function_.type_of(gep);
    const auto bytes = static_cast<int64_t>(sign_extend(bytes_, type.bits()));
    if (!is_near(type) && type.address_space() != AddressSpace::Global) return false;
    Inserter at(function_);
    at.move_before(gep);
    ValueId address = base_;
    for (const Term& term : std::span(kept_terms_).subspan(candidate.first_term, candidate.num_terms)) {
      const ValueId index = term.addend == 0 ? term.value : at.with_constant(Op::Add, term.value, term.addend);
      address = at.gep(address, at.resize(index, type.as_integer(), extension_for(term.widening)), term.scale);
    }
    function_.replace(gep, at.offset(address, bytes));
    return true;
  }

  Context& context_;
  Function& function_;
  Bounds bounds_;
  Scratch<uint8_t> is_term_;  // Of an address that holds a constant.
  Scratch<Term> kept_terms_;

  // The address at hand.
  ValueId base_ = kNoValue;
  absl::InlinedVector<Term, 8> terms_;
  uint64_t bytes_ = 0;
  uint64_t index_bytes_ = 0;  // The part of those that comes from its index.
  bool seeks_terms_ = false;  // It is also taken apart to reach such a term.
};

}  // namespace

bool separate_offsets(Context& context) { return Separator(context).run(); }

}  // namespace gcnisel::ir
