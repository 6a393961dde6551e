// Loads, stores and atomics. Each takes effect at once; the counters check that the code waited for it.

#include <cstring>
#include <unordered_map>

#include "absl/strings/str_format.h"
#include "target/amdgpu/sim/core/units.h"
#include "target/amdgpu/sim/meanings/elements.h"
#include "target/amdgpu/sim/meanings/float_math.h"

namespace gcnisel::amdgpu::sim {
namespace {

using machine::Instr;
using machine::Operand;

constexpr uint8_t kPadding = 0xa5;  // What a load finds past the end of its memory.

template <typename T>
uint64_t combine_floats(Atomic operation, uint64_t old_bits, uint64_t data_bits) {
  T old = Format<T>::from_bits(old_bits), data = Format<T>::from_bits(data_bits);
  if (operation == Atomic::Add) return Format<T>::bits(old + data);
  return Format<T>::bits(operation == Atomic::Min ? Format<T>::minimum(old, data, true)
                                                  : Format<T>::maximum(old, data, true));
}

uint64_t add_bfloats(uint64_t old, uint64_t data, const Gpu& gpu) {
  const auto value = [&](uint64_t bits) { return element_value(Element::Bf16, bits & 0xffff, gpu); };
  return round_to_element(Element::Bf16, value(old) + value(data), {}, gpu);
}

uint64_t combine(const Row& facts, uint64_t old, uint64_t data, uint64_t expected, const Gpu& gpu) {
  if (facts.atomic_type == OperandType::PackedBF16)
    return add_bfloats(old, data, gpu) | add_bfloats(old >> 16, data >> 16, gpu) << 16;
  if (facts.atomic_type == OperandType::F32) return combine_floats<float>(facts.atomic, old, data);
  if (facts.atomic_type == OperandType::F64) return combine_floats<double>(facts.atomic, old, data);
  if (facts.atomic_type == OperandType::PackedF16) {
    return combine_floats<Half>(facts.atomic, old, data) | combine_floats<Half>(facts.atomic, old >> 16, data >> 16)
                                                               << 16;
  }
  uint64_t sign = is_signed(facts.atomic_type) ? uint64_t{1} << (8 * facts.access_bytes - 1) : 0;
  switch (facts.atomic) {
    case Atomic::None:
    case Atomic::Swap: return data;
    case Atomic::CompareSwap: return old == expected ? data : old;
    case Atomic::Add: return old + data;
    case Atomic::Sub: return old - data;
    case Atomic::ReverseSub: return data - old;
    case Atomic::Min: return std::min(old ^ sign, data ^ sign) ^ sign;
    case Atomic::Max: return std::max(old ^ sign, data ^ sign) ^ sign;
    case Atomic::And: return old & data;
    case Atomic::Or: return old | data;
    case Atomic::Xor: return old ^ data;
    case Atomic::Inc: return old >= data ? 0 : old + 1;
    case Atomic::Dec: return old == 0 || old > data ? data : old - 1;
    case Atomic::SubIfFits: return old >= data ? old - data : old;
    case Atomic::SubToZero: return old >= data ? old - data : 0;
  }
  return old;
}

// Resolves each active lane's address to bytes, and moves the data. The first fault ends it.
class MemoryInstr {
 public:
  MemoryInstr(const Step& step, Wave& wave, const MemorySystem& memory, Reached& reached)
      : step_(step),
        instr_(step.instr),
        facts_(*step.facts),
        wave_(wave),
        memory_(memory),
        gpu_(memory.gpu),
        reached_(reached),
        size_(facts_.access_bytes),
        stores_(step.stores()),
        is_watched_(step.is(Unit::Smem) || memory.coherence.watches(wave.index, step)) {}

  Fault run() {
    if (facts_.form == Form::Smem) {
      load_scalars();
    } else if (facts_.form == Form::Ds) {
      access_lds();
    } else {
      access_vector_memory();
    }
    return std::move(fault_);
  }

 private:
  // Bytes that an access may use. A load may get fewer than it asked for; one that a buffer's size drops gets none.
  using Place = std::span<uint8_t>;

