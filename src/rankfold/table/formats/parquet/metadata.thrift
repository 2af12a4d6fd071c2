// The parts of Parquet's metadata that rankfold reads or writes. The numbers are the format's; Thrift passes over
// the fields that are not listed here. The build makes rankfold/generated/metadata_types.h of this file.
namespace cpp rankfold.parquet

enum Physical { BOOLEAN = 0, INT32 = 1, INT64 = 2, INT96 = 3, FLOAT = 4, DOUBLE = 5, BYTES = 6, FIXED_BYTES = 7 }
enum Repetition { REQUIRED = 0, OPTIONAL = 1, REPEATED = 2 }
enum Codec { NONE = 0, SNAPPY = 1, GZIP = 2, LZO = 3, BROTLI = 4, LZ4_HADOOP = 5, ZSTD = 6, LZ4_RAW = 7 }
enum PageKind { DATA = 0, INDEX = 1, DICTIONARY = 2, DATA_V2 = 3 }
enum Encoding {
  PLAIN = 0, PLAIN_DICTIONARY = 2, RLE = 3, BIT_PACKED = 4, DELTA_BINARY_PACKED = 5, DELTA_LENGTH_BYTE_ARRAY = 6,
  DELTA_BYTE_ARRAY = 7, RLE_DICTIONARY = 8, BYTE_STREAM_SPLIT = 9
}

// What a column means, as old writers say it.
enum OldMeaning {
  UTF8 = 0, MAP = 1, MAP_KEY_VALUE = 2, LIST = 3, ENUM = 4, DECIMAL = 5, DATE = 6, TIME_MILLIS = 7, TIME_MICROS = 8,
  TIMESTAMP_MILLIS = 9, TIMESTAMP_MICROS = 10, UINT_8 = 11, UINT_16 = 12, UINT_32 = 13, UINT_64 = 14, INT_8 = 15,
  INT_16 = 16, INT_32 = 17, INT_64 = 18, JSON = 19, BSON = 20, INTERVAL = 21
}

struct Mark {}
struct DecimalMeaning { 1: required i32 scale, 2: required i32 precision }
struct TimeUnit { 1: optional Mark millis, 2: optional Mark micros, 3: optional Mark nanos }
struct TimeMeaning { 1: required bool is_utc, 2: required TimeUnit unit }
struct IntegerMeaning { 1: required i8 bits, 2: required bool is_signed }

// One member is set.
struct Meaning {
  1: optional Mark text
  2: optional Mark mapping
  3: optional Mark sequence
  4: optional Mark enumeration
  5: optional DecimalMeaning decimal
  6: optional Mark date
  7: optional TimeMeaning time_of_day
  8: optional TimeMeaning timestamp
  10: optional IntegerMeaning integer
  11: optional Mark always_missing
  12: optional Mark json
  13: optional Mark bson
  14: optional Mark uuid
  15: optional Mark half_float
}

// The schema is a tree, listed depth first.
struct SchemaNode {
  1: optional Physical physical
  2: optional i32 fixed_length
  3: optional Repetition repetition
  4: required string name
  5: optional i32 children
  6: optional OldMeaning old_meaning
  7: optional i32 scale
  8: optional i32 precision
  10: optional Meaning meaning
}

struct Statistics {
  // The old pair is in signed order, whatever the column means.
  1: optional binary old_greatest
  2: optional binary old_least
  3: optional i64 missing
  5: optional binary greatest
  6: optional binary least
  7: optional bool is_greatest_exact
  8: optional bool is_least_exact
}

struct DataPage {
  1: required i32 values
  2: required Encoding encoding
  3: required Encoding definition_encoding
  4: required Encoding repetition_encoding
}
struct DictionaryPage { 1: required i32 values, 2: required Encoding encoding }
struct DataPageV2 {
  1: required i32 values
  2: required i32 missing
  3: required i32 rows
  4: required Encoding encoding
  5: required i32 definition_bytes
  6: required i32 repetition_bytes
  7: optional bool is_compressed = true
}
struct PageHeader {
  1: required PageKind kind
  2: required i32 plain_size
  3: required i32 stored_size
  4: optional i32 crc
  5: optional DataPage data
  7: optional DictionaryPage dictionary
  8: optional DataPageV2 data_v2
}

struct ChunkFacts {
  1: required Physical physical
  2: required list<Encoding> encodings
  3: required list<string> path
  4: required Codec codec
  5: required i64 values
  6: required i64 plain_size
  7: required i64 stored_size
  9: required i64 data_offset
  11: optional i64 dictionary_offset
  12: optional Statistics statistics
}
struct Chunk {
  1: optional string other_file
  2: required i64 offset
  3: optional ChunkFacts facts
  8: optional Mark encryption
}
struct RowGroup {
  1: required list<Chunk> chunks
  2: required i64 plain_size
  3: required i64 rows
  5: optional i64 offset
  6: optional i64 stored_size
}
// A RowGroup without its chunks.
struct GroupSize { 2: required i64 plain_size, 3: required i64 rows }

struct KeyValue { 1: required string key, 2: optional string value }
struct ColumnOrder { 1: optional Mark by_type }

struct Footer {
  1: required i32 version
  2: required list<SchemaNode> schema
  3: required i64 rows
  4: required list<RowGroup> groups
  5: optional list<KeyValue> notes
  6: optional string writer
  7: optional list<ColumnOrder> orders
  8: optional Mark encryption
}
