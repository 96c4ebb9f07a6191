#pragma once

// The registry of scalar functions. To add one, add an entry to a table in expr/functions/.

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expr.h"
#include "expr/expr_bounds.h"
#include "expr/kernel.h"

namespace riffle {

/// How a function's result moves as one argument grows.
enum class Order : uint8_t { Unknown, Kept, Reversed };

/// How to_sql shows a call.
enum class Notation : uint8_t { Function, Operator, Postfix, In, Cast, Field };

/// What planning and evaluation may assume of a function.
struct Traits {
  bool can_fail = false;
  /// Costs more for a row than it does to set the row aside.
  bool is_costly = false;
  bool is_volatile = false;
  /// If not, a NULL argument gives NULL.
  bool accepts_null = false;
  /// Holds, not strictly, for the argument `subject` while all others are constants. The function
  /// must give NULL for no ordinary value, and NaN for NaN alone.
  Order order = Order::Unknown;
  size_t subject = 0;
  /// The time zone that the function depends on, if any. `order` may then fail close to a change
  /// of its offset.
  std::string zone;
  /// The bounds of a call that is not described by `order`.
  std::function<Bounds(const Expr& call, const BoundsOfColumn& columns)> bounds;
  Notation notation = Notation::Function;
};

/// All that the choice of an overload may know of an argument.
struct ArgumentShape {
  Type type;
  /// Null unless the argument is a constant.
  ExprPtr constant;
};

std::vector<ArgumentShape> shapes_of(const Exprs& args);

/// What a function of the registry was bound to, before it converted or absorbed any argument.
struct CallOrigin {
  std::vector<ArgumentShape> args;
  ExprContext context;
};

struct BoundFunction {
  /// With the arguments, the result's type and the zone, this determines the computation.
  std::string name;
  Kernel kernel;
  Traits traits;
  /// Lets another process bind it again. expr/rebind.cc knows the few functions that have none.
  std::optional<CallOrigin> origin;
};

/// A call of `function`, folded if it can be.
ExprPtr make_bound_call(BoundFunction function, Type result, Exprs args);

class Call;

struct Function {
  /// Separated by spaces. The first is the one that plans show.
  std::string_view names;
  /// As the manual shows a call.
  std::string_view signature;
  std::string_view description;
  /// Chooses the overload.
  ExprPtr (*bind)(Call& call);
};

struct FunctionTopic {
  std::string_view title;
  std::span<const Function> functions;
};

/// Every scalar function and operator.
std::span<const FunctionTopic> function_topics();

std::vector<std::string> names_of(const Function& function);

/// Throws a user error, with a suggestion, if there is none.
const Function& find_scalar_function(std::string_view name);

/// A call whose overload is being chosen.
class Call {
 public:
  Call(const Function& function, Exprs arguments, const ExprContext& context)
      : args(std::move(arguments)),
        context(context),
        function_(function),
        given_(shapes_of(args)) {}

  std::string name() const;
  size_t size() const { return args.size(); }
  const Type& type(size_t index) const { return args[index]->type; }

  /// Whether an argument converts to `type` without a CAST.
  bool fits(size_t index, const Type& type) const;
  /// If the arguments fit `types`, converts them and returns true.
  bool accept(std::initializer_list<Type> types);
  /// The same, but rejects the call if they do not.
  void require(std::initializer_list<Type> types);
  void require(size_t index, const Type& type);
  void require_count(size_t least, size_t most) const;
  /// Converts an argument as CAST would.
  void cast(size_t index, const Type& type);
  /// Adds a last argument if there are just `count`.
  void default_to(size_t count, Value value);
  /// The value of an argument that has to be a constant; `role` names it in the error.
  const Value& constant(size_t index, std::string_view role) const;

  /// Throws the error that shows the given types beside the signature.
  [[noreturn]] void reject() const;

  ExprPtr finish(Type result, Kernel kernel, Traits traits = {});
  /// What finish() returned, around which the function may have built more. Null before that.
  const ExprPtr& finished() const { return finished_; }

  Exprs args;
  const ExprContext& context;

 private:
  const Function& function_;
  std::vector<ArgumentShape> given_;
  ExprPtr finished_;
};

}  // namespace riffle
