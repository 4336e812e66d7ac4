# Builds the mocks of the GPU libraries, each vendor's into a folder for LD_LIBRARY_PATH.
ROOT := ../../../../..
OUT := $(ROOT)/tests/target/mocks
PRODUCT := $(ROOT)/coll-gpu/src/main
KERNELS := $(PRODUCT)/resources/tutti/internal/gpu/backend
HEADERS := $(wildcard *.h) $(PRODUCT)/c/cuda_api.h Makefile
FLAGS := -std=gnu11 -D_GNU_SOURCE -O1 -Wall -Wextra -Werror -fPIC -fvisibility=hidden \
  -ffp-contract=off -fno-strict-aliasing -pthread -I$(PRODUCT)/c -I$(KERNELS)
DRIVER := driver.c memory.c streams.c modules.c program.c $(OUT)/host_kernels.o

.PHONY: cuda hip
cuda: $(OUT)/cuda/libcuda.so.1
hip: $(OUT)/hip/libamdhip64.so.7

# $(call driver,flags,name): the run-time compiler is the same library under that name.
define driver
	mkdir -p $(@D)
	$(CC) $(FLAGS) $(1) -shared -Wl,-z,defs,-Bsymbolic,-soname,$(@F) -o $@ $(DRIVER)
	ln -sf $(@F) $(@D)/$(2)
endef

$(OUT)/cuda/libcuda.so.1: $(DRIVER) $(HEADERS)
	$(call driver,,libnvrtc.so.13)

$(OUT)/hip/libamdhip64.so.7: $(DRIVER) $(HEADERS)
	$(call driver,-DHIP,libhiprtc.so.7)

$(OUT)/host_kernels.o: host_kernels.c $(KERNELS)/kernels.c $(HEADERS)
	mkdir -p $(@D)
	$(CC) $(FLAGS) -c -o $@ $<
