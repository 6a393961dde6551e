// Inline assembly is assembled here, where its constants are known. The DAG only carries its operands. The
// intrinsics that are simplest as assembly text are lowered here too.
#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/assembler/statement.h"
#include "target/amdgpu/lower/builder.h"

namespace gcnisel::amdgpu {
namespace {

unsigned words_in_registers(ir::Type type) { return type.is_aggregate() ? 0 : (type.bits() + 31) / 32; }

dag::Op output_node_for(machine::Bank bank) {
  return bank == kScalar   ? node::AssemblyScalarOutput
         : bank == kVector ? node::AssemblyOutput
                           : node::AssemblyAccumulatorOutput;
}

}  // namespace

AssemblyInput Builder::assembly_input(ir::ValueId value) {
  const ir::Type type = function().type_of(value);
  AssemblyInput input{words_in_registers(type)};
  if (type.is_aggregate()) return input;
  const dag::Words words = integers_.to_words(scalars(value));
  input.is_divergent = std::ranges::any_of(words, [&](NodeId word) { return dag_.is_divergent(word); });
  if (type.bits() > 64) return input;
  const dag::Node& whole = graph_[dag_.join(words)];
  if (!whole.is_constant()) return input;
  const bool has_equal_halves =
      type.bits() == 32 && type.lanes() == 2 && (whole.payload >> 16 & 0xffff) == (whole.payload & 0xffff);
  input.constant_bits = has_equal_halves ? 16 : type.bits();
  input.constant = type == ir::kI1 ? whole.payload & 1 : ir::sign_extend(whole.payload, input.constant_bits);
  return input;
}

absl::Status Builder::add_assembly(ir::ValueId call, std::string_view text, std::string_view constraints,
                                   std::span<const ir::ValueId> arguments) {
  const ir::Type result = function().type_of(call);
  std::vector<ir::Type> outputs;
  if (result.kind() == ir::TypeKind::Struct) {
    for (uint64_t i = 0; i < types().num_members(result); ++i) outputs.push_back(types().member(result, i));
  } else if (!result.is_void()) {
    outputs.push_back(result);
  }
  std::vector<unsigned> output_words(outputs.size());
  std::ranges::transform(outputs, output_words.begin(), words_in_registers);
  std::vector<AssemblyInput> inputs(arguments.size());
  std::ranges::transform(arguments, inputs.begin(), [&](ir::ValueId argument) { return assembly_input(argument); });

  absl::StatusOr<AssemblyStatement> statement = assemble_statement(text, constraints, output_words, inputs, subtarget_);
  if (!statement.ok()) return statement.status();
  const auto is_lane_mask = [&](ir::Type type, size_t number) {
    return type == ir::kI1 && statement->lies_in_vcc[number];
  };
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (statement->inputs[i].is_none()) continue;
    const NodeId value = is_lane_mask(function().type_of(arguments[i]), outputs.size() + i)
                             ? dag_.make(node::Ballot, dag::Type::I32, {scalars(arguments[i])[0].low})
                             : dag_.join(integers_.to_words(scalars(arguments[i])));
    dag_.make(dag::make_node(node::AssemblyInput, dag::Type::Chain, {value}, 0, i));
  }
  dag_.make(dag::make_node(node::Assembly, dag::Type::Chain, {}, 0, info_->assembly.size()));
  dag::Scalars results;
  for (size_t i = 0; i < outputs.size(); ++i) {
    dag::Node node =
        dag::make_node(output_node_for(statement->outputs[i].bank), dag::type_of_words(output_words[i]), {}, 0, i);
    if (node.type == dag::Type::Wide) node.words = static_cast<uint8_t>(output_words[i]);
    const NodeId output = dag_.make(node);
    if (is_lane_mask(outputs[i], i)) {
      results.push_back({dag_.make(node::InverseBallot, dag::Type::I1, {output}), dag::kNoNode, 1});
      continue;
    }
    dag::Words words;
    for (unsigned word = 0; word < output_words[i]; ++word)
      words.push_back(output_words[i] == 1 ? output : dag_.word(output, word));
    integers_.from_words(words, outputs[i], results);
  }
  if (!outputs.empty()) define(call, results);
  if (function()[call].calls_any(ir::kWritesMemory) || statement->has(Unit::Vmem) || statement->has(Unit::Ds))
    forget_memory();
  info_->assembly.push_back(*std::move(statement));
  return absl::OkStatus();
}

