// Hash tables that stay whole when an allocation fails. Abseil's don't, and the library reports a lack of memory as an
// error like any other.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "absl/hash/hash.h"

namespace gcnisel {

template <typename Key, typename Mapped>
using HashMap = std::unordered_map<Key, Mapped, absl::Hash<Key>>;
template <typename Key>
using HashSet = std::unordered_set<Key, absl::Hash<Key>>;

}  // namespace gcnisel
