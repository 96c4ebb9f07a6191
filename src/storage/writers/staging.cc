#include "storage/writers/staging.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "base/error.h"

namespace riffle {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view name_prefix = ".riffle-copy-";
constexpr size_t name_digits = 16;
constexpr const char* pending = "new";
constexpr const char* committed = "done";
constexpr const char* open_inbox = "parts";
constexpr const char* closed_inbox = "dropped";

Descriptor open_folder(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

/// Relative, so that the output can be moved as a whole.
fs::path link_target(const fs::path& staging, const fs::path& file) {
  return (staging.filename() / committed / file).lexically_relative(file.parent_path());
}

/// The files of a stage that have a link in the parent.
std::vector<fs::path> linked_files(const fs::path& staging, const char* stage) {
  std::vector<fs::path> files;
  if (!fs::is_directory(staging / stage)) return files;
  for (const auto& entry : fs::recursive_directory_iterator(staging / stage)) {
    fs::path file = entry.path().lexically_relative(staging / stage);
    const fs::path link = staging.parent_path() / file;
    if (fs::is_symlink(link) && fs::read_symlink(link) == link_target(staging, file)) {
      files.push_back(std::move(file));
    }
  }
  return files;
}

/// If a step fails, the rest is left for a later sweep, and readers see what they saw before.
void settle(const fs::path& staging) noexcept {
  try {
    const fs::path parent = staging.parent_path();
    for (const fs::path& file : linked_files(staging, committed)) {
      fs::rename(staging / committed / file, parent / file);
    }
    for (const fs::path& file : linked_files(staging, pending)) {
      fs::remove(parent / file);
      fs::path folder = file.parent_path();
      while (!folder.empty() && ::rmdir((parent / folder).c_str()) == 0) {
        folder = folder.parent_path();
      }
    }
    // A writer that has not heard of the end could otherwise add files as fast as they are removed.
    if (fs::exists(staging / open_inbox)) fs::rename(staging / open_inbox, staging / closed_inbox);
    fs::remove_all(staging);
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace

int check_call(int result) {
  if (result >= 0) return result;
  throw fs::filesystem_error("", std::error_code(errno, std::generic_category()));
}

void sync_path(const fs::path& path) {
  const Descriptor file(check_call(::open(path.c_str(), O_RDONLY | O_CLOEXEC)));
  // Some file systems cannot sync a folder.
  if (::fsync(file.number()) != 0 && errno != EINVAL) check_call(-1);
}

bool Staging::is_staging(std::string_view name) {
  return name.starts_with(name_prefix) && name.size() == name_prefix.size() + name_digits;
}

bool Staging::is_inbox(const fs::path& path) {
  return path.filename() == open_inbox && is_staging(path.parent_path().filename().native());
}

void Staging::sweep(const fs::path& parent) {
  std::error_code unlisted;
  for (const auto& entry : fs::directory_iterator(parent, unlisted)) {
    if (!is_staging(entry.path().filename().native())) continue;
    const Descriptor folder = open_folder(entry.path());
    struct stat status{};
    if (folder && ::fstat(folder.number(), &status) == 0 && status.st_uid == ::geteuid() &&
        ::flock(folder.number(), LOCK_EX | LOCK_NB) == 0) {
      settle(entry.path());
    }
  }
}

Staging::Staging(const fs::path& parent) {
  // A sweep may take the folder before it is locked.
  do {
    uint64_t random = 0;
    check_call(static_cast<int>(::getrandom(&random, sizeof random, 0)));
    path_ = parent / text("{}{:0{}x}", name_prefix, random, name_digits);
    check_call(::mkdir(path_.c_str(), 0777));
    lock_ = open_folder(path_);
    if (!lock_ && errno != ENOENT) check_call(-1);
    // Where the file system has no locks, a sweep gets none either.
    while (::flock(lock_.number(), LOCK_EX) != 0 && errno == EINTR) {
    }
  } while (!fs::exists(path_));
}

Staging::~Staging() { settle(path_); }

fs::path Staging::output() const { return path_ / pending; }

fs::path Staging::inbox() const { return path_ / open_inbox; }

bool Staging::link(const fs::path& file) const {
  const fs::path link = path_.parent_path() / file;
  const int result = ::symlink(link_target(path_, file).c_str(), link.c_str());
  if (result != 0 && (errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS)) return false;
  check_call(result);
  return true;
}

void Staging::commit() const {
  fs::rename(output(), path_ / committed);
  sync_path(path_);
}

}  // namespace riffle
