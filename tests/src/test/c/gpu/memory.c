/*
 * The mock's memory. Device addresses lie in a reserved range that faults, and none is used
 * twice. The bytes are in a memfd, mapped HOST_SHIFT higher, which other processes can map too.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

/* The largest page of any machine, and the gap between allocations. */
#define PAGE (64UL << 10)
#define MOST_SOILED (4UL << 20)
#define RESERVED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

typedef enum { OWN, ATTACHED, PINNED } kind;

/* What made a range of kind OWN. Managed memory is another context's, too. */
typedef enum { PRIMARY, OTHER_CONTEXT, MANAGED, POOL, VMM } allocator;

typedef struct range {
  struct range *next;
  cu_address start;
  size_t bytes;
  kind kind;
  int device;
  allocator allocator;
} range;

typedef struct {
  pid_t process;
  int file;
  off_t offset;
  size_t bytes;
  int device;
} exported;

static range *ranges;
static cu_address first, unused;
static size_t allocated;
static int file;

static range *find(cu_address start, size_t bytes) {
  for (range *at = ranges; at != NULL; at = at->next) {
    size_t offset = start - at->start;
    if (offset < at->bytes && bytes <= at->bytes - offset) return at;
  }
  return NULL;
}

void *mock_reach(unsigned long long address, size_t bytes) {
  LOCKED;
  range *found = find(address, bytes);
  return found != NULL && found->kind != PINNED ? (void *)(address + HOST_SHIFT) : NULL;
}

bool is_pinned(const void *address, size_t bytes) {
  range *found = find((cu_address)address, bytes);
  return found != NULL && found->kind == PINNED;
}

static void add(cu_address start, size_t bytes, kind kind, int device) {
  range *added = malloc(sizeof *added);
  *added = (range){ranges, start, bytes, kind, device, PRIMARY};
  ranges = added;
  if (kind == ATTACHED) return;
  memset((void *)(start + (kind == OWN ? HOST_SHIFT : 0)), 0xa5,
         bytes < MOST_SOILED ? bytes : MOST_SOILED);
}

/* Returns the size of the range that it forgets, or 0 if there is none. */
static size_t forget(cu_address start, kind kind) {
  for (range **link = &ranges; *link != NULL; link = &(*link)->next) {
    range *found = *link;
    if (found->start != start || found->kind != kind) continue;
    size_t bytes = found->bytes;
    *link = found->next;
    free(found);
    return bytes;
  }
  return 0;
}

static bool has_room(size_t bytes) {
  if (first == 0) {
    void *space = mmap(NULL, 2 * HOST_SHIFT, PROT_NONE, RESERVED, -1, 0);
    file = memfd_create("device", MFD_CLOEXEC);
    if (space == MAP_FAILED || ftruncate(file, HOST_SHIFT) != 0) return false;
    first = unused = (cu_address)space;
  }
  return bytes < HOST_SHIFT && unused - first + bytes + 2 * PAGE < HOST_SHIFT;
}

static bool map(cu_address *start, size_t bytes, int from, off_t offset) {
  void *place = (void *)(unused + HOST_SHIFT);
  if (mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, from, offset) != place) {
    return false;
  }
  *start = unused;
  unused += (bytes / PAGE + 2) * PAGE;
  return true;
}

static void unmap(cu_address start, size_t bytes) {
  mmap((void *)(start + HOST_SHIFT), bytes, PROT_NONE, RESERVED | MAP_FIXED, -1, 0);
}

static allocator wanted_allocator(void) {
  static const char *const names[] = {"", "context", "managed", "pool", "vmm"};
  const char *wanted = text_of("ALLOCATOR");
  allocator found = VMM;
  while (found != PRIMARY && (wanted == NULL || strcmp(names[found], wanted) != 0)) found--;
  return found;
}

cu_status api_allocate(cu_address *address, size_t bytes) {
  BEGIN_IN_CONTEXT(bytes);
  REQUIRE(bytes > 0, MOCK_INVALID_VALUE);
  REQUIRE(has_room(bytes) && allocated + bytes <= (size_t)setting("MEMORY", 16L << 30) &&
              map(address, bytes, file, (off_t)(unused - first)),
          MOCK_OUT_OF_MEMORY);
  allocated += bytes;
  add(*address, bytes, OWN, mock_current());
  ranges->allocator = wanted_allocator();
  return 0;
}

