#pragma once

#include <string>
#include <vector>

#include "expr/function.h"

namespace riffle {

/// Which quantiles a call asks for: one, or a list of them.
struct Fractions {
  /// Removes them from `call`, whose second and last argument they are.
  static Fractions take_from(Call& call, double lowest = 0);

  Type result_type(const Type& element) const { return is_list ? Type::list(element) : element; }
  /// The result for `groups`, given a quantile for each group and fraction, group after group.
  Column results(const Column& quantiles, size_t groups, const Buffer& validity) const;

  std::vector<double> values;
  bool is_list = false;
  std::string sql;
};

}  // namespace riffle
