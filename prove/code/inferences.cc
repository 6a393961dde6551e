#include "prove/code/inferences.h"

#include "dag/node_facts.h"
#include "prove/graphs/graph_values.h"
#include "prove/meanings/instructions.h"
#include "target/amdgpu/lower/operation_transfer.h"

namespace gcnisel::prove {

using dag::Type;

Statement state_sign_extending_pair(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) -> std::optional<Term> {
    const SymbolicId pair = graph.any_node(dag::Op::Pair, {Type::I64});
    if (!dag::extends_sign(graph, graph[pair])) return std::nullopt;
    const SymbolicFacts facts = dag::facts::sext(graph[graph[pair].operands[0]].facts, 64);
    return describes(facts, values.of(pair));
  });
}

// Facts say nothing of a tuple.
Statement state_facts_of_load(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) {
    const SymbolicId load = graph.any_node(dag::Op::Load, {Type::I32, Type::I64});
    const SymbolicFacts facts = dag::facts_of_load(graph[load]);
    return describes(facts, values.of(load));
  });
}

// The input keeps the promises of its payload. One whose alignment exceeds its size is zero.
Statement state_facts_of_input(const rules::Program&) {
  Statement statement;
  for (const unsigned width : {1, 16, 32, 64}) {
    const Value input = {any_bits("input", width)};
    const Symbolic<uint8_t> value_bits(any_bits("value-bits", 8)), align_log2(any_bits("align-log2", 8));
    const SymbolicFacts facts =
        merge_facts([&] { return dag::facts_of_input<SymbolicFacts>(width, value_bits, align_log2); });
    const Term bits = resize(input.bits, 64), alignment = resize(align_log2.term, 64);
    const Term fits = value_bits.term == 0 || z3::lshr(bits, resize(value_bits.term, 64)) == 0;
    statement.cases.push_back({"an input of i" + std::to_string(width),
                               fits && z3::shl(z3::lshr(bits, alignment), alignment) == bits,
                               describes(facts, input),
                               {{"the input", bits}, {"its bits", value_bits.term}, {"its alignment", alignment}}});
  }
  return statement;
}

// For any lane, and so for any mask of the lanes below it.
Statement state_count_of_lanes(const rules::Program&) {
  Statement statement;
  for (const unsigned opcode : {amdgpu::op::v_mbcnt_lo_u32_b32, amdgpu::op::v_mbcnt_hi_u32_b32}) {
    const std::array operands = {Described("the mask", 32), Described("the addend", 32)};
    const Term lanes_below = any_bits("lanes-below", 32);
    const Value count = {compute(opcode, {operands[0].value.bits, operands[1].value.bits, lanes_below}).value.value(),
                         operands[0].value.poison || operands[1].value.poison};
    const SymbolicFacts facts = merge_facts([&] {
      return amdgpu::facts_of_target_operation<SymbolicFacts>(amdgpu::node::CountLanesInstruction, 32,
                                                              [&](unsigned i) { return operands.at(i).facts; });
    });
    Case query{std::string(amdgpu::info(opcode).name),
               operands[0].is_consistent() && operands[1].is_consistent(),
               describes(facts, count),
               {{"the count", count.bits}}};
    query.steps = steps_to_describe(facts, count);
    for (const Described& operand : operands) operand.show_in(query);
    statement.cases.push_back(query);
  }
  return statement;
}

}  // namespace gcnisel::prove
