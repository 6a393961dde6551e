// The ways to a helper function: directly, through a pointer, and from the bottom of a recursion.
#include "absl/strings/substitute.h"
#include "tools/random_programs/kernel_writer.h"

namespace gcnisel::random_programs {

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
