// Atomics in global memory, whose results do not depend on the order of the work-items.
#include "generator.h"

namespace runnel::random_kernels {

Text Generator::atomic_object(const Text &address, Type type, const char *space) {
  return format("(volatile {} atomic_{} *){}", space, type.name(), address);
}

/// `operation` has its name of OpenCL C 1.2.
Text Generator::atomic_update(const Text &operation, const Place &cell, const Text &operand, const char *space) {
  const Text address = "&" + cell.text;
  if (!test_.modern || random_.chance(25))
    return format("{}_{}({}, {})", cell.type.bits == 64 ? "atom" : "atomic", operation, address, operand);
  const Text name = operation == "xchg" ? "atomic_exchange" : "atomic_fetch_" + operation;
  const Text object = atomic_object(address, cell.type, space);
  if (random_.chance(15)) return format("{}({}, {})", name, object, operand);
  return format("{}_explicit({}, {}, memory_order_{}, memory_scope_{})", name, object, operand,
                random_.pick({"relaxed", "relaxed", "acquire", "release", "acq_rel", "seq_cst"}),
                space == Text("local") ? "work_group" : "device");
}

Text Generator::atomic_cells(Type type, int64_t count) {
  Buffer &buffer = test_.buffers[add_buffer_argument("cells", type, count)];
  buffer.align_elements();
  return buffer.name;
}

Text Generator::global_atomic(const Scope &scope) {
  const Type type = random_.pick({uint_type, uint_type, uint_type, int_type, int_type, long_type, ulong_type});
  const int cells = random_.pick({1, 2, 7, 64});
  const Text name = atomic_cells(type, cells + 1);
  const Place cell{format("{}[{}]", name, index_below(scope, cells).text), type};
  const Text operand = value(type, scope.uniform(random_.chance(30)), 1);
  const int64_t kind = random_.below(10);
  if (kind < 1) return format("atom_{}(&{});\n", random_.pick({"inc", "dec"}), cell.text);
  if (kind < 5 || type != uint_type)
    return atomic_update(random_.pick({"add", "sub", "min", "max", "and", "or", "xor"}), cell, operand) + ";\n";
  const Text old = fresh_name("t"), added = fresh_name("t");
  if (kind == 7 && scope.runs < 10) {
    // Sums of small whole numbers are exact in any order.
    std::ranges::find(test_.buffers, name, &Buffer::name)->values = {0, 0};
    return format("for (uint {0} = 0, {1} = ({2}) & 3;;) {{\n"
                  "uint seen = atomic_cmpxchg(&{3}, {0}, as_uint(as_float({0}) + (float){1}));\n"
                  "if (seen == {0}) break;\n{0} = seen;\n}}\n",
                  old, added, operand, cell.text);
  }
  if (kind < 7 && scope.runs < 10) {
    if (test_.modern)
      return format("for (uint {0} = 0, {1} = {2}; !atomic_compare_exchange_{3}_explicit({4}, &{0}, {0} + {1}, "
                    "memory_order_acq_rel, memory_order_relaxed, memory_scope_device);) {{\n}}\n",
                    old, added, operand, random_.pick({"weak", "strong"}), atomic_object("&" + cell.text, type));
    return format("for (uint {0} = 0, {1} = {2};;) {{\nuint seen = atomic_cmpxchg(&{3}, {0}, {0} + {1});\n"
                  "if (seen == {0}) break;\n{0} = seen;\n}}\n",
                  old, added, operand, cell.text);
  }
  // The old values depend on the order, but the sum of (new^2 - old^2) does not, if they are those of some order.
  return format("{{\nuint {1} = {2};\nuint {0} = {3};\natomic_add(&{4}[{5}], (2u * {0} + {1}) * {1});\n}}\n", old,
                added, operand, atomic_update("add", cell, added), name, cells);
}

Text Generator::atomic_on_own_element(const Scope &scope) {
  const Type type = random_.pick({uint_type, int_type});
  const Place element = owned_element(type, scope);
  for (Buffer &buffer : test_.buffers)
    if (buffer.element == type && buffer.name.starts_with("out")) buffer.align_elements();
  const Text old = fresh_name("t");
  const Text update = atomic_update(random_.pick({"add", "xchg", "min", "max", "xor"}), element, value(type, scope, 1));
  return format("{{\n{} {} = {};\n{}}}\n", type.name(), old, update, combine_into(place(scope), {old, type}));
}

Text Generator::fence(const Scope &) {
  const char *flags = random_.pick({"CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE"});
  if (!test_.modern) return format("{}mem_fence({});\n", random_.pick({"", "read_", "write_"}), flags);
  return format("atomic_work_item_fence({}, memory_order_{}, memory_scope_{});\n", flags,
                random_.pick({"acquire", "release", "acq_rel", "seq_cst"}), random_.pick({"work_group", "device"}));
}

/// Whoever sees another work-item's flag must see the message that came before it. The store beside the message invites
/// the compiler to join the two across the flag.
Text Generator::publish(const Scope &scope) {
  if (!test_.modern || scope.runs > 1) return "";
  const Index own = named("item", item_number(index_type())), count = constant(own.high + 1, own.type);
  const Index other = named("peer", (own + constant(random_.pick<Wide>({1, 7, 64, own.high / 2}))) % count);
  const Text messages = atomic_cells(uint_type, 2 * count.low), flags = atomic_cells(uint_type, count.low);
  test_.buffers.back().values = {0, 0};
  const auto flag = [&](const Index &at) { return atomic_object(format("&{}[{}]", flags, at.text), uint_type); };
  const bool fenced = random_.chance(40);
  const auto order = [&](const char *name) {
    return format("memory_order_{}, memory_scope_device", fenced ? "relaxed" : name);
  };
  const auto ordering_fence = [&](const char *name) {
    return fenced
               ? format("atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_{}, memory_scope_device);\n", name)
               : "";
  };
  const Text sends = format("{0}[2 * {1}] = {1};\n{2}atomic_store_explicit({3}, 1u, {4});\n{0}[2 * {1} + 1] = 1u;\n",
                            messages, own.text, ordering_fence("release"), flag(own), order("release"));
  return format("{}if (atomic_load_explicit({}, {})) {{\n{}{} += {}[2 * {}] != {};\n}}\n", sends, flag(other),
                order("acquire"), ordering_fence("acquire"), variable_of(uint_type, false).name, messages, other.text,
                other.text);
}

/// A plain update under a spin lock.
Text Generator::locked_update(const Scope &scope) {
  if (!test_.modern || test_.portable || scope.runs > 1 || uses_collectives_) return "";
  uses_locks_ = true;
  const int cells = random_.pick({1, 7, 64});
  const Text sums = atomic_cells(uint_type, cells), locks = atomic_cells(uint_type, cells);
  test_.buffers.back().values = {0, 0};
  const Text at = index_below(scope, cells).text, lock = atomic_object(format("&{}[{}]", locks, at), uint_type);
  return format(
      "for (int {0} = 0; !{0};) {{\n"
      "if (!atomic_exchange_explicit({1}, 1u, memory_order_acquire, memory_scope_device)) {{\n{2}[{3}] += {4};\n"
      "atomic_store_explicit({1}, 0u, memory_order_release, memory_scope_device);\n{0} = 1;\n}}\n}}\n",
      fresh_name("done"), lock, sums, at, value(uint_type, scope, 1));
}

/// Each sub-group adds up its values, and one member adds that to a total, which is the same for any size of sub-group.
Text Generator::sub_group_total(const Scope &scope) {
  if (!test_.modern || test_.portable || uses_locks_) return "";
  uses_collectives_ = true;
  const Text own = fresh_name("t"), sum = fresh_name("t"), total = atomic_cells(uint_type, 1);
  const bool all_present = scope.converged && random_.chance(70);
  const char *family = all_present ? "sub_group" : "sub_group_non_uniform";
  const Text start = format("{{\nuint {} = {};\n", own, value(uint_type, scope, 1));
  if (all_present && random_.chance(30))
    return format("{}atomic_add({}, sub_group_shuffle({}, get_sub_group_size() - 1 - get_sub_group_local_id()));\n}}\n",
                  start, total, own);
  if (random_.chance(30))
    return format("{0}uint {1} = {2}_scan_inclusive_add({3}) - {2}_scan_exclusive_add({3});\n{4}}}\n", start, sum,
                  family, own, combine_into(place(scope), {sum, uint_type}));
  const char *operation = random_.pick({"add", "add", "min", "max"});
  return format("{0}uint {1} = {2}_reduce_{3}({4});\nif ({5}) atomic_{3}({6}, {1});\n}}\n", start, sum, family,
                operation, own, all_present ? "get_sub_group_local_id() == 0" : "sub_group_elect()", total);
}

} // namespace runnel::random_kernels
