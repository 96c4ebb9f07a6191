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
};

constexpr auto unsupported_in_calls = std::to_array<Unsupported>({
    {"DISTINCT", "DISTINCT in an aggregate function"},
    {"ORDER", "ORDER BY in an aggregate function"},
});

bool at_argument_name(TokenStream& tokens) {
  return tokens.peek(1).is(":=") || tokens.peek(1).is("=>");
}

void plain_arguments(TokenStream& tokens, OpenCall& call) {
  tokens.refuse(unsupported_in_calls);
  while (!tokens.at(")") && tokens.peek().kind != TokenKind::End) {
    if (at_argument_name(tokens)) throw unsupported(tokens.peek().span, "a named argument");
    call.args.push_back(expression(tokens));
    if (!tokens.accept(",")) break;
  }
  tokens.refuse(unsupported_in_calls);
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
  return plain_arguments;
}

void refuse_aggregate_clauses(TokenStream& tokens) {
  const Token& word = tokens.peek();
  if (word.is("OVER") && (tokens.peek(1).is("(") || tokens.at_name(1))) {
    throw unsupported(word.span, "a window function (OVER)");
  }
  if (word.is("FILTER") && tokens.peek(1).is("(")) throw unsupported(word.span, "FILTER");
  if (word.is("WITHIN") && tokens.peek(1).is("GROUP")) throw unsupported(word.span, "WITHIN GROUP");
}

}  // namespace

ExprPtr function_call(TokenStream& tokens, ExprPtr receiver) {
  ast::Name name = tokens.take_label("a function name");
  name.text = fold_case(name.text);
  const SourceSpan start = receiver ? receiver->span : name.span;
  const ArgumentRule rule = receiver ? plain_arguments : rule_for(name.text);
  OpenCall call{.form = ast::Call{.function = std::move(name)}};
  if (receiver) call.args.push_back(std::move(receiver));
  const SourceSpan opening = tokens.open("(");
  rule(tokens, call);
  tokens.close(")", opening);
  refuse_aggregate_clauses(tokens);
  return ast::make_expr(std::move(call.form), tokens.since(start), std::move(call.args));
}

}  // namespace riffle::grammar
