#pragma once

// The tables of the function registry, one for each file of this folder.

#include "expr/function.h"

namespace riffle {

std::span<const Function> operator_functions();
std::span<const Function> conditional_functions();
std::span<const Function> math_functions();
std::span<const Function> string_functions();
std::span<const Function> pattern_functions();
std::span<const Function> regex_functions();
std::span<const Function> date_part_functions();
std::span<const Function> date_functions();
std::span<const Function> time_format_functions();
std::span<const Function> nested_functions();
std::span<const Function> list_making_functions();
std::span<const Function> json_functions();
std::span<const Function> encoding_functions();

/// The overloads of "+", "-", "*" and "/" for dates, times and intervals.
ExprPtr bind_time_arithmetic(Call& call);

/// The overloads of "||" and "length" for lists.
ExprPtr bind_list_concat(Call& call);
ExprPtr bind_list_length(Call& call);

}  // namespace riffle
