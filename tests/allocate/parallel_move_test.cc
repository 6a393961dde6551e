#include "isel/allocate/parallel_move.h"

#include <array>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

namespace gcnisel::isel {
namespace {

constexpr uint32_t kPlaces = 6;  // Registers, and as many slots that the moves name.

struct Machine {
  std::array<uint32_t, kPlaces> registers{};
  std::array<uint32_t, 4 * kPlaces> slots{};

  uint32_t& at(Place place) {
    return place.kind == Place::kRegister ? registers.at(place.value) : slots.at(place.value);
  }

  void run(const machine::Instr& instr) {
    const machine::Operand& first = instr.operands[0];
    const machine::Operand& second = instr.operands[1];
    switch (instr.opcode) {
      case machine::kSwap: return std::swap(registers.at(first.value), registers.at(second.value));
      case machine::kSpill: slots.at(instr.offset) = registers.at(first.value); return;
      case machine::kReload: registers.at(first.value) = slots.at(instr.offset); return;
      default: registers.at(first.value) = second.is_immediate() ? second.value : registers.at(second.value);
    }
  }
};

TEST(ParallelMove, GivesEachPlaceTheOldValueOfItsSourceAndChangesNoOther) {
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    Machine actual;
    std::iota(actual.registers.begin(), actual.registers.end(), 100);
    std::iota(actual.slots.begin(), actual.slots.end(), 200);
    Machine expected = actual;
    ParallelMove moves;
    const unsigned kinds = round % 2 == 0 ? 1 : 3;
    for (uint32_t i = 0; i < 2 * kPlaces; ++i) {
      const Place to{i < kPlaces ? Place::kRegister : Place::kSlot, i % kPlaces};
      const Place from{static_cast<Place::Kind>(random() % kinds), static_cast<uint32_t>(random() % kPlaces)};
      if (random() % 4 == 0) continue;
      expected.at(to) = from.kind == Place::kConstant ? from.value : actual.at(from);
      moves.add(to, from);
    }

    std::vector<machine::Instr> instrs;
    uint32_t next_slot = kPlaces;
    moves.sequence(0, random() % kPlaces, true, next_slot, instrs);
    for (const machine::Instr& instr : instrs) actual.run(instr);
    ASSERT_EQ(actual.registers, expected.registers) << "round " << round;
    for (uint32_t slot = 0; slot < kPlaces; ++slot)
      ASSERT_EQ(actual.slots[slot], expected.slots[slot]) << "round " << round;
  }
}

}  // namespace
}  // namespace gcnisel::isel
