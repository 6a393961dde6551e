// Where each form keeps its fields. The encoder and the decoder share this. A field counts its bits within
// the first two words of an instruction. A literal is one more word after those that its form has.
#pragma once

#include <array>
#include <cstdint>

#include "target/amdgpu/isa/bit_field.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu::fields {

// The fixed bits that tell a form, from bit 31 down.
struct Prefix {
  uint32_t bits;
  uint8_t width;

  constexpr bool matches(uint64_t instruction) const {
    return (static_cast<uint32_t>(instruction) ^ bits) >> (32 - width) == 0;
  }
};

inline constexpr unsigned kDpp8Code = 233;
inline constexpr unsigned kSdwaCode = 249;
inline constexpr unsigned kDppCode = 250;
inline constexpr unsigned kFirstVectorCode = 256;

namespace sop {
inline constexpr Prefix kSop1{0xbe800000, 9}, kSopc{0xbf000000, 9}, kSopp{0xbf800000, 9};
inline constexpr Prefix kSopk{0xb0000000, 4}, kSop2{0x80000000, 2};
inline constexpr Field kSop1Code{8, 8}, kSop2Code{23, 7}, kSopkCode{23, 5}, kSopcCode{16, 7}, kSoppCode{16, 7};
inline constexpr Field kSources[] = {{0, 8}, {8, 8}};
inline constexpr Field kResult{16, 7}, kImmediate{0, 16};
}  // namespace sop

namespace smrd {  // Scalar loads before gfx8.
inline constexpr Prefix kPrefix{0xc0000000, 5};
inline constexpr Field kOffset{0, 8}, kIsImmediate{8, 1}, kBase{9, 6}, kResult{15, 7}, kCode{22, 5};
}  // namespace smrd

namespace smem {
inline constexpr Field kBase{0, 6}, kResult{6, 7}, kRegister{57, 7};
inline constexpr Field kAddsRegister{14, 1}, kIsImmediate{17, 1};  // Where there is no null register to name.
}  // namespace smem

namespace vop {
inline constexpr Prefix kVop1{0x7e000000, 7}, kVopc{0x7c000000, 7}, kVop2{0, 1};
inline constexpr Field kVop1Code{9, 8}, kVop2Code{25, 6}, kVopcCode{17, 8};
inline constexpr Field kSource0{0, 9}, kSource1{9, 8}, kResult{17, 8};
}  // namespace vop

namespace sdwa {
inline constexpr Field kSource0{32, 8}, kResultSelect{40, 3}, kUnused{43, 2}, kClamp{45, 1}, kOmod{46, 2};
inline constexpr Field kMask{40, 7}, kHasMask{47, 1};
inline constexpr Field kSelect[] = {{48, 3}, {56, 3}}, kSext[] = {{51, 1}, {59, 1}}, kNeg[] = {{52, 1}, {60, 1}};
inline constexpr Field kAbs[] = {{53, 1}, {61, 1}}, kIsScalar[] = {{55, 1}, {63, 1}};

// The hardware numbers DWORD last.
constexpr unsigned select_code(Select select) { return (static_cast<unsigned>(select) + 6) % 7; }
constexpr Select select_of(unsigned code) { return static_cast<Select>((code + 1) % 7); }
}  // namespace sdwa

namespace dpp {
inline constexpr Field kSource0{32, 8}, kPattern{40, 9}, kLanes{40, 24}, kFetchInactive{50, 1}, kBoundControl{51, 1},
    kBankMask{56, 4}, kRowMask{60, 4};
inline constexpr Field kNeg[] = {{52, 1}, {54, 1}}, kAbs[] = {{53, 1}, {55, 1}};
}  // namespace dpp

namespace vop3 {
inline constexpr Field kResult{0, 8}, kAbs{8, 3}, kCarry{8, 7}, kOpSel{11, 3}, kResultOpSel{14, 1};
inline constexpr Field kSources[] = {{32, 9}, {41, 9}, {50, 9}};
inline constexpr Field kOmod{59, 2}, kNeg{61, 3};
inline constexpr Field kAllOpSel{11, 4};
inline constexpr unsigned kFirstVop2Code = 0x100;

// A truth table lies where other instructions have their modifiers.
constexpr uint64_t truth_table(unsigned table) { return kNeg(table) | kAbs(table >> 3) | kOmod(table >> 6); }
constexpr unsigned truth_table_in(uint64_t bits) { return kNeg.in(bits) | kAbs.in(bits) << 3 | kOmod.in(bits) << 6; }
}  // namespace vop3

