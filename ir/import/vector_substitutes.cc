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

// Since LLVM 22 the direction is in the name, and the amount may be a variable.
template <bool kIsLeft>
ValueId splice_by(Expansion& e) {
  const unsigned lanes = e.result.lanes();
  const ValueId start = kIsLeft ? e[2] : e.builder.binary(Op::Sub, e.like(e[2], lanes), e[2]);
  return e.vector(e.result, [&](unsigned i) {
    const ValueId source = e.builder.binary(Op::Add, start, e.like(start, i));
    const ValueId is_in_first = e.builder.compare(Predicate::Ult, source, e.like(start, lanes));
    const ValueId of_first = e.builder.extract_element(e[0], source);
    const ValueId of_second = e.builder.extract_element(e[1], e.builder.binary(Op::Sub, source, e.like(start, lanes)));
    return e.builder.select(is_in_first, of_first, of_second);
  });
}

// Adds each stretch of the second vector to the first.
template <Op kAdd>
ValueId partial_sums(Expansion& e) {
  const unsigned lanes = e.result.lanes();
  if (e.lanes_of(e[1]) % lanes != 0) return e.refuse(kBadLane);
  ValueId sums = e[0];
  for (unsigned first = 0; first < e.lanes_of(e[1]); first += lanes)
    sums = e.builder.binary(kAdd, sums, e.vector(e.result, [&](unsigned i) { return e.lane(e[1], first + i); }));
  return sums;
}

// Which lanes of the first vector, among those that the mask picks, are also in the second.
ValueId match_lanes(Expansion& e) {
  ValueId is_found = e.builder.zero(e.result);
  for (unsigned i = 0; i < e.lanes_of(e[1]); ++i) {
    const ValueId wanted = e.builder.splat(e.lane(e[1], i), e.result.lanes());
    is_found = e.builder.binary(Op::Or, is_found, e.builder.compare(Predicate::Eq, e[0], wanted));
  }
  return e.builder.binary(Op::And, is_found, e[2]);
}

// The lanes go one after another, since several may name one bucket.
template <ValueId (*kUpdate)(Expansion&, ValueId count, ValueId amount)>
ValueId histogram(Expansion& e) {
  const ValueId amount = e.builder.splat(e[1], 1);
  for (unsigned i = 0; i < e.lanes_of(e[0]); ++i) {
    const ValueId bucket = e.builder.splat(e.lane(e[0], i), 1), is_on = e.builder.splat(e.lane(e[2], i), 1);
    const ValueId count = e.intrinsic(Intrinsic::MaskedGather, e.type_of(amount), {bucket, is_on, amount});
    e.intrinsic(Intrinsic::MaskedScatter, kVoid, {kUpdate(e, count, amount), bucket, is_on});
  }
  return kNoValue;
}

ValueId add_to_bucket(Expansion& e, ValueId count, ValueId amount) { return e.builder.binary(Op::Add, count, amount); }

template <Intrinsic kUpdate>
ValueId update_bucket(Expansion& e, ValueId count, ValueId amount) {
  return e.intrinsic(kUpdate, e.type_of(count), {count, amount});
}

// The lanes that may be read at the first pointer and written at the second at once, or with kBothWays in either order.
template <bool kBothWays>
ValueId independent_lanes(Expansion& e) {
  const ValueId from = e.builder.cast(Op::PtrToInt, e[0], kI64), to = e.builder.cast(Op::PtrToInt, e[1], kI64);
  ValueId bytes = e.builder.binary(Op::Sub, to, from);
  if (kBothWays) bytes = e.intrinsic(Intrinsic::Abs, kI64, {bytes, e.builder.zero(kI1)});
  const ValueId room = e.builder.binary(Op::SDiv, bytes, e[2]);
  const ValueId is_free = e.builder.compare(Predicate::Sle, room, e.like(room, 0));
  const ValueId count =
      e.builder.splat(e.builder.select(is_free, e.like(room, kMaxVectorLanes), room), e.result.lanes());
  return e.builder.compare(Predicate::Ult, e.steps(e.type_of(count)), count);
}

