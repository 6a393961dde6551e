// Compiles LLVM IR text to RV32IM assembly. docs/writing-a-target.md walks through it.
#include <iostream>
#include <string>
#include <utility>

#include "dag/combine/combiner.h"
#include "examples/riscv/assembly.h"
#include "examples/riscv/builder.h"
#include "examples/riscv/rewriter.h"
#include "examples/riscv/selector.h"
#include "ir/text/reader.h"
#include "isel/allocate/allocator.h"
#include "isel/passes/dead_code.h"
#include "isel/passes/fold_copies.h"
#include "tools/files.h"

namespace gcnisel::riscv {
namespace {

using isel::RegisterSet;

constexpr RegisterSet kCallerSaved = RegisterSet::range(5, 3) | RegisterSet::range(10, 8) | RegisterSet::range(28, 3);
constexpr RegisterSet kCalleeSaved = RegisterSet::range(8, 2) | RegisterSet::range(18, 10);

// The allocator takes a register that must be saved only when the cheap ones have run out.
constexpr isel::RegisterFile kRegisterFile{
    .bank = kIntegers, .usable = kCallerSaved | kCalleeSaved, .cheap = kCallerSaved};

// Each pass keeps its storage from one function to the next.
class Pipeline {
 public:
  absl::Status compile(const ir::Module& module, const ir::Function& function, std::string& out) {
    if (absl::Status status = preparer_.prepare(module, function, {}); !status.ok()) return status;
    if (absl::Status status = builder_.build(module, preparer_.result()); !status.ok()) return status;
    combiner_.run(graph_, rewriter_, dag::Stage::Combine);
    combiner_.run(graph_, rewriter_, dag::Stage::Legalize);
    combiner_.count_uses(graph_);

    if (const absl::Status status = selector_.run(code_); !status.ok()) {
      return module.error_at(function.signature, std::string(status.message()) +
                                                     "\nnote: the RISC-V example has no floats, fences, 64-bit "
                                                     "division, bit counts or bit reversal");
    }
    dead_code_.run(code_, kTarget);
    copies_.run(code_, kTarget);
    liveness_.compute(code_, kIntegers, kTarget.banks[kIntegers].edges);
    const absl::StatusOr<isel::Allocation> allocation = allocator_.run(code_, kTarget, liveness_, kRegisterFile);
    if (!allocation.ok()) return allocation.status();

    const Frame frame{builder_.alloca_bytes(), allocation->spill_slots, allocation->used & kCalleeSaved};
    print_function(module, function.signature, code_, frame, out);
    return absl::OkStatus();
  }

 private:
  ir::Preparer preparer_;
  dag::Graph graph_;
  Rewriter rewriter_{graph_};
  Builder builder_{graph_, rewriter_};
  dag::Combiner combiner_;
  Selector selector_{graph_};
  machine::Function code_;
  isel::DeadCodeRemover dead_code_;
  isel::CopyFolder copies_;
  isel::Liveness liveness_;
  isel::Allocator allocator_;
};

absl::Status compile_file(const std::string& path) {
  if (absl::Status status = tools::enter_users_directory(); !status.ok()) return status;
  absl::StatusOr<std::string> text = tools::read_file(path);
  if (!text.ok()) return text.status();
  const absl::StatusOr<ir::Module> module = ir::read_module({path, *std::move(text)});
  if (!module.ok()) return module.status();

  std::string out;
  Pipeline pipeline;
  for (const ir::Function& function : module->functions) {
    if (!ir::is_emitted(function)) continue;
    if (absl::Status status = pipeline.compile(*module, function, out); !status.ok()) return status;
  }
  for (const ir::Global& variable : module->globals) {
    if (!variable.is_declaration) print_variable(*module, variable, out);
  }
  return tools::write_file("-", out);
}

}  // namespace
}  // namespace gcnisel::riscv

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: " << argv[0] << " FILE.ll\n";
    return 2;
  }
  const absl::Status status = gcnisel::riscv::compile_file(argv[1]);
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
