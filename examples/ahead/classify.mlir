// The chances of three classes, given four features.
func.func @main(%features: tensor<4xf32>) -> tensor<3xf32> {
  %weights = stablehlo.constant dense<[[1.0, 0.0, -1.0], [0.5, 0.5, 0.0], [-1.0, 0.0, 1.0], [0.0, 0.25, 0.5]]> : tensor<4x3xf32>
  %scores = stablehlo.dot_general %features, %weights, contracting_dims = [0] x [0] : (tensor<4xf32>, tensor<4x3xf32>) -> tensor<3xf32>
  %odds = stablehlo.exponential %scores : tensor<3xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%odds init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  %sums = stablehlo.broadcast_in_dim %sum, dims = [] : (tensor<f32>) -> tensor<3xf32>
  %chances = stablehlo.divide %odds, %sums : tensor<3xf32>
  return %chances : tensor<3xf32>
}