  template <typename... Arguments>
  [[gnu::cold]] Place fail(const absl::FormatSpec<Arguments...>& format, const Arguments&... arguments) {
    if (!fault_) fault_ = absl::StrFormat(format, arguments...);
    return {};
  }

  [[gnu::cold]] std::string subject(unsigned lane) const {
    std::string who = facts_.form == Form::Smem ? "it" : absl::StrFormat("lane %d", lane);
    return absl::StrFormat("%s %s %d bytes", who, stores_ ? "writes" : "reads", size_);
  }

  // Compilers widen a load to its alignment, which cannot fault, so such a load only has to start inside.
  Place within(Place memory, uint64_t offset, uint64_t address, std::string_view name, unsigned lane) {
    last_memory_ = memory.data();
    if (offset < memory.size()) {
      const unsigned size = size_ - bytes_out_of_range_;
      if (size <= memory.size() - offset) return memory.subspan(offset, size);
      if (!stores_ && address % std::bit_ceil(size_) == 0) return memory.subspan(offset);
    }
    return fail("%s at offset %d of %s, which has %d", subject(lane), static_cast<int64_t>(offset), std::string(name),
                memory.size());
  }

  bool is_aligned(uint64_t address, bool any_will_do, unsigned most, unsigned lane) {
    unsigned alignment = facts_.atomic != Atomic::None ? size_ : any_will_do ? 1 : std::min(std::bit_ceil(size_), most);
    if ((address & (alignment - 1)) == 0) return true;
    fail("%s at 0x%x, which must be a multiple of %d", subject(lane), address, alignment);
    return false;
  }

  // PCIe has only three atomic operations, all on integers. Some GPUs do the others in their own cache, which serves
  // unless the host must see them too.
  bool works_on_remote_memory() const {
    if (facts_.atomic == Atomic::None || facts_.atomic == Atomic::Swap || facts_.atomic == Atomic::CompareSwap)
      return true;
    if (facts_.atomic == Atomic::Add && !is_float(facts_.atomic_type)) return true;
    if (gpu_.cache_model == CacheModel::ScopeField) return scope_of(instr_.controls) != CacheScope::System;
    return gpu_.cache_model == CacheModel::ScopeBits && (instr_.controls & kSc1) == 0;
  }

  Place in_global(uint64_t address, unsigned lane) {
    reached_.vector_memory = true;
    bool is_scalar = facts_.form == Form::Smem;
    GlobalMemory::Region* region = memory_.global.nearest(address);
    if (region == nullptr) return fail("%s at 0x%x, where there is no buffer", subject(lane), address);
    if (!is_aligned(address, gpu_.has_unaligned_global_access && !is_scalar, 4, lane)) return {};
    if (stores_ && !region->writable) return fail("%s to %s, which is read-only", subject(lane), region->name);
    if (region->is_remote && !works_on_remote_memory())
      return fail("PCIe cannot carry this atomic to %s", region->name);
    if (is_watched_ && region->writable && !fault_) fault_ = memory_.coherence.access(wave_.index, step_, address);
    if (stores_ && region->scalar_cache.empty()) region->scalar_cache = region->bytes;
    bool is_cached = is_scalar && !region->scalar_cache.empty() && !(instr_.controls & kGlc);
    return within(is_cached ? region->scalar_cache : region->bytes, address - region->address, address, region->name,
                  lane);
  }

  Place in_lds(uint32_t address, unsigned lane) {
    reached_.lds = true;
    for (const LdsFill& fill : memory_.pending_fills) {
      if (address < fill.end && fill.begin < address + size_)
        return fail("%s at LDS address %d before the load that fills it has been waited for", subject(lane), address);
    }
    if (!is_aligned(address, gpu_.has_unaligned_ds_access, facts_.form == Form::Ds ? 16 : 4, lane)) return {};
    return within(memory_.lds, address, address, "the LDS", lane);
  }

