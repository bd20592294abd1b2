// Step by step: a request becomes a plan, and a plan becomes loaded libraries.
#pragma once

#include "library.hpp"
#include "plan.hpp"
#include "request.hpp"
#include "result.hpp"
#include "system_loader.hpp"

CULOAD_BEGIN
class loaded_set;
CULOAD_END

CULOAD_BEGIN_DETAIL
CULOAD_API result<plan> resolve(const search_path& paths, const request& asked,
                                const loader_functions& loader);
CULOAD_API result<loaded_set> load_plan(const plan& planned, const loader_functions& loader);
CULOAD_API result<loaded_library> member_of(const loaded_set& set, const request_item& item);

template <class Tag>
result<library<Tag>> typed(const result<loaded_library>& loaded) {
  if (!loaded) return loaded.forward();
  return access::make<library<Tag>>(*loaded);
}
CULOAD_END_DETAIL

CULOAD_BEGIN

/// The libraries of one load. Immutable, so any thread may use it.
class loaded_set {
 public:
  /// The CUDA major; 0 if neither the request nor any file has one.
  [[nodiscard]] int cuda() const noexcept { return data_->cuda; }
  /// In load order.
  [[nodiscard]] const std::vector<loaded_library>& libraries() const& noexcept {
    return libraries_;
  }
  /// As those of a `plan`.
  [[nodiscard]] const std::vector<file_info>& files() const& noexcept { return data_->files; }
  [[nodiscard]] std::optional<file_info> file(std::string_view name) const {
    return detail::file_named(files(), name);
  }
  /// Those of the plan, and those of loading it.
  [[nodiscard]] const std::vector<std::string>& warnings() const& noexcept {
    return data_->warnings;
  }

  /// Fails with `load_error` if it is not in the set, as a library that was only wanted may be.
  [[nodiscard]] CULOAD_HIDDEN result<loaded_library> try_get(std::string_view name) const {
    return detail::member_of(*this, detail::item_of(name, {}, false));
  }
  [[nodiscard]] CULOAD_HIDDEN CULOAD_THROWS loaded_library get(std::string_view name) const {
    return try_get(name).value();
  }

  /// Also fails if the library does not suit the tag's headers.
  template <class Tag>
  [[nodiscard]] CULOAD_HIDDEN result<library<Tag>> try_get() const {
    const detail::request_item item = detail::item_of(detail::info_of<Tag>(), {}, false);
    return detail::typed<Tag>(detail::member_of(*this, item));
  }
  template <class Tag>
  [[nodiscard]] CULOAD_HIDDEN CULOAD_THROWS library<Tag> get() const {
    return try_get<Tag>().value();
  }

  // A temporary gives copies, so that a loop over them does not dangle.
  [[nodiscard]] std::vector<loaded_library> libraries() const&& { return libraries(); }
  [[nodiscard]] std::vector<file_info> files() const&& { return files(); }
  [[nodiscard]] std::vector<std::string> warnings() const&& { return warnings(); }

 private:
  friend detail::access;
  loaded_set(std::shared_ptr<const detail::load_summary> data,
             std::vector<loaded_library> libraries)
      : data_(std::move(data)), libraries_(std::move(libraries)) {}

  std::shared_ptr<const detail::load_summary> data_;
  std::vector<loaded_library> libraries_;
};

/// Finds and loads libraries on one search path. It remembers nothing between calls, and any number
/// of threads may use it at once.
template <class Loader>
class CULOAD_PROTECTED basic_resolver {
 public:
  explicit basic_resolver(search_path paths = search_path::defaults()) : paths_(std::move(paths)) {}

  /// Chooses a compatible set, and runs none of its code. Fails with `load_error` if there is none,
  /// and with `error` if the request makes no sense.
  [[nodiscard]] result<plan> try_resolve(const request& asked) const {
    return detail::resolve(paths_, asked, detail::functions_of<Loader>());
  }
  [[nodiscard]] CULOAD_THROWS plan resolve(const request& asked) const {
    return try_resolve(asked).value();
  }

  /// Loads a plan for good, and confirms the versions. Fails with `load_error`, which lists what
  /// stays loaded.
  [[nodiscard]] result<loaded_set> try_load(const plan& planned) const {
    return detail::load_plan(planned, detail::functions_of<Loader>());
  }
  // NOLINTNEXTLINE(modernize-use-nodiscard): the load is the point
  CULOAD_THROWS loaded_set load(const plan& planned) const { return try_load(planned).value(); }

 private:
  search_path paths_;
};

using resolver = basic_resolver<system_loader>;

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/module/loading.hpp"
#include "detail/requests/plan_data.hpp"
#include "detail/requests/to_query.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

CULOAD_API result<plan> resolve(const search_path& paths, const request& asked,
                                const loader_functions& loader) {
  const arena_scope scope;
  const resolution outcome = search_for(paths, to_query(access::data(asked)), view_of(loader));
  if (outcome.error) return to_failure(outcome);
  return to_plan(outcome);
}

inline result<loaded_set> to_loaded_set(finished_load finished) {
  if (finished.failed) return finished.failed;
  return access::make<loaded_set>(std::move(finished.summary), std::move(finished.libraries));
}

CULOAD_API result<loaded_set> load_plan(const plan& planned, const loader_functions& loader) {
  const arena_scope scope;
  const plan_data& data = data_of(planned);
  const load_outcome load = load_files(data.order, loader);
  const std::shared_ptr<load_summary> summary = summary_of(data.paths, load, loader);
  summary->files = data.files;
  strings warnings;
  for (const std::string& warning : data.warnings) warnings.push_back(warning);
  return to_loaded_set(finish_load(data.order, load, summary, warnings,
                                   [&](failure& failed, const rejected_file& last) {
                                     failed.rejected = data.rejected;
                                     fill(failed.rejected.emplace_back(), last);
                                     failed.searched = data.searched;
                                   }));
}

CULOAD_API result<loaded_library> member_of(const loaded_set& set, const request_item& item) {
  const arena_scope scope;
  const set_member member = find_member(set.libraries(), with_accepted_ranges(to_query_item(item)));
  if (member.error) return member_failure(item.name, *member.error);
  return *member.library;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
