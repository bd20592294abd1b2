// Text in the current arena.
#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include <cuload/version.hpp>

#include "vector.hpp"

CULOAD_BEGIN_DETAIL

using std::string_view;

inline constexpr std::size_t npos = string_view::npos;

/// Text that never changes, ends with a NUL, and lasts as long as its arena. So a copy of a
/// `string` shares its characters. Any other text is copied into the arena when it becomes one.
class string : public string_view {
 public:
  constexpr string() = default;
  string(string_view text) : string_view(copy_of(text)) {}
  string(const char* text) : string_view(copy_of(text)) {}
  string(const std::string& text) : string_view(copy_of(text)) {}

  /// For text that ends with a NUL, and outlives the arena.
  static constexpr string borrowed(string_view text) { return {text.data(), text.size()}; }

  [[nodiscard]] constexpr const char* c_str() const { return empty() ? "" : data(); }

  /// For the public types.
  CULOAD_DETAIL_NOINLINE operator std::string() const { return {c_str(), size()}; }

  void clear() { *this = {}; }
  void remove_suffix(std::size_t) = delete;  // the NUL would be lost

  /// The same text, in the current arena.
  [[nodiscard]] string copied() const { return string_view(*this); }

 private:
  constexpr string(const char* characters, std::size_t size) : string_view(characters, size) {}

  CULOAD_DETAIL_NOINLINE static string_view copy_of(string_view text) {
    if (text.empty()) return {};
    char* characters = static_cast<char*>(allocate(text.size() + 1));
    std::memcpy(characters, text.data(), text.size());
    characters[text.size()] = '\0';
    return {characters, text.size()};
  }
};

using strings = vector<string>;

/// A copy that is never freed, for the state of a module.
inline string lasting(string_view text) {
  char* characters = new char[text.size() + 1]();
  text.copy(characters, text.size());
  return string::borrowed({characters, text.size()});
}

/// An argument of `cat`: text, a number or a version. It is two words, which keeps the code for a
/// message small.
class piece {
 public:
  piece(string_view text) : characters_(text.data()), size_(text.size()) {}
  piece(const char* text) : piece(string_view(text)) {}
  piece(const std::string& text) : piece(string_view(text)) {}
  piece(const version& release) : release_(&release), size_(is_version) {}
  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  piece(T number) : number_(static_cast<long long>(number)), size_(is_number) {}

 private:
  friend class string_builder;

  static constexpr std::size_t is_number = npos;
  static constexpr std::size_t is_version = npos - 1;

  union {
    const char* characters_;
    const version* release_;
    long long number_;
  };
  std::size_t size_;
};

/// Text that grows.
class string_builder : public vector_base {
 public:
  string_builder() = default;
  string_builder(const string_builder&) = delete;
  string_builder& operator=(const string_builder&) = delete;

  void operator+=(string_view text) { append_bytes(text.data(), text.size(), 1); }
  void operator+=(char c) { *append_room(1) = c; }

  CULOAD_DETAIL_NOINLINE void append(std::initializer_list<piece> pieces) {
    for (const piece& part : pieces) {
      if (part.size_ == piece::is_number) {
        append_number(part.number_);
      } else if (part.size_ == piece::is_version) {
        *this += part.release_->str();
      } else {
        *this += string_view(part.characters_, part.size_);
      }
    }
  }

  /// Adds `count` characters, for the caller to write.
  char* append_room(std::size_t count) { return static_cast<char*>(extend(count, 1)); }

  /// Valid until the next change.
  [[nodiscard]] string_view view() const { return {static_cast<const char*>(items_), size()}; }

  /// The text. This is the builder's last use.
  CULOAD_DETAIL_NOINLINE string finish() {
    if (empty()) return {};
    *this += '\0';
    pop_back();
    return string::borrowed(view());
  }

 private:
  void append_number(long long number) {
    auto magnitude = static_cast<unsigned long long>(number);
    if (number < 0) {
      *this += '-';
      magnitude = 0 - magnitude;
    }
    constexpr std::size_t most_digits = 20;
    char written[most_digits];
    std::size_t start = most_digits;
    do {
      written[--start] = static_cast<char>('0' + magnitude % 10);
      magnitude /= 10;
    } while (magnitude != 0);
    *this += string_view(written + start, most_digits - start);
  }
};

/// Joins text, numbers and versions: cat({"CUDA ", 12}).
CULOAD_DETAIL_NOINLINE inline string cat(std::initializer_list<piece> pieces) {
  string_builder out;
  out.append(pieces);
  return out.finish();
}

/// These copy all of both sides. In a loop, use a `string_builder`.
CULOAD_DETAIL_NOINLINE inline string operator+(string_view a, string_view b) { return cat({a, b}); }
inline string operator+(string_view a, char b) { return a + string_view(&b, 1); }
inline void operator+=(string& text, string_view more) { text = text + more; }
inline void operator+=(string& text, char more) { text = text + more; }

CULOAD_END_DETAIL
