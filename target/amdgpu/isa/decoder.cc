#include "target/amdgpu/isa/decoder.h"

#include <algorithm>

#include "target/amdgpu/isa/fields.h"
#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Bank;
using machine::Instr;
using machine::Operand;
using namespace fields;

constexpr unsigned kCodesPerForm = 1024;

// A VMEM atomic that returns a value shares its code with the one that doesn't, so it is kept this much higher.
constexpr unsigned kReturningAtomics = 256;
constexpr unsigned kLdsBitLoads = 512;  // Likewise, for the loads that a bit sends to LDS.

size_t slot(Form form, unsigned code) { return static_cast<size_t>(form) * kCodesPerForm + code; }

}  // namespace

// Decodes one instruction.
class Decoder::Reader {
 public:
  Reader(const Decoder& decoder, std::span<const uint32_t> words, unsigned half = 0)
      : opcodes_(decoder.opcodes_),
        gpu_(decoder.gpu_),
        layout_(layout_of(gpu_)),
        words_(words),
        bits_(word(0) | uint64_t{word(1)} << 32),
        half_(half) {}

  std::optional<DecodedInstr> read() {
    if (!read_any_form() || !is_valid_) return std::nullopt;
    decoded_.words = form_words_ + has_literal_;
    if (is_tied_by_hardware(instr_.opcode)) instr_.source(info(instr_.opcode).tied_source) = instr_.result();
    return decoded_;
  }

 private:
  bool read_any_form() {
    if (vop::kVop1.matches(bits_)) return start(Form::Vop1, get(vop::kVop1Code)) && short_valu();
    if (vop::kVopc.matches(bits_)) return start_comparison(get(vop::kVopcCode)) && short_valu();
    if (vop::kVop2.matches(bits_)) return start(Form::Vop2, get(vop::kVop2Code)) && short_valu();
    if (sop::kSop1.matches(bits_)) return start(Form::Sop1, get(sop::kSop1Code)) && salu();
    if (sop::kSopc.matches(bits_)) return start(Form::Sopc, get(sop::kSopcCode)) && salu();
    if (sop::kSopp.matches(bits_)) return start(Form::Sopp, get(sop::kSoppCode)) && salu_with_immediate();
    if (sop::kSopk.matches(bits_)) return start(Form::Sopk, get(sop::kSopkCode)) && salu_with_immediate();
    if (sop::kSop2.matches(bits_)) return start(Form::Sop2, get(sop::kSop2Code)) && salu();
    if (layout_.has_smrd && smrd::kPrefix.matches(bits_)) return start(Form::Smem, get(smrd::kCode)) && smrd();
    form_words_ = 2;
    if (layout_.smem.prefix.matches(bits_)) return start(Form::Smem, get(layout_.smem.code)) && smem();
    if (gpu_.has_dual_issue && vopd::kPrefix.matches(bits_)) return half_of_pair();
    if (gpu_.has_packed_16_bit && layout_.vop3p.matches(bits_)) {
      const unsigned code = get(vop3p::kCode);
      return start(Form::Vop3p, code) ? vop3p() : start(Form::Wmma, code) ? wmma() : start(Form::Mfma, code) && mfma();
    }
    if (layout_.vop3.matches(bits_)) return start_vop3(get(layout_.vop3_code)) && vop3();
    if (ds::kPrefix.matches(bits_)) return start(Form::Ds, get(layout_.ds_code)) && ds();
    if (layout_.mubuf.prefix.matches(bits_)) return start_vmem(Form::Mubuf, layout_.mubuf) && mubuf();
    static constexpr Form kSegments[] = {Form::Flat, Form::Scratch, Form::Global, Form::Absent};
    return layout_.flat.prefix.matches(bits_) && start_vmem(kSegments[get(layout_.flat.segment)], layout_.flat) &&
           flat();
  }

  uint32_t word(unsigned index) const { return index < words_.size() ? words_[index] : 0; }
  unsigned get(Field field) const { return field.in(bits_); }
  const Row& facts() const { return row(instr_.opcode); }
  unsigned num_sources() const { return num_listed_sources(instr_.opcode); }
  unsigned index_of_source(unsigned i) const { return instr_.num_results + i; }

