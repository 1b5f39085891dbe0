#include "relay.h"

#include "capture/tools.h"
#include "support/check_options.h"
#include "support/error.h"
#include "support/log.h"
#include "support/settings.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace runnel::cli::dap {
namespace {

namespace fs = std::filesystem;

Json response_to(const Json &request, bool success) {
  return {{"type", "response"},
          {"seq", 1},
          {"request_seq", request.value("seq", Json(0))},
          {"command", request.value("command", Json(""))},
          {"success", success}};
}

std::string text_in(const Json &arguments, const char *name) {
  const Json value = arguments.value(name, Json(""));
  require(value.is_string(), CL_INVALID_VALUE, "\"{}\" must be a string", name);
  return value;
}

/// From a number, a list, or a text such as "3,7", which is all that some editors can ask their user for.
Json work_item_in(const Json &arguments) {
  Json id = arguments.value("workItem", Json::array());
  if (id.is_string()) id = Json::parse('[' + id.get<std::string>() + ']', nullptr, false);
  if (id.is_number()) id = Json::array({id});
  require(id.is_array() && id.size() <= 3 && std::ranges::all_of(id, &Json::is_number_unsigned), CL_INVALID_VALUE,
          "\"workItem\" must be a global id of one to three numbers, such as [3, 7]");
  return id;
}

/// Only the changes: gdb would take `env` for the whole environment, and so lose the driver.
Json environment_in(const Json &arguments) {
  Json changes = arguments.value("env", Json::object());
  require(changes.is_object() && std::ranges::all_of(changes, [](auto &v) { return v.is_string() || v.is_null(); }),
          CL_INVALID_VALUE, "\"env\" must give each variable a string, or null");
  if (const auto options = changes.find(settings::build_options.name); options != changes.end())
    *options = (options->is_null() ? "" : options->get<std::string>()) + " -g";
  if (const std::string checks = text_in(arguments, "checks"); !checks.empty()) {
    changes[settings::check.name] = checks == "none" ? "0" : checks;
    check::Checks::parse(text_in(changes, settings::check.name));
  }
  return changes;
}

/// Every breakpoint in a kernel is pending until that is built, and the editor shows as much in its margin.
bool is_about_pending_breakpoint(std::string_view line) {
  return line.find("No source file named ") != line.npos ||
         (line.starts_with("Breakpoint ") && line.ends_with(") pending.\n"));
}

/// The checker names a source string by the long path of its copy. See name_original_sources.
std::string with_original_paths(std::string text) {
  constexpr std::string_view ending = ".source/program.cl";
  for (size_t at = 0; (at = text.find(ending, at)) != text.npos; ++at) {
    const size_t begin = text.find_last_of(" \n", at) + 1, length = at + ending.size() - begin;
    std::error_code no_link;
    if (const fs::path original = fs::read_symlink(text.substr(begin, length), no_link); !no_link) {
      text.replace(begin, length, original.native());
      at = begin + original.native().size();
    }
  }
  return text;
}

bool is_native(const fs::path &program) {
  std::string start(4, '\0');
  return std::ifstream(program).read(start.data(), std::ssize(start)) && start == "\177ELF";
}

std::vector<std::string> command_in(const Json &arguments, std::vector<std::string> command) {
  const fs::path folder = fs::current_path() / text_in(arguments, "cwd");
  if (const std::string recording = text_in(arguments, "recording"); !recording.empty())
    return capture::replay_command(folder / recording, arguments.contains("checks"));
  if (const std::string program = text_in(arguments, "program"); !program.empty()) {
    const Json words = arguments.value("args", Json::array());
    require(words.is_array() && std::ranges::all_of(words, &Json::is_string), CL_INVALID_VALUE,
            "\"args\" must be a list of strings");
    command = words;
    command.insert(command.begin(), program);
  }
  require(!command.empty(), CL_INVALID_VALUE, "name a \"program\" or a \"recording\" to debug");
  if (is_native(folder / command[0])) return command;
  const bool is_file = fs::is_regular_file(folder / command[0]);
  require(is_file || command[0].find('/') == std::string::npos, CL_INVALID_VALUE, "there is no program {}", command[0]);
  if (is_file) command[0] = folder / command[0];
  require(!is_file || access(command[0].c_str(), X_OK) == 0, CL_INVALID_VALUE,
          "{} is not executable. For a script, name its interpreter as the \"program\"", command[0]);
  // gdb cannot start a script, which a `python3` on the PATH often is, but it follows a shell that does.
  command.insert(command.begin(), {"/bin/sh", "-c", "exec \"$0\" \"$@\""});
  return command;
}

} // namespace

Json failure_of(const Json &request, const std::string &reason) {
  Json response = response_to(request, false);
  response["message"] = reason;
  // A reason is given as a variable, since braces mean something in the format.
  response["body"]["error"] = {
      {"id", 1}, {"format", "{_reason}"}, {"variables", {{"_reason", reason}}}, {"showUser", true}};
  return response;
}

void Relay::to_editor(Json message) {
  message["seq"] = ++sent_to_editor_;
  editor_.send(message);
}

void Relay::ask_script(const char *question, const Json &details, std::function<void(const Json &)> then) {
  own_requests_[next_own_request_] = std::move(then);
  const std::string command = fmt::format("runnel-editor {} {}", question, details.dump(-1, ' ', true));
  gdb_.send({{"type", "request"},
             {"seq", next_own_request_++},
             {"command", "evaluate"},
             {"arguments", {{"context", "repl"}, {"expression", command}}}});
}

