// The hints in `SELECT /*+ ... */`.

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "base/names.h"
#include "syntax/grammar.h"

namespace riffle::grammar {
namespace {

constexpr std::string_view join_options = "joinoptions";

/// The position of the next token among `known`. `what` is for the error: "join option".
size_t take_one_of(TokenStream& tokens, const std::vector<std::string>& known,
                   std::string_view what) {
  const ast::Name name = tokens.take_label(text("a {}", what));
  const auto found = std::ranges::find(known, fold_case(name.text));
  if (found != known.end()) return found - known.begin();
  const std::string suggestion = did_you_mean(name.text, known);
  throw error_at(name.span, "\"{}\" is not a {}{}", name.text, what,
                 suggestion.empty() ? "; use one of " + join(known, ", ") : suggestion);
}

void join_option(TokenStream& tokens, ast::JoinHints& hints) {
  using enum ast::JoinHints::Strategy;
  const size_t option =
      take_one_of(tokens, {"join_strategy", "is_colocated_by_join_keys"}, "join option");
  tokens.expect("=");
  if (option == 0) {
    hints.strategy = std::array{Hash, Sorted, DynamicBroadcast}[take_one_of(
        tokens, {"hash", "sorted", "dynamic_broadcast"}, "join strategy")];
  } else {
    hints.is_colocated = take_one_of(tokens, {"true", "false"}, "truth value") == 0;
  }
}

/// Whether `length` bytes at `at` are a whole word, and a bracket comes after them.
bool is_called(std::string_view comment, size_t at, size_t length) {
  const auto before = static_cast<unsigned char>(comment[at - 1]);
  const size_t next = comment.find_first_not_of(" \t\r\n", at + length);
  return std::isalnum(before) == 0 && before != '_' && comment[next] == '(';
}

}  // namespace

ast::JoinHints join_hints(TokenStream& tokens) {
  ast::JoinHints hints;
  for (const SourceSpan span : tokens.hints()) {
    // The rest may be meant for another engine, or be prose, so it is not even cut into tokens.
    const std::string comment = fold_case(tokens.text_of(span));
    for (size_t at = comment.find(join_options); at != std::string::npos;
         at = comment.find(join_options, at + 1)) {
      if (!is_called(comment, at, join_options.size())) continue;
      const auto begin = static_cast<uint32_t>(span.begin + at + join_options.size());
      TokenStream options = tokens.within({begin, span.end - 2});
      options.list("(", ")", [&] { join_option(options, hints); });
    }
  }
  return hints;
}

}  // namespace riffle::grammar
