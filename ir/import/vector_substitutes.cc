// The intrinsics that rearrange or count the lanes of vectors. With a fixed number of lanes, they are plain
// instructions.
#include <array>
#include <iterator>
#include <vector>

#include "ir/import/expansion.h"

namespace gcnisel::ir {
namespace {

constexpr std::string_view kBadLane = "the lanes that this intrinsic names are out of range";

ValueId extract_part(Expansion& e) {
  const auto first = static_cast<uint64_t>(e.constant(1));
  if (first >= kMaxVectorLanes || first + e.result.lanes() > e.lanes_of(e[0])) return e.refuse(kBadLane);
  return e.vector(e.result, [&](unsigned i) { return e.lane(e[0], first + i); });
}

ValueId insert_part(Expansion& e) {
  const auto first = static_cast<uint64_t>(e.constant(2));
  if (first >= kMaxVectorLanes || first + e.lanes_of(e[1]) > e.result.lanes()) return e.refuse(kBadLane);
  return e.vector(e.result,
                  [&](unsigned i) { return i - first < e.lanes_of(e[1]) ? e.lane(e[1], i - first) : e.lane(e[0], i); });
}

// A window on the two vectors side by side. A negative start counts from the end of the first.
ValueId splice(Expansion& e) {
  const int64_t lanes = e.result.lanes(), start = e.constant(2);
  if (start < -lanes || start >= lanes) return e.refuse(kBadLane);
  return e.vector(e.result, [&](unsigned i) {
    const int64_t source = (start < 0 ? lanes + start : start) + i;
    return e.lane(e[source / lanes], source % lanes);
  });
}

ValueId reverse_lanes(Expansion& e) {
  return e.vector(e.result, [&](unsigned i) { return e.lane(e[0], e.result.lanes() - 1 - i); });
}

template <unsigned kWays>
ValueId interleave(Expansion& e) {
  return e.vector(e.result, [&](unsigned i) { return e.lane(e[i % kWays], i / kWays); });
}

template <unsigned kWays>
ValueId deinterleave(Expansion& e) {
  if (e.lanes_of(e[0]) % kWays != 0) return e.refuse(kBadLane);
  const Type part = Type::vector(e.type_of(e[0]).element(), e.lanes_of(e[0]) / kWays);
  std::vector<ValueId> parts;
  for (unsigned way = 0; way < kWays; ++way) {
    parts.push_back(e.vector(part, [&](unsigned i) { return e.lane(e[0], i * kWays + way); }));
  }
  return e.builder.aggregate(e.result, parts);
}

ValueId step_vector(Expansion& e) { return e.steps(e.result); }

// Lane i says whether start + i is below the end, without wrapping.
ValueId active_lane_mask(Expansion& e) {
  const ValueId left = e.builder.intrinsic(Intrinsic::USubSat, e.type_of(e[0]), std::array{e[1], e[0]});
  const ValueId wide = e.resize(left, e.type_of(left).bits() < 32 ? kI32 : e.type_of(left));
  const ValueId all = e.builder.splat(wide, e.result.lanes());
  return e.builder.compare(Predicate::Ult, e.steps(e.type_of(all)), all);
}

// The lanes that the mask picks move to the front, and the third vector fills the rest.
ValueId compress(Expansion& e) {
  ValueId packed = e[2], count = e.builder.constant(kI32, 0);
  for (unsigned i = 0; i < e.result.lanes(); ++i) {
    const ValueId is_on = e.lane(e[1], i);
    const ValueId with_lane = e.builder.insert_element(packed, e.lane(e[0], i), count);
    packed = e.builder.select(is_on, with_lane, packed);
    count = e.builder.binary(Op::Add, count, e.resize(is_on, kI32));
  }
  return packed;
}

ValueId is_lane_set(Expansion& e, ValueId vector, unsigned index) {
  const ValueId lane = e.lane(vector, index);
  return e.builder.compare(Predicate::Ne, lane, e.like(lane, 0));
}

ValueId count_trailing_zero_lanes(Expansion& e) {
  ValueId count = e.builder.constant(e.result, e.lanes_of(e[0]));
  for (unsigned i = e.lanes_of(e[0]); i-- > 0;) {
    const ValueId is_set = is_lane_set(e, e[0], i);
    count = e.builder.select(is_set, e.like(count, i), count);
  }
  return count;
}

ValueId last_active_lane(Expansion& e) {
  ValueId last = e[2];
  for (unsigned i = 0; i < e.lanes_of(e[0]); ++i) {
    const ValueId is_set = is_lane_set(e, e[1], i);
    last = e.builder.select(is_set, e.lane(e[0], i), last);
  }
  return last;
}

}  // namespace

void add_vector_substitutes(std::vector<Substitute>& substitutes) {
  static constexpr Substitute kRows[] = {
      {"llvm.experimental.cttz.elts", expand<count_trailing_zero_lanes>},
      {"llvm.experimental.stepvector", expand<step_vector>},
      {"llvm.experimental.vector.compress", expand<compress>},
      {"llvm.experimental.vector.deinterleave2", expand<deinterleave<2>>},
      {"llvm.experimental.vector.extract", expand<extract_part>},
      {"llvm.experimental.vector.extract.last.active", expand<last_active_lane>},
      {"llvm.experimental.vector.insert", expand<insert_part>},
      {"llvm.experimental.vector.interleave2", expand<interleave<2>>},
      {"llvm.experimental.vector.reverse", expand<reverse_lanes>},
      {"llvm.experimental.vector.splice", expand<splice>},
      {"llvm.get.active.lane.mask", expand<active_lane_mask>},
      {"llvm.stepvector", expand<step_vector>},
      {"llvm.vector.deinterleave2", expand<deinterleave<2>>},
      {"llvm.vector.deinterleave3", expand<deinterleave<3>>},
      {"llvm.vector.deinterleave4", expand<deinterleave<4>>},
      {"llvm.vector.extract", expand<extract_part>},
      {"llvm.vector.insert", expand<insert_part>},
      {"llvm.vector.interleave2", expand<interleave<2>>},
      {"llvm.vector.interleave3", expand<interleave<3>>},
      {"llvm.vector.interleave4", expand<interleave<4>>},
      {"llvm.vector.reverse", expand<reverse_lanes>},
      {"llvm.vector.splice", expand<splice>},
  };
  substitutes.insert(substitutes.end(), std::begin(kRows), std::end(kRows));
}

}  // namespace gcnisel::ir
