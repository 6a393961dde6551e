#include "ir/import/debug_importer.h"

#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace gcnisel::ir {
namespace {

// Nodes that each wait for the next, as a location does for the call that it was inlined at.
using NodeChain = absl::InlinedVector<std::pair<uint32_t, DebugNode>, 2>;

// A line table ends its strings with a NUL.
std::string up_to_nul(std::string_view text) { return std::string(text.substr(0, text.find('\0'))); }

}  // namespace

PositionId DebugImporter::position_of(uint32_t node) {
  if (const auto known = positions_.find(node); known != positions_.end()) return known->second;
  NodeChain chain;
  for (std::optional<uint32_t> next = node; next && positions_.try_emplace(*next, kNoPosition).second;) {
    recent_nodes_.push_back(*next);
    next = chain.emplace_back(*next, decoder_.decode_debug_node(*next)).second.inlined_at;
  }
  for (; !chain.empty(); chain.pop_back()) positions_[chain.back().first] = add_position(chain.back().second);
  return positions_[node];
}

PositionId DebugImporter::add_position(const DebugNode& location) {
  const PositionId call = location.inlined_at ? position_of(*location.inlined_at) : kNoPosition;
  const std::optional<Scope> scope =
      location.kind == DebugNode::Kind::Location ? scope_of(location.scope) : std::nullopt;
  if (!scope) return call;
  info_.positions.push_back({scope->file, location.line, location.column, scope->subprogram, call});
  return static_cast<PositionId>(info_.positions.size() - 1);
}

// A block lies in the subprogram of its own scope, and may have another file.
std::optional<DebugImporter::Scope> DebugImporter::scope_of(std::optional<uint32_t> node) {
  NodeChain chain;
  while (node && scopes_.try_emplace(*node).second) {
    recent_nodes_.push_back(*node);
    const DebugNode& scope = chain.emplace_back(*node, decoder_.decode_debug_node(*node)).second;
    node = scope.kind == DebugNode::Kind::Block ? scope.scope : std::nullopt;
  }
  std::optional<Scope> scope = node ? scopes_[*node] : std::nullopt;
  for (; !chain.empty(); chain.pop_back()) {
    const auto& [handle, inner] = chain.back();
    if (inner.kind == DebugNode::Kind::Subprogram) {
      scope = add_subprogram(inner);
    } else if (scope) {
      scope->file = file_of(inner.file).value_or(scope->file);
    }
    scopes_[handle] = scope;
  }
  return scope;
}

std::optional<DebugImporter::Scope> DebugImporter::add_subprogram(const DebugNode& subprogram) {
  const DebugNode unit = subprogram.unit ? decoder_.decode_debug_node(*subprogram.unit) : DebugNode();
  if (!unit.wants_line_table) return std::nullopt;
  const std::optional<FileId> file = file_of(subprogram.file ? subprogram.file : unit.file);
  if (!file) return std::nullopt;
  info_.subprograms.push_back({up_to_nul(subprogram.name), up_to_nul(subprogram.linkage_name), *file, subprogram.line});
  return Scope{static_cast<SubprogramId>(info_.subprograms.size() - 1), *file};
}

std::optional<FileId> DebugImporter::file_of(std::optional<uint32_t> node) {
  if (!node) return std::nullopt;
  const auto [entry, is_new] = files_.try_emplace(*node);
  if (!is_new) return entry->second;
  recent_nodes_.push_back(*node);
  const DebugNode file = decoder_.decode_debug_node(*node);
  if (file.kind != DebugNode::Kind::File) return std::nullopt;
  const std::string name = up_to_nul(file.name);
  info_.files.push_back({name.empty() ? "<stdin>" : name, up_to_nul(file.directory)});
  return entry->second = static_cast<FileId>(info_.files.size() - 1);
}

void DebugImporter::forget_nodes_from(uint32_t first) {
  for (const uint32_t node : recent_nodes_) {
    if (node < first) continue;
    positions_.erase(node);
    scopes_.erase(node);
    files_.erase(node);
  }
  recent_nodes_.clear();
}

}  // namespace gcnisel::ir
