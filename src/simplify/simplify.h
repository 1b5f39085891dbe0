#pragma once

#include "protocol/simplification.h"

namespace runnel::simplify {

EditsRequest::Reply answer_to(const EditsRequest &request);
ProbeRequest::Reply answer_to(const ProbeRequest &request);
TidyRequest::Reply answer_to(const TidyRequest &request);
ExpandRequest::Reply answer_to(const ExpandRequest &request);

} // namespace runnel::simplify
