// A kernel is a list of statements over a set of variables, which are all stored at its end. The phis are placed while
// it is written. A work-item writes only memory of its own, but for atomics that commute, and reads that of others only
// between two barriers.
#include "tools/random_programs/generator.h"

#include <algorithm>
#include <bit>
#include <deque>

#include "absl/strings/str_cat.h"
#include "tools/random_programs/expressions.h"

namespace gcnisel::random_programs {
namespace {

using absl::StrCat;
using ir::AddressSpace, ir::Type;
using ir::kI1, ir::kI8, ir::kI16, ir::kI32, ir::kI64;

constexpr unsigned kAreaBytes = 64;  // Of each work-item's part of a memory.
constexpr unsigned kAreaAlignment = 16;
constexpr unsigned kInputBytes = 512;
constexpr unsigned kMaxLoopDepth = 3;
constexpr const char* kCommutingAtomics[] = {"add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"};
constexpr unsigned kCounterBytes = 16;  // For each of those: a 64-bit cell and a 32-bit one.

struct Label {
  struct Edge {
    std::string from;
    std::vector<Term> variables;
  };

  std::string name;
  size_t num_variables;
  std::vector<Edge> edges = {};
  bool is_divergent = false;
  // Of a loop's header, whose phis are written when all its edges are known.
  size_t line = 0;
  std::vector<Term> phis = {};
};

struct Address {
  Term pointer;
  unsigned alignment;
};

class Generator {
 public:
  Generator(Random& random, bool has_generic_pointers)
      : random_(random), e_(random), has_generic_pointers_(has_generic_pointers) {}

  Program run();

 private:
  // What the statements around a place allow there.
  struct Scope {
    std::vector<size_t> assignable;  // Variables.
    std::vector<Label*> targets = {};
    unsigned loop_depth = 0;
    bool is_converged = true;  // All work-items of the group get here together.
  };

  std::string declare_arguments();
  void set_up_memory();
  unsigned store_variables();
  ir::interpret::Bytes random_bytes(size_t size);

  void statements(const Scope& scope, unsigned budget);
  void simple_statement(const Scope& scope);
  void assign(const Scope& scope, const Term* source = nullptr);
  void conditional(Scope scope, unsigned budget);
  void jump_away(const Scope& scope);
  void counted_loop(Scope scope, unsigned budget);
  void tangled_loop(Scope scope, unsigned budget);
  Term enter_loop(Scope& scope);
  Term count_iteration(const Term& limit);
  Term condition(bool must_be_uniform = false);

  Label* new_label() { return &labels_.emplace_back(Label{StrCat("b", labels_.size()), e_.variables.size()}); }
  std::string edge_to(Label* label);
  void jump(Label* label) { line("br " + edge_to(label)); }
  void branch(const Term& condition, Label* if_true, Label* if_false);
  void branch_among(const std::vector<Label*>& labels);
  void place(Label* label);
  void place_header(Label* label, const Scope& scope);
  void finish_header(const Label& label);
  std::string phi(const Label& label, size_t variable) const;

  Term offset(const Term& pointer, const Term& index, unsigned stride);
  Term own_area();
  Address address_in(Term area, unsigned size, unsigned least_alignment = 1);
  Type memory_type();
  Term load(Type type, const Address& address);
  void store(const Term& value, const Address& address);
  void access_run(const Scope& scope);
  void transfer(const Term& to, const Term& from);
  void own_atomic(const Scope& scope);
  void shared_atomic();
  void exchange(const Scope& scope);
  void barrier();
  std::string ordering();

  void line(const std::string& text) { e_.lines.push_back("  " + text); }
  bool uniformly() { return random_.percent(uniform_percent_); }
  Term word(unsigned value) const { return e_.number(kI32, value); }

  Random& random_;
  Expressions e_;
  const bool has_generic_pointers_;
  const unsigned uniform_percent_ = random_.pick({10u, 40u, 60u, 90u});
  const unsigned control_percent_ = random_.pick({0u, 15u, 30u, 50u});
  const unsigned memory_percent_ = random_.pick({0u, 10u, 25u, 50u});
  const unsigned depth_ = random_.pick({1u, 2u, 2u, 3u, 4u});
  const bool has_barriers_ = memory_percent_ != 0 && random_.percent(40);

