// The plan of `cuload run`, as one process reads it. plan_format.hpp describes the text.
#pragma once

#include "plan_format.hpp"
#include "system.hpp"

namespace audit {

/// One line. A line that is empty ends the plan.
class line {
 public:
  constexpr explicit line(char* start = nullptr) : start_(start) {}

  [[nodiscard]] bool is(tag kind) const { return *start_ == static_cast<char>(kind); }
  [[nodiscard]] const char* text() const { return start_ + 2; }
  [[nodiscard]] line next() const { return line(start_ + 3 + length(text())); }
  [[nodiscard]] bool ends_plan() const { return *start_ == '\0'; }
  [[nodiscard]] bool ends_section() const { return ends_plan() || is(tag::section); }
  [[nodiscard]] bool ends_library() const { return ends_section() || is(tag::library); }

  /// The space after the tag records what has happened in this process: a section has found an
  /// owner, or a file has been given to the loader.
  [[nodiscard]] bool is_marked() const { return start_[1] != ' '; }
  void mark() const { start_[1] = '+'; }

 private:
  char* start_;
};

/// Whether `accepts` is true of a line of that kind, among those that follow `head` and belong to
/// it.
template <class Predicate>
bool any_line_of(line head, tag kind, Predicate accepts) {
  const bool is_section = head.is(tag::section);
  for (line at = head.next(); is_section ? !at.ends_section() : !at.ends_library();
       at = at.next()) {
    if (at.is(kind) && accepts(at)) return true;
  }
  return false;
}

inline reach reach_of(line section) { return static_cast<reach>(*section.text()); }

/// Its `file` line comes first.
inline line file_of(line library) { return library.next(); }

class plan {
 public:
  /// A program may overwrite its environment, so the text is copied.
  void read(const char* value) {
    for (std::size_t at = 0; value && at < longest_plan && value[at] != '\0'; ++at) {
      text_[at] = value[at] == '\n' ? '\0' : value[at];
    }
  }

  template <class Predicate>
  bool any_line(tag kind, Predicate accepts) {
    for (line at(text_); !at.ends_plan(); at = at.next()) {
      if (at.is(kind) && accepts(at)) return true;
    }
    return false;
  }

 private:
  char text_[longest_plan + 4] = {};
};

}  // namespace audit
