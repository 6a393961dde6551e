#include "target/amdgpu/isa/waitcnt.h"

#include <utility>

namespace gcnisel::amdgpu {

Waitcnt Waitcnt::of(const machine::Instr& wait, const Gpu& gpu) {
  const uint32_t bits = wait.source(0).value;
  if (wait.opcode == op::s_wait_everything) return {{0, 0, 0, 0, 0}};
  Waitcnt result;
  for (unsigned i = 0; i < gpu.counters.size; ++i) {
    const Counter& counter = gpu.counters.list[i];
    const uint32_t count = counter.low_bits.in(bits) | counter.high_bits.in(bits) << counter.low_bits.width;
    if (counter.wait == wait.opcode && count != counter.max()) result.counts[i] = static_cast<uint8_t>(count);
    if (counter.wait_with_lds != wait.opcode) continue;
    for (auto [index, shift] : {std::pair{i, 8}, {gpu.counters.index_of(Traffic::Lds), 0}}) {
      const uint32_t each = bits >> shift & counter.max();
      if (each != counter.max()) result.counts[index] = static_cast<uint8_t>(each);
    }
  }
  return result;
}

uint32_t Waitcnt::pack(const Gpu& gpu, Opcode wait) const {
  uint64_t bits = 0;
  for (unsigned i = 0; i < gpu.counters.size; ++i) {
    const Counter& counter = gpu.counters.list[i];
    const unsigned count = std::min(counts[i], counter.max());
    if (counter.wait == wait) bits |= counter.low_bits(count) | counter.high_bits(count >> counter.low_bits.width);
  }
  return static_cast<uint32_t>(bits);
}

machine::Instr make_wait(Traffic traffic, const Gpu& gpu) {
  Waitcnt wait;
  wait.finish_all(traffic, gpu);
  machine::Instr result;
  for_each_wait_instr(wait, gpu, [&](const machine::Instr& instr) { result = instr; });
  return result;
}

}  // namespace gcnisel::amdgpu
