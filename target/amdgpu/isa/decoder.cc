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
constexpr unsigned kReturningAtomics = 128;
constexpr unsigned kLdsBitLoads = 256;  // Likewise, for the loads that a bit sends to LDS.

size_t slot(Form form, unsigned code) { return static_cast<size_t>(form) * kCodesPerForm + code; }

}  // namespace

// Decodes one instruction.
class Decoder::Reader {
 public:
  Reader(const Decoder& decoder, std::span<const uint32_t> words)
      : opcodes_(decoder.opcodes_),
        gpu_(decoder.gpu_),
        layout_(layout_of(gpu_)),
        words_(words),
        bits_(word(0) | uint64_t{word(1)} << 32) {}

  std::optional<DecodedInstr> read() {
    if (!read_any_form() || !is_valid_) return std::nullopt;
    decoded_.words = form_words_ + has_literal_;
    if (is_tied_by_hardware(instr_.opcode)) instr_.source(info(instr_.opcode).tied_source) = instr_.result();
    return decoded_;
  }

 private:
  bool read_any_form() {
    if (vop::kVop1.matches(bits_)) return start(Form::Vop1, get(vop::kVop1Code)) && short_valu();
    if (vop::kVopc.matches(bits_)) return start(Form::Vopc, get(vop::kVopcCode)) && short_valu();
    if (vop::kVop2.matches(bits_)) return start(Form::Vop2, get(vop::kVop2Code)) && short_valu();
    if (sop::kSop1.matches(bits_)) return start(Form::Sop1, get(sop::kSop1Code)) && salu();
    if (sop::kSopc.matches(bits_)) return start(Form::Sopc, get(sop::kSopcCode)) && salu();
    if (sop::kSopp.matches(bits_)) return start(Form::Sopp, get(sop::kSoppCode)) && salu_with_immediate();
    if (sop::kSopk.matches(bits_)) return start(Form::Sopk, get(sop::kSopkCode)) && salu_with_immediate();
    if (sop::kSop2.matches(bits_)) return start(Form::Sop2, get(sop::kSop2Code)) && salu();
    if (layout_.has_smrd && smrd::kPrefix.matches(bits_)) return start(Form::Smem, get(smrd::kCode)) && smrd();
    form_words_ = 2;
    if (smem::kPrefix.matches(bits_)) return start(Form::Smem, get(smem::kCode)) && smem();
    if (gpu_.has_packed_16_bit && vop3p::kPrefix.matches(bits_)) {
      return start(Form::Vop3p, get(vop3p::kCode)) ? vop3p() : start(Form::Mfma, get(vop3p::kCode)) && mfma();
    }
    if (vop3::kPrefix.matches(bits_)) return start_vop3(get(layout_.vop3_code)) && vop3();
    if (ds::kPrefix.matches(bits_)) return start(Form::Ds, get(layout_.ds_code)) && ds();
    if (mubuf::kPrefix.matches(bits_))
      return start_vmem(Form::Mubuf, get(mubuf::kCode) + get(mubuf::kLds) * kLdsBitLoads, get(mubuf::kGlc)) && mubuf();
    static constexpr Form kSegments[] = {Form::Flat, Form::Scratch, Form::Global, Form::Absent};
    const Form segment = kSegments[get(flat::kSegment)];
    const bool has_lds_bit = segment == Form::Global && get(flat::kLds) != 0;
    return flat::kPrefix.matches(bits_) &&
           start_vmem(segment, get(flat::kCode) + has_lds_bit * kLdsBitLoads, get(flat::kGlc)) && flat();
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

  bool start_vop3(unsigned code) {
    if (start(Form::Vop3, code)) return true;
    bool found = code < vop3::kFirstVop2Code      ? start(Form::Vopc, code)
                 : code < layout_.first_vop1_code ? start(Form::Vop2, code - vop3::kFirstVop2Code)
                                                  : start(Form::Vop1, code - layout_.first_vop1_code);
    return found && !facts().has(kOneEncoding);
  }

  bool start_vmem(Form form, unsigned code, bool glc) {
    return (glc && start(form, code + kReturningAtomics)) || start(form, code);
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
    unsigned flat_scratch_word = code - layout_.flat_scratch_code;
    bool is_flat_scratch = flat_scratch_word < kFlatScratch.words;
    is_valid_ &= operand.takes(kScalar) && (is_flat_scratch || !sgpr(code).overlaps(kFlatScratch));
    is_valid_ &= index >= instr_.num_results || code < kFirstIntegerCode;
    unsigned words = type == OperandType::Mask ? gpu_.mask.words : operand.words;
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
    for (unsigned i = 0; i < num_sources(); ++i) {
      is_field(source_type(instr_.opcode, i)) ? set_constant(index_of_source(i), get(sop::kSources[i]))
                                              : set(index_of_source(i), get(sop::kSources[i]));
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
    }
    return true;
  }

  bool smem() {
    control(kGlc, get(smem::kGlc));
    if (instr_.num_results != 0) set(0, get(smem::kResult));
    if (num_sources() == 0) return true;
    set(1, get(smem::kBase) * 2);
    if (get(smem::kIsImmediate)) instr_.offset = smem::kOffset.signed_in(bits_);
    if (get(smem::kAddsRegister)) {
      set(2, get(smem::kRegister));
    } else if (!get(smem::kIsImmediate)) {
      set(2, get(smem::kOffset) % kFirstIntegerCode);
    }
    return gpu_.has_smem_register_plus_offset || (!get(smem::kAddsRegister) && instr_.offset >= 0);
  }

  bool short_valu() {
    unsigned source0 = get(vop::kSource0);
    if (source0 == kDppCode && instr_.opcode == op::v_mov_b32) set_opcode(op::v_mov_b32_dpp);
    instr_.encoding = source0 == kSdwaCode        ? kSdwa
                      : source0 == kDppCode       ? kDpp
                      : facts().has(kOneEncoding) ? kGeneral
                                                  : kE32;
    takes_literal_ = !rearranges_sources(instr_);
    if (!takes_literal_) source0 = kFirstVectorCode + get(sdwa::kSource0);
    for (unsigned i = 0; i < instr_.num_results + num_sources(); ++i) {
      OperandType type = facts().types[i];
      if (type == OperandType::Mask) {
        instr_.operands[i] = gpu_.mask.vcc;
      } else if (is_field(type)) {
        set_literal(i);
      } else if (i == 0) {
        set_usually_vector(i, get(vop::kResult));
      } else if (i <= instr_.num_results) {  // Or the second result of an exchange.
        set(i, source0);
      } else {
        set_usually_vector(i, get(vop::kSource1));
      }
    }
    if (takes_literal_) return true;
    form_words_ = 2;
    return instr_.encoding == kSdwa ? sdwa() : dpp();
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

  bool dpp() {
    Dpp lanes{static_cast<uint16_t>(get(dpp::kPattern)), static_cast<uint8_t>(get(dpp::kRowMask)),
              static_cast<uint8_t>(get(dpp::kBankMask)), get(dpp::kBoundControl) != 0};
    instr_.controls = lanes.controls();
    modify_sources(kNeg, get(dpp::kNeg[0]) | get(dpp::kNeg[1]) << 1);
    modify_sources(kAbs, get(dpp::kAbs[0]) | get(dpp::kAbs[1]) << 1);
    return gpu_.has_dpp && facts().has(kTakesDpp) && is_dpp_pattern(lanes.pattern, gpu_);
  }

  void long_valu_operands() {
    takes_literal_ = gpu_.has_long_literals;
    if (instr_.num_results != 0) set_usually_vector(0, get(vop3::kResult));
    for (unsigned i = 0; i < std::min(num_sources(), 3u); ++i) set(index_of_source(i), get(vop3::kSources[i]));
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
    instr_.controls = omod_controls(static_cast<Omod>(get(vop3::kOmod)));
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
      instr_.controls |= kOpSelField(get(vop3::kAllOpSel));
      return true;
    }
    modify_sources(kOpSel, get(vop3::kOpSel));
    if (get(vop3::kResultOpSel)) instr_.result().modifiers = kOpSel;
    return facts().has(kTakesOpSel) || (!get(vop3::kOpSel) && !get(vop3::kResultOpSel));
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
      set_vector(index_of_source(i), get(ds::kSources[i]), i == 0 ? kVector : bank);
    instr_.offset = static_cast<int32_t>(get(ds::kOffset));
    return (get(layout_.ds_gds) != 0) == facts().has(kUsesGds);
  }

  void cache_controls(bool glc, bool slc, bool sc1) {
    control(kGlc, glc && facts().atomic == Atomic::None);
    control(kSlc, slc);
    control(kSc1, sc1);
    is_valid_ &= !sc1 || gpu_.has_sc1_bit;
  }

  bool mubuf() {
    bool is_addr64 = gpu_.has_buffer_addr64 && get(mubuf::kAddr64);
    cache_controls(get(mubuf::kGlc), get(layout_.mubuf_slc), !is_addr64 && get(mubuf::kSc1));
    if (instr_.num_operands == 0) return true;
    const unsigned address = facts().has(kLoadsToLds) ? 0 : 1;
    if (address != 0) set_vector(0, get(mubuf::kData), data_bank(mubuf::kAccumulator));
    control(kIndexed, get(mubuf::kIdxen));
    const unsigned words = get(mubuf::kIdxen) + get(mubuf::kOffen);
    if (is_addr64 || words != 0) instr_.operands[address] = vgpr(get(mubuf::kAddress), is_addr64 ? 2 : words);
    set(address + 1, get(mubuf::kResource) * 4);
    set(address + 2, get(mubuf::kScalarOffset));
    instr_.offset = static_cast<int32_t>(get(mubuf::kOffset));
    return !is_addr64 || words == 0;
  }

  bool flat() {
    Form form = facts().form;
    cache_controls(get(flat::kGlc), get(flat::kSlc), get(flat::kSc1));
    Bank bank = data_bank(flat::kAccumulator);
    bool has_data = info(instr_.opcode).has(machine::kStores);
    if (instr_.num_results != 0) set_vector(0, get(flat::kResult), bank);
    if (has_data) set_vector(index_of_source(1), get(flat::kData), bank);
    bool has_scalar = form != Form::Flat && get(flat::kScalarAddress) != flat::kNoScalarAddress;
    if (has_scalar) set(index_of_source(1 + has_data), get(flat::kScalarAddress));
    bool tells_address = form == Form::Scratch && gpu_.has_scratch_with_both_addresses;
    if (form != Form::Scratch || (tells_address ? get(flat::kScratchHasAddress) != 0 : !has_scalar)) {
      instr_.source(0) = vgpr(get(flat::kAddress), form == Form::Scratch || has_scalar ? 1 : 2);
    }
    instr_.offset = flat::kOffset.signed_in(bits_);
    return (tells_address || facts().has(kLoadsToLds) || !get(flat::kScratchHasAddress)) &&
           (form == Form::Flat ? gpu_.flat_offsets : gpu_.global_offsets).contains(instr_.offset);
  }

  const std::vector<uint16_t>& opcodes_;
  const Subtarget& gpu_;
  const Layout& layout_;
  const std::span<const uint32_t> words_;
  const uint64_t bits_;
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

std::optional<DecodedInstr> Decoder::decode(std::span<const uint32_t> words) const {
  std::optional<DecodedInstr> decoded = Reader(*this, words).read();
  return decoded && decoded->words <= words.size() ? decoded : std::nullopt;
}

}  // namespace gcnisel::amdgpu