  void set_opcode(uint16_t opcode) {
    instr_.opcode = opcode;
    instr_.num_results = info(opcode).num_results;
    instr_.num_operands = instr_.num_results + info(opcode).num_sources;
  }

  bool start(Form form, unsigned code) {
    uint16_t opcode = opcodes_[slot(form, code)];
    if (opcode != 0) set_opcode(opcode);
    return opcode != 0;
  }

  bool start_comparison(unsigned code) {
    control(kCompareToExec, (code & layout_.compare_to_exec_bit) != 0 && opcodes_[slot(Form::Vopc, code)] == 0);
    return start(Form::Vopc, instr_.controls & kCompareToExec ? code - layout_.compare_to_exec_bit : code);
  }

  bool start_vop3(unsigned code) {
    if (start(Form::Vop3, code)) return true;
    bool found = code < vop3::kFirstVop2Code      ? start_comparison(code)
                 : code < layout_.first_vop1_code ? start(Form::Vop2, code - vop3::kFirstVop2Code)
                                                  : start(Form::Vop1, code - layout_.first_vop1_code);
    return found && !facts().has(kOneEncoding);
  }

  bool start_vmem(Form form, const VmemLayout& fields) {
    form_words_ += fields.has_third_word;
    const bool has_lds_bit = (form == Form::Mubuf || form == Form::Global) && get(fields.lds) != 0;
    const unsigned code = get(fields.code) + has_lds_bit * kLdsBitLoads;
    return (get(fields.glc) && start(form, code + kReturningAtomics)) || start(form, code);
  }

  void set_constant(unsigned index, uint64_t value) {
    decoded_.constants[index] = value;
    bool is_high = is_64_bit(facts().types[index]) && value + 0x80000000 > 0x17fffffff;
    instr_.operands[index] = is_high ? Operand::high_immediate(value >> 32) : Operand::immediate(value);
  }

  uint32_t literal() {
    has_literal_ = true;
    return word(form_words_);
  }

  void set_literal(unsigned index) {
    is_valid_ &= takes_literal_;
    uint32_t word = literal();
    OperandType type = facts().types[index];
    if (type == OperandType::F64) return set_constant(index, uint64_t{word} << 32);
    set_constant(index, type == OperandType::I64 ? static_cast<uint64_t>(static_cast<int32_t>(word)) : word);
  }

  // Sets an operand from a 9-bit source code, or from the part of one that a narrower field holds.
  void set(unsigned index, unsigned code) {
    const machine::OperandInfo& operand = info(instr_.opcode).operands[index];
    OperandType type = facts().types[index];
    if (code >= kFirstVectorCode) {
      is_valid_ &= operand.banks != 1 << kScalar;
      return set_vector(index, code, operand.banks == 1 << kAccumulator ? kAccumulator : kVector);
    }
    bool is_float_code = code >= kFirstFloatCode && code < kInverseTwoPiCode + gpu_.has_inverse_two_pi;
    if (code == kLiteralCode || is_float_code || (code >= kFirstIntegerCode && code <= kLastIntegerCode)) {
      is_valid_ &= index >= instr_.num_results && type != OperandType::Mask;
      if (is_16_bit(type) && !gpu_.has_16_bit_alu) type = OperandType::B32;
      return code == kLiteralCode ? set_literal(index) : set_constant(index, inline_constant_bits(type, code));
    }
    if (layout_.swaps_m0_and_null && code / 2 == kM0.value / 2) code ^= 1;
    unsigned flat_scratch_word = code - layout_.flat_scratch_code;
    bool is_flat_scratch = flat_scratch_word < kFlatScratch.words;
    is_valid_ &= operand.takes(kScalar) && (is_flat_scratch || !sgpr(code).overlaps(kFlatScratch));
    is_valid_ &= index >= instr_.num_results || code < kFirstIntegerCode;
    unsigned words = code == kNull.value ? 1 : type == OperandType::Mask ? gpu_.mask.words : operand.words;
    instr_.operands[index] = sgpr(is_flat_scratch ? kFlatScratch.value + flat_scratch_word : code, words);
  }

