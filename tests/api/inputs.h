// Modules for the library's tests.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/substitute.h"
#include "tools/files.h"

namespace gcnisel {

// The stored kernels of a moderate size, in a fixed order.
inline std::vector<std::string> stored_kernels() {
  std::vector<std::string> paths, texts;
  for (const auto& entry : std::filesystem::directory_iterator("tests/run/kernels")) {
    if (entry.path().extension() == ".ll" && entry.file_size() < 6000) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  texts.reserve(paths.size());
  for (const std::string& path : paths) texts.push_back(tools::read_file(path).value());
  return texts;
}

// Kernel `k$i` sets each element to element * i + i.
inline std::string many_kernels(int count) {
  std::string text = "declare i32 @llvm.amdgcn.workitem.id.x()\n";
  for (int i = 0; i < count; ++i) {
    absl::SubstituteAndAppend(&text, R"(define amdgpu_kernel void @k$0(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %x = load i32, ptr addrspace(1) %place
  %y = mul i32 %x, $0
  %z = add i32 %y, $0
  store i32 %z, ptr addrspace(1) %place
  ret void
}
)",
                              i);
  }
  return text;
}

}  // namespace gcnisel
