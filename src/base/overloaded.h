#pragma once

namespace riffle {

/// One visitor for std::visit, from a lambda for each alternative.
template <class... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};

}  // namespace riffle
