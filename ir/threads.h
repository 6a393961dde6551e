// Spreads the functions of a module over threads, for reading and for compiling.
#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace gcnisel::ir {

// Calls work(thread, item) for each item, on up to `num_threads` threads, of which number 0 is the caller's. Items are
// begun in order, and no more once a call has returned false: so all before that one are done.
//
// Threads that the system refuses are left out. An exception, such as for lack of memory, reaches the caller from any.
void for_each_on_threads(size_t num_items, size_t num_threads, absl::FunctionRef<bool(size_t, size_t)> work);

}  // namespace gcnisel::ir
