#pragma once

namespace gcnisel::random_programs {

// What not every GPU can compile.
struct Features {
  bool has_generic_pointers = false;
  bool has_permutes = false;  // Of bytes and of lanes.
};

}  // namespace gcnisel::random_programs
