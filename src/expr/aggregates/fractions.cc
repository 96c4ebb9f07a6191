#include "expr/aggregates/fractions.h"

#include <utility>

#include "base/error.h"
#include "expr/lists.h"
#include "expr/text_form.h"

namespace riffle {

Fractions Fractions::take_from(Call& call, double lowest) {
  call.require_count(2, 2);
  Fractions fractions{.is_list = call.type(1).id() == TypeId::List};
  if (fractions.is_list) {
    call.cast(1, Type::list(TypeId::Double));
  } else {
    call.require(1, TypeId::Double);
  }
  const Value& given = call.constant(1, "fraction");
  const bool has_parts = fractions.is_list && !given.is_null();
  for (const Value& fraction : has_parts ? given.parts() : std::vector{given}) {
    if (fraction.is_null() || fraction.is_nan() || fraction.as_real() < lowest ||
        fraction.as_real() > 1) {
      throw user_error("the fraction of {} must be between 0 and 1", call.name());
    }
    fractions.values.push_back(fraction.as_real());
  }
  // Unlike to_sql, this abridges no list, since the name must tell any two calls apart.
  fractions.sql = to_text(given);
  call.args.pop_back();
  return fractions;
}

Column Fractions::results(const Column& quantiles, size_t groups, const Buffer& validity) const {
  if (!is_list) return with_nulls(quantiles, validity);
  checked_element_count(quantiles.size());
  Buffer cells = Buffer::of<ListRef>(groups);
  const auto size = static_cast<uint32_t>(values.size());
  for (uint32_t group = 0; group < groups; ++group) {
    cells.data<ListRef>()[group] = {.offset = group * size, .size = size};
  }
  return Column::nested(Type::list(quantiles.type()), groups, std::move(cells), validity,
                        {quantiles});
}

}  // namespace riffle
