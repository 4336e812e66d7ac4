// Plays a script on an MPI library in C, as class Player of package tutti.tests.differential does
// on Tutti: a verb here needs its counterpart there. In the folder that is its argument, rank R
// reads script.R and answers each line with one line of answers.R.

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST = 256, ARENA = 1 << 20, PREDEFINED = 10 };

static FILE *script, *answers;
static int rank;

static int next(void) {
  int value;
  if (fscanf(script, "%d", &value) != 1) MPI_Abort(MPI_COMM_WORLD, 2);
  return value;
}

typedef struct {
  int n, at[MOST];
} list;

static list next_list(void) {
  list l = {.n = next()};
  for (int i = 0; i < l.n; i++) l.at[i] = next();
  return l;
}

static void say(long value) { fprintf(answers, " %ld", value); }

// The libraries give their named constants different values.
static void say_rank(int value) {
  say(value == MPI_UNDEFINED ? -1 : value == MPI_PROC_NULL ? -2 : value);
}

static void say_all(int n, const int *values) {
  for (int i = 0; i < n; i++) say(values[i]);
}

static unsigned char memory[ARENA], packed[ARENA];

static void fill(unsigned char *bytes, int n, uint32_t seed) {
  for (int i = 0; i < n; i++) bytes[i] = (seed = seed * 1664525 + 1013904223) >> 24;
}

static void say_digest(const unsigned char *bytes, int n) {
  uint64_t hash = 0;
  for (int i = 0; i < n; i++) hash = hash * 1000003 + bytes[i] + 1;
  say((long)hash);
}

// Datatypes. Java gives their measures in base elements, whose bytes `units` holds.

static MPI_Datatype types[MOST] = {MPI_UINT8_T,    MPI_INT16_T, MPI_INT32_T,          MPI_INT64_T,
                                   MPI_FLOAT,      MPI_DOUBLE,  MPI_C_DOUBLE_COMPLEX, MPI_SHORT_INT,
                                   MPI_DOUBLE_INT, MPI_2INT};
static int units[MOST] = {1, 2, 4, 8, 4, 8, 8, 1, 1, 1};
static int type_count = PREDEFINED;

static void make_type(const char *verb) {
  MPI_Datatype *made = &types[type_count], members[MOST];
  MPI_Aint bytes[MOST], lb, extent;
  int old = strcmp(verb, "struct") == 0 ? 0 : next(), size;
  if (strcmp(verb, "dup") == 0) {
    MPI_Type_dup(types[old], made);
  } else if (strcmp(verb, "contiguous") == 0) {
    MPI_Type_contiguous(next(), types[old], made);
  } else if (strcmp(verb, "resized") == 0) {
    lb = next();
    MPI_Type_create_resized(types[old], lb, next(), made);
  } else if (strstr(verb, "vector") != NULL) {
    int count = next(), length = next(), stride = next();
    if (*verb == 'h') MPI_Type_create_hvector(count, length, stride, types[old], made);
    if (*verb != 'h') MPI_Type_vector(count, length, stride, types[old], made);
  } else {
    list lengths = next_list(), places = next_list();
    for (int i = 0; i < places.n; i++) bytes[i] = places.at[i];
    if (*verb == 'i') MPI_Type_indexed(lengths.n, lengths.at, places.at, types[old], made);
    if (*verb == 'h') MPI_Type_create_hindexed(lengths.n, lengths.at, bytes, types[old], made);
    if (*verb == 's') {
      for (int i = 0, n = next(); i < n; i++) members[i] = types[next()];
      MPI_Type_create_struct(lengths.n, lengths.at, bytes, members, made);
    }
  }
  int unit = units[type_count++] = units[old];
  MPI_Type_commit(made);
  MPI_Type_size(*made, &size);
  MPI_Type_get_extent(*made, &lb, &extent);
  say(size / unit), say(lb / unit), say(extent / unit);
  MPI_Type_get_true_extent(*made, &lb, &extent);
  if (size > 0) say(lb / unit), say(extent / unit);
}

static void pack(const char *verb) {
  int type = next(), count = next(), reach = next(), position = 0;
  fill(memory, 2 * reach, 1);
  if (*verb == 'p') {
    MPI_Pack(memory + reach, count, types[type], packed, ARENA, &position, MPI_COMM_SELF);
    say_digest(packed, position);
  } else {
    fill(packed, reach, 2);
    MPI_Unpack(packed, reach, &position, memory + reach, count, types[type], MPI_COMM_SELF);
    say_digest(memory, 2 * reach);
  }
  say(position);
}

// Groups. The first is the world's.

static MPI_Group groups[MOST];
static int group_count = 1;

static void say_translation(MPI_Group from, MPI_Group to) {
  int size, translated;
  MPI_Group_size(from, &size);
  for (int i = 0; i < size; i++) {
    MPI_Group_translate_ranks(from, 1, &i, to, &translated);
    say_rank(translated);
  }
}

