#include "ir/link/copier.h"

#include <utility>
#include <vector>

namespace gcnisel::ir {

Copier::Copier(std::shared_ptr<const Module> from, Module& into)
    : from_(std::move(from)),
      into_(into),
      first_location_(static_cast<Location>(into.source.size())),
      types_(from_->types, into.types) {
  into.source.parts.push_back({first_location_, {from_, &from_->source}});
}

Signature Copier::copy(Signature signature) {
  for (Location* location :
       {&signature.location, &signature.first_constrained_float, &signature.first_float_mode_change})
    *location = copy(*location);
  const auto copy_types = [&](Parameter& parameter) {
    parameter.type = types_.copy(parameter.type);
    parameter.pointee = types_.copy(parameter.pointee);
  };
  copy_types(signature.result);
  for (Parameter& parameter : signature.parameters) copy_types(parameter);
  return signature;
}

void Copier::copy_body(const Function& original, Function& function, absl::FunctionRef<SymbolId(SymbolId)> symbol_for) {
  // A body that is read on demand adds to its signature.
  Signature signature = copy(original.signature);
  static_cast<Symbol&>(signature) = function.signature;
  signature.is_referenced = function.signature.is_referenced;
  function = original;
  function.signature = std::move(signature);

  const auto function_for = [&](FunctionId id) { return function_of(symbol_for(function_symbol(id))); };
  for (ValueId id = 0; id < function.num_values(); ++id) {
    Value& value = function[id];
    value.type = types_.copy(value.type);
    value.location = copy(value.location);
    if (value.op == Op::GlobalAddress) value.global = symbol_for(value.global);
    if (value.op == Op::FunctionAddress) value.global = function_for(value.global);
    if (value.op == Op::Call) value.call.callee = function_for(value.call.callee);
  }
  function.constants_changed();
  for (BlockId block = 0; block < function.num_blocks(); ++block) {
    function.block(block).location = copy(function.block(block).location);
    for (const ValueId id : function.instructions(block)) {
      if (function[id].calls_any(kIsAssembly)) copy_assembly(function, id);
    }
  }
  function.lines = {};
  for (const auto [location, position] : original.lines.marks())
    function.lines.mark(copy(location), copy_position(position));
}

void Copier::copy_assembly(Function& function, ValueId call) {
  const ValueId index = function.constant(kI32, into_.assemblies.size());
  into_.assemblies.push_back(from_->assemblies[function[function.operand(call, 0)].bits]);
  function.operands(call)[0] = index;
}

FileId Copier::copy_file(FileId id) {
  const auto [entry, is_new] = files_.try_emplace(id, into_.debug.files.size());
  if (is_new) into_.debug.files.push_back(from_->debug.files[id]);
  return entry->second;
}

SubprogramId Copier::copy_subprogram(SubprogramId id) {
  const auto [entry, is_new] = subprograms_.try_emplace(id, into_.debug.subprograms.size());
  if (!is_new) return entry->second;
  DebugInfo::Subprogram& subprogram = into_.debug.subprograms.emplace_back(from_->debug.subprograms[id]);
  subprogram.file = copy_file(subprogram.file);
  return entry->second;
}

// The calls that it was inlined at come first.
PositionId Copier::copy_position(PositionId id) {
  std::vector<PositionId> missing;
  for (PositionId next = id; !positions_.contains(next); next = from_->debug.positions[next].inlined_at)
    missing.push_back(next);
  for (; !missing.empty(); missing.pop_back()) {
    DebugInfo::Position position = from_->debug.positions[missing.back()];
    position.subprogram = copy_subprogram(position.subprogram);
    position.file = copy_file(position.file);
    position.inlined_at = positions_[position.inlined_at];
    positions_[missing.back()] = static_cast<PositionId>(into_.debug.positions.size());
    into_.debug.positions.push_back(position);
  }
  return positions_[id];
}

}  // namespace gcnisel::ir
