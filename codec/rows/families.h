#pragma once

#include "codec/rows/change_stream.h"

namespace arclog::rows {

std::unique_ptr<ChangeStream> open_db2z(const StreamRequest& request, ChangeSink& sink,
                                        FileSystem& files);
std::unique_ptr<ChangeStream> open_luw(const StreamRequest& request, ChangeSink& sink,
                                       FileSystem& files);
std::unique_ptr<ChangeStream> open_ibmi(const StreamRequest& request, ChangeSink& sink,
                                        FileSystem& files);

}  // namespace arclog::rows
