// Writes the smallest ELF files that ld.so loads, with no compiler. It goes by <elf.h>, and shares
// nothing with cuload's reader.
#pragma once

#include <elf.h>

#include <cstring>
#include <optional>
#include <string>
#include <vector>

namespace tiny {

struct version_need {
  std::string library;
  std::string version;
};

struct elf_file {
  std::string interpreter;  // set for a program
  std::optional<std::string> soname;
  std::vector<std::string> needed;
  std::optional<std::string> filter;
  std::optional<std::string> auxiliary;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  Elf64_Xword flags_1 = 0;
  std::optional<std::string> defined_version;
  std::optional<version_need> needed_version;
  Elf64_Addr address = 0;  // of its one segment
};

#ifdef __aarch64__
inline constexpr Elf64_Half machine = EM_AARCH64;
#else
inline constexpr Elf64_Half machine = EM_X86_64;
#endif

/// A program's code, for x86-64: it copies /proc/self/maps to its output.
// clang-format off
inline constexpr char print_maps[] =
    "\x48\x8d\x3d\x3d\x00\x00\x00"  // lea rdi, [path]
    "\x31\xf6"                      // xor esi, esi
    "\xb8\x02\x00\x00\x00\x0f\x05"  // open
    "\x89\xc3"                      // mov ebx, eax
    "\x48\x81\xec\x00\x10\x00\x00"  // sub rsp, 4096
    "\x89\xdf\x48\x89\xe6"          // again: mov edi, ebx; mov rsi, rsp
    "\xba\x00\x10\x00\x00"          // mov edx, 4096
    "\x31\xc0\x0f\x05"              // read
    "\x89\xc2\x85\xc0\x7e\x0e"      // mov edx, eax; test eax, eax; jle done
    "\xbf\x01\x00\x00\x00"          // mov edi, 1
    "\xb8\x01\x00\x00\x00\x0f\x05"  // write
    "\xeb\xde"                      // jmp again
    "\x31\xff"                      // done: xor edi, edi
    "\xb8\x3c\x00\x00\x00\x0f\x05"  // exit
    "/proc/self/maps";              // path
// clang-format on

/// The hash function of the System V ABI.
inline Elf64_Word elf_hash(const std::string& name) {
  Elf64_Word hash = 0;
  for (const char c : name) {
    hash = (hash << 4U) + static_cast<unsigned char>(c);
    hash ^= (hash & 0xF0000000U) >> 24U;
    hash &= 0x0FFFFFFFU;
  }
  return hash;
}

class elf_writer {
 public:
  explicit elf_writer(const elf_file& file) : file_(file) {}

  std::string write() {
    add_names();
    add_versions();
    add_table(DT_SYMTAB, Elf64_Sym{});
    const Elf64_Word empty_hash_table[] = {1, 1, 0, 0};
    add_table(DT_HASH, empty_hash_table);
    add_entry(DT_STRTAB, file_.address + append(strings_.data(), strings_.size()));
    add_entry(DT_STRSZ, strings_.size());
    add_entry(DT_SYMENT, sizeof(Elf64_Sym));
    add_entry(DT_FLAGS_1, file_.flags_1 | (file_.interpreter.empty() ? 0 : DF_1_PIE));
    add_entry(DT_NULL, 0);
    add_headers();
    return bytes_;
  }

 private:
  static constexpr std::size_t most_segments = 5;

  std::size_t append(const void* data, std::size_t size) {
    bytes_.resize((bytes_.size() + 7) / 8 * 8);
    bytes_.append(static_cast<const char*>(data), size);
    return bytes_.size() - size;
  }

  Elf64_Word add_string(const std::string& text) {
    const auto offset = static_cast<Elf64_Word>(strings_.size());
    strings_ += text + '\0';
    return offset;
  }

  void add_entry(Elf64_Sxword tag, Elf64_Xword value) { dynamic_.push_back({tag, {value}}); }

