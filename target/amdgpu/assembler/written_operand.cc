#include "target/amdgpu/assembler/written_operand.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/waitcnt.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Operand;
using NamedNumber = std::pair<std::string_view, int>;

constexpr auto kNamedRegisters = std::to_array<std::pair<std::string_view, Operand>>({
    {"vcc", kVcc},
    {"vcc_lo", kVcc.part(0)},
    {"vcc_hi", kVcc.part(1)},
    {"exec", kExec},
    {"exec_lo", kExec.part(0)},
    {"exec_hi", kExec.part(1)},
    {"flat_scratch", kFlatScratch},
    {"flat_scratch_lo", kFlatScratch.part(0)},
    {"flat_scratch_hi", kFlatScratch.part(1)},
    {"m0", kM0},
    {"null", kNull},
    {"scc", kScc},
    {"src_scc", kScc},
    {"src_shared_base", kSharedBase},
    {"src_private_base", kPrivateBase},
});

constexpr auto kHardwareRegisters = std::to_array<NamedNumber>({{"HW_REG_MODE", 1},
                                                                {"HW_REG_WAVE_MODE", 1},
                                                                {"HW_REG_STATUS", 2},
                                                                {"HW_REG_TRAPSTS", 3},
                                                                {"HW_REG_HW_ID", 4},
                                                                {"HW_REG_GPR_ALLOC", 5},
                                                                {"HW_REG_LDS_ALLOC", 6},
                                                                {"HW_REG_IB_STS", 7},
                                                                {"HW_REG_SH_MEM_BASES", 15},
                                                                {"HW_REG_XCC_ID", 20},
                                                                {"HW_REG_HW_ID1", 23},
                                                                {"HW_REG_HW_ID2", 24},
                                                                {"HW_REG_SHADER_CYCLES", 29}});
constexpr auto kMessages = std::to_array<NamedNumber>({{"MSG_INTERRUPT", kInterrupt},
                                                       {"MSG_DEALLOC_VGPRS", kReleaseVgprs},
                                                       {"MSG_RTN_GET_DOORBELL", kGetDoorbell},
                                                       {"MSG_RTN_GET_REALTIME", kGetRealTime}});
constexpr auto kIndexModes = std::to_array<NamedNumber>(
    {{"SRC0", kIndexSource0}, {"SRC1", kIndexSource1}, {"SRC2", kIndexSource2}, {"DST", kIndexResult}});

std::optional<unsigned> decimal(std::string_view digits) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

// A word up to its first dot, after which a register's half may be named.
std::string_view peek_name(Scanner& text) { return text.peek_word().substr(0, text.peek_word().find('.')); }

std::string_view take_name(Scanner& text) {
  const std::string_view name = peek_name(text);
  text.accept(name);
  return name;
}

int64_t read_name_or_number(Scanner& text, std::span<const NamedNumber> names, int64_t most) {
  for (const auto& [name, number] : names) {
    if (text.accept_word(name)) return number;
  }
  return text.take_expression(0, most);
}

// Where s_waitcnt ignores its operand, that is still written with the counters of RDNA 3.
const Gpu* owner_of_counters(const Gpu& gpu) {
  return gpu.has(op::s_wait_everything) ? &first_gpu_with(op::s_delay_alu) : &gpu;
}

const Counter* counter_named(std::string_view name, const Gpu& gpu) {
  const auto counters = std::span(gpu.counters.list).first(gpu.counters.size);
  const auto found = std::ranges::find(counters, name, &Counter::name);
  return found == counters.end() ? nullptr : &*found;
}

// Such as "vmcnt(0) & lgkmcnt(1)".
int64_t read_counts(Scanner& text, const Gpu& gpu) {
  Waitcnt wait;
  while (const Counter* counter = counter_named(text.peek_word(), gpu)) {
    text.accept_call(counter->name);
    wait.tighten(counter - gpu.counters.list.data(), text.take_expression(0, counter->max()));
    text.expect(")");
    if (!text.accept("&")) text.accept(",");
  }
  return wait.pack(gpu);
}

int64_t read_hardware_field(Scanner& text) {
  HardwareField field{.id = static_cast<uint8_t>(read_name_or_number(text, kHardwareRegisters, 63))};
  if (text.accept(",")) {
    field.offset = static_cast<uint8_t>(text.take_expression(0, 31));
    text.expect(",");
    field.width = static_cast<uint8_t>(text.take_expression(1, 32));
  }
  return field.pack();
}

