#include "rankfold/base/claims.h"

namespace rankfold {
namespace {

struct Claims {
  std::size_t whole_bytes = 0;
  KeyClaim::Budget budget_for_keys;
};

Claims& claims_of_process() {
  static Claims claims;
  return claims;
}

}  // namespace

void WholeClaim::resize(std::size_t bytes) {
  claims_of_process().whole_bytes += bytes - std::exchange(size_, bytes);
}

std::size_t WholeClaim::total() { return claims_of_process().whole_bytes; }

KeyClaim::KeyClaim(Budget budget)
    : outer_(std::exchange(claims_of_process().budget_for_keys, std::move(budget))) {}

KeyClaim::~KeyClaim() { claims_of_process().budget_for_keys = std::move(outer_); }

std::size_t KeyClaim::budget_for(std::size_t key_bytes) {
  const Budget& budget = claims_of_process().budget_for_keys;
  return budget ? budget(key_bytes) : 0;
}

}  // namespace rankfold