static void make_group(const char *verb) {
  MPI_Group old = groups[next()], *made = &groups[group_count++];
  if (strstr(verb, "cl") != NULL) {
    list l = next_list();
    int(*ranges)[3] = (int(*)[3])l.at;
    if (strcmp(verb, "incl") == 0) MPI_Group_incl(old, l.n, l.at, made);
    if (strcmp(verb, "excl") == 0) MPI_Group_excl(old, l.n, l.at, made);
    if (strcmp(verb, "rangeincl") == 0) MPI_Group_range_incl(old, l.n / 3, ranges, made);
    if (strcmp(verb, "rangeexcl") == 0) MPI_Group_range_excl(old, l.n / 3, ranges, made);
  }
  if (strcmp(verb, "union") == 0) MPI_Group_union(old, groups[next()], made);
  if (strcmp(verb, "intersection") == 0) MPI_Group_intersection(old, groups[next()], made);
  if (strcmp(verb, "difference") == 0) MPI_Group_difference(old, groups[next()], made);
  int own;
  MPI_Group_rank(*made, &own);
  say_rank(own);
  say_translation(*made, groups[0]);
}

static void relate(const char *verb) {
  (void)verb;
  MPI_Group a = groups[next()], b = groups[next()];
  int result;
  MPI_Group_compare(a, b, &result);
  say(result == MPI_IDENT ? 0 : result == MPI_SIMILAR ? 1 : 2);
  say_translation(a, b);
}

// Topologies. Each verb makes a communicator, says all that can be asked of it, and frees it.

static void create_dims(const char *verb) {
  (void)verb;
  int nodes = next();
  list dims = next_list();
  MPI_Dims_create(nodes, dims.n, dims.at);
  say_all(dims.n, dims.at);
}

static void say_exchange(MPI_Comm comm, int sources) {
  int sent[MOST], got[MOST];
  for (int i = 0; i < MOST; i++) sent[i] = 1000 * rank + i, got[i] = -1;
  MPI_Neighbor_allgather(sent, 1, MPI_INT, got, 1, MPI_INT, comm);
  say_all(sources, got);
  MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, comm);
  say_all(sources, got);
}

static void say_grid(MPI_Comm comm, int distance) {
  int n, size, dims[MOST], periods[MOST], coords[MOST], source, dest;
  MPI_Group group;
  MPI_Comm_group(comm, &group);
  say_translation(group, groups[0]);
  MPI_Group_free(&group);
  MPI_Cartdim_get(comm, &n);
  MPI_Cart_get(comm, n, dims, periods, coords);
  for (int d = 0; d < n; d++) {
    MPI_Cart_shift(comm, d, distance, &source, &dest);
    say(dims[d]), say(periods[d]), say(coords[d]), say_rank(source), say_rank(dest);
  }
  MPI_Comm_size(comm, &size);
  for (int r = 0; r < size && n > 0; r++) {
    MPI_Cart_coords(comm, r, n, coords);
    say_all(n, coords);
    for (int d = 0; d < n; d++) coords[d] += periods[d] * distance;
    MPI_Cart_rank(comm, coords, &dest);
    say(dest);
  }
}

static void cart(const char *verb) {
  (void)verb;
  list dims = next_list(), periods = next_list(), kept = next_list();
  int distance = next(), exchanges = next();
  MPI_Comm comm, sub;
  MPI_Cart_create(MPI_COMM_WORLD, dims.n, dims.at, periods.at, 0, &comm);
  if (comm == MPI_COMM_NULL) return;
  say_grid(comm, distance);
  if (exchanges) say_exchange(comm, 2 * dims.n);
  MPI_Cart_sub(comm, kept.at, &sub);
  say_grid(sub, distance);
  MPI_Comm_free(&sub);
  MPI_Comm_free(&comm);
}

static void graph(const char *verb) {
  (void)verb;
  list index = next_list(), edges = next_list(), a, b;
  MPI_Comm comm;
  MPI_Graph_create(MPI_COMM_WORLD, index.n, index.at, edges.at, 0, &comm);
  if (comm == MPI_COMM_NULL) return;
  MPI_Graphdims_get(comm, &a.n, &b.n);
  MPI_Graph_get(comm, a.n, b.n, a.at, b.at);
  say_all(a.n, a.at), say_all(b.n, b.at);
  for (int r = 0; r < index.n; r++) {
    MPI_Graph_neighbors_count(comm, r, &a.n);
    MPI_Graph_neighbors(comm, r, a.n, a.at);
    say(a.n), say_all(a.n, a.at);
  }
  MPI_Graph_neighbors_count(comm, rank, &a.n);
  say_exchange(comm, a.n);
  MPI_Comm_free(&comm);
}

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void say_edges(list *ranks, const int *weights, int sorted) {
  for (int i = 0; i < ranks->n; i++) ranks->at[i] = 1000 * ranks->at[i] + weights[i];
  if (sorted) qsort(ranks->at, ranks->n, sizeof(int), ascending);
  say(ranks->n), say_all(ranks->n, ranks->at);
}