  Place in_scratch(uint32_t address, unsigned lane) {
    reached_.vector_memory = reached_.scratch = true;
    if (!is_aligned(address, gpu_.has_unaligned_scratch_access, 4, lane)) return {};
    Place own = Place(wave_.scratch).subspan(size_t{lane} * wave_.lane_scratch_bytes, wave_.lane_scratch_bytes);
    return within(own, address, address, "its scratch", lane);
  }

  Place through_flat_scratch(uint32_t address, unsigned lane) {
    if ((gpu_.has_null_register ? wave_.hidden_flat_scratch : wave_.scalar(kFlatScratch)) != wave_.flat_scratch)
      return fail("flat_scratch is not set up for this wave");
    if (facts_.atomic != Atomic::None && size_ == 8) return fail("a 64-bit flat atomic cannot reach private memory");
    if (size_ > 4 && gpu_.flat_reaches_scratch_by_words)
      return fail("on this GPU a flat instruction can move only one dword of private memory");
    return in_scratch(address, lane);
  }

  uint64_t lane_value(const Operand& operand, unsigned lane) {
    if (operand.is_none()) return 0;
    const Lanes* registers = wave_.lanes(operand);
    return operand.words == 1 ? registers[0][lane] : uint64_t{registers[1][lane]} << 32 | registers[0][lane];
  }

  std::array<uint32_t, 4> read(Place place) const {
    std::array<uint32_t, 4> words{};
    if (!place.empty()) {
      if (place.size() < size_) std::memset(words.data(), kPadding, size_ - bytes_out_of_range_);
      std::memcpy(words.data(), place.data(), place.size());
    }
    return words;
  }

  void load_to_lds(Place place, unsigned lane) {
    const unsigned slot = lds_slot_bytes(instr_.opcode), size = std::max(size_, 4u);
    const uint64_t address = wave_.scalar(kM0) + instr_.offset + uint64_t{lane} * slot;
    if (address % 4 != 0 || address + size > memory_.lds.size()) {
      fail("lane %d loads to LDS address %d, which is misaligned or beyond its %d bytes", lane, address,
           memory_.lds.size());
      return;
    }
    std::memcpy(&memory_.lds[address], read(place).data(), size);
    if (reached_.fill.end == 0) reached_.fill.begin = static_cast<uint32_t>(address);
    reached_.fill.end = static_cast<uint32_t>(address + size);
  }

  void load(Place place, const Operand& result, unsigned lane) {
    Lanes* registers = wave_.lanes(result);
    std::array<uint32_t, 4> words = read(place);
    if (facts_.has(kSignExtends)) words[0] = Bits<MachineIntegers>::sign_extend(words[0], 8 * size_);
    if (facts_.has(kLowHalf | kHighHalf)) {
      uint32_t old = gpu_.d16_loads_keep_other_half() ? registers[0][lane] : 0;
      words[0] = facts_.has(kHighHalf) ? words[0] << 16 | (old & 0xffff) : (words[0] & 0xffff) | (old & 0xffff0000);
    }
    for (unsigned i = 0; i < result.words; ++i) registers[i][lane] = words[i];
  }

  void store(Place place, const Operand& data, unsigned lane) {
    std::array<uint32_t, 4> words{};
    for (unsigned i = 0; i < data.words; ++i) words[i] = wave_.lanes(data)[i][lane];
    if (facts_.has(kHighHalf)) words[0] >>= 16;
    if (!place.empty()) std::memcpy(place.data(), words.data(), place.size());
  }

  void update_atomically(Place place, const Operand& data, const Operand& expected, unsigned lane) {
    uint64_t old = 0;
    if (!place.empty()) {
      std::memcpy(&old, place.data(), size_);
      uint64_t updated = combine(facts_, old, lane_value(data, lane), lane_value(expected, lane), gpu_);
      std::memcpy(place.data(), &updated, size_);
    }
    if (instr_.num_results == 0) return;
    for (unsigned i = 0; i < size_ / 4; ++i)
      wave_.lanes(instr_.result())[i][lane] = static_cast<uint32_t>(old >> 32 * i);
  }