// The message, its operation and its stream.
int64_t read_message(Scanner& text) {
  int64_t bits = read_name_or_number(text, kMessages, 15);
  if (text.accept(",")) bits |= text.take_expression(0, 7) << 4;
  if (text.accept(",")) bits |= text.take_expression(0, 3) << 8;
  return bits;
}

int64_t read_index_modes(Scanner& text) {
  int64_t bits = 0;
  for (bool more = text.peek() != ')'; more; more = text.accept(","))
    bits |= read_name_or_number(text, kIndexModes, 15);
  return bits;
}

std::optional<int64_t> accept_field(Scanner& text, const Gpu& gpu) {
  if (counter_named(text.peek_word(), *owner_of_counters(gpu)) != nullptr)
    return read_counts(text, *owner_of_counters(gpu));
  const std::optional<int64_t> bits = text.accept_call("hwreg")     ? std::optional(read_hardware_field(text))
                                      : text.accept_call("sendmsg") ? std::optional(read_message(text))
                                      : text.accept_call("gpr_idx") ? std::optional(read_index_modes(text))
                                                                    : std::nullopt;
  if (bits) text.expect(")");
  return bits;
}

// Between the bars of an absolute value, '|' is no operator.
WrittenOperand read_plain_operand(Scanner& text, const Gpu& gpu, std::span<const Operand> placeholders,
                                  bool is_in_bars) {
  if (text.at_number()) {
    if (const std::optional<double> number = text.accept_float()) return {*number};
    return {is_in_bars ? text.take_term() : text.take_expression()};
  }
  if (text.accept("$")) {
    const size_t index = decimal(take_name(text)).value_or(~0u);
    if (index >= placeholders.size()) text.fail("there is no such operand");
    return {text.ok() ? placeholders[index] : Operand{}};
  }
  if (const std::optional<Operand> named = accept_register(text)) return {*named};
  if (const std::optional<int64_t> bits = accept_field(text, gpu)) return {*bits};
  if (!text.accept_word("off")) text.fail_expected("an operand");
  return {Operand{}};
}

// Rounded to the nearest; nothing if it is too large.
std::optional<uint32_t> half_bits(double number) {
  constexpr int kLeastExponent = -14, kFractionBits = 10;
  constexpr uint32_t kInfinity = 0x7c00;
  const double size = std::fabs(number);
  if (!(size < 65536)) return std::nullopt;
  const int exponent = size == 0 ? kLeastExponent : std::max(std::ilogb(size), kLeastExponent);
  // The leading one of a normal number carries into the exponent's field.
  const auto significand = static_cast<uint32_t>(std::nearbyint(std::ldexp(size, kFractionBits - exponent)));
  const uint32_t bits = (static_cast<uint32_t>(exponent - kLeastExponent) << kFractionBits) + significand;
  return bits < kInfinity ? std::optional(bits | (std::signbit(number) ? 0x8000 : 0)) : std::nullopt;
}

}  // namespace

std::optional<Operand> accept_register(Scanner& text) {
  constexpr unsigned kLastRegister = 255, kMostWords = 32;
  const std::string_view word = peek_name(text);
  for (const auto& [name, named] : kNamedRegisters) {
    if (word == name && text.accept(name)) return named;
  }
  const size_t bank = word.empty() ? std::string_view::npos : std::string_view("sva").find(word[0]);
  if (bank == std::string_view::npos) return std::nullopt;
  const std::string_view digits = word.substr(word.starts_with("acc") ? 3 : 1);
  if (!digits.empty() && !decimal(digits)) return std::nullopt;

  take_name(text);
  int64_t first = decimal(digits).value_or(0), last = first;
  if (digits.empty()) {
    text.expect("[");
    first = last = text.take_expression(0, kLastRegister);
    if (text.accept(":")) last = text.take_expression(first, first + kMostWords - 1);
    text.expect("]");
  }
  // The higher scalar numbers are those of the registers that have names.
  if (last > (bank == kScalar ? kFlatScratch.value - 1 : kLastRegister)) text.fail("there is no such register");
  return Operand::physical(static_cast<machine::Bank>(bank), first, last - first + 1);
}

WrittenOperand read_operand(Scanner& text, const Gpu& gpu, std::span<const Operand> placeholders) {
  const bool extends = text.accept_call("sext");
  const bool calls_neg = text.accept_call("neg");
  const bool has_minus = !text.at_number() && text.accept("-");
  const bool calls_abs = text.accept_call("abs");
  const bool has_bars = text.accept("|");
  WrittenOperand operand = read_plain_operand(text, gpu, placeholders, has_bars);
  const bool is_high_half = gpu.has_true16 && !text.accept_word(".l") && text.accept_word(".h");
  if (has_bars) text.expect("|");
  for (int open = extends + calls_neg + calls_abs; open > 0; --open) text.expect(")");
  operand.modifiers = (is_high_half ? kOpSel : 0) | (extends ? kSext : 0) | (calls_neg != has_minus ? kNeg : 0) |
                      (calls_abs || has_bars ? kAbs : 0);
  return operand;
}

