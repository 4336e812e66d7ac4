NAME := gpu
# Every GPU library is opened at run time, and declared here by hand.
LDLIBS := -ldl
include ../../../../native/library.mk
include ptx.mk
