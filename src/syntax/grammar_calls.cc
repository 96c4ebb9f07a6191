// Function calls, and the functions that have keywords between their arguments.

#include <array>
#include <utility>

#include "base/names.h"
#include "syntax/grammar.h"

namespace riffle::grammar {
namespace {

using ast::ExprPtr;

/// A call whose closing bracket is still to come. A rule may change its form.
struct OpenCall {
  ast::Expr::Form form;
  ast::Exprs args;

  std::string& function() { return std::get<ast::Call>(form).function.text; }
  ast::CallClauses& clauses() {
    auto& present = std::get<ast::Call>(form).clauses;
    if (!present) present = std::make_unique<ast::CallClauses>();
    return *present;
  }
};

bool at_argument_name(TokenStream& tokens) {
  return tokens.peek(1).is(":=") || tokens.peek(1).is("=>");
}

void null_treatment(TokenStream& tokens, OpenCall& call) {
  if (tokens.accept("IGNORE", "NULLS")) {
    call.clauses().ignores_nulls = true;
  } else {
    tokens.accept("RESPECT", "NULLS");
  }
}

void plain_arguments(TokenStream& tokens, OpenCall& call) {
  while (!tokens.at(")") && tokens.peek().kind != TokenKind::End) {
    if (at_argument_name(tokens)) throw unsupported(tokens.peek().span, "a named argument");
    call.args.push_back(expression(tokens));
    if (!tokens.accept(",")) break;
  }
}

/// Of any function without a syntax of its own, which may be an aggregate.
void general_arguments(TokenStream& tokens, OpenCall& call) {
  if (call.function() == "count_star") call.function() = "count";
  if (call.function() == "count" && tokens.peek(1).is(")") && tokens.accept("*")) return;
  if (tokens.accept("DISTINCT")) {
    call.clauses().is_distinct = true;
    if (tokens.at(")")) tokens.fail("an expression");
  } else if (!tokens.peek(1).is("(")) {
    tokens.accept("ALL");
  }
  if (!tokens.at("ORDER")) plain_arguments(tokens, call);
  null_treatment(tokens, call);
  if (tokens.at("ORDER")) call.clauses().order = order_by(tokens);
  null_treatment(tokens, call);
}

void remaining_arguments(TokenStream& tokens, OpenCall& call) {
  if (tokens.accept(",")) plain_arguments(tokens, call);
}

void cast_arguments(TokenStream& tokens, OpenCall& call) {
  const bool null_on_failure = call.function() == "try_cast";
  call.args.push_back(expression(tokens));
  tokens.expect("AS");
  call.form = ast::Cast{.type = type(tokens), .null_on_failure = null_on_failure};
}

void extract_arguments(TokenStream& tokens, OpenCall& call) {
  call.function() = "date_part";
  const ast::Name part = tokens.take_label("a part such as year or hour");
  call.args.push_back(make_literal(ast::Literal::Kind::String, fold_case(part.text), part.span));
  tokens.expect("FROM");
  call.args.push_back(expression(tokens));
}

void substring_arguments(TokenStream& tokens, OpenCall& call) {
  call.args.push_back(expression(tokens));
  if (!tokens.at("FROM") && !tokens.at("FOR")) {
    remaining_arguments(tokens, call);
    return;
  }
  call.args.push_back(tokens.accept("FROM")
                          ? expression(tokens)
                          : make_literal(ast::Literal::Kind::Number, "1", tokens.peek().span));
  if (tokens.accept("FOR")) call.args.push_back(expression(tokens));
}

void position_arguments(TokenStream& tokens, OpenCall& call) {
  call.function() = "strpos";
  ExprPtr needle = expression(tokens, Precedence::Membership);
  tokens.expect("IN");
  call.args = ast::exprs(expression(tokens), std::move(needle));
}

void trim_arguments(TokenStream& tokens, OpenCall& call) {
  if (tokens.accept("LEADING")) {
    call.function() = "ltrim";
  } else if (tokens.accept("TRAILING")) {
    call.function() = "rtrim";
  } else {
    tokens.accept("BOTH");
  }
  if (!tokens.at("FROM")) call.args.push_back(expression(tokens));
  if (tokens.accept("FROM")) call.args.insert(call.args.begin(), expression(tokens));
  remaining_arguments(tokens, call);
}

void struct_arguments(TokenStream& tokens, OpenCall& call) {
  auto& form = call.form.emplace<ast::Struct>();
  while (!tokens.at(")")) {
    if (!at_argument_name(tokens)) tokens.fail("a field in the form name := value");
    form.fields.push_back(tokens.take_label("a field name"));
    tokens.take();
    call.args.push_back(expression(tokens));
    if (!tokens.accept(",")) break;
  }
}

void row_arguments(TokenStream& tokens, OpenCall& call) {
  call.form = ast::Row{};
  call.args.push_back(expression(tokens));
  remaining_arguments(tokens, call);
}

using ArgumentRule = void (*)(TokenStream& tokens, OpenCall& call);

constexpr auto argument_rules = std::to_array<std::pair<std::string_view, ArgumentRule>>({
    {"cast", cast_arguments},
    {"try_cast", cast_arguments},
    {"extract", extract_arguments},
    {"substring", substring_arguments},
    {"position", position_arguments},
    {"trim", trim_arguments},
    {"struct_pack", struct_arguments},
    {"row", row_arguments},
});

ArgumentRule rule_for(std::string_view function) {
  for (const auto& [name, rule] : argument_rules) {
    if (name == function) return rule;
  }
  return general_arguments;
}

void trailing_clauses(TokenStream& tokens, OpenCall& call) {
  if (tokens.accept("WITHIN", "GROUP")) {
    const SourceSpan opening = tokens.open("(");
    if (!call.clauses().order.empty()) throw error_at(opening, "this call already has an ORDER BY");
    if (!tokens.at("ORDER")) tokens.fail("ORDER BY");
    call.clauses().order = order_by(tokens);
    call.clauses().is_within_group = true;
    tokens.close(")", opening);
  }
  // These words are not reserved, so each may also be an alias.
  if (tokens.peek(1).is("(") && tokens.accept("FILTER")) {
    const SourceSpan opening = tokens.open("(");
    tokens.accept("WHERE");
    call.clauses().filter = expression(tokens);
    tokens.close(")", opening);
  }
  // Without OVER after it, as in `lag(f(x) IGNORE NULLS)`, it belongs to the call around this one.
  if (tokens.peek(2).is("OVER")) null_treatment(tokens, call);
  if ((tokens.peek(1).is("(") || tokens.at_name(1)) && tokens.accept("OVER")) {
    call.clauses().over = window(tokens);
  }
}

}  // namespace

ExprPtr function_call(TokenStream& tokens, ExprPtr receiver) {
  ast::Name name = tokens.take_label("a function name");
  name.text = fold_case(name.text);
  const SourceSpan start = receiver ? receiver->span : name.span;
  const ArgumentRule rule = receiver ? general_arguments : rule_for(name.text);
  OpenCall call{.form = ast::Call{.function = std::move(name)}};
  if (receiver) call.args.push_back(std::move(receiver));
  const uint32_t height = tokens.height_of([&] {
    const SourceSpan opening = tokens.open("(");
    rule(tokens, call);
    tokens.close(")", opening);
    if (std::holds_alternative<ast::Call>(call.form)) trailing_clauses(tokens, call);
  });
  return ast::make_expr(std::move(call.form), tokens.since(start), std::move(call.args), height);
}

}  // namespace riffle::grammar
