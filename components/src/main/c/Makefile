NAME := core
LDLIBS := -ldl
include ../../../../native/library.mk
