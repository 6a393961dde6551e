#include "target/amdgpu/sim/core/compute_unit.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "target/amdgpu/isa/encoder.h"
#include "target/amdgpu/isa/legality.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Instr;
using machine::Operand;

// Long enough that a wave gets well ahead of the others, and so a missing barrier shows.
constexpr unsigned kSliceInstructions = 251;

// The IndexModeBits of the operands that m0 is added to.
unsigned indexed_operands(const Step& step, const Wave& wave) {
  unsigned opcode = step.instr.opcode;
  if (step.is_relative_move) {
    bool reads = opcode == op::v_movrels_b32 || opcode == op::s_movrels_b32 || opcode == op::s_movrels_b64;
    return reads ? kIndexSource0 : kIndexResult;
  }
  return wave.scalar(kM0) >> 12 & 15;
}

// One number if all the active lanes agree, else each lane's, with a dot for an inactive one.
std::string describe_lanes(const Lanes& lanes, uint64_t exec) {
  bool is_uniform = exec != 0;
  for (unsigned lane : LanesOf{exec}) is_uniform &= lanes[lane] == lanes[*LanesOf{exec}];
  if (is_uniform) return absl::StrFormat("%08x", lanes[*LanesOf{exec}]);
  std::string text;
  for (unsigned lane = 0; lane < static_cast<unsigned>(std::bit_width(exec)); ++lane) {
    absl::StrAppend(&text, lane == 0 ? "" : " ", exec >> lane & 1 ? absl::StrFormat("%x", lanes[lane]) : ".");
  }
  return "[" + text + "]";
}

}  // namespace

ComputeUnit::ComputeUnit(const CodeObject& object, const Kernel& kernel, GlobalMemory& memory,
                         Approximation approximation, uint64_t max_instructions,
                         std::function<void(std::string_view)> trace)
    : object_(object),
      kernel_(kernel),
      gpu_(kernel.gpu),
      memory_(memory),
      approximation_(approximation),
      max_instructions_(max_instructions),
      trace_(std::move(trace)),
      decoder_(kernel.gpu),
      limits_(kernel.descriptor, kernel.gpu),
      model_(kernel.gpu) {
  for (const Segment& segment : object.segments) {
    if (segment.executable && segment.contains(kernel.entry(), 4)) code_ = segment;
  }
  steps_.resize(code_.size / 4);
}

absl::Status ComputeUnit::run(Group& group) {
  monitors_.assign(group.waves.size(), Monitor{CounterCheck(gpu_), WaitStateCheck(gpu_), ForwardingCheck(gpu_)});
  coherence_.start_group(group.waves.size(), gpu_.has_tg_split && kernel_.descriptor.splits_groups());
  auto count = [&](Wave::State state) { return std::ranges::count(group.waves, state, &Wave::state); };
  while (count(Wave::State::Ended) != std::ssize(group.waves)) {
    // As on hardware, a barrier doesn't wait for waves that have ended.
    if (count(Wave::State::Running) == 0) {
      for (Wave& wave : group.waves) {
        if (wave.state == Wave::State::AtBarrier) wave.state = Wave::State::Running;
      }
    }
    for (Wave& wave : group.waves) {
      if (absl::Status status = run_slice(group, wave); !status.ok()) return status;
    }
  }
  return absl::OkStatus();
}

std::vector<uint16_t> ComputeUnit::executed_opcodes() const {
  std::vector<bool> is_listed(op::kNumOpcodes);
  std::vector<uint16_t> opcodes;
  for (const std::unique_ptr<Step>& step : steps_) {
    for (const Step* each = step.get(); each != nullptr; each = each->second.get()) {
      if (!is_listed[each->instr.opcode]) opcodes.push_back(each->instr.opcode);
      is_listed[each->instr.opcode] = true;
    }
  }
  return opcodes;
}

