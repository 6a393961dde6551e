// Runs a VALU instruction in stages, each over all lanes: fetch and modify the sources, call the routine, modify the
// result, and write the lanes that are enabled.

#include <optional>

#include "target/amdgpu/sim/core/units.h"
#include "target/amdgpu/sim/meanings/float_math.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Instr;
using machine::Operand;
using Type = OperandType;
using Pair = std::array<Lanes, 2>;

constexpr unsigned kHalfWave = kMaxLanes / 2;

constexpr std::array<uint32_t, kHalfWave> kLaneBits = [] {
  std::array<uint32_t, kHalfWave> bits{};
  for (unsigned i = 0; i < kHalfWave; ++i) bits[i] = 1u << i;
  return bits;
}();

void expand_mask(uint64_t mask, Lanes& lanes) {
  auto low = static_cast<uint32_t>(mask), high = static_cast<uint32_t>(mask >> kHalfWave);
  for (unsigned i = 0; i < kHalfWave; ++i) {
    lanes[i] = (low & kLaneBits[i]) != 0;
    lanes[kHalfWave + i] = (high & kLaneBits[i]) != 0;
  }
}

uint64_t gather_mask(const Lanes& flags) {
  uint32_t low = 0, high = 0;
  for (unsigned i = 0; i < kHalfWave; ++i) {
    low |= -flags[i] & kLaneBits[i];
    high |= -flags[kHalfWave + i] & kLaneBits[i];
  }
  return uint64_t{high} << kHalfWave | low;
}

void update(Lanes& lanes, auto function) {
  for (uint32_t& word : lanes) word = function(word);
}

// Changes each lane's float, which is of type T.
template <typename T>
void update_as(Pair& value, auto function) {
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
    uint64_t bits = sizeof(T) == 8 ? uint64_t{value[1][lane]} << 32 | value[0][lane] : value[0][lane];
    bits = Format<T>::bits(function(Format<T>::from_bits(bits)));
    value[0][lane] = static_cast<uint32_t>(bits);
    if (sizeof(T) == 8) value[1][lane] = static_cast<uint32_t>(bits >> 32);
  }
}

void update_floats(Pair& value, Type type, auto function) {
  if (type == Type::F16) update_as<Half>(value, function);
  if (type == Type::F32) update_as<float>(value, function);
  if (type == Type::F64) update_as<double>(value, function);
}

void flush(Pair& value, Type type) {
  update_floats(value, type, []<typename T>(T x) { return Format<T>::flush(x); });
}

// The bits that an SDWA select or op_sel names.
struct Part {
  unsigned shift = 0;
  unsigned bits = 32;

  static Part half(bool is_high) { return {is_high ? 16u : 0u, 16}; }
  static Part of(Select select) {
    if (select == Select::Word0 || select == Select::Word1) return half(select == Select::Word1);
    return select == Select::Dword ? Part{} : Part{8 * (static_cast<unsigned>(select) - 1), 8};
  }

  void extract(Lanes& lanes, bool is_signed) const {
    uint32_t mask = ~0u >> (32 - bits), sign = is_signed ? 1u << (bits - 1) : 0;
    update(lanes, [=, shift = shift](uint32_t word) { return ((word >> shift & mask) ^ sign) - sign; });
  }

  void insert(Lanes& lanes, UnusedBits unused, const Lanes& old) const {
    extract_low(lanes, unused == UnusedBits::SignExtend);
    uint32_t kept = unused == UnusedBits::Preserve ? ~(~0u >> (32 - bits) << shift) : 0;
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) lanes[lane] = lanes[lane] << shift | (old[lane] & kept);
  }

  void extract_low(Lanes& lanes, bool is_signed) const { Part{0, bits}.extract(lanes, is_signed); }
};

Type element_type(Type type) {
  return type == Type::PackedF16    ? Type::F16
         : type == Type::PackedBF16 ? Type::BF16
         : type == Type::PackedF32  ? Type::F32
         : type == Type::PackedB16  ? Type::B16
                                    : type;
}