  void load_scalars() {
    uint64_t offset = instr_.offset + (instr_.source(1).is_none() ? 0 : wave_.scalar(instr_.source(1)));
    uint64_t base = wave_.scalar(instr_.source(0).part(0, 2));
    if (facts_.has(kBufferResource)) {
      BufferResource resource = wave_.resource(instr_.source(0));
      if (offset + size_ > resource.size) fail("it reads past the buffer resource's %d bytes", resource.size);
      base = resource.base();
    }
    const bool loses_address = instr_.result().overlaps(instr_.source(0)) || instr_.result().overlaps(instr_.source(1));
    if (loses_address && may_be_on(gpu_.xnack) && (base + offset) % size_ != 0)
      fail("with xnack, a scalar load that is not aligned to its size must not overwrite its address");
    Place place = in_global(base + offset, 0);
    if (fault_) return;
    uint32_t* registers = &wave_.sgprs[instr_.result().value];
    std::memset(registers, kPadding, size_);
    std::memcpy(registers, place.data(), place.size());
    if (size_ < 4) {
      using B = Bits<MachineIntegers>;
      *registers =
          facts_.has(kSignExtends) ? B::sign_extend(*registers, 8 * size_) : B::zero_extend(*registers, 8 * size_);
    }
  }

  Place by_ds_address(uint32_t base, uint32_t offset, unsigned lane) {
    if (gpu_.ds_offset_needs_nonnegative_base && offset != 0 && static_cast<int32_t>(base) < 0) {
      return fail("lane %d adds an offset to a negative LDS address, which this GPU gets wrong", lane);
    }
    uint32_t address = base + offset;
    Place place = in_lds(address, lane);
    if (gpu_.ds_needs_m0 && address + place.size() > wave_.scalar(kM0)) {
      return fail("%s at LDS address %d, beyond the limit of %d in m0", subject(lane), address, wave_.scalar(kM0));
    }
    return place;
  }

  void read_addresses(const Operand& operand) {
    static constexpr Lanes kZeros{};
    const Lanes& low = operand.words >= 1 ? wave_.lanes(operand)[0] : kZeros;
    const Lanes& high = operand.words == 2 ? wave_.lanes(operand)[1] : kZeros;
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) addresses_[lane] = uint64_t{high[lane]} << 32 | low[lane];
  }

  // The usual case, made fast: if the lowest and the highest address reach whole words of one memory, and the rest
  // are aligned as they are, then all are in order. Else it changes nothing and returns false.
  bool move_all_lanes(const Operand& data, auto resolve) {
    const uint64_t exec = wave_.exec();
    if (exec == 0 || size_ < 4 || facts_.atomic != Atomic::None || is_watched_) return false;
    if (facts_.has(kLoadsToLds) || is_indexed()) return false;
    uint64_t lowest = UINT64_MAX, highest = 0, differing_bits = 0;
    for (unsigned lane : LanesOf{exec}) {
      lowest = std::min(lowest, addresses_[lane]);
      highest = std::max(highest, addresses_[lane]);
      differing_bits |= addresses_[lane] ^ addresses_[*LanesOf{exec}];
    }
    if (differing_bits % std::bit_ceil(size_) != 0 || highest - lowest > kMaxBufferBytes) return false;
    Place first = resolve(lowest, 0);
    const uint8_t* first_memory = last_memory_;
    Place last = resolve(highest, 0);
    bool is_plain =
        !std::exchange(fault_, {}) && first.size() == size_ && last.size() == size_ && last_memory_ == first_memory;
    if (!is_plain || static_cast<uint64_t>(last.data() - first.data()) != highest - lowest) return false;

    const size_t lane_stride = first_memory == wave_.scratch.data() ? wave_.lane_scratch_bytes : 0;
    for (unsigned word = 0; word < data.words; ++word) {
      Lanes& registers = wave_.lanes(data)[word];
      uint8_t* start = first.data() + size_t{4} * word;
      auto place = [&](unsigned lane) { return start + (addresses_[lane] - lowest) + lane * lane_stride; };
      if (stores_) {
        for (unsigned lane : LanesOf{exec}) std::memcpy(place(lane), &registers[lane], 4);
      } else {
        for (unsigned lane : LanesOf{exec}) std::memcpy(&registers[lane], place(lane), 4);
      }
    }
    return true;
  }

