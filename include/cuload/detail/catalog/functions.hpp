// Which library a function belongs to, by how its name starts.
#pragma once

#include <cstdint>
#include <string_view>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

// The first match counts.
inline constexpr struct {
  std::string_view prefix, library;
} function_prefixes[] = {{"cublasLt", "cublaslt"},
                         {"cublasMp", "cublasmp"},
                         {"cublas", "cublas"},
                         {"cusolverMg", "cusolvermg"},
                         {"cusolverMp", "cusolvermp"},
                         {"cusolver", "cusolver"},
                         {"cusparseLt", "cusparselt"},
                         {"cusparse", "cusparse"},
                         {"cufft", "cufft"},
                         {"curand", "curand"},
                         {"cudnn", "cudnn"},
                         {"cupti", "cupti"},
                         {"cuFile", "cufile"},
                         {"cuda", "cudart"},
                         {"__cuda", "cudart"},
                         {"nvrtc", "nvrtc"},
                         {"nvJitLink", "nvjitlink"},
                         {"__nvJitLink", "nvjitlink"},
                         {"nvml", "nvml"},
                         {"nccl", "nccl"},
                         {"pnccl", "nccl"},
                         {"cutensorMg", "cutensormg"},
                         {"cutensorMp", "cutensormp"},
                         {"cutensornet", "cutensornet"},
                         {"cutensor", "cutensor"},
                         {"cudss", "cudss"},
                         {"nvjpeg", "nvjpeg"}};

/// Empty for a function of no catalogued library.
constexpr std::string_view library_of_function(std::string_view name) {
  for (const auto& row : function_prefixes) {
    if (name.substr(0, row.prefix.size()) == row.prefix) return row.library;
  }
  const bool driver =
      name.size() > 2 && name.substr(0, 2) == "cu" && name[2] >= 'A' && name[2] <= 'Z';
  return driver ? "driver" : "";
}

/// A name as a template argument (64-bit FNV-1a).
constexpr std::uint64_t key(std::string_view name) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return hash;
}

}  // namespace catalog
CULOAD_END_DETAIL
