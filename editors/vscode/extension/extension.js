// VS Code starts a debug adapter only through an extension.
const vscode = require("vscode");

function createDebugAdapterDescriptor(session) {
  const settings = vscode.workspace.getConfiguration("runnel", session.workspaceFolder);
  return new vscode.DebugAdapterExecutable(settings.get("path"), ["debug", "--dap", "--gdb", settings.get("gdb")]);
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("runnel", { createDebugAdapterDescriptor }),
  );
};