  unsigned most_lanes_at_one_address() const {
    std::unordered_map<uint64_t, unsigned> counts;
    unsigned most = 1;
    for (unsigned lane : LanesOf{wave_.exec()}) most = std::max(most, ++counts[addresses_[lane]]);
    return most;
  }

  // `data` is the registers that are loaded or stored; `resolve` turns a lane's VGPR address into its place.
  void access(const Operand& data, const Operand& expected, auto resolve) {
    if (fault_ || move_all_lanes(data, resolve)) return;
    if (facts_.atomic != Atomic::None) reached_.most_at_one_address = most_lanes_at_one_address();
    for (unsigned lane : LanesOf{wave_.exec()}) {
      Place place = resolve(addresses_[lane], lane);
      if (fault_) return;
      if (facts_.atomic != Atomic::None) {
        update_atomically(place, data, expected, lane);
      } else if (facts_.has(kLoadsToLds)) {
        load_to_lds(place, lane);
      } else {
        stores_ ? store(place, data, lane) : load(place, data, lane);
      }
    }
  }

  void access_lds() {
    auto at = [this](uint32_t offset) {
      return [this, offset](uint64_t base, unsigned lane) {
        return by_ds_address(static_cast<uint32_t>(base), offset, lane);
      };
    };
    reached_.lds = true;
    read_addresses(instr_.source(0));
    if (!facts_.has(kTwoAddresses)) {
      return access(stores_ ? instr_.sources().back() : instr_.result(), stores_ ? instr_.source(1) : Operand{},
                    at(instr_.offset));
    }
    unsigned words = size_ / 4, stride = facts_.has(kStride64) ? 64 * size_ : size_;
    for (unsigned i : {0, 1}) {
      access(stores_ ? instr_.source(1 + i) : instr_.result().part(i * words, words), {},
             at((instr_.offset >> 8 * i & 255) * stride));
    }
  }

  // The descriptor's base and soffset count bytes of the whole wave, and the rest bytes of one lane.
  Place by_scratch_resource(const BufferResource& resource, uint64_t scalar, uint32_t vector, unsigned lane) {
    uint64_t wave_offset = resource.base() + scalar - wave_.scratch_address;
    bool is_intact = resource.base_and_stride - resource.base() == BufferResource::kSwizzled &&
                     resource.controls == BufferResource::kScratchControls && resource.size == UINT32_MAX;
    if (!is_intact || wave_offset % (uint64_t{4} * wave_.size()) != 0 || wave_offset > UINT32_MAX) {
      return fail("the scratch descriptor and soffset do not lead to this wave's scratch");
    }
    if (size_ > 4) return fail("a buffer instruction can move only one dword of scratch");
    if (gpu_.buffer_scratch_offset_needs_nonnegative_base && static_cast<int32_t>(vector) < 0) {
      return fail("lane %d has a negative scratch address in its VGPR, which this GPU drops", lane);
    }
    return in_scratch(static_cast<uint32_t>(wave_offset / wave_.size() + vector + instr_.offset), lane);
  }

  Place by_resource(const VmemOperands& operands, uint64_t scalar, uint64_t vector, unsigned lane) {
    BufferResource resource = wave_.resource(operands.resource);
    if ((resource.base_and_stride & BufferResource::kSwizzled) || (resource.controls & BufferResource::kAddsLaneId)) {
      return by_scratch_resource(resource, scalar, static_cast<uint32_t>(vector), lane);
    }
    const bool chooses_check = gpu_.buffer_records == BufferRecords::AsResourceSays;
    if ((resource.controls & (chooses_check ? BufferResource::kUnifiedFormat : BufferResource::kDataFormat)) == 0)
      return fail("the buffer resource has no data format");
    bytes_out_of_range_ = 0;
    if (operands.vector_address.words == 2 && !is_indexed())
      return in_global(resource.base() + scalar + vector + instr_.offset, lane);

    const uint64_t index = is_indexed() ? static_cast<uint32_t>(vector) : 0;
    const uint64_t offset = index * resource.stride() + (is_indexed() ? vector >> 32 : vector) + instr_.offset;
    const unsigned in_range =
        chooses_check ? bytes_in_chosen_range(resource, index, offset, scalar)
        : counts_records(resource)
            ? (index < resource.size ? size_ : 0)
            : bytes_below(resource.size, offset + (gpu_.buffer_range_counts_soffset ? scalar : 0));
    if (in_range == 0) return {};
    bytes_out_of_range_ = size_ - in_range;
    return in_global(resource.base() + scalar + offset, lane);
  }

