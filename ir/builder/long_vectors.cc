// Vectors of long integers, which the IR holds as arrays: see TypeTable::long_vector.
#include <array>

#include "ir/builder/long_integers.h"

namespace gcnisel::ir {

// Zero for a type that no bitcast takes.
unsigned LongIntegers::carried_bits(Type type) const {
  const TypeTable& types = module_.types;
  if (types.is_long_vector(type)) return types.num_members(type) * bits_of(types.member(type, 0));
  return types.is_long_integer(type) || type.is_vector() ? bits_of(type) : 0;
}

LongIntegers::Limbs LongIntegers::limbs_of(ValueId value) {
  const Type type = type_of(value);
  if (module_.types.is_long_integer(type)) return split(value);
  Limbs limbs;
  if (type.is_vector()) {
    const ValueId pieces = builder_.cast(Op::Bitcast, value, Type::vector(kI64, type.bits() / 64));
    for (unsigned i = 0; i < type.bits() / 64; ++i) limbs.push_back(builder_.extract_element(pieces, number(i)));
    return limbs;
  }
  for (uint32_t lane = 0; lane < module_.types.num_members(type); ++lane) {
    const Limbs own = split(builder_.extract_value(value, std::array{lane}));
    limbs.insert(limbs.end(), own.begin(), own.end());
  }
  return limbs;
}

ValueId LongIntegers::from_limbs(const Limbs& limbs, Type type) {
  if (module_.types.is_long_integer(type)) return join(limbs, type);
  if (type.is_vector())
    return builder_.cast(Op::Bitcast, builder_.aggregate(Type::vector(kI64, limbs.size()), limbs), type);
  const Type element = module_.types.member(type, 0);
  const size_t count = module_.types.num_members(element);
  std::vector<ValueId> lanes;
  for (size_t first = 0; first < limbs.size(); first += count)
    lanes.push_back(builder_.aggregate(element, std::span(limbs).subspan(first, count)));
  return builder_.aggregate(type, lanes);
}

ValueId LongIntegers::bitcast_vector(ValueId value, Type type) {
  const unsigned bits = carried_bits(type);
  if (bits != carried_bits(type_of(value)) || bits / 64 > kMaxVectorLanes) return refuse(name_of(Op::Bitcast));
  return from_limbs(limbs_of(value), type);
}

ValueId LongIntegers::chooses_lane(ValueId index, uint32_t lane) {
  return builder_.compare(Predicate::Eq, builder_.resize(index, kI64), number(lane));
}

// With a constant index, the selects fold later.
ValueId LongIntegers::extract_element(ValueId vector, ValueId index) {
  const Type type = type_of(vector);
  ValueId result = builder_.extract_value(vector, std::array{0u});
  for (uint32_t lane = 1; lane < module_.types.num_members(type); ++lane)
    result = builder_.select(chooses_lane(index, lane), builder_.extract_value(vector, std::array{lane}), result);
  return result;
}

ValueId LongIntegers::insert_element(ValueId vector, ValueId element, ValueId index) {
  const Type type = type_of(vector);
  std::vector<ValueId> lanes(module_.types.num_members(type));
  for (uint32_t lane = 0; lane < lanes.size(); ++lane)
    lanes[lane] = builder_.select(chooses_lane(index, lane), element, builder_.extract_value(vector, std::array{lane}));
  return builder_.aggregate(type, lanes);
}

}  // namespace gcnisel::ir
