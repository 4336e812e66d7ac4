/*
 * Stands in front of the real OpenCL loader, and gives its device the faults that OpenClFaults.java
 * looks for. Every call that is not defined here goes straight to the loader.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define UNLUCKY_BYTES 13

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *actual) {
  if (name == CL_DEVICE_PCI_BUS_INFO_KHR) {
    cl_device_pci_bus_info_khr place = {
        .pci_domain = 1, .pci_bus = 0x3b, .pci_device = 2, .pci_function = 3};
    if (value != NULL) memcpy(value, &place, sizeof place);
    if (actual != NULL) *actual = sizeof place;
    return CL_SUCCESS;
  }
  cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, actual);
  if (value != NULL && name == CL_DEVICE_DOUBLE_FP_CONFIG) *(cl_device_fp_config *)value = 0;
  if (value != NULL && name == CL_DEVICE_SINGLE_FP_CONFIG)
    *(cl_device_fp_config *)value &= ~CL_FP_DENORM;
  return status;
}

/* The memory of an unlucky buffer runs out only at its first use. */
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t at,
                            size_t bytes, const void *from, cl_uint waits,
                            const cl_event *wait_list, cl_event *event) {
  size_t size = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
  if (size == UNLUCKY_BYTES) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, at, bytes, from, waits, wait_list,
                                    event);
}

/* An unlucky copy is accepted, and fails later with no effect on other commands. */
cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_at,
                           size_t to_at, size_t bytes, cl_uint waits, const cl_event *wait_list,
                           cl_event *event) {
  if (bytes != UNLUCKY_BYTES) {
    return REAL(clEnqueueCopyBuffer)(queue, from, to, from_at, to_at, bytes, waits, wait_list,
                                     event);
  }
  cl_context context;
  clGetMemObjectInfo(from, CL_MEM_CONTEXT, sizeof context, &context, NULL);
  *event = clCreateUserEvent(context, NULL);
  return clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
}

/* The first program does not compile. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *status) {
  static int programs;
  const char *broken = "#error the compiler's own words\n";
  return REAL(clCreateProgramWithSource)(context, count, programs++ == 0 ? &broken : texts, lengths,
                                         status);
}
