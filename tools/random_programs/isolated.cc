#include "tools/random_programs/isolated.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"

namespace gcnisel::random_programs {

void restart_time_limit() {
  constexpr unsigned kSeconds = 120;
  alarm(kSeconds);
}

Finding isolated(const std::function<Finding()>& work) {
  int ends[2];
  const pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) return {Verdict::Crash, absl::StrCat("cannot start a process: ", std::strerror(errno))};
  if (child == 0) {
    restart_time_limit();
    const Finding found = work();
    const bool is_sent = write(ends[1], found.detail.data(), found.detail.size()) >= 0;
    _exit(static_cast<int>(is_sent ? found.verdict : Verdict::Crash));
  }
  close(ends[1]);
  std::string detail;
  char buffer[4096];
  for (ssize_t size = 0; (size = read(ends[0], buffer, sizeof buffer)) > 0;) detail.append(buffer, size);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return {Verdict::Crash, strsignal(WTERMSIG(status))};
  return {std::min(static_cast<Verdict>(WEXITSTATUS(status)), Verdict::Difference), detail};
}

}  // namespace gcnisel::random_programs
