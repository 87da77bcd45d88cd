<abi-corpus version='2.1'>
  <elf-function-symbols>
    <elf-symbol name='jitc_attributes_set_int' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_attributes_set_ints' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_attributes_set_text' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_copy' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_data' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_read' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_size' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_to_dlpack' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_to_dlpack_unversioned' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_buffer_write' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_bytes_data' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_bytes_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_bytes_size' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_config' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_config_size' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_input' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_input_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_input_type' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_output' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_output_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_output_type' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_call_stream' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_constants' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_cache_statistic' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_clear_caches' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_count_devices' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_allocator' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_cache_dir' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_cache_limit' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_calling_thread_only' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_gdb_symbols' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_log' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_parallel_for' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_perf_map' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_options_set_thread_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_register_custom_call' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_context_thread_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_device_description' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_device_memory_in_use' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_device_open' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_device_peak_memory' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_device_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_device_synchronize' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_device_target' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_device_uses_host_memory' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_dl_tensor_dtype' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_dl_tensor_view' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_dtype_name' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_dtype_size' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_error_code' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_error_column' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_error_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_error_file' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_error_line' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_error_message' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_error_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_event_order_before' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_event_record' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_event_release' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_deserialize' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_donor' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_embedded_ir' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_kernel_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_launch' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_launch_dlpack' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_parameter_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_parameter_type' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_profile' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_result_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_result_type' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_serialize' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_target' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_executable_workspace_size' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_function_call' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_function_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_function_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_function_result_bounds' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_function_result_dims' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_function_run' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_function_specialize' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_add_attributes' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_add_op' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_add_parameter' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_bind_weights' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_check' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_compile' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_compile_ahead' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_compile_for_target' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_create_nested' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_export' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_find_parameter' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_find_result' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_finish' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_jvp' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_load' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_name_dimension' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_parameter_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_parameter_name' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_parameter_tiling' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_parameter_type' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_parse' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_parse_partitioned' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_print' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_result_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_result_name' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_result_tiling' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_result_type' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_set_location' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_value_and_grad' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_vjp' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_graph_vmap' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_launch_state_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_launch_state_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_launch_state_set_cancelled' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_launch_state_set_channels' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_launch_state_set_collectives' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_launch_state_set_stream' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_all_gather' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_all_reduce' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_all_to_all' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_arange' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_argmax' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_argmin' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_binary' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_bitcast' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_bounded_while' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_broadcast_in_dim' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_broadcast_to' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_broadcast_together' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_call' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_call_with_jvp' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_call_with_vjp' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_case' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_cholesky' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_clamp' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_collective_broadcast' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_collective_permute' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_compare' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_compare_total_order' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_compress' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_concatenate' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_constant' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_convert' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_convolution' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_create_token' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_cummax' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_cummin' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_cumprod' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_cumsum' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_custom_call' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_determinant' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_dot_general' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_dynamic_slice' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_dynamic_update_slice' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_eigh' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_einsum' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_fft' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_fma' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_full_like' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_gather' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_get_dimension_size' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_if' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_inverse' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_iota' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_layer_norm' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_least_squares' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_log_determinant' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_lu' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_map' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_matmul' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_max' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_mean' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_min' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_nonzero' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_pad' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_pad_border' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_product' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_qr' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_bernoulli' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_categorical' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_fold_in' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_integer' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_key' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_normal' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_permutation' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_split' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_random_uniform' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_rank' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_recompute' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_recv' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_reduce' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_reduce_precision' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_reduce_scatter' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_reduce_window' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_reshape' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_reshape_to' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_reverse' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_rng_bit_generator' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_scalar' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_scalar_int' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_scalar_like' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_scan' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_scatter' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_segment_sum' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_select' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_select_and_scatter' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_send' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_slice' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_slice_range' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_softmax' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_solve' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_sort' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_stop_gradient' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_sum' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_svd' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_take' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_top_k' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_transpose' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_triangular_solve' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_unary' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_unique' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_variance' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_op_while' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_bound_dimension' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_donate' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_alignment' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_cuda_data_dir' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_deterministic_scatter' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_dump_dir' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_embed_ir' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_export_locations' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_fast_compile' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_parameter_alignment' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_parameter_type' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_parameter_value' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_ptxas_path' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_result_alignment' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_static' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_set_tf32' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_options_specialize_dimension' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_profile_bytes' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_profile_description' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_profile_entry_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_profile_flops' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_profile_name' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_profile_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_profile_run_count' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_profile_seconds' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_stream_create' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_stream_native' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_stream_release' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_stream_synchronize' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_stream_wrap' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_tiling_count' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_tiling_position' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_type_byte_size' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_type_dims' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_type_dtype' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_type_rank' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_value_type' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_version' version='JITC_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_weights_add' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_weights_create' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_weights_map_file' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='jitc_weights_release' version='JITC_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='stub.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='constants' id='71b97ec5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VALUE_OF_JITC_ADJOINT' value='2'/>
      <enumerator name='VALUE_OF_JITC_ATTR_ALGORITHM' value='1'/>
      <enumerator name='VALUE_OF_JITC_ATTR_BASE_DILATIONS' value='1001'/>
      <enumerator name='VALUE_OF_JITC_ATTR_BATCH_GROUPS' value='2'/>
      <enumerator name='VALUE_OF_JITC_ATTR_COLLAPSED_DIMS' value='1002'/>
      <enumerator name='VALUE_OF_JITC_ATTR_DIMENSION' value='3'/>
      <enumerator name='VALUE_OF_JITC_ATTR_DIMENSIONS' value='1003'/>
      <enumerator name='VALUE_OF_JITC_ATTR_DIRECTION' value='4'/>
      <enumerator name='VALUE_OF_JITC_ATTR_DTYPE' value='5'/>
      <enumerator name='VALUE_OF_JITC_ATTR_EXPONENT_BITS' value='6'/>
      <enumerator name='VALUE_OF_JITC_ATTR_FEATURE_GROUPS' value='7'/>
      <enumerator name='VALUE_OF_JITC_ATTR_FFT_TYPE' value='8'/>
      <enumerator name='VALUE_OF_JITC_ATTR_FULL_PRECISION' value='19'/>
      <enumerator name='VALUE_OF_JITC_ATTR_INDEX_MAP' value='1004'/>
      <enumerator name='VALUE_OF_JITC_ATTR_INDEX_VECTOR_DIM' value='9'/>
      <enumerator name='VALUE_OF_JITC_ATTR_INDICES_BATCHING_DIMS' value='1005'/>
      <enumerator name='VALUE_OF_JITC_ATTR_INPUT_LAYOUT' value='1006'/>
      <enumerator name='VALUE_OF_JITC_ATTR_K' value='10'/>
      <enumerator name='VALUE_OF_JITC_ATTR_KERNEL_LAYOUT' value='1007'/>
      <enumerator name='VALUE_OF_JITC_ATTR_LEFT_SIDE' value='11'/>
      <enumerator name='VALUE_OF_JITC_ATTR_LHS_BATCHING' value='1008'/>
      <enumerator name='VALUE_OF_JITC_ATTR_LHS_CONTRACTING' value='1009'/>
      <enumerator name='VALUE_OF_JITC_ATTR_LIMITS' value='1010'/>
      <enumerator name='VALUE_OF_JITC_ATTR_LOWER' value='12'/>
      <enumerator name='VALUE_OF_JITC_ATTR_MANTISSA_BITS' value='13'/>
      <enumerator name='VALUE_OF_JITC_ATTR_MESSAGE' value='2001'/>
      <enumerator name='VALUE_OF_JITC_ATTR_OPERAND_BATCHING_DIMS' value='1011'/>
      <enumerator name='VALUE_OF_JITC_ATTR_OUTPUT_LAYOUT' value='1012'/>
      <enumerator name='VALUE_OF_JITC_ATTR_PADDING_HIGH' value='1013'/>
      <enumerator name='VALUE_OF_JITC_ATTR_PADDING_INTERIOR' value='1014'/>
      <enumerator name='VALUE_OF_JITC_ATTR_PADDING_LOW' value='1015'/>
      <enumerator name='VALUE_OF_JITC_ATTR_REVERSE' value='14'/>
      <enumerator name='VALUE_OF_JITC_ATTR_RHS_BATCHING' value='1016'/>
      <enumerator name='VALUE_OF_JITC_ATTR_RHS_CONTRACTING' value='1017'/>
      <enumerator name='VALUE_OF_JITC_ATTR_SHAPE' value='1018'/>
      <enumerator name='VALUE_OF_JITC_ATTR_SIZES' value='1019'/>
      <enumerator name='VALUE_OF_JITC_ATTR_STARTS' value='1020'/>
      <enumerator name='VALUE_OF_JITC_ATTR_STRIDES' value='1021'/>
      <enumerator name='VALUE_OF_JITC_ATTR_TOTAL_ORDER' value='15'/>
      <enumerator name='VALUE_OF_JITC_ATTR_TRANSPOSE' value='16'/>
      <enumerator name='VALUE_OF_JITC_ATTR_UNIQUE_INDICES' value='17'/>
      <enumerator name='VALUE_OF_JITC_ATTR_UNIT_DIAGONAL' value='18'/>
      <enumerator name='VALUE_OF_JITC_ATTR_WINDOW_DILATIONS' value='1022'/>
      <enumerator name='VALUE_OF_JITC_ATTR_WINDOW_DIMS' value='1023'/>
      <enumerator name='VALUE_OF_JITC_ATTR_WINDOW_REVERSAL' value='1024'/>
      <enumerator name='VALUE_OF_JITC_BF16' value='11'/>
      <enumerator name='VALUE_OF_JITC_BOOL' value='1'/>
      <enumerator name='VALUE_OF_JITC_BORDER_EDGE' value='0'/>
      <enumerator name='VALUE_OF_JITC_BORDER_REFLECT' value='1'/>
      <enumerator name='VALUE_OF_JITC_BORDER_WRAP' value='2'/>
      <enumerator name='VALUE_OF_JITC_C128' value='15'/>
      <enumerator name='VALUE_OF_JITC_C64' value='14'/>
      <enumerator name='VALUE_OF_JITC_CACHE_DISK' value='4'/>
      <enumerator name='VALUE_OF_JITC_CACHE_FUNCTIONS' value='1'/>
      <enumerator name='VALUE_OF_JITC_CACHE_KERNELS' value='3'/>
      <enumerator name='VALUE_OF_JITC_CACHE_PROGRAMS' value='2'/>
      <enumerator name='VALUE_OF_JITC_CANCELLED' value='6'/>
      <enumerator name='VALUE_OF_JITC_DL_BFLOAT' value='4'/>
      <enumerator name='VALUE_OF_JITC_DL_BOOL' value='6'/>
      <enumerator name='VALUE_OF_JITC_DL_COMPLEX' value='5'/>
      <enumerator name='VALUE_OF_JITC_DL_CPU' value='1'/>
      <enumerator name='VALUE_OF_JITC_DL_CUDA' value='2'/>
      <enumerator name='VALUE_OF_JITC_DL_CUDA_HOST' value='3'/>
      <enumerator name='VALUE_OF_JITC_DL_CUDA_MANAGED' value='13'/>
      <enumerator name='VALUE_OF_JITC_DL_F4E2M1FN' value='17'/>
      <enumerator name='VALUE_OF_JITC_DL_F8E3M4' value='7'/>
      <enumerator name='VALUE_OF_JITC_DL_F8E4M3' value='8'/>
      <enumerator name='VALUE_OF_JITC_DL_F8E4M3B11FNUZ' value='9'/>
      <enumerator name='VALUE_OF_JITC_DL_F8E4M3FN' value='10'/>
      <enumerator name='VALUE_OF_JITC_DL_F8E4M3FNUZ' value='11'/>
      <enumerator name='VALUE_OF_JITC_DL_F8E5M2' value='12'/>
      <enumerator name='VALUE_OF_JITC_DL_F8E5M2FNUZ' value='13'/>
      <enumerator name='VALUE_OF_JITC_DL_F8E8M0FNU' value='14'/>
      <enumerator name='VALUE_OF_JITC_DL_FLOAT' value='2'/>
      <enumerator name='VALUE_OF_JITC_DL_INT' value='0'/>
      <enumerator name='VALUE_OF_JITC_DL_UINT' value='1'/>
      <enumerator name='VALUE_OF_JITC_EQ' value='0'/>
      <enumerator name='VALUE_OF_JITC_F16' value='10'/>
      <enumerator name='VALUE_OF_JITC_F32' value='12'/>
      <enumerator name='VALUE_OF_JITC_F4E2M1FN' value='24'/>
      <enumerator name='VALUE_OF_JITC_F64' value='13'/>
      <enumerator name='VALUE_OF_JITC_F8E3M4' value='16'/>
      <enumerator name='VALUE_OF_JITC_F8E4M3' value='17'/>
      <enumerator name='VALUE_OF_JITC_F8E4M3B11FNUZ' value='18'/>
      <enumerator name='VALUE_OF_JITC_F8E4M3FN' value='19'/>
      <enumerator name='VALUE_OF_JITC_F8E4M3FNUZ' value='20'/>
      <enumerator name='VALUE_OF_JITC_F8E5M2' value='21'/>
      <enumerator name='VALUE_OF_JITC_F8E5M2FNUZ' value='22'/>
      <enumerator name='VALUE_OF_JITC_F8E8M0FNU' value='23'/>
      <enumerator name='VALUE_OF_JITC_FFT' value='0'/>
      <enumerator name='VALUE_OF_JITC_FORMAT_BYTECODE' value='2'/>
      <enumerator name='VALUE_OF_JITC_FORMAT_DOT' value='4'/>
      <enumerator name='VALUE_OF_JITC_FORMAT_JSON' value='3'/>
      <enumerator name='VALUE_OF_JITC_FORMAT_TEXT' value='1'/>
      <enumerator name='VALUE_OF_JITC_GE' value='2'/>
      <enumerator name='VALUE_OF_JITC_GT' value='3'/>
      <enumerator name='VALUE_OF_JITC_I16' value='3'/>
      <enumerator name='VALUE_OF_JITC_I2' value='27'/>
      <enumerator name='VALUE_OF_JITC_I32' value='4'/>
      <enumerator name='VALUE_OF_JITC_I4' value='25'/>
      <enumerator name='VALUE_OF_JITC_I64' value='5'/>
      <enumerator name='VALUE_OF_JITC_I8' value='2'/>
      <enumerator name='VALUE_OF_JITC_IFFT' value='1'/>
      <enumerator name='VALUE_OF_JITC_INTERNAL' value='5'/>
      <enumerator name='VALUE_OF_JITC_INVALID_ARGUMENT' value='1'/>
      <enumerator name='VALUE_OF_JITC_IRFFT' value='3'/>
      <enumerator name='VALUE_OF_JITC_LE' value='4'/>
      <enumerator name='VALUE_OF_JITC_LOG_INFO' value='1'/>
      <enumerator name='VALUE_OF_JITC_LOG_WARNING' value='2'/>
      <enumerator name='VALUE_OF_JITC_LT' value='5'/>
      <enumerator name='VALUE_OF_JITC_NE' value='1'/>
      <enumerator name='VALUE_OF_JITC_NOT_MAPPED' value='-1'/>
      <enumerator name='VALUE_OF_JITC_NO_TRANSPOSE' value='0'/>
      <enumerator name='VALUE_OF_JITC_OK' value='0'/>
      <enumerator name='VALUE_OF_JITC_OP_ABS' value='1'/>
      <enumerator name='VALUE_OF_JITC_OP_ACOS' value='2'/>
      <enumerator name='VALUE_OF_JITC_OP_ACOSH' value='3'/>
      <enumerator name='VALUE_OF_JITC_OP_ADD' value='1001'/>
      <enumerator name='VALUE_OF_JITC_OP_AND' value='1002'/>
      <enumerator name='VALUE_OF_JITC_OP_ASIN' value='4'/>
      <enumerator name='VALUE_OF_JITC_OP_ASINH' value='5'/>
      <enumerator name='VALUE_OF_JITC_OP_ATAN' value='6'/>
      <enumerator name='VALUE_OF_JITC_OP_ATAN2' value='1003'/>
      <enumerator name='VALUE_OF_JITC_OP_ATANH' value='7'/>
      <enumerator name='VALUE_OF_JITC_OP_BESSEL_I1E' value='8'/>
      <enumerator name='VALUE_OF_JITC_OP_CBRT' value='9'/>
      <enumerator name='VALUE_OF_JITC_OP_CEIL' value='10'/>
      <enumerator name='VALUE_OF_JITC_OP_COMPLEX' value='1004'/>
      <enumerator name='VALUE_OF_JITC_OP_CONJ' value='11'/>
      <enumerator name='VALUE_OF_JITC_OP_COS' value='12'/>
      <enumerator name='VALUE_OF_JITC_OP_COSH' value='13'/>
      <enumerator name='VALUE_OF_JITC_OP_COUNT_LEADING_ZEROS' value='14'/>
      <enumerator name='VALUE_OF_JITC_OP_DIGAMMA' value='15'/>
      <enumerator name='VALUE_OF_JITC_OP_DIVIDE' value='1005'/>
      <enumerator name='VALUE_OF_JITC_OP_ERF' value='16'/>
      <enumerator name='VALUE_OF_JITC_OP_ERFC' value='17'/>
      <enumerator name='VALUE_OF_JITC_OP_ERFC_INV' value='18'/>
      <enumerator name='VALUE_OF_JITC_OP_ERF_INV' value='19'/>
      <enumerator name='VALUE_OF_JITC_OP_EXP' value='20'/>
      <enumerator name='VALUE_OF_JITC_OP_EXP2' value='46'/>
      <enumerator name='VALUE_OF_JITC_OP_EXPM1' value='21'/>
      <enumerator name='VALUE_OF_JITC_OP_FLOOR' value='22'/>
      <enumerator name='VALUE_OF_JITC_OP_HYPOT' value='1006'/>
      <enumerator name='VALUE_OF_JITC_OP_IMAG' value='23'/>
      <enumerator name='VALUE_OF_JITC_OP_IS_FINITE' value='24'/>
      <enumerator name='VALUE_OF_JITC_OP_IS_INF' value='25'/>
      <enumerator name='VALUE_OF_JITC_OP_IS_NEG_INF' value='26'/>
      <enumerator name='VALUE_OF_JITC_OP_IS_POS_INF' value='27'/>
      <enumerator name='VALUE_OF_JITC_OP_LGAMMA' value='28'/>
      <enumerator name='VALUE_OF_JITC_OP_LOG' value='29'/>
      <enumerator name='VALUE_OF_JITC_OP_LOG1P' value='30'/>
      <enumerator name='VALUE_OF_JITC_OP_LOG2' value='47'/>
      <enumerator name='VALUE_OF_JITC_OP_LOGISTIC' value='31'/>
      <enumerator name='VALUE_OF_JITC_OP_MAXIMUM' value='1007'/>
      <enumerator name='VALUE_OF_JITC_OP_MINIMUM' value='1008'/>
      <enumerator name='VALUE_OF_JITC_OP_MULTIPLY' value='1009'/>
      <enumerator name='VALUE_OF_JITC_OP_NEGATE' value='32'/>
      <enumerator name='VALUE_OF_JITC_OP_NEXT_AFTER' value='1010'/>
      <enumerator name='VALUE_OF_JITC_OP_NOT' value='33'/>
      <enumerator name='VALUE_OF_JITC_OP_OR' value='1011'/>
      <enumerator name='VALUE_OF_JITC_OP_POLYGAMMA' value='1012'/>
      <enumerator name='VALUE_OF_JITC_OP_POPCOUNT' value='34'/>
      <enumerator name='VALUE_OF_JITC_OP_POWER' value='1013'/>
      <enumerator name='VALUE_OF_JITC_OP_REAL' value='35'/>
      <enumerator name='VALUE_OF_JITC_OP_REMAINDER' value='1014'/>
      <enumerator name='VALUE_OF_JITC_OP_ROUND' value='36'/>
      <enumerator name='VALUE_OF_JITC_OP_ROUND_EVEN' value='37'/>
      <enumerator name='VALUE_OF_JITC_OP_RSQRT' value='38'/>
      <enumerator name='VALUE_OF_JITC_OP_SHIFT_LEFT' value='1015'/>
      <enumerator name='VALUE_OF_JITC_OP_SHIFT_RIGHT_ARITHMETIC' value='1016'/>
      <enumerator name='VALUE_OF_JITC_OP_SHIFT_RIGHT_LOGICAL' value='1017'/>
      <enumerator name='VALUE_OF_JITC_OP_SIGN' value='39'/>
      <enumerator name='VALUE_OF_JITC_OP_SIN' value='40'/>
      <enumerator name='VALUE_OF_JITC_OP_SINH' value='41'/>
      <enumerator name='VALUE_OF_JITC_OP_SQRT' value='42'/>
      <enumerator name='VALUE_OF_JITC_OP_SQUARE' value='43'/>
      <enumerator name='VALUE_OF_JITC_OP_SUBTRACT' value='1018'/>
      <enumerator name='VALUE_OF_JITC_OP_TAN' value='44'/>
      <enumerator name='VALUE_OF_JITC_OP_TANH' value='45'/>
      <enumerator name='VALUE_OF_JITC_OP_XOR' value='1019'/>
      <enumerator name='VALUE_OF_JITC_OP_ZETA' value='1020'/>
      <enumerator name='VALUE_OF_JITC_RESOURCE_EXHAUSTED' value='3'/>
      <enumerator name='VALUE_OF_JITC_RFFT' value='2'/>
      <enumerator name='VALUE_OF_JITC_RNG_DEFAULT' value='0'/>
      <enumerator name='VALUE_OF_JITC_RNG_PHILOX' value='2'/>
      <enumerator name='VALUE_OF_JITC_RNG_THREE_FRY' value='1'/>
      <enumerator name='VALUE_OF_JITC_STAGE_ASM' value='6'/>
      <enumerator name='VALUE_OF_JITC_STAGE_GRAPH' value='2'/>
      <enumerator name='VALUE_OF_JITC_STAGE_INPUT' value='1'/>
      <enumerator name='VALUE_OF_JITC_STAGE_KERNELS' value='4'/>
      <enumerator name='VALUE_OF_JITC_STAGE_LLVM' value='5'/>
      <enumerator name='VALUE_OF_JITC_STAGE_LLVM_OPTIMIZED' value='8'/>
      <enumerator name='VALUE_OF_JITC_STAGE_OPTIMIZED' value='3'/>
      <enumerator name='VALUE_OF_JITC_STAGE_PTX' value='7'/>
      <enumerator name='VALUE_OF_JITC_STAT_BYTES' value='5'/>
      <enumerator name='VALUE_OF_JITC_STAT_ENTRIES' value='4'/>
      <enumerator name='VALUE_OF_JITC_STAT_EVICTIONS' value='3'/>
      <enumerator name='VALUE_OF_JITC_STAT_FAULTS' value='6'/>
      <enumerator name='VALUE_OF_JITC_STAT_HITS' value='1'/>
      <enumerator name='VALUE_OF_JITC_STAT_MISSES' value='2'/>
      <enumerator name='VALUE_OF_JITC_TRANSPOSE' value='1'/>
      <enumerator name='VALUE_OF_JITC_U16' value='7'/>
      <enumerator name='VALUE_OF_JITC_U2' value='28'/>
      <enumerator name='VALUE_OF_JITC_U32' value='8'/>
      <enumerator name='VALUE_OF_JITC_U4' value='26'/>
      <enumerator name='VALUE_OF_JITC_U64' value='9'/>
      <enumerator name='VALUE_OF_JITC_U8' value='6'/>
      <enumerator name='VALUE_OF_JITC_UNAVAILABLE' value='4'/>
      <enumerator name='VALUE_OF_JITC_UNKNOWN_DIM' value='-1'/>
      <enumerator name='VALUE_OF_JITC_UNSUPPORTED' value='2'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='jitc_collectives' size-in-bits='256' is-struct='yes' visibility='default' id='62b42ba3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='all_gather' type-id='dff42d58' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='all_to_all' type-id='33181426' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='permute' type-id='9e7454f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitc_dl_managed_tensor' size-in-bits='640' is-struct='yes' visibility='default' id='69d422d8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='major_version' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='minor_version' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='manager_context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='deleter' type-id='8752316f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tensor' type-id='fd5d78fb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitc_dl_tensor' size-in-bits='384' is-struct='yes' visibility='default' id='48585f66'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device_type' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='device_id' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ndim' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='dtype_code' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='168'>
        <var-decl name='dtype_bits' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='176'>
        <var-decl name='dtype_lanes' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shape' type-id='cb785ebf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='strides' type-id='cb785ebf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='byte_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitc_dl_unversioned_tensor' size-in-bits='512' is-struct='yes' visibility='default' id='bc84d8ef'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='tensor' type-id='fd5d78fb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='manager_context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='deleter' type-id='3c1de6e2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitc_group' size-in-bits='192' is-struct='yes' visibility='default' id='5a9bf9d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ranks' type-id='1f526493' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='position' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='jitc_view' size-in-bits='448' is-struct='yes' visibility='default' id='e84e652b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='dtype' type-id='ab57c787' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='rank' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='dims' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='strides' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='memory' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint16_t' type-id='f0981eeb' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eed' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='jitc_all_gather_callback' type-id='941205d8' id='dff42d58'/>
    <typedef-decl name='jitc_all_to_all_callback' type-id='941205d8' id='33181426'/>
    <typedef-decl name='jitc_allocate_callback' type-id='71b26e6e' id='e8afc074'/>
    <typedef-decl name='jitc_attribute' type-id='3ff5601b' id='f44fe9db'/>
    <typedef-decl name='jitc_attributes' type-id='37c4d487' id='41ccd378'/>
    <typedef-decl name='jitc_binary_op' type-id='3ff5601b' id='5ab95e52'/>
    <typedef-decl name='jitc_border' type-id='3ff5601b' id='c52682ab'/>
    <typedef-decl name='jitc_buffer' type-id='b3dbe64c' id='1bd50f57'/>
    <typedef-decl name='jitc_bytes' type-id='29934121' id='54d218b8'/>
    <typedef-decl name='jitc_cache' type-id='3ff5601b' id='f9a4e111'/>
    <typedef-decl name='jitc_call' type-id='54773c46' id='83ff5c05'/>
    <typedef-decl name='jitc_code' type-id='3ff5601b' id='802e26c8'/>
    <typedef-decl name='jitc_collectives' type-id='62b42ba3' id='366c5f66'/>
    <typedef-decl name='jitc_comparison' type-id='3ff5601b' id='80faca30'/>
    <typedef-decl name='jitc_context' type-id='66b4d84d' id='6b3b7cc8'/>
    <typedef-decl name='jitc_context_options' type-id='d0d70638' id='7ddf8f55'/>
    <typedef-decl name='jitc_custom_call_callback' type-id='9dd9ef91' id='b8d637ab'/>
    <typedef-decl name='jitc_deallocate_callback' type-id='1f6ac5aa' id='12501949'/>
    <typedef-decl name='jitc_device' type-id='eb17a644' id='3388900f'/>
    <typedef-decl name='jitc_dl_managed_tensor' type-id='69d422d8' id='f6e87cf9'/>
    <typedef-decl name='jitc_dl_tensor' type-id='48585f66' id='fd5d78fb'/>
    <typedef-decl name='jitc_dl_unversioned_tensor' type-id='bc84d8ef' id='239bc3f6'/>
    <typedef-decl name='jitc_dtype' type-id='3ff5601b' id='ab57c787'/>
    <typedef-decl name='jitc_error' type-id='93d2fdc4' id='8fe2bee5'/>
    <typedef-decl name='jitc_event' type-id='5731073e' id='8634d9db'/>
    <typedef-decl name='jitc_executable' type-id='419b4272' id='cfd73259'/>
    <typedef-decl name='jitc_fft_type' type-id='3ff5601b' id='cb616770'/>
    <typedef-decl name='jitc_format' type-id='3ff5601b' id='c12e7d7e'/>
    <typedef-decl name='jitc_function' type-id='c34812f6' id='bcbf6f85'/>
    <typedef-decl name='jitc_graph' type-id='9760bcda' id='42e2d7a3'/>
    <typedef-decl name='jitc_group' type-id='5a9bf9d5' id='2d7499d8'/>
    <typedef-decl name='jitc_launch_state' type-id='a20e2fc3' id='dcd87ba0'/>
    <typedef-decl name='jitc_log_callback' type-id='03e976a4' id='e72740d9'/>
    <typedef-decl name='jitc_log_level' type-id='3ff5601b' id='d72754b4'/>
    <typedef-decl name='jitc_options' type-id='b2f80e0c' id='58da3cd9'/>
    <typedef-decl name='jitc_parallel_for_callback' type-id='5ca57221' id='763c30f4'/>
    <typedef-decl name='jitc_permute_callback' type-id='f9c37159' id='9e7454f5'/>
    <typedef-decl name='jitc_profile' type-id='cede18df' id='e75db552'/>
    <typedef-decl name='jitc_recv_callback' type-id='9927605a' id='8244a675'/>
    <typedef-decl name='jitc_release_callback' type-id='b7f9d8e6' id='a4099f80'/>
    <typedef-decl name='jitc_result_allocator' type-id='a61a872f' id='ca060d1a'/>
    <typedef-decl name='jitc_rng_algorithm' type-id='3ff5601b' id='90877078'/>
    <typedef-decl name='jitc_send_callback' type-id='9927605a' id='53976c4f'/>
    <typedef-decl name='jitc_stage' type-id='3ff5601b' id='f091ba19'/>
    <typedef-decl name='jitc_statistic' type-id='3ff5601b' id='b5ea02a9'/>
    <typedef-decl name='jitc_stream' type-id='787fdf5a' id='d4a56219'/>
    <typedef-decl name='jitc_task_callback' type-id='76794904' id='ce9e0b2e'/>
    <typedef-decl name='jitc_tiling' type-id='103ac3d1' id='b9360486'/>
    <typedef-decl name='jitc_transpose' type-id='3ff5601b' id='05e30624'/>
    <typedef-decl name='jitc_type' type-id='671b07d2' id='4cc8b289'/>
    <typedef-decl name='jitc_unary_op' type-id='3ff5601b' id='f0bf14fe'/>
    <typedef-decl name='jitc_value' type-id='6a8c504b' id='582d4aae'/>
    <typedef-decl name='jitc_view' type-id='e84e652b' id='5bf8b29c'/>
    <typedef-decl name='jitc_weights' type-id='d26ed6db' id='f96ca112'/>
    <typedef-decl name='size_t' type-id='f0981eed' id='b59d7dce'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eed'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='3ff5601b' const='yes' id='922df12b'/>
    <pointer-type-def type-id='922df12b' size-in-bits='64' id='1f526493'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <qualified-type-def type-id='41ccd378' const='yes' id='9cacb668'/>
    <pointer-type-def type-id='9cacb668' size-in-bits='64' id='e5e2e9e6'/>
    <qualified-type-def type-id='1bd50f57' const='yes' id='3dc80d87'/>
    <pointer-type-def type-id='3dc80d87' size-in-bits='64' id='eeed8757'/>
    <qualified-type-def type-id='54d218b8' const='yes' id='881c2a28'/>
    <pointer-type-def type-id='881c2a28' size-in-bits='64' id='46562126'/>
    <qualified-type-def type-id='83ff5c05' const='yes' id='ec7d9735'/>
    <pointer-type-def type-id='ec7d9735' size-in-bits='64' id='68b4e5cd'/>
    <qualified-type-def type-id='366c5f66' const='yes' id='095d8c56'/>
    <pointer-type-def type-id='095d8c56' size-in-bits='64' id='3a442734'/>
    <qualified-type-def type-id='6b3b7cc8' const='yes' id='c53d5478'/>
    <pointer-type-def type-id='c53d5478' size-in-bits='64' id='d18bbd16'/>
    <qualified-type-def type-id='7ddf8f55' const='yes' id='a15143c5'/>
    <pointer-type-def type-id='a15143c5' size-in-bits='64' id='e1edf13d'/>
    <qualified-type-def type-id='3388900f' const='yes' id='020d0bdf'/>
    <pointer-type-def type-id='020d0bdf' size-in-bits='64' id='2f89d2af'/>
    <qualified-type-def type-id='fd5d78fb' const='yes' id='befd37cb'/>
    <pointer-type-def type-id='befd37cb' size-in-bits='64' id='899ef733'/>
    <qualified-type-def type-id='899ef733' const='yes' id='daca3dc8'/>
    <pointer-type-def type-id='daca3dc8' size-in-bits='64' id='4e5f6ac6'/>
    <qualified-type-def type-id='ab57c787' const='yes' id='eb306977'/>
    <pointer-type-def type-id='eb306977' size-in-bits='64' id='9a35dd67'/>
    <qualified-type-def type-id='8fe2bee5' const='yes' id='a7674555'/>
    <pointer-type-def type-id='a7674555' size-in-bits='64' id='069266ed'/>
    <qualified-type-def type-id='8634d9db' const='yes' id='5479eaab'/>
    <pointer-type-def type-id='5479eaab' size-in-bits='64' id='7cec2913'/>
    <qualified-type-def type-id='cfd73259' const='yes' id='4152e7e9'/>
    <pointer-type-def type-id='4152e7e9' size-in-bits='64' id='9882d7f9'/>
    <qualified-type-def type-id='bcbf6f85' const='yes' id='474674f5'/>
    <pointer-type-def type-id='474674f5' size-in-bits='64' id='12e9fb0d'/>
    <qualified-type-def type-id='42e2d7a3' const='yes' id='1db678f3'/>
    <pointer-type-def type-id='1db678f3' size-in-bits='64' id='9f403d9b'/>
    <qualified-type-def type-id='9f403d9b' const='yes' id='7bb18390'/>
    <pointer-type-def type-id='7bb18390' size-in-bits='64' id='72725dce'/>
    <qualified-type-def type-id='2d7499d8' const='yes' id='28486d88'/>
    <pointer-type-def type-id='28486d88' size-in-bits='64' id='0c049606'/>
    <qualified-type-def type-id='58da3cd9' const='yes' id='db50dd09'/>
    <pointer-type-def type-id='db50dd09' size-in-bits='64' id='634c1e19'/>
    <qualified-type-def type-id='e75db552' const='yes' id='d1b094e2'/>
    <pointer-type-def type-id='d1b094e2' size-in-bits='64' id='e0fa36d8'/>
    <qualified-type-def type-id='d4a56219' const='yes' id='5e043f69'/>
    <pointer-type-def type-id='5e043f69' size-in-bits='64' id='43af9679'/>
    <qualified-type-def type-id='b9360486' const='yes' id='1b2ab716'/>
    <pointer-type-def type-id='1b2ab716' size-in-bits='64' id='003e7374'/>
    <qualified-type-def type-id='4cc8b289' const='yes' id='3e6298d9'/>
    <pointer-type-def type-id='3e6298d9' size-in-bits='64' id='2836c689'/>
    <qualified-type-def type-id='582d4aae' const='yes' id='22f43dfe'/>
    <pointer-type-def type-id='22f43dfe' size-in-bits='64' id='da7d54bc'/>
    <qualified-type-def type-id='5bf8b29c' const='yes' id='d2481a0c'/>
    <pointer-type-def type-id='d2481a0c' size-in-bits='64' id='2d8129d2'/>
    <qualified-type-def type-id='f96ca112' const='yes' id='ea9e5342'/>
    <pointer-type-def type-id='ea9e5342' size-in-bits='64' id='bf3d4cb8'/>
    <qualified-type-def type-id='b59d7dce' const='yes' id='d0fa5dde'/>
    <pointer-type-def type-id='d0fa5dde' size-in-bits='64' id='ee21e71c'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <pointer-type-def type-id='41ccd378' size-in-bits='64' id='ca65975f'/>
    <pointer-type-def type-id='1bd50f57' size-in-bits='64' id='379143ca'/>
    <pointer-type-def type-id='379143ca' size-in-bits='64' id='59add9a0'/>
    <pointer-type-def type-id='54d218b8' size-in-bits='64' id='02c72189'/>
    <pointer-type-def type-id='02c72189' size-in-bits='64' id='0279f399'/>
    <pointer-type-def type-id='6b3b7cc8' size-in-bits='64' id='be4c323d'/>
    <pointer-type-def type-id='be4c323d' size-in-bits='64' id='a8f2da35'/>
    <pointer-type-def type-id='7ddf8f55' size-in-bits='64' id='89fb797e'/>
    <pointer-type-def type-id='89fb797e' size-in-bits='64' id='8adfff3c'/>
    <pointer-type-def type-id='3388900f' size-in-bits='64' id='5da6ecf2'/>
    <pointer-type-def type-id='5da6ecf2' size-in-bits='64' id='45c6d808'/>
    <pointer-type-def type-id='69d422d8' size-in-bits='64' id='0925cb0e'/>
    <pointer-type-def type-id='f6e87cf9' size-in-bits='64' id='0925cb0f'/>
    <pointer-type-def type-id='0925cb0f' size-in-bits='64' id='8a7ec9ac'/>
    <pointer-type-def type-id='bc84d8ef' size-in-bits='64' id='9a8e4f17'/>
    <pointer-type-def type-id='239bc3f6' size-in-bits='64' id='9a8e4f18'/>
    <pointer-type-def type-id='9a8e4f18' size-in-bits='64' id='8b06bd07'/>
    <pointer-type-def type-id='8fe2bee5' size-in-bits='64' id='d338d4a2'/>
    <pointer-type-def type-id='db5d24d5' size-in-bits='64' id='9dd9ef91'/>
    <pointer-type-def type-id='2e57c9a6' size-in-bits='64' id='941205d8'/>
    <pointer-type-def type-id='10fb64ed' size-in-bits='64' id='f9c37159'/>
    <pointer-type-def type-id='c9c985f0' size-in-bits='64' id='9927605a'/>
    <pointer-type-def type-id='8634d9db' size-in-bits='64' id='a0e32234'/>
    <pointer-type-def type-id='a0e32234' size-in-bits='64' id='638eb53a'/>
    <pointer-type-def type-id='cfd73259' size-in-bits='64' id='6f6931e0'/>
    <pointer-type-def type-id='6f6931e0' size-in-bits='64' id='2c9960fe'/>
    <pointer-type-def type-id='bcbf6f85' size-in-bits='64' id='2b1cf96c'/>
    <pointer-type-def type-id='2b1cf96c' size-in-bits='64' id='249c6932'/>
    <pointer-type-def type-id='42e2d7a3' size-in-bits='64' id='4e9657e8'/>
    <pointer-type-def type-id='4e9657e8' size-in-bits='64' id='78ac2666'/>
    <pointer-type-def type-id='dcd87ba0' size-in-bits='64' id='77d155e3'/>
    <pointer-type-def type-id='77d155e3' size-in-bits='64' id='678a0b6b'/>
    <pointer-type-def type-id='58da3cd9' size-in-bits='64' id='f83e583a'/>
    <pointer-type-def type-id='f83e583a' size-in-bits='64' id='da24a130'/>
    <pointer-type-def type-id='e75db552' size-in-bits='64' id='fed4b427'/>
    <pointer-type-def type-id='fed4b427' size-in-bits='64' id='35d77077'/>
    <pointer-type-def type-id='d4a56219' size-in-bits='64' id='48e00df8'/>
    <pointer-type-def type-id='48e00df8' size-in-bits='64' id='8ab5c196'/>
    <pointer-type-def type-id='582d4aae' size-in-bits='64' id='2544902b'/>
    <qualified-type-def type-id='2544902b' const='yes' id='0da6e160'/>
    <pointer-type-def type-id='0da6e160' size-in-bits='64' id='c7b4a77e'/>
    <pointer-type-def type-id='2544902b' size-in-bits='64' id='abeeb193'/>
    <pointer-type-def type-id='5bf8b29c' size-in-bits='64' id='60a4157b'/>
    <pointer-type-def type-id='f96ca112' size-in-bits='64' id='98f9dcab'/>
    <pointer-type-def type-id='98f9dcab' size-in-bits='64' id='52561f13'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='784cd093' size-in-bits='64' id='8752316f'/>
    <pointer-type-def type-id='ab93f828' size-in-bits='64' id='3c1de6e2'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='60d93f92' size-in-bits='64' id='03e976a4'/>
    <pointer-type-def type-id='609191f2' size-in-bits='64' id='76794904'/>
    <pointer-type-def type-id='550a35bd' size-in-bits='64' id='5ca57221'/>
    <pointer-type-def type-id='65c9a2a8' size-in-bits='64' id='1f6ac5aa'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='95bbaf63' size-in-bits='64' id='a61a872f'/>
    <pointer-type-def type-id='372c10fc' size-in-bits='64' id='71b26e6e'/>
    <qualified-type-def type-id='eaa32e2f' const='yes' id='83be723c'/>
    <pointer-type-def type-id='83be723c' size-in-bits='64' id='7acd98a2'/>
    <class-decl name='jitc_attributes' is-struct='yes' visibility='default' is-declaration-only='yes' id='37c4d487'/>
    <class-decl name='jitc_buffer' is-struct='yes' visibility='default' is-declaration-only='yes' id='b3dbe64c'/>
    <class-decl name='jitc_bytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='29934121'/>
    <class-decl name='jitc_call' is-struct='yes' visibility='default' is-declaration-only='yes' id='54773c46'/>
    <class-decl name='jitc_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='66b4d84d'/>
    <class-decl name='jitc_context_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='d0d70638'/>
    <class-decl name='jitc_device' is-struct='yes' visibility='default' is-declaration-only='yes' id='eb17a644'/>
    <class-decl name='jitc_error' is-struct='yes' visibility='default' is-declaration-only='yes' id='93d2fdc4'/>
    <class-decl name='jitc_event' is-struct='yes' visibility='default' is-declaration-only='yes' id='5731073e'/>
    <class-decl name='jitc_executable' is-struct='yes' visibility='default' is-declaration-only='yes' id='419b4272'/>
    <class-decl name='jitc_function' is-struct='yes' visibility='default' is-declaration-only='yes' id='c34812f6'/>
    <class-decl name='jitc_graph' is-struct='yes' visibility='default' is-declaration-only='yes' id='9760bcda'/>
    <class-decl name='jitc_launch_state' is-struct='yes' visibility='default' is-declaration-only='yes' id='a20e2fc3'/>
    <class-decl name='jitc_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='b2f80e0c'/>
    <class-decl name='jitc_profile' is-struct='yes' visibility='default' is-declaration-only='yes' id='cede18df'/>
    <class-decl name='jitc_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='787fdf5a'/>
    <class-decl name='jitc_tiling' is-struct='yes' visibility='default' is-declaration-only='yes' id='103ac3d1'/>
    <class-decl name='jitc_type' is-struct='yes' visibility='default' is-declaration-only='yes' id='671b07d2'/>
    <class-decl name='jitc_value' is-struct='yes' visibility='default' is-declaration-only='yes' id='6a8c504b'/>
    <class-decl name='jitc_weights' is-struct='yes' visibility='default' is-declaration-only='yes' id='d26ed6db'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='jitc_version' mangled-name='jitc_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_version@@JITC_0.1'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_bytes_data' mangled-name='jitc_bytes_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_bytes_data@@JITC_0.1'>
      <parameter type-id='46562126'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_bytes_size' mangled-name='jitc_bytes_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_bytes_size@@JITC_0.1'>
      <parameter type-id='46562126'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_bytes_release' mangled-name='jitc_bytes_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_bytes_release@@JITC_0.1'>
      <parameter type-id='02c72189'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_error_create' mangled-name='jitc_error_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_error_create@@JITC_0.1'>
      <parameter type-id='802e26c8'/>
      <parameter type-id='80f4b756'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_error_code' mangled-name='jitc_error_code' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_error_code@@JITC_0.1'>
      <parameter type-id='069266ed'/>
      <return type-id='802e26c8'/>
    </function-decl>
    <function-decl name='jitc_error_message' mangled-name='jitc_error_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_error_message@@JITC_0.1'>
      <parameter type-id='069266ed'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_error_file' mangled-name='jitc_error_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_error_file@@JITC_0.1'>
      <parameter type-id='069266ed'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_error_line' mangled-name='jitc_error_line' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_error_line@@JITC_0.1'>
      <parameter type-id='069266ed'/>
      <return type-id='3ff5601b'/>
    </function-decl>
    <function-decl name='jitc_error_column' mangled-name='jitc_error_column' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_error_column@@JITC_0.1'>
      <parameter type-id='069266ed'/>
      <return type-id='3ff5601b'/>
    </function-decl>
    <function-decl name='jitc_error_release' mangled-name='jitc_error_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_error_release@@JITC_0.1'>
      <parameter type-id='d338d4a2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_context_options_create' mangled-name='jitc_context_options_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_create@@JITC_0.1'>
      <parameter type-id='8adfff3c'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_options_release' mangled-name='jitc_context_options_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_release@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_thread_count' mangled-name='jitc_context_options_set_thread_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_thread_count@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_log' mangled-name='jitc_context_options_set_log' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_log@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='e72740d9'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a4099f80'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_create' mangled-name='jitc_context_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_create@@JITC_0.1'>
      <parameter type-id='e1edf13d'/>
      <parameter type-id='a8f2da35'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_release' mangled-name='jitc_context_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_release@@JITC_0.1'>
      <parameter type-id='be4c323d'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_context_thread_count' mangled-name='jitc_context_thread_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_thread_count@@JITC_0.1'>
      <parameter type-id='d18bbd16'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_dtype_name' mangled-name='jitc_dtype_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_dtype_name@@JITC_0.1'>
      <parameter type-id='ab57c787'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_dtype_size' mangled-name='jitc_dtype_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_dtype_size@@JITC_0.1'>
      <parameter type-id='ab57c787'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_type_dtype' mangled-name='jitc_type_dtype' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_type_dtype@@JITC_0.1'>
      <parameter type-id='2836c689'/>
      <return type-id='ab57c787'/>
    </function-decl>
    <function-decl name='jitc_type_rank' mangled-name='jitc_type_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_type_rank@@JITC_0.1'>
      <parameter type-id='2836c689'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_type_dims' mangled-name='jitc_type_dims' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_type_dims@@JITC_0.1'>
      <parameter type-id='2836c689'/>
      <return type-id='505bed1a'/>
    </function-decl>
    <function-decl name='jitc_type_byte_size' mangled-name='jitc_type_byte_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_type_byte_size@@JITC_0.1'>
      <parameter type-id='2836c689'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_graph_create' mangled-name='jitc_graph_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_create@@JITC_0.1'>
      <parameter type-id='80f4b756'/>
      <return type-id='4e9657e8'/>
    </function-decl>
    <function-decl name='jitc_graph_create_nested' mangled-name='jitc_graph_create_nested' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_create_nested@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='80f4b756'/>
      <return type-id='4e9657e8'/>
    </function-decl>
    <function-decl name='jitc_graph_release' mangled-name='jitc_graph_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_release@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_graph_parse' mangled-name='jitc_graph_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_parse@@JITC_0.1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='78ac2666'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_load' mangled-name='jitc_graph_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_load@@JITC_0.2'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='78ac2666'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_add_parameter' mangled-name='jitc_graph_add_parameter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_add_parameter@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_graph_name_dimension' mangled-name='jitc_graph_name_dimension' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_name_dimension@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_graph_set_location' mangled-name='jitc_graph_set_location' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_set_location@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_graph_check' mangled-name='jitc_graph_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_check@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_finish' mangled-name='jitc_graph_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_finish@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_parameter_count' mangled-name='jitc_graph_parameter_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_parameter_count@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_graph_parameter_type' mangled-name='jitc_graph_parameter_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_parameter_type@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2836c689'/>
    </function-decl>
    <function-decl name='jitc_graph_parameter_name' mangled-name='jitc_graph_parameter_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_parameter_name@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_graph_result_count' mangled-name='jitc_graph_result_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_result_count@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_graph_result_type' mangled-name='jitc_graph_result_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_result_type@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2836c689'/>
    </function-decl>
    <function-decl name='jitc_graph_result_name' mangled-name='jitc_graph_result_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_result_name@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_graph_find_parameter' mangled-name='jitc_graph_find_parameter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_find_parameter@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='80f4b756'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='jitc_graph_find_result' mangled-name='jitc_graph_find_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_find_result@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='80f4b756'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='jitc_value_type' mangled-name='jitc_value_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_value_type@@JITC_0.1'>
      <parameter type-id='da7d54bc'/>
      <return type-id='2836c689'/>
    </function-decl>
    <function-decl name='jitc_options_create' mangled-name='jitc_options_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_create@@JITC_0.1'>
      <parameter type-id='da24a130'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_release' mangled-name='jitc_options_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_release@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_options_set_parameter_type' mangled-name='jitc_options_set_parameter_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_parameter_type@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_specialize_dimension' mangled-name='jitc_options_specialize_dimension' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_specialize_dimension@@JITC_0.2'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_bound_dimension' mangled-name='jitc_options_bound_dimension' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_bound_dimension@@JITC_0.2'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_static' mangled-name='jitc_options_set_static' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_static@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_parameter_value' mangled-name='jitc_options_set_parameter_value' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_parameter_value@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_alignment' mangled-name='jitc_options_set_alignment' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_alignment@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_parameter_alignment' mangled-name='jitc_options_set_parameter_alignment' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_parameter_alignment@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_result_alignment' mangled-name='jitc_options_set_result_alignment' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_result_alignment@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_donate' mangled-name='jitc_options_donate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_donate@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_fast_compile' mangled-name='jitc_options_set_fast_compile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_fast_compile@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_deterministic_scatter' mangled-name='jitc_options_set_deterministic_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_deterministic_scatter@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_tf32' mangled-name='jitc_options_set_tf32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_tf32@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_cuda_data_dir' mangled-name='jitc_options_set_cuda_data_dir' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_cuda_data_dir@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='80f4b756'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_ptxas_path' mangled-name='jitc_options_set_ptxas_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_ptxas_path@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='80f4b756'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_embed_ir' mangled-name='jitc_options_set_embed_ir' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_embed_ir@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_export_locations' mangled-name='jitc_options_set_export_locations' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_export_locations@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_options_set_dump_dir' mangled-name='jitc_options_set_dump_dir' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_options_set_dump_dir@@JITC_0.1'>
      <parameter type-id='f83e583a'/>
      <parameter type-id='80f4b756'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_compile_ahead' mangled-name='jitc_graph_compile_ahead' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_compile_ahead@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='d18bbd16'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='634c1e19'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_op_scalar_like' mangled-name='jitc_op_scalar_like' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_scalar_like@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_full_like' mangled-name='jitc_op_full_like' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_full_like@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_broadcast_together' mangled-name='jitc_op_broadcast_together' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_broadcast_together@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_matmul' mangled-name='jitc_op_matmul' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_matmul@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_sum' mangled-name='jitc_op_sum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_sum@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_product' mangled-name='jitc_op_product' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_product@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_max' mangled-name='jitc_op_max' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_max@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_min' mangled-name='jitc_op_min' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_min@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_mean' mangled-name='jitc_op_mean' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_mean@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_variance' mangled-name='jitc_op_variance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_variance@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_argmax' mangled-name='jitc_op_argmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_argmax@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='ab57c787'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_argmin' mangled-name='jitc_op_argmin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_argmin@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='ab57c787'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_cumsum' mangled-name='jitc_op_cumsum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_cumsum@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_cumprod' mangled-name='jitc_op_cumprod' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_cumprod@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_cummax' mangled-name='jitc_op_cummax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_cummax@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_cummin' mangled-name='jitc_op_cummin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_cummin@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_take' mangled-name='jitc_op_take' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_take@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_segment_sum' mangled-name='jitc_op_segment_sum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_segment_sum@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_pad_border' mangled-name='jitc_op_pad_border' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_pad_border@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c52682ab'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_einsum' mangled-name='jitc_op_einsum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_einsum@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_softmax' mangled-name='jitc_op_softmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_softmax@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_layer_norm' mangled-name='jitc_op_layer_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_layer_norm@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_graph_add_attributes' mangled-name='jitc_graph_add_attributes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_add_attributes@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <return type-id='ca65975f'/>
    </function-decl>
    <function-decl name='jitc_attributes_set_int' mangled-name='jitc_attributes_set_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_attributes_set_int@@JITC_0.1'>
      <parameter type-id='ca65975f'/>
      <parameter type-id='f44fe9db'/>
      <parameter type-id='9da381c4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_attributes_set_ints' mangled-name='jitc_attributes_set_ints' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_attributes_set_ints@@JITC_0.1'>
      <parameter type-id='ca65975f'/>
      <parameter type-id='f44fe9db'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_attributes_set_text' mangled-name='jitc_attributes_set_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_attributes_set_text@@JITC_0.1'>
      <parameter type-id='ca65975f'/>
      <parameter type-id='f44fe9db'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_cache_limit' mangled-name='jitc_context_options_set_cache_limit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_cache_limit@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='f9a4e111'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_cache_dir' mangled-name='jitc_context_options_set_cache_dir' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_cache_dir@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_cache_statistic' mangled-name='jitc_context_cache_statistic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_cache_statistic@@JITC_0.1'>
      <parameter type-id='d18bbd16'/>
      <parameter type-id='f9a4e111'/>
      <parameter type-id='b5ea02a9'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='jitc_context_clear_caches' mangled-name='jitc_context_clear_caches' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_clear_caches@@JITC_0.1'>
      <parameter type-id='d18bbd16'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_count_devices' mangled-name='jitc_context_count_devices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_count_devices@@JITC_0.1'>
      <parameter type-id='d18bbd16'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='78c01427'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_device_open' mangled-name='jitc_device_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_device_open@@JITC_0.1'>
      <parameter type-id='d18bbd16'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='45c6d808'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_device_release' mangled-name='jitc_device_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_device_release@@JITC_0.1'>
      <parameter type-id='5da6ecf2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_device_target' mangled-name='jitc_device_target' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_device_target@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_device_description' mangled-name='jitc_device_description' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_device_description@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_device_uses_host_memory' mangled-name='jitc_device_uses_host_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_device_uses_host_memory@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='jitc_device_memory_in_use' mangled-name='jitc_device_memory_in_use' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_device_memory_in_use@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_device_peak_memory' mangled-name='jitc_device_peak_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_device_peak_memory@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_device_synchronize' mangled-name='jitc_device_synchronize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_device_synchronize@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_stream_create' mangled-name='jitc_stream_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_stream_create@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='8ab5c196'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_stream_wrap' mangled-name='jitc_stream_wrap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_stream_wrap@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8ab5c196'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_stream_release' mangled-name='jitc_stream_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_stream_release@@JITC_0.1'>
      <parameter type-id='48e00df8'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_stream_native' mangled-name='jitc_stream_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_stream_native@@JITC_0.1'>
      <parameter type-id='43af9679'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='jitc_stream_synchronize' mangled-name='jitc_stream_synchronize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_stream_synchronize@@JITC_0.1'>
      <parameter type-id='43af9679'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_event_record' mangled-name='jitc_event_record' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_event_record@@JITC_0.2'>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='43af9679'/>
      <parameter type-id='638eb53a'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_event_order_before' mangled-name='jitc_event_order_before' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_event_order_before@@JITC_0.2'>
      <parameter type-id='7cec2913'/>
      <parameter type-id='43af9679'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_event_release' mangled-name='jitc_event_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_event_release@@JITC_0.2'>
      <parameter type-id='a0e32234'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_buffer_create' mangled-name='jitc_buffer_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_create@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='59add9a0'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_buffer_release' mangled-name='jitc_buffer_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_release@@JITC_0.1'>
      <parameter type-id='379143ca'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_buffer_data' mangled-name='jitc_buffer_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_data@@JITC_0.1'>
      <parameter type-id='eeed8757'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='jitc_buffer_size' mangled-name='jitc_buffer_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_size@@JITC_0.1'>
      <parameter type-id='eeed8757'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_buffer_write' mangled-name='jitc_buffer_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_write@@JITC_0.1'>
      <parameter type-id='eeed8757'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='43af9679'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_buffer_read' mangled-name='jitc_buffer_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_read@@JITC_0.1'>
      <parameter type-id='eeed8757'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='43af9679'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_buffer_copy' mangled-name='jitc_buffer_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_copy@@JITC_0.1'>
      <parameter type-id='eeed8757'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eeed8757'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='43af9679'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_compile' mangled-name='jitc_graph_compile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_compile@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='634c1e19'/>
      <parameter type-id='2c9960fe'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_compile_for_target' mangled-name='jitc_graph_compile_for_target' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_compile_for_target@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='d18bbd16'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='634c1e19'/>
      <parameter type-id='2c9960fe'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_executable_serialize' mangled-name='jitc_executable_serialize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_serialize@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <parameter type-id='0279f399'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_executable_deserialize' mangled-name='jitc_executable_deserialize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_deserialize@@JITC_0.1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='634c1e19'/>
      <parameter type-id='2c9960fe'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_executable_release' mangled-name='jitc_executable_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_release@@JITC_0.1'>
      <parameter type-id='6f6931e0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_executable_launch' mangled-name='jitc_executable_launch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_launch@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <parameter type-id='77d155e3'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_executable_parameter_count' mangled-name='jitc_executable_parameter_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_parameter_count@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_executable_parameter_type' mangled-name='jitc_executable_parameter_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_parameter_type@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2836c689'/>
    </function-decl>
    <function-decl name='jitc_executable_result_count' mangled-name='jitc_executable_result_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_result_count@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_executable_result_type' mangled-name='jitc_executable_result_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_result_type@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2836c689'/>
    </function-decl>
    <function-decl name='jitc_executable_donor' mangled-name='jitc_executable_donor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_donor@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='jitc_executable_target' mangled-name='jitc_executable_target' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_target@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_executable_kernel_count' mangled-name='jitc_executable_kernel_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_kernel_count@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_executable_workspace_size' mangled-name='jitc_executable_workspace_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_workspace_size@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_executable_embedded_ir' mangled-name='jitc_executable_embedded_ir' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_embedded_ir@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_launch_state_create' mangled-name='jitc_launch_state_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_launch_state_create@@JITC_0.1'>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='678a0b6b'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_launch_state_release' mangled-name='jitc_launch_state_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_launch_state_release@@JITC_0.1'>
      <parameter type-id='77d155e3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_launch_state_set_stream' mangled-name='jitc_launch_state_set_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_launch_state_set_stream@@JITC_0.1'>
      <parameter type-id='77d155e3'/>
      <parameter type-id='43af9679'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_launch_state_set_cancelled' mangled-name='jitc_launch_state_set_cancelled' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_launch_state_set_cancelled@@JITC_0.1'>
      <parameter type-id='77d155e3'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_op_create_token' mangled-name='jitc_op_create_token' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_create_token@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_send' mangled-name='jitc_op_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_send@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_recv' mangled-name='jitc_op_recv' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_recv@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_launch_state_set_channels' mangled-name='jitc_launch_state_set_channels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_launch_state_set_channels@@JITC_0.2'>
      <parameter type-id='77d155e3'/>
      <parameter type-id='53976c4f'/>
      <parameter type-id='8244a675'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a4099f80'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_launch_state_set_collectives' mangled-name='jitc_launch_state_set_collectives' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_launch_state_set_collectives@@JITC_0.2'>
      <parameter type-id='77d155e3'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3a442734'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a4099f80'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_op_rank' mangled-name='jitc_op_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_rank@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_all_reduce' mangled-name='jitc_op_all_reduce' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_all_reduce@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_reduce_scatter' mangled-name='jitc_op_reduce_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_reduce_scatter@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_all_gather' mangled-name='jitc_op_all_gather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_all_gather@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_all_to_all' mangled-name='jitc_op_all_to_all' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_all_to_all@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_collective_broadcast' mangled-name='jitc_op_collective_broadcast' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_collective_broadcast@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_collective_permute' mangled-name='jitc_op_collective_permute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_collective_permute@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_context_register_custom_call' mangled-name='jitc_context_register_custom_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_register_custom_call@@JITC_0.1'>
      <parameter type-id='d18bbd16'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b8d637ab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a4099f80'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_op_custom_call' mangled-name='jitc_op_custom_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_custom_call@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9a35dd67'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_call_input_count' mangled-name='jitc_call_input_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_input_count@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_call_input_type' mangled-name='jitc_call_input_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_input_type@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2836c689'/>
    </function-decl>
    <function-decl name='jitc_call_input' mangled-name='jitc_call_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_input@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='jitc_call_output_count' mangled-name='jitc_call_output_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_output_count@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_call_output_type' mangled-name='jitc_call_output_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_output_type@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2836c689'/>
    </function-decl>
    <function-decl name='jitc_call_output' mangled-name='jitc_call_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_output@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='jitc_call_config' mangled-name='jitc_call_config' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_config@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_call_config_size' mangled-name='jitc_call_config_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_config_size@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_call_stream' mangled-name='jitc_call_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_call_stream@@JITC_0.1'>
      <parameter type-id='68b4e5cd'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='jitc_function_create' mangled-name='jitc_function_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_function_create@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='634c1e19'/>
      <parameter type-id='249c6932'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_function_release' mangled-name='jitc_function_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_function_release@@JITC_0.1'>
      <parameter type-id='2b1cf96c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_function_call' mangled-name='jitc_function_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_function_call@@JITC_0.1'>
      <parameter type-id='12e9fb0d'/>
      <parameter type-id='77d155e3'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='9a35dd67'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_function_run' mangled-name='jitc_function_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_function_run@@JITC_0.2'>
      <parameter type-id='12e9fb0d'/>
      <parameter type-id='77d155e3'/>
      <parameter type-id='2d8129d2'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='2d8129d2'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ca060d1a'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='cb785ebf'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_function_result_dims' mangled-name='jitc_function_result_dims' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_function_result_dims@@JITC_0.1'>
      <parameter type-id='12e9fb0d'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='9a35dd67'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='cb785ebf'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_function_result_bounds' mangled-name='jitc_function_result_bounds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_function_result_bounds@@JITC_0.2'>
      <parameter type-id='12e9fb0d'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='9a35dd67'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='cb785ebf'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_function_specialize' mangled-name='jitc_function_specialize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_function_specialize@@JITC_0.1'>
      <parameter type-id='12e9fb0d'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='9a35dd67'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='2c9960fe'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_dl_tensor_dtype' mangled-name='jitc_dl_tensor_dtype' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_dl_tensor_dtype@@JITC_0.1'>
      <parameter type-id='899ef733'/>
      <return type-id='ab57c787'/>
    </function-decl>
    <function-decl name='jitc_dl_tensor_view' mangled-name='jitc_dl_tensor_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_dl_tensor_view@@JITC_0.2'>
      <parameter type-id='899ef733'/>
      <parameter type-id='2f89d2af'/>
      <parameter type-id='60a4157b'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_executable_launch_dlpack' mangled-name='jitc_executable_launch_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_launch_dlpack@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <parameter type-id='77d155e3'/>
      <parameter type-id='4e5f6ac6'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='4e5f6ac6'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_buffer_to_dlpack' mangled-name='jitc_buffer_to_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_to_dlpack@@JITC_0.1'>
      <parameter type-id='eeed8757'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8a7ec9ac'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_buffer_to_dlpack_unversioned' mangled-name='jitc_buffer_to_dlpack_unversioned' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_buffer_to_dlpack_unversioned@@JITC_0.2'>
      <parameter type-id='eeed8757'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8b06bd07'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_op_unary' mangled-name='jitc_op_unary' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_unary@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='f0bf14fe'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_binary' mangled-name='jitc_op_binary' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_binary@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='5ab95e52'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_compare' mangled-name='jitc_op_compare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_compare@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='80faca30'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_compare_total_order' mangled-name='jitc_op_compare_total_order' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_compare_total_order@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='80faca30'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_select' mangled-name='jitc_op_select' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_select@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_clamp' mangled-name='jitc_op_clamp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_clamp@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_fma' mangled-name='jitc_op_fma' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_fma@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_convert' mangled-name='jitc_op_convert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_convert@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='ab57c787'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_bitcast' mangled-name='jitc_op_bitcast' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_bitcast@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='ab57c787'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_reduce_precision' mangled-name='jitc_op_reduce_precision' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_reduce_precision@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_graph_export' mangled-name='jitc_graph_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_export@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='d18bbd16'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='634c1e19'/>
      <parameter type-id='f091ba19'/>
      <parameter type-id='c12e7d7e'/>
      <parameter type-id='0279f399'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_print' mangled-name='jitc_graph_print' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_print@@JITC_0.1'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='0279f399'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_calling_thread_only' mangled-name='jitc_context_options_set_calling_thread_only' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_calling_thread_only@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_parallel_for' mangled-name='jitc_context_options_set_parallel_for' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_parallel_for@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='763c30f4'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a4099f80'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_allocator' mangled-name='jitc_context_options_set_allocator' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_allocator@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='e8afc074'/>
      <parameter type-id='12501949'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a4099f80'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_perf_map' mangled-name='jitc_context_options_set_perf_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_perf_map@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_context_options_set_gdb_symbols' mangled-name='jitc_context_options_set_gdb_symbols' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_context_options_set_gdb_symbols@@JITC_0.1'>
      <parameter type-id='89fb797e'/>
      <parameter type-id='c894953d'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_op_lu' mangled-name='jitc_op_lu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_lu@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_solve' mangled-name='jitc_op_solve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_solve@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_inverse' mangled-name='jitc_op_inverse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_inverse@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_determinant' mangled-name='jitc_op_determinant' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_determinant@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_log_determinant' mangled-name='jitc_op_log_determinant' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_log_determinant@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_qr' mangled-name='jitc_op_qr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_qr@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_least_squares' mangled-name='jitc_op_least_squares' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_least_squares@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_eigh' mangled-name='jitc_op_eigh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_eigh@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_svd' mangled-name='jitc_op_svd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_svd@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_graph_add_op' mangled-name='jitc_graph_add_op' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_add_op@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='e5e2e9e6'/>
      <parameter type-id='72725dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_constant' mangled-name='jitc_op_constant' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_constant@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_scalar' mangled-name='jitc_op_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_scalar@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_scalar_int' mangled-name='jitc_op_scalar_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_scalar_int@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_iota' mangled-name='jitc_op_iota' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_iota@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_get_dimension_size' mangled-name='jitc_op_get_dimension_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_get_dimension_size@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_broadcast_in_dim' mangled-name='jitc_op_broadcast_in_dim' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_broadcast_in_dim@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_concatenate' mangled-name='jitc_op_concatenate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_concatenate@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_dynamic_slice' mangled-name='jitc_op_dynamic_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_dynamic_slice@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_dynamic_update_slice' mangled-name='jitc_op_dynamic_update_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_dynamic_update_slice@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_gather' mangled-name='jitc_op_gather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_gather@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='e5e2e9e6'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_pad' mangled-name='jitc_op_pad' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_pad@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_reshape' mangled-name='jitc_op_reshape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_reshape@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_reverse' mangled-name='jitc_op_reverse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_reverse@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_slice' mangled-name='jitc_op_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_slice@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_transpose' mangled-name='jitc_op_transpose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_transpose@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_reduce' mangled-name='jitc_op_reduce' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_reduce@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_reduce_window' mangled-name='jitc_op_reduce_window' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_reduce_window@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='e5e2e9e6'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_scan' mangled-name='jitc_op_scan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_scan@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_scatter' mangled-name='jitc_op_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_scatter@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='e5e2e9e6'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_select_and_scatter' mangled-name='jitc_op_select_and_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_select_and_scatter@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='e5e2e9e6'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='9f403d9b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_sort' mangled-name='jitc_op_sort' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_sort@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_top_k' mangled-name='jitc_op_top_k' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_top_k@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_dot_general' mangled-name='jitc_op_dot_general' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_dot_general@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='e5e2e9e6'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_convolution' mangled-name='jitc_op_convolution' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_convolution@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='e5e2e9e6'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_cholesky' mangled-name='jitc_op_cholesky' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_cholesky@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c894953d'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_triangular_solve' mangled-name='jitc_op_triangular_solve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_triangular_solve@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='05e30624'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_fft' mangled-name='jitc_op_fft' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_fft@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='cb616770'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_rng_bit_generator' mangled-name='jitc_op_rng_bit_generator' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_rng_bit_generator@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='90877078'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_call' mangled-name='jitc_op_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_call@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_case' mangled-name='jitc_op_case' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_case@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='72725dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_if' mangled-name='jitc_op_if' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_if@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_map' mangled-name='jitc_op_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_map@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_while' mangled-name='jitc_op_while' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_while@@JITC_0.1'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_bounded_while' mangled-name='jitc_op_bounded_while' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_bounded_while@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_graph_parse_partitioned' mangled-name='jitc_graph_parse_partitioned' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_parse_partitioned@@JITC_0.2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78ac2666'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_parameter_tiling' mangled-name='jitc_graph_parameter_tiling' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_parameter_tiling@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='003e7374'/>
    </function-decl>
    <function-decl name='jitc_graph_result_tiling' mangled-name='jitc_graph_result_tiling' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_result_tiling@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='003e7374'/>
    </function-decl>
    <function-decl name='jitc_tiling_count' mangled-name='jitc_tiling_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_tiling_count@@JITC_0.2'>
      <parameter type-id='003e7374'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='jitc_tiling_position' mangled-name='jitc_tiling_position' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_tiling_position@@JITC_0.2'>
      <parameter type-id='003e7374'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='jitc_executable_profile' mangled-name='jitc_executable_profile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_executable_profile@@JITC_0.1'>
      <parameter type-id='9882d7f9'/>
      <parameter type-id='77d155e3'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='ee21e71c'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='35d77077'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_profile_release' mangled-name='jitc_profile_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_profile_release@@JITC_0.1'>
      <parameter type-id='fed4b427'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_profile_entry_count' mangled-name='jitc_profile_entry_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_profile_entry_count@@JITC_0.1'>
      <parameter type-id='e0fa36d8'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='jitc_profile_name' mangled-name='jitc_profile_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_profile_name@@JITC_0.1'>
      <parameter type-id='e0fa36d8'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_profile_description' mangled-name='jitc_profile_description' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_profile_description@@JITC_0.1'>
      <parameter type-id='e0fa36d8'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='jitc_profile_run_count' mangled-name='jitc_profile_run_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_profile_run_count@@JITC_0.1'>
      <parameter type-id='e0fa36d8'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='jitc_profile_seconds' mangled-name='jitc_profile_seconds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_profile_seconds@@JITC_0.1'>
      <parameter type-id='e0fa36d8'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='jitc_profile_bytes' mangled-name='jitc_profile_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_profile_bytes@@JITC_0.1'>
      <parameter type-id='e0fa36d8'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='jitc_profile_flops' mangled-name='jitc_profile_flops' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_profile_flops@@JITC_0.1'>
      <parameter type-id='e0fa36d8'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='jitc_op_random_key' mangled-name='jitc_op_random_key' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_key@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_random_split' mangled-name='jitc_op_random_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_split@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_random_fold_in' mangled-name='jitc_op_random_fold_in' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_fold_in@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_random_uniform' mangled-name='jitc_op_random_uniform' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_uniform@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_random_normal' mangled-name='jitc_op_random_normal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_normal@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_random_integer' mangled-name='jitc_op_random_integer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_integer@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_random_bernoulli' mangled-name='jitc_op_random_bernoulli' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_bernoulli@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_random_categorical' mangled-name='jitc_op_random_categorical' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_categorical@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_random_permutation' mangled-name='jitc_op_random_permutation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_random_permutation@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_arange' mangled-name='jitc_op_arange' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_arange@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_broadcast_to' mangled-name='jitc_op_broadcast_to' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_broadcast_to@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_reshape_to' mangled-name='jitc_op_reshape_to' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_reshape_to@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_slice_range' mangled-name='jitc_op_slice_range' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_slice_range@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_compress' mangled-name='jitc_op_compress' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_compress@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_nonzero' mangled-name='jitc_op_nonzero' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_nonzero@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <parameter type-id='ab57c787'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_unique' mangled-name='jitc_op_unique' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_unique@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_graph_vjp' mangled-name='jitc_graph_vjp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_vjp@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='78ac2666'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_jvp' mangled-name='jitc_graph_jvp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_jvp@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='78ac2666'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_value_and_grad' mangled-name='jitc_graph_value_and_grad' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_value_and_grad@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78ac2666'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_vmap' mangled-name='jitc_graph_vmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_vmap@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='78ac2666'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_op_stop_gradient' mangled-name='jitc_op_stop_gradient' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_stop_gradient@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='2544902b'/>
      <return type-id='2544902b'/>
    </function-decl>
    <function-decl name='jitc_op_recompute' mangled-name='jitc_op_recompute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_recompute@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_call_with_vjp' mangled-name='jitc_op_call_with_vjp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_call_with_vjp@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_op_call_with_jvp' mangled-name='jitc_op_call_with_jvp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_op_call_with_jvp@@JITC_0.2'>
      <parameter type-id='4e9657e8'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='c7b4a77e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='abeeb193'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_weights_create' mangled-name='jitc_weights_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_weights_create@@JITC_0.2'>
      <parameter type-id='52561f13'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_weights_release' mangled-name='jitc_weights_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_weights_release@@JITC_0.2'>
      <parameter type-id='98f9dcab'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='jitc_weights_add' mangled-name='jitc_weights_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_weights_add@@JITC_0.2'>
      <parameter type-id='98f9dcab'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='ab57c787'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_weights_map_file' mangled-name='jitc_weights_map_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_weights_map_file@@JITC_0.2'>
      <parameter type-id='98f9dcab'/>
      <parameter type-id='80f4b756'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_graph_bind_weights' mangled-name='jitc_graph_bind_weights' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_graph_bind_weights@@JITC_0.2'>
      <parameter type-id='9f403d9b'/>
      <parameter type-id='bf3d4cb8'/>
      <parameter type-id='13956559'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78ac2666'/>
      <return type-id='d338d4a2'/>
    </function-decl>
    <function-decl name='jitc_constants' mangled-name='jitc_constants' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='jitc_constants@@JITC_0.1'>
      <parameter type-id='71b97ec5'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='db5d24d5'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='68b4e5cd'/>
      <return type-id='d338d4a2'/>
    </function-type>
    <function-type size-in-bits='64' id='2e57c9a6'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='0c049606'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='d338d4a2'/>
    </function-type>
    <function-type size-in-bits='64' id='c9c985f0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='2836c689'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='d338d4a2'/>
    </function-type>
    <function-type size-in-bits='64' id='10fb64ed'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='d338d4a2'/>
    </function-type>
    <function-type size-in-bits='64' id='784cd093'>
      <parameter type-id='0925cb0e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ab93f828'>
      <parameter type-id='9a8e4f17'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='60d93f92'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d72754b4'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='609191f2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='550a35bd'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='ce9e0b2e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='65c9a2a8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='95bbaf63'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='eaa32e2f'/>
    </function-type>
    <function-type size-in-bits='64' id='372c10fc'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
