// Places in the user's files, and what we say about them.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace loopweave {

struct Location {
  std::string file;    ///< As the compiler names the file.
  unsigned offset = 0; ///< In bytes from the start of the file.
  unsigned line = 0;   ///< From 1; 0 for no place at all.
  unsigned column = 0; ///< From 1, in bytes.
};

/// Replaces `length` bytes at `begin`.
struct Edit {
  Location begin;
  unsigned length = 0;
  std::string text;
};

struct Note {
  Location location;
  std::string message;
  std::optional<Edit> fix = {};
};

struct Diagnostic {
  Location location;
  std::string message;
  std::vector<Note> notes = {};
  std::optional<Edit> fix = {};
};

/// Thrown by any stage that will not rewrite a region. The pipeline reports it as an error.
struct Refusal : std::exception {
  explicit Refusal(Diagnostic diagnostic) : diagnostic(std::move(diagnostic)) {}
  Refusal(Location location, std::string message, std::vector<Note> notes = {})
      : diagnostic{std::move(location), std::move(message), std::move(notes)} {}
  const char *what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
};

} // namespace loopweave
