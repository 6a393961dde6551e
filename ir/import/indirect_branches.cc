// Computed branches. The address of a block is only a number that is not 0, and an `indirectbr` is a switch on it. So
// lanes may go different ways, and the function may be inlined.
#include <vector>

#include "ir/import/importer.h"

namespace gcnisel::ir {

uint64_t Importer::number_of_block(FunctionId function, std::string_view label) {
  auto& numbers = block_numbers_[function];
  return numbers.try_emplace(std::string(label), numbers.size() + 1).first->second;
}

ValueId Importer::block_address(const Referent& function, std::string_view label, Location location) {
  if (function.kind != Referent::Kind::Function) fail(location, "a 'blockaddress' must name a function");
  return builder_.constant(Type::pointer(AddressSpace::Generic), number_of_block(function.id, label));
}

// A phi has an input for each mention of a target, so each gets an edge. A repeated one gets a number that is no
// block's.
ValueId Importer::indirect_branch(ValueId address, std::span<const BlockId> targets,
                                  std::span<const std::string> labels) {
  if (targets.empty()) return builder_.unreachable();
  HashSet<BlockId> seen;
  std::vector<ValueId> cases;
  for (size_t i = 1; i < targets.size(); ++i) {
    cases.push_back(
        builder_.constant(kI64, seen.insert(targets[i]).second ? number_of_block(function_id_, labels[i]) : -i));
  }
  return builder_.switch_on(builder_.cast(Op::PtrToInt, address, kI64), targets[0], cases, targets.subspan(1));
}

}  // namespace gcnisel::ir
