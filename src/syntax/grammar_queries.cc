// Queries and their clauses.

#include <array>
#include <utility>

#include "syntax/grammar.h"

namespace riffle::grammar {
namespace {

using QueryPtr = std::unique_ptr<ast::Query>;

/// A query becomes several steps of a plan, each a level for the passes over it.
constexpr uint32_t levels_per_query = 4;

constexpr auto unsupported_queries = std::to_array<Unsupported>({
    {"WITH", "WITH"},
    {"PIVOT", "PIVOT"},
    {"UNPIVOT", "UNPIVOT"},
    {"SUMMARIZE", "SUMMARIZE"},
});

constexpr auto unsupported_after_table = std::to_array<Unsupported>({
    {"JOIN", "JOIN"},
    {"INNER", "INNER JOIN"},
    {"LEFT", "LEFT JOIN"},
    {"RIGHT", "RIGHT JOIN"},
    {"FULL", "FULL JOIN"},
    {"CROSS", "CROSS JOIN"},
    {"NATURAL", "NATURAL JOIN"},
    {"SEMI", "SEMI JOIN"},
    {"ANTI", "ANTI JOIN"},
    {"ASOF", "ASOF JOIN"},
    {"POSITIONAL", "POSITIONAL JOIN"},
    {",", "a second table in FROM"},
    {"PIVOT", "PIVOT"},
    {"UNPIVOT", "UNPIVOT"},
    {"TABLESAMPLE", "TABLESAMPLE"},
});

constexpr auto unsupported_clauses = std::to_array<Unsupported>({
    {"GROUP", "GROUP BY"},
    {"HAVING", "HAVING"},
    {"WINDOW", "WINDOW"},
    {"QUALIFY", "QUALIFY"},
    {"USING", "USING SAMPLE"},
    {"UNION", "UNION"},
    {"INTERSECT", "INTERSECT"},
    {"EXCEPT", "EXCEPT"},
});

/// Whether a comma that was just taken was the last thing in its list.
bool at_end_of_list(TokenStream& tokens) {
  for (const std::string_view next :
       {")", ";", "FROM", "WHERE", "GROUP", "ORDER", "LIMIT", "OFFSET", "FETCH", "UNION"}) {
    if (tokens.peek().is(next)) return true;
  }
  return tokens.peek().kind == TokenKind::End;
}

/// Takes the `name:` of `name: value`.
std::optional<ast::Name> accept_prefix_alias(TokenStream& tokens) {
  if (!tokens.at_name() || !tokens.peek(1).is(":")) return std::nullopt;
  ast::Name alias = tokens.take_name("an alias");
  tokens.take();
  return alias;
}

std::vector<ast::SelectItem> select_list(TokenStream& tokens) {
  if (tokens.peek().is("DISTINCT")) throw unsupported(tokens.peek().span, "SELECT DISTINCT");
  if (tokens.peek().is("TOP") && tokens.peek(1).kind == TokenKind::Number) {
    throw error_at(tokens.peek().span, "there is no TOP; end the query with LIMIT {}",
                   tokens.peek(1).text);
  }
  tokens.accept("ALL");
  std::vector<ast::SelectItem> items;
  do {
    ast::SelectItem& item = items.emplace_back();
    item.alias = accept_prefix_alias(tokens);
    item.expr = expression(tokens);
    if (!item.alias && item.expr->as<ast::Star>() == nullptr) item.alias = tokens.accept_alias();
  } while (tokens.accept(",") && !at_end_of_list(tokens));
  return items;
}

ast::Table from_clause(TokenStream& tokens) {
  ast::Table from = table(tokens);
  tokens.refuse(unsupported_after_table);
  return from;
}

QueryPtr select(TokenStream& tokens) {
  QueryPtr result;
  if (tokens.accept("FROM")) {
    result = ast::select_all(from_clause(tokens));
    if (tokens.accept("SELECT")) std::get<ast::Select>(result->body).items = select_list(tokens);
  } else {
    tokens.expect("SELECT");
    result = std::make_unique<ast::Query>();
    auto& body = std::get<ast::Select>(result->body);
    body.items = select_list(tokens);
    if (tokens.accept("FROM")) body.from = from_clause(tokens);
  }
  if (tokens.accept("WHERE")) std::get<ast::Select>(result->body).where = expression(tokens);
  return result;
}

ast::OrderItem order_item(TokenStream& tokens) {
  ast::OrderItem item;
  item.expr =
      tokens.at("ALL") ? ast::make_expr(ast::Star{}, tokens.take().span) : expression(tokens);
  item.direction.descending = !tokens.accept("ASC") && tokens.accept("DESC");
  if (tokens.accept("NULLS")) {
    item.direction.nulls_first = tokens.accept("FIRST");
    if (!item.direction.nulls_first && !tokens.accept("LAST")) tokens.fail("FIRST or LAST");
  }
  return item;
}

void order_by(TokenStream& tokens, ast::Query& query) {
  if (!tokens.accept("ORDER")) return;
  if (!tokens.accept("BY")) tokens.fail("BY after ORDER");
  do {
    query.order_by.push_back(order_item(tokens));
  } while (tokens.accept(",") && !at_end_of_list(tokens));
}

bool accept_rows(TokenStream& tokens) { return tokens.accept("ROWS") || tokens.accept("ROW"); }

ast::ExprPtr fetch_count(TokenStream& tokens) {
  if (!tokens.accept("FIRST") && !tokens.accept("NEXT")) tokens.fail("FIRST or NEXT");
  ast::ExprPtr count = make_literal(ast::Literal::Kind::Number, "1", tokens.peek().span);
  if (!accept_rows(tokens)) {
    count = expression(tokens);
    if (!accept_rows(tokens)) tokens.fail("ROWS");
  }
  if (tokens.at("WITH")) throw unsupported(tokens.peek().span, "WITH TIES");
  tokens.expect("ONLY");
  return count;
}

ast::ExprPtr limit_count(TokenStream& tokens) {
  if (tokens.at("ALL")) return make_literal(ast::Literal::Kind::Null, "", tokens.take().span);
  const Token& after = tokens.peek(2);
  const bool ends = after.kind == TokenKind::End || after.is(";") || after.is(")");
  if (tokens.peek(1).is("PERCENT") || (tokens.peek(1).is("%") && ends)) {
    throw unsupported(tokens.peek(1).span, "a LIMIT in percent");
  }
  ast::ExprPtr count = expression(tokens);
  if (tokens.at(",")) {
    throw error_at(tokens.peek().span, "LIMIT takes one number; write LIMIT count OFFSET skipped");
  }
  return count;
}

void limit_and_offset(TokenStream& tokens, ast::Query& query) {
  while (true) {
    if (!query.limit && tokens.accept("LIMIT")) {
      query.limit = limit_count(tokens);
    } else if (!query.limit && tokens.accept("FETCH")) {
      query.limit = fetch_count(tokens);
    } else if (!query.offset && tokens.accept("OFFSET")) {
      query.offset = expression(tokens);
      accept_rows(tokens);
    } else {
      return;
    }
  }
}

ast::Table derived_table(TokenStream& tokens) {
  const SourceSpan opening = tokens.open("(");
  ast::DerivedTable source{query(tokens)};
  tokens.close(")", opening);
  return {.source = std::move(source), .span = tokens.since(opening)};
}

/// VALUES is not reserved, so only the bracket tells it from a table of that name.
bool at_values(TokenStream& tokens) { return tokens.at("VALUES") && tokens.peek(1).is("("); }

ast::Table values(TokenStream& tokens) {
  const SourceSpan start = tokens.take().span;
  ast::ValuesTable source;
  do {
    const SourceSpan opening = tokens.peek().span;
    const size_t size = source.rows.emplace_back(expression_list(tokens, "(", ")")).size();
    if (size == 0) throw error_at(tokens.since(opening), "a row needs at least one value");
    if (size != source.rows[0].size()) {
      throw error_at(tokens.since(opening),
                     "each row needs as many values as the first, which has {}",
                     source.rows[0].size());
    }
  } while (tokens.accept(",") && !at_end_of_list(tokens));
  return {.source = std::move(source), .span = tokens.since(start)};
}

ast::TableFunction table_function(TokenStream& tokens) {
  ast::TableFunction call{.function = tokens.take_name("a table")};
  tokens.list("(", ")", [&] {
    const Token& next = tokens.peek(1);
    if (!tokens.at_name() || !(next.is("=") || next.is(":=") || next.is("=>"))) {
      call.args.push_back(expression(tokens));
      return;
    }
    ast::Name name = tokens.take_name("an option");
    tokens.take();
    call.options.push_back({std::move(name), expression(tokens)});
  });
  return call;
}

ast::Table table_source(TokenStream& tokens) {
  if (tokens.at("(")) return derived_table(tokens);
  if (at_values(tokens)) return values(tokens);
  ast::Table result{.span = tokens.peek().span};
  if (tokens.peek().kind == TokenKind::String) {
    result.source = ast::PathTable{tokens.take().text};
  } else if (tokens.peek().kind == TokenKind::Parameter) {
    throw error_at(result.span, "a parameter cannot be a table; write read_parquet(?)");
  } else if (tokens.at_name() && tokens.peek(1).is("(")) {
    result.source = table_function(tokens);
  } else {
    result.source = ast::NamedTable{table_name(tokens)};
  }
  result.span = tokens.since(result.span);
  return result;
}

/// DESCRIBE and SHOW TABLES, which take no clauses. Null if neither comes next.
QueryPtr catalog_query(TokenStream& tokens) {
  auto result = std::make_unique<ast::Query>();
  if (tokens.accept("SHOW", "TABLES")) {
    result->body = ast::ShowTables{};
  } else if (tokens.accept("DESCRIBE") || tokens.accept("DESC")) {
    if (tokens.at_name(1) || tokens.peek(1).kind == TokenKind::String) tokens.accept("TABLE");
    result->body = ast::Describe{at_query(tokens) ? query(tokens) : ast::select_all(table(tokens))};
  } else {
    return nullptr;
  }
  return result;
}

}  // namespace

bool at_query(TokenStream& tokens) {
  return tokens.at("SELECT") || tokens.at("FROM") || tokens.at("WITH") || tokens.at("DESCRIBE") ||
         tokens.at("DESC") || (tokens.at("SHOW") && tokens.peek(1).is("TABLES")) ||
         at_values(tokens);
}

QueryPtr query(TokenStream& tokens) {
  const TokenStream::Nesting nesting(tokens, levels_per_query);
  const SourceSpan start = tokens.peek().span;
  QueryPtr result = catalog_query(tokens);
  if (!result) {
    tokens.refuse(unsupported_queries);
    const bool is_table = tokens.at("(") || tokens.at("VALUES");
    if (tokens.at("VALUES") && !at_values(tokens)) {
      throw error_at(start, "VALUES takes rows in brackets: VALUES (1, 'a'), (2, 'b')");
    }
    result = is_table ? ast::select_all(table_source(tokens)) : select(tokens);
    tokens.refuse(unsupported_clauses);
    order_by(tokens, *result);
    limit_and_offset(tokens, *result);
  }
  result->span = tokens.since(start);
  return result;
}

ast::Name table_name(TokenStream& tokens) {
  const auto refuse_bare_path = [&](uint32_t begin) {
    const Token& next = tokens.peek();
    if (next.is("/") || next.is("-") || next.is("*") || next.is(".") || next.is("~")) {
      throw error_at({begin, next.span.end}, "a path needs single quotes: FROM 'logs/*.parquet'");
    }
  };
  refuse_bare_path(tokens.peek().span.begin);
  ast::Name name = tokens.take_name("a table name or a 'path'");
  while (tokens.accept(".")) name.text += "." + tokens.take_label("a file extension").text;
  name.span = tokens.since(name.span);
  refuse_bare_path(name.span.begin);
  return name;
}

ast::Table table(TokenStream& tokens) {
  std::optional<ast::Name> prefix_alias = accept_prefix_alias(tokens);
  ast::Table result = table_source(tokens);
  result.alias = prefix_alias ? std::move(prefix_alias) : tokens.accept_alias();
  if (result.alias && tokens.at("(")) {
    tokens.list("(", ")",
                [&] { result.column_aliases.push_back(tokens.take_name("a column name")); });
  }
  return result;
}

}  // namespace riffle::grammar