// Only the adjacent constructor fixes the order of neighbours.
static void distributed(const char *verb) {
  int adjacent = *verb == 'a', weighted = next(), in_weights[MOST] = {0}, out_weights[MOST] = {0};
  list a = next_list(), b = next_list(), c = next_list(), d = next_list();
  int *last = weighted ? d.at : MPI_UNWEIGHTED;
  MPI_Comm comm;
  if (adjacent) {
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, a.n, a.at, weighted ? b.at : MPI_UNWEIGHTED, c.n,
                                   c.at, last, MPI_INFO_NULL, 0, &comm);
  } else {
    MPI_Dist_graph_create(MPI_COMM_WORLD, a.n, a.at, b.at, c.at, last, MPI_INFO_NULL, 0, &comm);
  }
  MPI_Dist_graph_neighbors_count(comm, &a.n, &c.n, &weighted);
  MPI_Dist_graph_neighbors(comm, a.n, a.at, in_weights, c.n, c.at, out_weights);
  say(weighted), say_edges(&a, in_weights, !adjacent), say_edges(&c, out_weights, !adjacent);
  if (adjacent) say_exchange(comm, a.n);
  MPI_Comm_free(&comm);
}

// Files. One is open at a time.

static MPI_File file;

static void open_file(const char *verb) {
  (void)verb;
  char name[32];
  snprintf(name, sizeof name, "file.%d", next());
  MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_Offset size;
  MPI_File_get_size(file, &size);
  say(size);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void close_file(const char *verb) {
  (void)verb;
  MPI_File_close(&file);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void view(const char *verb) {
  (void)verb;
  int displacement = next(), etype = next(), filetype = next();
  MPI_File_set_view(file, displacement, types[etype], types[filetype], "native", MPI_INFO_NULL);
}

static void say_position(void) {
  MPI_Offset position, byte;
  MPI_File_get_position(file, &position);
  MPI_File_get_byte_offset(file, position, &byte);
  say(position), say(byte);
}

static void seek(const char *verb) {
  (void)verb;
  int offset = next();
  MPI_File_seek(file, offset, next() ? MPI_SEEK_CUR : MPI_SEEK_SET);
  say_position();
}

// The form's bits: 1 for collective, 2 for an explicit offset.
static void transfer(const char *verb) {
  int form = next(), at = next(), count = next();
  MPI_Datatype type = types[next()];
  int bytes = next(), writes = *verb == 'w';
  MPI_Status status;
  fill(memory, bytes, next());
  if (form == 0)
    (writes ? MPI_File_write(file, memory, count, type, &status)
            : MPI_File_read(file, memory, count, type, &status));
  if (form == 1)
    (writes ? MPI_File_write_all(file, memory, count, type, &status)
            : MPI_File_read_all(file, memory, count, type, &status));
  if (form == 2)
    (writes ? MPI_File_write_at(file, at, memory, count, type, &status)
            : MPI_File_read_at(file, at, memory, count, type, &status));
  if (form == 3)
    (writes ? MPI_File_write_at_all(file, at, memory, count, type, &status)
            : MPI_File_read_at_all(file, at, memory, count, type, &status));
  if (count > 0) MPI_Get_count(&status, type, &count);
  say(count), say_digest(memory, bytes), say_position();
}

static void forget(const char *verb) {
  (void)verb;
  while (type_count > PREDEFINED) MPI_Type_free(&types[--type_count]);
  while (group_count > 1) {
    if (groups[--group_count] != MPI_GROUP_EMPTY) MPI_Group_free(&groups[group_count]);
  }
  say(next());
}

static const struct {
  const char *verbs;
  void (*play)(const char *verb);
} VERBS[] = {
    {" scenario ", forget},
    {" dup contiguous resized vector hvector indexed hindexed struct ", make_type},
    {" pack unpack ", pack},
    {" incl excl rangeincl rangeexcl union intersection difference ", make_group},
    {" relate ", relate},
    {" dims ", create_dims},
    {" cart ", cart},
    {" graph ", graph},
    {" adjacent distributed ", distributed},
    {" open ", open_file},
    {" close ", close_file},
    {" view ", view},
    {" seek ", seek},
    {" write read ", transfer},
};

static FILE *open_own(const char *stem, const char *mode) {
  char name[32];
  snprintf(name, sizeof name, "%s.%d", stem, rank);
  FILE *opened = fopen(name, mode);
  if (opened == NULL) perror(name), MPI_Abort(MPI_COMM_WORLD, 2);
  return opened;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_group(MPI_COMM_WORLD, &groups[0]);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  if (argc != 2 || chdir(argv[1]) != 0) MPI_Abort(MPI_COMM_WORLD, 2);
  script = open_own("script", "r");
  answers = open_own("answers", "w");
  char verb[16], word[20];
  while (fscanf(script, "%15s", verb) == 1) {
    snprintf(word, sizeof word, " %s ", verb);
    for (size_t i = 0; i < sizeof VERBS / sizeof VERBS[0]; i++) {
      if (strstr(VERBS[i].verbs, word) != NULL) VERBS[i].play(verb);
    }
    fputc('\n', answers);
    fflush(answers);
  }
  MPI_Finalize();
  return 0;
}
