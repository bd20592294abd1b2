// Which file name belongs to which CUDA. No rule gives this: CUDA 11.8 has libcudart.so.11.0, and
// CUDA 12 has libcusolver.so.11.
#pragma once

#include <optional>

#include <cuload/detail/base/cuda_range.hpp>
#include "libraries.hpp"

CULOAD_BEGIN_DETAIL
namespace catalog {

inline constexpr int oldest_cuda = 9;
inline constexpr int newest_cuda = 13;

/// The newest major of `cuda` that is known to exist.
constexpr int newest_major(cuda_range cuda) {
  return (std::min)(cuda.last_major(), (std::max)(cuda.first_major(), newest_cuda));
}

/// The one major that `cuda` stands for; 0 if it has several.
constexpr int single_major(cuda_range cuda) {
  return cuda.first_major() == newest_major(cuda) ? cuda.first_major() : 0;
}

/// The releases that may be mixed with a library of `cuda`. From CUDA 11 on, any minor may.
constexpr cuda_range mixable_with(cuda_range cuda) {
  return cuda.last_major() < 11 ? cuda : cuda.whole_majors();
}

struct release {
  string_view series;  // several, with spaces between
  cuda_range cuda;
  string_view so;   // the SONAME's suffix
  string_view dll;  // the DLL's; "a-b" is a range
};

// 9999 marks a name that does not follow the CUDA major, so that a later CUDA may keep it.
// clang-format off
inline constexpr release releases[] = {
  {"cudart cublas cusolver cusparse cufft curand npp cupti nvrtc", {900, 900}, "9.0", "90"},
  {"cudart cublas cusolver cusparse cufft curand npp cupti nvrtc", {901, 901}, "9.1", "91"},
  {"cudart cublas cusolver cusparse cufft curand npp cupti nvrtc", {902, 902}, "9.2", "92"},
  {"cudart cublas cusolver cusparse cufft curand npp cupti", {1000, 1000}, "10.0", "100"},
  {"cudart cupti", {1001, 1001}, "10.1", "101"},
  {"cudart cupti", {1002, 1002}, "10.2", "102"},
  {"cudart", {1100, 1199}, "11.0", "110"},
  {"cublas cusparse npp", {1001, 1002}, "10", "10"},
  {"cublas cusparse npp", {1100, 1199}, "11", "11"},
  {"cudart cublas npp cupti", {1200, 1299}, "12", "12"},
  {"cudart cublas npp cupti", {1300, 1399}, "13", "13"},
  {"cusolver", {1001, 1100}, "10", "10"},
  {"cusolver", {1101, 1299}, "11", "11"},
  {"cusolver", {1300, 9999}, "12", "12"},
  {"cusparse", {1200, 9999}, "12", "12"},
  {"cufft", {1001, 1199}, "10", "10"},
  {"cufft", {1200, 1299}, "11", "11"},
  {"cufft", {1300, 9999}, "12", "12"},
  {"curand", {1001, 9999}, "10", "10"},
  {"curand", {1300, 9999}, "11", "11"},
  {"nvrtc", {1000, 1000}, "10.0", "100_0"},
  {"nvrtc", {1001, 1001}, "10.1", "101_0"},
  {"nvrtc", {1002, 1002}, "10.2", "102_0"},
  {"nvrtc", {1100, 1100}, "11.0", "110_0"},
  {"nvrtc", {1101, 1101}, "11.1", "111_0"},
  {"nvrtc", {1102, 1199}, "11.2", "112_0"},
  {"nvrtc nvjitlink", {1200, 1299}, "12", "120_0"},
  {"nvrtc nvjitlink", {1300, 1399}, "13", "130_0"},
  {"nvvm", {900, 1101}, "3", "33_0"},
  {"nvvm", {900, 902}, "", "32_0"},
  {"nvvm", {1102, 9999}, "4", "40_0"},
  {"cupti", {1100, 1100}, "11.0", "110"},
  {"cupti", {1101, 1101}, "11.1", ""},
  {"cupti", {1102, 1102}, "11.2", ""},
  {"cupti", {1103, 1103}, "11.3", ""},
  {"cupti", {1104, 1104}, "11.4", ""},
  {"cupti", {1105, 1105}, "11.5", ""},
  {"cupti", {1106, 1106}, "11.6", ""},
  {"cupti", {1107, 1107}, "11.7", ""},
  {"cupti", {1108, 1108}, "11.8", ""},
  {"cupti", {1100, 1199}, "", "2020.1-2022.3.99"},
  {"cupti", {1200, 1299}, "", "2022.4-2025.2.99"},
  {"cupti", {1300, 9999}, "", "2025.3-2099"},
};
// clang-format on

/// The series whose suffix has been the CUDA major since CUDA 12.
inline constexpr string_view follow_the_major = "cudart cublas npp cupti nvrtc nvjitlink";

/// Where one SONAME serves several majors, the library's own version tells them apart.
inline constexpr struct {
  string_view library;
  version from, below;
  cuda_range cuda;
} by_version[] = {
    {"cusolver", version{10, 1}, version{10, 4}, {1000, 1099}},
    {"cusolver", version{10, 4}, version{11, 4, 2}, {1100, 1199}},
    {"cusolver", version{11, 4, 2}, version{12}, {1200, 1299}},
    {"cusparse", version{12}, version{12, 6}, {1200, 1299}},
    {"cusparse", version{12, 6}, version{13}, {1300, 9999}},
    {"cufft", version{10}, version{10, 1, 3}, {1000, 1099}},
    {"cufft", version{10, 1, 3}, version{11}, {1100, 1199}},
    {"curand", version{10}, version{10, 2}, {1000, 1099}},
    {"curand", version{10, 2}, version{10, 3, 1}, {1100, 1199}},
    {"curand", version{10, 3, 1}, version{10, 4}, {1200, 1299}},
    {"curand", version{10, 4}, version{11}, {1300, 9999}},
};

/// For advice only: a file is never refused by this.
inline constexpr struct {
  int major;
  cuda_range cuda;
} cudnn_releases[] = {{7, {900, 1099}}, {8, {1000, 1299}}, {9, {1100, 9999}}};

/// The last CUDA 11, the only one of its major whose wheels pip would take.
inline constexpr cuda_range cuda_11_wheels = {1108, 1108};

/// The CUDA releases that have `library` under the suffix `abi`. Empty if none is known to.
inline std::optional<cuda_range> cuda_of(const entry& library, string_view abi, bool dll) {
  if (library.series == "any" || is_driver(library)) return cuda_range{};
  const version number = version::parse(abi);
  for (const release& row : releases) {
    if (abi.empty() || !has_word(row.series, library.series)) continue;
    const bool in_range = dll && contains(row.dll, "-") && leading_version(row.dll) <= number &&
                          number <= version::parse(after(row.dll, "-"));
    if ((dll ? row.dll : row.so) == abi || in_range) return row.cuda;
  }
  const auto lead = static_cast<int>(leading_number(abi) % 10000);
  const int major = dll && contains(abi, "_") ? lead / 10 : lead;
  if (has_word(follow_the_major, library.series) && major > newest_cuda && major < 90)
    return cuda_range::of_major(major);
  return std::nullopt;
}

inline cuda_range cuda_of(const entry& library, const version& found) {
  for (const auto& row : by_version) {
    if (row.library == library.name && found[2] >= 0 && row.from <= found && found < row.below)
      return row.cuda;
  }
  return {};
}

/// The suffixes that `library` has in those releases, newest first.
inline strings suffixes(const entry& library, cuda_range cuda, bool dll) {
  if (is_driver(library)) return {dll || library.name == "nvcudla" ? "" : "1"};
  strings found;
  for (const release& row : releases) {
    const string_view abi = dll ? row.dll : row.so;
    if (has_word(row.series, library.series) && !(row.cuda & cuda).empty() && !abi.empty()) {
      found.emplace(found.begin(), contains(abi, "-") ? "*" : abi);
    }
  }
  return found;
}

}  // namespace catalog
CULOAD_END_DETAIL
