// An array on a local device: dense, row-major and immutable until it is donated.
#ifndef JITC_PJRT_BUFFER_H_
#define JITC_PJRT_BUFFER_H_

#include <memory>
#include <mutex>

#include "pjrt/device.h"
#include "pjrt/shape.h"
#include "pjrt/storage.h"

namespace jitc::pjrt {

class Buffer {
 public:
  Buffer(Device& device, Shape shape, std::shared_ptr<Storage> storage);

  Device& device() const { return device_; }
  const Shape& shape() const { return shape_; }

  // Keeps the memory alive and unchanged. Throws if the buffer has been deleted.
  std::shared_ptr<Storage> Hold() const;
  // Deletes the buffer. True if the caller, who has one hold, may now write to its memory.
  bool Donate();
  void Delete();
  bool is_deleted() const;

  // Holds for code outside PJRT, such as a numpy array that shares the memory.
  void AddExternalHold();
  void RemoveExternalHold();

 private:
  Device& device_;
  const Shape shape_;
  mutable std::mutex mutex_;
  std::shared_ptr<Storage> storage_;
  std::shared_ptr<Storage> external_hold_;
  size_t external_hold_count_ = 0;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_BUFFER_H_