  void set_vector(unsigned index, unsigned code, Bank bank) {
    instr_.operands[index] =
        Operand::physical(bank, code % kFirstVectorCode, info(instr_.opcode).operands[index].words);
  }

  // For a field that holds a vector register's number, unless the operand can only be scalar.
  void set_usually_vector(unsigned index, unsigned field) {
    set(index, info(instr_.opcode).operands[index].banks == 1 << kScalar ? field : kFirstVectorCode + field);
  }

  void modify_sources(Modifier modifier, unsigned bits) {
    for (unsigned i = 0; i < num_sources(); ++i) instr_.source(i).modifiers |= (bits >> i & 1) != 0 ? modifier : 0;
  }

  void control(Control bit, bool is_set) { instr_.controls |= is_set ? bit : 0u; }

  bool salu() {
    takes_literal_ = true;
    if (instr_.num_results != 0) set(0, get(sop::kResult));
    for (unsigned i = 0, place = 0; i < num_sources(); ++i) {
      const OperandType type = source_type(instr_.opcode, i);
      if (is_literal_field(type)) {
        set_literal(index_of_source(i));
      } else if (const unsigned code = get(sop::kSources[place++]); is_field(type)) {
        set_constant(index_of_source(i), code);
      } else {
        set(index_of_source(i), code);
      }
    }
    return true;
  }

  bool salu_with_immediate() {
    takes_literal_ = true;
    for (unsigned i = 0; i < instr_.num_operands; ++i) {
      OperandType type = facts().types[i];
      auto extended = static_cast<uint32_t>(sop::kImmediate.signed_in(bits_));
      if (!is_field(type)) {
        set(i, get(sop::kResult));
      } else if (type == OperandType::Literal32) {
        set_literal(i);
      } else if (type == OperandType::Label) {
        instr_.operands[i] = Operand::block(extended);
      } else {
        set_constant(i, type == OperandType::Signed16 ? extended : get(sop::kImmediate));
      }
    }
    return true;
  }

  bool smrd() {
    if (instr_.num_results != 0) set(0, get(smrd::kResult));
    if (num_sources() == 0) return true;
    set(1, get(smrd::kBase) * 2);
    if (get(smrd::kIsImmediate)) {
      instr_.offset = static_cast<int32_t>(get(smrd::kOffset) * 4);
    } else if (get(smrd::kOffset) == kLiteralCode) {
      instr_.offset = static_cast<int32_t>(literal() * 4);
      return gpu_.has_smem_literal_offset;
    } else {
      set(2, get(smrd::kOffset));
      return instr_.source(1).is_register();
    }
    return true;
  }

  bool smem() {
    const SmemLayout& form = layout_.smem;
    control(kGlc, get(form.glc));
    control(kDlc, get(form.dlc));
    instr_.controls |= kScopeField(get(form.scope));
    if (instr_.num_results != 0) set(0, get(smem::kResult));
    if (num_sources() == 0) return true;
    set(1, get(smem::kBase) * 2);
    if (gpu_.has_null_register) {
      instr_.offset = form.offset.signed_in(bits_);
      set(2, get(smem::kRegister));
      if (instr_.source(1) == kNull) instr_.source(1) = {};
      return true;
    }
    if (get(smem::kIsImmediate)) instr_.offset = form.offset.signed_in(bits_);
    if (get(smem::kAddsRegister)) {
      set(2, get(smem::kRegister));
    } else if (!get(smem::kIsImmediate)) {
      set(2, get(form.offset) % kFirstIntegerCode);
    }
    return gpu_.has_smem_register_plus_offset || (!get(smem::kAddsRegister) && instr_.offset >= 0);
  }

