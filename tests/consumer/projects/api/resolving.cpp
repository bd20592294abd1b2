// request, search_path, resolver, plan and result.
#include <filesystem>
#include <string_view>
#include <vector>

#include "scenario.hpp"

namespace {

using cuload::request;
using cuload::search_path;

cuload::result<cuload::plan> try_plan(const search_path& paths, const request& wanted) {
  return cuload::resolver{paths}.try_resolve(wanted);
}

/// The path of the cudart that a search path gives, or the cause of the failure.
std::string cudart_on(const search_path& paths) {
  const auto plan = try_plan(paths, request{}.cuda(13).need("cudart"));
  if (!plan) return plan.error().cause;
  for (const cuload::library_info& library : plan->libraries()) {
    if (library.name == "cudart") return library.path;
  }
  return {};
}

template <class Release, class = void>
constexpr bool is_cuda_release = false;
template <class Release>
constexpr bool is_cuda_release<Release, std::void_t<decltype(request{}.cuda(Release{}))>> = true;

}  // namespace

static_assert(is_cuda_release<int> && is_cuda_release<std::string> && !is_cuda_release<double>);
static_assert(std::is_same_v<cuload::resolver, cuload::basic_resolver<cuload::system_loader>>);
static_assert(std::is_default_constructible_v<cuload::resolver>);

SCENARIO(a_plan_lists_files_and_loads_none) {
  const cuload::resolver resolver{stand_ins().prepend(fixture("broken"))};
  const cuload::plan plan = resolver.resolve(request{}.cuda(13).need("cudart").want("nccl"));
  EXPECT_TYPE(plan.cuda(), int);
  EXPECT_TYPE(plan.libraries(), const std::vector<cuload::library_info>&);
  EXPECT_TYPE(plan.rejected(), const std::vector<cuload::rejection>&);
  EXPECT_TYPE(plan.searched(), const std::vector<cuload::searched_place>&);
  EXPECT_TYPE(plan.warnings(), const std::vector<std::string>&);
  EXPECT_TYPE(cuload::plan{plan}.libraries(), std::vector<cuload::library_info>);
  EXPECT_TYPE(cuload::plan{plan}.rejected(), std::vector<cuload::rejection>);
  EXPECT_TYPE(cuload::plan{plan}.searched(), std::vector<cuload::searched_place>);
  EXPECT_TYPE(cuload::plan{plan}.warnings(), std::vector<std::string>);

  EXPECT(plan.cuda() == 13);
  const cuload::library_info& cudart = plan.libraries().back();
  EXPECT(cudart.name == "cudart");
  EXPECT(cudart.path == fixture("lib/libcudart.so.13"));
  EXPECT(cudart.soname == "libcudart.so.13");
  EXPECT(cudart.version == cuload::version{13, 0, 96});
  EXPECT(cudart.source == cuload::source::caller);
  EXPECT(plan.rejected().at(0).path == fixture("broken/libcudart.so.13"));
  EXPECT(plan.rejected().at(0).reason == cuload::reason::not_a_library);
  EXPECT(plan.searched().at(0).path == fixture("broken"));
  EXPECT(!plan.warnings().empty());
  for (const cuload::mapped_module& module : cuload::system_loader::mapped()) {
    EXPECT(module.soname != "libcudart.so.13");
  }
}

SCENARIO(a_request_takes_names_releases_and_constraints) {
  request wanted;
  EXPECT_TYPE(wanted.cuda(13), request&);
  EXPECT_TYPE(wanted.need("cudart"), request&);
  EXPECT_TYPE(wanted.want("cudart"), request&);
  EXPECT_TYPE(wanted.for_binary("file"), request&);
  EXPECT_TYPE(wanted.global(), request&);
  EXPECT_TYPE(wanted.lenient(), request&);

  wanted.need("libcudart.so.13");
  EXPECT(try_plan(stand_ins(), request{wanted}.cuda(13, 0)));
  for (const char* release : {"13", "13.0", "13.0.1", "cu13", "cu130"}) {
    EXPECT(try_plan(stand_ins(), request{wanted}.cuda(release)));
  }
  EXPECT(try_plan(stand_ins(), request{wanted}.cuda(12)).error().cause == "wrong_cuda");

  for (const char* constraint : {">=13,<14,!=13.0.1", "~=13.0", "==13.0.*", "13.0", ">12,<=13.1"}) {
    EXPECT(try_plan(stand_ins(), request{}.need("cudart", constraint)));
  }
  request too_new = request{}.need("cudart>=13.1");
  EXPECT(try_plan(stand_ins(), too_new).error().cause == "wrong_version");
  EXPECT(!try_plan(stand_ins(), too_new.lenient()).value().warnings().empty());
  EXPECT(!try_plan(stand_ins(), too_new.lenient(false)));
  EXPECT(try_plan(stand_ins(), request{}.need("cublas").want("cudart", ">=13.1")));

  const auto for_binary = try_plan(stand_ins(), request{}.for_binary(fixture("framework.so")));
  EXPECT(for_binary.value().libraries().back().name == "cudart");
}

