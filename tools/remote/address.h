#pragma once

#include <string>
#include <vector>

namespace arclog::remote {

/// A folder, or a path on an rclone remote: NAME:PATH, or a connection string.
class Address {
 public:
  /// A folder becomes absolute. One that exists is never taken for a remote.
  explicit Address(const std::string& text);

  [[nodiscard]] bool is_remote() const { return !remote_.empty(); }
  /// For rclone or the file system, and never for output.
  [[nodiscard]] std::string at(const std::string& name = "") const;
  /// With no parameters.
  [[nodiscard]] std::string label() const { return remote_ + path_; }
  [[nodiscard]] bool has_secret() const { return !secrets_.empty(); }
  /// A message of rclone's without what could be a credential.
  [[nodiscard]] std::string scrub(std::string text) const;

 private:
  std::string remote_;  ///< With its colon.
  std::string whole_;   ///< The same with its parameters.
  std::string path_;
  std::vector<std::string> secrets_;
};

}  // namespace arclog::remote
