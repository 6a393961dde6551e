#include "ir/threads.h"

#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

namespace gcnisel::ir {

void for_each_on_threads(size_t num_items, size_t num_threads, absl::FunctionRef<bool(size_t, size_t)> work) {
  std::atomic<size_t> next = 0;
  std::vector<std::exception_ptr> exceptions(num_threads);
  const auto take_items = [&](size_t thread) {
    try {
      for (size_t item = next++; item < num_items; item = next++) {
        if (!work(thread, item)) next = num_items;
      }
    } catch (...) {
      exceptions[thread] = std::current_exception();
      next = num_items;
    }
  };
  std::vector<std::jthread> threads;
  try {
    for (size_t i = 1; i < num_threads; ++i) threads.emplace_back(take_items, i);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the others take their share.
  }
  take_items(0);
  threads.clear();
  for (const std::exception_ptr& exception : exceptions) {
    if (exception) std::rethrow_exception(exception);
  }
}

}  // namespace gcnisel::ir
