#include "target/amdgpu/pipeline.h"

#include <algorithm>

#include "target/amdgpu/machine_text.h"
#include "target/amdgpu/passes/expand_addresses.h"
#include "target/amdgpu/passes/relax_branches.h"
#include "target/amdgpu/passes/shrink_encodings.h"
#include "target/amdgpu/passes/waits/break_clauses.h"
#include "target/amdgpu/passes/waits/nops.h"

namespace gcnisel::amdgpu {

using machine::Stage;

struct Pipeline::Job {
  machine::Function& function;
  FunctionInfo& info;
  bool is_kernel;
  std::span<const ir::Global> globals;
};

struct Pipeline::MachinePass {
  std::string_view name;
  Stage needs;
  Stage gives;
  void (*run)(Pipeline& p, Job& job);
};

std::span<const Pipeline::MachinePass> Pipeline::machine_passes() {
  using enum Stage;
  // clang-format off
  static constexpr MachinePass kPasses[] = {
      {"expand-addresses",   Final, Final, [](Pipeline&, Job& j) { expand_addresses(j.function, j.globals); }},
      {"shrink-encodings",   Final, Final, [](Pipeline& p, Job& j) { shrink_encodings(j.function, p.gpu_); }},
      {"insert-waits",       Final, Final, [](Pipeline& p, Job& j) { p.waits_.run(j.function, j.is_kernel); }},
      {"insert-wait-states", Final, Final, [](Pipeline& p, Job& j) { p.wait_states_.run(j.function); }},
      {"break-clauses",      Final, Final, [](Pipeline& p, Job& j) { break_clauses(j.function, p.gpu_); }},
      {"merge-nops",         Final, Final, [](Pipeline&, Job& j) { merge_nops(j.function); }},
      {"relax-branches",     Final, Final, [](Pipeline& p, Job& j) { relax_branches(j.function, j.info, p.gpu_); }},
  };
  // clang-format on
  return kPasses;
}

absl::Status Pipeline::run(const ir::Module& module, const ir::PreparedFunction& prepared, machine::Function& function,
                           FunctionInfo& info, PassObserver* observer) {
  const ir::Signature& signature = prepared.function.signature;
  if (function.num_blocks() == 0) return module.error_at(signature, "there is no selector yet");
  Job job{function, info, signature.is_kernel, module.globals};
  return run_machine_passes(job, observer);
}

absl::Status Pipeline::run_machine_passes(Job& job, PassObserver* observer) {
  for (const MachinePass& pass : machine_passes()) {
    pass.run(*this, job);
    if (observer == nullptr) continue;
    absl::Status status = observer->after_pass(
        pass.name, [&] { return print_machine_function(job.function, gpu_); },
        [&] { return verify_machine_function(job.function, pass.gives, gpu_); });
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status Pipeline::run_pass(std::string_view name, bool is_kernel, machine::Function& function,
                                FunctionInfo& info) {
  const auto pass = std::ranges::find(machine_passes(), name, &MachinePass::name);
  if (pass == machine_passes().end()) return absl::InvalidArgumentError("there is no such machine pass");
  if (absl::Status status = verify_machine_function(function, pass->needs, gpu_); !status.ok()) return status;
  Job job{function, info, is_kernel, {}};
  pass->run(*this, job);
  return verify_machine_function(function, pass->gives, gpu_);
}

std::vector<std::string_view> Pipeline::machine_pass_names() {
  std::vector<std::string_view> names;
  for (const MachinePass& pass : machine_passes()) names.push_back(pass.name);
  return names;
}

std::vector<std::string_view> Pipeline::pass_names() { return machine_pass_names(); }

ir::NativeAtomics native_atomics(const Gpu& /*gpu*/) {
  using enum ir::AtomicOp;
  ir::NativeAtomics atomics;
  for (const ir::AtomicOp op : {Xchg, Add, Sub, And, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap}) {
    for (const auto space : {ir::AddressSpace::Generic, ir::AddressSpace::Global, ir::AddressSpace::Local}) {
      atomics.allow(op, ir::kI32, space);
      atomics.allow(op, ir::kI64, space);
    }
  }
  return atomics;
}

}  // namespace gcnisel::amdgpu
