#include "ir/text/parser/words.h"

#include <array>

#include "ir/signature.h"
#include "ir/text/parser/name_key.h"

namespace gcnisel::ir {
namespace {

constexpr Token class_of(Op) { return Token::Opcode; }
constexpr Token class_of(Flag) { return Token::Flag; }
constexpr Token class_of(TypeKind) { return Token::SimpleType; }
constexpr Token class_of(Ordering) { return Token::Ordering; }
constexpr Token class_of(Linkage) { return Token::Linkage; }
constexpr Token class_of(Visibility) { return Token::Visibility; }
constexpr Token class_of(Token token) { return token; }

template <typename Meaning>
constexpr WordInfo word(std::string_view text, Meaning meaning) {
  return {text, class_of(meaning), static_cast<uint16_t>(meaning)};
}

struct WordClass {
  Token token;
  std::string_view words;  // Each is followed by a space.
};

// clang-format off
constexpr WordInfo kWords[] = {
    word("add", Op::Add), word("sub", Op::Sub), word("mul", Op::Mul), word("udiv", Op::UDiv), word("sdiv", Op::SDiv),
    word("urem", Op::URem), word("srem", Op::SRem), word("shl", Op::Shl), word("lshr", Op::LShr),
    word("ashr", Op::AShr), word("and", Op::And), word("or", Op::Or), word("xor", Op::Xor), word("fadd", Op::FAdd),
    word("fsub", Op::FSub), word("fmul", Op::FMul), word("fdiv", Op::FDiv), word("frem", Op::FRem),
    word("icmp", Op::ICmp), word("fcmp", Op::FCmp), word("trunc", Op::Trunc), word("zext", Op::ZExt),
    word("sext", Op::SExt), word("fptrunc", Op::FPTrunc), word("fpext", Op::FPExt), word("fptoui", Op::FPToUI),
    word("fptosi", Op::FPToSI), word("uitofp", Op::UIToFP), word("sitofp", Op::SIToFP), word("ptrtoint", Op::PtrToInt),
    word("ptrtoaddr", Op::PtrToInt), word("inttoptr", Op::IntToPtr), word("bitcast", Op::Bitcast),
    word("addrspacecast", Op::AddrSpaceCast), word("fneg", Op::FNeg), word("freeze", Op::Freeze),
    word("select", Op::Select), word("getelementptr", Op::Gep), word("extractelement", Op::ExtractElement),
    word("insertelement", Op::InsertElement), word("shufflevector", Op::Shuffle),
    word("extractvalue", Op::ExtractValue), word("insertvalue", Op::InsertValue), word("phi", Op::Phi),
    word("alloca", Op::Alloca), word("load", Op::Load), word("store", Op::Store), word("atomicrmw", Op::AtomicRmw),
    word("cmpxchg", Op::CmpXchg), word("fence", Op::Fence), word("call", Op::Call), word("br", Op::Br),
    word("switch", Op::Switch), word("ret", Op::Ret), word("unreachable", Op::Unreachable),

    word("nuw", kNuw), word("nsw", kNsw), word("nusw", kNsw), word("exact", kExact), word("disjoint", kDisjoint),
    word("nneg", kNonNegative), word("inbounds", kInBounds), word("nnan", kNoNans), word("ninf", kNoInfs),
    word("nsz", kNoSignedZeros), word("arcp", kAllowReciprocal), word("contract", kAllowContract),
    word("afn", kApproximate), word("reassoc", kAllowReassoc), word("fast", kFastMath), word("samesign", Flag{}),

    word("void", TypeKind::Void), word("half", TypeKind::Half), word("bfloat", TypeKind::BFloat),
    word("float", TypeKind::Float), word("double", TypeKind::Double),

    word("unordered", Ordering::Unordered), word("monotonic", Ordering::Monotonic), word("acquire", Ordering::Acquire),
    word("release", Ordering::Release), word("acq_rel", Ordering::AcqRel), word("seq_cst", Ordering::SeqCst),

    word("private", Linkage::Private), word("internal", Linkage::Internal),
    word("available_externally", Linkage::AvailableExternally), word("linkonce", Linkage::LinkOnce),
    word("linkonce_odr", Linkage::LinkOnceOdr), word("weak", Linkage::Weak), word("weak_odr", Linkage::WeakOdr),
    word("common", Linkage::Weak), word("appending", Linkage::External),

    word("default", Visibility::Default), word("hidden", Visibility::Hidden), word("protected", Visibility::Protected),

    word("...", Token::Ellipsis),

    word("addrspace", Token::Addrspace), word("alias", Token::Alias), word("align", Token::Align),
    word("asm", Token::Asm), word("atomic", Token::Atomic), word("attributes", Token::Attributes),
    word("c", Token::ByteString), word("constant", Token::Constant), word("declare", Token::Declare),
    word("define", Token::Define), word("distinct", Token::Distinct), word("external", Token::External),
    word("extern_weak", Token::ExternWeak), word("externally_initialized", Token::ExternallyInitialized),
    word("false", Token::False), word("global", Token::GlobalWord), word("label", Token::LabelWord),
    word("module", Token::Module), word("null", Token::Null), word("opaque", Token::Opaque),
    word("poison", Token::Poison), word("ptr", Token::Ptr), word("source_filename", Token::SourceFilename),
    word("splat", Token::Splat), word("syncscope", Token::Syncscope), word("tail", Token::Tail),
    word("musttail", Token::Tail), word("notail", Token::Tail), word("target", Token::Target), word("to", Token::To),
    word("true", Token::True), word("type", Token::Type), word("undef", Token::Undef),
    word("volatile", Token::Volatile), word("x", Token::X), word("zeroinitializer", Token::Zeroinitializer),
};

constexpr WordClass kWordClasses[] = {
    {Token::ForeignType,
     "fp128 x86_fp80 ppc_fp128 x86_amx x86_mmx token metadata vscale "},
    {Token::ForeignInstruction,
     "invoke callbr resume landingpad catchpad catchret catchswitch cleanuppad cleanupret "
     "ptrauth "},
};
// clang-format on

constexpr unsigned kSlotBits = 11;
constexpr size_t first_slot(const NameKey& key) { return key.hash() >> (64 - kSlotBits); }

// Open addressing. Entry 0 is the unknown word.
struct Table {
  struct Entry {
    NameKey key;
    WordInfo info;
  };

  constexpr Table() {
    for (const WordInfo& info : kWords) add(info);
    for (auto [token, words] : kWordClasses) {
      for (; !words.empty(); words.remove_prefix(words.find(' ') + 1)) add({words.substr(0, words.find(' ')), token});
    }
  }

  constexpr void add(const WordInfo& info) {
    size_t slot = first_slot(NameKey::of(info.text));
    while (slots[slot] != 0) slot = (slot + 1) % slots.size();
    entries[slots[slot] = ++count] = {NameKey::of(info.text), info};
  }

  std::array<uint8_t, size_t{1} << kSlotBits> slots{};
  std::array<Entry, 192> entries{};
  uint8_t count = 0;
};
constexpr Table kTable;

}  // namespace

const WordInfo& find_word(std::string_view text) {
  const NameKey key = NameKey::of(text);
  for (size_t slot = first_slot(key);; slot = (slot + 1) % kTable.slots.size()) {
    const Table::Entry& entry = kTable.entries[kTable.slots[slot]];
    const bool is_equal = entry.key == key && entry.info.text.size() == text.size() &&
                          (text.size() <= NameKey::kExact || entry.info.text == text);
    if (is_equal || kTable.slots[slot] == 0) return entry.info;
  }
}

}  // namespace gcnisel::ir
