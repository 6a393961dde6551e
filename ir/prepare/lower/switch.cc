#include <algorithm>

#include "ir/prepare/edit.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

// Neighbouring values with one target.
struct Cluster {
  Uint128 low, high;
  BlockId target;
};

// Clusters with gaps between them each need a test anyway, so for a few a tree only adds more.
constexpr size_t kLongestChain = 8;

bool are_apart(std::span<const Cluster> clusters) {
  return std::ranges::adjacent_find(clusters, [](const Cluster& a, const Cluster& b) { return a.high + 1 == b.low; }) ==
         clusters.end();
}

class SwitchLowering {
 public:
  explicit SwitchLowering(Context& context)
      : function_(context.function), at_(function_), moves_(context), clusters_(context.list<Cluster>()) {}

  void lower(BlockId block) {
    const ValueId id = function_.terminator(block);
    block_ = block;
    value_ = function_.operand(id, 0);
    otherwise_ = function_.extras(id)[0];
    find_clusters(id);
    at_.set_location(function_[id].location);
    function_.remove(id);
    at_.move_to(block);
    if (clusters_.empty()) {
      at_.branch(edge_to(otherwise_));
    } else {
      decide(clusters_, 0, low_mask(function_.type_of(value_).bits()));
    }
  }

  void finish() { moves_.apply(); }

 private:
  void find_clusters(ValueId id) {
    clusters_.clear();
    for (uint32_t i = 1; i < function_[id].num_operands; ++i) {
      const Uint128 value = function_.constant_bits(function_.operand(id, i));
      if (const BlockId target = function_.extras(id)[i]; target != otherwise_)
        clusters_.push_back({value, value, target});
    }
    std::sort(clusters_.begin(), clusters_.end(), [](const Cluster& a, const Cluster& b) { return a.low < b.low; });
    size_t count = 0;
    for (const Cluster& next : clusters_) {
      if (count > 0 && clusters_[count - 1].target == next.target && clusters_[count - 1].high + 1 == next.low) {
        clusters_[count - 1].high = next.high;
      } else {
        clusters_[count++] = next;
      }
    }
    clusters_.resize(count);
  }

  BlockId edge_to(BlockId target) {
    moves_.add(target, block_, at_.block());
    return target;
  }

  ValueId compare(Predicate predicate, ValueId value, Uint128 bound) {
    return at_.compare(predicate, value, at_.constant_like(value, bound));
  }

  ValueId is_within(const Cluster& cluster, Uint128 least, Uint128 most) {
    if (cluster.low == cluster.high) return compare(Predicate::Eq, value_, cluster.low);
    if (cluster.low == least) return compare(Predicate::Ule, value_, cluster.high);
    if (cluster.high == most) return compare(Predicate::Uge, value_, cluster.low);
    return compare(Predicate::Ule, at_.with_constant(Op::Sub, value_, cluster.low), cluster.high - cluster.low);
  }

  // Ends the current block, where the value is known to lie from `least` to `most`. The depth is logarithmic.
  void decide(std::span<const Cluster> clusters, Uint128 least, Uint128 most) {
    if (clusters.size() == 1) {
      if (clusters[0].low == least && clusters[0].high == most) {
        at_.branch(edge_to(clusters[0].target));
      } else {
        at_.branch(is_within(clusters[0], least, most), edge_to(clusters[0].target), edge_to(otherwise_));
      }
      return;
    }
    if (clusters.size() == 2 || (clusters.size() <= kLongestChain && are_apart(clusters))) {
      const BlockId second = at_.add_block();
      at_.branch(is_within(clusters[0], least, most), edge_to(clusters[0].target), second);
      at_.move_to(second);
      return decide(clusters.subspan(1), clusters[0].low == least ? clusters[0].high + 1 : least, most);
    }
    const size_t half = clusters.size() / 2;
    const BlockId below = at_.add_block();
    const BlockId above = at_.add_block();
    at_.branch(compare(Predicate::Ult, value_, clusters[half].low), below, above);
    at_.move_to(below);
    decide(clusters.first(half), least, clusters[half].low - 1);
    at_.move_to(above);
    decide(clusters.subspan(half), clusters[half].low, most);
  }

  Function& function_;
  Inserter at_;
  EdgeMoves moves_;
  Scratch<Cluster> clusters_;
  BlockId block_ = kNoBlock;
  BlockId otherwise_ = kNoBlock;
  ValueId value_ = kNoValue;
};

}  // namespace

bool lower_switches(Context& context) {
  if (!std::exchange(context.contents.switches, false)) return false;
  const Function& function = context.function;
  SwitchLowering lowering(context);
  for (BlockId block = 0, end = function.num_blocks(); block < end; ++block) {
    if (function.terminator(block) != kNoValue && function[function.terminator(block)].op == Op::Switch)
      lowering.lower(block);
  }
  lowering.finish();
  context.edges_changed();
  return true;
}

}  // namespace gcnisel::ir
