#include "target/amdgpu/sim/dispatch.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "target/amdgpu/sim/checks/register_limits.h"
#include "target/amdgpu/sim/printf_buffer.h"

namespace gcnisel::amdgpu::sim {
namespace {

using Descriptor = KernelDescriptor;

constexpr uint64_t kScratchAddress = 0x7ff0'ffff'c000;  // Near a carry, like the buffers.
constexpr uint32_t kScratchOffset = 0x10000;            // The same place, as gfx7 and gfx8 name it to flat_scratch.
constexpr size_t kNoiseWords = 4096;

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

void put(Bytes& bytes, size_t offset, size_t size, uint64_t value) {
  for (size_t i = 0; i < size; ++i) bytes[offset + i] = i < sizeof value ? static_cast<uint8_t>(value >> 8 * i) : 0;
}

unsigned enabled_user_sgprs(const Descriptor& descriptor) {
  static constexpr unsigned kWords[] = {4, 2, 2, 2, 2, 2, 1};
  unsigned count = descriptor.preloaded_words();
  for (unsigned i = 0; i < std::size(kWords); ++i) count += (descriptor.properties >> i & 1) * kWords[i];
  return count;
}

Bytes make_queue() {
  Bytes queue(256);
  put(queue, 0x40, 4, kSharedAperture);
  put(queue, 0x44, 4, kPrivateAperture);
  return queue;
}

}  // namespace

LdsLayout lay_out_lds(const Kernel& kernel, const Launch& launch) {
  LdsLayout layout{{}, uint64_t{kernel.descriptor.lds_bytes} + launch.dynamic_lds_bytes};
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.is_hidden()) continue;
    const Argument& argument = launch.arguments[layout.addresses.size()];
    bool is_local = argument.kind == Argument::Kind::Local;
    if (is_local) layout.bytes = align_up(layout.bytes, parameter.pointee_alignment);
    layout.addresses.push_back(layout.bytes);
    if (is_local) layout.bytes += argument.size;
  }
  return layout;
}

std::string find_descriptor_fault(const Descriptor& descriptor, const Subtarget& gpu) {
  constexpr unsigned kMaxUserSgprs = 16;
  if (descriptor.user_sgprs() < enabled_user_sgprs(descriptor) || descriptor.user_sgprs() > kMaxUserSgprs) {
    return absl::StrCat("the descriptor counts ", descriptor.user_sgprs(), " user SGPRs and enables ",
                        enabled_user_sgprs(descriptor));
  }
  if (descriptor.scratch_bytes != 0 && !descriptor.enables_scratch())
    return "the descriptor has a scratch size but scratch is off";
  if (descriptor.scratch_bytes > kMaxScratchBytes)
    return absl::StrCat("a work-item may have ", kMaxScratchBytes, " bytes of scratch");
  if (gpu.flat_scratch_setup == FlatScratchSetup::Architected &&
      (descriptor.properties & (Descriptor::kScratchDescriptor | Descriptor::kFlatScratchInit))) {
    return "the descriptor asks for scratch set-up registers, which this GPU lacks";
  }
  if (descriptor.preloaded_words() != 0 && !gpu.has_kernarg_preload) return "this GPU cannot preload arguments";
  if (descriptor.item_id_dimensions() > 3) return "the descriptor asks for four work-item ids";
  if (descriptor.wave_size() != gpu.wave_size())
    return absl::StrCat("the descriptor asks for ", descriptor.wave_size(), "-lane waves");
  if (gpu.fixed_sgpr_count != 0 && descriptor.sgprs() != gpu.fixed_sgpr_count) {
    return absl::StrCat("a kernel for this GPU must declare exactly ", gpu.fixed_sgpr_count, " SGPRs");
  }
  return "";
}

