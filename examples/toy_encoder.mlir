// Stands in for a model in the test of embed.c. Token t has the embedding (t, 1).
func.func @main(%ids: tensor<1x?xi64> loc("input_ids"), %mask: tensor<1x?xi64> loc("attention_mask")) -> tensor<1x?x2xf32> {
  %size = stablehlo.get_dimension_size %ids, dim = 1 : (tensor<1x?xi64>) -> tensor<i32>
  %length = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %shape = stablehlo.concatenate %one, %length, %one, dim = 0 : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xi32>
  %x = stablehlo.dynamic_reshape %ids, %shape : (tensor<1x?xi64>, tensor<3xi32>) -> tensor<1x?x1xi64>
  %y = stablehlo.dynamic_reshape %mask, %shape : (tensor<1x?xi64>, tensor<3xi32>) -> tensor<1x?x1xi64>
  %points = stablehlo.concatenate %x, %y, dim = 2 : (tensor<1x?x1xi64>, tensor<1x?x1xi64>) -> tensor<1x?x2xi64>
  %floats = stablehlo.convert %points : (tensor<1x?x2xi64>) -> tensor<1x?x2xf32>
  return %floats : tensor<1x?x2xf32>
}
