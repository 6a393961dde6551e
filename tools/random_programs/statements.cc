// Assignments and control flow.
#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/random_programs/kernel_writer.h"

namespace gcnisel::random_programs {

using absl::StrCat;
using ir::AddressSpace;
using ir::kI1, ir::kI8, ir::kI16, ir::kI32, ir::kI64;

void KernelWriter::statements(const Scope& scope, unsigned budget) {
  while (budget != 0) {
    --budget;
    if (random_.percent(call_percent_)) {
      const unsigned inner = random_.below(std::min(budget, 8u) + 1);
      outline(scope, inner);
      budget -= inner;
      continue;
    }
    if (!random_.percent(control_percent_)) {
      simple_statement(scope);
      continue;
    }
    const unsigned choice = random_.below(100), inner = random_.below(budget + 1);
    if (choice < (counters_.empty() ? 4 : 35)) {
      jump_away(scope);
      continue;
    }
    if (choice < 65 || counters_.size() == kMaxLoopDepth) {
      if (random_.percent(10)) pick_by_switch(scope);
      conditional(scope, inner);
    } else if (choice < 86) {
      counted_loop(scope, inner);
    } else {
      tangled_loop(scope, inner);
    }
    budget -= inner;
    // At the start of a block, this needs wait states for what the blocks before it wrote.
    if (scope.is_converged && random_.percent(2 * lanes_percent_)) cross_lanes(scope);
  }
}

void KernelWriter::simple_statement(const Scope& scope) {
  if (random_.percent(hidden_percent_)) return use_hidden_variables(scope);
  if (scope.is_converged && random_.percent(lanes_percent_)) return cross_lanes(scope);
  if (!random_.percent(memory_percent_)) return assign(scope);
  const unsigned choice = random_.below(100);
  if (choice < 30 && has_barriers_ && scope.is_converged) return exchange(scope);
  if (choice < 58) return access_run(scope);
  if (choice < 64) return buffer_run(scope);
  if (choice < 67) return masked_access(scope);
  if (choice < 72) return compare_pointers(scope);
  if (choice < 83) return own_atomic(scope);
  if (choice < 87) return float_atomic(scope);
  if (choice < 94) return shared_atomic();
  const Term to = own_area();
  transfer(to, random_.percent(30) ? input_ : own_area());
}

// Most assignments keep something of the old value, so that few are dead.
void KernelWriter::assign(const Scope& scope, const Term* source) {
  const size_t index = random_.pick(scope.assignable);
  const Term old = e_.variables[index];
  if (source != nullptr) e_.temporaries.push_back(*source);
  if (source == nullptr && random_.percent(10)) {
    if (random_.percent(30)) e_.variables[index] = e_.constant(old.type);
    // In a loop, this makes phis that feed each other.
    for (const size_t other : scope.assignable) {
      if (e_.variables[other].type == old.type && random_.percent(50))
        std::swap(e_.variables[index], e_.variables[other]);
    }
    return;
  }
  const size_t known = e_.temporaries.size();
  Term value = source != nullptr ? e_.convert(*source, old.type) : e_.any(old.type, stays_uniform_[index], depth_);
  if (random_.percent(70))
    value = e_.binary(old.type.is_float() ? "fadd" : random_.pick({"add", "xor", "sub"}), old, value);
  e_.variables[index] = value;
  for (size_t i = known; i < e_.temporaries.size(); ++i) {
    if (random_.percent(checksum_percent_)) add_to_checksum(e_.temporaries[i]);
  }
}

// A wrong value is often lost in a comparison or a mask before it reaches a variable.
void KernelWriter::add_to_checksum(const Term& value) {
  const Term known = e_.canonical(value);
  const unsigned words = (value.type.element_bits() + 31) / 32;
  const Term bits = e_.cast("bitcast", known, value.type.as_integer());
  const Term wide = e_.cast("zext", bits, value.type.with_element(Type::integer(32 * words)));
  const Term parts = e_.cast("bitcast", wide, Type::vector(kI32, words * value.type.lanes()));
  const Term sum = e_.call("vector.reduce.add", kI32, {parts});
  e_.variables[kChecksum] = e_.binary("add", e_.binary("mul", e_.variables[kChecksum], word(3)), sum);
}

void KernelWriter::use_hidden_variables(const Scope& scope) {
  const unsigned choice = random_.below(100);
  const Type type = e_.variables[kMaybePoison].type, pointer = e_.variables[kArea].type;
  if (choice < 45) {
    const bool sets = choice < 35;
    e_.variables[kMaybePoison] = sets ? e_.any(type, uniformly(), 1) : Term{"poison", type};
    e_.variables[kIsSet] = e_.number(kI1, sets);
  } else if (choice < 80 || own_areas_.empty()) {
    const Term derived = e_.binary(type.is_float() ? "fmul" : "xor", e_.variables[kMaybePoison], e_.constant(type));
    const Term value = e_.select(e_.variables[kIsSet], derived, e_.any(type, uniformly(), 0));
    assign(scope, &value);
  } else if (const Term area = random_.pick(own_areas_);
             area.type == pointer || pointer.address_space() == AddressSpace::Generic) {
    e_.variables[kArea] = e_.cast("addrspacecast", area, pointer);
  }
}

Term KernelWriter::condition(bool must_be_uniform) {
  if (!must_be_uniform) {
    const bool uniform = uniformly();
    return e_.any(kI1, uniform, random_.pick({0u, 1u, 1u, 2u}));
  }
  const Term value = random_.pick(group_values_);
  return e_.compare("ne", e_.binary("and", value, e_.number(value.type, random_.between(1, 3))),
                    e_.number(value.type, 0));
}

// A switch whose cases do next to nothing, so that it can become selects.
void KernelWriter::pick_by_switch(const Scope& scope) {
  Label* join = new_label();
  std::vector<Label*> arms(random_.between(2, 8));
  for (Label*& arm : arms) arm = new_label();
  if (random_.percent(30)) arms.insert(arms.begin() + random_.below(arms.size()), join);
  const size_t index = random_.pick(scope.assignable);
  branch_among(arms);
  join->is_divergent = arms[0]->is_divergent;
  const size_t dominating = e_.temporaries.size();
  for (Label* arm : arms) {
    if (arm == join) continue;
    place(arm);
    const Term old = e_.variables[index], constant = e_.constant(old.type);
    e_.variables[index] =
        random_.percent(50) ? constant : e_.binary(old.type.is_float() ? "fadd" : "xor", old, constant);
    jump(join);
    e_.temporaries.resize(dominating);
  }
  place(join);
}

// An if, or a switch whose cases may fall through.
void KernelWriter::conditional(Scope scope, unsigned budget) {
  Label* join = new_label();
  std::vector<Label*> arms(random_.pick({1u, 1u, 1u, 2u, 2u, 2u, 3u, 5u}));
  for (Label*& arm : arms) arm = new_label();
  scope.is_converged &= arms.size() <= 2 && random_.percent(40);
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
void KernelWriter::jump_away(const Scope& scope) {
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

// Adds the loop's counter as the last variable.
void KernelWriter::enter_loop(Scope& scope) {
  const size_t kept = random_.pick(scope.assignable);
  std::erase_if(scope.assignable, [&](size_t index) { return index != kept && random_.percent(30); });
  const Type type = random_.pick({kI32, kI32, kI32, kI64, kI16, kI8});
  Counter counter{e_.variables.size()};
  if (random_.percent(50)) {
    counter.step = random_.pick({1, 1, 2, 3, -1, -1, -2});
    counter.start = random_.between(20, 100);
  }
  counter.predicate =
      counter.step > 0 ? random_.pick({"ult", "slt", "ule", "ne"}) : random_.pick({"ugt", "sgt", "sge", "ne"});
  if (random_.percent(20)) {  // It may wrap.
    const uint64_t edge = uint64_t{random_.below(2)} << (type.bits() - 1);
    counter.start = static_cast<int64_t>(edge + random_.below(9) - 4);
    counter.predicate = "ne";
  }
  Term trips = e_.number(type, random_.between(1, kMaxIterations - 2));
  if (random_.percent(65)) {
    const Term value =
        scope.is_converged ? e_.convert(random_.pick(group_values_), type) : e_.any(type, uniformly(), 1);
    trips = e_.binary("add", e_.binary("and", value, e_.number(type, 3)), e_.number(type, 1));
  }
  counter.limit =
      e_.binary("add", e_.binary("mul", trips, e_.number(type, counter.step)), e_.number(type, counter.start));
  e_.variables.push_back(e_.number(type, counter.start));
  counters_.push_back(counter);
}

// Gives whether to go on.
Term KernelWriter::count_iteration() {
  const Counter& counter = counters_.back();
  Term& value = e_.variables[counter.variable];
  value = e_.binary(random_.pick({"add", "add nsw", "add nuw nsw"}), value, e_.number(value.type, counter.step));
  return e_.compare(counter.predicate, value, counter.limit);
}

void KernelWriter::counted_loop(Scope scope, unsigned budget) {
  scope.is_converged &= random_.percent(60);
  enter_loop(scope);
  Label *header = new_label(), *next = new_label(), *exit = new_label();
  const bool tests_first = random_.percent(40);
  jump(header);
  place_header(header, scope);
  const size_t dominating = e_.temporaries.size();
  if (!scope.is_converged) scope.targets.insert(scope.targets.end(), {exit, tests_first ? header : next});
  if (tests_first) {
    branch(count_iteration(), next, exit);
    place(next);
    statements(scope, budget + 1);
    jump(header);
  } else {
    statements(scope, budget + 1);
    jump(next);
    e_.temporaries.resize(dominating);
    place(next);
    branch(count_iteration(), header, exit);
  }
  finish_header(*header);
  e_.temporaries.resize(dominating);
  place(exit);
  e_.temporaries.push_back(e_.variables.back());
  e_.variables.pop_back();
  counters_.pop_back();
}

// Parts that jump to each other at will and are entered anywhere: mostly an irreducible loop.
void KernelWriter::tangled_loop(Scope scope, unsigned budget) {
  scope.is_converged = false;
  Label* exit = new_label();
  enter_loop(scope);
  std::vector<Label*> parts(random_.between(2, 4));
  for (Label*& part : parts) part = new_label();
  scope.targets.push_back(exit);
  scope.targets.insert(scope.targets.end(), parts.begin(), parts.end());
  branch_among({parts[0], random_.pick(parts)});
  const size_t dominating = e_.temporaries.size();
  for (size_t i = 0; i < parts.size(); ++i) {
    place_header(parts[i], scope);
    Label* body = new_label();
    branch(count_iteration(), body, exit);
    place(body);
    statements(scope, (budget + i + 1) / parts.size());
    branch_among({parts[(i + 1) % parts.size()], random_.pick(parts)});
    e_.temporaries.resize(dominating);
  }
  for (const Label* part : parts) finish_header(*part);
  counters_.pop_back();
  place(exit);
}

}  // namespace gcnisel::random_programs
