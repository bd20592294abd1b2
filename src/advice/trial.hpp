// Tries an installer's command on the model before it is printed. It has to do what it is for, keep
// what every other package needs, and undo no step before it.
#pragma once

#include "installed_pins.hpp"
#include "wheel_fixes.hpp"
#include "wheel_model.hpp"

CULOAD_BEGIN_DETAIL

/// Two needs that no command can meet together.
struct need_conflict {
  wheel_need own;
  wheel_need other;
};

struct trial_result {
  optional<fix> command = {};  // the one that was tried, or a mended one
  optional<need_conflict> conflict = {};
};

inline bool is_library_wheel(const string& wheel) {
  return starts_with(wheel, "nvidia-") || !libraries_in({wheel, {}, {}, ""}).empty();
}

/// The last step of a command, which is the one that leaves its wheels installed.
inline fix last_step_of(const fix& command) {
  return command.then && takes_requirements(command.then->action) ? last_step_of(*command.then)
                                                                  : command;
}

class fix_trial {
 public:
  /// Every installed package's requirements are needs from the start. `holder_of` gives the name
  /// that a wheel goes by in the goals.
  fix_trial(search_context& search, function_ref<string(const string&)> holder_of)
      : now_(installed_wheels(search)) {
    for (const distribution& wheel : installed_wheels(search)) {
      marker_environment environment = environment_of(wheel);
      environment.extra = string();
      for (const requirement& need : requirements_of(search.directories, wheel)) {
        if (need.applies_in(environment) != answer::yes) continue;
        add_need({holder_of(canonical_name(wheel.name)), need.name, need.versions,
                  wheel_need::kind::release});
      }
    }
    for (const pin& held : installed_pins(search)) {
      if (held.extra.empty())
        add_need({holder_of(held.holder), held.package, held.versions, wheel_need::kind::release});
    }
  }

  [[nodiscard]] const wheel_model& now() const { return now_; }

  void add_need(const wheel_need& need) { group_of(need).needs.push_back(need); }

  /// The needs that are on a wheel.
  [[nodiscard]] vector<wheel_need> needs_on(const string& wheel) const {
    vector<wheel_need> needs;
    for (const need_group* group : groups_on(wheel)) needs.append(group->needs);
    return needs;
  }

  /// Records that a wheel's files are not in place, unless its version already explains `goal`.
  void note_unmet(const wheel_need& goal) {
    if (goal.of == wheel_need::kind::files && now_.meets(goal)) now_.damage(goal.wheel);
  }

  /// The needs of packages other than `holder`, and than those it names, that a command would
  /// break. It stops at `most` of them.
  [[nodiscard]] vector<wheel_need> broken_by(const fix& command, const string& holder,
                                             std::size_t most = npos) const {
    wheel_model after = now_;
    after.apply(command);
    strings named = {holder};
    for (const fix* step = &command; step; step = step->then) {
      for (const string& argument : step->arguments)
        named.push_back(canonical_name(package_in(argument)));
    }
    vector<wheel_need> broken;
    for (const string& wheel : after.touched()) {
      for (const need_group* group : groups_on(wheel)) {
        if (!may_count(*group) || after.meets(group->needs.front())) continue;
        for (const wheel_need& need : group->needs) {
          if (counts(need) && !contains(named, need.holder) &&
              (after.is_installed(wheel) || !is_library_wheel(need.holder)))
            broken.push_back(need);
          if (broken.size() == most) return broken;
        }
      }
    }
    return broken;
  }

  /// `goals` are what `holder` needs of the command. With neither a command nor a conflict, nothing
  /// is known that would meet them.
  [[nodiscard]] trial_result attempt(const packaging& known, const fix& command,
                                     const string& holder, const vector<wheel_need>& goals) const {
    for (const wheel_need& goal : goals) {
      if (const wheel_need* other = need_against(goal)) return {{}, need_conflict{goal, *other}};
    }
    wheel_model after = now_;
    after.apply(command);
    const auto is_met = [&](const wheel_need& goal) { return after.meets(goal); };
    const bool serves = command.tool && all_of(goals, is_met) &&
                        (goals.empty() || broken_by(command, holder, 1).empty());
    const optional<fix> mended = serves ? command : command_for(known, goals);
    if (!mended) return {};
    const vector<wheel_need> broken = broken_by(*mended, holder, 1);
    if (broken.empty()) return {mended};
    wheel_need own = goals.empty() ? wheel_need{holder, broken.front().wheel} : goals.front();
    for (const string& argument :
         goals.empty() ? last_step_of(*mended).arguments : span<string>()) {
      if (canonical_name(package_in(argument)) == own.wheel)
        own.versions = parse_requirement(argument)->versions;
    }
    return {{}, need_conflict{own, broken.front()}};
  }

