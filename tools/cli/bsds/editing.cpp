#include "tools/cli/bsds/editing.h"

#include "bsds/deck/editor.h"
#include "bsds/recovery/jobs.h"
#include "tools/cli/outputs.h"

namespace arclog::cli {

std::vector<Option> edit_options(std::vector<Option> own) {
  own.insert(own.end(),
             {kMember, kDryRun, kDeck, kJcl, kSite, kMaxarch, kEncoding, kLrecl, kForce, kQuiet});
  return own;
}

Edit::Edit(const Arguments& arguments, Context& context)
    : arguments_(arguments), context_(context), site_(read_site(arguments, context)) {
  if (arguments.has(kDryRun)) {
    copy_ = read_maps({arguments.operands.data(), 1}, arguments, context);
  } else {
    locked_.emplace(context.files, arguments.operands.at(0));
  }
}

bsds::Bsds& Edit::map() { return bsds::choose_map(inventory(), arguments_.text(kMember)); }

bsds::Target Edit::target(const bsds::Bsds& map) {
  return bsds::choose_target(map, site_.of(map), notes_);
}

void Edit::finish(bsds::Bsds& map, const bsds::Deck& deck, const std::optional<std::string>& job) {
  bsds::Bsds result = bsds::apply_deck(map, deck, site_.maxarch, notes_);
  Outputs outputs(context_, arguments_.has(kForce), arguments_.operands);
  if (arguments_.has(kDeck)) {
    outputs.add(arguments_.text(kDeck), bsds::write_deck(deck));
  }
  if (arguments_.has(kJcl)) {
    outputs.add(arguments_.text(kJcl), job ? *job : bsds::edit_job(deck, target(map), site_));
  }
  // The statements come first, since a second run would have none to write.
  outputs.commit();
  const bool changes = result != map;
  map = std::move(result);
  if (locked_ && changes) {
    locked_->commit();
  }
  notes_.push_back(deck.empty()
                       ? fmt::format("{}: nothing to change", map.label())
                       : fmt::format("{}: {} statement{} {}", map.label(), deck.size(),
                                     deck.size() == 1 ? "" : "s",
                                     locked_ ? "applied" : "checked, and nothing changed"));
  report_notes(notes_, arguments_, context_);
}

}  // namespace arclog::cli
