NAME := hcoll
include ../../../../native/library.mk
