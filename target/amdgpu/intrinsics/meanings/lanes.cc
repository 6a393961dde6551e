// The operations whose lanes see each other's values. All the lanes that a wave has are active.
#include <algorithm>
#include <optional>

#include "target/amdgpu/intrinsics/meanings/meanings.h"

namespace gcnisel::amdgpu {
namespace {

using ir::Uint128;
using ir::interpret::Scalar;

constexpr unsigned kMostLanes = 64;  // Only waves of so many have the patterns that leave a row.
constexpr unsigned kRowLanes = 16;
constexpr unsigned kNoLane = kMostLanes;

unsigned lane_in_quad(unsigned lane, unsigned pattern) { return lane / 4 * 4 + (pattern >> 2 * (lane % 4) & 3); }

std::optional<unsigned> swizzle_source(unsigned lane, unsigned pattern) {
  if (pattern >> 8 == 0x80) return lane_in_quad(lane, pattern);
  if (pattern >= 0x8000) return std::nullopt;
  const unsigned kept = pattern & 31, set = pattern >> 5 & 31, flipped = pattern >> 10;
  return lane / 32 * 32 + (((lane & kept) | set) ^ flipped);
}

std::optional<unsigned> dpp_source(unsigned lane, unsigned control) {
  const unsigned place = lane % kRowLanes, row_start = lane - place, count = control % kRowLanes;
  if (control < 0x100) return lane_in_quad(lane, control);
  if (control > 0x100 && control < 0x110) return place + count < kRowLanes ? lane + count : kNoLane;
  if (control > 0x110 && control < 0x120) return place >= count ? lane - count : kNoLane;
  if (control > 0x120 && control < 0x130) return row_start + (place - count) % kRowLanes;
  if (control >= 0x150 && control < 0x160) return row_start + count;
  if (control >= 0x160 && control < 0x170) return lane ^ count;
  switch (control) {
    case 0x130: return lane + 1;
    case 0x134: return (lane + 1) % kMostLanes;
    case 0x138: return lane != 0 ? lane - 1 : kNoLane;
    case 0x13c: return (lane - 1) % kMostLanes;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row_start != 0 ? row_start - 1 : kNoLane;
    case 0x143: return lane >= 32 ? 31 : kNoLane;
    default: return std::nullopt;
  }
}

}  // namespace

bool Meanings::execute_across_lanes(ir::interpret::Call& call) const {
  using enum Amdgcn;
  const size_t num_lanes = call.num_lanes();
  const auto number = [&](size_t lane, size_t index) { return static_cast<unsigned>(call.bits(lane, index)); };
  bool is_supported = true;
  const auto supported = [&](std::optional<unsigned> source) {
    is_supported &= source.has_value();
    return source.value_or(kNoLane);
  };

  const Amdgcn intrinsic = amdgcn_of(call.instruction());
  Uint128 votes = 0;
  for (size_t lane = 0; intrinsic == Ballot && lane < num_lanes; ++lane) votes |= Uint128{number(lane, 0)} << lane;

  for (unsigned lane = 0; lane < num_lanes; ++lane) {
    const std::span<Scalar> result = call.result(lane);
    const auto take = [&](size_t from, size_t index, Scalar if_inactive = {}) {
      if (from >= num_lanes) return std::fill(result.begin(), result.end(), if_inactive);
      std::ranges::copy(call.operand(from, index), result.begin());
    };
    const auto uniform = [&](size_t index) {
      if (number(lane, index) != number(0, index)) call.fail("an operand that must be uniform is not");
      return number(lane, index);
    };
    switch (intrinsic) {
      case WaveBarrier:
      case SchedGroupBarrier:
      case IglpOpt:
      case SchedBarrier: break;
      case Ballot: result[0] = Scalar::of(votes & ir::low_mask(call.instruction().type.bits())); break;
      case ReadLane: take(uniform(1), 0); break;
      case WriteLane:
        uniform(0);
        take(lane, uniform(1) % wave_size() == lane ? 0 : 2);
        break;
      case DsBpermute: {
        const unsigned reach = subtarget_.bpermute_stays_in_half ? 32 : wave_size();
        take(lane / reach * reach + number(lane, 0) / 4 % reach, 1, Scalar::of(0));
        break;
      }
      case DsSwizzle: take(supported(swizzle_source(lane, number(lane, 1))), 0, Scalar::of(0)); break;
      case UpdateDpp: {
        const unsigned from = supported(dpp_source(lane, number(lane, 2)));
        const bool is_written = (number(lane, 3) >> lane / kRowLanes & number(lane, 4) >> lane / 4 % 4 & 1) != 0;
        const bool keeps_old = !is_written || (from >= num_lanes && number(lane, 5) == 0);
        take(keeps_old ? lane : from, keeps_old ? 0 : 1, Scalar::of(0));
        break;
      }
      default: return false;
    }
  }
  return is_supported;
}

}  // namespace gcnisel::amdgpu
