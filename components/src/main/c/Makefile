NAME := core
include ../../../../native/library.mk
