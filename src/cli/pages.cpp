// The prose of `--help`, and so of the man pages.
#include "help.h"

namespace runnel::cli {

const std::vector<Page> &pages() {
  const Entry recording{"RECORDING", "A file from `runnel record`. To replay it runs its code, so treat a stranger's "
                                     "as you would a stranger's program"};
  const Entry program{"PROGRAM", "Any OpenCL program, or a script or launcher that starts some"};
  const Entry device{
      "DEVICE",
      "An index from `runnel replay --list-devices`; part of a platform's or device's name; the path of an .icd file, "
      "of a folder of them or of a driver; or 'reference', which is Runnel with one work-item at a time"};
  const Entry build_options{"BUILD-OPTION", "Any of clBuildProgram's, such as -D NAME, -I DIR or -cl-std=CL3.0"};
  const Entry misuse{"2", "The command line is wrong"};
  const Entry not_started{"126, 127", "The program cannot be run, or was not found"};
  const Entry passed_on{"other", "The program's own"};

  static const std::vector<Page> all{
      {.name = "",
       .summary = "Run, check, debug, profile, analyse and replay OpenCL programs",
       .usages = {"COMMAND [OPTION...]"},
       .paragraphs =
           {"Runnel is an OpenCL 3.1 driver for CPUs and NVIDIA GPUs. Programs reach it through the ICD loader and "
            "need no change, for these tools either. `runnel COMMAND --help` describes a command."},
       .examples = {{"runnel doctor", "Learn why a program sees no platform"},
                    {"runnel run -- PROGRAM", "Run it on Runnel"},
                    {"runnel check -- PROGRAM", "Find the faults in its kernels"}},
       .statuses = {{"0", "Success"}, misuse, {"other", "As each command says"}}},

      {.name = "devices",
       .summary = "List Runnel's devices",
       .usages = {""},
       .paragraphs = {"Shows the CPU and each NVIDIA GPU, whether or not Runnel is registered with the ICD loader. "
                      "`runnel replay --list-devices` lists other drivers' devices too."},
       .examples = {{"RUNNEL_DEVICES=gpu runnel devices", "List only the GPUs"}},
       .statuses = {{"0", "There is a device"}, {"1", "There is none, or the driver does not load"}, misuse}},

      {.name = "doctor",
       .summary = "Explain why a program sees no platform or no GPU",
       .usages = {"[OPTION...]"},
       .paragraphs =
           {"Examines the ICD loader, its variables, the vendor files and the libraries that they name, NVIDIA's "
            "driver and the kernel cache, and runs a kernel on each of Runnel's devices. Each problem comes with its "
            "remedy. Run it as the same user and with the same variables as the program.",
            "Each driver is loaded in a process of its own, so one that crashes or hangs is reported too."},
       .examples = {{"srun runnel doctor", "See what a job's node offers"}},
       .statuses = {{"0", "Programs can use Runnel, although there may be warnings"},
                    {"1", "There is a problem"},
                    misuse}},

      {.name = "run",
       .summary = "Run a program with Runnel as its only OpenCL driver",
       .usages = {"-- PROGRAM [ARGUMENT...]"},
       .paragraphs = {"Runnel need not be registered with the ICD loader. If a kernel crashes, its source line and its "
                      "work-item are reported."},
       .arguments = {program},
       .examples = {{"runnel run -- python3 app.py", "Run a PyOpenCL program"}},
       .statuses = {misuse, not_started, passed_on}},

      {.name = "check",
       .summary = "Find faults in a program's kernels and calls",
       .usages = {"[OPTION...] -- PROGRAM [ARGUMENT...]", "[OPTION...] RECORDING"},
       .paragraphs = {"Runs the kernels on the CPU with checks compiled in: for accesses out of bounds, data races, "
                      "uninitialised values, barrier divergence, undefined arithmetic and uses of built-ins, misuse of "
                      "the API and leaks. Each "
                      "fault is printed on standard error with its source line and work-item, and the program goes on.",
                      "Under mpirun or srun, each rank's reports go to FILE.rankN."},
       .arguments = {program, recording},
       .examples = {{"runnel check -- ./app", "Run all checks"},
                    {"runnel check --checks memory --sarif out.sarif -- ctest",
                     "Check a test suite's bounds at nearly full speed, for CI"}},
       .statuses = {{"0", "No error was found"},
                    {"1", "An option's value or file cannot be used"},
                    misuse,
                    {"66", "There were errors, and the program itself succeeded"},
                    not_started,
                    passed_on}},

      {.name = "debug",
       .summary = "Start gdb, ready for kernels",
       .usages = {"[OPTION...] [GDB-OPTION...] -- PROGRAM [ARGUMENT...]", "[OPTION...] [GDB-OPTION...] RECORDING",
                  "--dap [OPTION...] [GDB-OPTION...]"},
       .paragraphs = {"Kernels run on the CPU, unoptimised and one work-item at a time, and gdb stops at each report "
                      "of the checker. In gdb, `break KERNEL` and `break program.cl:LINE` work before the program is "
                      "built, and `work-item` shows or chooses the work-item. It needs gdb with Python.",
                      "With --dap an editor does the same, and names the program in its launch request. That needs gdb "
                      "16 or later. share/runnel/editors has the set-up for VS Code and for Helix."},
       .arguments = {program, recording, {"GDB-OPTION", "Any of gdb's, such as -ex COMMAND, -x FILE or -batch"}},
       .examples = {{"runnel debug --break blur --work-item 3,7 -ex run -- ./app",
                     "Stop where work-item (3, 7) enters the kernel blur"}},
       .statuses = {{"1", "With --dap: gdb is missing or too old"},
                    misuse,
                    {"127", "gdb is not installed"},
                    {"other", "gdb's own"}}},

      {.name = "profile",
       .summary = "Show where a program's time goes, by kernel and by line",
       .usages = {"[OPTION...] -- PROGRAM [ARGUMENT...]"},
       .paragraphs = {"Runs the program on Runnel, and then reports the time of its kernels, its transfers and the "
                      "compiler, and how long the devices were idle. For kernels on the CPU it adds the hottest lines, "
                      "with what the vectoriser made of each. It takes its samples by SIGURG.",
                      "Under mpirun or srun, each rank's files are FILE.rankN."},
       .arguments = {program},
       .examples = {{"runnel profile -- python3 app.py", "Print the report"},
                    {"runnel profile --html app.html --timeline app.json -- ./app", "Write a page and a timeline too"}},
       .statuses = {{"1", "A file cannot be written"}, misuse, not_started, passed_on}},

      {.name = "analyze",
       .summary = "Compile a file and report on its kernels",
       .usages = {"FILE.cl [OPTION...] [BUILD-OPTION...]", "--list-targets"},
       .paragraphs =
           {"Needs no host program and no GPU. For a CPU it reports the vector width with its reason, and how each "
            "branch and access was vectorised. For an NVIDIA or AMD GPU it reports registers, spills and occupancy."},
       .arguments = {{"FILE.cl", "OpenCL C source. Its folder is searched for headers"}, build_options},
       .examples = {{"runnel analyze blur.cl -D RADIUS=3", "Report for this machine's CPU"},
                    {"runnel analyze blur.cl --target sm_90 --html blur.html", "Show source and PTX side by side"}},
       .statuses = {{"0", "Success"}, {"1", "The file does not build"}, misuse}},

      {.name = "layout",
       .summary = "Show structs on the device, and against the host's",
       .usages = {"FILE.cl [HOST.h] [OPTION...] [BUILD-OPTION...]"},
       .paragraphs = {"Prints the offset and size of each member. With the host's header it names the first member "
                      "that differs, and says how to declare it."},
       .arguments = {{"FILE.cl", "OpenCL C source"},
                     {"HOST.h", "A header in C or C++, which $CC or $CXX compiles"},
                     build_options},
       .examples = {{"runnel layout scene.cl scene.h", "Compare the structs that have the same names"}},
       .statuses = {{"0", "No pair differs"}, {"1", "A pair differs, or a file does not build"}, misuse}},

      {.name = "clangd",
       .summary = "Print the settings by which clangd reads kernels as Runnel does",
       .usages = {"[BUILD-OPTION...]"},
       .paragraphs = {"Put them in the file .clangd at the top of a project. Any editor that uses clangd then shows a "
                      "kernel's errors as you type, and completes Runnel's built-ins, with its extensions."},
       .arguments = {build_options},
       .examples = {{"runnel clangd -cl-std=CL3.0 -D TILE=16 >> .clangd",
                     "Give the options that the program builds with"}},
       .statuses = {{"0", "Success"}, {"1", "A build option is not valid"}, misuse}},

      {.name = "record",
       .summary = "Record a program's OpenCL work, on any driver",
       .usages = {"-o FILE [OPTION...] -- PROGRAM [ARGUMENT...]"},
       .paragraphs =
           {"The recording is for replay, diff, extract, reduce, check and debug, and survives a crash. It holds the "
            "kernels' sources and all of the program's data in OpenCL memory.",
            "Further processes are recorded in FILE.PID, and the ranks of mpirun or srun in FILE.rankN."},
       .arguments = {program, device},
       .examples = {{"runnel record -o run.rec --on nvidia -- ./app", "Record on NVIDIA's driver"}},
       .statuses = {{"1", "The recording cannot be written whole"}, misuse, not_started, passed_on}},

      {.name = "replay",
       .summary = "Run a recording again, and time its kernels",
       .usages = {"RECORDING [OPTION...]", "--list-devices"},
       .paragraphs = {"Prints each kernel's times by the device's clock, and how many reads gave the recorded bytes. A "
                      "long replay shows its progress if standard error is a terminal."},
       .arguments = {recording, device},
       .examples = {{"runnel replay run.rec --on runnel --timeline run.json",
                     "Time it on Runnel, and keep a timeline"}},
       .statuses = {{"0", "The replay ran to its end, whatever its results"}, {"1", "It did not"}, misuse}},

      {.name = "diff",
       .summary = "Compare drivers on a recording, and say whose fault a difference is",
       .usages = {"RECORDING [--on DEVICE]... [OPTION...]"},
       .paragraphs = {"Compares two or more devices launch by launch, or one with the recorded results, and runs the "
                      "checker. It shows the first difference and a verdict: they agree, your code, rounding, atomic "
                      "order, the driver, or cannot tell."},
       .arguments = {recording, device},
       .examples = {{"runnel diff run.rec --on runnel --on pocl", "Is it the driver, or my code?"}},
       .statuses = {{"0", "They agree"},
                    {"1", "Any other verdict"},
                    {"2", "The command line is wrong, or the recording or a device cannot be used"}}},

      {.name = "extract",
       .summary = "Write one launch of a recording as a small standalone C program",
       .usages = {"RECORDING [OPTION...]"},
       .paragraphs =
           {"The program holds the kernel's source, its input and the expected output, and needs no part of Runnel. A "
            "launch that fails is first shrunk to the work-groups and data that the failure needs."},
       .arguments = {recording, device},
       .examples = {{"runnel extract run.rec --on pocl -o report", "Write report/reproducer.c, to send to the vendor"}},
       .statuses = {{"0", "The program was written"}, {"1", "It was not"}, misuse}},

      {.name = "reduce",
       .summary = "Shrink a kernel that a driver gets wrong to a few lines",
       .usages = {"RECORDING [--on DEVICE]... [OPTION...]"},
       .paragraphs =
           {"Takes the first launch on which a device gives wrong results, crashes or hangs, or a build on which it "
            "crashes or hangs. It shrinks the source, the launch and the data, for as long as that device still fails, "
            "the others and the scalar reference do not, and the checker is quiet.",
            "It writes a standalone program, the kernel and a short report. They always hold the best result so far, "
            "so Ctrl-C loses nothing."},
       .arguments = {recording, device},
       .examples = {{"runnel reduce run.rec --on runnel --on pocl -o report", "Write a report to send to the vendor"}},
       .statuses = {{"0", "The results were written, even if it was stopped early"},
                    {"1", "There is nothing to reduce, or the results cannot be written"},
                    misuse}},

      {.name = "completion",
       .summary = "Print the shell's completion script for runnel and brcc",
       .usages = {"bash|zsh|fish"},
       .paragraphs = {"The .deb installs these scripts where the shells find them. For any other installation, put one "
                      "of the examples into the shell's start-up file."},
       .examples = {{"source <(runnel completion bash)", "In ~/.bashrc"},
                    {"source <(runnel completion zsh)", "In ~/.zshrc, after compinit"},
                    {"runnel completion fish | source", "In ~/.config/fish/config.fish"}},
       .statuses = {{"0", "Success"}, {"1", "The script is not installed"}, misuse}},

      {.name = "help",
       .summary = "Describe a command",
       .usages = {"[COMMAND]"},
       .paragraphs = {"The same as `runnel COMMAND --help`."},
       .examples = {{"runnel help check", "Describe the checker's options"}},
       .statuses = {{"0", "Success"}, misuse}}};
  return all;
}

} // namespace runnel::cli
