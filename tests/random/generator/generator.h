#pragma once

#include "index.h"
#include "random.h"
#include "test_case.h"

#include <fmt/core.h>

#include <map>

// What keeps a generated kernel well defined:
// - Expressions have no side effects, and every index carries its bounds (index.h).
// - A portable kernel has no signed overflow, division by zero, conversion out of range or uninitialised value.
//   The others rely on the values that Runnel gives to those (oracle/arithmetic.cpp).
// - A work-item writes only elements that it owns, or uses atomics that commute, or stores what all others store.
// - Barriers stand only in converged scopes, which a whole group enters and leaves together.
// - Floating-point operations are correctly rounded, and neither a NaN's bits nor a zero's sign is ever observed.

namespace runnel::random_kernels {

/// An object, so that a call with a std::string does not find std::format too.
inline constexpr struct {
  template <class... Values> std::string operator()(fmt::format_string<Values...> text, Values &&...values) const {
    return fmt::format(text, std::forward<Values>(values)...);
  }
} format;
using Text = std::string;

/// An lvalue.
struct Place {
  Text text;
  Type type;
};

struct Variable {
  Text name;
  Type type;
  bool uniform;
};

/// A private array of scalars, structs or unions.
struct Aggregate {
  struct Member {
    /// With its dot; empty in an array of scalars.
    Text name;
    Type type;
    /// Zero for a member that is no array.
    int count;
  };
  Text name, type_name;
  int count;
  std::vector<Member> members;
};

/// A buffer in which each work-item has a few elements of its own.
struct OwnedBuffer {
  /// Arguments that may be bound to the same memory.
  std::vector<Text> names;
  Type type;
  Index owner;
  int slots;
  bool slots_adjacent;
};

/// Memory that a group shares. It has one element for each work-item, or `cells` elements if that is not zero.
struct Tile {
  Text name;
  Type type;
  int cells = 0;
};

struct Jump {
  Text statement;
  /// Whether barriers may lie between here and the target, so that only a whole group may jump.
  bool needs_convergence;
};

struct Counter {
  Index index;
  bool uniform;
};

/// What may be used at one point of the kernel.
struct Scope {
  bool converged = false;
  /// No barrier follows, so it no longer matters whether "uniform" variables are.
  bool after_last_barrier = false;
  /// Expressions must have one value throughout the group.
  bool uniform_only = false;
  /// The most times that one work-item gets here.
  int64_t runs = 1;
  int depth = 0;
  std::vector<Counter> counters;
  std::vector<Jump> jumps;
  /// Tiles that nobody writes at present.
  std::vector<Tile> readable_tiles;
  /// Tiles that everybody only adds to, atomically, at present.
  std::vector<Tile> tallies;

  Scope uniform(bool wanted = true) const {
    Scope result = *this;
    result.uniform_only |= wanted;
    return result;
  }
  Scope nested(bool stays_converged, int64_t trips = 1) const {
    Scope result = *this;
    result.converged &= stays_converged;
    result.runs *= trips;
    ++result.depth;
    return result;
  }
};

/// The private objects of the kernel or of a helper. Each is declared at the top when it is first wanted.
struct Function {
  Text declarations;
  std::vector<Variable> variables;
  std::vector<Aggregate> aggregates;
  /// Always point at a private object, or at an owned element.
  std::vector<Variable> pointers;
  /// Null, or point into an input.
  std::vector<Variable> input_pointers;
};

class Generator {
public:
  explicit Generator(uint64_t seed) : random_(seed), is_tall_(seed % 32 == 0) {}
  TestCase run();

private:
  // kernel.cpp
  void choose_types();
  Text kernel_body();
  Text fold_private_objects(const Text &digest);
  Text call_helper(const Scope &scope);
  Text fresh_name(const char *prefix) { return format("{}{}", prefix, names_++); }
  Text cuttable(const Text &full, const Text &simpler = "") { return mark_passage(passages_++, full, simpler); }
  void add_argument(const Argument &argument, const Text &type_text);
  size_t add_buffer(const Text &name, Type element, size_t count);
  size_t add_buffer_argument(const char *prefix, Type element, size_t count);
  Text add_kernel_value(const char *prefix, const Text &type_text, const Text &value);
  Index named(const char *prefix, const Index &index);
  Index scalar_argument(Type type, int64_t low, int64_t high);
  Index known_at_launch(int64_t value);
  Index known_at_launch(Wide value, Type type);
  Text special_argument(Type type);