  void short_valu_operands(unsigned result, unsigned source0, unsigned source1) {
    for (unsigned i = 0; i < instr_.num_results + num_sources(); ++i) {
      Operand& operand = instr_.operands[i];
      OperandType type = facts().types[i];
      if (type == OperandType::Mask) {
        operand = instr_.controls & kCompareToExec ? gpu_.mask.exec : gpu_.mask.vcc;
      } else if (is_field(type)) {
        set_literal(i);
      } else if (i == 0) {
        set_usually_vector(i, result);
      } else if (i <= instr_.num_results) {  // Or the second result of an exchange.
        set(i, source0);
      } else {
        set_usually_vector(i, source1);
      }
      if (!gpu_.has_true16 || !is_half_register(instr_.opcode, i) || !operand.is_register(kVector) ||
          operand.value < kHighHalfBit)
        continue;
      operand = vgpr(operand.value - kHighHalfBit).with_modifiers(kOpSel);
      if (facts().has(kConverts)) instr_.controls |= kSourceHalf;
    }
  }

  bool short_valu() {
    const unsigned source0 = get(vop::kSource0);
    instr_.encoding = source0 == kSdwaCode        ? kSdwa
                      : source0 == kDppCode       ? kDpp
                      : source0 == kDpp8Code      ? kDpp8
                      : facts().has(kOneEncoding) ? kGeneral
                                                  : kE32;
    if (is_dpp(instr_) && instr_.opcode == op::v_mov_b32) set_opcode(op::v_mov_b32_dpp);
    takes_literal_ = !rearranges_sources(instr_);
    short_valu_operands(get(vop::kResult), takes_literal_ ? source0 : kFirstVectorCode + get(sdwa::kSource0),
                        get(vop::kSource1));
    if (takes_literal_) return true;
    form_words_ = 2;
    return instr_.encoding == kSdwa ? sdwa() : short_dpp();
  }

  bool half_of_pair() {
    const uint16_t opcode = vopd::kOpcodes[get(vopd::kCode[half_])];
    if (opcode == 0 || gpu_.wave_size() != 32) return false;
    set_opcode(opcode);
    instr_.encoding = facts().has(kOneEncoding) ? kGeneral : kE32;
    takes_literal_ = true;
    decoded_.is_first_of_pair = half_ == 0;
    const unsigned first = get(vopd::kFirstResult), second = get(vopd::kSecondResultPair) << 1 | (~first & 1);
    short_valu_operands(half_ == 0 ? first : second, get(vopd::kSource0[half_]), get(vopd::kSource1[half_]));
    return true;
  }

  bool sdwa() {
    Sdwa selects;
    for (unsigned i = 0; i < std::min(num_sources(), 2u); ++i) {
      if (get(sdwa::kIsScalar[i])) set(index_of_source(i), get(i == 0 ? sdwa::kSource0 : vop::kSource1));
      is_valid_ &= get(sdwa::kSelect[i]) < 7 && (gpu_.has_scalar_sdwa || !get(sdwa::kIsScalar[i]));
      (i == 0 ? selects.source0 : selects.source1) = sdwa::select_of(get(sdwa::kSelect[i]));
      modify_sources(kSext, get(sdwa::kSext[i]) << i);
      modify_sources(kNeg, get(sdwa::kNeg[i]) << i);
      modify_sources(kAbs, get(sdwa::kAbs[i]) << i);
    }
    if (facts().form != Form::Vopc) {
      is_valid_ &= get(sdwa::kResultSelect) < 7 && get(sdwa::kUnused) < 3;
      selects.result = sdwa::select_of(get(sdwa::kResultSelect));
      selects.unused = static_cast<UnusedBits>(get(sdwa::kUnused));
      control(kClamp, get(sdwa::kClamp));
      instr_.controls |= omod_controls(static_cast<Omod>(get(sdwa::kOmod)));
    } else if (get(sdwa::kHasMask)) {
      is_valid_ &= gpu_.has_scalar_sdwa;
      set(0, get(sdwa::kMask));
    }
    instr_.controls |= selects.controls();
    return gpu_.has_sdwa && facts().has(kTakesSdwa);
  }

