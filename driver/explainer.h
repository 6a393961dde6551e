// Puts an instruction's history into words, for -explain.
#pragma once

#include <string>
#include <vector>

#include "dag/trace.h"
#include "ir/hash_map.h"
#include "ir/module.h"

namespace gcnisel::driver {

class Explainer {
 public:
  explicit Explainer(const ir::Module& module);

  // Such as "line 12, blur.hip:7:3: add-zero (simplify.rules:8), select-add (select.rules:40)".
  std::string explain(const dag::Trace& trace, dag::Trace::Origin origin, const ir::LineMap& lines) const;

 private:
  void find_lines(const ir::Source& source);
  std::string describe(const ir::LineMap::Site& site) const;

  const ir::Module& module_;
  HashMap<const ir::Source*, std::vector<ir::Location>> line_starts_;  // Of each file that is text.
};

}  // namespace gcnisel::driver
