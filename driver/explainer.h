// Puts an instruction's history into words, for -explain.
#pragma once

#include <string>
#include <vector>

#include "dag/trace.h"
#include "ir/source.h"

namespace gcnisel::driver {

class Explainer {
 public:
  explicit Explainer(const ir::Source& source);

  // Such as "line 12: add-zero (simplify.rules:8), select-add (select.rules:40)".
  std::string explain(const dag::Trace& trace, dag::Trace::Origin origin) const;

 private:
  std::vector<ir::Location> line_starts_;  // None in bitcode.
};

}  // namespace gcnisel::driver