  // `bits` has the word that DPP adds as its second.
  void dpp_controls(uint64_t bits) {
    const Dpp lanes{static_cast<uint16_t>(dpp::kPattern.in(bits)), static_cast<uint8_t>(dpp::kRowMask.in(bits)),
                    static_cast<uint8_t>(dpp::kBankMask.in(bits)), dpp::kBoundControl.in(bits) != 0,
                    gpu_.has_dpp8 && dpp::kFetchInactive.in(bits) != 0};
    instr_.controls |= lanes.controls();
    is_valid_ &= is_dpp_pattern(lanes.pattern, gpu_);
  }

  bool short_dpp() {
    is_valid_ &= gpu_.has_dpp && (facts().has(kTakesDpp) || (gpu_.has_long_dpp && takes_long_dpp(instr_.opcode)));
    if (instr_.encoding == kDpp8) {
      instr_.controls |= kDpp8Field(get(dpp::kLanes));
      return gpu_.has_dpp8;
    }
    dpp_controls(bits_);
    modify_sources(kNeg, get(dpp::kNeg[0]) | get(dpp::kNeg[1]) << 1);
    modify_sources(kAbs, get(dpp::kAbs[0]) | get(dpp::kAbs[1]) << 1);
    return true;
  }

  void long_dpp() {
    const uint64_t bits = uint64_t{word(form_words_++)} << 32;
    instr_.encoding = kLongDpp;
    takes_literal_ = false;
    is_valid_ &= takes_long_dpp(instr_.opcode);
    set(index_of_source(0), kFirstVectorCode + dpp::kSource0.in(bits));
    dpp_controls(bits);
  }

  void long_valu_operands() {
    takes_literal_ = gpu_.has_long_literals;
    if (instr_.num_results != 0) set_usually_vector(0, get(vop3::kResult));
    for (unsigned i = 0; i < std::min(num_sources(), 3u); ++i) {
      i == 0 && gpu_.has_long_dpp&& get(vop3::kSources[0]) == kDppCode
          ? long_dpp()
          : set(index_of_source(i), get(vop3::kSources[i]));
    }
  }

  bool vop3() {
    long_valu_operands();
    if (num_sources() == 4) {
      set_constant(index_of_source(3), vop3::truth_table_in(bits_));
      return op_sel();
    }
    if (facts().has(kExchanges)) {
      set(1, get(vop3::kSources[0]));
      return op_sel() && instr_.result(1).is_register(kVector);
    }
    modify_sources(kNeg, get(vop3::kNeg));
    instr_.controls |= omod_controls(static_cast<Omod>(get(vop3::kOmod)));
    if (instr_.num_results == 2) {
      set(1, get(vop3::kCarry));
      control(kClamp, gpu_.has_integer_clamp && get(layout_.vop3_clamp));
      return true;
    }
    control(kClamp, get(layout_.vop3_clamp));
    modify_sources(kAbs, get(vop3::kAbs));
    return !gpu_.has_op_sel || op_sel();
  }

  bool op_sel() {
    if (has_op_sel_controls(instr_.opcode)) {
      instr_.controls |= kOpSelField(op_sel_in_other_order(get(vop3::kAllOpSel), instr_.opcode, gpu_));
      return true;
    }
    modify_sources(kOpSel, get(vop3::kOpSel));
    if (get(vop3::kResultOpSel)) instr_.result().modifiers = kOpSel;
    const bool has_halves = gpu_.has_true16 && std::ranges::any_of(facts().types, is_16_bit);
    return has_halves || facts().has(kTakesOpSel) || (!get(vop3::kOpSel) && !get(vop3::kResultOpSel));
  }

  bool vop3p() {
    long_valu_operands();
    bool is_mix = facts().has(kMixedPrecision);
    unsigned op_sel_hi = get(vop3p::kOpSelHi01) | get(vop3p::kOpSelHi2) << 2;
    modify_sources(kOpSel, get(vop3::kOpSel));
    modify_sources(kOpSelHi, is_mix ? op_sel_hi : ~op_sel_hi);
    modify_sources(kNeg, get(vop3::kNeg));
    modify_sources(is_mix ? kAbs : kNegHi, get(vop3p::kNegHi));
    control(kClamp, get(layout_.vop3_clamp));
    return true;
  }

