// The instructions whose lanes see each other's values.

#include <algorithm>

#include "target/amdgpu/sim/core/units.h"
#include "target/amdgpu/sim/meanings/elements.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Instr;
using machine::Operand;

uint32_t scalar_source(const Step& step, const Wave& wave, unsigned i) {
  const Operand& source = step.instr.source(i);
  return static_cast<uint32_t>(source.is_register() ? wave.scalar(source) : step.constant(i));
}

// Each active lane reads another's word, or 0 if that lane is not among the `givers`.
void pull(Wave& wave, const Operand& result, const Operand& data, uint64_t givers, auto source_lane) {
  const Lanes before = *wave.lanes(data);
  for (unsigned lane : LanesOf{wave.exec()}) {
    unsigned from = source_lane(lane);
    (*wave.lanes(result))[lane] = givers >> from & 1 ? before[from] : 0;
  }
}

Fault swizzle(const Instr& instr, Wave& wave) {
  constexpr unsigned kQuadMode = 0x8000, kOtherModes = 0xc000;
  unsigned pattern = instr.offset;
  if (pattern >= kOtherModes) return "the rotating and FFT swizzles are not simulated";
  pull(wave, instr.result(), instr.source(0), wave.exec(), [=](unsigned lane) {
    if (pattern & kQuadMode) return (lane & ~3u) | (pattern >> lane % 4 * 2 & 3);
    return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
  });
  return {};
}

void permute(const Instr& instr, Wave& wave, const Gpu& gpu) {
  const Lanes addresses = *wave.lanes(instr.source(0));
  const unsigned reach = gpu.bpermute_stays_in_half ? 32 : wave.size();
  auto other = [&](unsigned lane) { return lane / reach * reach + (addresses[lane] + instr.offset) / 4 % reach; };
  const uint64_t givers = instr.opcode == op::ds_bpermute_fi_b32 ? ~uint64_t{0} : wave.exec();
  if (instr.opcode != op::ds_permute_b32) return pull(wave, instr.result(), instr.source(1), givers, other);
  Lanes received{};
  for (unsigned lane : LanesOf{wave.exec()}) received[other(lane)] = (*wave.lanes(instr.source(1)))[lane];
  for (unsigned lane : LanesOf{wave.exec()}) (*wave.lanes(instr.result()))[lane] = received[lane];
}

// Lane `distance` and the 15 or 31 after it of the first register change places with the lanes from 0 of the second,
// and so on along the wave.
void swap_lanes(const Instr& instr, Wave& wave, unsigned distance) {
  const std::array<Lanes, 2> before = {*wave.lanes(instr.result(0)), *wave.lanes(instr.result(1))};
  for (unsigned lane : LanesOf{wave.exec()}) {
    const unsigned from = lane ^ distance, to = (lane & distance) != 0 ? 0 : 1;
    const bool has_source = (wave.exec() >> from & 1) || (instr.controls & kFetchInactive);
    if (has_source || (instr.controls & kBoundControl))
      (*wave.lanes(instr.result(to)))[lane] = has_source ? before[1 - to][from] : 0;
  }
}

void permute_rows(const Step& step, Wave& wave) {
  const Instr& instr = step.instr;
  const bool is_per_lane = num_listed_sources(instr.opcode) == 2;
  const unsigned other_row =
      instr.opcode == op::v_permlanex16_b32 || instr.opcode == op::v_permlanex16_var_b32 ? 16 : 0;
  const auto column = [&](unsigned lane) {
    return (is_per_lane ? wave.word_of(step, 1, 0, lane)
                        : scalar_source(step, wave, 1 + lane % 16 / 8) >> lane % 8 * 4) &
           15;
  };
  const Lanes before = *wave.lanes(instr.source(0));
  for (unsigned lane : LanesOf{wave.exec()}) {
    const unsigned from = (lane / 16 * 16 ^ other_row) + column(lane);
    const bool has_source = (wave.exec() >> from & 1) || (instr.controls & kFetchInactive);
    if (has_source || (instr.controls & kBoundControl))
      (*wave.lanes(instr.result()))[lane] = has_source ? before[from] : 0;
  }
}

// In a wave of 32 lanes it does nothing.
void swap_halves_of_wave(const Instr& instr, Wave& wave) {
  const Lanes before = *wave.lanes(instr.source(0));
  for (unsigned lane : LanesOf{wave.size() == 64 ? wave.exec() : 0})
    (*wave.lanes(instr.result()))[lane] = before[lane ^ 32];
}

