// The runtime's side of buffered printf. A kernel finds the buffer by a hidden argument. It starts with the number of
// bytes in use and its capacity, and each call appends a record in one of two forms:
//
//   OpenCL   the number of a format in the metadata, and the arguments in the sizes that are listed with that format
//   HIP      a word with the record's size, the hash of a format in the metadata or else the format itself, and the
//            arguments, each padded to eight bytes
//
// In both, the argument for %s is the string's own bytes.
#pragma once

#include <span>
#include <string>

#include "target/amdgpu/sim/launch.h"

namespace gcnisel::amdgpu::sim {

Bytes make_printf_buffer();

// `formats` is the metadata's amdhsa.printf. A record that makes no sense ends the text, with a remark.
std::string read_printf_buffer(const Bytes& buffer, std::span<const std::string> formats);

}  // namespace gcnisel::amdgpu::sim
