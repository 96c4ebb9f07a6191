#include "base/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

namespace riffle {
namespace {

constexpr const char* cgroup_root = "/sys/fs/cgroup";

/// The folders of this process's version 2 cgroup and its ancestors, any of which may set a limit.
std::vector<std::string> cgroup_folders() {
  std::vector<std::string> folders = {cgroup_root};
  std::ifstream membership("/proc/self/cgroup");
  for (std::string line; std::getline(membership, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::string path = line.substr(3); path.size() > 1; path.resize(path.rfind('/'))) {
      folders.push_back(cgroup_root + path);
    }
  }
  return folders;
}

/// The positive numbers that a file begins with. "max" and -1 both mean no limit.
std::vector<double> read_numbers(const std::string& path) {
  std::ifstream file(path);
  std::vector<double> numbers;
  for (double number = 0; file >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

size_t measure_cores() {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  for (const std::string& folder : cgroup_folders()) {
    const std::vector<double> share = read_numbers(folder + "/cpu.max");
    if (share.size() == 2) cores = std::min(cores, share[0] / share[1]);
  }
  for (const double quota : read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")) {
    for (const double period : read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us")) {
      cores = std::min(cores, quota / period);
    }
  }
  return static_cast<size_t>(std::max(1.0, std::ceil(cores)));
}

size_t measure_memory() {
  auto bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::vector<std::string> paths = {"/sys/fs/cgroup/memory/memory.limit_in_bytes"};
  for (const std::string& folder : cgroup_folders()) paths.push_back(folder + "/memory.max");
  for (const std::string& path : paths) {
    for (const double limit : read_numbers(path)) bytes = std::min(bytes, limit);
  }
  return static_cast<size_t>(bytes);
}

}  // namespace

size_t usable_cores() {
  static const size_t cores = measure_cores();
  return cores;
}

size_t usable_memory() {
  static const size_t bytes = measure_memory();
  return bytes;
}

}  // namespace riffle