  // geometry.cpp
  void choose_launches();
  Launch random_launch();
  Launch launch_of_lone_items();
  Launch launch_of_columns();
  Launch flat_launch();
  Launch tall_launch();
  Launch::Sizes random_group();
  template <class Measure> Index over_launches(const Text &text, Measure measure) const;
  Index remembered(const char *prefix, const Index &index);
  Index global_id(unsigned dimension);
  Index position(unsigned dimension, Type type);
  Index global_size(unsigned dimension);
  Index local_id(unsigned dimension);
  Index local_size(unsigned dimension);
  Index group_id(unsigned dimension);
  Index item_number(Type type);
  Index item_count(Type type);
  Index local_number(Type type);
  Index local_count(Type type);
  Index group_number(Type type);
  unsigned any_dimension() { return random_.chance(55) ? 0 : random_.below(test_.dimensions); }
  Type index_type() { return random_.chance(75) ? usual_index_type_ : random_.pick({int_type, uint_type, ulong_type}); }

  // indices.cpp
  Index index(const Scope &scope, int depth = 2);
  Index index_leaf(const Scope &scope);
  Index uniform_index_leaf();
  Index row_or_column();
  Index index_operation(const Scope &scope, int depth);
  Index wrapping_index(const Index &operand);
  Index key(const Scope &scope, Type type, Wide base);
  Index key_less_base(const Scope &scope);
  Index fit(const Index &index, int64_t count);
  Index index_below(const Scope &scope, int64_t count);
  Index typical_value(const Index &index);

  // expressions.cpp
  Text value(Type type, const Scope &scope, int depth = 2);
  Text leaf(Type type, const Scope &scope);
  Text literal(Type type);
  Text convert(const Place &from, Type type);
  Text real_to_integer(Type type, const Scope &scope, int depth);
  Text integer_operation(Type type, const Scope &scope, int depth);
  Text real_operation(Type type, const Scope &scope, int depth);
  Text vector_operation(Type type, const Scope &scope, int depth);
  Text condition(const Scope &scope, int depth = 1);
  Text comparison(const Scope &scope);
  Text swizzle(int from_lanes, int lanes, bool distinct);
  /// Whether to write something that only Runnel defines.
  bool dares(int percent) { return !test_.portable && random_.chance(percent); }
  Type any_type() { return random_.pick(types_); }

  // overflow.cpp
  Index multiplier(Type type);
  Text overflowed(Type type, const Text &operand);
  Text overflow_idiom(Type type, const Scope &scope, int depth);
  Text overflowing_loop(const Scope &scope);
  Index round_trip(const Index &operand);
  Index hashed(const Index &operand);

  // private_memory.cpp
  Variable variable(bool uniform);
  Variable variable_of(Type type, bool uniform);
  Variable new_variable(Type type, bool uniform);
  Aggregate aggregate();
  Aggregate new_aggregate(Aggregate shape);
  Aggregate array_of(Type type);
  Aggregate packets();
  Place member(const Scope &scope);
  Place component(const Place &vector, const Scope &scope);
  Place place(const Scope &scope);
  Variable pointer();
  Text address(Type type, const Scope &scope);
  Text combine_into(const Place &target, const Place &operand);
  Text assign(const Scope &scope);
  Text assign_uniform(const Scope &scope);
  Text walk_array(const Scope &scope);
  Text oversized_array(const Scope &scope);
  Text use_private_memory(const Scope &scope);
  Text move_pointer(const Scope &scope);
  Text copy_struct(const Scope &scope);

  // global_memory.cpp
  size_t input(Type element, int64_t count);
  Text input_address(Type element, Index at, int elements = 1);
  Text load(Type type, const Scope &scope);
  Text keyed_load(Type type, const Scope &scope);
  Text guarded_load(Type type, const Scope &scope);
  Text table_lookup(Type type, const Scope &scope);
  Index owner();
  OwnedBuffer owned_buffer(Type element);
  std::vector<Text> writable_names(Type element, size_t count);
  Place owned_element(Type element, const Scope &scope);
  Text store(const Scope &scope);
  Text displace(const Scope &scope);
  Text store_vector(const Scope &scope);
  Text store_bounded(const Scope &scope);
  Text store_uniformly(const Scope &scope);
  Text use_input_pointer(const Scope &scope);
  Text grid_stride_loop(const Scope &scope);
  Text pointer_walk(const Scope &scope);
  Text inner_product(const Scope &scope);
  Text matrix_product();
  Text row_sweep(const Scope &scope);

