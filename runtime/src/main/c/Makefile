NAME := pmix
PACKAGES := pmix
include ../../../../native/library.mk