unsigned transposed_bits(unsigned opcode) {
  switch (opcode) {
    case op::ds_read_b64_tr_b4: return 4;
    case op::ds_read_b96_tr_b6: return 6;
    case op::ds_read_b64_tr_b8: return 8;
    default: return 16;
  }
}

}  // namespace

int dpp_source_lane(unsigned pattern, unsigned lane, unsigned wave_size) {
  constexpr int kRow = 16;
  const int lanes = static_cast<int>(wave_size);
  int self = static_cast<int>(lane), row = self / kRow * kRow, column = self % kRow;
  int distance = static_cast<int>(pattern) % kRow;
  if (pattern < Dpp::kRowShiftLeft) return static_cast<int>((lane & ~3u) | (pattern >> lane % 4 * 2 & 3));
  switch (pattern - distance) {
    case Dpp::kRowShiftLeft: return column + distance < kRow ? self + distance : -1;
    case Dpp::kRowShiftRight: return column >= distance ? self - distance : -1;
    case Dpp::kRowRotateRight: return row + (column + kRow - distance) % kRow;
    case Dpp::kRowNewBroadcast: return row + distance;
    case Dpp::kRowXor: return self ^ distance;
    default: break;
  }
  switch (pattern) {
    case Dpp::kWaveShiftLeft: return self + 1 < lanes ? self + 1 : -1;
    case Dpp::kWaveRotateLeft: return (self + 1) % lanes;
    case Dpp::kWaveShiftRight: return self - 1;
    case Dpp::kWaveRotateRight: return (self + lanes - 1) % lanes;
    case Dpp::kRowMirror: return self ^ 15;
    case Dpp::kRowHalfMirror: return self ^ 7;
    case Dpp::kRowBroadcast15: return row - 1;
    default: return self >= 32 ? 31 : -1;
  }
}

Fault run_cross_lane(const Step& step, Wave& wave, const Gpu& gpu) {
  const Instr& instr = step.instr;
  switch (instr.opcode) {
    case op::v_nop: return {};
    case op::v_readfirstlane_b32:
    case op::v_readlane_b32: {
      if (!instr.source(0).is_register()) return "it must read a VGPR";
      unsigned lane = instr.num_sources() == 2 ? scalar_source(step, wave, 1) : std::countr_zero(wave.exec());
      wave.set_scalar(instr.result(), (*wave.lanes(instr.source(0)))[lane % wave.size()]);
      return {};
    }
    case op::v_writelane_b32:
      (*wave.lanes(instr.result()))[scalar_source(step, wave, 1) % wave.size()] = scalar_source(step, wave, 0);
      return {};
    case op::v_swap_b32:
      for (unsigned lane : LanesOf{wave.exec()})
        std::swap((*wave.lanes(instr.result(0)))[lane], (*wave.lanes(instr.result(1)))[lane]);
      return {};
    case op::v_permlane16_swap_b32: swap_lanes(instr, wave, 16); return {};
    case op::v_permlane32_swap_b32: swap_lanes(instr, wave, 32); return {};
    case op::v_permlane16_b32:
    case op::v_permlane16_var_b32:
    case op::v_permlanex16_var_b32:
    case op::v_permlanex16_b32: permute_rows(step, wave); return {};
    case op::v_permlane64_b32: swap_halves_of_wave(instr, wave); return {};
    case op::ds_swizzle_b32: return swizzle(instr, wave);
    case op::ds_permute_b32:
    case op::ds_bpermute_fi_b32:
    case op::ds_bpermute_b32: permute(instr, wave, gpu); return {};
    default: return "the instruction is not simulated with these modifiers";
  }
}

// The data of each 16 lanes, in their order, are rows of 16 elements. The nth lane receives the nth column.
void transpose_loaded_rows(const Step& step, Wave& wave) {
  constexpr unsigned kColumns = 16;
  const Operand& result = step.instr.result();
  const unsigned bits = transposed_bits(step.instr.opcode), per_lane = result.words * 32 / bits;
  Lanes* registers = wave.lanes(result);
  std::array<Lanes, 3> loaded;
  std::copy_n(registers, result.words, loaded.begin());
  for (unsigned lane = 0; lane < wave.size(); ++lane) {
    for (unsigned row = 0; row < per_lane; ++row) {
      const unsigned place = row * kColumns + lane % kColumns, from = lane - lane % kColumns + place / per_lane;
      set_element(registers, lane, row, bits, element_bits(loaded.data(), from, place % per_lane, bits));
    }
  }
}

}  // namespace gcnisel::amdgpu::sim
