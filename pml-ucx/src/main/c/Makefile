NAME := ucx
PACKAGES := ucx
include ../../../../native/library.mk
