// A lane that is off may have no memory at all, so each lane of a masked access gets a branch of its own.
#include <algorithm>
#include <utility>

#include "ir/prepare/expand.h"
#include "ir/prepare/passes.h"

namespace gcnisel::ir {
namespace {

bool is_all_true(const Function& function, ValueId mask) {
  const auto is_true = [&](ValueId lane) { return function.is_constant_equal(lane, 1); };
  return function[mask].op == Op::Aggregate && std::ranges::all_of(function.operands(mask), is_true);
}

ValueId expand_masked(Context& context, Inserter& at, ValueId id) {
  const Function& function = at.function();
  const Value call = function[id];
  const bool is_store = call.type.is_void();
  const ValueId mask = function.operand(id, is_store ? 2 : 1);
  ValueId address = function.operand(id, is_store ? 1 : 0);
  ValueId vector = function.operand(id, is_store ? 0 : 2);
  const Type type = function.type_of(vector);
  const bool is_scattered = function.type_of(address).is_vector();
  const bool skips_lanes = call.is(Intrinsic::ExpandLoad) || call.is(Intrinsic::CompressStore);
  // The lanes of a vector in memory have no padding between them, unlike the elements of an array.
  const auto stride =
      static_cast<int64_t>(skips_lanes ? context.module.types.size(type.element()) : type.element_bits() / 8);
  const bool fills_stride = type.element_bits() == 8 * stride;
  const Access whole{.align_log2 = call.call.align_log2[is_store ? 1 : 0]};

  if (!is_scattered && is_all_true(function, mask) && (!skips_lanes || fills_stride)) {
    if (!is_store) return at.load(type, address, whole);
    at.store(address, vector, whole);
    return kNoValue;
  }
  if (!is_scattered && !skips_lanes && !fills_stride)
    context.fail(call.location, "a masked load or store needs elements of whole bytes");
  for (unsigned lane = 0; lane < type.lanes(); ++lane) {
    const ValueId is_on = at.extract_lane(mask, lane);
    const int64_t offset = is_scattered || skips_lanes ? 0 : lane * stride;
    const Access access = at_offset(whole, skips_lanes && lane != 0 ? stride : offset);
    const ValueId here = is_scattered ? at.extract_lane(address, lane) : at.offset(address, offset);
    if (is_store) {
      only_if(at, is_on, kNoValue, [&] { return at.store(here, at.extract_lane(vector, lane), access); });
    } else {
      const ValueId otherwise = at.extract_lane(vector, lane);
      const ValueId loaded = only_if(at, is_on, otherwise, [&] { return at.load(type.element(), here, access); });
      vector = at.insert_lane(vector, loaded, lane);
    }
    if (skips_lanes) address = at.gep(address, at.resize(is_on, function.type_of(address).offset_type()), stride);
  }
  return is_store ? kNoValue : vector;
}

}  // namespace

bool expand_masked_accesses(Context& context) {
  if (!std::exchange(context.contents.masked_accesses, false)) return false;
  return expand_instructions(
      context, [&](ValueId id) { return context.function[id].calls_any(kIsMasked); },
      [&](Inserter& at, ValueId id) { return expand_masked(context, at, id); });
}

}  // namespace gcnisel::ir
