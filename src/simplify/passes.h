// Each gives the edits of one Pass, which protocol/simplification.h describes.
#pragma once

#include "simplify/syntax.h"

namespace runnel::simplify {

using Edits = std::vector<Edit>;

// declarations.cpp
std::string without_unreachable(const Syntax &syntax);
Edits delete_declarations(const Syntax &syntax);
Edits delete_parameters(const Syntax &syntax);
Edits delete_elements(const Syntax &syntax);
Edits simplify_types(const Syntax &syntax);

// words.cpp
Edits delete_directives(const Syntax &syntax);
Edits delete_qualifiers(const Syntax &syntax);

// statements.cpp
Edits empty_bodies(const Syntax &syntax);
Edits delete_statements(const Syntax &syntax);
Edits delete_unused_variables(const Syntax &syntax);
Edits lift_bodies(const Syntax &syntax);

// expressions.cpp
Edits flatten_initialisers(const Syntax &syntax);
Edits simplify_expressions(const Syntax &syntax);

// outputs.cpp
Edits store_early(const Syntax &syntax);

// values.cpp
Probe probe_values(const Syntax &syntax);
Edits substitute_values(const Syntax &syntax, std::string_view probed);

// inlining.cpp
Edits inline_calls(const Syntax &syntax);
Edits inline_variables(const Syntax &syntax);

} // namespace runnel::simplify
