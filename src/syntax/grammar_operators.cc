// Prefix and infix operators, by Pratt's method.

#include <array>
#include <optional>
#include <utility>

#include "syntax/grammar.h"

namespace riffle::grammar {
namespace {

using ast::ExprPtr;
using ast::exprs;
using Notation = ast::Call::Notation;

struct Infix;

/// Parses what follows the operator's first token.
using InfixRule = ExprPtr (*)(TokenStream& tokens, const Infix& infix, ExprPtr left);

struct Infix {
  std::string_view token;
  Precedence precedence;
  InfixRule rule;
  /// What it calls in the registry, where that is not `token`.
  std::string_view function;
};

ExprPtr negated(ExprPtr input) {
  const SourceSpan span = input->span;
  return ast::make_expr(ast::Not{}, span, exprs(std::move(input)));
}

/// Spans from the first of `args` to the last token taken.
ExprPtr finish(TokenStream& tokens, ast::Expr::Form&& form, ast::Exprs args) {
  const SourceSpan span = tokens.since(args.front()->span);
  return ast::make_expr(std::move(form), span, std::move(args));
}

ExprPtr binary(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  const SourceSpan start = left->span;
  ast::Exprs args = exprs(std::move(left), expression(tokens, infix.precedence));
  const bool is_pattern = infix.function == "like" || infix.function == "ilike";
  if (is_pattern && tokens.accept("ESCAPE")) args.push_back(expression(tokens, infix.precedence));
  if (infix.function.empty()) {
    return make_call(infix.token, tokens.since(start), std::move(args), Notation::Operator);
  }
  return make_call(infix.function, tokens.since(start), std::move(args));
}

ExprPtr negated_binary(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  return negated(binary(tokens, infix, std::move(left)));
}

/// `j ->> 'a' || 'b'` appends to the text that it extracts, while `j -> 'a' || 'b'` builds a path.
ExprPtr text_arrow(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  return binary(tokens, {.token = infix.token, .precedence = Precedence::Other}, std::move(left));
}

ExprPtr similar_to(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  tokens.expect("TO");
  return binary(tokens, infix, std::move(left));
}

/// A chain of any length becomes one node.
template <ast::Junction::Kind kind>
ExprPtr junction(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  ast::Exprs terms = exprs(std::move(left), expression(tokens, infix.precedence));
  while (tokens.accept(infix.token)) terms.push_back(expression(tokens, infix.precedence));
  return finish(tokens, ast::Junction{kind}, std::move(terms));
}

const Infix* next_infix(TokenStream& tokens);

ExprPtr any_of_subquery(TokenStream& tokens, Comparison comparison, ExprPtr left) {
  const SourceSpan start = left->span;
  return subquery(tokens, {.kind = ast::Subquery::Kind::Any, .comparison = comparison}, start,
                  exprs(std::move(left)));
}

/// `opposite` holds for two values exactly when `comparison` does not.
template <Comparison comparison, Comparison opposite>
ExprPtr compare(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  if (tokens.at("ANY") || tokens.at("SOME") || tokens.at("ALL")) {
    const Token word = tokens.take();
    if (!tokens.peek(1).is("(") && !at_bracketed_query(tokens)) {
      throw error_at(word.span, "{} takes a subquery; for a list, write (SELECT unnest(list))",
                     word.text);
    }
    if (word.is("ALL")) return negated(any_of_subquery(tokens, opposite, std::move(left)));
    return any_of_subquery(tokens, comparison, std::move(left));
  }
  ast::Exprs sides = exprs(std::move(left), expression(tokens, infix.precedence));
  const Infix* next = next_infix(tokens);
  if (next != nullptr && next->precedence == Precedence::Comparison) {
    throw error_at(tokens.peek().span, "comparisons do not chain; write a < b AND b < c");
  }
  return finish(tokens, ast::Compare{comparison}, std::move(sides));
}

ExprPtr is_null(TokenStream& tokens, const Infix& /*infix*/, ExprPtr left) {
  return finish(tokens, ast::IsNull{}, exprs(std::move(left)));
}

ExprPtr not_null(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  return negated(is_null(tokens, infix, std::move(left)));
}

ExprPtr is(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  bool negate = tokens.accept("NOT");
  ExprPtr test;
  if (tokens.accept("NULL") || tokens.accept("UNKNOWN")) {
    test = is_null(tokens, infix, std::move(left));
  } else if (tokens.accept("DISTINCT")) {
    tokens.expect("FROM");
    test = finish(tokens, ast::IsDistinct{},
                  exprs(std::move(left), expression(tokens, infix.precedence)));
  } else if (tokens.at("TRUE") || tokens.at("FALSE")) {
    const Token truth = tokens.take();
    const SourceSpan span = left->span;
    test = finish(tokens, ast::IsDistinct{},
                  exprs(make_cast(std::move(left), TypeId::Boolean, span),
                        make_literal(ast::Literal::Kind::Boolean,
                                     truth.is("TRUE") ? "true" : "false", truth.span)));
    negate = !negate;
  } else {
    tokens.fail("NULL, TRUE, FALSE or DISTINCT FROM");
  }
  return negate ? negated(std::move(test)) : std::move(test);
}

ExprPtr between(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  ast::Exprs args = exprs(std::move(left), expression(tokens, infix.precedence));
  tokens.expect("AND");
  args.push_back(expression(tokens, infix.precedence));
  return finish(tokens, ast::Between{}, std::move(args));
}

ExprPtr in(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  if (at_bracketed_query(tokens))
    return any_of_subquery(tokens, Comparison::Equal, std::move(left));
  const SourceSpan start = tokens.peek().span;
  if (!tokens.at("(")) {
    const SourceSpan whole = left->span;
    ast::Exprs args = exprs(expression(tokens, infix.precedence), std::move(left));
    return make_call("contains", tokens.since(whole), std::move(args));
  }
  ast::Exprs args = expression_list(tokens, "(", ")");
  // More brackets around a subquery do not make it a list of one value.
  auto* only = args.size() == 1 ? std::get_if<ast::Subquery>(&args[0]->form) : nullptr;
  if (only != nullptr && only->kind == ast::Subquery::Kind::Scalar) {
    only->kind = ast::Subquery::Kind::Any;
    const SourceSpan span = tokens.since(left->span);
    return ast::make_expr(std::move(*only), span, exprs(std::move(left)), args[0]->height);
  }
  if (args.empty()) throw error_at(tokens.since(start), "IN needs at least one value");
  args.insert(args.begin(), std::move(left));
  return finish(tokens, ast::In{}, std::move(args));
}

ExprPtr at_time_zone(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  tokens.expect("TIME");
  tokens.expect("ZONE");
  const SourceSpan start = left->span;
  ast::Exprs args = exprs(expression(tokens, infix.precedence), std::move(left));
  return make_call(infix.function, tokens.since(start), std::move(args));
}

/// NOT IN, NOT LIKE and their kin, and NOT NULL.
ExprPtr infix_not(TokenStream& tokens, const Infix& infix, ExprPtr left) {
  if (tokens.accept("NULL")) return not_null(tokens, infix, std::move(left));
  const Infix* next = next_infix(tokens);
  if (next == nullptr || next->precedence != Precedence::Membership || next == &infix) {
    tokens.fail("IN, BETWEEN, LIKE, ILIKE or SIMILAR TO after NOT");
  }
  tokens.take();
  return negated(next->rule(tokens, *next, std::move(left)));
}

constexpr auto infixes = std::to_array<Infix>({
    {"OR", Precedence::Or, junction<ast::Junction::Kind::Or>},
    {"AND", Precedence::And, junction<ast::Junction::Kind::And>},
    {"IS", Precedence::Is, is},
    {"ISNULL", Precedence::Is, is_null},
    {"NOTNULL", Precedence::Is, not_null},
    {"=", Precedence::Comparison, compare<Comparison::Equal, Comparison::NotEqual>},
    {"==", Precedence::Comparison, compare<Comparison::Equal, Comparison::NotEqual>},
    {"<>", Precedence::Comparison, compare<Comparison::NotEqual, Comparison::Equal>},
    {"!=", Precedence::Comparison, compare<Comparison::NotEqual, Comparison::Equal>},
    {"<", Precedence::Comparison, compare<Comparison::Less, Comparison::GreaterEqual>},
    {"<=", Precedence::Comparison, compare<Comparison::LessEqual, Comparison::Greater>},
    {">", Precedence::Comparison, compare<Comparison::Greater, Comparison::LessEqual>},
    {">=", Precedence::Comparison, compare<Comparison::GreaterEqual, Comparison::Less>},
    {"NOT", Precedence::Membership, infix_not},
    {"BETWEEN", Precedence::Membership, between},
    {"IN", Precedence::Membership, in},
    {"LIKE", Precedence::Membership, binary, "like"},
    {"ILIKE", Precedence::Membership, binary, "ilike"},
    {"SIMILAR", Precedence::Membership, similar_to, "regexp_full_match"},
    {"->", Precedence::Arrow, binary},
    {"->>", Precedence::Arrow, text_arrow},
    {"~~", Precedence::Other, binary, "like"},
    {"!~~", Precedence::Other, negated_binary, "like"},
    {"~~*", Precedence::Other, binary, "ilike"},
    {"!~~*", Precedence::Other, negated_binary, "ilike"},
    {"~", Precedence::Other, binary, "regexp_full_match"},
    {"!~", Precedence::Other, negated_binary, "regexp_full_match"},
    {"^@", Precedence::Other, binary, "starts_with"},
    {"||", Precedence::Other, binary},
    {"&", Precedence::Other, binary},
    {"|", Precedence::Other, binary},
    {"<<", Precedence::Other, binary},
    {">>", Precedence::Other, binary},
    {"+", Precedence::Sum, binary},
    {"-", Precedence::Sum, binary},
    {"*", Precedence::Product, binary},
    {"/", Precedence::Product, binary},
    {"//", Precedence::Product, binary},
    {"%", Precedence::Product, binary},
    {"^", Precedence::Power, binary},
    {"**", Precedence::Power, binary, "pow"},
    {"AT", Precedence::AtTimeZone, at_time_zone, "timezone"},
});

constexpr auto unsupported_infixes = std::to_array<Unsupported>({
    {"COLLATE", "COLLATE"},
    {"GLOB", "the GLOB operator"},
});

const Infix* next_infix(TokenStream& tokens) {
  for (const Infix& infix : infixes) {
    if (tokens.at(infix.token)) return &infix;
  }
  tokens.refuse(unsupported_infixes);
  return nullptr;
}

ExprPtr prefixed(TokenStream& tokens) {
  const SourceSpan start = tokens.peek().span;
  if (tokens.accept("NOT")) {
    ast::Exprs args = exprs(expression(tokens, Precedence::Not));
    return ast::make_expr(ast::Not{}, tokens.since(start), std::move(args));
  }
  if (tokens.accept("+")) return expression(tokens, Precedence::Sign);
  if (tokens.accept("~")) {
    ast::Exprs args = exprs(expression(tokens, Precedence::Other));
    return make_call("~", tokens.since(start), std::move(args), Notation::Operator);
  }
  if (!tokens.accept("-")) return operand(tokens);
  ExprPtr input = expression(tokens, Precedence::Sign);
  // The sign joins the literal, or the smallest BIGINT could not be written.
  const auto* literal = input->as<ast::Literal>();
  if (literal != nullptr && literal->kind == ast::Literal::Kind::Number &&
      literal->text[0] != '-') {
    return make_literal(literal->kind, "-" + literal->text, tokens.since(start));
  }
  return make_call("-", tokens.since(start), exprs(std::move(input)), Notation::Operator);
}

}  // namespace

ExprPtr expression(TokenStream& tokens, Precedence floor) {
  const TokenStream::Nesting nesting(tokens);
  ExprPtr left = prefixed(tokens);
  while (true) {
    const Infix* infix = next_infix(tokens);
    if (infix == nullptr || infix->precedence <= floor) {
      tokens.note_height(left->height);
      return left;
    }
    tokens.take();
    left = infix->rule(tokens, *infix, std::move(left));
  }
}

ast::Exprs expression_list(TokenStream& tokens, std::string_view opening,
                           std::string_view closing) {
  ast::Exprs items;
  tokens.list(opening, closing, [&] { items.push_back(expression(tokens)); });
  return items;
}

ExprPtr make_call(std::string_view function, SourceSpan span, ast::Exprs args, Notation notation) {
  return ast::make_expr(ast::Call{{.text = std::string(function), .span = span}, notation}, span,
                        std::move(args));
}

ExprPtr make_literal(ast::Literal::Kind kind, std::string_view text, SourceSpan span) {
  return ast::make_expr(ast::Literal{kind, std::string(text)}, span);
}

ExprPtr make_cast(ExprPtr input, const Type& to, SourceSpan span) {
  return ast::make_expr(ast::Cast{.type = to}, span, exprs(std::move(input)));
}

}  // namespace riffle::grammar
