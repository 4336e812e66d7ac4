# Builds the C core with its tests, under one set of sanitizers. SanitizersTest runs this. By hand:
#
#   make SANITIZE=thread && ../../../target/sanitized/thread/tests threads [seed]

SANITIZE ?= address,undefined
CORE ?= ../../main/c
BUILD ?= ../../../target/sanitized/$(SANITIZE)
COMPONENTS := ../../../../components

SOURCES := $(filter-out jni.c,$(notdir $(wildcard $(CORE)/*.c)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/core/%.o) $(patsubst %.c,$(BUILD)/%.o,$(wildcard *.c))

# The kernels and the packer have no threads. The packer needs the JNI header that Maven has written.
ifneq ($(SANITIZE),thread)
JDK ?= $(dir $(realpath $(shell command -v javac)))..
OBJECTS += $(BUILD)/kernels.o $(BUILD)/pack.o $(BUILD)/arrays.o $(BUILD)/copy.o \
  $(BUILD)/callback.o $(patsubst %.c,$(BUILD)/%.o,$(wildcard components/*.c))
INCLUDES := -DWITH_COMPONENTS -I$(COMPONENTS)/src/main/c -I$(COMPONENTS)/target/native/include \
  -isystem $(JDK)/include -isystem $(JDK)/include/linux
vpath kernels.c $(COMPONENTS)/src/main/c
vpath pack.c $(COMPONENTS)/src/main/c
vpath arrays.c $(COMPONENTS)/src/main/c
vpath copy.c $(COMPONENTS)/src/main/c
vpath callback.c $(COMPONENTS)/src/main/c
endif

WARNINGS ?= -Wall -Wextra
FLAGS := -std=gnu11 -D_GNU_SOURCE -O1 -g1 -pthread -ffp-contract=off -fno-omit-frame-pointer \
  -fsanitize=$(SANITIZE) -fno-sanitize-recover=all
COMPILE = mkdir -p $(@D) && $(CC) $(FLAGS) $(WARNINGS) -MMD -MP \
  -I. -I$(CORE) -I$(COMPONENTS)/src/main/c/include $(INCLUDES) -c -o $@ $<

$(BUILD)/tests: $(OBJECTS)
	$(CC) $(FLAGS) -o $@ $^

$(BUILD)/core/%.o: $(CORE)/%.c Makefile
	$(COMPILE)

$(BUILD)/%.o: %.c Makefile
	$(COMPILE)

# An empty program, which shows whether this machine can run the sanitizers at all.
probe:
	mkdir -p $(BUILD)
	echo 'int main(void) { return 0; }' | $(CC) $(FLAGS) -x c -o $(BUILD)/probe -

.PHONY: probe
-include $(OBJECTS:.o=.d)
