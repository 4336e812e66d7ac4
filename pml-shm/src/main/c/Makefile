NAME := shm
include ../../../../native/library.mk
