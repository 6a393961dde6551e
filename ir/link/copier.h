// Copies the parts of one module into another, in which types, locations, positions and symbols have other numbers.
#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "ir/hash_map.h"
#include "ir/module.h"
#include "ir/type_copier.h"

namespace gcnisel::ir {

class Copier {
 public:
  // Adds the source of `from` to that of `into`.
  Copier(std::shared_ptr<const Module> from, Module& into);

  const Module& from() const { return *from_; }

  Location copy(Location location) const { return location == kNoLocation ? location : first_location_ + location; }
  Signature copy(Signature signature);
  // Gives `function` the body of `original`, and keeps its name and linkage.
  void copy_body(const Function& original, Function& function, absl::FunctionRef<SymbolId(SymbolId)> symbol_for);

 private:
  void copy_assembly(Function& function, ValueId call);
  FileId copy_file(FileId id);
  SubprogramId copy_subprogram(SubprogramId id);
  PositionId copy_position(PositionId id);

  std::shared_ptr<const Module> from_;
  Module& into_;
  Location first_location_;
  TypeCopier types_;
  // What has been copied, by its id in `from_`.
  HashMap<FileId, FileId> files_;
  HashMap<SubprogramId, SubprogramId> subprograms_;
  HashMap<PositionId, PositionId> positions_ = {{kNoPosition, kNoPosition}};
};

}  // namespace gcnisel::ir
