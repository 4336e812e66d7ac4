NAME := core
# hwloc is opened at run time. Only its headers are used here, so the linker drops it.
PACKAGES := hwloc
LDLIBS := -ldl -pthread -pthread
include ../../../../native/library.mk
