// Which section each function and variable goes into.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "ir/hash_map.h"
#include "ir/module.h"

namespace gcnisel::amdgpu {

// There is a usual section for each kind, whose id is the kind's number.
enum class SectionKind : uint8_t { Code, Constants, Data, Zeros };

using SectionId = uint32_t;
inline constexpr SectionId kText = 0, kRodata = 1, kData = 2, kNoSection = ~SectionId{0};

struct SectionInfo {
  std::string_view name;
  SectionKind kind;
};

// LDS variables have none, nor do those that are only there for LLVM's tools.
bool has_symbol(const ir::Module& module, ir::SymbolId id);

class SectionPlan {
 public:
  explicit SectionPlan(const ir::Module& module);

  // These fail where the section that the symbol names cannot hold it.
  absl::Status add_function(const ir::Signature& function) { return add(function, SectionKind::Code); }
  absl::Status add_variable(ir::GlobalId id);

  std::span<const SectionInfo> sections() const { return sections_; }  // The usual ones come first.
  SectionId of_function(const ir::Signature& function) const { return find(function, SectionKind::Code); }
  SectionId of_variable(ir::GlobalId id) const;  // kNoSection unless this object defines it.
  SectionKind kind_of(SectionId id) const { return sections_[id].kind; }

 private:
  bool has_place(ir::GlobalId id) const { return has_symbol(module_, id) && !module_.is_defined_elsewhere(id); }
  absl::Status add(const ir::Symbol& symbol, SectionKind needed);
  SectionId find(const ir::Symbol& symbol, SectionKind needed) const;

  const ir::Module& module_;
  std::vector<SectionInfo> sections_;
  HashMap<std::string_view, SectionId> named_;  // Those that some symbol names.
};

}  // namespace gcnisel::amdgpu
