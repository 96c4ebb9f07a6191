// The COPY statement.

#include <utility>

#include "syntax/grammar.h"

namespace riffle::grammar {
namespace {

ast::ExprPtr string_of(const ast::Name& name) {
  return make_literal(ast::Literal::Kind::String, name.text, name.span);
}

/// A name that stands alone is a string, as in `FORMAT csv`.
ast::ExprPtr option_value(TokenStream& tokens) {
  const bool is_bare = tokens.peek().kind == TokenKind::Word || tokens.at_name();
  if (!is_bare || !(tokens.peek(1).is(",") || tokens.peek(1).is(")"))) return expression(tokens);
  return string_of(tokens.take_label("a value"));
}

ast::Copy::Option option(TokenStream& tokens) {
  ast::Copy::Option result{.name = tokens.take_label("an option")};
  const auto add_value = [&] { result.values.push_back(option_value(tokens)); };
  if (tokens.at("(")) {
    tokens.list("(", ")", add_value);
  } else if (tokens.peek().is("=")) {
    throw error_at(tokens.peek().span, "an option's value follows its name; remove the =");
  } else if (!tokens.at(",") && !tokens.at(")") && tokens.peek().kind != TokenKind::End) {
    add_value();
  }
  return result;
}

/// A query in brackets, or a table with an optional list of its columns.
std::unique_ptr<ast::Query> source(TokenStream& tokens) {
  const SourceSpan start = tokens.peek().span;
  if (tokens.at("(")) return bracketed_query(tokens);
  const bool is_path = tokens.peek().kind == TokenKind::String;
  ast::Name name = is_path ? tokens.take_label("a path") : table_name(tokens);
  ast::Table table{.span = name.span};
  if (is_path) {
    table.source = ast::PathTable{std::move(name.text)};
  } else {
    table.source = ast::NamedTable{std::move(name)};
  }
  std::unique_ptr<ast::Query> result = ast::select_all(std::move(table));
  if (!tokens.at("(")) return result;
  std::vector<ast::SelectItem> items;
  tokens.list("(", ")", [&] {
    const ast::Name column = tokens.take_name("a column name, or else COPY (FROM ...)");
    items.push_back({.expr = ast::make_expr(ast::ColumnRef{{column}}, column.span)});
  });
  if (items.empty()) throw error_at(tokens.since(start), "name a column, or remove the brackets");
  std::get<ast::Select>(result->body).items = std::move(items);
  return result;
}

}  // namespace

ast::Copy copy(TokenStream& tokens) {
  ast::Copy result{.query = source(tokens)};
  if (tokens.peek().is("FROM")) {
    throw error_at(tokens.peek().span, "COPY FROM is not supported; query the file by its 'path'");
  }
  tokens.expect("TO");
  if (tokens.peek().kind == TokenKind::String) {
    result.path = string_of(tokens.take_label("a path"));
  } else if (tokens.peek().kind == TokenKind::Parameter || tokens.at("(")) {
    result.path = operand(tokens);
  } else {
    tokens.fail("a 'path' in single quotes");
  }
  if (tokens.accept("WITH") || tokens.at("(")) {
    tokens.list("(", ")", [&] { result.options.push_back(option(tokens)); });
  }
  return result;
}

}  // namespace riffle::grammar