absl::Status ComputeUnit::run_slice(Group& group, Wave& wave) {
  if (wave.state == Wave::State::Running && !is_code(wave.pc))
    return report(group, wave, wave.pc, nullptr, "the entry point is not in the code");
  for (unsigned i = 0; i < kSliceInstructions && wave.state == Wave::State::Running; ++i) {
    const uint64_t pc = wave.pc;
    std::unique_ptr<Step>& step = steps_[(pc - code_.address) / 4];
    if (step == nullptr) {
      if (Fault fault = decode(pc, step)) return report(group, wave, pc, step.get(), *fault);
    }
    if (++instructions_ > max_instructions_) {
      auto waiting = std::ranges::count(group.waves, Wave::State::AtBarrier, &Wave::state);
      return report(group, wave, pc, step.get(),
                    absl::StrCat("the launch is still running after ", max_instructions_, " instructions",
                                 waiting != 0 ? ", and other waves wait for this one at a barrier" : ""));
    }
    wave.pc += uint64_t{4} * step->words;
    bool is_indexed = step->is_relative_move || (wave.mode().indexes_vgprs() && step->is(Unit::Valu));
    if (Fault fault = is_indexed                ? run_indexed(*step, group, wave)
                      : step->second != nullptr ? run_pair(*step, group, wave)
                                                : run_step(*step, group, wave)) {
      return report(group, wave, pc, step.get(), *fault);
    }
    if (trace_) trace(*step, group, wave, pc);
    if (!is_code(wave.pc) && wave.state != Wave::State::Ended)
      return report(group, wave, pc, step.get(), "control leaves the code");
  }
  return absl::OkStatus();
}

Fault ComputeUnit::decode(uint64_t pc, std::unique_ptr<Step>& step) {
  std::array<uint32_t, EncodedInstr::kMaxWords> words{};
  size_t count = std::min<uint64_t>(words.size(), (code_.address + code_.size - pc) / 4);
  std::memcpy(words.data(), &object_.image[pc], 4 * count);
  std::optional<DecodedInstr> decoded = decoder_.decode(std::span(words).first(count));
  if (!decoded) return absl::StrFormat("unknown instruction %08x %08x", words[0], words[1]);
  step = std::make_unique<Step>(*decoded, gpu_);
  if (decoded->is_first_of_pair) {
    step->second = std::make_unique<Step>(decoder_.decode_second(words).value_or(*decoded), gpu_);
    step->second->is_second_of_pair = true;
    step->second->cost.issue = 0;
    if (std::string_view fault = find_pair_fault(step->instr, step->second->instr, gpu_); !fault.empty())
      return std::string(fault);
    if (Fault fault = limits_.admit(step->second->instr)) return fault;
  }
  if (std::string_view fault = find_operand_fault(step->instr, gpu_); !fault.empty()) return std::string(fault);
  return limits_.admit(step->instr);
}

// Both read their sources before either writes.
Fault ComputeUnit::run_pair(const Step& first, Group& group, Wave& wave) {
  Lanes& result = *wave.lanes(first.instr.result());
  Lanes held = result;
  if (Fault fault = run_step(first, group, wave)) return fault;
  std::swap(result, held);
  Fault fault = run_step(*first.second, group, wave);
  result = held;
  return fault;
}

// Runs the instruction that the index makes of this one.
Fault ComputeUnit::run_indexed(const Step& step, Group& group, Wave& wave) {
  unsigned operands = indexed_operands(step, wave);

  uint64_t index = wave.scalar(kM0) & (step.is_relative_move ? UINT32_MAX : 0xff);
  DecodedInstr moved = step;
  Instr& instr = moved.instr;
  for (unsigned i = 0; i < instr.num_operands; ++i) {
    Operand& operand = instr.operands[i];
    unsigned bit = i < instr.num_results ? unsigned{kIndexResult} : kIndexSource0 << (i - instr.num_results);
    if (!(operands & bit) || !operand.is_register(step.is(Unit::Valu) ? kVector : kScalar)) continue;
    if (operand.value + index + operand.words >
        (operand.bank == kScalar ? gpu_.addressable_sgprs : gpu_.addressable_vgprs)) {
      return absl::StrCat("the register index ", index, " is out of range");
    }
    operand.value += index;
  }
  if (Fault fault = limits_.admit(instr)) return fault;
  return run_step(Step(moved, gpu_), group, wave);
}