class VectorInstr {
 public:
  VectorInstr(const Step& step, Wave& wave, const Gpu& gpu, Approximation approximation)
      : step_(step),
        instr_(step.instr),
        facts_(*step.facts),
        wave_(wave),
        gpu_(gpu),
        mode_(wave.mode()),
        enabled_(wave.exec()) {
    call_.result = result_.data();
    call_.flags = &flags_;
    call_.context = {&gpu, mode_.is_ieee(), approximation, facts_.relation};
  }

  void run() {
    static constexpr int kRoundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    Type type = facts_.types[0];
    std::optional<HostRounding> rounding;
    if (unsigned mode = mode_.rounding(element_type(type) == Type::F32); mode != 0) rounding.emplace(kRoundings[mode]);
    if (facts_.has(kMixedPrecision)) {
      compute_mixed();
    } else if (type != element_type(type)) {
      compute_packed();
    } else {
      compute();
    }
    write_results();
  }

 private:
  Type type_of(unsigned source) const { return facts_.types[instr_.num_results + source]; }

  bool flushes_source(Type type) const {
    if (step_.denormals != Denormals::FollowMode) return step_.denormals == Denormals::Flush;
    return !mode_.keeps_denormal_sources(type == Type::F32);
  }

  bool flushes_result(Type type) const {
    if (step_.denormals == Denormals::Flush || step_.denormals == Denormals::Keep)
      return step_.denormals == Denormals::Flush;
    return !mode_.keeps_denormal_results(type == Type::F32);
  }

  // Copies a source's words, unmodified, to where the call will read them.
  Pair& copy_source(unsigned i) {
    const Operand& operand = instr_.source(i);
    bool is_wide = info(instr_.opcode).source(i).words == 2;
    Pair& value = copies_[i];
    if (operand.is_register() && operand.bank != kScalar) {
      value[0] = wave_.lanes(operand)[0];
      if (is_wide) value[1] = wave_.lanes(operand)[1];
    } else {
      uint64_t bits = operand.is_register() ? wave_.scalar(operand) : step_.constant(i);
      value[0].fill(static_cast<uint32_t>(bits));
      if (is_wide) value[1].fill(static_cast<uint32_t>(bits >> 32));
    }
    call_.sources[i] = value.data();
    return value;
  }

  void pass_mask(unsigned i, uint64_t mask) {
    expand_mask(mask, copies_[i][0]);
    call_.sources[i] = copies_[i].data();
  }

  static void apply_signs(Pair& value, Type type, bool absolute, bool negate) {
    if (!absolute && !negate) return;
    uint32_t sign = is_16_bit(type) ? 0x8000 : 0x80000000;
    uint32_t kept = absolute ? ~sign : ~0u, flipped = negate ? sign : 0;
    update(value[type == Type::F64], [=](uint32_t word) { return (word & kept) ^ flipped; });
  }

