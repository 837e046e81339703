#pragma once

#include "tools/print/clock.h"
#include "tools/print/text_out.h"
#include "tools/recovery/selection.h"

// Renderings of the selected changes.
namespace arclog::cli {

class ChangeView : public recovery::Consumer {
 public:
  virtual void finish() {}
};

std::unique_ptr<ChangeView> rows_as_json(print::TextOut& out, print::Clock& clock);
std::unique_ptr<ChangeView> changes_as_text(print::TextOut& out, print::Clock& clock);
std::unique_ptr<ChangeView> audit_as_text(print::TextOut& out, print::Clock& clock);
std::unique_ptr<ChangeView> audit_as_json(print::TextOut& out, print::Clock& clock);
std::unique_ptr<ChangeView> audit_as_csv(print::TextOut& out, print::Clock& clock);
std::unique_ptr<ChangeView> audit_as_html(print::TextOut& out, print::Clock& clock);

}  // namespace arclog::cli
