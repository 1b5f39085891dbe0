#include "api/enqueue.h"
#include "api/info.h"
#include "api/memory_rules.h"

cl_int clRetainMemObject(cl_mem memory) { return retain<Memory>(__func__, memory); }

cl_int clReleaseMemObject(cl_mem memory) { return release<Memory>(__func__, memory); }

cl_int clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *notify)(cl_mem, void *), void *user_data) {
  return guard(__func__, [&] {
    auto &m = lookup<Memory>(memory);
    require(notify, CL_INVALID_VALUE, "the callback is null");
    m.destructor_callbacks().add(notify, user_data);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint wait_count,
                               const cl_event *waits, cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    auto &m = lookup<Memory>(memory, q.context());
    const WaitList list = wait_list(q, wait_count, waits);
    const std::optional<Mapping> mapping = m.take_mapping(pointer);
    require(mapping.has_value(), CL_INVALID_VALUE, "{} is not a mapping of this memory object", pointer);
    submit(q, CL_COMMAND_UNMAP_MEM_OBJECT, Handover::unmap(m, *mapping), list, event);
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *memories,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event) {
  return guard(__func__, [&] {
    auto &q = lookup<Queue>(queue);
    require(count && memories, CL_INVALID_VALUE, "the list of memory objects is empty");
    Handover migration = checked_migration(flags);
    for (cl_mem memory : std::span(memories, count)) {
      auto &m = lookup<Memory>(memory, q.context());
      migration.spans.push_back({Place::in(m, 0), m.size()});
    }
    submit(q, CL_COMMAND_MIGRATE_MEM_OBJECTS, std::move(migration), wait_list(q, wait_count, waits), event);
  });
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t size, void *value, size_t *size_ret) {
  return guard(__func__, [&] {
    const auto &m = lookup<Memory>(memory);
    void *host_ptr = m.flags() & CL_MEM_USE_HOST_PTR ? m.data() : nullptr;
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_MEM_TYPE: return reply.value<cl_mem_object_type>(m.type());
    case CL_MEM_FLAGS: return reply.value<cl_mem_flags>(m.flags());
    case CL_MEM_SIZE: return reply.value<size_t>(m.size());
    case CL_MEM_HOST_PTR: return reply.value<void *>(host_ptr);
    case CL_MEM_MAP_COUNT: return reply.value<cl_uint>(m.mapping_count());
    case CL_MEM_REFERENCE_COUNT: return reply.value<cl_uint>(m.user_references());
    case CL_MEM_CONTEXT: return reply.value<cl_context>(&m.context());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return reply.value<cl_mem>(m.parent());
    case CL_MEM_OFFSET: return reply.value<size_t>(m.offset());
    case CL_MEM_USES_SVM_POINTER: return reply.value<cl_bool>(m.context().svm().find(host_ptr).has_value());
    case CL_MEM_PROPERTIES: return reply.list<cl_mem_properties>(m.properties());
    default: unknown_query(name);
    }
  });
}