  /// From now on, no command may undo what these goals' command has done.
  void accept(const vector<wheel_need>& goals) {
    for (const wheel_need& goal : goals) {
      add_need(goal);
      accepted_.get(key_of(goal));
      for (need_group* group : groups_on(goal.wheel)) group->may_be_accepted = true;
    }
  }

  /// The holder goes to another environment.
  void leave_out(const string& holder) { has_left_.get(holder); }

 private:
  /// Needs that differ only in their holders. Thousands of packages may have the same one.
  struct need_group {
    vector<wheel_need> needs;
    bool may_be_accepted = false;
  };

  need_group& group_of(const wheel_need& need) {
    const string key =
        cat({need.wheel, " ", static_cast<int>(need.of), specifier_of(need.versions)});
    return groups_.of(
        key, [&](need_group& added) { by_wheel_.get(need.wheel).value.push_back(&added); });
  }

  [[nodiscard]] span<need_group*> groups_on(const string& wheel) const {
    const vector<need_group*>* groups = by_wheel_.find(wheel);
    return groups ? span<need_group*>(*groups) : span<need_group*>();
  }

  [[nodiscard]] bool may_count(const need_group& group) const {
    return group.may_be_accepted || now_.meets(group.needs.front());
  }

  static string key_of(const wheel_need& need) { return cat({need.holder, " ", need.wheel}); }

  /// One that is not met today does not count: its holder has a problem and a fix of its own.
  [[nodiscard]] bool counts(const wheel_need& need) const {
    if (has_left_.find(need.holder)) return false;
    return now_.meets(need) || accepted_.find(key_of(need));
  }

  static bool excludes(const wheel_need& one, const wheel_need& other) {
    using kind = wheel_need::kind;
    if (one.wheel != other.wheel) return one.of == kind::files && other.of == kind::files;
    if (one.of == kind::absence || other.of == kind::absence) return one.of != other.of;
    return !can_be_met(joined(one.versions, other.versions));
  }

  /// Another package's need that cannot be met together with `goal`; null if there is none. One of
  /// NVIDIA's wheels is installed only for some other package's sake, which is the one to name.
  [[nodiscard]] const wheel_need* need_against(const wheel_need& goal) const {
    strings wheels = rivals_of(goal.wheel);
    wheels.push_back(goal.wheel);
    const wheel_need* of_library = nullptr;
    for (const string& wheel : wheels) {
      for (const need_group* group : groups_on(wheel)) {
        if (!excludes(goal, group->needs.front()) || !may_count(*group)) continue;
        for (const wheel_need& need : group->needs) {
          if (need.holder == goal.holder || !counts(need)) continue;
          if (!is_library_wheel(need.holder)) return &need;
          if (goal.of != wheel_need::kind::absence) of_library = &need;
        }
      }
    }
    return of_library;
  }

  /// The plainest command that meets the goals. An absence is always the only one.
  [[nodiscard]] optional<fix> command_for(const packaging& known,
                                          const vector<wheel_need>& goals) const {
    strings to_install;
    optional<fix> command;
    for (const wheel_need& goal : goals) {
      if (goal.of == wheel_need::kind::absence)
        return by(known.for_wheels, fix(fix_action::pip_uninstall, {goal.wheel}));
      version_clauses versions = goal.versions;
      for (const need_group* group : groups_on(goal.wheel)) {
        const wheel_need& need = group->needs.front();
        if (!excludes({"", goal.wheel, versions}, need)) versions = joined(versions, need.versions);
      }
      const string release = now_.release_of(goal.wheel);
      if (release.empty() || !may_meet(release, versions)) {
        to_install.push_back(goal.wheel + specifier_of(simplified(versions)));
        continue;
      }
      fix restore = reinstall_wheel(known, goal.wheel, release);
      command = command ? restore.followed_by(*command) : restore;
    }
    if (to_install.empty()) return command;
    fix install = by(known.for_wheels, fix(fix_action::pip_install).with_arguments(to_install));
    return command ? install.followed_by(*command) : install;
  }

  wheel_model now_;
  memo<need_group> groups_;
  memo<vector<need_group*>> by_wheel_;
  memo<bool> accepted_;
  memo<bool> has_left_;
};

CULOAD_END_DETAIL