Dispatch::Dispatch(const CodeObject& object, const Kernel& kernel, const Launch& launch)
    : gpu_(kernel.gpu),
      kernel_(kernel),
      launch_(launch),
      printf_formats_(object.printf_formats),
      lds_(lay_out_lds(kernel, launch)),
      memory_(object),
      noise_(kNoiseWords) {
  for (uint32_t& word : noise_) word = static_cast<uint32_t>(random_() << 16 ^ random_());
  for (unsigned i = 0; i < 3; ++i) groups_[i] = (launch.grid[i] - 1) / launch.group[i] + 1;
  queue_address_ = memory_.add("the queue", make_queue(), false);
  if (!printf_formats_.empty()) printf_address_ = memory_.add("the printf buffer", make_printf_buffer(), true);
  add_buffers();
  arguments_ = make_arguments();
  arguments_address_ = memory_.add("the kernel's arguments", arguments_, false);
  packet_address_ = memory_.add("the dispatch packet", make_packet(), false);
}

std::optional<uint64_t> Dispatch::hidden_value(std::string_view kind) const {
  for (unsigned i = 0; i < 3; ++i) {
    auto is = [&](const char* name) { return kind == std::string("hidden_") + name + '_' + "xyz"[i]; };
    if (is("block_count")) return launch_.grid[i] / launch_.group[i];
    if (is("group_size")) return launch_.group[i];
    if (is("remainder")) return launch_.grid[i] % launch_.group[i];
    if (is("global_offset")) return launch_.offset[i];
  }
  if (kind == "hidden_grid_dims") return launch_.dimensions;
  if (kind == "hidden_dynamic_lds_size") return lds_.bytes - kernel_.descriptor.lds_bytes;
  if (kind == "hidden_private_base") return kPrivateAperture;
  if (kind == "hidden_shared_base") return kSharedAperture;
  if (kind == "hidden_queue_ptr") return queue_address_;
  if (kind == "hidden_printf_buffer") return printf_address_;
  return std::nullopt;
}

void Dispatch::add_buffers() {
  for (const Argument& argument : launch_.arguments) {
    const size_t index = buffer_addresses_.size();
    uint64_t& address = buffer_addresses_.emplace_back();
    if (argument.kind != Argument::Kind::Buffer) continue;
    Bytes contents = argument.bytes;
    contents.resize(std::max<size_t>(contents.size(), argument.size));
    address = memory_.add(absl::StrCat("argument ", index), std::move(contents), true, argument.skew);
    memory_.nearest(address)->is_remote = argument.is_remote;
  }
}

uint64_t Dispatch::address_of(size_t index, const Parameter& parameter) const {
  const Argument& argument = launch_.arguments[index];
  if (argument.kind == Argument::Kind::Inside) return buffer_addresses_[argument.owner] + argument.size;
  if (argument.kind == Argument::Kind::Local) return lds_.addresses[index];
  const bool is_null_in_lds = argument.kind == Argument::Kind::Null && parameter.size == 4;
  return is_null_in_lds ? UINT32_MAX : buffer_addresses_[index];
}

// What the metadata doesn't list stays noise. A runtime rounds the size up to the segment's alignment of 16.
Bytes Dispatch::make_arguments() {
  Bytes bytes(align_up(kernel_.argument_bytes, 16));
  fill_with_noise(bytes.data(), bytes.size());
  size_t index = 0;
  for (const Parameter& parameter : kernel_.parameters) {
    if (parameter.is_hidden()) {
      put(bytes, parameter.offset, parameter.size, hidden_value(parameter.kind).value_or(0));
      continue;
    }
    const Argument& argument = launch_.arguments[index];
    put(bytes, parameter.offset, parameter.size, address_of(index++, parameter));
    if (argument.kind == Argument::Kind::Value) std::ranges::copy(argument.bytes, bytes.data() + parameter.offset);
  }
  return bytes;
}

uint32_t Dispatch::scratch_bytes() const {
  const Descriptor& descriptor = kernel_.descriptor;
  return descriptor.scratch_bytes + (descriptor.uses_dynamic_stack() ? launch_.dynamic_stack_bytes : 0);
}

