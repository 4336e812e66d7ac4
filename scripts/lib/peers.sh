# shellcheck shell=bash
# Installs MPI libraries from conda-forge for scripts/compare, outside the checkout.

PEERS=${XDG_CACHE_HOME:-$HOME/.cache}/tutti

# install_library NAME PACKAGE...: makes sure of $PEERS/NAME, or says why not and fails.
install_library() {
  local tool prefix=$PEERS/$1
  [[ $(cat "$prefix/.packages" 2>/dev/null) != "${*:2}" ]] || return 0
  for tool in micromamba mamba conda ''; do
    on_path "$tool" && break
  done
  if [[ -z $tool ]]; then
    say "Installing ${*:2} needs micromamba, mamba or conda on PATH. Miniforge, conda-forge's" \
      "installer, has the last two; micromamba is one file, from the mamba project's releases."
    return 1
  fi
  say "Installing ${*:2} from conda-forge into $prefix"
  rm -rf "$prefix"
  "$tool" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "${@:2}" >&2 && echo "${*:2}" >"$prefix/.packages"
}

# tool_of LIBRARY PROGRAM: prints the command for one of a library's programs.
tool_of() { if [[ $1 == system ]]; then echo "$2"; else echo "$PEERS/$1/bin/$2"; fi; }

# compile_with LIBRARY ARGUMENT...: every library gets the same compiler, the system's.
compile_with() {
  local link=()
  [[ $1 == system ]] || link=("-Wl,-rpath,$PEERS/$1/lib")
  OMPI_CC=${CC:-cc} MPICH_CC=${CC:-cc} "$(tool_of "$1" mpicc)" -O2 "${link[@]}" "${@:2}"
}
