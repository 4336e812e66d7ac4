# shellcheck shell=bash
# Packs a Java runtime, Open MPI 4's launcher and their libraries for a node that has only libc.

# The kinds of Open MPI's plug-ins that mpirun needs on one host.
LAUNCHER_PLUGINS=(errmgr ess_hnp filem grpcomm iof odls_default oob plm_isolated pmix_ext pmix_pmix
  pstat reachable_weighted regx rmaps rml routed rtc schizo_ompi schizo_orte shmem state)

# The node's own C library must serve, since the GPU's driver is linked against it.
OF_LIBC='/(ld-linux[^/]*|lib(c|m|dl|rt|pthread|util|resolv))\.so'

ompi_path() { ompi_info --path "$1" --parsable | sed -n "s/^path:$1://p"; }

# pack_libraries ROOT: copies to ROOT/lib all that the programs and libraries under ROOT link.
pack_libraries() {
  local root=$1 library
  while read -r library; do
    [[ $library == "$root"/* || -e $root/lib/${library##*/} ]] || cp -L "$library" "$root/lib"
  done < <(find "$root" -type f \( -name '*.so*' -o -perm -u+x \) -exec ldd {} \; 2>/dev/null |
    awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | grep -vE "$OF_LIBC" | sort -u)
}

pack_launcher() {
  local root=$1 kind plugins
  mpirun --version | grep -q ' 4\.' ||
    die "the bundle takes Open MPI 4's launcher, but PATH has $(mpirun --version | head -n 1)"
  plugins=$(ompi_path pkglibdir)
  mkdir -p "$root"/{bin,etc,share,lib/{openmpi,pmix}}
  cp -L "$(command -v mpirun)" "$root/bin/orterun"
  cp -rL "$(ompi_path pkgdatadir)" "$root/share/openmpi"
  for kind in "${LAUNCHER_PLUGINS[@]}"; do
    find "$plugins" -name "mca_$kind*.so" -exec cp -L {} "$root/lib/openmpi" \;
  done
  find "$(pkg-config --variable=libdir pmix)/" -maxdepth 2 -name 'pmix_mca_*.so' \
    -exec cp -L {} "$root/lib/pmix" \;
  cat >"$root/bin/mpirun" <<'LAUNCHER'
#!/bin/sh
# Open MPI's launcher for one host, kept apart from any other installation of it.
root=${0%/*}/..
export OPAL_PREFIX="$root" OPAL_PKGDATADIR="$root/share/openmpi" OPAL_SYSCONFDIR="$root/etc"
export OMPI_MCA_mca_base_component_path="$root/lib/openmpi" OMPI_MCA_plm=isolated
export PMIX_MCA_mca_base_component_path="$root/lib/pmix" HWLOC_PLUGINS_PATH="$root/etc"
exec "$root/bin/orterun" "$@"
LAUNCHER
  chmod +x "$root/bin/mpirun"
}

# pack_runtime ROOT JAR: fills ROOT/{bin,java,lib} with all that running the jar under mpirun takes.
pack_runtime() {
  local root=$1 natives=$1/natives
  pack_launcher "$root"
  jlink --add-modules java.base --strip-java-debug-attributes --no-header-files --no-man-pages \
    --output "$root/java"
  # Sharing the JDK's classes takes a third off each rank's start.
  "$root/java/bin/java" -Xshare:dump >/dev/null
  mkdir "$natives"
  (cd "$natives" && jar xf "$2" tutti/native)
  mkdir "$root"/lib/{ucx,spare}
  find "$(pkg-config --variable=libdir ucx)/" -maxdepth 2 -name libuct_cma.so.0 \
    -exec cp -L {} "$root/lib/ucx" \;
  pack_libraries "$root"
  rm -r "$natives"
  # For a node without a C++ library. One that has it may need its own, newer one for NCCL.
  find "$root/lib" -maxdepth 1 \( -name 'libstdc++.*' -o -name 'libgcc_s.*' \) \
    -exec mv {} "$root/lib/spare" \;
}
