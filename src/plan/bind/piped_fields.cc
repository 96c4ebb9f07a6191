#include "plan/bind/piped_fields.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/names.h"
#include "plan/bind/scope.h"

namespace riffle::binding {
namespace {

using Captures = std::vector<std::string_view>;

bool has_wildcard(const ast::Name& pattern) { return pattern.text.find('*') != std::string::npos; }

/// What each `*` stands for, if `pattern` matches all of `name`. Earlier ones take the least.
std::optional<Captures> match(std::string_view pattern, std::string_view name) {
  const std::string folded = fold_case(name);
  Captures captures;
  size_t at = 0;
  for (bool is_first = true;; is_first = false) {
    const size_t star = pattern.find('*');
    const bool is_last = star == std::string_view::npos;
    const std::string part = fold_case(pattern.substr(0, star));
    const size_t found = is_last ? folded.rfind(part) : folded.find(part, at);
    if (found == std::string::npos || found < at || (is_first && found > 0)) return std::nullopt;
    if (!is_first) captures.push_back(name.substr(at, found - at));
    at = found + part.size();
    if (is_last) return at == name.size() ? std::optional(captures) : std::nullopt;
    pattern.remove_prefix(star + 1);
  }
}

/// What follows `table.` in `name`. Empty if it begins in another way.
std::string_view after_table(std::string_view name, std::string_view table) {
  const bool is_qualified = name.size() > table.size() && name[table.size()] == '.' &&
                            same_name(name.substr(0, table.size()), table);
  return is_qualified ? name.substr(table.size() + 1) : std::string_view();
}

bool matches(std::string_view pattern, const PipedField& field) {
  return match(pattern, field.name) || std::ranges::any_of(field.tables, [&](const auto& table) {
           const std::string_view rest = after_table(pattern, table);
           return !rest.empty() && match(rest, field.own_name);
         });
}

/// Adds `field` if it matches, or else the parts of it that a pattern with a dot does.
void add_matches(std::string_view pattern, const PipedField& field,
                 std::vector<PipedField>& found) {
  if (matches(pattern, field)) return found.push_back(field);
  if (field.expr->type.id() != TypeId::Struct || pattern.find('.') == std::string_view::npos)
    return;
  for (const auto& [name, expr] : fields_of(field.expr)) {
    add_matches(pattern, {field.name + "." + name, field.own_name + "." + name, field.tables, expr},
                found);
  }
}

std::string without_spaces(std::string name) {
  std::erase(name, ' ');
  return name;
}

/// Is the same for a field's name and for every text that distance() allows for it.
std::string lookup_key(const std::string& name) {
  return fold_case(without_spaces(name.substr(name.rfind('.') + 1)));
}

/// How well a text names a field. The lowest is the best.
std::optional<int> distance(const std::string& written, const PipedField& field) {
  if (field.name == written) return 0;
  if (same_name(field.name, written)) return 1;
  for (const std::string& table : field.tables) {
    const std::string_view rest = after_table(written, table);
    if (!rest.empty() && same_name(rest, field.own_name)) return 2;
  }
  if (same_name(field.own_name, written)) return 3;
  // The name of a call is its text, which nobody spaces alike twice.
  if (written.ends_with(')') && same_name(without_spaces(field.name), without_spaces(written))) {
    return 4;
  }
  return std::nullopt;
}

}  // namespace

void PipedFields::add(PipedField field) {
  positions_[lookup_key(field.name)].push_back(fields_.size());
  fields_.push_back(std::move(field));
}

void PipedFields::replace_all(std::vector<PipedField> fields) {
  fields_.clear();
  positions_.clear();
  for (PipedField& field : fields) add(std::move(field));
}

std::span<const size_t> PipedFields::candidates(const std::string& name) const {
  const auto found = positions_.find(lookup_key(name));
  return found == positions_.end() ? std::span<const size_t>() : found->second;
}

std::optional<size_t> PipedFields::exact_position(const std::string& name) const {
  for (const size_t i : candidates(name)) {
    if (fields_[i].name == name) return i;
  }
  return std::nullopt;
}

PipedField PipedFields::make(std::string name, ExprPtr expr) const {
  return {.name = name, .own_name = std::move(name), .tables = tables_, .expr = std::move(expr)};
}

void PipedFields::qualify(const std::string& table) {
  tables_.push_back(table);
  for (PipedField& field : fields_) field.tables.push_back(table);
}

std::optional<size_t> PipedFields::position_of(const ast::Name& name) const {
  std::optional<int> least;
  std::vector<std::string> choices;
  std::optional<size_t> position;
  for (const size_t i : candidates(name.text)) {
    const std::optional<int> here = distance(name.text, fields_[i]);
    if (!here || (least && here > least)) continue;
    if (here != least) choices.clear();
    least = here;
    position = i;
    choices.push_back(fields_[i].name);
  }
  if (choices.size() < 2) return position;
  throw error_at(name.span, "\"{}\" is ambiguous; write {}", name.text, join(choices, " or "));
}

std::optional<PipedField> PipedFields::find(const ast::Name& name) const {
  const std::string& path = name.text;
  size_t end = path.size();
  std::optional<size_t> position = position_of(name);
  while (!position) {
    end = end == 0 ? std::string::npos : path.rfind('.', end - 1);
    if (end == std::string::npos) return std::nullopt;
    position = position_of({.text = path.substr(0, end), .span = name.span});
    if (position && !fields_[*position].expr->type.is_nested()) position.reset();
  }
  PipedField field = fields_[*position];
  field.name += path.substr(end);
  field.own_name += path.substr(end);
  while (end < path.size()) {
    const size_t begin = end + 1;
    // The name of a struct's field, or the key of a map, may have dots too.
    const Type& type = field.expr->type;
    const auto is_the_rest = [&](const Field& part) {
      return same_name(part.name, path.substr(begin));
    };
    const bool takes_rest =
        type.id() == TypeId::Struct
            ? std::ranges::any_of(type.fields(), is_the_rest)
            : type.id() == TypeId::Map && !type.element().fields()[1].type.is_nested();
    end = takes_rest ? path.size() : std::min(path.find('.', begin), path.size());
    field.expr =
        member_of(field.expr, {.text = path.substr(begin, end - begin), .span = name.span});
  }
  return field;
}

PipedField PipedFields::get(const ast::Name& name) const {
  if (std::optional<PipedField> field = find(name)) return *std::move(field);
  throw no_field(name);
}

PlacedError PipedFields::no_field(const ast::Name& name) const {
  constexpr size_t most_listed = 12;
  std::vector<std::string> names;
  names.reserve(fields_.size());
  for (const PipedField& field : fields_) names.push_back(field.name);
  std::string advice = did_you_mean(name.text, names);
  if (advice.empty()) {
    const bool has_more = names.size() > most_listed;
    names.resize(std::min(names.size(), most_listed));
    advice = text("; here there are {}{}", join(names, ", "), has_more ? " and others" : "");
  }
  return error_at(name.span, "no field \"{}\"{}", name.text, advice);
}

std::vector<PipedField> PipedFields::matching(const ast::Name& pattern) const {
  // A name such as count(*) is no pattern.
  if (!has_wildcard(pattern) || position_of(pattern)) return {get(pattern)};
  std::vector<PipedField> found;
  for (const PipedField& field : fields_) add_matches(pattern.text, field, found);
  return found;
}

void PipedFields::keep(std::span<const ast::Name> patterns) {
  std::vector<PipedField> kept;
  std::unordered_set<std::string> names;
  for (const ast::Name& pattern : patterns) {
    for (PipedField& field : matching(pattern)) {
      if (names.insert(field.name).second) kept.push_back(std::move(field));
    }
  }
  if (kept.empty()) throw no_field(patterns[0]);
  replace_all(std::move(kept));
}

void PipedFields::remove(std::span<const ast::Name> patterns) {
  std::unordered_set<std::string> removed;
  for (const ast::Name& pattern : patterns) {
    for (PipedField& field : matching(pattern)) {
      if (!exact_position(field.name)) {
        throw error_at(pattern.span, "\"{}\" is a part of a struct; list the parts to keep instead",
                       field.name);
      }
      removed.insert(std::move(field.name));
    }
  }
  std::erase_if(fields_, [&](const PipedField& field) { return removed.contains(field.name); });
  replace_all(std::move(fields_));
  if (fields_.empty())
    throw error_at(patterns.back().span, "this leaves no field; keep at least one");
}

void PipedFields::rename(const ast::Name& from, const ast::Name& to) {
  if (has_wildcard(from)) return rename_matching(from, to);
  const PipedField old = get(from);
  const std::optional<size_t> position = exact_position(old.name);
  const auto takes_name = [&](size_t i) {
    return i != position && same_name(fields_[i].name, to.text);
  };
  const bool displaces = std::ranges::any_of(candidates(to.text), takes_name);
  // A part of a struct has no place of its own to keep.
  if (!position) add(make(to.text, old.expr));
  const size_t place = position.value_or(fields_.size() - 1);
  if (position) {
    fields_[place] = make(to.text, old.expr);
    std::erase(positions_[lookup_key(old.name)], place);
    std::vector<size_t>& alike = positions_[lookup_key(to.text)];
    alike.insert(std::ranges::lower_bound(alike, place), place);
  }
  if (!displaces) return;
  std::vector<PipedField> result;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (i == place || !takes_name(i)) result.push_back(std::move(fields_[i]));
  }
  replace_all(std::move(result));
}