// Within 32 lanes, each reads from the lane (own & keep | set) ^ flip. The top bit asks for a quad's permutation
// instead.
uint16_t read_swizzle(Scanner& text) {
  const auto masks = [](int64_t keep, int64_t set, int64_t flip) { return keep | set << 5 | flip << 10; };
  const auto next = [&](int64_t least, int64_t most) {
    text.expect(",");
    return text.take_expression(least, most);
  };
  const auto next_power_of_two = [&](int64_t least, int64_t most) {
    const int64_t size = next(least, most);
    if (!std::has_single_bit(static_cast<uint64_t>(size))) text.fail("a group's size must be a power of two");
    return size;
  };
  int64_t pattern = 0;
  if (text.accept_word("QUAD_PERM")) {
    pattern = 0x8000;
    for (int lane = 0; lane < 4; ++lane) pattern |= next(0, 3) << 2 * lane;
  } else if (text.accept_word("SWAP")) {
    pattern = masks(31, 0, next_power_of_two(1, 16));
  } else if (text.accept_word("REVERSE")) {
    pattern = masks(31, 0, next_power_of_two(2, 32) - 1);
  } else if (text.accept_word("BROADCAST")) {
    const int64_t size = next_power_of_two(2, 32);
    pattern = masks(32 - size, next(0, size - 1), 0);
  } else if (text.accept_word("BITMASK_PERM") && text.accept(",") && text.accept("\"")) {
    const std::string_view bits = text.take_word();
    if (bits.size() != 5 || bits.find_first_not_of("01pi") != std::string_view::npos)
      text.fail("a mask is five of 0, 1, p and i");
    for (const char bit : bits.substr(0, 5))
      pattern = pattern << 1 | masks(bit == 'p' || bit == 'i', bit == '1', bit == 'i');
    text.expect("\"");
  } else {
    text.fail_expected("a kind of swizzle");
  }
  text.expect(")");
  return static_cast<uint16_t>(pattern);
}

std::optional<Operand> immediate_of(int64_t number, OperandType type) {
  const bool is_short = is_16_bit(type) || (is_field(type) && type != OperandType::Literal32);
  const int64_t limit = int64_t{1} << (is_short ? 16 : 32);
  const auto bits = static_cast<uint32_t>(number);
  if (number < -limit / 2 || number >= limit) {
    return is_64_bit(type) && bits == 0 ? immediate_of(std::bit_cast<double>(number), type) : std::nullopt;
  }
  if (type == OperandType::Signed16) return Operand::immediate(static_cast<int16_t>(bits));
  if (is_short) return Operand::immediate(bits & 0xffff);
  // A literal is the high word of a double, and is sign-extended only to a signed 64-bit number.
  const bool is_inline = number >= -16 && number <= 64;
  if (type == OperandType::F64 && !is_inline) return Operand::high_immediate(bits);
  if (is_64_bit(type) && number > INT32_MAX) return std::nullopt;
  return Operand::immediate(bits);
}

std::optional<Operand> immediate_of(double number, OperandType type) {
  if (is_field(type) && !is_literal_field(type)) return std::nullopt;
  if (is_64_bit(type)) {
    const auto bits = std::bit_cast<uint64_t>(number);
    if (static_cast<uint32_t>(bits) != 0) return std::nullopt;
    return bits == 0 ? Operand::immediate(0) : Operand::high_immediate(bits >> 32);
  }
  const bool is_bfloat = type == OperandType::BF16 || type == OperandType::PackedBF16;
  if (!is_bfloat && (is_16_bit(type) || type == OperandType::PackedF16 || type == OperandType::Literal16)) {
    const std::optional<uint32_t> bits = half_bits(number);
    return bits ? std::optional(Operand::immediate(*bits)) : std::nullopt;
  }
  if (std::fabs(number) > std::numeric_limits<float>::max()) return std::nullopt;
  const auto bits = std::bit_cast<uint32_t>(static_cast<float>(number));
  if (!is_bfloat) return Operand::immediate(bits);
  // The inline constant 1 / (2 pi) is cut off and not rounded.
  constexpr uint32_t kInverseTwoPi = 0x3e22f983;
  return Operand::immediate((bits == kInverseTwoPi ? bits : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

}  // namespace gcnisel::amdgpu
