// The one record for "what to do about it". text/fix_text.hpp turns it into words and commands.
#pragma once

#include <cuload/detail/base/text.hpp>
#include <cuload/detail/os/platform.hpp>

CULOAD_BEGIN_DETAIL

/// One of the constants in the namespace `fix_action`. Each feature has its own, in an actions.hpp,
/// so a program contains only the advice that it can give. Code compares their addresses. The
/// characters are the pattern of the advice, in which {0} is the first argument.
using action_id = const char*;

struct fix;

/// The program that installs packages. Only cuload::doctor knows any.
struct installer;

struct fix {
  CULOAD_DETAIL_NOINLINE explicit fix(action_id what, std::initializer_list<piece> values = {})
      : action(what) {
    strings texts;
    for (const piece& value : values) texts.push_back(cat({value}));
    arguments = texts;
  }

  action_id action;
  span<string> arguments;     ///< Paths, names and versions, unquoted.
  const fix* then = nullptr;  ///< The step that follows, for an action that has one.
  const fix* also = nullptr;  ///< The fix for another fault, which is needed as well.

  // For an action that installs or removes packages: who does it, and what spells {tool:verb}.
  const installer* tool = nullptr;
  string (*spell)(const fix& advice, string_view verb) = nullptr;

  fix& with_arguments(span<string> more) {
    strings all = arguments;
    all.append(more);
    arguments = all;
    return *this;
  }

  fix& followed_by(const fix& next) {
    then = make<fix>(next);
    return *this;
  }
};

/// Alternatives, the likeliest first.
using fixes = vector<fix>;

CULOAD_END_DETAIL
