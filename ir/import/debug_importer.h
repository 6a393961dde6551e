// Makes positions of LLVM's debug locations. It asks a reader only for the nodes that those lead to, each once.
//
// Like LLVM, we drop debug information that makes no sense, such as a scope that lies in itself. Only a node that is
// not defined is an error.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/debug_info.h"
#include "ir/hash_map.h"
#include "ir/import/statement.h"

namespace gcnisel::ir {

class DebugImporter {
 public:
  DebugImporter(DebugInfo& info, MetadataDecoder& decoder) : info_(info), decoder_(decoder) {}

  // Both give kNoPosition for a location that no line table should have.
  PositionId position_of(uint32_t node);
  PositionId add_position(const DebugNode& location);

  // For a reader that uses the handles from `first` on again.
  void forget_nodes_from(uint32_t first);

 private:
  struct Scope {
    SubprogramId subprogram;
    FileId file;
  };

  std::optional<Scope> scope_of(std::optional<uint32_t> node);
  std::optional<Scope> add_subprogram(const DebugNode& subprogram);
  std::optional<FileId> file_of(std::optional<uint32_t> node);

  DebugInfo& info_;
  MetadataDecoder& decoder_;
  // By node. One that is still being read has the entry of one that makes no sense.
  HashMap<uint32_t, PositionId> positions_;
  HashMap<uint32_t, std::optional<Scope>> scopes_;
  HashMap<uint32_t, std::optional<FileId>> files_;
  std::vector<uint32_t> recent_nodes_;  // Since the last call of forget_nodes_from.
};

}  // namespace gcnisel::ir
