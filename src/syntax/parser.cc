#include "syntax/parser.h"

#include <array>

#include "syntax/grammar.h"

namespace riffle {
namespace {

constexpr auto unsupported_statements = std::to_array<Unsupported>({
    {"ALTER", "ALTER"},
    {"INSERT", "INSERT"},
    {"UPDATE", "UPDATE"},
    {"DELETE", "DELETE"},
    {"MERGE", "MERGE"},
    {"TRUNCATE", "TRUNCATE"},
    {"BEGIN", "a transaction"},
    {"COMMIT", "a transaction"},
    {"ROLLBACK", "a transaction"},
    {"PREPARE", "PREPARE"},
    {"EXECUTE", "EXECUTE"},
    {"PRAGMA", "PRAGMA"},
    {"CALL", "CALL"},
    {"ATTACH", "ATTACH"},
    {"USE", "USE"},
    {"INSTALL", "INSTALL"},
    {"LOAD", "LOAD"},
});

bool ends_statement(const Token& token) { return token.kind == TokenKind::End || token.is(";"); }

ast::Name setting_name(TokenStream& tokens) {
  const SourceSpan start = tokens.peek().span;
  if (tokens.accept("TIME", "ZONE")) return {.text = "time_zone", .span = tokens.since(start)};
  return tokens.take_label("the name of a setting");
}

ast::Set set(TokenStream& tokens) {
  if (tokens.at_name(1)) tokens.accept("SESSION");
  const bool needs_sign = !tokens.at("TIME");
  ast::Set result{.name = setting_name(tokens)};
  if (!tokens.accept("=") && !tokens.accept("TO") && needs_sign) tokens.fail("\"=\" or TO");
  if (tokens.accept("DEFAULT")) return result;
  const TokenKind kind = tokens.peek().kind;
  const bool is_word = kind == TokenKind::Word || kind == TokenKind::QuotedName;
  if (is_word && !tokens.at("NULL") && ends_statement(tokens.peek(1))) {
    const Token word = tokens.take();
    result.value = grammar::make_literal(ast::Literal::Kind::String, word.text, word.span);
  } else {
    result.value = grammar::expression(tokens);
  }
  return result;
}

ast::Show show(TokenStream& tokens) {
  if (tokens.accept("ALL") || tokens.accept("SETTINGS")) return {};
  return {setting_name(tokens)};
}

ast::Explain explain(TokenStream& tokens) {
  const bool analyze = tokens.accept("ANALYZE") || tokens.accept("ANALYSE");
  return {.query = grammar::query(tokens), .analyze = analyze};
}

ObjectKind object_kind(TokenStream& tokens) {
  if (tokens.accept("VIEW")) return ObjectKind::View;
  if (!tokens.accept("TABLE")) tokens.fail("TABLE or VIEW, since nothing else is supported");
  return ObjectKind::Table;
}

ast::Create create(TokenStream& tokens) {
  ast::Create result;
  if (tokens.accept("OR", "REPLACE")) result.if_exists = IfExists::Replace;
  if (!tokens.accept("TEMP")) tokens.accept("TEMPORARY");
  result.kind = object_kind(tokens);
  const SourceSpan condition = tokens.peek().span;
  if (tokens.accept("IF", "NOT")) {
    tokens.expect("EXISTS");
    if (result.if_exists == IfExists::Replace) {
      throw error_at(tokens.since(condition), "this contradicts OR REPLACE; remove one of them");
    }
    result.if_exists = IfExists::Keep;
  }
  result.definition.name = tokens.take_name("a name");
  if (tokens.at("(") && tokens.at_name(2)) {
    throw error_at(tokens.peek(2).span,
                   "declaring columns is not supported; write CREATE TABLE name AS SELECT ...");
  }
  result.definition.column_aliases = grammar::column_names(tokens);
  tokens.expect("AS");
  result.definition.query = grammar::query(tokens);
  const SourceSpan span = result.definition.query->span;
  if (result.kind == ObjectKind::View && tokens.last_parameter().begin >= span.begin) {
    throw error_at(tokens.last_parameter(), "a view cannot have parameters; write the value");
  }
  result.text = tokens.text_of(span);
  return result;
}

ast::Drop drop(TokenStream& tokens) {
  ast::Drop result{.kind = object_kind(tokens)};
  result.may_be_missing = tokens.accept("IF", "EXISTS");
  result.name = tokens.take_name("a name");
  return result;
}

ast::Statement statement(TokenStream& tokens) {
  const SourceSpan start = tokens.peek().span;
  ast::Statement result;
  if (tokens.accept("SET")) {
    result.form = set(tokens);
  } else if (tokens.accept("RESET")) {
    result.form = ast::Set{.name = setting_name(tokens)};
  } else if (tokens.accept("COPY")) {
    result.form = grammar::copy(tokens);
  } else if (tokens.accept("CREATE")) {
    result.form = create(tokens);
  } else if (tokens.accept("DROP")) {
    result.form = drop(tokens);
  } else if (tokens.accept("EXPLAIN")) {
    result.form = explain(tokens);
  } else if (!grammar::at_query(tokens) && tokens.accept("SHOW")) {
    result.form = show(tokens);
  } else {
    tokens.refuse(unsupported_statements);
    result.form = grammar::query(tokens);
  }
  result.span = tokens.since(start);
  return result;
}

void expect_end_of_statement(TokenStream& tokens) {
  const Token& token = tokens.peek();
  if (ends_statement(token)) return;
  if (token.is(")") || token.is("]")) {
    throw error_at(token.span, "this bracket closes nothing; remove it");
  }
  constexpr auto clauses = std::to_array<std::string_view>(
      {"FROM", "WHERE", "GROUP", "HAVING", "QUALIFY", "ORDER", "LIMIT"});
  if (std::ranges::any_of(clauses, [&](std::string_view word) { return token.is(word); })) {
    throw error_at(token.span,
                   "{} is out of place; clauses come once each, in the order SELECT, FROM, WHERE, "
                   "GROUP BY, HAVING, WINDOW, QUALIFY, ORDER BY, LIMIT",
                   token.text);
  }
  tokens.fail("a comma, the next clause or the end of the statement");
}

}  // namespace

std::vector<ast::Statement> parse_sql(std::string_view text) {
  TokenStream tokens(text);
  std::vector<ast::Statement> statements;
  while (tokens.peek().kind != TokenKind::End) {
    if (tokens.accept(";")) continue;
    statements.push_back(statement(tokens));
    expect_end_of_statement(tokens);
  }
  for (ast::Statement& each : statements) each.parameter_count = tokens.parameter_count();
  return statements;
}

Type parse_type(std::string_view text) {
  TokenStream tokens(text);
  Type type = grammar::type(tokens);
  if (tokens.peek().kind != TokenKind::End) tokens.fail("the end of the type");
  return type;
}

}  // namespace riffle
