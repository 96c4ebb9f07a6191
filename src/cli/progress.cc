#include "cli/progress.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "cli/io.h"

namespace riffle {
namespace {

/// The other end of a pipe, such as a pager, may be drawing on the terminal itself.
bool output_is_pipe() {
  struct stat status = {};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

}  // namespace

ProgressBar::ProgressBar()
    : is_wanted_(isatty(STDERR_FILENO) != 0 && !output_is_pipe()),
      shares_terminal_(isatty(STDOUT_FILENO) != 0) {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::show(double done) {
  constexpr double patience_seconds = 0.5;
  constexpr size_t room_for_figures = 16;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  if (!is_wanted_ || elapsed.count() < patience_seconds) return;

  const size_t width = std::clamp<size_t>(terminal_width(STDERR_FILENO).value_or(0),
                                          room_for_figures, 40 + room_for_figures) -
                       room_for_figures;
  const auto filled = static_cast<size_t>(done * static_cast<double>(width));
  std::string bar;
  for (size_t cell = 0; cell < width; ++cell) bar += cell < filled ? "█" : "░";
  report(text("\r{} {:3.0f}% {:.1f} s\033[K", bar, done * 100, elapsed.count()));
  is_shown_ = true;
}

void ProgressBar::make_way() {
  if (shares_terminal_) erase();
}

void ProgressBar::erase() {
  if (std::exchange(is_shown_, false)) report("\r\033[K");
}

}  // namespace riffle
