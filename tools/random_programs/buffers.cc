// Accesses through buffer resources, in and out of range.
#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "tools/random_programs/kernel_writer.h"

namespace gcnisel::random_programs {

using absl::StrCat;

// The start of the work-item's own global area, whose resource differs between lanes, or the start of the input.
void KernelWriter::buffer_run(const Scope& scope) {
  const bool is_own = random_.percent(65);
  const Term base = is_own ? own_areas_.front() : input_;
  const Term drawn_size = e_.binary("and", e_.any(ir::kI32, uniformly(), 0), word(kAreaBytes - 1));
  const Term size = random_.percent(50) ? word(random_.pick({kAreaBytes, 40u, 22u})) : drawn_size;
  const Term resource = e_.call("amdgcn.make.buffer.rsrc", ir::kResourcePointer,
                                {base, e_.number(ir::kI16, 0), size, word(features_.buffer_format)});
  // The first of these may be far out, as a frontend's mask makes it, or come back into range only by wrapping.
  Term start = e_.binary("and", e_.any(ir::kI32, uniformly(), 1), word(kAreaBytes - 8));
  if (random_.percent(25)) start = e_.select(condition(), start, word(1u << 31));
  const bool wraps = random_.percent(20);
  if (wraps) start = e_.binary("sub", start, word(16));

  Type type = random_.pick({ir::kI8, ir::kI16, ir::kI32, ir::kI32, ir::kI32, ir::kI64});
  if (type == ir::kI32 && random_.percent(40)) type = Type::vector(type, random_.between(2, 4));
  for (unsigned i = 0, count = random_.between(1, 4); i < count; ++i) {
    const unsigned step = (random_.percent(80) ? i : 0) * type.bits() / 8 + (wraps ? 16 : 0);
    const Term offset = e_.binary("add" + e_.flags({"nuw", "nsw"}), start, word(step));
    const std::string place = e_.typed({resource, offset, word(0), word(random_.pick({0u, 0u, 0u, 1u, 2u}))});
    const auto call = [&](const std::string& name, const std::string& data) {
      return e_.emit(type, StrCat("call ", e_.name(type), " @llvm.amdgcn.raw.ptr.buffer.", name, "(", data, place, ")"),
                     {item_});
    };
    const unsigned choice = is_own ? random_.below(100) : 0;
    const std::string data = choice < 50 ? "" : e_.typed(e_.any(type, uniformly(), 1)) + ", ";
    if (choice >= 50 && (choice < 85 || type.is_vector() || type.bits() < 32)) {
      line(StrCat("call void @llvm.amdgcn.raw.ptr.buffer.store(", data, place, ")"));
      continue;
    }
    const std::string atomic =
        random_.pick({"add", "sub", "swap", "and", "or", "xor", "smin", "smax", "umin", "umax", "inc", "dec"});
    const Term value = call(choice < 50 ? "load" : "atomic." + atomic, data);
    if (choice < 50 || random_.percent(60)) assign(scope, &value);
  }
}

}  // namespace gcnisel::random_programs