namespace vop3p {
inline constexpr Field kNegHi{8, 3}, kOpSelHi2{14, 1}, kCode{16, 7}, kOpSelHi01{59, 2};
inline constexpr Field kCbsz{8, 3}, kAbid{11, 4}, kAccumulatorResult{15, 1}, kAccumulatorSources{59, 2}, kBlgp{61, 3};
}  // namespace vop3p

// Two instructions that issue together. The second result's lowest bit is the opposite of the first's.
namespace vopd {
inline constexpr Prefix kPrefix{0xc8000000, 6};
inline constexpr Field kCode[] = {{22, 4}, {17, 5}}, kSource0[] = {{0, 9}, {32, 9}}, kSource1[] = {{9, 8}, {41, 8}};
inline constexpr Field kFirstResult{56, 8}, kSecondResultPair{49, 7};

// By code. The gaps are 0.
inline constexpr std::array<uint16_t, 32> kOpcodes = {op::v_fmac_f32,
                                                      op::v_fmaak_f32,
                                                      op::v_fmamk_f32,
                                                      op::v_mul_f32,
                                                      op::v_add_f32,
                                                      op::v_sub_f32,
                                                      op::v_subrev_f32,
                                                      op::v_mul_legacy_f32,
                                                      op::v_mov_b32,
                                                      op::v_cndmask_b32,
                                                      op::v_max_f32,
                                                      op::v_min_f32,
                                                      op::v_dot2c_f32_f16,
                                                      op::v_dot2c_f32_bf16,
                                                      0,
                                                      0,
                                                      op::v_add_u32,
                                                      op::v_lshlrev_b32,
                                                      op::v_and_b32};
}  // namespace vopd

namespace ds {
inline constexpr Prefix kPrefix{0xd8000000, 6};
inline constexpr Field kOffset{0, 16}, kAccumulator{25, 1}, kResult{56, 8};
inline constexpr Field kSources[] = {{32, 8}, {40, 8}, {48, 8}};
}  // namespace ds

inline constexpr unsigned kScratchSegment = 1, kGlobalSegment = 2;
inline constexpr unsigned kNoAddressCode =
    0x7f;  // As the scalar address, where no bit says that the vector one is off.

// The rest moved from one generation to the next. A field that a generation lacks has no width.

struct SmemLayout {
  Prefix prefix{};
  Field code{}, offset{}, glc{}, dlc{}, scope{};
};

// Of buffer instructions, or of flat, global and scratch ones.
struct VmemLayout {
  Prefix prefix{};
  Field code{}, segment{}, data{}, result{}, resource{}, scalar{};
  Field glc{}, slc{}, sc1{}, scope{}, lds{}, accumulator{};
  Field has_address{};  // offen, or its like in a scratch instruction.
  Field has_index{}, addr64{};
  Field format{};  // It must be 1.
  bool has_third_word = false;
  Field address{}, offset{};  // In the third word, if there is one.
};

struct Layout {
  bool has_smrd = false;
  SmemLayout smem;
  Prefix vop3{}, vop3p{};
  Field vop3_code, vop3_clamp;
  unsigned first_vop1_code = 0;      // Among the VOP3 codes.
  unsigned compare_to_exec_bit = 0;  // In a comparison's code.
  Field ds_code, ds_gds;
  VmemLayout mubuf, flat;
  unsigned no_scalar_address = 0x7f;
  unsigned flat_scratch_code = kFlatScratch.value;
  bool swaps_m0_and_null = false;
};

const Layout& layout_of(const Gpu& gpu);

// Without SDWA, op_sel names the byte that a conversion reads, with its two bits exchanged.
inline unsigned op_sel_in_other_order(unsigned op_sel, unsigned opcode, const Gpu& gpu) {
  const bool reads_byte = !gpu.has_sdwa && row(opcode).has(kConverts) && conversion(opcode).source_bits() == 8;
  return reads_byte ? (op_sel & 1) << 1 | (op_sel >> 1 & 1) : op_sel;
}

}  // namespace gcnisel::amdgpu::fields
