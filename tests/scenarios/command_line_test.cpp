// The `runnel` command and the example, as a user runs them.
#include "common/command.h"
#include "every_device.h"

#include <png.h>

#include <filesystem>
#include <memory>

namespace runnel::test {
namespace {

namespace fs = std::filesystem;

constexpr const char *runnel = RUNNEL_BUILD_DIR "/bin/runnel";
constexpr const char *path_tracer = RUNNEL_BUILD_DIR "/bin/path-tracer";

/// Removed with the driver's cache when the tests end.
fs::path scratch_folder() { return std::getenv("XDG_CACHE_HOME"); }

TEST(CommandLine, HelpListsTheCommandsAndTheSettings) {
  const Finished help = run_command({runnel, "--help"});
  EXPECT_EQ(help.status, 0);
  for (const char *word : {"devices", "run -- PROGRAM", "RUNNEL_LOG", "RUNNEL_VECTOR_WIDTH"})
    EXPECT_TRUE(contains(help.output, word));
}

TEST(CommandLine, MistakesAreUsageErrors) {
  EXPECT_EQ(run_command({runnel}).status, 2);
  EXPECT_EQ(run_command({runnel, "dance"}).status, 2);
  EXPECT_EQ(run_command({runnel, "run"}).status, 2);
  EXPECT_EQ(run_command({runnel, "run", "true", "--", "true"}).status, 2);
  EXPECT_EQ(run_command({runnel, "devices", "--", "true"}).status, 2);
}

TEST(CommandLine, DevicesNeedsNoSetUp) {
  const Finished listing = run_command({"env", "OCL_ICD_VENDORS=/nonexistent", runnel, "devices"});
  EXPECT_EQ(listing.status, 0);
  for (cl_device_id device : all_devices())
    EXPECT_TRUE(contains(listing.output, info_text(clGetDeviceInfo, device, CL_DEVICE_NAME)));
}

TEST(CommandLine, RunPassesArgumentsAndStatusUnchanged) {
  EXPECT_EQ(run_command({runnel, "run", "--", "printf", "<%s>", "a b", "", "[1,2]", "--help", "--", "$HOME"}).output,
            "<a b><><[1,2]><--help><--><$HOME>");
  EXPECT_EQ(run_command({runnel, "run", "--", "sh", "-c", "exit 37"}).status, 37);
  const Finished absent = run_command({runnel, "run", "--", "no-such-program"});
  EXPECT_EQ(absent.status, 127);
  EXPECT_TRUE(contains(absent.output, "no-such-program"));
}

TEST(CommandLine, FindsTheDriverBesideItselfAfterAMove) {
  const fs::path moved = scratch_folder() / "moved here";
  fs::create_directories(moved / "bin");
  fs::copy_file(runnel, moved / "bin/runnel");
  const Finished alone = run_command({moved / "bin/runnel", "devices"});
  EXPECT_EQ(alone.status, 1);
  EXPECT_TRUE(contains(alone.output, "moved here/lib/librunnel.so"));
  fs::create_directory_symlink(RUNNEL_BUILD_DIR "/lib", moved / "lib");
  EXPECT_TRUE(contains(run_command({moved / "bin/runnel", "run", "--", "clinfo", "--list"}).output, "#0: Runnel"));
}

TEST(Example, ThePathTracerDrawsItsScene) {
  const fs::path file = scratch_folder() / "picture.png";
  const Finished rendering = run_command({runnel, "run", "--", path_tracer, file, "4"});
  ASSERT_EQ(rendering.status, 0) << rendering.output;
  constexpr unsigned width = 960, height = 540;
  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(png_image_begin_read_from_file(&image, file.c_str()));
  ASSERT_EQ(std::pair(image.width, image.height), std::pair(width, height));
  image.format = PNG_FORMAT_RGB;
  std::vector<uint8_t> pixels(PNG_IMAGE_SIZE(image));
  ASSERT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
  const auto brightness = [&](int left, int top, int channel) {
    int sum = 0;
    for (int y = top; y < top + 20; ++y)
      for (int x = left; x < left + 20; ++x) sum += pixels[3 * (y * width + x) + channel];
    return sum / 400;
  };
  constexpr int red = 0, green = 1, blue = 2;
  EXPECT_GT(brightness(470, 0, blue), brightness(470, 0, red) + 20) << "the sky is blue";
  EXPECT_GT(brightness(740, 240, red), brightness(740, 240, green) + 40) << "the clay ball is red";
  EXPECT_GT(brightness(240, 400, green), brightness(240, 400, red) + 20) << "the small ball is green";
}

} // namespace
} // namespace runnel::test
