// The part of PJRT's binary interface, version 0.115, that the plugin uses. A name is PJRT's
// without its prefix. A struct may stop before PJRT's does. test/jax/test_pjrt_abi.py holds every
// field, value and slot here against the real header.
#ifndef JITC_PJRT_ABI_H_
#define JITC_PJRT_ABI_H_

#include <cstddef>
#include <cstdint>

namespace jitc::pjrt {

// What PJRT leaves opaque.
class Buffer;
class Client;
class Device;
class Event;
class LoadedProgram;
struct Delivery;
struct Failure;
struct MemorySpace;
struct Program;
struct RowMajor;

}  // namespace jitc::pjrt

// clang-format off
namespace jitc::pjrt::abi {

constexpr int kMajorVersion = 0;
constexpr int kMinorVersion = 115;
constexpr int kSlotCount = 138;

enum class Error_Code : int {
  CANCELLED = 1, INVALID_ARGUMENT = 3, RESOURCE_EXHAUSTED = 8, UNIMPLEMENTED = 12, INTERNAL = 13,
  UNAVAILABLE = 14,
};
enum class Buffer_Type : int {
  INVALID, PRED, S8, S16, S32, S64, U8, U16, U32, U64, F16, F32, F64, BF16, C64, C128, F8E5M2,
  F8E4M3FN, F8E4M3B11FNUZ, F8E5M2FNUZ, F8E4M3FNUZ, S4, U4, TOKEN, S2, U2, F8E4M3, F8E3M4,
  F8E8M0FNU, F4E2M1FN,
};
enum class NamedValue_Type : int { kString, kInt64, kInt64List };
enum class HostBufferSemantics : int { kImmutableZeroCopy = 2, kMutableZeroCopy = 3 };
enum class Buffer_MemoryLayout_Type : int { Tiled, Strides };
enum class Extension_Type : int { Layouts = 4, Shardings = 19 };

// How most structs begin.
struct Versioned { size_t struct_size = 0; void* extension_start = nullptr; };
// The arguments of the function at this place in its table.
template <int kIndex> struct Call : Versioned { static constexpr int kSlot = kIndex; };

using Function = void (*)();
using MakeFailure = Failure* (*)(Error_Code code, const char* message, size_t size);

struct Api_Version : Versioned { int major_version; int minor_version; };
struct Api : Versioned { Api_Version pjrt_api_version; Function slots[kSlotCount]; };
struct Extension_Base { size_t struct_size; Extension_Type type; Extension_Base* next; };
struct Layouts_Extension { Extension_Base base; Function slots[7]; };
struct Shardings_Extension { Extension_Base base; Function slots[2]; };

struct NamedValue : Versioned {
  const char* name; size_t name_size; NamedValue_Type type;
  union { const char* string_value; int64_t int64_value; const int64_t* int64_array_value; };
  size_t value_size;
};

// Errors and events

struct Error_FunctionTable {
  size_t struct_size; size_t instance_size; void* extension_start;
  void (*destroy)(Failure*);
  void (*message)(const Failure*, const char**, size_t*);
  Error_Code (*get_code)(const Failure*);
  void (*for_each_payload)(const Failure*, Function, void*);
};
struct Error_Destroy : Call<0> { Failure* error; };
struct Error_Message : Call<1> { const Failure* error; const char* message; size_t message_size; };
struct Error_GetCode : Call<2> { const Failure* error; Error_Code code; };
struct Error_ForEachPayload : Call<132> {};

struct Event_Destroy : Call<5> { Event* event; };
struct Event_IsReady : Call<6> { Event* event; bool is_ready; };
struct Event_Error : Call<7> { Event* event; };
struct Event_Await : Call<8> { Event* event; };
struct Event_OnReady : Call<9> { Event* event; void (*callback)(Failure*, void*); void* user_arg; };

// The plugin and its clients

struct Plugin_Initialize : Call<3> {};
struct Plugin_Attributes : Call<4> { const NamedValue* attributes; size_t num_attributes; };

struct KeyValueGetCallback : Versioned {
  const char* key; size_t key_size; int timeout_in_ms; MakeFailure* callback_error; void* user_arg;
  char* value; size_t value_size; void (*value_deleter_callback)(char*);
};
struct KeyValuePutCallback : Versioned {
  const char* key; size_t key_size; const char* value; size_t value_size;
  MakeFailure* callback_error; void* user_arg;
};
struct Client_Create : Call<10> {
  const NamedValue* create_options; size_t num_options;
  Failure* (*kv_get_callback)(KeyValueGetCallback*); void* kv_get_user_arg;
  Failure* (*kv_put_callback)(KeyValuePutCallback*); void* kv_put_user_arg;
  Client* client;
};
struct Client_Destroy : Call<11> { Client* client; };
struct Client_PlatformName : Call<12> {
  Client* client; const char* platform_name; size_t platform_name_size;
};
struct Client_ProcessIndex : Call<13> { Client* client; int process_index; };
struct Client_PlatformVersion : Call<14> {
  Client* client; const char* platform_version; size_t platform_version_size;
};
struct Client_Devices : Call<15> { Client* client; Device* const* devices; size_t num_devices; };
struct Client_AddressableDevices : Call<16> {
  Client* client; Device* const* addressable_devices; size_t num_addressable_devices;
};
struct Client_LookupDevice : Call<17> { Client* client; int id; Device* device; };
struct Client_LookupAddressableDevice : Call<18> {
  Client* client; int local_hardware_id; Device* addressable_device;
};
struct Client_AddressableMemories : Call<19> {
  Client* client; MemorySpace* const* addressable_memories; size_t num_addressable_memories;
};
struct Client_DefaultDeviceAssignment : Call<21> {
  Client* client; int num_replicas; int num_partitions; size_t default_assignment_size;
  int* default_assignment;
};
struct Client_UpdateGlobalProcessInfo : Call<113> {};

// Devices and their memory

struct DeviceDescription_Id : Call<23> { Device* device_description; int id; };
struct DeviceDescription_ProcessIndex : Call<24> { Device* device_description; int process_index; };
struct DeviceDescription_Attributes : Call<25> {
  Device* device_description; size_t num_attributes; const NamedValue* attributes;
};
struct DeviceDescription_Kind : Call<26> {
  Device* device_description; const char* device_kind; size_t device_kind_size;
};
struct DeviceDescription_DebugString : Call<27> {
  Device* device_description; const char* debug_string; size_t debug_string_size;
};
struct DeviceDescription_ToString : Call<28> {
  Device* device_description; const char* to_string; size_t to_string_size;
};
struct Device_GetDescription : Call<29> { Device* device; Device* device_description; };
struct Device_IsAddressable : Call<30> { Device* device; bool is_addressable; };
struct Device_LocalHardwareId : Call<31> { Device* device; int local_hardware_id; };
struct Device_AddressableMemories : Call<32> {
  Device* device; MemorySpace* const* memories; size_t num_memories;
};
struct Device_DefaultMemory : Call<33> { Device* device; MemorySpace* memory; };
struct Device_MemoryStats : Call<34> {
  Device* device; int64_t bytes_in_use; int64_t peak_bytes_in_use; bool peak_bytes_in_use_is_set;
  int64_t num_allocs; bool num_allocs_is_set;
};
struct Device_GetAttributes : Call<128> {
  Device* device; const NamedValue* attributes; size_t num_attributes; void* device_attributes;
  void (*attributes_deleter)(void*);
};
struct Memory_Id : Call<35> { MemorySpace* memory; int id; };
struct Memory_Kind : Call<36> { MemorySpace* memory; const char* kind; size_t kind_size; };
struct Memory_DebugString : Call<37> {
  MemorySpace* memory; const char* debug_string; size_t debug_string_size;
};
struct Memory_ToString : Call<38> {
  MemorySpace* memory; const char* to_string; size_t to_string_size;
};
struct Memory_AddressableByDevices : Call<39> {
  MemorySpace* memory; Device* const* devices; size_t num_devices;
};
struct Memory_Kind_Id : Call<97> { MemorySpace* memory; int kind_id; };

// Buffers

struct Buffer_MemoryLayout_Tiled : Versioned {
  const int64_t* minor_to_major; size_t minor_to_major_size; const int64_t* tile_dims;
  const size_t* tile_dim_sizes; size_t num_tiles;
};
struct Buffer_MemoryLayout_Strides : Versioned {
  const int64_t* byte_strides; size_t num_byte_strides;
};
struct Buffer_MemoryLayout : Versioned {
  union { Buffer_MemoryLayout_Tiled tiled; Buffer_MemoryLayout_Strides strides; };
  Buffer_MemoryLayout_Type type;
};
struct Client_BufferFromHostBuffer : Call<22> {
  Client* client; const void* data; Buffer_Type type; const int64_t* dims; size_t num_dims;
  const int64_t* byte_strides; size_t num_byte_strides; HostBufferSemantics host_buffer_semantics;
  Device* device; MemorySpace* memory; Buffer_MemoryLayout* device_layout;
  Event* done_with_host_buffer; Buffer* buffer;
};
struct Client_CreateViewOfDeviceBuffer : Call<93> {
  Client* client; void* device_buffer_ptr; const int64_t* dims; size_t num_dims;
  Buffer_Type element_type; Buffer_MemoryLayout* layout; Device* device;
  void (*on_delete_callback)(void*, void*); void* on_delete_callback_arg; intptr_t stream;
  Buffer* buffer; MemorySpace* memory;
};
struct Client_CreateUninitializedBuffer : Call<112> {
  Client* client; const int64_t* shape_dims; size_t shape_num_dims; Buffer_Type shape_element_type;
  Buffer_MemoryLayout* shape_layout; Device* device; MemorySpace* memory; Buffer* buffer;
};
struct Buffer_Destroy : Call<58> { Buffer* buffer; };
struct Buffer_ElementType : Call<59> { Buffer* buffer; Buffer_Type type; };
struct Buffer_Dimensions : Call<60> { Buffer* buffer; const int64_t* dims; size_t num_dims; };
struct Buffer_UnpaddedDimensions : Call<61> {
  Buffer* buffer; const int64_t* unpadded_dims; size_t num_dims;
};
struct Buffer_DynamicDimensionIndices : Call<62> {
  Buffer* buffer; const size_t* dynamic_dim_indices; size_t num_dynamic_dims;
};
struct Buffer_OnDeviceSizeInBytes : Call<64> { Buffer* buffer; size_t on_device_size_in_bytes; };
struct Buffer_Device : Call<65> { Buffer* buffer; Device* device; };
struct Buffer_Memory : Call<66> { Buffer* buffer; MemorySpace* memory; };
struct Buffer_Delete : Call<67> { Buffer* buffer; };
struct Buffer_IsDeleted : Call<68> { Buffer* buffer; bool is_deleted; };
struct Buffer_CopyToDevice : Call<69> { Buffer* buffer; Device* dst_device; Buffer* dst_buffer; };
struct Buffer_ToHostBuffer : Call<70> {
  Buffer* src; Buffer_MemoryLayout* host_layout; void* dst; size_t dst_size; Event* event;
};
struct Buffer_IsOnCpu : Call<71> { Buffer* buffer; bool is_on_cpu; };
struct Buffer_ReadyEvent : Call<72> { Buffer* buffer; Event* event; };
struct Buffer_UnsafePointer : Call<73> { Buffer* buffer; uintptr_t buffer_pointer; };
struct Buffer_IncreaseExternalReferenceCount : Call<74> { Buffer* buffer; };
struct Buffer_DecreaseExternalReferenceCount : Call<75> { Buffer* buffer; };
struct Buffer_OpaqueDeviceMemoryDataPointer : Call<76> { Buffer* buffer; void* device_memory_ptr; };
struct Buffer_CopyToMemory : Call<92> {
  Buffer* buffer; MemorySpace* dst_memory; Buffer* dst_buffer;
};

// Programs. PJRT's Executable is a Program here.

struct Program : Versioned { char* code; size_t code_size; const char* format; size_t format_size; };
struct Client_Compile : Call<20> {
  Client* client; const Program* program; const char* compile_options; size_t compile_options_size;
  LoadedProgram* executable;
};
struct Executable_Destroy : Call<40> { pjrt::Program* executable; };
struct Executable_Name : Call<41> {
  pjrt::Program* executable; const char* executable_name; size_t executable_name_size;
};
struct Executable_NumReplicas : Call<42> { pjrt::Program* executable; size_t num_replicas; };
struct Executable_NumPartitions : Call<43> { pjrt::Program* executable; size_t num_partitions; };
struct Executable_NumOutputs : Call<44> { pjrt::Program* executable; size_t num_outputs; };
struct Executable_SizeOfGeneratedCodeInBytes : Call<45> {
  pjrt::Program* executable; int64_t size_in_bytes;
};
struct Executable_OutputMemoryKinds : Call<47> {
  pjrt::Program* executable; size_t num_outputs; const char* const* memory_kinds;
  const size_t* memory_kind_sizes;
};
struct Executable_ParameterMemoryKinds : Call<134> {
  pjrt::Program* executable; size_t num_parameters; const char* const* memory_kinds;
  const size_t* memory_kind_sizes;
};
struct Executable_OutputElementTypes : Call<90> {
  pjrt::Program* executable; const Buffer_Type* output_types; size_t num_output_types;
};
struct Executable_OutputDimensions : Call<91> {
  pjrt::Program* executable; size_t num_outputs; const int64_t* dims; const size_t* dim_sizes;
};
struct Executable_GetCompiledMemoryStats : Call<96> {
  pjrt::Program* executable; int64_t generated_code_size_in_bytes; int64_t argument_size_in_bytes;
  int64_t output_size_in_bytes; int64_t alias_size_in_bytes; int64_t temp_size_in_bytes;
};
struct Executable_Serialize : Call<49> {
  const pjrt::Program* executable; const char* serialized_bytes; size_t serialized_bytes_size;
  void* serialized_executable; void (*serialized_executable_deleter)(void*);
};
struct Executable_GetCompileOptions : Call<124> {
  pjrt::Program* executable; const char* serialized_bytes; size_t serialized_bytes_size;
  void* serialized_compile_options; void (*serialized_compile_options_deleter)(void*);
};
struct Executable_DeserializeAndLoad : Call<56> {
  Client* client; const char* serialized_executable; size_t serialized_executable_size;
  LoadedProgram* loaded_executable; const char* overridden_serialized_compile_options;
  size_t overridden_serialized_compile_options_size;
};
struct Shardings_PJRT_Executable_ParameterShardings : Call<0> {
  pjrt::Program* executable; size_t num_parameters; const char* const* shardings;
  const size_t* sharding_sizes;
};
struct Shardings_PJRT_Executable_OutputShardings : Call<1> {
  pjrt::Program* executable; size_t num_outputs; const char* const* shardings;
  const size_t* sharding_sizes;
};

struct LogicalDeviceIds { int replica; int partition; };
struct LoadedExecutable_Destroy : Call<50> { LoadedProgram* executable; };
struct LoadedExecutable_GetExecutable : Call<51> {
  LoadedProgram* loaded_executable; pjrt::Program* executable;
};
struct LoadedExecutable_AddressableDevices : Call<52> {
  LoadedProgram* executable; Device* const* addressable_devices; size_t num_addressable_devices;
};
struct LoadedExecutable_AddressableDeviceLogicalIds : Call<130> {
  LoadedProgram* executable; const LogicalDeviceIds* addressable_device_logical_ids;
  size_t num_addressable_device_logical_ids;
};
struct LoadedExecutable_Delete : Call<53> { LoadedProgram* executable; };
struct LoadedExecutable_IsDeleted : Call<54> { LoadedProgram* executable; bool is_deleted; };
struct LoadedExecutable_GetDeviceAssignment : Call<117> {
  LoadedProgram* executable; const char* serialized_bytes; size_t serialized_bytes_size;
  void* serialized_device_assignment; void (*serialized_device_assignment_deleter)(void*);
};

// Layouts

struct Layouts_MemoryLayout_Destroy : Call<0> { RowMajor* layout; };
struct Layouts_MemoryLayout_Serialize : Call<1> {
  RowMajor* layout; const char* serialized_bytes; size_t serialized_bytes_size;
  void* serialized_layout; void (*serialized_layout_deleter)(void*);
};
struct Layouts_PJRT_Client_GetDefaultLayout : Call<2> {
  Client* client; Buffer_Type type; const int64_t* dims; size_t num_dims; RowMajor* layout;
};
struct Layouts_PJRT_Buffer_MemoryLayout : Call<3> { Buffer* buffer; RowMajor* layout; };
struct Layouts_PJRT_Executable_GetOutputLayouts : Call<5> {
  pjrt::Program* executable; size_t num_outputs; const RowMajor* const* layouts;
};
struct Layouts_PJRT_Executable_GetParameterLayouts : Call<6> {
  pjrt::Program* executable; size_t num_parameters; const RowMajor* const* layouts;
};

// Running

struct Chunk { void* data; size_t size; void (*deleter)(void*, void*); void* deleter_arg; };
struct SendCallbackInfo {
  int64_t channel_id; void* user_arg;
  Failure* (*send_callback)(Chunk*, MakeFailure*, size_t total_size, bool done, void* user_arg);
};
struct RecvCallbackInfo {
  int64_t channel_id; void* user_arg; void (*recv_callback)(Delivery*, void* user_arg);
};
struct ExecuteOptions : Versioned {
  SendCallbackInfo** send_callbacks; RecvCallbackInfo** recv_callbacks; size_t num_send_ops;
  size_t num_recv_ops; int launch_id; const int64_t* non_donatable_input_indices;
  size_t num_non_donatable_input_indices;
};
struct LoadedExecutable_Execute : Call<55> {
  LoadedProgram* executable; ExecuteOptions* options; Buffer* const* const* argument_lists;
  size_t num_devices; size_t num_args; Buffer** const* output_lists;
  Event** device_complete_events; Device* execute_device;
};
struct CopyToDeviceStream_Destroy : Call<77> { Delivery* stream; };
struct CopyToDeviceStream_AddChunk : Call<78> {
  Delivery* stream; Chunk* chunk; Event* transfer_complete;
};
struct CopyToDeviceStream_TotalBytes : Call<79> { Delivery* stream; int64_t total_bytes; };
struct CopyToDeviceStream_GranuleSize : Call<80> {
  Delivery* stream; int64_t granule_size_in_bytes;
};
struct CopyToDeviceStream_CurrentBytes : Call<81> { Delivery* stream; int64_t current_bytes; };

}  // namespace jitc::pjrt::abi
// clang-format on

#endif  // JITC_PJRT_ABI_H_
