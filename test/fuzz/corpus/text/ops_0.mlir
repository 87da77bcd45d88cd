func.func @main(%v: tensor<2xf32>) -> (tensor<i8>, tensor<i8>, tensor<2x3xi8>, tensor<2xi8>, tensor<2xf32>) {
  %r0 = stablehlo.constant dense<1> : tensor<i8>
  %r1 = chlo.constant dense<1> : tensor<i8>
  %r2 = stablehlo.iota dim = 1 : tensor<2x3xi8>
  %r3 = stablehlo.convert %v : (tensor<2xf32>) -> tensor<2xi8>
  %r4 = stablehlo.bitcast_convert %v : (tensor<2xf32>) -> tensor<2xf32>
  return %r0, %r1, %r2, %r3, %r4 : tensor<i8>, tensor<i8>, tensor<2x3xi8>, tensor<2xi8>, tensor<2xf32>
}
