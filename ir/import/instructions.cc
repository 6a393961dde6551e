// What LLVM's instructions and types have that the builder doesn't take as it is.
#include <algorithm>
#include <bit>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "ir/import/importer.h"

namespace gcnisel::ir {
namespace {

// Constant expressions have become the instructions of the entry block from `first` on.
bool are_same_expression(const Function& function, ValueId first, ValueId left, ValueId right) {
  if (left == right) return true;
  const Value &a = function[left], &b = function[right];
  const auto are_same = [&](ValueId x, ValueId y) { return are_same_expression(function, first, x, y); };
  const bool are_new = std::min(left, right) >= first && a.block == 0 && b.block == 0;
  return (are_new || a.op == Op::Aggregate) && a.op == b.op && a.type == b.type && a.detail == b.detail &&
         a.bits == b.bits && (!has_extras(a.op) || std::ranges::equal(function.extras(left), function.extras(right))) &&
         std::ranges::equal(function.operands(left), function.operands(right), are_same);
}

}  // namespace

std::string refusal_of_address_space(uint64_t number) {
  return absl::StrCat(
      "address space ", number, " is not supported\n",
      "note: there are 0 (generic), 1 (global), 3 (group), 4 and 6 (constant), 5 (private), and 7 and 8 (buffers)");
}

AddressSpace Importer::address_space(uint64_t number, Location location) {
  if (is_address_space(number)) return static_cast<AddressSpace>(number);
  fail(location, refusal_of_address_space(number));
  return AddressSpace::Generic;
}

uint32_t Importer::alignment(uint64_t bytes, Location location) {
  if (!std::has_single_bit(bytes) || bytes > uint64_t{1} << 32) {
    fail(location, "an alignment must be a power of two, up to 4294967296");
    return 1;
  }
  // LLVM gives its highest alignment to accesses at address 0.
  return static_cast<uint32_t>(std::min(bytes, uint64_t{1} << 31));
}

void Importer::check_stack_space(AddressSpace space, Location location) {
  if (space != AddressSpace::Private && space != AddressSpace::Generic)
    fail(location, "an 'alloca' must be in address space 5");
}

void Importer::set_scope(Access& access, std::string_view name, Location location) {
  std::string_view text = name;
  if (text == "one-as" || text.ends_with("-one-as")) {
    access.flags |= kOneAddressSpace;
    text = text.substr(0, text.size() - std::min(text.size(), std::string_view("-one-as").size()));
  }
  if (text == "cluster") text = "agent";  // The smallest scope that includes a cluster of work-groups.
  for (const Scope scope : {Scope::SingleThread, Scope::Wavefront, Scope::Workgroup, Scope::Agent, Scope::System}) {
    if (name_of(scope) == text) return void(access.scope = scope);
  }
  fail(location, "'" + quote(name.substr(0, kLongestQuotation)) +
                     "' is no scope\nnote: there are singlethread, wavefront, workgroup and agent");
}

// Edges from one block must bring one value, but each mention of a constant expression has made its own.
void Importer::add_incoming(ValueId phi, std::span<ValueId> inputs, std::span<const BlockId> predecessors) {
  HashMap<BlockId, ValueId> expressions;
  for (size_t i = 0; i < inputs.size() && builder_.ok(); ++i) {
    if (inputs[i] < phi || (*function_)[inputs[i]].block != 0) continue;
    const ValueId earlier = expressions.try_emplace(predecessors[i], inputs[i]).first->second;
    if (are_same_expression(*function_, phi, earlier, inputs[i])) inputs[i] = earlier;
  }
  builder_.add_incoming(phi, inputs, predecessors);
}

ValueId Importer::shuffle(ValueId left, ValueId right, ValueId mask, Location location) {
  if (!builder_.ok()) return kNoValue;
  const Value& value = (*function_)[mask];
  if (!is_constant(value.op) || !value.type.is_vector() || value.type.element() != kI32) {
    fail(location, "the mask of a 'shufflevector' must be a constant vector of 'i32'");
    return kNoValue;
  }
  absl::InlinedVector<uint32_t, 16> lanes(value.type.lanes(), value.op == Op::Zero ? 0 : kUndefLane);
  for (uint32_t i = 0; i < value.num_operands; ++i) {
    const Value& lane = (*function_)[function_->operand(mask, i)];
    if (lane.op == Op::Constant) lanes[i] = static_cast<uint32_t>(lane.bits);
  }
  return builder_.shuffle(left, right, lanes);
}

}  // namespace gcnisel::ir
