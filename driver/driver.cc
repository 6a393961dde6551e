#include "driver/driver.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "driver/pass_manager.h"
#include "ir/threads.h"

namespace gcnisel::driver {
namespace {

// A name may stand for several rules, in different sets.
absl::Status find_rules(const Target& target, const std::string& name, std::vector<const dag::RuleInfo*>& found) {
  const size_t before = found.size();
  std::ranges::copy_if(target.rules(), std::back_inserter(found),
                       [&](const dag::RuleInfo* rule) { return rule->name == name; });
  if (found.size() != before) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("unknown rule '", name, "'; -disable-rule=help lists them"));
}

// Several threads take the largest functions first, so that none is still busy long after the others have finished.
std::vector<size_t> order_of_work(const std::vector<const ir::Function*>& functions, size_t num_threads) {
  std::vector<size_t> order(functions.size());
  std::iota(order.begin(), order.end(), 0);
  if (num_threads > 1)
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return functions[i]->num_values(); });
  return order;
}

}  // namespace

Driver::Driver(Target& target) : target_(target), passes_(target) {}
Driver::~Driver() = default;

absl::StatusOr<Result> Driver::compile(const ir::Module& module, const Options& options) {
  Batch batch{module, options, passes_};
  absl::Status status = passes_.check(options);
  for (const std::string& name : options.disabled_rules) status.Update(find_rules(target_, name, batch.disabled_rules));
  if (!status.ok()) return status;
  if (options.explain) batch.explainer.emplace(module);

  Result result;
  const absl::StatusOr<std::vector<const ir::Function*>> functions =
      target_.begin_module(module, options, result.warnings);
  if (!functions.ok()) return functions.status();
  const size_t count = functions->size();
  // What several threads print would interleave.
  const size_t num_threads =
      options.print_after.empty() ? std::max<size_t>(std::min<size_t>(options.threads, count), 1) : 1;
  while (managers_.size() < num_threads) managers_.push_back(std::make_unique<PassManager>(target_));
  for (size_t i = 0; i < num_threads; ++i) managers_[i]->begin_module(batch);

  std::vector<std::string> last_forms(count);
  std::vector<absl::Status> statuses(count);
  const std::vector<size_t> order = order_of_work(*functions, num_threads);
  // Functions after one that has failed are skipped. Any such will do, since the first of them is never skipped.
  std::atomic<size_t> a_failure = count;
  ir::for_each_on_threads(count, num_threads, [&](size_t thread, size_t turn) {
    const size_t i = order[turn];
    if (i < a_failure) statuses[i] = managers_[thread]->compile(*(*functions)[i], i, last_forms[i]);
    if (!statuses[i].ok()) a_failure = i;
    return true;
  });
  for (const absl::Status& of_function : statuses) {
    if (!of_function.ok()) return of_function;
  }
  collect_statistics(num_threads, options, result);

  const auto start = std::chrono::steady_clock::now();
  absl::StatusOr<std::string> output =
      options.stops_early() ? absl::StrJoin(last_forms, "") : target_.finish_module(result.warnings);
  if (!output.ok()) return output.status();
  result.output = *std::move(output);
  if (options.time_passes) add_time(result.times, "link", std::chrono::steady_clock::now() - start);
  return result;
}

void Driver::collect_statistics(size_t num_threads, const Options& options, Result& result) const {
  std::vector<const dag::Trace*> traces;
  for (const std::unique_ptr<PassManager>& manager : std::span(managers_).first(num_threads)) {
    for (const PassTime& time : manager->times()) add_time(result.times, time.name, time.time);
    if (manager->trace() != nullptr) traces.push_back(manager->trace());
  }
  if (options.count_rules) result.rules = count_rules(target_.rules(), traces);
}

}  // namespace gcnisel::driver
