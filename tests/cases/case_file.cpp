#include "case_file.h"

#include <cstdint>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace runnel::test {
namespace {

void expect(bool holds, const std::string &what) {
  if (!holds) throw std::runtime_error("cannot understand \"" + what + "\"");
}

std::string next_word(std::istream &words) {
  std::string word;
  words >> word;
  return word;
}

size_t size_of(const std::string &scalar) {
  static const std::map<std::string, size_t> sizes{{"char", 1}, {"short", 2}, {"int", 4},
                                                   {"long", 8}, {"float", 4}, {"double", 8}};
  const auto found = sizes.find(scalar.substr(scalar.starts_with('u')));
  expect(found != sizes.end(), scalar);
  return found->second;
}

void append_number(std::vector<char> &bytes, const std::string &scalar, const std::string &word) {
  const auto append = [&](auto value) {
    bytes.resize(bytes.size() + size_of(scalar));
    std::memcpy(&bytes[bytes.size() - size_of(scalar)], &value, size_of(scalar));
  };
  if (scalar == "float")
    append(std::stof(word));
  else if (scalar == "double")
    append(std::stod(word));
  else
    append(std::stoull(word, nullptr, 0));
}

void read_image_property(CaseArgument &image, const std::string &name, const std::string &value) {
  if (name == "image_width")
    image.image_width = std::stoul(value);
  else if (name == "image_height")
    image.image_height = std::stoul(value);
  else
    expect(value == "2d" || value == "RGBA" || value == "UNSIGNED_INT32", name + " " + value);
}

/// [buffer | image] TYPE[COUNT] [repeat] NUMBER... [image_PROPERTY VALUE]...
CaseArgument read_argument(std::istream &words) {
  CaseArgument argument;
  std::string type = next_word(words);
  if (type == "buffer" || type == "image") {
    argument.kind = type == "buffer" ? CaseArgument::Buffer : CaseArgument::Image;
    type = next_word(words);
  }
  const std::string scalar = type.substr(0, type.find_first_of("[0123456789"));
  argument.element_size = size_of(scalar);
  bool repeats = false;
  for (std::string word; words >> word;) {
    if (word == "repeat")
      repeats = true;
    else if (word.starts_with("image_"))
      read_image_property(argument, word, next_word(words));
    else
      append_number(argument.bytes, scalar, word);
  }
  if (argument.kind == CaseArgument::Buffer) {
    expect(type[scalar.size()] == '[', type);
    const size_t given = argument.bytes.size(), size = std::stoul(type.substr(scalar.size() + 1)) * size_of(scalar);
    expect(repeats ? given > 0 : given == size, type);
    argument.bytes.resize(size);
    for (size_t at = given; at < size; ++at) argument.bytes[at] = argument.bytes[at - given];
  }
  return argument;
}

void read_line(CaseFile &file, const std::string &line) {
  std::istringstream words(line);
  const std::string key = next_word(words);
  if (key == "[test]") {
    file.launches.emplace_back();
  } else if (key == "kernel_name:") {
    words >> file.kernel_name;
  } else if (key == "global_size:" || key == "local_size:") {
    for (size_t size = 0; words >> size && size;) (key[0] == 'g' ? file.global_size : file.local_size).push_back(size);
  } else if (key == "name:") {
    if (!file.launches.empty()) std::getline(words >> std::ws, file.launches.back().name);
  } else if ((key == "arg_in:" || key == "arg_out:") && !file.launches.empty()) {
    const unsigned position = std::stoul(next_word(words));
    (key == "arg_in:" ? file.launches.back().inputs : file.launches.back().outputs)[position] = read_argument(words);
  } else {
    expect(key.empty() || key == "/*!" || key == "[config]" || key == "dimensions:" || key == "clc_version_min:" ||
               key == "require_device_extensions:",
           line);
  }
}

} // namespace

CaseFile read_case_file(const std::filesystem::path &path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  CaseFile file{.source = contents.str()};
  std::string header = file.source.substr(0, file.source.find("!*/"));
  for (size_t at = 0; (at = header.find("\\\n", at)) != std::string::npos;) header.replace(at, 2, " ");
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) read_line(file, line);
  return file;
}

} // namespace runnel::test
