// What the system loader's refusal is put down to: out_of_memory follows from evidence.
#include <elf.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include <cstring>

#include "support/support.hpp"

namespace {

/// A library whose last segment, which is writable, has `zeros` more bytes in memory.
std::string library_with_zeros(std::uint64_t zeros) {
  std::string bytes = read_file(standin("cudart12"));
  Elf64_Ehdr header;
  std::memcpy(&header, bytes.data(), sizeof header);
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    char* stored = &bytes[header.e_phoff + i * sizeof(Elf64_Phdr)];
    Elf64_Phdr segment;
    std::memcpy(&segment, stored, sizeof segment);
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) segment.p_memsz += zeros;
    std::memcpy(stored, &segment, sizeof segment);
  }
  return write_file(at("libcudart.so.12"), bytes);
}

}  // namespace

TEST_CASE("a library whose zero-filled part exceeds ulimit -v is out of memory") {
  if (sanitized) skip("a sanitizer needs more address space than the limit leaves");
  const std::string path = library_with_zeros(gibibyte);
  rlimit original = {};
  REQUIRE(getrlimit(RLIMIT_AS, &original) == 0);
  const rlimit lowered = {gibibyte / 2, original.rlim_max};
  REQUIRE(setrlimit(RLIMIT_AS, &lowered) == 0);
  const cuload::opened_library refused = cuload::system_loader::open(path, false);
  REQUIRE(setrlimit(RLIMIT_AS, &original) == 0);
  CHECK(refused.handle == nullptr);
  CHECK(refused.out_of_memory);
  CHECK(cuload::system_loader::open(path, false).handle != nullptr);
}

TEST_CASE("a library on a noexec mount is reported as one that cannot be mapped") {
  need_private_machine();
  write_file(at("noexec/mount_point"), "");
  REQUIRE(mount("none", at("noexec").c_str(), "tmpfs", MS_NOEXEC, nullptr) == 0);
  const std::string path = write_file(at("noexec/libcudart.so.12"), read_file(standin("cudart12")));
  const cuload::opened_library refused = cuload::system_loader::open(path, false);
  CHECK(refused.handle == nullptr);
  CHECK(refused.out_of_memory);
  // glibc leaves the file mapped after this failure, so the mount is busy.
  CHECK(umount2(at("noexec").c_str(), MNT_DETACH) == 0);
}

TEST_CASE("a directory named like an error of the loader does not make a refusal out of memory") {
  for (const std::string name : {"failed to map", "Cannot allocate memory"}) {
    // The first is no library, and the second lacks its dependencies.
    for (const std::string& bytes : {std::string(100, 'x'), read_file(standin("cusolver12"))}) {
      const std::string path = write_file(at(name + "/libcusolver.so.11"), bytes);
      const cuload::opened_library refused = cuload::system_loader::open(path, false);
      CHECK(refused.handle == nullptr);
      CHECK_FALSE(refused.error.empty());
      CHECK_FALSE(refused.out_of_memory);
    }
  }
}