  void move_across_lanes(Lanes& lanes) {
    const bool is_dpp8 = instr_.encoding == kDpp8;
    const Dpp dpp = is_dpp8 ? Dpp{.bound_control = true} : Dpp::of(instr_.controls);
    const Lanes before = lanes;
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      const int from = is_dpp8 ? static_cast<int>(lane / 8 * 8 + (kDpp8Field.in(instr_.controls) >> lane % 8 * 3 & 7))
                               : dpp_source_lane(dpp.pattern, lane, wave_.size());
      bool has_source = from >= 0 && (dpp.fetches_inactive || (wave_.exec() >> from & 1));
      lanes[lane] = has_source ? before[from] : 0;
      bool is_written =
          (has_source || dpp.bound_control) && (dpp.row_mask >> lane / 16 & 1) && (dpp.bank_mask >> lane / 4 % 4 & 1);
      if (!is_written) enabled_ &= ~(uint64_t{1} << lane);
    }
  }

  void fetch(unsigned i) {
    const Operand& operand = instr_.source(i);
    Type type = type_of(i);
    if (type == Type::Mask) return pass_mask(i, wave_.scalar(operand));
    if (is_literal_field(type)) type = facts_.types[0];
    bool flushes = is_float(type) && flushes_source(type);
    if (operand.is_register(kVector) && operand.modifiers == 0 && !rearranges_sources(instr_) && !is_16_bit(type) &&
        !flushes) {
      call_.sources[i] = wave_.lanes(operand);
      return;
    }
    Pair& value = copy_source(i);
    if (is_dpp(instr_) && i == 0) move_across_lanes(value[0]);
    if (instr_.encoding == kSdwa && i < 2) {
      Sdwa sdwa = Sdwa::of(instr_.controls);
      Part::of(i == 0 ? sdwa.source0 : sdwa.source1).extract(value[0], operand.modifiers & kSext);
    }
    if (is_16_bit(type) || (operand.modifiers & kOpSel && type == Type::B32))
      Part::half((operand.modifiers & kOpSel) || facts_.has(kHighHalf)).extract(value[0], is_signed(type));
    if (facts_.has(kChoosesSigns)) return;
    if (type != element_type(type) && instr_.encoding == kGeneral) return arrange_halves(value[0], operand.modifiers);
    apply_signs(value, type, operand.modifiers & kAbs, operand.modifiers & kNeg);
    if (flushes) flush(value, type);
  }

  // For a dot product, which takes both halves at once.
  static void arrange_halves(Lanes& lanes, unsigned modifiers) {
    unsigned low = modifiers & kOpSel ? 16 : 0, high = modifiers & kOpSelHi ? 0 : 16;
    uint32_t signs = (modifiers & kNeg ? 0x8000 : 0) | (modifiers & kNegHi ? 0x80000000 : 0);
    update(lanes, [=](uint32_t word) { return ((word >> low & 0xffff) | word >> high << 16) ^ signs; });
  }

  void pass_lanes_below(unsigned i, bool is_high_half) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      copies_[i][0][lane] = static_cast<uint32_t>(((uint64_t{1} << lane) - 1) >> (is_high_half ? kHalfWave : 0));
    }
    call_.sources[i] = copies_[i].data();
  }

  // The hardware ignores omod in IEEE mode and where denormals are kept.
  void finish_float(Type type) {
    if (!is_float(type)) return;
    Omod omod = omod_of(instr_.controls);
    if (omod != Omod::None && !mode_.is_ieee() && !mode_.keeps_denormal_results(type == Type::F32)) {
      double factor = omod == Omod::Times2 ? 2 : omod == Omod::Times4 ? 4 : 0.5;
      update_floats(result_, type, [=]<typename T>(T x) { return static_cast<T>(x * factor + 0.0); });
    }
    if (flushes_result(type)) flush(result_, type);
    if (instr_.controls & kClamp) {
      update_floats(result_, type, [keeps_nan = !mode_.clamps_nan_to_zero()]<typename T>(T x) {
        return x > 1 ? T(1.0) : x > 0 || (keeps_nan && Format<T>::is_nan(x)) ? x : T(0.0);
      });
    }
  }

  // An f16 that is infinite only by rounding is the largest number when rounded towards zero.
  void call_routine() {
    step_.lane_routine(call_);
    const bool is_pair = instr_.opcode == op::v_cvt_pk_f16_f32;
    if (!mode_.clamps_overflow() || (element_type(facts_.types[0]) != Type::F16 && !is_pair)) return;
    const Lanes rounded = result_[0];
    const HostRounding toward_zero(FE_TOWARDZERO);
    step_.lane_routine(call_);
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      uint32_t clamped = 0;
      for (unsigned shift : {0, 16}) {
        if ((rounded[lane] >> shift & 0x7fff) == Format<Half>::kInfinity) clamped |= 0xffffu << shift;
      }
      result_[0][lane] = (result_[0][lane] & clamped) | (rounded[lane] & ~clamped);
    }
  }

  void compute() {
    unsigned num_sources = instr_.num_sources();
    for (unsigned i = 0; i < num_sources; ++i) fetch(i);
    if (info(instr_.opcode).implicit_reads & kVccBit) pass_mask(num_sources, wave_.vcc());
    if (instr_.opcode == op::v_mbcnt_lo_u32_b32 || instr_.opcode == op::v_mbcnt_hi_u32_b32) {
      pass_lanes_below(num_sources, instr_.opcode == op::v_mbcnt_hi_u32_b32);
    }
    if (facts_.has(kChoosesSigns)) {
      copies_[num_sources][0].fill(((instr_.source(0).modifiers & kNeg) != 0) |
                                   ((instr_.source(1).modifiers & kNeg) != 0) << 1);
      call_.sources[num_sources] = copies_[num_sources].data();
    }
    call_routine();
    Type type = facts_.types[0];
    if (type == Type::Mask || instr_.num_results == 0) return;
    finish_float(type);
    if (instr_.result().bank == kScalar) return;
    const Lanes& old = *wave_.lanes(instr_.result());
    if (is_16_bit(type)) {
      bool keeps = gpu_.keeps_high_half(instr_.opcode);
      Part::half(instr_.result().modifiers & kOpSel)
          .insert(result_[0], keeps ? UnusedBits::Preserve : UnusedBits::Pad, old);
    }
    if (instr_.encoding == kSdwa)
      Part::of(Sdwa::of(instr_.controls).result).insert(result_[0], Sdwa::of(instr_.controls).unused, old);
  }

  void compute_half(bool is_high) {
    Type type = element_type(facts_.types[0]);
    for (unsigned i = 0; i < instr_.num_sources(); ++i) {
      unsigned modifiers = instr_.source(i).modifiers;
      bool takes_high = is_high ? !(modifiers & kOpSelHi) : (modifiers & kOpSel) != 0;
      Pair& value = copy_source(i);
      if (type != Type::F32) Part::half(takes_high).extract(value[0], false);
      if (type == Type::F32 && takes_high) value[0] = value[1];
      apply_signs(value, type, false, modifiers & (is_high ? kNegHi : kNeg));
      if (flushes_source(type)) flush(value, type);
    }
    call_routine();
    finish_float(type);
  }

  void compute_packed() {
    if (instr_.opcode == op::v_pk_mov_b32) {
      for (unsigned i : {0, 1}) result_[i] = copy_source(i)[(instr_.source(i).modifiers & kOpSel) != 0];
      return;
    }
    compute_half(true);
    const Lanes high = result_[0];
    compute_half(false);
    result_[1] = high;
    if (facts_.types[0] == Type::PackedF32) return;
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) result_[0][lane] = (result_[0][lane] & 0xffff) | high[lane] << 16;
  }

  // The arithmetic is in f32. A constant counts as an f16 whatever its source's type.
  void compute_mixed() {
    for (unsigned i = 0; i < 3; ++i) {
      const Operand& operand = instr_.source(i);
      Pair& value = copy_source(i);
      if (i == 0 && is_dpp(instr_)) move_across_lanes(value[0]);
      bool is_float_constant = operand.is_immediate() && operand.value <= UINT16_MAX &&
                               constant_code(Type::F16, operand, gpu_) >= kFirstFloatCode;
      if ((operand.modifiers & kMixF16) || is_float_constant) {
        Part::half((operand.modifiers & kMixF16) && (operand.modifiers & kOpSel)).extract(value[0], false);
        if (flushes_source(Type::F16)) flush(value, Type::F16);
        update(value[0],
               [](uint32_t word) { return Format<float>::bits(static_cast<float>(Format<Half>::from_bits(word))); });
      }
      apply_signs(value, Type::F32, operand.modifiers & kAbs, operand.modifiers & kNeg);
      if (flushes_source(Type::F32)) flush(value, Type::F32);
    }
    step_.lane_routine(call_);
    finish_float(Type::F32);
    if (facts_.types[0] == Type::F32) return;
    update(result_[0], [](uint32_t word) { return Format<Half>::bits(Format<float>::from_bits(word)); });
    if (flushes_result(Type::F16)) flush(result_, Type::F16);
    bool is_high = instr_.opcode == op::v_mad_mixhi_f16 || instr_.opcode == op::v_fma_mixhi_f16;
    Part::half(is_high).insert(result_[0], UnusedBits::Preserve, *wave_.lanes(instr_.result()));
  }

  // An instruction on scalar floats has computed the same in every lane.
  void write_results() {
    if (instr_.num_results == 0) wave_.set_scalar(kScc, flags_[0]);
    for (unsigned i = 0; i < instr_.num_results; ++i) {
      const Operand& result = instr_.result(i);
      if (result.bank == kScalar) {
        wave_.set_scalar(result, facts_.types[i] == Type::Mask ? gather_mask(flags_) & enabled_ : result_[0][0]);
        continue;
      }
      for (unsigned word = 0; word < result.words; ++word) write(wave_.lanes(result)[word], result_[word]);
    }
  }

  void write(Lanes& __restrict reg, const Lanes& __restrict value) const {
    if (enabled_ == ~uint64_t{0}) {
      reg = value;
      return;
    }
    Lanes enabled;
    expand_mask(enabled_, enabled);
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) reg[lane] ^= (reg[lane] ^ value[lane]) & -enabled[lane];
  }

  const Step& step_;
  const Instr& instr_;
  const Row& facts_;
  Wave& wave_;
  const Gpu& gpu_;
  const Mode mode_;
  uint64_t enabled_;
  LaneCall call_;
  // Each is written before it is read; clearing them would cost more than most instructions do.
  alignas(64) std::array<Pair, 4> copies_;
  Pair result_;
  Lanes flags_;
};

