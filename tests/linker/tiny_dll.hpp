// Writes the smallest DLLs that Windows loads, with no compiler. Each exports one name, and imports
// that name from every DLL that it needs.
#pragma once

#include <windows.h>

#include <cstring>
#include <string>
#include <vector>

namespace tiny {

/// The contents of the one section.
class dll_section {
 public:
  static constexpr DWORD address = 0x1000;

  template <class Record>
  DWORD add(const Record& record) {
    return add_bytes(&record, sizeof record);
  }

  DWORD add_text(const std::string& text) { return add_bytes(text.c_str(), text.size() + 1); }

  DWORD add_bytes(const void* data, std::size_t size) {
    bytes.resize((bytes.size() + 7) / 8 * 8);
    bytes.append(static_cast<const char*>(data), size);
    return address + static_cast<DWORD>(bytes.size() - size);
  }

  std::string bytes;
};

inline IMAGE_DATA_DIRECTORY add_exports(dll_section& section, const std::string& name) {
  IMAGE_EXPORT_DIRECTORY exports = {};
  exports.Name = section.add_text(name);
  exports.Base = 1;
  exports.NumberOfFunctions = 1;
  exports.NumberOfNames = 1;
  exports.AddressOfFunctions = section.add(dll_section::address);
  exports.AddressOfNames = section.add(section.add_text("f"));
  exports.AddressOfNameOrdinals = section.add(WORD{0});
  return {section.add(exports), sizeof exports};
}

inline IMAGE_DATA_DIRECTORY add_imports(dll_section& section,
                                        const std::vector<std::string>& needed) {
  const char hint_and_name[] = "\0\0f";
  const ULONGLONG thunks[] = {section.add(hint_and_name), 0};
  std::vector<IMAGE_IMPORT_DESCRIPTOR> imports(needed.size() + 1);
  for (std::size_t i = 0; i < needed.size(); ++i) {
    imports[i].Name = section.add_text(needed[i]);
    imports[i].OriginalFirstThunk = section.add(thunks);
    imports[i].FirstThunk = section.add(thunks);
  }
  const std::size_t size = imports.size() * sizeof imports[0];
  return {section.add_bytes(imports.data(), size), static_cast<DWORD>(size)};
}

/// A 32-bit one is only for the loader to pass over: its import table is that of a 64-bit one.
template <class NtHeaders = IMAGE_NT_HEADERS64>
std::string dll_bytes(const std::string& name, const std::vector<std::string>& needed) {
  constexpr bool is_64_bit = sizeof(NtHeaders) == sizeof(IMAGE_NT_HEADERS64);
  constexpr DWORD page = 0x1000;
  constexpr DWORD headers_size = 0x200;
  struct {
    IMAGE_DOS_HEADER dos;
    NtHeaders nt;
    IMAGE_SECTION_HEADER section;
  } headers = {};
  headers.dos.e_magic = IMAGE_DOS_SIGNATURE;
  headers.dos.e_lfanew = sizeof headers.dos;
  headers.nt.Signature = IMAGE_NT_SIGNATURE;
  headers.nt.FileHeader.Machine = is_64_bit ? IMAGE_FILE_MACHINE_AMD64 : IMAGE_FILE_MACHINE_I386;
  headers.nt.FileHeader.NumberOfSections = 1;
  headers.nt.FileHeader.SizeOfOptionalHeader = sizeof headers.nt.OptionalHeader;
  headers.nt.FileHeader.Characteristics =
      IMAGE_FILE_EXECUTABLE_IMAGE | IMAGE_FILE_DLL | IMAGE_FILE_LARGE_ADDRESS_AWARE;

  dll_section section;
  auto& image = headers.nt.OptionalHeader;
  image.Magic = is_64_bit ? IMAGE_NT_OPTIONAL_HDR64_MAGIC : IMAGE_NT_OPTIONAL_HDR32_MAGIC;
  image.SizeOfCode = page;  // a DLL with no code may be for any processor
  image.ImageBase = 0x10000000;
  image.SectionAlignment = page;
  image.FileAlignment = headers_size;
  image.MajorSubsystemVersion = 6;
  image.SizeOfImage = dll_section::address + page;
  image.SizeOfHeaders = headers_size;
  image.Subsystem = IMAGE_SUBSYSTEM_WINDOWS_CUI;
  image.DllCharacteristics =
      IMAGE_DLLCHARACTERISTICS_DYNAMIC_BASE | IMAGE_DLLCHARACTERISTICS_NX_COMPAT;
  image.NumberOfRvaAndSizes = IMAGE_NUMBEROF_DIRECTORY_ENTRIES;
  image.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT] = add_exports(section, name);
  image.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT] = add_imports(section, needed);

  std::memcpy(headers.section.Name, ".data", 5);
  headers.section.Misc.VirtualSize = page;
  headers.section.VirtualAddress = dll_section::address;
  headers.section.SizeOfRawData = page;
  headers.section.PointerToRawData = headers_size;
  headers.section.Characteristics =
      IMAGE_SCN_MEM_EXECUTE | IMAGE_SCN_MEM_READ | IMAGE_SCN_MEM_WRITE;

  std::string bytes(headers_size, '\0');
  std::memcpy(bytes.data(), &headers, sizeof headers);
  section.bytes.resize(page);
  return bytes + section.bytes;
}

}  // namespace tiny
