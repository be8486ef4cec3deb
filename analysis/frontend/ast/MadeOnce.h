// What is worked out from a declaration once, and then kept for as long as its AST lives.
#pragma once

#include <clang/AST/ASTContext.h>

#include <map>
#include <mutex>

namespace loopweave::ast {

template <class Made, class Owner> const Made &madeOnce(const Owner &owner) {
  // An AST is analyzed on one thread at a time, but destroyed on another. Nothing here is, as that may be at the exit.
  static auto &all = *new std::map<const void *, const Made>;
  static auto &mutex = *new std::mutex;
  std::unique_lock lock(mutex);
  if (const auto known = all.find(&owner); known != all.end()) return known->second;
  lock.unlock();
  Made made(owner);
  const auto forget = [](void *key) {
    const std::scoped_lock held(mutex);
    all.erase(key);
  };
  owner.getASTContext().AddDeallocation(forget, const_cast<Owner *>(&owner));
  lock.lock();
  return all.emplace(&owner, std::move(made)).first->second;
}

} // namespace loopweave::ast