void Relay::launch(Json request) {
  Json &arguments = request["arguments"];
  if (arguments.is_null()) arguments = Json::object();
  const Json settings{{"env", environment_in(arguments)}, {"workItem", work_item_in(arguments)}};
  const std::vector<std::string> command = command_in(arguments, program_);
  arguments["program"] = command[0];
  arguments["args"] = std::vector(command.begin() + 1, command.end());
  arguments.erase("env");
  ask_script("prepare", settings);
  gdb_.send(request);
}

void Relay::keep_to_chosen_work_item(Json &arguments) const {
  if (!arguments.contains("breakpoints")) return;
  for (Json &breakpoint : arguments["breakpoints"]) {
    const std::string own = breakpoint["condition"].is_string() ? breakpoint["condition"].get<std::string>() : "";
    // Not &&, which gdb inverts in OpenCL C.
    breakpoint["condition"] = "$_is_chosen_work_item()" + (own.empty() ? "" : " ? !!(" + own + ") : 0");
  }
}

void Relay::from_editor(Json message) try {
  const std::string command = text_in(message, "command");
  if (command == "exceptionInfo") {
    require(!report_.is_null(), CL_INVALID_VALUE, "the program is not stopped at a report of the checker");
    Json response = response_to(message, true);
    response["body"] = {{"exceptionId", report_["kind"]},
                        {"description", with_original_paths(report_["text"])},
                        {"breakMode", "always"}};
    return to_editor(std::move(response));
  }
  if (command == "initialize") {
    unanswered_start_ = message;
    is_helix_ = message.value("/arguments/clientID"_json_pointer, Json()) == "hx";
  }
  has_disconnected_ |= command == "disconnect";
  if (command == "setBreakpoints") {
    const std::string path = text_in(message.at("arguments").at("source"), "path");
    std::error_code missing;
    spellings_[fs::canonical(path, missing)] = path;
    ask_script("source", path);
  }
  if (command == "setBreakpoints" || command == "setFunctionBreakpoints")
    keep_to_chosen_work_item(message["arguments"]);
  if (command == "launch")
    launch(message);
  else
    gdb_.send(message);
  has_program_ |= command == "launch" || command == "attach";
  if (has_program_ && held_readiness_) to_editor(*std::exchange(held_readiness_, std::nullopt));
} catch (const std::exception &error) {
  to_editor(failure_of(message, error.what()));
}

/// gdb knows a source string by its copy, which debug.py has made a link to the file that it was read from. An editor
/// would open that file a second time under any path but its own.
void Relay::name_original_sources(Json &part) const {
  if (part.is_object() && part.value("path", Json()).is_string()) {
    std::error_code missing;
    const fs::path real = fs::canonical(part["path"].get<std::string>(), missing);
    const auto spelling = spellings_.find(real);
    if (!missing && (spelling != spellings_.end() || part.value("name", "") == "program.cl")) {
      part["path"] = spelling == spellings_.end() ? real.native() : spelling->second;
      part["name"] = real.filename();
    }
  }
  if (part.is_structured())
    for (Json &inner : part) name_original_sources(inner);
}

void Relay::explain_stop(Json event) {
  ask_script("stop", {}, [this, event = std::move(event)](const Json &answer) mutable {
    report_ = answer.value("report", Json());
    event["body"].update(answer.value("event", Json::object()));
    if (!report_.is_null()) event["body"].erase("hitBreakpointIds");
    // Helix 25.07 shows the thread that it was last told has started, and not the one that stops.
    if (is_helix_)
      to_editor({{"type", "event"},
                 {"event", "thread"},
                 {"body", {{"reason", "started"}, {"threadId", event["body"]["threadId"]}}}});
    to_editor(std::move(event));
  });
}

void Relay::from_gdb(Json message) {
  if (auto own = own_requests_.extract(message.value("request_seq", int64_t{0}))) {
    const Json answer = Json::parse(message.value("/body/result"_json_pointer, ""), nullptr, false);
    if (own.mapped()) own.mapped()(answer.is_object() ? answer : Json::object());
    return;
  }
  const std::string event = message.value("event", "");
  // An editor that is ready before it has sent its launch would start gdb on nothing.
  if (event == "initialized" && !has_program_) {
    held_readiness_ = std::move(message);
    return;
  }
  if (event == "output") {
    const std::string line = message["body"].value("output", "");
    if (is_about_pending_breakpoint(line)) return;
    message["body"]["output"] = with_original_paths(line);
  }
  if (event == "stopped") return explain_stop(std::move(message));
  if (message.value("command", "") == "initialize") {
    unanswered_start_.reset();
    message["body"]["supportsExceptionInfoRequest"] = true;
  }
  name_original_sources(message);
  to_editor(std::move(message));
}

int Relay::conclude() {
  if (has_disconnected_) return 0;
  const char *reason = unanswered_start_ ? "gdb ended at once. It must have been built with Python." : "gdb has ended.";
  write_to_stderr(reason);
  to_editor(unanswered_start_ ? failure_of(*unanswered_start_, reason)
                              : Json{{"type", "event"}, {"event", "terminated"}});
  return 1;
}

} // namespace runnel::cli::dap
