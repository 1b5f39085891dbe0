// Adds the kernels and types that the scanner found to the program.
#include "brook/compiler/parser.h"
#include "brook/compiler/program.h"

namespace runnel::brcc {
namespace {

struct Attempt {
  std::unique_ptr<Kernel> kernel;
  Diagnostics diagnostics;
};

Attempt compile(const Program &program, const Options &options, const Tokens &tokens) {
  Attempt attempt;
  try {
    attempt.kernel = Parser(tokens, program.types).kernel();
    if (program.types.find(attempt.kernel->name))
      fail(attempt.kernel->where, "'{}' is already the name of a type", attempt.kernel->name);
    Checker(*attempt.kernel, program.kernels, options.check, attempt.diagnostics).check();
  } catch (const Mistake &mistake) {
    attempt.diagnostics.push_back(mistake.diagnostic);
  }
  return attempt;
}

/// Without -pp the original kept macros from kernels, so a kernel that makes sense without them means just that.
Attempt compile(const Program &program, const Options &options, const Declaration &declaration) {
  if (!options.preprocesses) {
    Attempt plain = compile(program, options, declaration.written);
    if (!has_errors(plain.diagnostics) && !plain.kernel->has_unknown_extent) return plain;
  }
  if (declaration.expansion_failure) return {nullptr, {*declaration.expansion_failure}};
  return compile(program, options, declaration.expanded);
}

bool calls_only_defined(const Program &program, const Kernel &kernel) {
  return std::ranges::all_of(kernel.calls,
                             [&](const Kernel::Call &call) { return program.kernels.at(call.name)->body.has_value(); });
}

bool has_no_padding(const Record &record) {
  const auto size = [](const Member &member) { return Type{member.type.scalar}.most_bytes(); };
  return std::ranges::all_of(record.members, [&](const Member &member) {
    return !member.type.record && member.type.scalar != Scalar::Fixed && size(member) == size(record.members[0]);
  });
}

/// The names that a declaration which did not parse seems to give.
std::vector<std::string_view> intended_names(const Tokens &tokens) {
  std::vector<std::string_view> names;
  if (tokens.size() > 2 && tokens.end()[-3].kind == Token::Word) names.push_back(tokens.end()[-3].text);
  const auto word = std::ranges::find(tokens, "struct", &Token::text);
  if (word != tokens.end() && word[1].kind == Token::Word) names.push_back(word[1].text);
  return names;
}

} // namespace

void add_kernel(Program &program, const Options &options, const Declaration &declaration, bool is_optional) {
  Attempt attempt = compile(program, options, declaration);
  if (is_optional && (has_errors(attempt.diagnostics) || !calls_only_defined(program, *attempt.kernel))) return;
  program.diagnostics.insert(program.diagnostics.end(), attempt.diagnostics.begin(), attempt.diagnostics.end());
  if (!attempt.kernel) return;
  Kernel *&known = program.kernels[attempt.kernel->name];
  if (!known || !known->body) known = attempt.kernel.get();
  program.declarations.push_back(std::move(attempt.kernel));
}

void add_type(Program &program, const Declaration &declaration, File &file, Surroundings surroundings) try {
  if (declaration.expansion_failure) throw Mistake(*declaration.expansion_failure);
  TypeTable &types = program.types;
  Parser::TypeDeclaration parsed = Parser(declaration.expanded, types).type_declaration();
  const bool is_repeated = types.find(parsed.name).has_value();
  // `typedef struct S S;` and a second reading of a header add nothing.
  if (parsed.name.empty() || is_repeated || (!parsed.record && parsed.alias.is_void())) return;
  if (surroundings.is_packed && parsed.record && !has_no_padding(*parsed.record))
    fail(declaration.written[0].where, "#pragma pack changes its layout");
  const Type type =
      parsed.record ? Type{.record = &types.records.emplace_back(std::move(*parsed.record))} : parsed.alias;
  types.names[parsed.name] = type;
  if (parsed.record && !type.record->tag.empty()) types.names.emplace(type.record->tag, type);
  // The header would say `char` for `signed char`, which to C++ is another type.
  const bool always_moves = declaration.written[0] == "typedef" && !surroundings.is_conditional &&
                            !surroundings.is_packed &&
                            !std::ranges::count(declaration.expanded, "signed", &Token::text);
  program.named_types.push_back({parsed.name, type, !parsed.record, &file, declaration.blanks, always_moves});
} catch (const Mistake &mistake) {
  for (const std::string_view name : intended_names(declaration.written))
    program.types.unusable.emplace(name, mistake.diagnostic);
}

} // namespace runnel::brcc