bool Builder::lower_assembly(ir::ValueId call) {
  const ir::InlineAssembly& source = module_->assemblies[immediate(call, 0)];
  const absl::Status status = add_assembly(call, source.text, source.constraints, function().operands(call).subspan(1));
  if (!status.ok()) fail("in this inline assembly, " + std::string(status.message()));
  return true;
}

bool Builder::lower_as_text(ir::ValueId call, std::string_view text, std::string_view constraints) {
  const absl::Status status = add_assembly(call, text, constraints, function().operands(call));
  if (!status.ok()) fail(std::string(status.message()));
  return true;
}

bool Builder::lower_program_counter(ir::ValueId call) {
  return subtarget_.getpc_needs_sign_extension
             ? lower_as_text(call, "s_getpc_b64 s[0:1] \n s_sext_i32_i16 s1, s1", "={s[0:1]}")
             : lower_as_text(call, "s_getpc_b64 $0", "=s");
}

bool Builder::lower_read_register(ir::ValueId call) {
  const std::string name(intrinsics().words_of(function()[call].call.intrinsic, 0)[immediate(call, 0)]);
  return lower_as_text(call, absl::StrCat("s_mov_b", function().type_of(call).bits(), " $0, ", name), "=s,n");
}

// C numbers the four modes from 0, and LLVM goes on from 8 for the twelve cases in which floats and doubles round
// differently. A table of sixteen nibbles, in which those twelve count from 4, leads from the hardware's number to
// that.
bool Builder::lower_rounding_mode(ir::ValueId call) {
  constexpr uint64_t kFromHardware = 0x0c96'f385'eb24'da71;
  uint64_t to_hardware = 0;
  for (uint64_t mode = 0; mode < 16; ++mode) to_hardware |= mode << 4 * (kFromHardware >> 4 * mode & 15);
  const auto look_up_s2 = [](uint64_t table) {
    return absl::StrCat("\n s_mov_b32 s0, ", table & UINT32_MAX, "\n s_mov_b32 s1, ", table >> 32,
                        "\n s_lshl_b32 s2, s2, 2 \n s_lshr_b64 s[0:1], s[0:1], s2 \n s_and_b32 s0, s0, 15 \n");
  };
  if (amdgcn(call) == Amdgcn::SetRounding) {
    return lower_as_text(call,
                         "s_sub_u32 s2, $0, 4 \n s_min_u32 s2, s2, $0" + look_up_s2(to_hardware) +
                             "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0",
                         "s");
  }
  return lower_as_text(call,
                       "s_getreg_b32 s2, hwreg(HW_REG_MODE, 0, 4)" + look_up_s2(kFromHardware) +
                           "s_add_u32 s1, s0, 4 \n s_cmp_lt_u32 s0, 4 \n s_cselect_b32 $0, s0, s1",
                       "=s");
}

// The resource's number goes into the high half of m0. The value is in v0 since gfx90a wants an even register.
bool Builder::lower_global_sync(ir::ValueId call) {
  constexpr std::string_view kPrefix = "llvm.amdgcn.";
  constexpr char kRefusal[] = "hwreg(HW_REG_TRAPSTS, 8, 1)";
  const bool has_value = function().operands(call).size() == 2;
  std::string text = intrinsics().name_of(function()[call].call.intrinsic).substr(kPrefix.size());
  std::ranges::replace(text, '.', '_');
  absl::StrAppend(&text, has_value ? " v0" : "", " gds \n s_waitcnt 0");
  if (subtarget_.gws_needs_retry) {
    text = absl::StrCat("1: s_setreg_imm32_b32 ", kRefusal, ", 0 \n", text, "\n s_getreg_b32 s0, ", kRefusal,
                        "\n s_cmp_lg_u32 s0, 0 \n s_cbranch_scc1 1b");
  }
  return lower_as_text(call, absl::StrCat("s_lshl_b32 m0, $", has_value ? 1 : 0, ", 16 \n", text),
                       has_value ? "{v0},s" : "s");
}

}  // namespace gcnisel::amdgpu
