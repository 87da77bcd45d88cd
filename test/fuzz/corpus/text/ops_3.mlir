func.func @main(%s: tensor<f32>, %i: tensor<i32>, %v: tensor<2xf32>, %n: tensor<2xi32>, %m: tensor<2x2xf32>) -> (tensor<1xf32>, tensor<2xf32>, tensor<2xf32>, tensor<6xf32>, tensor<4xf32>) {
  %r0 = stablehlo.dynamic_slice %v, %i, sizes = [1] : (tensor<2xf32>, tensor<i32>) -> tensor<1xf32>
  %r1 = stablehlo.dynamic_update_slice %v, %v, %i : (tensor<2xf32>, tensor<2xf32>, tensor<i32>) -> tensor<2xf32>
  %r2 = "stablehlo.gather"(%m, %n) <{dimension_numbers = #stablehlo.gather<operand_batching_dims = [0],
        collapsed_slice_dims = [1], start_indices_batching_dims = [0], start_index_map = [1],
        index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>}> : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2xf32>
  %r3 = stablehlo.pad %v, %s, low = [-1], high = [2], interior = [3] : (tensor<2xf32>, tensor<f32>) -> tensor<6xf32>
  %r4 = stablehlo.reshape %m : (tensor<2x2xf32>) -> tensor<4xf32>
  return %r0, %r1, %r2, %r3, %r4 : tensor<1xf32>, tensor<2xf32>, tensor<2xf32>, tensor<6xf32>, tensor<4xf32>
}
