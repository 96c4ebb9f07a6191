#include "expr/build.h"
#include "columns/gather.h"

#include <algorithm>

#include "base/error.h"
#include "base/memory.h"
#include "base/names.h"
#include "expr/evaluator.h"
#include "expr/function.h"
#include "expr/lists.h"
#include "expr/node.h"
#include "expr/truths.h"

namespace riffle {
namespace {

ExprPtr as_condition(const ExprPtr& expr, std::string_view purpose) {
  const Type& type = expr->type;
  if (type.id() != TypeId::Boolean && type.id() != TypeId::Null && !type.is_numeric() &&
      !is_text_constant(expr)) {
    throw user_error("{} needs a BOOLEAN, not {}; compare the value with something", purpose,
                     type.name());
  }
  return make_cast(expr, TypeId::Boolean, {});
}

ExprPtr make_connective(ExprKind kind, const Exprs& args) {
  const Value decisive = Value::boolean(kind == ExprKind::Or);
  Exprs kept;
  bool is_decided = false;
  for (const ExprPtr& given : args) {
    const ExprPtr arg = as_condition(given, kind == ExprKind::Or ? "OR" : "AND");
    if (arg->kind == kind) {
      kept.insert(kept.end(), arg->args.begin(), arg->args.end());
    } else if (!is_constant(arg) || arg->value.is_null()) {
      kept.push_back(arg);
    } else {
      is_decided |= arg->value == decisive;
    }
  }
  if (is_decided) return make_typed_constant(decisive);
  if (kept.empty()) return make_typed_constant(Value::boolean(kind == ExprKind::And));
  if (kept.size() == 1) return kept.front();
  return fold(make_node({.kind = kind, .type = TypeId::Boolean, .args = std::move(kept)}));
}

Column negate(const uint8_t* __restrict bytes, size_t rows, Buffer validity) {
  const Buffer cells = Buffer::allocate(rows);
  uint8_t* __restrict out = cells.data();
  for (size_t i = 0; i < rows; ++i) out[i] = static_cast<uint8_t>(bytes[i] == 0);
  return Column::flat(TypeId::Boolean, rows, cells, std::move(validity));
}

}  // namespace

ExprPtr make_column(ColumnId id, Type type, std::string name) {
  return make_node(
      {.kind = ExprKind::Column, .type = std::move(type), .column = id, .name = std::move(name)});
}

ExprPtr make_constant(Value value) {
  return make_node({.type = value.type(), .value = std::move(value), .is_literal = true});
}

ExprPtr make_typed_constant(Value value) {
  return make_node({.type = value.type(), .value = std::move(value)});
}

ExprPtr fold(ExprPtr expr) {
  if (!std::ranges::all_of(expr->args, is_constant) || is_volatile(*expr)) return expr;
  try {
    // What is large is left to the query, whose budget it then counts against.
    constexpr size_t most_bytes = size_t{16} << 20;
    const MemoryScope scope(
        std::make_shared<MemoryAccount>(std::make_shared<MemoryBudget>(most_bytes)), "a constant");
    return make_typed_constant(evaluate_constant(expr));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::User && error.kind() != ErrorKind::Resource) throw;
    return expr;
  }
}

Value evaluate_constant(const ExprPtr& expr) {
  if (is_constant(expr)) return expr->value;
  const Column result = Evaluator(expr).evaluate({.rows = 1});
  // As a Value, a list takes many times this memory, and none of it from the budget.
  constexpr size_t most_list_bytes = size_t{32} << 20;
  if (result.type().is_nested() && held_bytes(result) > most_list_bytes) {
    throw user_error("a list of over 32 MiB cannot be a constant; compute it in a SELECT");
  }
  return result.value(0);
}

ExprPtr make_is_null(ExprPtr input) {
  const auto kernel = [](const Operands& in) {
    const Buffer validity = validity_of(in.args[0]);
    if (!validity) return Column::constant(Value::boolean(false), in.rows);
    return negate(validity.data(), in.rows, {});
  };
  const auto bounds = [](const Expr& call, const BoundsOfColumn& columns) {
    const Bounds given = bounds_of(*call.args[0], columns);
    return Truths{.may_be_true = given.may_be_null,
                  .may_be_false = given.may_be_ordinary || may_be_nan(given, call.args[0]->type)}
        .bounds();
  };
  return make_bound_call(
      {"IS NULL", kernel, {.accepts_null = true, .bounds = bounds, .notation = Notation::Postfix}},
      TypeId::Boolean, {std::move(input)});
}

