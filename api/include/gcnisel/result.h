// What a compilation gives back. Later versions add fields at the end of each struct.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace gcnisel {

enum class Severity : uint8_t { Error, Warning };

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string file;
  uint32_t line = 0;  // Both count from 1, the column in bytes. They are 0 where there is no place.
  uint32_t column = 0;
  std::string message;  // Lines after the first start with "note:" or "help:".
  std::string text;     // All of it as the command prints it, with the source line and a caret.
};

// What keeps more waves of a kernel from running at once.
enum class OccupancyLimit : uint8_t {
  Hardware,  // Nothing: it has as many as the GPU can hold.
  Vgprs,
  Sgprs,
  Lds,
  GroupSize,  // Whole work-groups of its largest size don't fill a compute unit.
};

constexpr const char* name_of(OccupancyLimit limit) {
  constexpr const char* kNames[] = {"hardware", "vgprs", "sgprs", "lds", "group-size"};
  return kNames[static_cast<uint8_t>(limit)];
}

// The figures of a kernel's metadata.
struct KernelInfo {
  std::string name;
  uint32_t vgprs = 0;  // As they count towards occupancy: with the accumulators.
  uint32_t agprs = 0;
  uint32_t sgprs = 0;          // With vcc and the other extras.
  uint32_t lds_bytes = 0;      // For each work-group, without dynamic LDS.
  uint32_t scratch_bytes = 0;  // For each work-item.
  uint32_t spilled_vgprs = 0;
  uint32_t spilled_sgprs = 0;
  uint32_t instructions = 0;
  uint32_t occupancy = 0;  // Waves on one SIMD.
  OccupancyLimit occupancy_limit = OccupancyLimit::Hardware;
};

struct RuleCount {
  std::string name;
  std::string file;
  uint32_t line = 0;
  uint64_t count = 0;
};

struct PassTime {
  std::string name;
  std::chrono::nanoseconds time{};  // Summed over functions and threads.
};

struct Result {
  // If not, the last diagnostic is the error and there is nothing else.
  bool ok() const { return diagnostics.empty() || diagnostics.back().severity != Severity::Error; }

  std::vector<Diagnostic> diagnostics;
  std::string output;  // Text or bytes, by Options::file_type.
  std::string gpu;     // The target id that it is for.
  std::vector<KernelInfo> kernels;
  std::vector<RuleCount> rules;  // With Options::count_rules: those that fired, the most frequent first.
  std::vector<PassTime> times;   // With Options::time_passes: in the order in which the passes first ran.
};

}  // namespace gcnisel
