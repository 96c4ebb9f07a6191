// SELECT and its clauses.

#include <array>
#include <utility>

#include "syntax/grammar.h"

namespace riffle::grammar {
namespace {

using GroupingKind = ast::Grouping::Kind;

constexpr auto after_lists = std::to_array<std::string_view>(
    {")", ";", "FROM", "SELECT", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT",
     "OFFSET", "FETCH", "UNION", "INTERSECT", "EXCEPT"});

void select_list(TokenStream& tokens, ast::Select& select) {
  if (tokens.peek().is("TOP") && tokens.peek(1).kind == TokenKind::Number) {
    throw error_at(tokens.peek().span, "there is no TOP; end the query with LIMIT {}",
                   tokens.peek(1).text);
  }
  select.is_distinct = !tokens.accept("ALL") && tokens.accept("DISTINCT");
  if (select.is_distinct && tokens.accept("ON")) {
    const SourceSpan start = tokens.peek().span;
    select.distinct_on = expression_list(tokens, "(", ")");
    if (select.distinct_on.empty()) throw error_at(tokens.since(start), "DISTINCT ON needs a key");
  }
  select.items.clear();
  do {
    ast::SelectItem& item = select.items.emplace_back();
    item.alias = accept_prefix_alias(tokens);
    item.expr = expression(tokens);
    if (!item.alias && item.expr->as<ast::Star>() == nullptr) item.alias = tokens.accept_alias();
  } while (accept_list_comma(tokens));
}

/// `(a, b)` is a list of keys here, not a row.
ast::Grouping keys_of(ast::ExprPtr key) {
  ast::Grouping result{.span = key->span};
  if (key->as<ast::Row>() == nullptr) {
    result.kind = GroupingKind::Key;
    result.key = std::move(key);
  } else {
    for (ast::ExprPtr& part : key->args) result.parts.push_back(keys_of(std::move(part)));
  }
  return result;
}

ast::Grouping grouping(TokenStream& tokens) {
  ast::Grouping result{.span = tokens.peek().span};
  if (tokens.accept("(", ")")) return result;
  if (tokens.accept("GROUPING", "SETS")) {
    const TokenStream::Nesting nesting(tokens, ast::levels_per_query);
    result.kind = GroupingKind::Sets;
    tokens.list("(", ")", [&] { result.parts.push_back(grouping(tokens)); });
  } else if ((tokens.at("ROLLUP") || tokens.at("CUBE")) && tokens.peek(1).is("(")) {
    result.kind = tokens.take().is("CUBE") ? GroupingKind::Cube : GroupingKind::Rollup;
    tokens.list("(", ")", [&] { result.parts.push_back(keys_of(expression(tokens))); });
  } else {
    return keys_of(expression(tokens));
  }
  result.span = tokens.since(result.span);
  if (result.parts.empty()) throw error_at(result.span, "this needs at least one key");
  return result;
}

ast::Grouping group_by(TokenStream& tokens) {
  if (!tokens.accept("BY")) tokens.fail("BY after GROUP");
  ast::Grouping result{.span = tokens.peek().span};
  if (tokens.accept("ALL") || tokens.accept("*")) {
    result.kind = GroupingKind::All;
    return result;
  }
  do {
    result.parts.push_back(grouping(tokens));
  } while (accept_list_comma(tokens));
  result.span = tokens.since(result.span);
  return result;
}

void window_clause(TokenStream& tokens, ast::Select& select) {
  if (!tokens.accept("WINDOW")) return;
  do {
    ast::Name name = tokens.take_name("a window name");
    tokens.expect("AS");
    select.windows.push_back({std::move(name), window(tokens)});
  } while (accept_list_comma(tokens));
}

ast::Frame::Bound frame_bound(TokenStream& tokens, std::string_view unbounded_side) {
  using Edge = ast::Frame::Edge;
  if (tokens.accept("CURRENT", "ROW")) return {.edge = Edge::CurrentRow};
  if (tokens.accept("UNBOUNDED")) {
    tokens.expect(unbounded_side);
    return {.edge = Edge::Unbounded};
  }
  ast::ExprPtr offset = expression(tokens);
  if (tokens.accept("PRECEDING")) return {.edge = Edge::Preceding, .offset = std::move(offset)};
  if (!tokens.accept("FOLLOWING")) tokens.fail("PRECEDING or FOLLOWING");
  return {.edge = Edge::Following, .offset = std::move(offset)};
}

bool at_frame(TokenStream& tokens) {
  return tokens.at("ROWS") || tokens.at("RANGE") || tokens.at("GROUPS");
}

ast::Frame frame(TokenStream& tokens) {
  using Unit = ast::Frame::Unit;
  const Token unit = tokens.take();
  ast::Frame result;
  if (!unit.is("RANGE")) result.unit = unit.is("ROWS") ? Unit::Rows : Unit::Groups;
  const bool has_end = tokens.accept("BETWEEN");
  result.start = frame_bound(tokens, "PRECEDING");
  if (has_end) {
    tokens.expect("AND");
    result.end = frame_bound(tokens, "FOLLOWING");
  }
  if (tokens.at("EXCLUDE")) throw unsupported(tokens.peek().span, "EXCLUDE in a window frame");
  return result;
}

}  // namespace

bool accept_list_comma(TokenStream& tokens) {
  if (!tokens.accept(",")) return false;
  const Token& next = tokens.peek();
  return next.kind != TokenKind::End &&
         std::ranges::none_of(after_lists, [&](std::string_view word) { return next.is(word); });
}

std::optional<ast::Name> accept_prefix_alias(TokenStream& tokens) {
  if (!tokens.at_name() || !tokens.peek(1).is(":")) return std::nullopt;
  ast::Name alias = tokens.take_name("an alias");
  tokens.take();
  return alias;
}

ast::Window window(TokenStream& tokens) {
  ast::Window result;
  if (!tokens.at("(")) {
    result.base = tokens.take_name("a window in brackets, or its name");
    return result;
  }
  const TokenStream::Nesting nesting(tokens, ast::levels_per_query);
  const SourceSpan opening = tokens.open("(");
  if (tokens.at_name() && !tokens.at("PARTITION") && !at_frame(tokens)) {
    result.base = tokens.take_name("a window name");
  }
  if (tokens.accept("PARTITION")) {
    tokens.expect("BY");
    do {
      result.partition.push_back(expression(tokens));
    } while (accept_list_comma(tokens));
  }
  result.order = order_by(tokens);
  if (at_frame(tokens)) result.frame = frame(tokens);
  tokens.close(")", opening);
  return result;
}

std::unique_ptr<ast::Query> select(TokenStream& tokens) {
  const bool begins_with_from = tokens.accept("FROM");
  auto result =
      begins_with_from ? ast::select_all(from_clause(tokens)) : std::make_unique<ast::Query>();
  auto& body = std::get<ast::Select>(result->body);
  if (!begins_with_from || tokens.at("SELECT")) {
    tokens.expect("SELECT");
    body.hints = join_hints(tokens);
    select_list(tokens, body);
  }
  if (!begins_with_from && tokens.accept("FROM")) body.from = from_clause(tokens);
  if (tokens.accept("WHERE")) body.where = expression(tokens);
  if (tokens.accept("GROUP")) body.group_by = group_by(tokens);
  if (tokens.accept("HAVING")) body.having = expression(tokens);
  window_clause(tokens, body);
  if (tokens.accept("QUALIFY")) body.qualify = expression(tokens);
  window_clause(tokens, body);
  if (tokens.at("USING")) throw unsupported(tokens.peek().span, "USING SAMPLE");
  return result;
}

}  // namespace riffle::grammar
