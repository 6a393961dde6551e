#include "target/amdgpu/intrinsics/intrinsics.h"

#include "target/amdgpu/intrinsics/buffers.h"
#include "target/amdgpu/isa/operands.h"

namespace gcnisel::amdgpu {
namespace rows {

// NOLINTBEGIN(google-build-using-namespace): the rows' vocabulary.
using namespace ir;
using namespace ir::slots;
// NOLINTEND(google-build-using-namespace)
using enum AddressSpace;

constexpr TypeSlot control(Type type, uint32_t mask) { return imm(type, mask); }
constexpr TypeSlot offset(Type type) { return imm(type, kOffsetRole); }
constexpr TypeSlot field(Type type) { return imm(type, kFieldRole); }
constexpr TypeSlot tied(TypeSlot slot) {
  slot.role = kTiedRole;
  return slot;
}

// For conversions.
constexpr TypeSlot kFromByte = control(kI32, kSourceByte), kFromHalf = control(kI1, kSourceHalf);
constexpr TypeSlot kToByte = control(kI32, kResultByte), kToHalf = control(kI1, kResultHalf);
constexpr Type kV2F32 = vec(kF32, 2), kV2F16 = vec(kF16, 2), kV2BF16 = vec(kBF16, 2), kV2I16 = vec(kI16, 2);
constexpr Type kV6I32 = vec(kI32, 6);

constexpr TypeSlot resource(Type type, BufferKind kind) {
  TypeSlot slot = uniform(type);
  slot.role = kind.role();
  return slot;
}

enum WordList : uint8_t { kRegisterWords };
constexpr std::string_view kRegisters[] = {"exec",         "exec_lo",         "exec_hi",        "m0",
                                           "flat_scratch", "flat_scratch_lo", "flat_scratch_hi"};
constexpr IntrinsicTable::Words kWordLists[] = {kRegisters};

// A row whose name starts with "llvm." has its whole name.
constexpr std::string_view stem(std::string_view name) {
  constexpr std::string_view kBothPrefixes = "amdgcn.llvm.";
  return name.starts_with(kBothPrefixes) ? name.substr(kBothPrefixes.size()) : name;
}

constexpr IntrinsicRow kRows[] = {
#define INTRINSIC(id, name, traits, lowering, ...) IntrinsicRow(stem("amdgcn." name), traits, {__VA_ARGS__}),
#include "target/amdgpu/intrinsics/all.def"
#undef INTRINSIC
};

constexpr IntrinsicTable::Spelling kSpellings[] = {
    {"amdgcn.workitem.id.x", Intrinsic::WorkItemIdX},
    {"amdgcn.workitem.id.y", Intrinsic::WorkItemIdY},
    {"amdgcn.workitem.id.z", Intrinsic::WorkItemIdZ},
    {"amdgcn.workgroup.id.x", Intrinsic::WorkGroupIdX},
    {"amdgcn.workgroup.id.y", Intrinsic::WorkGroupIdY},
    {"amdgcn.workgroup.id.z", Intrinsic::WorkGroupIdZ},
    {"amdgcn.s.barrier", Intrinsic::GroupBarrier},
    {"amdgcn.frexp.exp", Intrinsic::FrexpExponent},
    {"amdgcn.readfirstlane", Intrinsic::ReadFirstLane},
    {"amdgcn.is.shared", Intrinsic::IsLocal},
    {"amdgcn.is.private", Intrinsic::IsPrivate},
    {"amdgcn.ldexp", Intrinsic::Ldexp},
    {"amdgcn.alignbit", Intrinsic::Fshr},
};

}  // namespace rows

const ir::IntrinsicTable& intrinsics() {
  static constexpr ir::IntrinsicTable kTable(
      {.rows = rows::kRows, .spellings = rows::kSpellings, .word_lists = rows::kWordLists});
  return kTable;
}

}  // namespace gcnisel::amdgpu
