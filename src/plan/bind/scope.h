#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "expr/expr.h"
#include "syntax/ast.h"

namespace riffle::binding {

struct NamedExpr {
  std::string name;
  ExprPtr expr;
};

/// The names that an expression can use: the columns of FROM's tables, and then the aliases that
/// the select list has defined so far.
class Scope {
 public:
  /// `name` qualifies the columns, and may be empty. `label` stands for the table in messages.
  void add_table(std::string name, std::string label, std::vector<NamedExpr> columns);
  /// Replaces any earlier alias of that name.
  void add_alias(NamedExpr alias);

  /// Whether a column or an alias has this name.
  bool has(std::string_view name) const;
  /// What `[table.]column[.field...]` stands for.
  ExprPtr resolve(std::span<const ast::Name> parts) const;
  /// What `qualifier.*` stands for: the columns of all tables, of one, or the fields of a struct.
  std::vector<NamedExpr> expand(std::span<const ast::Name> qualifier, SourceSpan span) const;

 private:
  /// Names and their expressions, in order.
  class Names {
   public:
    void add(NamedExpr entry);
    /// The latest entry of that name, or null.
    ExprPtr find(std::string_view name) const;
    const std::vector<NamedExpr>& entries() const { return entries_; }

   private:
    std::vector<NamedExpr> entries_;
    std::unordered_map<std::string, size_t> positions_;
  };

  struct Table {
    std::string name;
    std::string label;
    Names columns;
  };

  const Table* find_table(std::string_view name) const;
  ExprPtr find_column(const ast::Name& name) const;
  ExprPtr resolve_unqualified(const ast::Name& name, bool has_members) const;
  static PlacedError no_column(const ast::Name& name, std::span<const Table> tables,
                               std::vector<std::string> other_names);

  std::vector<Table> tables_;
  Names aliases_;
};

/// `input.field`, of a struct.
ExprPtr member_of(ExprPtr input, const ast::Name& field);

}  // namespace riffle::binding
