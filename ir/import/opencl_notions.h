// The rows for what OpenCL's frontends tell the runtime: work-group sizes, argument types and printf's formats.
#pragma once

#include "ir/import/notions.h"

namespace gcnisel::ir {

void add_opencl_notions(Notions& table);

}  // namespace gcnisel::ir
