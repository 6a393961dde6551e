// Which memory operations are in flight at one point of a function, and which registers they will touch.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/subtarget.h"
#include "target/amdgpu/passes/waits/register_index.h"

namespace gcnisel::amdgpu {

enum Counter : uint8_t { kVmCounter, kExpCounter, kLgkmCounter };
inline constexpr std::array kCounters = {kVmCounter, kExpCounter, kLgkmCounter};

constexpr uint8_t& count_of(Waitcnt& wait, Counter counter) {
  return counter == kVmCounter ? wait.vm : counter == kExpCounter ? wait.exp : wait.lgkm;
}

// What may be in flight on one counter.
enum Traffic : uint8_t {
  kOrderedTraffic = 1 << 0,
  kScalarTraffic = 1 << 1,  // These two finish in any order, so that only a count of zero proves anything.
  kFlatTraffic = 1 << 2,
};

// A set of the objects that accesses name, which may hold more than was put in.
using ObjectSet = uint64_t;

// An access that names no object may be of any.
constexpr ObjectSet objects_of(const machine::Instr& access) {
  return access.object == 0 ? ~ObjectSet{0} : ObjectSet{1} << access.object % 64;
}

// A Scoreboard in the small form that is kept for each block.
struct InFlight {
  struct Register {
    uint16_t key;   // counter * kNumRegisterIndices + register index
    uint8_t later;  // At least this many operations were counted after the one that touches it.
  };

  std::vector<Register> registers;  // By rising key.
  std::array<uint8_t, kCounters.size()> traffic{};
  ObjectSet scalar_reads = 0;  // What scalar loads may still have to read, and a store could change.
  bool vccz_is_stale = false;

  void clear();
  bool join(const InFlight& other);
};

class Scoreboard {
 public:
  void load(const InFlight& state, const Subtarget& subtarget);
  void store(InFlight& state);

  uint8_t traffic(Counter counter) const { return traffic_[counter]; }
  bool has_pending_registers() const { return newest_ != std::array<uint64_t, kCounters.size()>{}; }

  // Counts an operation that will touch `target`, if that is a register.
  void issue(Counter counter, Traffic kind, const machine::Operand& target);
  // For an operation that the counter may or may not count.
  void issue_uncounted(Counter counter) { traffic_[counter] |= kOrderedTraffic; }

  // Tightens `wait` so that the counter's operations on the register are over.
  void require(Counter counter, const machine::Operand& physical, Waitcnt& wait) const {
    if (newest_[counter] == 0) return;
    const uint64_t* first = &serials_[counter * kNumRegisterIndices + register_index(physical)];
    const uint64_t serial = *std::max_element(first, first + physical.words);
    if (serial <= finished_[counter]) return;
    const uint8_t count = traffic_[counter] == kOrderedTraffic ? later_than(counter, serial) : 0;
    count_of(wait, counter) = std::min(count_of(wait, counter), count);
  }

  void apply(Waitcnt wait);

 private:
  uint8_t later_than(Counter counter, uint64_t serial) const {
    return static_cast<uint8_t>(std::min<uint64_t>(issued_[counter] - serial, max_wait_[counter]));
  }
  void mark(Counter counter, unsigned key, uint64_t serial);

  // Operations get rising serial numbers, across blocks and functions, so that nothing ever needs clearing.
  std::array<uint64_t, kCounters.size()> issued_{};
  std::array<uint64_t, kCounters.size()> finished_{};
  std::array<uint64_t, kCounters.size()> newest_{};  // Of the unfinished ones that touch a register, or 0.
  std::array<uint8_t, kCounters.size()> traffic_{};
  std::array<uint8_t, kCounters.size()> max_wait_{};
  std::array<uint64_t, kCounters.size() * kNumRegisterIndices> serials_{};
  std::vector<uint16_t> marked_;  // The keys that were set since load().
};

}  // namespace gcnisel::amdgpu
