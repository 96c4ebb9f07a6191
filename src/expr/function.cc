#include "expr/function.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/names.h"
#include "expr/cast.h"
#include "expr/functions/topics.h"
#include "expr/node.h"
#include "expr/window_call.h"

namespace riffle {

const Function& find_scalar_function(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string, const Function*> functions;
    for (const FunctionTopic& topic : function_topics()) {
      for (const Function& function : topic.functions) {
        for (std::string& alias : names_of(function)) functions[std::move(alias)] = &function;
      }
    }
    return functions;
  }();
  if (const auto found = by_name.find(fold_case(name)); found != by_name.end()) {
    return *found->second;
  }
  std::vector<std::string> known = window_function_names();
  if (std::ranges::count(known, fold_case(name)) > 0) {
    throw user_error("{0} is a window function; write {0}(...) OVER (...)", name);
  }
  std::ranges::move(aggregate_names(), std::back_inserter(known));
  for (const auto& entry : by_name) known.push_back(entry.first);
  std::ranges::sort(known);
  throw user_error("no function \"{}\"{}", name, did_you_mean(name, known));
}

std::span<const FunctionTopic> function_topics() {
  static const std::array topics = {
      FunctionTopic{"Operators", operator_functions()},
      FunctionTopic{"Choices and types", conditional_functions()},
      FunctionTopic{"Math", math_functions()},
      FunctionTopic{"Strings", string_functions()},
      FunctionTopic{"Patterns", pattern_functions()},
      FunctionTopic{"Regular expressions", regex_functions()},
      FunctionTopic{"Dates and times", date_functions()},
      FunctionTopic{"Parts of dates and times", date_part_functions()},
      FunctionTopic{"Dates and times as text", time_format_functions()},
      FunctionTopic{"Lists, maps and structs", nested_functions()},
      FunctionTopic{"Making lists and maps", list_making_functions()},
      FunctionTopic{"JSON", json_functions()},
      FunctionTopic{"Encodings", encoding_functions()},
  };
  return topics;
}

std::vector<std::string> names_of(const Function& function) {
  std::vector<std::string> names(1);
  for (const char c : function.names) {
    if (c == ' ') {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  return names;
}

std::vector<ArgumentShape> shapes_of(const Exprs& args) {
  std::vector<ArgumentShape> shapes;
  shapes.reserve(args.size());
  for (const ExprPtr& arg : args) shapes.push_back({arg->type, is_constant(arg) ? arg : nullptr});
  return shapes;
}

ExprPtr make_bound_call(BoundFunction function, Type result, Exprs args) {
  Traits& traits = function.traits;
  for (size_t i = 0; i < args.size(); ++i) {
    if (!traits.accepts_null && is_null_constant(args[i])) {
      return make_typed_constant(Value(std::move(result)));
    }
    if (i != traits.subject && !is_constant(args[i])) traits.order = Order::Unknown;
  }
  return fold(make_node({.kind = ExprKind::Call,
                         .type = std::move(result),
                         .args = std::move(args),
                         .function = std::make_shared<const BoundFunction>(std::move(function))}));
}

ExprPtr make_call(std::string_view name, Exprs args, const ExprContext& context) {
  const Function& function = find_scalar_function(name);
  Call call(function, std::move(args), context);
  return function.bind(call);
}

std::string Call::name() const {
  return std::string(function_.names.substr(0, function_.names.find(' ')));
}

bool Call::fits(size_t index, const Type& type) const {
  const Type& given = this->type(index);
  if (given == type || given.id() == TypeId::Null) return true;
  if (is_text_constant(args[index])) return !type.is_nested();
  if (type.is_integer()) return given.is_integer() || given == Type::decimal(38, 0);
  if (type.is_floating()) return given.is_numeric();
  if (given.id() == type.id()) return !type.is_nested();
  return type.is_timestamp() && (given.id() == TypeId::Date || given.id() == TypeId::Timestamp);
}

bool Call::accept(std::initializer_list<Type> types) {
  if (types.size() != size()) return false;
  for (size_t i = 0; i < size(); ++i) {
    if (!fits(i, std::data(types)[i])) return false;
  }
  for (size_t i = 0; i < size(); ++i) cast(i, std::data(types)[i]);
  return true;
}

void Call::require(std::initializer_list<Type> types) {
  if (!accept(types)) reject();
}

void Call::require(size_t index, const Type& type) {
  if (index >= size() || !fits(index, type)) reject();
  cast(index, type);
}

void Call::require_count(size_t least, size_t most) const {
  if (size() < least || size() > most) reject();
}

void Call::cast(size_t index, const Type& type) {
  args[index] = make_cast(args[index], type, context);
}

void Call::default_to(size_t count, Value value) {
  if (size() == count) args.push_back(make_constant(std::move(value)));
}

const Value& Call::constant(size_t index, std::string_view role) const {
  if (is_constant(args[index])) return args[index]->value;
  // A constant that was not folded has an error of its own to report.
  if (columns_of(*args[index]).empty()) evaluate_constant(args[index]);
  throw user_error("the {} of {} must be a constant", role, name());
}

void Call::reject() const {
  std::vector<std::string> types;
  types.reserve(args.size());
  for (const ExprPtr& arg : args) types.push_back(arg->type.name());
  throw user_error("{} does not take ({}); write {}, with a CAST if need be", name(),
                   join(types, ", "), function_.signature);
}

ExprPtr Call::finish(Type result, Kernel kernel, Traits traits) {
  std::string shown = name();
  if (shown[0] < 'a' || shown[0] > 'z') traits.notation = Notation::Operator;
  finished_ = make_bound_call({std::move(shown), std::move(kernel), std::move(traits),
                               CallOrigin{std::move(given_), context}},
                              std::move(result), std::move(args));
  return finished_;
}

}  // namespace riffle
