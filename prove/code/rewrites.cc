#include "prove/code/rewrites.h"

#include <set>

#include "dag/combine/demanded.h"
#include "dag/combine/loads.h"
#include "dag/combine/structure.h"
#include "dag/split_offset.h"
#include "prove/graphs/graph_values.h"
#include "target/amdgpu/lower/access_rewrites.h"
#include "target/amdgpu/select/access_patterns.h"

namespace gcnisel::prove {

using dag::kNoNode;
using dag::Op;
using dag::Type;

namespace {

using Goal = std::optional<Term>;

Goal is_replaced_by(GraphValues& values, SymbolicId root, SymbolicId result) {
  return result == kNoNode ? Goal() : values.refines(result, root);
}

Term agree_in(const Term& demanded, const Value& original, const Value& result) {
  return original.poison || demanded == 0 || (!result.poison && ((original.bits ^ result.bits) & demanded) == 0);
}

// The rewrite has made just one.
const SymbolicNode& made_load(const SymbolicGraph& graph) {
  return std::ranges::find_if(graph.entries(), [](const auto& entry) { return entry.is_made && entry.op == Op::Load; })
      ->node;
}

// The bytes of `inner` are among those of `outer`.
Term is_part_of(GraphValues& values, const SymbolicNode& inner, const SymbolicNode& outer) {
  const auto size = [](const SymbolicNode& load) {
    return static_cast<int>(static_cast<unsigned>(load.access().bytes));
  };
  const Term start = values.of(inner.operands[1]).bits;
  return truth(size(inner) <= size(outer)) &&
         z3::ule(start - values.of(outer.operands[1]).bits, size(outer) - size(inner));
}

}  // namespace

// ---- Tuples and constants

Statement state_words_and_joins(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) {
    if (one_of<Op>({Op::Word, Op::Join}) == Op::Word) {
      const SymbolicId word = graph.any_node(Op::Word, {Type::I32});
      return is_replaced_by(values, word, dag::word_of_join(graph, graph[word]));
    }
    const SymbolicId join = graph.any_node(Op::Join, {Type::Wide});
    return is_replaced_by(values, join, dag::whole_of(graph, graph[join].inputs()));
  });
}

Statement state_known_constant(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) -> Goal {
    const SymbolicId root = graph.any_node(one_of<Type>({Type::I1, Type::I16, Type::I32, Type::I64}));
    const auto demanded = any_number<uint64_t>("demanded");
    const SymbolicId result = dag::constant_if_known(graph, graph[root], demanded);
    if (result == kNoNode) return std::nullopt;
    const Value original = values.of(root);
    return agree_in(resize(demanded.term, original.width()), original, values.of(result));
  });
}

// ---- Addresses

// The sum may be made again with the flags, and the offset is signed.
Statement state_split_offset(const rules::Program& program) {
  struct Parts {
    SymbolicId base;
    Symbolic<int64_t> offset;
    Symbolic<dag::Flags> flags;
  };
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) {
    const SymbolicId address = graph.any_node(one_of<Type>({Type::I32, Type::I64}));
    const Type type = graph[address].type;
    const auto [base, offset, flags] = dag::split_offset<Parts>(graph, address);
    const SymbolicId constant = graph.constant(type, offset);
    const SymbolicId sum = base == kNoNode ? constant : graph.make(Op::Add, type, {base, constant}, flags);
    return values.refines(sum, address) && (offset == sign_extend(offset, dag::width_of(type))).term;
  });
}

// A global address has 64 bits.
Statement state_far_base(const rules::Program& program) {
  std::set<std::pair<int32_t, int32_t>> limits;
  for (const amdgpu::Gpu& gpu : amdgpu::all_gpus()) {
    for (const amdgpu::OffsetRange range : {gpu.global_offsets, gpu.buffer_offsets})
      limits.emplace(range.min, range.max);
  }
  return on_every_graph(program, [&](SymbolicGraph& graph, GraphValues& values) {
    const auto [least, most] = one_of(std::vector(limits.begin(), limits.end()));
    const SymbolicId address = graph.any_node(Type::I64);
    return is_replaced_by(values, address, amdgpu::share_far_base(graph, address, {least, most}));
  });
}

