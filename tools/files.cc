#include "tools/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace gcnisel::tools {
namespace {

constexpr size_t kMaxInputBytes = size_t{512} << 20;

absl::Status system_error(const char* action, const std::string& path) {
  return absl::UnavailableError(absl::StrCat("cannot ", action, " '", path, "': ", std::strerror(errno)));
}

bool write_and_close(int file, std::string_view contents) {
  if (file < 0) return false;
  for (ssize_t count = 0; !contents.empty() && (count = write(file, contents.data(), contents.size())) > 0;) {
    contents.remove_prefix(count);
  }
  return close(file) == 0 && contents.empty();
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

}  // namespace

absl::Status enter_users_directory() {
  const char* directory = std::getenv("BUILD_WORKING_DIRECTORY");
  return directory == nullptr || chdir(directory) == 0 ? absl::OkStatus() : system_error("enter", directory);
}

absl::StatusOr<std::string> read_file(const std::string& path) {
  const int file = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
  struct stat facts {};
  if (file < 0) return system_error("read", path);
  const absl::Cleanup closer = [file] { close(file); };
  fstat(file, &facts);

  // One byte more than the expected size shows the end without growing.
  std::string text;
  size_t size = 0;
  for (size_t room = facts.st_size + 1; room <= kMaxInputBytes; room = std::max<size_t>(2 * room, 1 << 16)) {
    text.resize(room);
    for (ssize_t count = 0; size < room; size += count) {
      count = read(file, &text[size], room - size);
      if (count < 0) return system_error("read", path);
      if (count > 0) continue;
      text.resize(size);
      return text;
    }
  }
  return absl::InvalidArgumentError(absl::StrCat("'", path, "' passes the limit of ", kMaxInputBytes >> 20, " MiB"));
}

absl::Status check_is_not_input(const std::string& output, const std::string& input) {
  std::error_code ignored;
  const std::string source = input == "-" ? "/dev/stdin" : input;
  const bool is_same = output != "-" && std::filesystem::is_regular_file(source, ignored) &&
                       std::filesystem::equivalent(output, source, ignored);
  return is_same ? absl::InvalidArgumentError(absl::StrCat("writing '", output, "' would destroy the input"))
                 : absl::OkStatus();
}

absl::Status write_file(const std::string& path, std::string_view contents) {
  struct stat old {};
  const bool exists = path != "-" && lstat(path.c_str(), &old) == 0;
  // Renaming would replace a device, a pipe or a link, not write to it.
  if (path == "-" || (exists && !S_ISREG(old.st_mode))) {
    const int file = path == "-" ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    return write_and_close(file, contents) ? absl::OkStatus() : system_error("write", path);
  }

  // A signal waits until the temporary file is gone.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const absl::Cleanup unblocker = [&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };

  // Its name is not made from the output's, which may be as long as a name can be.
  std::string temporary = std::filesystem::path(path).replace_filename(".isel.XXXXXX");
  const int file = mkstemp(temporary.data());
  if (file < 0) return system_error("write", path);
  fchmod(file, exists ? old.st_mode & ACCESSPERMS : mode_of_new_files());
  if (write_and_close(file, contents) && std::rename(temporary.c_str(), path.c_str()) == 0) return absl::OkStatus();
  absl::Status status = system_error("write", path);
  unlink(temporary.c_str());
  return status;
}

}  // namespace gcnisel::tools
