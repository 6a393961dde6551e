// The kernel's frame: its launch, its arguments, and the start and end of its variables.
#include "tools/random_programs/generator.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tools/random_programs/kernel_writer.h"

namespace gcnisel::random_programs {

using absl::StrCat;
using ir::AddressSpace;
using ir::kI1, ir::kI8, ir::kI16, ir::kI32, ir::kI64;

Program KernelWriter::run() {
  choose_launch();
  const std::string arguments = declare_arguments();

  item_ = flat_id("amdgcn.workitem.id.", launch_.group);
  item_.is_uniform = false;
  const auto& [grid, size] = std::tie(launch_.grid, launch_.group);
  const Term group = flat_id("amdgcn.workgroup.id.", {grid[0] / size[0], grid[1] / size[1], grid[2] / size[2]});
  const Term first_item = e_.binary("mul", group, word(group_size_));
  global_item_ = e_.binary("add", first_item, item_);
  e_.temporaries.insert(e_.temporaries.end(), {item_, group});
  group_areas_ = {offset({"%work", Type::pointer(AddressSpace::Global)}, first_item, kAreaBytes)};
  set_up_memory();

  Scope scope;
  scope.is_converged = has_barriers_ || lanes_percent_ != 0;
  Term area = own_areas_.empty() ? group_areas_[0] : random_.pick(own_areas_);
  if (features_.has_generic_pointers && random_.percent(50))
    area = e_.cast("addrspacecast", area, Type::pointer(AddressSpace::Generic));
  e_.variables = {{random_.pick({"poison", "undef"}), e_.any_type()}, e_.number(kI1, 0), area, word(0)};
  e_.num_hidden = kNumHidden;
  for (size_t i = kNumHidden, end = i + random_.pick({3u, 5u, 8u, 12u, 20u, 36u}); i < end; ++i) {
    stays_uniform_.push_back(uniformly());
    const Term index = e_.binary("add", stays_uniform_[i] ? group : item_, word(random_.below(24)));
    const Term pointer = offset(input_, e_.binary("and", index, word(31)), 8);
    const Term start = load(memory_type(), {pointer, 8});
    e_.variables.push_back(e_.convert(start, e_.any_type()));
    scope.assignable.push_back(i);
  }
  Label* end = new_label();
  const size_t dominating = e_.temporaries.size();
  if (!scope.is_converged) scope.targets = {end};
  statements(scope, (random_.percent(1) ? 300 : random_.pick({12u, 25u, 40u, 80u})) * 2 / (depth_ + 1));
  jump(end);
  e_.temporaries.resize(dominating);
  place(end);
  launch_.arguments[0].resize(launch_.num_items() * store_variables());

  std::string text = StrCat("target triple = \"amdgcn-amd-amdhsa\"\n@lds = internal addrspace(3) global [",
                            group_size_ * kAreaBytes, " x i8] poison, align 16\n");
  line("ret void");
  absl::StrAppend(&text, "define amdgpu_kernel void @test(", arguments, ")", kernel_attributes(), " {\nentry:\n",
                  absl::StrJoin(e_.lines, "\n"), "\n}\n", helpers_);
  return {text, launch_};
}

// The interpreter's time grows with the work-items, and few faults need many.
void KernelWriter::choose_launch() {
  using ir::interpret::Triple;
  const unsigned groups = random_.pick({1u, 1u, 1u, 2u});
  launch_.group = {groups == 1 ? random_.pick({4u, 5u, 5u, 9u, 9u, 16u, 35u}) : random_.pick({3u, 3u, 8u}), 1, 1};
  if (random_.percent(12)) launch_.group = random_.pick<Triple>({{3, 2, 1}, {1, 5, 1}, {2, 2, 3}, {4, 1, 2}});
  if (groups == 1 && random_.percent(has_barriers_ || lanes_percent_ != 0 ? 15 : 3)) {
    launch_.group = random_.pick<Triple>({{64, 1, 1}, {66, 1, 1}, {66, 1, 1}, {10, 7, 1}, {130, 1, 1}});
  }
  group_size_ = launch_.group[0] * launch_.group[1] * launch_.group[2];
  launch_.grid = launch_.group;
  launch_.grid[random_.pick({0, 0, 1, 2})] *= groups;
}

Term KernelWriter::flat_id(const std::string& intrinsic, const ir::interpret::Triple& sizes) {
  Term id = e_.call(intrinsic + "x", kI32, {});
  for (unsigned i = 1, stride = sizes[0]; i < 3; stride *= sizes[i++]) {
    if (sizes[i] == 1 && random_.percent(95)) continue;
    id = e_.binary("add", id, e_.binary("mul", e_.call(intrinsic + "xyz" [i], kI32, {}), word(stride)));
  }
  return id;
}

std::string KernelWriter::kernel_attributes() {
  std::string text = e_.float_attributes();
  if (random_.percent(45)) text += StrCat(" \"amdgpu-num-vgpr\"=\"", random_.pick({12, 16, 24, 40}), "\"");
  if (random_.percent(45)) text += StrCat(" \"amdgpu-num-sgpr\"=\"", random_.pick({24, 36, 48}), "\"");
  if (random_.percent(50)) text += StrCat(" \"amdgpu-flat-work-group-size\"=\"1,", group_size_, "\"");
  if (random_.percent(15)) text += StrCat(" !reqd_work_group_size !{i32 ", absl::StrJoin(launch_.group, ", i32 "), "}");
  return text;
}

ir::interpret::Bytes KernelWriter::random_bytes(size_t size) {
  ir::interpret::Bytes bytes;
  while (bytes.size() < size) {
    const unsigned bits = random_.pick({16u, 32u, 32u, 64u});
    const ir::Uint128 value = random_.percent(50) ? random_.next() : random_.boundary(bits);
    for (unsigned i = 0; i < bits; i += 8) bytes.push_back(static_cast<uint8_t>(value >> i));
  }
  bytes.resize(size);
  return bytes;
}

std::string KernelWriter::declare_arguments() {
  const std::string pointer = random_.pick({"ptr addrspace(1) ", "ptr addrspace(1) noalias "});
  std::string text = StrCat(pointer, "%out, ", pointer, "%work, ", pointer, "%counters, ", e_.typed(input_));
  launch_.arguments = {{},
                       ir::interpret::Bytes(launch_.num_items() * kAreaBytes),
                       random_bytes(std::size(kCommutingAtomics) * kCounterBytes),
                       random_bytes(kInputBytes)};
  for (unsigned i = random_.between(2, 6); i != 0; --i) {
    const Term argument{e_.fresh_name(), random_.pick({kI8, kI16, kI32, kI32, kI32, kI64})};
    text += ", " + e_.typed(argument);
    launch_.arguments.push_back(random_bytes(argument.type.bits() / 8));
    group_values_.push_back(argument);
  }
  e_.temporaries = group_values_;
  for (unsigned i = random_.below(3); i != 0; --i) {
    const Term argument{e_.fresh_name(), memory_type()};
    text += ", " + e_.typed(argument);
    launch_.arguments.push_back(random_bytes(std::bit_ceil(argument.type.bits() / 8)));
    e_.temporaries.push_back(e_.canonical(argument));
  }
  return text;
}

void KernelWriter::set_up_memory() {
  if (memory_percent_ == 0) return;
  if (random_.percent(60)) group_areas_.push_back({"@lds", Type::pointer(AddressSpace::Local)});
  for (const Term& area : group_areas_) own_areas_.push_back(offset(area, item_, kAreaBytes));
  for (unsigned i = random_.below(3); i != 0; --i) {
    const char* array = random_.pick({"[64 x i8]", "[16 x i32]", "[8 x i64]", "[16 x float]"});
    own_areas_.push_back(
        e_.emit(Type::pointer(AddressSpace::Private), StrCat("alloca ", array, ", align 16, addrspace(5)"), {item_}));
  }
  pointer_slot_ = e_.emit(Type::pointer(AddressSpace::Private), "alloca ptr, addrspace(5)", {item_});
  table_ = e_.emit(Type::pointer(AddressSpace::Private), "alloca [16 x i32], align 16, addrspace(5)", {});
  line(StrCat("call void @llvm.memcpy(ptr addrspace(5) align 16 ", table_.text, ", ", e_.name(input_.type),
              " align 16 ", input_.text, ", i32 ", kAreaBytes, ", i1 false)"));
  for (const Term& area : own_areas_) {
    const Term source = offset(input_, e_.binary("and", item_, word(15)), kAreaAlignment);
    line(StrCat("call void @llvm.memcpy(", e_.name(area.type), " align 16 ", area.text, ", ", e_.name(source.type),
                " align 16 ", source.text, ", i32 ", kAreaBytes, ", i1 false)"));
  }
}

// Gives the bytes that one work-item writes.
unsigned KernelWriter::store_variables() {
  for (const Term& area : own_areas_) {
    if (area.type.address_space() == AddressSpace::Global) continue;
    e_.variables.push_back(load(Type::vector(kI32, 4), address_in(area, 16)));
  }
  e_.variables.erase(e_.variables.begin(), e_.variables.begin() + kChecksum);
  std::vector<unsigned> starts;
  unsigned size = 0;
  for (Term& variable : e_.variables) {
    const unsigned bits = variable.type.element_bits();
    const Type whole = variable.type.with_element(Type::integer(std::bit_ceil(std::max(bits, 8u))));
    if (bits != whole.element_bits()) variable = e_.convert(variable, whole);
    starts.push_back(ir::align_up(size, std::min(whole.element_bits() / 8, 8u)));
    size = starts.back() + whole.bits() / 8;
  }
  size = ir::align_up(size, 8);
  const Term area = offset({"%out", Type::pointer(AddressSpace::Global)}, global_item_, size);
  for (size_t i = 0; i < starts.size(); ++i) {
    store(e_.variables[i], {offset(area, word(starts[i]), 1), 1u << std::countr_zero(starts[i] | 8)});
  }
  return size;
}

Program generate(Random& random, const Features& features) { return KernelWriter(random, features).run(); }

}  // namespace gcnisel::random_programs