Bytes Dispatch::make_packet() const {
  constexpr unsigned kKernelDispatch = 2;
  Bytes packet(64);
  put(packet, 0, 2, kKernelDispatch);
  put(packet, 2, 2, launch_.dimensions);
  for (unsigned i = 0; i < 3; ++i) {
    put(packet, 4 + 2 * i, 2, launch_.group[i]);
    put(packet, 12 + 4 * i, 4, launch_.grid[i]);
  }
  put(packet, 24, 4, scratch_bytes());
  put(packet, 28, 4, lds_.bytes);
  put(packet, 32, 8, CodeObject::kLoadAddress + kernel_.descriptor_address);
  put(packet, 40, 8, arguments_address_);
  return packet;
}

unsigned Dispatch::occupancy() const {
  const Descriptor& descriptor = kernel_.descriptor;
  unsigned group_size = launch_.group[0] * launch_.group[1] * launch_.group[2];
  return std::min({gpu_.waves_with_vgprs(descriptor.vgpr_granules() * gpu_.declared_vgpr_granule()),
                   gpu_.waves_with_sgprs(descriptor.sgprs()), gpu_.waves_with_groups(group_size, lds_.bytes)});
}

void Dispatch::fill_with_noise(void* data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    size_t start = random_() % (kNoiseWords / 2);
    size_t size = std::min(bytes - done, (kNoiseWords - start) * sizeof noise_[0]);
    std::memcpy(static_cast<uint8_t*>(data) + done, &noise_[start], size);
    done += size;
  }
}

void Dispatch::set_up_sgprs(Wave& wave, const Triple& group_id, unsigned num_waves) const {
  const Descriptor& descriptor = kernel_.descriptor;
  unsigned next = 0;
  auto push = [&](bool enabled, unsigned words, uint64_t value) {
    if (enabled) wave.set_scalar(sgpr(next, words), value);
    next += enabled ? words : 0;
  };
  auto has = [&](Descriptor::UserSgprs input) { return (descriptor.properties & input) != 0; };

  uint32_t lane_bytes = align_up(scratch_bytes(), 16);
  uint32_t wave_offset = (wave.index + 1) * std::max(lane_bytes, 16u) * gpu_.wave_size();
  bool by_offset = gpu_.flat_scratch_setup == FlatScratchSetup::SizeAndOffset;
  bool is_architected = gpu_.flat_scratch_setup == FlatScratchSetup::Architected;
  wave.scratch_address = kScratchAddress + wave_offset;
  wave.flat_scratch =
      by_offset ? uint64_t{(kScratchOffset + wave_offset) >> 8} << 32 | lane_bytes : wave.scratch_address;
  wave.hidden_flat_scratch = is_architected ? wave.flat_scratch : 0;
  if (is_architected && !gpu_.has_null_register) wave.set_scalar(kFlatScratch, wave.flat_scratch);

  push(has(Descriptor::kScratchDescriptor), 2, kScratchAddress | BufferResource::kSwizzled);
  push(has(Descriptor::kScratchDescriptor), 2, uint64_t{BufferResource::kScratchControls} << 32 | UINT32_MAX);
  push(has(Descriptor::kDispatchPointer), 2, packet_address_);
  push(has(Descriptor::kQueuePointer), 2, queue_address_);
  push(has(Descriptor::kArgumentPointer), 2, arguments_address_);
  push(has(Descriptor::kDispatchId), 2, 0);
  push(has(Descriptor::kFlatScratchInit), 2, by_offset ? uint64_t{lane_bytes} << 32 | kScratchOffset : kScratchAddress);
  push(has(Descriptor::kScratchSize), 1, lane_bytes);
  for (unsigned i = 0; launch_.preloads_arguments && i < descriptor.preloaded_words(); ++i, ++next) {
    size_t offset = size_t{4} * (descriptor.first_preloaded_word() + i);
    if (offset < arguments_.size()) std::memcpy(&wave.sgprs[next], &arguments_[offset], 4);
  }
  next = descriptor.user_sgprs();
  if (gpu_.has_architected_group_ids) {
    wave.set_scalar(kGroupIdX, group_id[0]);
    wave.set_scalar(kGroupIdsYZ, group_id[1] | group_id[2] << 16);
    wave.set_scalar(kWaveIds, wave.index << 25);
  } else {
    for (unsigned i = 0; i < 3; ++i) push(descriptor.enables_group_id(i), 1, group_id[i]);
  }
  push(descriptor.enables_group_info(), 1, uint32_t{wave.index == 0} << 31 | num_waves);
  push(descriptor.enables_scratch() && !is_architected, 1, wave_offset);

  wave.set_scalar(kM0, 0);  // Noise would let most LDS accesses through.
  wave.set_scalar(kSharedBase, uint64_t{kSharedAperture} << 32);
  wave.set_scalar(kPrivateBase, uint64_t{kPrivateAperture} << 32);
  wave.sgprs[kScc.value] &= 1;
  wave.sgprs[kNull.value] = 0;
  wave.set_scalar(kMode, descriptor.mode() | (gpu_.has_ieee_mode ? 0 : Mode::kClampsNanBit));
}

