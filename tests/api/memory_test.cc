// Counts the library's memory, and lets it run out.
#include <gtest/gtest.h>
#include <malloc.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#include "gcnisel/builder.h"
#include "gcnisel/compiler.h"
#include "tests/api/inputs.h"
#include "tests/support/shell.h"

namespace {

int64_t live_bytes = 0;
int64_t allocations_left = -1;  // The one that finds it at 0 fails.

void* allocate(size_t size, size_t alignment) {
  void* block = nullptr;
  if (allocations_left-- == 0 || posix_memalign(&block, alignment, size) != 0) throw std::bad_alloc();
  live_bytes += static_cast<int64_t>(malloc_usable_size(block));
  return block;
}

void release(void* block) {
  live_bytes -= static_cast<int64_t>(malloc_usable_size(block));
  std::free(block);
}

}  // namespace

// Under a sanitizer, one form doesn't fall back on another.
void* operator new(size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(size_t size, std::align_val_t to) { return allocate(size, std::max<size_t>(size_t(to), 16)); }
void* operator new(size_t size, const std::nothrow_t&) noexcept try { return operator new(size); } catch (...) {
  return nullptr;
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, size_t, std::align_val_t) noexcept { release(block); }

namespace gcnisel {
namespace {

TEST(Memory, DoesNotGrowOverTenThousandCompilations) {
  std::vector<std::string> good = stored_kernels();
  std::ranges::sort(good, {}, &std::string::size);
  good.resize(5);
  good.push_back(many_kernels(1));
  std::vector<std::string> texts = good;
  texts.push_back(good[0].substr(0, good[0].find("  ret ")));
  texts.emplace_back("define i32 @f(i64 %x) {\n  ret i32 %x\n}\n");
  texts.emplace_back("define void @f() \"dontcall-error\" {\n  call void @f()\n  ret void\n}\n");
  texts.emplace_back(R"(@big = addrspace(3) global [70000 x i8] poison
define amdgpu_kernel void @k() {
  store volatile i8 0, ptr addrspace(3) @big
  ret void
})");

  // Each GPU starts the passes afresh, so each stretch ends with the same one.
  constexpr int kStretch = 1000;
  Compiler compiler;
  int failures = 0;
  std::vector<int64_t> levels;
  levels.reserve(10);
  for (int i = 0; i < 10 * kStretch; ++i) {
    const Options options{.gpu = i % kStretch < 100 ? "gfx942" : "gfx900",
                          .file_type = static_cast<FileType>(i / 10 % 3)};
    failures += !compiler.compile(Module::parse(texts[i % texts.size()]), options).ok();
    if ((i + 1) % kStretch == 0) levels.push_back(live_bytes);
  }
  EXPECT_EQ(failures, 4000);
  // The allocator rounds a request up by as much as the free block at hand suggests. A leak of a byte each would show.
  EXPECT_LT(levels.back() - levels[1], 4 * kStretch);
}

// Lets each allocation of `work` fail in turn.
template <typename Work>
void starve(Work work) {
  int failures = 0;
  for (int64_t allowed = 0;; ++allowed) {
    allocations_left = allowed;
    const Result result = work();
    const bool has_starved = std::exchange(allocations_left, -1) < 0;
    if (!result.ok()) {
      ++failures;
      ASSERT_EQ(result.diagnostics.back().message, "out of memory");
    }
    if (!has_starved) break;
  }
  EXPECT_GT(failures, 50);
}

TEST(Memory, RunningOutIsAnErrorAfterWhichTheCompilerStillWorks) {
  const std::string text = many_kernels(1);
  const Options options{.file_type = FileType::CodeObject};
  const std::string expected = Compiler().compile(Module::parse(text), options).output;
  starve([&] {
    const int64_t allowed = std::exchange(allocations_left, -1);
    std::string copy = text;
    Compiler compiler;
    allocations_left = allowed;
    Result result = compiler.compile(Module::parse(std::move(copy)), options);
    const int64_t left = std::exchange(allocations_left, -1);
    EXPECT_EQ(compiler.compile(Module::parse(text), options).output, expected);
    allocations_left = left;
    return result;
  });
}

TEST(Memory, RunningOutWhileABodyIsReadLeavesTheLibraryWhole) {
  put_file("library.ll", "define i32 @twice(i32 %x) {\n  %r = add i32 %x, %x\n  ret i32 %r\n}\n");
  const std::string bitcode = output_of("llvm-as-22 library.ll -o -");
  const Module user =
      Module::parse("declare i32 @twice(i32)\ndefine i32 @f() {\n  %r = call i32 @twice(i32 21)\n  ret i32 %r\n}\n");
  starve([&] {
    const int64_t allowed = std::exchange(allocations_left, -1);
    Compiler compiler;
    EXPECT_FALSE(compiler.add_library(bitcode).has_value());
    allocations_left = allowed;
    Result result = compiler.compile(user);
    const int64_t left = std::exchange(allocations_left, -1);
    EXPECT_NE(compiler.compile(user).output.find("v0, 42"), std::string::npos);
    allocations_left = left;
    return result;
  });
}

TEST(Memory, RunningOutInTheBuilderIsAnError) {
  const std::vector<Parameter> parameters = {{Type::pointer(AddressSpace::Global)}};
  starve([&] {
    Builder builder;
    builder.begin_body(builder.add_kernel("k", parameters));
    builder.store(builder.work_item_id(0), builder.argument(0));
    builder.ret();
    return Compiler().compile(builder.finish());
  });
}

}  // namespace
}  // namespace gcnisel
