#pragma once

// What a query says, before any name is resolved. Spellings that mean the same have one form here,
// so the binder knows nothing of the language that the query was written in.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "columns/direction.h"
#include "columns/kernels.h"
#include "columns/type.h"

namespace riffle::ast {

/// No tree is deeper than this, so any pass over one may recurse.
constexpr uint32_t max_depth = 256;

/// The error for going past max_depth.
PlacedError too_deep(SourceSpan span);

struct Name {
  std::string text;
  SourceSpan span;
  bool quoted = false;
};

struct Expr;
using ExprPtr = std::unique_ptr<Expr>;
using Exprs = std::vector<ExprPtr>;

// The forms of an expression. Each comment says what its Expr::args are, if it has any.

struct Literal {
  enum class Kind : uint8_t { Null, Boolean, Number, String };
  Kind kind = Kind::Null;
  /// "true" or "false", a number with its sign and without underscores, or a string's bytes.
  std::string text;
};

struct Parameter {
  size_t index = 0;
};

/// A column, perhaps after its table and perhaps followed by struct fields.
struct ColumnRef {
  std::vector<Name> parts;
};

/// `*`, or `x.*` of a table or struct. Args: the new value of each of `replaced`.
struct Star {
  std::vector<Name> qualifier;
  std::vector<Name> excluded;
  std::vector<Name> replaced;
};

/// A function or an operator of the registry. Args: its arguments.
struct Call {
  enum class Notation : uint8_t { Function, Operator };
  /// In lower case.
  Name function;
  Notation notation = Notation::Function;
};

/// Args: the left and the right side.
struct Compare {
  Comparison comparison;
};

/// Args: the left and the right side.
struct IsDistinct {};

/// Args: the operand.
struct IsNull {};

/// Args: the operand. NOT IN, IS NOT NULL and their kin are this around the plain form.
struct Not {};

/// Args: two or more terms.
struct Junction {
  enum class Kind : uint8_t { And, Or };
  Kind kind = Kind::And;
};

/// Args: the operand, the low end and the high end.
struct Between {};

/// Args: the operand, then the list's items.
struct In {};

/// Args: the operand if there is one, pairs of WHEN and THEN, and the ELSE.
struct Case {
  bool has_operand = false;
};

/// Args: the operand.
struct Cast {
  Type type;
  bool null_on_failure = false;
};

/// `(a, b)`. Args: its values.
struct Row {};

/// `{'a': 1}`. Args: the value of each field.
struct Struct {
  std::vector<Name> fields;
};

/// `(x).field`. Args: the struct.
struct FieldOf {
  Name field;
};

struct Expr {
  using Form = std::variant<Literal, Parameter, ColumnRef, Star, Call, Compare, IsDistinct, IsNull,
                            Not, Junction, Between, In, Case, Cast, Row, Struct, FieldOf>;

  Form form;
  Exprs args;
  SourceSpan span;
  /// The levels of this tree.
  uint32_t height = 1;

  template <class Alternative>
  const Alternative* as() const {
    return std::get_if<Alternative>(&form);
  }
};

/// Throws if the tree would be deeper than max_depth.
ExprPtr make_expr(Expr::Form&& form, SourceSpan span, Exprs&& args = {});

/// Stands in for an initializer list, which cannot hold what only moves.
template <class... Items>
Exprs exprs(Items... items) {
  Exprs list;
  (list.push_back(std::move(items)), ...);
  return list;
}

/// As SQL with every operator in brackets. It is the name of a result column that has no alias.
std::string to_sql(const Expr& expr);

/// `name = value` among a table function's arguments.
struct Option {
  Name name;
  ExprPtr value;
};

struct Query;

/// A registered table, or else a path.
struct NamedTable {
  Name name;
};

/// A file, folder or glob.
struct PathTable {
  std::string path;
};

struct TableFunction {
  Name function;
  Exprs args;
  std::vector<Option> options;
};

struct DerivedTable {
  std::unique_ptr<Query> query;
};

/// At least one row. All have the same size, which is not 0.
struct ValuesTable {
  std::vector<Exprs> rows;
};

/// An item of FROM.
struct Table {
  std::variant<NamedTable, PathTable, TableFunction, DerivedTable, ValuesTable> source;
  /// Of the source alone.
  SourceSpan span;
  std::optional<Name> alias;
  /// New names for its first columns.
  std::vector<Name> column_aliases;
};

struct SelectItem {
  ExprPtr expr;
  std::optional<Name> alias;
};

struct Select {
  std::vector<SelectItem> items;
  std::optional<Table> from;
  ExprPtr where;
};

/// A row for each column of `query`.
struct Describe {
  std::unique_ptr<Query> query;
};

struct ShowTables {};

struct OrderItem {
  /// A Star for ORDER BY ALL.
  ExprPtr expr;
  Direction direction;
};

/// Whatever yields rows.
struct Query {
  std::variant<Select, Describe, ShowTables> body;
  std::vector<OrderItem> order_by;
  ExprPtr limit;
  ExprPtr offset;
  SourceSpan span;
};

/// `SELECT * FROM table`.
std::unique_ptr<Query> select_all(Table table);

struct Explain {
  std::unique_ptr<Query> query;
  bool analyze = false;
};

/// SET, or RESET when there is no value.
struct Set {
  Name name;
  ExprPtr value;
};

/// SHOW of a setting or a table, or of all settings when there is no name.
struct Show {
  std::optional<Name> name;
};

struct Copy {
  struct Option {
    Name name;
    /// None for a flag, and several for a list. A bare name is a string here.
    Exprs values;
  };

  std::unique_ptr<Query> query;
  ExprPtr path;
  std::vector<Option> options;
};

struct Statement {
  std::variant<std::unique_ptr<Query>, Explain, Set, Show, Copy> form;
  SourceSpan span;
  /// How many parameters the whole text takes, its other statements included.
  size_t parameter_count = 0;
};

}  // namespace riffle::ast
