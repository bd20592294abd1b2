// The enumerations and `version`.
#include <sstream>
#include <string_view>

#include "scenario.hpp"

static_assert(CULOAD_VERSION_MAJOR * 100 + CULOAD_VERSION_MINOR >= 1);
static_assert(CULOAD_VERSION_PATCH >= 0);

namespace {

template <class Enum>
constexpr bool is_enumerator(Enum enumerator, int value, std::string_view name) {
  EXPECT_TYPE(cuload::to_string(enumerator), const char*);
  return static_cast<int>(enumerator) == value && cuload::to_string(enumerator) == name;
}

template <class Value>
std::string streamed(const Value& value) {
  std::ostringstream stream;
  stream << value;
  return stream.str();
}

}  // namespace

static_assert(is_enumerator(cuload::source::override, 0, "override"));
static_assert(is_enumerator(cuload::source::caller, 1, "caller"));
static_assert(is_enumerator(cuload::source::bundle, 2, "bundle"));
static_assert(is_enumerator(cuload::source::site_packages, 3, "site-packages"));
static_assert(is_enumerator(cuload::source::conda, 4, "conda"));
static_assert(is_enumerator(cuload::source::loader_path, 5, "loader-path"));
static_assert(is_enumerator(cuload::source::toolkit, 6, "toolkit"));
static_assert(is_enumerator(cuload::source::user_site, 7, "user-site"));
static_assert(is_enumerator(cuload::source::system, 8, "system"));
static_assert(is_enumerator(cuload::source::process, 9, "process"));

static_assert(is_enumerator(cuload::reason::unreadable, 0, "unreadable"));
static_assert(is_enumerator(cuload::reason::not_a_library, 1, "not_a_library"));
static_assert(is_enumerator(cuload::reason::truncated, 2, "truncated"));
static_assert(is_enumerator(cuload::reason::wrong_machine, 3, "wrong_machine"));
static_assert(is_enumerator(cuload::reason::soname_mismatch, 4, "soname_mismatch"));
static_assert(is_enumerator(cuload::reason::stub, 5, "stub"));
static_assert(is_enumerator(cuload::reason::wrong_cuda, 6, "wrong_cuda"));
static_assert(is_enumerator(cuload::reason::wrong_version, 7, "wrong_version"));
static_assert(is_enumerator(cuload::reason::mixed_release, 8, "mixed_release"));
static_assert(is_enumerator(cuload::reason::missing_dependency, 9, "missing_dependency"));
static_assert(is_enumerator(cuload::reason::missing_symbol, 10, "missing_symbol"));
static_assert(is_enumerator(cuload::reason::host_too_old, 11, "host_too_old"));
static_assert(is_enumerator(cuload::reason::already_loaded, 12, "already_loaded"));
static_assert(is_enumerator(cuload::reason::load_failed, 13, "load_failed"));

static_assert(is_enumerator(cuload::cause::unknown, 0, "unknown"));
static_assert(is_enumerator(cuload::cause::no_driver, 1, "no_driver"));
static_assert(is_enumerator(cuload::cause::stub_driver, 2, "stub_driver"));
static_assert(is_enumerator(cuload::cause::driver_too_old, 3, "driver_too_old"));
static_assert(is_enumerator(cuload::cause::driver_mismatch, 4, "driver_mismatch"));
static_assert(is_enumerator(cuload::cause::no_device, 5, "no_device"));
static_assert(is_enumerator(cuload::cause::device_access, 6, "device_access"));
static_assert(is_enumerator(cuload::cause::device_busy, 7, "device_busy"));
static_assert(is_enumerator(cuload::cause::forked, 8, "forked"));
static_assert(is_enumerator(cuload::cause::unsupported_device, 9, "unsupported_device"));
static_assert(is_enumerator(cuload::cause::earlier_error, 10, "earlier_error"));
static_assert(is_enumerator(cuload::cause::out_of_memory, 11, "out_of_memory"));
static_assert(is_enumerator(cuload::cause::host_memory, 12, "host_memory"));

static_assert(is_enumerator(cuload::verdict::unknown, 0, "unknown"));
static_assert(is_enumerator(cuload::verdict::native, 1, "native"));
static_assert(is_enumerator(cuload::verdict::jit, 2, "jit"));
static_assert(is_enumerator(cuload::verdict::partial, 3, "partial"));
static_assert(is_enumerator(cuload::verdict::cannot_run, 4, "cannot_run"));

static_assert(static_cast<int>(cuload::failure::category::other) == 0);
static_assert(static_cast<int>(cuload::failure::category::load) == 1);
static_assert(static_cast<int>(cuload::failure::category::symbol) == 2);
static_assert(static_cast<int>(cuload::failure::category::status) == 3);
static_assert(static_cast<int>(cuload::failure::category::init) == 4);

static_assert(!cuload::version{}.known());
static_assert(cuload::version{12}.known());
static_assert(cuload::version{12, 9}[1] == 9 && cuload::version{12, 9}[2] == -1);
static_assert(cuload::version::parse("12.9.2.10")[3] == 10);
static_assert(cuload::version::parse("12.9.2") == cuload::version{12, 9, 2});
static_assert(!cuload::version::parse("twelve").known());
static_assert(cuload::version{12} == cuload::version{12, 0, 0});
static_assert(cuload::version{12, 9} != cuload::version{12, 10});
static_assert(cuload::version{12, 9} < cuload::version{12, 10});
static_assert(cuload::version{12, 9} <= cuload::version{12, 9});
static_assert(cuload::version{13} > cuload::version{12, 9});
static_assert(cuload::version{13} >= cuload::version{13});

SCENARIO(values_can_be_printed) {
  EXPECT(streamed(cuload::source::loader_path) == "loader-path");
  EXPECT(streamed(cuload::reason::wrong_cuda) == "wrong_cuda");
  EXPECT(streamed(cuload::cause::no_driver) == "no_driver");
  EXPECT(streamed(cuload::verdict::jit) == "jit");
  EXPECT(streamed(cuload::version{12, 9, 2}) == "12.9.2");
  EXPECT(cuload::version::parse("575.57.08").str() == "575.57.08");
  EXPECT(cuload::version{}.str() == "unknown");
  EXPECT(cuload::printable("a\x1b\xff") == "a\\x1b\\xff");
}