ExprPtr make_not(ExprPtr input) {
  const auto kernel = [](const Operands& in) {
    const Column truths = in.args[0].flattened();
    return negate(truths.cells<uint8_t>(), in.rows, truths.validity_buffer());
  };
  const auto bounds = [](const Expr& call, const BoundsOfColumn& columns) {
    return Truths::of(bounds_of(*call.args[0], columns)).negated().bounds();
  };
  input = as_condition(input, "NOT");
  return make_bound_call({"NOT", kernel, {.bounds = bounds, .notation = Notation::Operator}},
                         TypeId::Boolean, {std::move(input)});
}

ExprPtr make_and(const Exprs& args) { return make_connective(ExprKind::And, args); }

ExprPtr make_or(const Exprs& args) { return make_connective(ExprKind::Or, args); }

ExprPtr make_case(Exprs args, const ExprContext& context) {
  Exprs results;
  for (size_t i = 1; i < args.size(); i += 2) results.push_back(std::move(args[i]));
  results.push_back(std::move(args.back()));
  Type type = unify(results, "the results of CASE", context);

  Exprs kept;
  ExprPtr otherwise;
  for (size_t i = 0; i + 1 < results.size(); ++i) {
    const ExprPtr condition = as_condition(args[2 * i], "WHEN");
    if (otherwise) continue;
    if (!is_constant(condition)) {
      kept.insert(kept.end(), {condition, results[i]});
    } else if (condition->value == Value::boolean(true)) {
      otherwise = results[i];
    }
  }
  kept.push_back(otherwise ? otherwise : results.back());
  if (kept.size() == 1) return kept.front();
  return make_node({.kind = ExprKind::Case, .type = std::move(type), .args = std::move(kept)});
}

ExprPtr make_coalesce(Exprs args, const ExprContext& context) {
  if (args.empty()) throw user_error("COALESCE needs at least one argument");
  Type type = unify(args, "COALESCE", context);
  std::erase_if(args, is_null_constant);
  if (args.empty()) return make_typed_constant(Value(type));
  const auto last = std::ranges::find_if(args, is_constant);
  if (last != args.end()) args.erase(last + 1, args.end());
  if (args.size() == 1) return args.front();
  return make_node({.kind = ExprKind::Coalesce, .type = std::move(type), .args = std::move(args)});
}

ExprPtr make_struct(std::vector<std::string> names, Exprs fields) {
  if (fields.empty()) throw user_error("a struct needs at least one field");
  std::vector<Field> schema;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (std::ranges::any_of(schema, [&](const Field& f) { return same_name(f.name, names[i]); })) {
      throw user_error("the struct has two fields named \"{}\"; rename one", names[i]);
    }
    schema.push_back({std::move(names[i]), fields[i]->type});
  }
  const auto kernel = [](const Operands& in) {
    return Column::nested(in.type, in.rows, {}, {}, {in.args.begin(), in.args.end()});
  };
  return make_bound_call({"struct_pack", kernel, {.accepts_null = true}},
                         Type::structure(std::move(schema)), std::move(fields));
}

ExprPtr make_struct_field(ExprPtr input, std::string_view field) {
  const Type type = input->type;
  if (type.id() == TypeId::Map) {
    return make_call("element_at_index",
                     {std::move(input), make_constant(Value::varchar(std::string(field)))}, {});
  }
  if (type.id() != TypeId::Struct) {
    throw user_error("cannot take the field \"{}\" of {}, which is {} and not a struct", field,
                     to_sql(*input), type.name());
  }
  std::vector<std::string> names;
  for (const Field& known : type.fields()) names.push_back(known.name);
  auto found = std::ranges::find(names, field);
  if (found == names.end()) {
    found = std::ranges::find_if(names, [&](const auto& name) { return same_name(name, field); });
  }
  if (found == names.end()) {
    throw user_error("no field \"{}\" in {}{}", field, to_sql(*input), did_you_mean(field, names));
  }
  const auto index = static_cast<size_t>(found - names.begin());
  return make_bound_call({"struct_extract",
                          [index](const Operands& in) { return field_of(in.args[0], index); },
                          {.notation = Notation::Field}},
                         type.fields()[index].type,
                         {std::move(input), make_constant(Value::bigint(found - names.begin()))});
}

}  // namespace riffle
