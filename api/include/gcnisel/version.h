// The version of these headers.
#pragma once

#define GCNISEL_VERSION_MAJOR 0
#define GCNISEL_VERSION_MINOR 1
#define GCNISEL_VERSION_PATCH 0

#define GCNISEL_API __attribute__((visibility("default")))

namespace gcnisel {

// The version of the library that is loaded, such as "0.1.0".
GCNISEL_API const char* version() noexcept;

}  // namespace gcnisel