// Four sums of distances: between the reference's bytes and each four neighbouring bytes of the first source. The
// masked ones leave out the reference's zeros.
void sum_four_distances(const Step& step, Wave& wave) {
  const Operand& result = step.instr.result();
  const bool is_masked = step.instr.opcode != op::v_qsad_pk_u16_u8;
  const unsigned bits = 8 * result.words;
  for (unsigned lane : LanesOf{wave.exec()}) {
    const auto element = [&](unsigned source, unsigned index, unsigned size) {
      const unsigned word = index * size / 32;
      const uint64_t whole = step.instr.source(source).is_register() ? wave.word_of(step, source, word, lane)
                                                                     : step.constant(source) >> 32 * word;
      return static_cast<uint32_t>(whole >> index * size % 32) & ~0u >> (32 - size);
    };
    std::array<uint32_t, 4> words{};
    for (unsigned i = 0; i < 4; ++i) {
      uint32_t sum = element(2, i, bits);
      for (unsigned byte = 0; byte < 4; ++byte) {
        const uint32_t sample = element(0, i + byte, 8), reference = element(1, byte, 8);
        if (!is_masked || reference != 0) sum += std::max(sample, reference) - std::min(sample, reference);
      }
      words[i * bits / 32] |= (sum & ~0u >> (32 - bits)) << i * bits % 32;
    }
    for (unsigned word = 0; word < result.words; ++word) wave.lanes(result)[word][lane] = words[word];
  }
}

}  // namespace

Fault run_vector(const Step& step, Wave& wave, const Gpu& gpu, Approximation approximation) {
  if (step.facts->form == Form::Wmma) return run_wmma(step, wave, gpu);
  if (step.is_matrix_product() || step.instr.opcode == op::v_mfma_ld_scale_b32) return run_matrix_unit(step, wave, gpu);
  if (step.facts->has(kConverts)) {
    run_conversion(step, wave, gpu);
    return {};
  }
  if (const unsigned opcode = step.instr.opcode;
      opcode == op::v_qsad_pk_u16_u8 || opcode == op::v_mqsad_pk_u16_u8 || opcode == op::v_mqsad_u32_u8) {
    sum_four_distances(step, wave);
    return {};
  }
  if (step.lane_routine == nullptr && step.instr.opcode != op::v_pk_mov_b32) return run_cross_lane(step, wave, gpu);
  VectorInstr(step, wave, gpu, approximation).run();
  return {};
}

}  // namespace gcnisel::amdgpu::sim
