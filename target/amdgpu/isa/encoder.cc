#include "target/amdgpu/isa/encoder.h"

#include <algorithm>

#include "target/amdgpu/isa/fields.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::Operand;
using namespace fields;

class Encoder {
 public:
  Encoder(const Instr& instr, const Gpu& gpu, int32_t reference)
      : instr_(instr),
        gpu_(gpu),
        row_(row(instr.opcode)),
        layout_(layout_of(gpu)),
        form_(gpu.encoding(instr.opcode).form),
        code_(gpu.encoding(instr.opcode).code |
              (form_ == Form::Vopc && has(kCompareToExec) ? layout_.compare_to_exec_bit : 0)),
        num_sources_(num_listed_sources(instr.opcode)),
        all_modifiers_(instr.all_modifiers()),
        reference_(reference) {}

  EncodedInstr encode() {
    switch (form_) {
      case Form::Sop1: return one_word(sop::kSop1.bits | sop::kSop1Code(code_) | salu_operands());
      case Form::Sop2: return one_word(sop::kSop2.bits | sop::kSop2Code(code_) | salu_operands());
      case Form::Sopc: return one_word(sop::kSopc.bits | sop::kSopcCode(code_) | salu_operands());
      case Form::Sopk: return one_word(sop::kSopk.bits | sop::kSopkCode(code_) | immediate_operands());
      case Form::Sopp: return one_word(sop::kSopp.bits | sop::kSoppCode(code_) | immediate_operands());
      case Form::Smem: return layout_.has_smrd ? one_word(smrd()) : two_words(smem());
      case Form::Vop1:
      case Form::Vop2:
      case Form::Vopc:
        if (instr_.encoding == kSdwa) return two_words(sdwa());
        if (instr_.encoding == kLongDpp) return long_dpp(vop3());
        if (is_dpp(instr_)) return two_words(short_dpp());
        if (instr_.encoding == kE32 || row_.has(kOneEncoding)) return one_word(e32());
        return two_words(vop3());
      case Form::Vop3: return instr_.encoding == kLongDpp ? long_dpp(vop3()) : two_words(vop3());
      case Form::Wmma:
      case Form::Vop3p: return instr_.encoding == kLongDpp ? long_dpp(vop3p()) : two_words(vop3p());
      case Form::Mfma: return row_.has(kScaled) ? scaled_mfma() : two_words(mfma());
      case Form::Ds: return two_words(ds());
      case Form::Mubuf: return mubuf();
      case Form::Flat:
      case Form::Global:
      case Form::Scratch: return flat();
      case Form::Absent:
      case Form::Pseudo: break;
    }
    return two_words(~uint64_t{0});  // No instruction, so that the slip cannot pass for code.
  }

