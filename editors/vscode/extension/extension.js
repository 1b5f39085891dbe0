// VS Code starts a debug adapter only through an extension.
const { spawnSync } = require("child_process");
const vscode = require("vscode");

function createDebugAdapterDescriptor(session) {
  const settings = vscode.workspace.getConfiguration("runnel", session.workspaceFolder);
  const runnel = settings.get("path");
  // VS Code says nothing when an adapter cannot be started.
  if (spawnSync(runnel, ["--version"]).error) {
    throw new Error(`Cannot run '${runnel}'. Give its path in the setting runnel.path.`);
  }
  return new vscode.DebugAdapterExecutable(runnel, ["debug", "--dap", "--gdb", settings.get("gdb")]);
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("runnel", { createDebugAdapterDescriptor }),
  );
};
