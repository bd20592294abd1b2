// Compares os/posix/api.hpp with the system's headers, for whichever processor this is compiled.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cuload/detail/os/posix/api.hpp>

namespace specification {

namespace libc = cuload::detail::os::libc;

#define SAME_PLACE(own, member, system, field)                            \
  static_assert(offsetof(libc::own, member) == offsetof(system, field) && \
                sizeof(libc::own::member) == sizeof(std::declval<system>().field))

static_assert(libc::o_directory == O_DIRECTORY);
static_assert(libc::o_nofollow == O_NOFOLLOW);
static_assert(libc::sys_close == SYS_close);
static_assert(libc::sys_gettid == SYS_gettid);
static_assert(libc::sys_getdents64 == SYS_getdents64);
static_assert(libc::o_rdonly == O_RDONLY);
static_assert(libc::o_rdwr == O_RDWR);
static_assert(libc::o_noctty == O_NOCTTY);
static_assert(libc::o_nonblock == O_NONBLOCK);
static_assert(libc::o_cloexec == O_CLOEXEC);
static_assert(libc::o_path == O_PATH);
static_assert(libc::s_ifmt == S_IFMT);
static_assert(libc::s_ifreg == S_IFREG);
static_assert(libc::s_ifdir == S_IFDIR);
static_assert(libc::s_ifchr == S_IFCHR);
static_assert(libc::s_isuid == S_ISUID);
static_assert(libc::s_iroth == S_IROTH);
static_assert(libc::s_iwoth == S_IWOTH);
static_assert(libc::x_ok == X_OK);
static_assert(libc::path_max == PATH_MAX);
static_assert(libc::st_noexec == ST_NOEXEC);
static_assert(libc::prot_none == PROT_NONE);
static_assert(libc::prot_read == PROT_READ);
static_assert(libc::prot_write == PROT_WRITE);
static_assert(libc::prot_exec == PROT_EXEC);
static_assert(libc::map_private == MAP_PRIVATE);
static_assert(libc::map_anonymous == MAP_ANONYMOUS);
static_assert(libc::rlimit_data == RLIMIT_DATA);
static_assert(libc::rlimit_as == RLIMIT_AS);
static_assert(libc::rlim_infinity == RLIM_INFINITY);
static_assert(libc::at_pagesz == AT_PAGESZ);
static_assert(libc::at_platform == AT_PLATFORM);
static_assert(libc::at_hwcap == AT_HWCAP);
static_assert(libc::at_secure == AT_SECURE);
static_assert(libc::at_execfn == AT_EXECFN);
static_assert(libc::cancel_enable == PTHREAD_CANCEL_ENABLE);
static_assert(libc::cancel_disable == PTHREAD_CANCEL_DISABLE);
static_assert(libc::rtld_local == RTLD_LOCAL);
static_assert(libc::rtld_lazy == RTLD_LAZY);
static_assert(libc::rtld_now == RTLD_NOW);
static_assert(libc::rtld_noload == RTLD_NOLOAD);
static_assert(libc::rtld_global == RTLD_GLOBAL);
static_assert(libc::rtld_nodelete == RTLD_NODELETE);
static_assert(libc::rtld_di_serinfo == RTLD_DI_SERINFO);
static_assert(libc::rtld_di_serinfosize == RTLD_DI_SERINFOSIZE);

static_assert(sizeof(libc::file_status) == sizeof(struct stat));
SAME_PLACE(file_status, device, struct stat, st_dev);
SAME_PLACE(file_status, inode, struct stat, st_ino);
SAME_PLACE(file_status, size, struct stat, st_size);
SAME_PLACE(file_status, mode, struct stat, st_mode);
SAME_PLACE(file_status, user, struct stat, st_uid);
SAME_PLACE(file_status, group, struct stat, st_gid);
SAME_PLACE(file_status, special_device, struct stat, st_rdev);
SAME_PLACE(file_status, modified, struct stat, st_mtim);

static_assert(sizeof(libc::mount_status) == sizeof(struct statvfs));
SAME_PLACE(mount_status, flags, struct statvfs, f_flag);

static_assert(sizeof(libc::resource_limit) == sizeof(rlimit));
SAME_PLACE(resource_limit, current, rlimit, rlim_cur);

static_assert(sizeof(libc::search_entry) == sizeof(Dl_serpath));
static_assert(offsetof(libc::search_info, first) == offsetof(Dl_serinfo, dls_serpath));
SAME_PLACE(search_info, size, Dl_serinfo, dls_size);
SAME_PLACE(search_info, count, Dl_serinfo, dls_cnt);

#undef SAME_PLACE

}  // namespace specification
