#include "tools/remote/address.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "bsds/text.h"
#include "codec/base/error.h"

namespace arclog::remote {
namespace {

constexpr const char* kUnfinished =
    "a connection string needs a colon and a path after its parameters";

bool names_secret(std::string_view key) {
  const std::string upper = upper_case(key);
  return !upper.ends_with("_FILE") &&
         std::ranges::any_of(
             std::array{"PASS", "SECRET", "KEY", "TOKEN", "SAS", "CREDENTIAL", "CONNECTION_STRING"},
             [&](const char* word) { return upper.contains(word); });
}

void hide(std::string& text, const std::string& secret, std::string_view shown = "***") {
  for (size_t at = 0; !secret.empty() && (at = text.find(secret, at)) != std::string::npos;
       at += shown.size()) {
    text.replace(at, secret.size(), shown);
  }
}

/// A URL may hold a password before its host, and a signature after its path.
void hide_in_urls(std::string& text) {
  for (size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const auto end = [&] { return std::min(text.find_first_of(" \"'", at), text.size()); };
    if (const size_t query = text.find('?', at); query < end()) {
      text.erase(query, end() - query);
    }
    if (const size_t host = text.rfind('@', std::min(end(), text.find('/', at)));
        host != std::string::npos && host >= at) {
      text.erase(at, host + 1 - at);
    }
  }
}

}  // namespace

Address::Address(const std::string& text) {
  const size_t name_end = text.find_first_of(",:/", 1);
  if (std::error_code absent; name_end == std::string::npos || text[0] == '/' ||
                              text[name_end] == '/' || !text.substr(name_end).contains(':') ||
                              std::filesystem::exists(text, absent)) {
    if (name_end != std::string::npos && text[name_end] == ',' && text.contains('=') &&
        !std::filesystem::exists(text, absent)) {
      throw Error(Fault::usage, kUnfinished);
    }
    path_ = (std::filesystem::absolute(text) / "").lexically_normal().parent_path();
    return;
  }
  std::vector<std::string> parameters;
  size_t at = name_end;
  for (char quote = 0; at < text.size() && (quote != 0 || text[at] != ':'); ++at) {
    if (quote == 0 && text[at] == ',') {
      parameters.emplace_back();
    } else if (quote != 0 ? text[at] == quote : text[at] == '"' || text[at] == '\'') {
      quote = quote != 0 ? '\0' : text[at];
    } else {
      parameters.back() += text[at];
    }
  }
  if (at == text.size()) {
    throw Error(Fault::usage, kUnfinished);
  }
  for (const std::string& parameter : parameters) {
    const size_t equals = parameter.find('=');
    std::string plain = parameter;
    hide_in_urls(plain);
    if (equals != std::string::npos &&
        (names_secret(parameter.substr(0, equals)) || plain != parameter ||
         parameter.substr(equals).contains(','))) {
      secrets_.push_back(parameter.substr(equals + 1));
    }
  }
  remote_ = text.substr(0, name_end) + ":";
  whole_ = text.substr(0, at + 1);
  path_ = text.substr(whole_.size());
  path_.erase(std::max(path_.find_last_not_of('/') + 1, std::min<size_t>(path_.size(), 1)));
}

std::string Address::at(const std::string& name) const {
  return whole_ + path_ + (name.empty() || path_.empty() || path_ == "/" ? "" : "/") + name;
}

std::string Address::scrub(std::string text) const {
  constexpr size_t kShortest = 4;
  hide(text, whole_, remote_);
  std::ranges::for_each(secrets_, [&](const std::string& secret) { hide(text, secret); });
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const size_t equals = setting.find('=');
    if (setting.starts_with("RCLONE_") && names_secret(setting.substr(0, equals)) &&
        setting.size() > equals + kShortest) {
      hide(text, std::string(setting.substr(equals + 1)));
    }
  }
  hide_in_urls(text);
  return text;
}

}  // namespace arclog::remote
