#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "target/amdgpu/assembler/assembler.h"
#include "target/amdgpu/isa/decoder.h"
#include "target/amdgpu/isa/encoder.h"
#include "target/amdgpu/isa/legality.h"
#include "target/amdgpu/isa/matrix.h"
#include "target/amdgpu/isa/operands.h"
#include "target/amdgpu/isa/printer.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/isa/waitcnt.h"
#include "tests/support/shell.h"

namespace gcnisel::amdgpu {
namespace {

using machine::Instr;
using machine::make_instr;
using machine::Operand;
using ::testing::HasSubstr;

constexpr int32_t kBranchDistance = 7;

// Makes instructions with random operands, modifiers and controls. Many are illegal; find_encoding_fault sorts them.
class RandomInstrs {
 public:
  explicit RandomInstrs(const Subtarget& gpu) : gpu_(gpu) {}

  Instr make(uint16_t opcode, uint8_t encoding) {
    const machine::InstrInfo& facts = info(opcode);
    Instr instr{.opcode = opcode, .num_results = facts.num_results, .encoding = encoding};
    instr.num_operands = facts.num_results + facts.num_sources;
    // llvm-mc refuses or misencodes float atomics that return into AGPRs.
    data_bank_ = gpu_.has_unified_vgpr_file && !is_float(row(opcode).atomic_type) && one_in(3) ? kAccumulator : kVector;
    for (unsigned i = 0; i < instr.num_operands; ++i) instr.operands[i] = operand(instr, i);
    if (facts.tied_source >= 0) instr.source(facts.tied_source) = instr.result();
    if (row(opcode).unit == Unit::Valu) add_valu_controls(instr);
    if (row(opcode).unit != Unit::Valu && facts.latency + facts.has(machine::kStores) != 0) add_memory_controls(instr);
    return instr;
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  bool one_in(unsigned n) { return below(n) == 0; }

  Operand constant(OperandType type) {
    switch (type) {
      case OperandType::Count:
      case OperandType::IndexMode: return Operand::immediate(below(8));
      case OperandType::TruthTable: return Operand::immediate(below(one_in(2) ? 12 : 256));
      case OperandType::Message: return Operand::immediate(one_in(2) ? 1 : 0x1234);  // LLVM names more of them.
      case OperandType::Signed16: return Operand::immediate(below(65536) - 32768);
      case OperandType::Unsigned16:
      case OperandType::Literal16:
      case OperandType::Literal32: return Operand::immediate(below(65536));
      case OperandType::Waitcnt:
        return Operand::immediate(Waitcnt{{uint8_t(below(70)), uint8_t(below(16)), uint8_t(below(20))}}.pack(gpu_));
      case OperandType::HardwareRegister:
        return Operand::immediate(HardwareField{.offset = uint8_t(below(8)), .width = uint8_t(1 + below(8))}.pack());
      default: break;
    }
    bool takes_floats = !is_16_bit(type) || is_float(type);
    // Without 16-bit arithmetic we write each such constant as a literal, which llvm-mc would shorten.
    if (is_16_bit(type) && !gpu_.has_16_bit_alu) return Operand::immediate(0x1234);
    uint64_t bits = one_in(3)                   ? (type == OperandType::F64 ? 0x4059ull << 48 : 0x1234)
                    : one_in(2) && takes_floats ? inline_constant_bits(type, kFirstFloatCode + below(8))
                                                : inline_constant_bits(type, kFirstIntegerCode + below(81));
    return bits >> 32 != 0 && uint32_t(bits) == 0 ? Operand::high_immediate(bits >> 32) : Operand::immediate(bits);
  }

  Operand operand(const Instr& instr, unsigned index) {
    const Row& facts = row(instr.opcode);
    const machine::OperandInfo& place = info(instr.opcode).operands[index];
    OperandType type = facts.types[index];
    const bool names_barrier =
        facts.unit != Unit::Ds && absl::StrContains(std::string(info(instr.opcode).name), "barrier");
    if (names_barrier && index >= instr.num_results) return Operand::immediate(-1);
    if (type == OperandType::Label) return Operand::block(kBranchDistance);
    if (place.optional && one_in(2)) return {};
    if (place.banks == 0 || (place.takes_immediate && one_in(4))) return constant(type);
    unsigned words = gpu_.operand_words(instr.opcode, index);
    if (words == 0) words = 1 + below(2);
    if (facts.form == Form::Wmma) return vgpr(index % (1 + addend_of(instr.opcode)) * 64 + below(48), words);
    if (place.takes(kAccumulator))
      return Operand::physical(place.takes(kVector) && one_in(2) ? kVector : kAccumulator, 32 * below(8), words);
    if (place.takes(kVector) && !(place.takes(kScalar) && one_in(4))) {
      unsigned address = facts.form == Form::Mubuf && !facts.has(kLoadsToLds) ? 1 : instr.num_results;
      bool is_data = facts.unit != Unit::Valu && index != address && facts.access_bytes != 0;
      return Operand::physical(is_data ? data_bank_ : kVector, below(words > 4 ? 220 : 250), words);
    }
    if (words <= 2 && one_in(2)) return kVcc.part(0, words);
    if (words <= 2 && facts.form == Form::Sop2 && one_in(3))
      return (one_in(2) && !gpu_.has_null_register ? kFlatScratch : kExec).part(2 - words, words);
    return sgpr(4 * below(20), words);
  }

  static uint32_t meaningful_op_sel(unsigned opcode) {
    if (row(opcode).has(kExchanges)) return row(opcode).has(kOneEncoding) ? 0 : kFetchInactive | kBoundControl;
    if (row(opcode).has(kPermutesRow)) return kFetchInactive | kBoundControl;
    if (row(opcode).form != Form::Vop3) return 0;
    const Conversion& how = conversion(opcode);
    return (how.source_bits() == 8    ? kSourceByte
            : how.source_bits() == 16 ? kSourceHalf
                                      : 0u) |
           (how.result_bits() == 8    ? kResultByte
            : how.result_bits() == 16 ? kResultHalf
                                      : 0u);
  }

  void add_matrix_controls(Instr& instr) {
    MatrixControls controls{uint8_t(below(5)), uint8_t(below(4)), uint8_t(below(8))};
    if (row(instr.opcode).has(kScaled)) controls.scale_bytes = {uint8_t(below(4)), uint8_t(below(4))};
    instr.controls = controls.controls();
    if (matrix_shape(instr.opcode).factors[0] != Element::Chosen) return;
    for (unsigned i : {0, 1}) instr.source(i).words = std::max(words_of_chosen(factor_element(instr, i)), 1u);
  }

  void add_valu_controls(Instr& instr) {
    const Row& facts = row(instr.opcode);
    auto select = [&] { return static_cast<Select>(below(7)); };
    if (instr.encoding == kSdwa && facts.has(kConverts)) {
      instr.controls = Sdwa{select()}.controls();
    } else if (instr.encoding == kSdwa) {
      bool is_compare = facts.form == Form::Vopc;
      bool is_whole = is_compare || info(instr.opcode).tied_source >= 0;
      instr.controls = Sdwa{select(), facts.form == Form::Vop1 ? Select::Dword : select(),
                            is_whole ? Select::Dword : select(), static_cast<UnusedBits>(is_compare ? 0 : below(3))}
                           .controls();
    } else if (instr.encoding == kDpp8) {
      instr.controls = kDpp8Field(random_());
    } else if (is_dpp(instr)) {
      instr.controls =
          Dpp{uint16_t(one_in(4) ? below(256) : 256 + below(112)), uint8_t(below(16)), uint8_t(below(16)), one_in(2)}
              .controls();
    } else if (facts.form == Form::Mfma) {
      add_matrix_controls(instr);
    } else if (has_op_sel_controls(instr.opcode) && instr.encoding == kGeneral) {
      instr.controls = kOpSelField(below(16)) & meaningful_op_sel(instr.opcode);
    }
    if (facts.form == Form::Vopc && gpu_.has_compare_to_exec && instr.encoding != kSdwa && one_in(3)) {
      instr.controls |= kCompareToExec;
      instr.result() = gpu_.mask.exec;
    }
    if (one_in(4)) instr.controls |= kClamp;
    if (one_in(4)) instr.controls |= omod_controls(static_cast<Omod>(below(4)));
    for (unsigned i = 0; i < instr.num_results + num_listed_sources(instr.opcode); ++i) {
      for (Modifier modifier : {kNeg, kAbs, kSext, kNegHi, kOpSel, kOpSelHi}) {
        Instr modified = instr;
        modified.operands[i].modifiers |= modifier;
        if (one_in(3) && find_encoding_fault(modified, gpu_).empty()) instr = modified;
      }
    }
  }

  void add_memory_controls(Instr& instr) {
    const Row& facts = row(instr.opcode);
    if (instr.num_sources() == 0) return;
    if (!one_in(3))
      instr.offset = static_cast<int32_t>(one_in(4) ? -4 * below(1024) : 4 * below(one_in(2) ? 256 : 16384));
    if (instr.opcode == op::ds_swizzle_b32) instr.offset = std::array{0x80b1, 0x41f, 0x1c1f, 0x38, 0x83a}[below(5)];
    if (facts.unit != Unit::Vmem) return;
    if (facts.atomic == Atomic::None && one_in(2)) instr.controls |= kGlc;
    if (one_in(2)) instr.controls |= kSlc;
    if (facts.form == Form::Mubuf && one_in(3)) instr.controls |= kIndexed;
    if (gpu_.cache_model == CacheModel::ScopeBits && one_in(2)) instr.controls |= kSc1;
    if (gpu_.cache_model == CacheModel::Gl0AndGl1 && facts.atomic == Atomic::None && one_in(2)) instr.controls |= kDlc;
    if (gpu_.cache_model == CacheModel::ScopeField) instr.controls |= kScopeField(below(4));
  }

  const Subtarget& gpu_;
  std::mt19937 random_;
  machine::Bank data_bank_ = kVector;
};

// A few legal instances of every row that the GPU has, in each of its encodings.
std::vector<Instr> sample_instrs(const Subtarget& gpu) {
  constexpr unsigned kSamples = 6, kTries = 2000;
  RandomInstrs random(gpu);
  std::vector<Instr> instrs;
  for (uint16_t opcode = machine::kFirstTargetOpcode; opcode < op::kNumOpcodes; ++opcode) {
    if (!gpu.has(opcode) || row(opcode).form == Form::Pseudo) continue;
    size_t before = instrs.size();
    for (uint8_t encoding : {kGeneral, kE32, kSdwa, kDpp, kDpp8, kLongDpp}) {
      if (encoding == kLongDpp ? !gpu.has_long_dpp || row(opcode).unit != Unit::Valu
                               : encoding != kGeneral && !gpu.has_e32(opcode))
        continue;
      if (encoding == kDpp8 && !gpu.has_dpp8) continue;
      if (opcode == (encoding == kDpp || encoding == kDpp8 ? op::v_mov_b32 : op::v_mov_b32_dpp)) continue;
      for (unsigned tries = 0, found = 0; tries < kTries && found < kSamples; ++tries) {
        Instr instr = random.make(opcode, encoding);
        if (!find_encoding_fault(instr, gpu).empty()) continue;
        instrs.push_back(instr);
        ++found;
      }
    }
    EXPECT_GT(instrs.size(), before) << "no legal instance of " << info(opcode).name;
  }
  return instrs;
}

std::string text_of(const Instr& instr, const Gpu& gpu) {
  std::string text;
  print_instr(instr, gpu, text, std::to_string(kBranchDistance));
  return text;
}

// As llvm-mc -show-encoding lists it.
std::string listing_of(const Instr& instr, const Gpu& gpu) {
  EncodedInstr encoded = encode(instr, gpu, kBranchDistance);
  std::string listing = text_of(instr, gpu) + " ; encoding: ";
  for (unsigned i = 0; i < 4 * encoded.size; ++i) {
    absl::StrAppendFormat(&listing, "%c0x%02x", i == 0 ? '[' : ',', encoded.words[i / 4] >> i % 4 * 8 & 0xff);
  }
  return listing + "]";
}

class TableTest : public ::testing::TestWithParam<const char*> {
 protected:
  const Subtarget gpu_ = *find_subtarget(GetParam());
};

TEST_P(TableTest, EveryRowPrintsAndEncodesAsLlvmMcDoes) {
  std::vector<Instr> instrs = sample_instrs(gpu_);
  std::string source;
  for (const Instr& instr : instrs) absl::StrAppend(&source, text_of(instr, gpu_), "\n.byte 0\n");
  std::string output = output_of(absl::StrCat("llvm-mc-22 -triple=amdgcn -show-encoding -mcpu=", GetParam()), source);
  std::vector<std::string> listings = absl::StrSplit(output, ".byte\t0");
  ASSERT_EQ(listings.size(), instrs.size() + 1);
  std::set<uint16_t> reported;
  for (size_t i = 0; i < instrs.size(); ++i) {
    absl::RemoveExtraAsciiWhitespace(&listings[i]);
    std::string ours = listing_of(instrs[i], gpu_);
    // llvm-mc spells out the fields of some hints and messages, which we leave a number.
    const bool is_same =
        ours == listings[i] || ((row(instrs[i].opcode).has(kHint) ||
                                 (gpu_.has_wave32 && source_type(instrs[i].opcode, 0) == OperandType::Message)) &&
                                listings[i].ends_with(ours.substr(ours.find(';'))));
    if (!is_same && reported.insert(instrs[i].opcode).second) {
      ADD_FAILURE() << "ours: " << ours << "\nllvm: " << listings[i];
    }
  }
}

TEST_P(TableTest, EveryRowAssemblesBack) {
  std::set<uint16_t> reported;
  for (const Instr& instr : sample_instrs(gpu_)) {
    const std::string text = text_of(instr, gpu_);
    const absl::StatusOr<AssembledInstr> read = assemble_instr(text, gpu_);
    const std::string listing = read.ok() ? listing_of(read->instr, gpu_) : read.status().ToString();
    if (listing != listing_of(instr, gpu_) && reported.insert(instr.opcode).second) {
      ADD_FAILURE() << "written: " << listing_of(instr, gpu_) << "\n   read: " << listing;
    }
  }
}

TEST_P(TableTest, EveryRowDecodesBack) {
  Decoder decoder(gpu_);
  std::set<uint16_t> reported;
  for (const Instr& instr : sample_instrs(gpu_)) {
    if (row(instr.opcode).form == Form::Mfma && row(instr.opcode).has(kScaled)) continue;  // It decodes as two.
    EncodedInstr encoded = encode(instr, gpu_, kBranchDistance);
    std::optional<DecodedInstr> decoded = decoder.decode(encoded.span());
    if ((!decoded || decoded->instr != instr || decoded->words != encoded.size) &&
        reported.insert(instr.opcode).second) {
      ADD_FAILURE() << text_of(instr, gpu_) << " decodes as " << (decoded ? text_of(decoded->instr, gpu_) : "nothing");
    }
  }
}

TEST_P(TableTest, RandomWordsDecodeToSomethingPrintableOrToNothing) {
  Decoder decoder(gpu_);
  std::mt19937 random;
  unsigned known = 0;
  for (int i = 0; i < 100000; ++i) {
    uint32_t words[] = {static_cast<uint32_t>(random()), static_cast<uint32_t>(random())};
    if (std::optional<DecodedInstr> decoded = decoder.decode(words)) {
      ASSERT_THAT(absl::StrReplaceAll(text_of(decoded->instr, gpu_), {{"v_cmpx", "v_cmp"}}),
                  ::testing::StartsWith(std::string(mnemonic(decoded->instr.opcode, gpu_))));
      ++known;
    }
  }
  EXPECT_GT(known, 10000u);
}

INSTANTIATE_TEST_SUITE_P(EachInstructionSet, TableTest,
                         ::testing::Values("gfx600", "gfx700", "gfx803", "gfx900", "gfx904", "gfx906", "gfx908",
                                           "gfx90a", "gfx942", "gfx950", "gfx9-generic", "gfx9-4-generic", "gfx1030",
                                           "gfx1100", "gfx1151", "gfx1201"),
                         [](const auto& gpu) {
                           return absl::StrReplaceAll(gpu.param, {{"-", "_"}});
                         });

void expect_bytes_of_llvm_mc(const std::string& name, const std::vector<std::string>& lines) {
  const Subtarget gpu = *find_subtarget(name);
  const std::vector<std::string> listings =
      absl::StrSplit(output_of("llvm-mc-22 -triple=amdgcn -show-encoding -mcpu=" + name + " | grep -o '; enc.*'",
                               absl::StrJoin(lines, "\n")),
                     '\n', absl::SkipEmpty());
  ASSERT_EQ(listings.size(), lines.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    const absl::StatusOr<AssembledInstr> read = assemble_instr(lines[i], gpu);
    EXPECT_THAT(read.ok() ? listing_of(read->instr, gpu) : read.status().ToString(), testing::EndsWith(listings[i]))
        << lines[i];
  }
}

TEST(Assembler, ReadsOtherSpellingsAsLlvmMcDoes) {
  const std::vector<std::string> lines = {
      "V_ADD_F32 v0, 0.1, v1",
      "v_add_f32 v0, v1, s2",
      "v_add_f32 v0 -v1 abs(v2) mul:1",
      "v_mul_f32 v0, -|v1|, neg(0.5) div:2",
      "v_add_f16 v0, 6.2e-5, v1",
      "v_add_f16 v0, -1000.25, v1",
      "v_add_u16 v0, -3, v1",
      "v_mov_b32 v[1+2], (1 << 4 | 3) * 2 - 1 & 0xf",
      "v_mov_b32 v0, 0b101 + 017 + ~0",
      "v_mov_b32 v0, 0.15915494",
      "v_rcp_f64 v[0:1], 100.0",
      "v_rcp_f64 v[0:1], 0x40590000",
      "v_cmp_lt_f32 vcc, v0, v1",
      "v_cmp_lt_f32_e32 v0, v1",
      "v_cndmask_b32 v0, 0, v1, vcc",
      "v_add_co_u32 v0, s[4:5], v1, v2",
      "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0",
      "v_add_u32 v0, v1, v2 row_bcast:31 row_mask:0xc",
      "v_cvt_f32_f16 v0, v1 src0_sel:WORD_1",
      "v_pk_mul_f16 v0, v1, 2.0 op_sel_hi:[1,0]",
      "v_accvgpr_write acc3, v1",
      "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], 0",
      "s_waitcnt vmcnt(1) & lgkmcnt(2)",
      "s_waitcnt 0",
      "s_getreg_b32 s0, hwreg(HW_REG_HW_ID, 8, 4)",
      "s_load_dword s0, s[2:3], s4 offset:8",
      "s_load_dword s0, s[2:3]",
      "ds_read2_b32 v[0:1], v2, offset0:1 offset1:2",
      "global_atomic_add v0, v[2:3], v1, off sc0",
      "buffer_load_dword v0, v1, s[4:7], 0 offen offset:4 * 8 nt",
  };
  expect_bytes_of_llvm_mc("gfx942", lines);
}

TEST(Assembler, ReadsOtherSpellingsOfRdna) {
  const std::vector<std::string> lines = {
      "global_load_dwordx2 v[0:1], v2, s[0:1] glc dlc",
      "ds_read_b32 v0, v1",
      "s_andn2_b32 s0, s1, s2",
      "s_load_b32 s0, s[2:3], null",
      "v_add_co_u32 v0, null, v1, v2",
      "v_mad_u64_u32 v[0:1], null, v2, v3, 0",
      "v_cmp_lt_f32 v0, v1",
      "v_cmpx_lt_f32 v0, v1",
      "v_cndmask_b32 v0, v1, v2, s3",
      "v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0]",
      "v_add_f32 v0, v1, v2 row_xmask:3 fi:1",
      "v_fma_f32 v0, v1, v2, v3 row_share:1",
      "v_permlanex16_b32 v0, v1, s0, s1 op_sel:[1,0]",
  };
  expect_bytes_of_llvm_mc("gfx1100", lines);
}

TEST(Table, DerivesSwappedComparisons) {
  EXPECT_EQ(row(op::v_cmp_lt_f32).swapped, op::v_cmp_gt_f32);
  EXPECT_EQ(row(op::s_cmp_ge_u32).swapped, op::s_cmp_le_u32);
  EXPECT_EQ(row(op::v_sub_f32).swapped, op::v_subrev_f32);
}

TEST(Legality, NamesTheBrokenRule) {
  Subtarget gpu = *find_subtarget("gfx90a");
  auto fault = [&](Instr instr) { return std::string(find_encoding_fault(instr, gpu)); };
  EXPECT_THAT(fault(make_instr(op::v_add_f32, {vgpr(0)}, {sgpr(0), sgpr(1)})), HasSubstr("more than one scalar"));
  EXPECT_THAT(fault(make_instr(op::v_add_f32, {vgpr(0)}, {Operand::immediate(99), vgpr(1)})), HasSubstr("literal"));
  EXPECT_THAT(fault(make_instr(op::v_rcp_f64, {vgpr(1, 2)}, {vgpr(2, 2)})), HasSubstr("misaligned"));
  EXPECT_THAT(fault(make_instr(op::s_mov_b64, {sgpr(0, 2)}, {Operand::immediate(-99)})), HasSubstr("64-bit constant"));
  EXPECT_THAT(fault(make_instr(op::v_mov_b64, {vgpr(0, 2)}, {vgpr(2, 2)})), HasSubstr("lacks"));
}

TEST(Legality, FollowsTheWidthOfTheBusAndTheRoomForLiterals) {
  const Subtarget gpu = *find_subtarget("gfx1030");
  const Instr fma = make_instr(op::v_fma_f32, {vgpr(0)}, {sgpr(0), Operand::immediate(99), vgpr(1)});
  EXPECT_EQ(find_encoding_fault(fma, gpu), "");
  EXPECT_EQ(find_encoding_fault(make_instr(op::v_fma_f32, {vgpr(0)}, {sgpr(0), sgpr(1), sgpr(2)}), gpu),
            "it reads too many scalar values");
  const EncodedInstr encoded = encode(fma, gpu);
  EXPECT_EQ(encoded.size, 3u);
  EXPECT_EQ(encoded.words[2], 99u);
  EXPECT_EQ(Decoder(gpu).decode(encoded.span()).value().instr, fma);
}

TEST(Waitcnt, IsSpelledByOneInstructionForEachOpcodeThatItsCountersName) {
  const Gpu gpu = *find_gpu("gfx1030");
  Waitcnt wait, read_back;
  for (Traffic traffic : {Traffic::VectorLoad, Traffic::Lds, Traffic::VectorStore}) wait.finish_all(traffic, gpu);
  std::vector<unsigned> opcodes;
  for_each_wait_instr(wait, gpu, [&](const Instr& instr) {
    opcodes.push_back(instr.opcode);
    read_back.tighten(Waitcnt::of(instr, gpu));
  });
  EXPECT_THAT(opcodes, ::testing::ElementsAre(op::s_waitcnt, op::s_waitcnt_vscnt));
  EXPECT_EQ(read_back, wait);
}

TEST(GpuTable, EveryNameHasTheElfFlagsThatLlvmMcWrites) {
  constexpr size_t kFlagsOffset = 48;
  for (const Gpu& gpu : all_gpus()) {
    for (std::string_view name : {gpu.name, gpu.code_names[0], gpu.code_names[1], gpu.code_names[2]}) {
      if (name.empty()) continue;
      std::string object = output_of("llvm-mc-22 -triple=amdgcn-amd-amdhsa -filetype=obj -mcpu=" + std::string(name));
      ASSERT_GT(object.size(), kFlagsOffset + 4);
      uint32_t flags = 0;
      std::memcpy(&flags, &object[kFlagsOffset], 4);
      EXPECT_EQ(find_subtarget(name)->elf_flags(), flags) << name;
      EXPECT_EQ(find_subtarget_by_elf_flags(flags)->name, gpu.name);
    }
  }
}

TEST(GpuTable, ReadsTargetIds) {
  EXPECT_EQ(find_subtarget("gfx90a:xnack-:sramecc+")->target_id(), "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(find_subtarget("gfx90a:xnack-:sramecc+")->elf_flags(), 0xe3fu);
  EXPECT_EQ(find_subtarget("fiji")->target_id(), "gfx803");
}

TEST(GpuTable, SaysWhyItRefusesAName) {
  for (auto [name, reason] : {std::pair{"gfx1010", "RDNA"},
                              {"fuji", "nearest: fiji"},
                              {"gfx940", "gfx942"},
                              {"", "unknown GPU"},
                              {"gfx803:xnack+", "gfx803 has no xnack setting"},
                              {"gfx900:xnack", "unknown target feature"},
                              {"gfx900:", "unknown target feature"},
                              {"gfx900:xnack+:xnack-", "set twice"}}) {
    EXPECT_THAT(std::string(find_subtarget(name).status().message()), HasSubstr(reason));
  }
}

TEST(GpuTable, RegisterBudgetsAreTheLargestThatKeepTheOccupancy) {
  for (const Gpu& row : all_gpus()) {
    const Subtarget gpu(row);
    for (unsigned waves = 2; waves <= gpu.max_waves; ++waves) {
      EXPECT_GE(gpu.waves_with_vgprs(gpu.max_vgprs_for_waves(waves)), waves);
      EXPECT_LT(gpu.waves_with_vgprs(gpu.max_vgprs_for_waves(waves) + 1), waves);
    }
  }
  Subtarget vega = *find_subtarget("gfx900");
  EXPECT_EQ(vega.max_vgprs_for_waves(3), 84u);
  EXPECT_EQ(vega.waves_with_sgprs(81), 9u);
  EXPECT_EQ(vega.waves_with_groups(256, 32768), 2u);
}

}  // namespace
}  // namespace gcnisel::amdgpu
