// How each installer spells a command. sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/failures/text/fix_text.hpp>

#include "packaging.hpp"
#include "shells.hpp"

CULOAD_BEGIN_DETAIL

/// {target}, {option} and {source} are the installer's. {spec} is the fix's arguments, and {name}
/// the package of the first.
struct installer_commands {
  string_view install;
  string_view upgrade;
  string_view reinstall;  // a whole command
  string_view uninstall;
  string_view venv = "{call}{target:or_python} -m venv";
};

constexpr installer_commands commands_of(installer::kind program) {
  using tool = installer::kind;
  // clang-format off
  switch (program) {
    case tool::pip: return {
        "{call}[{target} -m ]pip install[ {option}][ --index-url {source}]",
        "{call}[{target} -m ]pip install[ {option}] --upgrade",
        "{call}[{target} -m ]pip install[ {option}][ --index-url {source}] --force-reinstall --no-deps {spec}",
        "{call}[{target} -m ]pip uninstall[ {option:to_remove}] -y"};
    case tool::pip_of_another_python: return {
        "pip --python {target} install[ --index-url {source}]",
        "pip --python {target} install --upgrade",
        "pip --python {target} install[ --index-url {source}] --force-reinstall --no-deps {spec}",
        "pip --python {target} uninstall -y"};
    case tool::pip_into_directory: return {
        "pip install --upgrade --target {target}",
        "pip install --upgrade --target {target}",
        "pip install --upgrade --target {target} --no-deps {spec}",
        "pip uninstall -y"};
    // uv's --upgrade would upgrade the dependencies too.
    case tool::uv: return {
        "uv pip install[ --python {target}][ {option}][ --index-url {source}]",
        "uv pip install[ --python {target}][ {option}] --upgrade-package {name}",
        "uv pip install[ --python {target}][ {option}][ --index-url {source}] --reinstall --no-deps {spec}",
        "uv pip uninstall[ --python {target}][ {option}]",
        "uv venv --no-project[ --python {target}]"};
    case tool::uv_project: return {
        "uv add --project {target}[ --index {source}]",
        "uv add --project {target} --upgrade-package {name}",
        "uv sync --project {target} --inexact --reinstall-package {name}",
        "uv remove --project {target}"};
    case tool::poetry: return {
        "poetry -C {target} add",
        "poetry -C {target} add",
        "poetry -C {target} run pip uninstall -y {name}{and}poetry -C {target} install --no-root",
        "poetry -C {target} remove"};
    case tool::pdm: return {
        "pdm add -p {target}",
        "pdm add -p {target}",
        "pdm sync -p {target} --reinstall",
        "pdm remove -p {target}"};
    // pixi's upgrade takes no specifier, and no indirect dependency.
    case tool::pixi_pypi: return {
        "pixi add --manifest-path {target} --pypi",
        "pixi add --manifest-path {target} --pypi",
        "pixi reinstall --manifest-path {target} {name}",
        "pixi remove --manifest-path {target} --pypi"};
    case tool::pixi: return {
        "pixi add --manifest-path {target}",
        "pixi update --manifest-path {target}",
        "pixi reinstall --manifest-path {target} {name}",
        "pixi remove --manifest-path {target}"};
    case tool::conda:
    case tool::mamba:
    case tool::micromamba: break;
  }
  return {"{program} install[ -y -p {target}] -c {source:or_forge}",
          "{program} update[ -y -p {target}] -c {source:or_forge}",
          "{program} install[ -y -p {target} -c {source:or_forge}] --force-reinstall {spec}",
          "{program} remove[ -y -p {target}]"};
  // clang-format on
}

/// "torch" for "torch[extra]==2.4.1".
inline string_view package_in(string_view requirement) {
  return requirement.substr(0, requirement.find_first_of("<>=!~[ @"));
}

inline string installer_value(const fix& advice, string_view field, string_view style) {
  const installer& tool = *advice.tool;
  if (field == "and") return command_separator();
  if (field == "call") return tool.target.empty() ? "" : call_operator_for(tool.target);
  if (field == "target" && tool.target.empty()) return style == "or_python" ? "python3" : "";
  if (field == "target") return shell_word(tool.target);
  if (field == "source" && tool.source.empty()) return style == "or_forge" ? "conda-forge" : "";
  if (field == "source") return shell_word(tool.source);
  if (field == "option") {
    const bool is_refused = style == "to_remove" && tool.option == "--user";
    return is_refused ? "" : string(tool.option);
  }
  if (field == "program") {
    if (tool.program == installer::kind::conda) return "conda";
    return tool.program == installer::kind::mamba ? "mamba" : "micromamba";
  }
  if (field == "name") return shell_word(package_in(advice.arguments[0]));
  return fix_value(advice, "words", "");
}

/// `verb` names a member of `installer_commands`, or is "and".
inline string installer_command(const fix& advice, string_view verb) {
  if (verb == "and") return command_separator();
  const installer_commands commands = commands_of(advice.tool->program);
  string_view pattern = commands.install;
  if (verb == "upgrade") pattern = commands.upgrade;
  if (verb == "reinstall") pattern = commands.reinstall;
  if (verb == "uninstall") pattern = commands.uninstall;
  if (verb == "venv") pattern = commands.venv;
  return fill_pattern<installer_value>(pattern, advice);
}

/// Whether a project's file has that package's name as a string, or at the start of a requirement.
inline bool names_package(string_view text, string_view package) {
  return any_of(split(text, "\"'\r\n"), [&](string_view part) {
    return canonical_name(text_before(package_in(trim(part)), ';')) == canonical_name(package);
  });
}

/// A project's tool removes only what the project names, and restores only what it has locked.
inline installer tool_for(const installer& tool, const fix& advice) {
  if (!tool.project) return tool;
  const bool removes = advice.action == fix_action::pip_uninstall;
  if (!removes && advice.action != fix_action::pip_reinstall)
    return advice.action == fix_action::make_environment ? tool.project->plain : tool;
  const string& text = removes ? tool.project->manifest : tool.project->lock;
  const auto is_named = [&](const string& spec) { return names_package(text, package_in(spec)); };
  return all_of(advice.arguments, is_named) ? tool : tool.project->plain;
}

inline bool takes_requirements(action_id action) {
  return action == fix_action::pip_install || action == fix_action::pip_upgrade ||
         action == fix_action::pip_reinstall || action == fix_action::pip_uninstall;
}

/// `advice`, as a command of `tool`. A name comes from a directory's, and must not become an
/// option.
inline fix by(const installer& tool, fix advice) {
  for (const string& spec : advice.arguments) {
    if (takes_requirements(advice.action) ? !parse_requirement(spec) : starts_with(spec, "-"))
      return fix(fix_action::repair_metadata, {spec});
  }
  advice.tool = make<installer>(tool_for(tool, advice));
  advice.spell = installer_command;
  return advice;
}

CULOAD_END_DETAIL