  ir::interpret::Launch launch_;
  std::deque<Label> labels_;
  std::string block_ = "entry";
  std::vector<bool> stays_uniform_;  // By variable.
  std::vector<Term> group_values_;   // Sure to be the same in the whole group.
  std::vector<Term> own_areas_;
  std::vector<Term> group_areas_;  // The first work-item's.
  Term item_, global_item_;
  const Term input_{"%in", Type::pointer(random_.pick({AddressSpace::Global, AddressSpace::Constant}))};
};

Program Generator::run() {
  launch_.groups = random_.pick({1u, 1u, 1u, 2u});
  launch_.group_size = launch_.groups == 1 ? random_.pick({5u, 16u, 33u, 64u, 70u}) : random_.pick({3u, 20u});
  if (has_barriers_ && random_.percent(50)) launch_.group_size = random_.pick({66u, 130u});
  const std::string arguments = declare_arguments();

  item_ = e_.call("amdgcn.workitem.id.x", kI32, {});
  item_.is_uniform = false;
  const Term group = e_.call("amdgcn.workgroup.id.x", kI32, {});
  const Term first_item = e_.binary("mul", group, word(launch_.group_size));
  global_item_ = e_.binary("add", first_item, item_);
  e_.temporaries.insert(e_.temporaries.end(), {item_, group});
  group_areas_ = {offset({"%work", Type::pointer(AddressSpace::Global)}, first_item, kAreaBytes)};
  set_up_memory();

  Scope scope;
  for (size_t i = 0, count = random_.pick({3u, 5u, 8u, 12u, 20u, 36u}); i < count; ++i) {
    stays_uniform_.push_back(uniformly());
    const Term index = e_.binary("add", stays_uniform_[i] ? group : item_, word(random_.below(24)));
    const Term pointer = offset(input_, e_.binary("and", index, word(31)), 8);
    const Term start = load(memory_type(), {pointer, 8});
    e_.variables.push_back(e_.convert(start, e_.any_type()));
    scope.assignable.push_back(i);
  }
  Label* end = new_label();
  const size_t dominating = e_.temporaries.size();
  if (!has_barriers_) scope.targets = {end};
  statements(scope, random_.pick({12u, 25u, 40u, 80u}) * 2 / (depth_ + 1));
  jump(end);
  e_.temporaries.resize(dominating);
  place(end);
  const unsigned items = launch_.groups * launch_.group_size;
  launch_.arguments[0].resize(size_t{items} * store_variables());

  std::string text = StrCat("target triple = \"amdgcn-amd-amdhsa\"\n@lds = internal addrspace(3) global [",
                            launch_.group_size * kAreaBytes, " x i8] poison, align 16\n");
  text += StrCat("define amdgpu_kernel void @test(", arguments, ")");
  if (random_.percent(45)) text += StrCat(" \"amdgpu-num-vgpr\"=\"", random_.pick({12, 16, 24, 40}), "\"");
  if (random_.percent(45)) text += StrCat(" \"amdgpu-num-sgpr\"=\"", random_.pick({24, 36, 48}), "\"");
  if (random_.percent(50)) text += StrCat(" \"amdgpu-flat-work-group-size\"=\"1,", launch_.group_size, "\"");
  text += " {\nentry:\n";
  for (const std::string& each : e_.lines) text += each + "\n";
  return {text + "  ret void\n}\n", launch_};
}

ir::interpret::Bytes Generator::random_bytes(size_t size) {
  ir::interpret::Bytes bytes;
  while (bytes.size() < size) {
    const unsigned bits = random_.pick({16u, 32u, 32u, 64u});
    const ir::Uint128 value = random_.percent(50) ? random_.next() : random_.boundary(bits);
    for (unsigned i = 0; i < bits; i += 8) bytes.push_back(static_cast<uint8_t>(value >> i));
  }
  bytes.resize(size);
  return bytes;
}

std::string Generator::declare_arguments() {
  const std::string pointer = random_.pick({"ptr addrspace(1) ", "ptr addrspace(1) noalias "});
  std::string text = StrCat(pointer, "%out, ", pointer, "%work, ", pointer, "%counters, ", e_.typed(input_));
  launch_.arguments = {{},
                       ir::interpret::Bytes(size_t{launch_.groups} * launch_.group_size * kAreaBytes),
                       random_bytes(std::size(kCommutingAtomics) * kCounterBytes),
                       random_bytes(kInputBytes)};
  for (unsigned i = random_.between(2, 6); i != 0; --i) {
    const Term argument{e_.fresh_name(), random_.pick({kI8, kI16, kI32, kI32, kI32, kI64})};
    text += ", " + e_.typed(argument);
    launch_.arguments.push_back(random_bytes(argument.type.bits() / 8));
    group_values_.push_back(argument);
  }
  e_.temporaries = group_values_;
  return text;
}

void Generator::set_up_memory() {
  if (memory_percent_ == 0) return;
  if (random_.percent(60)) group_areas_.push_back({"@lds", Type::pointer(AddressSpace::Local)});
  for (const Term& area : group_areas_) own_areas_.push_back(offset(area, item_, kAreaBytes));
  for (unsigned i = random_.below(3); i != 0; --i) {
    const char* array = random_.pick({"[64 x i8]", "[16 x i32]", "[8 x i64]", "[16 x float]"});
    own_areas_.push_back(
        e_.emit(Type::pointer(AddressSpace::Private), StrCat("alloca ", array, ", align 16, addrspace(5)"), {item_}));
  }
  for (const Term& area : own_areas_) {
    const Term source = offset(input_, e_.binary("and", item_, word(15)), kAreaAlignment);
    line(StrCat("call void @llvm.memcpy(", e_.name(area.type), " align 16 ", area.text, ", ", e_.name(source.type),
                " align 16 ", source.text, ", i32 ", kAreaBytes, ", i1 false)"));
  }
}

// Gives the bytes that one work-item writes.
unsigned Generator::store_variables() {
  for (const Term& area : own_areas_) {
    if (area.type.address_space() == AddressSpace::Global) continue;
    e_.variables.push_back(load(Type::vector(kI32, 4), address_in(area, 16)));
  }
  std::vector<unsigned> starts;
  unsigned size = 0;
  for (Term& variable : e_.variables) {
    const unsigned bits = variable.type.element_bits();
    const Type whole = variable.type.with_element(Type::integer(std::bit_ceil(std::max(bits, 8u))));
    if (bits != whole.element_bits()) variable = e_.convert(variable, whole);
    starts.push_back(ir::align_up(size, std::min(whole.element_bits() / 8, 8u)));
    size = starts.back() + whole.bits() / 8;
  }
  size = ir::align_up(size, 8);
  const Term area = offset({"%out", Type::pointer(AddressSpace::Global)}, global_item_, size);
  for (size_t i = 0; i < starts.size(); ++i) {
    store(e_.variables[i], {offset(area, word(starts[i]), 1), 1u << std::countr_zero(starts[i] | 8)});
  }
  return size;
}

// Statements.

void Generator::statements(const Scope& scope, unsigned budget) {
  while (budget != 0) {
    --budget;
    if (!random_.percent(control_percent_)) {
      simple_statement(scope);
      continue;
    }
    const unsigned choice = random_.below(100), inner = random_.below(budget + 1);
    if (choice < (scope.loop_depth != 0 ? 35 : 4)) {
      jump_away(scope);
      continue;
    }
    if (choice < 65 || scope.loop_depth == kMaxLoopDepth) {
      conditional(scope, inner);
    } else if (choice < 86) {
      counted_loop(scope, inner);
    } else {
      tangled_loop(scope, inner);
    }
    budget -= inner;
  }
}

void Generator::simple_statement(const Scope& scope) {
  if (!random_.percent(memory_percent_)) return assign(scope);
  const unsigned choice = random_.below(100);
  if (choice < 30 && has_barriers_ && scope.is_converged) return exchange(scope);
  if (choice < 72) return access_run(scope);
  if (choice < 86) return own_atomic(scope);
  if (choice < 94) return shared_atomic();
  const Term to = own_area();
  transfer(to, random_.percent(30) ? input_ : own_area());
}

// Most assignments keep something of the old value, so that few are dead.
void Generator::assign(const Scope& scope, const Term* source) {
  const size_t index = random_.pick(scope.assignable);
  const Term old = e_.variables[index];
  if (source != nullptr) e_.temporaries.push_back(*source);
  if (source == nullptr && random_.percent(10)) {
    const size_t other = random_.pick(scope.assignable);
    if (e_.variables[other].type == old.type) return std::swap(e_.variables[index], e_.variables[other]);
    e_.variables[index] = e_.constant(old.type);
    return;
  }
  Term value = source != nullptr ? e_.convert(*source, old.type) : e_.any(old.type, stays_uniform_[index], depth_);
  if (random_.percent(70))
    value = e_.binary(old.type.is_float() ? "fadd" : random_.pick({"add", "xor", "sub"}), old, value);
  e_.variables[index] = value;
}

Term Generator::condition(bool must_be_uniform) {
  if (!must_be_uniform) {
    const bool uniform = uniformly();
    return e_.any(kI1, uniform, random_.pick({0u, 1u, 1u, 2u}));
  }
  const Term value = random_.pick(group_values_);
  return e_.compare("ne", e_.binary("and", value, e_.number(value.type, random_.between(1, 3))),
                    e_.number(value.type, 0));
}

// An if, or a switch whose cases may fall through.
void Generator::conditional(Scope scope, unsigned budget) {
  Label* join = new_label();
  std::vector<Label*> arms(random_.pick({1u, 1u, 1u, 2u, 2u, 2u, 3u, 5u}));
  for (Label*& arm : arms) arm = new_label();
  scope.is_converged &= has_barriers_ && arms.size() <= 2 && random_.percent(40);
  if (arms.size() > 2) {
    branch_among(arms);
  } else {
    branch(condition(scope.is_converged), arms[0], arms.size() == 2 ? arms[1] : join);
  }
  join->is_divergent = arms[0]->is_divergent;
  if (!scope.is_converged && random_.percent(30)) scope.targets.push_back(join);
  const size_t dominating = e_.temporaries.size();
  for (size_t i = 0; i < arms.size(); ++i) {
    place(arms[i]);
    statements(scope, (budget + i + 1) / arms.size());
    jump(i + 1 < arms.size() && random_.percent(15) ? arms[i + 1] : join);
    e_.temporaries.resize(dominating);
  }
  place(join);
}

// A break, a continue or a return, over any number of levels.
void Generator::jump_away(const Scope& scope) {
  if (scope.targets.empty()) return;
  Label *target = random_.pick(scope.targets), *rest = new_label();
  Label* way_out = random_.percent(50) ? target : new_label();
  Term leaves = condition();
  if (random_.percent(50)) leaves = e_.binary("and", leaves, condition());
  if (random_.percent(75)) {
    branch(leaves, way_out, rest);
  } else {
    branch(e_.binary("xor", leaves, e_.number(kI1, 1)), rest, way_out);
  }
  if (way_out != target) {
    const size_t dominating = e_.temporaries.size();
    place(way_out);
    simple_statement(scope);
    jump(target);
    e_.temporaries.resize(dominating);
  }
  place(rest);
}

// Adds the loop's counter as the last variable, and gives its limit.
Term Generator::enter_loop(Scope& scope) {
  ++scope.loop_depth;
  const size_t kept = random_.pick(scope.assignable);
  std::erase_if(scope.assignable, [&](size_t index) { return index != kept && random_.percent(30); });
  const Type type = random_.pick({kI32, kI32, kI32, kI64, kI16, kI8});
  Term limit = e_.number(type, random_.between(1, 4));
  if (random_.percent(70)) {
    const Term value =
        scope.is_converged ? e_.convert(random_.pick(group_values_), type) : e_.any(type, uniformly(), 1);
    limit = e_.binary("add", e_.binary("and", value, e_.number(type, 3)), e_.number(type, random_.below(3)));
  }
  e_.variables.push_back(e_.number(type, 0));
  return limit;
}

// Gives whether to go on.
Term Generator::count_iteration(const Term& limit) {
  Term& counter = e_.variables.back();
  counter = e_.binary(random_.pick({"add", "add nuw nsw"}), counter, e_.number(limit.type, 1));
  return e_.compare(random_.pick({"ult", "slt", "ule"}), counter, limit);
}

void Generator::counted_loop(Scope scope, unsigned budget) {
  scope.is_converged &= has_barriers_ && random_.percent(60);
  const Term limit = enter_loop(scope);
  Label *header = new_label(), *next = new_label(), *exit = new_label();
  const bool tests_first = random_.percent(40);
  jump(header);
  place_header(header, scope);
  const size_t dominating = e_.temporaries.size();
  if (!scope.is_converged) scope.targets.insert(scope.targets.end(), {exit, tests_first ? header : next});
  if (tests_first) {
    branch(count_iteration(limit), next, exit);
    place(next);
    statements(scope, budget + 1);
    jump(header);
  } else {
    statements(scope, budget + 1);
    jump(next);
    e_.temporaries.resize(dominating);
    place(next);
    branch(count_iteration(limit), header, exit);
  }
  finish_header(*header);
  e_.temporaries.resize(dominating);
  place(exit);
  e_.temporaries.push_back(e_.variables.back());
  e_.variables.pop_back();
}

// Parts that jump to each other at will and are entered anywhere: mostly an irreducible loop.
void Generator::tangled_loop(Scope scope, unsigned budget) {
  scope.is_converged = false;
  Label* exit = new_label();
  const Term limit = enter_loop(scope);
  std::vector<Label*> parts(random_.between(2, 4));
  for (Label*& part : parts) part = new_label();
  scope.targets.push_back(exit);
  scope.targets.insert(scope.targets.end(), parts.begin(), parts.end());
  branch_among({parts[0], random_.pick(parts)});
  const size_t dominating = e_.temporaries.size();
  for (size_t i = 0; i < parts.size(); ++i) {
    place_header(parts[i], scope);
    Label* body = new_label();
    branch(count_iteration(limit), body, exit);
    place(body);
    statements(scope, (budget + i + 1) / parts.size());
    branch_among({parts[(i + 1) % parts.size()], random_.pick(parts)});
    e_.temporaries.resize(dominating);
  }
  for (const Label* part : parts) finish_header(*part);
  place(exit);
}

// Blocks and phis.

std::string Generator::edge_to(Label* label) {
  label->edges.push_back({block_, e_.variables});
  label->edges.back().variables.resize(label->num_variables);
  return "label %" + label->name;
}

void Generator::branch(const Term& condition, Label* if_true, Label* if_false) {
  line(StrCat("br ", e_.typed(condition), ", ", edge_to(if_true), ", ", edge_to(if_false)));
  for (Label* label : {if_true, if_false}) label->is_divergent |= !condition.is_uniform;
}

void Generator::branch_among(const std::vector<Label*>& labels) {
  if (labels.size() == 2 && random_.percent(80)) return branch(condition(), labels[0], labels[1]);
  const Type type = random_.pick({kI32, kI32, kI8, kI64});
  const Term selector = e_.binary("and", e_.any(type, uniformly(), 1), e_.number(type, 7));
  std::string text = StrCat("switch ", e_.typed(selector), ", ", edge_to(labels[0]), " [");
  unsigned value = random_.below(2);
  for (size_t i = 1, end = labels.size() + random_.below(3); i < end; ++i, value += random_.pick({1u, 1u, 2u})) {
    text += StrCat(" ", e_.typed(e_.number(type, value)), ", ",
                   edge_to(i < labels.size() ? labels[i] : random_.pick(labels)));
  }
  line(text + " ]");
  for (Label* label : labels) label->is_divergent |= !selector.is_uniform;
}

std::string Generator::phi(const Label& label, size_t variable) const {
  std::string text = "phi " + e_.name(label.edges[0].variables[variable].type);
  for (const Label::Edge& edge : label.edges) {
    text += StrCat(&edge == label.edges.data() ? " [" : ", [", edge.variables[variable].text, ", %", edge.from, "]");
  }
  return text;
}

// For a label whose edges are all known.
void Generator::place(Label* label) {
  block_ = label->name;
  e_.lines.push_back(block_ + ":");
  e_.variables = label->edges[0].variables;
  for (size_t i = 0; i < e_.variables.size(); ++i) {
    Term& variable = e_.variables[i];
    bool differs = false, is_uniform = !label->is_divergent;
    for (const Label::Edge& edge : label->edges) {
      differs |= edge.variables[i].text != variable.text;
      is_uniform &= edge.variables[i].is_uniform;
    }
    if (differs) variable = {e_.emit(variable.type, phi(*label, i), {}).text, variable.type, is_uniform};
  }
}

void Generator::place_header(Label* label, const Scope& scope) {
  block_ = label->name;
  label->line = e_.lines.size();
  e_.lines.push_back(block_ + ":");
  e_.variables = label->edges[0].variables;
  label->phis.resize(e_.variables.size());
  for (size_t i = 0; i < e_.variables.size(); ++i) {
    if (i + 1 != e_.variables.size() && std::ranges::count(scope.assignable, i) == 0) continue;
    e_.variables[i].text = e_.fresh_name();
    label->phis[i] = e_.variables[i];
  }
}

void Generator::finish_header(const Label& label) {
  for (size_t i = 0; i < label.phis.size(); ++i) {
    if (!label.phis[i].text.empty()) e_.lines[label.line] += StrCat("\n  ", label.phis[i].text, " = ", phi(label, i));
  }
}

// Memory.

Term Generator::offset(const Term& pointer, const Term& index, unsigned stride) {
  const char* flags = random_.pick({"", "inbounds ", "inbounds ", "inbounds nuw "});
  return e_.emit(pointer.type, StrCat("getelementptr ", flags, "[", stride, " x i8], ", e_.typed({pointer, index})),
                 {pointer, index});
}

Term Generator::own_area() {
  Term area = random_.pick(own_areas_), other = random_.pick(own_areas_);
  if (random_.percent(80) || (area.type != other.type && !has_generic_pointers_)) return area;
  if (area.type != other.type || (has_generic_pointers_ && random_.percent(50))) {
    area = e_.cast("addrspacecast", area, Type::pointer(AddressSpace::Generic));
    other = e_.cast("addrspacecast", other, area.type);
  }
  return e_.select(condition(), area, other);
}

// A variable part and a constant one. The first may lead out of the area, if the second leads back.
Address Generator::address_in(Term area, unsigned size, unsigned least_alignment) {
  const unsigned natural = std::min(std::bit_ceil(size), kAreaAlignment);
  const unsigned alignment = std::max(least_alignment, random_.pick({natural, natural, natural, 4u, 2u, 1u}));
  unsigned steps = (kAreaBytes - size) / alignment;
  const unsigned detour = random_.percent(15) ? random_.pick({1u, 8u, 300u, 5000u, -1u, -70u}) : 0;
  if (random_.percent(55)) {
    const unsigned mask = std::bit_floor(random_.between(0, steps) + 1) - 1;
    const Type type = random_.pick({kI32, kI32, kI64});
    Term index = e_.binary("and", e_.any(type, uniformly(), 1), e_.number(type, mask));
    if (e_.variables.size() > stays_uniform_.size() && random_.percent(30)) {
      index = e_.binary("and", e_.convert(e_.variables.back(), type), e_.number(type, mask));
    }
    area = offset(area, index, alignment);
    steps -= mask;
  }
  if (detour != 0) area = offset(area, word(-detour), alignment);
  return {offset(area, word(random_.between(0, steps) + detour), alignment), alignment};
}

Type Generator::memory_type() {
  const Type type = e_.any_type();
  if (type.element_bits() % 8 == 0 && (!type.is_vector() || std::has_single_bit(type.element_bits()))) return type;
  return random_.pick({kI8, kI16, kI32, kI32, kI64});
}

Term Generator::load(Type type, const Address& address) {
  const std::string operands = StrCat(e_.name(type), ", ", e_.typed(address.pointer), ", align ", address.alignment);
  return e_.with_known_bits(
      e_.emit(type, (random_.percent(3) ? "load volatile " : "load ") + operands, {address.pointer}));
}

void Generator::store(const Term& value, const Address& address) {
  const std::string operands = e_.typed({e_.with_known_bits(value), address.pointer});
  line(StrCat(random_.percent(3) ? "store volatile " : "store ", operands, ", align ", address.alignment));
}

// Loads and stores near each other, which invite merging and must keep their order.
void Generator::access_run(const Scope& scope) {
  const bool reads_input = random_.percent(25);
  const Type type = memory_type();
  const unsigned size = type.bits() / 8, count = std::min(random_.pick({1u, 1u, 2u, 3u, 4u}), kAreaBytes / size);
  const Address first = address_in(reads_input ? input_ : own_area(), size * count);
  const unsigned store_percent = reads_input ? 0 : random_.pick({0u, 50u, 100u});
  for (unsigned i = 0; i < count; ++i) {
    const unsigned start = (random_.percent(80) ? i : random_.below(count)) * size;
    const Address address = {offset(first.pointer, word(start), 1), 1u << std::countr_zero(start | first.alignment)};
    if (random_.percent(store_percent)) {
      store(e_.any(type, uniformly(), 1), address);
    } else {
      const Term value = load(type, address);
      assign(scope, &value);
    }
  }
}

void Generator::transfer(const Term& to, const Term& from) {
  const unsigned size = random_.between(1, 40);
  const auto operand = [&](const Term& area) {
    const Address address = address_in(area, size);
    return StrCat(e_.name(area.type), " align ", address.alignment, " ", address.pointer.text);
  };
  const std::string destination = operand(to);
  const bool fills = random_.percent(35);
  const std::string source = fills ? e_.typed(e_.any(kI8, uniformly(), 1)) : operand(from);
  const Term length = random_.percent(60) ? word(size) : e_.binary("and", e_.any(kI32, uniformly(), 1), word(size));
  line(StrCat("call void @llvm.", fills ? "memset(" : "memmove(", destination, ", ", source, ", ", e_.typed(length),
              ", i1 false)"));
}

std::string Generator::ordering() {
  const std::string scope = random_.pick({" ", " syncscope(\"agent\") ", " syncscope(\"workgroup\") "});
  return scope + random_.pick({"monotonic", "monotonic", "acquire", "release", "seq_cst"});
}

void Generator::own_atomic(const Scope& scope) {
  const Type type = random_.pick({kI32, kI32, kI32, kI64, kI64, kI16, kI8});
  const unsigned size = type.bits() / 8;
  const Address address = address_in(own_area(), size, size);
  const Term value = e_.any(type, uniformly(), 1);
  Term old;
  if (random_.percent(25)) {
    const Term expected = random_.percent(60) ? load(type, address) : e_.any(type, false, 0);
    const std::string operands = e_.typed({address.pointer, expected, value});
    const Term pair = e_.emit(type, StrCat("cmpxchg ", operands, ordering(), " monotonic"), {item_});
    old = random_.percent(50) ? e_.field(pair, 0, type) : e_.field(pair, 1, kI1);
  } else {
    const std::string op(name_of(static_cast<ir::AtomicOp>(random_.below(static_cast<unsigned>(ir::AtomicOp::FAdd)))));
    old = e_.emit(type, StrCat("atomicrmw ", op, " ", e_.typed({address.pointer, value}), ordering()), {item_});
  }
  if (random_.percent(70)) assign(scope, &old);
}

void Generator::shared_atomic() {
  const unsigned op = random_.below(std::size(kCommutingAtomics));
  const Type type = random_.pick({kI32, kI64});
  const Term cell =
      offset({"%counters", Type::pointer(AddressSpace::Global)}, word(op * kCounterBytes + (type == kI32 ? 8 : 0)), 1);
  const Term value = e_.any(type, uniformly(), 1);
  e_.emit(type,
          StrCat("atomicrmw ", kCommutingAtomics[op], " ", e_.typed({cell, value}), " syncscope(\"agent\") monotonic"),
          {});
}

void Generator::barrier() {
  line("fence syncscope(\"workgroup\") release");
  line("call void @llvm.amdgcn.s.barrier()");
  line("fence syncscope(\"workgroup\") acquire");
}

// Reads what another work-item has written.
void Generator::exchange(const Scope& scope) {
  barrier();
  const Term other = e_.binary("urem", e_.any(kI32, uniformly(), 1), word(launch_.group_size));
  const Type type = memory_type();
  const Term area = random_.pick(group_areas_);
  const Term value = load(type, address_in(offset(area, other, kAreaBytes), type.bits() / 8));
  barrier();
  assign(scope, &value);
}

}  // namespace

Program generate(Random& random, bool has_generic_pointers) { return Generator(random, has_generic_pointers).run(); }

}  // namespace gcnisel::random_programs
