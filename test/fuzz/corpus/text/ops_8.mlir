func.func @main(%s: tensor<f32>, %i: tensor<i32>, %p: tensor<i1>, %n: tensor<2xi32>, %x: tensor<1x4x1xf32>, %pad: tensor<1x2xi32>, %d: tensor<?xf32>) -> (tensor<f32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<3x?xf32>, tensor<?x?x?xf32>) {
  %r0 = stablehlo.while(%a = %s) : tensor<f32> cond { stablehlo.return %p : tensor<i1> } do { stablehlo.return %a : tensor<f32> }
  %r1a, %r1b = stablehlo.optimization_barrier %s, %i : tensor<f32>, tensor<i32>
  %r2 = stablehlo.get_dimension_size %d, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %r3 = stablehlo.dynamic_broadcast_in_dim %d, %n, dims = [1] : (tensor<?xf32>, tensor<2xi32>) -> tensor<3x?xf32>
  %r4 = "stablehlo.dynamic_conv"(%x, %x, %pad) {batch_group_count = 1 : i64, feature_group_count = 1 : i64,
        dimension_numbers = #stablehlo.conv<[b, 0, f]x[i, o, 0]->[b, 0, f]>}
        : (tensor<1x4x1xf32>, tensor<1x4x1xf32>, tensor<1x2xi32>) -> tensor<?x?x?xf32>
  return %r0, %r1a, %r1b, %r2, %r3, %r4 : tensor<f32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<3x?xf32>, tensor<?x?x?xf32>
}
