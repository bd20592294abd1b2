// host PLUGIN: opens, uses and closes it twice. After each close it forks; then it exits.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int is_mapped(const char* path) {
  FILE* maps = fopen("/proc/self/maps", "r");
  char line[4096];
  int found = 0;
  while (fgets(line, sizeof line, maps)) found |= strstr(line, path) != NULL;
  (void)fclose(maps);
  return found;
}

static int status_of_child(void) {
  (void)fflush(stdout);
  if (fork() == 0) exit(0);
  int status = -1;
  wait(&status);
  return status;
}

int main(int argc, char** argv) {
  for (int round = 0; argc == 2 && round < 2; ++round) {
    void* plugin = dlopen(argv[1], RTLD_NOW);
    if (!plugin) {
      puts(dlerror());
      return 1;
    }
    void (*use_cuda)(void) = NULL;
    *(void**)&use_cuda = dlsym(plugin, "use_cuda");
    use_cuda();
    dlclose(plugin);
    printf("%s, child %d\n", is_mapped(argv[1]) ? "mapped" : "unmapped", status_of_child());
  }
  return 0;
}
