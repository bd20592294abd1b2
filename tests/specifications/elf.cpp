// Compiles only if the layouts of ELF and of archives agree with <elf.h> and <ar.h>.
#include <ar.h>
#include <elf.h>
#include <link.h>
#include <sys/auxv.h>

#include <cuload/detail/formats/archive_layout.hpp>
#include <cuload/detail/os/elf_layout.hpp>
#include <cuload/detail/os/posix/api.hpp>
#include <cuload/detail/os/processor.hpp>

#include "compare.hpp"

namespace archive = cuload::detail::archive;
namespace elf = cuload::detail::elf;
namespace os = cuload::detail::os;

SAME_VALUE(elf::magic, ELFMAG);
SAME_VALUE(archive::magic, ARMAG);
SAME_VALUE(archive::arfmag, ARFMAG);

SAME_VALUE(os::em_386, EM_386);
SAME_VALUE(os::em_ppc64, EM_PPC64);
SAME_VALUE(os::em_x86_64, EM_X86_64);
SAME_VALUE(os::em_aarch64, EM_AARCH64);
SAME_VALUE(elf::sizeof_elf32_ehdr, sizeof(Elf32_Ehdr));
SAME_VALUE(elf::elfclass32, ELFCLASS32);
SAME_VALUE(elf::elfclass64, ELFCLASS64);
SAME_VALUE(elf::elfdata2lsb, ELFDATA2LSB);
SAME_VALUE(elf::elfdata2msb, ELFDATA2MSB);
SAME_VALUE(elf::ev_current, EV_CURRENT);
SAME_VALUE(elf::elfosabi_none, ELFOSABI_NONE);
SAME_VALUE(elf::elfosabi_gnu, ELFOSABI_GNU);
SAME_VALUE(elf::et_exec, ET_EXEC);
SAME_VALUE(elf::et_dyn, ET_DYN);
SAME_VALUE(elf::em_cuda, EM_CUDA);
SAME_VALUE(elf::pt_load, PT_LOAD);
SAME_VALUE(elf::pt_dynamic, PT_DYNAMIC);
SAME_VALUE(elf::sht_progbits, SHT_PROGBITS);
SAME_VALUE(elf::sht_nobits, SHT_NOBITS);
SAME_VALUE(elf::shf_alloc, SHF_ALLOC);
SAME_VALUE(elf::shf_execinstr, SHF_EXECINSTR);
SAME_VALUE(elf::shn_undef, SHN_UNDEF);
SAME_VALUE(elf::shn_xindex, SHN_XINDEX);
SAME_VALUE(elf::dt_null, DT_NULL);
SAME_VALUE(elf::dt_needed, DT_NEEDED);
SAME_VALUE(elf::dt_pltrelsz, DT_PLTRELSZ);
SAME_VALUE(elf::dt_hash, DT_HASH);
SAME_VALUE(elf::dt_strtab, DT_STRTAB);
SAME_VALUE(elf::dt_symtab, DT_SYMTAB);
SAME_VALUE(elf::dt_rela, DT_RELA);
SAME_VALUE(elf::dt_relasz, DT_RELASZ);
SAME_VALUE(elf::dt_relaent, DT_RELAENT);
SAME_VALUE(elf::dt_init, DT_INIT);
SAME_VALUE(elf::dt_fini, DT_FINI);
SAME_VALUE(elf::dt_soname, DT_SONAME);
SAME_VALUE(elf::dt_rpath, DT_RPATH);
SAME_VALUE(elf::dt_pltrel, DT_PLTREL);
SAME_VALUE(elf::dt_jmprel, DT_JMPREL);
SAME_VALUE(elf::dt_init_array, DT_INIT_ARRAY);
SAME_VALUE(elf::dt_fini_array, DT_FINI_ARRAY);
SAME_VALUE(elf::dt_init_arraysz, DT_INIT_ARRAYSZ);
SAME_VALUE(elf::dt_fini_arraysz, DT_FINI_ARRAYSZ);
SAME_VALUE(elf::dt_runpath, DT_RUNPATH);
SAME_VALUE(elf::dt_gnu_hash, DT_GNU_HASH);
SAME_VALUE(elf::dt_versym, DT_VERSYM);
SAME_VALUE(elf::dt_relacount, DT_RELACOUNT);
SAME_VALUE(elf::dt_flags_1, DT_FLAGS_1);
SAME_VALUE(elf::dt_verdef, DT_VERDEF);
SAME_VALUE(elf::dt_verneed, DT_VERNEED);
SAME_VALUE(elf::dt_auxiliary, DT_AUXILIARY);
SAME_VALUE(elf::dt_filter, DT_FILTER);
SAME_VALUE(elf::df_1_noopen, DF_1_NOOPEN);
SAME_VALUE(elf::df_1_nodeflib, DF_1_NODEFLIB);
SAME_VALUE(elf::df_1_pie, DF_1_PIE);
SAME_VALUE(elf::stb_local, STB_LOCAL);
SAME_VALUE(elf::stb_global, STB_GLOBAL);
SAME_VALUE(elf::stt_func, STT_FUNC);
SAME_VALUE(elf::stn_undef, STN_UNDEF);
SAME_VALUE(elf::ver_flg_weak, VER_FLG_WEAK);
SAME_VALUE(elf::ver_ndx_local, VER_NDX_LOCAL);
SAME_VALUE(elf::ver_ndx_global, VER_NDX_GLOBAL);
#ifdef DT_RELR  // since glibc 2.36
SAME_VALUE(elf::dt_relr, DT_RELR);
SAME_VALUE(elf::dt_relrsz, DT_RELRSZ);
#endif
SAME_VALUE(elf::elf64_st_bind(ELF64_ST_INFO(STB_WEAK, STT_FUNC)), STB_WEAK);

