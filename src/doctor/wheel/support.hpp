// The GPUs that a wheel runs on, and the oldest driver for them.
#pragma once

#include <cuload/detail/start/causes/driver.hpp>

#include "actions.hpp"
#include "contents.hpp"

CULOAD_BEGIN_DETAIL

struct wheel_support {
  string sentence;  // empty for a wheel with no CUDA
  optional<advised_problem> warning;
};

/// Those of the discrete GPUs on which a program runs with that driver.
inline strings capabilities_served(search_context& search, const predicted_program& predicted,
                                   const version& driver) {
  constexpr int architectures[] = {35, 37, 50, 52, 60,  61,  70,  75,
                                   80, 86, 89, 90, 100, 103, 120, 121};
  evidence seen;
  seen.driver.cuda = driver;
  for (const int arch : architectures) {
    const version last = catalog::builder_for(arch).newest;
    if (last.known() && predicted.user.cuda > last[0]) continue;
    seen.devices.push_back({});
    seen.devices.back().capability = version{arch / 10, arch % 10};
  }
  const vector<missing_code> missing = find_missing_code(search, predicted, seen);
  strings served;
  for (std::size_t index = 0; index < seen.devices.size(); ++index) {
    if (none_of(missing, [&](const missing_code& one) { return one.device == index; }))
      served.push_back(cat({seen.devices[index].capability}));
  }
  return served;
}

inline string driver_for(const version& cuda) {
  if (!cuda.known()) return "a driver for the CUDA that built it";
  const string branch = driver_branch_for(cuda);
  return branch.empty() ? cat({"a driver for CUDA ", cuda, " or later"})
                        : cat({"driver ", branch, " or later (CUDA ", cuda, ")"});
}

/// Machine code runs with any driver of its major, and PTX only with one that is as new as itself.
inline wheel_support support_of(search_context& search, const predicted_program& predicted) {
  const program& user = predicted.user;
  version built_with;
  bool has_code = false;
  bool has_general_machine_code = false;
  bool has_ptx = false;
  for (const library_file* file : files_with_kernels(search, predicted)) {
    const binary_examination binary = examine_binary(file->path, {});
    built_with = (std::max)(built_with, binary.cuda);
    has_ptx = has_ptx || any_of(binary.contents, [](const listed_code& code) {
                return code.kind == code_kind::ptx && code.suffix == 0;
              });
    has_code = has_code || !binary.contents.empty();
    has_general_machine_code =
        has_general_machine_code || any_of(binary.contents, [](const listed_code& code) {
          return code.kind == code_kind::sass && code.suffix == 0;
        });
  }
  const int major = user.cuda != 0 ? user.cuda : built_with[0];
  if (major <= 0 && !has_code) return {};
  const version oldest = major <= 0 ? version{} : causes::driver_cuda_needed_by(version{major, 0});
  if (!has_code)
    return {cat({"It has no kernels of its own, and needs ", driver_for(oldest), "."}), {}};

  const strings always = capabilities_served(search, predicted, oldest);
  strings by_ptx =
      built_with > oldest ? capabilities_served(search, predicted, built_with) : strings{};
  by_ptx.remove_if([&](const string& capability) { return contains(always, capability); });
  strings parts;
  if (!always.empty()) parts.push_back(cat({join(always, ", "), " with ", driver_for(oldest)}));
  if (!by_ptx.empty()) parts.push_back(cat({join(by_ptx, ", "), " with ", driver_for(built_with)}));
  wheel_support support = {
      parts.empty() ? "It runs on no discrete GPU."
                    : cat({"It runs on compute capability ", join(parts, "; and on "), "."}),
      {}};
  if (!has_general_machine_code) {
    const char* sentence =
        has_ptx ? "it has only PTX, which a driver for a CUDA before {found} cannot read"
                : "it has code only for {names}, and on any other GPU no kernel image is available";
    support.warning = advised_problem{remark(sentence).with_found(built_with).with_names(always),
                                      {fix(fix_action::build_for_all_devices)}};
  }
  return support;
}

CULOAD_END_DETAIL
