func.func @main(%v: tensor<2xf32>) -> (tensor<2xf32>) {
  %r0 = stablehlo.reduce_precision %v, format = e5m2147483648 : tensor<2xf32>
  return %r0 : tensor<2xf32>
}
