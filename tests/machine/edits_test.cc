#include "isel/machine/edits.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace gcnisel::machine {
namespace {

TEST(Edits, GiveWhatAListMadeAnewGives) {
  std::mt19937 random(1);
  Edits edits;
  for (int trial = 0; trial < 500; ++trial) {
    const uint32_t size = random() % 8;
    std::vector<Instr> instrs;
    std::vector<std::vector<Instr>> added_before(size + 1);
    std::vector<bool> is_removed(size);
    for (uint32_t place = 0; place < size; ++place) instrs.push_back({.controls = place});
    for (uint32_t count = random() % 6, number = size; count > 0; --count) {
      const uint32_t place = random() % (size + 1);
      if (place < size && !is_removed[place] && random() % 2 == 0) {
        is_removed[place] = true;
        edits.remove(place);
      } else {
        edits.add(place, added_before[place].emplace_back(Instr{.controls = number++}));
      }
    }

    std::vector<Instr> expected;
    for (uint32_t place = 0; place <= size; ++place) {
      std::ranges::copy(added_before[place], std::back_inserter(expected));
      if (place < size && !is_removed[place]) expected.push_back(instrs[place]);
    }
    edits.apply(instrs);
    ASSERT_TRUE(instrs == expected) << "trial " << trial;
  }
}

}  // namespace
}  // namespace gcnisel::machine