  bool is_indexed() const { return facts_.form == Form::Mubuf && (instr_.controls & kIndexed) != 0; }

  bool counts_records(const BufferResource& resource) const {
    return resource.stride() != 0 && (gpu_.buffer_records == BufferRecords::WithStride ||
                                      (gpu_.buffer_records == BufferRecords::WithStrideAndIndex && is_indexed()));
  }

  unsigned bytes_in_chosen_range(const BufferResource& resource, uint64_t index, uint64_t offset,
                                 uint64_t scalar) const {
    switch (resource.check()) {
      case BufferResource::Check::IndexAndOffset:
        return index < resource.size ? bytes_below((index + 1) * resource.stride(), offset) : 0;
      case BufferResource::Check::Index: return index < resource.size ? size_ : 0;
      case BufferResource::Check::Nothing: return resource.size != 0 ? size_ : 0;
      case BufferResource::Check::Bytes: break;
    }
    return bytes_below(resource.size, offset + scalar);
  }

  // How much of the access passes the range check, which takes each word of a load or a store alone.
  unsigned bytes_below(uint64_t end, uint64_t offset) const {
    if (offset + size_ <= end) return size_;
    return facts_.atomic != Atomic::None || offset >= end ? 0 : static_cast<unsigned>(end - offset) / 4 * 4;
  }

  // A flat address's aperture is chosen before the offset is added.
  Place by_form(const VmemOperands& operands, uint64_t scalar, uint64_t vector, unsigned lane) {
    uint64_t address = scalar + vector + instr_.offset;
    switch (facts_.form) {
      case Form::Mubuf: return by_resource(operands, scalar, vector, lane);
      case Form::Scratch:
        if (gpu_.has_negative_scratch_offset_bug && instr_.offset < 0 && !operands.scalar_address.is_none()) {
          return fail("a negative offset from an SGPR faults on this GPU");
        }
        return through_flat_scratch(static_cast<uint32_t>(address), lane);
      case Form::Flat:
        if (vector >> 32 == kSharedAperture) return in_lds(static_cast<uint32_t>(address), lane);
        if (vector >> 32 == kPrivateAperture) return through_flat_scratch(static_cast<uint32_t>(address), lane);
        [[fallthrough]];
      default: return in_global(address, lane);
    }
  }

  // Each of the first 32 lanes reads a row of eight elements, and receives a column of the square that it makes with
  // its seven neighbours. In a wave of 64, the second half of each column goes 32 lanes further.
  void load_squares(auto resolve) {
    constexpr unsigned kReaders = 32, kSide = 8;
    std::array<Lanes, 4> rows;
    for (unsigned lane = 0; lane < kReaders; ++lane) {
      const std::array<uint32_t, 4> words = read(resolve(addresses_[lane], lane));
      for (unsigned i = 0; i < words.size(); ++i) rows[i][lane] = words[i];
    }
    const unsigned bits = 8 * size_ / kSide, per_lane = kSide / wave_.mask.words;
    for (unsigned lane = 0; lane < wave_.size(); ++lane) {
      const unsigned first = lane % kReaders / kSide * kSide + lane / kReaders * per_lane;
      for (unsigned i = 0; i < per_lane; ++i)
        set_element(wave_.lanes(instr_.result()), lane, i, bits,
                    element_bits(rows.data(), first + i, lane % kSide, bits));
    }
  }

