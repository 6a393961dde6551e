#include "prove/graphs/graph_values.h"

#include <unordered_set>

#include "absl/strings/str_cat.h"
#include "prove/meanings/operations.h"

namespace gcnisel::prove {

using dag::Op;
using dag::Type;

namespace {

Value either_value(const Term& condition, const Value& yes, const Value& no) {
  return {z3::ite(condition, yes.bits, no.bits), z3::ite(condition, yes.poison, no.poison)};
}

Term has_no_low_bits(const Term& bits, const Symbolic<uint8_t>& count) {
  return (resize(bits, 64) & low_bits(count).term) == 0;
}

}  // namespace

// ---- Scalars and tuples

Value GraphValues::of(Id scalar) {
  const auto found = scalars_.find(scalar.index);
  return found != scalars_.end() ? found->second : scalars_.emplace(scalar.index, compute(scalar)).first->second;
}

Value GraphValues::compute(Id scalar) {
  const SymbolicGraph::Entry& entry = graph_.entry(scalar);
  const SymbolicNode& node = entry.node;
  if (!entry.op || entry.op == Op::Input) return entry.twin ? of(*entry.twin) : entry.opaque.value;
  if (entry.op == Op::Constant) return {resize(node.payload.term, node.width())};
  if (entry.op == Op::Word) return word(node.operands[0], resize(node.payload.term, 32));
  if (entry.op == Op::Load) return scalar_load(node);
  std::vector<Value> operands;
  for (const Id operand : node.inputs()) operands.push_back(of(operand));
  const rules::NodeDeclaration& declared = declaration_of(graph_.program(), *entry.op);
  // A float's flags would only leave more freedom.
  const Term flags = (node.flags.term & dag::kPoisonFlags).simplify();
  return meaning_of(scene_, declared, {declared.name, node.width(), operands, flags, liberties_, scene_.setting});
}

Value GraphValues::word(Id id, const Term& index) {
  const SymbolicGraph::Entry& entry = graph_.entry(id);
  if (dag::is_scalar(entry.node.type)) {
    const Value value = of(id);
    const Term padded = z3::concat(any_bits("beyond", 96 - value.width()), value.bits);
    return {z3::ite(index == 0, piece(padded, 0, 32), z3::ite(index == 1, piece(padded, 1, 32), piece(padded, 2, 32))),
            value.poison};
  }
  if (entry.twin) return word(*entry.twin, index);
  const std::string& name = entry.opaque.value.name;
  Value unknown = {uninterpreted(name + "-word", {index}, 32), uninterpreted(name + "-poison", {index}, 1) == 1};
  if (!entry.op) return unknown;
  const Value known = entry.op == Op::Join ? word_of_join(entry.node, index) : load(entry.node, 4 * index, 4);
  return either_value(z3::ult(index, entry.node.num_words().term), known, unknown);
}

Value GraphValues::word_of_join(const SymbolicNode& join, const Term& index) {
  Value value = word(join.operands[0], index);
  Term start = graph_[join.operands[0]].num_words().term;
  for (const Id part : join.inputs().subspan(1)) {
    value = either_value(z3::uge(index, start), word(part, index - start), value);
    start = start + graph_[part].num_words().term;
  }
  return value;
}

Term GraphValues::refines(Id result, Id original) {
  const auto is_refined = [](const Value& before, const Value& after) {
    return before.poison || (!after.poison && before.is_met_by(after.bits));
  };
  if (graph_[result].type != graph_[original].type) return truth(false);
  if (dag::is_scalar(graph_[original].type)) {
    const Value before = of(original);
    return is_refined(before, of(result));
  }
  const Term index = any_bits("index", 32), count = graph_[original].num_words().term;
  const Value before = word(original, index);
  return graph_[result].num_words().term == count && (z3::uge(index, count) || is_refined(before, word(result, index)));
}

// ---- Memory

// Nothing is known past a store that is ordered or in another space, nor of a load that is ordered or in a buffer.
// Accesses to different objects don't overlap.
Value GraphValues::memory_byte(Id chain, const SymbolicNode& load, const Term& offset) {
  const SymbolicGraph::Entry& state = graph_.entry(chain);
  const Term address = of(load.operands[1]).bits;
  const Term distance = resize(offset, width_of(address));
  const SymbolicAccess access = load.access();
  Value unknown = {uninterpreted(state.opaque.value.name + "-byte", {access.space.term, address + distance}, 8)};
  if (state.op != Op::Store) return unknown;

  const SymbolicNode& store = state.node;
  const SymbolicAccess stored = store.access();
  const Term gap = of(store.operands[1]).bits - address;
  const Truth may_overlap = access.object == 0 || stored.object == 0 || access.object == stored.object;
  const Term is_written =
      may_overlap.term && gap <= distance && gap > distance - resize(stored.bytes.term, width_of(address));
  const Term index = resize(resize(distance, 8) - resize(gap, 8), 32);
  Value written = word(store.operands[2], z3::lshr(index, 2));
  written.bits = resize(z3::lshr(written.bits, z3::shl(index & 3, 3)), 8);
  const Truth is_opaque =
      !access.is_simple() || access.is_in_buffer() || !stored.is_simple() || stored.space != access.space;
  return either_value(is_opaque.term, unknown,
                      either_value(is_written, written, memory_byte(store.operands[0], load, offset)));
}

Value GraphValues::load(const SymbolicNode& load, const Term& first_byte, unsigned num_bytes) {
  Value value = memory_byte(load.operands[0], load, first_byte);
  for (unsigned i = 1; i < num_bytes; ++i) {
    const Value next = memory_byte(load.operands[0], load, first_byte + static_cast<int>(i));
    value = {z3::concat(next.bits, value.bits), value.poison || next.poison};
  }
  return value;
}

// It is poison where it has more bits than the access promises.
Value GraphValues::scalar_load(const SymbolicNode& node) {
  const SymbolicAccess access = node.access();
  const Value loaded = load(node, number(0, 32), static_cast<unsigned>(access.bytes));
  const Truth is_too_large =
      access.value_bits != 0 && (Symbolic<uint64_t>(resize(loaded.bits, 64)) & ~low_bits(access.value_bits)) != 0u;
  return {z3::ite(access.sign_extends.term, resize(loaded.bits, node.width(), true), resize(loaded.bits, node.width())),
          loaded.poison || is_too_large.term};
}

// ---- Cases

Term GraphValues::is_well_formed(const SymbolicGraph::Entry& entry) {
  const SymbolicNode& node = entry.node;
  if (entry.op == Op::Word) return (node.payload < graph_[node.operands[0]].num_words()).term;
  if (entry.op == Op::Join) {
    Symbolic<unsigned> count = 0u;
    for (const Id part : node.inputs()) count = count + graph_[part].num_words();
    return (count == node.num_words()).term;
  }
  if (!node.given_access) return truth(true);
  const SymbolicAccess access = node.access();
  const Value address = of(node.operands[1]);
  const SymbolicNode& value = entry.op == Op::Store ? graph_[node.operands[2]] : node;
  const Truth fills_words = access.bytes == value.num_words() << 2 && (value.type != Type::Wide || value.words > 2);
  const Truth fits_value = value.type == Type::I32 ? access.bytes >= 1 && access.bytes <= 4 : fills_words;
  return !address.poison && has_no_low_bits(address.bits, access.align_log2) && fits_value.term;
}

Term GraphValues::agrees_with_twin(const SymbolicGraph::Entry& entry) {
  if (!entry.twin) return truth(true);
  if (!dag::is_scalar(entry.node.type)) return (entry.node.words == graph_[*entry.twin].words).term;
  const Value own = of(entry.node.op.node), other = of(*entry.twin);
  return own.bits == other.bits && own.poison == other.poison;
}

Case GraphValues::state(const Term& goal) {
  Case query{describe(0), path_condition() && all_of(assumptions_), goal};
  for (const SymbolicGraph::Entry& entry : graph_.entries()) {
    Term& side = entry.is_made ? query.goal : query.premise;
    side = side && is_well_formed(entry);
    query.premise = query.premise && agrees_with_twin(entry);
  }

  // What facts say is a large formula, and is left out for those that the code has not read.
  std::unordered_set<unsigned> read;
  for (const Term& term : subterms(query.premise && query.goal)) read.insert(term.id());
  for (const SymbolicGraph::Entry& entry : graph_.entries()) {
    if (!dag::is_scalar(entry.node.type)) continue;
    const SymbolicFacts& facts = entry.node.facts;
    const Value value = of(entry.node.op.node);
    query.shown.push_back({entry.opaque.value.name, value.bits, value.poison});
    const bool is_read = read.contains(facts.zero.term.id()) || read.contains(facts.one.term.id()) ||
                         read.contains(facts.sign_bits.term.id());
    if (!is_read || entry.is_made) continue;
    query.premise = query.premise && describes(facts, value);
    show_facts(query, entry.opaque.value.name, facts);
  }
  for (const Liberties::Entry& liberty : liberties_.entries())
    query.choices.push_back({liberty.is_taken, truth(false)});
  return query;
}

std::string GraphValues::describe(Id id) const {
  const SymbolicGraph::Entry& entry = graph_.entry(id);
  std::string text = entry.opaque.value.name;
  if (!entry.op) return entry.twin ? absl::StrCat(text, "=", describe(*entry.twin)) : text;
  absl::StrAppend(&text, "=(", declaration_of(graph_.program(), *entry.op).name);
  for (const Id operand : entry.node.inputs()) absl::StrAppend(&text, " ", describe(operand));
  return text + ")";
}

Statement on_every_graph(const rules::Program& program, const GraphCheck& check) {
  Statement statement;
  for_each_path([&] {
    restart_names();
    SymbolicGraph graph(program);
    GraphValues values(graph);
    try {
      if (const std::optional<Term> goal = check(graph, values)) statement.cases.push_back(values.state(*goal));
    } catch (const Obstacle& obstacle) {
      statement.obstacle = obstacle.reason;
    }
  });
  return statement;
}

}  // namespace gcnisel::prove
