#include "target/amdgpu/isa/operands.h"

#include <algorithm>

namespace gcnisel::amdgpu {
namespace {

// 0.5, 1, 2, 4 and 1/(2 pi), with the sign bit that makes the first four negative.
struct FloatConstants {
  std::array<uint64_t, 5> magnitudes;
  uint64_t sign;
};

constexpr FloatConstants kHalves = {{0x3800, 0x3c00, 0x4000, 0x4400, 0x3118}, 0x8000};
constexpr FloatConstants kBfloats = {{0x3f00, 0x3f80, 0x4000, 0x4080, 0x3e22}, 0x8000};
constexpr FloatConstants kSingles = {{0x3f000000, 0x3f800000, 0x40000000, 0x40800000, 0x3e22f983}, 0x80000000};
constexpr FloatConstants kDoubles = {
    {0x3fe0000000000000, 0x3ff0000000000000, 0x4000000000000000, 0x4010000000000000, 0x3fc45f306dc9c882},
    0x8000000000000000};

const FloatConstants& float_constants(OperandType type) {
  if (type == OperandType::F16 || type == OperandType::PackedF16) return kHalves;
  if (type == OperandType::BF16 || type == OperandType::PackedBF16) return kBfloats;
  return is_64_bit(type) ? kDoubles : kSingles;
}

constexpr machine::BankInfo kBanks[] = {
    {"s", machine::kWaveEdges, 4},
    {"v", machine::kLaneEdges, 1},
    {"a", machine::kLaneEdges, 1},
};

constexpr machine::SpecialRegister kSpecialRegisters[] = {
    {"scc", kScc}, {"vcc", kVcc}, {"m0", kM0}, {"exec", kExec}, {"mode", kMode}};

constexpr machine::TargetInfo kTargetInfo = {kBanks, kSpecialRegisters, kInstrInfos, kSccBit, kExecBit | kModeBit};

}  // namespace

const machine::TargetInfo& target_info() { return kTargetInfo; }

unsigned search_constant_code(OperandType type, const machine::Operand& immediate, const Gpu& gpu) {
  uint64_t bits = immediate.wide_bits();
  auto integer = static_cast<int64_t>(bits);
  if (is_16_bit(type)) {
    if (!gpu.has_16_bit_alu) return kLiteralCode;
    integer = static_cast<int16_t>(bits);
    bits &= 0xffff;
  } else if (!is_64_bit(type)) {
    bits &= 0xffffffff;
  }
  if (integer >= -16 && integer <= 64) return kFirstIntegerCode + (integer >= 0 ? integer : 64 - integer);

  const FloatConstants& floats = float_constants(type);
  for (unsigned i = 0; i < 4; ++i) {
    if ((bits & ~floats.sign) == floats.magnitudes[i]) return kFirstFloatCode + 2 * i + ((bits & floats.sign) != 0);
  }
  return bits == floats.magnitudes[4] && gpu.has_inverse_two_pi ? kInverseTwoPiCode : kLiteralCode;
}

uint64_t inline_constant_bits(OperandType type, unsigned code) {
  if (code >= kFirstFloatCode) {
    const FloatConstants& floats = float_constants(type);
    return floats.magnitudes[(code - kFirstFloatCode) / 2] | (code % 2 != 0 ? floats.sign : 0);
  }
  int64_t index = code - kFirstIntegerCode;
  int64_t integer = index <= 64 ? index : 64 - index;
  return is_64_bit(type) ? static_cast<uint64_t>(integer) : static_cast<uint32_t>(integer);
}

bool is_dpp_pattern(unsigned pattern, const Gpu& gpu) {
  if (pattern < Dpp::kRowShiftLeft) return true;
  if (pattern < Dpp::kWaveShiftLeft) return pattern % 16 != 0;
  if (gpu.has_dpp8)
    return pattern / 2 * 2 == Dpp::kRowMirror || (pattern >= Dpp::kRowNewBroadcast && pattern < Dpp::kRowXor + 16);
  if (pattern < Dpp::kRowMirror) return pattern % 4 == 0;
  return pattern <= Dpp::kRowBroadcast31 || (pattern / 16 * 16 == Dpp::kRowNewBroadcast && gpu.has_dpp_row_broadcast);
}

bool takes_long_dpp(unsigned opcode) {
  const Row& facts = row(opcode);
  const auto is_wide = [](OperandType type) {
    return type != OperandType::Mask && (is_64_bit(type) || type == OperandType::Tuple);
  };
  if (facts.has(kOneEncoding | kConverts | kPermutesRow) || std::ranges::any_of(facts.types, is_wide)) return false;
  const bool is_slow_product =
      info(opcode).issue_cycles > info(op::v_mov_b32).issue_cycles && !facts.has(kTranscendental);
  if (is_slow_product || (info(opcode).implicit_reads & (kVccBit | kM0Bit)) != 0 || opcode == op::v_div_scale_f32 ||
      opcode == op::v_div_fixup_f32)
    return false;
  return info(opcode).source(0).takes(kVector) && (facts.form != Form::Vop3p || facts.has(kMixedPrecision));
}

VmemOperands vmem_operands(const machine::Instr& instr) {
  if (instr.num_sources() == 0) return {};
  bool has_data = info(instr.opcode).has(machine::kStores);
  Form form = row(instr.opcode).form;
  if (form == Form::Mubuf) {
    unsigned first = has_data && instr.num_results == 0;
    machine::Operand data = has_data ? instr.source(first == 1 ? 0 : 3) : machine::Operand{};
    return {data, instr.source(first), instr.source(first + 2), instr.source(first + 1)};
  }
  machine::Operand none;
  return {has_data ? instr.source(1) : none, instr.source(0), form == Form::Flat ? none : instr.source(1 + has_data),
          none};
}

}  // namespace gcnisel::amdgpu