Fault ComputeUnit::run_step(const Step& step, Group& group, Wave& wave) {
  Monitor& monitor = monitors_[wave.index];
  if (Fault fault = monitor.counters.check(step)) return fault;
  if (Fault fault = monitor.wait_states.check_and_record(step)) return fault;
  if (Fault fault = monitor.forwarding.check_and_record(step)) return fault;
  if (Fault fault = coherence_.check(wave.index, step)) return fault;
  model_.issue(step, monitor.clock);
  const uint64_t next = wave.pc;
  Fault fault = execute(step, group, wave, monitor);
  if (wave.pc != next) model_.take_branch(monitor.clock);
  if (step.facts->has(kWaitsOnCounters)) {
    model_.stall_until(monitor.counters.wait(Waitcnt::of(step.instr, gpu_)), monitor.clock);
    if (!monitor.counters.has_scalar_loads()) coherence_.finish_scalar_loads(wave.index);
  }
  return fault;
}

Fault ComputeUnit::execute(const Step& step, Group& group, Wave& wave, Monitor& monitor) {
  if (step.is(Unit::Valu) || step.lane_routine != nullptr) return run_vector(step, wave, gpu_, approximation_);
  if (step.is(Unit::Salu) || step.is(Unit::Control)) return run_scalar(step, wave, gpu_);
  if (step.is(Unit::Smem) && step.facts->access_bytes == 0 && step.instr.num_results != 0)  // A clock, or an answer.
    wave.set_scalar(step.instr.result(), monitor.clock.now);
  Reached reached;
  if (Fault fault =
          run_memory(step, wave, {gpu_, memory_, group.lds, coherence_, monitor.counters.pending_fills()}, reached))
    return fault;
  model_.serialize(reached.most_at_one_address, monitor.clock);
  return monitor.counters.issue(step, reached, monitor.clock.now);
}

std::string ComputeUnit::locate(uint64_t pc) const {
  for (const FunctionSymbol& function : object_.functions) {
    if (function.address != kernel_.entry() && pc - function.address < function.size) {
      return absl::StrFormat("%s, in %s+0x%x", kernel_.name, function.name, pc - function.address);
    }
  }
  return absl::StrFormat("%s+0x%x", kernel_.name, pc - kernel_.entry());
}

absl::Status ComputeUnit::report(const Group& group, const Wave& wave, uint64_t pc, const Step* step,
                                 const std::string& fault) const {
  std::string instruction = step != nullptr ? step->text(gpu_) + "; " : "";
  const std::string line = object_.lines.describe(pc);
  return absl::AbortedError(absl::StrFormat("%s: %s (%sgroup %d, wave %d%s)", locate(pc), fault, instruction,
                                            group.index, wave.index, line.empty() ? "" : "; " + line));
}

void ComputeUnit::trace(const Step& step, const Group& group, Wave& wave, uint64_t pc) const {
  std::string line = absl::StrFormat("%d.%d %s: %s", group.index, wave.index, locate(pc), step.text(gpu_));
  const char* separator = " ; ";
  for (const Touch& write : step.writes) {
    std::string value = write.bank() == kScalar ? absl::StrFormat("%08x", wave.scalar(write.operand()))
                                                : describe_lanes(*wave.lanes(write.operand()), wave.exec());
    absl::StrAppend(&line, std::exchange(separator, " "), write.name(), "=", value);
  }
  if (info(step.instr.opcode).implicit_writes & kSccBit) absl::StrAppend(&line, separator, "scc=", wave.scalar(kScc));
  trace_(line);
}

}  // namespace gcnisel::amdgpu::sim
