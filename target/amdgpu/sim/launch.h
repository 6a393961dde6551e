// What to run, and what came of it. docs/simulator.md describes the fields.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gcnisel::amdgpu::sim {

using Bytes = std::vector<uint8_t>;

inline constexpr uint64_t kMaxBufferBytes = uint64_t{1} << 28;  // Of all the buffers of one launch together.
inline constexpr uint32_t kMaxScratchBytes = 1 << 17;           // For each work-item.
inline constexpr uint64_t kMaxGridItems = uint64_t{1} << 32;

struct Argument {
  enum class Kind : uint8_t { Buffer, Inside, Value, Local, Null };

  Kind kind = Kind::Null;
  Bytes bytes;             // Of a value, or the start of a buffer.
  uint32_t size = 0;       // Of local memory, or of a buffer that goes on with zeros.
  bool is_remote = false;  // The buffer lies in the host's memory, across PCIe.
  uint8_t skew = 0;        // How far the buffer starts after a multiple of 256.
  uint32_t owner = 0;      // The argument into whose buffer this one points, at `size`.

  static Argument buffer(Bytes bytes) { return {Kind::Buffer, std::move(bytes)}; }
  static Argument zeros(uint32_t size) { return {Kind::Buffer, {}, size}; }
  static Argument inside(uint32_t owner, uint32_t offset) { return {Kind::Inside, {}, offset, false, 0, owner}; }
  static Argument value(Bytes bytes) { return {Kind::Value, std::move(bytes)}; }
  static Argument local(uint32_t size) { return {Kind::Local, {}, size}; }
};

struct Launch {
  std::string kernel;
  std::array<uint32_t, 3> grid = {1, 1, 1};  // In work-items.
  std::array<uint32_t, 3> group = {1, 1, 1};
  std::array<uint64_t, 3> offset{};
  uint32_t dimensions = 3;
  uint32_t dynamic_lds_bytes = 0;
  uint32_t dynamic_stack_bytes = 16 << 10;  // For each work-item of a kernel that asks for one.
  bool preloads_arguments = true;           // Older firmware ignores a descriptor's request for it.
  std::vector<Argument> arguments;
};

struct LaunchResult {
  std::vector<std::optional<Bytes>> buffers;  // By argument.
  uint64_t instructions = 0;
  uint64_t cycles = 0;
  std::vector<uint16_t> opcodes;  // If asked for: those that were executed, each once.
  std::string printed;            // By buffered printf.
};

}  // namespace gcnisel::amdgpu::sim
