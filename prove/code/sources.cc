// What the modifiers do is restated here, from sim/core/vector_unit.cc.
#include "prove/code/sources.h"

#include <algorithm>

#include "prove/meanings/operations.h"
#include "prove/terms/ieee.h"
#include "target/amdgpu/select/modifiers.h"

namespace gcnisel::prove {

using dag::Type;

namespace {

// ---- How an instruction reads a source

struct Source {
  Term bits;  // Of its first two registers.
  uint8_t modifiers;

  bool has(unsigned modifier) const { return (modifiers & modifier) != 0; }
  Term has_only(unsigned allowed) const { return truth(!has(~allowed)); }
  Term with_signs(const Term& x) const {
    const Term size = has(amdgpu::kAbs) ? ieee::magnitude(x) : x;
    return has(amdgpu::kNeg) ? ieee::negate(size) : size;
  }
  Term lane(unsigned width, bool is_high, unsigned negation) const {
    return has(negation) ? ieee::negate(piece(bits, is_high, width)) : piece(bits, is_high, width);
  }
};

// Whether the instruction reads the node's value.
using Reader = std::function<Term(const Source&, const Value& node, const Setting&)>;

Term reads_float(const Source& source, const Value& node, const Setting&) {
  return source.has_only(amdgpu::kNeg | amdgpu::kAbs) &&
         source.with_signs(resize(source.bits, node.width())) == node.bits;
}

Term reads_lanes(const Source& source, const Value& node, const Setting&) {
  using namespace amdgpu;
  const unsigned width = node.width() / 2;
  return source.has_only(kNeg | kNegHi | kOpSel | kOpSelHi) &&
         z3::concat(source.lane(width, !source.has(kOpSelHi), kNegHi), source.lane(width, source.has(kOpSel), kNeg)) ==
             node.bits;
}

Term reads_mixed(const Source& source, const Value& node, const Setting& setting) {
  using namespace amdgpu;
  if (!source.has(kMixF16)) return reads_float(source, node, setting);
  const Machine machine(setting, truth(false), 32);
  Term goal = source.has_only(kNeg | kAbs | kOpSel | kMixF16);
  for (const unsigned opcode : {op::v_fma_mix_f32, op::v_mad_mix_f32}) {
    const Term half = ieee::flush_if(machine.flushes(opcode, 16, false), piece(source.bits, source.has(kOpSel), 16));
    const Term exists = setting.gpu_is([&](const Gpu& gpu) { return gpu.has(opcode); });
    goal = goal && z3::implies(exists, node.is_met_by(source.with_signs(ieee::convert(half, 32))));
  }
  return goal;
}

Statement state_source(const rules::Program& program, const std::vector<Type>& types, const SourceMatcher& match,
                       const Reader& reads) {
  return on_every_graph(program, [&](SymbolicGraph& graph, GraphValues& values) {
    const SymbolicId root = graph.any_node(one_of(types));
    SymbolicSelector selector(graph, values.setting());
    const SymbolicOperand operand = match(selector, root);
    const Value value = values.of(root), low = values.word(operand.node, number(0, 32));
    const Source source = {z3::concat(values.word(operand.node, number(1, 32)).bits, low.bits), operand.modifiers};
    const bool has_size =
        graph[operand.node].type != Type::Wide && (graph[operand.node].width() == 64) == (value.width() == 64);
    return truth(has_size) && (value.poison || reads(source, value, values.setting()));
  });
}

// ---- The high half of a result

Term leaves_clean_half(const rules::Expression& result, const Setting& setting) {
  using Kind = rules::Expression::Kind;
  if (result.kind == Kind::Let) return leaves_clean_half(result.arguments[1], setting);
  if (result.kind == Kind::If) {
    return leaves_clean_half(result.arguments[1], setting) && leaves_clean_half(result.arguments[2], setting);
  }
  if (result.kind != Kind::Instruction) return truth(false);
  return setting.gpu_is([&](const amdgpu::Gpu& gpu) {
    return !gpu.has(result.opcode) ||
           (is_16_bit(amdgpu::row(result.opcode).types[0]) && !gpu.keeps_high_half(result.opcode));
  });
}

bool gives_half(const rules::Rule& rule) {
  return std::ranges::any_of(rule.typings,
                             [](const rules::Typing& typing) { return typing[rules::kRootSlot] == rules::Type::I16; });
}

}  // namespace

SymbolicOperand SymbolicOperand::part(const Symbolic<unsigned>& first, unsigned count) const {
  std::vector<SymbolicId> words;
  for (unsigned i = 0; i < count; ++i) words.push_back(node.graph->word(node, first + i));
  return {node.graph->join(words)};
}

bool SymbolicSelector::supports(unsigned opcode) const {
  return decide(setting_.gpu_is([&](const amdgpu::Gpu& gpu) { return gpu.has(opcode); }));
}

std::optional<SymbolicOperand> SymbolicSelector::inline_constant(amdgpu::OperandType type,
                                                                 const Symbolic<uint64_t>& bits) {
  if (!decide(any_truth("is-inline"))) return std::nullopt;
  const bool is_half = type == amdgpu::OperandType::PackedF16;
  const Type lane = is_half ? Type::I16 : Type::I32;
  return use(graph_.make(is_half ? dag::Op::Pack : dag::Op::Pair, is_half ? Type::I32 : Type::I64,
                         {graph_.constant(lane, bits), graph_.any_node(lane)}));
}

SymbolicOperand SymbolicSelector::lane_pair(Id, Id low, Id high) {
  return use(graph_.join(std::array{low, high == dag::kNoNode ? graph_.any_node(Type::I32) : high}));
}

Statement state_float_source(const rules::Program& program, const SourceMatcher& match) {
  return state_source(program, {Type::I16, Type::I32, Type::I64}, match, reads_float);
}

Statement state_packed_source(const rules::Program& program, const SourceMatcher& match) {
  return state_source(program, {Type::I32, Type::I64}, match, reads_lanes);
}

Statement state_mixed_source(const rules::Program& program, const SourceMatcher& match) {
  return state_source(program, {Type::I32}, match, reads_mixed);
}

// An operation that no rule selects gets its register in C++, of which nothing is known.
Statement state_clean_high_half(const rules::Program& program, bool (*is_clean)(dag::Op, const amdgpu::Gpu&)) {
  Statement statement;
  const Setting setting;
  for (const rules::NodeDeclaration& node : program.nodes) {
    const auto holds_on = [&](const amdgpu::Gpu& gpu) { return is_clean(op_named(node.name).value(), gpu); };
    if (!op_named(node.name) || std::ranges::none_of(amdgpu::all_gpus(), holds_on)) continue;
    std::vector<Term> results;
    for (const rules::RuleSet& set : program.rule_sets) {
      for (const rules::Rule& rule : set.rules) {
        if (set.kind != rules::RuleSetKind::Select || rule.pattern.node != &node || !gives_half(rule)) continue;
        results.push_back(leaves_clean_half(rule.result, setting));
      }
    }
    Case query{node.name, setting.gpu_is(holds_on), truth(!results.empty()) && all_of(results)};
    setting.show_in(query);
    statement.cases.push_back(query);
  }
  return statement;
}

Statement state_float_source(const rules::Program& program) {
  return state_float_source(program, [](SymbolicSelector& cx, SymbolicId id) { return amdgpu::float_source(cx, id); });
}

Statement state_packed_source(const rules::Program& program) {
  return state_packed_source(program,
                             [](SymbolicSelector& cx, SymbolicId id) { return amdgpu::packed_source(cx, id); });
}

Statement state_mixed_source(const rules::Program& program) {
  return state_mixed_source(program, [](SymbolicSelector& cx, SymbolicId id) { return amdgpu::mixed_source(cx, id); });
}

Statement state_clean_high_half(const rules::Program& program) {
  return state_clean_high_half(program, amdgpu::clears_high_half);
}

}  // namespace gcnisel::prove
