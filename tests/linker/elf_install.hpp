// Generates an install that uses every rule of ld.so(8). It writes to /w, /etc and the default
// directories, so it needs a root directory of its own.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <map>

#include "dice.hpp"
#include "tiny_elf.hpp"

namespace generated {

namespace fs = std::filesystem;
using strings = std::vector<std::string>;

/// What the real ld.so says of itself.
struct loader_facts {
  std::string interpreter;
  std::string lib;
  std::string platform;
  strings default_directories;
};

struct install {
  std::string program;
  std::string plugin;  // a library for dlopen
  std::string library_path;
  std::string preload;
  std::string working_directory;
  bool is_set_gid = false;
  std::string cache_format;  // for ldconfig; empty for no cache
  strings removed_after_ldconfig;
  std::string description;
};

inline void write(const std::string& path, const std::string& bytes) {
  fs::create_directories(fs::path(path).parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

enum class contents {
  any_libraries,
  /// Also NVIDIA's. Those that are valid are of one release, so a set that loads is a right one.
  with_cuda,
};

class generator {
 public:
  generator(unsigned seed, const loader_facts& loader, contents kind)
      : roll_(seed), loader_(loader), has_cuda_(kind == contents::with_cuda) {
    if (!has_cuda_) return;
    for (const auto& [name, library] : cuda_libraries_) names_.push_back(name);
  }

  install generate() {
    made_.working_directory = roll_.one_of({"/w", "/w/a", "/w/b"});
    if (roll_.percent(50))
      made_.cache_format = roll_.one_of({"new", "new", "new", "compat", "old"});
    for (const char* directory : {"/w/a", "/w/b", "/w/c/deep"}) fs::create_directories(directory);
    fs::create_directory_symlink("c/deep", "/w/link");
    write("/w/file", "");
    for (std::size_t index = 0; index < names_.size(); ++index) add_copies(index);
    add_program();
    add_environment();
    return made_;
  }

 private:
  void note(const std::string& line) { made_.description += line + '\n'; }

  std::string directory() {
    if (roll_.percent(20)) return roll_.one_of(loader_.default_directories);
    return roll_.one_of({"/w/a", "/w/a", "/w/b", "/w/b", "/w/c", "/w/c/deep", "/w",
                         "/w/" + loader_.lib, "/w/p-" + loader_.platform, "/w/$ORIGINAL", "/w/a;b",
                         "/lib/trusted"});
  }

  std::string hwcaps_subdirectory() {
    return roll_.one_of({"glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v3",
                         "glibc-hwcaps/x86-64-v4", "glibc-hwcaps/other", "tls", "x86_64", "haswell",
                         "avx512_1", "tls/x86_64", "x86_64/tls", "tls/" + loader_.platform,
                         loader_.platform + "/x86_64", "tls/" + loader_.platform + "/x86_64"});
  }

  std::string search_entry() {
    if (roll_.percent(45)) return directory() + roll_.one_of({"", "", "/", "//", "/."});
    return roll_.one_of({"$ORIGIN",
                         "${ORIGIN}",
                         "$ORIGIN/../a",
                         "${ORIGIN}/../b",
                         "$ORIGIN/deep",
                         "$ORIGIN/../$LIB",
                         "/w/${LIB}",
                         "/$LIB",
                         "/w/p-$PLATFORM",
                         "/w/p-${PLATFORM}",
                         "/$ORIGIN",
                         "$ORIGIN/../../lib/trusted",
                         "/w/$LIBS",
                         "/w/${ORIGIN",
                         "",
                         ".",
                         "..",
                         "a",
                         "../b",
                         "file",
                         "/w/file",
                         "/w/link",
                         "/w/link/..",
                         "/w/absent",
                         "/w/absent/../a"});
  }

  std::string list_of(std::string (generator::*item)(), std::size_t most,
                      const strings& separators) {
    std::string list = (this->*item)();
    for (std::size_t more = roll_.below(most); more != 0; --more) {
      list += roll_.one_of(separators);
      list += (this->*item)();
    }
    return list;
  }

  std::string search_path() {
    return roll_.percent(4) ? "" : list_of(&generator::search_entry, 6, {":"});
  }

  /// A name of a library, or now and then one of the paths that may lead to it.
  std::string need() {
    std::string name = roll_.one_of(names_);
    if (roll_.percent(88) || paths_.empty()) return name;
    if (roll_.percent(60)) return roll_.one_of(paths_);
    return roll_.one_of({"$ORIGIN/" + name, "${ORIGIN}/../a/" + name, "./" + name, "/$LIB/" + name,
                         "lib$PLATFORM.so", "libalias.so", ".." + roll_.one_of(paths_).substr(2)});
  }

  tiny::elf_file importer(std::size_t most_needs) {
    tiny::elf_file file;
    for (std::size_t count = roll_.below(most_needs + 1); count != 0; --count)
      file.needed.push_back(need());
    if (roll_.percent(45)) file.rpath = search_path();
    if (roll_.percent(30)) file.runpath = search_path();
    if (roll_.percent(6)) file.flags_1 |= DF_1_NODEFLIB;
    if (roll_.percent(2)) file.flags_1 |= DF_1_NOOPEN;
    // ld.so aborts if a version is needed of a name that has a token.
    if (roll_.percent(15) && !file.needed.empty() &&
        file.needed[0].find('$') == std::string::npos) {
      file.needed_version = {file.needed[0], "V1"};
    }
    return file;
  }

  [[nodiscard]] bool is_from_cuda(const std::string& name) const {
    return cuda_libraries_.count(name) != 0;
  }

  tiny::elf_file library(const std::string& name) {
    if (is_from_cuda(name)) {
      // They have no version inside, so only copies that are alike are known to be of one release.
      if (cuda_builds_.count(name) == 0) cuda_builds_[name] = importer(0);
      tiny::elf_file file = cuda_builds_[name];
      file.soname = cuda_libraries_.at(name).soname;
      file.needed = cuda_libraries_.at(name).needed;
      file.defined_version = "V1";
      return file;
    }
    tiny::elf_file file = importer(2);
    file.defined_version = roll_.percent(85) ? "V1" : "V0";
    if (roll_.percent(80)) file.soname = name;
    // ld.so never ends on a cycle of filters, so the filtee has no filter and no other name.
    if (name == filtee_) return file;
    if (roll_.percent(8)) file.soname = roll_.one_of({names_[0], names_[1], "libalias.so"});
    if (roll_.percent(5)) file.filter = filtee_;
    if (roll_.percent(5)) file.auxiliary = roll_.one_of({filtee_, "libabsent.so"});
    return file;
  }

  void write_elf(const std::string& path, const tiny::elf_file& file) {
    write(path, tiny::bytes_of(file));
    std::string line = path + ':';
    for (const std::string& name : file.needed) line += " NEEDED=" + name;
    const auto add = [&](const char* tag, const std::optional<std::string>& value) {
      if (value) line += tag + *value;
    };
    add(" SONAME=", file.soname);
    add(" RPATH=", file.rpath);
    add(" RUNPATH=", file.runpath);
    add(" FILTER=", file.filter);
    add(" AUXILIARY=", file.auxiliary);
    add(" defines ", file.defined_version);
    note(line + (file.needed_version ? " needs V1" : "") +
         " FLAGS_1=" + std::to_string(file.flags_1));
  }

  /// Changes one or two bytes of the header. Some of these make ld.so go on, and some make it fail.
  std::string with_other_header(std::string bytes) {
    constexpr struct {
      std::size_t offset;
      char value;
    } changes[] = {
        {EI_MAG1, 'X'},
        {EI_CLASS, ELFCLASS32},
        {EI_CLASS, 7},
        {EI_DATA, ELFDATA2MSB},
        {EI_VERSION, 2},
        {EI_OSABI, ELFOSABI_FREEBSD},
        {EI_OSABI, ELFOSABI_GNU},
        {EI_ABIVERSION, 1},
        {EI_ABIVERSION, 9},
        {EI_PAD + 2, 1},
        {offsetof(Elf64_Ehdr, e_type), ET_REL},
        {offsetof(Elf64_Ehdr, e_type), ET_EXEC},
        {offsetof(Elf64_Ehdr, e_machine), EM_PPC64},
        {offsetof(Elf64_Ehdr, e_machine), EM_S390},
        {offsetof(Elf64_Ehdr, e_version), 2},
        {offsetof(Elf64_Ehdr, e_phentsize), 32},
        {offsetof(Elf64_Ehdr, e_phnum), 1},  // leaves it no PT_LOAD
    };
    for (std::size_t count = 1 + roll_.below(2); count != 0; --count) {
      const auto& change = changes[roll_.below(std::size(changes))];
      bytes[change.offset] = change.value;
      note("  byte " + std::to_string(change.offset) + " = " + std::to_string(change.value));
    }
    return bytes;
  }

  void add_odd_file(const std::string& path, tiny::elf_file file) {
    const std::string kind =
        roll_.one_of({"header", "header", "header", "header", "short", "text", "dll", "directory",
                      "dangling", "loop", "loop", "denied", "program", "misaligned"});
    if (kind == "program") file.flags_1 |= DF_1_PIE;
    if (kind == "misaligned") file.address = 0x800;
    write_elf(path, file);
    note("  but: " + kind);
    if (kind == "header") write(path, with_other_header(tiny::bytes_of(file)));
    if (kind == "short")
      write(path, with_other_header(tiny::bytes_of(file)).substr(0, roll_.below(64)));
    if (kind == "text") write(path, "INPUT(libother.so)" + std::string(80, '\n'));
    if (kind == "dll") write(path, "MZ" + std::string(200, '\0'));
    if (kind == "denied") chmod(path.c_str(), 0);
    if (kind == "directory" || kind == "dangling" || kind == "loop") fs::remove(path);
    if (kind == "directory") fs::create_directory(path);
    if (kind == "dangling") fs::create_symlink("nowhere", path);
    if (kind == "loop") fs::create_symlink(path, path);
  }

  void add_copy(const std::string& name, std::string in) {
    // With such subdirectories, ldconfig overruns its buffer as it writes the older formats.
    const bool has_old_cache = made_.cache_format == "compat" || made_.cache_format == "old";
    if (roll_.percent(25) && !has_old_cache) in += '/' + hwcaps_subdirectory();
    const std::string path = in + '/' + name;
    if (fs::exists(fs::symlink_status(path))) return;
    if (roll_.percent(8)) return add_odd_file(path, library(name));
    if (roll_.percent(8) && !paths_.empty() && name != filtee_ && !is_from_cuda(name)) {
      const std::string target = roll_.one_of(paths_);
      fs::create_directories(in);
      const bool is_hard = roll_.percent(30);
      if (is_hard) fs::create_hard_link(target, path);
      if (!is_hard) fs::create_symlink(target, path);
      return note(path + (is_hard ? " == " : " -> ") + target);
    }
    write_elf(path, library(name));
    if (roll_.percent(30)) chmod(path.c_str(), S_ISUID | 0755);
    if (roll_.percent(3)) made_.removed_after_ldconfig.push_back(path);
    paths_.push_back(path);
  }

  void add_copies(std::size_t index) {
    for (std::size_t count = 2 + roll_.below(5); count != 0; --count)
      add_copy(names_[index], directory());
    // Most names can be found in the end, so that most programs start.
    const std::size_t chance = is_from_cuda(names_[index]) ? 50 : 90;
    if (roll_.percent(chance)) add_copy(names_[index], roll_.one_of(loader_.default_directories));
  }

  void add_program() {
    tiny::elf_file file = importer(2);
    file.needed.push_back(need());
    if (has_cuda_ && roll_.percent(60)) {
      file.needed.push_back(roll_.one_of({"libcudart.so.12", "libcublas.so.12", "libcufft.so.11"}));
    }
    made_.plugin = directory() + "/plugin.so";
    write_elf(made_.plugin, file);

    file.interpreter = loader_.interpreter;
    made_.program = roll_.one_of({"/w/a", "/w/c", "/w/c/deep", "/lib/trusted"}) + "/program";
    write_elf(made_.program, file);
    chmod(made_.program.c_str(), 0755);
    if (roll_.percent(20)) {
      fs::create_symlink(made_.program, "/w/b/program");
      made_.program = "/w/b/program";
    }
    made_.is_set_gid = roll_.percent(15) && !has_cuda_;
  }

  void add_environment() {
    if (roll_.percent(60))
      made_.library_path = list_of(&generator::search_entry, 4, {":", ":", ";"});
    if (roll_.percent(20)) made_.preload = list_of(&generator::need, 3, {":", " ", "::"});
    if (roll_.percent(12)) {
      const std::string list = list_of(&generator::need, 3, {":", " ", "\t", "\n"});
      write("/etc/ld.so.preload",
            roll_.one_of({list, list + '\n', "# " + names_[0] + '\n' + list}));
      note("/etc/ld.so.preload: " + list);
    }
    if (!made_.cache_format.empty()) {
      const std::string list = list_of(&generator::directory, 4, {"\n"});
      write("/etc/ld.so.conf", list + '\n');
      note("/etc/ld.so.conf, for the " + made_.cache_format + " format: " + list);
    }
    note("in " + made_.working_directory + ": LD_LIBRARY_PATH=" + made_.library_path +
         " LD_PRELOAD=" + made_.preload + ' ' + made_.program +
         (made_.is_set_gid ? ", set-gid" : ""));
  }

  dice roll_;
  const loader_facts& loader_;
  bool has_cuda_;
  struct cuda_library {
    std::string soname;
    strings needed;
  };
  /// By file name. cuFFT stands for any library that needs one of the system's.
  const std::map<std::string, cuda_library> cuda_libraries_ = {
      {"libcudart.so.12", {"libcudart.so.12", {}}},
      {"libcudart.so.12.9.79", {"libcudart.so.12", {}}},
      {"libcublas.so.12", {"libcublas.so.12", {"libcublasLt.so.12"}}},
      {"libcublasLt.so.12", {"libcublasLt.so.12", {}}},
      {"libcufft.so.11", {"libcufft.so.11", {"libz.so.1", "libcudart.so.12"}}},
      {"libz.so.1", {"libz.so.1", {}}}};
  std::map<std::string, tiny::elf_file> cuda_builds_;
  const std::string filtee_ = "libfiltee.so";
  strings names_ = {
      "liba.so.1", "libb.so.2", "libc0.so", "libd.so.10", "lib" + loader_.platform + ".so",
      filtee_};
  strings paths_;  // of the valid libraries
  install made_;
};

}  // namespace generated
