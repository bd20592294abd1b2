// Whether the machine's devices can run a set of libraries, or a binary.
#pragma once

#include <cuload/detail/device_code/assess.hpp>
#include <cuload/detail/start/survey/evidence.hpp>

#include "doctor/actions.hpp"
#include "doctor/programs/name_to_open.hpp"

CULOAD_BEGIN_DETAIL

/// A device that some libraries have no code for.
struct unsupported_model {
  found_device gpu;
  vector<found_library> libraries;
  optional<fix> advice;  ///< For the first of them.
};

/// The device code of one binary.
struct binary_examination {
  string path;
  maybe_problem unreadable;
  code_listing contents;
  version cuda;                       ///< That built it, going by its PTX.
  vector<code_assessment> by_device;  ///< In the order of the evidence's devices.
  int oldest_of_own_code = 0;         ///< An architecture, such as 70.
};

/// A linker puts a file's own objects before those of the static libraries that it takes in, and
/// NVIDIA builds those for older devices than most projects do.
inline int oldest_of_own_code(const code_tally& found) {
  const container_group* first = find_if(found.groups(), [](const container_group& group) {
    return !group.from_device_link && !group.targets.empty();
  });
  int oldest = 0;
  for (const fatbin::target& code : first ? first->targets : span<fatbin::target>{}) {
    if (oldest == 0 || code.arch < oldest) oldest = code.arch;
  }
  return oldest;
}

/// One container that runs on a device shows that a file is not without code for it, unless it may
/// be a static library's.
inline code_question runs_on_every_device(const evidence& seen) {
  vector<code_terms> devices;
  for (const found_device& gpu : seen.devices) {
    if (gpu.capability.known()) devices.push_back(terms_for(gpu.capability, seen.driver.cuda));
  }
  const auto has_code_for_all = [devices = span<code_terms>(devices)](const code_tally& found) {
    // This is asked after every container. NVIDIA's files have a few dozen groups at most.
    constexpr std::size_t most_groups_counted = 256;
    if (found.groups().size() > most_groups_counted) return false;
    for (const code_terms& terms : devices) {
      fit_count counted;
      count_all(counted, found, terms);
      if (counted[fit::native] == 0 || terms.arch < oldest_of_own_code(found)) return false;
    }
    return true;
  };
  using test = std::remove_const_t<decltype(has_code_for_all)>;
  return {*make<test>(has_code_for_all)};
}

/// The libraries of CUDA 10 and older have PTX for only some of their kernels, and are known to
/// fail on a later device. So does a file that has one of them linked in.
inline bool is_too_old_for_device(const code_assessment& code, int cuda) {
  constexpr int first_with_enough_ptx = 11;
  return cuda > 0 && cuda < first_with_enough_ptx && code.verdict == verdict::partial &&
         code.facts.counted[fit::native] == 0;
}

/// One device stands for all of its capability.
inline vector<unsupported_model> models_among(const evidence& seen) {
  vector<unsupported_model> models;
  strings capabilities;
  for (const found_device& gpu : seen.devices) {
    if (contains(capabilities, gpu.capability.str())) continue;
    capabilities.push_back(gpu.capability.str());
    models.push_back({gpu, {}, {}});
  }
  return models;
}

/// A library's code is read through its main file. CTranslate2 has a copy of only that one of
/// cuDNN's, and takes the parts from another install.
inline vector<found_library> with_heads_of_parts(vector<found_library> libraries) {
  for (const found_library& part : vector<found_library>(libraries)) {
    const library_name name = catalog::identify(part.soname);
    if (!name.listed() || name.entry->family.empty()) continue;
    const library_name head = head_name(name);
    const string path = os::join(os::parent(part.path), head.soname);
    const auto has_code = [&](const found_library& other) { return other.soname == head.soname; };
    if (none_of(libraries, has_code) && os::identify(path))
      libraries.push_back({head.name, path, head.soname, part.version});
  }
  return libraries;
}

/// TensorRT refuses a device that is newer than itself, whatever PTX it has. This is its first
/// release for the device, by its support matrix.
inline version first_tensorrt_for(const version& capability) {
  if (capability[0] >= 10) return version{10, 8};
  if (capability >= version{8, 9}) return version{8, 5};
  return capability[0] == 8 ? version{7, 1} : version{};
}

inline void check_tensorrt_knows(found_library tensorrt, unsupported_model& model) {
  const version first = first_tensorrt_for(model.gpu.capability);
  if (!tensorrt.version.known())
    tensorrt.version = leading_version(catalog::identify(tensorrt.soname).abi);
  if (!is_known_to_be_older(tensorrt.version, first)) return;
  if (!model.advice) model.advice = fix(fix_action::use_later_release, {tensorrt.name, first});
  model.libraries.push_back(tensorrt);
}

inline vector<unsupported_model> find_unsupported_models(const vector<found_library>& libraries,
                                                         const evidence& seen) {
  if (seen.devices.empty()) return {};
  vector<unsupported_model> models = models_among(seen);
  for (const found_library& library : with_heads_of_parts(libraries)) {
    const library_name name = catalog::identify(library.soname);
    for (unsupported_model& model : models) {
      if (library.name == "tensorrt") check_tensorrt_knows(library, model);
    }
    if (!name.entry->runs_kernels) continue;
    inventory file;
    if (read_inventory(library.path, file, runs_on_every_device(seen)).has_value()) continue;
    for (unsupported_model& model : models) {
      const code_assessment code = assess_code(file, model.gpu.capability, seen.driver.cuda);
      if (!cannot_run(code) &&
          !is_too_old_for_device(code, catalog::single_major(catalog::cuda_of(name))))
        continue;
      if (!model.advice) model.advice = code.advice;
      model.libraries.push_back(library);
    }
  }
  const auto is_supported = [](const unsupported_model& model) { return model.libraries.empty(); };
  models.remove_if(is_supported);
  return models;
}

inline binary_examination examine_binary(const string& path, const evidence& seen,
                                         const code_question& is_enough = {}) {
  binary_examination binary;
  binary.path = os::absolute(path);
  inventory file;
  binary.unreadable = read_inventory(binary.path, file, is_enough);
  if (binary.unreadable) return binary;
  binary.contents = list_code(targets_with_code(file.code));
  binary.cuda = cuda_that_built(binary.contents);
  binary.oldest_of_own_code = oldest_of_own_code(file.code.loaded);
  for (const found_device& gpu : seen.devices) {
    binary.by_device.push_back(assess_code(file, gpu.capability, seen.driver.cuda));
  }
  return binary;
}

CULOAD_END_DETAIL