  void add_name(Elf64_Sxword tag, const std::optional<std::string>& name) {
    if (name) add_entry(tag, add_string(*name));
  }

  template <class Table>
  void add_table(Elf64_Sxword tag, const Table& table) {
    add_entry(tag, file_.address + append(&table, sizeof table));
  }

  void add_names() {
    for (const std::string& name : file_.needed) add_name(DT_NEEDED, name);
    add_name(DT_SONAME, file_.soname);
    add_name(DT_FILTER, file_.filter);
    add_name(DT_AUXILIARY, file_.auxiliary);
    add_name(DT_RUNPATH, file_.runpath);
    add_name(DT_RPATH, file_.rpath);
  }

  void add_versions() {
    if (!file_.defined_version && !file_.needed_version) return;
    add_table(DT_VERSYM, Elf64_Versym{});
    if (const std::optional<std::string>& name = file_.defined_version) {
      const struct {
        Elf64_Verdef head;
        Elf64_Verdaux name;
      } table = {{1, 0, 2, 1, elf_hash(*name), sizeof(Elf64_Verdef), 0}, {add_string(*name), 0}};
      add_table(DT_VERDEF, table);
      add_entry(DT_VERDEFNUM, 1);
    }
    if (const std::optional<version_need>& need = file_.needed_version) {
      const struct {
        Elf64_Verneed head;
        Elf64_Vernaux name;
      } table = {{1, 1, add_string(need->library), sizeof(Elf64_Verneed), 0},
                 {elf_hash(need->version), 0, 3, add_string(need->version), 0}};
      add_table(DT_VERNEED, table);
      add_entry(DT_VERNEEDNUM, 1);
    }
  }

  [[nodiscard]] Elf64_Phdr segment(Elf64_Word type, std::size_t offset, std::size_t size) const {
    return {type, PF_R | PF_W, offset, file_.address + offset, 0, size, size, 8};
  }

  void add_headers() {
    Elf64_Ehdr header = {};
    std::vector<Elf64_Phdr> segments;
    if (!file_.interpreter.empty()) {
      header.e_entry = append(print_maps, sizeof print_maps);
      const std::size_t size = file_.interpreter.size() + 1;
      segments.push_back(segment(PT_PHDR, sizeof header, most_segments * sizeof(Elf64_Phdr)));
      segments.push_back(segment(PT_INTERP, append(file_.interpreter.c_str(), size), size));
    }
    const std::size_t dynamic_size = dynamic_.size() * sizeof(Elf64_Dyn);
    segments.push_back(segment(PT_DYNAMIC, append(dynamic_.data(), dynamic_size), dynamic_size));
    segments.push_back(segment(PT_GNU_STACK, 0, 0));
    segments.push_back(segment(PT_LOAD, 0, bytes_.size()));
    segments.back().p_align = 4096;
    if (!file_.interpreter.empty()) segments.back().p_flags |= PF_X;

    std::memcpy(header.e_ident, ELFMAG, SELFMAG);
    header.e_ident[EI_CLASS] = ELFCLASS64;
    header.e_ident[EI_DATA] = ELFDATA2LSB;
    header.e_ident[EI_VERSION] = EV_CURRENT;
    header.e_type = ET_DYN;
    header.e_machine = machine;
    header.e_version = EV_CURRENT;
    header.e_phoff = sizeof header;
    header.e_ehsize = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = static_cast<Elf64_Half>(segments.size());
    std::memcpy(bytes_.data(), &header, sizeof header);
    std::memcpy(&bytes_[sizeof header], segments.data(), segments.size() * sizeof(Elf64_Phdr));
  }

  const elf_file& file_;
  std::string bytes_ = std::string(sizeof(Elf64_Ehdr) + most_segments * sizeof(Elf64_Phdr), '\0');
  std::string strings_ = std::string(1, '\0');
  std::vector<Elf64_Dyn> dynamic_;
};

inline std::string bytes_of(const elf_file& file) { return elf_writer(file).write(); }

}  // namespace tiny
