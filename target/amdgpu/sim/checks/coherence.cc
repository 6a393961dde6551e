#include "target/amdgpu/sim/checks/coherence.h"

#include "absl/strings/str_cat.h"

namespace gcnisel::amdgpu::sim {

void Coherence::start_group(size_t num_waves, bool is_split) {
  is_split_ = is_split;
  waves_.assign(num_waves, {});
  last_stores_.clear();
}

Fault Coherence::check_overtaken_registers(WaveView& view, const Step& step) {
  for (const Touch& read : step.reads) {
    if (read.bank() == kScalar && view.overtaken[read.reg])
      return absl::StrCat(read.name(), " is read, but a store to its address may have overtaken its scalar load");
  }
  for (const Touch& write : step.writes) {
    if (write.bank() == kScalar) view.overtaken[write.reg] = false;
  }
  return {};
}

void Coherence::overtake(WaveView& view, uint64_t address, unsigned bytes) {
  for (const ScalarLoad& load : view.scalar_loads) {
    for (unsigned i = 0; i < load.result.words; ++i) {
      const uint64_t word = load.address + uint64_t{4} * i;
      if (word < address + bytes && address < word + 4) view.overtaken[load.result.value + i] = true;
    }
  }
}

Fault Coherence::access(unsigned wave, const Step& step, uint64_t address) {
  const unsigned bytes = step.facts->access_bytes;
  if (step.is(Unit::Smem)) {
    waves_[wave].scalar_loads.push_back({address, step.instr.result()});
    return {};
  }
  if (!step.stores()) return is_split_ ? read_through_cache(wave, step, address) : Fault{};
  overtake(waves_[wave], address, bytes);
  for (unsigned i = 0; is_split_ && i < bytes; ++i) last_stores_[address + i] = {++now_, wave};
  return {};
}

Fault Coherence::read_through_cache(unsigned wave, const Step& step, uint64_t address) {
  constexpr unsigned kLineBytes = 64;
  const bool misses = (step.instr.controls & (kGlc | kSc1)) != 0;
  for (uint64_t byte = address; byte < address + step.facts->access_bytes; ++byte) {
    uint64_t& fetched = waves_[wave].cached_lines[byte / kLineBytes];
    if (fetched == 0 || misses) fetched = ++now_;
    const auto store = last_stores_.find(byte);
    if (store != last_stores_.end() && store->second.time > fetched && store->second.wave != wave) {
      return absl::StrCat("with tgsplit, the wave's own cache may hide what wave ", store->second.wave, " stored at 0x",
                          absl::Hex(byte));
    }
  }
  return {};
}

}  // namespace gcnisel::amdgpu::sim
