#pragma once

#include <cstdint>

namespace gcnisel::random_programs {

// What differs between GPUs.
struct Features {
  bool has_generic_pointers = false;
  bool has_permutes = false;  // Of bytes and of lanes.
  bool keeps_dpp_in_rows = false;
  unsigned wave_size = 64;
  uint32_t buffer_format = 0;
};

}  // namespace gcnisel::random_programs
