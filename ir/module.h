// A module: functions, global variables, and the types that they share.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "ir/function.h"
#include "ir/intrinsic_table.h"
#include "ir/signature.h"
#include "ir/source.h"
#include "ir/type.h"

namespace gcnisel::ir {

// A variable or a function. A GlobalId is one as it is.
using SymbolId = uint32_t;
inline constexpr SymbolId kFirstFunctionSymbol = SymbolId{1} << 31;
constexpr SymbolId function_symbol(FunctionId id) { return kFirstFunctionSymbol + id; }
constexpr bool is_function(SymbolId id) { return id >= kFirstFunctionSymbol; }
constexpr FunctionId function_of(SymbolId id) { return id - kFirstFunctionSymbol; }

// Bytes of an initial value that hold the address of `target`, which is not in group memory, plus `addend`.
struct Relocation {
  uint64_t offset = 0;
  SymbolId target = 0;
  int64_t addend = 0;
  std::optional<GlobalId> origin = {};  // If there is one, its address is subtracted.
  uint8_t size = 8;                     // Only such a distance may have 4 bytes.
};

// A variable. Its alignment is always set. One in group memory has no initial value; it is dynamic group memory if its
// size is 0.
struct Global : Symbol {
  AddressSpace space = AddressSpace::Global;
  uint64_t size = 0;
  bool is_declaration = false;
  bool is_constant = false;
  bool is_externally_initialized = false;  // The host may change the initial value.
  std::vector<uint8_t> bytes;              // The start of the initial value; the rest is zero.
  std::vector<Relocation> relocations;     // By rising offset.
  std::optional<uint32_t> fixed_address;   // In group memory, where an earlier tool has placed it.

  // Of a variable in group memory. Wide accesses need more than frontends give to arrays.
  uint64_t placed_alignment() const {
    if (fixed_address) return uint64_t{1} << std::countr_zero(*fixed_address | 1u << 31);
    return std::max<uint64_t>(alignment, size % 16 == 0 && size != 0 ? 16 : 1);
  }
};

// A further symbol for a function, or for a place in a variable. Code and initial values name the target itself.
struct Alias : Symbol {
  SymbolId target = 0;
  int64_t offset = 0;
  uint64_t size = 0;
};

// A statement of inline assembly is a call to Intrinsic::Assembly, whose first argument is the index of one of these.
struct InlineAssembly {
  std::string text;
  std::string constraints;
};

// A global constructor or destructor. The module has a kernel for each role, which calls them.
struct Structor {
  KernelRole role = KernelRole::Initializer;
  uint32_t priority = 0;
  FunctionId function = 0;
  Location location = kNoLocation;
};

struct Dialect;

struct Module {
  Source source;
  TypeTable types;
  const Dialect* dialect = nullptr;  // For the printer. Null is the generic one.
  const IntrinsicTable* intrinsics = &IntrinsicTable::generic();
  std::vector<Global> globals;
  std::deque<Function> functions;  // Definitions and declarations, but no intrinsics.
  std::vector<Alias> aliases;
  std::vector<InlineAssembly> assemblies;
  std::vector<Structor> structors;
  DebugInfo debug;

  unsigned code_object_version = 0;  // 0 if the module states none.
  std::optional<std::array<uint32_t, 2>> opencl_version;
  std::vector<std::string> printf_formats;  // The runtime prints by these what kernels leave in its buffer.

  bool contains(SymbolId id) const {
    return is_function(id) ? function_of(id) < functions.size() : id < globals.size();
  }
  const Symbol& symbol(SymbolId id) const {
    return is_function(id) ? static_cast<const Symbol&>(functions[function_of(id)].signature) : globals[id];
  }
  // Whether another object must provide it.
  bool is_defined_elsewhere(SymbolId id) const {
    return symbol(id).linkage == Linkage::AvailableExternally ||
           (is_function(id) ? functions[function_of(id)].is_declaration() : globals[id].is_declaration);
  }

  // An error at `where`, which is a Value, a Block, a Global or a Signature. See Source::error.
  template <typename Located>
  absl::Status error_at(const Located& where, std::string_view message) const {
    return source.error(where.location, message);
  }
};

// Whether the function gets code of its own. All others are only inlined.
inline bool is_emitted(const Function& function) {
  const Signature& signature = function.signature;
  if (function.is_declaration()) return false;
  const bool is_needed = signature.is_referenced && signature.linkage != Linkage::AvailableExternally;
  return signature.is_kernel || is_needed || !signature.may_be_dropped();
}

}  // namespace gcnisel::ir