void Dispatch::set_up_item_ids(Wave& wave, const Triple& size) const {
  constexpr unsigned kPackedIdBits = 10;
  unsigned lanes = std::min(size[0] * size[1] * size[2] - wave.index * gpu_.wave_size(), gpu_.wave_size());
  wave.set_scalar(wave.mask.exec, ~uint64_t{0} >> (kMaxLanes - lanes));
  for (unsigned lane = 0; lane < lanes; ++lane) {
    unsigned rest = wave.index * gpu_.wave_size() + lane;
    wave.vgprs[0][lane] = 0;
    for (unsigned i = 0; i < kernel_.descriptor.item_id_dimensions(); rest /= size[i++]) {
      if (gpu_.has_packed_item_ids) {
        wave.vgprs[0][lane] |= rest % size[i] << kPackedIdBits * i;
      } else {
        wave.vgprs[i][lane] = rest % size[i];
      }
    }
  }
}

void Dispatch::start_group(uint64_t index, Group& group) {
  constexpr unsigned kPreloadHeaderBytes = 256;
  const Descriptor& descriptor = kernel_.descriptor;
  const RegisterLimits limits(descriptor, gpu_);
  Triple id{}, size{};
  group.index = index;
  for (unsigned i = 0; i < 3; index /= groups_[i++]) {
    id[i] = index % groups_[i];
    size[i] = std::min(launch_.group[i], launch_.grid[i] - id[i] * launch_.group[i]);
  }
  auto renew = [&](auto& storage, size_t count) {
    storage.resize(count);
    fill_with_noise(storage.data(), count * sizeof storage[0]);
  };
  renew(group.lds, lds_.bytes);
  group.waves.resize((size[0] * size[1] * size[2] + gpu_.wave_size() - 1) / gpu_.wave_size());
  for (unsigned i = 0; i < group.waves.size(); ++i) {
    Wave& wave = group.waves[i];
    wave.index = i;
    wave.mask = gpu_.mask;
    wave.state = Wave::State::Running;
    wave.has_signalled = false;
    wave.pc =
        kernel_.entry() + (launch_.preloads_arguments && descriptor.preloaded_words() != 0 ? kPreloadHeaderBytes : 0);
    wave.lane_scratch_bytes = scratch_bytes();
    wave.queue_address = queue_address_;
    renew(wave.vgprs, limits.vgprs());
    renew(wave.agprs, limits.agprs());
    renew(wave.scratch, size_t{scratch_bytes()} * gpu_.wave_size());
    fill_with_noise(wave.sgprs.data(), sizeof wave.sgprs);
    set_up_sgprs(wave, id, group.waves.size());
    set_up_item_ids(wave, size);
  }
}

std::vector<std::optional<Bytes>> Dispatch::take_buffers() {
  std::vector<std::optional<Bytes>> buffers;
  for (uint64_t address : buffer_addresses_)
    buffers.push_back(address != 0 ? std::optional(memory_.take(address)) : std::nullopt);
  return buffers;
}

std::string Dispatch::take_printed() {
  return printf_address_ == 0 ? "" : read_printf_buffer(memory_.take(printf_address_), printf_formats_);
}

}  // namespace gcnisel::amdgpu::sim