  void access_vector_memory() {
    VmemOperands operands = vmem_operands(instr_);
    uint64_t scalar = operands.scalar_address.is_register()    ? wave_.scalar(operands.scalar_address)
                      : operands.scalar_address.is_immediate() ? operands.scalar_address.value
                                                               : 0;
    unsigned words = (size_ + 3) / 4;
    Operand expected = facts_.atomic == Atomic::CompareSwap ? operands.data.part(words, words) : Operand{};
    read_addresses(operands.vector_address);
    const auto resolve = [&](uint64_t vector, unsigned lane) { return by_form(operands, scalar, vector, lane); };
    if (facts_.has(kTransposes)) return load_squares(resolve);
    access(stores_                   ? operands.data.part(0, words)
           : instr_.num_results != 0 ? instr_.result()
                                     : Operand{},
           expected, resolve);
    reached_.vector_memory |= !reached_.lds;
  }

  const Step& step_;
  const Instr& instr_;
  const Row& facts_;
  Wave& wave_;
  const MemorySystem& memory_;
  const Subtarget& gpu_;
  Reached& reached_;
  const unsigned size_;
  const bool stores_;
  const bool is_watched_;
  std::array<uint64_t, kMaxLanes> addresses_;  // From the VGPR; read first, as a load may overwrite it.
  unsigned bytes_out_of_range_ = 0;            // The last ones of the latest lane's access to a buffer.
  const uint8_t* last_memory_ = nullptr;       // The start of what the latest place lies in.
  Fault fault_;
};

// ds_append and ds_consume add the number of active lanes to a word, or subtract it. Each lane gets the old value.
Fault count_lanes(const Step& step, Wave& wave, Bytes& lds) {
  if (step.facts->has(kUsesGds)) return "the barriers and semaphores between groups are not simulated";
  const uint64_t address = (wave.scalar(kM0) & 0xffff) + step.instr.offset;
  if (address % 4 != 0 || address + 4 > lds.size())
    return absl::StrFormat("its counter at LDS address %d is misaligned or beyond its %d bytes", address, lds.size());
  uint32_t old = 0;
  std::memcpy(&old, &lds[address], sizeof old);
  const uint32_t updated = old + (step.instr.opcode == op::ds_append ? 1 : -1) * std::popcount(wave.exec());
  std::memcpy(&lds[address], &updated, sizeof updated);
  for (unsigned lane : LanesOf{wave.exec()}) (*wave.lanes(step.instr.result()))[lane] = old;
  return {};
}

}  // namespace

Fault run_memory(const Step& step, Wave& wave, const MemorySystem& memory, Reached& reached) {
  if (step.facts->access_bytes != 0) {
    const bool transposes = step.facts->has(kTransposes);
    if (transposes && std::popcount(wave.exec()) != static_cast<int>(wave.size()))
      return "a transposing load needs all lanes active";
    Fault fault = MemoryInstr(step, wave, memory, reached).run();
    if (transposes && step.is(Unit::Ds) && !fault) transpose_loaded_rows(step, wave);
    return fault;
  }
  if (step.is(Unit::Ds)) {
    reached.lds = true;
    return step.facts->has(kOncePerWave) ? count_lanes(step, wave, memory.lds) : run_cross_lane(step, wave, memory.gpu);
  }
  switch (step.instr.opcode) {  // What is left is cache controls, and questions to the hardware.
    case op::s_get_barrier_state: return "the instruction is not simulated";
    case op::s_dcache_inv:
    case op::s_dcache_inv_vol: memory.global.invalidate_scalar_cache(); break;
    case op::global_inv: reached.vector_memory = true; break;  // It counts as a load.
    case op::buffer_inv:
      if ((step.instr.controls & (kSc0 | kSc1)) == 0) break;
      [[fallthrough]];
    case op::buffer_wbinvl1:
    case op::buffer_wbinvl1_sc:
    case op::buffer_wbinvl1_vol: memory.coherence.invalidate_vector_cache(wave.index); break;
    default: break;
  }
  return {};
}

}  // namespace gcnisel::amdgpu::sim
