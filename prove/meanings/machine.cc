#include "prove/meanings/machine.h"

#include <algorithm>
#include <map>

#include "prove/meanings/instructions.h"
#include "prove/terms/ieee.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/sim/meanings/floats.h"

namespace gcnisel::prove {
namespace {

using amdgpu::OperandType;
using Modifiers = Operand::Modifiers;

unsigned register_width(OperandType type) { return is_64_bit(type) || type == OperandType::PackedF32 ? 64 : 32; }
unsigned element_width(OperandType type) { return register_width(type) / (is_16_bit(type) || is_packed(type) ? 2 : 1); }

// A mixed-precision instruction computes in f32.
OperandType computed_type(unsigned opcode, unsigned index) {
  return amdgpu::row(opcode).has(amdgpu::kMixedPrecision) ? OperandType::F32 : amdgpu::source_type(opcode, index);
}

Modifiers signs_of(unsigned width) {
  return width == 16 ? Modifiers::Signs16 : width == 32 ? Modifiers::Signs32 : Modifiers::Signs64;
}

bool applies(unsigned opcode, OperandType type, Modifiers modifiers) {
  const amdgpu::Row& row = amdgpu::row(opcode);
  if (modifiers == Modifiers::None) return true;
  if (modifiers == Modifiers::Mixed) return row.has(amdgpu::kMixedPrecision);
  if (!row.has(amdgpu::kSourceModifiers) || !(is_float(type) || opcode == amdgpu::op::v_cndmask_b32)) return false;
  return modifiers == (is_packed(type) ? Modifiers::Packed : signs_of(element_width(type)));
}

// The bits of a plain operand, or any if it is not one of this size.
Term plain_bits(const Operand& operand, unsigned width) {
  const bool fits = operand.is_immediate || width_of(operand.bits) == width;
  return fits && operand.modifiers == Modifiers::None ? resize(operand.bits, width, true) : any_bits("misread", width);
}

}  // namespace

Term Machine::lane_bit(const Term& mask) const { return is_set(z3::lshr(mask, resize(lane_, 64)), 0); }

Operand Machine::mask_of(const Term& condition) const {
  const Term bit = z3::shl(number(1, 64), resize(lane_, 64));
  const Term others = any_bits("other-lanes", 64);
  return {.bits = z3::ite(condition, others | bit, others & ~bit), .is_mask = true};
}

// ---- Instructions

Term Machine::fetch(unsigned opcode, unsigned index, const Operand& operand) const {
  const OperandType type = computed_type(opcode, index);
  if (operand.is_mask && type != OperandType::Mask) {
    const unsigned width = register_width(type);
    return z3::ite(setting_.has_narrow_masks() == truth(width == 32), resize(operand.bits, width),
                   any_bits("misread", width));
  }
  Operand modified = operand;
  if (applies(opcode, type, operand.modifiers)) modified.modifiers = Modifiers::None;
  Term bits = plain_bits(modified, register_width(type));
  if (amdgpu::info(opcode).source(index).takes(amdgpu::kVector)) return bits;
  return z3::ite(operand.is_uniform, bits, any_bits("another-lane", width_of(bits)));
}

std::vector<Operand> Machine::emit(unsigned opcode, const std::vector<Operand>& sources, uint64_t controls) {
  const amdgpu::Row& row = amdgpu::row(opcode);
  const bool clamps = controls == amdgpu::kClamp && row.has(amdgpu::kTakesClamp) && !is_float(row.types[0]);
  if (controls != 0 && !clamps) throw Obstacle{"an instruction has controls"};
  std::vector<Term> fetched;
  for (unsigned i = 0; i < sources.size(); ++i) fetched.push_back(fetch(opcode, i, sources[i]));
  if (amdgpu::row(row.meaning).unit != amdgpu::Unit::Salu) return run_vector(opcode, fetched, clamps);
  std::vector<Operand> results = run_scalar(opcode, fetched);
  if (!results.empty() && std::ranges::any_of(sources, &Operand::is_mask)) {
    results[0] = {.bits = resize(results[0].bits, 64), .is_mask = true};
  }
  return results;
}

std::vector<Operand> Machine::run_scalar(unsigned opcode, std::vector<Term> sources) {
  const machine::InstrInfo& info = amdgpu::info(opcode);
  if ((info.implicit_writes & ~amdgpu::kSccBit) != 0) throw Obstacle{"an instruction changes the wave's state"};
  sources.push_back(scc_);
  const Computed computed = compute(opcode, sources);
  if ((info.implicit_writes & amdgpu::kSccBit) != 0) scc_ = computed.flag.value();
  return info.num_results == 0 ? std::vector<Operand>{} : std::vector<Operand>{{computed.value.value()}};
}

Term Machine::flushes(unsigned opcode, unsigned width, bool is_result) const {
  using amdgpu::sim::Denormals;
  const auto rule_is = [&](Denormals rule) {
    return setting_.gpu_is(
        [&](const amdgpu::Gpu& gpu) { return amdgpu::sim::denormal_rule(amdgpu::row(opcode).meaning, gpu) == rule; });
  };
  const Term by_mode = is_result ? setting_.flushes_results(width) && !rule_is(Denormals::Keep)
                                 : setting_.flushes_operands(width) && rule_is(Denormals::FollowMode);
  return rule_is(Denormals::Flush) || by_mode;
}

// The instructions on scalar floats have the meanings of vector ones, and put a comparison's result into scc.
std::vector<Operand> Machine::run_vector(unsigned opcode, std::vector<Term> sources, bool clamps) {
  const OperandType result_type = amdgpu::row(opcode).types[0];
  const auto run_on_element = [&](unsigned element) {
    std::vector<Term> inputs;
    for (unsigned i = 0; i < sources.size(); ++i) {
      const OperandType type = computed_type(opcode, i);
      if (is_packed(type) != is_packed(result_type)) throw Obstacle{"an instruction mixes packed and plain operands"};
      Term input = piece(sources[i], element, element_width(type));
      if (is_float(type)) input = ieee::flush_if(flushes(opcode, width_of(input), false), input);
      inputs.push_back(type == OperandType::Mask ? lane_bit(input)
                                                 : resize(input, std::max(32u, width_of(input)), is_signed(type)));
    }
    if ((amdgpu::info(opcode).implicit_reads & amdgpu::kVccBit) != 0) inputs.push_back(lane_bit(vcc_));
    Computed computed = compute(opcode, inputs, clamps);
    if (!computed.value) return computed;
    const Term value = resize(*computed.value, element_width(result_type));
    computed.value = is_float(result_type) ? ieee::flush_if(flushes(opcode, width_of(value), true), value) : value;
    return computed;
  };

  const Computed low = run_on_element(0);
  std::vector<Operand> results;
  if (low.value) {
    Term bits = *low.value;
    if (is_packed(result_type)) bits = z3::concat(run_on_element(1).value.value(), bits);
    if (is_16_bit(result_type)) bits = z3::concat(any_bits("high-half", 16), bits);
    results.push_back({bits, truth(!amdgpu::info(opcode).operands[0].takes(amdgpu::kVector))});
  }
  if (low.flag && amdgpu::info(opcode).num_results == 0) scc_ = *low.flag;
  if (low.flag && amdgpu::info(opcode).num_results != 0) results.push_back(mask_of(*low.flag));
  return results;
}

// ---- The selector's operands

Term Machine::high_half(const Value& node) {
  for (const auto& [bits, high] : high_halves_) {
    if (z3::eq(bits, node.bits)) return high;
  }
  return high_halves_.emplace_back(node.bits, any_bits("high-half", 16)).second;
}

// The operands of a node in the scalar bank are there too, but a boolean only if the node is one.
Operand Machine::use(const Value& node) {
  if (node.width() == 1) {
    return {z3::ite(is_scalar_ && truth(root_width_ == 1), resize(node.bits, 32), any_bits("boolean", 32)), is_scalar_};
  }
  return {node.width() == 16 ? z3::concat(high_half(node), node.bits) : node.bits, is_scalar_};
}

Operand Machine::operand_of_node(const std::string& function, const Value& node) {
  if (function == "use" || function == "packed_bits") return use(node);
  if (node.width() == 64 && (function == "low_word" || function == "high_word")) {
    return {piece(node.bits, function == "high_word", 32), is_scalar_};
  }
  if (node.width() == 1 && function == "mask") {
    scc_ = any_truth("scc");
    return mask_of(node.bits == 1);
  }
  if (node.width() == 1 && function == "test") {
    scc_ = z3::ite(is_scalar_, node.bits == 1, any_truth("another-lane"));
    return {as_bits(scc_, 32)};
  }
  const std::map<std::string, Modifiers> modifiers = {
      {"source", signs_of(node.width())}, {"packed", Modifiers::Packed}, {"mixed", Modifiers::Mixed}};
  if (!modifiers.contains(function)) throw Obstacle{"it calls " + function + ", which is C++"};
  Operand operand = use(node);
  operand.modifiers = modifiers.at(function);
  return operand;
}

Operand Machine::operand_of_operands(const std::string& function, const std::vector<Operand>& operands) {
  if (function == "tuple") {
    const Term low = plain_bits(operands[0], 32);
    return {z3::concat(plain_bits(operands[1], 32), low),
            is_scalar_ && operands[0].is_uniform && operands[1].is_uniform};
  }
  if (function == "first_word") return {piece(plain_bits(operands[0], 64), 0, 32), operands[0].is_uniform};
  if (function != "in_vcc") throw Obstacle{"it calls " + function + ", which is C++"};
  vcc_ = plain_bits(operands[0], 64);
  return {vcc_};
}

Machine::Reading Machine::read_as_node(const Operand& operand, unsigned width) const {
  if (width != 1) return {resize(plain_bits(operand, std::max(width, 32u)), width), truth(true)};
  if (width_of(operand.bits) == 64) return {as_bits(lane_bit(operand.bits)), !is_scalar_};
  return {resize(operand.bits, 1), is_scalar_ && z3::ule(operand.bits, 1)};
}

}  // namespace gcnisel::prove
