// What ld.so would find for a name, before it has searched. The audit interface shows a search only
// once it is under way, when another file would get a false path and $ORIGIN.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include "system.hpp"

namespace audit {

inline ElfW(Addr) dynamic_value(const link_map& object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* entry = object.l_ld; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

template <class T>
const T* dynamic_table(const link_map& object, ElfW(Sxword) tag) {
  const ElfW(Addr) address = dynamic_value(object, tag);
  // glibc relocates it, unless the dynamic section is read-only.
  const bool is_relative = address != 0 && address < object.l_addr;
  return reinterpret_cast<const T*>(is_relative ? address + object.l_addr : address);
}

/// By way of DT_GNU_HASH. 0 if `object` does not define it.
inline ElfW(Addr) find_symbol(const link_map& object, const char* name) {
  struct hash_header {
    Elf32_Word buckets, first_symbol, filter_words, filter_shift;
  };
  const auto* header = dynamic_table<hash_header>(object, DT_GNU_HASH);
  if (!header || header->buckets == 0) return 0;
  const auto* filter = reinterpret_cast<const ElfW(Addr)*>(header + 1);
  const auto* buckets = reinterpret_cast<const Elf32_Word*>(filter + header->filter_words);
  const Elf32_Word* chain = buckets + header->buckets;
  Elf32_Word hash = 5381;
  for (const char* c = name; *c != '\0'; ++c) hash = hash * 33 + static_cast<unsigned char>(*c);
  for (Elf32_Word index = buckets[hash % header->buckets]; index != 0; ++index) {
    const ElfW(Sym)& symbol = dynamic_table<ElfW(Sym)>(object, DT_SYMTAB)[index];
    if (symbol.st_shndx != SHN_UNDEF &&
        equal(dynamic_table<char>(object, DT_STRTAB) + symbol.st_name, name)) {
      return object.l_addr + symbol.st_value;
    }
    if ((chain[index - header->first_symbol] & 1U) != 0) break;
  }
  return 0;
}

class loader {
 public:
  /// Call it for each object. ld.so is one of the first two.
  void notice(const link_map& object) {
    if (list_directories_) return;
    // This is all that dlinfo(RTLD_DI_SERINFO) calls. It is private to glibc, but unchanged since
    // 2.3. Without it nothing is known to be missing, and so nothing is supplied.
    list_directories_ = reinterpret_cast<lister>(find_symbol(object, "_dl_rtld_di_serinfo"));
    if (list_directories_) own_path_ = object.l_name;
  }

  /// That of ld.so; empty if it is unknown.
  [[nodiscard]] const char* own_path() const { return own_path_; }

  /// Returns false if a search for `name` would fail. Otherwise `found` is the real path of the
  /// file, or is empty if that is unknown.
  template <class Predicate>
  bool finds(const char* name, link_map* importer, path_buffer& found,
             Predicate is_default_directory) const {
    found.clear();
    if (!list_directories_ || !importer) return true;
    Dl_serinfo sizes;
    list_directories_(importer, &sizes, /*counting=*/true);
    const mapping memory(sizes.dls_size + sizeof sizes);
    auto* list = memory.at<Dl_serinfo>(0);
    if (!list) return true;
    list->dls_size = sizes.dls_size;
    list->dls_cnt = sizes.dls_cnt;
    list_directories_(importer, list, /*counting=*/false);
    const Dl_serpath* directories = list->dls_serpath;
    // The list does not show where the cache comes in.
    unsigned before_cache = list->dls_cnt;
    while (before_cache != 0 && is_default_directory(directories[before_cache - 1].dls_name))
      --before_cache;
    for (unsigned index = 0; index <= list->dls_cnt; ++index) {
      if (index == before_cache && is_in_cache(name, found)) return true;
      if (index < list->dls_cnt && is_in_directory(name, directories[index].dls_name, found))
        return true;
    }
    return false;
  }

 private:
  using lister = void (*)(link_map*, Dl_serinfo*, bool);

#if defined(__x86_64__)
  static constexpr ElfW(Half) machine = EM_X86_64;
#else
  static constexpr ElfW(Half) machine = EM_AARCH64;
#endif

  /// The loader goes on past a file that is missing, or is for another machine.
  static bool is_taken(const char* path, path_buffer& found) {
    if (found.resolve(path).empty()) return false;
    const mapping file(found.text());
    const auto* header = file.at<ElfW(Ehdr)>(0);
    if (!header || !after_prefix(file.at<char>(0), ELFMAG)) return true;
    return header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_machine == machine;
  }

  static bool is_in_directory(const char* name, const char* directory, path_buffer& found) {
    static constexpr const char* subdirectories[] = {"/glibc-hwcaps/x86-64-v4/",
                                                     "/glibc-hwcaps/x86-64-v3/",
                                                     "/glibc-hwcaps/x86-64-v2/",
                                                     "/tls/",
                                                     "/haswell/",
                                                     "/x86_64/",
                                                     "/aarch64/",
                                                     "/"};
    for (const char* below : subdirectories) {
      if (is_taken(found.clear().add(directory).add(below).add(name).text(), found)) return true;
    }
    return false;
  }

  /// The entries are in the order of preference.
  static bool is_in_cache(const char* name, path_buffer& found) {
    struct entry {
      Elf32_Word flags, name, path, unused[3];
    };
    struct old_header {
      char magic[12];
      Elf32_Word entries;
    };
    struct header {
      char magic[20];
      Elf32_Word entries, unused[6];
    };
    const mapping cache("/etc/ld.so.cache");
    const auto* old = cache.at<old_header>(0);
    if (!old) return false;
    // Before glibc 2.32, ldconfig wrote an older table first, of 12 bytes for each entry.
    const bool has_old_table = after_prefix(old->magic, "ld.so-1.7.0") != nullptr;
    const std::size_t start =
        has_old_table ? (sizeof *old + std::size_t{12} * old->entries + 7) / 8 * 8 : 0;
    const auto* head = cache.at<header>(start);
    const bool is_known = head && after_prefix(head->magic, "glibc-ld.so.cache1.1");
    const auto* entries = is_known ? cache.at<entry>(start + sizeof *head, head->entries) : nullptr;
    // ld.so also reads that older table alone, so the name may be there.
    if (!entries) return has_old_table && found.clear().empty();
    for (std::size_t index = 0; index < head->entries; ++index) {
      const char* key = cache.at<char>(start + entries[index].name);
      const char* path = cache.at<char>(start + entries[index].path);
      if (key && path && equal(key, name) && is_taken(path, found)) return true;
    }
    return false;
  }

  lister list_directories_ = nullptr;
  const char* own_path_ = "";
};

}  // namespace audit