/* It does not wait for queued work, which then fails if it uses the memory. */
cu_status api_free(cu_address address) {
  BEGIN_IN_CONTEXT(0);
  finish_device();
  size_t bytes = forget(address, OWN);
  REQUIRE(bytes > 0, MOCK_INVALID_VALUE);
  allocated -= bytes;
  unmap(address, bytes);
  fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(address - first),
            (off_t)(bytes + PAGE));
  return 0;
}

cu_status api_allocate_pinned(void **address, size_t bytes, unsigned flags) {
  BEGIN_IN_CONTEXT(bytes);
  REQUIRE(bytes > 0 && flags <= TC_PORTABLE, MOCK_INVALID_VALUE);
  *address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(*address != MAP_FAILED, MOCK_OUT_OF_MEMORY);
  add((cu_address)*address, bytes, PINNED, mock_current());
  return 0;
}

cu_status api_free_pinned(void *address) {
  BEGIN_IN_CONTEXT(0);
  size_t bytes = forget((cu_address)address, PINNED);
  REQUIRE(bytes > 0, MOCK_INVALID_VALUE);
  munmap(address, bytes);
  return 0;
}

cu_status api_range(cu_address *start, size_t *bytes, cu_address address) {
  BEGIN_IN_CONTEXT(0);
  range *found = find(address, 1);
  REQUIRE(found != NULL, MOCK_NOT_FOUND);
  size_t piece = (size_t)setting("MAPPING", (long)found->bytes);
  size_t before = (address - found->start) / piece * piece, rest = found->bytes - before;
  *start = found->start + before, *bytes = rest < piece ? rest : piece;
  return 0;
}

cu_status api_pointer_ask(void *value, cu_pointer_property property, cu_address address) {
  BEGIN_IN_CONTEXT(0);
  range *found = find(address, 1);
  REQUIRE(found != NULL, MOCK_INVALID_VALUE);
  if (property == TC_RANGE_START) {
    *(cu_address *)value = found->start;
    return 0;
  }
  if (property == TC_CONTEXT) {
    static char other_context;
    REQUIRE(!IS_HIP, MOCK_NOT_SUPPORTED);
    REQUIRE(found->allocator != VMM, MOCK_INVALID_VALUE);
    cu_context foreign = found->allocator == POOL ? NULL : &other_context;
    *(cu_context *)value = found->allocator == PRIMARY ? primary_context(found->device) : foreign;
    return 0;
  }
  int managed = found->allocator == MANAGED;
  int type = (is_old_hip() ? TC_HIP_5_DEVICE_MEMORY : TC_DEVICE_MEMORY) - (found->kind == PINNED);
  REQUIRE(property == TC_MEMORY_TYPE || property == TC_OWNER || property == TC_IS_MANAGED,
          MOCK_NOT_SUPPORTED);
  *(int *)value = property == TC_MEMORY_TYPE ? type
                  : property == TC_OWNER     ? found->device
                                             : managed;
  return 0;
}

cu_status api_ipc_export(cu_ipc_handle *handle, cu_address address) {
  BEGIN_IN_CONTEXT(0);
  range *found = find(address, 1);
  REQUIRE(found != NULL && found->kind == OWN && found->start == address, MOCK_INVALID_VALUE);
  exported place = {getpid(), file, (off_t)(address - first), found->bytes, found->device};
  memcpy(handle, &place, sizeof place);
  return 0;
}

cu_status api_ipc_open(cu_address *address, cu_ipc_handle handle, unsigned flags) {
  BEGIN_IN_CONTEXT(0);
  exported place;
  memcpy(&place, &handle, sizeof place);
  REQUIRE(flags == (is_old_hip() ? TC_EARLY_HIP_LAZY_PEER_ACCESS : TC_LAZY_PEER_ACCESS),
          MOCK_INVALID_VALUE);
  /* As with the real drivers, a process cannot open its own handle. */
  REQUIRE(place.process != getpid(), MOCK_INVALID_CONTEXT);
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/fd/%d", place.process, place.file);
  int theirs = open(path, O_RDWR | O_CLOEXEC);
  REQUIRE(theirs >= 0, MOCK_INVALID_HANDLE);
  bool mapped = has_room(place.bytes) && map(address, place.bytes, theirs, place.offset);
  close(theirs);
  REQUIRE(mapped, MOCK_MAP_FAILED);
  add(*address, place.bytes, ATTACHED, place.device);
  return 0;
}

cu_status api_ipc_close(cu_address address) {
  BEGIN_IN_CONTEXT(0);
  size_t bytes = forget(address, ATTACHED);
  REQUIRE(bytes > 0, MOCK_INVALID_VALUE);
  unmap(address, bytes);
  return 0;
}
