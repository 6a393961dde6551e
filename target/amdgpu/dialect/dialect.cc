#include "target/amdgpu/dialect/dialect.h"

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/import/importer.h"
#include "target/amdgpu/assembler/constraints.h"
#include "target/amdgpu/intrinsics/intrinsics.h"

namespace gcnisel::amdgpu {
namespace {

using enum ir::Place;
using ir::FunctionAttributes;
using ir::Importer;
using ir::PrintedSubject;
using ir::Statement;
using ir::Subject;
using Texts = ir::Notion::Texts;

// A row for a string attribute that only concerns the function's attributes.
template <typename Read, typename Print>
void add_string(ir::Notions& table, std::string_view name, Read read, Print print) {
  table.used(
      FunctionString, name,
      [read](const Statement& statement, const Subject& subject, Importer&) {
        return read(statement.value.text, subject.function->attributes);
      },
      [print](const PrintedSubject& subject) {
        const std::optional<std::string> text = print(subject.function->attributes);
        return text ? Texts{*text} : Texts();
      });
}

std::optional<std::string> text_if(bool is_needed, std::string text) {
  return is_needed ? std::optional(std::move(text)) : std::nullopt;
}

void add_conventions(ir::Notions& table) {
  table.used(FunctionWord, "amdgpu_kernel",
             [](const Statement&, const Subject& subject, Importer&) { return subject.function->is_kernel = true; });
  table.refused(FunctionWord,
                {"amdgpu_cs", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve", "amdgpu_es", "amdgpu_gfx",
                 "amdgpu_gfx_whole_wave", "amdgpu_gs", "amdgpu_hs", "amdgpu_ls", "amdgpu_ps", "amdgpu_vs"},
                "help: it is a calling convention for graphics; a kernel is 'amdgpu_kernel'");
}

// What the runtime is told about a kernel.
void add_launch_attributes(ir::Notions& table) {
  add_string(
      table, "amdgpu-flat-work-group-size",
      [](std::string_view text, FunctionAttributes& attributes) {
        uint32_t& least = attributes.min_work_group_size;
        uint32_t& most = attributes.max_work_group_size;
        return ir::read_numbers(text, {&least, &most}) && least >= 1 && least <= most && most <= ir::kLargestWorkGroup;
      },
      [](const FunctionAttributes& attributes) {
        return text_if(attributes.min_work_group_size != 1 || attributes.max_work_group_size != ir::kLargestWorkGroup,
                       absl::StrCat(attributes.min_work_group_size, ",", attributes.max_work_group_size));
      });
  add_string(
      table, "amdgpu-max-num-workgroups",
      [](std::string_view text, FunctionAttributes& attributes) {
        auto& [x, y, z] = attributes.max_work_groups;
        return ir::read_numbers(text, {&x, &y, &z});
      },
      [](const FunctionAttributes& attributes) {
        return text_if(attributes.max_work_groups != FunctionAttributes().max_work_groups,
                       absl::StrJoin(attributes.max_work_groups, ","));
      });
  add_string(
      table, "amdgpu-implicitarg-num-bytes",
      [](std::string_view text, FunctionAttributes& attributes) {
        return ir::read_numbers(text, {&attributes.implicit_argument_bytes.emplace()});
      },
      [](const FunctionAttributes& attributes) {
        const std::optional<uint32_t> bytes = attributes.implicit_argument_bytes;
        return text_if(bytes.has_value(), absl::StrCat(bytes.value_or(0)));
      });
  // The second number is only a limit for what LLVM may add.
  add_string(
      table, "amdgpu-lds-size",
      [](std::string_view text, FunctionAttributes& attributes) {
        uint32_t limit = 0;
        return ir::read_numbers(text, {&attributes.reserved_group_bytes, &limit});
      },
      [](const FunctionAttributes& attributes) {
        return text_if(attributes.reserved_group_bytes != 0, absl::StrCat(attributes.reserved_group_bytes));
      });
  const auto add_role = [&](std::string_view name, ir::KernelRole role) {
    add_string(
        table, name,
        [role](std::string_view, FunctionAttributes& attributes) {
          attributes.role = role;
          return true;
        },
        [role](const FunctionAttributes& attributes) { return text_if(attributes.role == role, ""); });
  };
  add_role("device-init", ir::KernelRole::Initializer);
  add_role("device-fini", ir::KernelRole::Finalizer);

  // Promises that an input is not needed. We see for ourselves what the code reads.
  table.harmless(FunctionString,
                 {"amdgpu-no-cluster-id-x",       "amdgpu-no-cluster-id-y",      "amdgpu-no-cluster-id-z",
                  "amdgpu-no-completion-action",  "amdgpu-no-default-queue",     "amdgpu-no-dispatch-id",
                  "amdgpu-no-dispatch-ptr",       "amdgpu-no-flat-scratch-init", "amdgpu-no-heap-ptr",
                  "amdgpu-no-hostcall-ptr",       "amdgpu-no-implicitarg-ptr",   "amdgpu-no-lds-kernel-id",
                  "amdgpu-no-multigrid-sync-arg", "amdgpu-no-queue-ptr",         "amdgpu-no-workgroup-id-x",
                  "amdgpu-no-workgroup-id-y",     "amdgpu-no-workgroup-id-z",    "amdgpu-no-workitem-id-x",
                  "amdgpu-no-workitem-id-y",      "amdgpu-no-workitem-id-z"});
  table.refused(ParameterString, {"amdgpu-hidden-argument"},
                "help: read hidden arguments through llvm.amdgcn.implicitarg.ptr");
}

void add_code_attributes(ir::Notions& table) {
  add_string(
      table, "amdgpu-waves-per-eu",
      [](std::string_view text, FunctionAttributes& attributes) {
        return ir::read_numbers(text, {&attributes.min_waves_per_eu, &attributes.max_waves_per_eu});
      },
      [](const FunctionAttributes& attributes) {
        const uint32_t least = attributes.min_waves_per_eu, most = attributes.max_waves_per_eu;
        return text_if(least != 0, absl::StrCat(least, most != 0 ? absl::StrCat(",", most) : ""));
      });
  add_string(
      table, "amdgpu-agpr-alloc",
      [](std::string_view text, FunctionAttributes& attributes) {
        auto& [least, most] = attributes.accumulators.emplace(std::array{0u, UINT32_MAX});
        return ir::read_numbers(text, {&least, &most});
      },
      [](const FunctionAttributes& attributes) {
        const auto [least, most] = attributes.accumulators.value_or(std::array{0u, 0u});
        return text_if(attributes.accumulators.has_value(),
                       absl::StrCat(least, most != UINT32_MAX ? absl::StrCat(",", most) : ""));
      });
  table.function_number("amdgpu-num-vgpr", &FunctionAttributes::max_vector_registers);
  table.function_number("amdgpu-num-sgpr", &FunctionAttributes::max_scalar_registers);
  table.used(FunctionString, "amdgpu-unsafe-fp-atomics",
             [](const Statement& statement, const Subject& subject, Importer&) {
               subject.function->attributes.has_unsafe_float_atomics = statement.value.text == "true";
               return true;
             });
  for (const auto& [name, mode] : {std::pair{"amdgpu-ieee", &FunctionAttributes::heeds_signaling_nans},
                                   {"amdgpu-dx10-clamp", &FunctionAttributes::clamps_nan_to_zero}}) {
    add_string(
        table, name,
        [field = mode](std::string_view text, FunctionAttributes& attributes) {
          attributes.*field = text == "true";
          return text == "true" || text == "false";
        },
        [field = mode](const FunctionAttributes& attributes) { return text_if(!(attributes.*field), "false"); });
  }

  // Tuning of LLVM's own passes.
  table.harmless(FunctionString,
                 {"amdgpu-hard-clause-length-limit", "amdgpu-max-memory-clause", "amdgpu-max-memory-cluster-dwords",
                  "amdgpu-memory-bound", "amdgpu-no-agpr", "amdgpu-nsa-threshold", "amdgpu-post-ra-direction",
                  "amdgpu-prealloc-sgpr-spill-vgprs", "amdgpu-promote-alloca-to-vector-max-regs",
                  "amdgpu-promote-alloca-to-vector-vgpr-ratio", "amdgpu-sched-strategy", "amdgpu-unroll-threshold",
                  "amdgpu-wave-limiter", "amdgpu-wave-priority-threshold"});
  // These concern only what is refused where it is used: shaders, GDS, clusters, and LLVM's table of LDS addresses.
  table.harmless(FunctionString, {"amdgpu-cluster-dims", "amdgpu-color-export", "amdgpu-depth-export",
                                  "amdgpu-gds-size", "amdgpu-git-ptr-high", "amdgpu-ps-wqm-outputs"});
  table.harmless(FunctionMetadata, {"llvm.amdgcn.lds.kernel.id"});
  table.refused(FunctionString, {"amdgpu-32bit-address-high-bits", "amdgpu-dynamic-vgpr-block-size"});
}

void add_instruction_metadata(ir::Notions& table) {
  table.access_flag("amdgpu.noclobber", ir::kNoClobber);
  table.access_flag("amdgpu.no.fine.grained.memory", ir::kCoarseGrained);
  table.access_flag("amdgpu.no.remote.memory", ir::kNotRemote);
  table.access_flag("amdgpu.ignore.denormal.mode", ir::kIgnoreDenormals);
  table.harmless(InstructionMetadata, {"amdgpu.last.use", "amdgpu.uniform"});
}

// The value is 100 times the version.
bool use_code_object_version(const Statement& statement, const Subject&, Importer& importer) {
  const uint64_t value = statement.value.bits;
  if (value != 400 && value != 500 && value != 600) {
    return importer.fail(
        statement.value.location,
        "this code object version is not supported\nhelp: compile with -mcode-object-version=4, 5 or 6");
  }
  importer.module().code_object_version = static_cast<unsigned>(value / 100);
  return true;
}

void add_module_rows(ir::Notions& table) {
  table.used(ModuleFlag, "amdhsa_code_object_version", use_code_object_version, [](const PrintedSubject& subject) {
    const unsigned version = subject.module.code_object_version;
    return version == 0 ? Texts() : Texts{absl::StrCat("i32 ", 100 * version)};
  });
  table.used(ModuleFlag, "amdgpu_code_object_version", use_code_object_version);  // Its name up to LLVM 18.
  // The code shows which hidden argument its printf reads. PAL's metadata counts only with PAL's triple.
  table.harmless(ModuleFlag, {"amdgpu_hostcall", "amdgpu_printf_kind"});
  table.harmless(NamedMetadata, {"amdgpu.pal.metadata", "amdgpu.pal.metadata.msgpack"});
}

// (address, value) or (address, value, ordering, scope, is volatile). These always meant the hardware's instruction, so
// they make the promises under which it may be used.
template <ir::AtomicOp kOp>
ir::ValueId retired_atomic(const ir::Call& call, Importer& importer) {
  ir::Builder& builder = importer.builder();
  const ir::Type stated = call.result.type;
  const bool holds_bfloats = kOp == ir::AtomicOp::FAdd && stated.is_vector() && stated.element() == ir::kI16;
  const ir::Type type = holds_bfloats ? stated.with_element(ir::kBF16) : stated;
  ir::Access access = builder.natural_access(type);
  access.ordering = ir::Ordering::SeqCst;
  access.scope = ir::Scope::Agent;
  access.flags = ir::kCoarseGrained | ir::kNotPrivate;
  if (kOp == ir::AtomicOp::FAdd && type == ir::kF32) access.flags |= ir::kIgnoreDenormals;
  if (call.arguments.size() > 4 && !importer.function().is_constant_equal(call.argument(4), 0)) {
    access.flags |= ir::kVolatile;
  }
  if (!holds_bfloats) return builder.atomic_rmw(kOp, call.argument(0), call.argument(1), access);
  const ir::ValueId value = builder.cast(ir::Op::Bitcast, call.argument(1), type);
  return builder.cast(ir::Op::Bitcast, builder.atomic_rmw(kOp, call.argument(0), value, access), stated);
}

constexpr auto kSubstitutes = std::to_array<ir::Substitute>({
    {"llvm.amdgcn.atomic.dec", retired_atomic<ir::AtomicOp::UDecWrap>},
    {"llvm.amdgcn.atomic.inc", retired_atomic<ir::AtomicOp::UIncWrap>},
    {"llvm.amdgcn.ds.fadd", retired_atomic<ir::AtomicOp::FAdd>},
    {"llvm.amdgcn.ds.fmax", retired_atomic<ir::AtomicOp::FMax>},
    {"llvm.amdgcn.ds.fmin", retired_atomic<ir::AtomicOp::FMin>},
    {"llvm.amdgcn.flat.atomic.fadd", retired_atomic<ir::AtomicOp::FAdd>},
    {"llvm.amdgcn.flat.atomic.fmax", retired_atomic<ir::AtomicOp::FMax>},
    {"llvm.amdgcn.flat.atomic.fmin", retired_atomic<ir::AtomicOp::FMin>},
    {"llvm.amdgcn.global.atomic.fadd", retired_atomic<ir::AtomicOp::FAdd>},
    {"llvm.amdgcn.global.atomic.fmax", retired_atomic<ir::AtomicOp::FMax>},
    {"llvm.amdgcn.global.atomic.fmin", retired_atomic<ir::AtomicOp::FMin>},
    // Prefetches, which change no value.
    {"llvm.amdgcn.s.buffer.prefetch.data"},
    {"llvm.amdgcn.s.prefetch.data"},
});

ir::Dialect make_dialect() {
  ir::Dialect dialect;
  dialect.triple = "amdgcn-amd-amdhsa";
  dialect.kernel_convention = "amdgpu_kernel";
  dialect.kernel_convention_number = 91;
  dialect.initializer_name = "amdgcn.device.init";
  dialect.finalizer_name = "amdgcn.device.fini";
  dialect.float_mode_writers = {"llvm.amdgcn.s.setreg", "llvm.set.fpenv", "llvm.set.rounding"};
  dialect.printf_advice = "\nhelp: run opt -passes=amdgpu-printf-runtime-binding";
  dialect.intrinsics = &intrinsics();
  dialect.substitutes.insert(dialect.substitutes.end(), kSubstitutes.begin(), kSubstitutes.end());
  dialect.refused_intrinsics = {
      {"llvm.amdgcn.image.", "images are not supported\nhelp: read the pixels from a buffer"}};
  dialect.identity_constraints = "=v,0";
  dialect.assembly_is_uniform = has_uniform_outputs;
  add_conventions(dialect.notions);
  add_launch_attributes(dialect.notions);
  add_code_attributes(dialect.notions);
  add_instruction_metadata(dialect.notions);
  add_module_rows(dialect.notions);
  return dialect;
}

}  // namespace

const ir::Dialect& dialect() {
  static const ir::Dialect dialect = make_dialect();
  return dialect;
}

}  // namespace gcnisel::amdgpu
