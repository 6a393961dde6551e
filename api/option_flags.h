// The flags that set gcnisel::Options, for the library and the command alike.
#pragma once

#include "driver/flags.h"
#include "gcnisel/options.h"

namespace gcnisel {

// What to compile for and how. With `inspection_flags` of driver/common_flags.h, these are all.
driver::Flags compilation_flags(Options& options);

}  // namespace gcnisel
