#include "prove/meanings/instructions.h"

#include "prove/claim.h"
#include "prove/terms/symbolic_floats.h"
#include "target/amdgpu/sim/meanings/integers.h"
#include "target/amdgpu/sim/meanings/lane_loop.h"

namespace gcnisel::prove {
namespace {

using amdgpu::sim::FloatContext;

// Returns the value, the flag, or both in that order.
using Routine = std::vector<Term> (*)(const std::vector<Term>& sources, const FloatContext& context);

template <typename Parameter>
Parameter read_source(const std::vector<Term>& sources, size_t index, const FloatContext& context) {
  if constexpr (std::is_same_v<Parameter, FloatContext>) {
    return context;
  } else {
    if (index >= sources.size()) throw Obstacle{"an instruction depends on more than its sources"};
    return Parameter(sources[index].is_bool() ? sources[index] : resize(sources[index], 8 * sizeof(Plain<Parameter>)));
  }
}

template <typename Meaning, typename... Parameters, size_t... kIndices>
Routine routine_of(const std::tuple<Parameters...>*, std::index_sequence<kIndices...>) {
  return [](const std::vector<Term>& sources, const FloatContext& context) -> std::vector<Term> {
    const auto result = Meaning{}(read_source<Parameters>(sources, kIndices, context)...);
    if constexpr (requires { result.flag; }) {
      return {result.value.term, result.flag.term};
    } else {
      return {result.term};
    }
  };
}

Routine find_routine(unsigned opcode, bool clamps) {
  using Integers = amdgpu::sim::IntegerMeanings<SymbolicValues>;
  Routine routine = nullptr;
  const auto keep = [&]<typename Meaning>(Meaning) {
    using Parameters = amdgpu::sim::ParametersOf<Meaning>;
    routine = routine_of<Meaning>(static_cast<const Parameters*>(nullptr),
                                  std::make_index_sequence<std::tuple_size_v<Parameters>>());
  };
  const amdgpu::Unit unit = amdgpu::row(opcode).unit;
  if (unit == amdgpu::Unit::Salu) Integers::scalar(opcode, keep);
  if (unit == amdgpu::Unit::Valu && !amdgpu::sim::FloatMeanings<SymbolicFloats>::vector(opcode, keep)) {
    Integers::vector(opcode, clamps, keep);
  }
  return routine;
}

}  // namespace

Computed compute(unsigned opcode, const std::vector<Term>& sources, bool clamps) {
  const Routine routine = find_routine(amdgpu::row(opcode).meaning, clamps);
  if (routine == nullptr) throw Obstacle{std::string(amdgpu::info(opcode).name) + " has no meaning on terms"};
  const FloatContext context{.relation = amdgpu::row(opcode).relation};
  Computed computed;
  for (const Term& result : merge_paths([&] { return routine(sources, context); })) {
    (result.is_bool() ? computed.flag : computed.value) = result;
  }
  return computed;
}

}  // namespace gcnisel::prove
