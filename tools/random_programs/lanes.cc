// The statements in which the lanes of a wave see each other's values.
#include "tools/random_programs/kernel_writer.h"

namespace gcnisel::random_programs {

using ir::kI1, ir::kI16, ir::kI32, ir::kI64;

void KernelWriter::cross_lanes(const Scope& scope) {
  const Type type = random_.pick({kI32, kI32, kI32, kI32, kI64, kI16, ir::kF32});
  const bool is_uniform = random_.percent(15);
  const Term x = e_.any(type, is_uniform, random_.pick({0u, 0u, 1u}));
  const auto lane_of_every_wave = [&] {
    const Term number = random_.percent(50) ? e_.convert(random_.pick(group_values_), kI32)
                                            : e_.call("amdgcn.readfirstlane", kI32, {e_.any(kI32, false, 0)});
    return e_.binary("urem", random_.percent(30) ? word(random_.below(64)) : number,
                     word((group_size_ - 1) % features_.wave_size + 1));
  };
  Term result;
  const unsigned choice = random_.below(100);
  if (choice < 20) {
    result = e_.call("amdgcn.ballot", kI64, {condition()});
    if (random_.percent(30)) {
      const Term rank = e_.call("amdgcn.mbcnt.lo", kI32, {e_.cast("trunc", result, kI32), word(0)});
      result = e_.call("amdgcn.mbcnt.hi", kI32, {e_.any(kI32, uniformly(), 0), rank});
    }
  } else if (choice < 35) {
    result = e_.call("amdgcn.readfirstlane", type, {x});
  } else if (choice < 47) {
    result = e_.call("amdgcn.readlane", type, {x, lane_of_every_wave()});
  } else if (choice < 55) {
    const Term value = e_.convert(random_.pick(group_values_), type);
    result = e_.call("amdgcn.writelane", type, {value, lane_of_every_wave(), x});
  } else {
    result = move_between_lanes(x);
  }
  result.is_uniform = choice < 47;
  assign(scope, &result);
}

Term KernelWriter::move_between_lanes(const Term& x) {
  if (!features_.has_permutes || random_.percent(15)) {
    const Term pattern = word(random_.percent(50) ? 0x8000 | random_.below(256) : random_.below(0x8000));
    return e_.call("amdgcn.ds.swizzle", kI32, {e_.convert(x, kI32), pattern});
  }
  if (random_.percent(20)) return e_.call("amdgcn.ds.bpermute", kI32, {e_.any(kI32, false, 1), e_.convert(x, kI32)});
  const unsigned along_row = random_.pick({0x100u, 0x110u, 0x120u});
  const unsigned control = features_.keeps_dpp_in_rows
                               ? random_.pick({random_.below(256), along_row + random_.between(1, 3),
                                               0x140 + random_.below(2), 0x150 + random_.below(32)})
                               : random_.pick({random_.below(256), along_row + random_.between(1, 3),
                                               0x130 + 4 * random_.below(4), 0x140 + random_.below(4)});
  const auto mask = [&] { return word(random_.percent(70) ? 15 : random_.below(16)); };
  const Term old = random_.percent(50) ? e_.constant(x.type) : e_.any(x.type, uniformly(), 0);
  return e_.call("amdgcn.update.dpp", x.type,
                 {old, x, word(control), mask(), mask(), e_.number(kI1, random_.below(2))});
}

}  // namespace gcnisel::random_programs