SAME_SIZE(elf::elf64_word, Elf64_Word);
SAME_SIZE(elf::elf64_versym, Elf64_Versym);

SAME_VALUE(sizeof(elf::identification), EI_NIDENT);
SAME_VALUE(offsetof(elf::identification, ei_mag), EI_MAG0);
SAME_VALUE(offsetof(elf::identification, ei_class), EI_CLASS);
SAME_VALUE(offsetof(elf::identification, ei_data), EI_DATA);
SAME_VALUE(offsetof(elf::identification, ei_version), EI_VERSION);
SAME_VALUE(offsetof(elf::identification, ei_osabi), EI_OSABI);
SAME_VALUE(offsetof(elf::identification, ei_abiversion), EI_ABIVERSION);
SAME_VALUE(offsetof(elf::identification, ei_pad), EI_PAD);

namespace check_elf64_ehdr {
using ours = elf::elf64_ehdr;
using theirs = Elf64_Ehdr;
SAME_SIZE(ours, theirs);
SAME_FIELD(e_ident, e_ident);
SAME_FIELD(e_type, e_type);
SAME_FIELD(e_machine, e_machine);
SAME_FIELD(e_version, e_version);
SAME_FIELD(e_entry, e_entry);
SAME_FIELD(e_phoff, e_phoff);
SAME_FIELD(e_shoff, e_shoff);
SAME_FIELD(e_flags, e_flags);
SAME_FIELD(e_ehsize, e_ehsize);
SAME_FIELD(e_phentsize, e_phentsize);
SAME_FIELD(e_phnum, e_phnum);
SAME_FIELD(e_shentsize, e_shentsize);
SAME_FIELD(e_shnum, e_shnum);
SAME_FIELD(e_shstrndx, e_shstrndx);
}  // namespace check_elf64_ehdr

namespace check_elf64_phdr {
using ours = elf::elf64_phdr;
using theirs = Elf64_Phdr;
SAME_SIZE(ours, theirs);
SAME_FIELD(p_type, p_type);
SAME_FIELD(p_flags, p_flags);
SAME_FIELD(p_offset, p_offset);
SAME_FIELD(p_vaddr, p_vaddr);
SAME_FIELD(p_paddr, p_paddr);
SAME_FIELD(p_filesz, p_filesz);
SAME_FIELD(p_memsz, p_memsz);
SAME_FIELD(p_align, p_align);
}  // namespace check_elf64_phdr

namespace check_elf64_shdr {
using ours = elf::elf64_shdr;
using theirs = Elf64_Shdr;
SAME_SIZE(ours, theirs);
SAME_FIELD(sh_name, sh_name);
SAME_FIELD(sh_type, sh_type);
SAME_FIELD(sh_flags, sh_flags);
SAME_FIELD(sh_addr, sh_addr);
SAME_FIELD(sh_offset, sh_offset);
SAME_FIELD(sh_size, sh_size);
SAME_FIELD(sh_link, sh_link);
SAME_FIELD(sh_info, sh_info);
SAME_FIELD(sh_addralign, sh_addralign);
SAME_FIELD(sh_entsize, sh_entsize);
}  // namespace check_elf64_shdr

