#include "rankfold/table/formats/parquet/thrift_io.h"

#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace rankfold::parquet {
namespace {

using apache::thrift::transport::TMemoryBuffer;
using CompactProtocol = apache::thrift::protocol::TCompactProtocolT<TMemoryBuffer>;

// To Thrift, 0 means no limit.
std::int32_t as_limit(std::size_t count) {
  return static_cast<std::int32_t>(
      std::clamp<std::size_t>(count, 1, std::numeric_limits<std::int32_t>::max()));
}

}  // namespace

std::string to_thrift(const apache::thrift::TBase& value) {
  const auto buffer = std::make_shared<TMemoryBuffer>();
  CompactProtocol protocol(buffer);
  value.write(&protocol);
  return buffer->getBufferAsString();
}

struct ThriftReader::State {
  explicit State(std::string_view bytes)
      : size(bytes.size()),
        buffer(std::make_shared<TMemoryBuffer>(
            reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data())),
            static_cast<std::uint32_t>(size), TMemoryBuffer::OBSERVE,
            std::make_shared<apache::thrift::TConfiguration>(std::numeric_limits<int>::max()))),
        protocol(buffer, as_limit(size), as_limit(size)) {}

  std::size_t size;
  std::shared_ptr<TMemoryBuffer> buffer;
  // It only adds a setter for the limit.
  struct Protocol : CompactProtocol {
    using CompactProtocol::CompactProtocol;
    void limit_lists(std::size_t count) { container_limit_ = as_limit(count); }
  } protocol;
};

ThriftReader::ThriftReader(std::string_view bytes) : state_(std::make_unique<State>(bytes)) {}
ThriftReader::~ThriftReader() = default;

std::size_t ThriftReader::read(apache::thrift::TBase& value, std::size_t longest_list) {
  const std::size_t start = position();
  state_->protocol.limit_lists(std::min(longest_list, state_->size - start));
  value.read(&state_->protocol);
  state_->protocol.limit_lists(state_->size);
  return position() - start;
}

apache::thrift::protocol::TProtocol& ThriftReader::protocol() { return state_->protocol; }

std::size_t ThriftReader::position() const { return state_->size - state_->buffer->available_read(); }

}  // namespace rankfold::parquet
