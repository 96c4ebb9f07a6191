#pragma once

// A binary archive. `archive(a, b, c)` writes its arguments if it is a Writer and fills them if it
// is a Reader, so one list of a struct's fields serves both.
//
// Integers, enums and counts are varints. What is shared is written at its first use, and named by
// its number from then on.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include "base/error.h"
#include "columns/value.h"

/// Lists the fields of a struct. One that gains a field does not compile until it is listed here.
#define RIFFLE_FIELDS(Struct, ...)                 \
  void fields(auto& archive, Is<Struct> auto& x) { \
    auto& [__VA_ARGS__] = x;                       \
    archive(__VA_ARGS__);                          \
  }

namespace riffle::wire {

template <class T, class Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

enum class Message : uint8_t { Task, Report, Request, CutOff, Types };

/// Each enum that is sent has its last value here.
template <class Enum>
inline constexpr std::optional<Enum> last_value;

[[noreturn]] void throw_malformed(std::string_view flaw);

inline void expect(bool holds, std::string_view flaw) {
  if (!holds) throw_malformed(flaw);
}

/// What precedes a shared thing. Higher marks name those that came before, by when they ended.
enum Mark : uint8_t { Absent, First, Repeated };

class Writer {
 public:
  static constexpr bool reads = false;

  explicit Writer(Message message);

  void number(uint64_t number);
  void leaf(Int128 number);
  void leaf(double number);
  void leaf(const std::string& bytes);
  void leaf(const Type& type);
  void leaf(const Value& value);
  void leaf(const std::optional<Error>& error);

  std::string finish() { return std::move(bytes_); }

 protected:
  using Numbers = std::unordered_map<const void*, size_t>;

  /// Calls `write` unless `thing` is null or has been written. It must outlive this writer.
  template <class Write>
  void shared(const void* thing, Numbers& written, const Write& write) {
    if (thing == nullptr) return number(Absent);
    if (const auto found = written.find(thing); found != written.end()) {
      return number(Repeated + found->second);
    }
    number(First);
    write();
    written.emplace(thing, written.size());
  }

 private:
  void content(const Value& value, const Type& type);

  std::string bytes_;
  Numbers types_;
};

/// The size of a thing, with what it shares written out at each use.
struct Extent {
  uint32_t depth = 0;
  uint64_t parts = 0;
};

/// The shared things of one kind that a reader has met. None exceeds `most`, so a recursion over
/// one stays on the stack.
template <class Thing>
struct Known {
  Extent most;
  std::vector<std::pair<Thing, Extent>> things;
  /// How many are being read, one inside the other.
  uint32_t open = 0;
  /// Of the parts so far of the innermost of those.
  Extent inner;
};

class Reader {
 public:
  static constexpr bool reads = true;

  /// Throws unless `bytes` begin such a message, of this version.
  Reader(std::string_view bytes, Message message);

  uint64_t number(uint64_t most = std::numeric_limits<uint64_t>::max());
  /// Of things that follow, each of which takes at least a byte.
  size_t count();
  void leaf(Int128& number);
  void leaf(double& number);
  void leaf(std::string& bytes);
  void leaf(Type& type);
  void leaf(Value& value);
  void leaf(std::optional<Error>& error);

  void finish() const { expect(rest_.empty(), "bytes follow its end"); }

 protected:
  /// Gives Thing() for what is absent.
  template <class Thing, class Read>
  Thing shared(Known<Thing>& known, const Read& read) {
    const uint64_t mark = number(First + known.things.size());
    if (mark == Absent) return {};
    if (mark == First) {
      expect(++known.open <= known.most.depth, "it is nested too deeply");
      const Extent outer = std::exchange(known.inner, {});
      Thing thing = read();
      --known.open;
      const auto [depth, parts] = std::exchange(known.inner, outer);
      expect(depth < known.most.depth, "it is nested too deeply");
      expect(parts <= known.most.parts, "it has too many parts");
      known.things.emplace_back(std::move(thing), Extent{depth + 1, parts + 1});
    }
    const auto& [thing, extent] =
        mark == First ? known.things.back() : known.things[mark - Repeated];
    known.inner = {std::max(known.inner.depth, extent.depth), known.inner.parts + extent.parts};
    return thing;
  }

 private:
  std::string_view take(size_t size);
  Type nested_type(TypeId id);
  Value content(const Type& type);

  std::string_view rest_;
  /// An expression can nest a file's type once for each of its levels.
  Known<Type> types_{.most = {.depth = 4096, .parts = 1 << 22}};
};

template <class Archive>
void transfer_number(Archive& archive, auto& x, uint64_t most) {
  if constexpr (Archive::reads) {
    x = static_cast<std::remove_reference_t<decltype(x)>>(archive.number(most));
  } else {
    archive.number(static_cast<uint64_t>(x));
  }
}

/// Makes `choice` hold its alternative number `index`.
template <class... Alternatives>
void choose(std::variant<Alternatives...>& choice, size_t index) {
  size_t position = 0;
  ((position++ == index ? void(choice.template emplace<Alternatives>()) : void()), ...);
}

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <class... Args, template <class...> class Template>
inline constexpr bool is_a<Template<Args...>, Template> = true;

template <class Archive, class X>
void transfer(Archive& archive, X& x) {
  using T = std::remove_const_t<X>;
  if constexpr (std::is_enum_v<T>) {
    constexpr T last = last_value<T>.value();
    transfer_number(archive, x, static_cast<uint64_t>(last));
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(uint64_t)) {
    static_assert(std::is_unsigned_v<T> || sizeof(T) == sizeof(uint64_t));
    transfer_number(archive, x, std::is_signed_v<T> ? ~uint64_t{0} : std::numeric_limits<T>::max());
  } else if constexpr (requires { fields(archive, x); }) {
    fields(archive, x);
  } else if constexpr (is_a<T, std::optional> && !Is<T, std::optional<Error>>) {
    bool is_present = x.has_value();
    archive(is_present);
    if (!is_present) return;
    if constexpr (Archive::reads) x = typename T::value_type{};
    archive(*x);
  } else if constexpr (is_a<T, std::vector>) {
    if constexpr (Archive::reads) {
      // Nothing is reserved, as an element may be far larger than its bytes.
      for (size_t left = archive.count(); left > 0; --left) archive(x.emplace_back());
    } else {
      archive.number(x.size());
      for (const auto& element : x) archive(element);
    }
  } else if constexpr (is_a<T, std::variant>) {
    size_t index = x.index();
    transfer_number(archive, index, std::variant_size_v<T> - 1);
    if constexpr (Archive::reads) choose(x, index);
    std::visit([&](auto& chosen) { archive(chosen); }, x);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](auto&... parts) { archive(parts...); }, x);
  } else if constexpr (!std::is_empty_v<T>) {
    archive.leaf(x);
  }
}

/// Gives a Writer or a Reader the call syntax. `Self` may add leaves of its own.
template <class Base, class Self>
class Archive : public Base {  // NOLINT(bugprone-crtp-constructor-accessibility)
 public:
  using Base::Base;

  void operator()(auto&&... parts) { (transfer(static_cast<Self&>(*this), parts), ...); }
};

}  // namespace riffle::wire