// How many of so many elements one round of a loop takes.
ValueId lanes_for_round(Expansion& e) {
  const Type type = e.type_of(e[0]).bits() < 32 ? kI32 : e.type_of(e[0]);
  return e.builder.resize(
      e.intrinsic(Intrinsic::UMin, type, {e.builder.resize(e[0], type), e.builder.resize(e[1], type)}), e.result);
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
  const ValueId wide = e.builder.resize(left, e.type_of(left).bits() < 32 ? kI32 : e.type_of(left));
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
    count = e.builder.binary(Op::Add, count, e.builder.resize(is_on, kI32));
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
      {"llvm.experimental.get.vector.length", expand<lanes_for_round>},
      {"llvm.experimental.stepvector", expand<step_vector>},
      {"llvm.experimental.vector.compress", expand<compress>},
      {"llvm.experimental.vector.deinterleave2", expand<deinterleave<2>>},
      {"llvm.experimental.vector.extract", expand<extract_part>},
      {"llvm.experimental.vector.extract.last.active", expand<last_active_lane>},
      {"llvm.experimental.vector.histogram.add", expand<histogram<add_to_bucket>>},
      {"llvm.experimental.vector.histogram.uadd.sat", expand<histogram<update_bucket<Intrinsic::UAddSat>>>},
      {"llvm.experimental.vector.histogram.umax", expand<histogram<update_bucket<Intrinsic::UMax>>>},
      {"llvm.experimental.vector.histogram.umin", expand<histogram<update_bucket<Intrinsic::UMin>>>},
      {"llvm.experimental.vector.insert", expand<insert_part>},
      {"llvm.experimental.vector.interleave2", expand<interleave<2>>},
      {"llvm.experimental.vector.match", expand<match_lanes>},
      {"llvm.experimental.vector.reverse", expand<reverse_lanes>},
      {"llvm.experimental.vector.splice", expand<splice>},
      {"llvm.get.active.lane.mask", expand<active_lane_mask>},
      {"llvm.loop.dependence.raw.mask", expand<independent_lanes<true>>},
      {"llvm.loop.dependence.war.mask", expand<independent_lanes<false>>},
      {"llvm.stepvector", expand<step_vector>},
      {"llvm.vector.deinterleave2", expand<deinterleave<2>>},
      {"llvm.vector.deinterleave3", expand<deinterleave<3>>},
      {"llvm.vector.deinterleave4", expand<deinterleave<4>>},
      {"llvm.vector.deinterleave5", expand<deinterleave<5>>},
      {"llvm.vector.deinterleave6", expand<deinterleave<6>>},
      {"llvm.vector.deinterleave7", expand<deinterleave<7>>},
      {"llvm.vector.deinterleave8", expand<deinterleave<8>>},
      {"llvm.vector.extract", expand<extract_part>},
      {"llvm.vector.insert", expand<insert_part>},
      {"llvm.vector.interleave2", expand<interleave<2>>},
      {"llvm.vector.interleave3", expand<interleave<3>>},
      {"llvm.vector.interleave4", expand<interleave<4>>},
      {"llvm.vector.interleave5", expand<interleave<5>>},
      {"llvm.vector.interleave6", expand<interleave<6>>},
      {"llvm.vector.interleave7", expand<interleave<7>>},
      {"llvm.vector.interleave8", expand<interleave<8>>},
      {"llvm.vector.partial.reduce.add", expand<partial_sums<Op::Add>>},
      {"llvm.vector.partial.reduce.fadd", expand<partial_sums<Op::FAdd>>},
      {"llvm.vector.reverse", expand<reverse_lanes>},
      {"llvm.vector.splice", expand<splice>},
      {"llvm.vector.splice.left", expand<splice_by<true>>},
      {"llvm.vector.splice.right", expand<splice_by<false>>},
  };
  substitutes.insert(substitutes.end(), std::begin(kRows), std::end(kRows));
}

}  // namespace gcnisel::ir