SCENARIO(a_search_path_takes_directories_in_order) {
  const std::string first = fixture("lib");
  const std::string second = fixture("toolkit");
  const std::string in_first = first + "/libcudart.so.13";
  const std::string in_second = second + "/lib64/libcudart.so.13";
  EXPECT_TYPE(search_path{}.append(first), search_path&);
  EXPECT_TYPE(search_path{}.prepend(first), search_path&);
  EXPECT_TYPE(search_path{}.remove(cuload::source::caller), search_path&);

  EXPECT(cudart_on(search_path{}) == "not_found");
  EXPECT(cudart_on(search_path{}.append(first).append(second)) == in_first);
  EXPECT(cudart_on(search_path{}.append(first).prepend(second)) == in_second);
  EXPECT(cudart_on(stand_ins().append(search_path{}.append(second))) == in_first);
  EXPECT(cudart_on(stand_ins().prepend(search_path{}.append(second))) == in_second);
  EXPECT(cudart_on(stand_ins().remove(cuload::source::caller)) == "not_found");
  EXPECT(cudart_on(search_path::defaults().prepend(first)) == in_first);

  EXPECT(cudart_on(search_path{}.append(first.c_str())) == in_first);
  EXPECT(cudart_on(search_path{}.append(std::string_view{first})) == in_first);
  EXPECT(cudart_on(search_path{}.append(std::filesystem::path{first})) == in_first);
}

SCENARIO(a_search_path_takes_site_packages) {
  const std::string site = fixture("site-packages");
  const std::string cudart = site + "/nvidia/cu13/lib/libcudart.so.13";
  const std::vector<std::filesystem::path> range = {"/absent", site};
  EXPECT(cudart_on(search_path{}.prepend_site_packages(site)) == cudart);
  EXPECT(cudart_on(search_path{}.prepend_site_packages(range)) == cudart);
  EXPECT(cudart_on(search_path{}.prepend_site_packages({"/absent", site})) == cudart);
  EXPECT(cudart_on(search_path{}.append_site_packages(site)) == cudart);
  EXPECT(cudart_on(search_path{}.append_site_packages(range)) == cudart);
  EXPECT(cudart_on(search_path{}.append_site_packages({"/absent", site})) == cudart);
}

SCENARIO(a_search_path_can_start_beside_an_address) {
  const cuload::opened_library acme =
      cuload::system_loader::open(fixture("lib/libacme.so.2"), false);
  void* address = cuload::system_loader::find_symbol(acme.handle, "acme_answer");
  const auto function = reinterpret_cast<int (*)(int)>(address);
  EXPECT(cudart_on(search_path::beside(address)) == fixture("lib/libcudart.so.13"));
  EXPECT(cudart_on(search_path::beside(function)) == fixture("lib/libcudart.so.13"));
}

SCENARIO(a_result_has_a_value_or_a_failure) {
  cuload::result<int> number = 7;
  const cuload::result<int>& constant = number;
  EXPECT_TYPE(number.value(), int&);
  EXPECT_TYPE(constant.value(), const int&);
  EXPECT_TYPE(cuload::result<int>{7}.value(), int);
  EXPECT_TYPE(*number, int&);
  EXPECT_TYPE(*constant, const int&);
  EXPECT_TYPE(*cuload::result<int>{7}, int);
  EXPECT_TYPE(number.error(), const cuload::failure&);
  EXPECT(number && number.has_value() && *number == 7 && number.value() == 7);
  EXPECT(cuload::result<void>{}.has_value());

  const cuload::result<void> failed = try_plan({}, request{}.cuda(13).need("cudart")).forward();
  EXPECT(!failed && !failed.has_value());
  EXPECT(failed.error().kind == cuload::failure::category::load);
  EXPECT(failed.error().cuda == 13);
  EXPECT(!failed.error().message.empty() && failed.error().message == failed.error().what());
  EXPECT(thrown_by<cuload::load_error>([&] { failed.value(); }).cause() == "not_found");
  const cuload::result<int> forwarded = failed.forward();
  EXPECT(forwarded.error().cause == "not_found");
}

SCENARIO(a_failed_search_throws) {
  static_assert(std::is_base_of_v<std::runtime_error, cuload::error>);
  static_assert(std::is_base_of_v<cuload::error, cuload::load_error>);
  static_assert(std::is_nothrow_copy_constructible_v<cuload::load_error>);
  const cuload::resolver resolver{search_path{}.append(fixture("broken"))};

  const auto refused =
      thrown_by<cuload::load_error>([&] { return resolver.resolve(request{}.need("cudart")); });
  EXPECT_TYPE(refused.cause(), const std::string&);
  EXPECT_TYPE(refused.rejected(), const std::vector<cuload::rejection>&);
  EXPECT_TYPE(refused.details(), const cuload::failure&);
  EXPECT(refused.cause() == "not_a_library");
  EXPECT(refused.rejected().at(0).name == "cudart");
  EXPECT(!refused.rejected().at(0).detail.empty());
  EXPECT(refused.details().searched.at(0).path == fixture("broken"));
  EXPECT(refused.details().message == refused.what());

  const auto invalid =
      thrown_by<cuload::error>([&] { return resolver.resolve(request{}.need("no such name")); });
  EXPECT(invalid.details().kind == cuload::failure::category::other);
  EXPECT(invalid.details().cause == "invalid_request");
}
