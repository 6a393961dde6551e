#include "isel/allocate/parallel_move.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace gcnisel::isel {

using namespace machine;

Instr make_move(Bank bank, Place to, Place from) {
  const Operand result = Operand::physical(bank, to.value);
  const Operand source =
      from.kind == Place::kConstant ? Operand::immediate(from.value) : Operand::physical(bank, from.value);
  if (to.kind != Place::kSlot && from.kind != Place::kSlot) return make_instr(kCopy, {result}, {source});
  Instr instr = to.kind == Place::kSlot ? make_instr(kSpill, {}, {source}) : make_instr(kReload, {result}, {});
  instr.offset = static_cast<int32_t>(to.kind == Place::kSlot ? to.value : from.value);
  return instr;
}

// Slots are written first, while the registers still have their old values, and read last.
void ParallelMove::sequence(Bank bank, Register scratch, bool is_occupied, uint32_t& next_slot,
                            std::vector<Instr>& out) {
  if (std::ranges::any_of(moves_, [](const Move& move) { return move.to.kind == Place::kSlot; })) {
    fill_slots(bank, scratch, is_occupied, next_slot, out);
  }
  permute_registers(bank, out);
  for (const Move& move : moves_) {
    if (move.to.kind == Place::kRegister && move.from.kind != Place::kRegister)
      out.push_back(make_move(bank, move.to, move.from));
  }
  moves_.clear();
}

void ParallelMove::fill_slots(Bank bank, Register scratch, bool is_occupied, uint32_t& next_slot,
                              std::vector<Instr>& out) {
  const Place through{Place::kRegister, scratch};
  const Place saved{Place::kSlot, next_slot};
  bool is_saved = false;
  const auto copy = [&](Place to, Place from) {
    if (is_occupied && !is_saved) out.push_back(make_move(bank, saved, through));
    is_saved = is_occupied;
    out.push_back(make_move(bank, through, from));
    out.push_back(make_move(bank, to, through));
  };
  ++next_slot;

  // A slot that is both read and written is read from a copy.
  std::unordered_map<uint32_t, uint32_t> copies;
  for (const Move& move : moves_) {
    if (move.to.kind == Place::kSlot) copies[move.to.value] = move.to.value;
  }
  for (Move& move : moves_) {
    const auto found = move.from.kind == Place::kSlot ? copies.find(move.from.value) : copies.end();
    if (found == copies.end()) continue;
    if (found->second == found->first) {
      found->second = next_slot++;
      copy({Place::kSlot, found->second}, move.from);
    }
    move.from.value = found->second;
  }

  for (const Move& move : moves_) {
    if (move.to.kind == Place::kSlot && move.from.kind != Place::kRegister) copy(move.to, move.from);
  }
  if (is_saved) out.push_back(make_move(bank, through, saved));
  for (const Move& move : moves_) {
    if (move.to.kind == Place::kSlot && move.from.kind == Place::kRegister)
      out.push_back(make_move(bank, move.to, move.from));
  }
}

void ParallelMove::permute_registers(Bank bank, std::vector<Instr>& out) {
  RegisterSet pending;
  std::array<uint8_t, RegisterSet::kSize> source{};
  std::array<uint16_t, RegisterSet::kSize> readers{};
  for (const Move& move : moves_) {
    if (move.to.kind != Place::kRegister || move.from.kind != Place::kRegister) continue;
    pending.insert(move.to.value);
    source[move.to.value] = static_cast<uint8_t>(move.from.value);
    ++readers[move.from.value];
  }
  RegisterSet(pending).for_each([&](Register first) {
    for (Register to = first; pending.contains(to) && readers[to] == 0; to = source[to]) {
      out.push_back(make_move(bank, {Place::kRegister, to}, {Place::kRegister, source[to]}));
      pending.erase(to);
      --readers[source[to]];
    }
  });
  // Only cycles are left. Each swap settles one register, and carries the first one's value on.
  for (Register first = pending.next(); first < RegisterSet::kSize; first = pending.next(first)) {
    Register to = first;
    for (; source[to] != first; to = source[to]) {
      out.push_back(make_instr(kSwap, {Operand::physical(bank, to), Operand::physical(bank, source[to])}, {}));
      pending.erase(to);
    }
    pending.erase(to);
  }
}

}  // namespace gcnisel::isel
