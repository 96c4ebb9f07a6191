#pragma once

// The rules of the SQL grammar that its files call in one another.

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "syntax/ast.h"
#include "syntax/token_stream.h"

namespace riffle::grammar {

/// How tightly an operator binds, loosest first.
enum class Precedence : uint8_t {
  Lowest,
  Or,
  And,
  Not,
  Is,
  Comparison,
  Membership,  ///< BETWEEN, IN, LIKE
  Arrow,       ///< -> and ->>
  Other,       ///< ||, ~ and the bitwise operators
  Sum,
  Product,
  Power,
  AtTimeZone,
  Sign,
};

/// Stops before the first operator that binds no tighter than `floor`.
ast::ExprPtr expression(TokenStream& tokens, Precedence floor = Precedence::Lowest);
/// A literal, name, call or bracket, with any `.field`, `[index]` and `::type` after it.
ast::ExprPtr operand(TokenStream& tokens);
/// Expressions between two brackets.
ast::Exprs expression_list(TokenStream& tokens, std::string_view opening, std::string_view closing);
/// `name(...)`. In `receiver.name(...)` the receiver is the first argument; else it is null.
ast::ExprPtr function_call(TokenStream& tokens, ast::ExprPtr receiver);
/// A query in brackets. `args` has the left side of an Any.
ast::ExprPtr subquery(TokenStream& tokens, ast::Subquery form, SourceSpan start,
                      ast::Exprs args = {});
/// What follows OVER, or AS in the WINDOW clause.
ast::Window window(TokenStream& tokens);

ast::ExprPtr make_call(std::string_view function, SourceSpan span, ast::Exprs args,
                       ast::Call::Notation notation = ast::Call::Notation::Function);
ast::ExprPtr make_literal(ast::Literal::Kind kind, std::string_view text, SourceSpan span);
ast::ExprPtr make_cast(ast::ExprPtr input, const Type& to, SourceSpan span);

Type type(TokenStream& tokens);
/// Whether a type and a string come next, as in `DATE '2026-01-09'`.
bool at_typed_literal(TokenStream& tokens);

std::unique_ptr<ast::Query> query(TokenStream& tokens);
/// Whether a keyword that begins a query comes next.
bool at_query(TokenStream& tokens);
/// Whether the next bracket holds a query, rather than an expression or a join that begins with
/// one.
bool at_bracketed_query(TokenStream& tokens);
std::unique_ptr<ast::Query> bracketed_query(TokenStream& tokens);
/// SELECT or FROM, and the clauses up to QUALIFY.
std::unique_ptr<ast::Query> select(TokenStream& tokens);
/// Reads `joinOptions(...)` in the hints before the next token, and ignores all other hints.
ast::JoinHints join_hints(TokenStream& tokens);
/// Nothing unless ORDER BY comes next.
std::vector<ast::OrderItem> order_by(TokenStream& tokens);
/// Takes a comma, and returns whether its clause goes on after it.
bool accept_list_comma(TokenStream& tokens);
/// Takes the `name:` of `name: value`.
std::optional<ast::Name> accept_prefix_alias(TokenStream& tokens);
/// Names in brackets, if a bracket comes next.
std::vector<ast::Name> column_names(TokenStream& tokens);

/// What follows the keyword FROM.
ast::Table from_clause(TokenStream& tokens);
bool at_values(TokenStream& tokens);
ast::Table values(TokenStream& tokens);
/// A table name, path, table function or query in brackets, with its alias.
ast::Table table(TokenStream& tokens);
/// The parts of `data.parquet` make one name.
ast::Name table_name(TokenStream& tokens);

/// What follows the keyword COPY.
ast::Copy copy(TokenStream& tokens);

}  // namespace riffle::grammar
