func.func @main(%s: tensor<f32>, %v: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<f32>, tensor<3x2xf32>, tensor<4xf32>) {
  %r0 = stablehlo.tan %v : tensor<2xf32>
  %r1 = chlo.erf %v : tensor<2xf32> -> tensor<2xf32>
  %r2 = chlo.zeta %s, %s : tensor<f32>, tensor<f32> -> tensor<f32>
  %r3 = stablehlo.broadcast_in_dim %v, dims = [1] : (tensor<2xf32>) -> tensor<3x2xf32>
  %r4 = stablehlo.concatenate %v, %v, dim = 0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  return %r0, %r1, %r2, %r3, %r4 : tensor<2xf32>, tensor<2xf32>, tensor<f32>, tensor<3x2xf32>, tensor<4xf32>
}