 private:
  EncodedInstr with_literal(EncodedInstr encoded) const {
    if (has_literal_) encoded.append(literal_);
    return encoded;
  }
  EncodedInstr one_word(uint64_t bits) const { return with_literal({{static_cast<uint32_t>(bits)}, 1}); }
  EncodedInstr two_words(uint64_t bits) const {
    return with_literal({{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)}, 2});
  }

  unsigned literal(uint32_t value) {
    literal_ = value;
    has_literal_ = true;
    return kLiteralCode;
  }

  unsigned register_code(const Operand& operand) const {
    if (operand.bank != kScalar) return kFirstVectorCode + operand.value;
    if (operand.value / 2 == kM0.value / 2) return operand.value ^ layout_.swaps_m0_and_null;
    unsigned word = operand.value - kFlatScratch.value;
    return word < kFlatScratch.words ? layout_.flat_scratch_code + word : operand.value;
  }

  unsigned source_code(const Operand& operand, OperandType type) {
    if (operand.is_register()) return register_code(operand);
    if (!operand.is_immediate()) return literal(reference_);
    if (type == OperandType::IndexMode || type == OperandType::Message) return operand.value;
    unsigned code = constant_code(type, operand, gpu_);
    return code != kLiteralCode ? code : literal(is_16_bit(type) ? operand.value & 0xffff : operand.value);
  }

  OperandType type(unsigned source) const { return row_.types[instr_.num_results + source]; }
  unsigned source_code(unsigned i) { return i < num_sources_ ? source_code(instr_.source(i), type(i)) : 0; }
  unsigned result_code(unsigned i = 0) const { return i < instr_.num_results ? register_code(instr_.result(i)) : 0; }
  bool has(Control control) const { return (instr_.controls & control) != 0; }

  // One bit for each source that has the modifier.
  unsigned sources_with(Modifier modifier) const {
    unsigned bits = 0;
    if ((all_modifiers_ & modifier) == 0) return bits;
    for (unsigned i = 0; i < num_sources_; ++i) bits |= ((instr_.source(i).modifiers & modifier) != 0) << i;
    return bits;
  }

  uint64_t salu_operands() {
    uint64_t bits = sop::kResult(result_code());
    for (unsigned i = 0, place = 0; i < num_sources_; ++i) {
      if (is_literal_field(type(i))) {
        literal(instr_.source(i).value);
      } else {
        bits |= sop::kSources[place++](source_code(i));
      }
    }
    return bits;
  }

  // SOPK and SOPP have at most one register, whether it is read or written.
  uint64_t immediate_operands() {
    uint64_t bits = instr_.opcode == op::s_waitcnt_vscnt ? sop::kResult(register_code(kNull)) : 0;
    for (unsigned i = 0; i < instr_.num_operands; ++i) {
      const Operand& operand = instr_.operands[i];
      if (operand.is_register()) {
        bits |= sop::kResult(register_code(operand));
      } else if (row_.types[i] == OperandType::Literal32) {
        literal(operand.value);
      } else {
        bits |= sop::kImmediate(operand.is_immediate() ? operand.value : reference_);
      }
    }
    return bits;
  }

  uint64_t smrd() {
    uint64_t bits = smrd::kPrefix.bits | smrd::kCode(code_) | smrd::kResult(result_code());
    if (num_sources_ == 0) return bits;
    bits |= smrd::kBase(source_code(0) / 2);
    if (!instr_.source(1).is_none()) return bits | smrd::kOffset(source_code(1));
    uint32_t dwords = static_cast<uint32_t>(instr_.offset) / 4;
    return bits | (dwords <= smrd::kOffset.mask() ? smrd::kIsImmediate(1) | smrd::kOffset(dwords) : literal(dwords));
  }

  uint64_t smem() {
    const SmemLayout& form = layout_.smem;
    uint64_t bits = form.prefix.bits | form.code(code_) | smem::kResult(result_code()) | form.glc(has(kGlc)) |
                    form.dlc(has(kDlc)) | form.scope(kScopeField.in(instr_.controls));
    if (num_sources_ == 0) return bits;
    bits |= smem::kBase(source_code(0) / 2);
    const Operand& addend = instr_.source(1);
    if (gpu_.has_null_register)
      return bits | smem::kRegister(register_code(addend.is_none() ? kNull : addend)) | form.offset(instr_.offset);
    if (!addend.is_none()) {
      if (instr_.offset == 0) return bits | form.offset(source_code(1));
      bits |= smem::kAddsRegister(1) | smem::kRegister(source_code(1));
    }
    return bits | smem::kIsImmediate(1) | form.offset(instr_.offset);
  }

  // The first word of the 32-bit, SDWA and DPP encodings.
  uint64_t short_valu(unsigned source0, unsigned source1) const {
    uint64_t sources = vop::kSource0(source0) | vop::kSource1(source1);
    if (form_ == Form::Vopc) return vop::kVopc.bits | vop::kVopcCode(code_) | sources;
    uint64_t code = form_ == Form::Vop1 ? vop::kVop1.bits | vop::kVop1Code(code_) : vop::kVop2Code(code_);
    return code | vop::kResult(result_code()) | sources;
  }

  uint64_t e32() {
    if (row_.has(kExchanges)) return short_valu(result_code(1), 0);
    if (num_sources_ == 3) {
      for (unsigned k : {1, 2}) {
        if (!is_literal_field(type(k))) continue;
        literal(instr_.source(k).value & (type(k) == OperandType::Literal16 ? 0xffff : ~0u));
        return short_valu(source_code(0), source_code(3 - k));
      }
    }
    const auto with_half = [&](unsigned i) { return source_code(i) | (sources_with(kOpSel) >> i & 1) * kHighHalfBit; };
    return short_valu(with_half(0), with_half(1));
  }

  uint64_t sdwa() {
    Sdwa selects = Sdwa::of(instr_.controls);
    uint64_t bits = short_valu(kSdwaCode, source_code(1)) | sdwa::kSource0(source_code(0));
    for (unsigned i = 0; i < std::min(num_sources_, 2u); ++i) {
      const Operand& source = instr_.source(i);
      bits |= sdwa::kSelect[i](sdwa::select_code(i == 0 ? selects.source0 : selects.source1)) |
              sdwa::kSext[i](sources_with(kSext) >> i) | sdwa::kNeg[i](sources_with(kNeg) >> i) |
              sdwa::kAbs[i](sources_with(kAbs) >> i) | sdwa::kIsScalar[i](!source.is_register(kVector));
    }
    if (form_ == Form::Vopc) {
      return result_code() == kVcc.value ? bits : bits | sdwa::kHasMask(1) | sdwa::kMask(result_code());
    }
    return bits | sdwa::kResultSelect(sdwa::select_code(selects.result)) |
           sdwa::kUnused(static_cast<unsigned>(selects.unused)) | sdwa::kClamp(has(kClamp)) |
           sdwa::kOmod(static_cast<unsigned>(omod_of(instr_.controls)));
  }

  uint64_t dpp_word() {
    const Dpp lanes = Dpp::of(instr_.controls);
    return dpp::kSource0(source_code(0)) | dpp::kPattern(lanes.pattern) | dpp::kBoundControl(lanes.bound_control) |
           dpp::kFetchInactive(lanes.fetches_inactive) | dpp::kBankMask(lanes.bank_mask) |
           dpp::kRowMask(lanes.row_mask);
  }

  uint64_t short_dpp() {
    if (instr_.encoding == kDpp8)
      return short_valu(kDpp8Code, source_code(1)) | dpp::kSource0(source_code(0)) |
             dpp::kLanes(kDpp8Field.in(instr_.controls));
    uint64_t bits = short_valu(kDppCode, source_code(1)) | dpp_word();
    for (unsigned i : {0, 1}) bits |= dpp::kNeg[i](sources_with(kNeg) >> i) | dpp::kAbs[i](sources_with(kAbs) >> i);
    return bits;
  }

  EncodedInstr long_dpp(uint64_t bits) {
    EncodedInstr encoded = two_words((bits & ~vop3::kSources[0](~0u)) | vop3::kSources[0](kDppCode));
    encoded.append(static_cast<uint32_t>(dpp_word() >> 32));
    return encoded;
  }

  uint64_t long_valu_operands() {
    uint64_t bits = vop3::kResult(result_code());
    for (unsigned i = 0; i < std::min(num_sources_, 3u); ++i) bits |= vop3::kSources[i](source_code(i));
    return bits;
  }

  uint64_t vop3() {
    unsigned code = code_ + (form_ == Form::Vop2   ? vop3::kFirstVop2Code
                             : form_ == Form::Vop1 ? layout_.first_vop1_code
                                                   : 0);
    uint64_t bits = layout_.vop3.bits | layout_.vop3_code(code) | long_valu_operands() |
                    layout_.vop3_clamp(has(kClamp)) | vop3::kOmod(static_cast<unsigned>(omod_of(instr_.controls))) |
                    vop3::kNeg(sources_with(kNeg));
    if (has_op_sel_controls(instr_.opcode))
      bits |= vop3::kAllOpSel(op_sel_in_other_order(kOpSelField.in(instr_.controls), instr_.opcode, gpu_));
    if (row_.has(kExchanges)) return bits | vop3::kSources[0](result_code(1));
    if (num_sources_ == 4) bits |= vop3::truth_table(instr_.source(3).value);
    if (instr_.num_results == 2) return bits | vop3::kCarry(result_code(1));
    bits |= vop3::kAbs(sources_with(kAbs));
    return bits | vop3::kOpSel(sources_with(kOpSel)) | vop3::kResultOpSel((instr_.result().modifiers & kOpSel) != 0);
  }

  uint64_t vop3p() {
    bool is_mix = row_.has(kMixedPrecision);
    unsigned op_sel_hi = is_mix ? sources_with(kMixF16) : ~sources_with(kOpSelHi);
    return layout_.vop3p.bits | vop3p::kCode(code_) | long_valu_operands() | layout_.vop3_clamp(has(kClamp)) |
           vop3::kNeg(sources_with(kNeg)) | vop3p::kNegHi(sources_with(is_mix ? kAbs : kNegHi)) |
           vop3::kOpSel(sources_with(kOpSel)) | vop3p::kOpSelHi01(op_sel_hi) | vop3p::kOpSelHi2(op_sel_hi >> 2);
  }

  uint64_t mfma() {
    MatrixControls controls = MatrixControls::of(instr_.controls);
    unsigned accumulators = instr_.source(0).is_register(kAccumulator) | instr_.source(1).is_register(kAccumulator)
                                                                             << 1;
    return layout_.vop3p.bits | vop3p::kCode(code_) | long_valu_operands() | vop3p::kCbsz(controls.cbsz) |
           vop3p::kAbid(controls.abid) | vop3p::kBlgp(controls.blgp) | vop3p::kAccumulatorSources(accumulators) |
           vop3p::kAccumulatorResult(gpu_.has_unified_vgpr_file && instr_.result().bank == kAccumulator);
  }

  // v_mfma_ld_scale_b32 comes first, and an abid of 1 tells the product to use what that loaded.
  EncodedInstr scaled_mfma() {
    const auto [first, second] = MatrixControls::of(instr_.controls).scale_bytes;
    EncodedInstr encoded =
        two_words(layout_.vop3p.bits | vop3p::kCode(gpu_.encoding(op::v_mfma_ld_scale_b32).code) |
                  vop3::kSources[0](source_code(3)) | vop3::kSources[1](source_code(3) + 1) |
                  vop3::kOpSel((first & 1) | (second & 1) << 1) | vop3p::kOpSelHi01(first >> 1 | (second & 2)));
    const EncodedInstr product = two_words(mfma() | vop3p::kAbid(1));
    for (const uint32_t word : product.span()) encoded.append(word);
    return encoded;
  }

  bool has_accumulator_data() const {
    return std::ranges::any_of(instr_.operands,
                               [](const Operand& operand) { return operand.is_register(kAccumulator); });
  }

  // A flat or MUBUF atomic returns the old value when it has glc.
  bool has_glc() const { return row_.atomic != Atomic::None ? instr_.num_results != 0 : has(kGlc); }

  uint64_t ds() {
    uint64_t bits = ds::kPrefix.bits | layout_.ds_code(code_) | ds::kOffset(instr_.offset) |
                    ds::kResult(result_code()) | ds::kAccumulator(has_accumulator_data()) |
                    layout_.ds_gds(row_.has(kUsesGds));
    for (unsigned i = 0; i < num_sources_; ++i)
      bits |= ds::kSources[i](source_code(source_in_place(instr_.opcode, i, gpu_)));
    return bits;
  }

  // Adds what all vector memory instructions have to the bits of one form.
  EncodedInstr vmem(const VmemLayout& form, uint64_t bits) {
    bits |= form.prefix.bits | form.code(code_) | form.glc(has_glc()) | form.slc(has(kSlc)) | form.sc1(has(kSc1)) |
            form.scope(kScopeField.in(instr_.controls)) | form.accumulator(has_accumulator_data());
    const uint64_t address = form.address(vmem_operands(instr_).vector_address.value) | form.offset(instr_.offset);
    if (!form.has_third_word) return two_words(bits | address);
    EncodedInstr encoded = two_words(bits);
    encoded.append(static_cast<uint32_t>(address));
    return encoded;
  }

  EncodedInstr mubuf() {
    const VmemLayout& form = layout_.mubuf;
    if (num_sources_ == 0) return vmem(form, 0);
    const VmemOperands operands = vmem_operands(instr_);
    const unsigned offset_words = operands.vector_address.words - has(kIndexed);
    const bool is_to_lds = row_.has(kLoadsToLds);
    const Operand scalar = operands.scalar_address.is_immediate() && !gpu_.buffer_soffset_takes_constants
                               ? kNull
                               : operands.scalar_address;
    return vmem(form,
                form.has_address(offset_words == 1) | form.has_index(has(kIndexed)) | form.addr64(offset_words == 2) |
                    form.lds(is_to_lds) | form.data(is_to_lds ? 0 : instr_.operands[0].value) | form.format(1) |
                    form.resource(operands.resource.value / 4) | form.scalar(source_code(scalar, OperandType::B32)));
  }

  unsigned scalar_address_code(const VmemOperands& operands) const {
    if (!operands.scalar_address.is_none()) return register_code(operands.scalar_address);
    if (form_ == Form::Flat && !gpu_.has_null_register) return 0;
    const bool has_no_address = form_ == Form::Scratch && operands.vector_address.is_none();
    return has_no_address && !gpu_.has_scratch_with_both_addresses ? kNoAddressCode : layout_.no_scalar_address;
  }

  EncodedInstr flat() {
    const VmemLayout& form = layout_.flat;
    const VmemOperands operands = vmem_operands(instr_);
    const bool tells_address = form_ == Form::Scratch && gpu_.has_scratch_with_both_addresses;
    return vmem(form, form.segment(form_ == Form::Global    ? kGlobalSegment
                                   : form_ == Form::Scratch ? kScratchSegment
                                                            : 0) |
                          form.data(operands.data.value) | form.result(result_code()) |
                          form.scalar(scalar_address_code(operands)) |
                          form.lds(row_.has(kLoadsToLds) && !gpu_.has_global_load_lds_opcodes) |
                          form.has_address(tells_address && !operands.vector_address.is_none()));
  }

  const Instr& instr_;
  const Gpu& gpu_;
  const Row& row_;
  const Layout& layout_;
  const Form form_;
  const unsigned code_;
  const unsigned num_sources_;
  const unsigned all_modifiers_;
  const int32_t reference_;
  uint32_t literal_ = 0;
  bool has_literal_ = false;
};

}  // namespace

EncodedInstr encode(const Instr& instr, const Gpu& gpu, int32_t reference) {
  return Encoder(instr, gpu, reference).encode();
}

}  // namespace gcnisel::amdgpu
