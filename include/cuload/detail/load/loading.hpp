// The bodies of api/resolver.hpp, api/module.hpp and api/function.hpp.
#pragma once

#include <cuload/detail/diagnose/survey.hpp>
#include <cuload/detail/messages/load_report.hpp>
#include <cuload/function.hpp>

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API std::string printable(std::string_view text) { return detail::printable(text); }

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_API result<plan> resolve(const search_path& paths, const request& asked,
                                const loader_functions& loader) {
  const search_result found = planner(paths, access::data(asked), view_of(loader)).take();
  if (tracing()) trace_search(*found.data);
  if (found.refused) return found.refused;
  if (found.stuck) return report_dead_end(*found.stuck, *found.data);
  return access::make<plan>(found.data);
}

CULOAD_API result<loaded_set> load_plan(const plan& planned, const loader_functions& loader) {
  const auto& data = static_cast<const plan_data&>(*access::data(planned));
  load_result loaded = plan_loader(data, loader).take();
  if (loaded.problem) return report_load_fault(*loaded.problem, data, *loaded.summary);
  return access::make<loaded_set>(loaded.summary, std::move(loaded.libraries));
}

CULOAD_API result<loaded_library> member_of(const loaded_set& set, const tag_info& tag) {
  demand asked;
  if (failure_ptr wrong = parse_item(item_of(tag, {}, false), asked); wrong && !tag.soname.empty())
    return wrong;
  const auto refusal = [&](string_view cause, const std::string& why) -> failure_ptr {
    return make_failure(failure::category::load, cause,
                        printable(cat({"cannot use ", tag.name, ": ", why})));
  };
  strings names;
  for (const loaded_library& library : set.libraries()) {
    names.push_back(library.name());
    const bool by_name = library.name() == asked.library.name || library.name() == lower(tag.name);
    if (asked.library.soname.empty() ? !by_name
                                     : !os::same_name(library.soname(), asked.library.soname))
      continue;
    if (access::data(set)->lenient) return library;
    if (tag.cuda.known() && set.cuda() != 0 && tag.cuda[0] != set.cuda()) {
      return refusal("wrong_cuda", cat({library.path(), " is for CUDA ", set.cuda(),
                                        ", and the program was built with the headers of CUDA ",
                                        tag.cuda, ". Ask for it with need<Tag>()"}));
    }
    const maybe_fault wrong = check_version(asked.own, asked.library, library.version()).problem;
    if (wrong) return refusal("wrong_version", cat({library.path(), " ", wrong->detail}));
    return library;
  }
  return refusal("not_found", cat({"it is not in this set, which has ",
                                   names.empty() ? "nothing" : join(names, ", ")}));
}

CULOAD_API result<void> set_paths(const search_path& paths) {
  if (replace_configuration(paths, false)) return {};
  return invalid_request(
      {"cuload::configure was called after this module's first load. Call it earlier, or use a "
       "cuload::resolver"});
}

CULOAD_API result<loaded_set> load_here(const request& asked) {
  constexpr loader_functions loader = functions_of<system_loader>();
  const search_path paths = configured_paths();
  for (int round = 0;; ++round) {
    const result<plan> planned = resolve(paths, asked, loader);
    if (!planned) return planned.forward();
    result<loaded_set> loaded = load_plan(*planned, loader);
    if (loaded) replace_configuration(paths, true);
    // Another thread may have loaded a copy since the plan was made. The next plan builds on it.
    if (loaded || loaded.error().cause != to_string(reason::already_loaded) || round == 3)
      return loaded;
  }
}

CULOAD_API result<loaded_library> load_tag(const tag_info& tag, library_slot& slot) {
  const loaded_library* known = slot.load(std::memory_order_acquire);
  if (known) return *known;
  request asked;
  access::data(asked).items.push_back(item_of(tag, {}, false));
  const result<loaded_set> loaded = load_here(asked);
  if (!loaded) return loaded.forward();
  result<loaded_library> found = member_of(*loaded, tag);
  if (!found) return found;
  auto mine = std::make_unique<const loaded_library>(*found);
  return slot.compare_exchange_strong(known, mine.get(), std::memory_order_acq_rel)
             ? *mine.release()
             : *known;
}

CULOAD_API void* add_binding(const loaded_library& library, const char* name,
                             std::atomic<const binding*>& list) {
  void* address = library.symbol(name);
  // nvJitLink's header wraps functions that carry a release in their name. Early ones have no
  // other.
  for (int minor = 9; !address && minor >= 0 && starts_with(name, "nvJitLink"); --minor) {
    address = library.symbol(
        cat({"__", name, "_",
             library.version()[0] > 0 ? library.version()[0] : access::data(library)->load->cuda,
             "_", minor})
            .c_str());
  }
  auto* made =
      new binding{access::data(library)->handle, address, list.load(std::memory_order_acquire)};
  while (!list.compare_exchange_weak(made->next, made, std::memory_order_acq_rel)) {
  }
  return address;
}

CULOAD_API failure_ptr missing_function(const loaded_library& library, const char* name) {
  page out;
  out.line({name, " is not in ", library.path(),
            library.version().known() ? cat({" (", library.version(), ")"}) : ""});
  out.fix(
      {"use a release of the library as new as the headers, or test for the function with "
       "CULOAD_FIND or the library's symbol()"});
  auto made = make_failure(failure::category::symbol, to_string(reason::missing_symbol), out.str());
  made->call = name;
  return made;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)
