#include "prove/meanings/setting.h"

#include <algorithm>

namespace gcnisel::prove {

Term Setting::gpu_is(const std::function<bool(const amdgpu::Gpu&)>& test) const {
  const auto gpus = amdgpu::all_gpus();
  Term holds = truth(test(gpus[0]));
  for (size_t i = 1; i < gpus.size(); ++i) {
    if (test(gpus[i]) != test(gpus[i - 1])) holds = z3::ite(z3::uge(gpu_, number(i, 8)), truth(test(gpus[i])), holds);
  }
  return holds;
}

void Setting::show_in(Case& query) const {
  const std::vector<Term> used = subterms(query.premise && query.goal);
  const auto show = [&](const std::string& name, const Term& variable, const Term& holds) {
    if (std::ranges::any_of(used, [&](const Term& term) { return z3::eq(term, variable); })) {
      query.shown.push_back({.name = name, .value = holds, .matters = holds});
    }
  };
  for (const amdgpu::Gpu& gpu : amdgpu::all_gpus()) {
    show("on " + std::string(gpu.name), gpu_, gpu_is([&](const amdgpu::Gpu& other) { return &other == &gpu; }));
  }
  show("in a wave of 32 lanes", has_narrow_masks_, has_narrow_masks_);
  show("flushing f32 operands", f32_.operands, f32_.operands);
  show("flushing f32 results", f32_.results, f32_.results);
  show("flushing f16 and f64 operands", others_.operands, others_.operands);
  show("flushing f16 and f64 results", others_.results, others_.results);
}

}  // namespace gcnisel::prove
