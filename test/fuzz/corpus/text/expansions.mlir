func.func @main(%x: tensor<3x2xf32>, %v: tensor<2xf32>, %b: tensor<8xi1>)
    -> (tensor<4x3xf32>, tensor<3x2xf32>, tensor<i8>) {
  %0:3 = "stablehlo.batch_norm_training"(%x, %v, %v) {epsilon = 1.0e-3 : f32, feature_index = 1 : i64}
      : (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>)
  %1:3 = "stablehlo.batch_norm_grad"(%x, %v, %0#1, %0#2, %0#0) {epsilon = 0.0 : f32, feature_index = 1 : i64}
      : (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<3x2xf32>)
      -> (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>)
  %2 = stablehlo.dot %1#0, %v : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3xf32>
  %3 = stablehlo.broadcast %2, sizes = [4] : (tensor<3xf32>) -> tensor<4x3xf32>
  %4 = "chlo.constant_like"(%x) {value = 2.5 : f32} : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %5 = stablehlo.bitcast_convert %b : (tensor<8xi1>) -> tensor<i8>
  return %3, %4, %5 : tensor<4x3xf32>, tensor<3x2xf32>, tensor<i8>
}