void PipedFields::rename_matching(const ast::Name& from, const ast::Name& to) {
  std::vector<bool> is_renamed;
  std::unordered_set<std::string> taken;
  for (PipedField& field : fields_) {
    const std::optional<Captures> captures = match(from.text, field.name);
    is_renamed.push_back(captures.has_value());
    if (!captures) continue;
    std::string name;
    auto next = captures->begin();
    for (const char& letter : to.text)
      name += letter == '*' ? *next++ : std::string_view(&letter, 1);
    if (name.empty()) throw error_at(to.span, "this leaves \"{}\" without a name", field.name);
    taken.insert(fold_case(name));
    field = make(std::move(name), field.expr);
  }
  std::vector<PipedField> result;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (is_renamed[i] || !taken.contains(fold_case(fields_[i].name)))
      result.push_back(std::move(fields_[i]));
  }
  replace_all(std::move(result));
}

void PipedFields::assign(const ast::Name& name, ExprPtr expr) {
  const auto is_named = [&](size_t i) { return distance(name.text, fields_[i]).value_or(3) < 3; };
  if (std::ranges::any_of(candidates(name.text), is_named)) {
    fields_[position_of(name).value()].expr = std::move(expr);
  } else {
    add(make(name.text, std::move(expr)));
  }
}

void PipedFields::append(const PipedFields& right, SourceSpan span) {
  const auto qualified = [](PipedField& field) {
    if (field.name == field.own_name && !field.tables.empty()) {
      field.name = text("{}.{}", field.tables.back(), field.own_name);
    }
  };
  const size_t left_count = fields_.size();
  for (PipedField added : right.fields_) {
    for (const size_t i : candidates(added.name)) {
      PipedField& field = fields_[i];
      if (i >= left_count || !same_name(field.own_name, added.own_name)) continue;
      qualified(field);
      qualified(added);
      if (same_name(field.name, added.name)) {
        throw error_at(span, "both sides have \"{}\"; name them with left= and right=", field.name);
      }
    }
    add(std::move(added));
  }
}

}  // namespace riffle::binding