  bool wmma() {
    vop3p();
    for (unsigned i = 0; i < instr_.num_operands; ++i) {
      if (instr_.operands[i].is_register())
        instr_.operands[i].words = static_cast<uint8_t>(gpu_.operand_words(instr_.opcode, i));
    }
    const Operand& last = instr_.source(2);
    return last.is_register(kVector) || (last.is_immediate() && !has_literal_ && !facts().has(kSparse));
  }

  bool mfma() {
    long_valu_operands();
    instr_.controls = MatrixControls{static_cast<uint8_t>(get(vop3p::kCbsz)), static_cast<uint8_t>(get(vop3p::kAbid)),
                                     static_cast<uint8_t>(get(vop3p::kBlgp))}
                          .controls();
    for (unsigned i : {0, 1}) {
      Operand& factor = instr_.source(i);
      if (get(vop3p::kAccumulatorSources) >> i & 1) factor.bank = kAccumulator;
      if (factor.words == 0) factor.words = static_cast<uint8_t>(words_of_chosen(factor_element(instr_, i)));
      is_valid_ &= factor.is_register() && factor.words != 0;
    }
    if (!gpu_.has_unified_vgpr_file || get(vop3p::kAccumulatorResult)) {
      instr_.result().bank = kAccumulator;
      if (!facts().has(kSparse) && instr_.source(2).is_register()) instr_.source(2).bank = kAccumulator;
    }
    if (instr_.source(2).is_immediate() && matrix_shape(instr_.opcode).factors[0] == Element::F64)
      set_constant(index_of_source(2), inline_constant_bits(OperandType::F64, get(vop3::kSources[2])));
    return !facts().has(kSparse) || instr_.source(2).is_register();
  }

  Bank data_bank(Field accumulator) {
    is_valid_ &= gpu_.has_unified_vgpr_file || !get(accumulator);
    return get(accumulator) ? kAccumulator : kVector;
  }

  bool ds() {
    Bank bank =
        layout_.ds_code.low + layout_.ds_code.width > ds::kAccumulator.low ? kVector : data_bank(ds::kAccumulator);
    if (instr_.num_results != 0) set_vector(0, get(ds::kResult), bank);
    for (unsigned i = 0; i < num_sources(); ++i)
      set_vector(index_of_source(source_in_place(instr_.opcode, i, gpu_)), get(ds::kSources[i]),
                 i == 0 ? kVector : bank);
    instr_.offset = static_cast<int32_t>(get(ds::kOffset));
    return (get(layout_.ds_gds) != 0) == facts().has(kUsesGds);
  }

  // Reads what all vector memory instructions have, and returns the number of the address's VGPR.
  unsigned vmem(const VmemLayout& form, bool has_signed_offset) {
    control(kGlc, get(form.glc) && facts().atomic == Atomic::None);
    control(kSlc, get(form.slc));
    control(kSc1, get(form.sc1));
    instr_.controls |= kScopeField(get(form.scope));
    is_valid_ &= !get(form.sc1) || gpu_.has_sc1_bit;
    const uint64_t last = form.has_third_word ? word(2) : bits_;
    instr_.offset = has_signed_offset ? form.offset.signed_in(last) : static_cast<int32_t>(form.offset.in(last));
    return form.address.in(last);
  }

  bool mubuf() {
    const VmemLayout& form = layout_.mubuf;
    const unsigned vector = vmem(form, false);
    if (instr_.num_operands == 0) return true;
    const unsigned address = facts().has(kLoadsToLds) ? 0 : 1;
    if (address != 0) set_vector(0, get(form.data), data_bank(form.accumulator));
    control(kIndexed, get(form.has_index));
    const unsigned words = get(form.has_index) + get(form.has_address);
    if (get(form.addr64) || words != 0) instr_.operands[address] = vgpr(vector, get(form.addr64) ? 2 : words);
    set(address + 1, get(form.resource) * 4);
    set(address + 2, get(form.scalar));
    if (!gpu_.buffer_soffset_takes_constants && instr_.operands[address + 2] == kNull) set_constant(address + 2, 0);
    return !get(form.addr64) || words == 0;
  }