namespace check_elf64_dyn {
using ours = elf::elf64_dyn;
using theirs = Elf64_Dyn;
SAME_SIZE(ours, theirs);
SAME_FIELD(d_tag, d_tag);
SAME_FIELD(d_val, d_un.d_val);
}  // namespace check_elf64_dyn

namespace check_elf64_rela {
using ours = elf::elf64_rela;
using theirs = Elf64_Rela;
SAME_SIZE(ours, theirs);
SAME_FIELD(r_offset, r_offset);
SAME_FIELD(r_info, r_info);
SAME_FIELD(r_addend, r_addend);
}  // namespace check_elf64_rela

namespace check_elf64_sym {
using ours = elf::elf64_sym;
using theirs = Elf64_Sym;
SAME_SIZE(ours, theirs);
SAME_FIELD(st_name, st_name);
SAME_FIELD(st_info, st_info);
SAME_FIELD(st_other, st_other);
SAME_FIELD(st_shndx, st_shndx);
SAME_FIELD(st_value, st_value);
SAME_FIELD(st_size, st_size);
}  // namespace check_elf64_sym

namespace check_elf64_verneed {
using ours = elf::elf64_verneed;
using theirs = Elf64_Verneed;
SAME_SIZE(ours, theirs);
SAME_FIELD(vn_version, vn_version);
SAME_FIELD(vn_cnt, vn_cnt);
SAME_FIELD(vn_file, vn_file);
SAME_FIELD(vn_aux, vn_aux);
SAME_FIELD(vn_next, vn_next);
}  // namespace check_elf64_verneed

namespace check_elf64_vernaux {
using ours = elf::elf64_vernaux;
using theirs = Elf64_Vernaux;
SAME_SIZE(ours, theirs);
SAME_FIELD(vna_hash, vna_hash);
SAME_FIELD(vna_flags, vna_flags);
SAME_FIELD(vna_other, vna_other);
SAME_FIELD(vna_name, vna_name);
SAME_FIELD(vna_next, vna_next);
}  // namespace check_elf64_vernaux

namespace check_elf64_verdef {
using ours = elf::elf64_verdef;
using theirs = Elf64_Verdef;
SAME_SIZE(ours, theirs);
SAME_FIELD(vd_version, vd_version);
SAME_FIELD(vd_flags, vd_flags);
SAME_FIELD(vd_ndx, vd_ndx);
SAME_FIELD(vd_cnt, vd_cnt);
SAME_FIELD(vd_hash, vd_hash);
SAME_FIELD(vd_aux, vd_aux);
SAME_FIELD(vd_next, vd_next);
}  // namespace check_elf64_verdef

namespace check_elf64_verdaux {
using ours = elf::elf64_verdaux;
using theirs = Elf64_Verdaux;
SAME_SIZE(ours, theirs);
SAME_FIELD(vda_name, vda_name);
SAME_FIELD(vda_next, vda_next);
}  // namespace check_elf64_verdaux

SAME_VALUE(elf::pf_x, PF_X);
SAME_VALUE(elf::pf_w, PF_W);
SAME_VALUE(elf::sht_symtab, SHT_SYMTAB);

namespace check_dl_phdr_info {
using ours = cuload::detail::os::module_info;
using theirs = dl_phdr_info;
SAME_FIELD(dlpi_addr, dlpi_addr);
SAME_FIELD(dlpi_name, dlpi_name);
static_assert(offsetof(ours, dlpi_phdr) == offsetof(theirs, dlpi_phdr));
SAME_FIELD(dlpi_phnum, dlpi_phnum);
}  // namespace check_dl_phdr_info

namespace check_ar_hdr {
using ours = archive::ar_hdr;
using theirs = ar_hdr;
SAME_SIZE(ours, theirs);
SAME_FIELD(ar_name, ar_name);
SAME_FIELD(ar_date, ar_date);
SAME_FIELD(ar_uid, ar_uid);
SAME_FIELD(ar_gid, ar_gid);
SAME_FIELD(ar_mode, ar_mode);
SAME_FIELD(ar_size, ar_size);
SAME_FIELD(ar_fmag, ar_fmag);
}  // namespace check_ar_hdr
