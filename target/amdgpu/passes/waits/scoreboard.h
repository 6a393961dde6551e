// Which memory operations are in flight at one point of a function, and which registers they will touch.
//
// Each counter numbers its operations as they issue, and each register remembers the number of the last one that will
// touch it. If the operations finish in order, the register is safe once only the later ones are left:
//
//   global_load_dword v0    number 1
//   global_load_dword v1    number 2
//   global_load_dword v2    number 3: to read v0, wait until at most 3 - 1 = 2 are outstanding
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "isel/machine/instr.h"
#include "target/amdgpu/isa/waitcnt.h"
#include "target/amdgpu/passes/waits/register_index.h"

namespace gcnisel::amdgpu {

// The kinds of operation that may be in flight on one counter.
enum Ordering : uint8_t {
  kInOrder = 1 << 0,
  kScalarInAnyOrder = 1 << 1,  // With these two, only a count of zero proves anything.
  kFlatInAnyOrder = 1 << 2,
};

template <typename T>
using ByCounter = std::array<T, Counters::kMost>;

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
  ByCounter<uint8_t> orderings{};
  ObjectSet scalar_reads = 0;  // What scalar loads may still have to read, and a store could change.
  bool vccz_is_stale = false;

  void clear();
  bool join(const InFlight& other);
};

class Scoreboard {
 public:
  explicit Scoreboard(const Counters& counters);

  void load(const InFlight& state);
  void store(InFlight& state);

  uint8_t orderings(unsigned counter) const { return orderings_[counter]; }
  // One bit for each counter that has an unfinished operation on some register.
  unsigned busy_counters() const { return busy_counters_; }

  // Counts an operation that will touch `target`, if that is a register.
  void issue(unsigned counter, Ordering ordering, const machine::Operand& target);
  // For an operation that the counter may or may not count.
  void issue_uncounted(unsigned counter) { orderings_[counter] |= kInOrder; }

  // Tightens `wait` so that the operations on the register are over, for each counter whose bit is set.
  void require(unsigned counters, const machine::Operand& physical, Waitcnt& wait) {
    if (physical.words != 1 || may_be_awaited_[register_index(physical)])
      require_of_each_counter(counters, physical, wait);
  }

  void apply(const Waitcnt& wait);

 private:
  uint8_t later_than(unsigned counter, uint64_t serial) const {
    return static_cast<uint8_t>(std::min<uint64_t>(issued_[counter] - serial, max_wait_[counter]));
  }
  void mark(unsigned key, uint64_t serial);
  void require_of_each_counter(unsigned counters, const machine::Operand& physical, Waitcnt& wait);

  const unsigned num_counters_;
  // Operations get rising serial numbers, across blocks and functions, so that nothing ever needs clearing.
  ByCounter<uint64_t> issued_{};
  ByCounter<uint64_t> finished_{};
  ByCounter<uint64_t> newest_{};  // Of those that touch a register.
  ByCounter<uint8_t> orderings_{};
  ByCounter<uint8_t> max_wait_{};  // The largest count that still waits.
  unsigned busy_counters_ = 0;
  std::vector<uint64_t> serials_;                           // By key.
  std::vector<uint16_t> marked_;                            // The keys that were set since load().
  std::array<bool, kNumRegisterIndices> may_be_awaited_{};  // It is cleared when a look at all counters finds nothing.
};

}  // namespace gcnisel::amdgpu
