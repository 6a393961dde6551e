#include "target/amdgpu/isa/pairs.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_replace.h"
#include "target/amdgpu/isa/fields.h"
#include "target/amdgpu/isa/legality.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/printer.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;

// By opcode. It is past the last code for those that have none.
constexpr auto kCodesInPair = [] {
  std::array<uint8_t, op::kNumOpcodes> codes{};
  codes.fill(vopd::kOpcodes.size());
  for (size_t code = vopd::kOpcodes.size(); code-- > 0;) codes[vopd::kOpcodes[code]] = static_cast<uint8_t>(code);
  return codes;
}();

unsigned code_in_pair(const Instr& instr) { return kCodesInPair[instr.opcode]; }

// The field for the first half's code is narrower.
bool fits_first_half(const Instr& instr) { return code_in_pair(instr) >> vopd::kCode[0].width == 0; }

std::array<const Instr*, 2> halves_of(const Instr& first, const Instr& second) {
  return fits_first_half(first) ? std::array{&first, &second} : std::array{&second, &first};
}

// A pair has one literal, and with it reads at most two scalar values. Each select reads vcc for itself.
bool shares_constant_bus(const Instr& first, const Instr& second, const Gpu& gpu) {
  std::optional<uint32_t> literal;
  absl::InlinedVector<Operand, 4> scalars;
  for (const Instr* half : {&first, &second}) {
    for (unsigned i = 0; i < half->num_sources(); ++i) {
      const Operand& source = half->source(i);
      const OperandType type = source_type(half->opcode, i);
      if (source.is_register(kScalar) && (type == OperandType::Mask || std::ranges::count(scalars, source) == 0)) {
        scalars.push_back(source);
      } else if (source.is_immediate() && (is_literal_field(type) || !is_inline_constant(type, source, gpu))) {
        if (literal.value_or(source.value) != source.value) return false;
        literal = source.value;
      }
    }
  }
  return scalars.size() + literal.has_value() <= gpu.constant_bus_width;
}

// LLVM's assembler takes that on no GPU.
bool reads_one_register_twice(const Instr& first, const Instr& second) {
  for (unsigned i = 0; i < std::min(first.num_sources(), second.num_sources()); ++i) {
    if (first.source(i).is_register(kVector) && first.source(i) == second.source(i)) return true;
  }
  return false;
}

}  // namespace

// The forms with a third vector source of their own, and the dot products, have further rules and are left alone.
bool may_be_in_pair(const Instr& instr) {
  if (instr.controls != 0 || (instr.encoding != kE32 && instr.opcode != op::v_fmaak_f32)) return false;
  return code_in_pair(instr) < vopd::kOpcodes.size() && instr.opcode != op::v_fmamk_f32 &&
         !row(instr.opcode).has(kDotProduct);
}

bool fit_one_encoding(const Instr& first, const Instr& second, const Gpu& gpu) {
  return (fits_first_half(first) || fits_first_half(second)) && find_pair_fault(first, second, gpu).empty() &&
         shares_constant_bus(first, second, gpu) && !reads_one_register_twice(first, second);
}

bool starts_with_pair(std::span<const Instr> instrs) {
  return instrs.size() >= 2 && has_pair_mark(instrs[0], kLeadsPair) && has_pair_mark(instrs[1], kEndsPair);
}

// Each half's sources and literal are as in its own short encoding.
EncodedInstr encode_pair(const Instr& first, const Instr& second, const Gpu& gpu) {
  const std::array<const Instr*, 2> halves = halves_of(first, second);
  uint64_t bits = vopd::kPrefix.bits | vopd::kFirstResult(halves[0]->result().value) |
                  vopd::kSecondResultPair(halves[1]->result().value / 2);
  std::optional<uint32_t> literal;
  for (unsigned i = 0; i < halves.size(); ++i) {
    const EncodedInstr alone = encode(*halves[i], gpu);
    bits |= vopd::kCode[i](code_in_pair(*halves[i])) | vopd::kSource0[i](vop::kSource0.in(alone.words[0]));
    if (halves[i]->num_sources() > 1) bits |= vopd::kSource1[i](vop::kSource1.in(alone.words[0]));
    if (alone.size > 1) literal = alone.words[1];
  }
  EncodedInstr encoded{{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)}, 2};
  if (literal) encoded.append(*literal);
  return encoded;
}

void print_pair(const Instr& first, const Instr& second, const Gpu& gpu, std::string& out) {
  const char* opening = "v_dual_";
  for (const Instr* half : halves_of(first, second)) {
    std::string alone;
    print_instr(*half, gpu, alone);
    if (half->opcode == op::v_cndmask_b32) alone.erase(alone.rfind(','));
    out += std::exchange(opening, " :: v_dual_");
    out += absl::StrReplaceAll(alone.substr(alone.find('_') + 1), {{"_e32", ""}});
  }
}

}  // namespace gcnisel::amdgpu
