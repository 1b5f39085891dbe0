#pragma once

#include "channel.h"

#include <functional>
#include <map>

namespace runnel::cli::dap {

Json failure_of(const Json &request, const std::string &reason);

/// Passes messages between an editor and gdb, and adds what gdb does not know of kernels. It learns that from
/// debug_editor.py, by requests of its own, so that it relies on the protocol and on none of the insides of gdb's
/// adapter.
class Relay {
public:
  Relay(const Channel &editor, const Channel &gdb, std::vector<std::string> program)
      : editor_(editor), gdb_(gdb), program_(std::move(program)) {}

  void from_editor(Json message);
  void from_gdb(Json message);
  /// For when gdb has ended. Gives the exit status.
  int conclude();

private:
  void ask_script(const char *question, const Json &details, std::function<void(const Json &answer)> then = {});
  void to_editor(Json message);
  void launch(Json request);
  void keep_to_chosen_work_item(Json &arguments) const;
  void name_original_sources(Json &part) const;
  void explain_stop(Json event);

  const Channel &editor_, &gdb_;
  std::vector<std::string> program_;
  int64_t sent_to_editor_ = 0, next_own_request_ = 1 << 30;
  std::map<int64_t, std::function<void(const Json &)>> own_requests_;
  std::map<std::string, std::string> spellings_; ///< The editor's path for each real one.
  std::optional<Json> unanswered_start_, held_readiness_;
  Json report_; ///< Of the checker, if the program is stopped at one.
  bool has_program_ = false, has_disconnected_ = false, is_helix_ = false;
};

} // namespace runnel::cli::dap
