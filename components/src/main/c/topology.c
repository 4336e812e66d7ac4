/* hwloc is opened at run time: most jobs never ask for it, and none should fail without it. */
#include <dlfcn.h>
#include <hwloc.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

#include "tutti_internal_topology_Topology.h"

#define ANYWHERE tutti_internal_topology_Topology_ANYWHERE
#define MAX_CPUS 8192

#define FUNCTIONS(X)     \
  X(topology_init)       \
  X(topology_load)       \
  X(topology_destroy)    \
  X(get_type_depth)      \
  X(get_nbobjs_by_depth) \
  X(get_obj_by_depth)    \
  X(bitmap_isset)

typedef struct {
#define DECLARE(name) __typeof__(hwloc_##name) *name;
  FUNCTIONS(DECLARE)
} library;

/* The library stays loaded, since its plug-ins do not all survive being unloaded. */
static bool open_library(library *hwloc) {
  void *handle = dlopen("libhwloc.so.15", RTLD_NOW);
  if (handle == NULL) return false;
#define RESOLVE(name) \
  if ((*(void **)&hwloc->name = dlsym(handle, "hwloc_" #name)) == NULL) return false;
  FUNCTIONS(RESOLVE)
  return true;
}

static int find_domain(const library *hwloc, hwloc_topology_t topology) {
  cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
  if (sched_getaffinity(getpid(), sizeof allowed, allowed) != 0) return ANYWHERE;
  int numa = hwloc->get_type_depth(topology, HWLOC_OBJ_NUMANODE);
  int package = hwloc->get_type_depth(topology, HWLOC_OBJ_PACKAGE);
  int depth =
      hwloc->get_nbobjs_by_depth(topology, package) > hwloc->get_nbobjs_by_depth(topology, numa)
          ? package
          : numa;
  for (unsigned index = 0; index < hwloc->get_nbobjs_by_depth(topology, depth); index++) {
    hwloc_const_cpuset_t cpus = hwloc->get_obj_by_depth(topology, depth, index)->cpuset;
    unsigned cpu = 0;
    while (cpu < MAX_CPUS &&
           (!CPU_ISSET_S(cpu, sizeof allowed, allowed) || hwloc->bitmap_isset(cpus, cpu))) {
      cpu++;
    }
    if (cpu == MAX_CPUS) return (int)index;
  }
  return ANYWHERE;
}

JNIEXPORT jint JNICALL Java_tutti_internal_topology_Topology_domain(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  library hwloc;
  hwloc_topology_t topology;
  if (!open_library(&hwloc) || hwloc.topology_init(&topology) != 0) return ANYWHERE;
  int domain = hwloc.topology_load(topology) == 0 ? find_domain(&hwloc, topology) : ANYWHERE;
  hwloc.topology_destroy(topology);
  return domain;
}

JNIEXPORT jint JNICALL Java_tutti_internal_topology_Topology_binding(JNIEnv *env, jclass type) {
  (void)env, (void)type;
  cpu_set_t allowed[MAX_CPUS / CPU_SETSIZE];
  if (sched_getaffinity(getpid(), sizeof allowed, allowed) != 0) return 0;
  unsigned hash = 0;
  for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++) {
    if (CPU_ISSET_S(cpu, sizeof allowed, allowed)) hash = hash * 0x01000193u + cpu + 1;
  }
  return (jint)hash;
}
