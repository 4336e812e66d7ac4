# Where nvcc exists, compiles the kernels into the jar, so that it needs only the driver.
# NVCC names another compiler, or none if it is empty.
NVCC ?= $(firstword $(shell command -v nvcc) \
  $(wildcard $(addsuffix /bin/nvcc,$(CUDA_HOME) $(CUDA_PATH) /usr/local/cuda)))
KERNELS := ../resources/tutti/internal/gpu/backend/kernels.c
PTX := $(TARGET)/classes/tutti/native/ptx

.DEFAULT_GOAL := all
.PHONY: all
all: $(LIBRARY) $(if $(NVCC),$(PTX)/tutti_move_runs.ptx)

# A driver compiles PTX for any later device, so the oldest architecture serves them all.
OLDEST = $(shell $(NVCC) --list-gpu-arch | sort -t_ -k2n | head -1)

# A toolkit that does not work here, as with too new a gcc, must not stop a build for CPUs. Each
# kernel gets a file of its own, with the header that comes before the first, for a short JIT.
$(PTX)/tutti_move_runs.ptx: $(KERNELS) ptx.mk
	rm -rf $(PTX)
	mkdir -p $(PTX) $(TARGET)/native
	if $(NVCC) -x cu -ptx -arch=$(OLDEST) --fmad=false -o $(TARGET)/native/kernels.ptx $<; then \
	  awk -F '[ (]' '/^\.visible \.entry / { close(file); file = "$(PTX)/" $$3 ".ptx"; \
	                                         printf "%s", header > file } \
	                 file { print > file; next } { header = header $$0 "\n" }' \
	    $(TARGET)/native/kernels.ptx; \
	else \
	  echo "$(NVCC) failed, so this mpi.jar needs NVRTC to reduce on CUDA devices" >&2; \
	fi