  // sequences.cpp
  /// An array of structs, or if it has a start, a run of a buffer.
  struct Records {
    std::vector<Text> names;
    Text start;
    int fields;
  };
  Records own_records(Type element, int64_t count, Text &declaration);
  Text field_of(const Records &records, const Text &index, int64_t field);
  Text accumulate(const Place &total, const Text &term);
  Text record_sweep(const Scope &scope);
  Text sort_array(const Scope &scope);
  Text column_walk(const Scope &scope);
  Text read_pixel(const Scope &scope);

  // atomics.cpp
  static Text atomic_object(const Text &address, Type type, const char *space = "global");
  Text atomic_update(const Text &operation, const Place &cell, const Text &operand, const char *space = "global");
  Text atomic_cells(Type type, int64_t count);
  Text global_atomic(const Scope &scope);
  Text atomic_on_own_element(const Scope &scope);
  Text fence(const Scope &scope);
  Text publish(const Scope &scope);
  Text locked_update(const Scope &scope);
  Text sub_group_total(const Scope &scope);

  // control_flow.cpp
  void choose_statement_kinds();
  Text statement(const Scope &scope);
  Text statements(const Scope &scope, int most = 3);
  Text branch(const Scope &scope);
  Text short_circuit(const Scope &scope);
  Text switch_statement(const Scope &scope);
  Text jump(const Scope &scope);
  Text counted_loop(const Scope &scope);
  Text open_loop(const Scope &scope);
  Text labelled_block(const Scope &scope);
  Text irreducible_loop(const Scope &scope);
  Scope loop_scope(const Scope &scope, bool converged, const Counter &counter, int64_t trips);
  int64_t affordable_trips(const Scope &scope, int64_t wanted) const;
  bool leans_uniform(const Scope &scope, int percent) {
    return random_.chance(deep_barriers_ && scope.converged ? 88 : percent);
  }
  bool may_nest(const Scope &scope) const { return scope.depth < 4 && statements_left_ > 0; }

  // groups.cpp
  Text barrier(const Scope &scope);
  Tile new_tile(Type type, int cells, bool may_be_global);
  Text tile_element(const Tile &tile, const Scope &scope);
  Text share(const Tile &tile, const Text &writes, const Scope &scope);
  Text exchange(const Scope &scope);
  Text use_local_slice(const Scope &scope);
  Text read_column(const Scope &scope);
  Text broadcast(const Scope &scope);
  Text reduce(const Scope &scope);
  Text tally(const Scope &scope);
  Text local_atomic(const Scope &scope);
  Text collective(const Scope &scope);

  // halos.cpp
  struct Picture {
    Text name;
    Type element;
    int64_t width, height;
  };
  Text inside_picture(const Text &at, int64_t extent);
  Text copy_pixel(const Picture &picture, const Place &cell, const Text &x, const Text &y);
  Text fill_with_halo(const Scope &scope);

  struct StatementKind {
    Text (Generator::*write)(const Scope &);
    int weight;
  };
  /// A name of the kernel's, which a helper that mentions it takes as a parameter.
  struct KernelName {
    Text name, type_text;
  };

  Random random_;
  TestCase test_;
  int names_ = 0, passages_ = 0, statements_left_ = 0;
  /// How deep the initialisers being written are nested; it ends their recursion.
  int initialisers_ = 0;
  bool uses_groups_ = false;
  /// Every group is of one work-item, as applications choose for a CPU.
  bool has_lone_items_ = false;
  /// Every group is one work-item wide, and there are many side by side.
  bool has_column_groups_ = false;
  /// Unless 0, the launches have one dimension, and the kernel divides its id into rows of this length.
  int64_t row_length_ = 0;
  /// The launches have many short rows, and the kernel begins with a matrix product. Such a case is slow to interpret.
  bool is_tall_;
  /// Never both. Collectives keep a sub-group in lock step, where OpenCL does not promise that a lock is ever released.
  bool uses_locks_ = false, uses_collectives_ = false;
  /// Control flow mostly stays converged, so that barriers end up deep inside it.
  bool deep_barriers_ = false;
  /// How often a value is one at the edge of its type. Too many would leave only NaNs and zeros in the results.
  int special_percent_ = 0;
  int64_t most_items_ = 1;
  Type usual_index_type_ = int_type;
  std::vector<Type> types_;
  std::vector<StatementKind> statement_kinds_;

  Text program_scope_, parameters_, kernel_declarations_;
  std::vector<KernelName> kernel_names_;
  std::map<Text, Index> remembered_;
  std::vector<Index> scalars_;
  std::vector<Place> special_arguments_;
  std::vector<size_t> inputs_;
  std::vector<OwnedBuffer> owned_;
  Function function_;
};

} // namespace runnel::random_kernels
