// Helper functions, and the ways to one: directly, through a pointer, and from the bottom of a recursion.
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "tools/random_programs/kernel_writer.h"

namespace gcnisel::random_programs {

using absl::StrCat;

// Writes statements into a function of their own, and calls it. It takes all that they can name, under the same names,
// and returns the variables.
void KernelWriter::outline(Scope scope, unsigned budget) {
  const std::vector<Term> before = e_.variables;
  std::vector<std::string> parameters, fields;
  for (const std::vector<Term>& terms : {before,
                                         e_.temporaries,
                                         group_values_,
                                         own_areas_,
                                         group_areas_,
                                         {item_, input_, table_, pointer_slot_, shared_cells_}}) {
    for (const Term& term : terms) {
      if (term.text.starts_with('%') && std::ranges::count(parameters, e_.typed(term)) == 0)
        parameters.push_back(e_.typed(term));
    }
  }
  std::vector<size_t> results = {kMaybePoison, kIsSet, kArea, kChecksum};
  results.insert(results.end(), scope.assignable.begin(), scope.assignable.end());
  for (size_t variable : results) fields.push_back(e_.name(before[variable].type));
  const std::string record = StrCat("{", absl::StrJoin(fields, ", "), "}");
  const Helper helper{record, StrCat("@helper", labels_.size()), absl::StrJoin(parameters, ", ")};

  std::vector<std::string> callers_lines = std::exchange(e_.lines, {});
  const std::string callers_block = std::exchange(block_, "entry");
  const size_t dominating = e_.temporaries.size();
  const std::vector<Label*> ends = {new_label(), new_label()};
  scope.targets = scope.is_converged ? std::vector<Label*>() : ends;
  statements(scope, budget + 1);
  jump(ends[0]);
  for (Label* end : ends) {
    if (end->edges.empty()) continue;
    place(end);
    std::string whole = "poison";
    for (size_t i = 0; i < results.size(); ++i) {
      whole =
          e_.emit({}, StrCat("insertvalue ", record, " ", whole, ", ", e_.typed(e_.variables[results[i]]), ", ", i), {})
              .text;
    }
    line(StrCat("ret ", record, " ", whole));
  }
  absl::StrAppend(&helpers_, "define internal ", helper.heading(helper.name), random_.percent(50) ? " noinline" : "",
                  e_.float_attributes(), " {\nentry:\n",
                  absl::StrJoin(std::exchange(e_.lines, std::move(callers_lines)), "\n"), "\n}\n");

  block_ = callers_block;
  e_.temporaries.resize(dominating);
  const std::vector<Term> after = std::exchange(e_.variables, before);
  const Term whole = call_helper(helper, scope.is_converged);
  for (size_t i = 0; i < results.size(); ++i) {
    const Term& inner = after[results[i]];
    e_.variables[results[i]] = e_.emit(inner.type, StrCat("extractvalue ", record, " ", whole.text, ", ", i), {inner});
  }
}

// Each level keeps its depth in an alloca of variable size across the deeper call, and counts on finding it there.
std::string KernelWriter::write_recursion(const Helper& helper) {
  const std::string name = helper.name + ".descend";
  absl::SubstituteAndAppend(&helpers_, R"(define internal $0 $1(i32 %depth, $2)$4 {
entry:
  %is_bottom = icmp eq i32 %depth, 0
  br i1 %is_bottom, label %bottom, label %deeper
bottom:
  %own = call $0 $3($2)
  ret $0 %own
deeper:
  %below = sub i32 %depth, 1
  %array = alloca i32, i32 %depth, align $5, addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %array, i32 %below
  store volatile i32 %below, ptr addrspace(5) %last
  %passed = call $0 $1(i32 %below, $2)
  %found = load volatile i32, ptr addrspace(5) %last
  %is_kept = icmp eq i32 %found, %below
  %result = select i1 %is_kept, $0 %passed, $0 zeroinitializer
  ret $0 %result
}
)",
                            helper.result, name, helper.parameters, helper.name, e_.float_attributes(),
                            random_.pick({4, 64}));
  return name;
}

// Where the group is together, all of it must take the same way, since the helper may hold a barrier.
Term KernelWriter::call_helper(const Helper& helper, bool is_converged) {
  if (random_.percent(50)) return e_.emit({}, "call " + helper.heading(helper.name), {});
  const std::string depth = is_converged ? "1" : e_.emit({}, "and i32 " + item_.text + ", 3", {}).text;
  const std::string descent =
      absl::Substitute("call $0 $1(i32 $2, $3)", helper.result, write_recursion(helper), depth, helper.parameters);
  if (random_.percent(50)) return e_.emit({}, descent, {});

  const std::string detour = helper.name + ".detour";
  absl::SubstituteAndAppend(&helpers_, "define internal $0$1 {\n  %r = call $2 $3.descend(i32 1, $4)\n  ret $2 %r\n}\n",
                            helper.heading(detour), e_.float_attributes(), helper.result, helper.name,
                            helper.parameters);
  const std::string is_direct = e_.emit({}, "icmp eq i32 " + depth + ", 2", {}).text;
  const Term callee = e_.emit({}, absl::Substitute("select i1 $0, ptr $1, ptr $2", is_direct, helper.name, detour), {});
  return e_.emit({}, "call " + helper.heading(callee.text), {});
}

}  // namespace gcnisel::random_programs
