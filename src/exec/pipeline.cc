#include "exec/pipeline.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace riffle {

Pipeline Pipeline::from(Profiled<Source> source, std::vector<size_t> feeders) {
  return {.legs = {{.source = std::move(source)}}, .feeders = std::move(feeders)};
}

void Pipeline::add(const Profiled<Transform>& transform) {
  for (Leg& leg : legs) leg.transforms.push_back(transform);
}

void Pipeline::append(Pipeline other) {
  std::ranges::move(other.legs, std::back_inserter(legs));
  std::ranges::copy(other.feeders, std::back_inserter(feeders));
  std::ranges::copy(other.prerequisites, std::back_inserter(prerequisites));
}

}  // namespace riffle
