// Parquet's metadata as bytes, in Thrift's compact protocol.
#pragma once

#include <thrift/TBase.h>
#include <thrift/protocol/TProtocol.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace rankfold::parquet {

std::string to_thrift(const apache::thrift::TBase& value);

// Reading throws apache::thrift::TException if the bytes are damaged or end too soon.
class ThriftReader {
 public:
  // `bytes` are fewer than 2 GiB, and outlive the reader.
  explicit ThriftReader(std::string_view bytes);
  ~ThriftReader();

  // Thrift allocates a list before it reads the items, so a list of more than `longest_list` is taken for
  // damage. Returns the bytes that the value took.
  std::size_t read(apache::thrift::TBase& value, std::size_t longest_list);

  // For reading a struct field by field.
  apache::thrift::protocol::TProtocol& protocol();
  std::size_t position() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rankfold::parquet