  bool flat() {
    const VmemLayout& fields = layout_.flat;
    const Form form = facts().form;
    const unsigned vector = vmem(fields, true), scalar = get(fields.scalar);
    if (instr_.num_operands == 0) return true;
    const Bank bank = data_bank(fields.accumulator);
    const bool has_data = info(instr_.opcode).has(machine::kStores);
    if (instr_.num_results != 0) set_vector(0, get(fields.result), bank);
    if (facts().has(kTransposes)) instr_.result().words = static_cast<uint8_t>(gpu_.operand_words(instr_.opcode, 0));
    if (has_data) set_vector(index_of_source(1), get(fields.data), bank);
    const bool has_scalar = form != Form::Flat && scalar != layout_.no_scalar_address && scalar != kNoAddressCode;
    if (has_scalar) set(index_of_source(1 + has_data), scalar);
    const bool tells_address = form == Form::Scratch && gpu_.has_scratch_with_both_addresses;
    if (form != Form::Scratch || (tells_address ? get(fields.has_address) != 0 : scalar == layout_.no_scalar_address))
      instr_.source(0) = vgpr(vector, form == Form::Scratch || has_scalar ? 1 : 2);
    return (tells_address || facts().has(kLoadsToLds) || !(get(fields.has_address) | get(fields.lds))) &&
           (form == Form::Flat ? gpu_.flat_offsets : gpu_.global_offsets).contains(instr_.offset);
  }

  const std::vector<uint16_t>& opcodes_;
  const Subtarget& gpu_;
  const Layout& layout_;
  const std::span<const uint32_t> words_;
  const uint64_t bits_;
  const unsigned half_;  // Which of a pair to read.
  DecodedInstr decoded_;
  Instr& instr_ = decoded_.instr;
  unsigned form_words_ = 1;  // Before any literal.
  bool takes_literal_ = false;
  bool has_literal_ = false;
  bool is_valid_ = true;
};

Decoder::Decoder(const Subtarget& gpu) : gpu_(gpu), opcodes_(kNumForms * kCodesPerForm) {
  for (uint16_t opcode = machine::kFirstTargetOpcode; opcode < op::kNumOpcodes; ++opcode) {
    if (!gpu.has(opcode) || opcode == op::v_mov_b32_dpp || (row(opcode).form == Form::Mfma && row(opcode).has(kScaled)))
      continue;
    bool returns =
        row(opcode).unit == Unit::Vmem && row(opcode).atomic != Atomic::None && info(opcode).num_results != 0;
    const bool has_lds_bit =
        row(opcode).has(kLoadsToLds) && (row(opcode).form == Form::Mubuf || !gpu.has_global_load_lds_opcodes);
    const unsigned variant = returns ? kReturningAtomics : has_lds_bit ? kLdsBitLoads : 0;
    opcodes_[slot(gpu.encoding(opcode).form, gpu.encoding(opcode).code + variant)] = opcode;
  }
}

std::optional<DecodedInstr> Decoder::decode_second(std::span<const uint32_t> words) const {
  return Reader(*this, words, 1).read();
}

std::optional<DecodedInstr> Decoder::decode(std::span<const uint32_t> words) const {
  std::optional<DecodedInstr> decoded = Reader(*this, words).read();
  if (decoded && decoded->is_first_of_pair) {
    const std::optional<DecodedInstr> second = decode_second(words);
    if (!second) return std::nullopt;
    decoded->words = std::max(decoded->words, second->words);  // They share a literal.
  }
  return decoded && decoded->words <= words.size() ? decoded : std::nullopt;
}

}  // namespace gcnisel::amdgpu
