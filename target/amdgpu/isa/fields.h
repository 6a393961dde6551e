// Where each form keeps its fields. The encoder and the decoder share this. A field counts its bits within
// the first two words of an instruction. A literal is one more word after those that its form has.
#pragma once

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
inline constexpr Prefix kPrefix{0xc0000000, 6};
inline constexpr Field kBase{0, 6}, kResult{6, 7}, kAddsRegister{14, 1}, kGlc{16, 1}, kIsImmediate{17, 1}, kCode{18, 8};
inline constexpr Field kOffset{32, 21}, kRegister{57, 7};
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
inline constexpr Field kSource0{32, 8}, kPattern{40, 9}, kBoundControl{51, 1}, kBankMask{56, 4}, kRowMask{60, 4};
inline constexpr Field kNeg[] = {{52, 1}, {54, 1}}, kAbs[] = {{53, 1}, {55, 1}};
}  // namespace dpp

namespace vop3 {
inline constexpr Prefix kPrefix{0xd0000000, 6};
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
inline constexpr Prefix kPrefix{0xd3800000, 9};
inline constexpr Field kNegHi{8, 3}, kOpSelHi2{14, 1}, kCode{16, 7}, kOpSelHi01{59, 2};
inline constexpr Field kCbsz{8, 3}, kAbid{11, 4}, kAccumulatorResult{15, 1}, kAccumulatorSources{59, 2}, kBlgp{61, 3};
}  // namespace vop3p

namespace ds {
inline constexpr Prefix kPrefix{0xd8000000, 6};
inline constexpr Field kOffset{0, 16}, kAccumulator{25, 1}, kResult{56, 8};
inline constexpr Field kSources[] = {{32, 8}, {40, 8}, {48, 8}};
}  // namespace ds

namespace mubuf {
inline constexpr Prefix kPrefix{0xe0000000, 6};
inline constexpr Field kOffset{0, 12}, kOffen{12, 1}, kIdxen{13, 1}, kGlc{14, 1}, kAddr64{15, 1}, kSc1{15, 1};
inline constexpr Field kLds{16, 1}, kCode{18, 7};
inline constexpr Field kAddress{32, 8}, kData{40, 8}, kResource{48, 5}, kAccumulator{55, 1}, kScalarOffset{56, 8};
}  // namespace mubuf

namespace flat {
inline constexpr Prefix kPrefix{0xdc000000, 6};
inline constexpr Field kOffset{0, 13}, kScratchHasAddress{13, 1}, kLds{13, 1}, kSegment{14, 2}, kGlc{16, 1},
    kSlc{17, 1};
inline constexpr Field kCode{18, 7}, kSc1{25, 1};
inline constexpr Field kAddress{32, 8}, kData{40, 8}, kScalarAddress{48, 7}, kAccumulator{55, 1}, kResult{56, 8};
inline constexpr unsigned kNoScalarAddress = 0x7f;
inline constexpr unsigned kScratchSegment = 1, kGlobalSegment = 2;
}  // namespace flat

// What gfx8 moved.
struct Layout {
  bool has_smrd;
  Field vop3_code;
  Field vop3_clamp;
  unsigned first_vop1_code;  // Among the VOP3 codes.
  Field ds_code;
  Field ds_gds;
  Field mubuf_slc;
  unsigned flat_scratch_code;
};

inline const Layout& layout_of(const Gpu& gpu) {
  static constexpr Layout kFirst = {true, {17, 9}, {11, 1}, 0x180, {18, 8}, {17, 1}, {54, 1}, 104};
  static constexpr Layout kSecond = {false, {16, 10}, {15, 1}, 0x140, {17, 8}, {16, 1}, {17, 1}, 102};
  return gpu.has_gfx8_encodings ? kSecond : kFirst;
}

}  // namespace gcnisel::amdgpu::fields
