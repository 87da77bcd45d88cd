func.func @main(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %product = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
  %y = stablehlo.tanh %product : tensor<512x512xf32>
  return %y : tensor<512x512xf32>
}