// The instruction adds a base from scalar registers to the rest, or to the unsigned offset that the rest extends.
Statement state_scalar_base(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) -> Goal {
    const SymbolicId sum = graph.any_node(Type::I64);
    SymbolicId base, rest;
    if (!amdgpu::split_scalar_base(graph, sum, base, rest)) return std::nullopt;
    const SymbolicId offset = amdgpu::unsigned_offset(graph, rest);
    const SymbolicId added = offset == kNoNode ? rest : graph.join(std::array{offset, graph.i32(0)});
    return values.refines(graph.binary(Op::Add, base, added), sum) && !graph.entry(base).is_in_vector;
  });
}

// ---- Loads

// The search carries nothing from one store to the next but the chain, so a longer window only repeats this one.
Statement state_origin_of_load(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) -> Goal {
    const SymbolicId root = graph.any_load();
    const SymbolicNode& load = graph[root];
    const SymbolicId origin =
        dag::find_origin(graph, load, 1, [](const SymbolicNode&) { return Truth(any_truth("usable")); });
    if (origin.index == load.operands[0].index) return std::nullopt;
    const bool is_chain = graph[origin].type == Type::Chain;
    return values.refines(is_chain ? graph.load(origin, load.operands[1], load.access()) : origin, root);
  });
}

// An access lies within one object, and doesn't wrap. The new one reads no other bytes.
Statement state_narrowed_load(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) -> Goal {
    const SymbolicId root = graph.any_load();
    const SymbolicNode& load = graph[root];
    const auto demanded = any_number<uint64_t>("demanded");
    const SymbolicId result = dag::narrow_load(graph, load, demanded);
    if (result == kNoNode) return std::nullopt;
    Term goal = truth(graph[result].type == load.type) && (graph[result].num_words() == load.num_words()).term &&
                (load.access().is_simple() && !load.access().is_in_buffer()).term &&
                is_part_of(values, made_load(graph), load);
    for (unsigned i = 0; i < static_cast<unsigned>(load.num_words()); ++i) {
      const auto address = graph.with_constant(Op::Add, load.operands[1], 4 * i, dag::kInBounds | dag::kNoUnsignedWrap);
      values.assume(!values.of(address).poison);
      const Term bits =
          load.type == Type::Wide ? resize(piece(demanded.term, i, 1), 32, true) : piece(demanded.term, i, 32);
      const Value original = values.word(root, number(i, 32));
      goal = goal && agree_in(bits, original, values.word(result, number(i, 32)));
    }
    return goal;
  });
}

// Only the selector makes loads that extend a sign. The new load is of the aligned word that holds the old one.
Statement state_widened_load(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) -> Goal {
    const SymbolicId root = graph.any_load();
    values.assume(!graph[root].access().sign_extends.term);
    const SymbolicId result = amdgpu::widen_scalar_load(graph, graph[root]);
    if (result == kNoNode) return std::nullopt;
    const Term keeps_value = values.refines(result, root);
    return keeps_value && is_part_of(values, graph[root], made_load(graph));
  });
}

// The load is changed where it stands, so it must have no other user.
Statement state_extending_load(const rules::Program& program) {
  return on_every_graph(program, [](SymbolicGraph& graph, GraphValues& values) -> Goal {
    const SymbolicId extension = graph.any_node(Op::SextInreg, {Type::I32});
    const std::optional<SymbolicAccess> access = amdgpu::access_that_extends(graph, graph[extension]);
    if (!access) return std::nullopt;
    const SymbolicNode& load = graph[graph[extension].operands[0]];
    return values.refines(graph.load(load.operands[0], load.operands[1], *access), extension) && (load.uses == 1).term;
  });
}

}  // namespace gcnisel::prove
