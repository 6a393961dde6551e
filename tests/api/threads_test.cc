// The output depends on the module and the options alone. `./dev races` runs this under ThreadSanitizer.
#include <gtest/gtest.h>

#include <thread>

#include "gcnisel/compiler.h"
#include "tests/api/inputs.h"

namespace gcnisel {
namespace {

struct Job {
  std::string text;
  Module module;
  Options options;
  std::string output;  // Of a new compiler, on one thread.
};

std::vector<Job> make_jobs() {
  std::vector<std::string> texts = stored_kernels();
  texts.insert(texts.end(), 3, many_kernels(9));
  const std::vector<std::string> gpus = {"gfx900", "gfx942", "gfx90a:xnack-", "gfx900", "gfx908"};
  std::vector<Job> jobs;
  for (const std::string& text : texts) {
    Options options{.gpu = gpus[jobs.size() % gpus.size()], .file_type = static_cast<FileType>(jobs.size() % 4)};
    options.explain = options.file_type == FileType::Assembly;
    const Module module = Module::parse(text);
    const Result result = Compiler().compile(module, options);
    EXPECT_TRUE(result.ok()) << result.diagnostics.back().text;
    jobs.push_back({text, module, options, result.output});
  }
  return jobs;
}

TEST(Threads, SeparateCompilersGiveTheSameBytesWhateverCameBefore) {
  const std::vector<Job> jobs = make_jobs();
  ASSERT_GT(jobs.size(), 10);
  const Module refused = Module::parse("define void @f() \"dontcall-error\" {\n  call void @f()\n  ret void\n}\n");
  const auto work = [&](unsigned number) {
    Compiler compiler;
    for (size_t step = 0; step < jobs.size(); ++step) {
      const Job& job = jobs[((number % 2 == 0 ? step : jobs.size() - 1 - step) + size_t{number} * 5) % jobs.size()];
      Options options = job.options;
      options.threads = 1 + number;
      // Some share the module, and some read their own.
      EXPECT_EQ(compiler.compile(number < 2 ? job.module : Module::parse(job.text), options).output, job.output);
      EXPECT_FALSE(compiler.compile(refused, options).ok());
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned number = 0; number < 4; ++number) threads.emplace_back(work, number);
}

TEST(Threads, TheFirstErrorIsReportedAtAnyThreadCount) {
  // The second is larger, so several threads come to it first.
  const std::string text = many_kernels(6) + R"(define void @first() "dontcall-error" {
  call void @first()
  ret void
}
define void @second() "dontcall-error" {
  call void @second()
  call void @second()
  ret void
}
)";
  const std::string expected = Compiler().compile(Module::parse(text)).diagnostics.at(0).text;
  EXPECT_NE(expected.find("first"), std::string::npos);
  EXPECT_EQ(Compiler().compile(Module::parse(text), {.threads = 8}).diagnostics.at(0).text, expected);
}

}  // namespace
}  // namespace gcnisel
