#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "expr/expr.h"
#include "syntax/ast.h"

namespace riffle::binding {

struct PipedField {
  /// As the result shows it: `own_name`, or `table.own_name` if a join met another of that name.
  std::string name;
  std::string own_name;
  /// The names that may come before `own_name`. The last is the one to show.
  std::vector<std::string> tables;
  ExprPtr expr;
};

/// The fields that one step of a pipeline hands to the next.
class PipedFields {
 public:
  /// Only their expressions may be changed through this.
  std::span<PipedField> all() { return fields_; }
  std::span<const PipedField> all() const { return fields_; }
  void add(PipedField field);
  void replace_all(std::vector<PipedField> fields);

  /// A field that is not among them yet.
  PipedField make(std::string name, ExprPtr expr) const;
  /// Lets `table.field` reach each field, and those that are made later.
  void qualify(const std::string& table);

  /// A field, or a part of a struct, which then has the whole path as its name.
  std::optional<PipedField> find(const ast::Name& name) const;
  /// Throws if there is none.
  PipedField get(const ast::Name& name) const;
  /// The position of a whole field.
  std::optional<size_t> position_of(const ast::Name& name) const;
  PlacedError no_field(const ast::Name& name) const;

  void keep(std::span<const ast::Name> patterns);
  void remove(std::span<const ast::Name> patterns);
  void rename(const ast::Name& from, const ast::Name& to);
  /// Replaces the field of that name in its place, or adds one.
  void assign(const ast::Name& name, ExprPtr expr);
  /// Adds the fields of a join's right side. Those that share a name get their table's before it.
  void append(const PipedFields& right, SourceSpan span);

 private:
  std::vector<PipedField> matching(const ast::Name& pattern) const;
  void rename_matching(const ast::Name& from, const ast::Name& to);
  /// The positions of all the fields that `name` could mean, and perhaps of others, ascending.
  std::span<const size_t> candidates(const std::string& name) const;
  std::optional<size_t> exact_position(const std::string& name) const;

  std::vector<PipedField> fields_;
  /// By what all the ways to write a field's name have in common.
  std::unordered_map<std::string, std::vector<size_t>> positions_;
  std::vector<std::string> tables_;
};

}  // namespace riffle::binding
