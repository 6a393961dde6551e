#include <algorithm>

#include "ir/prepare/passes.h"

namespace gcnisel::ir {

bool fold_work_item_ids(Context& context) {
  Function& function = context.function;
  const std::array<uint32_t, 3> sizes = function.signature.attributes.required_work_group_size;
  if (std::count(sizes.begin(), sizes.end(), 1) == 0) return false;
  bool changed = false;
  for (ValueId id = 0; id < function.num_values(); ++id) {
    if (function[id].op != Op::Intrinsic) continue;
    const std::optional<unsigned> dimension = dimension_of(function[id].call.intrinsic, kWorkItemIds);
    if (!dimension || sizes[*dimension] != 1) continue;
    function.replace(id, function.constant(kI32, 0));
    changed = true;
  }
  function.resolve_forwards();
  return changed;
}

}  // namespace gcnisel::ir
