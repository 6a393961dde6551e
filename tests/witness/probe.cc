// Gives the tests of this folder what no command of the project prints.
//
//   probe programs COUNT    Random programs, each after a line "; GPU: NAME".
//   probe distances GPU     Reads one instruction from each line, as words in hex. For each pair of them it prints a
//                           line: their numbers, the wait states that the compiler puts between them, and those that
//                           the simulator asks for. Instructions that the table lacks are left out.
//   probe waits GPU LANES   Reads a sequence of instructions from each line, as words in hex, and prints it with the
//                           waits for the ALUs that the compiler adds, and an empty line after it.

#include <iostream>
#include <map>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "target/amdgpu/isa/decoder.h"
#include "target/amdgpu/isa/printer.h"
#include "target/amdgpu/passes/waits/insert_alu_waits.h"
#include "target/amdgpu/passes/waits/insert_wait_states.h"
#include "target/amdgpu/passes/waits/nops.h"
#include "target/amdgpu/sim/checks/wait_states.h"
#include "tools/random_programs/trial.h"

namespace gcnisel::amdgpu {
namespace {

std::vector<uint32_t> words_of(const std::string& line) {
  std::istringstream stream(line);
  std::vector<uint32_t> words;
  for (uint32_t word = 0; stream >> std::hex >> word;) words.push_back(word);
  return words;
}

unsigned inserted_states(WaitStateInserter& inserter, const DecodedInstr& first, const DecodedInstr& second) {
  machine::Function function;
  std::vector<machine::Instr>& instrs = function.block(function.add_block()).instrs;
  instrs = {first.instr, second.instr};
  inserter.run(function);
  unsigned states = 0;
  for (size_t i = 1; i + 1 < instrs.size(); ++i) states += instrs[i].source(0).value + 1;
  return states;
}

unsigned required_states(const Subtarget& subtarget, const sim::Step& first, const sim::Step& second) {
  const sim::Step nop(DecodedInstr{make_nop(1)}, subtarget);
  sim::WaitStateCheck check(subtarget);
  check.check_and_record(first);
  unsigned states = 0;
  for (; check.check_and_record(second).has_value(); ++states) check.check_and_record(nop);
  return states;
}

void print_distances(Subtarget subtarget) {
  subtarget.xnack = FeatureMode::Off;
  const Decoder decoder(subtarget);
  std::map<int, sim::Step> steps;
  int number = 0;
  for (std::string line; std::getline(std::cin, line); ++number) {
    if (const auto decoded = decoder.decode(words_of(line))) steps.emplace(number, sim::Step(*decoded, subtarget));
  }
  WaitStateInserter inserter(subtarget);
  for (const auto& [i, first] : steps) {
    for (const auto& [j, second] : steps) {
      std::cout << i << ' ' << j << ' ' << inserted_states(inserter, first, second) << ' '
                << required_states(subtarget, first, second) << '\n';
    }
  }
}

void print_with_alu_waits(Subtarget subtarget, unsigned lanes) {
  subtarget.set_wave_size(lanes);
  const Decoder decoder(subtarget);
  AluWaitInserter inserter(subtarget);
  for (std::string line; std::getline(std::cin, line);) {
    machine::Function function;
    std::vector<machine::Instr>& instrs = function.block(function.add_block()).instrs;
    const std::vector<uint32_t> words = words_of(line);
    for (std::span<const uint32_t> rest = words; !rest.empty();) {
      const DecodedInstr decoded = decoder.decode(rest).value();
      instrs.push_back(decoded.instr);
      rest = rest.subspan(decoded.words);
    }
    inserter.run(function, /*is_kernel=*/false);
    std::string text;
    for (const machine::Instr& instr : instrs) {
      print_instr(instr, subtarget, text);
      text += '\n';
    }
    std::cout << text << '\n';
  }
}

void print_programs(uint64_t count) {
  for (uint64_t seed = 1; seed <= count; ++seed) {
    const random_programs::Trial trial = random_programs::draw_trial(seed);
    std::cout << "; GPU: " << trial.options.gpu << '\n' << trial.program.text;
  }
}

}  // namespace
}  // namespace gcnisel::amdgpu

int main(int argc, char** argv) {
  using namespace gcnisel::amdgpu;
  if (argc < 3) return 2;
  if (std::string(argv[1]) == "programs") {
    print_programs(std::stoull(argv[2]));
  } else if (std::string(argv[1]) == "waits" && argc == 4) {
    print_with_alu_waits(find_subtarget(argv[2]).value(), std::stoul(argv[3]));
  } else {
    print_distances(find_subtarget(argv[2]).value());
  }
}
